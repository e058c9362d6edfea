"""Design units, and how they map to the pixels of a window of any size."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pygame import Rect

from markone.ui.fonts import Face
from markone.ui.palette import INK, Colour
from markone.ui.shapes import Point, Size
from markone.ui.text import Style

Box = Rect | tuple[float, float, float, float]
"""Left, top, width and height in design units, which may be fractional."""

LANDSCAPE: Size = 1920, 1080
PORTRAIT: Size = 1080, 1920


@dataclass(frozen=True)
class Viewport:
    """A design of fixed size, scaled to fit a window and centred in it."""

    size: Size
    """Of the window, in pixels."""
    design: Size = LANDSCAPE

    @cached_property
    def scale(self) -> float:
        """Pixels per design unit."""
        return min(self.size[0] / self.design[0], self.size[1] / self.design[1])

    def at(self, x: float, y: float) -> Point:
        """The position in pixels of a point of the design."""
        left, top = self._margins
        return left + x * self.scale, top + y * self.scale

    def in_design(self, point: Point) -> Point:
        """The inverse of `at`."""
        left, top = self._margins
        return (point[0] - left) / self.scale, (point[1] - top) / self.scale

    def rect(self, x: float, y: float, width: float, height: float) -> Rect:
        """The pixels of a rectangle of the design: at least one each way."""
        return _pixels(self._margins, self.scale, x, y, width, height).copy()

    def text(self, size: float, colour: Colour = INK, face: Face = "text") -> Style:
        """The style of ordinary text, `size` design units high."""
        return Style(size * self.scale, colour, face)

    def legend(self, size: float, colour: Colour = INK, tracking: float = 0.06) -> Style:
        """The style of the spaced capitals that are engraved on a panel."""
        return Style(size * self.scale, colour, "legend", tracking)

    @cached_property
    def _margins(self) -> Point:
        x, y = ((pixels - units * self.scale) / 2 for pixels, units in zip(self.size, self.design, strict=True))
        return math.floor(x), math.floor(y)


@lru_cache(1024)
def _pixels(margins: Point, scale: float, x: float, y: float, width: float, height: float) -> Rect:
    left, top = margins[0] + x * scale, margins[1] + y * scale
    return Rect(round(left), round(top), max(1, round(width * scale)), max(1, round(height * scale)))


def grid(area: Rect, count: int, columns: int, gap: int) -> list[Rect]:
    """`count` equal cells that fill `area` row by row, `gap` apart. A short last row is centred."""
    rows = math.ceil(count / columns)
    width, height = (area.width + gap) / columns, (area.height + gap) / rows
    cells = []
    for number in range(count):
        row, column = divmod(number, columns)
        indent = (columns - min(columns, count - row * columns)) / 2
        cells.append(Rect(area.x + (indent + column) * width, area.y + row * height, width - gap, height - gap))
    return cells
