"""Pages of many figures: recognising one, and cutting it into cards.

The ink's connected components are joined into figures, nearest first, as long as the whole stays about as large as
one figure of the page. Lengths are in multiples of that typical size.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from markone.cards.card import Card, Picture
from markone.cards.images import read_picture
from markone.cards.segmentation import PAGE_PIXELS, find_page_ink
from markone.cards.segmentation.morphology import bounds, centred_in_square, dilate, label, stroke_width
from markone.errors import InputError

Boxes = NDArray[np.intp]
"""[boxes, 4]: top, left, bottom and right, in pixels."""

MAX_COMPONENTS = 3000

_WIDEST_GAP = 0.7
"""Between two parts of one figure."""
_LARGEST_FIGURE = (1.9, 1.6)
"""The height and width that joined parts may reach. Two figures, one above the other, are higher."""
_WORD_WIDTH, _WORD_STROKES = 2, 12
"""Components so many heights wide and stroke widths high are words, whose height alone says how high a figure is."""
_SMALL_PART = 0.4
"""A dot or a crumb, which is never a figure of its own."""
_CLOSE = 0.5
"""Larger parts join across this share of the usual gap between figures; a dot, sideways, across that of the height."""
_LEAST_INK = 0.12
"""A mark with a smaller share of a typical figure's ink is dirt."""
_SAME_ROW = 0.6
"""The furthest that a figure stands above or below the last ones of its row."""
_MARGIN = 0.25
"""Round a figure on its card."""

# When one card is taken to hold several figures.
_SMALLEST_FIGURE_PIXELS = 7
_LEAST_EXTENT = 2.2
_CLEAR_GAP = 0.3
"""The letters of a word and the parts of a Chinese character are closer."""
_PAGE_FIGURES = 4
_CROWDED_ROWS, _CROWDED_STROKES = 3, 40
"""Ink that is so many figures and stroke widths high and wide is a page even without clear gaps."""
_OPEN_STROKES, _OPEN_LENGTH = 0.9, 0.04
"""The standard deviation across a line drawing exceeds these shares of its stroke width and of its length."""
_ROUGHEST_GROUND = 0.13
"""The variation of paper, as a share of the ink's contrast."""
_DOT_GRID = 48
"""Ink with no more different rows or columns than this is a pattern of square dots."""


@dataclass(frozen=True)
class Figures:
    """The separate figures in some ink, in reading order."""

    numbers: NDArray[np.int32]
    """[height, width]: the figure of each pixel, from 1; 0 for the ground and for dust."""
    boxes: Boxes
    size: float
    """The longer side of a typical figure, in pixels."""


def cut_page(path: Path) -> list[Picture]:
    """Cut a page into one card for each figure, in reading order.

    Returns:
        Square grey pictures, each with the ink of one figure alone, black on white, at the page's scale.

    Raises:
        InputError: The file cannot be read, or has no figures or too many marks.
    """
    from scipy import ndimage

    ink = find_page_ink(read_picture(path, PAGE_PIXELS)[0])
    if label(ink >= 128)[0].max() > MAX_COMPONENTS:
        raise InputError(f"{path} has more than the limit of {MAX_COMPONENTS:,} separate marks; crop it")
    figures = find_figures(ink >= 128)
    if not len(figures.boxes):
        raise InputError(f"{path} is blank: no figure stands out from the ground")
    # The faint rim of a stroke goes with it.
    numbers = np.where(figures.numbers, figures.numbers, dilate(figures.numbers, 3))
    cards = []
    for number, window in enumerate(ndimage.find_objects(numbers), start=1):
        figure = np.where(numbers[window] == number, ink[window], 0)
        cards.append(255 - centred_in_square(figure, round(max(*figure.shape, figures.size) * (1 + 2 * _MARGIN))))
    return cards


def count_card_figures(card: Card) -> tuple[int, bool]:
    """`count_figures` for a card. Small writing makes a page seem blank, so a blank card is read again as a page."""
    if card.blank:
        count, is_page = count_figures(find_page_ink(card.picture) >= 128)
        return (count, True) if is_page else (0, False)
    count, is_page = count_figures(card.figure >= 128)
    return (count, is_page) if count == 1 or (card.polarity and _has_plain_ground(card)) else (1, False)


