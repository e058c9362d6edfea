"""Reinforcement, by the forcing switches: step size, end stops, gamma conservation and decay."""

import math

import numpy as np

from markone.bench.selftest.checks import MARGIN, Check, around, judge, worst
from markone.bench.selftest.motors import Motors, span_volts, speed_limits, take_up_slack
from markone.bench.selftest.rig import Paperwork, Rig
from markone.bench.selftest.survey import Survey
from markone.core.arrays import Bools, Floats
from markone.spec.units import US_PER_SECOND


def measure_steps(rig: Rig, papers: Paperwork, survey: Survey, motors: Motors) -> list[Check]:
    """Each motor is stepped under a card that fires its A-unit, away from a stop and then against the other."""
    pot, span, tick = papers.sheet.potentiometer, span_volts(papers), papers.resolution_volts
    steps, stops = np.full((2, 2, len(papers.r_unit_of)), np.nan)
    creep = np.zeros(len(papers.r_unit_of))
    for card in np.unique(np.array(survey.active).argmax(axis=0)).tolist():
        active = _show(rig, survey.lit[card])
        tried = active & ~motors.stuck
        for way, direction in enumerate((1, -1)):
            take_up_slack(rig, papers, direction)
            moved = _reinforce(rig, range(papers.r_units), direction)
            steps[way, tried] = direction * moved[tried]
            creep = np.maximum(creep, np.abs(moved) * ~active)
            rig.turn_knobs(direction * span)
            _reinforce(rig, range(papers.r_units), direction)
            stops[way, tried] = direction * rig.values_volts[tried]
    slowest, fastest = (np.minimum(limit * pot.step_volts, 2 * span) for limit in speed_limits(papers))
    checks = [
        judge("step size", "motor", "V", min(pot.step_volts, 2 * span), steps, (slowest - tick, fastest + tick)),
        judge("idle motors", "motor", "V", 0, creep, (0, tick), worst),
    ]
    if math.isfinite(pot.travel_volts):
        checks.append(judge("end stops", "motor", "V", span, stops, around(span, MARGIN * pot.step_volts)))
    return checks


def measure_gamma(rig: Rig, papers: Paperwork, survey: Survey, motors: Motors) -> Check:
    """One gamma reinforcement must raise the active units by a step, and leave each source set's total as it was.

    Each shaft's turn is scaled by its own measured speed, so that a slow motor is not held against the rule.
    """
    pot, span, tick = papers.sheet.potentiometer, span_volts(papers), papers.resolution_volts
    firing = np.array(survey.active)
    drifts, allowances = np.full((2, papers.r_units), np.nan), np.full(papers.r_units, np.nan)
    rig.select("gamma")
    for r_unit in range(papers.r_units):
        members = papers.r_unit_of == r_unit
        active = _show(rig, survey.lit[np.abs(firing[:, members].mean(axis=1) - 0.4).argmin()])
        take_up_slack(rig, papers, np.where(active, 1, -1))
        moved = _reinforce(rig, range(r_unit, r_unit + 1), 1)
        pace = np.where(active, motors.speeds[0], motors.speeds[1]) * pot.slew_seconds / pot.step_volts
        free = ~np.isnan(pace) & (np.abs(moved) < 2 * span - 2 * tick)
        on, off = members & active, members & ~active
        if (on & free).any() and (off & free).any():
            forward, back = (side.sum() * (moved / pace)[side & free].mean() for side in (on, off))
            drifts[:, r_unit] = forward + back, forward - on.sum() * pot.step_volts
            rounding = tick * members.sum() * (1 + 1 / pace[members & free].min())
            allowances[r_unit] = rounding + (2 * motors.precision + MARGIN / 10) * on.sum() * pot.step_volts
    rig.select("alpha")
    return judge("gamma conservation", "R-unit", "V", 0, drifts, around(0, allowances), worst)


def measure_decay(rig: Rig, papers: Paperwork) -> list[Check]:
    """The share of full value lost to one throw of the trainer's switch, and to one second. Leaves decay connected."""
    pot, span = papers.sheet.potentiometer, span_volts(papers)
    resolution = papers.resolution_volts / span
    rig.connect_decay()
    rig.turn_knobs(span)
    full = rig.values_volts
    rig.force(0, True)
    rig.stop()
    after_lesson = rig.values_volts
    rig.turn_knobs(span)
    rig.wait(US_PER_SECOND)
    return [
        judge(name, "motor", "of a value", share, 1 - left / full, around(share, MARGIN * share + resolution))
        for name, share, left in (
            ("decay per lesson", pot.decay_per_lesson, after_lesson),
            ("decay per second", pot.decay_per_second, rig.values_volts),
        )
    ]


def _show(rig: Rig, cells: Bools) -> Bools:
    rig.switch_on(cells)
    rig.settle()
    return rig.active


def _reinforce(rig: Rig, r_units: range, direction: int) -> Floats:
    """How far each shaft moves when these R-units are forced in turn."""
    before = rig.values_volts
    for r_unit in r_units:
        rig.force(r_unit, direction > 0)
        rig.settle()
    return rig.values_volts - before
