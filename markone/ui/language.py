"""Language files and their fonts. The shipped English file defines which keys and blanks a language file has."""

import json
import os
import re
import unicodedata
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pydantic import Field

from markone.errors import InputError, suggestion
from markone.files.reading import font_characters
from markone.files.shipped import ASSETS
from markone.files.toml import PathText, Table, read_toml, validate
from markone.ui.fonts import FACES, FONT_FOLDER
from markone.ui.text import has_right_to_left

SHIPPED_FOLDER = ASSETS / "languages"
SHIPPED_LANGUAGES = ("en", "ru", "zh-Hans", "zh-Hant")
_VOICES = dict.fromkeys(("zh", "zh-hans", "zh-hant"), "cmn-latn-pinyin")
"""Where the code will not do. espeak-ng 1.51's plain Mandarin voice reads out its own pinyin as English."""
_BLANK = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Fonts:
    """A language's two font files."""

    regular: Path
    bold: Path


DEFAULT_FONTS = Fonts(FACES["text"], FACES["bold"])


class FontChoice(Table):
    """Font files, each a path from the file that names it, or the name of a shipped one."""

    font: PathText | None = None
    bold_font: PathText | None = None


def find_fonts(choice: FontChoice, named_in: Path, otherwise: Fonts) -> Fonts:
    """The chosen fonts, or `otherwise`. A `font` with no `bold_font` is used for headings too. Raises InputError."""
    regular = otherwise.regular if choice.font is None else _find(choice.font, named_in)
    if choice.bold_font is not None:
        return Fonts(regular, _find(choice.bold_font, named_in))
    return otherwise if choice.font is None else Fonts(regular, regular)


@lru_cache(32)
def characters(font: Path) -> frozenset[str]:
    """The characters that a font holds; of a collection, those of its first font. Raises InputError if damaged."""
    return frozenset(map(chr, font_characters(font)))


def _find(name: str, named_in: Path) -> Path:
    for font in (named_in.parent / name, FONT_FOLDER / name):
        if os.path.isfile(font):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
            characters(font)
            return font
    raise InputError(f"{named_in}: there is no font file {named_in.parent / name}")


class _Heading(FontChoice):
    name: str = Field(pattern=r"\S")
    voice: str | None = Field(default=None, pattern=r"^\w[\w+-]*$")


@dataclass(frozen=True, eq=False)
class Language:
    """A loaded language file."""

    code: str
    name: str
    """In the language itself, to be drawn in its own font."""
    fonts: Fonts
    path: Path
    words: Mapping[str, str] = field(repr=False)
    """By dotted key."""
    borrowed: tuple[str, ...] = ()
    """The keys that the file lacks. Their words are those of the shipped language of this code, or else English."""
    unused: tuple[str, ...] = ()
    """The file's keys that only an earlier release shows."""
    right_to_left: bool = False
    """Whether most of the file's own texts are in such a script."""
    voice: str = "en"
    """The speech synthesiser's name for it."""

    def text(self, key: str, /, **values: object) -> str:
        """The words for `key`, with each {blank} filled in. The values are never read for blanks of their own."""
        return _BLANK.sub(lambda blank: str(values[blank[1]]), self.words[key])

    def has_blank(self, key: str, blank: str) -> bool:
        """Whether the words for `key` have this {blank}."""
        return f"{{{blank}}}" in self.words[key]

    def key_for_buttons(self, key: str) -> str:
        """The key of the prompt for a visitor who uses buttons, if there is one in this language; or else `key`."""
        twin = f"{key}_keys"
        in_english = twin in self.borrowed and key not in self.borrowed and not self.shipped
        return twin if twin in self.words and not in_english else key

    @property
    def shipped(self) -> bool:
        """Whether a language of this code is shipped. If not, its `borrowed` texts are in English."""
        return self.code.lower() in map(str.lower, SHIPPED_LANGUAGES)


