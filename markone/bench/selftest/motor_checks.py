"""The motors and their shafts. Each motor gets pulses of a known length, and its wiper is read at rest between them.

So no result depends on how fast the meters or the link are, and the motor of a dead A-unit is tested like any other.
"""

import math
from dataclasses import dataclass

import numpy as np

from markone.bench.rig import SPREAD_DEVIATIONS, SPREAD_MARGIN
from markone.bench.selftest.checks import Check, Finding, around, count_faults, judge, largest_size
from markone.bench.selftest.technician import Technician
from markone.core.arrays import Floats, Ints
from markone.spec.units import US_PER_SECOND

_LONG_PULSE_STEPS = 4
_MOST_PULSES = 200
_INERTIA_MARGIN = 0.25
"""Real motors are not of first order, so their lag may be out by this share of their two time constants."""
_DECAY_SOUGHT, _MOST_DECAYS = 0.3, 10


@dataclass(frozen=True)
class Traverse:
    """Equal pulses that take the shafts from one stop toward the other."""

    way: int
    run_seconds: float
    volts: Floats
    """[pulses + 1, motors]"""
    whole: Ints
    """[motors]: how many of the pulses are known to have ended before the stop."""
    ended: Floats
    """[motors]: where each shaft halted, or was seen beyond its stop; NaN if neither."""

    @property
    def seconds(self) -> Floats:
        """The motors' running time up to each reading."""
        return np.arange(len(self.volts)) * self.run_seconds

    @property
    def pulses(self) -> Floats:
        """`whole`, with NaN for none."""
        return np.where(self.whole > 0, self.whole, np.nan)

    @property
    def travel_volts(self) -> Floats:
        """The mean of one pulse."""
        travel: Floats = self.way * (self.volts[self.whole, np.arange(len(self.whole))] - self.volts[0]) / self.pulses
        return travel

    @property
    def nonlinearity_volts(self) -> Floats:
        """How far each shaft strayed from equal steps."""
        count = np.arange(len(self.volts))[:, None]
        off = np.abs(self.way * (self.volts - self.volts[0]) - count * self.travel_volts)
        worst: Floats = (off * (count <= self.whole)).max(axis=0)
        return worst


@dataclass(frozen=True)
class MotorResults:
    """What was found of each motor. Arrays are [2, motors], upward and downward, with NaN where not measured."""

    step_volts: Floats
    speeds: Floats
    """Volts a second."""
    runs: list[Traverse]
    """Those by single steps."""
    checks: list[Check]


