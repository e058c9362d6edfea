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

_NEIGHBOURS = np.ones((3, 3), bool)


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
    """Doubles the width covered at each step, which on bytes is ten times as fast as scipy's filters.

    The rows are laid end to end, here and below, since numpy is several times as fast on one long row.
    """
    window |= 1
    margin = window // 2 * len(extremes)
    if not margin:
        return values
    canvas = padded(values, margin, edge=True)
    flat = pixels = canvas.reshape(-1, *values.shape[2:])
    for extreme in extremes:
        covered = 1
        while step := min(covered, window - covered):
            for offset in (step * canvas.shape[1], step):
                flat = extreme(flat[:-offset], flat[offset:])
            covered += step
    pixels[: len(flat)] = flat
    return canvas[: -2 * margin, : -2 * margin].copy()


def padded(values: NDArray[Pixel], margin: int, *, edge: bool = False) -> NDArray[Pixel]:
    """With a margin of zeros, or of the edge repeated. On a small picture `np.pad` takes ten times as long."""
    height, width, *channels = values.shape
    canvas = np.zeros((height + 2 * margin, width + 2 * margin, *channels), values.dtype)
    rows = canvas[margin : margin + height]
    rows[:, margin : margin + width] = values
    if edge:
        rows[:, :margin], rows[:, margin + width :] = values[:, :1], values[:, -1:]
        canvas[:margin], canvas[margin + height :] = rows[0], rows[-1]
    return canvas


def centred_in_square(figure: Levels, side: int) -> Levels:
    """In the middle of a square of zeros, whose side is at least the figure's longer one."""
    spare = side - np.array(figure.shape)
    return np.pad(figure, np.column_stack([spare // 2, spare - spare // 2]))


def fill_basins(tones: Levels) -> Levels:
    """Reconstruction from the border: each dark region that lighter ones enclose rises to where it would spill."""
    level, width = tones.copy(), tones.shape[1]
    level[1:-1, 1:-1] = 255
    flat, middle = level.reshape(-1), slice(width + 1, -width - 1)
    inner, floor = flat[middle], tones.reshape(-1)[middle]  # A pixel of the border is at its floor, and stays there.
    while inner.size:
        lowest = np.minimum(np.minimum(flat[: -2 * width], flat[2 * width :]), flat[width:-width])
        lowest = np.maximum(np.minimum(np.minimum(lowest[:-2], lowest[2:]), lowest[1:-1]), floor)
        if lowest.tobytes() == inner.tobytes():
            break
        inner[:] = lowest
    return level


def label(mask: Mask) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """The number of each pixel's connected component, and each one's area. Number 0, the outside, has area 0."""
    from scipy import ndimage

    numbers, _ = ndimage.label(mask, _NEIGHBOURS)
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
    rows, columns = (np.nonzero(mask.any(axis))[0] for axis in (1, 0))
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


def disc_dilations(mask: Mask, reach: float) -> NDArray[np.unsignedinteger]:
    """The squared radius of the smallest disc whose dilation of the mask covers each pixel, up to `reach` squared.

    Further away it is only some larger number.
    """
    margin = max(1, int(reach))
    far = (margin + 1) ** 2
    canvas = ~padded(mask, margin) * np.array(far, np.min_scalar_type(2 * far))
    flat = canvas.reshape(-1)
    for stride in (canvas.shape[1], 1):
        before, start, stop = flat.copy(), margin * stride, len(flat) - margin * stride
        for step in range(1, margin + 1):
            offset = step * stride
            nearer = np.minimum(before[start - offset : stop - offset], before[start + offset : stop + offset])
            np.minimum(flat[start:stop], nearer + step**2, out=flat[start:stop])
    return np.asarray(canvas[margin:-margin, margin:-margin])


def depth(mask: Mask) -> float:
    """The radius of the largest disc that fits inside."""
    return float(distance_to(~padded(mask, 1)).max())


def stroke_width(mask: Mask) -> float:
    """The mean width of the strokes, as twice the area over the outline's length; at least 1."""
    steps = sum(map(np.count_nonzero, (mask[1:] != mask[:-1], mask[:, 1:] != mask[:, :-1], border(mask))))
    return max(1.0, 2 * int(np.count_nonzero(mask)) / max(1.0, float(steps) * np.pi / 4))


def border(values: NDArray[Pixel]) -> NDArray[Pixel]:
    """The values along the four edges."""
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def edges_touched(mask: Mask) -> int:
    """How many of the picture's four edges the mask reaches."""
    return sum(bool(np.count_nonzero(edge)) for edge in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))


def quantile(values: ArrayLike, share: float = 0.5) -> float:
    """By default the median; 0 of no values. On few values, or on bytes, it is several times as fast as numpy's."""
    ordered = np.sort(values, axis=None, kind="stable")
    return float(ordered[int(share * len(ordered))]) if len(ordered) else 0.0


def blur(tones: Levels, radius: int = 1) -> Levels:
    """The mean filter."""
    return np.asarray(Image.fromarray(tones).filter(ImageFilter.BoxBlur(radius)))


def reduced(picture: Levels, longest_pixels: int) -> Levels:
    """Averaged over square blocks, until no side is above the limit."""
    block = -(-max(picture.shape[:2]) // longest_pixels)
    return picture if block == 1 else np.asarray(Image.fromarray(picture).reduce(block))


def enlarged(values: NDArray[Any], shape: tuple[int, ...], longest_pixels: int) -> NDArray[Any]:
    """The inverse of `reduced`: each value fills its block of a picture of this shape."""
    block = -(-max(shape[:2]) // longest_pixels)
    return values.repeat(block, 1).repeat(block, 0)[: shape[0], : shape[1]]
