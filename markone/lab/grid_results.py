"""The measures at every point of a grid of settings, and their tables and plots, for `[vary]` and `sweep` alike."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from markone.core.streams import member_seeds
from markone.files.csv_writing import csv_text
from markone.lab.findings import Measure, ReportTable
from markone.lab.grid import GridAxis, describe, json_value, points_of, typed_value
from markone.plots.data import Curve, HeatMap, Plot
from markone.wording import capitalised

MOST_TABULATED = 100


@dataclass(frozen=True)
class GridResults:
    """A measure may be missing at some points, as the passes to a criterion are where no machine meets it."""

    axes: Sequence[GridAxis]
    results: Sequence[Mapping[str, Measure]]
    """For each of `points`."""
    shown: Sequence[str]
    """The measures to plot and tabulate. Each is in some point's results."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """What to call each variant, by its name."""

    @cached_property
    def points(self) -> list[dict[str, Any]]:
        """The settings at each point."""
        return points_of(self.axes)

    def csv(self) -> str:
        """Return a row for each measure at each point."""
        rows = (
            [*map(typed_value, point.values()), name, *_numbers(each.value, *each.interval or ()), each.unit]
            for point, measures in zip(self.points, self.results, strict=True)
            for name, each in measures.items()
        )
        return csv_text([*(axis.key for axis in self.axes), "measure", "value", "low", "high", "unit"], rows)

    def document(self) -> list[dict[str, Any]]:
        """Return each point's settings and measures as plain data."""
        return [
            {
                "settings": {key: json_value(value) for key, value in point.items()},
                "measures": {name: {"value": each.value, "interval": each.interval} for name, each in measures.items()},
            }
            for point, measures in zip(self.points, self.results, strict=True)
        ]

    def machine_rows(self, seed: int) -> list[dict[str, Any]]:
        """Return a row for each machine of each variant at each point, where the measures have their machines."""
        measured: dict[str, dict[str, Measure]] = {}
        for point, measures in zip(self.points, self.results, strict=True):
            for name, each in measures.items():
                variant, _, column = name.partition(".")
                if variant in self.headings and each.by_machine is not None:
                    measured.setdefault(f"{variant}[{', '.join(map(typed_value, point.values()))}]", {})[column] = each
        return rows_by_machine(measured, seed)

    def table(self, *, intervals: bool = True) -> ReportTable:
        """Return the shown measures at the first `MOST_TABULATED` points."""

        def text(measure: Measure | None) -> str:
            return (measure if intervals else replace(measure, interval=None)).text if measure else ""

        rows = [
            [*map(typed_value, point.values()), *(text(found.get(name)) for name in self.shown)]
            for point, found in zip(self.points[:MOST_TABULATED], self.results, strict=False)
        ]
        caption = "Brackets hold 95% intervals. sweep.csv has every measure at every point."
        return ReportTable("At each setting", [*(axis.key for axis in self.axes), *self.shown], rows, caption)

    def curve_plots(self) -> list[Plot]:
        """Return a plot for each measure over the first key, with a curve for each setting of the later keys.

        With a single key, measures of the same meaning share a plot.
        """
        first, others, single = self.axes[0], points_of(self.axes[1:]), len(self.axes) == 1
        x = first.values if first.is_numeric else range(len(first.values))
        groups: dict[str, list[str]] = {}
        for name in self.shown:
            groups.setdefault(self._example(name).meaning if single else name, []).append(name)
        plots = []
        for group in groups.values():
            curves = []
            for name in group:
                for at, other in enumerate(others):
                    line = zip(x, self.results[at :: len(others)], strict=True)
                    if found := {place: measures[name] for place, measures in line if name in measures}:
                        title = ", at ".join(filter(None, (f"{name} by {first.key}", describe(other))))
                        points = [found[place] for place in sorted(found)]
                        curves.append(
                            curve_of(title, sorted(found), points, describe(other) or self._series(name, group))
                        )
            example = self._example(group[0])
            meaning = capitalised(example.meaning)
            plot = Plot(
                f"{meaning}, as one setting varies" if single else group[0],
                first.label or first.key,
                meaning,
                curves,
                caption=f"Each point is a whole run, with {first.key} at that value.",
                log_x=first.log,
                y_range=self._shared_range(group[0], intervals=True),
                y_unit=example.unit,
                x_names=() if first.is_numeric else _tick_names(first),
            )
            plots.append(plot)
        return plots

    def heat_maps(self) -> list[HeatMap]:
        """Return a heat map for each measure and each setting of the keys after the first two."""
        across, up, others = self.axes[0], self.axes[1], points_of(self.axes[2:])
        labels = across.key, up.key, _tick_names(across), _tick_names(up)
        maps = []
        for name in self.shown:
            values = np.array([found[name].value if name in found else math.nan for found in self.results])
            values = values.reshape(len(across.values), len(up.values), len(others))
            example, scale = self._example(name), self._shared_range(name, intervals=False)
            for at, other in enumerate(others):
                title = f"{name}, at {describe(other)}" if other else name
                maps.append(HeatMap(title, *labels, values[:, :, at], example.meaning, scale, example.unit))
        return maps

    def _example(self, name: str) -> Measure:
        return next(measures[name] for measures in self.results if name in measures)

    def _series(self, name: str, group: Sequence[str]) -> str:
        """The variant's heading, where that tells the measure from the others of its plot."""
        variants = [each.partition(".")[0] for each in group]
        return self.headings.get(name.partition(".")[0], name) if len(set(variants)) == len(variants) else name

    def _shared_range(self, name: str, *, intervals: bool) -> tuple[float, float]:
        """One scale for all the shown measures that have the meaning of this one."""
        example = self._example(name)
        alike = [other for other in self.shown if self._example(other).meaning == example.meaning]
        measures = [found[other] for found in self.results for other in alike if other in found]
        values = [end for each in measures for end in (each.interval if intervals and each.interval else [each.value])]
        if intervals:  # The spread of the machines is drawn too.
            spreads = (each.by_machine for each in measures if each.by_machine is not None and not each.counts_machines)
            values += [float(end(spread)) for spread in spreads for end in (np.nanmin, np.nanmax)]
        low, high = min(values), max(values)
        if low < high:
            return low, high
        return (0, 1) if example.unit == "share" else (low - 1, high + 1)


