"""The screens between visitors: the invitation, closed hours, the warning before a reset, and the farewell."""

import math

from pygame import Rect, Surface

from markone.core.projection import project
from markone.kiosk.screens.meet import AtWork
from markone.kiosk.view.cards import paint_card
from markone.kiosk.view.installation.scene import Shot, compose_installation
from markone.kiosk.view.layout import square
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.icons import paint_icon, paint_mark
from markone.ui.instruments.monitor import paint_sign
from markone.ui.page import Button
from markone.ui.palette import AMBER, BLACK, GLOW, INK, IVORY, SOFT
from markone.ui.shapes import box
from markone.ui.viewport import grid

_SECONDS, _SECONDS_FOR_A_PHOTOGRAPH = 20, 45


class Attract(AtWork):
    """The installation teaches itself, and each answer is marked. The invitation is shown in every language at once."""

    name = "attract"
    said: tuple[str | None, bool] | None = None
    """The answer to the card on show, and whether it was right."""

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.view.card is self.show.card:
            self.said = self.show.said

    def compose(self, page: KioskPage) -> None:
        others = [language for language in self.visit.exhibit.languages if language is not page.language]
        if page.portrait:
            spare = 0 if others else 116
            title, caption = Rect(48, 10, 984, 190), Rect(48, 208, 984, 96)
            picture, answer = Rect(24, 316, 1032, 1110 + spare), Rect(240, 1426 + spare, 600, 112)
            invitation, signature = Rect(24, 1556 + spare, 1032, 176), Rect(48, 1858, 984, 56)
        else:
            title, caption = Rect(48, 10, 1824, 108), Rect(48, 118, 1824, 54)
            picture, answer = Rect(24, 186, 1872, 708), Rect(64, 196, 590, 112)
            invitation, signature = page.regions.bar.inflate(-872, 0), Rect(860, 838, 1012, 56)
        self.shot = Shot.of(page, None, picture, page.window)
        compose_installation(page, self.shot, self.view)
        page.text(title, self.visit.title, 80, IVORY, bold=True)
        page.text(caption, page.say("attract.caption"), 38, SOFT)
        self._compose_answer(page, answer)
        page.signature(signature)

        top = page.blank_button(Button("wake", "", lambda: None, lit=True), invitation)
        page.piece(page.mirrored(Rect(top.x + 24, top.centery - 48, 96, 96), top), paint_icon, "touch", INK)
        words = page.mirrored(Rect(top.x + 130, top.y, top.width - 150, top.height), top)
        page.text(words, page.say("attract.touch"), 72, bold=True)
        for language, cell in zip(others, _invitation_places(page, len(others)), strict=True):
            size = min(42, cell.height * 0.72)
            page.text(cell, language.text("attract.touch"), size, AMBER, bold=True, language=language)
            page.target(f"wake.{language.code}", cell, lambda: None)

    def _compose_answer(self, page: KioskPage, rect: Rect) -> None:
        if self.said is None:
            return
        answer, right = self.said
        page.piece(rect, _paint_plaque)
        mark, words = page.columns(rect.inflate(-32, -16), 1, 5.4, gap=16)
        page.piece(square(mark).move_to(centery=mark.centery), paint_mark, right)
        first, second = page.rows(words, 4, 3, gap=0)
        said = page.say("attract.says", thing=answer) if answer else page.say("attract.unsure")
        page.text(first, said, 42, GLOW, bold=True, align="left")
        page.text(second, page.say("attract.right" if right else "attract.wrong"), 30, IVORY, align="left")


