"""The tables that a standard scenario's file adds to the common keys, but for those of cards."""

import math
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from markone.lab.kinds.standard.stimuli import Section
from markone.lab.scenario import is_stored
from markone.spec.schema import Count

MAX_PASSES = 10_000
MAX_LESSONS = 1_000_000
MAX_TESTS = 200
_USUAL_TESTS = 50

MeasureName = Literal[
    "accuracy", "perfect", "ever_perfect", "training_accuracy", "at_stops", "minutes", "passes_to_criterion"
]


class Procedure(Section):
    """Training lasts so many `passes` through the cards, or so many `lessons` of one card each."""

    passes: Count = Field(default=10, ge=1, le=MAX_PASSES)
    lessons: Count | None = Field(default=None, ge=1, le=MAX_LESSONS)
    test_every: Count | None = Field(default=None, ge=1, le=MAX_LESSONS)

    @property
    def unit(self) -> str:
        """What the length is counted in."""
        return "lessons" if self.lessons else "passes"

    @property
    def length(self) -> int:
        """The number of passes or lessons."""
        return self.lessons or self.passes

    @property
    def tests(self) -> list[int]:
        """After how many passes or lessons the machines are scored."""
        return [*range(0, self.length, self.test_every or math.ceil(self.length / _USUAL_TESTS)), self.length]

    @model_validator(mode="after")
    def _check_length(self, info: ValidationInfo) -> Self:
        if {"passes", "lessons"} <= self.model_fields_set and not is_stored(info):
            raise ValueError("give passes or lessons, not both")
        if self.test_every and self.length > self.test_every * MAX_TESTS:
            raise ValueError(f"test_every must be at least {math.ceil(self.length / MAX_TESTS)}, for {MAX_TESTS} tests")
        return self


class DamagePlan(Section):
    """Parts that fail when training is over, and the passes of further training before the last scoring."""

    dead_cells: Count = Field(default=0, ge=0)
    stuck_cells: Count = Field(default=0, ge=0)
    broken_wires: Count = Field(default=0, ge=0)
    dead_a_units: Count = Field(default=0, ge=0)
    stuck_motors: Count = Field(default=0, ge=0)
    reversed_motors: Count = Field(default=0, ge=0)
    passes: Count = Field(default=0, ge=0, le=MAX_PASSES)


class Variant(Section):
    """One of several machines or tasks that are set side by side."""

    name: str
    title: str = ""
    spec: str = ""
    set: dict[str, Any] = Field(default={})

    @property
    def heading(self) -> str:
        """What the report calls it."""
        return self.title or self.name

    @field_validator("name")
    @classmethod
    def _fits_a_metric(cls, name: str) -> str:
        if not name.replace("-", "").replace("_", "").isalnum():
            raise ValueError(f"{name!r} must be letters, digits and hyphens only; put other text in title")
        return name


class Vary(Section):
    """One setting taken through several values, for each variant that does not set it."""

    key: str
    values: list[int | float] = Field(min_length=2, max_length=100)
    label: str = ""
    log: bool = False
    measures: list[MeasureName] = Field(default=["accuracy"], min_length=1)

    @model_validator(mode="after")
    def _can_be_plotted(self) -> Self:
        if self.log and min(self.values) <= 0:
            raise ValueError("with log = true, every value must be above 0")
        return self
