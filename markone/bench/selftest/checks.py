"""What the self-test knows beforehand, the form of its results, and the tolerances that all checks share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from markone.core.arrays import Floats, Ints
from markone.core.response import Code
from markone.core.shafts import STEP_TICKS
from markone.spec.loading import Spec

FALSE_ALARMS = 0.05
"""A silent part is called dead only if a machine is expected to have fewer parts than this silent for other reasons."""


@dataclass(frozen=True)
class Blueprint:
    """What the builder wrote down. It is the same for a sound machine and a faulty one."""

    data_sheet: Spec
    """Nominal constants and their permitted spreads, with every fault count at 0."""
    cells: Ints
    """[sockets, A-units]: the wiring list. A wire's number is socket x A-units + A-unit."""
    signs: Ints
    """[sockets, A-units]: +1 for an excitatory wire, -1 for an inhibitory one, and 0 for an empty socket."""
    r_unit_of: Ints
    """[A-units]: the source set of each."""
    code: Code
    """The states of the R-units that name each label."""

    @property
    def r_units(self) -> int:
        """How many R-units are in use."""
        return int(self.r_unit_of.max()) + 1

    @property
    def tick_volts(self) -> float:
        """The least change of a value that the model makes."""
        return self.data_sheet.potentiometer.step_volts / STEP_TICKS


@dataclass(frozen=True)
class Finding:
    """A faulty part, or parts among which the fault lies where no card can tell them apart."""

    parts: tuple[int, ...]
    text: str
    certain: bool = True


@dataclass(frozen=True)
class Readings:
    """Every part's reading and limits, [trials, parts]; NaN where a part could not be measured."""

    values: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Check:
    """One line of the report: a quantity, as expected and as measured, and the parts that are out of tolerance."""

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
    readings: Readings | None = field(default=None, repr=False)

    @property
    def passed(self) -> bool:
        """Whether there is no finding."""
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
        """The check as `--json` gives it."""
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
    """Check `readings`, [parts] or [trials, parts], against limits. A NaN is a part that could not be measured."""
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
    return Check(name, part, unit, expected, measured, tuple(findings), note, Readings(readings, low, high))


def count_faults(name: str, part: str, findings: list[Finding], note: str = "") -> Check:
    """The check that no part has a certain hard fault."""
    return Check(name, part, f"{part}s", 0, len(findings), tuple(findings), note)


def around(nominal: ArrayLike, tolerance: ArrayLike) -> tuple[Floats, Floats]:
    """The lower and the upper limit."""
    return np.subtract(nominal, tolerance), np.add(nominal, tolerance)


def share_below(limit: float, nominal: float, spread: float) -> float:
    """The share of parts that the data sheet expects below `limit`."""
    return NormalDist(nominal, spread).cdf(limit) if spread else float(nominal < limit)


def largest_size(readings: Floats) -> Any:
    """The largest absolute reading: the summary of a quantity that should be 0."""
    return np.abs(readings).max()
