"""Words fitted to a box. They shrink a little to fit; past that, the screen is at fault and says so."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from pygame import Rect, Surface

from markone.ui.text import Align, Style, width, wrap, write

_SMALLEST = 0.7
_LEADING = 1.32
_CHINESE = re.compile("[\u2e80-\uffef]")


@dataclass(frozen=True)
class Lettering:
    text: str
    lines: tuple[str, ...]
    style: Style
    align: Align
    fits: bool

    @cached_property
    def width(self) -> float:
        return max(width(line, self.style) for line in self.lines)

    def covers(self, rect: Rect) -> Rect:
        """The part of its box that the lines take up."""
        size = self.width, len(self.lines) * self.style.size * _LEADING
        covered = Rect((0, 0), size)
        covered.center = rect.center
        covered.x = {"left": rect.left, "centre": covered.x, "right": rect.right - covered.width}[self.align]
        return covered.clip(rect)

    def paint(self, surface: Surface, rect: Rect) -> None:
        """The lines stand in the middle of the box's height."""
        pitch = self.style.size * _LEADING
        x = {"left": rect.left, "centre": rect.centerx, "right": rect.right}[self.align]
        top = rect.centery - pitch * (len(self.lines) - 1) / 2
        for number, line in enumerate(self.lines):
            if line:
                write(surface, line, self.style, (x, top + number * pitch), self.align)


@lru_cache(2048)
def fit(text: str, style: Style, size: tuple[int, int], align: Align) -> Lettering:
    room, height = size[0] - 2, size[1]
    words = _CHINESE.sub(" ", text).split()
    largest = max(1, round(style.size))
    for points in range(largest, math.ceil(largest * _SMALLEST) - 1, -1):
        tried = replace(style, size=points)
        lines = wrap(text, tried, room)
        if len(lines) * points * _LEADING <= height + 1 and all(width(word, tried) <= room for word in words):
            return Lettering(text, _balanced(text, tried, room) if align == "centre" else lines, tried, align, True)
    return Lettering(text, lines[: max(1, int(height / points / _LEADING))], tried, align, False)


def _balanced(text: str, style: Style, room: int) -> tuple[str, ...]:
    """The same number of lines, about equally long, so that no word is left alone on the last."""
    lines = wrap(text, style, room)
    if len(lines) == 1:
        return lines
    longest_word = max((width(word, style) for word in _CHINESE.sub(" ", text).split()), default=0)
    mean = sum(width(line, style) for line in lines) / len(lines)
    for narrower in range(int(max(mean, longest_word)) + 1, room, max(1, round(style.size / 2))):
        if len(even := wrap(text, style, narrower)) == len(lines):
            return even
    return lines
