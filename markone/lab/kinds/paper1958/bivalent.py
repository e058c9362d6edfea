"""Figure 12: a bivalent system with a binary response code, which is what the Mark I is."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field

from markone.cards.deck import Deck
from markone.core.retina import FULL_LIGHT
from markone.core.streams import Stream, member_seeds, random_state
from markone.files.toml import Table
from markone.lab.conditions import Conditions
from markone.lab.findings import Findings, Measure
from markone.lab.kinds.common import deck_of, random_dots, teach_deck
from markone.lab.kinds.paper1958.paper_figure import (
    PaperAxes,
    PaperFigure,
    PaperPanel,
    Series,
    Tally,
    point_metric,
    worst_gap,
)
from markone.machine.engines import choose_engine
from markone.plots.data import Gallery
from markone.spec.loading import Spec
from markone.spec.schema import MEANINGS

_SET_BY_THE_FIGURE = ("association.units", "response.units", "response.coding")


class BivalentTask(Table):
    """Random stimuli, each with a random code."""

    stimuli: int = Field(ge=1, le=2000)
    lit: float = Field(gt=0, lt=1)
    passes: int = Field(default=1, ge=1, le=100)


class BivalentSeries(Series):
    """The curve for a response code of so many bits."""

    bits: int = Field(ge=1, le=12)

    @property
    def label(self) -> str:
        return "1 bit" if self.bits == 1 else f"{self.bits} bits"


class BivalentFigure(PaperFigure[BivalentSeries, PaperPanel]):
    """Also measures `P.print_doubling` and `P.machines_doubling` for each panel P.

    Those are the worst departures from a law of independent bits: twice the bits on twice the units squares the chance.
    """

    task: BivalentTask

    @property
    def axes(self) -> PaperAxes:
        return PaperAxes("A-units", "Chance that every bit is right", (12, 20_000), counts=True)

    def equation(self, series: BivalentSeries, x: float) -> None:
        """The paper gives none."""

    def constants(self) -> Collection[str]:
        return [key for key in MEANINGS if key not in _SET_BY_THE_FIGURE]

    def specs(self, conditions: Conditions) -> list[Spec]:
        choose_engine(conditions.spec, conditions.engine)
        plans = [plan for panel in self.panels for plan in self.plans(panel)]
        return [_sized(conditions.spec, series, x) for series, plan in plans for x in plan.x]

    def first_training(self, conditions: Conditions) -> tuple[Spec, Deck, int]:
        """Return that of the smallest machine of the first series."""
        series = self.series[0]
        spec = _sized(conditions.spec, series, min(series.x, default=conditions.spec.association.units))
        return spec, self._deck(series, conditions), self.task.passes * self.task.stimuli

    def simulate(self, panel: PaperPanel, series: BivalentSeries, xs: Sequence[float], conditions: Conditions) -> Tally:
        deck, results = self._deck(series, conditions), []
        for x in xs:
            results.append(teach_deck(_sized(conditions.spec, series, x), deck, self.task.passes, conditions))
            conditions.progress(len(results), len(xs))
        hits = np.stack([result.right.sum(axis=1) for result in results], axis=1)
        evidence = [b"".join(digests) for digests in zip(*(result.evidence for result in results), strict=True)]
        return Tally(hits, np.full_like(hits, len(deck)), evidence)

    def add_findings(self, findings: Findings, conditions: Conditions) -> Findings:
        measures = dict(findings.measures)
        for panel in self.panels:
            printed = {series.bits: dict(zip(series.x, series.printed, strict=True)) for series in self.shown(panel)}
            found = {
                series.bits: {
                    x: measures[name].value for x in plan.x if (name := point_metric(panel, series, x)) in measures
                }
                for series, plan in self.plans(panel)
            }
            for name, curves in (("print", printed), ("machines", found)):
                if gap := _doubling_gap(curves):
                    measures[f"{panel.name}.{name}_doubling"] = gap
        series = self.series[-1]
        deck = self._deck(series, conditions)
        pictures = [
            (deck.labels[deck.answers[card]], deck.light[card] / FULL_LIGHT) for card in range(min(6, len(deck)))
        ]
        gallery = Gallery("Stimuli, as the retina saw them", pictures, f"Each with its code of {series.label}.")
        engine = choose_engine(conditions.spec, conditions.engine)
        return replace(findings, measures=measures, galleries=[gallery], engine=engine)

    def _deck(self, series: BivalentSeries, conditions: Conditions) -> Deck:
        spec, seed = conditions.spec, member_seeds(conditions.seed, 0, 1)
        side, count = spec.retina.side, self.task.stimuli
        lit = random_dots(seed, np.arange(count), spec.cells, round(self.task.lit * spec.cells))
        codes = random_state(int(seed[0]), Stream.CARDS, series.bits).randint(
            2**series.bits, size=count, dtype=np.int64
        )
        labels = tuple(f"{code:0{series.bits}b}" for code in range(2**series.bits))
        return deck_of(labels, lit.reshape(-1, side, side), codes)


def _sized(spec: Spec, series: BivalentSeries, units: float) -> Spec:
    sizes = int(units), series.bits, "binary"
    return spec.with_settings(dict(zip(_SET_BY_THE_FIGURE, sizes, strict=True)), "Set by the figure, point by point.")


def _doubling_gap(curves: dict[int, dict[float, float]]) -> Measure | None:
    """The worst departure from independent bits, for `curves` keyed by their number of bits."""
    gaps = [
        worst_gap(
            {2 * x: y**2 for x, y in curve.items()},
            curves[2 * bits],
            "a curve squared",
            "that of twice the bits and units",
        )
        for bits, curve in curves.items()
        if 2 * bits in curves
    ]
    return max(filter(None, gaps), key=lambda gap: gap.value, default=None)
