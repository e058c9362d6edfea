"""The R-units: each one's meter against the sum of its active knobs, and the sums at which its lamps change."""

import numpy as np

from markone.bench.selftest.checks import MARGIN, SPREADS, Check, around, judge, worst
from markone.bench.selftest.motors import span_volts
from markone.bench.selftest.rig import Paperwork, Rig
from markone.bench.selftest.survey import Survey
from markone.core.arrays import Floats

_CARDS = 600
_RARITY = 20
"""Sound R-units fail a limit on their noise less than once in e to this power."""
_HALVINGS = 60


def measure_responses(rig: Rig, papers: Paperwork, survey: Survey, random: np.random.RandomState) -> list[Check]:
    sheet, tick = papers.sheet, papers.resolution_volts
    rig.turn_knobs(random.uniform(-1, 1, len(papers.r_unit_of)) * span_volts(papers))
    knobs = rig.values_volts
    errors, wipers = np.empty((2, _CARDS, papers.r_units))
    for card in range(_CARDS):
        rig.switch_on(random.random_sample(sheet.cells) < 0.5)
        rig.settle()
        front = rig.front
        errors[card] = front.sums_volts - np.bincount(papers.r_unit_of, knobs * front.active)
        wipers[card] = np.bincount(papers.r_unit_of, front.active)

    variances = sheet.response.noise_volts**2 + sheet.potentiometer.wiper_noise_volts**2 * wipers
    variance = variances.mean(axis=0)
    offset_allowance = SPREADS * sheet.response.offset_volts + np.sqrt(2 * _RARITY * variance / _CARDS) + tick
    # Laurent and Massart's bounds on a weighted sum of squared normal numbers.
    sway = 2 * (np.sqrt(_RARITY * (variances**2).sum(axis=0)) + _RARITY * variances.max(axis=0)) / _CARDS
    noise_limits = np.maximum(np.sqrt(np.maximum(variance - sway, 0)) - tick, 0), np.sqrt(variance + sway) + tick
    dead_zone = sheet.response.dead_zone_volts
    edges, doubt = _dead_zone(rig, papers, survey)
    return [
        judge("R-unit offset", "R-unit", "V", 0, errors.mean(axis=0), around(0, offset_allowance), worst),
        judge("R-unit noise", "R-unit", "V", float(np.sqrt(np.median(variance))), errors.std(axis=0), noise_limits),
        judge("dead zone", "R-unit", "V", dead_zone, edges, around(dead_zone, MARGIN * dead_zone + doubt + tick)),
    ]


def _dead_zone(rig: Rig, papers: Paperwork, survey: Survey) -> tuple[Floats, Floats]:
    """[2, R-units]: the sum at which each lamp comes on, upward and downward, and half the bracket that holds it."""
    firing, span = np.array(survey.active), span_volts(papers)
    edges, doubts = np.full((2, 2, papers.r_units), np.nan)
    for r_unit in range(papers.r_units):
        rig.switch_on(survey.lit[firing[:, papers.r_unit_of == r_unit].sum(axis=1).argmax()])
        rig.settle()
        for way, direction in enumerate((1, -1)):
            knobs, sums = [-span, span], [np.nan, np.nan]
            for _ in range(_HALVINGS):
                rig.turn_knobs(direction * (middle := (knobs[0] + knobs[1]) / 2))
                front = rig.front
                on = int(front.states[r_unit] == direction)
                knobs[on], sums[on] = middle, direction * front.sums_volts[r_unit]
                if knobs[1] - knobs[0] < papers.resolution_volts:
                    break
            edges[way, r_unit], doubts[way, r_unit] = np.mean(sums), abs(sums[1] - sums[0]) / 2
    return edges, doubts
