"""Figures 7 to 10: recalling the response that was forced for each of many random stimuli."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import Field, ValidationInfo, model_validator

from markone.core import streams
from markone.core.arrays import Bools, Ints, Seeds
from markone.core.plugboard import Plugboard
from markone.core.streams import Stream
from markone.lab.claims import Claim
from markone.lab.conditions import Conditions
from markone.lab.findings import Findings, ReportTable
from markone.lab.kinds.common import random_dots
from markone.lab.kinds.paper1958.paper_figure import Chance, IdealFigure, PaperAxes, PaperPanel, Series, Tally
from markone.lab.kinds.paper1958.perceptron import (
    MAX_STIMULI,
    WIRING_HEADER,
    Activity,
    Compared,
    System,
    UnitWiring,
    score_responses,
    train,
    two_disjoint_sets,
    wiring_for,
)
from markone.lab.scenario import is_stored
from markone.plots.data import Gallery
from markone.theory import learning

MAX_UNITS = 100_000
"""The most A-units that are simulated. An equation may have any number."""
STIMULI_AXIS = "n, the stimuli learned for each response"
_RECALL = "Pr, the chance of recalling rightly"
_NUMBERS_EACH = 1 << 32
_ODDS = 1 << 24


class DotsPanel(PaperPanel):
    """A panel whose machines are shown random dots."""

    side: int = Field(default=20, ge=10, le=200)
    infinite_retina: bool = False
    """The paper's own idealisation: each unit fires for each stimulus independently, so there is no wiring."""
    repeated_wires: bool = False
    """Whether a unit may have two wires from one cell, as in the Mark I."""

    def wiring(self, pa: float, inputs: int) -> UnitWiring | None:
        """Return the wiring that gives this Pa; None on an infinite retina."""
        return None if self.infinite_retina else wiring_for(pa, inputs, self.side**2)

    @model_validator(mode="after")
    def _has_one_retina(self, info: ValidationInfo) -> Self:
        if self.infinite_retina and {"side", "repeated_wires"} & self.model_fields_set and not is_stored(info):
            raise ValueError("an infinite retina has neither a side nor repeated_wires")
        return self


class RecallPanel(DotsPanel):
    """A panel of Figures 7 to 9, with the system of reinforcement that its machines use."""

    system: System = "alpha"
    compare: Compared | None = None
    """How the machines compare source sets; by default, as each series' equation does."""


class RecallSeries(Series):
    """The curve for source sets of so many units, compared by this rule."""

    rule: Compared
    effective_units: int = Field(ge=1, le=10**12)
    pa: Chance | None = None
    stimuli: int | None = Field(default=None, ge=1, le=MAX_STIMULI)
    """Of `pa` and `stimuli`, a series gives the one that is not its x."""

    @property
    def label(self) -> str:
        return f"Ne = {self.effective_units:,}" + ("" if self.pa else f", {self.rule} rule")

    def at(self, x: float) -> tuple[float, float]:
        """Return Pa and n at this x."""
        return self.pa or x, self.stimuli or x


class RecallFigure(IdealFigure[RecallSeries, RecallPanel]):
    """Two disjoint source sets of Ne units. Pr against n, or against Pa."""

    inputs: int = Field(default=10, ge=2, le=40)
    tests: int = Field(default=100, ge=1, le=500)
    """The most learned stimuli of each response that are shown again."""

    @property
    def axes(self) -> PaperAxes:
        if self.series[0].pa is None:
            return PaperAxes(
                "Pa, the share of A-units that fire", _RECALL, (0.005, 0.995), y_range=(0.4, 1), chance=0.5
            )
        return PaperAxes(STIMULI_AXIS, _RECALL, (1, 10**9), counts=True, log_x=True, y_range=(0.4, 1), chance=0.5)

    def equation(self, series: RecallSeries, x: float) -> float:
        pa, stimuli = series.at(x)
        rule = learning.recall_by_sum if series.rule == "sum" else learning.recall_by_mean
        return rule(pa, series.effective_units, stimuli)

    def tally(self, panel: RecallPanel, series: RecallSeries, xs: Sequence[float], seeds: Seeds) -> Tally:
        sets, tallies = two_disjoint_sets(series.effective_units), []
        for pa, stages in [(series.pa, xs)] if series.pa else [(x, [series.at(x)[1]]) for x in xs]:
            counts = np.repeat(np.array(stages, np.int64)[:, None], 2, axis=1)
            activity = dots_activity(seeds, panel, pa, self.inputs, sets.shape[1])
            values = train(panel.system, sets, counts, activity)
            tallies.append(
                score_responses(panel.compare or series.rule, sets, values, counts.clip(0, self.tests), activity)
            )
        hits, tries = np.hstack([each.hits for each in tallies]), np.hstack([each.tries for each in tallies])
        return Tally(hits, tries, [b"".join(each.evidence[0] for each in tallies)])

    def claims_resting_on(self, key: str) -> list[Claim]:
        """An infinite retina has no wiring."""
        unwired = {panel.name for panel in self.panels if panel.infinite_retina and key == "inputs"}
        return [claim for claim in super().claims_resting_on(key) if claim.metric.split(".")[0] not in unwired]

    def add_findings(self, findings: Findings, conditions: Conditions) -> Findings:
        used = [(panel, series.at(x)[0]) for panel in self.panels for series, plan in self.plans(panel) for x in plan.x]
        return _with_wirings(findings, used, self.inputs, conditions.seed)

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        given = {(series.pa is None, series.stimuli is None) for series in self.series}
        if given not in ({(True, False)}, {(False, True)}):
            raise ValueError("every series must give pa, or else every series must give stimuli; x is the other")
        for panel in self.panels:
            for series, plan in self.plans(panel):
                check_size(series, 2 * series.effective_units, series.at(max(plan.x))[1])
        return self


