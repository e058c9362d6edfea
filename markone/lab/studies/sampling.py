"""The calibration's statistics: how constants are drawn, and how the draws that fit differ from the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

import numpy as np

from markone.core.arrays import Bools, Floats
from markone.errors import InputError
from markone.lab.studies.assumptions import is_waited_out
from markone.spec.loading import Spec, load_spec
from markone.spec.schema import KEYS

FLAW_CHANCE = 0.25
"""With every flaw present at once hardly any machine learns, so a draw has each flaw with this chance."""
_LOG_RATIO = 10
_MOST_TRIES = 100

LEVEL = 0.05
LEAST_FITS = 10
PINNED_WIDTH = 0.5
_SHUFFLES = 1999
_CUTS = np.arange(1, 10) / 10

ConstraintVerdict = Literal["pinned down", "leans high", "leans low", "not constrained", "too few fits"]
LeftOut = Literal["no range", "clock", "duration", "inertia"]
"""Why a constant is not sampled: it has no range, needs the clock, only takes time, or only scales a step."""


@dataclass(frozen=True)
class PriorRange:
    """How one constant is drawn."""

    key: str
    low: float
    high: float
    whole: bool
    kind: Literal["even", "log", "flaw"]
    """Even over the range; even in the logarithm, for a range of tenfold or more; or often absent, and else even."""

    def draw(self, chance: Random) -> float:
        """One value, to three digits."""
        share, low = chance.random(), self.low
        if self.kind == "flaw":
            if chance.random() >= FLAW_CHANCE:
                return 0 if self.whole else 0.0
            low = 1 if self.whole else 0
        if self.whole:
            return int(low + share * (self.high - low + 1))
        value = low * (self.high / low) ** share if self.kind == "log" else low + share * (self.high - low)
        return min(max(float(f"{value:.3g}"), low), self.high)


@dataclass(frozen=True)
class Draw:
    """One value for each sampled constant, and how many flaws are present."""

    number: int
    """From 1."""
    values: dict[str, float]
    flaws: int


@dataclass(frozen=True)
class Prior:
    """The distribution that draws come from."""

    spec: Spec
    ranges: Sequence[PriorRange]
    left_out: dict[LeftOut, list[str]]
    """The assumed constants that keep the spec's value, under the reason."""

    def draw(self, seed: int, number: int) -> Draw:
        """A machine that can be built. It depends on no other draw, so a longer search begins with a shorter one."""
        for attempt in range(_MOST_TRIES):
            values = {each.key: each.draw(Random(f"{seed} {number} {attempt} {each.key}")) for each in self.ranges}
            try:
                self.spec.with_settings(values)
            except InputError as error:
                refusal = error
                continue
            return Draw(number, values, sum(each.kind == "flaw" and values[each.key] > 0 for each in self.ranges))
        raise InputError(f"the ranges of {self.spec.name} give hardly any machine that can be built: {refusal}")


def prior_of(spec: Spec) -> Prior:
    """The prior over every assumed or fitted constant that has a range and can change an answer without a clock.

    Raises:
        InputError: The spec needs the clock, has nothing to sample, or has a range that cannot be sampled.
    """
    if reasons := spec.clock_reasons():
        raise InputError(f"the calibration runs ensembles, which have no clock and cannot honour {', '.join(reasons)}")
    ranges: list[PriorRange] = []
    left_out: dict[LeftOut, list[str]] = {}
    for key, entry in spec.entries.items():
        if entry.grade not in ("assumed", "fitted"):
            continue
        if not entry.range or entry.range[0] == entry.range[1]:
            left_out.setdefault("no range", []).append(key)
        elif KEYS[key].needs_clock is True:
            left_out.setdefault("clock", []).append(key)
        elif entry.unit == "s":
            left_out.setdefault("duration" if is_waited_out(key, spec) else "inertia", []).append(key)
        else:
            ranges.append(_range(spec, key, *entry.range))
    if not ranges:
        raise InputError(f"there is nothing to calibrate: no assumed constant of {spec.name} has a range")
    return Prior(spec, ranges, left_out)


def _range(spec: Spec, key: str, low: float, high: float) -> PriorRange:
    kind = type(spec.value_of(key))
    if kind not in (int, float) or not (math.isfinite(high - low) and low < high):
        raise InputError(f"{spec.name}: {key} cannot be sampled from {low} to {high}; give the least number first")
    if kind is int and not (float(low).is_integer() and float(high).is_integer()):
        raise InputError(f"{spec.name}: the range of {key} must be two whole numbers")
    if low == 0 and load_spec("mark-i").entries[key].value == 0:
        return PriorRange(key, low, high, kind is int, "flaw")
    return PriorRange(key, low, high, kind is int, "log" if kind is float and 0 < low <= high / _LOG_RATIO else "even")


@dataclass(frozen=True)
class Constraint:
    """How far the draws that fit are confined in one constant."""

    key: str
    gap: float
    """The greatest gap, in standard errors, between the shares of fits and of all draws up to one of the deciles."""
    p: float
    """How often a chance selection of as many draws shows so great a gap in any of the constants."""
    drawn: tuple[float, float, float]
    fitting: tuple[float, float, float]
    """The 5th, 50th and 95th percentiles of all draws, and of those that fit."""
    verdict: ConstraintVerdict

    @property
    def constrained(self) -> bool:
        """Whether the test found any constraint."""
        return self.verdict not in ("not constrained", "too few fits")


def constraints_of(keys: Sequence[str], values: Floats, fits: Bools) -> list[Constraint]:
    """From `values` [draws, constants], of which at least one fits. The most constrained comes first.

    This is a permutation test of the greatest statistic, so the chance of naming any constant wrongly is at most
    `LEVEL`, however many there are and however few draws fit. A constant so named is pinned down if the middle 90% of
    the fits is at most `PINNED_WIDTH` as wide as that of all draws.
    """
    below = (values[:, None] <= np.quantile(values, _CUTS, axis=0, method="inverted_cdf")).astype(np.float32)
    share, count = below.mean(axis=0), int(fits.sum())
    error = np.sqrt(np.maximum(share * (1 - share) / count * (1 - count / len(fits)), 1e-12))

    def gaps(chosen: Bools) -> Floats:
        signed: Floats = np.round((below[chosen].mean(axis=0) - share) / error, 4)
        return signed

    shuffler = np.random.RandomState(0)
    by_chance = np.array([np.abs(gaps(shuffler.permutation(fits))).max() for _ in range(_SHUFFLES)])
    found = []
    for key, column, signed in zip(keys, values.T, gaps(fits).T, strict=True):
        gap = float(signed[np.abs(signed).argmax()])
        p = (1 + int((by_chance >= abs(gap)).sum())) / (1 + _SHUFFLES)
        drawn, fitting = _percentiles(column), _percentiles(column[fits])
        verdict: ConstraintVerdict = "leans low" if gap > 0 else "leans high"
        if count < LEAST_FITS:
            verdict = "too few fits"
        elif p > LEVEL:
            verdict = "not constrained"
        elif fitting[2] - fitting[0] <= PINNED_WIDTH * (drawn[2] - drawn[0]):
            verdict = "pinned down"
        found.append(Constraint(key, round(abs(gap), 2), p, drawn, fitting, verdict))
    return sorted(found, key=lambda each: -each.gap)


def _percentiles(values: Floats) -> tuple[float, float, float]:
    low, middle, high = np.quantile(values, (0.05, 0.5, 0.95), method="inverted_cdf").tolist()
    return low, middle, high