def count_figures(ink: NDArray[np.bool_]) -> tuple[int, bool]:
    """How many separate figures one card's ink makes, and whether it is surely a page of them.

    A word or a character of several parts is one figure. Dots, dashes and solid shapes are counted, but make no page:
    their number or pattern may be what the card shows.
    """
    if not ink.any():
        return 0, False
    ink = ink[bounds(ink)]
    if label(ink)[0].max() == 1:
        return 1, False
    figures = find_figures(ink)
    count = len(figures.boxes)
    if count < 2 or figures.size < _SMALLEST_FIGURE_PIXELS:
        return 1, False
    drawn = [
        bottom - top
        for number, (top, left, bottom, right) in enumerate(figures.boxes, start=1)
        if _is_line_drawing(figures.numbers[top:bottom, left:right] == number)
    ]
    written = len(drawn) >= max(_PAGE_FIGURES, count / 2)
    size = float(np.median(drawn)) if written else figures.size  # Writing is measured by height, as words are long.
    if max(ink.shape) < _LEAST_EXTENT * size:
        return 1, False
    gap = float(np.median(np.sort(_gaps(figures.boxes), axis=1)[:, 1]))
    detail = max(np.count_nonzero(np.diff(ink, axis=axis).any(axis=1 - axis)) for axis in (0, 1))
    is_page = written and bool(detail > _DOT_GRID)
    if gap >= _CLEAR_GAP * size and (count >= _PAGE_FIGURES or len(drawn) > 1):
        return count, is_page
    if is_page and min(ink.shape) >= max(_CROWDED_ROWS * size, _CROWDED_STROKES * stroke_width(ink)):
        return count, True
    return 1, False


def find_figures(ink: NDArray[np.bool_]) -> Figures:
    """Group ink into figures. The dot of an i, the bars of an = and the pieces of a broken stroke stay together."""
    from scipy import ndimage

    numbers, areas = label(ink)
    if not 0 < (count := len(areas) - 1) <= MAX_COMPONENTS:
        return Figures(np.zeros_like(numbers), np.zeros((0, 4), np.intp), 0.0)
    boxes = np.array([(y.start, x.start, y.stop, x.stop) for y, x in ndimage.find_objects(numbers)])
    areas, figure_of = areas[1:], np.arange(count)
    pen = stroke_width(ink)
    # Twice, since the size of a broken figure shows only once its pieces are joined.
    for _ in range(2):
        size, height = _typical(_sides(boxes).max(axis=1), areas), _typical(_sides(boxes)[:, 0], areas)
        are_words = size > _WORD_WIDTH * height and height > _WORD_STROKES * pen
        joined, boxes = _join(boxes, size, np.array([height if are_words else size, size]) * _LARGEST_FIGURE)
        figure_of, areas = joined[figure_of], np.bincount(joined, areas).astype(np.intp)
    lengths, heights = _sides(boxes).max(axis=1), _sides(boxes)[:, 0]
    size = _typical(lengths, areas)
    is_large = lengths >= _SMALL_PART * _typical(heights, areas)
    kept = np.flatnonzero(is_large & (areas >= _LEAST_INK * np.median(areas[is_large])))
    kept = kept[_reading_order(boxes[kept])]
    places = np.zeros(len(boxes), np.int32)
    places[kept] = np.arange(1, len(kept) + 1)
    return Figures(np.append(np.int32(0), places[figure_of])[numbers], boxes[kept], size)


