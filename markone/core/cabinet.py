"""The fixed parts of a batch of machines, and the path of a card through them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from markone.core.arrays import Bools, Ints, Rows, Seeds, slices, with_arrays
from markone.core.association import Relays
from markone.core.plugboard import CARDS_AT_ONCE, Plugboard
from markone.core.response import Code, RUnits
from markone.core.retina import Retina, exact_levels
from markone.core.rule import Rule
from markone.core.shafts import Shafts
from markone.core.source_sets import SourceSets

Fault = Literal["dead_cells", "stuck_cells", "broken_wires", "dead_a_units", "stuck_motors", "reversed_motors"]
FAULTS: dict[Fault, tuple[str, str]] = {
    "dead_cells": ("retina", "dead"),
    "stuck_cells": ("retina", "stuck"),
    "broken_wires": ("plugboard", "broken"),
    "dead_a_units": ("relays", "dead"),
    "stuck_motors": ("shafts", "stuck"),
    "reversed_motors": ("shafts", "reversed"),
}
"""Each kind of hard fault, with the part and the array that hold it."""

_SIGNALS_AT_ONCE = 1 << 19
_GROUP_PARTS = 1 << 13
_FIRST_PROBE_SHOWING = 1 << 62


@dataclass(frozen=True, repr=False)
class Cabinet:
    """Everything about the machines but where their shafts stand."""

    seeds: Seeds
    retina: Retina
    plugboard: Plugboard
    relays: Relays
    sets: SourceSets
    shafts: Shafts
    r_units: RUnits
    code: Code
    rule: Rule

    def __repr__(self) -> str:
        machines, sockets, units = self.plugboard.cells.shape
        return f"<Cabinet of {machines:,} x {units:,} A-units with {sockets} sockets, {self.code.r_units} R-units>"

    def faulty(self, kind: Fault) -> Bools:
        """[machines, parts]. Wires are numbered socket by socket: socket * A-units + A-unit."""
        part, array = FAULTS[kind]
        mask: Bools = getattr(getattr(self, part), array)
        return mask.reshape(len(self.seeds), -1)

    def with_faulty(self, kind: Fault, mask: Bools) -> "Cabinet":
        """The cabinet in which exactly these parts have this fault."""
        name, array = FAULTS[kind]
        part = getattr(self, name)
        return replace(self, **{name: replace(part, **{array: mask.reshape(getattr(part, array).shape)})})

    def take(self, rows: Rows) -> "Cabinet":
        """The cabinet of these machines, in this order; one may repeat."""
        names = ("retina", "plugboard", "relays", "shafts", "r_units")
        parts = {name: with_arrays(getattr(self, name), lambda array: array[rows]) for name in names}
        return replace(self, seeds=self.seeds[rows], **parts)

    def cards_at_once(self) -> int:
        """How many cards to pass through together: enough for the plugboard to work fast, in little memory."""
        return max(CARDS_AT_ONCE, _SIGNALS_AT_ONCE // max(self.retina.gain.size, self.relays.dead.size))

    def activity(self, light: NDArray[np.uint8], showings: Ints, cards: Ints | None = None) -> Bools:
        """[machines, showings, A-units], once all has settled, for `light` [cards, side, side].

        `cards` [machines, showings] says which of them each machine is shown; by default, each in turn.
        """
        active = np.empty((len(self.seeds), len(showings), self.relays.dead.shape[1]), bool)
        cards = np.arange(len(light))[None] if cards is None else cards
        placed, seen = self.retina.place_for_all(light, cards, self.seeds, showings)
        for rows, group in self._groups:
            own = placed.take(seen if len(seen) == 1 else seen[rows], axis=0)
            if self.retina.exact:
                lit = exact_levels(own) >= self.retina.threshold
            else:
                lit = group.retina.lit(group.retina.levels(own, group.seeds, showings))
            active[rows] = group.relays.active(group.plugboard.excess(lit))
        return active

    @cached_property
    def _groups(self) -> list[tuple[slice, "Cabinet"]]:
        """So few machines at a time that their signals stay in the processor's cache."""
        size = max(1, _GROUP_PARTS // max(self.retina.gain.shape[1], self.relays.dead.shape[1]))
        return [(rows, self.take(rows)) for rows in slices(len(self.seeds), size)]

    def disturbance(self, active: Bools, showings: Ints) -> Ints:
        """[machines, cards or 1, R-units]: what offset and noise add to each R-unit's sum, in ticks."""
        return self.r_units.disturbance(lambda: self.sets.total(active), self.seeds, showings)

    def sums(self, active: Bools, positions: Ints, disturbance: Ints) -> Ints:
        """[..., R-units]: the values of each source set's active units, added up and amplified, in ticks."""
        return self.r_units.amplified(self.sets.total(positions * active), disturbance)

    def states(self, sums: Ints) -> Ints:
        return self.rule.decided(self.r_units.states(sums))

    def probe(self, light: NDArray[np.uint8], positions: Ints, trial: int) -> Ints:
        """[machines, cards]: the answers to `light` [cards, side, side] with the shafts at `positions`.

        It takes no time and changes nothing. Each `trial` has noise of its own.
        """
        return self.code.decode(self.states(self.probe_sums(light, positions, trial)))

    def probe_sums(self, light: NDArray[np.uint8], positions: Ints, trial: int) -> Ints:
        """[machines, cards, R-units]: the sums from which `probe` decides."""
        sums = np.empty((len(self.seeds), len(light), self.code.r_units), np.int64)
        showings = probe_showings(trial, len(light))
        for cards in slices(len(light), self.cards_at_once()):
            active = self.activity(light[cards], showings[cards])
            sums[:, cards] = self.sums(active, positions[:, None], self.disturbance(active, showings[cards]))
        return sums


def probe_showings(trial: int, cards: int) -> Ints:
    """The numbers by which a probe draws its noise. No lesson's showing reaches them."""
    return _FIRST_PROBE_SHOWING + (trial << 24) + np.arange(cards)
