"""Setting the exposure: how strong a mark must be to belong to the figure."""

import numpy as np

from markone.cards.regions import Mask, Tones, lightest, pieces_with, spread, stroke_width
from markone.cards.specks import without_specks

FAINTEST_TONES = 10
"""The least difference between figure and ground, of 255."""

_BOLD_TONES = 100
"""Marks this strong are a figure even if they cover the whole card."""


def develop(ink: Tones, within: Mask | None = None) -> Tones:
    """Ink as cover from 0 to 1, exposed for the figure's own strength. The figure is where the cover is above a half.

    Specks and whatever does not stand out from the paper's clutter are left at 0.
    """
    clutter = _clutter(ink, np.ones(ink.shape, bool) if within is None else within)
    strength = strength_of(ink, 1.25 * clutter + FAINTEST_TONES / 2)
    if strength < max(FAINTEST_TONES, 1.5 * clutter, min(2.5 * clutter, 3.5 * FAINTEST_TONES)):
        if max(clutter, strength) < _BOLD_TONES:
            return np.zeros_like(ink)
        clutter, strength = 0.0, strength_of(ink, clutter / 2)
    threshold = float(np.clip(1.15 * clutter, 0.4 * strength, 0.6 * strength))
    # Where the pen ran dry, the crest of its stroke is followed.
    faint = ink >= np.clip(1.3 * clutter, 0.25 * strength, threshold)
    crest = faint & (ink >= 0.7 * lightest(ink, 5))
    marks = pieces_with((ink >= threshold) | crest, ink >= threshold)
    marks = without_specks(marks & ~_smudges(marks, ink >= 0.7 * strength))
    cover = np.interp(ink, [0.1 * strength, threshold, strength], [0, 0.5, 1]).astype(np.float32)
    return np.where(marks, np.maximum(cover, 0.51), np.minimum(cover, 0.49) * spread(marks, 3))


def strength_of(ink: Tones, above: float) -> float:
    """The strength of the ink that exceeds a level, passing over the strongest few pixels, which may be dust."""
    marks = np.sort(ink[ink > above])
    return float(marks[-1 - min(len(marks) // 4, max(ink.shape))]) if len(marks) else 0.0


def _smudges(marks: Mask, strong: Mask) -> Mask:
    """In a pen drawing, the marks that are both paler and broader than the pen: creases and narrow shadows."""
    pen = stroke_width(strong)
    if pen > max(marks.shape) / 60:
        return np.zeros_like(marks)
    window = round(pen) * 2 + 1
    return spread(~spread(~marks | spread(strong, 3), window), 2 * window + 1) & ~spread(strong, 3)


def _clutter(ink: Tones, within: Mask) -> float:
    """The strength of what lies all over the card, such as grain and ruled lines: the most in a quiet tile of it."""
    rows, columns = (np.linspace(0, length, min(6, length), endpoint=False).astype(np.intp) for length in ink.shape)
    most = np.maximum.reduceat(np.maximum.reduceat(ink, rows, axis=0), columns, axis=1)
    area = np.add.reduceat(np.add.reduceat(within, rows, axis=0, dtype=np.intp), columns, axis=1)
    return float(np.quantile(most[area > area.max() / 2], 0.3))
