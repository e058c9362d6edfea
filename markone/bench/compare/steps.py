"""A log's entries as numbers for one machine, with like entries of one instant together."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from markone.bench.compare.log import SHOWINGS, Log, LogEntry
from markone.bench.logs import NOTHING
from markone.cards.camera import expose
from markone.cards.deck import Light
from markone.cards.images import load_card
from markone.core.arrays import Floats, Ints
from markone.core.response import NO_ANSWER
from markone.core.retina import FULL_LIGHT
from markone.errors import InputError
from markone.files.tables import Row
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
    row: Row
    """The first of its rows."""
    units: Ints
    values: Floats
    lines: Ints
    light: Light | None = field(default=None, repr=False)


def steps_of(log: Log, machine: Machine) -> list[LogStep]:
    """Raises `InputError`, by row, for an entry that does not fit the machine."""
    if any(entry.stage == "label" for entry in log.entries) and log.labels != [each.strip() for each in machine.labels]:
        raise InputError(f"{log.path} has the labels {log.labels}, and the machine has {machine.labels}")
    spec, r_units = machine.spec, machine.cabinet.code.r_units
    parts = dict.fromkeys(("a_unit", "motor", "value"), spec.association.units)
    parts |= dict.fromkeys(("sum", "r_unit", "force"), r_units) | {"cell": spec.cells}
    steps = []
    for (card, stage, time_us), together in groupby(
        log.entries, lambda entry: (entry.card, entry.stage, entry.time_us)
    ):
        if stage != "label":
            entries = list(together)
            units = [_unit(entry, parts[stage]) if stage in parts else 0 for entry in entries]
            values = [_value(entry, machine) for entry in entries]
            light = _light(entries[0], machine) if stage in SHOWINGS else None
            lines = np.array([entry.row.line for entry in entries])
            steps.append(
                LogStep(card, stage, time_us, entries[0].row, np.array(units), np.array(values, float), lines, light)
            )
    return steps


def _unit(entry: LogEntry, parts: int) -> int:
    if entry.stage == "force" and not entry.row.text("unit"):  # A trace has it in the event's text.
        word = entry.text.split()[0]
        if not (word.isdecimal() and int(word) < parts):
            raise entry.row.error(f"the R-unit must be from 0 to {parts - 1}, not {word!r}")
        return int(word)
    return entry.row.integer("unit", 0, parts - 1)


def _value(entry: LogEntry, machine: Machine) -> float:
    stage, row = entry.stage, entry.row
    if stage in ("sum", "turn", "value"):
        return row.number("value")
    if stage in ("cell", "a_unit"):
        return fields.flag(row, "value")
    if stage == "force":
        return 1 if (fields.flag(row, "value") if row.text("unit") else entry.text.endswith("True")) else -1
    if stage in ("r_unit", "motor"):
        words = _LAMPS if stage == "r_unit" else _CURRENTS
        if (word := fields.keyword(row, "value")) not in words:
            known = "an R-unit reads 1, 0 or undecided" if stage == "r_unit" else "a motor's current is 1, -1 or 0"
            raise row.error(f"{known}, not {entry.text!r}")
        return words[word]
    if stage in ("teach", "response"):
        if entry.text == NOTHING and (stage == "response" or machine.spec.training.mode == "spontaneous"):
            return NO_ANSWER
        return machine.labels.index(fields.label(row, "value", machine.labels, entry.text))
    return 0


def _light(entry: LogEntry, machine: Machine) -> Light:
    row, side = entry.row, machine.spec.retina.side
    if entry.stage == "light":
        return fields.light(row, "value", side)
    if entry.stage == "switches":
        on = [] if entry.text == NOTHING else fields.numbers(row, "value", side**2 - 1, entry.text)
        return np.isin(np.arange(side**2), on).reshape(side, side) * np.uint8(FULL_LIGHT)
    try:
        return expose(load_card(row.path.parent / entry.text.replace("\\", "/"), machine.figure), machine.framing, side)
    except InputError as error:
        raise row.error(str(error)) from error
