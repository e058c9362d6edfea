"""A log's entries as numbers for one machine, with like entries of one instant together."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from markone.bench.compare.log import Log
from markone.bench.logs import NOTHING, SHOWINGS, STAGES
from markone.cards.camera import expose
from markone.cards.deck import Light
from markone.cards.images import load_card
from markone.core.arrays import Floats, Ints
from markone.core.response import NO_ANSWER
from markone.core.retina import FULL_LIGHT
from markone.errors import InputError
from markone.files.rows import Row, row_error
from markone.machine.machine import Machine
from markone.machine.tables import fields

_LAMPS = {"1": 1, "0": -1, "undecided": 0}
_CURRENTS = {"1": 1, "up": 1, "-1": -1, "down": -1, "0": 0, "off": 0}


@dataclass(frozen=True)
class LogStep:
    """`values` are volts or seconds, 1 or 0 for a lamp, +1, -1 or 0 for an R-unit or a motor, or a label's index."""

    card: int
    stage: str
    time_us: int | None
    path: Path
    units: Ints
    values: Floats
    lines: Ints
    light: Light | None = field(default=None, repr=False)
    times_us: Ints | None = None
    """Of each row, if they differ."""

    def part(self, first: int, end: int) -> "LogStep":
        """Some rows of a step that has `times_us`, at the time of the last of them."""
        assert self.times_us is not None
        rows = {name: getattr(self, name)[first:end] for name in ("units", "values", "lines")}
        return replace(self, time_us=int(self.times_us[end - 1]), times_us=None, **rows)

    def error(self, cause: str) -> InputError:
        """An error to raise, which names the log and the step's first row."""
        return row_error(self.path, int(self.lines[0]), cause)


def steps_of(log: Log, machine: Machine) -> list[LogStep]:
    """Raises `InputError`, by row, for an entry that does not fit the machine."""
    if any(entry.stage == "label" for entry in log.entries) and log.labels != [each.strip() for each in machine.labels]:
        raise InputError(f"{log.path} has the labels {log.labels}, and the machine has {machine.labels}")
    spec, r_units = machine.spec, machine.cabinet.code.r_units
    parts = dict.fromkeys(("a_unit", "motor", "value"), spec.association.units)
    parts |= dict.fromkeys(("sum", "r_unit", "force"), r_units) | {"cell": spec.cells}
    units, values = _readings(log, machine, parts)
    unknown, steps = np.isnan(values) | (units < 0), []
    for entry in log.entries:
        stage, span, light = entry.stage, entry.rows, None
        if stage == "label":
            continue
        if unknown[span].any():  # It is no plain reading, or it is faulty.
            rows = log.values(entry)
            units[span] = [_unit(row, text, stage, parts[stage]) if stage in parts else 0 for row, text in rows]
            values[span] = [_value(row, text, stage, machine) for row, text in rows]
            light = _light(*rows[0], stage, machine) if stage in SHOWINGS else None
        lines = log.table.lines[span]
        steps.append(
            LogStep(entry.card, stage, entry.time_us, log.path, units[span], values[span], lines, light, entry.times_us)
        )
    return steps


def _readings(log: Log, machine: Machine, parts: dict[str, int]) -> tuple[Ints, Floats]:
    """Each row's unit and value, converted a stage at a time; -1 and NaN where the row must be read by itself."""
    sizes = [entry.rows.stop - entry.rows.start for entry in log.entries]
    stages = np.array([STAGES.index(entry.stage) for entry in log.entries], np.int8).repeat(sizes)
    units, values = np.full(len(stages), -1, np.int32), np.full(len(stages), np.nan)
    for stage in ("cell", "a_unit", "sum", "r_unit", "motor", "value"):
        own = stages == STAGES.index(stage)
        rows = log.table.take(own)
        numbers = rows.convert(partial(_unit, text="", stage=stage, parts=parts[stage]), "unit")
        units[own] = np.nan_to_num(numbers, copy=False, nan=-1)
        if stage in ("sum", "value"):
            values[own] = rows.numbers("value")
        else:
            values[own] = rows.convert(partial(_value, text="", stage=stage, machine=machine), "value")
    return units, values


def _unit(row: Row, text: str, stage: str, parts: int) -> int:
    if stage == "force" and not row.text("unit"):  # A trace has it in the event's text.
        word = text.split()[0]
        if not (word.isdecimal() and int(word) < parts):
            raise row.error(f"the R-unit must be from 0 to {parts - 1}, not {word!r}")
        return int(word)
    return row.integer("unit", 0, parts - 1)


def _value(row: Row, text: str, stage: str, machine: Machine) -> float:
    if stage in ("sum", "turn", "value"):
        return row.number("value")
    if stage in ("cell", "a_unit"):
        return fields.flag(row, "value")
    if stage == "force":
        return 1 if (fields.flag(row, "value") if row.text("unit") else text.endswith("True")) else -1
    if stage in ("r_unit", "motor"):
        words = _LAMPS if stage == "r_unit" else _CURRENTS
        if (word := fields.keyword(row, "value")) not in words:
            known = "an R-unit reads 1, 0 or undecided" if stage == "r_unit" else "a motor's current is 1, -1 or 0"
            raise row.error(f"{known}, not {text!r}")
        return words[word]
    if stage in ("teach", "response"):
        if text == NOTHING and (stage == "response" or machine.spec.training.mode == "spontaneous"):
            return NO_ANSWER
        return machine.labels.index(fields.label(row, "value", machine.labels, text))
    return 0


def _light(row: Row, text: str, stage: str, machine: Machine) -> Light:
    side = machine.spec.retina.side
    if stage == "light":
        return fields.light(row, "value", side)
    if stage == "switches":
        on = [] if text == NOTHING else fields.numbers(row, "value", side**2 - 1, text)
        return np.isin(np.arange(side**2), on).reshape(side, side) * np.uint8(FULL_LIGHT)
    try:
        return expose(load_card(row.path.parent / text.replace("\\", "/"), machine.figure), machine.framing, side)
    except InputError as error:
        raise row.error(str(error)) from error
