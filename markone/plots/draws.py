"""A calibration's draws: where along each constant's range they fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from markone.core.arrays import Bools, Floats
from markone.plots.colours import BLUE, FADED, GREY, INK, RED
from markone.plots.style import DASHED, add_legend, new_figure, number_ticks

_COLUMNS = 5
_BINS = 6


@dataclass(frozen=True)
class SampledConstant:
    """One constant's value in every draw, and the calibration's verdict on it."""

    key: str
    values: Floats
    low: float
    high: float
    whole: bool
    log: bool
    flaw: bool
    """Whether 0 means that a flaw is absent."""
    verdict: str
    constrained: bool


def draw_constants(constants: Sequence[SampledConstant], fits: Bools) -> Figure:
    """Draw a bar chart for each constant: the share of draws that fit, along its range."""
    columns = min(_COLUMNS, len(constants))
    rows = math.ceil(len(constants) / columns)
    title = "Share of draws that give the three results, along each constant's range"
    footnote = "Dashed: all draws. A flaw's bar left of 0 is for draws without it."
    with new_figure(max(2.5 * columns, 8), 1.85 * rows + 1, title, footnote) as figure:
        for number, constant in enumerate(constants):
            axes = figure.add_subplot(rows, columns, number + 1, sharey=figure.axes[0] if number else None)
            _draw_bars(axes, constant, fits)
            axes.axhline(fits.mean(), color=INK, lw=0.7, ls=DASHED)
            axes.set_title(f"{constant.key}\n{constant.verdict}", size=8.5, color=INK if constant.constrained else GREY)
            number_ticks(axes.yaxis, "share")
            axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            axes.tick_params(labelsize=8, labelleft=number % columns == 0)
        figure.axes[0].set_ylim(0, None if fits.any() else 1)
    return figure


def draw_region(constants: Sequence[SampledConstant], learns: Bools, fits: Bools, best: int | None) -> Figure:
    """Draw every draw as a dot, over the first constant and each of the next two.

    Args:
        constants: The most constrained first.
        learns: Which draws learn the alphabet.
        fits: Which draws give all three results.
        best: The index of the best fit, if there is one.
    """
    first, others = constants[0], constants[1:3] or constants[:1]
    groups = (
        (~learns, FADED, 9, "does not learn the alphabet"),
        (learns & ~fits, BLUE, 9, "learns it, and misses another result"),
        (fits, RED, 20, "gives all three"),
    )
    footnote = "Whole numbers and absent flaws are jittered, so that each draw can be seen."
    with new_figure(max(5.5 * len(others), 9), 4.8, footnote=footnote) as figure:
        for number, second in enumerate(others, 1):
            axes = figure.add_subplot(1, len(others), number)
            x, y = _jittered(first), _jittered(second)
            for chosen, colour, size, name in groups:
                axes.scatter(x[chosen], y[chosen], size, colour, lw=0, label=f"{name} ({chosen.sum():,})")
            if best is not None:
                axes.scatter(x[best], y[best], 110, "none", edgecolors=INK, label="best fit")
            axes.set(xlabel=first.key, xscale="log" if first.log else "linear")
            axes.set(ylabel=second.key, yscale="log" if second.log else "linear")
            number_ticks(axes.xaxis, whole=first.whole)
            number_ticks(axes.yaxis, whole=second.whole)
        add_legend(figure, *axes.get_legend_handles_labels(), "upper")
    return figure


def _jittered(constant: SampledConstant) -> Floats:
    values = constant.values
    jitter = np.random.RandomState(list(constant.key.encode())).uniform(-1, 1, len(values))
    if constant.whole:
        return values + 0.3 * jitter
    return np.where((values == 0) & constant.flaw, constant.high * (0.04 * jitter - 0.06), values)


def _draw_bars(axes: Axes, constant: SampledConstant, fits: Bools) -> None:
    values, low, high = constant.values, constant.low, constant.high
    if constant.flaw:
        edges = np.linspace(-high / 4, high, 6)
        values = np.where(values == 0, -high / 8, values)
    elif constant.whole:
        edges = np.linspace(low - 0.5, high + 0.5, int(min(high - low + 1, 2 * _BINS)) + 1)
    else:
        edges = (np.geomspace if constant.log else np.linspace)(low, high, _BINS + 1)
    shares = np.histogram(values[fits], edges)[0] / np.maximum(np.histogram(values, edges)[0], 1)
    colour = RED if constant.constrained else FADED
    axes.bar(edges[:-1], shares, np.diff(edges), align="edge", color=colour, edgecolor="white", lw=0.8)
    axes.set_xscale("log" if constant.log else "linear")
    axes.xaxis.set_minor_locator(NullLocator())
    number_ticks(axes.xaxis, whole=constant.whole)
    if constant.flaw:
        axes.set_xticks([0, high / 2, high])
