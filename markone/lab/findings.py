"""What an experiment finds: curves in plots, measures for the claims, and pictures. All of it plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from markone.core.arrays import Floats

Role = Literal["simulated", "equation", "printed"]
Unit = Literal["share", "number"]


@dataclass(frozen=True)
class Curve:
    """`low` and `high` bound a 95% interval, or the reading error of printed points."""

    name: str
    """Unique in its run."""
    x: tuple[float, ...]
    mean: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    role: Role = "simulated"
    series: str = ""
    """Curves of one series share a colour and a line of the legend. Empty for a series of its own."""

    @property
    def is_estimate(self) -> bool:
        return self.low != self.high

    @classmethod
    def of(
        cls,
        name: str,
        x: ArrayLike,
        mean: ArrayLike,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
        *,
        role: Role = "simulated",
        series: str = "",
    ) -> "Curve":
        """From arrays. With no bounds, the curve is exact."""
        columns = x, mean, mean if low is None else low, mean if high is None else high
        xs, means, lows, highs = (tuple(np.asarray(column, float).tolist()) for column in columns)
        return cls(name, xs, means, lows, highs, role, series)


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    caption: str = ""
    log_x: bool = False
    log_y: bool = False
    y_range: tuple[float, float] | None = None
    y_unit: Unit = "number"
    """A share is labelled in per cent."""
    levels: Mapping[str, float] = field(default_factory=dict)
    """Named horizontal rules, such as chance."""


@dataclass(frozen=True)
class Measure:
    """One number that a claim can be tested by."""

    value: float
    meaning: str
    """A phrase for the report, such as "share of test cards answered rightly"."""
    interval: tuple[float, float] | None = None
    """95%, where the value is an estimate."""
    unit: Unit = "number"


@dataclass(frozen=True)
class Gallery:
    """Small pictures of the retina, each with its label: cells from 0 to 1, or if `signed`, values of any size."""

    title: str
    pictures: Sequence[tuple[str, Floats]]
    caption: str = ""
    signed: bool = False


@dataclass(frozen=True)
class Listing:
    """A small table of text."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""


@dataclass(frozen=True)
class Findings:
    plots: Sequence[Plot]
    measures: Mapping[str, Measure]
    """By the name that a claim gives as its `metric`."""
    evidence: bytes
    """What the checksum covers: every machine's final values and answers, or a digest of them."""
    galleries: Sequence[Gallery] = ()
    listings: Sequence[Listing] = ()
    notes: Sequence[str] = ()
    """Whole sentences about this run, for the report and the terminal."""
    engine: str = ""
    """Which engine ran the cabinets; empty if none was used."""
