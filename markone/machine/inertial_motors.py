"""Motors that spin up, coast, and turn a little differently in every pulse."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from markone.core.arrays import Bools, Floats, Ints
from markone.core.inertia import Inertia
from markone.core.shafts import STEP_TICKS
from markone.machine.bank import first_times
from markone.machine.events import PartEvent
from markone.machine.motors import MotorBank, Planned, grouped
from markone.machine.state import Momentum, Turn

_MOST_LOOKS_IN_A_TURN = 200


class InertialMotorBank(MotorBank):
    """A turn lasts until the motors have coasted to rest, and a new one takes over their speed.

    Zeroing is a closed loop that ends at its target, so its turn has no `momentum` and runs as an exact motor's does.
    """

    def start(self, drive: Ints, lesson: int) -> None:
        if drive.any():
            speeds, drive = self._speeds_now(), self._shafts.wired(drive)
            self._rebase()
            full_speeds = self._shafts.full_speeds(drive, self._shafts.pulse_noise(self._seeds, lesson))
            momentum = Momentum(self.clock.now_us, speeds, full_speeds)
            self._switch_on(drive, momentum=momentum)

    def seek(self, target: Ints) -> None:
        if self.turn:
            self._switch_off()
        super().seek(target)

    def stop(self) -> None:
        if not (self.turn and self.turn.momentum and self._coast_us):
            super().stop()
        elif self._powered.any():
            self._rebase()
            self._report_powered("motor_off")
            self._powered[:] = False
            now_us = self.clock.now_us
            self.turn = replace(self.turn, start_us=now_us, end_us=now_us + self._coast_us, drive=self.turn.drive * 0)

    @property
    def turning(self) -> Ints:
        if not (self.turn and self.turn.momentum):
            return super().turning
        direction: Ints = np.sign(self._speeds_now()).astype(np.int8)
        return direction

    @property
    def _inertia(self) -> Inertia:
        assert self._shafts.inertia
        return self._shafts.inertia

    def _speeds_now(self) -> Floats:
        """A motor that is stuck, or whose shaft stands against its stop, has stalled."""
        if not (self.turn and self.turn.momentum):
            return np.zeros(self.resting.shape)
        speeds = self._motion(self.turn, self._ticks(self.turn, self.clock.now_us), self._powered)[1]
        free: Bools = ~self._shafts.stuck & (self.positions() * np.sign(speeds) < self._shafts.stop_ticks)
        return speeds * free

    def _rebase(self) -> None:
        """The rest of the turn becomes a turn of its own, from the present positions and speeds."""
        turn, now_us = self.turn, self.clock.now_us
        if not (turn and turn.momentum):
            super()._rebase()
            return
        momentum = replace(turn.momentum, since_us=now_us, speeds=self._speeds_now())
        self.resting, self.slack = self._follow(turn, now_us)
        left = np.sign(turn.drive) * (np.abs(turn.drive) - np.int64(self._run_ticks(turn, now_us))) * self._powered
        self.turn = replace(turn, start_us=max(turn.start_us, now_us), drive=left, momentum=momentum)
        self.interrupt()

    def _follow(self, turn: Turn, time_us: int) -> tuple[Ints, Ints]:
        if not turn.momentum:
            return super()._follow(turn, time_us)
        return self._follow_to(turn, np.inf if time_us >= turn.end_us else self._ticks(turn, time_us), self._powered)

    def _follow_to(self, turn: Turn, ticks: Floats | float, powered: Bools | None = None) -> tuple[Ints, Ints]:
        """Backlash and stops depend on the path, so a motor that reverses is followed there and back."""
        there, travel = (
            np.rint(self._motion(turn, until, powered)[0]).astype(np.int64)
            for until in (np.minimum(ticks, self._reversal_ticks(turn)), ticks)
        )
        return self._shafts.follow(*self._shafts.follow(self.resting, self.slack, there), travel - there)

    def _motion(self, turn: Turn, ticks: Floats | float, powered: Bools | None) -> tuple[Floats, Floats]:
        """(travel, speed) so long after `start_us`. Without `powered`, each motor is cut off as planned."""
        assert turn.momentum
        lag, pulse, run = self._lag_ticks(turn), np.abs(turn.drive), np.maximum(ticks, 0)
        during = np.minimum(run, pulse) if powered is None else np.where(powered, run, np.minimum(run, pulse))
        before = lag + np.minimum(ticks, 0)
        return self._inertia.pulse(turn.momentum.speeds, turn.momentum.full_speeds, before, during, run - during)

    def _reversal_ticks(self, turn: Turn) -> Floats:
        """When each motor turns round; at the start of the turn for one that does not."""
        assert turn.momentum
        speeds, full_speeds, lag = turn.momentum.speeds, turn.momentum.full_speeds, self._lag_ticks(turn)
        return np.where(speeds * full_speeds < 0, self._inertia.braking_ticks(speeds, full_speeds, lag), -lag)

    def _lag_ticks(self, turn: Turn) -> float:
        assert turn.momentum
        return -self._ticks(turn, turn.momentum.since_us)

    def _ticks(self, turn: Turn, time_us: int) -> float:
        return (time_us - turn.start_us) * STEP_TICKS / self._slew_us

    def _shaft_events(self, turn: Turn) -> Iterator[Planned]:
        if not turn.momentum:
            yield from super()._shaft_events(turn)
            return
        now_us, stop_ticks, speeds = (
            np.full(self.resting.shape, self.clock.now_us),
            self._shafts.stop_ticks,
            self._speeds_now(),
        )
        reversal_us = turn.start_us + np.ceil(self._reversal_ticks(turn) * self._slew_us / STEP_TICKS).astype(np.int64)
        reversal_us, end_us = reversal_us.clip(now_us, turn.end_us), np.full(self.resting.shape, turn.end_us)

        def at(times_us: Ints) -> Ints:
            ticks = (times_us - turn.start_us) * STEP_TICKS / self._slew_us
            return self._follow_to(turn, np.where(times_us >= turn.end_us, np.inf, ticks))[0]

        def when(kind: PartEvent, from_us: Ints, to_us: Ints, motors: Bools | bool = True) -> Iterator[Planned]:
            origin = at(from_us)

            def happened(times_us: Ints) -> Bools:
                positions = at(times_us)
                moved: Bools = positions != origin
                return moved & (np.abs(positions) == stop_ticks) if kind == "shaft_at_stop" else moved

            return grouped(kind, first_times(happened, from_us, to_us), happened(to_us) & motors)

        slack = self._follow(turn, self.clock.now_us)[1]
        in_backlash = np.where(speeds > 0, slack < self._shafts.backlash_ticks, slack > 0)
        yield from when("shaft_at_stop", now_us, reversal_us)
        yield from when("shaft_started", reversal_us, end_us, (speeds == 0) | (reversal_us > now_us) | in_backlash)
        yield from when("shaft_at_stop", reversal_us, end_us)
        # Speeds change all the time, so the R-units are made to look often.
        look_us = max((turn.end_us - self.clock.now_us) // _MOST_LOOKS_IN_A_TURN, 1)
        for time_us in range(self.clock.now_us + look_us, turn.end_us, look_us):
            yield time_us, "shaft_started", np.zeros(0, np.int64)
