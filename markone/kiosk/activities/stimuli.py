"""What a visitor puts before the camera: a drawing, or a printed card."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from markone.cards.camera import expose
from markone.cards.card import Picture
from markone.cards.deck import Light
from markone.cards.figures import Pose
from markone.cards.strokes import card_from_strokes

PadPoint = tuple[float, float]
Strokes = tuple[tuple[PadPoint, ...], ...]
"""On a square pad, from 0 to 1 with y downward."""

Lens = Literal["zoomed", "centred", "still"]
"""The camera enlarges and centres a drawing; or only centres it; or shows the pad as it is."""
_LEAST_MOVE = 0.008
_MOST_POINTS = 1500


@dataclass(frozen=True, eq=False)
class Drawing:
    """A visitor's finished strokes."""

    strokes: Strokes

    @cached_property
    def size(self) -> float:
        """The longer side of the box around the drawing, as a share of the pad."""
        return float(np.ptp(self._points, axis=0).max())

    @cached_property
    def middle(self) -> NDArray[np.float64]:
        """The centre of the box around the drawing."""
        middle: NDArray[np.float64] = (self._points.min(axis=0) + self._points.max(axis=0)) / 2
        return middle

    def light(self, lens: Lens = "zoomed") -> Light:
        """What the drawing casts on the retina."""
        if lens == "zoomed":
            return expose(card_from_strokes(self.strokes))
        shift = 0.5 - self.middle if lens == "centred" else 0
        strokes = [(np.array(stroke) + shift).tolist() for stroke in self.strokes]
        return expose(card_from_strokes(strokes, enlarged=False), "fixed")

    @cached_property
    def _points(self) -> NDArray[np.float64]:
        return np.array([point for stroke in self.strokes for point in stroke])


@dataclass(frozen=True, eq=False)
class PrintedCard:
    """A card that is framed already, so that the lens makes no difference."""

    picture: Picture
    framed: Light

    def light(self, lens: Lens = "zoomed") -> Light:
        """What the card casts on the retina."""
        return self.framed


Stimulus = Drawing | PrintedCard


def posed(light: Light, pose: Pose) -> Light:
    """The light of a card that is shifted and turned before the camera."""
    shift = round(pose.shift_x_cells), round(pose.shift_y_cells)
    return np.array(Image.fromarray(light).rotate(-pose.turn_degrees, Image.Resampling.BILINEAR, translate=shift))


class Ink:
    """The strokes that are being drawn, one for each finger. Points are shares of the pad, and are kept within it."""

    def __init__(self) -> None:
        self.drawing: Drawing | None = None
        """A new object after every change."""
        self._strokes: list[list[PadPoint]] = []
        self._open: dict[Hashable, list[PadPoint]] = {}

    def begin(self, finger: Hashable, point: PadPoint) -> None:
        """Start a stroke."""
        self._open[finger] = []
        self.extend(finger, point)

    def extend(self, finger: Hashable, point: PadPoint) -> None:
        """Add a point to a finger's stroke. Tiny moves, and points beyond a fixed number, are dropped."""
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
        """Finish a finger's stroke."""
        self._open.pop(finger, None)
