"""The A-units' relays. Each follows, after a delay, the photocells that the plugboard wires to it."""

from collections.abc import Callable

import numpy as np

from markone.core.arrays import Bools, Ints
from markone.core.cabinet import Cabinet
from markone.machine.bank import R_UNIT_EVENTS, Bank, Reporter
from markone.machine.clock import Clock, Rank, Steps
from markone.machine.photocells import PhotocellBank
from markone.machine.state import Armatures, MachineState
from markone.spec.units import microseconds


class RelayBank(Bank):
    """Reports `relay_closed` and `relay_opened`, and calls `on_change` after each."""

    heard_by = R_UNIT_EVENTS | {"relay_closed", "relay_opened"}

    def __init__(
        self, clock: Clock, reporter: Reporter, state: MachineState, cells: PhotocellBank, on_change: Callable[[], None]
    ) -> None:
        super().__init__(clock, reporter)
        self._cabinet, self._cells, self._on_change = state.cabinet, cells, on_change
        self._delay_us = microseconds(state.spec.association.delay_seconds)
        self._closed, self._read_us = self._inputs_at(clock.now_us), clock.now_us

    def work(self) -> Steps:
        for times_us, lit in self._cells.course(self.clock.now_us - self._delay_us, each=self.heard):
            closed = self._inputs_from(lit)
            for number, time_us in enumerate(times_us):
                yield self.clock.until(time_us + self._delay_us, Rank.RELAYS)
                self._switch(closed[:, number])

    def follow(self) -> None:
        """Follow the cells to a new card."""
        if not self._delay_us:
            self._switch(self._contacts())
        self.interrupt()

    def refit(self, cabinet: Cabinet) -> None:
        """Change which cells, wires and relays are faulty, from this instant."""
        self._cabinet = cabinet
        self._switch(self._contacts())
        self.interrupt()

    def remember(self) -> Armatures | None:
        """Take in all that the cells have done so far, before they change. Returns any state of the relays' own."""
        return None

    @property
    def closed(self) -> Bools:
        """[1, A-units]: the A-units that fire."""
        self.catch_up()
        return self._closed

    @property
    def settled_us(self) -> int:
        """When the last relay will have moved."""
        return self._cells.settled_us + self._delay_us

    def catch_up(self) -> None:
        if not self.heard and self._read_us < self.clock.now_us < self.settled_us:
            self._closed, self._read_us = self._contacts(), self.clock.now_us

    def _switch(self, closed: Bools) -> None:
        before, self._closed = self._closed, closed
        if self.heard and self.reporter.report_switching(before, closed, "relay_closed", "relay_opened"):
            self._on_change()

    def _contacts(self) -> Bools:
        return self._inputs_at(self.clock.now_us)

    def _inputs_at(self, time_us: int) -> Bools:
        """The relays whose wires reached their thresholds one delay earlier."""
        return self._inputs_from(self._cells.lit_at(time_us - self._delay_us))[:, 0]

    def _inputs_from(self, lit: Bools) -> Bools:
        return self._cabinet.relays.active(self._cabinet.plugboard.excess(lit))


class SlowRelayBank(RelayBank):
    """Relays whose input must hold for a time before they pull in or drop out, and which ignore a shorter pulse."""

    def __init__(
        self, clock: Clock, reporter: Reporter, state: MachineState, cells: PhotocellBank, on_change: Callable[[], None]
    ) -> None:
        super().__init__(clock, reporter, state, cells, on_change)
        self._pull_in_us = microseconds(state.spec.association.pull_in_seconds)
        self._drop_out_us = microseconds(state.spec.association.drop_out_seconds)
        self._inputs, self._known_us = self._closed, clock.now_us
        self._armatures = state.armatures or Armatures(self._closed, np.zeros(self._closed.shape, np.int64))
        self._closed = self._armatures.closed

    def work(self) -> Steps:
        while self.clock.now_us < self.settled_us:
            due_us = [self.settled_us]
            if self.heard:
                due_us += self._input_times(self.clock.now_us)[:1]
                due_us += self._armatures.due_us[self._armatures.closed != self._inputs].tolist()
            yield self.clock.until(min(due_us), Rank.RELAYS)
            self._switch(self._contacts())

    def remember(self) -> Armatures:
        self._contacts()
        return self._armatures

    @property
    def settled_us(self) -> int:
        moving = self._armatures.closed != self._inputs
        return int(self._armatures.due_us.max(where=moving, initial=self._all_held_us))

    @property
    def _all_held_us(self) -> int:
        return super().settled_us + max(self._pull_in_us, self._drop_out_us)

    def _input_times(self, after_us: int) -> list[int]:
        return [each + self._delay_us for each in self._cells.switching_times(after_us - self._delay_us, each=True)]

    def _contacts(self) -> Bools:
        """Bring the armatures up to now, through every change of their inputs that can still matter."""
        now_us = self.clock.now_us
        if self._known_us < self.settled_us <= now_us:
            self._inputs = self._inputs_at(now_us)
            self._armatures = Armatures(self._inputs, self._armatures.due_us)
        else:
            changes_us = self._input_times(self._known_us) if self._known_us < super().settled_us else []
            for time_us in [*(each for each in changes_us if each < now_us), now_us]:
                self._take_inputs(time_us)
        self._known_us = now_us
        return self._armatures.closed

    def _take_inputs(self, time_us: int) -> None:
        inputs, closed, due_us = self._inputs_at(time_us), self._armatures.closed, self._armatures.due_us
        closed = np.where(due_us <= time_us, self._inputs, closed)
        hold_us: Ints = np.where(inputs, self._pull_in_us, self._drop_out_us)
        due_us = np.where(inputs != self._inputs, time_us + hold_us, due_us)
        self._inputs, self._armatures = inputs, Armatures(np.where(due_us <= time_us, inputs, closed), due_us)
