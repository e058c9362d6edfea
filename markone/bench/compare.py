"""Running the model beside a replica's log, as far as the first reading on which they differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from markone.bench.logs import NOTHING, READINGS, SHOWINGS, Log, LogEntry, Timetable, read_log
from markone.bench.rig import LAMP_WORDS, Rig, SimulatedRig
from markone.cards.camera import expose
from markone.cards.images import load_card
from markone.errors import InputError
from markone.files.tables import Row
from markone.machine.machine import Machine
from markone.machine.tables import fields

_PARTS = {"cell": "cell", "a_unit": "A-unit", "sum": "R-unit", "r_unit": "R-unit", "value": "A-unit"}
_UNITS = {"sum": " V", "value": " V", "turn": " s"}


@dataclass(frozen=True)
class Tolerances:
    """How far a reading may lie from the model's. Lamps and responses must agree exactly."""

    value_volts: float | None = None
    """By default a tenth of a step."""
    sum_volts: float | None = None
    """By default half a step."""
    turn_seconds: float | None = None
    """By default a tenth of a step's time."""

    def by_stage(self, machine: Machine) -> dict[str, float]:
        """The tolerance of each stage that has one. Raises `InputError` if one is negative or not finite."""
        pot = machine.spec.potentiometer
        limits = {
            "value": pot.step_volts / 10 if self.value_volts is None else self.value_volts,
            "sum": pot.step_volts / 2 if self.sum_volts is None else self.sum_volts,
            "turn": pot.slew_seconds / 10 if self.turn_seconds is None else self.turn_seconds,
        }
        for stage, limit in limits.items():
            if not 0 <= limit < math.inf:
                raise InputError(f"the tolerance of a {stage} must be a finite number from 0, not {limit}")
        return limits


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
        part = "" if self.unit is None else f", {_PARTS[self.stage]} {self.unit}"
        place, unit = f"card {self.card}, stage {self.stage}{part} (row {self.row})", _UNITS.get(self.stage)
        if unit:
            return (
                f"{place}: the log has {self.measured:g}{unit}, the model {self.expected:g} ± {self.tolerance:g}{unit}"
            )
        return f"{place}: the log has {self.measured}, the model {self.expected}"


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`. It is true if the replica passed, and its text says why not."""

    cards: int
    readings: int
    """How many were compared."""
    mismatches: list[Mismatch]
    """Those of the first card and stage that has any. What differs later may only follow from them."""

    @property
    def passed(self) -> bool:
        """Whether every reading is within tolerance."""
        return not self.mismatches

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        if self.passed:
            return f"All {self.readings:,} readings on {self.cards:,} cards are within tolerance."
        first, others = f"First out of tolerance: {self.mismatches[0]}.", len(self.mismatches) - 1
        return f"{first} {others:,} more at this stage." if others else first


def compare(log: Log | Path | str, machine: Machine, tolerances: Tolerances | None = None) -> Comparison:
    """Run the model beside a log, as far as the first card and stage that is out of tolerance.

    Args:
        log: The log, or its path.
        machine: The model, as the replica stood when the log began. It is left as it is.
        tolerances: How far a reading may lie from the model's.

    Returns:
        What was compared, and the readings that are out of tolerance.

    Raises:
        InputError: The log is faulty, or does not fit the machine.
    """
    log = log if isinstance(log, Log) else read_log(Path(log))
    timetable, limits = Timetable(SimulatedRig(machine), machine), (tolerances or Tolerances()).by_stage(machine)
    if any(entry.stage == "label" for entry in log.entries) and log.labels != [each.strip() for each in machine.labels]:
        raise InputError(f"{log.path} has the labels {log.labels}, and the machine has {machine.labels}")
    readings = 0
    for (card, stage, time_us), grouped in groupby(log.entries, lambda entry: (entry.card, entry.stage, entry.time_us)):
        group = list(grouped)
        if stage == "label":
            continue
        if time_us is not None and timetable.start_us + time_us < timetable.rig.time_us:
            raise group[0].row.error(
                "its time is earlier than that of what came before; give seconds on those rows too"
            )
        timetable.reach(stage, time_us)
        if stage in READINGS:
            model = timetable.read(stage)
            readings += len(group)
            found = (_mismatch(entry, model, limits.get(stage, 0), machine) for entry in group)
            if mismatches := [mismatch for mismatch in found if mismatch]:
                return Comparison(card, readings, mismatches)
        elif stage in SHOWINGS:
            _show(timetable.rig, machine, stage, group[0].row)
        elif len(group) > 1:
            raise group[1].row.error(f"card {card} is already taught in row {group[0].row.line}")
        else:
            unlabelled = machine.spec.training.mode == "spontaneous" and group[0].row.text("value") == NOTHING
            timetable.teach(None if unlabelled else fields.label(group[0].row, "value", machine.labels))
    return Comparison(log.entries[-1].card, readings, [])


def _show(rig: Rig, machine: Machine, stage: str, row: Row) -> None:
    side = machine.spec.retina.side
    if stage == "light":
        rig.show_light(fields.light(row, "value", side))
    elif stage == "switches":
        on = [] if row.text("value") == NOTHING else fields.numbers(row, "value", side**2 - 1)
        rig.switch_on(np.isin(np.arange(side**2), on))
    else:
        try:
            card = load_card(row.path.parent / row.text("value").replace("\\", "/"))
            rig.show_light(expose(card.with_polarity(machine.figure), machine.framing, side))
        except InputError as error:
            raise row.error(str(error)) from error


def _mismatch(entry: LogEntry, model: Sequence[float | str], tolerance: float, machine: Machine) -> Mismatch | None:
    row, stage = entry.row, entry.stage
    unit = row.integer("unit", 0, len(model) - 1) if stage in _PARTS else None
    expected, text = model[unit or 0], row.text("value")
    measured: float | str
    if stage == "response":
        measured = text if text == NOTHING else fields.label(row, "value", machine.labels)
    elif stage == "r_unit":
        if (measured := fields.keyword(row, "value")) not in LAMP_WORDS.values():
            raise row.error(f"an R-unit reads 1, 0 or undecided, not {text!r}")
    else:
        measured = row.number("value") if stage in _UNITS else int(fields.flag(row, "value"))
    if isinstance(expected, str) or isinstance(measured, str):
        agrees = expected == measured
    else:
        agrees = round(abs(measured - expected), 9) <= tolerance
    return None if agrees else Mismatch(entry.card, stage, unit, expected, measured, tolerance, row.line)
