"""Checks of the arguments that callers give to a machine, an operator or an ensemble.

Each returns its argument in the form that the model uses, or raises `InputError`.
"""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL.Image import Image

from markone.cards.card import Card
from markone.cards.deck import Deck, Light
from markone.cards.images import card_from_image
from markone.core.arrays import Floats, Ints
from markone.core.cabinet import FAULTS, Fault
from markone.core.response import Code
from markone.core.retina import FULL_LIGHT
from markone.core.streams import MAX_SEED
from markone.errors import InputError, suggestion
from markone.spec.loading import Spec

_Word = TypeVar("_Word", bound=str)


def spec(given: Spec) -> Spec:
    if not isinstance(given, Spec):
        raise InputError(f"a machine is built from a spec: use markone.load_spec({given!r})")
    return given


def labels(given: Sequence[str]) -> list[str]:
    if not all(isinstance(label, str) for label in given) or len(set(given)) < len(given):
        raise InputError(f"labels must be texts, each given once, not {list(given)!r}")
    return [str(label) for label in given]


def label(given: str | None, known: Sequence[str]) -> str:
    if given is None or given not in known:
        raise InputError(f"the machine has no label {given!r}; {suggestion(str(given), known)}")
    return given


def code(given: Mapping[str, str] | None, of_labels: Sequence[str], of_spec: Spec) -> Code:
    """The spec's code for these labels, or the words given for each."""
    if given is None:
        return Code(of_spec.response.coding, len(of_labels))
    if odd := sorted(set(given) ^ set(of_labels)):
        raise InputError(f"the code must have one word for each label, and {odd[0]!r} is not in both")
    words = tuple(given[each] for each in of_labels)
    if not all(isinstance(word, str) and re.fullmatch("[01]+", word) and len(word) == len(words[0]) for word in words):
        raise InputError('the words of a code must be texts of 1s and 0s, all of one length, such as "0110"')
    if len(set(words)) < len(words):
        raise InputError("two labels have the same word in the code")
    return Code(of_spec.response.coding, len(words), words)


def seed(given: int) -> int:
    if not isinstance(given, int | np.integer) or not 0 <= given <= MAX_SEED:
        raise InputError(f"the seed must be a whole number from 0 to {MAX_SEED}, not {given!r}")
    return int(given)


def count(given: int, name: str, least: int = 0) -> int:
    if not isinstance(given, int | np.integer) or given < least:
        raise InputError(f"{name} must be a whole number from {least}, not {given!r}")
    return int(given)


def choice(given: _Word, known: Sequence[str], name: str) -> _Word:
    if given not in known:
        raise InputError(f"there is no {name} {given!r}; {suggestion(str(given), known)}")
    return given


def fault(given: Fault) -> Fault:
    return choice(given, list(FAULTS), "fault")


def numbers(given: ArrayLike, total: int, name: str) -> Ints:
    """The numbers of some of `total` parts or cards, as a flat array."""
    found = np.array(given).ravel()
    if found.size and (found.dtype.kind not in "iu" or found.min() < 0 or found.max() >= total):
        raise InputError(f"{name} numbers must be whole numbers from 0 to {total - 1}")
    return found.astype(np.int64)


def seconds(given: float) -> float:
    if not 0 <= given < math.inf:
        raise InputError(f"the clock cannot advance by {given!r} seconds")
    return given


def switch(given: bool) -> bool:
    if given not in (0, 1):
        raise InputError(f"an R-unit is forced to True (1) or False (0), not {given!r}")
    return bool(given)


def values(given: ArrayLike, knobs: int, quantity: str = "value in volts") -> Floats:
    """One number, or one for each knob."""
    found = np.array(given).ravel()
    if found.dtype.kind not in "iuf" or not np.isfinite(found).all() or found.size not in (1, knobs):
        raise InputError(f"give one finite {quantity}, or one for each of the {knobs} knobs")
    return found.astype(float)


def light(given: ArrayLike, of_spec: Spec, *, stacked: bool = False) -> Light:
    """A copy of the light on each cell of one card or, if `stacked`, of several."""
    found, side = np.array(given), of_spec.retina.side
    if found.shape[stacked:] != (side, side):
        raise InputError(f"light must be an array of {'cards x ' if stacked else ''}{side} x {side}, not {found.shape}")
    if found.dtype == np.uint8:
        return found
    if found.dtype.kind not in "iuf" or not np.isin(found, np.arange(FULL_LIGHT + 1)).all():
        raise InputError(f"light must be whole numbers from 0 (dark) to {FULL_LIGHT}; give booleans to `show`")
    return found.astype(np.uint8)


def picture(given: Card | Image | ArrayLike, of_spec: Spec) -> Card | NDArray[Any]:
    """A card for the camera; or an array of the retina's size, which is booleans for switches and otherwise light."""
    if isinstance(given, Card):
        return given
    if isinstance(given, Image):
        return card_from_image(given)
    found, side = np.asarray(given), of_spec.retina.side
    switches = found.dtype == bool or (found.dtype.kind in "iuf" and np.isin(found, (0, 1)).all())
    if found.shape == (side, side) and (switches or found.dtype == np.uint8):
        return found.astype(bool) if switches else found
    if found.dtype == np.uint8 and found.ndim > 1 and not (switches and found.any()):
        return card_from_image(found)
    kind = f"{found.dtype} {found.shape}" if found.ndim else type(given).__name__
    raise InputError(
        f"the machine takes a card from load_card, a Pillow image, 8-bit pixels or {side} x {side} booleans, not {kind}"
    )


def deck(given: Deck, of_spec: Spec, known_labels: Sequence[str] | None) -> Deck:
    """A deck with cards for this retina and, unless `known_labels` is None, with no other label."""
    if not isinstance(given, Deck):
        raise InputError(f"a deck is needed, such as read_folder(...).deck('fit'), not {type(given).__name__}")
    if not len(given):
        raise InputError("the deck has no cards")
    if given.light.shape[1:] != (of_spec.retina.side,) * 2:
        raise InputError(f"the cards are for a retina of side {given.light.shape[-1]}, not {of_spec.retina.side}")
    if given.light.dtype != np.uint8 or len(given.light) != len(given):
        raise InputError("a deck's light must be 8-bit, from 0 to 255, with a card for each answer")
    numbers(given.answers, len(given.labels), "label")
    if known_labels is not None and (unknown := [label for label in given.labels if label not in known_labels]):
        raise InputError(f"the cards have the label {unknown[0]!r}, and the machine knows {', '.join(known_labels)}")
    return given
