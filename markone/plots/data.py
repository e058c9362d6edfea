"""What a plot shows, as plain data. Importing this module does not import matplotlib."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from markone.core.arrays import Bools, Floats

Role = Literal["simulated", "equation", "printed"]
Unit = Literal["share", "number"]


@dataclass(frozen=True)
class Curve:
    """Points along x. `low` and `high` bound a 95% interval, or the reading error of printed points."""

    name: str
    """Unique in its run."""
    x: tuple[float, ...]
    mean: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    role: Role = "simulated"
    series: str = ""
    """Curves of one series share a colour and a line of the legend. Empty for a series of its own."""
    by_machine: Floats | None = field(default=None, compare=False, repr=False)
    """[machines, points]: each machine's own curve, where the spread between machines can be drawn."""

    @property
    def is_estimate(self) -> bool:
        return self.low != self.high

    @property
    def spread(self) -> Floats | None:
        """[2, points]: the bounds of the middle 90% of machines; None if there are not several."""
        if self.by_machine is None or len(self.by_machine) < 2:
            return None
        # A point at which no machine has a value would make numpy warn.
        empty = np.isnan(self.by_machine).all(axis=0)
        return np.where(empty, np.nan, np.nanpercentile(np.where(empty, 0, self.by_machine), [5, 95], axis=0))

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
    """Curves on one pair of axes. A page prints the title and the caption; they are not drawn."""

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
    x_names: Sequence[str] = ()
    """For an x axis of categories: the names of the places 0, 1, 2 and so on."""
    x_marks: Mapping[str, float] = field(default_factory=dict)
    """Named vertical rules, such as where each phase starts."""


@dataclass(frozen=True)
class HeatMap:
    """A value for each pair of two categories."""

    title: str
    x_label: str
    y_label: str
    x_names: Sequence[str]
    y_names: Sequence[str]
    values: Floats
    """[x, y], with NaN where there is none."""
    value_label: str
    value_range: tuple[float, float]
    unit: Unit = "number"


@dataclass(frozen=True)
class PlotGrid:
    """Several plots or heat maps in one figure, each under its title. The plots share a legend."""

    title: str
    plots: Sequence[Plot | HeatMap]
    footnote: str = ""


@dataclass(frozen=True)
class Histogram:
    """One measure of each machine."""

    title: str
    x_label: str
    values: Floats
    """[machines], with NaN for a machine that has none. At least one has."""
    unit: Unit = "number"
    reported: float | None = None
    """A figure to mark."""
    reported_as: str = "reported"
    agreeing: Bools | None = None
    """[machines]: those that count as giving the reported figure, whose part of each bar is dark."""


@dataclass(frozen=True)
class Gallery:
    """Small pictures of the retina, each with its label: cells from 0 to 1, or if `signed`, volts."""

    title: str
    pictures: Sequence[tuple[str, Floats]]
    caption: str = ""
    signed: bool = False
