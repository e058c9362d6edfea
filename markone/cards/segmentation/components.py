"""Thresholding and connected components: which ink is a mark, and which marks make up the figure."""

import numpy as np
from numpy.typing import NDArray

from markone.cards.segmentation import constants as c
from markone.cards.segmentation.morphology import (
    Levels,
    Mask,
    bounds,
    boxes,
    connected_to,
    dilate,
    edges_touched,
    erode,
    hull,
    label,
    largest,
    quantile,
    solidity,
    stroke_width,
)


def ink_strength(ink: Levels, least: float, shape: tuple[int, ...] = ()) -> float:
    """The level of the pen in a picture of this shape, but for the strongest few pixels, which may be dust. Or 0."""
    levels = np.sort(ink[ink > int(least)], kind="stable")
    return float(levels[-1 - min(len(levels) // 4, max(shape or ink.shape))]) if len(levels) else 0.0


def texture(ink: Levels, in_view: Mask) -> float:
    """The level that a mark must exceed on paper with grain or blotches all over, from the most in a quiet tile."""
    rows, columns = (np.linspace(0, n, min(c.TEXTURE_TILES, n), endpoint=False).astype(np.intp) for n in ink.shape)
    most, seen = (np.maximum.reduceat(np.maximum.reduceat(each, columns, axis=1), rows) for each in (ink, in_view))
    return c.TEXTURE_GAIN * quantile(most[seen], 1 / 3)


def threshold(ink: Levels, least: float, *, page: bool) -> tuple[Mask, Levels]:
    """Hysteresis thresholding at the pen's own strength: the marks, and how much of each pixel the ink covers."""
    marks, strength = np.zeros(ink.shape, bool), ink_strength(ink, least)
    if not strength:
        return marks, np.zeros_like(ink)
    strength *= c.PALEST_PEN if page else 1
    level = max(c.THRESHOLD * strength, min(least, c.SEED * strength))
    faint = ink >= int(min(level, max(c.PALEST_INK * strength, least)))
    box = bounds(faint)
    # Where the pen ran dry, the ridge of its stroke is followed.
    ridge = faint[box] & (ink[box] >= np.float32(c.PALER) * dilate(ink[box], c.FRINGE_PIXELS))
    marks[box] = connected_to((ink[box] > int(level)) | ridge, ink[box] > int(c.SEED * strength))
    cover = np.zeros_like(ink)
    cover[box] = np.interp(range(256), [c.CLEAR * strength, level, strength], [0, 128, 255]).take(ink[box])
    return marks, cover


def stands_alone(marks: Mask, others: Mask) -> bool:
    """Whether some marks are a figure without the others, and not just the rest of a letter such as B, H or Z."""
    main = largest(marks)
    if not main.any() or edges_touched(main) > 1:
        return False
    box = bounds(main, 1)
    points, length = np.argwhere(main[box]), max(main[box].shape)
    if length < max(c.SPECK * max(marks.shape), c.SMALLEST_FIGURE_PIXELS):
        return False
    if not (dilate(main[box], 3) & others[box]).any():
        return True
    breadth = np.sqrt(np.linalg.eigvalsh(np.cov(points.T))[0].clip(0))
    return breadth > max(c.BAR_PENS * stroke_width(main[box]), c.BAR_BREADTH * length) and not edges_touched(main)


def select_figure(marks: Mask, in_view: Mask, doubts: list[str], *, page: bool) -> tuple[Mask, Mask]:
    """The marks that make up the figure, and the clutter: punched holes, and whatever intrudes from an edge.

    Dust is in neither. On a page, all other marks are the figure. Any doubt is added to `doubts`.
    """
    figure, clutter, size = np.zeros_like(marks), np.zeros_like(marks), max(marks.shape)
    if not marks.any():
        return figure, clutter
    box = bounds(marks, 1)
    # A pencil or a black-and-white scan breaks a stroke into crumbs, which count as one component.
    numbers = label(dilate(marks[box], 3))[0] * marks[box]
    areas, outlines = (
        np.bincount(numbers[part], minlength=numbers.max() + 1)[1:]
        for part in (marks[box], marks[box] & ~erode(marks[box], 3))
    )
    starts, stops = boxes(numbers) + (corner := np.array([box[0].start, box[1].start]))
    lengths, inset = (stops - starts).max(axis=1), np.minimum(stops, marks.shape - starts).min(axis=1)
    cut_off = ((starts == 0) | (stops == marks.shape)).any(axis=1)

    sizeable = lengths > max(2, (c.PAGE_SPECK if page else c.SPECK) * size)
    holes = sizeable & (inset < c.MARGIN * size) & (lengths < c.HOLE * size) & (areas > c.HOLE_FILL * lengths**2)
    in_a_row = holes.sum() > 1 and np.ptp(starts[holes], axis=0).min() < c.HOLE * size
    holes &= size >= c.THUMBNAIL_PIXELS and (in_a_row or (sizeable & ~holes).any())
    form = _form(numbers, starts - corner, stops - corner, sizeable, page=page)
    sizeable, areas = sizeable & ~form, areas * ~form
    clutter[box] = np.append(False, holes).take(numbers)
    slivers = cut_off & (inset < size / c.RIM_WINDOWS + 1)
    candidates = sizeable & ~holes & ~slivers
    if not candidates.any():
        return figure, clutter
    # The component with the longest strokes anchors the figure.
    anchor = int(np.argmax(candidates * (outlines + 1) * np.where(cut_off, c.CUT_OFF_WEIGHT, 1)))
    pen = stroke_width(numbers == anchor + 1)
    if page:
        figure[box] = np.append(False, candidates | (~sizeable & (areas >= c.DOT_PENS * pen**2))).take(numbers)
        return figure, clutter

    cut_off[numbers[marks[box] & ~erode(in_view[box], 3)] - 1] = True
    gaps = np.maximum(starts[anchor] - stops, starts - stops[anchor]).max(axis=1)
    intruders = (
        cut_off
        & ~cut_off[anchor]
        & ((gaps > c.TOUCHING * lengths[anchor]) | (lengths > c.SEVERAL * lengths[anchor]) | slivers)
    )
    main = candidates & ~intruders & (areas >= c.MAIN_PART * areas[anchor])
    start, stop = starts[main].min(axis=0), stops[main].max(axis=0)
    extent, (gap_y, gap_x) = (stop - start).max(), np.maximum(start - stops, starts - stop).T
    long = lengths >= c.STROKE_PENS * pen
    strokes = sizeable & ~holes & ~intruders & long & (np.maximum(gap_x, gap_y) < c.NEAR * extent)
    dots = ~main & ~strokes & (areas >= min(c.DOT_PENS * pen**2, c.DOT_PART * areas[anchor]))
    dots &= (dots.sum() <= c.MOST_PARTS) & (gap_x < c.DOT_BESIDE * extent) & (gap_y < c.DOT_ABOVE * extent)
    dots &= ~intruders & ~(holes & (long | (in_a_row & (gap_y > c.NEAR * extent))))
    figure[box] = np.append(False, main | strokes | dots).take(numbers)
    clutter[box] = np.append(False, (holes & ~dots) | intruders).take(numbers)

    thick = areas / np.maximum(outlines, 1) > c.STROKE_PENS * areas[anchor] / max(outlines[anchor], 1)
    if extent > c.SEVERAL * lengths[anchor] or (main | strokes).sum() > c.MOST_PARTS or (main & thick & long).any():
        doubts.append(c.SEVERAL_DOUBT)
    if (intruders & (areas > areas[anchor])).any():
        doubts.append(c.INTRUDER_DOUBT)
    return figure, clutter


def _form(
    numbers: NDArray[np.int32], starts: NDArray[np.intp], stops: NDArray[np.intp], sizeable: Mask, *, page: bool
) -> Mask:
    """The components of a form: thin rectangles with a mark inside and, on a card with one, whatever is outside it."""
    found, boxed, sizes = np.zeros_like(sizeable), np.zeros_like(sizeable), stops - starts
    for at in np.flatnonzero(sizes.min(axis=1) >= c.SMALLEST_BOX_PIXELS):
        inside = sizeable & ((starts > starts[at]) & (stops < stops[at])).all(axis=1)
        if (sizes[inside] > c.BOXED_SIZE * sizes[at].min()).any():
            part, rim = numbers[tuple(map(slice, starts[at], stops[at]))] == at + 1, int(c.MARGIN * sizes[at].min())
            found[at] = not part[rim:-rim, rim:-rim].any() and hull(part).mean() > c.CONVEX
            boxed |= inside & found[at]
    return ~boxed if found.sum() == 1 and not page else found


def shape_doubts(figure: Mask, cover: Levels, in_view: Mask, *, pale: bool) -> list[str]:
    """The signs that ground is mixed into a figure, or hides some of it. A `pale` figure is no darker than a shadow."""
    if min(figure.shape) < c.THUMBNAIL_PIXELS:
        return []
    edges, box = edges_touched(figure), bounds(figure, 1)
    marks, pen = figure[box], stroke_width(figure[box])
    fine = marks & ~dilate(erode(marks, round(pen)), round(pen) + 2)
    thin = pen < max(figure.shape) / c.RIM_WINDOWS
    signs = {
        c.SHADOW_DOUBT: np.count_nonzero(cover[box][erode(marks, 3)] < c.PALE_COVER) > c.PALE_AREA * marks.sum()
        or (pale and edges > 1 and solidity(marks if thin or edges < 4 else ~marks) > c.CONVEX)
        or (marks & ~erode(in_view[box], 3)).any(),
        c.SEVERAL_DOUBT: edges in (1, 2) and pen > 2 * stroke_width(fine) and fine.sum() > c.MAIN_PART * marks.sum(),
        c.RUNS_OFF_DOUBT: edges > 1 and thin,
    }
    return [doubt for doubt, seen in signs.items() if seen]
