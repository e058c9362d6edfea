"""The motors, timed as zeroing brings them in from either stop. Zeroing drives even the motor of a dead A-unit."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from markone.bench.selftest.checks import MARGIN, SPREADS, Check, Finding, around, count, judge, worst
from markone.bench.selftest.rig import Paperwork, Rig
from markone.core.arrays import Bools, Floats
from markone.spec.units import US_PER_SECOND, microseconds

_STEPS_WITHOUT_STOPS = 20
_GLANCES = 32
_ZEROINGS = 30
_SLOWEST = 0.04
"""No spread excuses a motor that runs at less than this share of its nominal speed."""


@dataclass(frozen=True)
class Run:
    """The wipers' voltages [glances, motors] during one zeroing, the first before it and the last at rest."""

    seconds: Floats
    volts: Floats

    @property
    def progress_volts(self) -> Floats:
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
class Motors:
    stuck: Bools
    speeds: Floats
    """[2, motors]: volts a second upward and downward; NaN where not measured."""
    precision: float
    """The share by which the meters' resolution may put a speed out."""
    runs: tuple[Run, Run]
    checks: list[Check]


def span_volts(papers: Paperwork) -> float:
    """From the centre to a stop, or a like distance where there are none."""
    pot = papers.sheet.potentiometer
    if math.isfinite(pot.travel_volts):
        return pot.travel_volts
    return max(_STEPS_WITHOUT_STOPS * pot.step_volts, 2 * SPREADS * pot.zeroing_error_volts)


def speed_limits(papers: Paperwork) -> tuple[Floats, Floats]:
    """[2, 1]: the slowest and the fastest permitted motor, upward and downward, as shares of the nominal speed."""
    pot = papers.sheet.potentiometer
    ways, leeway = np.array([[1 + pot.imbalance], [1 - pot.imbalance]]), SPREADS * pot.speed_spread + MARGIN
    return ways * max(1 - leeway, _SLOWEST), ways * (1 + leeway)


def take_up_slack(rig: Rig, papers: Paperwork, directions: ArrayLike) -> Bools:
    """Leave each gear engaged in its direction (+1 or -1), and each shaft at the stop from which that leads away.

    Returns which shafts moved. Zeroing that is so poor that it may leave a shaft at its stop is tried many times.
    """
    span, moved = span_volts(papers), np.zeros(len(papers.r_unit_of), bool)
    rig.turn_knobs(start := np.multiply(directions, -span))
    before = rig.values_volts
    for _ in range(1 if SPREADS * papers.sheet.potentiometer.zeroing_error_volts < span else _ZEROINGS):
        rig.zero()
        rig.settle()
        moved |= rig.values_volts != before
        rig.turn_knobs(start)
    return moved


def measure_motors(rig: Rig, papers: Paperwork) -> Motors:
    pot, span, tick = papers.sheet.potentiometer, span_volts(papers), papers.resolution_volts
    slowest, fastest = speed_limits(papers)
    nominal = 2 * span / pot.step_volts * pot.slew_seconds
    glance_us = int(nominal / 2 / fastest.max() / _GLANCES * US_PER_SECOND)
    runs, stuck = [], np.ones(len(papers.r_unit_of), bool)
    for engaged, start in ((1, -span), (-1, span), (1, span)):
        stuck &= ~take_up_slack(rig, papers, engaged)
        rig.turn_knobs(start)
        runs.append(_time_zeroing(rig, max(glance_us, 1), microseconds(pot.lag_seconds)))
    up, down, reversal = runs
    lengths = np.array([run.progress_volts[-1] for run in (up, down)])

    jitter = (fastest.max() + 1) * tick
    precision = float(8 * jitter / span)
    timeable = (lengths > span / 2) & (glance_us > 0) & (precision < 0.2)
    speeds, departures = np.where(timeable, np.stack([up.line(), down.line()], axis=1), np.nan)
    # A shaft that was never caught on its way has taken no time that can be measured.
    crossing = np.where(timeable, np.nan_to_num(span / speeds), np.nan).sum(axis=0)
    crossing_limits = (nominal / 2 / fastest).sum() * (1 - precision), (nominal / 2 / slowest).sum() * (1 + precision)
    bends = np.array([_bend(*leg) for leg in zip((up, down), speeds, departures, strict=True)])
    lag_allowance = MARGIN * (pot.lag_seconds + pot.slew_seconds) + 4 * jitter / speeds + 2 / US_PER_SECOND
    backlash, unseen = _backlash(reversal, speeds[1], departures[1])
    backlash_limits = around(pot.backlash_volts, (MARGIN + precision) * (pot.backlash_volts + pot.step_volts))
    residues = np.where(stuck, np.nan, [run.volts[-1] for run in runs])
    zeroing_allowance = SPREADS * pot.zeroing_error_volts + MARGIN * pot.step_volts
    findings = [Finding((motor,), f"motor {motor} does not turn") for motor in np.flatnonzero(stuck).tolist()]
    checks = [
        count("stuck motors", "motor", findings),
        judge("stop-to-stop time", "motor", "s", nominal / (1 - pot.imbalance**2), crossing, crossing_limits),
        judge("linearity", "motor", "V off a line", 0, bends, (0, MARGIN * pot.step_volts + 4 * jitter), worst),
        judge("start-up lag", "motor", "s", pot.lag_seconds, departures, around(pot.lag_seconds, lag_allowance)),
        judge(
            "backlash", "motor", "V", pot.backlash_volts, backlash, (backlash_limits[0], backlash_limits[1] + unseen)
        ),
        judge("zeroing", "motor", "V", 0, residues, around(0, zeroing_allowance), worst),
    ]
    return Motors(stuck, speeds, precision, (up, down), checks)


def _time_zeroing(rig: Rig, glance_us: int, lag_us: int) -> Run:
    """Glances grow rarer as time goes on, so that a very slow motor needs few more of them."""
    times_us, volts = [0], [rig.values_volts]
    rig.zero()
    pause_us = lag_us + glance_us
    while len(volts) == 1 or rig.front.driven.any():
        rig.wait(pause_us)
        times_us.append(times_us[-1] + pause_us)
        volts.append(rig.values_volts)
        pause_us = max(glance_us, (times_us[-1] - lag_us) // _GLANCES)
    rig.settle()
    return Run(np.array(times_us) / US_PER_SECOND, np.array(volts))


def _bend(run: Run, speed: Floats, departure: Floats) -> Floats:
    """How far each shaft strays from a steady run."""
    progress = run.progress_volts
    steady = np.clip((run.seconds[:, None] - departure) * speed, 0, progress[-1])
    bend: Floats = np.abs(progress - steady).max(axis=0)
    return bend


def _backlash(reversal: Run, speed: Floats, departure: Floats) -> tuple[Floats, Floats]:
    """The travel that each shaft lost on reversing, and how much of that may be a rest between two glances."""
    progress = reversal.progress_volts
    first = (progress > 0).argmax(axis=0)
    seen = np.where(first > 0, progress[first, np.arange(len(first))], np.nan)
    gap_seconds = reversal.seconds[first] - reversal.seconds[first - 1]
    return (reversal.seconds[first] - departure) * speed - seen, np.where(seen < progress[-1], 0, gap_seconds * speed)
