"""The plugboard and the relays: broken wires, dead A-units, thresholds, fan-out and activity.

A survey shows cards chosen to make every wire tip its A-unit. It goes by the cells' lamps and not by the switches, so
noisy, dead and stuck cells do not mislead it. A unit that departs from the wiring list is then explained by the fewest
broken wires. A part is named as faulty only if every equally simple explanation includes it.
"""

import math
from collections import Counter, deque
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from markone.bench.rig import SPREAD_DEVIATIONS
from markone.bench.selftest.checks import FALSE_ALARMS, Blueprint, Check, Finding, count_faults, judge, share_below
from markone.bench.selftest.technician import Technician
from markone.core.arrays import Bools, Floats, Ints
from markone.core.source_sets import SourceSets
from markone.theory.activity import pa

_NEVER = np.int16(10_000)
_MOST_AIMED_CARDS = 20_000
_MOST_AIMED_WIRE_READINGS = 10**9
_CANDIDATES_FOR_A_CARD = 200
_TRIES_AT_AN_END = 6
_ANY_THRESHOLD = -1000, 1000
_LIT_SHARES = np.linspace(0.1, 0.9, 9)
_CARDS = 40
_MOST_COVERING_CARDS = 24
_STANDARD_ERRORS = 6


class WireSurvey:
    """The lamps under each card shown, and the bounds that they set on every A-unit's threshold.

    `lowest_firing` and `highest_silent` are [sockets + 1, A-units]: the least excess of excitation at which a unit has
    fired, and the greatest at which it has not. Row 0 assumes sound wires, and row s + 1 a broken wire in socket s.
    """

    def __init__(self, blueprint: Blueprint, working_cells: Bools) -> None:
        self.blueprint, self._working = blueprint, working_cells
        self.lit: list[Bools] = []
        self.active: list[Bools] = []
        sockets, units = blueprint.cells.shape
        self.lowest_firing = np.full((sockets + 1, units), _NEVER // 2)
        self.highest_silent = -self.lowest_firing
        self.firings = np.zeros(units, np.int64)
        self.testable: Bools = (blueprint.signs != 0) & working_cells[blueprint.cells]
        """[sockets, A-units]: the wires whose cells can be switched on and off."""
        relay = blueprint.data_sheet.association
        tolerance = round(SPREAD_DEVIATIONS * relay.threshold_spread)
        self.thresholds = relay.threshold - tolerance, relay.threshold + tolerance
        """The least and the greatest that the data sheet allows."""
        self._random_cards = round(180 * math.sqrt(sockets))
        self._carried = np.zeros_like(self.lowest_firing)

    def run(self, technician: Technician, random: np.random.RandomState) -> None:
        """Show random cards, and then cards aimed at the units that those leave in doubt."""
        for _ in range(self._random_cards):
            self._show(technician, random.random_sample(len(self._working)) < 0.5)
        waiting = deque(np.flatnonzero(self._in_doubt(np.arange(len(self.firings)))).tolist())
        most = self._random_cards + min(_MOST_AIMED_CARDS, _MOST_AIMED_WIRE_READINGS // self.testable.size)
        while waiting and len(self.lit) < most:
            self._staircase(technician, random, self._sharing_no_cell(waiting))

    def fits(self, units: Ints | slice = slice(None)) -> Bools:
        """[sockets + 1, units]: whether some threshold accounts for every card so far."""
        return self.highest_silent[:, units] < self.lowest_firing[:, units]

    def as_listed(self, units: Ints | slice = slice(None)) -> Bools:
        """Whether sound wires and a permitted threshold account for every card so far."""
        least = np.maximum(self.highest_silent[0, units] + 1, self.thresholds[0])
        fits: Bools = least <= np.minimum(self.lowest_firing[0, units], self.thresholds[1])
        return fits

    def shares(self) -> Floats:
        """[cards, R-units]: the share of each source set that fired."""
        sets = SourceSets(self.blueprint.r_unit_of)
        return sets.total(np.array(self.active)) / sets.sizes

    def busiest_card(self) -> Bools:
        """The card that fired the most of its weakest source set, short of a whole set."""
        shares = self.shares()
        return self.lit[int((shares * (shares < 1)).min(axis=1).argmax())]

    def covering_cards(self) -> list[Bools]:
        """A few cards that between them fired as many A-units as can be."""
        active, wanted = np.array(self.active), self.firings > 0
        cards: list[Bools] = []
        while wanted.any() and len(cards) < _MOST_COVERING_CARDS:
            best = int(active[:, wanted].sum(axis=1).argmax())
            cards.append(self.lit[best])
            wanted &= ~active[best]
        return cards

    def _show(self, technician: Technician, switches: Bools) -> Bools:
        technician.show(switches)
        lit, active = technician.rig.lit, technician.rig.active
        self.lit.append(lit)
        self.active.append(active)
        self.firings += active
        np.multiply(self.blueprint.signs, lit.take(self.blueprint.cells), out=self._carried[1:])
        excess = self._carried.sum(axis=0, dtype=np.int16)
        np.minimum(self.lowest_firing, excess + _NEVER * ~active - self._carried, out=self.lowest_firing)
        np.maximum(self.highest_silent, excess - _NEVER * active - self._carried, out=self.highest_silent)
        return active

    def _in_doubt(self, units: Ints) -> Bools:
        proved = self.as_listed(units) & ~(self.fits(units)[1:] & self.testable[:, units]).any(axis=0)
        rarer = np.minimum(self.firings[units], len(self.lit) - self.firings[units])
        return ~proved & (rarer < self._random_cards // 8)

    def _sharing_no_cell(self, waiting: deque[int]) -> dict[int, tuple[Ints, Bools]]:
        """Take units that one card can test together. Each has its cells, and whether each excites it."""
        taken, group = np.zeros(len(self._working), bool), {}
        for _ in range(min(len(waiting), _CANDIDATES_FOR_A_CARD)):
            unit = waiting.popleft()
            wires = self.testable[:, unit]
            cells = self.blueprint.cells[wires, unit]
            if taken[cells].any():
                waiting.append(unit)
                continue
            taken[cells] = True
            weights = np.bincount(cells, self.blueprint.signs[wires, unit])
            group[unit] = np.flatnonzero(weights), weights[weights != 0] > 0
        return group

    def _staircase(
        self, technician: Technician, random: np.random.RandomState, group: dict[int, tuple[Ints, Bools]]
    ) -> None:
        """Hold each unit at its threshold: one more of its cells favours it after silence, one fewer after firing."""
        favouring = {unit: len(cells) for unit, (cells, _) in group.items()}
        at_an_end = dict.fromkeys(group, 0)
        for _ in range(8 * max(favouring.values()) + 24):
            switches = random.random_sample(len(self._working)) < 0.5
            for unit, number in favouring.items():
                cells, excites = group[unit]
                switches[cells] = excites == (random.permutation(len(cells)) < number)
            active, units = self._show(technician, switches), np.array(list(favouring))
            for unit, in_doubt in zip(units.tolist(), self._in_doubt(units), strict=True):
                wanted = favouring[unit] + (-1 if active[unit] else 1)
                favouring[unit] = min(max(wanted, 0), len(group[unit][0]))
                at_an_end[unit] += wanted != favouring[unit] and self.firings[unit] in (0, len(self.lit))
                if not in_doubt or at_an_end[unit] == _TRIES_AT_AN_END:
                    del favouring[unit]
            if not favouring:
                return


@dataclass(frozen=True)
class WiringResults:
    """What the survey showed of the wires and relays."""

    broken: Bools
    """[sockets, A-units]: the fewest wires that account for the lamps."""
    faulty: Bools
    """[A-units]: those with a hard fault."""
    checks: list[Check]


@dataclass(frozen=True)
class _UnitEvidence:
    """One A-unit's part of the survey."""

    carried: Ints
    """[cards, sockets]: what each wire should carry."""
    fired: Bools

    def thresholds(self, broken: Bools, allowed: tuple[int, int]) -> range:
        """The allowed thresholds that account for every card if these wires are broken."""
        excess = self.carried[:, ~broken].sum(axis=1)
        return range(
            excess[~self.fired].max(initial=allowed[0] - 1) + 1, excess[self.fired].min(initial=allowed[1]) + 1
        )

    def fewest_broken(self, allowed: tuple[int, int]) -> Bools | None:
        """The fewest broken wires that account for every card, or None if no set of wires does."""
        sockets = self.carried.shape[1]
        for broken in np.eye(sockets + 1, sockets, -1, bool):
            if self.thresholds(broken, allowed):
                return np.array(broken)
        from scipy.optimize import Bounds, LinearConstraint, milp

        # The unknowns are a 0 or 1 for each wire, and the threshold. Each card bounds (excess lost + threshold).
        excess = self.carried.sum(axis=1)
        cards = LinearConstraint(
            np.column_stack([self.carried, np.ones(len(excess))]),
            np.where(self.fired, -np.inf, excess + 1),
            np.where(self.fired, excess, np.inf),
        )
        bounds = Bounds([0] * sockets + [allowed[0]], [1] * sockets + [allowed[1]])
        best = milp([1] * sockets + [0], integrality=np.ones(sockets + 1, int), bounds=bounds, constraints=cards).x
        return None if best is None else best[:-1] > 0.5

    def indistinguishable(self, broken: Bools, socket: int, allowed: tuple[int, int]) -> list[int]:
        """The sockets whose breaking in place of `socket` would look the same, itself among them."""
        others, sockets = broken.copy(), np.arange(len(broken))
        others[socket] = False
        return [
            each for each in np.flatnonzero(~others).tolist() if self.thresholds(others | (sockets == each), allowed)
        ]


def diagnose(survey: WireSurvey) -> WiringResults:
    """Explain the survey's lamps by broken wires, dead A-units and shifted thresholds."""
    blueprint, (least, most) = survey.blueprint, survey.thresholds
    nominal, lit, active = blueprint.data_sheet.association.threshold, np.array(survey.lit), np.array(survey.active)
    fired, as_listed = survey.firings > 0, survey.as_listed()
    thresholds = np.where(fired, np.clip(nominal, survey.highest_silent[0] + 1, survey.lowest_firing[0]), np.nan)
    broken, findings, miswired = np.zeros(blueprint.cells.shape, bool), [], []
    fits = survey.fits()
    wires_sound = as_listed | fits[0] & ~(fits[1:] & (blueprint.signs != 0)).any(axis=0)
    for number in np.flatnonzero(fired & ~wires_sound).tolist():
        unit = _UnitEvidence(blueprint.signs[:, number] * lit[:, blueprint.cells[:, number]], active[:, number])
        for allowed in (survey.thresholds, _ANY_THRESHOLD):
            if (explanation := unit.fewest_broken(allowed)) is not None:
                broken[:, number], possible = explanation, unit.thresholds(explanation, allowed)
                thresholds[number] = np.clip(nominal, possible[0], possible[-1])
                findings += [
                    _wire(blueprint, number, unit, explanation, at, allowed)
                    for at in np.flatnonzero(explanation).tolist()
                ]
                break
        else:
            thresholds[number] = np.nan
            miswired.append(Finding((number,), f"A-unit {number} does not follow the wiring list at any threshold"))

    judged = survey.testable & fired & (~fits[1:] | ~as_listed) | broken
    untried = int(((blueprint.signs != 0) & ~judged).sum())
    note = f"{untried} wires could not be tried: they never tipped their A-unit" if untried else ""
    silent = ~fired & (survey.highest_silent[0] >= nominal)
    breakage = (broken.sum() + 1) / (judged.sum() + 2)
    dead = [_silent(survey, number, breakage) for number in np.flatnonzero(silent).tolist()]
    idle = int((~fired & ~silent).sum())
    relays = judge("relay thresholds", "A-unit", "wires", nominal, thresholds, (least, most))
    checks = [
        count_faults("broken wires", "wire", findings, note),
        count_faults(
            "dead A-units", "A-unit", dead, f"{idle} A-units got no card that should fire them" if idle else ""
        ),
        replace(relays, findings=(*relays.findings, *miswired)),
    ]
    return WiringResults(broken, silent | broken.any(axis=0), checks)


def _wire(
    blueprint: Blueprint, number: int, unit: _UnitEvidence, broken: Bools, socket: int, allowed: tuple[int, int]
) -> Finding:
    sockets = unit.indistinguishable(broken, socket, allowed)
    wires = tuple(each * blueprint.cells.shape[1] + number for each in sockets)
    names = [
        f"wire {wire} ({'excitatory' if blueprint.signs[each, number] > 0 else 'inhibitory'}, "
        f"cell {blueprint.cells[each, number]} to A-unit {number})"
        for wire, each in zip(wires, sockets, strict=True)
    ]
    or_relay = bool(unit.thresholds(broken & (np.arange(len(broken)) != socket), _ANY_THRESHOLD))
    text = " or ".join(names) + " carries nothing"
    if or_relay:
        text += ", or else that unit's threshold is off"
    return Finding(wires, text, certain=len(wires) == 1 and not or_relay)


def _silent(survey: WireSurvey, number: int, breakage: float) -> Finding:
    """A unit that never fired. Broken wires, at the rate found in the other units, or a high threshold may do that."""
    relay, excess = survey.blueprint.data_sheet.association, int(survey.highest_silent[0, number])
    wires = int((survey.blueprint.signs[:, number] > 0).sum())
    chance = 0.0
    for lost in range(wires + 1):
        too_high = 1 - share_below(excess - lost + 0.5, relay.threshold, relay.threshold_spread)
        chance += math.comb(wires, lost) * breakage**lost * (1 - breakage) ** (wires - lost) * too_high
    certain = bool(chance * len(survey.firings) < FALSE_ALARMS)
    text = f"A-unit {number} never fires, even at an excess of {excess}"
    return Finding((number,), text + ("" if certain else ": it is dead, or its wires or threshold fail it"), certain)


@dataclass(frozen=True)
class ActivityResults:
    """The share of A-units that fire, against the 1958 paper's Pa, for each share of the retina that was lit."""

    lit: Floats
    expected: Floats
    measured: Floats
    tolerance: Floats
    check: Check


def measure_fan_out(blueprint: Blueprint, wiring: WiringResults) -> Check:
    """The busiest cell's wires, less those found broken, against the limit."""
    live = (blueprint.signs != 0) & ~wiring.broken
    limit = blueprint.data_sheet.plugboard.max_fan_out
    fan_out = np.bincount(blueprint.cells[live], minlength=blueprint.data_sheet.cells).astype(float)
    return judge("fan-out", "cell", "wires", limit if math.isfinite(limit) else None, fan_out, (0, limit), np.max)


def measure_activity(
    technician: Technician, blueprint: Blueprint, wiring: WiringResults, random: np.random.RandomState
) -> ActivityResults:
    """Check activity against Pa, for the cells that really fired and without the units already found faulty."""
    relay, cells, sound = blueprint.data_sheet.association, blueprint.data_sheet.cells, ~wiring.faulty
    name, unit = "A-unit activity against Pa", "of A-units"
    if not sound.any():
        nothing = np.empty(0)
        nominal = pa(0.5, relay.excitatory, relay.inhibitory, relay.threshold)
        return ActivityResults(nothing, nothing, nothing, nothing, Check(name, "A-unit", unit, nominal, None))
    signs, units = blueprint.signs[:, sound], int(sound.sum())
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
            technician.show(random.permutation(cells) < round(share * cells))
            lit[card], active[card] = technician.rig.lit.mean(), technician.rig.active[sound]
        expected = np.array([predicted(round(each, 3)) for each in lit.tolist()])
        # The wiring is one sample of those that Pa averages over, and the cards are another.
        error = math.sqrt(active.mean(axis=0).var() / units + (active.mean(axis=1) - expected).var() / _CARDS)
        rows.append((lit.mean(), expected.mean(), active.mean(), _STANDARD_ERRORS * (error + 1 / units)))
    findings = tuple(
        Finding((), f"with {lit:.0%} of the cells lit, {measured:.3f} of the A-units fire, and Pa is {expected:.3f}")
        for lit, expected, measured, tolerance in rows
        if abs(measured - expected) > tolerance
    )
    _, half_expected, half_measured, _ = rows[len(rows) // 2]
    check = Check(name, "A-unit", unit, float(half_expected), float(half_measured), findings)
    lit, expected, measured, tolerance = np.array(rows).T
    return ActivityResults(lit, expected, measured, tolerance, check)
