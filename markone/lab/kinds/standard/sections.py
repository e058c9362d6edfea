"""The tables that a scenario on the cabinet adds to the common ones."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from markone.cards.deck import MAX_CARDS, Framing
from markone.cards.figures import FIGURES, TYPEFACES
from markone.errors import suggestion
from markone.files.toml import PathText, Table
from markone.spec.schema import Count

MAX_PASSES = 10_000
MAX_LESSONS = 1_000_000
MAX_TESTS = 200
_USUAL_TESTS = 50

MeasureName = Literal["accuracy", "perfect", "ever_perfect", "training_accuracy", "at_stops", "minutes"]

_KEYS_OF_SOURCE = {
    "figures": {"figures", "typefaces", "places", "size_cells", "shift_cells", "turn_degrees"},
    "dots": {"dots", "labels", "patterns"},
    "folder": {"folder", "framing"},
}


def _twice(value: Any) -> Any:
    return value if isinstance(value, list) else [value, value]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _figures(value: Any) -> Any:
    """Capitals may run together, as in "EX"; names are parted by commas or spaces."""
    if not isinstance(value, str):
        return value
    return [name for word in value.replace(",", " ").split() for name in (word if word.isupper() else [word])]


_PAIR = Field(min_length=2, max_length=2)


class Section(Table):
    model_config = ConfigDict(strict=True)


class Cards(Section):
    """Drawn `figures`, random `dots` or a `folder` of images. Lengths are in cells of a 20 x 20 retina."""

    figures: Annotated[list[str], BeforeValidator(_figures)] = Field(default=[])
    typefaces: Annotated[list[str], BeforeValidator(_listed)] = Field(default=["block"], min_length=1)
    places: dict[str, Annotated[list[Annotated[float, Field(ge=-20, le=20)]], _PAIR]] = Field(default={})
    """Labels, each with its offset right and down. With these, a card is labelled by place and not by figure."""
    size_cells: Annotated[list[Annotated[float, Field(ge=1, le=40)]], _PAIR, BeforeValidator(_twice)] = Field(
        default=[14, 14]
    )
    shift_cells: Annotated[list[Annotated[float, Field(ge=0, le=20)]], _PAIR, BeforeValidator(_twice)] = Field(
        default=[0, 0]
    )
    turn_degrees: float = Field(default=0, ge=0, le=180)

    dots: Count = Field(default=0, ge=1, le=65_536)
    labels: list[str] = Field(default=["A", "B"], min_length=2)
    patterns: Count = Field(default=10, ge=1, le=MAX_CARDS)

    folder: PathText = ""
    framing: Framing = "fit"

    copies: Count = Field(default=1, ge=1, le=MAX_CARDS)
    noise: float = Field(default=0, ge=0, le=1)

    @property
    def source(self) -> str:
        """Which of figures, dots and folder is given; empty for none."""
        return next((source for source in _KEYS_OF_SOURCE if getattr(self, source)), "")

    @property
    def count(self) -> int:
        """How many cards these are; 0 for a folder, which must be read to tell."""
        if self.dots:
            return self.patterns * len(self.labels) * self.copies
        return len(self.figures) * len(self.typefaces) * max(len(self.places), 1) * self.copies

    @field_validator("figures", "typefaces", "labels")
    @classmethod
    def _known_and_distinct(cls, names: list[str], info: ValidationInfo) -> list[str]:
        known = {"figures": FIGURES, "typefaces": TYPEFACES}.get(info.field_name or "")
        seen = set()
        for name in names:
            if known and name not in known:
                raise ValueError(f"there is no {name!r}; {suggestion(name, known)}")
            if name in seen:
                raise ValueError(f"{name!r} stands twice")
            seen.add(name)
        return names

    def check_source(self, table: str) -> None:
        if not self.source:
            raise ValueError(f"{table} needs one of figures, dots and folder")
        if idle := sorted(self.model_fields_set & _foreign_keys(self.source)):
            raise ValueError(f"{table}.{idle[0]} does not go with {table}.{self.source}")
        if self.folder and "framing" not in self.model_fields_set:
            raise ValueError(
                f'{table}.folder needs {table}.framing: "fit" if the labels are about what a figure is, or "fixed" if '
                "they are about where or how big it is; `markone train` on the folder says which does better"
            )


class FreshCards(Cards):
    """Fresh cards, like those of the lessons except as given; or a share of those cards, `held_out` of the lessons."""

    held_out: float = Field(default=0, gt=0, lt=1)

    def over(self, cards: Cards) -> Cards:
        inherited = cards.model_dump(exclude_unset=True, exclude=_foreign_keys(self.source or cards.source))
        return Cards.model_validate(inherited | self.model_dump(exclude_unset=True, exclude={"held_out"}))

    @model_validator(mode="after")
    def _held_out_alone(self) -> Self:
        if self.held_out and (others := sorted(self.model_fields_set - {"held_out"})):
            raise ValueError(f"held_out takes cards from the lessons' own, so it does not go with {others[0]}")
        return self


class Procedure(Section):
    """Training lasts so many `passes` through the cards, or so many `lessons` of one card each."""

    passes: Count = Field(default=10, ge=1, le=MAX_PASSES)
    lessons: Count = Field(default=0, ge=1, le=MAX_LESSONS)
    test_every: Count = Field(default=0, ge=1, le=MAX_LESSONS)

    @property
    def unit(self) -> str:
        return "lessons" if self.lessons else "passes"

    @property
    def length(self) -> int:
        return self.lessons or self.passes

    @property
    def tests(self) -> list[int]:
        """After how many passes or lessons the machines are tested."""
        return [*range(0, self.length, self.test_every or math.ceil(self.length / _USUAL_TESTS)), self.length]

    @model_validator(mode="after")
    def _is_clear(self) -> Self:
        if {"passes", "lessons"} <= self.model_fields_set:
            raise ValueError("give passes or lessons, not both")
        if self.test_every and self.length > self.test_every * MAX_TESTS:
            raise ValueError(f"test_every must be at least {math.ceil(self.length / MAX_TESTS)}, for {MAX_TESTS} tests")
        return self


class DamagePlan(Section):
    """Parts that fail when training is over, and the passes of further training before the last test."""

    dead_cells: Count = Field(default=0, ge=0)
    stuck_cells: Count = Field(default=0, ge=0)
    broken_wires: Count = Field(default=0, ge=0)
    dead_a_units: Count = Field(default=0, ge=0)
    stuck_motors: Count = Field(default=0, ge=0)
    passes: Count = Field(default=0, ge=0, le=MAX_PASSES)


class Variant(Section):
    """One of several machines or tasks that are set side by side."""

    name: str
    title: str = ""
    spec: str = ""
    set: dict[str, Any] = Field(default={})

    @property
    def heading(self) -> str:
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


def _foreign_keys(source: str) -> set[str]:
    return {key for other, keys in _KEYS_OF_SOURCE.items() if other != source for key in keys}
