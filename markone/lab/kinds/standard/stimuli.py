"""The tables of a standard scenario's file that describe cards."""

import unicodedata
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from markone.cards.deck import MAX_CARDS, Framing
from markone.cards.figures import BARS, FIGURES, SHAPES, TYPEFACES
from markone.errors import suggestion
from markone.files.toml import PathText, Table
from markone.lab.scenario import is_stored
from markone.spec.schema import Count

_FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
_OPTIONAL_DRAWING = {"bar_cells", "outline_cells", "wrap", "positions"}
"""Keys that a recipe names only when they are used, so that a record without them finds its cards."""
_KEYS_OF_SOURCE = {
    "figures": {"figures", "typefaces", "places", "size_cells", "shift_cells", "turn_degrees", *_OPTIONAL_DRAWING},
    "dots": {"dots", "labels", "patterns"},
    "folder": {"folder", "framing"},
}
_NO_SOURCE: dict[str, Any] = {"figures": [], "dots": None, "folder": None}


def _as_pair(value: Any) -> Any:
    return value if isinstance(value, list) else [value, value]


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _split_figures(value: Any) -> Any:
    """Capitals may run together, as in "EX"; names are separated by commas or spaces."""
    if not isinstance(value, str):
        return value
    return [name for word in value.replace(",", " ").split() for name in (word if word.isupper() else [word])]


_PAIR = Field(min_length=2, max_length=2)
_Offset = Annotated[list[Annotated[float, Field(ge=-20, le=20)]], _PAIR]


class Section(Table):
    """A table that converts no value, so that "3" is not taken for 3."""

    model_config = ConfigDict(strict=True)


