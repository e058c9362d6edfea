"""The kinds of array that the parts pass to one another, and ways to work on them in pieces."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Bools = NDArray[np.bool_]
Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Seeds = NDArray[np.uint64]
Rows = slice | Ints
"""Some machines of a batch."""

ALL = slice(None)

_Part = TypeVar("_Part", bound="DataclassInstance")


def slices(count: int, size: int) -> Iterator[slice]:
    """Slices of `size` that together cover `count` items."""
    return (slice(first, first + size) for first in range(0, count, size))


def with_arrays(part: _Part, change: Callable[[NDArray[Any]], NDArray[Any]]) -> _Part:
    """A copy of a dataclass with `change` applied to each of its arrays."""
    values = {field.name: getattr(part, field.name) for field in fields(part)}
    changed: dict[str, Any] = {name: change(each) for name, each in values.items() if isinstance(each, np.ndarray)}
    return replace(part, **changed)
