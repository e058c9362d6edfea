"""The plugboard: excitatory and inhibitory wires from S-units to A-units."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from markone.core import streams
from markone.core.arrays import Bools, Ints, Seeds, slices
from markone.core.streams import Stream
from markone.errors import InputError

_WIRES_AT_ONCE = 1 << 15
"""Work is done in pieces that stay in the processor's cache."""
CARDS_AT_ONCE = 32
_TRIES_IN_A_FIELD, _MOST_FIELDS = 12, 100


@dataclass(frozen=True)
class Plugboard:
    """Each array is [machines, sockets of an A-unit, A-units]."""

    cells: Ints
    """The cell from which each wire comes, counted row by row."""
    signs: Ints
    """+1 for an excitatory wire, -1 for an inhibitory one, 0 for an empty socket."""
    broken: Bools

    @cached_property
    def _cells_used(self) -> int:
        return int(self.cells.max()) + 1

    @cached_property
    def _taps(self) -> Ints:
        """Each wire's place in a table of three blocks: 0, +lit and -lit for every cell."""
        live_signs = self.signs * ~self.broken
        taps: Ints = ((live_signs != 0).view(np.int8) + (live_signs < 0)) * np.int32(self._cells_used)
        taps += self.cells
        return taps

    def excess(self, lit: Bools) -> Ints:
        """[machines, cards, A-units]: excitation less inhibition, for `lit` [1 or machines, cards, cells]."""
        machines, sockets, units = self.cells.shape
        dtype = np.int8 if sockets < 128 else np.int16
        excess = np.empty((machines, lit.shape[1], units), dtype)
        for cards in slices(lit.shape[1], CARDS_AT_ONCE):
            signal = lit[:, cards, : self._cells_used].transpose(0, 2, 1).view(np.int8)
            count = signal.shape[-1]
            # numpy copies rows fastest when their width is a power of two.
            tables = np.zeros((len(lit), 3, self._cells_used, width := 1 << (count - 1).bit_length()), dtype)
            tables[:, 1, :, :count] = signal
            np.negative(tables[:, 1], out=tables[:, 2])
            for machine, taps in enumerate(self._taps):
                wires = tables[machine % len(lit)].reshape(-1, width).take(taps, axis=0, mode="wrap")
                excess[machine, cards] = np.add.reduce(wires, 0, dtype)[:, :count].T
        return excess


def draw_plugboard(
    seeds: Seeds,
    cells: int,
    units: int,
    excitatory: int,
    inhibitory: int,
    max_fan_out: float = np.inf,
    reach_cells: float = np.inf,
) -> Plugboard:
    """Wire each socket to a cell chosen independently, as in the 1958 paper, with no cell over `max_fan_out`.

    Within a finite `reach_cells`, each A-unit takes its cells from a square field round a random cell of the retina.

    Raises:
        InputError: The cells have too few outlets for the wires.
    """
    sockets, side = excitatory + inhibitory, math.isqrt(cells)
    if sockets * units > cells * max_fan_out:
        raise InputError("the cells have too few outlets for the wires")
    wires = np.empty((len(seeds), sockets * units), np.int32)
    for rows in slices(len(seeds), max(1, 2 * _WIRES_AT_ONCE // (sockets * units))):
        some = seeds[rows]
        if reach_cells < side - 1:
            drawn = np.stack(
                [_local_wires(one, side, sockets, units, int(reach_cells), max_fan_out) for one in some[:, None]]
            )
        else:
            drawn = streams.integers(some, Stream.WIRING, 0, sockets * units, cells)
            if max_fan_out < sockets * units:
                _move_surplus(drawn, some, cells, int(max_fan_out))
        wires[rows] = drawn
    shape = (len(seeds), sockets, units)
    signs = np.repeat(np.array([1, -1], np.int8), [excitatory, inhibitory])
    return Plugboard(wires.reshape(shape), np.broadcast_to(signs[:, None], shape), np.zeros(shape, bool))


def _move_surplus(wires: Ints, seeds: Seeds, cells: int, max_fan_out: int) -> None:
    """Replug, in place, each wire beyond a cell's last outlet to a random cell that has one free."""
    first_cell = np.arange(len(wires)) * cells
    wires += first_cell[:, None]
    flat = wires.reshape(-1)
    fan_out = np.bincount(flat, minlength=len(wires) * cells)
    attempt = 0
    while (over := fan_out > max_fan_out).any():
        surplus = _beyond_last_outlet(flat, np.flatnonzero(over.take(flat)), max_fan_out)
        machine = surplus // wires.shape[1]
        nth = np.arange(len(surplus)) - np.searchsorted(machine, machine)
        chance = streams.uniform(seeds, Stream.REWIRING, attempt, int(nth.max()) + 1)[machine, nth]
        free = np.flatnonzero(fan_out < max_fan_out)
        low, high = np.searchsorted(free, first_cell[machine]), np.searchsorted(free, first_cell[machine] + cells)
        flat[surplus] = free[low + (chance * (high - low)).astype(np.int64)]
        fan_out = np.minimum(fan_out, max_fan_out) + np.bincount(flat[surplus], minlength=len(fan_out))
        attempt += 1
    wires -= first_cell[:, None]


def _local_wires(seed: Seeds, side: int, sockets: int, units: int, reach: int, max_fan_out: float) -> Ints:
    """One machine's wires, socket by socket. A field ends at the retina's edge.

    A wire beyond a cell's last outlet is drawn again within its field. An A-unit whose field stays full gets another.
    """
    wires, centres = np.empty(sockets * units, np.int64), np.empty(units, np.int64)
    plugged_in = np.zeros(sockets * units, np.int64)
    loose = np.arange(sockets * units)
    for attempt in range(_TRIES_IN_A_FIELD * _MOST_FIELDS):
        if attempt % _TRIES_IN_A_FIELD == 0:
            moved = np.unique(loose % units)
            centres[moved] = streams.integers(seed, Stream.FIELD_CENTRES, attempt, len(moved), side**2)[0]
            loose = (np.arange(sockets)[:, None] * units + moved).ravel()
        centre = np.stack(np.divmod(centres[loose % units], side), axis=1)
        low, high = np.maximum(centre - reach, 0), np.minimum(centre + reach, side - 1)
        chance = streams.uniform(seed, Stream.LOCAL_WIRING, attempt, centre.size).reshape(centre.shape)
        wires[loose], plugged_in[loose] = (low + (chance * (high + 1 - low)).astype(np.int64)) @ (side, 1), attempt
        crowded = np.flatnonzero((np.bincount(wires) > max_fan_out).take(wires))
        if not len(crowded):
            return wires
        loose = _beyond_last_outlet(wires, crowded[np.argsort(plugged_in[crowded], kind="stable")], max_fan_out)
    raise InputError(
        f"no wiring was found with plugboard.reach_cells = {reach} and plugboard.max_fan_out = {max_fan_out:g}; "
        "raise either, or use fewer wires"
    )


def _beyond_last_outlet(wires: Ints, crowded: Ints, max_fan_out: float) -> Ints:
    """Of the wires `crowded`, those for which their cell has no outlet. Earlier ones keep theirs."""
    crowded = crowded[np.argsort(wires[crowded], kind="stable")]
    rank = np.arange(len(crowded)) - np.searchsorted(wires[crowded], wires[crowded])
    surplus: Ints = crowded[rank >= max_fan_out]
    return surplus
