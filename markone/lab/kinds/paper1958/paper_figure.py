"""A figure of the 1958 paper: printed points, the equation and simulated machines, on one plot and compared.

Each panel P measures the worst gaps `P.equation_to_print`, `P.machines_to_print` and `P.machines_to_equation`. So does
each of its series S, as `P.S.equation_to_print` and so on, with the simulated value at each x as `P.S.machines_at_X`.
`P.equation_misses` and `P.S.equation_misses` count the printed points that the equation misses by more than their own
reading error.
"""

import hashlib
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Generic, Self, TypeVar

import numpy as np
from pydantic import Field, model_validator

from markone.core.arrays import Floats, Ints, Seeds
from markone.core.streams import member_seeds
from markone.errors import InputError, suggestion
from markone.files.toml import Table
from markone.lab.claims import Claim, Name
from markone.lab.conditions import Conditions
from markone.lab.findings import Findings, Measure, ReportTable
from markone.lab.scenario import Scenario
from markone.lab.scoring import mean_interval
from markone.plots.data import Curve, Plot, Role
from markone.spec.loading import Spec, load_spec
from markone.wording import number

_CREDIT = "The printed points are read from the scan by an AI model. Their low and high are the reading error."
_WITHOUT_MACHINES = re.compile(r"^(limit|misprint)_[^.]*$|\.(equation_to_print|equation_misses|print_doubling)$")
"""The metrics that compare the print with an equation or with itself."""
_WORDS: dict[Role, str] = {"printed": "printed", "equation": "equation", "simulated": "machines"}

Share = Annotated[float, Field(ge=0, le=1)]
Chance = Annotated[float, Field(ge=1e-6, lt=1)]


class Series(Table):
    """One curve of a figure. Each kind of figure adds the curve's parameters."""

    name: Name
    x: list[float] = Field(default=[], max_length=200)
    printed: list[Share] = Field(default=[])
    """What the printed curve shows at each x."""
    reading_error: Share = 0

    @property
    def label(self) -> str:
        """Made from the parameters, so that it stays true when they are changed."""
        return self.name

    @model_validator(mode="after")
    def _has_a_reading_for_each_x(self) -> Self:
        if len(self.x) != len(self.printed):
            raise ValueError(f"x has {len(self.x)} values but printed has {len(self.printed)}")
        return self


