"""A-units for the learning figures, which give Pa and leave the wiring and the stimuli to us."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from markone.core import streams
from markone.core.arrays import Bools, Ints, Seeds
from markone.core.plugboard import Plugboard, draw_plugboard
from markone.core.streams import Stream
from markone.errors import InputError
from markone.theory.activity import pa

_NEAR = 0.04
"""How far Pa may miss, as a share of its distance from 0 or 1."""


@dataclass(frozen=True)
class Wiring:
    cells: int
    lit_cells: int
    excitatory: int
    inhibitory: int
    threshold: int

    @property
    def pa(self) -> float:
        return pa(self.lit_cells / self.cells, self.excitatory, self.inhibitory, self.threshold)

    def draw(self, seed: Seeds, units: int, repeats: bool = False) -> Plugboard:
        """One machine's wires. Without `repeats` no unit has two from one cell, as on an infinite retina."""
        board = draw_plugboard(seed, self.cells, units, self.excitatory, self.inhibitory)
        cells, attempt = board.cells[0], 0
        for socket in range(1, 0 if repeats else len(cells)):
            while len(clashes := np.flatnonzero((cells[:socket] == cells[socket]).any(axis=0))):
                cells[socket, clashes] = streams.integers(seed, Stream.REWIRING, attempt, len(clashes), self.cells)[0]
                attempt += 1
        return board

    def active(self, board: Plugboard, lit: Bools) -> Bools:
        """[stimuli, A-units], for `lit` [stimuli, cells]."""
        active: Bools = board.excess(lit[None])[0] >= self.threshold
        return active

    def row(self) -> list[str]:
        """For a listing under `WIRING_HEADER`."""
        counts = self.cells, self.lit_cells, self.excitatory, self.inhibitory, self.threshold
        return [*(f"{count:,}" for count in counts), f"{self.pa:.3g}"]


WIRING_HEADER = ("Cells", "Lit", "Excitatory", "Inhibitory", "Threshold", "Pa")


@cache
def wiring_for(wanted: float, inputs: int, cells: int) -> Wiring:
    """Wiring and area for this Pa: the most even split of `inputs` that can give it, with the highest threshold.

    The rule looks at Pa alone, never at how well the machines then learn.
    """
    areas = sorted({max(1, cells * step // 400) for step in range(1, 201)})
    for excitatory in range((inputs + 1) // 2, inputs + 1):
        for threshold in range(excitatory, 0, -1):
            best = _nearest([Wiring(cells, area, excitatory, inputs - excitatory, threshold) for area in areas], wanted)
            if abs(best.pa - wanted) <= _NEAR * min(wanted, 1 - wanted):
                return best
    raise InputError(f"no A-unit with {inputs} inputs has a Pa near {wanted:g} on {cells:,} cells; use more of either")


@cache
def wiring_for_area(wanted: float, inputs: int, cells: int, area: int) -> Wiring:
    """The split of `inputs` and the threshold that come nearest to this Pa for stimuli of `area` cells."""
    splits = range((inputs + 1) // 2, inputs + 1)
    return _nearest([Wiring(cells, area, x, inputs - x, t) for x in splits for t in range(1, x + 1)], wanted)


def random_dots(seed: Seeds, numbers: Ints, cells: int, lit_cells: int) -> Bools:
    """[stimuli, cells]: exactly `lit_cells` lit at random, by Floyd's method. Each depends on its number alone."""
    lit = np.zeros((len(numbers), cells), bool)
    flat, starts = lit.reshape(-1), np.arange(len(numbers)) * cells
    ends = np.arange(cells - lit_cells, cells)
    picks = (streams.integers(seed, Stream.CARDS, numbers, lit_cells, 1 << 24)[0] * (ends + 1) >> 24).T + starts
    for end, pick in zip(ends, np.ascontiguousarray(picks), strict=True):
        flat[np.where(flat[pick], starts + end, pick)] = True
    return lit


def _nearest(wirings: Sequence[Wiring], wanted: float) -> Wiring:
    return min(wirings, key=lambda wiring: round(abs(wiring.pa - wanted), 12))
