"""The motors and their shafts.

Speed, lag and backlash are timed as zeroing brings the shafts in from either stop, since zeroing drives even the motor
of a dead A-unit. Step size, end stops, gamma conservation and decay are measured with the forcing switches.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from markone.bench.rig import Rig
from markone.bench.selftest.checks import (
    MARGIN,
    SIGMAS,
    Blueprint,
    Check,
    Finding,
    around,
    count_faults,
    judge,
    largest_size,
)
from markone.bench.selftest.wiring_checks import WireSurvey
from markone.core.arrays import Bools, Floats
from markone.spec.units import US_PER_SECOND, microseconds

_STEPS_WITHOUT_STOPS = 20
_SAMPLES = 32
_ZEROINGS = 30
_SLOWEST = 0.04
"""A motor slower than this share of its nominal speed fails, whatever the permitted spread."""


@dataclass(frozen=True)
class ZeroingRun:
    """The wipers' voltages [samples, motors] during one zeroing, the first before it and the last at rest."""

    seconds: Floats
    volts: Floats

    @property
    def progress_volts(self) -> Floats:
        """How far each shaft has come."""
        progress: Floats = np.abs(self.volts - self.volts[0])
        return progress

    def line(self) -> tuple[Floats, Floats]:
        """Each shaft's speed in volts a second, and the time at which it set off; NaN if not twice seen in motion."""
        progress, motors = self.progress_volts, np.arange(self.volts.shape[1])
        moving = (progress > 0) & (progress < progress[-1])
        first, last = moving.argmax(axis=0), len(moving) - 1 - moving[::-1].argmax(axis=0)
        distance = progress[last, motors] - progress[first, motors]
        distance[~moving.any(axis=0) | (distance <= 0)] = np.nan
        speed = distance / (self.seconds[last] - self.seconds[first])
        return speed, self.seconds[first] - progress[first, motors] / speed


@dataclass(frozen=True)
class MotorResults:
    """What zeroing showed of each motor."""

    stuck: Bools
    speeds: Floats
    """[2, motors]: volts a second upward and downward; NaN where not measured."""
    precision: float
    """The relative error of a speed that the meters' resolution can cause."""
    runs: tuple[ZeroingRun, ZeroingRun]
    checks: list[Check]


def span_volts(blueprint: Blueprint) -> float:
    """From the centre to a stop, or a comparable distance where there are none."""
    pot = blueprint.data_sheet.potentiometer
    if math.isfinite(pot.travel_volts):
        return pot.travel_volts
    return max(_STEPS_WITHOUT_STOPS * pot.step_volts, 2 * SIGMAS * pot.zeroing_error_volts)


def speed_limits(blueprint: Blueprint) -> tuple[Floats, Floats]:
    """[2, 1]: the slowest and the fastest permitted motor, upward and downward, as shares of the nominal speed."""
    pot = blueprint.data_sheet.potentiometer
    ways, tolerance = np.array([[1 + pot.imbalance], [1 - pot.imbalance]]), SIGMAS * pot.speed_spread + MARGIN
    return ways * max(1 - tolerance, _SLOWEST), ways * (1 + tolerance)


def take_up_slack(rig: Rig, blueprint: Blueprint, directions: ArrayLike) -> Bools:
    """Leave each gear engaged in its direction (+1 or -1), and each shaft at the stop from which that leads away.

    Returns which shafts moved. If zeroing is so inexact that it may leave a shaft at its stop, it is repeated.
    """
    span, moved = span_volts(blueprint), np.zeros(len(blueprint.r_unit_of), bool)
    rig.turn_knobs(start := np.multiply(directions, -span))
    before = rig.wiper_volts
    for _ in range(1 if SIGMAS * blueprint.data_sheet.potentiometer.zeroing_error_volts < span else _ZEROINGS):
        rig.zero()
        rig.settle()
        moved |= rig.wiper_volts != before
        rig.turn_knobs(start)
    return moved


