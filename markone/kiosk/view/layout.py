"""The design: every screen is laid out on 1920 x 1080, and letterboxed into the window."""

import math
from dataclasses import dataclass

from pygame import Rect

Point = tuple[float, float]

DESIGN = Rect(0, 0, 1920, 1080)
HEADLINE = Rect(48, 18, 1824, 92)
SUBLINE = Rect(48, 112, 1824, 58)
STAGE = Rect(24, 186, 1872, 708)
BAR = Rect(24, 902, 1872, 176)
ACTIONS = Rect(440, BAR.y, 1232, BAR.height)
"""The middle of the bar, between the keys that every screen has."""

TARGET_MM = 20
_KEY_HEIGHT = 140


@dataclass(frozen=True)
class Window:
    size: tuple[int, int]
    pixels_per_mm: float

    @property
    def scale(self) -> float:
        return min(self.size[0] / DESIGN.width, self.size[1] / DESIGN.height)

    @property
    def key_height(self) -> int:
        """Of the keys in the bar, in the design: taller on a small screen."""
        return min(BAR.height, max(_KEY_HEIGHT, math.ceil((TARGET_MM * self.pixels_per_mm + 1) / self.scale)))

    def pixels(self, rect: Rect) -> Rect:
        scale, (left, top) = self.scale, self._corner
        x, y = round(left + rect.x * scale), round(top + rect.y * scale)
        return Rect(x, y, max(1, round(rect.width * scale)), max(1, round(rect.height * scale)))

    def in_design(self, point: Point) -> Point:
        left, top = self._corner
        return (point[0] - left) / self.scale, (point[1] - top) / self.scale

    @property
    def _corner(self) -> Point:
        return (self.size[0] - DESIGN.width * self.scale) / 2, (self.size[1] - DESIGN.height * self.scale) / 2


def grid(area: Rect, count: int, columns: int, gap: int) -> list[Rect]:
    """`count` equal cells that fill `area` row by row. A short last row stands in the middle."""
    rows = math.ceil(count / columns)
    width, height = (area.width + gap) / columns, (area.height + gap) / rows
    cells = []
    for number in range(count):
        row, column = divmod(number, columns)
        indent = (columns - min(columns, count - row * columns)) / 2
        cells.append(Rect(area.x + (indent + column) * width, area.y + row * height, width - gap, height - gap))
    return cells


def above(rect: Rect, height: int = 50) -> Rect:
    """The place of an instrument's caption."""
    return Rect(rect.x, rect.y - height - 6, rect.width, height)
