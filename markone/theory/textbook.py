"""The textbook perceptron: one layer on raw inputs, with a bias, starting from zero."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markone.errors import InputError

Convention = Literal["signed", "threshold", "step"]
"""signed: a mistake when t (w.x + b) <= 0. threshold: 1 when w.x - b > 0. step: 1 when w.x + b >= 0."""

_TIE = 1e-12
"""A sum this small, relative to its terms, is rounding error and counts as zero."""
_LOOK_AHEAD = 32
_SUMS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Plane:
    """Weights and bias as the convention writes them."""

    weights: tuple[float, ...]
    bias: float
    convention: Convention = "signed"

    @property
    def offset(self) -> float:
        """The c of the boundary w.x + c = 0, whatever the convention. The positive side is above zero."""
        return 0.0 - self.bias if self.convention == "threshold" else self.bias

    def sums(self, points: ArrayLike) -> NDArray[np.float64]:
        """w.x + c for each of `points` [points, inputs]."""
        inputs = extended(points)
        return _sums(inputs, _tie_limits(inputs), np.array([*self.weights, self.offset]))

    def outputs(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Which points are called positive. Only `step` calls a point on the boundary so."""
        return self.sums(points) >= 0 if self.convention == "step" else self.sums(points) > 0

    def mistaken(self, points: ArrayLike, positive: ArrayLike) -> NDArray[np.bool_]:
        """Which points the convention would correct."""
        return _mistaken(self.sums(points), np.asarray(positive, bool), self.convention)


@dataclass(frozen=True)
class Step:
    """What one example did."""

    index: int
    mistake: bool
    before: Plane
    after: Plane


