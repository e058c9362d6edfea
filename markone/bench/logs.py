"""Writing a log: one row for each thing done or read, as `card, stage, unit, value`, with `seconds` if known."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from markone.bench.rig import LAMP_WORDS, Rig
from markone.bench.simulated_rig import SimulatedRig
from markone.cards.deck import Deck
from markone.errors import InputError, suggestion
from markone.files.csv_writing import csv_text
from markone.files.writing import write_file
from markone.machine.machine import Machine
from markone.machine.tables.fields import check_size, light_bytes, light_text, table_text
from markone.spec.units import US_PER_SECOND, microseconds

SHOWINGS = ("light", "switches", "image")
_BEFORE_TEACHING, _AFTER_TEACHING = ("cell", "a_unit", "sum", "r_unit", "response"), ("turn", "value")
READINGS = (*_BEFORE_TEACHING, *_AFTER_TEACHING)
SWITCHES = ("teach", "force", "zero", "stop")
STAGES = ("label", *SHOWINGS, *_BEFORE_TEACHING, *SWITCHES, "motor", *_AFTER_TEACHING)
"""In the order in which they happen to a card."""
NUMBERED = ("label", "cell", "a_unit", "sum", "r_unit", "force", "motor", "value")
"""The stages whose rows name a unit."""
NOTHING = "(none)"
"""No response, or no switch on. An empty cell is a reading that was not taken."""


class Timetable:
    """Takes a rig through the stages of each card, at the pace of the spec's operator."""

    def __init__(self, rig: Rig, machine: Machine) -> None:
        self.rig, self._operator, simulated = rig, machine.spec.operator, isinstance(rig, SimulatedRig)
        slew_us = microseconds(machine.spec.potentiometer.slew_seconds)
        # Real motors may coast for longer than their model does.
        self._coast_us = machine.cabinet.shafts.coasting_us(slew_us) + (0 if simulated else slew_us)
        self._reading_us = rig.time_us
        self._turn_us = 0
        self._rest_us = machine.turn.end_us if simulated and machine.turn else self._reading_us

    def reach(self, stage: str) -> None:
        """Wait until a stage is due."""
        now_us, operator = self.rig.time_us, self._operator
        at_rest_us = self._rest_us if operator.waits_for_motors else now_us
        due_us = max(now_us, self._reading_us)
        if stage in SHOWINGS:
            due_us = max(due_us, at_rest_us) + microseconds(operator.card_change_seconds)
        elif stage == "value":
            due_us = max(due_us, at_rest_us)
        self.rig.wait(due_us - now_us)
        if stage in SHOWINGS:
            self._reading_us, self._turn_us = due_us + microseconds(operator.wait_seconds), 0

    def teach(self, label: str | None) -> None:
        """Teach the card that is up, and note how long the motors get current."""
        self._turn_us = self.rig.teach(label)
        self._reading_us = self._rest_us = self.rig.time_us
        if self._turn_us:
            self._rest_us += self._turn_us + self._coast_us

    def read(self, stage: str) -> Sequence[float | str]:
        """The reading of every unit of a stage, as a log writes it."""
        rig = self.rig
        if stage in ("cell", "a_unit"):
            return [int(lamp) for lamp in (rig.lit if stage == "cell" else rig.active).tolist()]
        if stage in ("sum", "value"):
            return [round(each, 10) for each in (rig.sums_volts if stage == "sum" else rig.values_volts).tolist()]
        if stage == "r_unit":
            return [LAMP_WORDS[state] for state in rig.r_unit_states.tolist()]
        if stage == "response":
            return [NOTHING if rig.response is None else rig.response]
        return [self._turn_us / US_PER_SECOND]


def write_log(
    path: Path,
    machine: Machine,
    cards: Deck,
    stages: Iterable[str] = READINGS,
    *,
    rig: Rig | None = None,
    progress: Callable[[int, int], None] | None = None,
    force: bool = False,
) -> None:
    """Write the log of teaching `cards`, in order, to a copy of `machine`, or else to `rig` at that machine's pace.

    A rig's log starts with its knobs' values. If an error or Ctrl-C cuts it short, its motors are stopped, the rows so
    far are written, and the exception gets a note that says so.

    Raises:
        InputError: A stage is unknown, the log would be too long to read again, the file cannot be written, or the
            link to the rig fails.
    """
    wanted, timetable = set(stages), Timetable(rig or SimulatedRig(machine), machine)
    check_log_size(path, machine, len(cards), wanted, light_bytes(cards.light))
    rows: list[tuple[int, str, int | str, object]] = [
        (0, "label", number, label) for number, label in enumerate(machine.labels)
    ]

    def write() -> None:
        # What a real machine did cannot be had again, so it is kept even if it turns out too long.
        header = "card", "stage", "unit", "value"
        write_file(path, csv_text(header, rows) if rig else table_text(path, header, rows), force=force)

    try:
        if rig:
            rows += [(0, "value", unit, volts) for unit, volts in enumerate(timetable.read("value"))]
        for row in _rows(timetable, cards, wanted):
            rows.append(row)
            if progress and row[1] == "teach":
                progress(row[0], len(cards))
    except BaseException as error:
        if rig and rows[-1][0]:
            with suppress(InputError):
                rig.stop()
            write()
            error.add_note(f"The log as far as card {rows[-1][0]} is in {path}.")
        raise
    write()


def check_log_size(path: Path, machine: Machine, cards: int, stages: Iterable[str], light: int = 0) -> None:
    """Raise `InputError`, before any card is taught, if a stage is unknown or the log is sure to be too long.

    `light` is the length of the cards' light as text, if it is known.
    """
    if unknown := sorted(set(stages) - set(READINGS)):
        raise InputError(f"there is no reading {unknown[0]!r}; {suggestion(unknown[0], READINGS)}")
    timetable, rows, size = Timetable(SimulatedRig(machine), machine), 2, len(",light,,\r,teach,,E\r\n")
    for stage in set(stages):
        units = len(timetable.read(stage))
        shortest = "0.0" if stage in ("sum", "value", "turn") else "0"
        rows += units
        size += sum(len(f",{stage},{unit if stage in NUMBERED else ''},{shortest}\r\n") for unit in range(units))
    card_digits = sum(max(0, cards - 10**power + 1) for power in range(len(str(cards))))
    check_size(path, cards * size + rows * card_digits + max(light, 2 * machine.spec.cells * cards))


def _rows(timetable: Timetable, cards: Deck, wanted: set[str]) -> Iterator[tuple[int, str, int | str, object]]:
    for card, (light, answer) in enumerate(zip(cards.light, cards.answers, strict=True), 1):
        for stage in (each for each in STAGES if each in wanted or each in ("light", "teach")):
            timetable.reach(stage)
            if stage == "light":
                yield card, stage, "", light_text(timetable.rig.show_light(light))
            elif stage == "teach":
                timetable.teach(cards.labels[answer])
                yield card, stage, "", cards.labels[answer]
            else:
                for unit, value in enumerate(timetable.read(stage)):
                    yield card, stage, unit if stage in NUMBERED else "", value
