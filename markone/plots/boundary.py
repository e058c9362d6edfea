"""A plot of a textbook perceptron's result: its boundary, and its mistakes in each pass."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from markone.plots.colours import BLUE, GREY, INK, RED
from markone.plots.style import DASHED, add_legend, label_text, new_figure, number_ticks
from markone.theory.points import Points
from markone.theory.separation import Separation
from markone.theory.textbook import Plane
from markone.wording import counted

_LONGEST_NAME = 40


def draw_textbook(
    title: str, points: Points, plane: Plane, mistakes: Sequence[int], separation: Separation | None, *, pocket: bool
) -> Figure:
    """Draw the points with the learned boundary, and beside them the mistakes of each pass.

    Args:
        title: Of the whole figure.
        points: With two inputs they are drawn in their plane, and otherwise by their weighted sum.
        plane: The learned boundary.
        mistakes: The number in each pass.
        separation: The widest margin, or None if no plane separates the points.
        pocket: Whether `plane` is the best one seen, and not the last.
    """
    with new_figure(11, 5, label_text(title, 200)) as figure:
        left, right = figure.subplots(1, 2)
        if points.inputs.shape[1] == 2:
            places = points.inputs
            _draw_plane(left, points, plane, separation)
        else:
            places = np.column_stack([plane.sums(points.inputs), np.arange(len(points.inputs)) + 1])
            left.axvline(0, color=INK, linewidth=2, label="boundary")
            left.set(xlabel="weighted sum, with the bias", ylabel="point number")
            number_ticks(left.yaxis, whole=True)
        _draw_points(left, places, points, plane.mistaken(points.inputs, points.positive))
        left.set_title("The pocket's boundary" if pocket else "The boundary")
        _draw_mistakes(right, mistakes, separation)
        handles, labels = left.get_legend_handles_labels()
        add_legend(figure, handles, labels, "lower")
    return figure


def _draw_plane(axes: Axes, points: Points, plane: Plane, separation: Separation | None) -> None:
    low, high = points.inputs.min(axis=0), points.inputs.max(axis=0)
    room = np.where(high > low, 0.2 * (high - low), np.maximum(1, 0.1 * abs(high)))
    (left, bottom), (right, top) = low - room, high + room
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
    sums = plane.sums(corners)
    for side, colour in ((sums, RED), (-sums, BLUE)):
        if side.max() > 0:
            axes.fill(*_cut(corners, side)[0].T, color=colour, alpha=0.09, linewidth=0)
    crossings = _cut(corners, sums)[1]
    label = "boundary" if len(crossings) else "no boundary in view"
    axes.plot(*crossings.T, color=INK, linewidth=2 if len(crossings) else 0, label=label)
    if separation:
        widest = _cut(corners, separation.plane.sums(corners))[1]
        axes.plot(*widest.T, color=GREY, linewidth=1.2, linestyle=DASHED, label="widest margin")
    axes.set(xlim=(left, right), ylim=(bottom, top), xlabel=_short(points.names[0]), ylabel=_short(points.names[1]))


def _cut(corners: NDArray[np.float64], sums: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The part of a polygon where a linear sum is above zero, and the places at which its edges cross zero."""
    part, crossings = [], []
    for here, there, near, far in zip(corners, np.roll(corners, -1, 0), sums, np.roll(sums, -1), strict=True):
        if near > 0:
            part.append(here)
        if (near > 0) != (far > 0):
            crossings.append(here + (there - here) * near / (near - far))
            part.append(crossings[-1])
    return np.reshape(part, (-1, 2)), np.reshape(crossings, (-1, 2))


def _draw_points(axes: Axes, places: NDArray[np.float64], points: Points, wrong: NDArray[np.bool_]) -> None:
    size = float(np.clip(4000 / len(places), 6, 70))
    for chosen, colour, marker, label in (
        (points.positive, RED, "o", f"positive: {_short(points.positive_label)}"),
        (~points.positive, BLUE, "s", f"negative: {_short(points.negative_label)}"),
    ):
        x, y = places[chosen].T
        axes.scatter(x, y, size, colour, marker=marker, edgecolors="white", linewidths=0.5, label=label, zorder=3)
    if wrong.any():
        x, y = places[wrong].T
        axes.scatter(x, y, 3.5 * size, "none", edgecolors=INK, linewidths=0.9, label="still wrong", zorder=4)


def _draw_mistakes(axes: Axes, errors: Sequence[int], separation: Separation | None) -> None:
    passes = np.arange(1, len(errors) + 1)
    axes.fill_between(passes, errors, color=GREY, alpha=0.15, linewidth=0)
    few = len(errors) <= 60
    axes.plot(passes, errors, color=INK, linewidth=1.4 if few else 0.6, marker="o" if few else "", clip_on=False)
    bound = f"the theorem allows {separation.mistake_bound:,.6g}" if separation else "no plane separates these points"
    axes.set_title(f"{counted(sum(errors), 'mistake')}; {bound}")
    axes.set(xlabel="pass", ylabel="mistakes in the pass", ylim=(0, max(*errors, 1) * 1.15))
    axes.grid(axis="y")
    for axis in (axes.xaxis, axes.yaxis):
        number_ticks(axis, whole=True)


def _short(name: str) -> str:
    return label_text(name, _LONGEST_NAME)
