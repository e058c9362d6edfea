"""The screens between visitors: the invitation, the dark of closed hours, and the warning before a reset."""

import math

from pygame import Rect

from markone.kiosk.activities.demonstration import Demonstration, crooked_letters
from markone.kiosk.screens.cabinet import compose_cabinet
from markone.kiosk.view.page import BAR, SOFT, KioskPage
from markone.kiosk.view.watch import Watch
from markone.kiosk.visit import Screen, Visit
from markone.ui.icons import paint_icon
from markone.ui.page import Button
from markone.ui.palette import AMBER, INK, IVORY
from markone.ui.viewport import grid

_CARDS = 40


class Attract(Screen):
    """The machine trains itself. The invitation stands in every language at once."""

    name = "attract"
    watch: Watch

    def __init__(self, visit: Visit, start_us: int) -> None:
        super().__init__(visit)
        exhibit = visit.exhibit
        self._show = Demonstration(exhibit.spec, crooked_letters(), exhibit.seed, _CARDS, start_us=start_us)
        self.watch = visit.watching(self._show.machine)

    def update(self, seconds: float) -> None:
        self._show.advance(seconds)
        self.watch.update(seconds, self._show.picture)

    def compose(self, page: KioskPage) -> None:
        page.room()
        page.text(Rect(48, 10, 1824, 108), self.visit.title, 80, IVORY, bold=True)
        page.text(Rect(48, 118, 1824, 54), page.say("attract.caption"), 38, SOFT)
        compose_cabinet(page, self.visit.context.instruments, self.watch, self.watch.snapshot.response)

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


class Closed(Screen):
    name = "closed"

    def compose(self, page: KioskPage) -> None:
        """Nothing: the screen is black."""


class StillThere(Screen):
    name = "warning"
    seconds_left = 0.0

    def compose(self, page: KioskPage) -> None:
        page.room(None)
        page.text(Rect(160, 130, 1600, 150), page.say("warning.headline"), 104, IVORY, bold=True)
        page.text(Rect(660, 320, 600, 360), str(math.ceil(self.seconds_left)), 260, AMBER, bold=True)
        page.text(Rect(260, 700, 1400, 130), page.say("warning.subline"), 44, SOFT)
        page.wide_button(
            Button("here", page.say("warning.here"), lambda: None, "touch", lit=True), page.in_bar(660, 600), 44
        )
