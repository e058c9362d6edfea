"""Every change of a machine's lamps, relays, motors and shafts, to the microsecond.

A trace keeps only a twin of the machine and the commands given since, so it cannot change a result. Reading it plays
them again. Between two events every part is a function of time, and the instants at which it changes are found by
halving.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from markone.bench.twin import twin
from markone.core.arrays import Bools, Ints
from markone.core.response import NO_ANSWER
from markone.errors import InputError
from markone.machine.events import Command, Event
from markone.machine.machine import Machine
from markone.spec.units import microseconds

Signal = Literal["event", "cell", "a_unit", "motor", "turning", "value_volts", "sum_volts", "r_unit", "response"]
_SAMPLES_A_STEP = 4
_MOST_SAMPLES_A_TURN = 1000


class Change(NamedTuple):
    """`motor` (current) and `turning` are +1, -1 or 0; `r_unit` is +1 for 1, -1 for 0, and 0 for undecided."""

    time_us: int
    signal: Signal
    unit: int | None
    value: float | str


class Trace:
    """Follows `machine` from now until `close`. Iterating gives every signal's first value, then each change."""

    def __init__(self, machine: Machine, sample_seconds: float | None = None) -> None:
        """A moving shaft is noted when it starts, when it stops, and every `sample_seconds` (a quarter of a step)."""
        if sample_seconds is None:
            sample_seconds = machine.spec.potentiometer.slew_seconds / _SAMPLES_A_STEP
        elif not 0 < sample_seconds < np.inf:
            raise InputError(f"the time between samples must be above 0 seconds, not {sample_seconds}")
        self._sample_us = max(microseconds(sample_seconds), 1)
        self._machine, self._start = machine, twin(machine)
        self._commands: list[Event] = []
        self._end_us: int | None = None
        machine.listeners.append(self._hear)

    @property
    def start_us(self) -> int:
        return self._start.clock.now_us

    @property
    def end_us(self) -> int:
        return self._machine.clock.now_us if self._end_us is None else self._end_us

    def close(self) -> None:
        if self._end_us is None:
            self._end_us = self._machine.clock.now_us
            self._machine.listeners.remove(self._hear)

    def __iter__(self) -> Iterator[Change]:
        player = _Player(twin(self._start), self._sample_us)
        yield from player.look()
        for command in self._commands:
            yield from player.run_until(command.time_us)
            getattr(player.machine, command.kind)(*command.arguments)
            yield from player.look()
        yield from player.run_until(self.end_us)

    def _hear(self, event: Event) -> None:
        if event.kind in get_args(Command):
            self._commands.append(event)


