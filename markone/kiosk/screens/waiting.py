"""The screens between visitors: the invitation, closed hours, the warning before a reset, and the farewell."""

import math

from pygame import Rect, Surface

from markone.kiosk.activities.demonstration import Demonstration, crooked_letters
from markone.kiosk.screens.parts import compose_card_path
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import BAR, SOFT, KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.icons import paint_icon
from markone.ui.page import Button
from markone.ui.palette import AMBER, INK, IVORY, STEEL
from markone.ui.shapes import arc, disc
from markone.ui.sprites import knob
from markone.ui.viewport import grid

_CARDS = 40
_SECONDS = 20


class Attract(Screen):
    """The machine trains itself. The invitation is shown in every language at once."""

    name = "attract"
    view: MachineView

    def __init__(self, visit: Visit, start_us: int) -> None:
        super().__init__(visit)
        exhibit = visit.exhibit
        self._show = Demonstration(exhibit.spec, crooked_letters(), exhibit.seed, _CARDS, start_us=start_us)
        self.view = visit.view_of(self._show.machine)

    def update(self, seconds: float) -> None:
        self._show.advance(seconds)
        self.view.update(seconds, self._show.picture)

    def compose(self, page: KioskPage) -> None:
        page.room()
        page.text(Rect(48, 10, 1824, 108), self.visit.title, 80, IVORY, bold=True)
        page.text(Rect(48, 118, 1824, 54), page.say("attract.caption"), 38, SOFT)
        compose_card_path(page, self.visit.context.instruments, self.view, self.view.snapshot.response)

        others = [language for language in self.visit.exhibit.languages if language is not page.language]
        rect = BAR.inflate(-872, 0)
        top = page.blank_button(Button("wake", "", lambda: None, lit=True), rect)
        page.piece(Rect(top.x + 24, top.centery - 48, 96, 96), paint_icon, "touch", INK)
        page.text(Rect(top.x + 130, top.y, top.width - 150, top.height), page.say("attract.touch"), 72, bold=True)
        for left, languages in ((32, others[::2]), (1480, others[1::2])):
            if languages:
                cells = grid(Rect(left, 906, 408, 164), len(languages), 1, 0)
                for language, cell in zip(languages, cells, strict=True):
                    size = min(42, cell.height * 0.72)
                    page.text(cell, language.text("attract.touch"), size, AMBER, bold=True, language=language)
                    page.target(f"wake.{language.code}", cell, lambda: None)


class Closed(Screen):
    """Outside the opening hours."""

    name = "closed"

    def compose(self, page: KioskPage) -> None:
        """Nothing: the screen is black."""


class StillThere(Screen):
    """The countdown before an idle exhibit resets."""

    name = "warning"
    seconds_left = 0.0

    def compose(self, page: KioskPage) -> None:
        page.room(None)
        page.text(Rect(160, 130, 1600, 150), page.say("warning.headline"), 104, IVORY, bold=True, spoken=True)
        page.text(Rect(660, 320, 600, 360), str(math.ceil(self.seconds_left)), 260, AMBER, bold=True)
        page.text(Rect(260, 700, 1400, 130), page.say("warning.subline"), 44, SOFT)
        page.wide_button(
            Button("here", page.say("warning.here"), lambda: None, "touch", lit=True), page.in_bar(660, 600), 44
        )


class Farewell(Screen):
    """Where every activity ends. It resets the exhibit, which a queue would never leave idle."""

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
        page.text(Rect(100, 350, 1720, 140), page.say("farewell.headline"), 100, IVORY, bold=True, spoken=True)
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
    """The button that leads to the farewell."""
    return Button("finish", page.say("keys.finish"), lambda: visit.go(Farewell(visit)), "tick", lit)
