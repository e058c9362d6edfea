"""What the figure lies on: plain paper, a sheet on a table, a wall behind a hand, or nothing plain at all."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from markone.cards.segmentation import constants as c
from markone.cards.segmentation.components import stands_alone
from markone.cards.segmentation.morphology import (
    Levels,
    Mask,
    Pixel,
    blur,
    border,
    closing,
    dilate,
    edges_touched,
    enlarged,
    erode,
    hull,
    label,
    largest,
    quantile,
    reduced,
    solidity,
    stroke_width,
)


def to_grey(picture: Levels) -> tuple[Levels, float]:
    """The picture in grey with less grain, and the least contrast in it that is not noise."""
    tones = picture
    if picture.ndim == 3:  # One channel may show far more than the brightness, as blue does of yellow ink.
        tones, best = np.asarray(Image.fromarray(picture).convert("L")), max(_planes(picture), key=np.ptp)
        tones = best if np.ptp(best) > c.CHANNEL_GAIN * np.ptp(tones) else tones
    if (noise := _noise(tones)) > c.GRAINY_LEVELS and min(tones.shape) >= c.THUMBNAIL_PIXELS:
        noise = _noise(tones := blur(tones))
    return tones, min(max(c.NOISE_SIGMAS * noise, c.FAINTEST_LEVELS), c.NOISIEST_LEVELS)


def _planes(picture: NDArray[Pixel]) -> NDArray[Pixel]:
    """[channels, height, width]. numpy is slow along a short last axis."""
    return np.ascontiguousarray(picture.transpose(2, 0, 1))


def _noise(tones: Levels) -> float:
    """The noise's standard deviation, from the smallest third of the steps between pixels that lie three apart."""
    steps = np.sort(np.abs(np.diff(tones[:: 1 + len(tones) // c.COARSE_PIXELS, ::3].astype(np.int16))), axis=None)
    return float(steps[: len(steps) // 3 + 1].mean() / c.SMALL_STEP_SIGMAS) if len(steps) else 0.0


def find_silhouette(picture: Levels) -> Levels | None:
    """The cover of a coloured thing that reaches from an edge to the middle, such as a hand. None if there is none."""
    if picture.ndim == 2 or min(picture.shape[:2]) < c.THUMBNAIL_PIXELS:
        return None
    hues = _hues(reduced(picture, c.COARSE_PIXELS))
    wall = np.median(border(hues), axis=0)
    if np.abs(wall - 1).max() > c.SILHOUETTE_HUE:  # The wall must be nearly grey.
        return None
    thing = largest(_departure(hues, wall) > c.SILHOUETTE_HUE)
    if edges_touched(thing) not in (1, 2) or not hull(thing)[len(thing) // 2, thing.shape[1] // 2]:
        return None
    if not edges_touched(erode(thing, max(thing.shape) // c.WRIST_WINDOWS)) or solidity(thing) > c.CONVEX:
        return None
    cover = (_departure(_hues(picture), wall) / c.SILHOUETTE_HUE - 1 / 2).clip(0, 1)
    return np.asarray(255 * cover * enlarged(dilate(thing, 3), picture.shape, c.COARSE_PIXELS), np.uint8)


def _hues(picture: Levels) -> NDArray[np.float32]:
    """Each channel over the mean of the channels, which a shadow leaves as it is."""
    colours = np.atleast_3d(picture) + np.float32(c.FLARE_LEVELS)
    return np.asarray(colours / (colours @ np.full((colours.shape[2], 1), 1 / colours.shape[2], np.float32)))


def _departure(hues: NDArray[np.float32], usual: NDArray[np.float32]) -> NDArray[np.float32]:
    """How far each pixel's hue is from the usual one, in the channel that differs most."""
    return np.asarray(np.abs(_planes(hues) - usual[:, None, None]).max(axis=0))


def is_scene(tones: Levels) -> bool:
    """Whether there is no plain ground: even without its strokes, the picture has detail all over, in many tones."""
    if min(tones.shape) < c.THUMBNAIL_PIXELS:
        return False
    small = reduced(tones, c.SHEET_PIXELS)
    if quantile(small, 3 / 4) - quantile(small, 1 / 4) < c.SCENE_LEVELS:
        return False
    window = max(small.shape) // c.SCENE_WINDOWS
    for seen in (small, ~small):
        broad = reduced(closing(~closing(seen, window), window), c.SCENE_PIXELS)
        if quantile(np.abs(broad - blur(broad).astype(int))) < c.SCENE_DETAIL_LEVELS:
            return False
    return bool(np.corrcoef(small.ravel(), (small < small.mean()).ravel())[0, 1] ** 2 < c.TWO_TONE_VARIANCE)


def highlights(tones: Levels) -> Levels:
    """A scene without fine detail, exposed so that its mean tone just fires a photocell."""
    broad = blur(tones, max(tones.shape) // c.FINE_WINDOWS).astype(np.float32)
    return np.asarray((128 + 128 * (broad - broad.mean()) / broad.std()).clip(0, 255), np.uint8)


def find_sheet(picture: Levels) -> Mask | None:
    """The inside of what may be a light sheet on a table, short of its edges. None where no table shows."""
    if min(picture.shape[:2]) < c.PHOTOGRAPH_PIXELS:
        return None
    small = np.atleast_3d(reduced(picture, c.SHEET_PIXELS))
    channels = closing(small, c.FRINGE_PIXELS)
    planes = _planes(channels)
    grey = planes.sum(axis=0, dtype=np.float32) / len(planes) + c.FLARE_LEVELS
    # With its edge in view all round, a sheet is the plain regions inside that edge. A shadow may divide it.
    lightest, darkest = (_planes(each(channels, 3)) + np.float32(c.FLARE_LEVELS) for each in (dilate, erode))
    numbers, areas = label(~np.any(lightest > c.SHEET_EDGE * darkest, axis=0))
    areas[border(numbers)] = 0
    sheet = dilate((areas > c.SHEET_PART_AREA * grey.size)[numbers], 3)
    if not _is_sheet(sheet) or quantile(grey[sheet], c.PAPER_QUANTILE) < c.SHEET_EDGE * quantile(border(grey)):
        # It may run out of the picture. A shadow keeps the paper's hue and some of its light; a table does not.
        paper, hues = quantile(grey, c.PAPER_QUANTILE), _hues(channels)
        other = _departure(hues, hues[grey >= paper].mean(axis=0)) > c.TABLE_HUE
        sheet = largest(~other & (grey > c.DEEPEST_SHADOW * paper))
        if paper < small.max() / 2 or not _is_sheet(sheet) or hull(sheet).mean() > 1 - c.OUTLIERS:
            return None
    inside = erode(hull(sheet), c.FRINGE_PIXELS)
    return enlarged(inside, picture.shape, c.SHEET_PIXELS) if inside.any() else None


def _is_sheet(region: Mask) -> bool:
    return bool(region.mean() > c.SHEET_AREA and solidity(region) > c.CONVEX)


def is_written_on(sheet: Mask, marks: Mask, tones: Levels) -> bool:
    """Whether the marks on a sheet are writing, and not holes in a bold light figure through which its ground shows."""
    if not stands_alone(marks, ~sheet):
        return False
    pen = stroke_width(marks)
    if pen < c.WRITING_PEN * np.sqrt(sheet.sum()) and marks.sum() > c.ISLAND_PENS[0] * pen**2:
        return True
    return bool(abs(quantile(tones[marks]) - quantile(tones[~sheet])) > c.NOISIEST_LEVELS)


def sheet_shape(sheet: Mask, tones: Levels) -> Literal["page", "unsure"] | None:
    """Whether an empty sheet is a "page", may also be a figure ("unsure"), or is not shaped like paper (None)."""
    outline = np.argwhere(sheet & ~erode(sheet, 3))
    if not len(outline):
        return None
    angles = np.linspace(0, np.pi, 2 * c.HULL_DIRECTIONS, endpoint=False)
    sides = np.ptp(outline @ [np.cos(angles), np.sin(angles)], axis=0).reshape(2, -1) + 1
    short, long = np.sort(sides[:, sides.prod(axis=0).argmin()])
    if sheet.sum() < c.CONVEX * short * long:
        return None
    oblong, large = c.PAGE_ASPECTS[0] < long / short < c.PAGE_ASPECTS[1], sheet.mean() > c.PAGE_AREA
    table, edges = quantile(tones[~sheet]), edges_touched(sheet)
    if edges > 1 or (edges and table < c.BOLD_LEVELS):  # It may be the inside of a cropped L or U.
        return "unsure"
    if table < c.FAINTEST_LEVELS:  # As the Mark I's own cards were.
        return "page" if oblong and large else None
    return "page" if oblong or large else "unsure"