def measure_motors(technician: Technician) -> MotorResults:
    """Find stuck and reversed motors, and take the others from stop to stop by short pulses and by long ones."""
    pot, span, still = technician.pot, technician.span_volts, technician.still_volts
    faults = _find_hard_faults(technician)
    long_seconds = min(_LONG_PULSE_STEPS * pot.slew_seconds, technician.longest_seconds)
    _traverse(technician, -1, long_seconds)
    short, long = (
        [_traverse(technician, way, seconds) for way in (1, -1)] for seconds in (pot.slew_seconds, long_seconds)
    )
    steps, step_error = _mean_travel(technician, short)
    strides, stride_error = _mean_travel(technician, long)

    # What lag and inertia take from a pulse is the same for both lengths, so their difference gives the full speed.
    step_seconds, stride_seconds = technician.full_speed_seconds([pot.slew_seconds, long_seconds]).tolist()
    extra_seconds = stride_seconds - step_seconds if long_seconds > 1.5 * pot.slew_seconds else np.nan
    speeds, speed_error = (strides - steps) / extra_seconds, (step_error + stride_error) / extra_seconds
    speeds[~(speeds > 2 * speed_error)] = np.nan
    technician.speeds = np.where(np.isnan(speeds), technician.speeds, speeds)
    lags = pot.lag_seconds + step_seconds - steps / speeds
    lag_tolerance = (
        SPREAD_MARGIN * (pot.lag_seconds + pot.slew_seconds)
        + _INERTIA_MARGIN * (pot.spin_up_seconds + pot.coast_seconds)
        + (step_error + steps * speed_error / speeds) / (speeds - speed_error)
    )

    nominal_speed = pot.step_volts / pot.slew_seconds
    step = nominal_speed * step_seconds
    crossing, doubt = (span / speeds).sum(axis=0), (speed_error / speeds).max(axis=0)
    least_step, most_step = technician.slowest * step, technician.fastest * step
    # A shaft that leaps to the far stop, or that a step hardly moves, has no mean step, and must not pass for that.
    sizes, ends = steps.copy(), np.array([run.way * run.volts[-1] for run in short])
    if most_step.max() * _LONG_PULSE_STEPS + pot.backlash_volts < span and least_step.min() > 2 * still:
        wild = np.isnan(steps) & (technician.leads != 0)
        sizes[wild] = np.where(ends > span - step, 2 * span, 0)[wild]
        crossing[(sizes == 2 * span).any(axis=0)] = 0
    slack, doubt = np.nan_to_num(step_error), np.nan_to_num(doubt)
    shortest, longest = ((span / nominal_speed / limit).sum() for limit in (technician.fastest, technician.slowest))
    wander = SPREAD_DEVIATIONS * pot.step_noise * steps * np.sqrt([run.pulses for run in short]) * 0.7
    checks = [
        *faults,
        judge(
            "stop-to-stop time",
            "motor",
            "s",
            2 * span / nominal_speed / (1 - pot.imbalance**2),
            crossing,
            (shortest * (1 - doubt), longest * (1 + doubt)),
        ),
        judge(
            "linearity",
            "motor",
            "V off a line",
            0,
            np.array([run.nonlinearity_volts for run in short]),
            (0, SPREAD_MARGIN * span + still + wander),
            largest_size,
        ),
        judge("start-up lag", "motor", "s", pot.lag_seconds, lags, around(pot.lag_seconds, lag_tolerance)),
        _backlash(technician, steps[1], step_error[1], speeds[1], speed_error[1]),
        _zeroing(technician),
        judge("step size", "motor", "V", min(step, 2 * span), sizes, (least_step - slack, most_step + slack)),
    ]
    if math.isfinite(pot.travel_volts):
        stops = np.array([run.way * run.ended for run in long])
        stops[:, ~(np.fmin(*strides) > 2 * still) & (least_step.min() <= 2 * still)] = np.nan
        checks.append(judge("end stops", "motor", "V", span, stops, around(span, SPREAD_MARGIN * span + still / 2)))
    return MotorResults(steps, speeds, short, checks)


def _find_hard_faults(technician: Technician) -> list[Check]:
    """The first run frees any shaft that stands at the stop toward which the second takes it."""
    technician.find_coasting_time()
    technician.engage(1)
    down, up = (way * technician.engage(way)[0] for way in (-1, 1))
    goes_down, goes_up = np.abs([down, up]) > technician.still_volts
    turns = goes_down & goes_up & (down * up > 0)
    technician.leads = (np.sign(up) * turns).astype(np.int64)
    stuck = [
        Finding((motor,), f"motor {motor} {'turns one way only' if one_way else 'does not turn'}")
        for motor, one_way in enumerate((goes_down | goes_up).tolist())
        if not turns[motor]
    ]
    swapped = [
        Finding((motor,), f"motor {motor} turns the wrong way: its leads, or its potentiometer's ends, are swapped")
        for motor in np.flatnonzero(technician.leads < 0).tolist()
    ]
    return [count_faults("stuck motors", "motor", stuck), count_faults("reversed motors", "motor", swapped)]


def _traverse(technician: Technician, way: int, run_seconds: float) -> Traverse:
    """A motor gets no more pulses once its shaft has halted, so it is held against a stop for two at most."""
    pot, beyond_volts = technician.pot, technician.span_volts * (1 + 2 * SPREAD_MARGIN) + technician.still_volts
    technician.engage(way)
    volts, going = [technician.values.read()], technician.leads != 0
    moves = np.zeros(len(going), np.int64)
    nominal_pulses = 2 * technician.span_volts / pot.step_volts * pot.slew_seconds / run_seconds
    while going.any() and len(volts) <= min(3 * nominal_pulses + 2, _MOST_PULSES):
        volts.append(technician.run(way * run_seconds * going))
        going &= way * (volts[-1] - volts[-2]) > technician.still_volts
        moves += going
        going &= way * volts[-1] < beyond_volts
    ended = np.where(going | (technician.leads == 0), np.nan, volts[-1])
    return Traverse(way, run_seconds, np.array(volts), np.maximum(moves - 1, 0), ended)


