"""Figures 4, 5 and 6: how often A-units fire, and how often for both of two stimuli."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np
from pydantic import Field

from markone.core import streams
from markone.core.arrays import Bools, Seeds
from markone.core.plugboard import draw_plugboard
from markone.core.streams import Stream
from markone.errors import InputError
from markone.files.toml import Table
from markone.lab.conditions import Conditions
from markone.lab.findings import Findings, Measure
from markone.lab.kinds.paper1958.paper_figure import IdealFigure, PaperAxes, PaperPanel, Series, Tally, count_misses
from markone.plots.data import Gallery
from markone.theory.activity import pa, pa_as_printed, pc

_LIT = "R, the lit share of the retina"
_BOTH = "Pc, the chance of firing for the second too"


class FiringBuild(Table):
    """The simulated machines, and how many stimuli, or pairs of them, each is shown."""

    side: int = Field(default=20, ge=4, le=200)
    units: int = Field(default=512, ge=1, le=10_000)
    stimuli: int = Field(default=32, ge=1, le=200)


class UnitSeries(Series):
    """The curve for A-units with these wires and this threshold."""

    excitatory: int = Field(ge=1, le=100)
    inhibitory: int = Field(ge=0, le=100)
    threshold: int = Field(ge=-100, le=100)

    @property
    def wiring(self) -> tuple[int, int, int]:
        """The paper's x, y and threshold."""
        return self.excitatory, self.inhibitory, self.threshold

    @property
    def label(self) -> str:
        return f"x = {self.excitatory}, y = {self.inhibitory}, threshold {self.threshold}"


class OverlapSeries(UnitSeries):
    """The same, for stimuli that light this share of the retina."""

    lit: float = Field(gt=0, le=0.5)

    @property
    def label(self) -> str:
        return f"R = {self.lit:g}, {super().label}"


U = TypeVar("U", bound=UnitSeries)


class _ActivityFigure(IdealFigure[U, PaperPanel], Generic[U]):
    """Counts the A-units that fire. Stimuli are runs of a random order of the cells, so areas are exact to a cell."""

    build: FiringBuild = FiringBuild()

    @abstractmethod
    def stimulus(self, series: U, x: float) -> tuple[float, float | None]:
        """R, and the overlap C of a second stimulus if there is one."""

    def equation(self, series: U, x: float) -> float | None:
        lit, overlap = self.stimulus(series, x)
        if overlap is None:
            return pa(lit, *series.wiring)
        with suppress(InputError):  # Pc is undefined where no unit fires.
            return pc(lit, *series.wiring, overlap)
        return None

    def tally(self, panel: PaperPanel, series: U, xs: Sequence[float], seeds: Seeds) -> Tally:
        board = draw_plugboard(seeds, self.build.side**2, self.build.units, series.excitatory, series.inhibitory)
        counts = []
        for stimuli in self._stimuli(series, xs, seeds):
            first, *second = (board.excess(lit) >= series.threshold for lit in stimuli)
            fired = np.count_nonzero(first)
            counts.append((np.count_nonzero(first & second[0]), fired) if second else (fired, first.size))
        hits, tries = np.array(counts).T[:, None]
        return Tally(hits, tries, [b""])

    def add_findings(self, findings: Findings, conditions: Conditions) -> Findings:
        pictures = []
        for series, plan in self.plans(self.panels[0])[:1]:
            xs = plan.x[:: 1 + len(plan.x) // 6]
            for x, stimuli in zip(
                xs, self._stimuli(series, xs, streams.member_seeds(conditions.seed, 0, 1)), strict=True
            ):
                lit, overlap = self.stimulus(series, x)
                labels = (f"R = {lit:g}", f"second, C = {overlap or 0:g}")
                cards = (each[0, 0].reshape(self.build.side, -1).astype(float) for each in stimuli)
                pictures += list(zip(labels, cards, strict=False))
        return replace(findings, galleries=[Gallery("Stimuli, as the retina saw them", pictures)] if pictures else [])

    def _stimuli(self, series: U, xs: Sequence[float], seeds: Seeds) -> Iterator[list[Bools]]:
        """For each x, one or two arrays [machines, stimuli, cells]."""
        cells = self.build.side**2
        order = streams.permutation(seeds, Stream.CARDS, np.arange(self.build.stimuli), cells)
        for x in xs:
            lit, overlap = self.stimulus(series, x)
            area = round(lit * cells) if overlap is None else min(round(lit * cells), cells // 2)
            starts = [0] if overlap is None else [0, area - round(overlap * area)]
            yield [(order >= start) & (order < start + area) for start in starts]


class PaFigure(_ActivityFigure[UnitSeries]):
    """Pa against R. Also measures `misprint_to_print` and `misprint_misses`, of Equation 1 taken as it is printed."""

    @property
    def axes(self) -> PaperAxes:
        return PaperAxes(_LIT, "Pa, the share of A-units that fire", (0, 0.5))

    def stimulus(self, series: UnitSeries, x: float) -> tuple[float, None]:
        return x, None

    def add_findings(self, findings: Findings, conditions: Conditions) -> Findings:
        misprint = {}
        if points := self.printed_points(self.series, lambda series, x: pa_as_printed(x, *series.wiring)):
            meaning = "worst gap between Equation 1 as printed and the figure"
            misprint["misprint_to_print"] = Measure(max(point.gap for point in points), meaning)
            misprint["misprint_misses"] = count_misses(points, "Equation 1 as printed")
        return replace(super().add_findings(findings, conditions), measures={**findings.measures, **misprint})


class PcFigure(_ActivityFigure[UnitSeries]):
    """Pc against R, for stimuli with no cell in common."""

    @property
    def axes(self) -> PaperAxes:
        return PaperAxes(_LIT, _BOTH, (0, 0.5))

    def stimulus(self, series: UnitSeries, x: float) -> tuple[float, float]:
        return x, 0.0


class OverlapFigure(_ActivityFigure[OverlapSeries]):
    """Pc against the overlap C."""

    @property
    def axes(self) -> PaperAxes:
        return PaperAxes("C, the overlap of the two stimuli", _BOTH, (0, 1))

    def stimulus(self, series: OverlapSeries, x: float) -> tuple[float, float]:
        return series.lit, x
