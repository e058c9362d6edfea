"""How long each relay takes to follow its wires, from the times at which its lamp and its cells' lamps change."""

from collections.abc import Iterator

import numpy as np

from markone.bench.rig import LampTimes
from markone.bench.selftest.checks import Check, around, judge
from markone.bench.selftest.technician import Technician
from markone.bench.selftest.wiring_checks import WireSurvey, WiringResults
from markone.core.arrays import Bools, Floats
from markone.spec.units import US_PER_SECOND

_MOST_AIMED_CARDS = 24
_TIMING_MARGIN = 0.25
"""A relay's time may be off by this share, since a data sheet gives no spread for it."""


def measure_relay_times(technician: Technician, survey: WireSurvey, wiring: WiringResults) -> list[Check]:
    """Go from the dark to each card and back. A unit with a fault of its own is not timed."""
    rig, relay = technician.rig, technician.blueprint.data_sheet.association
    dark, sound = np.zeros(rig.info.cells, bool), ~wiring.faulty & survey.fits()[0]
    technician.show(dark)
    lit, active, resolution_us = rig.lit, rig.active, 0
    closing, opening = np.full((2, rig.info.a_units), np.nan)

    def cards() -> Iterator[Bools]:
        yield from survey.covering_cards()
        waiting = sound & (survey.firings > 0)
        for _ in range(_MOST_AIMED_CARDS):
            waiting &= np.isnan(closing + opening)
            if waiting.any():
                yield _aimed_card(survey, waiting)

    for card in cards():
        for switches in (card, dark):
            times, was_lit, was_active = rig.time_lamps(switches, technician.settle_us), lit, active
            lit, active, resolution_us = rig.lit, rig.active, max(resolution_us, times.resolution_us)
            seconds = np.where(sound & (active != was_active), _delays(survey, times, was_lit, lit, active), np.nan)
            closing = np.fmax(closing, np.where(active, seconds, np.nan))
            opening = np.fmax(opening, np.where(active, np.nan, seconds))
    return [
        judge(name, "A-unit", "s", due, seconds, around(due, _TIMING_MARGIN * due + 2 * resolution_us / US_PER_SECOND))
        for name, due, seconds in (
            ("relay closing time", relay.delay_seconds + relay.pull_in_seconds, closing),
            ("relay opening time", relay.delay_seconds + relay.drop_out_seconds, opening),
        )
    ]


def _aimed_card(survey: WireSurvey, waiting: Bools) -> Bools:
    """A card that lights only the excitatory wires of as many waiting units as it can. They are then struck off."""
    cells, signs = survey.blueprint.cells, survey.blueprint.signs
    on, off = np.zeros((2, survey.blueprint.data_sheet.cells), bool)
    for unit in np.flatnonzero(waiting).tolist():
        exciting, inhibiting = cells[signs[:, unit] > 0, unit], cells[signs[:, unit] < 0, unit]
        if not on[inhibiting].any() and (~off[exciting]).sum() >= survey.lowest_firing[0, unit]:
            off[inhibiting] = True
            on[exciting] = ~off[exciting]
            waiting[unit] = False
    card: Bools = on
    return card


def _delays(survey: WireSurvey, times: LampTimes, was_lit: Bools, lit: Bools, active: Bools) -> Floats:
    """The seconds from each unit's wires crossing its threshold to its lamp; NaN unless they clearly did so once."""
    cells, signs, units = survey.blueprint.cells, survey.blueprint.signs, np.arange(len(active))
    if not len(cells):
        return np.full(len(active), np.nan)
    changes, times_us = signs * (lit.astype(int) - was_lit)[cells], times.cells_us[cells]
    # Of changes that the timer cannot tell apart, those against the relay are taken first, so that no flicker hides.
    against = (changes > 0) != active
    order = np.argsort(times_us - against * (times.resolution_us + 0.5), axis=0)
    start = (signs * was_lit[cells]).sum(axis=0)
    excess = np.vstack([start, start + np.take_along_axis(changes, order, 0).cumsum(axis=0)])
    fires, silent = excess >= survey.lowest_firing[0], excess <= survey.highest_silent[0]
    crossings = fires[1:] != fires[:-1]
    clear = (fires | silent).all(axis=0) & (crossings.sum(axis=0) == 1) & (fires[-1] == active)
    crossed_us = times_us[order[crossings.argmax(axis=0), units], units]
    delays: Floats = np.where(clear & (times.a_units_us >= 0), times.a_units_us - crossed_us, np.nan) / US_PER_SECOND
    return delays
