"""Whether a plane separates two classes, by what margin, and the most mistakes that learning it can take."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markone.errors import InputError
from markone.theory.textbook import Plane, extended

Floats = NDArray[np.float64]

_ROUNDING = 2e-15
"""Of an input's range. It is far below the smallest margin that the linear program can find."""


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
        The separation, or None if there is none.

    Raises:
        InputError: The points are scaled so badly that neither answer can be trusted.
    """
    inputs = extended(points) if bias else np.asarray(points, np.float64)
    signs = np.where(np.asarray(positive, bool), 1.0, -1.0)[:, None]
    if (best := _best_plane(inputs, signs, bias)) is None:
        return None
    best /= np.linalg.norm(best)
    margin = float((inputs * signs @ best).min())
    if margin <= 0:
        raise InputError("the points lie too close together, for their size, to measure a margin; rescale them")
    weights = best.tolist()
    plane = Plane(tuple(weights[:-1]), weights[-1]) if bias else Plane(tuple(weights), 0.0)
    return Separation(plane, margin, float(np.linalg.norm(inputs, axis=1).max()))


def _best_plane(inputs: Floats, signs: Floats, bias: bool) -> Floats | None:
    """The widest plane; or any, where rounding hides that one; or None if there is none."""
    # Whether there is a plane is decided on inputs brought to one scale, so that units do not matter.
    centre = np.zeros(inputs.shape[1])
    if bias:
        centre[:-1] = np.median(inputs[:, :-1], axis=0)
    scale = abs(inputs - centre).max(axis=0)
    scale[scale == 0] = 1
    signed, scaled = inputs * signs, (inputs - centre) / scale * signs

    shares = _nearest_to_origin(signed)
    if _cancel(shares, scaled):
        return None
    if (vector := _widest_plane(signed, shares > 0)) is not None:
        return vector
    if _cancel(_nearest_to_origin(scaled), scaled) or (vector := _any_plane(scaled)) is None:
        return None
    vector /= scale
    vector[-1] -= vector @ centre
    return vector


def _nearest_to_origin(signed: Floats) -> Floats:
    """Each point's share in the place of their convex hull that is nearest the origin. All are 0 if that fails."""
    from scipy.optimize import nnls

    system = np.vstack([signed.T / (abs(signed).max() or 1), np.ones(len(signed))])
    try:
        return np.asarray(nnls(system, np.append(np.zeros(signed.shape[1]), 1.0))[0])
    except RuntimeError:
        return np.zeros(len(signed))


def _cancel(shares: Floats, scaled: Floats) -> bool:
    """Whether these shares of the points t x add up to zero. If so, no v can make every t v.x positive (Gordan)."""
    return bool(abs(shares @ scaled).max() < _ROUNDING * shares.sum())


def _widest_plane(signed: Floats, support: NDArray[np.bool_]) -> Floats | None:
    """The shortest v with every t v.x >= 1, if these are its support vectors."""
    vector = np.linalg.lstsq(signed[support], np.ones(support.sum()))[0].astype(np.float64)
    return vector if (signed @ vector).min() > 0.999 and (abs(signed) @ abs(vector)).max() < 1e12 else None


def _any_plane(scaled: Floats) -> Floats | None:
    """Maximise the least of t v.x over a box of v."""
    from scipy.optimize import linprog

    count, width = scaled.shape
    solution = linprog(
        np.append(np.zeros(width), -1.0),
        A_ub=np.column_stack([-scaled, np.ones(count)]),
        b_ub=np.zeros(count),
        bounds=[(-1e6, 1e6)] * width + [(0, None)],
    )
    if solution.x is None:
        raise InputError(f"the linear program could not tell whether the points are separable: {solution.message}")
    vector = np.array(solution.x[:-1])
    return None if (scaled @ vector <= 1e-13 * (abs(scaled) @ abs(vector))).any() else vector