def measure_motors(rig: Rig, blueprint: Blueprint) -> MotorResults:
    """Time three zeroings: up from one stop, down from the other, and down with the gears engaged upward."""
    pot, span, tick = blueprint.data_sheet.potentiometer, span_volts(blueprint), blueprint.resolution_volts
    slowest, fastest = speed_limits(blueprint)
    nominal = 2 * span / pot.step_volts * pot.slew_seconds
    interval_us = int(nominal / 2 / fastest.max() / _SAMPLES * US_PER_SECOND)
    runs, stuck = [], np.ones(len(blueprint.r_unit_of), bool)
    for engaged, start in ((1, -span), (-1, span), (1, span)):
        stuck &= ~take_up_slack(rig, blueprint, engaged)
        rig.turn_knobs(start)
        runs.append(_time_zeroing(rig, max(interval_us, 1), microseconds(pot.lag_seconds)))
    up, down, reversal = runs
    lengths = np.array([run.progress_volts[-1] for run in (up, down)])

    jitter = (fastest.max() + 1) * tick
    precision = float(8 * jitter / span)
    timeable = (lengths > span / 2) & (interval_us > 0) & (precision < 0.2)
    speeds, departures = np.where(timeable, np.stack([up.line(), down.line()], axis=1), np.nan)
    # A shaft that was never caught on its way has taken no time that can be measured.
    crossing = np.where(timeable, np.nan_to_num(span / speeds), np.nan).sum(axis=0)
    crossing_limits = (nominal / 2 / fastest).sum() * (1 - precision), (nominal / 2 / slowest).sum() * (1 + precision)
    nonlinearity = np.array([_nonlinearity(*leg) for leg in zip((up, down), speeds, departures, strict=True)])
    lag_tolerance = MARGIN * (pot.lag_seconds + pot.slew_seconds) + 4 * jitter / speeds + 2 / US_PER_SECOND
    backlash, unseen = _backlash(reversal, speeds[1], departures[1])
    backlash_limits = around(pot.backlash_volts, (MARGIN + precision) * (pot.backlash_volts + pot.step_volts))
    residues = np.where(stuck, np.nan, [run.volts[-1] for run in runs])
    zeroing_tolerance = SIGMAS * pot.zeroing_error_volts + MARGIN * pot.step_volts
    findings = [Finding((motor,), f"motor {motor} does not turn") for motor in np.flatnonzero(stuck).tolist()]
    checks = [
        count_faults("stuck motors", "motor", findings),
        judge("stop-to-stop time", "motor", "s", nominal / (1 - pot.imbalance**2), crossing, crossing_limits),
        judge(
            "linearity",
            "motor",
            "V off a line",
            0,
            nonlinearity,
            (0, MARGIN * pot.step_volts + 4 * jitter),
            largest_size,
        ),
        judge("start-up lag", "motor", "s", pot.lag_seconds, departures, around(pot.lag_seconds, lag_tolerance)),
        judge(
            "backlash", "motor", "V", pot.backlash_volts, backlash, (backlash_limits[0], backlash_limits[1] + unseen)
        ),
        judge("zeroing", "motor", "V", 0, residues, around(0, zeroing_tolerance), largest_size),
    ]
    return MotorResults(stuck, speeds, precision, (up, down), checks)


