"""The S-units: photocells that fire when enough light falls on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from markone.core import streams
from markone.core.arrays import Bools, Floats, Ints, Seeds, slices
from markone.core.streams import Stream

FULL_LIGHT = 255
_SUBCELLS = 16
_PLACED_AT_ONCE = 256

Light = NDArray[np.uint8]


@dataclass(frozen=True)
class Retina:
    """Levels are shares of an exact cell's output in full light."""

    threshold: float
    noise: float
    placement_error_cells: float
    gain: Floats
    """[machines, cells]: sensitivity times lighting."""
    dead: Bools
    stuck: Bools

    @property
    def noisy(self) -> bool:
        return bool(self.noise or self.placement_error_cells)

    @cached_property
    def exact(self) -> bool:
        """Whether every machine's retina does the same with a card, every time."""
        return not (self.noisy or (self.gain != 1).any() or self.dead.any() or self.stuck.any())

    def place(self, light: Light, seeds: Seeds, showings: Ints) -> Light:
        """`light` [showings, side, side] as it falls on one machine's cells, with each card a little off its mark."""
        return _shifted(light, self._shifts(seeds, showings)[0]) if self.placement_error_cells else light

    def place_for_all(self, light: Light, cards: Ints, seeds: Seeds, showings: Ints) -> tuple[Light, Ints]:
        """The same for many machines, which are shown the `cards` [1 or machines, showings] of `light`.

        Returns:
            Every different picture that then falls on the cells, and which of them [1 or machines, showings] falls
            at each showing.
        """
        if not self.placement_error_cells:
            return light, cards
        shifts = self._shifts(seeds, showings)
        reach = int(np.abs(shifts).max(initial=0))
        ways = (len(light), 2 * reach + 1, 2 * reach + 1)
        kinds, seen = np.unique(
            np.ravel_multi_index((cards, *np.moveaxis(shifts + reach, 2, 0)), ways), return_inverse=True
        )
        card, *by_axis = np.unravel_index(kinds, ways)
        shift = np.stack(by_axis, axis=1) - reach
        placed = [_shifted(light[card[part]], shift[part]) for part in slices(len(kinds), _PLACED_AT_ONCE)]
        return np.concatenate(placed), seen.reshape(shifts.shape[:2])

    def _shifts(self, seeds: Seeds, showings: Ints) -> Ints:
        """[machines, showings, 2]: how far each card is off its mark, down and across, in subcells."""
        error = streams.normal(seeds, Stream.PLACEMENT, showings, 2) * (self.placement_error_cells * _SUBCELLS)
        shifts: Ints = np.rint(error).astype(np.int64)
        return shifts

    def levels(self, light: Light, seeds: Seeds, showings: Ints) -> Floats:
        """[machines, cards, cells]: where each cell's output settles."""
        levels: Floats = exact_levels(light) * self.gain[:, None]
        if self.noise:
            levels += streams.normal(seeds, Stream.CELL_NOISE, showings, levels.shape[-1]) * np.float32(self.noise)
        return levels

    def lit(self, levels: Floats) -> Bools:
        """[machines, cards, cells]: which cells fire. A dead cell never does, and a stuck one always."""
        return ((levels >= self.threshold) | self.stuck[:, None]) & ~self.dead[:, None]


def exact_levels(light: Light) -> Floats:
    """The levels of flawless cells, with the rows of each card laid end to end."""
    return light.reshape(*light.shape[:2], -1) / np.float32(FULL_LIGHT)


def _shifted(light: Light, shifts: Ints) -> Light:
    """Each of the pictures `light` moved by its `shifts`, with darkness beyond its edges."""
    whole, part = np.divmod(shifts, _SUBCELLS)
    count, side, margin = len(light), light.shape[-1], int(np.abs(whole).max()) + 1
    # Rows are laid end to end, since numpy is slow over short ones.
    width = side + 2 * margin
    padded = np.zeros((count, width + 1, width), np.uint8)
    padded[:, margin : margin + side, margin : margin + side] = light
    windows = sliding_window_view(padded.reshape(count, -1), (side + 1) * width + 1, axis=1)
    moved = windows[np.arange(count), (margin + whole) @ (width, 1)].astype(np.uint16)
    down, right = (part[:, axis, None].astype(np.uint16) for axis in (0, 1))
    moved = moved[:, :-width] * (_SUBCELLS - down) + moved[:, width:] * down
    moved = moved[:, :-1] * (_SUBCELLS - right) + moved[:, 1:] * right
    moved += _SUBCELLS**2 // 2
    moved //= _SUBCELLS**2
    shifted: Light = moved.astype(np.uint8).reshape(count, side, width)[..., :side]
    return shifted
