"""Which constants the record constrains: how the draws that fit differ from all that were drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from markone.core.arrays import Bools, Floats

LEVEL = 0.05
LEAST_FITS = 10
PINNED_WIDTH = 0.5
_SHUFFLES = 1999
_CUTS = np.arange(1, 10) / 10

Verdict = Literal["pinned down", "leans high", "leans low", "not constrained", "too few fits"]


@dataclass(frozen=True)
class Constraint:
    key: str
    gap: float
    """The greatest gap, in standard errors, between the shares of fits and of all draws up to one of the deciles."""
    p: float
    """How often a chance selection of as many draws shows so great a gap in any of the constants."""
    drawn: tuple[float, float, float]
    fitting: tuple[float, float, float]
    """The 5th, 50th and 95th percentiles of all draws, and of those that fit."""
    verdict: Verdict


def constraints_of(keys: Sequence[str], values: Floats, fits: Bools) -> list[Constraint]:
    """From `values` [draws, constants], of which at least one fits. The most constrained comes first.

    This is a permutation test of the greatest statistic, so the chance of naming any constant wrongly is at most
    `LEVEL`, however many there are and however few draws fit. A constant so named is pinned down if the middle 90% of
    the fits is at most `PINNED_WIDTH` as wide as that of all draws.
    """
    below = (values[:, None] <= np.quantile(values, _CUTS, axis=0, method="inverted_cdf")).astype(np.float32)
    share, count = below.mean(axis=0), int(fits.sum())
    error = np.sqrt(np.maximum(share * (1 - share) / count * (1 - count / len(fits)), 1e-12))

    def gaps(chosen: Bools) -> Floats:
        signed: Floats = np.round((below[chosen].mean(axis=0) - share) / error, 4)
        return signed

    shuffler = np.random.RandomState(0)
    by_chance = np.array([np.abs(gaps(shuffler.permutation(fits))).max() for _ in range(_SHUFFLES)])
    found = []
    for key, column, signed in zip(keys, values.T, gaps(fits).T, strict=True):
        gap = float(signed[np.abs(signed).argmax()])
        p = (1 + int((by_chance >= abs(gap)).sum())) / (1 + _SHUFFLES)
        drawn, fitting = _percentiles(column), _percentiles(column[fits])
        verdict: Verdict = "leans low" if gap > 0 else "leans high"
        if count < LEAST_FITS:
            verdict = "too few fits"
        elif p > LEVEL:
            verdict = "not constrained"
        elif fitting[2] - fitting[0] <= PINNED_WIDTH * (drawn[2] - drawn[0]):
            verdict = "pinned down"
        found.append(Constraint(key, round(abs(gap), 2), p, drawn, fitting, verdict))
    return sorted(found, key=lambda each: -each.gap)


def _percentiles(values: Floats) -> tuple[float, float, float]:
    low, middle, high = np.quantile(values, (0.05, 0.5, 0.95), method="inverted_cdf").tolist()
    return low, middle, high
