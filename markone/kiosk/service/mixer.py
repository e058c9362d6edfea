"""The process that owns the audio device, which may be absent, slow, unplugged or plugged in again.

It takes a `Speaker`'s commands on standard input, reports the device, and ends when its input does. The noises are
synthesised. No recording of the Mark I is known to us, so their character is a guess.
"""

import io
import json
import os
import queue
import signal
import sys
import threading
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
import pygame

from markone.core.arrays import Floats
from markone.kiosk.service.reports import report
from markone.kiosk.service.speech import SpeechError, Utterance, synthesise

RATE_HZ = 44_100
CLATTER_RELAYS = (1, 4, 14)
"""How many relays are heard in each size of clatter."""
SEARCH_SECONDS = 10
_TAKES = 3
_POLL_SECONDS, _SPEAKING_POLL_SECONDS = 0.5, 0.02
_WHIRR_CHANNEL, _SPEECH_CHANNEL = 0, 1


class Mixer:
    """Plays the noises on the system's default device, and looks for one while there is none."""

    def __init__(self) -> None:
        self._clatters: list[list[pygame.mixer.Sound]] = []
        self._whirr: pygame.mixer.Sound | None = None
        self._knock: pygame.mixer.Sound | None = None
        self._clicks = 0
        self._search_at_seconds = -float("inf")
        self._saying: deque[Utterance] = deque()
        """The rest of the group of utterances that has been begun."""
        self._waiting: list[Utterance] = []
        self._speech_loudness = 1.0
        self._synthesiser = ThreadPoolExecutor(2)
        self._wave: Future[bytes] | None = None
        """The next utterance, while it is being synthesised."""

    def check_device(self, now_seconds: float) -> None:
        """Notice an unplugged device, and look for one if that is due. This can take many seconds."""
        if any(event.type == pygame.AUDIODEVICEREMOVED for event in pygame.event.get()):
            report("device", None)
            self._close()
            self._search_at_seconds = now_seconds + 1
        if self._whirr is None and now_seconds >= self._search_at_seconds:
            self._search_at_seconds = now_seconds + SEARCH_SECONDS
            self._open()

    def click(self, size: int, loudness: float) -> None:
        """As `Speaker.click`."""
        if self._clatters:
            self._clicks += 1
            sound = self._clatters[size][self._clicks % _TAKES]
            sound.set_volume(loudness)
            sound.play()

    def knock(self, loudness: float) -> None:
        """As `Speaker.knock`."""
        if self._knock:
            self._knock.set_volume(loudness)
            self._knock.play()

    def hum(self, loudness: float) -> None:
        """As `Speaker.hum`."""
        if self._whirr is None:
            return
        if loudness:
            self._whirr.set_volume(loudness)
            pygame.mixer.Channel(_WHIRR_CHANNEL).play(self._whirr, loops=-1, fade_ms=30)
        else:
            pygame.mixer.Channel(_WHIRR_CHANNEL).fadeout(90)

    def say(self, utterances: list[list[Any]], interrupt: bool, loudness: float) -> None:
        """As `Speaker.say`."""
        if self._whirr is None:
            return
        if interrupt:
            self._hush()
            pygame.mixer.Channel(_SPEECH_CHANNEL).stop()
        self._waiting, self._speech_loudness = [Utterance(*fields) for fields in utterances], loudness

    def speak_on(self) -> bool:
        """Start the next utterance if the last has ended, and return whether any is left."""
        if self._whirr and not pygame.mixer.Channel(_SPEECH_CHANNEL).get_busy():
            if self._wave is None and not self._saying:
                self._saying, self._waiting = deque(self._waiting), []
            if self._wave is None and self._saying:
                text, voice, recording = self._saying.popleft()
                if not (recording and self._play_speech(recording)):
                    self._wave = self._synthesiser.submit(synthesise, text, voice)
            elif self._wave and self._wave.done():
                wave, self._wave = self._wave, None
                try:
                    self._play_speech(io.BytesIO(wave.result()))
                except SpeechError as error:
                    report("log", f"no speech: {error}")
        return bool(self._wave or self._saying or self._waiting)

    def _play_speech(self, file: str | io.BytesIO) -> bool:
        try:
            sound = pygame.mixer.Sound(file)
        except (pygame.error, OSError) as error:
            report("log", f"cannot play {file if isinstance(file, str) else 'speech'}: {error}")
            return False
        sound.set_volume(self._speech_loudness)
        pygame.mixer.Channel(_SPEECH_CHANNEL).play(sound)
        return True

    def _hush(self) -> None:
        if self._wave:
            self._wave.cancel()
        self._saying, self._waiting, self._wave = deque(), [], None

    def _open(self) -> None:
        try:
            pygame.mixer.init(RATE_HZ, -16, 1, 1024, allowedchanges=0)
            pygame.mixer.set_reserved(2)
            self._clatters = [[_sound(clatter(relays, take)) for take in range(_TAKES)] for relays in CLATTER_RELAYS]
            self._whirr, self._knock = _sound(whirr()), _sound(thud())
            report("device", pygame.mixer.get_driver())
        except pygame.error as error:
            self._close()
            report("log", f"no sound: {error}")

    def _close(self) -> None:
        self._clatters, self._whirr, self._knock = [], None, None
        self._hush()
        pygame.mixer.quit()


