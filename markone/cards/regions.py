"""Measures and filters of pictures and masks.

scipy is imported on first use, since it would delay the start of programs that only draw their cards.
"""

from types import ModuleType

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Tones = NDArray[np.float32]
"""[height, width], from 0 (black) to 255 (white)."""


def _ndimage() -> ModuleType:
    from scipy import ndimage

    return ndimage


def border(values: NDArray[np.generic]) -> NDArray[np.float32]:
    """The values along the four edges."""
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]]).astype(np.float32)


def pieces(mask: Mask) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """The number of each pixel's connected piece, and the area of each piece. Number 0, the outside, has area 0."""
    numbers, _ = _ndimage().label(mask, np.ones((3, 3)))
    return numbers, np.bincount(numbers[mask], minlength=1)


def pieces_with(mask: Mask, seeds: Mask) -> Mask:
    """The connected pieces that hold a seed."""
    numbers, areas = pieces(mask)
    return np.asarray((np.bincount(numbers[seeds & mask], minlength=len(areas)) > 0)[numbers])


def boxes(numbers: NDArray[np.int32]) -> NDArray[np.intp]:
    """[pieces, 4]: top, left, bottom and right of the pieces numbered from 1."""
    return np.array([(y.start, x.start, y.stop, x.stop) for y, x in _ndimage().find_objects(numbers)])


def filled(mask: Mask) -> Mask:
    """Without holes."""
    return np.asarray(_ndimage().binary_fill_holes(mask))


def spanned(mask: Mask) -> Mask:
    """With every gap in a row or a column filled: nearly the convex hull."""
    for axis in (0, 1):
        mask = np.logical_or.accumulate(mask, axis) & np.flip(np.logical_or.accumulate(np.flip(mask, axis), axis), axis)
    return mask


def spread(mask: Mask, window: int) -> Mask:
    """Each pixel grown to a square."""
    return np.asarray(_ndimage().maximum_filter(mask, window))


def distance_to(mask: Mask) -> NDArray[np.float64]:
    return np.asarray(_ndimage().distance_transform_edt(~mask))


def depth(mask: Mask) -> float:
    """The radius of the largest disc that fits inside."""
    return float(distance_to(~np.pad(mask, 1)).max())


def stroke_width(mask: Mask) -> float:
    """The mean width of the strokes, as twice the area over the outline's length; at least 1."""
    padded = np.pad(mask, 1)
    steps = np.count_nonzero(padded[1:] != padded[:-1]) + np.count_nonzero(padded[:, 1:] != padded[:, :-1])
    return max(1.0, 2 * int(mask.sum()) / max(1.0, float(steps) * np.pi / 4))


def blurred(tones: Tones, window: int) -> Tones:
    return np.asarray(_ndimage().uniform_filter(tones, window, mode="nearest"))


def lightest(tones: Tones, window: int) -> Tones:
    return np.asarray(_ndimage().maximum_filter(tones, window, mode="nearest"))


def darkest(tones: Tones, window: int) -> Tones:
    return np.asarray(_ndimage().minimum_filter(tones, window, mode="nearest"))


def closed(tones: Tones, window: int) -> Tones:
    """Without the dark marks narrower than the window. The edges of broader ones stay where they are."""
    half = max(1, window // 2)
    padded = np.pad(tones, half, mode="edge")
    return darkest(lightest(padded, 2 * half + 1), 2 * half + 1)[half:-half, half:-half]


def flooded(tones: Tones) -> Tones:
    """Without the dark regions that lighter ones enclose: each is filled like a lake, to where it would spill."""
    level = tones.copy()
    level[1:-1, 1:-1] = tones.max()
    for _ in range(2):
        for turns in range(4):
            water, bed = np.rot90(level, turns), np.rot90(tones, turns)
            for row in range(1, len(water) - 1):
                # The three pixels above count, so that one sweep drains a slanting band too.
                above, inner = water[row - 1], water[row, 1:-1]
                lowest = np.minimum(np.minimum(above[:-2], above[2:]), np.minimum(above[1:-1], inner))
                np.maximum(bed[row, 1:-1], lowest, out=inner)
    return level
