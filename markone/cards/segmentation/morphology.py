"""Morphology and measures of shape. Windows are squares of odd side, and a picture's edge is repeated beyond it.

scipy is imported on first use, since it would delay the start of programs that only draw their cards.
"""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFilter

from markone.cards.segmentation.constants import HULL_DIRECTIONS

Mask = NDArray[np.bool_]
Levels = NDArray[np.uint8]
"""[height, width] or [height, width, 3], from 0 to 255."""

Pixel = TypeVar("Pixel", bound=np.generic)


def dilate(values: NDArray[Pixel], window: int) -> NDArray[Pixel]:
    """The maximum filter."""
    return _filter(values, window, np.maximum)


def erode(values: NDArray[Pixel], window: int) -> NDArray[Pixel]:
    """The minimum filter."""
    return _filter(values, window, np.minimum)


def closing(values: NDArray[Pixel], window: int) -> NDArray[Pixel]:
    """Without the dark marks that are narrower than the window."""
    return _filter(values, window, np.maximum, np.minimum)


def _filter(values: NDArray[Pixel], window: int, *extremes: np.ufunc) -> NDArray[Pixel]:
    """Doubles the width covered at each step, which on bytes is ten times as fast as scipy's filters."""
    window |= 1
    if margin := window // 2 * len(extremes):
        for axis in (0, 1):
            values = values.take(np.arange(-margin, values.shape[axis] + margin), axis, mode="clip")
    for extreme in extremes:
        covered = 1
        while step := min(covered, window - covered):
            values = extreme(values[:-step], values[step:])
            values = extreme(values[:, :-step], values[:, step:])
            covered += step
    return values


def fill_basins(tones: Levels) -> Levels:
    """Reconstruction from the border: each dark region that lighter ones enclose rises to where it would spill."""
    level = tones.copy()
    inner = level[1:-1, 1:-1]
    inner[:] = 255
    while inner.size:
        lowest = np.minimum(np.minimum(level[:-2], level[2:]), level[1:-1])
        lowest = np.maximum(np.minimum(np.minimum(lowest[:, :-2], lowest[:, 2:]), lowest[:, 1:-1]), tones[1:-1, 1:-1])
        if (lowest == inner).all():
            break
        inner[:] = lowest
    return level


def label(mask: Mask) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """The number of each pixel's connected component, and each one's area. Number 0, the outside, has area 0."""
    from scipy import ndimage

    numbers, _ = ndimage.label(mask, np.ones((3, 3)))
    return numbers.astype(np.int32, copy=False), np.bincount(numbers[mask], minlength=1)


def largest(mask: Mask) -> Mask:
    """The largest connected component."""
    numbers, areas = label(mask)
    return np.asarray(mask & (numbers == areas.argmax()))


def connected_to(mask: Mask, seeds: Mask) -> Mask:
    """The connected components that hold a seed."""
    numbers, areas = label(mask)
    return np.asarray((np.bincount(numbers[seeds & mask], minlength=len(areas)) > 0).take(numbers))


def boxes(numbers: NDArray[np.int32]) -> NDArray[np.intp]:
    """[2, components, 2]: where each component starts and where it stops, as (row, column)."""
    from scipy import ndimage

    return np.array([[(y.start, x.start), (y.stop, x.stop)] for y, x in ndimage.find_objects(numbers)]).swapaxes(0, 1)


def bounds(mask: Mask, margin: int = 0) -> tuple[slice, slice]:
    """The rows and the columns of the box round a mask that is not empty."""
    rows, columns = (np.flatnonzero(mask.any(axis)) for axis in (1, 0))
    return np.s_[
        max(0, rows[0] - margin) : rows[-1] + 1 + margin, max(0, columns[0] - margin) : columns[-1] + 1 + margin
    ]


def hull(mask: Mask) -> Mask:
    """The convex hull, as the polygon of the farthest pixels in a fan of directions."""
    image = Image.new("1", mask.shape[::-1])
    if len(rows := np.flatnonzero(mask.any(axis=1))):
        ends = np.append(mask[rows].argmax(axis=1), mask.shape[1] - 1 - mask[rows, ::-1].argmax(axis=1))
        points, angles = (
            np.column_stack([ends, np.tile(rows, 2)]),
            np.linspace(0, 2 * np.pi, HULL_DIRECTIONS, endpoint=False) + 0.01,
        )
        ImageDraw.Draw(image).polygon(
            points[(points @ [np.cos(angles), np.sin(angles)]).argmax(axis=0)].ravel().tolist(), 1
        )
    return np.asarray(np.asarray(image) | mask)


def solidity(mask: Mask) -> float:
    """The share of its convex hull that a mask fills."""
    return int(np.count_nonzero(mask)) / max(1, int(np.count_nonzero(hull(mask))))


def distance_to(mask: Mask) -> NDArray[np.float64]:
    """The distance in pixels to the nearest pixel of the mask."""
    from scipy import ndimage

    return np.asarray(ndimage.distance_transform_edt(~mask))


def depth(mask: Mask) -> float:
    """The radius of the largest disc that fits inside."""
    return float(distance_to(~np.pad(mask, 1)).max())


def stroke_width(mask: Mask) -> float:
    """The mean width of the strokes, as twice the area over the outline's length; at least 1."""
    steps = sum(map(np.count_nonzero, (mask[1:] != mask[:-1], mask[:, 1:] != mask[:, :-1], border(mask))))
    return max(1.0, 2 * int(np.count_nonzero(mask)) / max(1.0, float(steps) * np.pi / 4))


def border(values: NDArray[Pixel]) -> NDArray[Pixel]:
    """The values along the four edges."""
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def edges_touched(mask: Mask) -> int:
    """How many of the picture's four edges the mask reaches."""
    return sum(bool(edge.any()) for edge in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))


def quantile(values: ArrayLike, share: float = 0.5) -> float:
    """By default the median; 0 of no values. On few values, or on bytes, it is several times as fast as numpy's."""
    ordered = np.sort(values, axis=None, kind="stable")
    return float(ordered[int(share * len(ordered))]) if len(ordered) else 0.0


def blur(tones: Levels, radius: int = 1) -> Levels:
    """The mean filter."""
    return np.asarray(Image.fromarray(tones).filter(ImageFilter.BoxBlur(radius)))


def reduced(picture: Levels, longest_pixels: int) -> Levels:
    """Averaged over square blocks, until no side is above the limit."""
    return np.asarray(Image.fromarray(picture).reduce(-(-max(picture.shape[:2]) // longest_pixels)))


def enlarged(values: NDArray[Any], shape: tuple[int, ...], longest_pixels: int) -> NDArray[Any]:
    """The inverse of `reduced`: each value fills its block of a picture of this shape."""
    block = -(-max(shape[:2]) // longest_pixels)
    return values.repeat(block, 1).repeat(block, 0)[: shape[0], : shape[1]]
