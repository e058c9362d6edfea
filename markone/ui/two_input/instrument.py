"""The two-input perceptron as one instrument with no words: a screen and three knobs."""

from pygame import Rect, Surface

from markone.ui.materials import enamel, recess
from markone.ui.palette import INK
from markone.ui.shapes import Point, around, line, polygon
from markone.ui.two_input.knobs import Knobs
from markone.ui.two_input.lesson import Lesson
from markone.ui.two_input.scope import Scope


class Instrument:
    """An enamel panel that fills `rect`, with the knobs beside the screen, or below it if the rect is tall.

    Arrows name the knobs: across for the first input, upright for the second, and a sliding line for the bias.
    """

    def __init__(self, rect: Rect) -> None:
        self.rect = rect
        wide = rect.width >= rect.height
        long, short = max(rect.size), min(rect.size)
        side = round(min(short * 0.9, long / 1.58))
        cell, sign = side / 3, side * 0.1
        start, inset = (long - side * 1.48) / 2, (short - side) / 2

        def turned(along: float, across: float) -> Point:
            return (rect.x + along, rect.y + across) if wide else (rect.x + across, rect.y + along)

        self.scope = Scope(Rect(turned(start, inset), (side, side)))
        dials_along = start + side * 1.05
        self._cells = [Rect(turned(dials_along, inset + cell * row), (cell, cell)) for row in range(3)]
        self._knobs = Knobs(self._cells)

        self._backdrop = Surface(rect.size, depth=32)
        scale = side / 700
        enamel(self._backdrop, self._backdrop.get_rect(), scale)
        recess(self._backdrop, self.scope.rect.move(-rect.x, -rect.y), scale)
        for row in range(3):
            x, y = turned(dials_along + cell + sign * 0.6, inset + cell * (row + 0.5))
            _sign(self._backdrop, (x - rect.x, y - rect.y), sign * 0.48, row)

    def draw(self, surface: Surface, lesson: Lesson) -> None:
        surface.blit(self._backdrop, self.rect)
        self.scope.draw(surface, lesson)
        self._knobs.draw(surface, lesson)


def _sign(surface: Surface, centre: Point, reach: float, knob: int) -> None:
    degrees = (90, 0, 45)[knob]
    line(surface, INK, around(centre, -0.6 * reach, degrees), around(centre, 0.6 * reach, degrees), reach * 0.16)
    for way in (degrees, degrees + 180):
        barbs = [around(centre, 0.62 * reach, way + turn) for turn in (-34, 34)]
        polygon(surface, INK, [around(centre, reach, way), *barbs])
    if knob == 2:
        line(surface, INK, around(centre, -reach, 135), around(centre, reach, 135), reach * 0.16)