class Perceptron:
    """Learns a plane from points, which it takes in their order, pass after pass.

    Args:
        points: [points, inputs]
        positive: Which points are of class 1.
        convention: What counts as a mistake, and the sign of the bias.
        eta: The learning rate. From a zero start it only scales the weights, so it is applied last and its rounding
            cannot break a tie.
        pocket: Keep in `best` the first weights seen that get the fewest points wrong.

    Raises:
        InputError: There are no points, the labels do not match them, or `eta` is out of range.
    """

    def __init__(
        self,
        points: ArrayLike,
        positive: ArrayLike,
        convention: Convention = "signed",
        eta: float = 1.0,
        *,
        pocket: bool = False,
    ) -> None:
        if not 1e-50 <= eta <= 1e50:
            raise InputError(f"eta must be above 0 (from 1e-50 to 1e50), not {eta:g}")
        self._points, self._positive = extended(points), np.asarray(positive, bool)
        if not len(self._points) or self._positive.shape != self._points.shape[:1]:
            raise InputError("a perceptron needs at least one point, and one label for each")
        self.convention, self.eta, self.pocket = convention, eta, pocket
        self.next_index = 0
        self.mistakes = 0
        self.errors_per_pass: list[int] = []
        """The mistakes of each finished pass."""
        self._mistakes_before_pass = 0
        self._vector = np.zeros(self._points.shape[1])
        self._tie_limits = _tie_limits(self._points)
        self._pocketed, self._pocketed_errors = self._vector, len(self._points) + 1
        self._unjudged = [self._vector]
        """The weights that the pocket has yet to look at."""

    def __repr__(self) -> str:
        return f"<Perceptron: {len(self.errors_per_pass):,} passes, {self.mistakes:,} mistakes>"

    @property
    def plane(self) -> Plane:
        """The current weights."""
        return self._plane(self._vector)

    @property
    def best(self) -> Plane:
        """The result: the pocket's weights if there is a pocket, otherwise the current ones."""
        if not self.pocket:
            return self.plane
        self._fill_pocket()
        return self._plane(self._pocketed)

    @property
    def converged(self) -> bool:
        """Whether a whole pass has gone by without a mistake."""
        return self.errors_per_pass[-1:] == [0]

    def step(self) -> Step:
        """Take the next example."""
        index, before, mistakes = self.next_index, self.plane, self.mistakes
        self._take(1)
        return Step(index, self.mistakes > mistakes, before, self.plane)

    def finish_pass(self) -> int:
        """Take the rest of this pass, and return the mistakes of the whole of it."""
        self._take(_LOOK_AHEAD)
        while self.next_index:
            self._take(_LOOK_AHEAD)
        return self.errors_per_pass[-1]

    def run(self, passes: int) -> "Perceptron":
        """Go on until a pass is clean or `passes` are finished in all."""
        while not self.converged and len(self.errors_per_pass) < passes:
            self.finish_pass()
        return self

    def _take(self, most: int) -> None:
        """Take up to `most` examples, ending with the first mistake or with the pass."""
        wrong = self._wrong(slice(self.next_index, self.next_index + most), self._vector)
        first = int(wrong.argmax())
        if wrong[first]:
            self._correct(self.next_index + first)
        self.next_index += first + 1 if wrong[first] else len(wrong)
        if self.next_index == len(self._points):
            self.errors_per_pass.append(self.mistakes - self._mistakes_before_pass)
            self.next_index, self._mistakes_before_pass = 0, self.mistakes

    def _correct(self, index: int) -> None:
        change = self._points[index] if self._positive[index] else -self._points[index]
        total = self._vector + change
        self._vector = np.where(abs(total) <= _TIE * abs(change), 0.0, total)
        self.mistakes += 1
        if self.pocket:
            self._unjudged.append(self._vector)
            if len(self._unjudged) * max(self._points.shape) >= _SUMS_AT_ONCE:
                self._fill_pocket()

    def _fill_pocket(self) -> None:
        """Judge many weights at once, which is several times as fast as judging each in turn."""
        if vectors := self._unjudged:
            errors, self._unjudged = self._wrong(slice(None), np.array(vectors)).sum(axis=1), []
            if errors.min() < self._pocketed_errors:
                self._pocketed, self._pocketed_errors = vectors[errors.argmin()], errors.min()

    def _wrong(self, rows: slice, vectors: NDArray[np.float64]) -> NDArray[np.bool_]:
        sums = _sums(self._points[rows], self._tie_limits[rows], vectors)
        return _mistaken(sums, self._positive[rows], self.convention)

    def _plane(self, vector: NDArray[np.float64]) -> Plane:
        *weights, offset = (float(f"{self.eta * value:.13g}") for value in vector.tolist())
        return Plane(tuple(weights), 0.0 - offset if self.convention == "threshold" else offset, self.convention)


def extended(points: ArrayLike) -> NDArray[np.float64]:
    """`points` with the constant input 1 on which the bias is a weight."""
    inputs = np.asarray(points, np.float64)
    return np.column_stack([inputs, np.ones(len(inputs))])


def _tie_limits(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """[points]: a sum above this, for weights of length 1, is surely no tie."""
    return np.asarray(2 * _TIE * np.sqrt(np.vecdot(points, points)))


def _sums(
    points: NDArray[np.float64], tie_limits: NDArray[np.float64], vectors: NDArray[np.float64]
) -> NDArray[np.float64]:
    """[..., points] for `vectors` [..., inputs], with the ties made exactly zero."""
    sums: NDArray[np.float64] = vectors @ points.T
    if np.count_nonzero(abs(sums) <= tie_limits * math.sqrt(np.vdot(vectors, vectors))):
        sums[abs(sums) <= _TIE * (abs(vectors) @ abs(points).T)] = 0
    return sums


def _mistaken(sums: NDArray[np.float64], positive: NDArray[np.bool_], convention: Convention) -> NDArray[np.bool_]:
    if convention == "signed":
        return np.where(positive, sums <= 0, sums >= 0)
    wrong: NDArray[np.bool_] = (sums >= 0 if convention == "step" else sums > 0) != positive
    return wrong
