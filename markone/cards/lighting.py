"""Taking the light out of a photograph: grain, slopes of light and shadows."""

import numpy as np

from markone.cards.regions import Mask, Tones, blurred, border, closed, flooded, spanned

SMALLEST_PHOTOGRAPH_PIXELS = 48


def evened(tones: Tones) -> Tones:
    """With less grain, and without any smooth fall of light that the edges of the picture reveal."""
    if min(tones.shape) < SMALLEST_PHOTOGRAPH_PIXELS:
        return tones
    if np.median(np.abs(np.diff(tones))) >= 3:
        tones = blurred(tones, 3)
    x, y = np.meshgrid(*(np.linspace(-1, 1, length, dtype=np.float32) for length in tones.shape[::-1]))
    terms = [np.ones_like(x), x, y, x * y, x * x, y * y]
    along_edge, edge = np.column_stack([border(term) for term in terms]), border(tones)
    trusted = np.ones(len(edge), bool)
    for _ in range(3):
        weights = np.linalg.lstsq(along_edge[trusted], edge[trusted])[0]
        misfit = np.abs(along_edge @ weights - edge)
        trusted = misfit <= np.quantile(misfit, 0.85)
    fall = np.ptp(along_edge @ weights)
    if fall < 6 or misfit[trusted].max() > min(12, 0.15 * fall):
        return tones
    light = np.maximum(np.tensordot(weights, terms, 1), 0) + 16
    return np.asarray((tones + 16) * np.median(light) / light - 16, np.float32).clip(0, 255)


def is_evenly_lit(tones: Tones) -> bool:
    """Whether this is a thumbnail on a clean ground, in which every grey is thin ink and none is shadow."""
    clean = tones > tones.max() - 0.03 * np.ptp(tones)
    return bool(max(tones.shape) < SMALLEST_PHOTOGRAPH_PIXELS and border(clean).mean() > 0.5)


def bare_ground(tones: Tones, widest_stroke: int) -> Tones:
    """The card without its dark ink. A shadow is broad and comes in from an edge; what is narrow or enclosed is ink."""
    return np.maximum(closed(tones, widest_stroke), flooded(tones))


def ink_on(ground: Tones, tones: Tones, *, negative: bool = False) -> Tones:
    """How much darker than its ground each pixel is, with most of what it lost in shadow made up.

    In a negative, made from a light figure, it is the shadows that are light.
    """
    light = 255 + 8 - ground if negative else ground + 1
    gain = np.minimum(light.max() / light, 2 if negative else 3) ** 0.7
    return np.asarray(np.maximum(ground - tones, 0) * gain, np.float32)


def is_shadow(region: Mask, tones: Tones) -> bool:
    """Whether a region, or the rest, is only a shadow: faint, or a plain pale shape that takes up much of the edge."""
    if not region.any() or region.all():
        return True
    dimmer, brighter = sorted([float(np.median(tones[region])), float(np.median(tones[~region]))])
    if min(tones.shape) < SMALLEST_PHOTOGRAPH_PIXELS:
        return brighter - dimmer < 30
    plain = max(part.sum() / spanned(part).sum() for part in (region, ~region)) > 0.9
    return bool(brighter - dimmer < 30 or (dimmer > 0.3 * brighter and plain and border(region).mean() > 0.2))
