"""The motors and their shafts. A motor turns for as long as it has current, and the bank's process cuts it off."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from operator import is_

import numpy as np

from markone.core.arrays import Bools, Ints
from markone.core.shafts import STEP_TICKS, Shafts, running_us
from markone.machine.bank import R_UNIT_EVENTS, Bank, Reporter
from markone.machine.clock import Clock, Rank, Steps
from markone.machine.events import PartEvent
from markone.machine.state import MachineState, Momentum, Turn
from markone.spec.units import microseconds

Planned = tuple[int, PartEvent, Ints]
"""When, what, and to which motors."""


class MotorBank(Bank):
    """Reports `motor_on`, `shaft_started`, `shaft_at_stop` and `motor_off`, and calls `on_change` after each.

    Arrays are [1, A-units], in ticks. `resting` and `slack` are as the last event that moved them left them; the
    motion since then is in closed form.
    """

    heard_by = R_UNIT_EVENTS | {"shaft_started", "shaft_at_stop"}

    def __init__(self, clock: Clock, reporter: Reporter, state: MachineState, on_change: Callable[[], None]) -> None:
        super().__init__(clock, reporter)
        self._slew_us = microseconds(state.spec.potentiometer.slew_seconds)
        self._lag_us = microseconds(state.spec.potentiometer.lag_seconds)
        self._shafts, self._on_change = state.cabinet.shafts, on_change
        self._seeds, self._coast_us = state.cabinet.seeds, self._shafts.coasting_us(self._slew_us)
        self.resting, self.slack, self.turn = state.resting_ticks, state.slack_ticks, state.turn
        self.next_event_us = clock.now_us
        """Until then, in a turn, every shaft keeps its speed."""
        self._powered: Bools = np.zeros(self.resting.shape, bool)
        self._last_read: tuple[object, tuple[object, ...], Ints] | None = None
        """The last result of `positions` in a turn, after what it came from. A snapshot reads it four times."""
        if self.turn:
            self._powered = np.abs(self.turn.drive) > self._run_ticks(self.turn, clock.now_us)

    def work(self) -> Steps:
        if not self.turn:
            return
        end_us = self.turn.end_us
        for time_us, kind, motors in self._plan(self.turn):
            yield from self._run_until(time_us)
            if kind == "motor_off":
                self._powered[0, motors] = False
            self.reporter.report(kind, motors)
        yield from self._run_until(end_us)
        self._switch_off()

    # Controls

    def start(self, drive: Ints, lesson: int) -> None:
        """Switch motors on, each for the time in which an exact one would turn by its `drive`."""
        self._switch_on(self._shafts.wired(drive))

    def seek(self, target: Ints) -> None:
        """Run each resting motor, at its own speed, until its shaft stands at `target`. A reversed one runs away."""
        gap = target - self.resting
        reach = np.abs(gap) + self._backlash_ahead(gap)
        steps, ticks = np.divmod(reach, speeds := self._shafts.speeds(gap))
        drive = np.sign(gap) * (steps * STEP_TICKS - (-ticks * STEP_TICKS // speeds))
        self._switch_on(self._shafts.wired(drive), reach=reach)

    def drive_just_started(self) -> Ints | None:
        """The drive that a lesson gave the motors in this very microsecond, if one did."""
        turn = self.turn
        if turn and turn.reach is None and turn.start_us == self.clock.now_us + self._lag_us and turn.done is None:
            fresh = not turn.momentum or turn.end_us == self._end_us(turn.drive, coasts=True)
            return self._shafts.wired(turn.drive) if fresh else None
        return None

    def stop(self) -> None:
        """Cut every motor's current, so that the shafts stay where they stand."""
        if self.turn:
            self._switch_off()
            self.interrupt()

    def place(self, positions: Ints) -> None:
        """Move the shafts at once, as a hand or decay does. Running motors go on from there."""
        self._rebase()
        self.resting = self._shafts.within_stops(positions)
        self._on_change()

    def refit(self, shafts: Shafts) -> None:
        """Change which motors are stuck, from this instant, and which are reversed, from their next pulse."""
        self._rebase()
        self._shafts = shafts

    # Readings

    def positions(self, time_us: int | None = None) -> Ints:
        """Now, or at a later time up to the next event."""
        if not self.turn:
            return self.resting
        time_us = self.clock.now_us if time_us is None else time_us
        key, parts = (time_us, self._powered.tobytes()), (self.turn, self.resting, self.slack, self._shafts)
        if (last := self._last_read) is None or last[0] != key or not all(map(is_, last[1], parts)):
            last = self._last_read = key, parts, self._follow(self.turn, time_us)[0]
        return last[2]

    @property
    def driven(self) -> Ints:
        """+1 or -1 for each motor that has current, and 0 for the rest."""
        if not self.turn:
            return np.zeros(self.resting.shape, np.int8)
        driven: Ints = (self._shafts.wired(np.sign(self.turn.drive)) * self._powered).astype(np.int8)
        return driven

    @property
    def turning(self) -> Ints:
        """+1 or -1 for each motor that turns, and 0 for those that are stuck, at their stop or still lagging."""
        driven = self._shafts.wired(self.driven)
        started = self.turn is not None and self.clock.now_us >= self.turn.start_us
        free: Bools = ~self._shafts.stuck & (self.positions() * driven < self._shafts.stop_ticks) & started
        return driven * free

    # The course of a turn

    def _run_until(self, time_us: int) -> Steps:
        self.next_event_us = time_us
        self._on_change()
        yield self.clock.until(time_us, Rank.MOTORS)

    def _switch_on(self, drive: Ints, reach: Ints | None = None, momentum: Momentum | None = None) -> None:
        if drive.any():
            end_us = self._end_us(drive, coasts=momentum is not None)
            self.turn = Turn(self.clock.now_us + self._lag_us, end_us, drive, reach, momentum=momentum)
            self._powered = drive != 0
            self._report_powered("motor_on")
            self.interrupt()

    def _end_us(self, drive: Ints, *, coasts: bool) -> int:
        """Of a turn that is switched on now."""
        cut_us = self.clock.now_us + self._lag_us + running_us(int(np.abs(drive).max()), self._slew_us)
        return cut_us + self._coast_us if coasts else cut_us

    def _switch_off(self) -> None:
        assert self.turn
        if self.clock.now_us >= self.turn.end_us:
            self._report_powered("motor_off")
            self._powered[:] = False
        self.resting, self.slack = self._follow(self.turn, self.clock.now_us)
        self._report_powered("motor_off")
        self.turn = None
        self._on_change()

    def _report_powered(self, kind: PartEvent) -> None:
        if kind in self.reporter.wanted:
            self.reporter.report(kind, np.flatnonzero(self._powered))

    def _plan(self, turn: Turn) -> list[Planned]:
        """What is still to happen before the turn ends, in order of time."""
        planned = [event for event in self._shaft_events(turn) if event[0] > self.clock.now_us] if self.heard else []
        run_ticks = np.abs(turn.drive)
        early = self._powered if turn.momentum else self._powered & (run_ticks < run_ticks.max())
        planned += self._when_run(turn, "motor_off", run_ticks, early)
        return sorted(planned, key=lambda event: event[0])

    def _shaft_events(self, turn: Turn) -> Iterator[Planned]:
        """A shaft starts once its backlash is taken up, and stops when it has then covered its room."""
        done = np.zeros_like(self.resting) if turn.done is None else np.abs(turn.done)
        backlash = self._backlash_ahead(turn.drive)
        room = self._shafts.stop_ticks - np.sign(turn.drive) * self.resting
        free, standing = self._powered & ~self._shafts.stuck & (room > 0), (done == 0) | (backlash > 0)
        yield from self._when_travelled(turn, "shaft_started", done + backlash + 1, free & standing)
        yield from self._when_travelled(turn, "shaft_at_stop", done + backlash + room, free)

    def _when_travelled(self, turn: Turn, kind: PartEvent, travel: Ints, motors: Bools) -> Iterator[Planned]:
        """For those of `motors` that get so far: the inverse of `Shafts.travel`."""
        run_ticks = -((STEP_TICKS // 2 - travel * STEP_TICKS) // self._shafts.speeds(turn.drive))
        return self._when_run(turn, kind, run_ticks, motors & (travel <= np.abs(self._limited(turn, turn.drive))))

    def _when_run(self, turn: Turn, kind: PartEvent, run_ticks: Ints, motors: Bools) -> Iterator[Planned]:
        """At the times by which an exact motor would have turned `run_ticks`."""
        if motors.any():
            steps, ticks = np.divmod(run_ticks.astype(np.int64) * motors, STEP_TICKS)
            times_us = turn.start_us + steps * self._slew_us + running_us(ticks, self._slew_us)
            yield from grouped(kind, np.minimum(times_us, turn.end_us), motors)

    # Motion in closed form

    def _rebase(self) -> None:
        """Take the motion so far into `resting`, so that the rest of the turn can be planned from there."""
        if turn := self.turn:
            self.resting, self.slack = self._follow(turn, self.clock.now_us)
            self.turn = replace(turn, done=self._travel(turn, self.clock.now_us))
            self.interrupt()

    def _follow(self, turn: Turn, time_us: int) -> tuple[Ints, Ints]:
        travel = self._travel(turn, time_us)
        return self._shafts.follow(self.resting, self.slack, travel if turn.done is None else travel - turn.done)

    def _travel(self, turn: Turn, time_us: int) -> Ints:
        """How far each motor has turned since it was switched on. One that was cut off has had all its drive."""
        if not self._powered.any():
            return self._limited(turn, turn.drive)
        running = np.sign(turn.drive) * np.int64(self._run_ticks(turn, time_us))
        return self._limited(turn, np.where(self._powered, running, turn.drive))

    def _limited(self, turn: Turn, drive: Ints) -> Ints:
        travel = self._shafts.travel(drive)
        return travel if turn.reach is None else travel.clip(-turn.reach, turn.reach)

    def _run_ticks(self, turn: Turn, time_us: int) -> int:
        """How far an exact motor has turned by then."""
        return max(time_us - turn.start_us, 0) * STEP_TICKS // self._slew_us

    def _backlash_ahead(self, direction: Ints) -> Ints:
        """How far each motor must turn that way before its shaft follows."""
        return np.where(direction > 0, self._shafts.backlash_ticks - self.slack, self.slack)


def grouped(kind: PartEvent, times_us: Ints, motors: Bools) -> Iterator[Planned]:
    """One event for each time that any of `motors` has."""
    numbers, own_us = np.flatnonzero(motors), times_us[motors]
    order = np.argsort(own_us, kind="stable")
    distinct_us, starts = np.unique(own_us[order], return_index=True)
    for time_us, together in zip(distinct_us.tolist(), np.split(numbers[order], starts[1:]), strict=False):
        yield time_us, kind, together
