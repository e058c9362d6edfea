"""One line of the self-test's report, and the tolerances that all lines share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from markone.core.arrays import Floats

SPREADS = 4.5
"""A part may lie this many of the data sheet's standard deviations from nominal."""
MARGIN = 0.02
"""It may also be off by this share of the nominal value."""
DOUBT = 0.05
"""A silent part is called dead if fewer than this many parts a machine would be as silent for another reason."""


@dataclass(frozen=True)
class Finding:
    """A faulty part, or parts among which the fault lies where no card can tell them apart."""

    parts: tuple[int, ...]
    text: str
    certain: bool = True


@dataclass(frozen=True)
class Scatter:
    """Every part's reading and limits, [trials, parts]; NaN where a part could not be measured."""

    readings: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Check:
    name: str
    part: str
    """The kind of part that `units` numbers."""
    unit: str
    expected: float | None
    """None if the data sheet sets no limit."""
    measured: float | None
    """None if this machine gives no way to measure it."""
    findings: tuple[Finding, ...] = ()
    note: str = ""
    scatter: Scatter | None = field(default=None, repr=False)

    @property
    def passed(self) -> bool:
        return not self.findings

    @property
    def units(self) -> list[int]:
        """The parts that are shown to be faulty, counted from 0."""
        return sorted({part for finding in self.findings if finding.certain for part in finding.parts})

    @property
    def suspects(self) -> list[int]:
        """Parts that may be faulty, where the fault could equally lie in another."""
        return sorted({part for finding in self.findings for part in finding.parts} - set(self.units))

    def document(self) -> dict[str, Any]:
        keys = ("name", "passed", "expected", "measured", "units", "suspects", "part", "unit", "note")
        return {key: getattr(self, key) for key in keys} | {"findings": [finding.text for finding in self.findings]}


def judge(
    name: str,
    part: str,
    unit: str,
    expected: float | None,
    readings: Floats,
    limits: tuple[ArrayLike, ArrayLike],
    summary: Callable[[Floats], Any] = np.median,
) -> Check:
    """Hold `readings`, [parts] or [trials, parts], to their limits. A NaN is a part that could not be measured."""
    readings = np.atleast_2d(readings)
    low, high = (np.broadcast_to(np.asarray(limit, float), readings.shape) for limit in limits)
    outside, taken = (readings < low) | (readings > high), ~np.isnan(readings)
    findings = []
    for number in np.flatnonzero(outside.any(axis=0)).tolist():
        at = outside[:, number].argmax(), number
        text = f"{part} {number} reads {readings[at]:.4g} {unit}, outside {low[at]:.4g} to {high[at]:.4g}"
        findings.append(Finding((number,), text))
    missed = int((~taken.any(axis=0)).sum())
    note = f"{missed} of {readings.shape[1]} {part}s could not be measured" if missed else ""
    measured = round(float(summary(readings[taken])), 9) if taken.any() else None
    return Check(name, part, unit, expected, measured, tuple(findings), note, Scatter(readings, low, high))


def count(name: str, part: str, findings: list[Finding], note: str = "") -> Check:
    """The check that no part has a certain hard fault."""
    return Check(name, part, f"{part}s", 0, len(findings), tuple(findings), note)


def around(nominal: ArrayLike, allowance: ArrayLike) -> tuple[Floats, Floats]:
    return np.subtract(nominal, allowance), np.add(nominal, allowance)


def share_below(limit: float, nominal: float, spread: float) -> float:
    """The share of parts that the data sheet expects below `limit`."""
    return NormalDist(nominal, spread).cdf(limit) if spread else float(nominal < limit)


def worst(readings: Floats) -> Any:
    return np.abs(readings).max()
