"""Measurements of a machine's parts against their limits, as the self-test makes them.

Each kind of chart is plain data. Green is what the data sheet allows, and red is at fault.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from markone.core.arrays import Floats, Ints
from markone.plots.colours import ALLOWED, BLUE, GREY, INK, RED, RULE
from markone.plots.style import DASHED, label_text, new_figure, number_ticks

_COLUMNS = 3
_MOST_NUMBERED = 6
_MOST_CURVES = 200
_MOST_WIRES = 20_000
_MANY_DOTS = 40


@dataclass(frozen=True)
class PartReadings:
    """Every part's readings, [trials, parts], with limits of the same shape. NaN is a reading that was not taken."""

    part: str
    y_label: str
    readings: Floats
    low: Floats
    high: Floats
    nominal: float
    silent: Sequence[int] = ()
    """Parts that never fire, to mark along the foot."""


@dataclass(frozen=True)
class CellMap:
    """The share of full light at which each photocell fires, [side, side]; NaN for a faulty cell."""

    firing_light: Floats
    nominal: float
    dead: Sequence[int]
    stuck: Sequence[int]


@dataclass(frozen=True)
class FanOuts:
    """The number of live wires from each cell."""

    wires: Floats
    limit: float | None


@dataclass(frozen=True)
class WireMap:
    """The cell of each wire, [wires of a unit, A-units]. Wires are numbered through this array, row by row."""

    cells: Ints
    cell_count: int
    plugged: Ints
    broken: Sequence[int]
    suspect: Sequence[int]


@dataclass(frozen=True)
class ActivityCurve:
    """The share of A-units that fire, for each share of lit cells."""

    lit: Floats
    measured: Floats
    expected: Floats
    allowance: Floats
    passed: bool


@dataclass(frozen=True)
class ShaftRuns:
    """For each run of the motors, its times in seconds and every shaft's volts, [times, motors]."""

    runs: Sequence[tuple[Floats, Floats]]
    faulty: Sequence[int]


@dataclass(frozen=True)
class PartChart:
    """One chart, with its title and the number of faults that it shows."""

    title: str
    faults: int
    data: PartReadings | CellMap | FanOuts | WireMap | ActivityCurve | ShaftRuns


def draw_parts(title: str, charts: Sequence[PartChart]) -> Figure:
    """Draw the charts in one figure, three in a row."""
    rows = math.ceil(len(charts) / _COLUMNS)
    footnote = "Green: what the data sheet allows.   Dashed: nominal.   Red: at fault."
    with new_figure(15, 3.4 * rows + 0.5, label_text(title, 600), footnote) as figure:
        grid = figure.add_gridspec(rows, _COLUMNS, hspace=0.04, wspace=0.03)
        for number, chart in enumerate(charts):
            axes = figure.add_subplot(grid[number])
            if chart.faults:
                axes.set_title(f"{chart.title}: {chart.faults} at fault", color=RED, fontweight="bold")
            else:
                axes.set_title(chart.title, color=INK, fontweight="bold")
            match chart.data:
                case PartReadings():
                    _draw_readings(axes, chart.data)
                case CellMap():
                    _draw_cells(axes, chart.data)
                case FanOuts():
                    _draw_fan_outs(axes, chart.data)
                case WireMap():
                    _draw_wires(axes, chart.data)
                case ActivityCurve():
                    _draw_activity(axes, chart.data)
                case ShaftRuns():
                    _draw_shafts(axes, chart.data)
    return figure


def _numbered(name: str, parts: Sequence[int]) -> str:
    """A legend's entry, with the parts' numbers unless there are too many to read."""
    return f"{name}: {', '.join(map(str, parts))}" if len(parts) <= _MOST_NUMBERED else name


def _add_fault_legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[1]:
        axes.legend(loc="upper left", labelcolor=RED, borderpad=0, handletextpad=0.2, labelspacing=0.1)


