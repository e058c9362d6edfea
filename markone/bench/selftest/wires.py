"""From the survey's cards to broken wires, dead A-units and relay thresholds.

A unit that departs from the wiring list is explained by the fewest broken wires. A part is named as faulty only if no
equally simple explanation spares it.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from markone.bench.selftest.checks import DOUBT, Check, Finding, count, judge, share_below
from markone.bench.selftest.rig import Paperwork
from markone.bench.selftest.survey import Survey
from markone.core.arrays import Bools, Ints

_ANY_THRESHOLD = -1000, 1000


@dataclass(frozen=True)
class Wiring:
    broken: Bools
    """[sockets, A-units]: the fewest wires that account for the lamps."""
    troubled: Bools
    """[A-units]: those with a hard fault."""
    checks: list[Check]


@dataclass(frozen=True)
class _Unit:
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

    def stand_ins(self, broken: Bools, socket: int, allowed: tuple[int, int]) -> list[int]:
        """The sockets whose breaking in place of `socket` would look the same, itself among them."""
        others, sockets = broken.copy(), np.arange(len(broken))
        others[socket] = False
        return [
            each for each in np.flatnonzero(~others).tolist() if self.thresholds(others | (sockets == each), allowed)
        ]


def diagnose(survey: Survey) -> Wiring:
    papers, (least, most) = survey.papers, survey.thresholds
    nominal, lit, active = papers.sheet.association.threshold, np.array(survey.lit), np.array(survey.active)
    fired, as_listed = survey.firings > 0, survey.as_listed()
    thresholds = np.where(fired, np.clip(nominal, survey.highest_silent[0] + 1, survey.lowest_firing[0]), np.nan)
    broken, findings, strays = np.zeros(papers.cells.shape, bool), [], []
    fits = survey.fits()
    wires_sound = as_listed | fits[0] & ~(fits[1:] & (papers.signs != 0)).any(axis=0)
    for number in np.flatnonzero(fired & ~wires_sound).tolist():
        unit = _Unit(papers.signs[:, number] * lit[:, papers.cells[:, number]], active[:, number])
        for allowed in (survey.thresholds, _ANY_THRESHOLD):
            if (explanation := unit.fewest_broken(allowed)) is not None:
                broken[:, number], possible = explanation, unit.thresholds(explanation, allowed)
                thresholds[number] = np.clip(nominal, possible[0], possible[-1])
                findings += [
                    _wire(papers, number, unit, explanation, at, allowed) for at in np.flatnonzero(explanation).tolist()
                ]
                break
        else:
            thresholds[number] = np.nan
            strays.append(Finding((number,), f"A-unit {number} does not follow the wiring list at any threshold"))

    judged = survey.workable & fired & (~fits[1:] | ~as_listed) | broken
    untried = int(((papers.signs != 0) & ~judged).sum())
    note = f"{untried} wires could not be tried: they never tipped their A-unit" if untried else ""
    silent = ~fired & (survey.highest_silent[0] >= nominal)
    breakage = (broken.sum() + 1) / (judged.sum() + 2)
    dead = [_silent(survey, number, breakage) for number in np.flatnonzero(silent).tolist()]
    idle = int((~fired & ~silent).sum())
    relays = judge("relay thresholds", "A-unit", "wires", nominal, thresholds, (least, most))
    checks = [
        count("broken wires", "wire", findings, note),
        count("dead A-units", "A-unit", dead, f"{idle} A-units got no card that should fire them" if idle else ""),
        replace(relays, findings=(*relays.findings, *strays)),
    ]
    return Wiring(broken, silent | broken.any(axis=0), checks)


def _wire(papers: Paperwork, number: int, unit: _Unit, broken: Bools, socket: int, allowed: tuple[int, int]) -> Finding:
    sockets = unit.stand_ins(broken, socket, allowed)
    wires = tuple(each * papers.cells.shape[1] + number for each in sockets)
    names = [
        f"wire {wire} ({'excitatory' if papers.signs[each, number] > 0 else 'inhibitory'}, "
        f"cell {papers.cells[each, number]} to A-unit {number})"
        for wire, each in zip(wires, sockets, strict=True)
    ]
    or_relay = bool(unit.thresholds(broken & (np.arange(len(broken)) != socket), _ANY_THRESHOLD))
    text = " or ".join(names) + " carries nothing" + ", or else that unit's threshold is off" * or_relay
    return Finding(wires, text, certain=len(wires) == 1 and not or_relay)


def _silent(survey: Survey, number: int, breakage: float) -> Finding:
    """A unit that never fired. Broken wires, at the rate found in the other units, or a high threshold may do that."""
    relay, excess = survey.papers.sheet.association, int(survey.highest_silent[0, number])
    wires = int((survey.papers.signs[:, number] > 0).sum())
    chance = 0.0
    for lost in range(wires + 1):
        too_high = 1 - share_below(excess - lost + 0.5, relay.threshold, relay.threshold_spread)
        chance += math.comb(wires, lost) * breakage**lost * (1 - breakage) ** (wires - lost) * too_high
    certain = bool(chance * len(survey.firings) < DOUBT)
    text = f"A-unit {number} never fires, even at an excess of {excess}"
    return Finding((number,), text + ("" if certain else ": it is dead, or its wires or threshold fail it"), certain)
