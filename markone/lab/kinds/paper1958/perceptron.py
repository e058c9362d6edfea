"""The paper's perceptron: a source set for each response, forced training, and rival sets compared in pairs.

Values are unlimited, and are whole ticks so that every platform gets the same result. Forced training does not depend
on the order of the stimuli, so their reinforcements are added up in blocks.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from markone.core import streams
from markone.core.arrays import Bools, Ints, Seeds
from markone.core.plugboard import Plugboard, draw_plugboard
from markone.core.shafts import STEP_TICKS
from markone.core.streams import Stream
from markone.errors import InputError
from markone.lab.kinds.paper1958.paper_figure import Tally
from markone.theory.activity import pa

_NEAR = 0.04
"""How far Pa may miss, as a share of its distance from 0 or 1."""

_cached_pa = lru_cache(1 << 16)(pa)
"""The search for each Pa of a figure goes through the same wirings."""


@dataclass(frozen=True)
class UnitWiring:
    """A-units and stimuli for the figures that give only Pa, and leave the wiring to us."""

    cells: int
    lit_cells: int
    excitatory: int
    inhibitory: int
    threshold: int

    @property
    def pa(self) -> float:
        """The share of A-units that fire, by Equation 1."""
        return _cached_pa(self.lit_cells / self.cells, self.excitatory, self.inhibitory, self.threshold)

    def draw(self, seed: Seeds, units: int, repeats: bool = False) -> Plugboard:
        """Return one machine's wires. Without `repeats` no unit has two from one cell, as on an infinite retina."""
        board = draw_plugboard(seed, self.cells, units, self.excitatory, self.inhibitory)
        if repeats:
            return board
        cells, attempt = board.cells[0], 0
        for socket in range(1, len(cells)):
            while len(clashes := np.flatnonzero((cells[:socket] == cells[socket]).any(axis=0))):
                cells[socket, clashes] = streams.integers(seed, Stream.REWIRING, attempt, len(clashes), self.cells)[0]
                attempt += 1
        return board

    def active(self, board: Plugboard, lit: Bools) -> Bools:
        """Return which units fire, [stimuli, A-units], for `lit` [stimuli, cells]."""
        active: Bools = board.excess(lit[None])[0] >= self.threshold
        return active

    def row(self) -> list[str]:
        """Return its row of a table under `WIRING_HEADER`."""
        counts = self.cells, self.lit_cells, self.excitatory, self.inhibitory, self.threshold
        return [*(f"{count:,}" for count in counts), f"{self.pa:.3g}"]


WIRING_HEADER = ("Cells", "Lit", "Excitatory", "Inhibitory", "Threshold", "Pa")


