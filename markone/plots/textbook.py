"""A picture of a textbook perceptron's result: its boundary, and its mistakes in each pass."""

import io
import warnings

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from markone.plots.text import plot_font_families, shortened
from markone.theory.points import Points
from markone.theory.separation import Separation
from markone.theory.textbook import Perceptron, Plane

_INK, _POSITIVE, _NEGATIVE, _GREY = "#22262b", "#b4451f", "#1f5f8b", "#80858b"
_LONGEST_NAME = 40


def draw(points: Points, perceptron: Perceptron, separation: Separation | None, title: str, kind: str) -> bytes:
    """The content of a file of this `kind`: png, svg or pdf."""
    with (
        mpl.rc_context({"text.parse_math": False, "font.size": 10, "font.family": plot_font_families()}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(11, 5.2), layout="constrained")
        left, right = figure.subplots(1, 2)
        figure.suptitle(title, fontsize=13, fontweight="bold", color=_INK)
        if points.inputs.shape[1] == 2:
            places = points.inputs
            _draw_plane(left, points, perceptron.best, separation)
        else:
            places = np.column_stack([perceptron.best.sums(points.inputs), np.arange(len(points.inputs)) + 1])
            left.axvline(0, color=_INK, linewidth=2, label="boundary")
            left.set(xlabel="weighted sum, with the bias", ylabel="point number")
            left.yaxis.set_major_locator(MaxNLocator(integer=True))
        _draw_points(left, places, points, perceptron.best.mistaken(points.inputs, points.positive))
        left.set_title("The pocket's boundary" if perceptron.pocket else "The boundary", loc="left")
        _draw_mistakes(right, perceptron, separation)
        for axes in (left, right):
            axes.spines[["top", "right"]].set_visible(False)
        drawn = [*left.lines, *left.collections]
        named = [artist for artist in drawn if not str(artist.get_label()).startswith("_")]
        figure.legend(handles=named, loc="outside lower left", ncols=5, frameon=False)
        content = io.BytesIO()
        figure.savefig(content, format=kind, dpi=150)
    return content.getvalue()


def _draw_plane(axes: Axes, points: Points, plane: Plane, separation: Separation | None) -> None:
    low, high = points.inputs.min(axis=0), points.inputs.max(axis=0)
    room = np.where(high > low, 0.2 * (high - low), np.maximum(1, 0.1 * abs(high)))
    (left, bottom), (right, top) = low - room, high + room
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
    sums = plane.sums(corners)
    for side, colour in ((sums, _POSITIVE), (-sums, _NEGATIVE)):
        if side.max() > 0:
            axes.fill(*_cut(corners, side)[0].T, color=colour, alpha=0.09, linewidth=0)
    crossings = _cut(corners, sums)[1]
    label = "boundary" if len(crossings) else "no boundary in view"
    axes.plot(*crossings.T, color=_INK, linewidth=2 if len(crossings) else 0, label=label)
    if separation:
        widest = _cut(corners, separation.plane.sums(corners))[1]
        axes.plot(*widest.T, color=_GREY, linewidth=1.2, linestyle="--", label="widest margin")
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
        (points.positive, _POSITIVE, "o", f"positive: {_short(points.positive_label)}"),
        (~points.positive, _NEGATIVE, "s", f"negative: {_short(points.negative_label)}"),
    ):
        x, y = places[chosen].T
        axes.scatter(x, y, size, colour, marker=marker, edgecolors="white", linewidths=0.5, label=label, zorder=3)
    if wrong.any():
        x, y = places[wrong].T
        axes.scatter(x, y, 3.5 * size, "none", edgecolors=_INK, linewidths=0.9, label="still wrong", zorder=4)


def _draw_mistakes(axes: Axes, perceptron: Perceptron, separation: Separation | None) -> None:
    errors = perceptron.errors_per_pass
    passes = np.arange(1, len(errors) + 1)
    axes.fill_between(passes, errors, color=_GREY, alpha=0.15, linewidth=0)
    few = len(errors) <= 60
    axes.plot(passes, errors, color=_INK, linewidth=1.4 if few else 0.6, marker="o" if few else "", clip_on=False)
    bound = f"the theorem allows {separation.mistake_bound:,.6g}" if separation else "no plane separates these points"
    axes.set_title(f"{perceptron.mistakes:,} mistakes; {bound}", loc="left")
    axes.set(xlabel="pass", ylabel="mistakes in the pass", ylim=(0, max(errors) * 1.15))
    axes.grid(axis="y", alpha=0.25)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))


def _short(name: str) -> str:
    words = "".join(letter if letter.isprintable() else " " for letter in name)
    return shortened(words, _LONGEST_NAME)
