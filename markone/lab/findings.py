"""What an experiment finds, as plain data: measures for the claims, and plots, pictures and tables for the report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from markone.core.arrays import Floats, Ints
from markone.plots.data import Gallery, Plot, Unit
from markone.wording import number


@dataclass(frozen=True)
class Measure:
    """One number that a claim can be tested by."""

    value: float
    meaning: str
    """A phrase for the report, such as "share of test cards answered rightly"."""
    interval: tuple[float, float] | None = None
    """95%, where the value is an estimate."""
    unit: Unit = "number"
    by_machine: Floats | None = field(default=None, compare=False, repr=False)
    """[machines]: the value of each machine, with NaN where it has none; None if the measure is not of machines."""
    counts_machines: bool = field(default=False, compare=False, repr=False)
    """Whether the value is a share of machines, so that each of `by_machine` is 1 or 0."""
    scores: "Measure | None" = field(default=None, compare=False, repr=False)
    """For a count of the machines that make no error: the accuracy by which each was counted."""

    def lies_apart_from(self, other: "Measure") -> bool:
        """Return whether both have intervals, and these do not overlap."""
        if not self.interval or not other.interval:
            return False
        return self.interval[1] < other.interval[0] or other.interval[1] < self.interval[0]

    @property
    def exists(self) -> bool:
        """False if no machine has a value, as when none met a criterion. Such a measure agrees with no claim."""
        return not math.isnan(self.value)

    @property
    def text(self) -> str:
        """The value, with its interval in brackets: "85% (81 to 89%)"."""
        value = number(self.value, self.unit) if self.exists else "none"
        return f"{value} ({self.interval_text})" if self.interval_text else value

    @property
    def interval_text(self) -> str:
        """The interval as "81 to 89%"; empty where the value is exact."""
        if not self.interval or self.interval[0] == self.interval[1]:
            return ""
        low, high = (number(end, self.unit) for end in self.interval)
        return f"{low.removesuffix('%')} to {high}"


@dataclass(frozen=True)
class ReportTable:
    """A small table of text."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""


@dataclass(frozen=True)
class Confusion:
    """How often the cards of each label got each answer at the end, summed over machines."""

    title: str
    """Which variant and which cards."""
    labels: Sequence[str]
    counts: Ints
    """[labels, labels + 1]: a row for each right answer, a column for each answer given, and a last for none."""

    @cached_property
    def mistakes(self) -> list[tuple[str, str | None, float]]:
        """(label, wrong answer or None, share of that label's cards), the commonest first."""
        answers, totals = [*self.labels, None], self.counts.sum(axis=1).tolist()
        found = [
            (self.labels[row], answers[column], int(self.counts[row, column]) / totals[row])
            for row, column in zip(*self.counts.nonzero(), strict=True)
            if row != column
        ]
        return sorted(found, key=lambda mistake: -mistake[2])


@dataclass(frozen=True)
class PageSection:
    """A part of the report that one kind of scenario words for itself."""

    template: str
    """A file in `assets/templates`."""
    data: Mapping[str, Any]
    """What the template finds as `section.data`."""


@dataclass(frozen=True)
class Findings:
    """What `Scenario.run` returns."""

    plots: Sequence[Plot]
    measures: Mapping[str, Measure]
    """By the name that a claim gives as its `metric`."""
    evidence: bytes
    """What the checksum covers: every machine's final values and answers, or a digest of them."""
    galleries: Sequence[Gallery] = ()
    tables: Sequence[ReportTable] = ()
    notes: Sequence[str] = ()
    """Whole sentences about this run, for the report and the terminal."""
    engine: str = ""
    """The engine that ran the machines; empty if none was used."""
    sections: Sequence[PageSection] = ()
    machines: Sequence[Mapping[str, Any]] = ()
    """A row for each machine of each variant: `variant`, `machine`, `seed`, and each measure, or None for no value."""
    confusions: Sequence[Confusion] = ()
    grid_csv: str = ""
    """For a run that varies settings: a row for each measure at each point."""
