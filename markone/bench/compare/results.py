"""What `compare` is given and what it gives back."""

import math
from dataclasses import dataclass, field
from typing import Literal

from markone.bench.compare.follower import Readings
from markone.bench.compare.model import ReplicaModel
from markone.errors import InputError
from markone.wording import capitalised, counted, listed

PartKind = Literal["cell", "a_unit", "motor", "r_unit"]

PART_NAMES: dict[PartKind, str] = {"cell": "cell", "a_unit": "A-unit", "motor": "motor", "r_unit": "R-unit"}
_NUMBERED_BY = {"cell": "cell", "a_unit": "A-unit", "motor": "A-unit", "value": "A-unit"}
_UNITS = {"sum": " V", "value": " V", "turn": " s"}
_MOST_LISTED = 12


@dataclass(frozen=True)
class Tolerances:
    """Fixed limits on how far a reading may lie from the model's, in place of those that follow from the log's scatter.

    Lamps must agree exactly, wherever the light leaves no doubt.

    Raises:
        InputError: A limit is negative or not finite.
    """

    value_volts: float | None = None
    """By default a tenth of a step or more."""
    sum_volts: float | None = None
    """By default half a step or more."""
    turn_seconds: float | None = None
    """By default a tenth of a step's time."""

    def __post_init__(self) -> None:
        for stage, limit in (("value", self.value_volts), ("sum", self.sum_volts), ("turn", self.turn_seconds)):
            if limit is not None and not 0 <= limit < math.inf:
                raise InputError(f"the tolerance of a {stage} must be a finite number from 0, not {limit}")


@dataclass(frozen=True)
class Mismatch:
    """A reading that is out of tolerance. `row` is its line in the log."""

    card: int
    stage: str
    unit: int | None
    expected: float | str
    measured: float | str
    tolerance: float
    row: int

    def __str__(self) -> str:
        part = "" if self.unit is None else f", {_NUMBERED_BY.get(self.stage, 'R-unit')} {self.unit}"
        place, unit = f"card {self.card}, stage {self.stage}{part} (row {self.row})", _UNITS.get(self.stage)
        if unit:
            model = f"{self.expected:.4g} ± {self.tolerance:.2g}{unit}"
            return f"{place}: the log has {self.measured:.4g}{unit}, the model {model}"
        return f"{place}: the log has {self.measured}, the model {self.expected}"


@dataclass(frozen=True)
class PartVerdict:
    """One part, over the whole log."""

    kind: PartKind
    unit: int
    readings: int
    """Those that could test it: for a motor, the readings after it was driven."""
    mean_error: float | None
    """For a cell or an A-unit, the share of wrong lamps. For a motor, volts a pulse too far. For an R-unit, volts."""
    verdict: Literal["pass", "fail", "untested"]
    finding: str = ""
    """What is wrong with it, in words."""

    def __str__(self) -> str:
        return f"{PART_NAMES[self.kind]} {self.unit}"


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `compare`. It is true if no part failed, and its text says which did, and which were not tested."""

    cards: int
    readings: int
    """How many were compared."""
    mismatches: list[Mismatch]
    """The first reading out of tolerance of each part that failed, and of the pulses' length, in the log's order."""
    parts: list[PartVerdict]
    by_stage: dict[str, Readings] = field(compare=False)
    """Every reading beside its prediction and, where it has one, its `tolerance`."""
    model: ReplicaModel = field(compare=False)
    """What the predictions came from."""

    @property
    def passed(self) -> bool:
        """Whether nothing is out of tolerance. Some parts may be untested."""
        return not self.mismatches

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        verdicts = [part.verdict for part in self.parts]
        return f"<Comparison: {', '.join(f'{verdicts.count(each):,} {each}' for each in ('pass', 'fail', 'untested'))}>"

    def __str__(self) -> str:
        failed = [part for part in self.parts if part.verdict == "fail"]
        lines = [f"{capitalised(str(part))} fails: {part.finding}." for part in failed[:_MOST_LISTED]]
        if len(failed) > _MOST_LISTED:
            lines.append(f"{counted(len(failed) - _MOST_LISTED, 'more part fails', 'more parts fail')}.")
        lines += [f"A pulse had the wrong length: {each}." for each in self.mismatches if each.stage == "turn"]
        lines += [f"First out of tolerance: {each}." for each in self.mismatches[:1]]
        untested = {
            kind: [part.unit for part in self.parts if (part.kind, part.verdict) == (kind, "untested")]
            for kind in PART_NAMES
        }
        size = f"{counted(self.readings, 'reading')} on {counted(self.cards, 'card')}"
        if self.passed:
            lines.append(
                f"No tested part fails, in {size}." if any(untested.values()) else f"Every part passes, in {size}."
            )
        reasons = {"motor": "never driven, not read afterwards, or known to be stuck", "r_unit": "never read"}
        for kind, units in untested.items():
            if units:
                numbers = f": {listed([str(unit) for unit in units])}" if len(units) <= 4 * _MOST_LISTED else ""
                why = reasons.get(kind, "not seen both on and off")
                lines.append(f"Untested ({why}): {counted(len(units), PART_NAMES[kind])}{numbers}.")
        if self.model.is_nominal:
            lines.append("Unmeasured constants may lie anywhere within the spec's spread; `markone fit` measures them.")
        return "\n".join(lines)
