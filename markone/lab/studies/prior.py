"""What the calibration believes before it looks: which constants it samples, and how."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from markone.errors import InputError
from markone.spec.loading import Spec, load_spec

FLAW_CHANCE = 0.25
"""With every flaw present at once hardly any machine learns, so a draw has each flaw with this chance."""
_LOG_RATIO = 10
_MOST_TRIES = 100

_PATIENT = "They change how long a patient operator takes, and no answer."
_TIMED = "They need the event engine, which is too slow for so many draws. Decay is sampled by the lesson instead."
_FIXED = "They have no range: they are choices, or were set for this run."
_TIMINGS = (
    "photocell.settle_seconds",
    "association.delay_seconds",
    "potentiometer.slew_seconds",
    "operator.card_change_seconds",
    "operator.wait_seconds",
)


@dataclass(frozen=True)
class Dimension:
    key: str
    low: float
    high: float
    whole: bool
    kind: Literal["even", "log", "flaw"]
    """Even over the range; even in the logarithm, for a range of tenfold or more; or often absent, and else even."""

    def draw(self, chance: Random) -> float:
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
    number: int
    """From 1."""
    values: dict[str, float]
    flaws: int


@dataclass(frozen=True)
class Prior:
    spec: Spec
    dimensions: Sequence[Dimension]
    left_out: dict[str, list[str]]
    """The assumed constants that keep the spec's value, under the reason."""

    def draw(self, seed: int, number: int) -> Draw:
        """A machine that can be built. It depends on no other draw, so a longer search begins with a shorter one."""
        for attempt in range(_MOST_TRIES):
            values = {each.key: each.draw(Random(f"{seed} {number} {attempt} {each.key}")) for each in self.dimensions}
            try:
                self.spec.with_settings(values)
            except InputError as error:
                refusal = error
                continue
            return Draw(number, values, sum(each.kind == "flaw" and values[each.key] > 0 for each in self.dimensions))
        raise InputError(f"the ranges of {self.spec.name} give hardly any machine that can be built: {refusal}")


def prior_of(spec: Spec) -> Prior:
    """Every constant that is graded `assumed`, has a range, and can change an answer without a clock."""
    if reasons := spec.clock_reasons():
        raise InputError(f"the calibration runs ensembles, which have no clock and cannot honour {', '.join(reasons)}")
    dimensions: list[Dimension] = []
    left_out: dict[str, list[str]] = {}
    for key, entry in spec.entries.items():
        if entry.grade != "assumed":
            continue
        if not entry.range or entry.range[0] == entry.range[1]:
            left_out.setdefault(_FIXED, []).append(key)
        elif key in _TIMINGS:
            left_out.setdefault(_PATIENT, []).append(key)
        elif key.endswith(("_seconds", "_second")):
            left_out.setdefault(_TIMED, []).append(key)
        else:
            dimensions.append(_dimension(spec, key, *entry.range))
    if not dimensions:
        raise InputError(f"there is nothing to calibrate: no assumed constant of {spec.name} has a range")
    return Prior(spec, dimensions, left_out)


def _dimension(spec: Spec, key: str, low: float, high: float) -> Dimension:
    part, name = key.split(".")
    kind = type(getattr(getattr(spec, part), name))
    if kind not in (int, float) or not (math.isfinite(high - low) and low < high):
        raise InputError(f"{spec.name}: {key} cannot be sampled from {low} to {high}; give the least number first")
    if kind is int and not (float(low).is_integer() and float(high).is_integer()):
        raise InputError(f"{spec.name}: the range of {key} must be two whole numbers")
    if low == 0 and load_spec("mark-i").entries[key].value == 0:
        return Dimension(key, low, high, kind is int, "flaw")
    return Dimension(key, low, high, kind is int, "log" if kind is float and 0 < low <= high / _LOG_RATIO else "even")
