"""Checks of the arguments that callers give to a machine, an operator or an ensemble.

Each returns its argument in the form that the model uses, or raises `InputError`.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from markone.cards.deck import Deck
from markone.core.arrays import Ints
from markone.core.cabinet import FAULTS, Fault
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


def deck(given: Deck, of_spec: Spec, known_labels: Sequence[str] | None) -> Deck:
    """A deck with cards for this retina and, unless `known_labels` is None, with no other label."""
    if not isinstance(given, Deck):
        raise InputError(f"a deck is needed, such as read_folder(...).deck('fit'), not {type(given).__name__}")
    if not len(given):
        raise InputError("the deck has no cards")
    if given.light.shape[1:] != (of_spec.retina.side,) * 2:
        raise InputError(f"the cards are for a retina of side {given.light.shape[-1]}, not {of_spec.retina.side}")
    if known_labels is not None and (unknown := [label for label in given.labels if label not in known_labels]):
        raise InputError(f"the cards have the label {unknown[0]!r}, and the machine knows {', '.join(known_labels)}")
    return given
