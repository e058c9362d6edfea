"""The frame loop. Its only clock is the monotonic one, so setting the date changes nothing here."""

import math
import time
from collections.abc import Callable

import pygame

from markone.kiosk.kiosk import Kiosk
from markone.kiosk.service.sound import Sound
from markone.kiosk.service.window import Window

FRAME_SECONDS = 1 / 60
BEAT_SECONDS = 0.5
_REPAINT = (pygame.WINDOWEXPOSED, pygame.WINDOWRESTORED, pygame.WINDOWSIZECHANGED, pygame.RENDER_DEVICE_RESET)


class FrameClock:
    """Paces the frames in real time."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def tick(self) -> float:
        """Wait until the next frame is due, and return the seconds since the last one."""
        time.sleep(max(0, self._last + FRAME_SECONDS - time.monotonic()))
        before, self._last = self._last, time.monotonic()
        return self._last - before


class Loop:
    """Drives a kiosk in its window. `beat` is called after a finished frame, twice a second."""

    def __init__(self, kiosk: Kiosk, window: Window, sound: Sound, beat: Callable[[dict[str, object]], None]) -> None:
        self.kiosk, self._window, self._sound, self._beat = kiosk, window, sound, beat
        self._size = window.size
        self._until_beat = 0.0
        self._closed = False

    @property
    def finished(self) -> bool:
        """Whether the staff have chosen to exit, or an ordinary window was closed."""
        return self._closed or self.kiosk.wants_exit

    def run(self, tick: Callable[[], float] | None = None, frames: float = math.inf) -> None:
        """Run until finished, or for `frames`. `tick` gives each frame's seconds, by default from a `FrameClock`."""
        tick = tick or FrameClock().tick
        while frames > 0 and not self.finished:
            self.frame(tick())
            frames -= 1

    def frame(self, seconds: float) -> None:
        kiosk, events = self.kiosk, pygame.event.get()
        size = self._window.surface.get_size()
        if size != self._size or any(event.type in _REPAINT for event in events):
            self._size = size
            kiosk.resize(size)
        for event in events:
            self._take(event)
        kiosk.update(seconds)
        self._sound.play(seconds)
        if kiosk.draw(self._window.surface):
            self._window.flip()
        self._keep_house(seconds)

    def _take(self, event: pygame.event.Event) -> None:
        if event.type == pygame.QUIT:
            self._closed = not self._window.fullscreen
        elif event.type == pygame.WINDOWMINIMIZED and self._window.fullscreen:
            self._reopen()
        else:
            self.kiosk.handle(event)

    def _keep_house(self, seconds: float) -> None:
        self._until_beat -= seconds
        if self._until_beat <= 0:
            self._until_beat = BEAT_SECONDS
            width, height = self._size
            self._beat(
                {
                    "touches": self.kiosk.touches,
                    "screen": self.kiosk.screen_name,
                    "display": f"{self._window.driver} {width}x{height}",
                    "sound": self._sound.device,
                }
            )
            if self._window.screens_changed():
                self._reopen()

    def _reopen(self) -> None:
        self._window.open()
        self._size = self._window.surface.get_size()
        self.kiosk.resize(self._size)
