"""Months of visitors in minutes: real visits mixed with mashing, on a fast clock and with no display."""

import gc
import logging
import resource
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

import pygame
from numpy.random import RandomState
from pygame import Surface
from pygame.event import Event

from markone.kiosk.activities.things import FISH, HOUSE, sketch
from markone.kiosk.checks.screenshots import stops
from markone.kiosk.checks.visitor import StuckError, Visitor
from markone.kiosk.config.exhibit import Exhibit
from markone.kiosk.config.hours import Hours
from markone.kiosk.kiosk import Kiosk

SIZE = 640, 360
_LEAST_WARM_UP, _MOST_WARM_UP = 32, 150
_DRAWN_SHARE = 0.06
_PRACTICE_SECONDS = 20
_POINTER_EVENTS = (
    pygame.FINGERDOWN, pygame.FINGERDOWN, pygame.FINGERMOTION, pygame.FINGERUP,
    pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP,
)  # fmt: skip
_log = logging.getLogger(__name__)


class Soaked(TypedDict):
    visits: int
    crashes: int
    stuck: int
    """Visits that could not go on, or after which the exhibit did not come back as new."""
    rss_mb_start: float
    rss_mb_end: float


def soak(exhibit: Exhibit, visits: int, seed: int = 1, progress: Callable[[int, int], None] | None = None) -> Soaked:
    """A tour and some further visits come first, to fill the caches of lettering and sprites. Their faults count."""
    exhibit, chance = replace(exhibit, hours=Hours()), RandomState(seed % 2**32)
    surface, warm_up = Surface(SIZE, depth=32), min(max(visits // 2, _LEAST_WARM_UP), _MOST_WARM_UP)

    def glance() -> None:
        if chance.rand() < _DRAWN_SHARE:
            visitor.kiosk.draw(surface)

    for _, _, kiosk in stops(exhibit, SIZE):
        kiosk.draw(surface)
    visitor = Visitor(Kiosk(exhibit, SIZE), chance, 0.5, glance)
    crashes = stuck = 0
    start_mb = 0.0
    for number in range(-warm_up, visits):
        if number in (-warm_up, 0):
            gc.collect()
            gc.freeze()  # The collection at each reset then need not walk through the libraries.
            start_mb = rss_mb()
        try:
            _visit(visitor, _DOINGS[number % len(_DOINGS)])
        except Exception as error:
            _log.exception("visit %d failed", number + 1)
            stuck += isinstance(error, StuckError)
            crashes += not isinstance(error, StuckError)
            visitor.kiosk = Kiosk(exhibit, SIZE)
        if progress:
            progress(number + warm_up + 1, visits + warm_up)
    gc.collect()
    gc.unfreeze()
    return Soaked(visits=visits, crashes=crashes, stuck=stuck, rss_mb_start=start_mb, rss_mb_end=rss_mb())


def rss_mb() -> float:
    """This process's resident memory. Where Linux's figure is not to be had, the most that it has ever held."""
    if sys.platform == "linux":
        return round(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6, 1)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, 1)


def _visit(visitor: Visitor, doing: Callable[[Visitor], None]) -> None:
    kiosk, exhibit = visitor.kiosk, visitor.kiosk.visit.exhibit
    if kiosk.screen_name == "attract":
        visitor.wake()
    kiosk.speak(exhibit.languages[visitor.chance.randint(len(exhibit.languages))])
    visitor.frame_seconds = 0.5
    doing(visitor)
    if doing is _mash or visitor.chance.rand() < 0.15:
        visitor.frame_seconds = 1
        visitor.wait_for(
            lambda: kiosk.screen_name == "attract",
            exhibit.idle.seconds + exhibit.idle.warning_seconds + _PRACTICE_SECONDS,
        )
        visitor.wait(2)
    else:
        visitor.wait(0.5)
        visitor.tap("next_person" if visitor.offered("next_person") else "start_over")
    visit = kiosk.visit
    as_new = visit.lesson is None and not visit.counted and visit.language is exhibit.languages[0]
    if kiosk.screen_name not in ("attract", "menu") or not as_new or kiosk.wants_exit:
        raise StuckError(f"{kiosk.screen_name!r} is not as new")


def _teach(visitor: Visitor) -> None:
    visitor.tap("teach", "x_and_o")
    visitor.teach()
    visitor.tap("test")
    visitor.give(visitor.x_or_o(1), 1)
    visitor.tap("finish")


def _doodle(visitor: Visitor) -> None:
    """A child's cards: any doodle of any size, under any name."""
    chance = visitor.chance
    visitor.tap("teach", "doodles")
    visitor.teach(
        lambda _: (
            sketch((HOUSE, FISH)[chance.randint(2)], chance, 2, chance.uniform(0.05, 0.4), True),
            chance.randint(2),
        )
    )
    visitor.tap("menu", "inside", "next", "next", "next", "next", "finish")


def _look(visitor: Visitor) -> None:
    visitor.tap("inside", "next", "rack", f"knob.{visitor.chance.randint(8)}", "more", "card", "back", "next")


def _break(visitor: Visitor) -> None:
    visitor.tap("break", *visitor.chance.choice(["pull", "scramble"], 4))
    visitor.tap("relearn" if visitor.offered("relearn") else "pull")
    visitor.wait(2)
    visitor.tap("finish")


def _read(visitor: Visitor) -> None:
    if chapters := visitor.kiosk.visit.exhibit.chapters:
        visitor.tap("story", chapters[visitor.chance.randint(len(chapters))])
        visitor.wait(4)
        visitor.tap("next" if visitor.offered("next") else "finish")


def _mash(visitor: Visitor) -> None:
    """Fingers, buttons and keys at random, some of them never let go."""
    kiosk, chance = visitor.kiosk, visitor.chance
    codes = [*kiosk.visit.exhibit.keys.actions, pygame.K_q, pygame.K_F4, pygame.K_LALT]
    for _ in range(60):
        x, y = chance.uniform(-0.05, 1.05, 2)
        if (kind := chance.rand()) < 0.25:
            kiosk.handle(Event(pygame.KEYDOWN, key=(code := codes[chance.randint(len(codes))])))
            if chance.rand() < 0.9:
                kiosk.handle(Event(pygame.KEYUP, key=code))
        elif kind < 0.5 and (names := [name for name in kiosk.page.targets if name not in ("start_over", "menu")]):
            visitor.tap(names[chance.randint(len(names))])
        else:
            pointer = {"touch_id": 1, "finger_id": chance.randint(10), "x": x, "y": y, "button": chance.randint(1, 4)}
            kiosk.handle(Event(chance.choice(_POINTER_EVENTS), pointer, pos=(x * SIZE[0], y * SIZE[1])))
        if chance.rand() < 0.2:
            visitor.wait(0.5)


_DOINGS = _teach, _mash, _read, _look, _mash, _doodle, _break, _read
