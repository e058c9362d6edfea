"""Background estimation: the picture as it would be without its dark figure, shadows and all."""

import numpy as np

from markone.cards.segmentation import constants as c
from markone.cards.segmentation.components import stands_alone
from markone.cards.segmentation.morphology import (
    Levels,
    Mask,
    blur,
    closing,
    connected_to,
    dilate,
    edges_touched,
    enlarged,
    erode,
    fill_basins,
    largest,
    padded,
    quantile,
    solidity,
    stroke_width,
)


def estimate_background(
    tones: Levels, least: float, sheet: Mask | None, *, negative: bool
) -> tuple[Levels, Mask, bool]:
    """The background; where the paper is in view; and whether the figure is bold and reaches the picture's edge.

    What is narrow or enclosed is ink. What is broad and comes in from an edge is background, unless it is as dark as
    any ink, has no drawing beside it and is not shaped like a shadow.
    """
    background = _without_marks(tones, least)
    if sheet is not None:
        return background, sheet, False
    everywhere, span = np.ones(tones.shape, bool), float(np.ptp(tones))
    dark, ink = tones < (int(background.max()) + int(tones.min())) // 2, np.maximum(background, tones) - tones
    broad = dark & (ink < max(least, c.AS_DARK * span))
    if np.count_nonzero(broad) <= c.BROAD_AREA * np.count_nonzero(dark) or dark.all():
        return background, everywhere, False
    rim, at_edge = 2 + max(tones.shape) // c.RIM_WINDOWS, broad.copy()
    at_edge[rim:-rim, rim:-rim] = False
    darkest = np.partition(tones[dark], few := min(max(tones.shape), dark.sum()) // 4)[few]
    paler = (
        min(tones.shape) >= c.THUMBNAIL_PIXELS
        and not (tones[at_edge] < darkest + c.AS_DARK * span).sum() > at_edge.sum() / 4
    )
    if paler or not at_edge.any():
        return background, everywhere, False
    faint, marks = (ink > max(least, share * span) for share in (c.AS_DARK, c.THRESHOLD))
    if stands_alone(marks & ~connected_to(dark | faint, dilate(broad, 3)), broad):
        return background, ~broad, False
    pen = stroke_width(main := largest(faint))
    if pen < c.FINE_PEN * stroke_width(broad) and main.sum() > pen * max(tones.shape) / 2:
        return background, everywhere, False
    paper = np.uint8(quantile(tones[~dark]))
    region = broad if np.count_nonzero(broad) > c.PALER * np.count_nonzero(dark) else dark
    if _is_shadow(region, ~tones if negative else tones) or not has_edge(broad, background, np.full_like(tones, paper)):
        return background, everywhere, False
    return np.where(dilate(dark, c.FRINGE_PIXELS), paper, background), everywhere, True


def _without_marks(tones: Levels, least: float) -> Levels:
    """A closing removes the narrow marks, and filling the basins removes the enclosed ones."""
    size = max(tones.shape)
    window = max(3, size // c.BROAD_WINDOWS)
    if size >= c.FINE_PEN_PIXELS:  # Beside a fine pen, even a narrow band is a shadow.
        fine = closing(tones, max(3, size // c.FINE_WINDOWS)) - tones > int(
            max(2 * least, c.PALEST_INK * np.ptp(tones))
        )
        window = size // c.FINE_WINDOWS + 2 if np.count_nonzero(fine) > size else window
    if size >= c.PHOTOGRAPH_PIXELS:  # Bright grain and the ringing of JPEG would raise the estimate.
        tones = np.minimum(tones, blur(tones))
    closed, block = closing(tones, window + 2), -(-size // c.COARSE_PIXELS)
    first = block + block // 2
    darkest = erode(padded(closed, block, edge=True), block)[first::block, first::block]
    coarse = darkest[: -(-len(tones) // block), : -(-tones.shape[1] // block)]
    return np.asarray(np.maximum(closed, enlarged(fill_basins(coarse), tones.shape, c.COARSE_PIXELS)))


def _is_shadow(region: Mask, tones: Levels) -> bool:
    """Whether a region or the rest is a shadow: faint, or a plain shape across two edges that is far from black."""
    dim, bright = sorted(quantile(tones[part]) for part in (region, ~region))
    if bright - dim < c.NOISIEST_LEVELS:
        return True
    if min(tones.shape) < c.THUMBNAIL_PIXELS or dim < c.DEEPEST_SHADOW * bright or edges_touched(region) < 2:
        return False
    return solidity(region) > c.CONVEX or (region.mean() > 1 / 2 and solidity(~region) > c.CONVEX)


def subtract(background: Levels, tones: Levels, least: float, in_view: Mask, *, negative: bool) -> Levels:
    """The ink: how much darker than its background each pixel is, with most of what it lost in shadow made up.

    In a negative, made from a light figure, it is the shadows that are light.
    """
    light = np.arange(256, dtype=np.float32)[:: -1 if negative else 1] + c.FLARE_LEVELS
    gain = np.minimum(light[background.min() if negative else background.max()] / light, c.MOST_GAIN) ** c.GAIN_POWER
    ink = np.maximum(background, tones) - tones
    floor = np.full_like(ink, min(quantile(ink[::3, ::3][in_view[::3, ::3]]), least))  # What grain alone gives.
    ink = (np.maximum(ink, floor) - floor) * in_view
    return np.asarray((ink * gain.take(background)).clip(0, 255), np.uint8)


def has_edge(figure: Mask, tones: Levels, background: Levels) -> bool:
    """Whether the tone steps at a figure's outline. At the rim of a pool of lamplight it only slopes."""
    outline = figure & ~erode(figure, 3)
    if not outline.any() or min(tones.shape) < c.THUMBNAIL_PIXELS:
        return True
    window = max(tones.shape) // c.EDGE_WINDOWS
    steps = dilate(tones, window) - erode(tones, window)
    step = quantile(steps[outline]) - min(int(steps.min()), c.NOISIEST_LEVELS)
    return bool(step > c.EDGE_STEP * quantile(background[figure] - tones[figure].astype(int), c.PEAK_QUANTILE))