def _invitation_places(page: KioskPage, count: int) -> list[Rect]:
    """For the other languages: under the button on a tall screen, and by turns on either side of it on a wide one."""
    if page.portrait:
        return grid(Rect(24, 1740, 1032, 116), count, min(count, 3), 0) if count else []
    sides = [(32, (count + 1) // 2), (1480, count // 2)]
    cells = [grid(Rect(left, 906, 408, 164), rows, 1, 0) if rows else [] for left, rows in sides]
    return [cells[number % 2][number // 2] for number in range(count)]


def _paint_plaque(surface: Surface, rect: Rect) -> None:
    box(surface, BLACK, rect, rect.height / 6, opacity=0.55)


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
        headline, number, subline = page.rows(page.inner, 3, 6, 3, gap=10)
        page.text(headline, page.say("warning.headline"), 104, IVORY, bold=True, spoken=True)
        page.text(number, str(math.ceil(self.seconds_left)), min(260, number.height * 0.75), AMBER, bold=True)
        page.text(subline, page.say("warning.subline"), 44, SOFT)
        here = Button("here", page.say("warning.here"), lambda: None, "touch", lit=True)
        page.wide_button(here, page.action_row(600), 44)


class Farewell(Screen):
    """Where every activity ends: the visitor's card before the camera, their cards, their score and what was learned.

    It resets the exhibit, which a queue would never leave idle.
    """

    name = "farewell"
    view: MachineView

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self._own = visit.exercise is not None
        self._seconds_left: float = _SECONDS_FOR_A_PHOTOGRAPH if self._own else _SECONDS
        exercise = visit.taught_exercise()
        exercise.show(exercise.cards[0].stimulus)
        exercise.machine.settle()
        self._exercise, self._true_size = exercise, exercise.lens != "zoomed"
        self._marked = sorted(zip(exercise.cards, exercise.marks(), strict=True), key=lambda pair: pair[0].name)
        self._learned = project(exercise.machine.cabinet, exercise.machine.values)[0]
        self.view = visit.view_of(exercise.machine, exercise.dials)
        self.view.update(math.inf, exercise.shown)

    def update(self, seconds: float) -> None:
        self._seconds_left = max(self._seconds_left - seconds, 1 if self.visit.speaking else 0)
        if not self._seconds_left:
            self.visit.context.start_over()

    def compose(self, page: KioskPage) -> None:
        if self._own:
            window, sheet = page.split(page.stage, 1, 1.35 if page.portrait else 2, gap=20)
            page.room(sheet)
            page.heading(page.say("farewell.taught"), page.say("farewell.taught_why"))
            self._compose_results(page, Rect(sheet.x + 38, sheet.y + 70, sheet.width - 76, sheet.height - 96))
        else:
            window, sheet = page.split(page.stage, 2.4, 1, gap=20)
            page.room(None)
            page.heading(page.say("farewell.headline"), self.visit.title)
            page.paper(sheet)
            page.text(sheet.inflate(-64, -40), page.say("farewell.subline"), 42, align="left", spoken=True)
        window = window.inflate(-8, -8)
        signature = Rect(window.x + 16, window.bottom - 72, window.width - 32, 64)
        picture = window.copy()
        if page.museum.logo or page.museum.credit.texts:
            picture.height -= signature.height
        page.well(window)
        compose_installation(page, Shot.of(page, None, picture, window), self.view, self._true_size)
        page.signature(signature)
        countdown, button = page.columns(page.action_row(1200), 1, 1)
        page.text(countdown, page.say("farewell.countdown", seconds=math.ceil(self._seconds_left)), 32, SOFT)
        leave = Button("next_person", page.say("farewell.next_person"), self.visit.context.start_over, "person", True)
        page.wide_button(leave, button, 44)

    def _compose_results(self, page: KioskPage, rect: Rect) -> None:
        exercise, tests = self._exercise, self._exercise.tests
        yours, learned = page.columns(rect, 4, 3)
        height = min(yours.width * 2 // 3, yours.height - 120)
        cards, scores = page.rows(yours, height, yours.height - height - 10, gap=10)
        page.caption(cards, page.say("farewell.cards"))
        cells = page.grid(Rect(0, 0, 3, 2).fit(cards), len(self._marked), math.ceil(len(self._marked) / 2), 10)
        for (card, right), cell in zip(self._marked, cells, strict=True):
            face, side = square(cell), min(cell.size) // 4
            page.piece(face, paint_card, card.stimulus, self._true_size)
            page.piece(Rect(face.right - side - 4, face.bottom - side - 4, side, side), paint_mark, right)
        lines = [page.say("verdict.score", right=sum(right for _, right in self._marked), total=len(self._marked))]
        if tests:
            lines.append(page.say("farewell.tests", right=sum(tests), total=len(tests)))
        for line, place in zip(lines, page.rows(scores, *[1] * len(lines), gap=0), strict=True):
            page.text(place, line, min(44, place.height * 0.7), bold=line is lines[0], spoken=True)
        side = min(learned.width, learned.height - 100)
        place = Rect(learned.centerx - side // 2, learned.y, side, side)
        page.caption(learned, page.say("farewell.learned"))
        self.visit.context.instruments.learned(page, place, self._learned, "")
        key = Rect(0, place.bottom + 16, 340, 84).move_to(centerx=place.centerx)
        for name, cell in enumerate(grid(key, 2, 2, 20)):
            page.piece(Rect(cell.x, cell.centery - 30, 60, 60), paint_sign, 1 if name else -1)
            page.piece(Rect(cell.x + 70, cell.y, 84, 84), paint_card, exercise.first_card(name), self._true_size)


def finish_button(page: KioskPage, visit: Visit, *, lit: bool = True) -> Button:
    """The button that leads to the farewell."""
    return Button("finish", page.say("keys.finish"), lambda: visit.go(Farewell(visit)), "tick", lit)
