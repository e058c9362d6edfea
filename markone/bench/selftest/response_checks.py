"""The R-units: each one's meter against the sum of its active knobs, and the sums at which its lamps change."""

import math

import numpy as np

from markone.bench.rig import SPREAD_DEVIATIONS, SPREAD_MARGIN
from markone.bench.selftest.checks import Check, around, judge, largest_size
from markone.bench.selftest.technician import Technician
from markone.bench.selftest.wiring_checks import WireSurvey
from markone.core.arrays import Bools, Floats, Ints

_CARDS, _FEWEST_CARDS = 600, 30
_RARITY = 20
"""Sound R-units fail a limit on their noise less than once in e to this power."""
_HALVINGS = 12


def measure_responses(technician: Technician, survey: WireSurvey, random: np.random.RandomState) -> list[Check]:
    """Check each R-unit's gain, offset, noise and dead zone, and its rails if the data sheet has any."""
    checks = [*_amplifier(technician, survey, random), _dead_zone(technician, survey.busiest_card())]
    if math.isfinite(technician.blueprint.data_sheet.response.rail_volts):
        checks.append(_rails(technician, survey.busiest_card()))
    return checks


def _amplifier(technician: Technician, survey: WireSurvey, random: np.random.RandomState) -> list[Check]:
    """A line through the sums under random cards, with the knobs scattered no farther than the meter can follow."""
    blueprint, sheet = technician.blueprint, technician.blueprint.data_sheet
    sets, tick, gain = blueprint.r_unit_of, blueprint.tick_volts, sheet.response.gain
    limit = 0.9 * min(sheet.response.rail_volts, technician.sums.range_volts)
    busy = max((survey.shares().mean(axis=0) * np.bincount(sets)).max(), 1)
    scatter = min(technician.span_volts / 2, limit / gain / math.sqrt(busy) / 2)
    knobs = technician.bring_to(random.uniform(-1, 1, len(sets)) * scatter, scatter / 4)
    totals, sums, wipers = np.empty((3, _CARDS, blueprint.r_units))
    for card in range(_CARDS):
        technician.show(random.random_sample(sheet.cells) < 0.5)
        active = technician.rig.active
        totals[card], wipers[card] = np.bincount(sets, knobs * active), np.bincount(sets, active)
        sums[card] = technician.sums.read()

    # Each quantity has rows for its reading and its two limits.
    gains, offsets, noises = np.full((3, 3, blueprint.r_units), np.nan)
    expected = []
    for r_unit in range(blueprint.r_units):
        within = (np.abs(totals[:, r_unit] * gain) < limit) & (np.abs(sums[:, r_unit]) < limit)
        if (cards := within.sum()) < _FEWEST_CARDS:
            continue
        total, output, count = totals[within, r_unit], sums[within, r_unit], wipers[within, r_unit]
        own = sheet.response.noise_volts**2 + (gain * sheet.potentiometer.wiper_noise_volts) ** 2 * count
        misread = gain**2 * technician.values.variance * count.mean()
        variance = own.mean() + technician.sums.variance
        slope, slope_error = gain, 0.0
        if total.std() > technician.still_volts:
            slope = np.cov(total, output)[0, 1] / total.var(ddof=1)
            slope_error = SPREAD_DEVIATIONS * math.sqrt(variance / cards + misread / max(count.mean(), 1)) / total.std()
            gains[:, r_unit] = slope, *around(gain, SPREAD_MARGIN * gain + slope_error)
        errors = output - slope * total
        tolerance = SPREAD_DEVIATIONS * (sheet.response.offset_volts + math.sqrt(misread)) + technician.sums.error_volts
        tolerance += math.sqrt(2 * _RARITY * variance / cards) + slope_error * abs(total.mean())
        offsets[:, r_unit] = errors.mean(), *around(0, tolerance)
        # Laurent and Massart's bounds on a weighted sum of squared normal numbers.
        deviation = 2 * (math.sqrt(_RARITY * (own**2).sum()) + _RARITY * own.max()) / cards
        least, most = math.sqrt(max(own.mean() - deviation, 0)), math.sqrt(own.mean() + deviation)
        meters = math.sqrt(technician.sums.variance + misread)
        noises[:, r_unit] = errors.std(), max(least - meters - tick, 0), math.hypot(most, 2 * meters) + tick
        expected.append(math.sqrt(variance + misread))
    noise = float(np.median(expected)) if expected else sheet.response.noise_volts
    return [
        judge("R-unit gain", "R-unit", "V per V", gain, gains[0], (gains[1], gains[2])),
        judge("R-unit offset", "R-unit", "V", 0, offsets[0], (offsets[1], offsets[2]), largest_size),
        judge("R-unit noise", "R-unit", "V", noise, noises[0], (noises[1], noises[2])),
    ]


