"""Lettering. Text is never read as markup, and a character that one font lacks comes from the next."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Literal

import pygame
import pygame.freetype
from PIL import Image, ImageDraw, ImageFont
from pygame import Rect, Surface

from markone.files.shipped import ASSETS
from markone.ui.cache import kept
from markone.ui.palette import INK, Colour
from markone.ui.shapes import Point, tinted

Face = Literal["legend", "sign", "text", "bold"]
Align = Literal["left", "centre", "right"]

_FONTS = ASSETS / "fonts"
_FACES: dict[Face, Path] = {
    "legend": _FONTS / "routed-gothic.ttf",
    "sign": _FONTS / "LeagueSpartan-Bold.otf",
    "text": _FONTS / "PTS55F.ttf",
    "bold": _FONTS / "PTS75F.ttf",
}
_SHARE_LEFT = {"left": 0.0, "centre": 0.5, "right": 1.0}
_HEIGHT, _BASELINE = 1.4, 1.05
_MARGINS = 2
_MOST_CHARACTERS = 400
_WIDE = "\u2e80-\u9fff\uff00-\uffef"
_WORD = re.compile(
    rf"[\u300c\u201c\uff08\u300a]*(?:[{_WIDE}]|[^ {_WIDE}]+)[\u3001\u3002\u300b\u300d\u201d\uff01-\uff1f]* *"
)


@dataclass(frozen=True)
class Style:
    """`size` is in pixels, and `tracking` is extra space between letters as a share of it."""

    size: float
    colour: Colour = INK
    face: Face = "text"
    tracking: float = 0.0
    fonts: tuple[Path, ...] = ()
    """Font files to try before the face's own."""


def write(
    surface: Surface, text: str, style: Style, at: Point, align: Align = "centre", max_width: float = math.inf
) -> Rect:
    """One line, with the middle of its capitals at the height of `at`. To fit, it shrinks, then loses its middle."""
    sprite = render(text, style, max_width)
    return surface.blit(sprite, (round(at[0] - sprite.width * _SHARE_LEFT[align]), round(at[1] - sprite.height / 2)))


def figures(surface: Surface, text: str, style: Style, centre: Point, max_width: float = math.inf) -> None:
    """Like `write`, for a reading that changes every frame: it is put together from kept letters."""
    sprites = [render(letter, style) for letter in text]
    length = sum(sprite.width - _MARGINS for sprite in sprites)
    if length > max_width:
        write(surface, text, style, centre, max_width=max_width)
        return
    x, y = round(centre[0] - length / 2) - 1, round(centre[1] - sprites[0].height / 2)
    for sprite in sprites:
        surface.blit(sprite, (x, y))
        x += sprite.width - _MARGINS


def paragraph(
    surface: Surface, text: str, style: Style, rect: Rect, align: Align = "left", leading: float = 1.3
) -> int:
    """Wrapped lines from the top of `rect`, in type made smaller until they fit. Returns the height used."""
    while len(lines := wrap(text, style, rect.width)) * style.size * leading > rect.height and style.size > 6:
        style = replace(style, size=style.size * 0.94)
    pitch = style.size * leading
    for number, line in enumerate(lines[: max(1, int(rect.height / pitch))]):
        write(surface, line, style, (rect.x + rect.width * _SHARE_LEFT[align], rect.y + (number + 0.5) * pitch), align)
    return min(rect.height, math.ceil(len(lines) * pitch))


@lru_cache(256)
def wrap(text: str, style: Style, max_width: float) -> tuple[str, ...]:
    """Lines broken at spaces, between Chinese characters, and within a word only if it is wider than a line."""
    lines = []
    for given in text.split("\n"):
        line = ""
        for word in _WORD.findall(given):
            for piece in [word] if width(word.rstrip(), style) <= max_width else word:
                if line and width((line + piece).rstrip(), style) > max_width:
                    lines.append(line.rstrip())
                    line = ""
                line += piece
        lines.append(line.rstrip())
    return tuple(lines)


def width(text: str, style: Style) -> float:
    return sum(font.getlength(run) + style.tracking * style.size for run, font in _runs(text, style))


@kept(megabytes=6)
def render(text: str, style: Style, max_width: float = math.inf) -> Surface:
    """One line on a clear ground."""
    text = text[:_MOST_CHARACTERS]
    if max_width < math.inf and (natural := width(text, style)) > max_width:
        style = replace(style, size=max(1, math.floor(style.size * max(0.6, max_width / natural) * 2) / 2))
        whole, kept_length = text, len(text)
        while kept_length > 1 and (natural := width(text, style)) > max_width + 1:
            kept_length = max(1, min(kept_length - 1, int(kept_length * max_width / natural)))
            text = whole[: (kept_length + 1) // 2] + "\u2026" + whole[len(whole) - kept_length // 2 :]
    size = (
        max(1, math.ceil(width(text, style) - style.tracking * style.size) + _MARGINS),
        math.ceil(style.size * _HEIGHT),
    )
    # Spaced letters are set one by one, and a small one would be a whole pixel out of place.
    finer = 3 if style.tracking and style.size < 24 else 1
    mask, fine = (
        Image.new("L", (size[0] * finer, size[1] * finer)),
        replace(style, size=round(style.size * 2) / 2 * finer),
    )
    pen, x = ImageDraw.Draw(mask), float(finer)
    for run, font in _runs(text, fine):
        pen.text((x, round(style.size * _BASELINE) * finer), run, 255, font, "ls")
        x += font.getlength(run) + style.tracking * style.size * finer
    return tinted(mask.reduce(finer), style.colour)


def missing(text: str, style: Style) -> set[str]:
    """The characters that neither the style's fonts nor the shipped ones can draw."""
    fonts = _fonts(style.face, style.fonts)
    return {letter for letter in text if not letter.isspace() and not any(_has(font, letter) for font in fonts)}


def _runs(text: str, style: Style) -> Iterator[tuple[str, ImageFont.FreeTypeFont]]:
    """Stretches of one font. A character that no font has is spelled by its number, so that labels stay distinct."""
    letters = (" " if letter.isspace() else letter for letter in unicodedata.normalize("NFC", text))
    for shipped, group in groupby(letters, lambda letter: _shipped_font(letter, style.face, style.fonts)):
        stretch = "".join(group)
        for path, run in [(shipped, stretch)] if shipped else _foreign(stretch):
            font = _sized(path, max(1, round(style.size * 2) / 2))
            yield from ((piece, font) for piece in (run if style.tracking else [run]))


@lru_cache(8192)
def _shipped_font(letter: str, face: Face, first: tuple[Path, ...]) -> Path | None:
    return next((font for font in _fonts(face, first) if _has(font, letter)), None)


@lru_cache(1024)
def _foreign(word: str) -> list[tuple[Path, str]]:
    """A word that the shipped fonts lack, in one of this computer's if that can be, so that its letters join."""
    if font := next((font for font in _installed() if all(_has(font, letter) for letter in word)), None):
        return [(font, word)]
    if len(word) > 1:
        return [run for letter in word for run in _foreign(letter)]
    return [(_FACES["text"], f"[{ord(word):X}]")]


@lru_cache(32)
def _fonts(face: Face, first: tuple[Path, ...]) -> tuple[Path, ...]:
    heavy = face in ("bold", "sign")
    chinese = sorted(_FONTS.glob("Noto*-Bold.otf" if heavy else "Noto*-Regular.otf"))
    return *first, _FACES[face], _FACES["bold" if heavy else "text"], *chinese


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
def _sized(font: Path, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font, size)
