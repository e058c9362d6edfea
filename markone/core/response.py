"""The R-units, and the code by which their states name a label."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from markone.core import streams
from markone.core.arrays import Ints, Seeds
from markone.core.streams import Stream

Coding = Literal["binary", "one-each"]
NO_ANSWER = -1
_MOST_TABULATED_UNITS = 12


@dataclass(frozen=True)
class RUnits:
    """A state is +1 (the unit reads 1), -1 (it reads 0) or 0 (undecided)."""

    dead_zone_ticks: int
    noise_ticks: float
    wiper_noise_ticks: float
    offset_ticks: Ints
    """[machines, R-units]"""
    gain: float = 1
    rail_ticks: int | None = None
    """The most that the summing amplifier can give, either way."""

    @property
    def noisy(self) -> bool:
        return bool(self.noise_ticks or self.wiper_noise_ticks)

    def disturbance(self, active_counts: Callable[[], Ints], seeds: Seeds, showings: Ints) -> Ints:
        """[machines, cards or 1, R-units]: what offset and noise add to each sum, in ticks.

        The noise is the amplifier's, and that of the active wipers added in quadrature. `active_counts` gives their
        number [machines, cards, R-units], and is called only if there is noise.
        """
        offsets, count = self.offset_ticks[:, None], self.offset_ticks.shape[1]
        if not self.noisy:
            return offsets
        wipers = streams.normal(seeds, Stream.WIPER_NOISE, showings, count) * np.sqrt(active_counts())
        amplifier = streams.normal(seeds, Stream.RESPONSE_NOISE, showings, count).astype(np.float64)
        noise: Ints = np.rint(wipers * (self.wiper_noise_ticks * self.gain) + amplifier * self.noise_ticks)
        return offsets + noise.astype(np.int64)

    def amplified(self, total_ticks: Ints, disturbance: Ints) -> Ints:
        """The summing amplifier's output. Offset and noise are as they appear there."""
        if self.gain != 1:
            total_ticks = np.rint(total_ticks * self.gain).astype(np.int64)
        output = total_ticks + disturbance
        return output if self.rail_ticks is None else output.clip(-self.rail_ticks, self.rail_ticks)

    def states(self, sums_ticks: Ints) -> Ints:
        return (sums_ticks > self.dead_zone_ticks).view(np.int8) - (sums_ticks < -self.dead_zone_ticks).view(np.int8)


@dataclass(frozen=True)
class Code:
    """Labels, by their index, as states of the R-units. In binary the first R-unit is the lowest bit."""

    coding: Coding
    labels: int
    words: tuple[str, ...] | None = None
    """A code of one's own, in place of `coding`: for each label, a 1 or 0 for each R-unit from the first."""

    @property
    def r_units(self) -> int:
        if self.words:
            return len(self.words[0])
        return max(1, (self.labels - 1).bit_length()) if self.coding == "binary" else self.labels

    @cached_property
    def _words(self) -> Ints:
        if self.words:
            return np.array([int(word[::-1], 2) for word in self.words], np.int64)
        numbers = np.arange(self.labels, dtype=np.int64)
        return numbers if self.coding == "binary" else 1 << numbers

    @cached_property
    def _sorted(self) -> Ints:
        return np.argsort(self._words)

    @cached_property
    def _bits(self) -> Ints:
        return 1 << np.arange(self.r_units, dtype=np.int64)

    @cached_property
    def states(self) -> Ints:
        """[labels, R-units]"""
        return np.where(self._words[:, None] & self._bits, 1, -1).astype(np.int8)

    def decode(self, states: Ints) -> Ints:
        """The label that [..., R-units] names; `NO_ANSWER` if a unit is undecided or the code is unused."""
        word, decided = np.zeros(states.shape[:-1], np.int64), np.ones(states.shape[:-1], bool)
        for unit, bit in enumerate(self._bits):  # numpy is slow along so short an axis.
            word += (states[..., unit] > 0) * bit
            decided &= states[..., unit] != 0
        if self.r_units <= _MOST_TABULATED_UNITS:
            return np.where(decided, self._table.take(word), NO_ANSWER)
        return np.where(decided, self._look_up(word), NO_ANSWER)

    def _look_up(self, word: Ints) -> Ints:
        label = self._sorted[np.minimum(self._words.searchsorted(word, sorter=self._sorted), self.labels - 1)]
        return np.where(self._words[label] == word, label, NO_ANSWER)

    @cached_property
    def _table(self) -> Ints:
        return self._look_up(np.arange(1 << self.r_units))

    def decode_one(self, states: Ints) -> int:
        """The same for one machine's [1, R-units], which plain integers do several times faster."""
        units = states[0].tolist()
        word = sum(1 << place for place, state in enumerate(units) if state > 0)
        return self._label_of.get(word, NO_ANSWER) if all(units) else NO_ANSWER

    @cached_property
    def _label_of(self) -> dict[int, int]:
        return {word: label for label, word in enumerate(self._words.tolist())}
