"""The staff screen, its tests, and the PIN that guards it."""

import math
import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pygame
from pygame import Rect

from markone.kiosk.activities.pace import paced
from markone.kiosk.service.sound import Sound
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.machine.machine import Machine
from markone.ui.icons import paint_icon
from markone.ui.input import Finger
from markone.ui.page import Button
from markone.ui.palette import AMBER, IVORY
from markone.ui.shapes import Point
from markone.ui.viewport import grid

COUNTS = ("visits", "began_teaching", "taught", "hands_on", "looked_inside", "broke_it", "chapters", "idle_resets")
_TRIES = 3
_LOCK_SECONDS = 60.0
_MOST_DIGITS = 8
_VOLUME_STEP = 10


@dataclass
class Lock:
    """Counts wrong PINs. It outlasts resets, so that starting over earns no more guesses."""

    pin: str
    failures: int = 0
    barred_seconds: float = 0.0

    def opens(self, digits: str) -> bool:
        """Whether these digits are the PIN. After three wrong ones, it refuses all for a minute."""
        if self.barred_seconds > 0:
            return False
        self.failures = 0 if secrets.compare_digest(digits, self.pin) else self.failures + 1
        if self.failures >= _TRIES:
            self.barred_seconds = _LOCK_SECONDS
        return not self.failures


class Pin(Screen):
    """The keypad, which calls `opened` at the right PIN."""

    name = "pin"
    allows_fast_presses = True

    def __init__(self, visit: Visit, lock: Lock, opened: Callable[[], None]) -> None:
        super().__init__(visit)
        self._lock, self._opened = lock, opened
        self._digits, self._refused = "", False

    def compose(self, page: KioskPage) -> None:
        barred = math.ceil(self._lock.barred_seconds)
        page.room()
        subline = ""
        if barred:
            subline = page.say("staff.barred", seconds=barred)
        elif self._refused:
            subline = page.say("staff.refused")
        page.heading(page.say("staff.pin"), subline)
        above, keypad = page.rows(page.inner, 1, 4, gap=40)
        page.well(window := above.inflate(600 - above.width, min(0, 150 - above.height)))
        page.text(window, " ".join("\u2022" * len(self._digits)), 80, AMBER, bold=True)
        keypad = keypad.inflate(min(0, 1120 - keypad.width), 0)
        for digit, rect in zip("1234567890", grid(keypad, 10, 3 if page.portrait else 5, 20), strict=True):
            page.wide_button(Button(f"digit.{digit}", digit, None if barred else partial(self._type, digit)), rect, 80)
        enter = Button("enter", page.say("staff.enter"), self._enter if self._digits else None, "tick")
        page.actions([Button("erase", page.say("teach.rub_out"), self._erase, "rubber"), enter])
        page.default = "digit.1"

    def _type(self, digit: str) -> None:
        self._digits, self._refused = (self._digits + digit)[:_MOST_DIGITS], False

    def _erase(self) -> None:
        self._digits = ""

    def _enter(self) -> None:
        digits, self._digits, self._refused = self._digits, "", True
        if self._lock.opens(digits):
            self._opened()