def rows_by_machine(measured: Mapping[str, Mapping[str, Measure]], seed: int) -> list[dict[str, Any]]:
    """Return the rows of machines.csv, given each variant's measures by the text of the column `variant`."""
    blank = dict.fromkeys(name for measures in measured.values() for name in measures)
    rows = []
    for variant, measures in measured.items():
        values = np.stack([np.asarray(each.by_machine) for each in measures.values()], axis=1)
        seeds = member_seeds(seed, 0, len(values)).tolist()
        for number, row in enumerate(np.where(np.isnan(values), np.array(None), values).tolist()):
            which = {"variant": variant, "machine": number, "seed": seeds[number]}
            rows.append(which | blank | dict(zip(measures, row, strict=True)))
    return rows


def curve_of(name: str, x: Sequence[float], points: Sequence[Measure], series: str = "") -> Curve:
    """Return the curve through these measures. It has each machine's own too, if their spread means something."""
    low, high = zip(*(point.interval or (point.value, point.value) for point in points), strict=True)
    curve = Curve.of(name, x, [point.value for point in points], low, high, series=series)
    each = [point.by_machine for point in points if point.by_machine is not None and not point.counts_machines]
    if len(each) < len(points) or len({len(values) for values in each}) > 1 or np.isnan(each).any():
        return curve
    return replace(curve, by_machine=np.stack(each, axis=1))


def _tick_names(axis: GridAxis) -> list[str]:
    return [
        f"{value:.4g}" if isinstance(value, float) and value != math.inf else typed_value(value)
        for value in axis.values
    ]


def _numbers(value: float, low: float | None = None, high: float | None = None) -> list[str]:
    """To ten digits, which are the same on every computer."""
    return ["" if number is None else f"{number:.10g}" for number in (value, low, high)]
