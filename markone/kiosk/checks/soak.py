"""The soak test: simulated visitors work the exhibit's real frame loop, on a fast clock, with no display or sound.

Every frame is drawn, and is checked for a stall, a blank screen and a leak. The test ends at the first fault.
"""

import gc
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypedDict
from unittest.mock import patch

import numpy as np
import pygame
from numpy.random import RandomState
from pygame.event import Event

from markone.kiosk.checks.monitors import MemoryMonitor, MonitoredWindow, StallMonitor, rss_mb
from markone.kiosk.checks.staged_camera import StagedCamera
from markone.kiosk.checks.tour import for_tour, tour
from markone.kiosk.checks.visitor import ROUND, SoakError, StuckError, Visitor, check_learning, play_visit
from markone.kiosk.config.exhibit import Exhibit
from markone.kiosk.config.hours import Hours
from markone.kiosk.config.settings import IdleSettings
from markone.kiosk.service.counts import DailyCounts
from markone.kiosk.service.process import import_slow_modules, open_loop
from markone.kiosk.service.sound import Speaker
from markone.kiosk.service.supervisor import Timeouts
from markone.ui.window import start_display, stop_display

SIZE = 640, 360
_IDLE = IdleSettings(seconds=15, warning_seconds=5)
"""In place of the exhibit's own times, or most frames would show a screen that nobody touches."""
_LEAST_WARM_UP, _MOST_WARM_UP = 32, 150
_REPEATED_ROUNDS = 4
_VISITS_BETWEEN_LEARNING_CHECKS = 200
_log = logging.getLogger(__name__)


class SoakResult(TypedDict):
    """What `markone kiosk --soak --json` prints."""

    visits: int
    """Completed after the warm-up."""
    crashes: int
    stuck: int
    """Visits that could not go on, or after which the exhibit was not reset."""
    rss_mb_start: float
    """Resident memory after the warm-up; at the very start, if the test failed before then."""
    rss_mb_end: float
    faults: list[str]
    """Empty if the test passed."""


def soak(
    exhibit: Exhibit, visits: int, seed: int = 1, progress: Callable[[int, int], None] | None = None
) -> SoakResult:
    """Play `visits` visits, chosen by `seed`, after a warm-up. `progress(done, total)` follows them.

    The warm-up is a tour of every screen and some more visits. It fills the caches, and its faults count too.
    Call this from the main thread, with no other pygame window open. Faults are returned, not raised.
    """
    import_slow_modules()
    result = SoakResult(visits=0, crashes=0, stuck=0, rss_mb_start=rss_mb(), rss_mb_end=0, faults=[])
    with _headless() as window, StallMonitor(Timeouts()) as stalls:
        try:
            _Soak(replace(exhibit, hours=Hours(), idle=_IDLE), seed, window, stalls).run(visits, result, progress)
        except SoakError as error:
            result["faults"].append(str(error))
        except StuckError as error:
            result["stuck"] += 1
            result["faults"].append(f"stuck: {error}")
        except Exception as error:
            _log.exception("the exhibit crashed")
            result["crashes"] += 1
            result["faults"].append(f"crash: {type(error).__name__}: {error}")
        gc.collect()
        result["rss_mb_end"] = rss_mb()
    return result


class _Soak:
    """The stages of the test. Each raises at a fault."""

    def __init__(self, exhibit: Exhibit, seed: int, window: MonitoredWindow, stalls: StallMonitor) -> None:
        self.exhibit, self.seed = exhibit, seed % 2**32
        self.window, self.stalls, self.memory = window, stalls, MemoryMonitor()

    def run(self, visits: int, result: SoakResult, progress: Callable[[int, int], None] | None) -> None:
        self._tour()
        visitor = _LoopVisitor(self, self.exhibit)
        warm_up = min(max(visits // 2, _LEAST_WARM_UP), _MOST_WARM_UP)
        for number in range(-warm_up, visits):
            if number == 0:
                gc.collect()
                result["rss_mb_start"] = rss_mb()
            if number % _VISITS_BETWEEN_LEARNING_CHECKS == 0:
                check_learning(visitor)
            play_visit(visitor, number)
            if number >= 0:
                self.memory.check_visit()
            result["visits"] = max(0, number + 1)
            if progress:
                progress(number + warm_up + 1, visits + warm_up)
        check_learning(visitor)
        self.memory.check_repeats(lambda: self._same_round(visitor), _REPEATED_ROUNDS)

    def _tour(self) -> None:
        """Draw every screen in every language. Learning is checked first, or a bad machine would seem stuck."""
        check_learning(_LoopVisitor(self, self.exhibit))
        visitor = _LoopVisitor(self, for_tour(self.exhibit))
        for _ in tour(visitor):
            for language in reversed(self.exhibit.languages):
                visitor.kiosk.speak(language)
                visitor.run_frame(0)
                self.window.check_picture(visitor.kiosk)

    def _same_round(self, visitor: Visitor) -> None:
        for rng in (visitor.rng, visitor.kiosk.visit.context.rng):
            rng.seed(self.seed)
        for number in range(len(ROUND)):
            play_visit(visitor, number)


class _LoopVisitor(Visitor):
    """Works a new kiosk as a real visitor does: events go through SDL's queue, and time through the frame loop."""

    def __init__(self, test: _Soak, exhibit: Exhibit) -> None:
        self._test, self._beat_at_seconds = test, 0.0
        self._loop = open_loop(exhibit, test.window, Speaker(), DailyCounts(), self._hear_beat, StagedCamera())
        super().__init__(self._loop.kiosk, RandomState(test.seed))

    def send(self, event: Event) -> None:
        pygame.event.post(event)

    def run_frame(self, seconds: float) -> None:
        test, kiosk = self._test, self.kiosk
        name, picture = kiosk.screen_name, test.window.picture
        with test.stalls.frame(name):
            self._loop.run(lambda: seconds, frames=1)
        is_first_frame = self.seconds == seconds
        if is_first_frame or kiosk.screen_name != name:
            test.window.check_picture(kiosk)
        if kiosk.screen_name != name and np.array_equal(picture, test.window.picture):
            raise SoakError(f"blank screen: {kiosk.screen_name!r} painted nothing over the screen before it")
        if self.seconds - self._beat_at_seconds > Timeouts().hang:
            raise SoakError("no heartbeat: the frame loop does not report to the supervisor, which would restart it")
        test.memory.check_frame()

    def _hear_beat(self, beat: object) -> None:
        self._beat_at_seconds = self.seconds


@contextmanager
def _headless() -> Iterator[MonitoredWindow]:
    with patch.dict(os.environ, SDL_VIDEODRIVER="dummy"):
        start_display()
        window = MonitoredWindow(SIZE)
        gc.collect()
        gc.freeze()  # The kiosk collects garbage at each reset, and then need not walk through the libraries.
        try:
            yield window
        finally:
            gc.unfreeze()
            stop_display()
