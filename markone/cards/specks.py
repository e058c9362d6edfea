"""Telling the parts of a figure from dust."""

import numpy as np

from markone.cards.regions import Mask, boxes, pieces, pieces_with, spread, stroke_width

_LARGEST_SPECK = 0.02
"""As a share of the card's side. A card with nothing larger is blank, unless its marks make one small word."""

_MAIN_PART = 0.12
"""As a share of the area of the largest part."""

_MOST_DOTS = 6


def without_specks(marks: Mask) -> Mask:
    """The large parts, and the small ones that lie where they belong to them: the dot of an i, the bar of a 5."""
    numbers, areas = pieces(marks)
    areas = areas[1:]
    if not len(areas):
        return marks
    box = boxes(numbers)
    starts, ends = box[:, :2], box[:, 2:]
    lengths = (ends - starts).max(axis=1)
    sizeable = lengths > max(1, _LARGEST_SPECK * max(marks.shape))
    if not sizeable.any():
        is_word = len(areas) > 2 and _LARGEST_SPECK < np.ptp(np.argwhere(marks), axis=0).max() / max(marks.shape) < 0.15
        return marks & is_word
    largest = int(np.argmax(areas * sizeable))
    pen = stroke_width(numbers == largest + 1)
    cut_off = ((starts == 0) | (ends == marks.shape)).any(axis=1)
    main = sizeable & (areas >= areas[largest] * np.where(cut_off, 2.5, 1) * _MAIN_PART)

    start, end = starts[main].min(axis=0), ends[main].max(axis=0)
    size = (end - start).max()
    gap_y, gap_x = np.maximum(start - ends, starts - end).T
    strokes = sizeable & (lengths >= 3 * pen) & (np.maximum(gap_x, gap_y) < 0.25 * size)
    dots = ~main & ~strokes & (areas >= min(0.6 * pen**2, 0.03 * areas[largest]))
    if dots.sum() > _MOST_DOTS:  # So many are dirt.
        dots[:] = False
    dots &= (gap_x < 0.15 * size) & (gap_y < 0.6 * size)
    kept = np.append(False, main | strokes | dots)[numbers]
    # A pencil or a black-and-white scan breaks a stroke into crumbs.
    return marks & pieces_with(spread(marks, 3), kept) if pen < 3 else np.asarray(kept)
