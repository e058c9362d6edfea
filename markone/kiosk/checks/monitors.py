"""What the soak test watches in every frame: the picture, the time that it takes, and the memory."""

import gc
import signal
import sys
import threading
import time
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

import numpy as np
import psutil
import pygame
from numpy.typing import NDArray

from markone.kiosk.checks.visitor import SoakError
from markone.kiosk.kiosk import Kiosk
from markone.kiosk.service.supervisor import Timeouts
from markone.ui.window import Window

RUNAWAY_MB = 500
"""Growth at which the test stops at once, to spare the computer. It is over four times what a warm-up takes."""
SETTLING_MB = 20
"""Steady growth of less than this may be the two largest sprite caches filling."""
MB_PER_VISIT = 0.01
"""A year of 300 visits a day then takes about 1 GB, which is what the 2 GB computer of the manual has to spare."""
_ARENA_MB = 1.05
"""Python takes memory from the system in blocks of this size, so growth of less is not evidence of a leak."""
_STRETCHES, _LEAST_STRETCH = 4, 9
"""Growth is judged over this many equal stretches, each of at least a round of visits."""

_LEAST_CONTRAST = 48
"""Of 255, between a text and its background. The backgrounds' own shading is far less."""


class MonitoredWindow(Window):
    """Keeps a coarse copy of the last picture that was put on the display."""

    picture: NDArray[np.uint8] = np.zeros((1, 1, 3), np.uint8)

    def flip(self) -> None:
        super().flip()
        self.picture = pygame.surfarray.pixels3d(self.surface)[::4, ::4].copy()

    def check_picture(self, kiosk: Kiosk) -> None:
        """Raise SoakError unless the screen has its background, and some words above its rows of buttons."""
        page, pixels = kiosk.page, pygame.surfarray.pixels3d(self.surface)
        own_part = pygame.Rect(0, 0, len(pixels), page.viewport.rect(*page.regions.actions).top)
        areas = (lettering.covers(area).clip(own_part) for area, lettering in page.words if lettering.text)
        patches = (pixels[area.left : area.right, area.top : area.bottom] for area in areas if area)
        legible = any(np.ptp(patch, axis=(0, 1)).max() >= _LEAST_CONTRAST for patch in patches)
        whole = page.viewport.rect(*page.regions.design)
        # In high contrast the background is the window's own black.
        has_background = page.access.high_contrast or any(
            whole.clip(fixture.area) == whole for fixture in page.fixtures
        )
        if not (legible and has_background):
            raise SoakError(f"blank screen: {kiosk.screen_name!r} is not painted, or only in part")


class StallMonitor:
    """Fails a frame that takes longer than the supervisor allows, and breaks off one that never ends.

    Time in which the system ran other programs in place of this one, or had it suspended, does not count.
    """

    def __init__(self, timeouts: Timeouts) -> None:
        self._timeouts = timeouts
        self._began_seconds = 0.0
        self._screen: str | None = None
        """The screen whose frame is under way."""
        self._waited_seconds = 0
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        handlers: dict[int, Callable[..., None]] = {signal.SIGINT: self._interrupted}
        if sys.platform != "win32":
            handlers[signal.SIGCONT] = self._restart_timing
        for number, handler in handlers.items():
            self._cleanup.callback(signal.signal, number, signal.signal(number, handler))
        done = threading.Event()
        self._cleanup.callback(done.set)
        threading.Thread(target=self._watch, args=[done], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    @contextmanager
    def frame(self, screen: str) -> Iterator[None]:
        """Time one frame of the screen of this name. Raises SoakError if it stalls."""
        self._restart_timing()
        self._screen = screen
        try:
            yield
        finally:
            self._screen = None
        if (seconds := _own_seconds() - self._began_seconds) > self._timeouts.hang:
            raise SoakError(
                f"stall: a frame of {screen!r} took {seconds:.1f} s, "
                f"and the supervisor restarts the exhibit after {self._timeouts.hang:g} s"
            )

    def _restart_timing(self, *signal_details: object) -> None:
        self._began_seconds, self._waited_seconds = _own_seconds(), 0

    def _watch(self, done: threading.Event) -> None:
        while not done.wait(1):
            self._waited_seconds += 1
            if self._screen and self._waited_seconds > self._timeouts.start:
                if sys.platform == "win32":
                    signal.raise_signal(signal.SIGINT)
                else:
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    def _interrupted(self, *signal_details: object) -> None:
        if self._waited_seconds > self._timeouts.start:
            raise SoakError(f"stall: a frame of {self._screen!r} had not ended after {self._timeouts.start:g} s")
        raise KeyboardInterrupt


def _own_seconds() -> float:
    """The monotonic clock, less the time that the main thread has queued for a processor, where the system tells it."""
    queued_ns = 0
    with suppress(OSError):
        queued_ns = int(Path("/proc/self/schedstat").read_bytes().split()[1])
    return time.monotonic() - queued_ns / 1e9


class MemoryMonitor:
    """Raises SoakError at growth that goes on. Memory that is taken once, or a cache that fills, is no leak."""

    def __init__(self) -> None:
        self._process = psutil.Process()
        self._start_mb = self._used_mb()
        self._levels_mb = array("d")

    def check_frame(self) -> None:
        """Raise SoakError if a leak is too fast to wait for the visits that would show it."""
        if self._used_mb() - self._start_mb > RUNAWAY_MB:
            gc.collect()
            if (grown_mb := self._used_mb() - self._start_mb) > RUNAWAY_MB:
                raise SoakError(f"memory leak: it grew by {grown_mb:.0f} MB, and the test stops at {RUNAWAY_MB} MB")

    def check_visit(self) -> None:
        """Note the memory after a visit. Raise SoakError if it has risen steadily over all, or the latest, visits."""
        self._levels_mb.append(self._used_mb())
        if len(self._levels_mb) % _LEAST_STRETCH:
            return
        stretch = len(self._levels_mb) // _STRETCHES
        while stretch >= _LEAST_STRETCH:
            visits = _STRETCHES * stretch
            # The lowest level of a stretch leaves out garbage that was not yet collected.
            rises_mb = np.diff(np.reshape(self._levels_mb[-visits:], (_STRETCHES, stretch)).min(axis=1))
            grown_mb = rises_mb.mean() * _STRETCHES
            steady = rises_mb.min() > max(_ARENA_MB, MB_PER_VISIT * stretch, 0.7 * rises_mb.mean())
            if steady and grown_mb > SETTLING_MB + MB_PER_VISIT * visits:
                raise SoakError(f"memory leak: it grew steadily, by {grown_mb:.0f} MB in the last {visits:,} visits")
            stretch //= 2

    def check_repeats(self, work: Callable[[], None], times: int) -> None:
        """The same work adds nothing to a cache after the first time, so growth at every repeat is a leak."""
        levels_mb = []
        for _ in range(times):
            work()
            gc.collect()
            levels_mb.append(self._used_mb())
        if (least_mb := np.diff(levels_mb).min()) > _ARENA_MB:
            raise SoakError(f"memory leak: it grew by {least_mb:.1f} MB or more each time the same visits were played")

    def _used_mb(self) -> float:
        """Resident memory, less mapped files such as fonts, which the system can drop."""
        memory = self._process.memory_info()
        return float(memory.rss - getattr(memory, "shared", 0)) / 1e6


def rss_mb() -> float:
    """This process's resident memory, in megabytes."""
    return round(float(psutil.Process().memory_info().rss) / 1e6, 1)
