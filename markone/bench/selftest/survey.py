"""Cards chosen to make every wire tip its A-unit, and what the lamps did under them.

The record is of the cells' lamps and not of the switches, so noisy, dead and stuck cells mislead nobody.
"""

import math
from collections import deque

import numpy as np

from markone.bench.selftest.checks import SPREADS
from markone.bench.selftest.rig import Paperwork, Rig
from markone.core.arrays import Bools, Ints

_NEVER = np.int16(10_000)
_MOST_AIMED_CARDS = 20_000
_MOST_AIMED_WIRE_READINGS = 10**9
_CANDIDATES_FOR_A_CARD = 200
_TRIES_AT_AN_END = 6


class Survey:
    """Row 0 of `lowest_firing` and `highest_silent` takes the wiring list as sound; row s + 1, socket s as broken.

    Each is [sockets + 1, A-units]: the least excess at which a unit has fired, and the greatest at which it has not.
    """

    def __init__(self, papers: Paperwork, working_cells: Bools) -> None:
        self.papers, self._working = papers, working_cells
        self.lit: list[Bools] = []
        self.active: list[Bools] = []
        sockets, units = papers.cells.shape
        self.lowest_firing = np.full((sockets + 1, units), _NEVER // 2)
        self.highest_silent = -self.lowest_firing
        self.firings = np.zeros(units, np.int64)
        self.workable: Bools = (papers.signs != 0) & working_cells[papers.cells]
        """[sockets, A-units]: the wires whose cells can be switched on and off."""
        relay = papers.sheet.association
        leeway = round(SPREADS * relay.threshold_spread)
        self.thresholds = relay.threshold - leeway, relay.threshold + leeway
        """The least and the greatest that the data sheet allows."""
        self._random_cards = round(180 * math.sqrt(sockets))
        self._carried = np.zeros_like(self.lowest_firing)

    def run(self, rig: Rig, random: np.random.RandomState) -> None:
        """Random cards serve most units; those that they leave in doubt get cards of their own."""
        for _ in range(self._random_cards):
            self._show(rig, random.random_sample(len(self._working)) < 0.5)
        waiting = deque(np.flatnonzero(self._in_doubt(np.arange(len(self.firings)))).tolist())
        most = self._random_cards + min(_MOST_AIMED_CARDS, _MOST_AIMED_WIRE_READINGS // self.workable.size)
        while waiting and len(self.lit) < most:
            self._climb(rig, random, self._sharing_no_cell(waiting))

    def fits(self, units: Ints | slice = slice(None)) -> Bools:
        """[sockets + 1, units]: whether some threshold accounts for every card so far."""
        return self.highest_silent[:, units] < self.lowest_firing[:, units]

    def as_listed(self, units: Ints | slice = slice(None)) -> Bools:
        """Whether sound wires and a permitted threshold account for every card so far."""
        least = np.maximum(self.highest_silent[0, units] + 1, self.thresholds[0])
        fits: Bools = least <= np.minimum(self.lowest_firing[0, units], self.thresholds[1])
        return fits

    def _show(self, rig: Rig, switches: Bools) -> Bools:
        rig.switch_on(switches)
        rig.settle()
        lit, active = rig.lit, rig.active
        self.lit.append(lit)
        self.active.append(active)
        self.firings += active
        np.multiply(self.papers.signs, lit.take(self.papers.cells), out=self._carried[1:])
        excess = self._carried.sum(axis=0, dtype=np.int16)
        np.minimum(self.lowest_firing, excess + _NEVER * ~active - self._carried, out=self.lowest_firing)
        np.maximum(self.highest_silent, excess - _NEVER * active - self._carried, out=self.highest_silent)
        return active

    def _in_doubt(self, units: Ints) -> Bools:
        proved = self.as_listed(units) & ~(self.fits(units)[1:] & self.workable[:, units]).any(axis=0)
        rarer = np.minimum(self.firings[units], len(self.lit) - self.firings[units])
        return ~proved & (rarer < self._random_cards // 8)

    def _sharing_no_cell(self, waiting: deque[int]) -> dict[int, tuple[Ints, Bools]]:
        """Take units that one card can test together. Each has its cells, and whether each excites it."""
        taken, group = np.zeros(len(self._working), bool), {}
        for _ in range(min(len(waiting), _CANDIDATES_FOR_A_CARD)):
            unit = waiting.popleft()
            wires = self.workable[:, unit]
            cells = self.papers.cells[wires, unit]
            if taken[cells].any():
                waiting.append(unit)
                continue
            taken[cells] = True
            weights = np.bincount(cells, self.papers.signs[wires, unit])
            group[unit] = np.flatnonzero(weights), weights[weights != 0] > 0
        return group

    def _climb(self, rig: Rig, random: np.random.RandomState, group: dict[int, tuple[Ints, Bools]]) -> None:
        """Hold each unit at its threshold: one more of its cells favours it after silence, one fewer after firing."""
        favouring = {unit: len(cells) for unit, (cells, _) in group.items()}
        at_an_end = dict.fromkeys(group, 0)
        for _ in range(8 * max(favouring.values()) + 24):
            switches = random.random_sample(len(self._working)) < 0.5
            for unit, number in favouring.items():
                cells, excites = group[unit]
                switches[cells] = excites == (random.permutation(len(cells)) < number)
            active, units = self._show(rig, switches), np.array(list(favouring))
            for unit, in_doubt in zip(units.tolist(), self._in_doubt(units), strict=True):
                wanted = favouring[unit] + (-1 if active[unit] else 1)
                favouring[unit] = min(max(wanted, 0), len(group[unit][0]))
                at_an_end[unit] += wanted != favouring[unit] and self.firings[unit] in (0, len(self.lit))
                if not in_doubt or at_an_end[unit] == _TRIES_AT_AN_END:
                    del favouring[unit]
            if not favouring:
                return
