"""The photocells' outputs as a function of time."""

from dataclasses import dataclass

import numpy as np

from markone.core.arrays import Floats


@dataclass(frozen=True)
class Ramp:
    """The outputs' passage, at an even rate, from where one card left them to where the next puts them."""

    start_us: int
    origin: Floats
    target: Floats


class Photocells:
    """Remembers the last `memory_us` of its outputs, for the relays, which follow them late."""

    def __init__(self, rise_us: int, fall_us: int, memory_us: int, cells: int) -> None:
        self._rise_us, self._fall_us, self._memory_us = rise_us, fall_us, memory_us
        dark = np.zeros(cells, np.float32)
        self.ramps = [Ramp(-fall_us - memory_us, dark, dark)]

    @property
    def settled_us(self) -> int:
        """When the outputs stop changing."""
        return self.ramps[-1].start_us + self._fall_us

    def expose(self, now_us: int, levels: Floats) -> None:
        self.ramps.append(Ramp(now_us, self.levels(now_us), levels))
        while len(self.ramps) > 1 and self.ramps[1].start_us <= now_us - self._memory_us:
            del self.ramps[0]

    def levels(self, time_us: int) -> Floats:
        """The outputs at a time no more than `memory_us` ago."""
        ramp = next(ramp for ramp in reversed(self.ramps) if ramp.start_us <= time_us)
        elapsed_us = time_us - ramp.start_us
        if elapsed_us >= self._fall_us:
            return ramp.target
        change = ramp.target - ramp.origin
        rising = ramp.target if elapsed_us >= self._rise_us else ramp.origin + change * (elapsed_us / self._rise_us)
        return np.where(change < 0, ramp.origin + change * (elapsed_us / self._fall_us), rising)
