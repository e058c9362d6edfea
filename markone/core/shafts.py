"""The potentiometers' shafts and their motors, in whole ticks so that every platform gets the same result."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from markone.core import streams
from markone.core.arrays import ALL, Bools, Floats, Ints, Rows, Seeds
from markone.core.inertia import Inertia
from markone.core.streams import Stream

STEP_TICKS = 10_000
NO_STOP_TICKS = 2**44
"""Stands for a shaft without stops: nearly two thousand million steps."""

_GOLDEN_FRACTION = 0x9E3779B9
"""Of 2**32. Its multiples fill the interval evenly."""

_Ticks = TypeVar("_Ticks", int, Ints)


@dataclass(frozen=True)
class Shafts:
    """Each array is [machines, A-units]. *Slack* is how far a motor has turned upward within its gear's backlash."""

    stop_ticks: int
    zeroing_error_ticks: float
    decay_per_lesson: float
    step_up_ticks: Ints
    """How far each motor really turns in the time of one step."""
    step_down_ticks: Ints
    backlash_ticks: Ints
    stuck: Bools
    reversed: Bools
    """Motors whose leads are swapped."""
    inertia: Inertia | None = None
    """None for motors that start and stop at once, and turn alike in every pulse."""
    step_noise: float = 0

    @cached_property
    def _exact_speeds(self) -> bool:
        return bool((self.step_up_ticks == STEP_TICKS).all() and (self.step_down_ticks == STEP_TICKS).all())

    @cached_property
    def rigid(self) -> bool:
        """Whether every shaft turns just as its motor does, up to a stop."""
        return not (self.backlash_ticks.any() or self.stuck.any())

    @cached_property
    def _any_reversed(self) -> bool:
        return bool(self.reversed.any())

    def wired(self, drive: Ints, rows: Rows = ALL) -> Ints:
        """The way that the motors turn when the current is meant to turn them by `drive`."""
        return np.where(self.reversed[rows], -drive, drive) if self._any_reversed else drive

    def coasting_us(self, slew_us: int) -> int:
        """How long a turn goes on after the last motor's current is cut."""
        return running_us(self.inertia.resting_ticks, slew_us) if self.inertia else 0

    def pulse_noise(self, seeds: Seeds, lesson: int) -> Floats | None:
        """[machines, A-units]: the factor on each motor's speed in the pulse of this lesson; None if it is always 1."""
        if self.step_noise:
            noise = streams.normal(seeds, Stream.STEP_NOISE, lesson, self.stuck.shape[1]).astype(np.float64)
            return np.maximum(1 + noise * self.step_noise, 0)
        return None

    def full_speeds(self, drive: Ints, noise: Floats | None, rows: Rows = ALL) -> Floats:
        """The speed toward which a pulse with this noise takes each motor, as a signed share of an exact motor's."""
        speeds: Floats = np.sign(drive) * self.speeds(drive, rows) / STEP_TICKS
        return speeds if noise is None else speeds * noise

    def whole_travel(self, drive: Ints, noise: Floats | None, rows: Rows = ALL) -> Ints:
        """How far resting motors turn in a pulse with this noise, if they are left to come to rest."""
        drive = self.wired(drive, rows)
        if not self.inertia:
            return self.travel(drive, rows)
        travel, _ = self.inertia.pulse(0, self.full_speeds(drive, noise, rows), 0, np.abs(drive) * 1.0, np.inf)
        whole: Ints = np.rint(travel).astype(np.int64)
        return whole

    def speeds(self, drive: Ints, rows: Rows = ALL) -> Ints:
        """Ticks in the time of a step, the way each motor is driven."""
        return np.where(drive > 0, self.step_up_ticks[rows], self.step_down_ticks[rows]).astype(np.int64, copy=False)

    def travel(self, drive: Ints, rows: Rows = ALL) -> Ints:
        """How far motors without inertia turn when asked for `drive`."""
        if self._exact_speeds:
            return drive
        # Halves are rounded away from zero.
        travel: Ints = (drive * self.speeds(drive, rows) + (STEP_TICKS // 2 - (drive < 0))) // STEP_TICKS
        return travel

    def follow(self, positions: Ints, slack: Ints, travel: Ints) -> tuple[Ints, Ints]:
        """Positions and slack after the motors turn by `travel`: backlash is taken up first, and a stop halts."""
        if not self.rigid:
            travel, slack = self.through_gears(slack, travel)
        return self.within_stops(positions + travel), slack

    def through_gears(self, slack: Ints, travel: Ints, rows: Rows = ALL) -> tuple[Ints, Ints]:
        """How much of the motors' `travel` reaches the shafts, and the slack that it leaves."""
        travel = travel * ~self.stuck[rows]
        taken_up = (slack + travel).clip(0, self.backlash_ticks[rows])
        return travel - (taken_up - slack), taken_up

    def within_stops(self, positions: Ints) -> Ints:
        bound = positions.dtype.type(self.stop_ticks)
        return positions.clip(-bound, bound)

    def zero(self, seeds: Seeds, zeroing: int) -> Ints:
        """Where the zeroing of this number leaves the shafts. A new machine stands as number 0 leaves it."""
        if not self.zeroing_error_ticks:
            return np.zeros(self.stuck.shape, np.int64)
        error = streams.normal(seeds, Stream.ZEROING, zeroing, self.stuck.shape[1]) * self.zeroing_error_ticks
        return self.within_stops(np.rint(error).astype(np.int64))

    def decayed(self, positions: Ints, share: float, number: int) -> Ints:
        """The positions after each free shaft has lost `share` of its value, in the decay of this `number`.

        The loss is dithered: it is rounded up in just that share of decays which its fraction of a tick calls for, so
        that losses smaller than a tick add up rightly.
        """
        dither = number * _GOLDEN_FRACTION % 2**32 / 2**32
        loss = (positions * share + np.copysign(dither, positions)).astype(positions.dtype)
        remaining: Ints = positions - loss * ~self.stuck
        return remaining


def running_us(drive_ticks: _Ticks, slew_us: int) -> _Ticks:
    """How long a motor has current when asked for so many ticks, rounded up."""
    return -(-drive_ticks * slew_us // STEP_TICKS)