class OverlappingSetsPanel(DotsPanel):
    """A panel of Figure 10, with how its machines compare source sets."""

    compare: Compared = "mean"


class OverlappingSetsSeries(Series):
    """The curve for one system of reinforcement in Figure 10."""

    system: System
    responses: int = Field(ge=3, le=500)
    units: int = Field(ge=10, le=10**12)
    pa: Chance
    share: Chance
    """The paper's omega: the share of the responses that an A-unit feeds."""
    spread: float = Field(ge=0, le=2)
    """The standard deviation of n between responses, over its mean."""

    @property
    def label(self) -> str:
        return f"{self.system.title()} system"


class OverlappingSetsFigure(IdealFigure[OverlappingSetsSeries, OverlappingSetsPanel]):
    """Many responses, whose source sets overlap and whose numbers of stimuli differ."""

    inputs: int = Field(default=10, ge=2, le=40)

    @property
    def axes(self) -> PaperAxes:
        label = "n, the mean number of stimuli learned for a response"
        return PaperAxes(label, _RECALL, (1, 10**9), counts=True, log_x=True, y_range=(0.4, 1), chance=0.5)

    def equation(self, series: OverlappingSetsSeries, x: float) -> float | None:
        machine = series.pa, series.units, series.share, series.responses
        if series.system == "alpha":
            return learning.recall_alpha_uneven(*machine, x, series.spread)
        return learning.recall_gamma(*machine, x) if series.system == "gamma" else None

    def tally(
        self, panel: OverlappingSetsPanel, series: OverlappingSetsSeries, xs: Sequence[float], seeds: Seeds
    ) -> Tally:
        state = streams.random_state(int(seeds[0]), Stream.CARD_ORDER)
        sets = state.random_sample((series.responses, series.units)) < series.share
        deviations = streams.normal(seeds, Stream.CARD_ORDER, 1, series.responses)[0].astype(float)
        counts = np.rint(np.outer(xs, 1 + series.spread * deviations)).astype(np.int64).clip(1)
        activity = dots_activity(seeds, panel, series.pa, self.inputs, series.units)
        values = train(series.system, sets, counts, activity)
        return score_responses(panel.compare, sets, values, np.ones_like(counts), activity)

    def add_findings(self, findings: Findings, conditions: Conditions) -> Findings:
        used = [(panel, series.pa) for panel in self.panels for series, _ in self.plans(panel)]
        return _with_wirings(findings, used, self.inputs, conditions.seed)

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        for panel in self.panels:
            for series, plan in self.plans(panel):
                check_size(series, series.units, max(plan.x))
        return self


def dots_activity(seed: Seeds, panel: DotsPanel, pa: float, inputs: int, units: int) -> Activity:
    """Return the activity of one machine's A-units under random stimuli."""
    wiring = panel.wiring(pa, inputs)
    if wiring is None:

        def independent(response: int, numbers: Ints, chosen: Ints) -> Bools:
            draws = streams.integers(seed, Stream.CARDS, response * _NUMBERS_EACH + numbers, chosen[-1] + 1, _ODDS)
            fires: Bools = draws[0] < pa * _ODDS
            return fires.take(chosen, axis=1)

        return independent
    board = wiring.draw(seed, units, panel.repeated_wires)

    def wired(response: int, numbers: Ints, chosen: Ints) -> Bools:
        part = Plugboard(board.cells.take(chosen, 2), board.signs.take(chosen, 2), board.broken.take(chosen, 2))
        lit = random_dots(seed, response * _NUMBERS_EACH + numbers, wiring.cells, wiring.lit_cells)
        return wiring.active(part, lit)

    return wired


def check_size(series: Series, units: int, stimuli: float) -> None:
    """Raise `ValueError` if a series has too many A-units or stimuli to simulate."""
    if units > MAX_UNITS or stimuli > MAX_STIMULI:
        raise ValueError(
            f"the series {series.name!r} is too large to simulate, with {units:,} A-units and {stimuli:,.0f} stimuli "
            f"for a response; the limits are {MAX_UNITS:,} and {MAX_STIMULI:,}"
        )


def _with_wirings(findings: Findings, used: Iterable[tuple[DotsPanel, float]], inputs: int, seed: int) -> Findings:
    wirings = {wiring: pa for panel, pa in used if (wiring := panel.wiring(pa, inputs))}
    if not wirings:
        return findings
    rows = [[f"{pa:g}", *wiring.row()] for wiring, pa in wirings.items()]
    caption = "The figure gives only Pa. Everything else here is assumed, and was chosen to give that Pa."
    first = next(iter(wirings))
    dots = random_dots(streams.member_seeds(seed, 0, 1), np.arange(6), first.cells, first.lit_cells)
    pictures = [(f"stimulus {n}", lit.reshape(round(first.cells**0.5), -1) * 1.0) for n, lit in enumerate(dots, 1)]
    return replace(
        findings,
        tables=[ReportTable("The simulated wiring", ("Pa in the figure", *WIRING_HEADER), rows, caption)],
        galleries=[Gallery("Stimuli, as the retina saw them", pictures)],
    )
