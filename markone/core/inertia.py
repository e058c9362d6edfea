"""A first-order motor: its speed approaches full speed while it has current, and dies away when it has none.

Time is counted in the ticks that an exact motor turns at full speed, so speeds are shares of that motor's.
"""

import math
from dataclasses import dataclass

import numpy as np

from markone.core.arrays import Floats


@dataclass(frozen=True)
class Inertia:
    """The two time constants. Either may be 0."""

    spin_up_ticks: float
    coast_ticks: float

    @property
    def resting_ticks(self) -> int:
        """How long after its current is cut an exact motor has less than half a tick still to go."""
        return math.ceil(self.coast_ticks * math.log1p(2 * self.coast_ticks))

    def pulse(
        self, speed: Floats | float, full_speed: Floats, before: Floats | float, during: Floats, after: Floats | float
    ) -> tuple[Floats, Floats]:
        """(travel, speed) of motors that start at `speed`, coast, have current, and coast again, for these times."""
        first, speed = self._coast(speed, before)
        left = _remaining(during, self.spin_up_ticks)
        second = full_speed * during + (speed - full_speed) * self.spin_up_ticks * (1 - left)
        third, speed = self._coast(full_speed + (speed - full_speed) * left, after)
        return first + second + third, speed

    def braking_ticks(self, speed: Floats, full_speed: Floats, before: float) -> Floats:
        """How long current must flow before motors that run against it stand still; 0 for the others."""
        _, speed = self._coast(speed, before)
        against = speed * full_speed < 0
        braking: Floats = self.spin_up_ticks * np.log1p(-speed * against / np.where(against, full_speed, 1))
        return braking

    def _coast(self, speed: Floats | float, duration: Floats | float) -> tuple[Floats, Floats]:
        left = _remaining(duration, self.coast_ticks)
        return speed * self.coast_ticks * (1 - left), speed * left


def _remaining(duration: Floats | float, time_constant: float) -> Floats:
    """The share of a difference in speed that is left after so long."""
    left: Floats = np.exp(np.divide(duration, -time_constant)) if time_constant else np.equal(duration, 0) * 1.0
    return left
