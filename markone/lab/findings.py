"""What an experiment finds, as plain data: measures for the claims, and plots, pictures and tables for the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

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

    @property
    def text(self) -> str:
        """The value, with its interval in brackets: "85% (81 to 89%)"."""
        value = number(self.value, self.unit)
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
