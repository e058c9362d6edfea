"""The fixed parts of a batch of machines, and the path of a card through them."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from markone.core.arrays import Bools, Ints, Rows, Seeds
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
        parts = {}
        for name in ("retina", "plugboard", "relays", "shafts", "r_units"):
            part = getattr(self, name)
            values = {field.name: getattr(part, field.name) for field in fields(part)}
            parts[name] = replace(
                part, **{key: each[rows] for key, each in values.items() if isinstance(each, np.ndarray)}
            )
        return replace(self, seeds=self.seeds[rows], **parts)

    def cards_at_once(self) -> int:
        """How many cards to pass through together: enough for the plugboard to work fast, in little memory."""
        return max(CARDS_AT_ONCE, _SIGNALS_AT_ONCE // max(self.retina.gain.size, self.relays.dead.size))

    def activity(self, light: NDArray[np.uint8], showings: Ints) -> Bools:
        """[machines, cards, A-units], once all has settled, for `light` [1 or machines, cards, side, side]."""
        active = np.empty((len(self.seeds), light.shape[1], self.relays.dead.shape[1]), bool)
        for rows, group in self._groups:
            own = light if len(light) == 1 else light[rows]
            if self.retina.exact:
                lit = exact_levels(own) >= self.retina.threshold
            else:
                placed = group.retina.place(own, group.seeds, showings)
                lit = group.retina.lit(group.retina.levels(placed, group.seeds, showings))
            active[rows] = group.relays.active(group.plugboard.excess(lit))
        return active

    @cached_property
    def _groups(self) -> list[tuple[slice, "Cabinet"]]:
        """So few machines at a time that their signals stay in the processor's cache."""
        size = max(1, _GROUP_PARTS // max(self.retina.gain.shape[1], self.relays.dead.shape[1]))
        slices = (slice(first, first + size) for first in range(0, len(self.seeds), size))
        return [(rows, self.take(rows)) for rows in slices]

    def disturbance(self, active: Bools, showings: Ints) -> Ints:
        """[machines, cards or 1, R-units]: what offset and noise add to each R-unit's sum, in ticks."""
        offsets = self.r_units.offset_ticks[:, None]
        if not self.r_units.noisy:
            return offsets
        return offsets + self.r_units.noise(self.sets.total(active), self.seeds, showings)

    def sums(self, active: Bools, positions: Ints, disturbance: Ints) -> Ints:
        """[..., R-units]: the values of each source set's active units, added up and amplified, in ticks."""
        return self.r_units.amplified(self.sets.total(positions * active), disturbance)

    def states(self, sums: Ints) -> Ints:
        return self.rule.decided(self.r_units.states(sums))

    def probe(self, light: NDArray[np.uint8], positions: Ints, trial: int, active: Bools | None = None) -> Ints:
        """[machines, cards]: the answers with the shafts at `positions`. Takes no time and changes nothing.

        Each `trial` has noise of its own. `active` is the cards' activity, where that is already known.
        """
        return self.code.decode(self.states(self.probe_sums(light, positions, trial, active)))

    def probe_sums(self, light: NDArray[np.uint8], positions: Ints, trial: int, active: Bools | None = None) -> Ints:
        """[machines, cards, R-units]: the sums from which `probe` decides."""
        sums = np.empty((len(self.seeds), light.shape[1], self.code.r_units), np.int64)
        showings = _FIRST_PROBE_SHOWING + (trial << 24) + np.arange(light.shape[1])
        step = self.cards_at_once()
        for first in range(0, light.shape[1], step):
            cards = slice(first, first + step)
            firing = self.activity(light[:, cards], showings[cards]) if active is None else active[:, cards]
            sums[:, cards] = self.sums(firing, positions[:, None], self.disturbance(firing, showings[cards]))
        return sums
