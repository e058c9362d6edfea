"""Polarity: whether the figure is darker or lighter than its ground, by the Gestalt cues that people use."""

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
    quantile,
    reduced,
    solidity,
    stroke_width,
)


def darkness_odds(tones: Levels, least: float) -> float:
    """The log odds that the figure is dark: a weighted sum of how much more the dark part has of each cue."""
    small = reduced(tones, c.POLARITY_PIXELS)
    low, span = float(small.min()), max(1.0, float(np.ptp(small)))
    window, rim = max(c.FRINGE_PIXELS, max(small.shape) // c.BROAD_WINDOWS), border(small)
    cues = {
        "inside": (quantile(rim, c.OUTLIERS) + quantile(rim, 1 - c.OUTLIERS) - 2 * low - span) / span,
        "narrow": _edges_lost(small, closing(small, window), closing(~small, window), least),
    }
    if abs(_weigh(cues)) > c.CERTAIN_ODDS:
        return _weigh(cues)
    # Shape means something only as far as the picture has two tones, and no even patches of a third.
    third = (erode(small, 3) > low + c.THIRD_TONE * span) & (dilate(small, 3) < low + (1 - c.THIRD_TONE) * span)
    two_tones, dark = max(0.0, 1 - float(third.mean()) / c.THIRD_TONE_AREA), small < low + span / 2
    cues["photograph"] = 1 - two_tones
    if not two_tones:
        return _weigh(cues)
    if min(dark.shape) >= c.THUMBNAIL_PIXELS and edges_touched(dark) + edges_touched(~dark) > 4:
        dark = dark[1:-1, 1:-1]  # A hair of margin would join the notches of a cropped E.
    coarse, cropped = reduced(small, c.COARSE_PIXELS), edges_touched(dark) + edges_touched(~dark) > 4
    if dark.all() or not dark.any():
        return _weigh(cues)
    of_dark, of_light = _shape_cues(dark, cropped), _shape_cues(~dark, cropped)
    shape = {name: of_dark[name] - of_light[name] for name in of_dark}
    shape["enclosed"] = _edges_lost(coarse, fill_basins(coarse), fill_basins(~coarse), least)
    odds = _weigh(cues) + two_tones * _weigh(shape)
    return odds * (1 - two_tones * c.CROPPED_DISCOUNT) if cropped and not shape["framed"] else odds


def _weigh(cues: dict[str, float]) -> float:
    return float(sum(c.CUE_WEIGHTS[name] * cue for name, cue in cues.items()))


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
    rim, notched = (
        border(part).mean(),
        part.mean() < 1 - c.SHEET_AREA and solidity(~part) < c.CONVEX and edges_touched(~part) == 1,
    )
    if framed := 0 < np.mean(frame := dilate(rows | columns, 3)) < 1 / 2:
        numbers, areas = label(part := part & ~frame)
    bare = rim == 1 and not part.any() and frame.mean() < c.THIN_FRAME  # As round a cropped outline of a rectangle.
    areas[border(numbers)] = 0
    island = part & (numbers == areas.argmax())
    stroke = np.interp(island.sum() / stroke_width(island) ** 2, c.ISLAND_PENS, (0, 1))
    return {
        "stroke": stroke,
        "framed": max(stroke, bare / 2) * rim if framed else 0,
        "notched": float(notched and (rows | columns).any()),
        "thin": -np.log(thickest),
        "even": -np.log(thickest / pen) if cropped else 0,
        "whole": -pieces if cropped else 0,
    }
