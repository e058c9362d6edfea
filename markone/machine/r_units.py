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
        self._last: tuple[Bools, Ints, Ints] | None = None
        """The relays and positions last read, and the states that they gave."""
        self._disturbance: tuple[tuple[int, bytes], Ints] | None = None
        """The showing and the relays last read, and their offset and noise."""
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
        self._showing, self._last = showing, None
        self.notice_change()

    def notice_change(self) -> None:
        """Look again, since a relay or a shaft has done something."""
        if self.heard:
            self._report()
            self.interrupt()

    def sums(self, time_us: int | None = None) -> Ints:
        """What each R-unit receives, in ticks: now, or at a later time with the relays as they stand."""
        return self._sums(self._relays.closed, self._motors.positions(time_us))

    def states(self) -> Ints:
        """+1 for 1, -1 for 0, and 0 for undecided."""
        closed, positions, last = self._relays.closed, self._motors.positions(), self._last
        if last is None or last[0] is not closed or last[1] is not positions:
            last = self._last = closed, positions, self._cabinet.states(self._sums(closed, positions))
        return last[2]

    def response(self, states: Ints) -> str | None:
        answer = self._cabinet.code.decode_one(states)
        return None if answer == NO_ANSWER else self.labels[answer]

    def catch_up(self) -> None:
        self._reported = self.states()

    def _sums(self, closed: Bools, positions: Ints) -> Ints:
        key = self._showing, closed.tobytes()
        if self._disturbance is None or self._disturbance[0] != key:
            self._disturbance = key, self._cabinet.disturbance(closed[:, None], np.array([self._showing]))[:, 0]
        return self._cabinet.sums(closed, positions, self._disturbance[1])

    def _changed_by(self, time_us: int) -> bool:
        return bool((self._cabinet.states(self.sums(time_us)) != self._reported).any())

    def _report(self) -> None:
        before, self._reported = self._reported, self.states()
        if len(changed := np.flatnonzero(before != self._reported)):
            self.reporter.report("r_unit_changed", changed)
            if (response := self.response(self._reported)) != self.response(before):
                self.reporter.report("response_changed", changed, response)
