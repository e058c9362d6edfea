"""A sweep: one scenario, run at every point of a grid of settings."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from markone.errors import InputError, suggestion
from markone.files.tables import csv_text
from markone.lab.kinds.standard.experiment import StandardScenario
from markone.lab.runs import Request, Setup
from markone.lab.scenario import split_settings
from markone.lab.studies.grid import Axis, describe, label, plain, points_of
from markone.lab.studies.jobs import Measures, Runner, Watcher, fingerprint, measure, unwatched
from markone.machine.engines import needs_events

_USUAL_PLOTTED = 4


@dataclass(frozen=True)
class Sweep:
    """Every point has the same seed, and so the same wirings and card orders wherever its settings allow."""

    setup: Setup
    """At the first point."""
    axes: Sequence[Axis]
    variants: Sequence[str] = ()
    """Empty for all."""
    plotted: Sequence[str] = ()
    """The measures to plot; empty for the usual ones."""

    @cached_property
    def points(self) -> list[dict[str, Any]]:
        return points_of(self.axes)

    def check(self, watch: Watcher = unwatched) -> tuple[str, list[str]]:
        """Refuse a sweep with any impossible point. Returns its fingerprint, and what the user should be told."""
        notes = self._overridden()
        timed: dict[str, None] = {}
        self.setup.check("measures", self.variants or None)  # Shelves the cards that the points share.

        def setups() -> Iterator[Setup]:
            for number in range(len(self.points)):
                setup, reasons = self._at(number)
                timed.update(dict.fromkeys(reasons))
                watch("Checking", number + 1, len(self.points))
                yield setup

        work = fingerprint(setups(), "sweep", sorted(self.variants))
        if timed:
            notes.append(f"Using the event engine where time matters, with {', '.join(timed)}.")
        return work, [*self.setup.inputs.notes, *notes]

    def run(self, runner: Runner) -> list[Measures]:
        """The measures at each point."""
        results: dict[int, Measures] = {}
        function = partial(measure, scope="measures", variants=self.variants or None)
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
            [*map(label, point.values()), name, *_numbers(each.value, *each.interval or ()), each.unit]
            for point, measures in zip(self.points, results, strict=True)
            for name, each in measures.items()
        )
        return csv_text([*(axis.key for axis in self.axes), "measure", "value", "low", "high", "unit"], rows)

    def document(self, results: Sequence[Measures]) -> list[dict[str, Any]]:
        return [
            {
                "settings": {key: plain(value) for key, value in point.items()},
                "measures": {name: {"value": each.value, "interval": each.interval} for name, each in measures.items()},
            }
            for point, measures in zip(self.points, results, strict=True)
        ]

    def _at(self, number: int) -> tuple[Setup, list[str]]:
        """One point's setup with its cards on the shelf, so that a worker needs no file; and why it needs events."""
        point = self.points[number]
        try:
            setup = self.setup.with_settings(point)
            specs = setup.check("measures", self.variants or None)
        except InputError as error:
            raise InputError(f"at {describe(point)}: {str(error).removeprefix('settings: ')}") from error
        return setup, [reason for spec in specs for reason in needs_events(spec)]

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
    scenario: str, request: Request, axes: Sequence[Axis], variants: Sequence[str] = (), plotted: Sequence[str] = ()
) -> tuple[Sweep, list[str]]:
    """The sweep, and remarks on the options that it leaves unused."""
    if both := [axis.key for axis in axes if axis.key in request.settings]:
        raise InputError(f"{both[0]} is both set and varied; choose one")
    # The settings alone may be no machine that can be built, so the first point's values go with them.
    first = {axis.key: axis.values[0] for axis in axes}
    setup, remarks = replace(request, settings={**request.settings, **first}).one(scenario)
    return Sweep(setup, axes, variants, plotted), remarks


def _numbers(value: float, low: float | None = None, high: float | None = None) -> list[str]:
    """To ten figures, which are the same on every computer."""
    return ["" if number is None else f"{number:.10g}" for number in (value, low, high)]