class _Player:
    """Runs a machine from event to event, and reports what differs from its last report."""

    def __init__(self, machine: Machine, sample_us: int) -> None:
        self.machine, self._sample_us = machine, sample_us
        self._delay_us = microseconds(machine.spec.association.delay_seconds)
        self._reported: dict[Signal, NDArray[Any]] = {}
        self._events: list[Event] = []
        machine.clock.run_until(machine.clock.now_us)  # What fell due at this instant came before the trace.
        machine.listeners.append(self._events.append)

    def look(self) -> Iterator[Change]:
        """The events since the last look, and how the machine stands after them."""
        for event in self._events:
            words = [str(argument) for argument in event.arguments if isinstance(argument, str | int | np.integer)]
            yield Change(event.time_us, "event", None, " ".join([event.kind, *words]))
        self._events.clear()
        yield from self._report(self.machine.clock.now_us, None)

    def run_until(self, end_us: int) -> Iterator[Change]:
        clock = self.machine.clock
        while True:
            next_us = int(min(clock.env.peek(), end_us))
            if next_us > clock.now_us + 1:
                yield from self._between(clock.now_us, next_us - 1)
            clock.run_until(next_us)
            yield from self.look()
            if next_us == end_us:
                return

    def _between(self, start_us: int, end_us: int) -> Iterator[Change]:
        """A stretch with no event in it."""
        delay_us, turn = self._delay_us, self.machine.motors.turn
        lamps_us = self._lamp_changes(start_us - delay_us, end_us)
        times_us = {end_us, *lamps_us, *(time_us + delay_us for time_us in lamps_us)}
        corners: dict[int, Bools] = {}
        samples_us = range(0)
        if turn:
            corners = self._corners(start_us, end_us, turn.start_us)
            step_us = max(self._sample_us, (turn.end_us - turn.start_us) // _MOST_SAMPLES_A_TURN)
            samples_us = range(turn.start_us, end_us + 1, step_us)
        last_us = start_us
        for time_us in sorted(each for each in {*times_us, *corners, *samples_us} if start_us < each <= end_us):
            if turn:
                for crossing_us in _changes(self._states, last_us, time_us - 1):
                    yield from self._report(crossing_us, np.False_)
            yield from self._report(time_us, None if time_us in samples_us else corners.get(time_us, np.False_))
            last_us = time_us

    def _lamp_changes(self, start_us: int, end_us: int) -> list[int]:
        """Under one card a cell's output only rises or only falls."""
        cards_us = [ramp.start_us for ramp in self.machine.photocells.ramps if start_us < ramp.start_us < end_us]
        edges_us = [start_us, *(time_us + nudge for time_us in cards_us for nudge in (-1, 0)), end_us]
        return [time_us for low, high in pairwise(sorted(edges_us)) for time_us in _changes(self._lit, low, high)]

    def _corners(self, start_us: int, end_us: int, departure_us: int) -> dict[int, Bools]:
        """The instants at which shafts start or stop, or motors lose their current, each with those that do."""
        motors = self.machine.motors
        first, last = motors.positions(start_us), motors.positions(end_us)

        def phases(time_us: int) -> Ints:
            now = motors.positions(time_us)
            flags = [now != first, now == last, motors.driven(time_us) != 0, np.full(now.shape, time_us < departure_us)]
            return np.vstack(flags).astype(np.int8)

        times_us = _changes(phases, start_us, end_us)
        return {time_us: (phases(time_us - 1) != phases(time_us)).any(axis=0) for time_us in times_us}

    def _lit(self, time_us: int) -> Bools:
        return self.machine.cabinet.retina.lit(self.machine.photocells.levels(time_us))

    def _active(self, time_us: int) -> Bools:
        cabinet = self.machine.cabinet
        return cabinet.relays.active(cabinet.plugboard.excess(self._lit(time_us - self._delay_us)))[:, 0]

    def _sums(self, active: Bools, positions: Ints) -> Ints:
        cabinet = self.machine.cabinet
        disturbance = cabinet.disturbance(active[:, None], np.array([self.machine.showings]))[:, 0]
        return cabinet.sums(active, positions, disturbance)

    def _states(self, time_us: int) -> Ints:
        """The R-units, while the relays stand as last reported."""
        sums = self._sums(self._reported["a_unit"][None], self.machine.motors.positions(time_us))
        return self.machine.cabinet.states(sums)

    def _report(self, time_us: int, shafts: Bools | np.bool_ | None) -> Iterator[Change]:
        """What has changed by `time_us`. Of the shafts, only those in `shafts` are read, unless it is None."""
        machine, motors = self.machine, self.machine.motors
        active, positions = self._active(time_us), motors.positions(time_us)
        sums = self._sums(active, positions)
        states, values = machine.cabinet.states(sums), machine.spec.volts(positions)
        now: dict[Signal, NDArray[Any]] = {
            "cell": self._lit(time_us),
            "a_unit": active,
            "motor": motors.driven(time_us),
            "turning": motors.turning(time_us),
            "value_volts": values if shafts is None else np.where(shafts, values, self._reported["value_volts"]),
            "sum_volts": machine.spec.volts(sums),
            "r_unit": states,
            "response": machine.cabinet.code.decode(states),
        }
        for signal, array in now.items():
            array, before = array.ravel(), self._reported.get(signal)
            self._reported[signal] = array
            units = np.arange(len(array)) if before is None else np.flatnonzero(array != before)
            for unit, value in zip(units.tolist(), array[units].tolist(), strict=True):
                if signal == "response":
                    yield Change(time_us, signal, None, "" if value == NO_ANSWER else machine.labels[value])
                else:
                    yield Change(time_us, signal, unit, round(value, 10))


def _changes(read: Callable[[int], NDArray[Any]], start_us: int, end_us: int) -> list[int]:
    """The instants in (start_us, end_us] at which `read` changes, provided that no entry of it changes back."""
    found, pending = [], [(start_us, read(start_us), end_us, read(end_us))]
    while pending:
        low_us, low, high_us, high = pending.pop()
        if np.array_equal(low, high):
            continue
        if high_us - low_us == 1:
            found.append(high_us)
        else:
            middle = read(middle_us := (low_us + high_us) // 2)
            pending += [(middle_us, middle, high_us, high), (low_us, low, middle_us, middle)]
    return found
