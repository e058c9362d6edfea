"""The strokes on the pad while they are being drawn."""

import math
from collections.abc import Hashable

from markone.kiosk.activities.samples import Drawing, Point

_LEAST_MOVE = 0.008
_MOST_POINTS = 1500


class Ink:
    """Each finger has a stroke of its own. Points are shares of the pad, and are kept within it."""

    def __init__(self) -> None:
        self.drawing: Drawing | None = None
        """A new object after every change."""
        self._strokes: list[list[Point]] = []
        self._open: dict[Hashable, list[Point]] = {}

    def begin(self, finger: Hashable, point: Point) -> None:
        self._open[finger] = []
        self.extend(finger, point)

    def extend(self, finger: Hashable, point: Point) -> None:
        stroke = self._open.get(finger)
        point = min(1, max(0, point[0])), min(1, max(0, point[1]))
        if stroke is None or (stroke and math.dist(stroke[-1], point) < _LEAST_MOVE):
            return
        if sum(map(len, self._strokes)) < _MOST_POINTS:
            if not stroke:
                self._strokes.append(stroke)
            stroke.append(point)
            self.drawing = Drawing(tuple(map(tuple, self._strokes)))

    def end(self, finger: Hashable) -> None:
        self._open.pop(finger, None)
