"""The keys of an exhibit file, with their defaults and ranges."""

import math
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt

from markone.files.toml import PathText, Table, read_toml, validate
from markone.kiosk.config.hours import Hours
from markone.kiosk.config.keys import Keys
from markone.ui.language import SHIPPED_LANGUAGES, FontChoice

CHAPTERS = ("ideas", "demonstration", "alphabet", "convergence", "xor", "book", "today")
MM_PER_INCH = 25.4


def _pin(given: object) -> str:
    if not (isinstance(given, str) and given.isascii() and given.isdigit() and 4 <= len(given) <= 8):
        raise ValueError("it must be 4 to 8 digits, in quotes")
    return given


def _per_cent(volume: float) -> float:
    if 0 < volume <= 1:
        raise ValueError(
            f"it is in per cent, so {volume:g} could not be heard; write {volume * 100:g}, or 0 for silence"
        )
    return volume


def _words(given: object) -> object:
    """Checked before pydantic sees the union, whose errors would name Python's types."""
    texts = given.values() if isinstance(given, dict) else [given]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise ValueError("it must be words in quotes")
    return given


class ScreenSettings(Table):
    """The `[screen]` table."""

    diagonal_inches: float = Field(default=21.5, ge=10, le=120, strict=True)
    number: StrictInt = Field(default=1, ge=1, le=16)
    """Which of the computer's screens."""

    def pixels_per_mm(self, size: tuple[int, int]) -> float:
        """When a picture of this size in pixels fills the screen."""
        return math.hypot(*size) / (self.diagonal_inches * MM_PER_INCH)


class IdleSettings(Table):
    """The `[idle]` table: the time without a touch before the warning, and from then to the reset."""

    seconds: float = Field(default=60, ge=10, le=3600, strict=True)
    warning_seconds: float = Field(default=20, ge=5, le=600, strict=True)


class SoundSettings(Table):
    """The `[sound]` table."""

    volume: Annotated[float, AfterValidator(_per_cent)] = Field(default=60, ge=0, le=100, strict=True)
    """Per cent."""
    attract: bool = False
    """Whether the machine is heard while it waits for a visitor."""


class StaffSettings(Table):
    """The `[staff]` table."""

    pin: Annotated[str, BeforeValidator(_pin)] | None = Field(default=None, repr=False)
    """With none, there is no staff screen."""


class ExhibitSettings(Table):
    """A whole exhibit file. docs/curators.md describes each key."""

    title: Annotated[str | dict[str, str] | None, BeforeValidator(_words)] = None
    languages: list[str] = Field(default=[*SHIPPED_LANGUAGES], min_length=1, max_length=8)
    chapters: list[str] = Field(default=[*CHAPTERS])
    spec: PathText = "mark-i"
    cards: PathText | None = None
    state_folder: PathText | None = None
    card_names: dict[str, Annotated[dict[str, str], BeforeValidator(_words)]] = Field(default={})
    fonts: dict[str, FontChoice] = Field(default={})
    screen: ScreenSettings = ScreenSettings()
    idle: IdleSettings = IdleSettings()
    sound: SoundSettings = SoundSettings()
    keys: Keys = Keys()
    hours: Hours = Hours()
    staff: StaffSettings = StaffSettings()


def read_settings(path: Path | None) -> ExhibitSettings:
    """The keys of an exhibit file, or with None the defaults. Opens no file that they name. Raises InputError."""
    return validate(ExhibitSettings, read_toml(path), path) if path else ExhibitSettings()
