"""Drawings made with a finger or a mouse become cards."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from markone.cards.card import Card
from markone.cards.figures import UPRIGHT, Pose

_PIXELS = 160
_OVERSAMPLING = 2
_PEN_SHARE = 0.06
_FIGURE_SHARE = 0.76
_SMALLEST_DRAWING = 0.01
"""A smaller drawing is a dot, and is not enlarged further."""


def card_from_strokes(
    strokes: Sequence[Sequence[tuple[float, float]]], pose: Pose = UPRIGHT, *, enlarged: bool = True
) -> Card:
    """A drawing redrawn with an even pen, white on black, that fills the card wherever and however small it was drawn.

    Args:
        strokes: Points (x, y) on a square pad, from 0 to 1 with y downward. A stroke of one point is a dot.
        pose: Its turn and shift survive framing; its size is the camera's to choose.
        enlarged: Without it the pad itself is the card, so that `fixed` framing sees the drawing's size and place.

    Returns:
        The card, which is blank if there are no strokes.
    """
    lines = [np.array(stroke, dtype=np.float64) for stroke in strokes if len(stroke)]
    fine = _PIXELS * _OVERSAMPLING
    image = Image.new("L", (fine, fine))
    if lines:
        cos, sin = math.cos(math.radians(pose.turn_degrees)), math.sin(math.radians(pose.turn_degrees))
        middle = _box(lines).mean(axis=0)
        lines = [(line - middle) @ [[cos, sin], [-sin, cos]] + middle for line in lines]
        if enlarged:
            box = _box(lines)
            scale = _FIGURE_SHARE / max(float(np.ptp(box, axis=0).max()), _SMALLEST_DRAWING)
            lines = [(line - box.mean(axis=0)) * scale + 0.5 for line in lines]
        pen, radius = ImageDraw.Draw(image), _PEN_SHARE * fine / 2
        for line in lines:
            placed = (line * fine).round()
            pen.line(placed.ravel().tolist(), fill=255, width=round(2 * radius))
            for x, y in placed.tolist():
                pen.circle((x, y), radius - 0.5, fill=255)
    figure = np.array(image.reduce(_OVERSAMPLING))
    return Card("drawing", figure, figure, shift_cells=(pose.shift_x_cells, pose.shift_y_cells))


def _box(lines: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    points = np.concatenate(lines)
    return np.stack([points.min(axis=0), points.max(axis=0)])
