"""The R-units. Each adds up the values of the active A-units in its source set, and decides at once."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from markone.core.arrays import Bools, Ints
from markone.core.response import NO_ANSWER
from markone.machine.bank import R_UNIT_EVENTS, Bank, Reporter
from markone.machine.clock import Clock, Rank, Steps
from markone.machine.motors import MotorBank
from markone.machine.relays import RelayBank
from markone.machine.state import MachineState


class RUnitBank(Bank):
    """Reports `r_unit_changed` and `response_changed`. Arrays are [1, R-units in use].

    An R-unit has no delay and no memory, so the process only watches for moving shafts to change a decision.
    """

    heard_by = R_UNIT_EVENTS

    def __init__(
        self, clock: Clock, reporter: Reporter, state: MachineState, relays: RelayBank, motors: MotorBank
    ) -> None:
        super().__init__(clock, reporter)
        self._cabinet, self._relays, self._motors = state.cabinet, relays, motors
        self.labels: Sequence[str] = state.labels
        self._showing = state.showings
        self._last: tuple[Bools, Ints, Ints, Ints] | None = None
        """The relays and positions last read, and the sums and states that they gave."""
        self._disturbances: Ints | None = None
        """[active A-units, R-units]: the offset and noise of this showing, for any number of active units."""
        self._numbers = np.arange(state.cabinet.code.r_units)
        self._reported = self.states()

    def work(self) -> Steps:
        while self.heard and self._motors.turn:
            # Until the motors' next event every sum moves at an even rate, so a decision that changes stays changed.
            ahead_us = range(self.clock.now_us + 1, self._motors.next_event_us)
            if not (ahead_us and self._changed_by(ahead_us[-1])):
                return
            yield self.clock.until(ahead_us[bisect_left(ahead_us, True, key=self._changed_by)], Rank.R_UNITS)
            self._report()

    def begin_showing(self, showing: int) -> None:
        """Take the fresh noise of a new card."""
        self._showing, self._last, self._disturbances = showing, None, None
        self.notice_change()

    def notice_change(self) -> None:
        """Look again, since a relay or a shaft has done something."""
        if self.heard:
            self._report()
            if self._motors.turn:
                self.interrupt()

    def sums(self, time_us: int | None = None) -> Ints:
        """What each R-unit receives, in ticks: now, or at a later time with the relays as they stand."""
        return self._read()[2] if time_us is None else self._sums(self._relays.closed, self._motors.positions(time_us))

    def states(self) -> Ints:
        """+1 for 1, -1 for 0, and 0 for undecided."""
        return self._read()[3]

    def response(self, states: Ints) -> str | None:
        answer = self._cabinet.code.decode_one(states)
        return None if answer == NO_ANSWER else self.labels[answer]

    def catch_up(self) -> None:
        self._reported = self.states()

    def _read(self) -> tuple[Bools, Ints, Ints, Ints]:
        closed, positions, last = self._relays.closed, self._motors.positions(), self._last
        if last is None or last[0] is not closed or last[1] is not positions:
            sums = self._sums(closed, positions)
            last = self._last = closed, positions, sums, self._cabinet.states(sums)
        return last

    def _sums(self, closed: Bools, positions: Ints) -> Ints:
        cabinet = self._cabinet
        if not cabinet.r_units.noisy:
            return cabinet.sums(closed, positions, cabinet.r_units.offset_ticks)
        if self._disturbances is None:
            counts = np.arange(cabinet.sets.sizes.max() + 1)[:, None]
            self._disturbances = cabinet.r_units.disturbance(lambda: counts, cabinet.seeds, np.array([self._showing]))[
                0
            ]
        return cabinet.sums(closed, positions, self._disturbances[cabinet.sets.total(closed), self._numbers])

    def _changed_by(self, time_us: int) -> bool:
        return bool((self._cabinet.states(self.sums(time_us)) != self._reported).any())

    def _report(self) -> None:
        before, self._reported = self._reported, self.states()
        if len(changed := (before != self._reported).nonzero()[1]):
            self.reporter.report("r_unit_changed", changed)
            if (response := self.response(self._reported)) != self.response(before):
                self.reporter.report("response_changed", changed, response)
