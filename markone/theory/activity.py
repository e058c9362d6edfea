"""How often a randomly wired A-unit fires: Equations 1 to 3 of Rosenblatt 1958, pp. 392-394.

The retina is infinite, so each wire is lit independently. A unit fires when excitation less inhibition reaches its
threshold. The sums run over all such cases; the limits printed in Equations 1 and 2 do not, which we infer to be a
misprint.
"""

import numpy as np
from numpy.typing import NDArray

from markone.errors import InputError

MAX_INPUTS = 1000
"""Of either sign, to one A-unit."""


def pa(lit: float, excitatory: int, inhibitory: int, threshold: int) -> float:
    """Pa: the chance that an A-unit fires when the share `lit` of the retina (the paper's R) is lit.

    Args:
        lit: From 0 to 1.
        excitatory: The unit's excitatory wires, the paper's x.
        inhibitory: Its inhibitory wires, the paper's y.
        threshold: The excess of excitation at which it fires, the paper's theta.

    Raises:
        InputError: A share or a number of wires is out of range.
    """
    _check(lit, excitatory, inhibitory)
    joint = np.outer(_binomials(excitatory, lit)[-1], _binomials(inhibitory, lit)[-1])
    excess = np.subtract.outer(np.arange(excitatory + 1), np.arange(inhibitory + 1))
    return min(1.0, float(joint[excess >= _clipped(threshold)].sum()))


def pa_as_printed(lit: float, excitatory: int, inhibitory: int, threshold: int) -> float:
    """Equation 1 as it stands on the page, with its inner sum starting at i = threshold where 0 is meant."""
    _check(lit, excitatory, inhibitory)
    joint = np.outer(_binomials(excitatory, lit)[-1], _binomials(inhibitory, lit)[-1])
    excited, inhibited = np.indices(joint.shape)
    return float(joint[(inhibited >= threshold) & (excited - inhibited >= threshold)].sum())


def pc(lit: float, excitatory: int, inhibitory: int, threshold: int, overlap: float = 0.0) -> float:
    """Pc: the chance that an A-unit which fires for one stimulus fires for another of the same area.

    `overlap` (the paper's C) is the share of either stimulus's lit cells that the other lights too. The other
    arguments are those of `pa`.

    Raises:
        InputError: An argument is out of range, the overlap is impossible, or the unit never fires.
    """
    first = pa(lit, excitatory, inhibitory, threshold)
    if not 0 <= overlap <= 1:
        raise InputError(f"the overlap must be from 0 to 1, not {overlap:g}")
    if overlap < least_overlap(lit) - 1e-12:
        raise InputError(
            f"two stimuli that each light {lit:g} of the retina overlap by at least {least_overlap(lit):.6g}, "
            f"so an overlap of {overlap:g} is impossible"
        )
    if first == 0:
        raise InputError(
            f"Pc is undefined: with {lit:g} of the retina lit, {excitatory} excitatory and {inhibitory} inhibitory "
            f"inputs and a threshold of {threshold}, the A-unit never fires"
        )
    gained = min(1.0, lit * (1 - overlap) / (1 - lit)) if lit < 1 else 0.0
    excited, inhibited = (_lit_wires(wires, lit, overlap, gained) for wires in (excitatory, inhibitory))
    at_least = np.pad(excited[::-1, ::-1].cumsum(0).cumsum(1)[::-1, ::-1], (0, 1))
    needed = np.clip(_clipped(threshold) + np.arange(inhibitory + 1), 0, excitatory + 1)
    return min(1.0, float((inhibited * at_least[np.ix_(needed, needed)]).sum()) / first)


def least_overlap(lit: float) -> float:
    """The least overlap of two stimuli of this area. It is above 0 if each lights more than half of the retina."""
    return 2 - 1 / lit if lit > 0.5 else 0.0


def _check(lit: float, excitatory: int, inhibitory: int) -> None:
    if not 0 <= lit <= 1:
        raise InputError(f"the lit share of the retina must be from 0 to 1, not {lit:g}")
    for kind, count in (("excitatory", excitatory), ("inhibitory", inhibitory)):
        if not 0 <= count <= MAX_INPUTS:
            raise InputError(f"the number of {kind} inputs must be from 0 to {MAX_INPUTS}, not {count}")


def _clipped(threshold: int) -> int:
    return max(-MAX_INPUTS, min(threshold, MAX_INPUTS + 1))


def _binomials(most: int, chance: float) -> list[NDArray[np.float64]]:
    """B(k; m, chance) for each m up to `most`. Pascal's rule is exact wherever a float can be."""
    rows = [np.ones(1)]
    for _ in range(most):
        rows.append(np.convolve(rows[-1], [1 - chance, chance]))
    return rows


def _lit_wires(wires: int, lit: float, kept: float, gained: float) -> NDArray[np.float64]:
    """[j, k]: the chance that j of the wires are lit by the first stimulus and k by the second."""
    first, staying, joining = (_binomials(wires, chance) for chance in (lit, kept, gained))
    return np.array([first[-1][j] * np.convolve(staying[j], joining[wires - j]) for j in range(wires + 1)])
