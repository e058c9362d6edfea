"""Every change of a machine's lamps, relays, motors and shafts, to the microsecond.

A trace keeps only the machine's first state and the commands given since. Reading it plays them to a second machine,
and listens to that one's parts.
"""

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from markone.errors import InputError
from markone.machine.events import COMMANDS, Event, EventKind
from markone.machine.machine import Machine
from markone.machine.recording import play
from markone.spec.units import microseconds

Signal = Literal["event", "cell", "a_unit", "motor", "turning", "value_volts", "sum_volts", "r_unit", "response"]

_SAMPLES_A_STEP = 4
_MOST_SAMPLES_A_TURN = 1000
_SWITCHES: dict[EventKind, tuple[Signal, int]] = {
    "cell_on": ("cell", 1),
    "cell_off": ("cell", 0),
    "relay_closed": ("a_unit", 1),
    "relay_opened": ("a_unit", 0),
}
_NAMED_EVENTS = COMMANDS | {"motor_on", "motor_off", "shaft_at_stop", "faults_struck", "decayed"}


class Change(NamedTuple):
    """`motor` (current) and `turning` are +1, -1 or 0; `r_unit` is +1 for 1, -1 for 0, and 0 for undecided."""

    time_us: int
    signal: Signal
    unit: int | None
    value: float | str


class Trace:
    """Follows a machine from now until `close`. Iterating gives every signal's first value, then each `Change`.

    Args:
        machine: The machine, which may be in mid-turn.
        sample_seconds: How often a moving shaft is noted between its start and its stop; by default four times a step.

    Raises:
        InputError: `sample_seconds` is not above 0.
    """

    def __init__(self, machine: Machine, sample_seconds: float | None = None) -> None:
        if sample_seconds is None:
            sample_seconds = machine.spec.potentiometer.slew_seconds / _SAMPLES_A_STEP
        elif not 0 < sample_seconds < np.inf:
            raise InputError(f"the time between samples must be above 0 seconds, not {sample_seconds}")
        self._sample_us = max(microseconds(sample_seconds), 1)
        self._machine, self._start = machine, machine.state
        self._commands: list[Event] = []
        self._subscription = machine.listen(self._commands.append, COMMANDS)
        self._end_us: int | None = None

    def __repr__(self) -> str:
        return f"<Trace of {len(self._commands):,} commands, from {self.start_us:,} to {self.end_us:,} us>"

    @property
    def start_us(self) -> int:
        """The machine time at which the trace began."""
        return self._start.time_us

    @property
    def end_us(self) -> int:
        """The machine time that it has reached."""
        return self._machine.time_us if self._end_us is None else self._end_us

    def close(self) -> None:
        """Cease to follow the machine."""
        if self._end_us is None:
            self._end_us = self._machine.time_us
            self._machine.listeners.remove(self._subscription)

    def __iter__(self) -> Iterator[Change]:
        return chain.from_iterable(self.stretches())

    def stretches(self) -> Iterator[list[Change]]:
        """The changes in lists, one from each command to the next. A list may be empty."""
        probe = _Probe(Machine.from_state(self._start), self._sample_us)
        for command in self._commands:
            yield probe.run_until(command.time_us)
            play(probe.machine, [command])
        yield probe.run_until(self.end_us)


class _Probe:
    """Listens to a machine, and notes each signal that differs from its last note."""

    def __init__(self, machine: Machine, sample_us: int) -> None:
        self.machine, self._sample_us = machine, sample_us
        self._changes: list[Change] = []
        self._noted: dict[Signal, NDArray[Any]] = {}
        self._sums_volts = [math.nan] * machine.cabinet.code.r_units
        self._note("cell", machine.lit.ravel())
        self._note("a_unit", machine.active)
        self._note_motion()
        self._note("r_unit", machine.snapshot().states)
        self._changes.append(Change(machine.time_us, "response", None, machine.response or ""))
        machine.listeners.append(self._hear)

    def run_until(self, end_us: int) -> list[Change]:
        machine = self.machine
        if turn := machine.turn:
            step_us = max(self._sample_us, (turn.end_us - turn.start_us) // _MOST_SAMPLES_A_TURN)
            for time_us in range(turn.start_us, min(turn.end_us, end_us + 1), step_us):
                if time_us > machine.time_us:
                    machine.run_until(time_us)
                    self._note_motion()
        machine.run_until(end_us)
        self._note_motion()
        changes, self._changes = self._changes, []
        return changes

    def _hear(self, event: Event) -> None:
        machine, kind = self.machine, event.kind
        if kind in _NAMED_EVENTS:
            words = [str(argument) for argument in event.brief_arguments if argument is not None]
            self._changes.append(Change(event.time_us, "event", None, " ".join([kind, *words])))
        if kind in _SWITCHES:
            signal, value = _SWITCHES[kind]
            self._changes += [Change(event.time_us, signal, unit, value) for unit in event.units]
            if signal == "a_unit":
                self._note_sums()
        elif kind == "r_unit_changed":
            self._note_sums()
            self._note("r_unit", machine.snapshot().states)
        elif kind == "response_changed":
            self._changes.append(Change(event.time_us, "response", None, event.arguments[0] or ""))
        else:
            self._note_motion(event.units if kind in ("shaft_started", "shaft_at_stop", "motor_off") else None)

    def _note_motion(self, shafts: tuple[int, ...] | None = None) -> None:
        """The motors and the sums, and the values of these shafts or else of all."""
        front, values = self.machine.snapshot(), self.machine.spec.volts(self.machine.positions)
        if shafts is not None:
            read, values = values[list(shafts)], self._noted["value_volts"].copy()
            values[list(shafts)] = read
        self._note("motor", front.driven)
        self._note("turning", front.turning)
        self._note("value_volts", values)
        self._note_sums()

    def _note_sums(self) -> None:
        """As `_note`, on a list: there are few sums, and they change with every relay."""
        before, self._sums_volts = self._sums_volts, self.machine.sums_volts.tolist()
        for unit, volts in enumerate(self._sums_volts):
            if volts != before[unit]:
                self._changes.append(Change(self.machine.time_us, "sum_volts", unit, round(volts, 10)))

    def _note(self, signal: Signal, now: NDArray[Any]) -> None:
        before, self._noted[signal] = self._noted.get(signal), now
        units = np.arange(len(now)) if before is None else np.flatnonzero(now != before)
        values = zip(units.tolist(), now[units].tolist(), strict=True)
        self._changes += [Change(self.machine.time_us, signal, unit, round(value, 10)) for unit, value in values]
