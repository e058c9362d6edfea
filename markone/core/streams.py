"""Random numbers that are a pure function of (seed, stream, index).

A draw has no state, so it is the same alone or in a batch, before or after saving, and under every numpy. The mixing
function is SplitMix64's, in integer arithmetic. Each draw's shape is [machines, *index's shape, count].
"""

from enum import IntEnum
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from markone.core.arrays import Bools, Floats, Ints, Seeds

MAX_SEED = 2**64 - 1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Stream(IntEnum):
    """What a draw is for. Stored machines depend on these numbers: add to them, and change none."""

    WIRING = 1
    REWIRING = 2
    CARD_ORDER = 3
    CARDS = 4
    FIELD_CENTRES = 5
    LOCAL_WIRING = 6
    # Fixed spread between parts.
    CELL_SENSITIVITY = 10
    LIGHTING = 11
    RELAY_THRESHOLD = 12
    MOTOR_SPEED = 13
    RESPONSE_OFFSET = 14
    FAULTS = 15
    # Fresh noise, indexed by the number of the showing, lesson or zeroing.
    CELL_NOISE = 20
    PLACEMENT = 21
    WIPER_NOISE = 22
    RESPONSE_NOISE = 23
    WRONG_LABEL = 24
    ZEROING = 25
    STEP_NOISE = 26


def member_seeds(seed: int, first: int, count: int) -> Seeds:
    """The seeds of machines `first`, `first + 1`, ... of an ensemble. Machine 0 has the ensemble's own seed."""
    return np.uint64(seed) + (np.arange(first, first + count, dtype=np.uint64) << np.uint64(32))


def integers(seeds: Seeds, stream: Stream, index: int | Ints, count: int, bound: int) -> Ints:
    """Whole numbers from 0 up to, but not including, `bound`."""
    drawn: Ints = _words(seeds, stream, index, (count + 1) // 2).view("<u4")[..., :count] * np.int64(bound)
    drawn >>= 32
    return drawn


def uniform(seeds: Seeds, stream: Stream, index: int | Ints, count: int) -> Floats:
    """Numbers in [0, 1)."""
    return (_words(seeds, stream, index, count) >> np.uint64(11)) * 2.0**-53


def normal(seeds: Seeds, stream: Stream, index: int | Ints, count: int) -> Floats:
    """Standard normal numbers, from 65,536 equally likely quantiles."""
    ranks = _words(seeds, stream, index, (count + 3) // 4).view("<u2")[..., :count]
    return _quantiles().take(ranks, mode="wrap")  # No rank is out of range, and this mode is the fastest.


def permutation(seeds: Seeds, stream: Stream, index: int | Ints, count: int) -> Ints:
    """The numbers below `count` in random order."""
    return np.argsort(_words(seeds, stream, index, count))  # No two words of a draw are equal.


def first_in_order(seeds: Seeds, stream: Stream, index: int, count: int, chosen: int, *, last: bool = False) -> Bools:
    """Which numbers are among the first `chosen` of that `permutation`, or among its last."""
    words = ~_words(seeds, stream, index, count) if last else _words(seeds, stream, index, count)
    if chosen >= count:
        return np.ones(words.shape, bool)
    return words < np.partition(words, chosen)[:, chosen, None]


def random_state(seed: int, stream: Stream, index: int = 0) -> np.random.RandomState:
    """numpy's frozen generator, for draws made once and in order, such as a set of cards."""
    return np.random.RandomState(_words(np.array([seed], np.uint64), stream, index, 2)[0].view("<u4"))


def _words(seeds: Seeds, stream: Stream, index: int | Ints, count: int) -> NDArray[np.uint64]:
    place = np.asarray(index).astype(np.uint64)[None, ..., None]
    key = _mix(_mix(seeds + _GOLDEN) + np.uint64(stream)).reshape((-1,) + (1,) * (place.ndim - 1))
    words = _mix(_mix(key + place * _GOLDEN) + np.arange(1, count + 1, dtype=np.uint64) * _GOLDEN)
    return words.astype("<u8", copy=False)


def _mix(word: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Scramble in place, one to one."""
    word ^= word >> np.uint64(30)
    word *= np.uint64(0xBF58476D1CE4E5B9)
    word ^= word >> np.uint64(27)
    word *= np.uint64(0x94D049BB133111EB)
    word ^= word >> np.uint64(31)
    return word


@cache
def _quantiles() -> Floats:
    # Rounded, so that the last digit of a platform's logarithm cannot show.
    quantile = NormalDist().inv_cdf
    return (np.rint([4096 * quantile((rank + 0.5) / 65536) for rank in range(65536)]) / 4096).astype(np.float32)
