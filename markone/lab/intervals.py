"""Estimates over machines, with 95% intervals."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from markone.core.arrays import Floats

_Z = 1.959963984540054


def mean_interval(samples: ArrayLike, least: float = -np.inf, most: float = np.inf) -> tuple[Floats, Floats, Floats]:
    """(mean, low, high) over the first axis, by Student's t, within the possible values. One sample has no width."""
    values = np.asarray(samples, float)
    mean, count = values.mean(axis=0), len(values)
    if count == 1:
        return mean, mean, mean
    half = stdtrit(count - 1, 0.975) * values.std(axis=0, ddof=1) / np.sqrt(count)
    return mean, np.clip(mean - half, least, mean), np.clip(mean + half, mean, most)


def share_interval(successes: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """(share, low, high) of booleans over the first axis, by Wilson's method, which holds at none and at all."""
    values = np.asarray(successes, bool)
    share, weight = values.mean(axis=0), _Z**2 / len(values)
    middle = (share + weight / 2) / (1 + weight)
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return share, np.clip(middle - half, 0, share), np.clip(middle + half, share, 1)