def _draw_readings(axes: Axes, data: PartReadings) -> None:
    readings, parts = data.readings, np.arange(data.readings.shape[1])
    edges = np.repeat(parts, 2) + np.tile([-0.5, 0.5], len(parts))
    axes.fill_between(edges, data.low.min(axis=0).repeat(2), data.high.max(axis=0).repeat(2), color=ALLOWED, lw=0)
    axes.axhline(data.nominal, color=GREY, lw=0.8, ls=DASHED)
    outside = (readings < data.low) | (readings > data.high)
    across = np.broadcast_to(parts, readings.shape)
    axes.plot(across[~outside], readings[~outside], ".", color=BLUE, ms=3 if len(parts) > _MANY_DOTS else 12)
    if outside.any():
        label = _numbered("out of tolerance", parts[outside.any(axis=0)].tolist())
        size = 3 if outside.sum() > _MANY_DOTS else 12
        axes.plot(across[outside], readings[outside], ".", color=RED, ms=size, label=label)
    axes.margins(x=0.02, y=0.25)
    if data.silent:
        foot = np.full(len(data.silent), axes.get_ylim()[0])
        axes.plot(data.silent, foot, "x", color=RED, label=_numbered("never fires", data.silent))
    _add_fault_legend(axes)
    axes.set(xlabel=data.part, ylabel=data.y_label)
    number_ticks(axes.xaxis, whole=True)


def _draw_cells(axes: Axes, data: CellMap) -> None:
    side = len(data.firing_light)
    deviations = np.abs(data.firing_light - data.nominal)
    reach = deviations.max(initial=0.05, where=np.isfinite(deviations))
    mesh = axes.pcolormesh(data.firing_light, cmap="PuOr", edgecolor=RULE, lw=10 / side)
    mesh.set_clim(data.nominal - reach, data.nominal + reach)
    axes.set(aspect=1, anchor="W", ylim=(side, 0))
    axes.figure.colorbar(mesh, axes.inset_axes((1.05, 0, 0.05, 1)), label="share of full light")
    for cells, marker, name in ((data.dead, "x", "dead"), (data.stuck, "o", "stuck")):
        if cells:
            rows, columns = np.add(np.divmod(cells, side), 0.5)
            axes.plot(columns, rows, marker, color=RED, label=_numbered(name, cells))
    if data.dead or data.stuck:
        axes.legend(loc="upper left", bbox_to_anchor=(-0.05, -0.08), labelcolor=RED, handletextpad=0.2)
    axes.locator_params(integer=True)


def _draw_fan_outs(axes: Axes, data: FanOuts) -> None:
    bins = np.arange(data.wires.min() - 0.5, data.wires.max() + 1)
    axes.hist(data.wires, bins.tolist() if len(bins) < 100 else 50, color=BLUE, rwidth=0.85)
    if data.limit is not None and data.limit < 3 * data.wires.max():
        axes.axvline(data.limit + 0.5, color=GREY, lw=1, ls=DASHED, label=f"limit, {data.limit:g}")
        axes.legend()
    axes.set(xlabel="live wires from a cell", ylabel="cells")


def _draw_wires(axes: Axes, data: WireMap) -> None:
    units, cells = data.cells.shape[1], data.cells.ravel()
    shown = data.plugged[:: len(data.plugged) // _MOST_WIRES + 1]
    axes.plot(shown % units, cells[shown], ".", color=BLUE, ms=1, alpha=0.35)
    for wires, marker, name in ((data.broken, "x", "broken"), (data.suspect, "+", "suspect")):
        if wires:
            axes.plot(np.mod(wires, units), cells[list(wires)], marker, color=RED, mew=2, label=_numbered(name, wires))
    axes.set_ylim(top=1.2 * data.cell_count)
    _add_fault_legend(axes)
    axes.set(xlabel="A-unit", ylabel="cell")


def _draw_activity(axes: Axes, data: ActivityCurve) -> None:
    low, high = (np.clip(data.expected + sign * data.allowance, 0, 1) for sign in (-1, 1))
    axes.fill_between(data.lit, low, high, color=ALLOWED, lw=0)
    axes.plot(data.lit, data.expected, color=GREY, lw=1, ls=DASHED, label="Pa, from the 1958 equation")
    axes.plot(data.lit, data.measured, "o", color=BLUE if data.passed else RED, label="measured")
    axes.set(xlabel="share of the cells lit", ylabel="share of the A-units firing", xlim=(0, 1))
    axes.legend()


def _draw_shafts(axes: Axes, data: ShaftRuns) -> None:
    for seconds, volts in data.runs:
        axes.plot(seconds, volts[:, :_MOST_CURVES], color=BLUE, lw=0.6, alpha=0.15)
        axes.plot(seconds, volts[:, list(data.faulty[:_MOST_CURVES])], color=RED, lw=1.2)
    if 0 < len(data.faulty) <= _MOST_NUMBERED:
        axes.text(0.98, 0.86, _numbered("motor", data.faulty), color=RED, ha="right", transform=axes.transAxes)
    axes.set(xlabel="seconds", ylabel="volts")
