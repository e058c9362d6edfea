"""The tables that a standard scenario's file adds to the common keys, but for those of cards."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from markone.errors import InputError
from markone.files.toml import PathText
from markone.lab.grid import GridAxis, parse_axes
from markone.lab.kinds.standard.stimuli import FreshCards, Section
from markone.lab.scenario import is_stored
from markone.spec.schema import Count

MAX_PASSES = 10_000
MAX_LESSONS = 1_000_000
MAX_TESTS = 200
_USUAL_TESTS = 50

MeasureName = Literal[
    "accuracy", "perfect", "ever_perfect", "training_accuracy", "at_stops", "minutes", "passes_to_criterion"
]
Order = Literal["drawn", "fixed"]


def _fits_a_metric(name: str) -> str:
    if not name.replace("-", "").replace("_", "").isalnum():
        raise ValueError(f"{name!r} must be letters, digits and hyphens only; put other text in title")
    return name


MetricName = Annotated[str, AfterValidator(_fits_a_metric)]


class Procedure(Section):
    """Training lasts so many `passes` through the cards, or so many `lessons` of one card each."""

    passes: Count = Field(default=10, ge=1, le=MAX_PASSES)
    lessons: Count | None = Field(default=None, ge=1, le=MAX_LESSONS)
    test_every: Count | None = Field(default=None, ge=1, le=MAX_LESSONS)
    order: Order = "drawn"
    until: float = Field(default=0, ge=0, le=1)
    """A machine's training stops at the first scoring with this share right; 0 for never."""
    until_on: str = ""
    """The named test on which that share is taken; empty for the cards being taught."""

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
        usual = math.ceil(self.length / (MAX_TESTS if self.until else _USUAL_TESTS))
        return [*range(0, self.length, self.test_every or usual or 1), self.length]

    @model_validator(mode="after")
    def _check_length(self, info: ValidationInfo) -> Self:
        if {"passes", "lessons"} <= self.model_fields_set and not is_stored(info):
            raise ValueError("give passes or lessons, not both")
        self.check_scorings()
        return self

    def check_scorings(self) -> None:
        """Raise `ValueError` if the machines would be scored too often."""
        if self.test_every and self.length > self.test_every * MAX_TESTS:
            raise ValueError(f"test_every must be at least {math.ceil(self.length / MAX_TESTS)}, for {MAX_TESTS} tests")


class FaultCounts(Section):
    """How many parts fail, of each kind."""

    dead_cells: Count = Field(default=0, ge=0)
    stuck_cells: Count = Field(default=0, ge=0)
    broken_wires: Count = Field(default=0, ge=0)
    dead_a_units: Count = Field(default=0, ge=0)
    stuck_motors: Count = Field(default=0, ge=0)
    reversed_motors: Count = Field(default=0, ge=0)


class DamagePlan(FaultCounts):
    """The table `[damage]`: a last phase, of which only the end is scored."""

    passes: Count = Field(default=0, ge=0, le=MAX_PASSES)


class PhasePlan(Section):
    """One of `[[phases]]`: any damage, and then training. Keys that it lacks are taken from `[procedure]`."""

    name: MetricName = ""
    title: str = ""
    cards: FreshCards | None = None
    """Taught in place of the cards of the phase before."""
    add: FreshCards | None = None
    """Taught together with them."""
    damage: FaultCounts | None = None
    passes: Count | None = Field(default=None, ge=0, le=MAX_PASSES)
    lessons: Count | None = Field(default=None, ge=1, le=MAX_LESSONS)
    test_every: Count | None = Field(default=None, ge=1, le=MAX_LESSONS)
    order: Order | None = None
    until: float | None = Field(default=None, ge=0, le=1)
    until_on: str | None = None

    @property
    def own_keys(self) -> dict[str, Any]:
        """The keys of `[procedure]` that it overrides. A phase of damage teaches only if it gives a length."""
        own = self.model_dump(include=set(Procedure.model_fields), exclude_none=True)
        if self.damage or self.passes is not None or self.lessons:
            own = {"passes": 0, "lessons": None} | own
        return own

    def procedure(self, usual: Procedure) -> Procedure:
        """Return the scenario's procedure with this phase's keys in place of its own."""
        own = usual.model_copy(update=self.own_keys)
        return own if own.unit == usual.unit else own.model_copy(update={"test_every": self.test_every})

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.passes is not None and self.lessons:
            raise ValueError("give passes or lessons, not both")
        if self.cards and self.add:
            raise ValueError("give cards, to teach them alone, or add, to teach them with those before; not both")
        if self.name.isdecimal():
            raise ValueError(f"a phase's name needs a letter, since @{self.name} in a metric counts passes")
        return self


class WiringFile(Section):
    """The table `[wiring]`: one plugboard for all the machines, from a wiring list as `markone export` writes it."""

    file: PathText | Literal[""] = ""
    """Empty for a plugboard drawn for each machine."""
    count_from: Count = Field(default=0, ge=0, le=1)


class DigitisedCurve(Section):
    """One of `[[curves]]`: points read from a printed figure, to draw over a measure of the run."""

    name: MetricName
    title: str = ""
    file: PathText
    of: str = "main.accuracy"
    x: Literal["", "passes", "lessons", "vary"] = ""
    """What its x counts; empty for what the run's own curve does."""
    reading_error: float = Field(default=0, ge=0, le=1)


class Variant(Section):
    """One of several machines or tasks that are set side by side."""

    name: MetricName
    title: str = ""
    spec: str = ""
    set: dict[str, Any] = Field(default={})

    @property
    def heading(self) -> str:
        """What the report calls it."""
        return self.title or self.name


class Vary(Section):
    """One setting taken through several values, for each variant that does not set it."""

    key: str
    values: list[int | float | str | bool] = Field(min_length=2, max_length=100)
    label: str = ""
    log: bool = False
    measures: list[str] = Field(default=["accuracy"], min_length=1)

    @property
    def axis(self) -> GridAxis:
        """The same as `--vary` gives."""
        return GridAxis(self.key, list(dict.fromkeys(self.values)), self.log, self.label)

    @model_validator(mode="before")
    @classmethod
    def _spelt_as_an_option(cls, table: Any) -> Any:
        if not (isinstance(table, dict) and isinstance(table.get("values"), str)):
            return table
        try:
            (axis,) = parse_axes([f"{table.get('key')}={table['values']}"])
        except InputError as error:
            raise ValueError(str(error).removeprefix("--vary ")) from error
        return {"log": axis.log} | table | {"values": list(axis.values)}

    @model_validator(mode="after")
    def _can_be_plotted(self) -> Self:
        if self.log and not all(type(value) in (int, float) and float(value) > 0 for value in self.values):
            raise ValueError("with log = true, every value must be above 0")
        return self