class Cards(Section):
    """Drawn `figures`, random `dots` or a `folder` of images. Lengths are in cells of a 20 x 20 retina."""

    figures: Annotated[list[str], BeforeValidator(_split_figures)] = Field(default=[])
    typefaces: Annotated[list[PathText], BeforeValidator(_as_list)] = Field(default=["block"], min_length=1)
    places: dict[str, _Offset] = Field(default={})
    """Labels, each with its offset right and down. With these, a card is labelled by place and not by figure."""
    size_cells: Annotated[list[Annotated[float, Field(ge=1, le=40)]], _PAIR, BeforeValidator(_as_pair)] = Field(
        default=[14, 14]
    )
    shift_cells: Annotated[list[Annotated[float, Field(ge=0, le=20)]], _PAIR, BeforeValidator(_as_pair)] = Field(
        default=[0, 0]
    )
    turn_degrees: float = Field(default=0, ge=0, le=180)
    bar_cells: Annotated[list[Annotated[float, Field(ge=0.25, le=40)]], _PAIR] | None = None
    outline_cells: float = Field(default=0, ge=0, le=20)
    wrap: bool = False
    positions: list[_Offset] | Literal["all"] = Field(default=[])

    dots: Count | None = Field(default=None, ge=1, le=65_536)
    labels: list[str] = Field(default=["A", "B"], min_length=2)
    patterns: Count = Field(default=10, ge=1, le=MAX_CARDS)

    folder: PathText | None = None
    framing: Framing = "fit"

    copies: Count = Field(default=1, ge=1, le=MAX_CARDS)
    noise: float = Field(default=0, ge=0, le=1)

    @property
    def source(self) -> str:
        """Which of figures, dots and folder is given; empty for none."""
        return next((source for source in _KEYS_OF_SOURCE if getattr(self, source)), "")

    @property
    def names(self) -> list[str]:
        """The figures, one by one. Where every typeface is a font file, a word that names no shape is characters."""
        if set(self.typefaces) & set(TYPEFACES):
            return self.figures
        text = (unicodedata.normalize("NFC", word) for word in self.figures)
        return [name for word in text for name in ([word] if word in SHAPES else word)]

    @property
    def is_sized(self) -> bool:
        """Whether `size_cells` applies to any of the figures."""
        return not (self.bar_cells and set(self.figures) <= set(BARS))

    @property
    def count(self) -> int:
        """The number of cards, as far as it is known before they are made: 0 for a folder, and one position for all."""
        if self.dots:
            return self.patterns * len(self.labels) * self.copies
        positions = 1 if self.positions == "all" else max(len(self.positions), 1)
        return len(self.names) * len(self.typefaces) * max(len(self.places), 1) * positions * self.copies

    def recipe(self) -> dict[str, Any]:
        """Return every key that decides the cards before noise. Copies count if drawn, since each has its own pose."""
        keys = _KEYS_OF_SOURCE[self.source] | ({"copies"} if self.figures else set())
        return self.model_dump(include=keys - {key for key in _OPTIONAL_DRAWING if not getattr(self, key)})

    @field_validator("figures", "typefaces", "labels")
    @classmethod
    def _known_and_distinct(cls, names: list[str], info: ValidationInfo) -> list[str]:
        seen = set()
        for name in names:
            is_typeface = name in TYPEFACES or name.lower().endswith(_FONT_SUFFIXES)
            if info.field_name == "typefaces" and not is_typeface and not is_stored(info):
                raise ValueError(f"there is no {name!r}; {suggestion(name, TYPEFACES)} (or name a .ttf or .otf file)")
            if name in seen:
                raise ValueError(f"{name!r} stands twice")
            seen.add(name)
        return names

    @field_validator("positions", mode="wrap")
    @classmethod
    def _one_message(cls, value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except ValueError as error:
            raise ValueError('give "all", or offsets from -20 to 20 such as [[0, 0], [3, -2]]') from error

    def check_keys(self, table: str, typed: set[str]) -> None:
        """Raise `ValueError` if a key that was `typed` in this table is of another source, or one is missing."""
        foreign = {key for source, keys in _KEYS_OF_SOURCE.items() if source != self.source for key in keys}
        if unused := sorted(typed & foreign):
            raise ValueError(f"{table}.{unused[0]} does not go with {table}.{self.source}")
        if self.folder and "framing" not in self.model_fields_set:
            raise ValueError(
                f'{table}.folder needs {table}.framing: "fit" if the labels are about what a figure is, or "fixed" if '
                "they are about where or how big it is; `markone train` on the folder says which does better"
            )
        self._check_figures(table, typed)

    def _check_figures(self, table: str, typed: set[str]) -> None:
        shipped = set(self.typefaces) & set(TYPEFACES)
        for name, times in Counter(self.names).items():
            if shipped and name not in FIGURES:
                raise ValueError(f"{table}.figures: there is no {name!r}; {suggestion(name, FIGURES)}")
            if times > 1:
                raise ValueError(f"{table}.figures: {name!r} stands twice")
        if "bar_cells" in typed and not set(self.figures) & set(BARS):
            raise ValueError(f"{table}.bar_cells needs horizontal-bar or vertical-bar among the figures")
        if "size_cells" in typed and not self.is_sized:
            raise ValueError(f"{table}.size_cells would change nothing, since bar_cells gives the size of bars")
        if self.positions == "all" and self.places:
            raise ValueError(f'{table}.positions = "all" does not go with places, which label a card by where it is')


class FreshCards(Cards):
    """The table `[test]`: cards made like the lessons' except as given, or a share `held_out` of the lessons."""

    held_out: float | None = Field(default=None, gt=0, lt=1)
    taught: bool = False
    """For a named test: the very cards of the lessons."""

    def over(self, cards: Cards) -> Cards:
        """Return the lessons' `cards`, with the keys that this table gives in place of theirs."""
        given = self.model_dump(exclude_unset=True, exclude={"held_out", "taught"})
        return cards.model_copy(update=_NO_SOURCE | given if self.source else given)

    @model_validator(mode="after")
    def _held_out_alone(self) -> Self:
        if self.held_out and (others := sorted(self.model_fields_set - {"held_out"})):
            raise ValueError(f"held_out takes cards from the lessons' own, so it does not go with {others[0]}")
        if self.taught and (others := sorted(self.model_fields_set - {"taught"})):
            raise ValueError(f"taught takes the lessons' own cards, so it does not go with {others[0]}")
        return self