def _join(boxes: Boxes, size: float, largest: NDArray[np.float64]) -> tuple[NDArray[np.intp], Boxes]:
    """(the figure of each box, the figures' boxes). `largest` is the height and width that a figure may reach."""
    figure_of, whole = np.arange(len(boxes)), boxes.copy()
    if len(boxes) == 1:
        return figure_of, whole
    gaps = _gaps(boxes)
    large = np.flatnonzero(_sides(boxes).max(axis=1) >= _SMALL_PART * size)
    usual_gap = _usual_gap(gaps[np.ix_(large, large)]) if len(large) > 2 else np.inf
    pairs = np.argwhere(np.triu(gaps <= _WIDEST_GAP * size, 1))
    for pair in pairs[np.argsort(gaps[tuple(pairs.T)], kind="stable")]:
        one, other = figure_of[pair]
        if one == other:
            continue
        parts = whole[[one, other]]
        both = np.append(parts[:, :2].min(axis=0), parts[:, 2:].max(axis=0))
        room = np.maximum(largest, _sides(parts).max(axis=0))
        is_small = _sides(parts).max(axis=1).min() < _SMALL_PART * size
        fits = (_sides(both) <= room + is_small * _SMALL_PART * size).all()
        widths, height = _sides(parts)[:, 1], _sides(parts)[:, 0].max()
        beside = _sides(both)[1] - widths.sum() <= _CLOSE * height
        if fits and (beside if is_small else gaps[tuple(pair)] <= _CLOSE * usual_gap):
            figure_of[figure_of == other], whole[one] = one, both
    roots, figure_of = np.unique(figure_of, return_inverse=True)
    return figure_of, whole[roots]


def _usual_gap(gaps: NDArray[np.float32]) -> np.floating:
    """Most links may lie within figures, as on a page of equals signs; the longer ones lie between them."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    return np.quantile(minimum_spanning_tree(gaps + 1).data - 1, 0.75, method="lower")


def _reading_order(boxes: Boxes) -> list[int]:
    """Rows from the top, and each from the left. A row is followed from figure to figure, so it may slope."""
    middles, sides = (boxes[:, :2] + boxes[:, 2:]) / 2, _sides(boxes)
    height = max(np.median(sides[:, 0]), np.median(sides.max(axis=1)) / 2)
    rows: list[list[int]] = []
    for figure in np.argsort(middles[:, 1], kind="stable").tolist():
        steps = [abs(middles[row[-2:], 0].mean() - middles[figure, 0]) for row in rows]
        if steps and min(steps) <= _SAME_ROW * max(height, sides[figure, 0]):
            rows[int(np.argmin(steps))].append(figure)
        else:
            rows.append([figure])
    slopes = [np.divide(*(middles[row[-1]] - middles[row[0]])) for row in rows if np.ptp(middles[row, 1])]
    levels = middles[:, 0] - middles[:, 1] * (np.median(slopes) if slopes else 0)
    return [figure for row in sorted(rows, key=lambda row: levels[row].mean()) for figure in row]


def _has_plain_ground(card: Card) -> bool:
    """Whether the ground among the marks is as even as paper. The highlights of a scene are not figures."""
    from scipy import ndimage

    window = bounds(card.figure >= 128)
    ink, tones = card.figure[window] >= 128, np.asarray(Image.fromarray(card.picture).convert("F"))[window]
    ground, reach = (~ink).astype(np.float32), max(3, max(ink.shape) // 8)
    local_tone = ndimage.uniform_filter(tones * ground, reach) / (ndimage.uniform_filter(ground, reach) + 1e-6)
    contrast = np.abs(tones - local_tone)
    return bool(np.median(contrast[~ink]) < _ROUGHEST_GROUND * np.median(contrast[ink]))


def _is_line_drawing(figure: NDArray[np.bool_]) -> bool:
    """Whether strokes span an area, as those of a letter do and a dot, a dash or a solid shape does not."""
    points = np.argwhere(figure)
    across = np.sqrt(max(0.0, np.linalg.eigvalsh(np.cov(points.T, bias=True))[0]))
    return bool(across > max(_OPEN_STROKES * stroke_width(figure), _OPEN_LENGTH * max(figure.shape)))


def _typical(lengths: NDArray[np.intp], areas: NDArray[np.number]) -> float:
    """A median that is weighted by ink, so that dots and dust count for little."""
    order = lengths.argsort()
    weights = np.sqrt(areas)[order].cumsum()
    return float(lengths[order[(weights / weights[-1]).searchsorted(0.5)]])


def _sides(boxes: Boxes) -> NDArray[np.intp]:
    return boxes[..., 2:] - boxes[..., :2]


def _gaps(boxes: Boxes) -> NDArray[np.float32]:
    """[boxes, boxes]: the distance between each two; 0 where they overlap."""
    top, left, bottom, right = boxes.T.astype(np.float32)
    down, across = np.maximum(top[:, None] - bottom, 0), np.maximum(left[:, None] - right, 0)
    return np.asarray(np.hypot(down + down.T, across + across.T))
