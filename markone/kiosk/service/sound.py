"""Speech, and the clicks, whirr and knocks that follow a machine's events. No call here waits for a device.

SDL can take 8 s to open an audio device or to find it missing, and pygame holds the interpreter's lock meanwhile, so a
thread would not help. The device therefore belongs to a process of its own, `mixer`.
"""

import json
import logging
import math
import queue
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from markone.kiosk.service.reports import module_command, parse, start_reporter
from markone.kiosk.service.speech import Utterance
from markone.machine.events import Event, EventKind, Subscription
from markone.machine.machine import Machine

_MOTOR_EVENTS: frozenset[EventKind] = frozenset({"motor_on", "motor_off", "shaft_at_stop"})
_AUDIBLE_EVENTS: frozenset[EventKind] = _MOTOR_EVENTS | {"relay_closed", "relay_opened"}
_LOUDEST_PARTS = 100
"""More than this many sound the same."""
_LEAST_CLICK_GAP_SECONDS = 0.06
_LEAST_HUM_SECONDS = 0.12
_TEST_HUM_SECONDS = 1.5
_RESTART_SECONDS = 10
_MOST_WAITING = 32
"""Commands beyond this are dropped: a click that comes late is worse than none."""
_MOST_LOGGED = 20
_log = logging.getLogger(__name__)


class Speaker:
    """Plays the noises while it is open and there is a device, and otherwise does nothing."""

    def __init__(self) -> None:
        self.device: str | None = None
        """The audio driver's name while a device is open."""
        self._commands: queue.Queue[str] = queue.Queue(_MOST_WAITING)
        self._closed = threading.Event()
        self._mixer: subprocess.Popen[str] | None = None

    def open(self) -> None:
        """Start looking for the system's default device, and keep looking whenever there is none."""
        threading.Thread(target=self._keep_mixer_running, daemon=True).start()

    def close(self) -> None:
        """Release the device for good. It is also released when this process ends."""
        self._closed.set()
        if self._mixer:
            self._mixer.kill()

    def click(self, size: int, loudness: float) -> None:
        """`size` is an index in `mixer.CLATTER_RELAYS`, and `loudness` runs from 0 to 1."""
        self._send("click", size, loudness)

    def knock(self, loudness: float) -> None:
        """The thud of shafts that meet their stops."""
        self._send("knock", loudness)

    def hum(self, loudness: float) -> None:
        """Run the motors' whirr until it is called with 0."""
        self._send("hum", loudness)

    def say(self, utterances: Sequence[Utterance], interrupt: bool, loudness: float) -> None:
        """Speak these in place of any that still wait. With `interrupt`, also break off what is being said."""
        self._send("say", utterances, interrupt, loudness)

    def _send(self, *command: object) -> None:
        if self.device:
            with suppress(queue.Full):
                self._commands.put_nowait(json.dumps(command) + "\n")

    def _keep_mixer_running(self) -> None:
        while not self._closed.is_set():
            try:
                self._follow_mixer()
            except OSError as error:
                _log.warning("no sound: %s", error)
            self.device = None
            self._closed.wait(_RESTART_SECONDS)

    def _follow_mixer(self) -> None:
        self._mixer = mixer = start_reporter(module_command("mixer"), stdin=subprocess.PIPE)
        self._commands = queue.Queue(_MOST_WAITING)
        threading.Thread(target=_forward, args=[self._commands, mixer.stdin], daemon=True).start()
        if self._closed.is_set():
            mixer.kill()
        assert mixer.stdout
        logged: set[str] = set()
        with mixer.stdout as reports:
            for kind, content in map(parse, reports):
                if kind == "device":
                    self.device = content
                elif content not in logged and len(logged) < _MOST_LOGGED:
                    logged.add(content)
                    _log.warning("%s", content)
        mixer.wait()
        with suppress(queue.Full):
            self._commands.put_nowait("")


