"""Which font file draws a letter: a language's own, a shipped one, or else one of this computer's."""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import pygame
import pygame.freetype
from PIL import ImageFont

from markone.files.shipped import ASSETS

Face = Literal["legend", "sign", "text", "bold"]

FONT_FOLDER = ASSETS / "fonts"
FACES: dict[Face, Path] = {
    "legend": FONT_FOLDER / "routed-gothic.ttf",
    "sign": FONT_FOLDER / "LeagueSpartan-Bold.otf",
    "text": FONT_FOLDER / "PTS55F.ttf",
    "bold": FONT_FOLDER / "PTS75F.ttf",
}


@lru_cache(32)
def font_finder(face: Face, first: tuple[Path, ...]) -> Callable[[str], Path | None]:
    """Gives the first of these fonts and the shipped ones that has a letter."""
    return lru_cache(4096)(lambda letter: next((font for font in _fonts(face, first) if _has(font, letter)), None))


@lru_cache(1024)
def system_font_runs(word: str) -> list[tuple[Path, str]]:
    """A word that the shipped fonts lack, in one of this computer's if that can be, so that its letters join."""
    if font := next((font for font in _installed() if all(_has(font, letter) for letter in word)), None):
        return [(font, word)]
    if len(word) > 1:
        return [run for letter in word for run in system_font_runs(letter)]
    return [(FACES["text"], f"[{ord(word):X}]")]


@lru_cache(32)
def _fonts(face: Face, first: tuple[Path, ...]) -> tuple[Path, ...]:
    heavy = face in ("bold", "sign")
    chinese = sorted(FONT_FOLDER.glob("Noto*-Bold.otf" if heavy else "Noto*-Regular.otf"))
    return *first, FACES[face], FACES["bold" if heavy else "text"], *chinese


@cache
def _installed() -> list[Path]:
    """This computer's fonts, which are only looked for when the shipped ones lack a character."""
    paths = {Path(path) for name in pygame.font.get_fonts() if (path := pygame.font.match_font(name))}
    fonts = sorted(path for path in paths if path.suffix.lower() in (".otf", ".ttc", ".ttf"))
    return sorted(fonts, key=lambda path: "sans" not in path.name.lower())


@lru_cache(8192)
def _has(font: Path, letter: str) -> bool:
    if unicodedata.category(letter) in ("Cc", "Cs"):
        return False
    pygame.freetype.init()
    try:
        face = pygame.freetype.Font(font, 12)
        return face.scalable and face.get_metrics(letter)[0] is not None
    except (OSError, pygame.error):
        return False


@lru_cache(48)
def sized_font(font: Path, size: float) -> ImageFont.FreeTypeFont:
    """The font, opened at a size in pixels."""
    return ImageFont.truetype(font, size)
