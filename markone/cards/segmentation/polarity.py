"""Polarity: whether the figure is darker or lighter than its ground, by the Gestalt cues that people use."""

from collections.abc import Iterator

import numpy as np

from markone.cards.segmentation import constants as c
from markone.cards.segmentation.morphology import (
    Levels,
    Mask,
    border,
    closing,
    depth,
    dilate,
    edges_touched,
    erode,
    fill_basins,
    label,
    reduced,
    stroke_width,
)


def darkness_odds(tones: Levels, least: float) -> float:
    """The log odds that the figure is the dark part."""
    odds = 0.0
    for cues in _cues(tones, least):
        odds += sum(c.CUE_WEIGHTS[name] * cue for name, cue in cues.items())
        if abs(odds) > c.CERTAIN_ODDS:
            break
    return odds


def _cues(tones: Levels, least: float) -> Iterator[dict[str, float]]:
    """How much more the dark part has than the light part of each cue in `CUE_WEIGHTS`, the quick cues first."""
    small = reduced(tones, c.POLARITY_PIXELS)
    low, span = float(small.min()), max(1.0, float(np.ptp(small)))
    window = max(c.FRINGE_PIXELS, max(small.shape) // c.BROAD_WINDOWS)
    yield {
        "inside": (np.quantile(border(small), [c.OUTLIERS, 1 - c.OUTLIERS]).sum() - 2 * low - span) / span,
        "narrow": _edges_lost(small, closing(small, window), closing(~small, window), least),
    }
    # Shape means something only as far as the picture has two tones, and no even patches of a third.
    third = (erode(small, 3) > low + c.THIRD_TONE * span) & (dilate(small, 3) < low + (1 - c.THIRD_TONE) * span)
    two_tones = max(0.0, 1 - third.mean() / c.THIRD_TONE_AREA)
    cues = {"photograph": 1 - two_tones}
    dark = small < low + span / 2
    if two_tones and dark.any() and not dark.all():
        coarse = reduced(small, c.COARSE_PIXELS)
        cues["enclosed"] = two_tones * _edges_lost(coarse, fill_basins(coarse), fill_basins(~coarse), least)
        cropped = edges_touched(dark) + edges_touched(~dark) > 4
        of_dark, of_light = _shape_cues(dark, cropped), _shape_cues(~dark, cropped)
        cues |= {name: two_tones * (of_dark[name] - of_light[name]) for name in of_dark}
    yield cues


def _edges_lost(tones: Levels, without_dark: Levels, without_light: Levels, least: float) -> float:
    """From 1, if only removing the dark marks removes edges from a picture, to -1, if only the light marks."""
    whole, *left = (
        sum(
            np.square(np.maximum(np.abs(np.diff(each.astype(np.float32), axis=axis)) - least / 2, 0)).sum()
            for axis in (0, 1)
        )
        for each in (tones, without_dark, without_light)
    )
    dark, light = np.maximum(whole - np.array(left), 0)
    return float((dark - light) / (dark + light + c.FEW_EDGES * whole + 1))


def _shape_cues(part: Mask, cropped: bool) -> dict[str, float]:
    """The shape of one tone. `cropped` says that both tones reach the edge, as round a letter with no margin."""
    numbers, areas = label(part)
    thickest, pen = depth(part), stroke_width(part)
    pieces = int(np.count_nonzero(areas > c.PIECE_AREA * part.size))
    pieces = 1 if pieces > c.SCATTER_PIECES else min(pieces, c.MANY_PIECES)
    # The largest island, once any frame that it may touch is taken away.
    rows, columns = (part.mean(axis=axis, keepdims=True) > c.CONVEX for axis in (1, 0))
    rim = border(part).mean()
    if framed := 0 < np.mean(frame := dilate(rows | columns, 3)) < 1 / 2:
        numbers, areas = label(part := part & ~frame)
    areas[border(numbers)] = 0
    island = part & (numbers == areas.argmax())
    stroke = np.interp(island.sum() / stroke_width(island) ** 2, c.ISLAND_PENS, (0, 1))
    return {
        "stroke": stroke,
        "framed": stroke * (framed and rim),
        "thin": -np.log(thickest),
        "even": -np.log(thickest / pen) if cropped else 0,
        "whole": -pieces if cropped else 0,
    }
