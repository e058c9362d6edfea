"""What a visitor's cards have in common: how to frame them, and why the machine may be muddled by them.

This is the operator's judgement of the cards. It never answers for the machine.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from markone.cards.deck import Light
from markone.core.arrays import Floats
from markone.kiosk.activities.samples import Drawing, Lens, Sample

Trouble = Literal["one_name", "same", "mixed", "varied"]

# Correlations between cards, and gaps between those. Scribbles come to about 0.2, and one doodle redrawn to 0.7.
_ALIKE, _UNLIKE = 0.5, 0.33
_CLEAR_GAP, _SLIGHT_GAP = 0.2, 0.12

_SIZE_RATIO = 1.4
_PLACE_GAP = 0.2


def choose_lens(samples: Sequence[Sample], lights: Sequence[Light], names: Sequence[int]) -> Lens:
    """Zooming throws size and place away, so keep one of them where it, and not shape, tells the two names apart."""
    first, second = (
        [sample for sample, name in zip(samples, names, strict=True) if name == side and isinstance(sample, Drawing)]
        for side in (0, 1)
    )
    if len(first) + len(second) < len(samples) or min(len(first), len(second)) < 2:
        return "zoomed"
    within, across = _likeness(lights, names)
    if np.nanmean(within) - np.nanmean(across) > _CLEAR_GAP:
        return "zoomed"
    ways = (first, second), (second, first)
    if any(min(one.size for one in big) > _SIZE_RATIO * max(one.size for one in small) for big, small in ways):
        return "centred"
    gaps = [np.min([one.middle for one in far], 0) - np.max([one.middle for one in near], 0) for far, near in ways]
    return "still" if np.max(gaps) > _PLACE_GAP else "zoomed"


def find_trouble(lights: Sequence[Light], names: Sequence[int]) -> Trouble | None:
    """None if the cards of each name look more like each other than like the rest."""
    if len(set(names)) < 2:
        return "one_name"
    within, across = _likeness(lights, names)
    if np.nanmean(within) - np.nanmean(across) < _SLIGHT_GAP:
        return "same" if np.nanmean(across) > _ALIKE else "varied" if np.nanmean(across) < _UNLIKE else "mixed"
    nearest_own, nearest_other = np.nan_to_num(within, nan=-1).max(axis=1), np.nanmax(across, axis=1)
    return "mixed" if (nearest_other > np.maximum(nearest_own + _CLEAR_GAP, _UNLIKE)).any() else None


def _likeness(lights: Sequence[Light], names: Sequence[int]) -> tuple[Floats, Floats]:
    """[cards, cards] twice: the correlation between cards of one name, and of different names. The rest is NaN."""
    cells = np.reshape(lights, (len(lights), -1)).astype(np.float64)
    cells -= cells.mean(axis=1, keepdims=True)
    cells /= np.linalg.norm(cells, axis=1, keepdims=True).clip(min=1)
    likeness, same_name = cells @ cells.T, np.equal.outer(names, names)
    np.fill_diagonal(likeness, np.nan)
    return np.where(same_name, likeness, np.nan), np.where(same_name, np.nan, likeness)
