"""Line removal: rules, margins, grid lines, streaks and boxes are ground, unless they are the figure's own strokes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from markone.cards.segmentation import constants as c
from markone.cards.segmentation.components import ink_strength, stands_alone
from markone.cards.segmentation.morphology import (
    Levels,
    Mask,
    bounds,
    closing,
    connected_to,
    dilate,
    edges_touched,
    hull,
    largest,
    padded,
    quantile,
    stroke_width,
)

_SLOPES = np.linspace(-c.STEEPEST_LINE, c.STEEPEST_LINE, c.HOUGH_SLOPES)[:, None]
_WANDER_WINDOW = np.arange(c.WANDER_SAMPLES) - c.WANDER_SAMPLES // 2


class _Line(NamedTuple):
    """A nearly straight line across the picture, or down it."""

    down: bool
    pixels: tuple[NDArray[np.intp], NDArray[np.intp]]
    place: float
    start: int
    stop: int
    thickness: float
    strength: float
    runs_off: bool

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def fine(self) -> bool:
        return self.length > c.FINE_LINE * self.thickness


def remove_lines(ink: Levels, least: float, in_view: Mask, doubts: list[str]) -> Levels:
    """The ink without the lines that span the view, and then without a box. Any doubt is added to `doubts`."""
    if rules := _rules(_find_lines(ink, least, in_view, spanning=in_view), ink, least):
        ink = _erase(rules, ink, least, doubts)
    if max(ink.shape) < c.SMALLEST_BOX_PIXELS:
        return ink
    lines = _find_lines(ink, least, in_view, spanning=ink > int(c.THRESHOLD * ink_strength(ink, least)))
    if lines and (sides := _box_sides(lines, ink, least)):
        ink = _erase(sides, ink, least, doubts)
        if all(_places(sides)):  # What lies wholly outside a box is the rest of the form.
            ink = ink * connected_to(dilate(ink > int(least), 3), hull(_explained(sides, ink.shape) > 0))
    return ink


def _erase(lines: list[_Line], ink: Levels, least: float, doubts: list[str]) -> Levels:
    """The ink without some lines. A stroke that crosses a line keeps the piece of the line that it covers."""
    rest, erased = _without(lines, ink, least)
    pen, strength, beside = stroke_width(rest), ink_strength(ink * rest, least), dilate(rest, 3)
    heavy = (line for line in lines if line.thickness > c.PALER * pen and line.strength > c.PALER * strength)
    if any(beside[line.pixels].any() for line in heavy):
        doubts.append(c.HIDDEN_STROKE_DOUBT)
    gap = min(quantile([line.thickness for line in lines]), 2 * pen)
    mended = dilate(closing(rest, round(gap) + c.FRINGE_PIXELS - 1), 3)
    return np.asarray(ink.clip(0, (ink * rest).max()) * (mended | ~dilate(erased, c.FRINGE_PIXELS)))


def _rules(lines: list[_Line], ink: Levels, least: float) -> list[_Line]:
    """Of the lines that span the view, those that are not the strokes of a tightly cropped figure."""
    ruling = [line for line in lines if (line.runs_off and line.fine) or line.length > c.HAIRLINE * line.thickness]
    if max(map(len, _places(ruling))) > c.MOST_PARALLEL_STROKES:
        return lines
    if not (lines := [line for line in lines if line.runs_off]):
        return []
    rest, erased = _without(lines, ink, least)
    main, fine, parallel = largest(rest), all(line.fine for line in lines), not all(_places(lines))
    if not main.any() or (size := max(main[bounds(main)].shape)) < c.SMALLEST_FIGURE_PIXELS:
        return lines if fine and parallel and len(lines) > 1 else []  # Empty ruled paper; or a bar, a cross, a T.
    if fine and size < min(line.length for line in lines) / 2 and not edges_touched(rest):
        return lines
    # The rest of a cropped letter is joined to its strokes: at their tips, as in M, or out to the edges, as in B.
    gaps = [
        np.array([part.start, n - part.stop]) < c.TIP * n + 2 for part, n in zip(bounds(main), ink.shape, strict=True)
    ]
    at_tip, reaches_out = parallel and gaps[not lines[0].down].any(), not fine and np.sum(gaps) > 1
    if stands_alone(rest, erased) and not ((at_tip or reaches_out) and (dilate(main, 3) & erased).any()):
        return lines
    # A line in another ink is no stroke, but the hairlines of a small printed letter look paler too.
    pen = ink_strength(ink * rest, least)
    paler = [line.strength < c.PALER * pen and (line.fine or not reaches_out) for line in lines]
    return [
        line for line, pale in zip(lines, paler, strict=True) if pale or (line.fine and pen < c.PALER * line.strength)
    ]


def _box_sides(lines: list[_Line], ink: Levels, least: float) -> list[_Line]:
    """Of the lines that span the ink, those that box a figure in, or else reach far beyond it at both ends."""
    places, longest = _places(lines), max(line.length for line in lines)

    def is_outermost(line: _Line) -> bool:
        return min(line.place - min(places[line.down]), max(places[line.down]) - line.place) <= line.thickness

    outermost = filter(is_outermost, lines)
    is_box = all(places) and all(np.ptp(places[not line.down]) > c.LINE_SPAN * line.length for line in outermost)
    if is_box:  # With any lines that divide it.
        lines = [line for line in lines if is_outermost(line) or line.length > np.ptp(places[not line.down])]
    else:
        lines = [line for line in lines if line.length > c.LINE_SPAN * longest and line.fine]
    if not lines:
        return []
    rest, erased = _without(lines, ink, least)
    if not stands_alone(rest, erased):
        return []
    size, spans = max(rest[bounds(largest(rest))].shape), bounds(rest)[::-1]
    if is_box:
        return lines if size > c.BOXED_SIZE * longest / max(1, len(lines) / 2 - 1) else []
    overhangs = (min(spans[line.down].start - line.start, line.stop - spans[line.down].stop) for line in lines)
    return [line for line, overhang in zip(lines, overhangs, strict=True) if overhang > c.OVERHANG * size]


def _places(lines: list[_Line]) -> list[list[float]]:
    """The rows of the lines that run across, and the columns of those that run down."""
    return [[line.place for line in lines if line.down == down] for down in (False, True)]


def _explained(lines: list[_Line], shape: tuple[int, ...]) -> NDArray[np.uint16]:
    """The most ink that the lines can account for at each pixel. Where two cross, it adds up."""
    across, down = np.zeros((2, *shape), np.uint16)
    for line in lines:
        (down if line.down else across)[line.pixels] = c.DARKER * line.strength + c.FAINTEST_LEVELS
    return np.asarray(across + down)


def _without(lines: list[_Line], ink: Levels, least: float) -> tuple[Mask, Mask]:
    """The marks that lie beside the lines or are darker than they are; and the pixels of the lines."""
    explained = _explained(lines, ink.shape)
    beyond = ink > dilate(explained, c.FRINGE_PIXELS)
    least = max(least, c.PALEST_FIGURE * quantile([line.strength for line in lines]))
    marks = ink > int(max(least, c.THRESHOLD * ink_strength(ink * beyond, least)))
    marks &= ink > explained
    return marks & connected_to(dilate(marks, c.FRINGE_PIXELS), marks & beyond), explained > 0


def _find_lines(ink: Levels, least: float, in_view: Mask, spanning: Mask) -> list[_Line]:
    """The lines across and down that span most of the box round a mask."""
    inked = ink > int(max(least, c.PALEST_LINE * ink_strength(ink, least)))
    if not inked.any():
        return []
    box = bounds(spanning)
    if not edges_touched(inked) and max(inked[bounds(inked)].shape) < c.LINE_SPAN * min(ink[box].shape):
        return []
    return [*_trace(ink, inked, in_view, box[1], down=False), *_trace(ink.T, inked.T, in_view.T, box[0], down=True)]


def _trace(ink: Levels, inked: Mask, in_view: Mask, extent: slice, *, down: bool) -> Iterator[_Line]:
    """The lines that run along the rows for most of an extent, by a Hough transform of short runs of ink."""
    length = extent.stop - extent.start
    columns = np.arange(extent.start, extent.stop, -(-length // c.LINE_SAMPLES))
    sampled = padded(inked[:, columns].T, 1)[1:-1]
    samples, changes = np.divmod(np.flatnonzero(sampled[:, 1:] != sampled[:, :-1]), len(inked) + 1)
    runs = changes[1::2] - changes[::2]
    short, quorum = runs < c.THICKEST_LINE * length, c.LINE_VOTES * len(columns)
    x, y, runs = columns[samples[::2][short]], (changes[::2] + (runs - 1) / 2)[short], runs[short]
    if length < c.SHORTEST_LINE_PIXELS or len(x) < quorum:
        return
    offsets = y - _SLOPES * (x - columns.mean())
    bins = ((offsets - offsets.min()) / max(1, c.HOUGH_BIN * length)).astype(np.intp)
    width = bins.max() + 2
    votes = np.bincount((bins + width * np.arange(len(bins))[:, None]).ravel(), None, width * len(bins)).reshape(
        -1, width
    )
    votes = votes[:, :-1] + votes[:, 1:]
    best, free = votes.max(axis=0), np.ones(len(x), bool)
    for peak in np.argsort(-best, kind="stable")[: np.count_nonzero(best >= quorum)]:
        voters = free & (np.abs(bins[votes[:, peak].argmax()] - peak - 0.5) < 1)
        if np.count_nonzero(voters) < quorum:
            continue
        free &= ~voters
        # A line drawn by hand wanders: follow the running median of the nearest run in each column.
        slope, intercept = np.polyfit(x[voters], y[voters], 1)
        straight = slope * np.arange(ink.shape[1]) + intercept
        thickness = quantile(runs[voters])
        stray = y - straight[x]
        near = np.flatnonzero(voters | (np.abs(stray) <= 1 + c.WANDER * length) & (runs <= c.DARKER * thickness + 1))
        near = near[np.lexsort([np.abs(stray[near]), x[near]])]
        near = near[np.append(True, x[near[1:]] > x[near[:-1]])]
        windows = stray[near].take(np.arange(len(near))[:, None] + _WANDER_WINDOW, mode="clip")
        centre = straight + np.interp(np.arange(len(straight)), x[near], np.sort(windows)[:, c.WANDER_SAMPLES // 2])
        if line := _measure(ink, inked, in_view, centre, thickness, length, down=down):
            free &= np.abs(y - centre[x]) > thickness / 2 + 1
            yield line


def _measure(
    ink: Levels, inked: Mask, in_view: Mask, centre: NDArray[np.float64], thickness: float, length: int, *, down: bool
) -> _Line | None:
    """The line along a path, if the path is inked or out of view for most of a length."""
    reach = int(thickness / 2) + 2
    rows, columns = np.rint(centre).astype(np.intp) + np.arange(-reach, reach + 1)[:, None], np.arange(len(centre))
    inside, core = rows.clip(0, len(ink) - 1), slice(reach - 1, reach + 2)
    seen = inked[inside[core], columns].any(axis=0)
    hidden = ((rows[core] != inside[core]) | ~in_view[inside[core], columns]).any(axis=0)
    present = np.flatnonzero(seen | hidden)
    if len(present) < c.LINE_SPAN * length:
        return None
    stretch = max(np.split(present, np.flatnonzero(np.diff(present) > 2 + c.LINE_GAP * length) + 1), key=len)
    if (
        len(stretch) < max(c.LINE_SPAN * length, c.UNBROKEN * np.ptp(stretch))
        or seen[stretch].sum() < c.LINE_VOTES * length
    ):
        return None
    # Measure it where nothing else lies on it. Its peak varies as it slants across the pixels; its sum does not.
    shown = stretch[seen[stretch]]
    sums = ink[inside[:, shown], shown].sum(axis=0)
    bare = shown[sums <= c.DARKER * quantile(sums, 1 / 3)]
    strength = quantile(ink[inside[:, bare], bare].max(axis=0), c.PEAK_QUANTILE)
    thickness, start, stop = quantile(inked[inside[:, bare], bare].sum(axis=0)), int(stretch[0]), int(stretch[-1]) + 1
    own = (np.abs(rows - centre) < thickness / 2 + c.LINE_FRINGE_PIXELS) & (columns >= start - 2) & (columns < stop + 2)
    pixels = inside[own], np.nonzero(own)[1]
    runs_off = max(start, len(centre) - stop) <= c.LINE_END * len(centre)
    return _Line(
        down, pixels[::-1] if down else pixels, centre[stretch].mean(), start, stop, thickness, strength, runs_off
    )
