"""Source sets: each A-unit feeds one R-unit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from markone.core.arrays import ALL, Bools, Ints, Rows

_Array = TypeVar("_Array", bound=NDArray[Any])


@dataclass(frozen=True)
class SourceSets:
    """The same for every machine of a batch. No set is empty."""

    r_unit_of: Ints
    """[A-units]"""

    @classmethod
    def even(cls, units: int, r_units: int) -> "SourceSets":
        """Runs of neighbouring A-units, as nearly equal in size as can be."""
        return cls(np.arange(units) * r_units // units)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.r_unit_of)

    @property
    def width(self) -> int:
        """The size of the largest set."""
        return int(self.sizes.max())

    @cached_property
    def _runs(self) -> tuple[Rows, Ints]:
        """The order that brings each set's units together, and where each set then starts."""
        in_order = (np.diff(self.r_unit_of) >= 0).all()
        return ALL if in_order else np.argsort(self.r_unit_of), np.cumsum(self.sizes) - self.sizes

    def total(self, per_unit: Ints | Bools) -> Ints:
        """[..., A-units] summed to [..., R-units]."""
        order, starts = self._runs
        total: Ints = np.add.reduceat(per_unit[..., order], starts, -1, np.promote_types(per_unit.dtype, np.int32))
        return total

    def spread(self, per_set: Ints) -> Ints:
        """[..., R-units] repeated to [..., A-units]."""
        return per_set.repeat(self.sizes, -1) if self._runs[0] is ALL else per_set.take(self.r_unit_of, -1)

    def as_rows(self, per_unit: _Array, spare: ArrayLike = 0) -> _Array:
        """[machines, ..., A-units] as [machines * R-units, ..., width]. Places left over get `spare`."""
        order, starts = self._runs
        rows: Any = np.empty((len(per_unit), len(starts), *per_unit.shape[1:-1], self.width), per_unit.dtype)
        rows[..., self.sizes.min() :] = spare
        in_order = per_unit[..., order]
        for number, (start, size) in enumerate(zip(starts.tolist(), self.sizes.tolist(), strict=True)):
            rows[:, number, ..., :size] = in_order[..., start : start + size]
        return cast(_Array, rows.reshape(-1, *rows.shape[2:]))

    def from_rows(self, rows: Ints) -> Ints:
        """[machines * R-units, width] back as [machines, A-units]."""
        return rows.reshape(-1, len(self.sizes) * self.width).take(self._places, axis=1)

    @cached_property
    def _places(self) -> Ints:
        """Where each A-unit stands in a machine's rows, laid end to end."""
        count = len(self.r_unit_of)
        return np.argsort(self.as_rows(np.arange(count)[None], count).ravel())[:count]


@dataclass(frozen=True)
class SetRows:
    """Sets that each have a row of their own, from `SourceSets.as_rows`. It serves the rule as `SourceSets` does."""

    sizes: Ints
    """[rows, 1]"""

    @staticmethod
    def total(per_unit: Ints | Bools) -> Ints:
        """[..., width] summed to [..., 1]."""
        if per_unit.dtype == bool and per_unit.shape[-1] < 256:  # Bytes add up fastest.
            return by_row(np.add, per_unit.view(np.uint8)).astype(np.int32)[..., None]
        return by_row(np.add, per_unit, np.promote_types(per_unit.dtype, np.int32))[..., None]

    @staticmethod
    def spread(per_set: Ints) -> Ints:
        """[..., 1] as it is, since numpy repeats it along the row."""
        return per_set


def by_row(combine: np.ufunc, rows: NDArray[Any], dtype: DTypeLike | None = None) -> Ints:
    """`combine.reduce` along the last axis, in the array's own type by default. It is faster over short rows."""
    starts = np.arange(0, rows.size, rows.shape[-1])
    combined: Ints = combine.reduceat(rows.reshape(-1), starts, dtype=dtype or rows.dtype)
    return combined.reshape(rows.shape[:-1])
