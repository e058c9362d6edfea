"""A sweep: one scenario, run at every point of a grid of settings."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from markone.core.arrays import Floats
from markone.errors import InputError, suggestion
from markone.files.tables import csv_text
from markone.lab.kinds.standard.experiment import StandardScenario
from markone.lab.runs import Setup, perform, setup_from_options
from markone.lab.scenario import split_settings
from markone.lab.studies.grid import GridAxis, describe, json_value, points_of, typed_value
from markone.lab.studies.jobs import Runner, StageProgress, no_progress
from markone.lab.studies.journal import Measures, fingerprint
from markone.plots.data import Curve, HeatMap, Plot, PlotGrid
from markone.spec.options import Options
from markone.wording import counted

_USUAL_PLOTTED = 4
_MOST_PLOTS = 12
_MOST_CURVES = 10


@dataclass(frozen=True)
class Sweep:
    """Every point has the same seed, and so the same wirings and card orders wherever its settings allow."""

    setup: Setup
    """At the first point."""
    axes: Sequence[GridAxis]
    variants: Sequence[str] = ()
    """Empty for all."""
    plotted: Sequence[str] = ()
    """The measures to plot; empty for the usual ones."""

    @cached_property
    def points(self) -> list[dict[str, Any]]:
        """The settings at each point."""
        return points_of(self.axes)

    def check(self, progress: StageProgress = no_progress) -> tuple[str, list[str]]:
        """Return the sweep's fingerprint, and notes for the user. Raises `InputError` if any point is impossible."""
        notes = self._overridden()
        timed: dict[str, None] = {}
        self.setup.check("measures", self.variants or None)  # Caches the cards that the points share.

        def setups() -> Iterator[Setup]:
            for number in range(len(self.points)):
                setup, reasons = self._at(number)
                timed.update(dict.fromkeys(reasons))
                progress("Checking", number + 1, len(self.points))
                yield setup

        work = fingerprint(setups(), "sweep", sorted(self.variants))
        if timed:
            notes.append(f"Using the event engine where time matters, with {', '.join(timed)}.")
        return work, [*self.setup.inputs.notes, *notes]

    def run(self, runner: Runner) -> list[Measures]:
        """The measures at each point."""
        results: dict[int, Measures] = {}
        function = partial(_measure, variants=self.variants or None)
        for number, measures in runner.as_done("Sweeping", function, len(self.points), lambda at: self._at(at)[0]):
            if not results:
                self.shown(measures)
            results[number] = measures
        return [results[number] for number in range(len(self.points))]

    def shown(self, measured: Collection[str]) -> list[str]:
        """The measures to plot and print: those asked for, or each variant's accuracy, or what the claims test."""
        for name in self.plotted:
            if name not in measured:
                near = [known for known in measured if known.endswith(f".{name}")]
                raise InputError(f"there is no measure {name!r}; {suggestion(name, near or measured)}")
        accuracies = [name for name in measured if name.endswith(".accuracy")]
        claimed = [claim.metric for claim in self.setup.scenario.claims if claim.metric in measured]
        return list(dict.fromkeys(self.plotted or (accuracies or claimed or list(measured))[:_USUAL_PLOTTED]))

    def csv(self, results: Sequence[Measures]) -> str:
        """A row for each measure at each point."""
        rows = (
            [*map(typed_value, point.values()), name, *_numbers(each.value, *each.interval or ()), each.unit]
            for point, measures in zip(self.points, results, strict=True)
            for name, each in measures.items()
        )
        return csv_text([*(axis.key for axis in self.axes), "measure", "value", "low", "high", "unit"], rows)

    def document(self, results: Sequence[Measures]) -> list[dict[str, Any]]:
        """Each point's settings and measures as plain data."""
        return [
            {
                "settings": {key: json_value(value) for key, value in point.items()},
                "measures": {name: {"value": each.value, "interval": each.interval} for name, each in measures.items()},
            }
            for point, measures in zip(self.points, results, strict=True)
        ]

    def plots(self, results: Sequence[Measures], kind: Literal["curves", "map"] | None = None) -> PlotGrid:
        """Curves over the first key, or heat maps over the first two. The default is curves only for a single key."""
        names = self.shown(results[0])
        footnote = f"{counted(self.setup.machines, 'machine')} at each point, seed {self.setup.seed}."
        plots: Sequence[Plot | HeatMap]
        if kind == "curves" or len(self.axes) == 1:
            whole = _curve_plots(self.axes, results, names)
            plots = [replace(plot, curves=plot.curves[:_MOST_CURVES]) for plot in whole]
            cut = any(len(plot.curves) > _MOST_CURVES for plot in whole)
        else:
            plots, cut = _heat_maps(self.axes, results, names), False
        if cut or len(plots) > _MOST_PLOTS:
            footnote += " The CSV has more than is shown here."
        return PlotGrid(self.setup.scenario.title, plots[:_MOST_PLOTS], footnote)

    def _at(self, number: int) -> tuple[Setup, list[str]]:
        """One point's setup, with its cards cached so that a worker needs no file; and why it needs the clock."""
        point = self.points[number]
        try:
            setup = self.setup.with_settings(point)
            specs = setup.check("measures", self.variants or None)
        except InputError as error:
            raise InputError(f"at {describe(point)}: {str(error).removeprefix('settings: ')}") from error
        return setup, [reason for spec in specs for reason in spec.clock_reasons()]

    def _overridden(self) -> list[str]:
        """A note for each variant that overrides the user's spec or a key. Refuses a key that all of them set."""
        scenario = self.setup.scenario
        if not isinstance(scenario, StandardScenario):
            if self.variants:
                raise InputError(f"{self.setup.name} has no variants")
            return []
        chosen = [each for each in scenario.variants if each.name in self.variants or not self.variants]
        notes = [
            f"The variant {each.name!r} keeps its own spec, {each.spec}."
            for each in chosen
            if each.spec and self.setup.base.name not in (scenario.spec, each.spec)
        ]
        for key in self.setup.settings:
            keeping = [each.name for each in chosen if any(key in part for part in split_settings(each.set))]
            if keeping and len(keeping) == len(chosen):
                raise InputError(f"{key} would change nothing, since each of the variants sets it")
            notes += [f"The variant {name!r} keeps its own {key}, whatever is set." for name in keeping]
        return notes


