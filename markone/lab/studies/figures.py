"""A sweep as curves or as heat maps."""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Scale
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from markone import wording
from markone.core.arrays import Floats
from markone.lab.findings import Measure
from markone.lab.report.plots import COLOURS, GREY, INK, style
from markone.lab.studies.grid import Axis, describe, label, points_of
from markone.lab.studies.jobs import Measures
from markone.lab.studies.sweep import Sweep
from markone.plots.text import shortened

Kind = Literal["curves", "map"]

_MOST_PANELS = 12
_MOST_TICKS = 12
_MOST_LABELLED_CELLS = 120


def png(figure: Figure) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=150, metadata={"Software": None})
    return content.getvalue()


def draw_sweep(sweep: Sweep, results: Sequence[Measures], kind: Kind | None = None) -> bytes:
    """A PNG: curves over the first key, or heat maps over the first two, which is usual where there are two."""
    names = sweep.shown(results[0])
    setup = sweep.setup
    footer = f"{wording.counted(setup.machines, 'machine')} at each point, seed {setup.seed}."
    with style():
        figure = Figure(layout="constrained")
        draw = _curves if kind == "curves" or len(sweep.axes) == 1 else _maps
        left_out = draw(figure, sweep.axes, results, names)
        figure.suptitle(shortened(setup.scenario.title, 70), size=12)
        figure.supxlabel(footer + (" The CSV has more than is shown here." * left_out), size=8, color=GREY)
        return png(figure)


def _curves(figure: Figure, axes: Sequence[Axis], results: Sequence[Measures], names: Sequence[str]) -> bool:
    """Returns whether anything was left out. With one key, measures that mean the same share a panel."""
    first, others, example = axes[0], points_of(axes[1:]), results[0]
    groups: dict[str, list[tuple[str, str, int]]] = {}
    for name in names:
        for number, other in enumerate(others):
            groups.setdefault(name if other else example[name].meaning, []).append(
                (describe(other) or name, name, number)
            )
    for panel, lines in zip(_panels(figure, len(groups), (6.4, 4.2)), groups.values(), strict=False):
        x, numeric = _lay_out(panel, first)
        order = np.argsort(x)
        for place, (title, name, number) in enumerate(lines[: len(COLOURS)]):
            value, low, high = _table(results, name, (len(x), len(others)))[:, order, number]
            colour, dashes = COLOURS[place], ("-", "--", ":", "-.")[place % 4] if numeric else ""
            at = x[order] + (0 if numeric else 0.04 * (place - (min(len(lines), len(COLOURS)) - 1) / 2))
            panel.plot(at, value, "osD^v"[place % 5] + dashes, color=colour, ms=3.6, label=" " + shortened(title, 60))
            if numeric:
                panel.fill_between(at, low, high, color=colour, alpha=0.16, lw=0)
            else:
                panel.vlines(at, low, high, color=colour, lw=0.9)
        measure = example[lines[0][1]]
        panel.set_ylabel(textwrap.fill(f"{shortened(measure.meaning, 110)} (95% interval)", 45))
        panel.set_title(shortened(lines[0][1], 60) if len(axes) > 1 else "", size=9.5)
        panel.grid(axis="y")
        panel.legend(fontsize=8, frameon=True, framealpha=1)
        least, most = _span(results, names, measure)
        panel.set_ylim(least - 0.04 * (most - least), most + 0.04 * (most - least))
        _in_units(panel.yaxis, measure)
    return len(groups) > _MOST_PANELS or any(len(lines) > len(COLOURS) for lines in groups.values())


def _maps(figure: Figure, axes: Sequence[Axis], results: Sequence[Measures], names: Sequence[str]) -> bool:
    """Returns whether anything was left out."""
    across, up, others = axes[0], axes[1], points_of(axes[2:])
    wanted = [(name, number) for name in names for number in range(len(others))]
    for panel, (name, number) in zip(_panels(figure, len(wanted), (6, 4.2)), wanted, strict=False):
        cells = _table(results, name, (len(across.values), len(up.values), len(others)))[0, :, :, number]
        measure = results[0][name]
        low, high = _span(results, names, measure)
        image = panel.imshow(cells.T, "Blues", origin="lower", aspect="auto", vmin=low, vmax=high)
        bar = figure.colorbar(image, ax=panel, label=textwrap.fill(shortened(measure.meaning, 110), 45))
        _in_units(bar.ax.yaxis, measure)
        _name_places(panel.xaxis, across)
        _name_places(panel.yaxis, up)
        panel.set_title(
            "\n".join(filter(None, (shortened(name, 60), shortened(describe(others[number]), 60)))), size=9.5
        )
        if cells.size <= _MOST_LABELLED_CELLS and len(cells) <= _MOST_TICKS:
            for (x, y), value in np.ndenumerate(cells):
                text = "" if math.isnan(value) else wording.number(float(value), measure.unit)
                ink = "white" if value - low > 0.55 * (high - low) else INK
                panel.text(x, y, text, ha="center", va="center", size=8 if len(cells) < 9 else 6, color=ink)
    return len(wanted) > _MOST_PANELS


def _panels(figure: Figure, count: int, inches: tuple[float, float]) -> list[Axes]:
    count = min(count, _MOST_PANELS)
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    figure.set_size_inches(inches[0] * columns, inches[1] * rows + 0.4)
    return [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def _table(results: Sequence[Measures], name: str, shape: tuple[int, ...]) -> Floats:
    """[value, low and high; *shape], with NaN where a point did not measure it."""
    rows = [
        (each.value, *(each.interval or (each.value,) * 2)) if (each := measures.get(name)) else (math.nan,) * 3
        for measures in results
    ]
    return np.array(rows, float).T.reshape(3, *shape)


def _span(results: Sequence[Measures], names: Sequence[str], like: Measure) -> tuple[float, float]:
    """One scale for all the plotted measures that mean the same."""
    alike = [name for name in names if results[0][name].meaning == like.meaning]
    values = [_table(results, name, (len(results),)) for name in alike]
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if low < high:
        return low, high
    return (0, 1) if like.unit == "share" else (low - 1, high + 1)


def _lay_out(panel: Axes, axis: Axis) -> tuple[Floats, bool]:
    """Where each value stands along x, and whether that is by its size."""
    if not all(type(value) in (int, float) and math.isfinite(value) for value in axis.values):
        _name_places(panel.xaxis, axis)
        panel.set_xlim(-0.5, len(axis.values) - 0.5)
        return np.arange(len(axis.values), dtype=float), False
    panel.set(xlabel=shortened(axis.key, 60), xscale="log" if axis.log else "linear")
    panel.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.3g}" if axis.log else f"{value:g}"))
    if axis.log:
        panel.set_xticks(axis.values[:: -(-len(axis.values) // _MOST_TICKS)])
        panel.xaxis.set_minor_locator(NullLocator())
    elif all(type(value) is int for value in axis.values):
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    return np.array(axis.values, float), True


def _name_places(scale: Scale, axis: Axis) -> None:
    places = range(0, len(axis.values), -(-len(axis.values) // _MOST_TICKS))
    scale.set_ticks(places, [_tick(axis.values[place]) for place in places])
    scale.set_label_text(shortened(axis.key, 60))


def _tick(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) and math.isfinite(value) else shortened(label(value), 20)


def _in_units(scale: Scale, measure: Measure) -> None:
    if measure.unit == "share":
        scale.set_major_formatter(FuncFormatter(lambda value, _: f"{round(100 * value, 9):g}%"))
