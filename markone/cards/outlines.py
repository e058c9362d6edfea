"""The stencils of drawn figures: from the outlines in assets/typefaces, from a font file, or of a bar."""

import io
import tomllib
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from markone.errors import InputError
from markone.files.reading import font_characters
from markone.files.shipped import ASSETS

FIGURE_UNITS = 14
"""The width of a figure in the units of its outline. A letter is 15 units high."""

PIXELS_PER_UNIT = 40
_STENCIL_UNITS = 16
_CAPITAL_UNITS = 15
_EM_PIXELS = 1000
_USUAL_CAPITAL_PIXELS = 700


@dataclass(frozen=True)
class FontFile:
    """A user's font. It holds the file's content, so that cards can be drawn again after the file is gone."""

    name: str
    content: bytes = field(repr=False)
    characters: frozenset[int] = field(repr=False, compare=False)

    @classmethod
    def read(cls, path: Path) -> "FontFile":
        """Open a TrueType or OpenType file, or raise `InputError`."""
        characters = font_characters(path)
        return cls(path.name, path.read_bytes(), characters)


@lru_cache(maxsize=256)
def stencil(source: "str | FontFile | tuple[float, float]", name: str) -> Image.Image:
    """A figure, white on black and centred, with PIXELS_PER_UNIT.

    Args:
        source: The name of a file in assets/typefaces, a font, or the units across and down of a rectangle.
        name: The figure or character.

    Raises:
        InputError: The font cannot draw the character.
    """
    if isinstance(source, FontFile):
        return _glyph(source, name)
    if isinstance(source, tuple):
        return Image.new("L", (round(source[0] * PIXELS_PER_UNIT), round(source[1] * PIXELS_PER_UNIT)), 255)
    return _shipped(source, name)


@lru_cache(maxsize=64)
def depth(source: "str | FontFile | tuple[float, float]", name: str) -> Image.Image:
    """For each pixel of `stencil`, how far it lies inside the figure's edge, in units; 0 on the ground."""
    from scipy import ndimage

    pixels = np.asarray(ndimage.distance_transform_edt(np.pad(np.asarray(stencil(source, name)) > 127, 1)))[1:-1, 1:-1]
    return Image.fromarray((np.maximum(pixels - 0.5, 0) / PIXELS_PER_UNIT).astype(np.float32))


def _glyph(font: FontFile, character: str) -> Image.Image:
    """At the size that makes the font's H as high as a shipped letter, or smaller if it would not fit the stencil."""
    named = f"{character!r} (U+{ord(character):04X})"
    if ord(character) not in font.characters:
        raise InputError(f"the font {font.name} has no character {named}")
    try:
        face = ImageFont.truetype(io.BytesIO(font.content), _EM_PIXELS, layout_engine=ImageFont.Layout.BASIC)
        left, top, right, bottom = face.getbbox(character)
        image = Image.new("L", (int(right - left), int(bottom - top)))
        ImageDraw.Draw(image).text((-left, -top), character, 255, face)
        capital = -face.getbbox("H", anchor="ls")[1] if ord("H") in font.characters else 0
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"the font {font.name} cannot draw {named}: {error}") from error
    if not (ink := image.getbbox()):
        raise InputError(f"the character {named} is blank in the font {font.name}")
    image = image.crop(ink)
    scale = PIXELS_PER_UNIT * min(_CAPITAL_UNITS / (capital or _USUAL_CAPITAL_PIXELS), _STENCIL_UNITS / max(image.size))
    return image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)))


def _shipped(typeface: str, name: str) -> Image.Image:
    """An outline is a list of closed contours, painted in order; one that starts with "cut" is cut out. A contour is
    points "x,y", with y downward. A point "~x,y" is the control point of a quadratic curve, as in TrueType.
    """
    image = Image.new("L", (_STENCIL_UNITS * PIXELS_PER_UNIT,) * 2)
    pen = ImageDraw.Draw(image)
    margin = (_STENCIL_UNITS - FIGURE_UNITS) / 2
    for contour in _outlines(typeface)[name]:
        points = (_polygon(contour.removeprefix("cut").split()) + margin) * PIXELS_PER_UNIT
        pen.polygon(points.round().ravel().tolist(), fill=0 if contour.startswith("cut") else 255)
    return image


@cache
def _outlines(typeface: str) -> dict[str, list[str]]:
    return tomllib.loads((ASSETS / "typefaces" / f"{typeface}.toml").read_text(encoding="utf-8"))


def _polygon(words: list[str]) -> NDArray[np.float64]:
    is_control = [word.startswith("~") for word in words]
    points = np.array([word.removeprefix("~").split(",") for word in words], dtype=np.float64)
    along = np.linspace(0, 1, 17)[:, None]
    segments = []
    for index, point in enumerate(points):
        if is_control[index]:
            neighbours = (index - 1, (index + 1) % len(points))
            start, end = ((points[other] + point) / 2 if is_control[other] else points[other] for other in neighbours)
            segments.append((1 - along) ** 2 * start + 2 * along * (1 - along) * point + along**2 * end)
        else:
            segments.append(point[None])
    return np.concatenate(segments)