class SimulationPlan(Table):
    """An item of a panel's `simulate`: the series and the values of x at which machines are run."""

    series: list[str] = Field(default=[])
    """Every series of the panel, if none is named."""
    x: list[float] = Field(min_length=1, max_length=200)
    one_machine_in: int = Field(default=1, ge=1)
    """Large machines are slow and vary little, so only one in so many of the run's machines need be run."""

    @property
    def xs(self) -> list[float]:
        """The distinct values of x, ascending."""
        return sorted(set(self.x))

    def machines(self, asked: int) -> int:
        """Return how many machines to run, of the number `asked`."""
        return -(-asked // self.one_machine_in)


class PaperPanel(Table):
    """One plot. Each kind of figure adds how its machines are built."""

    name: Name
    title: str
    caption: str = ""
    series: list[str] = Field(default=[])
    """Every series of the figure, if none is named."""
    simulate: list[SimulationPlan] = Field(default=[], max_length=50)


S = TypeVar("S", bound=Series)
P = TypeVar("P", bound=PaperPanel)


@dataclass(frozen=True)
class PaperAxes:
    """The axes of a figure."""

    x_label: str
    y_label: str
    x_range: tuple[float, float]
    """The possible values of x."""
    counts: bool = False
    """Whether x is a whole number."""
    log_x: bool = False
    y_range: tuple[float, float] = (0, 1)
    chance: float | None = None


@dataclass(frozen=True)
class PrintedPoint:
    """A point read from the print, beside the value that an equation gives there."""

    series: Series
    x: float
    printed: float
    computed: float

    @property
    def gap(self) -> float:
        """How far apart the two are."""
        return round(abs(self.computed - self.printed), 12)

    @property
    def missed(self) -> bool:
        """Whether the gap is more than the point's reading error."""
        return self.gap > self.series.reading_error


@dataclass(frozen=True)
class Tally:
    """What some machines did. Each array is [machines, x]."""

    hits: Ints
    tries: Ints
    evidence: Sequence[bytes]
    """For each machine, a digest of its final values and answers; empty where nothing is learned."""


class PaperFigure(Scenario, Generic[S, P]):
    """The base of every figure's kind. A subclass gives its axes, its equation and a way to simulate."""

    spec: str = "ideal"
    series: list[S] = Field(min_length=1, max_length=50)
    panels: list[P] = Field(min_length=1, max_length=10)

    @property
    @abstractmethod
    def axes(self) -> PaperAxes:
        """The figure's axes."""

    @abstractmethod
    def equation(self, series: S, x: float) -> float | None:
        """Return the value of the paper's equation at x; None where it has no usable one."""

    @abstractmethod
    def simulate(self, panel: P, series: S, xs: Sequence[float], conditions: Conditions) -> Tally:
        """Run `conditions.machines` machines at each of the ascending `xs`."""

    def add_findings(self, findings: Findings, conditions: Conditions) -> Findings:
        """Return the findings, with whatever only this kind of figure measures or shows."""
        return findings

    def run(self, conditions: Conditions) -> Findings:
        panels = self._claimed_panels() if conditions.scope == "claims" else self.panels
        jobs = [partial(self._simulate_plan, panel, *pair) for panel in panels for pair in self.plans(panel)]
        finished = iter(conditions.run_jobs(jobs))
        evidence, plots = hashlib.sha256(), []
        measures: dict[str, Measure] = {}
        for panel in panels:
            simulated, tallies = {}, {}
            for series, plan in self.plans(panel):
                tally = next(finished)
                for digest, counts in zip(tally.evidence, np.hstack([tally.hits, tally.tries]), strict=True):
                    evidence.update(digest + counts.astype("<i8").tobytes())
                simulated[series.name] = self._curve(panel, series, "simulated", *_estimate(plan.xs, tally))
                tallies[series.name] = tally
            plots.append(self._plot(panel, simulated, conditions.machines))
            measures |= self._measures(panel, simulated, tallies)
        notes = [_CREDIT] if any(series.printed for series in self.series) else []
        findings = self.add_findings(Findings(plots, measures, evidence.digest(), notes=notes), conditions)
        return replace(findings, tables=[*self._missed_points(), *findings.tables])

    def claims_resting_on(self, key: str) -> list[Claim]:
        """A key of one panel bears on that panel alone, and only a key of the print or the equation bears on those."""
        claims, parts = super().claims_resting_on(key), key.split(".")
        if parts[0] in ("series", "classes") or key == "panels":
            return claims
        claims = [claim for claim in claims if not _WITHOUT_MACHINES.search(claim.metric)]
        if parts[0] == "panels":
            return [claim for claim in claims if claim.metric.split(".")[0] == self.panels[int(parts[1]) - 1].name]
        return claims

    def printed_points(
        self, shown: Iterable[S], equation: Callable[[S, float], float | None] | None = None
    ) -> list[PrintedPoint]:
        """Return each point of these series at which the figure's equation, or the one given, has a value."""
        return [
            PrintedPoint(series, x, printed, computed)
            for series in shown
            for x, printed in zip(series.x, series.printed, strict=True)
            if (computed := (equation or self.equation)(series, x)) is not None
        ]

    def shown(self, panel: P) -> list[S]:
        """Return the series that this panel draws."""
        return [series for series in self.series if series.name in panel.series or not panel.series]

    def plans(self, panel: P) -> list[tuple[S, SimulationPlan]]:
        """Return each series that this panel simulates, with its plan."""
        pairs = [(series, plan) for series in self.shown(panel) for plan in panel.simulate]
        return [(series, plan) for series, plan in pairs if series.name in plan.series or not plan.series]

    def _simulate_plan(self, panel: P, series: S, plan: SimulationPlan, conditions: Conditions) -> Tally:
        return self.simulate(panel, series, plan.xs, replace(conditions, machines=plan.machines(conditions.machines)))

    def _claimed_panels(self) -> list[P]:
        """The panels that claims are about, each simulating only the series and the points that those need."""
        panels = []
        for panel in self.panels:
            metrics = [claim.metric for claim in self.claims if claim.metric.split(".")[0] == panel.name]
            simulated = [metric for metric in metrics if "machines_" in metric]
            plans = []
            for series, plan in self.plans(panel):
                owners = panel.name, f"{panel.name}.{series.name}"
                whole = any(metric.rpartition(".")[0] in owners and "_at_" not in metric for metric in simulated)
                if xs := [x for x in plan.x if whole or point_metric(panel, series, x) in simulated]:
                    plans.append(plan.model_copy(update={"series": [series.name], "x": xs}))
            if metrics:
                panels.append(panel.model_copy(update={"simulate": plans}))
        return panels

    def _missed_points(self) -> list[ReportTable]:
        rows = [
            [
                each.series.label,
                f"{each.x:,.10g}",
                *(f"{y:.4f}" for y in (each.printed, each.computed, each.gap, each.series.reading_error)),
            ]
            for each in self.printed_points(self.series)
            if each.missed
        ]
        header = ("Curve", "At", "Printed", "Equation", "Gap", "Reading error")
        return [ReportTable("Printed points that the equation misses", header, rows)] if rows else []

    def _plot(self, panel: P, simulated: dict[str, Curve], machines: int) -> Plot:
        axes, shown = self.axes, self.shown(panel)
        xs = [x for series in shown for x in series.x] + [x for _, plan in self.plans(panel) for x in plan.x]
        low, high = (min(xs), max(xs)) if xs and axes.counts else axes.x_range
        grid = np.round((np.geomspace if axes.log_x else np.linspace)(low, high, 101), 6)
        curves = [curve for series in shown for curve in self._curves(panel, series, grid, simulated) if curve.x]
        caption = [panel.caption]
        if alone := [series.label for series in shown if series.name not in simulated]:
            caption.append(f"Too large to simulate, so shown without machines: {'; '.join(alone)}.")
        for series, plan in self.plans(panel):
            if plan.machines(machines) != machines:
                caption.append(f"{series.label} ran on {plan.machines(machines):,} of the {machines:,} machines.")
        levels = {} if axes.chance is None else {"chance": axes.chance}
        plot = Plot(panel.title, axes.x_label, axes.y_label, curves, " ".join(caption).strip())
        return replace(plot, log_x=axes.log_x, y_range=axes.y_range, levels=levels)

    def _curves(self, panel: P, series: S, grid: Floats, simulated: dict[str, Curve]) -> Iterator[Curve]:
        printed, error = np.array(series.printed), series.reading_error
        yield self._curve(
            panel, series, "printed", series.x, printed, *np.clip([printed - error, printed + error], 0, 1)
        )
        exact = self._exact(series, sorted({*grid.tolist(), *series.x}))
        yield self._curve(panel, series, "equation", list(exact), np.round(list(exact.values()), 12))
        if series.name in simulated:
            yield simulated[series.name]

    def _curve(self, panel: P, series: S, role: Role, x: Sequence[float] | Floats, *y: Floats) -> Curve:
        name = f"{series.label}: {_WORDS[role]}" + (f" ({panel.name})" if len(self.panels) > 1 else "")
        return Curve.of(name, x, *y, role=role, series=series.label)

    def _exact(self, series: S, xs: Sequence[float]) -> dict[float, float]:
        return {x: value for x in xs if (value := self.equation(series, x)) is not None}

    def _measures(self, panel: P, simulated: dict[str, Curve], tallies: dict[str, Tally]) -> dict[str, Measure]:
        measures: dict[str, Measure] = {}
        if points := self.printed_points(self.shown(panel)):
            measures[f"{panel.name}.equation_misses"] = count_misses(points, "the equation")
        for series in self.shown(panel):
            if points := self.printed_points([series]):
                measures[f"{panel.name}.{series.name}.equation_misses"] = count_misses(points, "the equation")
            printed, curve = dict(zip(series.x, series.printed, strict=True)), simulated.get(series.name)
            own = {"equation_to_print": worst_gap(self._exact(series, series.x), printed, "the equation", "the print")}
            if curve:
                found = dict(zip(curve.x, curve.mean, strict=True))
                own["machines_to_print"] = worst_gap(found, printed, "the machines", "the print")
                own["machines_to_equation"] = worst_gap(
                    found, self._exact(series, curve.x), "the machines", "the equation"
                )
            for name, gap in own.items():
                if gap:
                    measures[f"{panel.name}.{series.name}.{name}"] = gap
                    worst = measures.get(f"{panel.name}.{name}", gap)
                    measures[f"{panel.name}.{name}"] = max(worst, gap, key=lambda each: each.value)
            if curve:
                columns = curve.x, curve.mean, curve.low, curve.high, _shares_by_machine(tallies[series.name])
                for x, mean, low, high, shares in zip(*columns, strict=True):
                    meaning = f"what the machines give for {series.label}, at {x:,.10g}"
                    measures[point_metric(panel, series, x)] = Measure(mean, meaning, (low, high), by_machine=shares)
        return measures

    @model_validator(mode="after")
    def _check_series_and_panels(self) -> Self:
        for key, tables in (("series", self.series), ("panels", self.panels)):
            if len({table.name for table in tables}) < len(tables):
                raise ValueError(f"two of the {key} have the same name")
        for series in self.series:
            self._check_x(series.x, f"the series {series.name!r}")
        for panel in self.panels:
            _check_names(panel.series, [series.name for series in self.series], panel)
            if len({series.label for series in self.shown(panel)}) < len(self.shown(panel)):
                raise ValueError(f"two series of the panel {panel.name!r} have the same parameters")
            for plan in panel.simulate:
                _check_names(plan.series, [series.name for series in self.shown(panel)], panel)
                self._check_x(plan.x, f"the panel {panel.name!r}")
            if len({series.name for series, _ in self.plans(panel)}) < len(self.plans(panel)):
                raise ValueError(f"the panel {panel.name!r} simulates a series twice")
        return self

    def _check_x(self, xs: Sequence[float], owner: str) -> None:
        low, high = self.axes.x_range
        for x in xs:
            if not low <= x <= high or (self.axes.counts and not x.is_integer()):
                kind = "a whole number " if self.axes.counts else ""
                raise ValueError(f"in {owner}, x cannot be {x:g}: it must be {kind}from {low:,.10g} to {high:,.10g}")


class IdealFigure(PaperFigure[S, P], Generic[S, P]):
    """A figure about the paper's own flawless perceptron, which takes nothing from the spec."""

    @abstractmethod
    def tally(self, panel: P, series: S, xs: Sequence[float], seeds: Seeds) -> Tally:
        """Run one machine, whose seed is the only one in `seeds`, at each of the ascending `xs`."""

    def simulate(self, panel: P, series: S, xs: Sequence[float], conditions: Conditions) -> Tally:
        tallies = []
        for seeds in member_seeds(conditions.seed, 0, conditions.machines)[:, None]:
            tallies.append(self.tally(panel, series, xs, seeds))
            conditions.progress(len(tallies), conditions.machines)
        hits, tries = np.vstack([each.hits for each in tallies]), np.vstack([each.tries for each in tallies])
        return Tally(hits, tries, [each.evidence[0] for each in tallies])

    def specs(self, conditions: Conditions) -> list[Spec]:
        """Refuse a spec that would be ignored. A record's was accepted when it was made."""
        if self._stored:
            return []
        ideal = load_spec("ideal").entries
        if changed := [key for key, entry in conditions.spec.entries.items() if entry.value != ideal[key].value]:
            raise InputError(
                f"this figure runs the paper's flawless machines and not the Mark I, so it cannot honour {changed[0]} "
                f"of the spec {conditions.spec.name!r}; keep the spec 'ideal', and change the scenario's own keys"
            )
        return []


def worst_gap(one: dict[float, float], other: dict[float, float], first: str, second: str) -> Measure | None:
    """Return the greatest difference between two curves at any x that both have. `first` and `second` name them."""
    gaps = [abs(value - other[x]) for x, value in one.items() if x in other]
    return Measure(round(max(gaps), 12), f"worst gap between {first} and {second}") if gaps else None


def count_misses(points: Sequence[PrintedPoint], equation: str) -> Measure:
    """Return how many of the points are missed. `equation` names what misses them."""
    worst = max(point.gap for point in points)
    meaning = f"printed points, of {len(points)}, that {equation} misses by more than their reading error"
    return Measure(sum(point.missed for point in points), f"{meaning}; the worst gap is {number(worst)}")


def point_metric(panel: PaperPanel, series: Series, x: float) -> str:
    """Return the name of the measure that holds what the machines give at one point."""
    return f"{panel.name}.{series.name}.machines_at_{x:.10g}"


def _shares_by_machine(tally: Tally) -> Floats:
    """[x, machines], for each x that was tried; NaN for a machine that had no try there."""
    shares = np.divide(tally.hits, tally.tries, out=np.full(tally.hits.shape, np.nan), where=tally.tries > 0)
    tried: Floats = shares.T[tally.tries.any(axis=0)]
    return tried


def _check_names(names: Sequence[str], known: Sequence[str], panel: PaperPanel) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"the panel {panel.name!r} has no series {name!r}; {suggestion(name, known)}")


def _estimate(xs: Sequence[float], tally: Tally) -> tuple[Floats, Floats, Floats, Floats]:
    """(x, share, low, high): all hits over all tries, with the interval of a ratio. An x never tried is left out."""
    tried = tally.tries.any(axis=0)
    hits, tries = tally.hits[:, tried], tally.tries[:, tried]
    share = hits.sum(axis=0) / tries.sum(axis=0)
    _, low, high = mean_interval(share + (hits - share * tries) / tries.mean(axis=0), 0, 1)
    return np.array(xs)[tried], share, np.clip(low, 0, share), np.clip(high, share, 1)