def plan_sweep(
    scenario: str, options: Options, axes: Sequence[GridAxis], variants: Sequence[str] = (), plotted: Sequence[str] = ()
) -> tuple[Sweep, list[str]]:
    """The sweep, and remarks on the options that it leaves unused."""
    if both := [axis.key for axis in axes if axis.key in options.settings]:
        raise InputError(f"{both[0]} is both set and varied; choose one")
    # The settings may give a possible machine only together with a point's values.
    first = {axis.key: axis.values[0] for axis in axes}
    setup = setup_from_options(scenario, replace(options, settings={**options.settings, **first}))
    return Sweep(setup, axes, variants, plotted), setup.remarks


def _measure(setup: Setup, variants: Collection[str] | None) -> Measures:
    return dict(perform(setup, "measures", variants).measures)


def _curve_plots(axes: Sequence[GridAxis], results: Sequence[Measures], names: Sequence[str]) -> list[Plot]:
    """A plot for each measure, with a curve for each setting of the later keys.

    With a single key, measures of the same meaning share a plot.
    """
    first, others = axes[0], points_of(axes[1:])
    numeric = all(type(value) in (int, float) and math.isfinite(value) for value in first.values)
    x = np.array(first.values if numeric else range(len(first.values)), float)
    order = np.argsort(x)
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(name if len(axes) > 1 else results[0][name].meaning, []).append(name)
    plots = []
    for group in groups.values():
        curves = []
        for name in group:
            table = _table(results, name).reshape(3, len(x), len(others))[:, order]
            curves += [Curve.of(describe(each) or name, x[order], *table[:, :, at]) for at, each in enumerate(others)]
        example = results[0][group[0]]
        plot = Plot(
            group[0] if len(axes) > 1 else "",
            first.key,
            f"{example.meaning} (95% interval)",
            curves,
            log_x=first.log,
            y_range=_shared_range(results, names, group[0], intervals=True),
            y_unit=example.unit,
            x_names=() if numeric else _tick_names(first),
        )
        plots.append(plot)
    return plots


def _heat_maps(axes: Sequence[GridAxis], results: Sequence[Measures], names: Sequence[str]) -> list[HeatMap]:
    """A heat map for each measure and each setting of the keys after the first two."""
    across, up, others = axes[0], axes[1], points_of(axes[2:])
    labels = across.key, up.key, _tick_names(across), _tick_names(up)
    maps = []
    for name in names:
        values = _table(results, name)[0].reshape(len(across.values), len(up.values), len(others))
        example, scale = results[0][name], _shared_range(results, names, name, intervals=False)
        for at, other in enumerate(others):
            title = f"{name}, at {describe(other)}" if other else name
            maps.append(HeatMap(title, *labels, values[:, :, at], example.meaning, scale, example.unit))
    return maps


def _table(results: Sequence[Measures], name: str) -> Floats:
    """A measure's value, low and high at each point, [3, points]; NaN where it was not measured."""
    table = np.full((3, len(results)), math.nan)
    for point, measures in enumerate(results):
        if each := measures.get(name):
            table[:, point] = each.value, *(each.interval or (each.value, each.value))
    return table


def _shared_range(
    results: Sequence[Measures], names: Sequence[str], name: str, *, intervals: bool
) -> tuple[float, float]:
    """One scale for all the plotted measures that have the meaning of this one."""
    example = results[0][name]
    tables = np.array([_table(results, other) for other in names if results[0][other].meaning == example.meaning])
    values = tables if intervals else tables[:, 0]
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if low < high:
        return low, high
    return (0, 1) if example.unit == "share" else (low - 1, high + 1)


def _tick_names(axis: GridAxis) -> list[str]:
    return [
        f"{value:.4g}" if isinstance(value, float) and value != math.inf else typed_value(value)
        for value in axis.values
    ]


def _numbers(value: float, low: float | None = None, high: float | None = None) -> list[str]:
    """To ten digits, which are the same on every computer."""
    return ["" if number is None else f"{number:.10g}" for number in (value, low, high)]
