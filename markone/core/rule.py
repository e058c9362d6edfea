"""The learning rule: which motors run, which way, and for how long."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from markone.core import streams
from markone.core.arrays import Bools, Ints, Seeds
from markone.core.shafts import STEP_TICKS
from markone.core.source_sets import SetRows, SourceSets
from markone.core.streams import Stream

Mode = Literal["error-correction", "forced", "spontaneous"]
Reinforcement = Literal["alpha", "gamma"]


@dataclass(frozen=True)
class Rule:
    mode: Mode
    reinforcement: Reinforcement
    wrong_label_rate: float

    def told(self, answers: Ints, labels: int, seeds: Seeds, lessons: Ints) -> Ints:
        """[machines, lessons]: the labels that the trainer gives, now and then a wrong one."""
        if not self.wrong_label_rate:
            return answers
        slip, other = np.moveaxis(streams.uniform(seeds, Stream.WRONG_LABEL, lessons, 2), -1, 0)
        wrong = (answers + 1 + (other * (labels - 1)).astype(np.int64)) % labels
        return np.where(slip < self.wrong_label_rate, wrong, answers)

    def decided(self, states: Ints) -> Ints:
        """The R-units' states as this mode leaves them: with no trainer, an undecided unit falls to 1."""
        return states | 1 if self.mode == "spontaneous" else states

    def directions(self, states: Ints, wanted: Ints) -> Ints:
        """[..., R-units]: +1 or -1 for each source set to be reinforced, and 0 for the rest."""
        if self.mode == "spontaneous":
            return states
        return wanted if self.mode == "forced" else wanted * (states != wanted)

    def drive(self, active: Bools, directions: Ints, sets: SourceSets | SetRows) -> Ints:
        """[..., A-units]: how far each motor is asked to turn, in ticks.

        Alpha turns the active units by a step. Gamma also turns the N - a inactive ones back by a / (N - a) of a step,
        which keeps the set's total; it turns nothing when a is 0 or N.
        """
        if self.reinforcement == "alpha":
            return np.multiply(sets.spread(directions) * active, STEP_TICKS, dtype=np.int32)
        on = sets.total(active).astype(np.int64)
        off = sets.sizes - on
        directions = directions * (off > 0).astype(np.int64)
        back = (on * STEP_TICKS + off // 2) // np.maximum(off, 1)
        return np.where(active, sets.spread(directions * STEP_TICKS), sets.spread(-directions * back))