def _dead_zone(technician: Technician, card: Bools) -> Check:
    """One active knob of each source set is moved by halves to where the lamp comes on, upward and downward."""
    rig, sheet, sets = technician.rig, technician.blueprint.data_sheet, technician.blueprint.r_unit_of
    technician.show(card)
    knobs, usable = technician.bring_to(0), np.flatnonzero(rig.active & (technician.leads != 0))
    r_units, firsts = np.unique(sets[usable], return_index=True)
    dead_zone, span, seen = sheet.response.dead_zone_volts, 0.9 * technician.span_volts, []

    def lamps_at(volts: Floats) -> Ints:
        knobs[usable[firsts]] = volts
        reached = technician.bring_to(knobs)
        seen.append((technician.sums.read(), rig.r_unit_states))
        knobs[:] = reached
        states: Ints = seen[-1][1][r_units]
        return states

    # With no trainer an undecided unit falls to 1, so only the lower edge shows.
    ways = (-1,) if sheet.training.mode == "spontaneous" else (1, -1)
    for way in ways:
        low, high = np.full(len(r_units), -span), np.full(len(r_units), span)
        lamps_at(way * high / 2)
        for _ in range(_HALVINGS):
            on = lamps_at(way * (middle := (low + high) / 2)) == way
            low, high = np.where(on, low, middle), np.where(on, middle, high)
    sums, states = np.array(seen).swapaxes(0, 1)
    off = np.array([(way * sums).max(axis=0, where=states != way, initial=-np.inf) for way in ways])
    on = np.array([(way * sums).min(axis=0, where=states == way, initial=np.inf) for way in ways])
    tolerance = SPREAD_MARGIN * dead_zone + technician.sums.error_volts
    bracketed = np.isfinite(off) & np.isfinite(on)
    middle = (np.where(bracketed, off, np.nan) + on) / 2
    edges = np.select([off > dead_zone + tolerance, on < dead_zone - tolerance], [off, on], middle)
    half_bracket = np.where(edges == middle, np.abs(on - off) / 2, 0)
    return judge("dead zone", "R-unit", "V", dead_zone, edges, around(dead_zone, tolerance + half_bracket))


def _rails(technician: Technician, card: Bools) -> Check:
    """With every knob near a stop, a sum must follow them as far as its rail, and no farther."""
    response, sets, readings, lows = technician.blueprint.data_sheet.response, technician.blueprint.r_unit_of, [], []
    technician.show(card)
    error = technician.sums.error_volts + SPREAD_DEVIATIONS * (response.offset_volts + response.noise_volts)
    for way in (1, -1):
        knobs = technician.bring_to(way * 0.95 * technician.span_volts, technician.pot.step_volts)
        unlimited = way * response.gain * np.bincount(sets, knobs * technician.rig.active)
        reading, ceiling = way * technician.sums.read(), min(response.rail_volts, technician.sums.range_volts)
        lows.append(np.minimum(unlimited * 0.9, ceiling * (1 - SPREAD_MARGIN)) - error)
        readings.append(np.where((unlimited > response.rail_volts) | (reading < lows[-1]), reading, np.nan))
    limits = np.array(lows), response.rail_volts * (1 + SPREAD_MARGIN) + error
    return judge("R-unit rails", "R-unit", "V", response.rail_volts, np.array(readings), limits)
