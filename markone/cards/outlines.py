"""The outlines of drawn figures, kept as data in assets/typefaces, and the stencils cut from them."""

import tomllib
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from markone.files.shipped import ASSETS

FIGURE_UNITS = 14
"""The width of a figure in the units of its outline. A letter is 15 units high."""

STENCIL_UNITS = 16
PIXELS_PER_UNIT = 40


@cache
def stencil(typeface: str, name: str) -> Image.Image:
    """A figure, white on black, in the middle of a square of STENCIL_UNITS.

    An outline is a list of closed contours, painted in order; one that starts with "cut" is cut out. A contour is
    points "x,y", with y downward. A point "~x,y" is the control point of a quadratic curve, as in TrueType.
    """
    image = Image.new("L", (STENCIL_UNITS * PIXELS_PER_UNIT,) * 2)
    pen = ImageDraw.Draw(image)
    margin = (STENCIL_UNITS - FIGURE_UNITS) / 2
    for contour in _outlines(typeface)[name]:
        points = (_polygon(contour.removeprefix("cut").split()) + margin) * PIXELS_PER_UNIT
        pen.polygon(points.round().ravel().tolist(), fill=0 if contour.startswith("cut") else 255)
    return image


@cache
def _outlines(typeface: str) -> dict[str, list[str]]:
    return tomllib.loads((ASSETS / "typefaces" / f"{typeface}.toml").read_text(encoding="utf-8"))


def _polygon(words: list[str]) -> NDArray[np.float64]:
    is_control = [word.startswith("~") for word in words]
    points = np.array([word.removeprefix("~").split(",") for word in words], dtype=np.float64)
    along = np.linspace(0, 1, 17)[:, None]
    segments = []
    for index, point in enumerate(points):
        if is_control[index]:
            neighbours = (index - 1, (index + 1) % len(points))
            start, end = ((points[other] + point) / 2 if is_control[other] else points[other] for other in neighbours)
            segments.append((1 - along) ** 2 * start + 2 * along * (1 - along) * point + along**2 * end)
        else:
            segments.append(point[None])
    return np.concatenate(segments)
