"""The plugboard as a whole: fan-out, and the share of A-units that fire against the 1958 paper's Pa."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from markone.bench.selftest.checks import Check, Finding, judge, share_below
from markone.bench.selftest.rig import Paperwork, Rig
from markone.bench.selftest.wires import Wiring
from markone.core.arrays import Floats
from markone.theory.activity import pa

_LIT_SHARES = np.linspace(0.1, 0.9, 9)
_CARDS = 40
_STANDARD_ERRORS = 6


@dataclass(frozen=True)
class Activity:
    """Each array has one entry for each share of the retina that was lit."""

    lit: Floats
    expected: Floats
    measured: Floats
    allowance: Floats
    check: Check


def measure_fan_out(papers: Paperwork, wiring: Wiring) -> Check:
    """The busiest cell's wires, less those found broken, against the limit."""
    live = (papers.signs != 0) & ~wiring.broken
    limit = papers.sheet.plugboard.max_fan_out
    fan_out = np.bincount(papers.cells[live], minlength=papers.sheet.cells).astype(float)
    return judge("fan-out", "cell", "wires", limit if math.isfinite(limit) else None, fan_out, (0, limit), np.max)


def measure_activity(rig: Rig, papers: Paperwork, wiring: Wiring, random: np.random.RandomState) -> Activity:
    """Pa is taken for the cells that really fired, and leaves out the units already found faulty."""
    relay, cells, sound = papers.sheet.association, papers.sheet.cells, ~wiring.troubled
    name, unit = "A-unit activity against Pa", "of A-units"
    if not sound.any():
        nothing = np.empty(0)
        nominal = pa(0.5, relay.excitatory, relay.inhibitory, relay.threshold)
        return Activity(nothing, nothing, nothing, nothing, Check(name, "A-unit", unit, nominal, None))
    signs, units = papers.signs[:, sound], int(sound.sum())
    kinds = Counter(zip((signs > 0).sum(axis=0).tolist(), (signs < 0).sum(axis=0).tolist(), strict=True))
    below = partial(share_below, nominal=relay.threshold, spread=relay.threshold_spread)
    reach = math.ceil(5 * relay.threshold_spread)
    thresholds = range(relay.threshold - reach, relay.threshold + reach + 1)

    @cache
    def predicted(lit_share: float) -> float:
        return sum(
            pa(lit_share, *kind, threshold) * (below(threshold + 0.5) - below(threshold - 0.5)) * number / units
            for kind, number in kinds.items()
            for threshold in thresholds
        )

    rows = []
    for share in _LIT_SHARES:
        lit, active = np.empty(_CARDS), np.empty((_CARDS, units), bool)
        for card in range(_CARDS):
            rig.switch_on(random.permutation(cells) < round(share * cells))
            rig.settle()
            lit[card], active[card] = rig.lit.mean(), rig.active[sound]
        expected = np.array([predicted(round(each, 3)) for each in lit.tolist()])
        # The wiring is one sample of those that Pa averages over, and the cards are another.
        error = math.sqrt(active.mean(axis=0).var() / units + (active.mean(axis=1) - expected).var() / _CARDS)
        rows.append((lit.mean(), expected.mean(), active.mean(), _STANDARD_ERRORS * (error + 1 / units)))
    findings = tuple(
        Finding((), f"with {lit:.0%} of the cells lit, {measured:.3f} of the A-units fire, and Pa is {expected:.3f}")
        for lit, expected, measured, allowance in rows
        if abs(measured - expected) > allowance
    )
    _, half_expected, half_measured, _ = rows[len(rows) // 2]
    check = Check(name, "A-unit", unit, float(half_expected), float(half_measured), findings)
    lit, expected, measured, allowance = np.array(rows).T
    return Activity(lit, expected, measured, allowance, check)
