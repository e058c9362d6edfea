"""Figure 11: two classes of like stimuli, squares and discs, and the step from recall to generalisation."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from markone.core import streams
from markone.core.arrays import Bools, Floats, Ints, Seeds
from markone.core.streams import Stream
from markone.files.toml import Table
from markone.lab.claims import Claim
from markone.lab.conditions import Conditions
from markone.lab.findings import Findings, Measure, ReportTable
from markone.lab.kinds.paper1958.paper_figure import Chance, IdealFigure, PaperAxes, PaperPanel, Series, Share, Tally
from markone.lab.kinds.paper1958.perceptron import (
    MAX_STIMULI,
    WIRING_HEADER,
    Compared,
    System,
    UnitWiring,
    score_responses,
    train,
    two_disjoint_sets,
    wiring_for_area,
)
from markone.lab.kinds.paper1958.recall import STIMULI_AXIS, check_size
from markone.lab.scoring import mean_interval
from markone.plots.data import Gallery
from markone.theory.learning import two_classes

_SURVEYED_UNITS = 500
_SURVEYED_MACHINES = 20


class ClassStatistics(Table):
    """What the figure takes to be true of the classes."""

    pa: Chance
    pc_within: Share
    pc_between: Share
    sd_within: Share
    sd_between: Share

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        for mean, sd in ((self.pc_within, self.sd_within), (self.pc_between, self.sd_between)):
            if sd**2 >= mean * (1 - mean):
                raise ValueError(f"a chance of {mean:g} cannot have a standard deviation of {sd:g}")
        return self


class TwoClassesBuild(Table):
    """The simulated machines. The retina wraps round, so that no place on it is special."""

    side: int = Field(default=20, ge=10, le=40)
    square_cells: int = Field(default=7, ge=2, le=28)
    """The side of the square; the disc has the same area."""
    inputs: int = Field(default=10, ge=2, le=40)
    system: System = "alpha"
    compare: Compared = "mean"
    tests: int = Field(default=100, ge=1, le=500)


class TwoClassesSeries(Series):
    """The curve of recall or of generalisation, for source sets of so many units."""

    measure: Literal["recall", "generalisation"]
    effective_units: int = Field(ge=2, le=10**12)

    @property
    def label(self) -> str:
        return f"{'Pr' if self.measure == 'recall' else 'Pg'}, Ne = {self.effective_units:,}"


class TwoClassesPanel(PaperPanel):
    """A panel of Figure 11, with how far its squares and discs move."""

    roam_cells: int | None = Field(default=None, ge=1, le=40)
    """The side of the patch in which a figure's centre may lie; anywhere, if not given."""


