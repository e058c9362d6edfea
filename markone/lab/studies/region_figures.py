"""A calibration's region in pictures."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, PercentFormatter

from markone.core.arrays import Bools, Floats
from markone.lab.report.plots import COLOURS, GREY, INK, style
from markone.lab.studies.calibration import CRITERIA, Calibration
from markone.lab.studies.figures import png
from markone.lab.studies.prior import Dimension

_FAILS, _LEARNS, _FITS = "#cfcabd", COLOURS[0], COLOURS[1]
_COLUMNS = 5
_BINS = 6


def draw_constants(calibration: Calibration) -> bytes:
    """A PNG with a panel for each constant: the share of draws that fit, along its range."""
    dimensions, fits = _by_constraint(calibration), np.array(calibration.fits)
    verdicts = {each.key: each.verdict for each in calibration.constraints}
    columns = min(_COLUMNS, len(dimensions))
    rows = -(-len(dimensions) // columns)
    with style():
        figure = Figure(figsize=(max(2.5 * columns, 8), 1.85 * rows + 1), layout="constrained")
        first = None
        for number, dimension in enumerate(dimensions):
            panel = figure.add_subplot(rows, columns, number + 1, sharey=first)
            first = first or panel
            verdict = verdicts.get(dimension.key, "no draw fits")
            found = verdict.startswith(("pinned", "leans"))
            _bars(panel, dimension, _column(calibration, dimension), fits, _FITS if found else _FAILS)
            panel.axhline(fits.mean(), color=INK, lw=0.7, ls=(0, (4, 3)))
            panel.set_title(f"{dimension.key}\n{verdict}", size=8.5, color=INK if found else GREY)
            panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            panel.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            panel.tick_params(labelsize=8, labelleft=number % columns == 0)
        figure.suptitle("Share of draws that give the three results, along each constant's range", size=12)
        figure.supxlabel("Dashed: all draws. A flaw's bar left of 0 is for draws without it.", size=8.5, color=GREY)
        return png(figure)


def draw_region(calibration: Calibration) -> bytes:
    """A PNG of every draw, over the most constrained constant and each of the next two."""
    first, *others = _by_constraint(calibration)[:3]
    fits = np.array(calibration.fits)
    learns = np.array([CRITERIA[0].holds(measures) for measures in calibration.tried])
    kinds = (
        (~learns, _FAILS, 7, "does not learn the alphabet"),
        (learns & ~fits, _LEARNS, 7, "learns it, and misses another result"),
        (fits, _FITS, 17, "gives all three"),
    )
    with style():
        figure = Figure(figsize=(max(5.5 * len(others), 9), 5), layout="constrained")
        for number, second in enumerate(others or [first]):
            panel = figure.add_subplot(1, len(others) or 1, number + 1)
            x, y = _scattered(calibration, first), _scattered(calibration, second)
            for chosen, colour, size, title in kinds:
                panel.scatter(x[chosen], y[chosen], size, colour, lw=0, label=f"{title} ({chosen.sum():,})")
            if calibration.best:
                at = calibration.best.number - 1
                panel.scatter(x[at], y[at], 110, "none", edgecolors=INK, label="best fit")
            panel.set(xlabel=first.key, ylabel=second.key)
            panel.set(xscale="log" if first.kind == "log" else "linear")
            panel.set(yscale="log" if second.kind == "log" else "linear")
            _ticks(panel.xaxis, first)
            _ticks(panel.yaxis, second)
        figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=4, markerscale=1.5)
        figure.supxlabel("Whole numbers and absent flaws are spread a little, to be seen.", size=8.5, color=GREY)
        return png(figure)


def _by_constraint(calibration: Calibration) -> list[Dimension]:
    gaps = {each.key: each.gap for each in calibration.constraints}
    return sorted(calibration.search.prior.dimensions, key=lambda each: -gaps.get(each.key, 0))


def _column(calibration: Calibration, dimension: Dimension) -> Floats:
    return np.array([draw.values[dimension.key] for draw in calibration.search.draws], float)


def _scattered(calibration: Calibration, dimension: Dimension) -> Floats:
    values = _column(calibration, dimension)
    shake = np.random.RandomState(list(dimension.key.encode())).uniform(-1, 1, len(values))
    if dimension.whole:
        return values + 0.3 * shake
    absent = (values == 0) & (dimension.kind == "flaw")
    return np.where(absent, dimension.high * (0.04 * shake - 0.06), values)


def _bars(panel: Axes, dimension: Dimension, values: Floats, fits: Bools, colour: str) -> None:
    low, high = dimension.low, dimension.high
    if dimension.kind == "flaw":
        edges = np.linspace(-high / 4, high, 6)
        values = np.where(values == 0, -high / 8, values)
    elif dimension.whole:
        edges = np.linspace(low - 0.5, high + 0.5, int(min(high - low + 1, 2 * _BINS)) + 1)
    else:
        edges = (np.geomspace if dimension.kind == "log" else np.linspace)(low, high, _BINS + 1)
    shares = np.histogram(values[fits], edges)[0] / np.maximum(np.histogram(values, edges)[0], 1)
    panel.bar(edges[:-1], shares, np.diff(edges), align="edge", color=colour, edgecolor="white", lw=0.8)
    panel.set_xscale("log" if dimension.kind == "log" else "linear")
    _ticks(panel.xaxis, dimension)
    if dimension.kind == "flaw":
        panel.set_xticks([0, high / 2, high])


def _ticks(axis: Axis, dimension: Dimension) -> None:
    log = dimension.kind == "log"
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if log else MaxNLocator(5, integer=dimension.whole))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 12):g}"))