def main() -> None:
    """Serve commands until standard input ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # SDL tells of an unplugged device through the video system's events, and would take SIGTERM for one too.
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_NO_SIGNAL_HANDLERS="1")
    pygame.display.init()
    mixer = Mixer()
    commands: queue.Queue[list[Any]] = queue.Queue()
    threading.Thread(target=_read_commands, args=[commands], daemon=True).start()
    while True:
        mixer.check_device(time.monotonic())
        with suppress(queue.Empty):
            name, *arguments = commands.get(timeout=_SPEAKING_POLL_SECONDS if mixer.speak_on() else _POLL_SECONDS)
            getattr(mixer, name)(*arguments)


def _read_commands(commands: queue.Queue[list[Any]]) -> None:
    for line in sys.stdin:
        commands.put(json.loads(line))
    os._exit(0)  # Closing the device in good order can be as slow as opening it.


def clatter(relays: int, seed: int) -> Floats:
    """Relays that pull in or drop out at nearly the same instant, each with a bounce. Samples lie within +-1."""
    random = np.random.RandomState(seed)
    samples = np.zeros(int(0.09 * RATE_HZ))
    seconds = np.arange(int(0.03 * RATE_HZ)) / RATE_HZ
    for _ in range(relays):
        ring = np.sin(2 * np.pi * random.uniform(1800, 3600) * seconds) * np.exp(-seconds / 0.002)
        knock = np.sin(2 * np.pi * random.uniform(350, 600) * seconds) * np.exp(-seconds / 0.005)
        snap = random.standard_normal(len(seconds)) * np.exp(-seconds / 0.0007)
        click = (0.6 * ring + 0.5 * knock + 0.4 * snap) * random.uniform(0.5, 1)
        start = random.randint(int(0.045 * RATE_HZ)) if relays > 1 else 0
        for offset, strength in ((start, 1), (start + random.randint(130, 350), 0.3)):
            samples[offset : offset + len(click)] += strength * click
    return _at_peak(samples, 0.7)


def thud() -> Floats:
    """A shaft that meets its stop: lower and longer than a relay."""
    seconds = np.arange(int(0.09 * RATE_HZ)) / RATE_HZ
    return _at_peak(np.sin(2 * np.pi * 190 * seconds) * np.exp(-seconds / 0.012), 0.6)


def whirr() -> Floats:
    """One second of small geared motors, which loops without a seam: every partial makes whole cycles in it."""
    random = np.random.RandomState(0)
    hertz = np.arange(RATE_HZ // 2 + 1)
    spectrum = 0.012 * np.exp(-(((hertz - 900) / 700) ** 2))
    for centre, strength, spread in ((120, 0.35, 1), (240, 0.3, 2), (410, 0.25, 5), (820, 0.12, 9), (1230, 0.05, 14)):
        spectrum += strength * np.exp(-(((hertz - centre) / spread) ** 2)) / np.sqrt(spread)
    spectrum[0] = 0
    return _at_peak(np.fft.irfft(spectrum * np.exp(2j * np.pi * random.random_sample(len(hertz)))), 0.6)


def _at_peak(samples: Floats, peak: float) -> Floats:
    scaled: Floats = samples * (peak / np.abs(samples).max())
    return scaled


def _sound(samples: Floats) -> pygame.mixer.Sound:
    return pygame.mixer.Sound(buffer=(samples * 32_767).astype(np.int16).tobytes())


if __name__ == "__main__":
    main()
