"""The R-units: each one's meter against the sum of its active knobs, and the sums at which its lamps change."""

import numpy as np

from markone.bench.rig import Rig
from markone.bench.selftest.checks import MARGIN, SIGMAS, Blueprint, Check, around, judge, largest_size
from markone.bench.selftest.motor_checks import span_volts
from markone.bench.selftest.wiring_checks import WireSurvey
from markone.core.arrays import Floats

_CARDS = 600
_RARITY = 20
"""Sound R-units fail a limit on their noise less than once in e to this power."""
_HALVINGS = 60


def measure_responses(rig: Rig, blueprint: Blueprint, survey: WireSurvey, random: np.random.RandomState) -> list[Check]:
    """Check each R-unit's offset, noise and dead zone."""
    data_sheet, tick = blueprint.data_sheet, blueprint.resolution_volts
    rig.turn_knobs(random.uniform(-1, 1, len(blueprint.r_unit_of)) * span_volts(blueprint))
    knobs = rig.wiper_volts
    errors, wipers = np.empty((2, _CARDS, blueprint.r_units))
    for card in range(_CARDS):
        rig.switch_on(random.random_sample(data_sheet.cells) < 0.5)
        rig.settle()
        active = rig.active
        errors[card] = rig.sums_volts - np.bincount(blueprint.r_unit_of, knobs * active)
        wipers[card] = np.bincount(blueprint.r_unit_of, active)

    variances = data_sheet.response.noise_volts**2 + data_sheet.potentiometer.wiper_noise_volts**2 * wipers
    variance = variances.mean(axis=0)
    offset_tolerance = SIGMAS * data_sheet.response.offset_volts + np.sqrt(2 * _RARITY * variance / _CARDS) + tick
    # Laurent and Massart's bounds on a weighted sum of squared normal numbers.
    deviation = 2 * (np.sqrt(_RARITY * (variances**2).sum(axis=0)) + _RARITY * variances.max(axis=0)) / _CARDS
    noise_limits = (
        np.maximum(np.sqrt(np.maximum(variance - deviation, 0)) - tick, 0),
        np.sqrt(variance + deviation) + tick,
    )
    dead_zone = data_sheet.response.dead_zone_volts
    edges, uncertainty = _dead_zone(rig, blueprint, survey)
    return [
        judge("R-unit offset", "R-unit", "V", 0, errors.mean(axis=0), around(0, offset_tolerance), largest_size),
        judge("R-unit noise", "R-unit", "V", float(np.sqrt(np.median(variance))), errors.std(axis=0), noise_limits),
        judge("dead zone", "R-unit", "V", dead_zone, edges, around(dead_zone, MARGIN * dead_zone + uncertainty + tick)),
    ]


def _dead_zone(rig: Rig, blueprint: Blueprint, survey: WireSurvey) -> tuple[Floats, Floats]:
    """[2, R-units]: the sum at which each lamp comes on, upward and downward, and half the bracket that holds it."""
    firing, span = np.array(survey.active), span_volts(blueprint)
    edges, uncertainties = np.full((2, 2, blueprint.r_units), np.nan)
    for r_unit in range(blueprint.r_units):
        rig.switch_on(survey.lit[firing[:, blueprint.r_unit_of == r_unit].sum(axis=1).argmax()])
        rig.settle()
        for way, direction in enumerate((1, -1)):
            knobs, sums = [-span, span], [np.nan, np.nan]
            for _ in range(_HALVINGS):
                rig.turn_knobs(direction * (middle := (knobs[0] + knobs[1]) / 2))
                on = int(rig.r_unit_states[r_unit] == direction)
                knobs[on], sums[on] = middle, direction * rig.sums_volts[r_unit]
                if knobs[1] - knobs[0] < blueprint.resolution_volts:
                    break
            edges[way, r_unit], uncertainties[way, r_unit] = np.mean(sums), abs(sums[1] - sums[0]) / 2
    return edges, uncertainties
