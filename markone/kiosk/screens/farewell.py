"""Where every activity ends, so that a queue resets the exhibit although it never goes idle."""

import math

from pygame import Rect, Surface

from markone.kiosk.view.page import SOFT, KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.page import Button
from markone.ui.palette import AMBER, IVORY, STEEL
from markone.ui.shapes import arc, disc
from markone.ui.sprites import knob

_SECONDS = 20


class Farewell(Screen):
    name = "farewell"

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self._seconds_left: float = _SECONDS

    def update(self, seconds: float) -> None:
        self._seconds_left -= seconds
        if self._seconds_left <= 0:
            self.visit.context.start_over()

    def compose(self, page: KioskPage) -> None:
        page.room(None)
        page.piece(Rect(810, 44, 300, 300), _paint_knob)
        page.text(Rect(100, 350, 1720, 140), page.say("farewell.headline"), 100, IVORY, bold=True)
        page.text(Rect(240, 510, 1440, 200), page.say("farewell.subline"), 48, IVORY)
        page.text(
            Rect(240, 790, 1440, 60), page.say("farewell.countdown", seconds=math.ceil(self._seconds_left)), 36, SOFT
        )
        button = Button(
            "next_person", page.say("farewell.next_person"), self.visit.context.start_over, "person", lit=True
        )
        page.wide_button(button, page.in_bar(660, 600), 44)


def _paint_knob(surface: Surface, rect: Rect) -> None:
    disc(surface, STEEL, rect.center, rect.width * 0.47)
    arc(surface, AMBER, rect.center, rect.width * 0.4, rect.width * 0.14, 0, 60)
    knob(surface, rect.center, rect.width * 0.34, 60)


def finish_button(page: KioskPage, visit: Visit, *, lit: bool = True) -> Button:
    return Button("finish", page.say("keys.finish"), lambda: visit.go(Farewell(visit)), "tick", lit)
