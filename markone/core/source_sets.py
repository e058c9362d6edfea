"""Source sets: each A-unit feeds one R-unit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from markone.core.arrays import ALL, Bools, Ints, Rows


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
