"""Whether a card's figure is darker or lighter than its ground."""

import numpy as np
from numpy.typing import NDArray

from markone.cards.exposure import strength_of
from markone.cards.lighting import SMALLEST_PHOTOGRAPH_PIXELS, bare_ground
from markone.cards.regions import Mask, Tones, blurred, border, closed, darkest, lightest, pieces


def pen_sign(tones: Tones) -> int:
    """1 if the picture's fine detail is mainly thin dark marks, -1 if thin light ones, and otherwise 0.

    Hairlines are counted; broader strokes show in the skewness of the detail. A shadow's edge adds to neither.
    """
    if max(tones.shape) < SMALLEST_PHOTOGRAPH_PIXELS or min(tones.shape) < 3:
        return 0
    window, least = max(3, max(tones.shape) // 64), max(0.15 * np.ptp(tones), 6 * np.median(np.abs(np.diff(tones))))
    dark, light = (np.count_nonzero(closed(seen, window) - seen > least) for seen in (tones, -tones))
    if max(dark, light) > max(4 * min(dark, light), max(tones.shape), 200):
        return 1 if dark > light else -1
    skews = []
    for share in (48, 12):
        detail = blurred(tones, max(3, max(tones.shape) // share | 1)) - tones
        size = np.maximum(np.abs(detail) - 3 * np.median(np.abs(detail[::3, ::3])), 0)
        cubes = size * size * size
        skews.append(float(np.copysign(cubes, detail).sum() / (cubes.sum() + 1)))
    skew = max(skews, key=abs)
    return int(np.sign(skew)) if abs(skew) > 0.5 else 0


def figure_is_dark(tones: Tones) -> bool:
    """For a figure that is not plainly drawn with a pen."""
    low, high = float(tones.min()), float(tones.max())
    edge_low, edge_high = np.quantile(border(tones), [0.03, 0.97])
    if edge_high - edge_low < 0.3 * (high - low):
        return bool(edge_low - low > high - edge_high)
    if _has_two_tones(tones):
        return _dark_is_figure(tones < (low + high) / 2)
    # An unevenly lit photograph is of dark ink, unless light marks stand out much more.
    window = max(tones.shape) // 8
    dark, light = (bare_ground(seen, window) - seen for seen in (tones, 255 - tones))
    least = (high - low) / 10
    stronger = strength_of(light, least) > 1.6 * strength_of(dark, least)
    return not (stronger and light[light > least].sum() > 1.6 * dark[dark > least].sum())


def _has_two_tones(tones: Tones) -> bool:
    """Whether hardly any even patch is of a third tone."""
    if min(tones.shape) < SMALLEST_PHOTOGRAPH_PIXELS:
        return True
    shares = (tones - tones.min()) / np.ptp(tones)
    patches = (darkest(shares, 3) > 0.15) & (lightest(shares, 3) < 0.85)
    return bool(patches.mean() < 0.005)


def _dark_is_figure(dark: Mask) -> bool:
    """Where both tones reach the edge."""
    if not 0.2 < dark.mean() < 0.8:
        return bool(dark.mean() < 0.5)
    dark_areas, light_areas = (pieces(part)[1][1:] for part in (dark, ~dark))
    if max(np.count_nonzero(areas > 0.002 * dark.size) for areas in (dark_areas, light_areas)) > 8:
        return bool(border(dark).mean() < 0.35)  # A scatter of dots is lit where it is white, if there is doubt.
    if _is_cropped_letter(dark) != _is_cropped_letter(~dark):
        return _is_cropped_letter(dark)
    return _likeness(dark, dark_areas) > _likeness(~dark, light_areas)


def _is_cropped_letter(part: Mask) -> bool:
    """One piece that reaches all four edges and leaves several gaps open to them, as an H does."""
    _, areas = pieces(part)
    if areas.max() < 0.98 * areas.sum() or not all(edge.any() for edge in (part[0], part[-1], part.T[0], part.T[-1])):
        return False
    numbers, _ = pieces(~part)
    openings = np.bincount(border(numbers).astype(np.intp))[1:]
    return bool(np.count_nonzero(openings > 0.04 * len(border(part))) > 1 and part.mean() > 0.4)


def _likeness(part: Mask, areas: NDArray[np.intp]) -> float:
    """How much one tone looks like a figure: whole, small, and clear of the corners."""
    corners = part[[0, 0, -1, -1], [0, -1, 0, -1]]
    return float(3 * areas.max() / areas.sum() - 2 * part.mean() - 2 * corners.mean())
