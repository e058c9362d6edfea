"""The keys of an exhibit file, with their defaults and ranges."""

import math
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self

from PIL import ImageColor
from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, model_validator

from markone.files.toml import PathText, Table, read_toml, validate
from markone.kiosk.config.hours import Hours
from markone.kiosk.config.keys import Keys
from markone.ui.language import SHIPPED_LANGUAGES, FontChoice
from markone.ui.palette import INK, SOFT, Colour, contrast

CHAPTERS = ("ideas", "demonstration", "alphabet", "convergence", "xor", "book", "today")
MM_PER_INCH = 25.4
_LEAST_CONTRAST = 4.5
"""Between text and its ground, as WCAG 2 asks at level AA."""


def _pin(given: object) -> str:
    if not (isinstance(given, str) and given.isascii() and given.isdigit() and 4 <= len(given) <= 8):
        raise ValueError("it must be 4 to 8 digits, in quotes")
    return given


def _camera(given: object) -> str:
    if isinstance(given, bool) or not isinstance(given, int | str) or not str(given).strip():
        raise ValueError("it must be a camera's number, such as 0, or a path in quotes; leave it out for no camera")
    return str(given)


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


WordsSetting = Annotated[str | dict[str, str] | None, BeforeValidator(_words)]
"""One text for all languages, or one for each."""


def _ground_for(ink: Colour, given: object) -> Colour:
    """A colour on which `ink` can be read."""
    try:
        red, green, blue = ImageColor.getrgb(given.strip() if isinstance(given, str) else "")[:3]
    except ValueError:
        raise ValueError(f'write a colour in quotes, as "#1d3557", not {given!r}') from None
    if max(red, green, blue) > 255:
        raise ValueError(f"{given!r} is not a colour: red, green and blue run from 0 to 255")
    if (ratio := contrast(ink, (red, green, blue))) < _LEAST_CONTRAST:
        raise ValueError(
            f"text could not be read on {given!r}: its contrast is {math.floor(ratio * 10) / 10} to 1, and must be "
            f"{_LEAST_CONTRAST}; choose a {'lighter' if ink == INK else 'darker'} colour"
        )
    return red, green, blue


_DarkGround = Annotated[Colour, BeforeValidator(partial(_ground_for, SOFT))]
_LightGround = Annotated[Colour, BeforeValidator(partial(_ground_for, INK))]


class MuseumSettings(Table):
    """The `[museum]` table."""

    logo: PathText | None = None
    credit: WordsSetting = None
    background: _DarkGround | None = None
    panel: _LightGround | None = None
    accent: _LightGround | None = None
    """Of the button to press next."""


class PageSettings(Table):
    """A `[[story.NAME.pages]]` table."""

    headline: WordsSetting
    text: WordsSetting = None
    photograph: PathText | None = None
    caption: WordsSetting = None
    source: WordsSetting = None


class ChapterSettings(Table):
    """A `[story.NAME]` table."""

    title: WordsSetting = None
    when: WordsSetting = None
    pages: list[PageSettings] = Field(min_length=1, max_length=12)


class ScreenSettings(Table):
    """The `[screen]` table."""

    diagonal_inches: float = Field(default=21.5, ge=10, le=120, strict=True)
    number: StrictInt = Field(default=1, ge=1, le=16)
    """Which of the computer's screens."""
    second: StrictInt | None = Field(default=None, ge=1, le=16)
    """The screen for the front panel, if there is to be one."""
    touch: bool = True
    """False if there are only buttons, so that no prompt speaks of touching."""

    @model_validator(mode="after")
    def _check_apart(self) -> Self:
        if self.second == self.number:
            raise ValueError(f"second must be another screen than number, which is {self.number}")
        return self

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


class SpeechSettings(Table):
    """The `[speech]` table."""

    start: Literal["keys", "asked", "always"] = "keys"
    """Which visits start with speech: those that start with a key, none, or all."""
    recordings: PathText | None = None


class StaffSettings(Table):
    """The `[staff]` table."""

    pin: Annotated[str, BeforeValidator(_pin)] | None = Field(default=None, repr=False)
    """With none, there is no staff screen."""


class ExhibitSettings(Table):
    """A whole exhibit file. docs/exhibit.md describes each key."""

    title: WordsSetting = None
    languages: list[str] = Field(default=[*SHIPPED_LANGUAGES], min_length=1, max_length=8)
    chapters: list[str] = Field(default=[*CHAPTERS])
    spec: PathText = "mark-i"
    cards: PathText | None = None
    camera: Annotated[PathText, BeforeValidator(_camera)] | None = None
    state_folder: PathText | None = None
    card_names: dict[str, Annotated[dict[str, str], BeforeValidator(_words)]] = Field(default={})
    fonts: dict[str, FontChoice] = Field(default={})
    museum: MuseumSettings = MuseumSettings()
    story: dict[str, ChapterSettings] = Field(default={}, max_length=5)
    screen: ScreenSettings = ScreenSettings()
    idle: IdleSettings = IdleSettings()
    sound: SoundSettings = SoundSettings()
    speech: SpeechSettings = SpeechSettings()
    keys: Keys = Keys()
    hours: Hours = Hours()
    staff: StaffSettings = StaffSettings()


def read_settings(path: Path | None) -> ExhibitSettings:
    """The keys of an exhibit file, or with None the defaults. Opens no file that they name. Raises InputError."""
    return validate(ExhibitSettings, read_toml(path), path) if path else ExhibitSettings()
