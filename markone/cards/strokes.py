"""Drawings made with a finger or a mouse become cards."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from markone.cards.card import Card
from markone.cards.figures import UPRIGHT, Pose

_PIXELS = 160
_FINER = 2
_PEN_SHARE = 0.06
_FIGURE_SHARE = 0.76


def card_from_strokes(strokes: Sequence[Sequence[tuple[float, float]]], pose: Pose = UPRIGHT) -> Card:
    """A fair copy of a drawing, white on black, that fills the card wherever and however small it was drawn.

    Points are (x, y) on a square pad, from 0 to 1 with y downward. A stroke of one point is a dot, and no strokes
    make a blank card. The pose's turn and shift survive framing; its size is the camera's to choose.
    """
    lines = [np.array(stroke, dtype=np.float64) for stroke in strokes if len(stroke)]
    fine = _PIXELS * _FINER
    image = Image.new("L", (fine, fine))
    if lines:
        cos, sin = math.cos(math.radians(pose.turn_degrees)), math.sin(math.radians(pose.turn_degrees))
        lines = [line @ [[cos, sin], [-sin, cos]] for line in lines]
        points = np.concatenate(lines)
        low, high = points.min(axis=0), points.max(axis=0)
        scale = _FIGURE_SHARE * fine / max(float((high - low).max()), 0.01)
        pen, radius = ImageDraw.Draw(image), _PEN_SHARE * fine / 2
        for line in lines:
            placed = ((line - (low + high) / 2) * scale + fine / 2).round()
            pen.line(placed.ravel().tolist(), fill=255, width=round(2 * radius))
            for x, y in placed.tolist():
                pen.circle((x, y), radius - 0.5, fill=255)
    figure = np.array(image.reduce(_FINER))
    return Card("drawing", figure, figure, shift_cells=(pose.shift_x_cells, pose.shift_y_cells))
