"""Cards of paper that are laid over the cabinet: the instructions, and the question about unsaved teaching."""

from functools import partial

import pygame
from pygame import Rect

from markone.panel.bays.bay import Bay, Key
from markone.panel.keyboard import INSTRUCTIONS
from markone.ui.materials import grain, screw, shadow
from markone.ui.palette import BLACK, PAPER, RED_INK, mix
from markone.ui.shapes import box
from markone.ui.text import paragraph, write

_HOW_IT_WORKS = (
    "A card's light falls on the photocells of the retina. Fixed, random wires take it to the A-units, and a unit "
    "fires when enough more of its + wires are lit than of its \u2212 wires. Each R-unit adds up the knobs of its "
    "firing A-units, and reads 1 or 0 by the sign of the sum. When that is wrong, motors turn those knobs one step. "
    "Nothing else in the machine ever changes."
)


class Sheet(Bay):
    """Is built on a copy of the last frame, which it dims."""

    def paper(self, rect: Rect) -> None:
        self.backdrop.fill((84, 84, 84), special_flags=pygame.BLEND_RGB_MULT)
        shadow(self.backdrop, rect, 16 * self.scale, 0.8)
        box(self.backdrop, PAPER, rect, 6 * self.scale, mix(PAPER, BLACK, 0.06))
        inner = rect.inflate(-40 * self.scale, -40 * self.scale)
        grain(self.backdrop, rect.inflate(-8 * self.scale, -8 * self.scale), self.scale)
        for corner in (inner.topleft, inner.topright, inner.bottomleft, inner.bottomright):
            screw(self.backdrop, corner, 6 * self.scale)


class Instructions(Sheet):
    def build(self) -> None:
        page, grid = self.backdrop, self.grid
        self.paper(grid.rect(250, 50, 1420, 980))
        write(page, "OPERATING INSTRUCTIONS", grid.legend(34), grid.at(960, 104))
        paragraph(page, _HOW_IT_WORKS, grid.text(23), grid.rect(310, 140, 1300, 110))
        columns = 310, 800, 1300
        for x, head in zip(columns, ("TO", "WITH THE MOUSE", "WITH KEYS"), strict=True):
            write(page, head, grid.legend(18, RED_INK), grid.at(x, 268), "left")
        for number, row in enumerate(INSTRUCTIONS):
            y = 306 + number * 39
            page.fill(mix(PAPER, BLACK, 0.2), grid.rect(310, y - 20, 1300, 1))
            for x, words, room in zip(columns, row, (470, 480, 310), strict=True):
                write(
                    page,
                    words,
                    grid.text(22, face="bold" if x == 310 else "text"),
                    grid.at(x, y),
                    "left",
                    room * self.scale,
                )
        self.keys = [
            Key(grid.rect(870, 954, 180, 52), "CLOSE", grid.legend(18), "Esc", partial(self.desk.show_sheet, None))
        ]


class Query(Sheet):
    def build(self) -> None:
        page, grid, desk = self.backdrop, self.grid, self.desk
        assert desk.question is not None
        self.paper(grid.rect(540, 370, 840, 320))
        write(page, f"{desk.question.verb}?", grid.text(38, face="bold"), grid.at(960, 440), max_width=740 * self.scale)
        write(
            page, "What the machine has been taught is not saved, and would be lost.", grid.text(24), grid.at(960, 502)
        )
        self.keys = [
            Key(grid.rect(610, 560, 220, 86), "SAVE FIRST", grid.legend(20), "S", partial(desk.answer, "save")),
            Key(grid.rect(850, 560, 220, 86), "DO NOT SAVE", grid.legend(20), "D", partial(desk.answer, "drop")),
            Key(grid.rect(1090, 560, 220, 86), "CANCEL", grid.legend(20), "Esc", partial(desk.answer, "cancel")),
        ]
