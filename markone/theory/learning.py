"""The chance of preferring the right response to one rival: Equations 4 to 11 of Rosenblatt 1958.

Each is P = [1 - (1 - Pa)^Ne] Phi(Z), after forced training. `stimuli` is the paper's n, the stimuli learned for each
response, and `effective_units` its Ne, the A-units of a source set that the rival set lacks. There is no function for
the beta system: Equation 8 misses its own figure, and no repair is known.
"""

from math import inf, sqrt
from statistics import NormalDist


def recall_by_sum(pa: float, effective_units: float, stimuli: float) -> float:
    """Pr of an alpha system that compares sums (Figures 7 and 9): Equation 5 as the figures were drawn."""
    return _chance(pa, effective_units, sqrt((1 - pa) * effective_units / (2 * pa)) / stimuli)


def recall_by_mean(pa: float, effective_units: float, stimuli: float) -> float:
    """Pr of an alpha system that compares means (Figures 8 and 9): Equation 6 as the figures were drawn."""
    return _chance(pa, effective_units, sqrt((1 - pa) * effective_units / (2 * stimuli)))


def recall_gamma(pa: float, units: int, share: float, responses: int, stimuli: float) -> float:
    """Pr of a gamma system in which each of `units` A-units feeds `share` of the responses (Figure 10)."""
    effective_units = share * (1 - share) * units
    return _chance(pa, effective_units, sqrt((1 - pa) * effective_units / (2 * share * responses * stimuli)))


def recall_alpha_uneven(pa: float, units: int, share: float, responses: int, stimuli: float, spread: float) -> float:
    """Pr of an alpha system whose n varies between responses, with `spread` as sd / mean (Figure 10)."""
    c3 = 2 * pa**2 * spread**2 * ((share * responses - 1) ** 2 / (responses - 2) + 1)
    c4 = 2 * (1 - pa) * responses / ((1 - share) * units)
    return _chance(pa, share * (1 - share) * units, (1 - pa) / sqrt(c3 * stimuli**2 + c4 * stimuli))


def two_classes(
    pa: float,
    effective_units: float,
    stimuli: float,
    *,
    pc_within: float,
    pc_between: float,
    sd_within: float,
    sd_between: float,
    recall: bool,
) -> float:
    """Pr for a learned stimulus if `recall`, else Pg for a new one, with two classes of like stimuli (Figure 11).

    `pc_within` and `pc_between` are the paper's Pc11 and Pc12, and the two `sd` its sj11 and sj12: how much those
    differ from one A-unit to another. `stimuli` may be infinite, for the limit that Pr and Pg share.
    """
    variance = sd_within**2 + sd_between**2
    c1 = pc_within - pc_between
    c2 = 1 - pc_within if recall else 0.0
    c3 = variance * (1 / pa - 1) / (effective_units - 1)
    c4 = (pc_within - pc_within**2 + pc_between - pc_between**2 - variance) / (pa * effective_units)
    noise = sqrt(c3 + c4 / stimuli)
    return _chance(pa, effective_units, (c1 + c2 / stimuli) / noise if noise else inf)


def _chance(pa: float, effective_units: float, z: float) -> float:
    some_unit_fires: float = 1 - (1 - pa) ** effective_units
    return some_unit_fires * NormalDist().cdf(z)
