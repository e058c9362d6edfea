"""The two-input perceptron as one instrument with no words: a screen and three knobs."""

from collections.abc import Sequence

from pygame import Rect, Surface

from markone.spec.loading import load_spec
from markone.ui.instruments.dial import Dial
from markone.ui.materials import enamel, recess
from markone.ui.palette import INK
from markone.ui.shapes import Point, around, line, polygon
from markone.ui.two_input.scope import Scope
from markone.ui.two_input.walkthrough import Walkthrough, knobs

_MARKS = 10


class WeightDials:
    """Three dials, drawn over whatever is there. A wedge on each shows how far the latest mistake has turned it."""

    def __init__(self, rects: Sequence[Rect]) -> None:
        scale = load_spec("ideal", {"potentiometer.travel_volts": _MARKS, "potentiometer.step_volts": 1})
        self._dials = [Dial(rect, scale) for rect in rects]

    def draw(self, surface: Surface, walkthrough: Walkthrough) -> None:
        """Draw the two weights and the bias as they are at this instant."""
        plane, marks = walkthrough.plane, _MARKS / walkthrough.dial
        before, after = (walkthrough.latest.before, walkthrough.latest.after) if walkthrough.latest else (plane, plane)
        for dial, value, old, new in zip(self._dials, knobs(plane), knobs(before), knobs(after), strict=True):
            turning = (new > old) - (new < old) if walkthrough.turning else 0
            dial.draw(surface, value * marks, turning, old * marks)


class TwoInputInstrument:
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
        self._knobs = WeightDials(self._cells)

        self._backdrop = Surface(rect.size, depth=32)
        scale = side / 700
        enamel(self._backdrop, self._backdrop.get_rect(), scale)
        recess(self._backdrop, self.scope.rect.move(-rect.x, -rect.y), scale)
        for row in range(3):
            x, y = turned(dials_along + cell + sign * 0.6, inset + cell * (row + 0.5))
            _sign(self._backdrop, (x - rect.x, y - rect.y), sign * 0.48, row)

    def draw(self, surface: Surface, walkthrough: Walkthrough) -> None:
        """Draw the whole instrument."""
        surface.blit(self._backdrop, self.rect)
        self.scope.draw(surface, walkthrough)
        self._knobs.draw(surface, walkthrough)


def _sign(surface: Surface, centre: Point, reach: float, knob: int) -> None:
    degrees = (90, 0, 45)[knob]
    line(surface, INK, around(centre, -0.6 * reach, degrees), around(centre, 0.6 * reach, degrees), reach * 0.16)
    for way in (degrees, degrees + 180):
        barbs = [around(centre, 0.62 * reach, way + turn) for turn in (-34, 34)]
        polygon(surface, INK, [around(centre, reach, way), *barbs])
    if knob == 2:
        line(surface, INK, around(centre, -reach, 135), around(centre, reach, 135), reach * 0.16)
