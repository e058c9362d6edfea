"""The A-units' relays. Each follows, after a delay, the photocells that the plugboard wires to it."""

from collections.abc import Callable

from markone.core.arrays import Bools
from markone.core.cabinet import Cabinet
from markone.machine.bank import R_UNIT_EVENTS, Bank, Reporter
from markone.machine.clock import Clock, Rank, Steps
from markone.machine.photocells import PhotocellBank
from markone.machine.state import MachineState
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
        self._closed = self._demanded()

    def work(self) -> Steps:
        for time_us in self._cells.switching_times(self.clock.now_us - self._delay_us, each=self.heard):
            yield self.clock.until(time_us + self._delay_us, Rank.RELAYS)
            self._switch()

    def follow(self) -> None:
        """Follow the cells to a new card."""
        if not self._delay_us:
            self._switch()
        self.interrupt()

    def refit(self, cabinet: Cabinet) -> None:
        """Change which cells, wires and relays are faulty, from this instant."""
        self._cabinet = cabinet
        self._switch()
        self.interrupt()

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
        if not self.heard and self.clock.now_us < self.settled_us:
            self._closed = self._demanded()

    def _switch(self) -> None:
        before, self._closed = self._closed, self._demanded()
        if self.heard and (before != self._closed).any():
            self.reporter.report_switching(before, self._closed, "relay_closed", "relay_opened")
            self._on_change()

    def _demanded(self) -> Bools:
        """The relays whose inputs reached their thresholds one delay ago."""
        lit = self._cells.lit_at(self.clock.now_us - self._delay_us)
        return self._cabinet.relays.active(self._cabinet.plugboard.excess(lit))[:, 0]
