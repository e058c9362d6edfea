"""A sweep: one scenario, run at every point of a grid of settings."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

from markone.errors import InputError, suggestion
from markone.files.toml import read_toml
from markone.lab.conditions import InputCache
from markone.lab.findings import Findings
from markone.lab.grid import GridAxis, check_size, describe, parse_axes, points_of
from markone.lab.grid_results import GridResults
from markone.lab.kinds import scenario_from_document
from markone.lab.kinds.standard.experiment import StandardScenario
from markone.lab.runs import Outcome, perform
from markone.lab.setups import Setup, find_scenario, setup_from_options
from markone.lab.studies.jobs import Runner, StageProgress, no_progress
from markone.lab.studies.journal import Measures, fingerprint
from markone.plots.data import HeatMap, Plot, PlotGrid
from markone.spec.options import Options
from markone.wording import counted

_USUAL_PLOTTED = 4
_MOST_PLOTS = 12
_MOST_CURVES = 10
_MOST_CELLS_KEPT = 200_000_000
_MOST_MACHINES_KEPT = 100_000
"""Over all the points. Beyond it, only the measures of each point's ensemble are kept."""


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
    _inputs: InputCache = field(default_factory=lambda: InputCache(None), init=False, compare=False, repr=False)

    @cached_property
    def points(self) -> list[dict[str, Any]]:
        """The settings at each point."""
        return points_of(self.axes)

    def check(self, progress: StageProgress = no_progress) -> tuple[str, list[str]]:
        """Return the sweep's fingerprint, and notes for the user. Raises `InputError` if any point is impossible."""
        if self.variants and not isinstance(self.setup.scenario, StandardScenario):
            raise InputError(f"{self.setup.name} has no variants")
        notes = []
        timed: dict[str, None] = {}
        self.setup.check("measures", self.variants or None)  # Caches the cards that the points share.

        def setups() -> Iterator[Setup]:
            for number in range(len(self.points)):
                setup, reasons = self._at(number)
                timed.update(dict.fromkeys(reasons))
                self._keep_inputs(setup)
                progress("Checking", number + 1, len(self.points))
                yield setup

        work = fingerprint(setups(), "sweep", sorted(self.variants))
        if not self.whole_setup:
            notes.append(
                f"The points' cards have over {_MOST_CELLS_KEPT:,} cells, so there will be no report or record."
            )
        if timed:
            notes.append(f"Using the event engine where time matters, with {', '.join(timed)}.")
        return work, [*self.setup.inputs.notes, *notes]

    def run(self, runner: Runner) -> list[Measures]:
        """The measures at each point."""
        results: dict[int, Measures] = {}
        function = partial(_measure, variants=self.variants or None, by_machine=self._keeps_machines)
        for number, measures in runner.as_done("Sweeping", function, len(self.points), lambda at: self._at(at)[0]):
            if not results:
                self.shown(measures)
            results[number] = measures
        return [results[number] for number in range(len(self.points))]

    def shown(self, measured: Collection[str]) -> list[str]:
        """The measures to plot and print: those asked for, or each variant's accuracy, or what the claims test."""
        for name in self.plotted:
            if name not in measured and "passes_to_criterion" not in name:  # That is missing where none met it.
                near = [known for known in measured if known.endswith(f".{name}")]
                raise InputError(f"there is no measure {name!r}; {suggestion(name, near or measured)}")
        accuracies = [name for name in measured if name.endswith(".accuracy")]
        claimed = [claim.metric for claim in self.setup.scenario.claims if claim.metric in measured]
        return list(dict.fromkeys(self.plotted or (accuracies or claimed or list(measured))[:_USUAL_PLOTTED]))

    def gathered(self, results: Sequence[Measures]) -> GridResults:
        """The results, ready for their tables and plots."""
        measured = dict.fromkeys(name for measures in results for name in measures)
        shown = [name for name in self.shown(measured) if name in measured] or list(measured)[:1]
        scenario = self.setup.scenario
        return GridResults(
            self.axes, results, shown, scenario.headings if isinstance(scenario, StandardScenario) else {}
        )

    def outcome(self, results: Sequence[Measures]) -> Outcome:
        """The results as a run has them, for its report and record. The checksum is that of sweep.csv."""
        grid = self.gathered(results)
        whole, table, notes = grid.curve_plots(), grid.csv(), list(self.setup.inputs.notes)
        plots = [replace(plot, curves=plot.curves[:_MOST_CURVES]) for plot in whole[:_MOST_PLOTS]]
        if self.setup.scenario.claims:
            notes.append("A sweep judges no claims; `markone run` with --set judges them at one point.")
        if not self._keeps_machines:
            notes.append(f"machines.csv is empty, since the points have over {_MOST_MACHINES_KEPT:,} machines in all.")
        machines = grid.machine_rows(self.setup.seed)
        findings = Findings(
            plots, {}, table.encode(), tables=[grid.table()], notes=notes, machines=machines, grid_csv=table
        )
        return Outcome(findings, [])

    @property
    def whole_setup(self) -> Setup | None:
        """After `check`: `setup` with the inputs of every point, as a record needs them; None if they are too large."""
        return replace(self.setup, inputs=self._inputs) if self._cells_kept() <= _MOST_CELLS_KEPT else None

    def document(self) -> dict[str, Any]:
        """What a record stores besides `whole_setup`."""
        return {"axes": [asdict(axis) for axis in self.axes], "variants": self.variants, "plotted": self.plotted}

    @classmethod
    def from_document(cls, setup: Setup, document: Mapping[str, Any]) -> "Sweep":
        """The sweep of a record. Raises `InputError` if it has too many points."""
        axes = [GridAxis(**axis) for axis in document["axes"]]
        check_size(math.prod(len(axis.values) for axis in axes))
        return cls(setup, axes, document["variants"], document["plotted"])

    def plots(self, results: Sequence[Measures], kind: Literal["curves", "map"] | None = None) -> PlotGrid:
        """Curves over the first key, or heat maps over the first two. The default is curves only for a single key."""
        grid = self.gathered(results)
        footnote = f"{counted(self.setup.machines, 'machine')} at each point, seed {self.setup.seed}."
        plots: Sequence[Plot | HeatMap]
        if kind == "curves" or len(self.axes) == 1:
            whole = grid.curve_plots()
            plots = [
                replace(
                    plot,
                    title=plot.title if len(self.axes) > 1 else "",
                    y_label=f"{plot.y_label} (95% interval)",
                    curves=plot.curves[:_MOST_CURVES],
                )
                for plot in whole
            ]
            cut = any(len(plot.curves) > _MOST_CURVES for plot in whole)
        else:
            plots, cut = grid.heat_maps(), False
        if cut or len(plots) > _MOST_PLOTS:
            footnote += " The CSV has more than is shown here."
        return PlotGrid(self.setup.scenario.title, plots[:_MOST_PLOTS], footnote)

    @property
    def _keeps_machines(self) -> bool:
        return len(self.points) * self.setup.machines <= _MOST_MACHINES_KEPT

    def _cells_kept(self) -> int:
        return sum(deck.light.size for deck in self._inputs.decks.values())

    def _keep_inputs(self, setup: Setup) -> None:
        kept, own = self._inputs, setup.inputs
        if own.decks.keys() <= kept.decks.keys() or self._cells_kept() <= _MOST_CELLS_KEPT:
            kept.specs |= own.specs
            kept.decks |= own.decks
            kept.tables |= own.tables
            kept.notes, kept.start, kept.start_name = own.notes, own.start, own.start_name

    def _at(self, number: int) -> tuple[Setup, list[str]]:
        """One point's setup, with its cards cached so that a worker needs no file; and why it needs the clock."""
        point = self.points[number]
        try:
            setup = self.setup.with_settings(point)
            specs = setup.check("measures", self.variants or None)
        except InputError as error:
            raise InputError(f"at {describe(point)}: {str(error).removeprefix('settings: ')}") from error
        return setup, [reason for spec in specs for reason in spec.clock_reasons()]


def plan_sweep(
    scenario: str, options: Options, axes: Sequence[GridAxis], variants: Sequence[str] = (), plotted: Sequence[str] = ()
) -> tuple[Sweep, list[str]]:
    """The sweep, and remarks on the options that it leaves unused. With no axes, the scenario's `[vary]` gives one."""
    if not axes:
        vary = getattr(scenario_from_document(read_toml(path := find_scenario(scenario)), path), "vary", None)
        axes = [vary.axis] if vary else parse_axes([])
    if both := [axis.key for axis in axes if axis.key in options.settings]:
        raise InputError(f"{both[0]} is both set and varied; choose one")
    # The settings may give a possible machine only together with a point's values.
    first = {axis.key: axis.values[0] for axis in axes}
    setup = setup_from_options(scenario, replace(options, settings={**options.settings, **first}))
    return Sweep(setup, axes, variants, plotted), setup.remarks_on(variants or None)


def _measure(setup: Setup, variants: Collection[str] | None, by_machine: bool) -> Measures:
    measures = perform(setup, "measures", variants, processes=1).measures
    return {name: each if by_machine else replace(each, by_machine=None) for name, each in measures.items()}
