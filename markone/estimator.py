"""The Mark I as a scikit-learn classifier. It needs the extra `sklearn`."""

import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from markone.cards.deck import Deck, Light
from markone.core.arrays import Floats, slices
from markone.core.retina import FULL_LIGHT
from markone.errors import InputError, missing_extra
from markone.machine.ensemble import Ensemble
from markone.spec.loading import Spec, load_spec

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(missing_extra("sklearn", "MarkIClassifier")) from error

_OUTLIERS = 0.005
"""The share of pixels at either end that does not count toward the range."""
_LEAST_RANGE = 0.1
"""If those pixels leave less than this share of the whole range, they are the figure."""
_PIXELS_AT_ONCE = 1 << 15
"""So few that they stay in the processor's cache."""


class MarkIClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One Mark I, taught by a patient operator.

    X is square grey pictures of any size and range, as [cards, side * side] or [cards, side, side]. Each is scaled to
    the retina as it stands, with no framing. The range of the training pictures, less outliers, runs from dark to lit.

    Args:
        spec: A shipped spec's name, a spec file or a `Spec`.
        settings: Values that override the spec's, by dotted key.
        passes: Times through the training cards.
        figure: "light" if high values are the figure, "dark" if low ones are. "auto" takes the training pictures'
            borders for the ground.
        random_state: The machine's seed, which decides its wiring and the order of cards.

    Attributes:
        classes_: The labels, in the order of their codes.
        machine_: The trained `Machine`, whose labels are the classes as text.
        figure_: "light" or "dark".
        range_: The values that stand for the ground and for the figure.
        errors_per_pass_: The mistakes in each pass.
    """

    def __init__(
        self,
        spec: str | Spec = "mark-i",
        settings: Mapping[str, Any] | None = None,
        passes: int = 10,
        figure: str = "auto",
        random_state: int | None = 1,
    ) -> None:
        self.spec, self.settings, self.passes = spec, settings, passes
        self.figure, self.random_state = figure, random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:  # noqa: N803
        """Teach a new machine.

        Returns:
            This classifier.

        Raises:
            ValueError: The pictures are not square, a parameter is impossible, or there are too many classes.
        """
        rows, y = validate_data(self, _flattened(X), y)
        check_classification_targets(y)
        spec = self.spec if isinstance(self.spec, Spec) else load_spec(self.spec)
        spec = spec.with_settings(self.settings or {})
        self.classes_, answers = np.unique(y, return_inverse=True)
        pictures = _squares(rows)
        self._find_range(pictures)
        deck = Deck(tuple(map(str, self.classes_)), self._light(pictures, spec), answers.astype(np.int64))
        seed = int(np.random.default_rng().integers(2**63)) if self.random_state is None else self.random_state
        ensemble = Ensemble(spec, deck.labels, seed=seed)
        mistakes = ~ensemble.train(deck, self.passes).right.reshape(self.passes, len(deck))
        self.errors_per_pass_, self.machine_ = mistakes.sum(axis=1), ensemble.machine(0)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:  # noqa: N803
        """How strongly the R-units' sums, in volts, favour each class's code: [cards, classes], or [cards] for two."""
        check_is_fitted(self)
        machine, pictures = self.machine_, _squares(validate_data(self, _flattened(X), reset=False))
        cabinet = machine.cabinet
        sums = cabinet.probe_sums(self._light(pictures, machine.spec), machine.positions[None], 0)[0]
        scores: Floats = machine.spec.volts(sums @ cabinet.code.states.T.astype(np.int64))
        return (scores[:, 1] - scores[:, 0]) / 2 if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:  # noqa: N803
        """The machine's response to each picture. Where it has none, the class whose code its sums are nearest."""
        scores = self.decision_function(X)
        predicted: NDArray[Any] = self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]
        return predicted

    def _find_range(self, pictures: Floats) -> None:
        if self.figure not in ("auto", "dark", "light"):
            raise InputError(f"figure must be 'auto', 'dark' or 'light', not {self.figure!r}")
        low, high = np.quantile(pictures, (_OUTLIERS, 1 - _OUTLIERS)).tolist()
        if high - low <= np.ptp(pictures) * _LEAST_RANGE:
            low, high = float(pictures.min()), float(pictures.max())
        border = np.median(np.hstack([pictures[:, 0], pictures[:, -1], pictures[:, :, 0], pictures[:, :, -1]]))
        self.figure_ = self.figure if self.figure != "auto" else "dark" if border > (low + high) / 2 else "light"
        self.range_ = (high, low) if self.figure_ == "dark" else (low, high)

    def _light(self, pictures: Floats, spec: Spec) -> Light:
        (ground, figure), side = self.range_, pictures.shape[1]
        # Resampling is linear, so Pillow's weights for one axis serve every picture at once.
        identity = Image.fromarray(np.eye(side, dtype=np.float32))
        weights = np.asarray(identity.resize((side, spec.retina.side), Image.Resampling.BILINEAR))
        light = np.empty((len(pictures), spec.retina.side, spec.retina.side), np.uint8)
        for cards in slices(len(pictures), max(1, _PIXELS_AT_ONCE // side**2)):
            shares = (pictures[cards] - ground) / (figure - ground or 1)
            light[cards] = np.rint((weights @ shares @ weights.T).clip(0, 1) * FULL_LIGHT)
        return light

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _flattened(pictures: ArrayLike) -> ArrayLike:
    shape = np.shape(pictures)
    if len(shape) == 3 and shape[1] != shape[2]:
        raise InputError(f"the pictures must be square, not {shape[1]} x {shape[2]}")
    return np.reshape(pictures, (shape[0], -1)) if len(shape) == 3 else pictures


def _squares(rows: NDArray[Any]) -> Floats:
    side = math.isqrt(rows.shape[1])
    if side**2 != rows.shape[1]:
        raise InputError(f"each row must be a square picture, and {rows.shape[1]} values make none")
    return rows.reshape(-1, side, side).astype(np.float64, copy=False)
