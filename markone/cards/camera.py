"""The camera: frames a card's figure and projects it on the retina.

The Mark I saw thick white figures that an operator had placed. This step stands in for that operator; it is our own
design and no claim about the machine. It works on a plate five times finer than the retina, which gives grey edges.
"""

from typing import get_args

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from markone.cards.card import Card
from markone.cards.deck import Framing, Light
from markone.cards.segmentation.morphology import Mask, depth, dilate, disc_dilations, erode, padded, stroke_width
from markone.errors import InputError, suggestion

_OVERSAMPLING = 5
_VISIBLE_PIXELS = 7
"""The width on the plate at which a line lights cells all along its length, wherever it falls."""

# Lengths and areas under `fit`, as shares of the retina's.
_SPAN = 0.9
_LIT = 0.3
_LINE_WIDTH = 0.125
_STROKE_WIDTH = 0.19

# How far handwriting is straightened. Some slant and narrowness are left, since a task may be about them.
_SLANT_REMOVED = 0.7
_MOST_SLANT_REMOVED = 0.35
_MOST_STRETCH = 2.0

Vector = NDArray[np.float64]


def expose(card: Card, framing: Framing = "fit", side: int = 20) -> Light:
    """The light that a card throws on each photocell.

    Args:
        card: The card. A blank one leaves the retina dark.
        framing: "fit" centres the figure, enlarges it to fill the retina and widens its strokes. "fixed" shows the
            whole card as it is, and widens only what would be too thin to light a cell. Neither widens a solid figure.
        side: The retina's side, in cells.

    Returns:
        uint8 [side, side], with the figure bright.

    Raises:
        InputError: There is no such framing.
    """
    if framing not in get_args(Framing):
        raise InputError(f"there is no framing {framing!r}; {suggestion(framing, get_args(Framing))}")
    if card.blank:
        return np.zeros((side, side), np.uint8)
    if framing == "fixed" and card.figure.shape == (side, side) and not any(card.shift_cells):
        return card.figure.copy()
    pixels = side * _OVERSAMPLING
    middle = pixels / 2 + _OVERSAMPLING * np.array(card.shift_cells)
    plate, trace = (_fit if framing == "fit" else _fixed)(card.figure, pixels, middle)
    body = dilate(erode(plate, _VISIBLE_PIXELS), _VISIBLE_PIXELS)
    hairlines = (plate | trace) & ~dilate(body, 4 * _OVERSAMPLING + 1)
    if hairlines.any() and (reach := (_VISIBLE_PIXELS + 0.5 - stroke_width(hairlines)) / 2) >= 0:
        plate = plate | (disc_dilations(hairlines, reach) <= reach**2)
    return np.array(Image.fromarray(plate * np.uint8(255)).reduce(_OVERSAMPLING))


def _fixed(figure: NDArray[np.uint8], pixels: int, middle: Vector) -> tuple[Mask, Mask]:
    matrix = np.eye(2) * pixels / max(figure.shape)
    return _project(figure, matrix, middle - matrix @ figure.shape[::-1] / 2, pixels)


def _fit(figure: NDArray[np.uint8], pixels: int, middle: Vector) -> tuple[Mask, Mask]:
    points, pen = _points(figure), stroke_width(figure >= 128)
    centroid = points.mean(axis=0)
    points = points - centroid
    moments = points.T @ points / len(points) + np.eye(2) / 12
    # 0 for a solid figure or a single line, whose shape is left alone; 1 for strokes that span an area.
    across, along = np.sqrt(np.linalg.eigvalsh(moments))
    openness = float(np.clip((across / max(pen, along / 7) - 0.8) / 0.6, 0, 1))
    width = pixels * (_LINE_WIDTH + openness * (_STROKE_WIDTH - _LINE_WIDTH))

    slant = np.clip(_SLANT_REMOVED * moments[0, 1] / moments[1, 1], -_MOST_SLANT_REMOVED, _MOST_SLANT_REMOVED)
    shear = np.array([[1, -openness * slant], [0, 1]])
    points = points @ shear.T
    low, high = points.min(axis=0) - 0.5, points.max(axis=0) + 0.5
    # The standard deviation of the ink counts beside its extent, so that one long tail does not shrink the rest.
    size = (high - low) * (3.3 * (points.std(axis=0) + 0.1) / (high - low)) ** (openness / 2)
    stretch = np.minimum(np.sqrt(size.max() / size), _MOST_STRETCH) ** openness
    growth = max(0.0, 0.75 * width - pen * _SPAN * pixels / size.max())
    scale = np.minimum(stretch * (_SPAN * pixels - growth) / size.max(), (pixels - growth) / (high - low))
    room = (pixels - growth) / 2 / scale
    centre = np.clip((1 - openness) * (low + high) / 2, high - room, low + room)

    matrix = scale[:, None] * shear
    plate, trace = _project(figure, matrix, middle - matrix @ centroid - scale * centre, pixels)
    ink = plate | trace
    thickness = stroke_width(ink) if openness else 2 * depth(ink)
    if thickness < width and ink.any():
        reach = (width - thickness) / 2
        squares, last_lit = disc_dilations(ink, reach), int(_LIT * (ink.size - 1))
        farthest, next_farthest = np.sort(squares, axis=None, kind="stable")[last_lit : last_lit + 2].tolist()
        if next_farthest:
            plate = squares <= min(int(reach**2), farthest)
    return plate, trace


def _project(figure: NDArray[np.uint8], matrix: NDArray[np.float64], offset: Vector, pixels: int) -> tuple[Mask, Mask]:
    """The figure on the plate, where (x, y) falls at matrix @ (x, y) + offset, and a trace that misses no thin line."""
    back = np.linalg.inv(matrix)
    to_figure = np.column_stack([back, 1 - back @ offset]).ravel().tolist()
    image = Image.fromarray(padded(figure, 1))
    plate = np.asarray(image.transform((pixels, pixels), Image.Transform.AFFINE, to_figure, Image.Resampling.BILINEAR))
    spots = np.floor(_points(figure) @ matrix.T + offset).astype(np.intp)
    x, y = spots.clip(-1, pixels).T
    trace = np.zeros((pixels + 1, pixels + 1), bool)  # The last row and column take whatever falls off the plate.
    trace[y, x] = True
    return plate >= 112, trace[:-1, :-1]


def _points(figure: NDArray[np.uint8]) -> NDArray[np.float64]:
    """[points, 2]: the (x, y) of the middle of each pixel of the figure."""
    y, x = np.divmod(np.flatnonzero(figure >= 128), figure.shape[1])
    return np.array([x + 0.5, y + 0.5]).T