def _mean_travel(technician: Technician, runs: list[Traverse]) -> tuple[Floats, Floats]:
    """[2, motors]: the travel in a pulse, and the most by which meter, step noise and timer can put that out."""
    travel, pulses = np.array([run.travel_volts for run in runs]), np.array([run.pulses for run in runs])
    share = SPREAD_DEVIATIONS * technician.pot.step_noise / np.sqrt(pulses) + 1 / US_PER_SECOND / runs[0].run_seconds
    return travel, technician.still_volts / pulses + travel * share + technician.blueprint.tick_volts


def _backlash(technician: Technician, step: Floats, step_error: Floats, speed: Floats, speed_error: Floats) -> Check:
    """The travel that each shaft loses when it is turned from upward to downward."""
    pot = technician.pot
    technician.bring_to(0, pot.step_volts)
    technician.engage(1)
    moved, runs = technician.engage(-1)
    extra_seconds = (technician.full_speed_seconds(runs) - technician.full_speed_seconds(pot.slew_seconds)) * (runs > 0)
    pulses, extra_seconds = (runs > 0).sum(axis=0), extra_seconds.sum(axis=0)
    travel = pulses * step + extra_seconds * speed
    lost = np.where(technician.values.read() > technician.still_volts - technician.span_volts, travel + moved, np.nan)
    tolerance = SPREAD_MARGIN * (pot.backlash_volts + pot.step_volts) + technician.still_volts
    errors = pulses * step_error + extra_seconds * speed_error + SPREAD_DEVIATIONS * pot.step_noise * travel
    return judge("backlash", "motor", "V", pot.backlash_volts, lost, around(pot.backlash_volts, tolerance + errors))


def _zeroing(technician: Technician) -> Check:
    """From either side. The machine's own loop cannot halt nearer to the centre than its meter can tell."""
    pot, residues = technician.pot, []
    for way in (1, -1):
        technician.bring_to(way * min(_LONG_PULSE_STEPS * pot.step_volts, technician.span_volts), pot.step_volts)
        residues.append(np.where(technician.leads > 0, technician.zero(), np.nan))
    tolerance = (
        SPREAD_DEVIATIONS * pot.zeroing_error_volts + SPREAD_MARGIN * pot.step_volts + 2 * technician.still_volts
    )
    return judge("zeroing", "motor", "V", 0, np.array(residues), around(0, tolerance), largest_size)


def measure_decay(technician: Technician) -> list[Check]:
    """The share of a value lost to one throw of a forcing switch, and to one second, each over several."""
    rig, pot, checks = technician.rig, technician.pot, []
    technician.show(np.zeros(rig.info.cells, bool))
    for name, share in (("decay per lesson", pot.decay_per_lesson), ("decay per second", pot.decay_per_second)):
        count = max(1, int(_DECAY_SOUGHT / max(share, _DECAY_SOUGHT / _MOST_DECAYS)))
        full = technician.bring_to(0.9 * technician.span_volts, pot.step_volts)
        # A seized shaft cannot decay, and has a check of its own.
        tried = (technician.leads != 0) & (full > technician.span_volts / 2)
        start_us = rig.time_us
        rig.select()
        if name == "decay per second":
            rig.wait(count * US_PER_SECOND)
        else:
            for _ in range(count):
                rig.force(0, True)
                driven = rig.driven != 0
                rig.stop()
                if rig.time_us > start_us:
                    tried &= ~driven
        rig.select(decay=False)
        late_seconds = (rig.time_us - start_us) / US_PER_SECOND - (count if name == "decay per second" else 0)
        kept = technician.rest() / np.where(tried, full, np.nan)
        error = technician.still_volts / (technician.span_volts / 2) / (1 - _DECAY_SOUGHT) / count
        tolerance = SPREAD_MARGIN * share + error + technician.blueprint.tick_volts / technician.span_volts
        tolerance += pot.decay_per_second * math.ceil(late_seconds) / count
        checks.append(
            judge(name, "motor", "of a value", share, 1 - kept.clip(0) ** (1 / count), around(share, tolerance))
        )
    return checks
