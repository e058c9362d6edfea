"""The shafts' positions as a function of time. One turn serves all the motors."""

from dataclasses import dataclass, replace

import numpy as np

from markone.core.arrays import Bools, Ints
from markone.core.shafts import NO_STOP_TICKS, STEP_TICKS, Shafts, running_us


@dataclass(frozen=True)
class Turn:
    """Motors with current, latched when it was switched on. Arrays are [1, A-units], in ticks."""

    start_us: int
    """When the motors begin to move, after any lag."""
    end_us: int
    drive: Ints
    reach: Ints
    """The travel at which a motor is cut off early: zeroing does so at the centre."""
    done: Ints
    """The travel that the resting positions already include."""


class Motors:
    """`resting` and `slack` are the state as of the last `_take_stock`; a turn adds to them as time passes."""

    def __init__(self, shafts: Shafts, slew_us: int, lag_us: int, resting: Ints) -> None:
        self.shafts = shafts
        self._slew_us, self._lag_us = slew_us, lag_us
        self.resting, self.slack = resting, shafts.backlash_ticks // 2
        self.turn: Turn | None = None
        self._no_reach = np.full(resting.shape, 4 * NO_STOP_TICKS)

    def positions(self, now_us: int) -> Ints:
        if self.turn is None:
            return self.resting
        return self.shafts.follow(self.resting, self.slack, self._travel(self.turn, now_us) - self.turn.done)[0]

    def driven(self, now_us: int) -> Ints:
        """+1 or -1 for each motor that has current, and 0 for the rest."""
        if self.turn is None:
            return np.zeros(self.resting.shape, np.int8)
        unfinished = np.abs(self.turn.drive) > self._run_ticks(self.turn, now_us)
        driven: Ints = (np.sign(self.turn.drive) * unfinished).astype(np.int8)
        return driven

    def turning(self, now_us: int) -> Ints:
        """Like `driven`, less the motors that are stuck, at their stop or yet to start."""
        driven = self.driven(now_us)
        started = self.turn is not None and now_us >= self.turn.start_us
        free: Bools = ~self.shafts.stuck & (self.positions(now_us) * driven < self.shafts.stop_ticks) & started
        return driven * free

    def start(self, now_us: int, drive: Ints, reach: Ints | None = None) -> None:
        """Switch on resting motors."""
        if longest := int(np.abs(drive).max()):
            start_us = now_us + self._lag_us
            end_us = start_us + running_us(longest, self._slew_us)
            self.turn = Turn(start_us, end_us, drive, self._no_reach if reach is None else reach, drive * 0)

    def seek(self, now_us: int, target: Ints) -> None:
        """Run each resting motor, at its own speed, until its shaft stands at `target`."""
        gap = target - self.resting
        reach = np.abs(gap) + np.where(gap > 0, self.shafts.backlash_ticks - self.slack, self.slack)
        steps, ticks = np.divmod(reach, speeds := self.shafts.speeds(gap))
        self.start(now_us, np.sign(gap) * (steps * STEP_TICKS - (-ticks * STEP_TICKS // speeds)), reach)

    def stop(self, now_us: int) -> None:
        """End the turn where the shafts stand."""
        if self.turn is not None:
            travel = self._travel(self.turn, now_us) - self.turn.done
            self.resting, self.slack = self.shafts.follow(self.resting, self.slack, travel)
            self.turn = None

    def refit(self, now_us: int, shafts: Shafts) -> None:
        """Change the parts from this instant, in mid-turn too."""
        self._take_stock(now_us)
        self.shafts = shafts

    def place(self, now_us: int, positions: Ints) -> None:
        """Move the shafts at once, as a hand or a leak does. Running motors go on from there."""
        self._take_stock(now_us)
        self.resting = self.shafts.within_stops(positions)

    def _take_stock(self, now_us: int) -> None:
        if turn := self.turn:
            self.stop(now_us)
            self.turn = replace(turn, done=self._travel(turn, now_us))

    def _run_ticks(self, turn: Turn, now_us: int) -> int:
        """How far an exact motor has turned by now."""
        return max(min(now_us, turn.end_us) - turn.start_us, 0) * STEP_TICKS // self._slew_us

    def _travel(self, turn: Turn, now_us: int) -> Ints:
        run_ticks = np.int64(self._run_ticks(turn, now_us))
        drive = turn.drive if now_us >= turn.end_us else turn.drive.clip(-run_ticks, run_ticks)
        travel = self.shafts.travel(drive)
        return travel if turn.reach is self._no_reach else travel.clip(-turn.reach, turn.reach)