class TwoClassesFigure(IdealFigure[TwoClassesSeries, TwoClassesPanel]):
    """Also measures each series' `limit_NAME` by the equation, and each panel's real `pc_difference`, Pc11 - Pc12."""

    classes: ClassStatistics
    build: TwoClassesBuild = TwoClassesBuild()

    @property
    def axes(self) -> PaperAxes:
        label = "Chance of the right response"
        return PaperAxes(STIMULI_AXIS, label, (1, 10**9), counts=True, log_x=True, y_range=(0.4, 1), chance=0.5)

    @property
    def wiring(self) -> UnitWiring:
        """The wiring that comes nearest to the figure's Pa."""
        return wiring_for_area(self.classes.pa, self.build.inputs, self.build.side**2, self.build.square_cells**2)

    def equation(self, series: TwoClassesSeries, x: float) -> float:
        given = self.classes.model_dump()
        return two_classes(
            effective_units=series.effective_units, stimuli=x, recall=series.measure == "recall", **given
        )

    def tally(self, panel: TwoClassesPanel, series: TwoClassesSeries, xs: Sequence[float], seeds: Seeds) -> Tally:
        sets = two_disjoint_sets(series.effective_units)
        at_each_place = self._activity(panel, seeds, sets.shape[1])

        def activity(response: int, numbers: Ints, units: Ints) -> Bools:
            places = streams.integers(seeds, Stream.CARDS, numbers, 2, at_each_place.shape[1])[0, :, response]
            active: Bools = at_each_place[response].take(places, axis=0)
            return active.take(units, axis=1)

        counts = np.repeat(np.array(xs, np.int64)[:, None], 2, axis=1)
        values = train(self.build.system, sets, counts, activity)
        if series.measure == "recall":
            return score_responses(self.build.compare, sets, values, counts.clip(0, self.build.tests), activity)
        return score_responses(
            self.build.compare, sets, values, np.full_like(counts, self.build.tests), activity, MAX_STIMULI
        )

    def claims_resting_on(self, key: str) -> list[Claim]:
        """How alike the figures are does not depend on how a machine learns."""
        of_learning = key in ("build.system", "build.compare", "build.tests")
        claims = super().claims_resting_on(key)
        return [claim for claim in claims if not (of_learning and claim.metric.endswith(".pc_difference"))]

    def add_findings(self, findings: Findings, conditions: Conditions) -> Findings:
        measures = dict(findings.measures)
        for series in self.series:
            limit = round(self.equation(series, inf), 12)
            measures[f"limit_{series.name}"] = Measure(limit, f"the equation's limit for {series.label}")
        given = self.classes
        pictures: list[tuple[str, Floats]] = []
        rows = [["The paper's figure", *(f"{value:.3f}" for value in (given.pa, given.pc_within, given.pc_between))]]
        for panel in self.panels:
            seeds = streams.member_seeds(conditions.seed, 0, min(conditions.machines, _SURVEYED_MACHINES))
            survey = np.array([self._survey(panel, seed[None]) for seed in seeds])
            mean, low, high = (round(float(each), 12) for each in mean_interval(survey[:, 1] - survey[:, 2]))
            measures[f"{panel.name}.pc_difference"] = Measure(
                mean, "Pc11 less Pc12, over every pair of places", (low, high)
            )
            rows.append([panel.title, *(f"{value:.3f}" for value in survey.mean(axis=0))])
            for name, figures in zip(("square", "disc"), self._figures(panel), strict=True):
                shown = figures[
                    streams.random_state(conditions.seed, Stream.CARDS, len(pictures)).choice(len(figures), 2)
                ]
                pictures += [(name, lit.reshape(self.build.side, -1) * 1.0) for lit in shown]
        caption = "Pc11 is the chance that a unit which fires for one figure fires for another of its class; Pc12, for "
        tables = [
            ReportTable(
                "How alike the figures are", ("", "Pa", "Pc11", "Pc12"), rows, caption + "one of the other class."
            ),
            ReportTable(
                "The simulated wiring", WIRING_HEADER, [self.wiring.row()], "Assumed; Pa is for scattered cells."
            ),
        ]
        galleries = [Gallery("Stimuli, as the retina saw them", pictures)]
        return replace(findings, measures=measures, tables=tables, galleries=galleries)

    def _figures(self, panel: TwoClassesPanel) -> Bools:
        """[2, places, cells]: the square, and a disc of as many cells, at every place allowed."""
        side, square = self.build.side, self.build.square_cells
        down, across = np.indices((side, side)) - ((side - square) // 2 + (square - 1) / 2)
        distances = np.stack([np.maximum(abs(down), abs(across)), down**2 + across**2]).reshape(2, -1)
        centred = (distances.argsort(kind="stable").argsort() < square**2).reshape(2, side, side)
        roam = panel.roam_cells or side
        shifts = np.indices((roam, roam)).reshape(2, -1).T - roam // 2
        rows, columns = ((np.arange(side) - shifts[:, axis, None]) % side for axis in (0, 1))
        return centred[:, rows[:, :, None], columns[:, None, :]].reshape(2, roam**2, -1)

    def _activity(self, panel: TwoClassesPanel, seed: Seeds, units: int) -> Bools:
        """[2, places, A-units]"""
        board = self.wiring.draw(seed, units)
        return np.stack([self.wiring.active(board, figures) for figures in self._figures(panel)])

    def _survey(self, panel: TwoClassesPanel, seed: Seeds) -> tuple[float, float, float]:
        """Pa, Pc11 and Pc12 of one machine's units, over every pair of places and both classes."""
        squares, discs = self._activity(panel, seed, _SURVEYED_UNITS).mean(axis=1)
        total = float((squares + discs).sum()) or 1.0
        within, between = float((squares**2 + discs**2).sum()), 2 * float((squares * discs).sum())
        return float((squares + discs).mean()) / 2, within / total, between / total

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if 2 * self.build.square_cells**2 > self.build.side**2:
            raise ValueError("build.square_cells is too large: the square may light at most half of the retina")
        for panel in self.panels:
            if (panel.roam_cells or 0) > self.build.side:
                raise ValueError(f"roam_cells of the panel {panel.name!r} cannot be more than build.side")
            for series, plan in self.plans(panel):
                check_size(series, 2 * series.effective_units, max(plan.x))
        return self