def load_language(path: Path) -> Language:
    """Load a file named after its language code. Raises InputError, naming unknown keys and wrong blanks.

    A file made for an earlier release loads. Where it lacks a text, has one with that release's blanks, or keeps that
    release's shipped words unedited, today's shipped words are used.
    """
    tables = read_toml(path)
    heading = validate(_Heading, {key: tables.pop(key) for key in _Heading.model_fields if key in tables}, path)
    given = dict(_flatten(tables, path))
    shipped_code = next((code for code in SHIPPED_LANGUAGES if code.lower() == path.stem.lower()), "en")
    shipped = _shipped(shipped_code)
    english, earlier = _shipped("en"), _earlier()
    outdated = [
        key
        for key, text in given.items()
        if key in earlier
        and (key not in english or _blanks_of(english[key]) != _blanks_of(text) == earlier[key]["blanks"])
    ]
    words = {key: text for key, text in given.items() if key not in outdated}
    if faults := list(_faults(words)):
        more = f"; and {len(faults) - 8} more" if len(faults) > 8 else ""
        raise InputError(f"{path}: {'; '.join(faults[:8])}{more}")
    unedited = {
        key: shipped[key]
        for key, text in words.items()
        if key in earlier
        and key in shipped
        and earlier[key]["crc"].get(shipped_code.lower()) == zlib.crc32(text.encode())
        and (path.stem.lower() == shipped_code.lower() or " " in text)  # One English word may be French too.
    }
    name = clean(heading.name)
    own = [name, *(text for key, text in words.items() if key not in unedited and text != english[key])]
    return Language(
        path.stem,
        name,
        find_fonts(heading, path, DEFAULT_FONTS),
        path,
        english | shipped | words | unedited,
        borrowed=tuple(key for key in english if key not in words),
        unused=tuple(outdated),
        right_to_left=2 * sum(map(has_right_to_left, own)) > len(own),
        voice=heading.voice or _VOICES.get(path.stem.lower(), path.stem.lower()),
    )


def clean(text: str) -> str:
    """Typed text as a font can draw it: accents joined to their letters, and no tabs or invisible marks."""
    text = re.sub(r"[\u00ad\u200b\u2060\ufeff]", "", text.replace("\t", " "))
    return unicodedata.normalize("NFC", text).strip()


def without_blanks(text: str) -> str:
    """The text with each {blank} removed."""
    return _BLANK.sub("", text)


@cache
def _shipped(code: str) -> dict[str, str]:
    path = SHIPPED_FOLDER / f"{code}.toml"
    return {key: text for key, text in _flatten(read_toml(path), path) if key not in _Heading.model_fields}


@cache
def _earlier() -> dict[str, dict[str, Any]]:
    """Each key of release 1.0.0, with its `blanks` and the `crc` of its shipped words by language code."""
    keys: dict[str, dict[str, Any]] = json.loads((SHIPPED_FOLDER / "keys-1.0.0.json").read_bytes())
    return keys


def _blanks_of(text: str) -> list[str]:
    return sorted(set(_BLANK.findall(text)))


def _flatten(tables: Mapping[str, Any], path: Path, above: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    for name, value in tables.items():
        key = ".".join((*above, name))
        if isinstance(value, dict) and len(above) < 8:
            yield from _flatten(value, path, (*above, name))
        elif isinstance(value, str):
            yield key, clean(value)
        else:
            raise InputError(f"{path}: {key} must be text in quotes")


def _faults(words: Mapping[str, str]) -> Iterator[str]:
    english = _shipped("en")
    missing = [key for key in english if key not in words]
    for key, text in words.items():
        if key not in english:
            hint = suggestion(key, missing or english)
            yield f"unknown key {key!r}" + (f", {hint}" if hint.endswith("?") else "")
            continue
        wanted, given = _blanks_of(english[key]), _blanks_of(text)
        if english[key] and not text:
            yield f"{key} is empty"
        elif given != wanted:
            yield f"{key} must have {_blanks(wanted)}, but has {_blanks(given)}"
        elif re.search(r"[{}]", without_blanks(text)):
            yield f"{key} has a brace without its partner"


def _blanks(names: list[str]) -> str:
    return " and ".join(f"{{{name}}}" for name in names) or "no {blank}"
