"""What may cover the panel: the instructions, and the question about unsaved teaching."""

from functools import partial

import pygame
from pygame import Rect

from markone.machine.events import Snapshot
from markone.panel.bays.bay import Bay
from markone.panel.keyboard import INSTRUCTIONS
from markone.ui.materials import grain, screw, shadow
from markone.ui.page import Button, Page
from markone.ui.palette import BLACK, PAPER, RED_INK, mix
from markone.ui.shapes import box
from markone.ui.text import fit, write

_HOW_IT_WORKS = (
    "A card's light falls on the photocells of the retina. Fixed, random wires take it to the A-units, and a unit "
    "fires when enough more of its + wires are lit than of its \u2212 wires. Each R-unit adds up the knobs of its "
    "firing A-units, and reads 1 or 0 by the sign of the sum. When that is wrong, motors turn those knobs one step. "
    "Nothing else in the machine ever changes."
)


class _Overlay(Bay):
    """Its backdrop is a copy of the panel's last frame."""

    def paper(self, rect: Rect) -> None:
        """Dim the panel, and paint a sheet of paper over it."""
        self.backdrop.fill((84, 84, 84), special_flags=pygame.BLEND_RGB_MULT)
        shadow(self.backdrop, rect, 16 * self.scale, 0.8)
        box(self.backdrop, PAPER, rect, 6 * self.scale, mix(PAPER, BLACK, 0.06))
        inner = rect.inflate(-40 * self.scale, -40 * self.scale)
        grain(self.backdrop, rect.inflate(-8 * self.scale, -8 * self.scale), self.scale)
        for corner in (inner.topleft, inner.topright, inner.bottomleft, inner.bottomright):
            screw(self.backdrop, corner, 6 * self.scale)


class HelpOverlay(_Overlay):
    """How the machine works, and every control."""

    def build(self) -> None:
        backdrop, view = self.backdrop, self.view
        self.paper(view.rect(250, 50, 1420, 980))
        write(backdrop, "OPERATING INSTRUCTIONS", view.legend(34), view.at(960, 104))
        area = view.rect(310, 140, 1300, 110)
        fit(_HOW_IT_WORKS, view.text(23), area.size, "left", 1.3, prose=True).paint(backdrop, area)
        columns = 310, 800, 1300
        for x, head in zip(columns, ("TO", "WITH THE MOUSE", "WITH KEYS"), strict=True):
            write(backdrop, head, view.legend(18, RED_INK), view.at(x, 268), "left")
        for number, row in enumerate(INSTRUCTIONS):
            y = 306 + number * 39
            backdrop.fill(mix(PAPER, BLACK, 0.2), view.rect(310, y - 20, 1300, 1))
            for x, words, room in zip(columns, row, (470, 480, 310), strict=True):
                write(
                    backdrop,
                    words,
                    view.text(22, face="bold" if x == 310 else "text"),
                    view.at(x, y),
                    "left",
                    room * self.scale,
                )

    def compose(self, page: Page, snapshot: Snapshot) -> None:
        close = Button("CLOSE", "CLOSE", partial(self.desk.toggle_overlay, None), hint="Esc")
        self.button(page, close, (870, 954, 180, 52), self.view.legend(18))


class QuestionOverlay(_Overlay):
    """Asks the desk's question: save first, do not save, or cancel."""

    def build(self) -> None:
        backdrop, view, desk = self.backdrop, self.view, self.desk
        assert desk.question is not None
        self.paper(view.rect(540, 370, 840, 320))
        write(
            backdrop,
            f"{desk.question.verb}?",
            view.text(38, face="bold"),
            view.at(960, 440),
            max_width=740 * self.scale,
        )
        write(
            backdrop,
            "What the machine has been taught is not saved, and would be lost.",
            view.text(24),
            view.at(960, 502),
        )

    def compose(self, page: Page, snapshot: Snapshot) -> None:
        answer = self.desk.answer
        for x, text, hint, key, action in (
            (610, "SAVE FIRST", "S", pygame.K_s, partial(answer, "save")),
            (850, "DO NOT SAVE", "D", pygame.K_d, partial(answer, "drop")),
            (1090, "CANCEL", "Esc", pygame.K_ESCAPE, partial(answer, "cancel")),
        ):
            button = Button(text, text, action, hint=hint, keys=(key,))
            self.button(page, button, (x, 560, 220, 86), self.view.legend(20))
