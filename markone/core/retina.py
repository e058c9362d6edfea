"""The S-units: photocells that fire when enough light falls on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from markone.core import streams
from markone.core.arrays import Bools, Floats, Ints, Seeds
from markone.core.streams import Stream

FULL_LIGHT = 255
_SUBCELLS = 16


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

    def place(self, light: NDArray[np.uint8], seeds: Seeds, showings: Ints) -> NDArray[np.uint8]:
        """`light` [1 or machines, cards, side, side] as it falls when each card stands a little off its mark."""
        if not self.placement_error_cells:
            return light
        error = streams.normal(seeds, Stream.PLACEMENT, showings, 2) * (self.placement_error_cells * _SUBCELLS)
        whole, part = np.divmod(np.rint(error).astype(np.int64), _SUBCELLS)
        side, margin = light.shape[-1], int(np.abs(whole).max()) + 1
        # Rows are laid end to end, since numpy is slow over short ones.
        width = side + 2 * margin
        padded = np.zeros((*light.shape[:2], width + 1, width), np.uint8)
        padded[..., margin : margin + side, margin : margin + side] = light
        windows = sliding_window_view(padded.reshape(*light.shape[:2], -1), (side + 1) * width + 1, axis=2)
        machine, card = np.arange(len(light))[:, None], np.arange(light.shape[1])
        moved = windows[machine, card, (margin + whole) @ (width, 1)].astype(np.uint16)
        down, right = (part[..., axis, None].astype(np.uint16) for axis in (0, 1))
        moved = moved[..., :-width] * (_SUBCELLS - down) + moved[..., width:] * down
        moved = moved[..., :-1] * (_SUBCELLS - right) + moved[..., 1:] * right
        moved += _SUBCELLS**2 // 2
        moved //= _SUBCELLS**2
        placed: NDArray[np.uint8] = moved.astype(np.uint8).reshape(*moved.shape[:2], side, width)[..., :side]
        return placed

    def levels(self, light: NDArray[np.uint8], seeds: Seeds, showings: Ints) -> Floats:
        """[machines, cards, cells]: where each cell's output settles."""
        levels: Floats = exact_levels(light) * self.gain[:, None]
        if self.noise:
            levels += streams.normal(seeds, Stream.CELL_NOISE, showings, levels.shape[-1]) * np.float32(self.noise)
        return levels

    def lit(self, levels: Floats) -> Bools:
        """[machines, cards, cells]: which cells fire. A dead cell never does, and a stuck one always."""
        return ((levels >= self.threshold) | self.stuck[:, None]) & ~self.dead[:, None]


def exact_levels(light: NDArray[np.uint8]) -> Floats:
    """The levels of flawless cells, with the rows of each card laid end to end."""
    return light.reshape(*light.shape[:2], -1) / np.float32(FULL_LIGHT)