@cache
def wiring_for(wanted: float, inputs: int, cells: int) -> UnitWiring:
    """Wiring and area for this Pa: the most even split of `inputs` that can give it, with the highest threshold.

    The rule looks at Pa alone, never at how well the machines then learn.
    """
    areas = sorted({max(1, cells * step // 400) for step in range(1, 201)})
    for excitatory in range((inputs + 1) // 2, inputs + 1):
        for threshold in range(excitatory, 0, -1):
            best = _nearest(
                [UnitWiring(cells, area, excitatory, inputs - excitatory, threshold) for area in areas], wanted
            )
            if abs(best.pa - wanted) <= _NEAR * min(wanted, 1 - wanted):
                return best
    raise InputError(f"no A-unit with {inputs} inputs has a Pa near {wanted:g} on {cells:,} cells; use more of either")


@cache
def wiring_for_area(wanted: float, inputs: int, cells: int, area: int) -> UnitWiring:
    """The split of `inputs` and the threshold that come nearest to this Pa for stimuli of `area` cells."""
    splits = range((inputs + 1) // 2, inputs + 1)
    return _nearest([UnitWiring(cells, area, x, inputs - x, t) for x in splits for t in range(1, x + 1)], wanted)


def _nearest(wirings: Sequence[UnitWiring], wanted: float) -> UnitWiring:
    return min(wirings, key=lambda wiring: round(abs(wiring.pa - wanted), 12))


System = Literal["alpha", "beta", "gamma"]
Compared = Literal["sum", "mean"]
Activity = Callable[[int, Ints, Ints], Bools]
"""Given a response, the numbers of some of its stimuli, and some A-units: which fire, [stimuli, A-units]."""

MAX_STIMULI = 100_000
"""The most stimuli for one response."""
_SIGNALS_AT_ONCE = 1 << 21
_MOST_AT_ONCE = 512


def gains(system: System, active: Bools) -> tuple[Ints, int]:
    """Table 1, summed over `active` [stimuli, units of the reinforced set]: what those gain, and what others do.

    Beta's K is a step for each unit of the set. The paper is silent on stimuli for which none or all of a set fire; as
    in our Mark I, gamma then changes nothing, and beta has nobody to give to when none does.
    """
    stimuli, size = active.shape
    if system == "alpha":
        return active.sum(axis=0, dtype=np.int32) * np.int64(STEP_TICKS), 0
    on = np.count_nonzero(active, axis=1)
    off = size - on
    if system == "beta":
        shares = (size * STEP_TICKS + on // 2) // np.maximum(on, 1)
        return _weighted(shares, active), stimuli * STEP_TICKS
    back = (on * STEP_TICKS + off // 2) // np.maximum(off, 1) * (off > 0)
    return _weighted((STEP_TICKS + back) * (off > 0), active) - back.sum(), 0


def train(system: System, sets: Bools, counts: Ints, activity: Activity) -> Ints:
    """[stages, A-units]: the values once each response has had `counts` [stages, responses] stimuli, never falling.

    `sets` [responses, A-units] says which units feed each response. A response silences the units outside its set.
    """
    changes = np.zeros((len(counts), sets.shape[1]), np.int64)
    for response, members in enumerate(sets):
        units = np.flatnonzero(members)
        step = max(1, min(_MOST_AT_ONCE, _SIGNALS_AT_ONCE // max(1, len(units))))
        ends = counts[:, response]
        for first in range(0, ends[-1] if len(units) else 0, step):
            active = activity(response, np.arange(first, min(first + step, ends[-1])), units)
            for stage, block in enumerate(np.split(active, np.maximum(ends[:-1] - first, 0))):
                if len(block):
                    inside, outside = gains(system, block)
                    changes[stage, units] += inside
                    changes[stage] += outside * ~members
    return changes.cumsum(axis=0)


def contest(comparison: Compared, sets: Bools, values: Ints, response: int, active: Bools) -> Ints:
    """[stages, stimuli, rivals]: 2 where `response` beats the rival, 1 for a tie, for `active` [stimuli, A-units].

    Units that feed both count for neither. As in Equation 4, a set in which nothing fires cannot win.
    """
    firing = np.flatnonzero(active.any(axis=0))
    own, rivals = sets[response, firing], np.delete(sets[:, firing], response, axis=0)
    signals, stages = active[:, firing].astype(float), values[:, firing].astype(float)
    sides = []
    for members in ((own & ~rivals).T.astype(float), (rivals & ~own).T.astype(float)):
        count = signals @ members
        # The values multiply the smaller of the two matrices.
        if len(signals) < members.shape[1]:
            total = (signals * stages[:, None]).reshape(len(values) * len(signals), len(firing)) @ members
        else:
            total = signals @ (stages[..., None] * members)
        total = total.reshape(len(values), *count.shape)
        sides.append((total / np.maximum(count, 1) if comparison == "mean" else total, count))
    (for_own, own_count), (for_rival, rival_count) = sides
    points: Ints = (own_count > 0) * np.where(rival_count == 0, 2, 1 + np.sign(for_own - for_rival)).astype(np.int8)
    return points


def score_responses(
    comparison: Compared, sets: Bools, values: Ints, tested: Ints, activity: Activity, first: int = 0
) -> Tally:
    """Show `tested` [stages, responses] stimuli of each response, from number `first`, with the values frozen.

    A tie is half right, as it is under the paper's normal curve.
    """
    hits, tries = np.zeros((2, len(values)), np.int64)
    evidence, units = hashlib.sha256(values.astype("<i8").tobytes()), np.arange(sets.shape[1])
    for response in range(len(sets)):
        numbers = np.arange(tested[:, response].max())
        points = contest(comparison, sets, values, response, activity(response, first + numbers, units))
        points *= (numbers < tested[:, response, None])[..., None]
        hits += points.sum(axis=(1, 2))
        tries += 2 * tested[:, response] * (len(sets) - 1)
        evidence.update(points.tobytes())
    return Tally(hits[None], tries[None], [evidence.digest()])


def two_disjoint_sets(units_each: int) -> Bools:
    """Return [2, A-units]: two source sets that share no unit."""
    return np.eye(2, dtype=bool).repeat(units_each, axis=1)


def _weighted(weights: Ints, active: Bools) -> Ints:
    """Floats are exact for whole numbers of this size, and far faster."""
    total: Ints = (weights.astype(float) @ active.astype(float)).astype(np.int64)
    return total
