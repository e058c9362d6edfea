"""The photocells. After each new card their outputs move to new levels, and each fires while above its threshold."""

from collections.abc import Iterator
from itertools import groupby, islice, zip_longest

import numpy as np

from markone.core.arrays import Bools, Floats, Ints
from markone.core.plugboard import CARDS_AT_ONCE
from markone.core.retina import Retina
from markone.machine.bank import Bank, Reporter, first_times
from markone.machine.clock import Clock, Rank, Steps
from markone.machine.state import MachineState, Ramp
from markone.spec.units import microseconds


class PhotocellBank(Bank):
    """Reports `cell_on` and `cell_off`. It remembers its outputs for as long as the relays lag behind them."""

    heard_by = frozenset({"cell_on", "cell_off"})

    def __init__(self, clock: Clock, reporter: Reporter, state: MachineState) -> None:
        super().__init__(clock, reporter)
        spec = state.spec
        self._rise_us = microseconds(spec.photocell.settle_seconds)
        self._fall_us = self._rise_us + microseconds(spec.photocell.linger_seconds)
        self._memory_us = microseconds(spec.association.delay_seconds)
        self._retina, self.ramps = state.cabinet.retina, state.ramps
        self._crossed: dict[Ramp, set[int]] = {}
        self._lit = self.lit_at(clock.now_us)

    def work(self) -> Steps:
        for times_us, lit in self.course(self.clock.now_us, each=self.heard):
            for number, time_us in enumerate(times_us):
                yield self.clock.until(time_us, Rank.CELLS)
                self._switch(lit[:, number, None])

    def expose(self, levels: Floats, *, changed: bool) -> None:
        """Start the outputs toward a card's levels, unless they are bound for them and the card was not changed."""
        if not changed and levels.tobytes() == self.ramps[-1].target.tobytes():
            return
        now_us = self.clock.now_us
        ramps = (*self.ramps, Ramp(now_us, self._levels(now_us), levels))
        while len(ramps) > 1 and ramps[1].start_us <= now_us - self._memory_us:
            ramps = ramps[1:]
        self.ramps = ramps
        if not self._rise_us:
            self._switch(self.lit_at(self.clock.now_us))
        self.interrupt()

    def refit(self, retina: Retina) -> None:
        """Change which cells are faulty, from this instant."""
        self._retina = retina
        self._switch(self.lit_at(self.clock.now_us))
        self.interrupt()

    @property
    def lit(self) -> Bools:
        """[1, 1, cells]: the cells that fire."""
        self.catch_up()
        return self._lit

    @property
    def settled_us(self) -> int:
        """When the outputs stop changing."""
        return self.ramps[-1].start_us + self._fall_us

    def lit_at(self, time_us: int) -> Bools:
        """[1, 1, cells]: the cells that fired at a time within memory."""
        return self._retina.lit(self._levels(time_us))

    def switching_times(self, after_us: int, *, each: bool) -> list[int]:
        """When the cells will have settled, if that is later than `after_us`; with `each`, every switch until then."""
        times_us = {self.settled_us, *self._crossings()} if each else (self.settled_us,)
        return sorted(time_us for time_us in times_us if time_us > after_us)

    def course(self, after_us: int, *, each: bool) -> Iterator[tuple[list[int], Bools]]:
        """The `switching_times` a few at a time, with the cells [1, times, cells] that then fire."""
        for ramp, together in groupby(self.switching_times(after_us, each=each), self._ramp_at):
            while times_us := list(islice(together, CARDS_AT_ONCE)):
                elapsed_us = np.array(times_us)[:, None] - ramp.start_us
                levels = self._between(ramp.origin, ramp.target, elapsed_us) if each else ramp.target
                yield times_us, self._retina.lit(levels)

    def catch_up(self) -> None:
        if not self.heard and self.clock.now_us < self.settled_us:
            self._lit = self.lit_at(self.clock.now_us)

    def _switch(self, lit: Bools) -> None:
        before, self._lit = self._lit, lit
        if self.heard:
            self.reporter.report_switching(before, self._lit, "cell_on", "cell_off")

    def _ramp_at(self, time_us: int) -> Ramp:
        for ramp in reversed(self.ramps):
            if ramp.start_us <= time_us:
                break
        return ramp

    def _levels(self, time_us: int) -> Floats:
        ramp = self._ramp_at(time_us)
        elapsed_us = time_us - ramp.start_us
        if elapsed_us >= self._fall_us:
            return ramp.target
        return self._between(ramp.origin, ramp.target, elapsed_us)

    def _between(self, origin: Floats, target: Floats, elapsed_us: int | Ints) -> Floats:
        """Outputs move at an even rate, and may take longer to fall than to rise."""
        change = target - origin
        duration_us = np.where(change < 0, self._fall_us, self._rise_us)
        share = (elapsed_us / np.maximum(duration_us, 1)).astype(np.float32)
        return np.where(elapsed_us >= duration_us, target, origin + change * share)

    def _crossings(self) -> Iterator[int]:
        """The first microsecond at which each output is across the threshold, for every card within memory.

        The outputs are single-precision, so a binary search finds this exactly where a division would be a little out.
        """
        self._crossed = {ramp: self._crossed.get(ramp) or self._crossings_of(ramp) for ramp in self.ramps}
        for ramp, following in zip_longest(self.ramps, self.ramps[1:]):
            yield from (each for each in self._crossed[ramp] if following is None or each <= following.start_us)

    def _crossings_of(self, ramp: Ramp) -> set[int]:
        threshold = self._retina.threshold
        crossing = (ramp.origin >= threshold) != (ramp.target >= threshold)
        origin, target = ramp.origin[crossing], ramp.target[crossing]

        def across(elapsed_us: Ints) -> Bools:
            return np.asarray((self._between(origin, target, elapsed_us) >= threshold) == (target >= threshold))

        elapsed_us = first_times(across, np.full(len(origin), -1), np.full(len(origin), self._fall_us))
        return set((ramp.start_us + elapsed_us).tolist())
