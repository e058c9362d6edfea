"""Whether a plane separates two classes, by what margin, and the most mistakes that learning it can take."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markone.errors import InputError
from markone.theory.textbook import Plane, extended


@dataclass(frozen=True)
class Separation:
    """The terms of the convergence theorem (Block, Novikoff). With a bias, on inputs extended by a constant 1."""

    plane: Plane
    """The separating plane of widest margin, scaled so that its weights and bias have length 1."""
    margin: float
    """gamma: the least distance of a point from that plane."""
    radius: float
    """R: the length of the longest point."""

    @property
    def mistake_bound(self) -> float:
        """(R / gamma)^2. It holds for any order, eta and convention, given weights that have no stops."""
        return float(f"{(self.radius / self.margin) ** 2:.12g}")


def separate(points: ArrayLike, positive: ArrayLike, *, bias: bool = True) -> Separation | None:
    """Find the plane that separates two classes of points most widely.

    The margin is measured on the plane that is returned, so the bound holds even where rounding keeps that plane from
    being the very best.

    Args:
        points: [points, inputs]
        positive: Which points are of class 1.
        bias: If False, the plane must pass through the origin.

    Returns:
        The separation, or None if a linear program finds that there is none.

    Raises:
        InputError: The points are scaled so badly that neither answer can be trusted.
    """
    inputs = extended(points) if bias else np.asarray(points, np.float64)
    signs = np.where(np.asarray(positive, bool), 1.0, -1.0)[:, None]
    signed = inputs * signs
    best = _widest_plane(signed)
    if best is None and (best := _any_plane(inputs, signs, bias)) is None:
        return None
    best /= np.linalg.norm(best)
    margin = float((signed @ best).min())
    if margin <= 0:
        raise InputError("the points lie too close together, for their size, to measure a margin; rescale them")
    weights = best.tolist()
    plane = Plane(tuple(weights[:-1]), weights[-1]) if bias else Plane(tuple(weights), 0.0)
    return Separation(plane, margin, float(np.linalg.norm(inputs, axis=1).max()))


def _any_plane(inputs: NDArray[np.float64], signs: NDArray[np.float64], bias: bool) -> NDArray[np.float64] | None:
    """Maximise the least of t v.x over a box of v, on inputs brought to one scale so that units do not matter."""
    from scipy.optimize import linprog

    centre = np.zeros(inputs.shape[1])
    if bias:
        centre[:-1] = np.median(inputs[:, :-1], axis=0)
    scale = abs(inputs - centre).max(axis=0)
    scale[scale == 0] = 1
    signed = (inputs - centre) / scale * signs
    count, width = signed.shape
    solution = linprog(
        np.append(np.zeros(width), -1.0),
        A_ub=np.column_stack([-signed, np.ones(count)]),
        b_ub=np.zeros(count),
        bounds=[(-1e6, 1e6)] * width + [(0, None)],
    )
    if solution.x is None:
        raise InputError(f"the linear program could not tell whether the points are separable: {solution.message}")
    vector = np.array(solution.x[:-1])
    if (signed @ vector <= 1e-13 * (abs(signed) @ abs(vector))).any():
        return None
    vector /= scale
    vector[-1] -= vector @ centre
    return vector


def _widest_plane(signed: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """The shortest v with every t v.x >= 1, if non-negative least squares can find its support vectors."""
    from scipy.optimize import nnls

    with suppress(RuntimeError):
        system = np.vstack([signed.T / (abs(signed).max() or 1), np.ones(len(signed))])
        shares, _ = nnls(system, np.append(np.zeros(signed.shape[1]), 1.0))
        support = signed[shares > 0]
        vector = np.linalg.lstsq(support, np.ones(len(support)))[0].astype(np.float64)
        if (signed @ vector).min() > 0.999 and (abs(signed) @ abs(vector)).max() < 1e12:
            return vector
    return None