def _forward(commands: queue.Queue[str], pipe: IO[str]) -> None:
    """Pass commands on until an empty one, or until the pipe breaks."""
    with suppress(OSError), pipe:
        while command := commands.get():
            pipe.write(command)
            pipe.flush()


class Sound:
    """Listens to one machine at a time. What it has heard reaches the speaker in `play`, once a frame."""

    def __init__(self, volume: float = 60, speaker: Speaker | None = None) -> None:
        self.volume = volume
        """Per cent."""
        self.muted = False
        self._speaker = speaker or Speaker()
        self._machine: Machine | None = None
        self._subscription = Subscription(self._hear, _AUDIBLE_EVENTS)
        self._relays = self._stops = 0
        """The relays that have moved, and the shafts that have met their stops, since the last click."""
        self._motors = self._motors_on = 0
        """Those that the last turn started, and those that still have current."""
        self._quiet_seconds = self._hum_seconds = 0.0
        self._humming: tuple[float, str | None] = 0, self.device

    @property
    def device(self) -> str | None:
        """The audio driver's name, or None when nothing can be heard."""
        return self._speaker.device

    def follow(self, machine: Machine | None) -> None:
        """Listen to this machine, and let go of the last."""
        if self._machine:
            self._machine.listeners.remove(self._subscription)
        self._machine, self._motors_on = machine, 0
        if machine:
            machine.listeners.append(self._subscription)

    def test(self) -> None:
        """A clatter and a moment's whirr, for the staff."""
        self._relays = self._motors = _LOUDEST_PARTS
        self._hum_seconds = _TEST_HUM_SECONDS

    def say(self, utterances: Sequence[Utterance], interrupt: bool) -> None:
        """As `Speaker.say`. Speech is not turned down as steeply as the noises, so that it stands out from them."""
        self._speaker.say(utterances, interrupt, 0 if self.muted else self.volume / 100)

    def play(self, seconds: float) -> None:
        """`seconds` of wall time have passed. However fast the machine runs, clicks keep apart and turns are heard."""
        gain = 0 if self.muted else (self.volume / 100) ** 2
        self._quiet_seconds += seconds
        if (self._relays or self._stops) and self._quiet_seconds >= _LEAST_CLICK_GAP_SECONDS:
            if gain and self._relays:
                self._speaker.click((self._relays > 2) + (self._relays > 20), gain * _loudness_of(self._relays))
            if gain and self._stops:
                self._speaker.knock(gain * _loudness_of(self._stops))
            self._relays, self._stops, self._quiet_seconds = 0, 0, 0
            self._listen_for(_AUDIBLE_EVENTS)
        loudness = gain * _loudness_of(self._motors) if self._motors_on or self._hum_seconds > 0 else 0
        self._hum_seconds = max(0, self._hum_seconds - seconds)
        if (loudness, self.device) != self._humming:
            self._humming = loudness, self.device
            self._speaker.hum(loudness)

    def _listen_for(self, kinds: frozenset[EventKind]) -> None:
        before, self._subscription = self._subscription, Subscription(self._hear, kinds)
        if self._machine:
            self._machine.listeners[self._machine.listeners.index(before)] = self._subscription

    def _hear(self, event: Event) -> None:
        match event.kind:
            case "relay_closed" | "relay_opened":
                self._relays += len(event.units)
                if self._relays >= _LOUDEST_PARTS:  # A machine is far faster while nobody hears its relays.
                    self._listen_for(_MOTOR_EVENTS)
            case "motor_on":
                self._motors = self._motors_on = len(event.units)
                self._hum_seconds = _LEAST_HUM_SECONDS
            case "motor_off":
                self._motors_on = max(0, self._motors_on - len(event.units))
            case "shaft_at_stop":
                self._stops += len(event.units)


def _loudness_of(parts: int) -> float:
    """More parts are louder, but one alone is still heard."""
    return min(1, 0.4 + 0.6 * math.sqrt(parts / _LOUDEST_PARTS))
