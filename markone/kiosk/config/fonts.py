"""The fonts that a language is drawn in, and the characters that they hold."""

import logging
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from markone.errors import InputError
from markone.files.shipped import ASSETS
from markone.files.toml import PathText, Table

SHIPPED_FOLDER = ASSETS / "fonts"


@dataclass(frozen=True)
class Fonts:
    regular: Path
    bold: Path


DEFAULT_FONTS = Fonts(SHIPPED_FOLDER / "PTS55F.ttf", SHIPPED_FOLDER / "PTS75F.ttf")


class FontChoice(Table):
    """Font files, each a path from the file that names it, or the name of a shipped one."""

    font: PathText | None = None
    bold_font: PathText | None = None


def find_fonts(choice: FontChoice, named_in: Path, otherwise: Fonts) -> Fonts:
    """The chosen fonts. A `font` with no `bold_font` serves for headings too."""
    regular = otherwise.regular if choice.font is None else _find(choice.font, named_in)
    if choice.bold_font is not None:
        return Fonts(regular, _find(choice.bold_font, named_in))
    return otherwise if choice.font is None else Fonts(regular, regular)


@lru_cache(32)
def characters(font: Path) -> frozenset[str]:
    """All that the font can draw; of a collection, all that its first font can, which is the one that is used."""
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    try:
        with font.open("rb") as file:
            return frozenset(map(chr, TTFont(file, fontNumber=0, lazy=True).getBestCmap()))
    except Exception as error:  # fontTools has no one kind of error for a damaged file
        raise InputError(f"{font} is not a TrueType or OpenType font that can be read") from error


def _find(name: str, named_in: Path) -> Path:
    for font in (named_in.parent / name, SHIPPED_FOLDER / name):
        if os.path.isfile(font):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
            characters(font)
            return font
    raise InputError(f"{named_in}: there is no font file {named_in.parent / name}")