class Staff(Screen):
    """The display, the volume, the counts, the tests, and the way out, which calls `leave`."""

    name = "staff"

    def __init__(self, visit: Visit, sound: Sound, leave: Callable[[], None]) -> None:
        super().__init__(visit)
        self._sound, self._leave = sound, leave
        self._totals = [visit.context.counts.totals(days) for days in (1, 7, None)]

    def compose(self, page: KioskPage) -> None:
        page.room()
        page.heading(page.say("staff.headline"), self.visit.title)
        facts, table = page.split(page.inner, 4, 7, gap=30)
        self._compose_facts(page, facts)
        self._compose_counts(page, table)
        visit = self.visit
        page.actions(
            [
                Button("touch_test", page.say("staff.touch_test"), lambda: visit.go(TouchTest(self)), "touch"),
                Button("lamp_test", page.say("staff.lamp_test"), lambda: visit.go(LampTest(self)), "bolt"),
                Button("sound_test", page.say("staff.sound_test"), self._sound.test, "speaker"),
                Button("exit", page.say("staff.exit"), self._leave, "cross"),
            ]
        )
        page.default = "touch_test"

    def _compose_facts(self, page: KioskPage, sheet: Rect) -> None:
        page.paper(sheet)
        facts, buttons = page.split_across(sheet.inflate(-64, -24 if page.portrait else -48), 2, 1, gap=30)
        none, (width, height) = page.say("staff.none"), page.viewport.size
        driver = pygame.display.get_driver() if pygame.display.get_init() else none
        lines = [
            page.say("staff.display", driver=f"{driver}, {width} \u00d7 {height}"),
            page.say("staff.sound", driver=self._sound.device or none),
            page.say("staff.volume", percent=round(self._sound.volume)),
        ]
        for text, row in zip(lines, grid(facts, 3, 1, 0), strict=True):
            page.text(row, text, 36, align="left")
        for (name, by), rect in zip((("quieter", -1), ("louder", 1)), page.split(buttons, 1, 1, gap=16), strict=True):
            page.wide_button(Button(name, page.say(f"staff.{name}"), partial(self._turn_volume, by)), rect)

    def _compose_counts(self, page: KioskPage, sheet: Rect) -> None:
        page.paper(sheet)
        table = [["", *(page.say(f"staff.{span}") for span in ("today", "week", "ever"))]]
        table += [[page.say(f"staff.counts.{name}"), *(str(span[name]) for span in self._totals)] for name in COUNTS]
        table += [[page.say("staff.counts.minutes"), *(str(round(span["seconds"] / 60)) for span in self._totals)]]
        for texts, row in zip(table, grid(sheet.inflate(-64, -40), len(table), 1, 2), strict=True):
            for column, (text, cell) in enumerate(zip(texts, page.columns(row, 5, 2, 2, 2, gap=0), strict=True)):
                page.text(cell, text, 34, bold=texts is table[0], align="right" if column else "left")

    def _turn_volume(self, by: int) -> None:
        self._sound.volume = min(100, max(0, self._sound.volume + by * _VOLUME_STEP))
        self._sound.test()


class StaffTest(Screen):
    """A test that leads back to the staff screen."""

    def __init__(self, staff: Staff) -> None:
        super().__init__(staff.visit)
        self._staff = staff

    def compose_frame(self, page: KioskPage) -> None:
        """Add the heading and the Back button."""
        page.heading(page.say(f"staff.{self.name}"), page.say(f"staff.{self.name}_why"))
        page.actions([Button("back", page.say("keys.back"), partial(self.visit.go, self._staff), "back", True)])


class TouchTest(StaffTest):
    """Marks where fingers are, and where they came down."""

    name = "touch_test"

    def __init__(self, staff: Staff) -> None:
        super().__init__(staff)
        self._fingers: dict[Finger, Point] = {}
        self._presses: deque[Point] = deque(maxlen=30)

    def press(self, finger: Finger, point: Point) -> None:
        self._fingers[finger] = point
        self._presses.append(point)

    def drag(self, finger: Finger, point: Point) -> None:
        if finger in self._fingers:
            self._fingers[finger] = point

    def lift(self, finger: Finger) -> None:
        self._fingers.pop(finger, None)

    def compose(self, page: KioskPage) -> None:
        page.room(None)
        self.compose_frame(page)
        for points, side, colour in ((self._presses, 48, IVORY), (self._fingers.values(), 200, AMBER)):
            for x, y in points:
                page.piece(Rect(x - side / 2, y - side / 2, side, side), paint_icon, "cross", colour)


class LampTest(StaffTest):
    """Lights every lamp."""

    name = "lamp_test"

    def __init__(self, staff: Staff) -> None:
        super().__init__(staff)
        exhibit = self.visit.exhibit
        self._lamps = self.visit.view_of(Machine(paced(exhibit.spec), ["0", "1"], exhibit.seed))
        dark = self._lamps.snapshot
        self._lamps.snapshot = replace(dark, lit=np.ones_like(dark.lit), active=np.ones_like(dark.active))

    def compose(self, page: KioskPage) -> None:
        page.room()
        self.compose_frame(page)
        retina, rack = page.split(page.body, 1, 2)
        self.visit.context.instruments.monitor(page, retina, self._lamps, page.say("parts.retina"))
        self.visit.context.instruments.rack(page, rack, self._lamps, page.say("parts.rack"))