def _time_zeroing(rig: Rig, interval_us: int, lag_us: int) -> ZeroingRun:
    """Sample the wipers during a zeroing, at growing intervals so that a very slow motor needs few more samples."""
    times_us, volts = [0], [rig.wiper_volts]
    rig.zero()
    pause_us = lag_us + interval_us
    while len(volts) == 1 or rig.driven.any():
        rig.wait(pause_us)
        times_us.append(times_us[-1] + pause_us)
        volts.append(rig.wiper_volts)
        pause_us = max(interval_us, (times_us[-1] - lag_us) // _SAMPLES)
    rig.settle()
    return ZeroingRun(np.array(times_us) / US_PER_SECOND, np.array(volts))


def _nonlinearity(run: ZeroingRun, speed: Floats, departure: Floats) -> Floats:
    """How far each shaft miswired from a steady run."""
    progress = run.progress_volts
    steady = np.clip((run.seconds[:, None] - departure) * speed, 0, progress[-1])
    error: Floats = np.abs(progress - steady).max(axis=0)
    return error


def _backlash(reversal: ZeroingRun, speed: Floats, departure: Floats) -> tuple[Floats, Floats]:
    """The travel that each shaft lost on reversing, and how much of that may be a rest between two samples."""
    progress = reversal.progress_volts
    first = (progress > 0).argmax(axis=0)
    seen = np.where(first > 0, progress[first, np.arange(len(first))], np.nan)
    gap_seconds = reversal.seconds[first] - reversal.seconds[first - 1]
    return (reversal.seconds[first] - departure) * speed - seen, np.where(seen < progress[-1], 0, gap_seconds * speed)


def measure_steps(rig: Rig, blueprint: Blueprint, survey: WireSurvey, motors: MotorResults) -> list[Check]:
    """Each motor is stepped under a card that fires its A-unit, away from a stop and then against the other."""
    pot, span, tick = blueprint.data_sheet.potentiometer, span_volts(blueprint), blueprint.resolution_volts
    steps, stops = np.full((2, 2, len(blueprint.r_unit_of)), np.nan)
    creep = np.zeros(len(blueprint.r_unit_of))
    for card in np.unique(np.array(survey.active).argmax(axis=0)).tolist():
        active = _show(rig, survey.lit[card])
        tried = active & ~motors.stuck
        for way, direction in enumerate((1, -1)):
            take_up_slack(rig, blueprint, direction)
            moved = _reinforce(rig, range(blueprint.r_units), direction)
            steps[way, tried] = direction * moved[tried]
            creep = np.maximum(creep, np.abs(moved) * ~active)
            rig.turn_knobs(direction * span)
            _reinforce(rig, range(blueprint.r_units), direction)
            stops[way, tried] = direction * rig.wiper_volts[tried]
    slowest, fastest = (np.minimum(limit * pot.step_volts, 2 * span) for limit in speed_limits(blueprint))
    checks = [
        judge("step size", "motor", "V", min(pot.step_volts, 2 * span), steps, (slowest - tick, fastest + tick)),
        judge("idle motors", "motor", "V", 0, creep, (0, tick), largest_size),
    ]
    if math.isfinite(pot.travel_volts):
        checks.append(judge("end stops", "motor", "V", span, stops, around(span, MARGIN * pot.step_volts)))
    return checks


def measure_gamma(rig: Rig, blueprint: Blueprint, survey: WireSurvey, motors: MotorResults) -> Check:
    """One gamma reinforcement must raise the active units by a step, and leave each source set's total as it was.

    Each shaft's turn is scaled by its own measured speed, so that a slow motor does not fail this check too.
    """
    pot, span, tick = blueprint.data_sheet.potentiometer, span_volts(blueprint), blueprint.resolution_volts
    firing = np.array(survey.active)
    drifts, tolerances = np.full((2, blueprint.r_units), np.nan), np.full(blueprint.r_units, np.nan)
    rig.select_forced_training("gamma")
    for r_unit in range(blueprint.r_units):
        members = blueprint.r_unit_of == r_unit
        active = _show(rig, survey.lit[np.abs(firing[:, members].mean(axis=1) - 0.4).argmin()])
        take_up_slack(rig, blueprint, np.where(active, 1, -1))
        moved = _reinforce(rig, range(r_unit, r_unit + 1), 1)
        pace = np.where(active, motors.speeds[0], motors.speeds[1]) * pot.slew_seconds / pot.step_volts
        free = ~np.isnan(pace) & (np.abs(moved) < 2 * span - 2 * tick)
        on, off = members & active, members & ~active
        if (on & free).any() and (off & free).any():
            forward, back = (side.sum() * (moved / pace)[side & free].mean() for side in (on, off))
            drifts[:, r_unit] = forward + back, forward - on.sum() * pot.step_volts
            rounding = tick * members.sum() * (1 + 1 / pace[members & free].min())
            tolerances[r_unit] = rounding + (2 * motors.precision + MARGIN / 10) * on.sum() * pot.step_volts
    rig.select_forced_training("alpha")
    return judge("gamma conservation", "R-unit", "V", 0, drifts, around(0, tolerances), largest_size)


def measure_decay(rig: Rig, blueprint: Blueprint, motors: MotorResults) -> list[Check]:
    """The share of full value lost to one throw of the trainer's switch, and to one second. Leaves decay connected."""
    pot, span = blueprint.data_sheet.potentiometer, span_volts(blueprint)
    resolution = blueprint.resolution_volts / span
    rig.reset(decay=True)
    rig.turn_knobs(span)
    full = rig.wiper_volts
    rig.force(0, True)
    rig.stop()
    after_lesson = rig.wiper_volts
    rig.turn_knobs(span)
    rig.wait(US_PER_SECOND)
    checks = []
    for name, share, left in (
        ("decay per lesson", pot.decay_per_lesson, after_lesson),
        ("decay per second", pot.decay_per_second, rig.wiper_volts),
    ):
        lost = 1 - left / full
        if share:
            lost[motors.stuck] = np.nan  # A seized shaft cannot decay, and has a check of its own.
        checks.append(judge(name, "motor", "of a value", share, lost, around(share, MARGIN * share + resolution)))
    return checks


def _show(rig: Rig, cells: Bools) -> Bools:
    rig.switch_on(cells)
    rig.settle()
    return rig.active


def _reinforce(rig: Rig, r_units: range, direction: int) -> Floats:
    """How far each shaft moves when these R-units are forced in turn."""
    before = rig.wiper_volts
    for r_unit in r_units:
        rig.force(r_unit, direction > 0)
        rig.settle()
    return rig.wiper_volts - before
