"""The strip chart: paper that moves on by one card at a time, under a pen that records the errors."""

from collections.abc import Sequence

import numpy as np
from pygame import Rect, Surface

from markone.ui.materials import inner_shadow
from markone.ui.palette import BLACK, INK, PAPER, RED_INK, STEEL, WELL, WHITE, Colour, mix
from markone.ui.shapes import box, disc, polygon, polyline
from markone.ui.text import Style, write

_RULING: Colour = (176, 198, 178)
_NUMERALS: Colour = (62, 96, 76)
_PEN: Colour = (28, 52, 122)


class Chart:
    """Shows the last `span` cards: a red stroke for each error, and their share among `window` cards as a line."""

    def __init__(self, rect: Rect, span: int = 60, window: int = 10) -> None:
        self.rect, self.span, self.window = rect, span, window
        self._unit = unit = min(rect.height, rect.width / 2.5) / 100
        self._plot = Rect(0, 15 * unit, rect.width - 46 * unit, rect.height - 45 * unit)
        self._paper = self._blank()
        self._face = self._paper.copy()
        self._shown: object = None

    def draw(self, surface: Surface, wrong: Sequence[bool], cards: int | None = None) -> None:
        """`wrong` marks the latest cards, the oldest first. `cards` is the total so far, if that is more."""
        cards = len(wrong) if cards is None else cards
        if (shown := (cards, self.span, tuple(wrong))) != self._shown:
            self._shown = shown
            self._plot_errors(np.array(wrong, float)[-self.span - self.window :], cards)
        surface.blit(self._face, self.rect)

    def _blank(self) -> Surface:
        paper, plot = Surface(self.rect.size, depth=32), self._plot
        box(paper, PAPER, paper.get_rect(), 0, mix(PAPER, BLACK, 0.06))
        for quarter in range(5):
            y = plot.top + plot.height * quarter // 4
            paper.fill(_RULING, (0, y, plot.right, max(1, round(self._unit * 0.6))))
        return paper

    def _plot_errors(self, wrong: np.ndarray, cards: int) -> None:
        face, plot, unit = self._face, self._plot, self._unit
        face.blit(self._paper)
        pitch, stride = plot.width / self.span, max(1, self.span // 12)
        small = Style(13 * unit, _NUMERALS)
        for card in range((cards - self.span) // stride * stride, cards + 1, stride):
            x = plot.right - (cards - card) * pitch
            face.fill(_RULING, (x, plot.top, max(1, round(unit * 0.6)), plot.height))
            disc(face, WELL, (x, 6.5 * unit), 2.1 * unit)
            if card >= 0 and card % (2 * stride) == 0:
                write(face, str(card), small, (x, face.height - 8 * unit))
        xs = plot.right - np.arange(len(wrong))[::-1] * pitch
        for x in xs[wrong > 0]:
            stroke = max(1, round(min(pitch * 0.5, 2.4 * unit)))
            face.fill(RED_INK, Rect(x - stroke / 2, plot.bottom + 3 * unit, stroke, 10 * unit).clip(face.get_rect()))
        shares = np.convolve(wrong, np.ones(self.window))[: len(wrong)] if len(wrong) else wrong
        ys = plot.bottom - shares / np.minimum(np.arange(len(wrong)) + 1, self.window) * plot.height
        if len(wrong) > 1:
            polyline(face, _PEN, list(zip(xs.tolist(), ys.tolist(), strict=True)), max(1.3, 1.7 * unit))
        self._carriage(float(ys[-1]) if len(ys) else plot.bottom)

    def _carriage(self, pen_y: float) -> None:
        face, plot, unit = self._face, self._plot, self._unit
        rule = Rect(plot.right + 9 * unit, 0, face.width, face.height).clip(face.get_rect())
        box(face, mix(STEEL, WHITE, 0.4), rule, 0, mix(STEEL, BLACK, 0.1))
        face.fill(INK, (rule.x, 0, max(1, unit * 0.7), face.height))
        for text, y in (("100%", plot.top), ("50", plot.centery), ("0", plot.bottom)):
            write(face, text, Style(13 * unit), (rule.centerx, y))
        polygon(
            face,
            INK,
            [(plot.right, pen_y), (rule.x + 2 * unit, pen_y - 4 * unit), (rule.x + 2 * unit, pen_y + 4 * unit)],
        )
        inner_shadow(face, face.get_rect(), 3 * unit, 0.4)
