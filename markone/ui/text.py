"""Drawing and fitting text. It is never read as markup, and a character that one font lacks comes from the next."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate, chain, groupby, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from PIL import Image, ImageDraw, ImageFont, features
from pygame import Rect, Surface

from markone.ui.cache import sprite_cache
from markone.ui.fonts import Face, font_finder, sized_font, system_font_runs
from markone.ui.palette import INK, Colour
from markone.ui.shapes import Point, Size, tinted

Align = Literal["left", "centre", "right"]

_SHARE_LEFT = {"left": 0.0, "centre": 0.5, "right": 1.0}
_HEIGHT, _BASELINE = 1.4, 1.05
_ARABIC_REACH = 0.25
"""How much further its marks and tails may go, above and below, as a share of the type's size."""
_MARGINS = 2
_BIDI_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "T", "NSM": "M"}
"""Unicode's classes as one letter each: left, right, digit, separator of digits, terminator such as %, and mark."""
_AGAINST_THE_SENTENCE = {True: re.compile(r"L(?:[^R]*[LD])?M*|T?D(?:S?D)*T?"), False: re.compile(r"R(?:[^L]*[RD])?M*")}
"""By whether the sentence runs from right to left: the stretches of it that run the other way."""
_MOST_CHARACTERS = 400
_SMALLEST_LABEL_SHARE, _SMALLEST_PROSE_PIXELS = 0.7, 6
_SPACE = re.compile(r"\s")
_SENTENCE_END = re.compile(r"(?<=\w{3})[.!?] +(?=\S)|[\u3002\uff01\uff1f](?=\w)")
_CHINESE = re.compile("[\u2e80-\uffef]")
_WIDE = "\u2e80-\u9fff\uff00-\uffef"
_WORD = re.compile(
    rf"[\u300c\u201c\uff08\u300a]*(?:[{_WIDE}]|[^ {_WIDE}]+)[\u3001\u3002\u300b\u300d\u201d\uff01-\uff1f]* *"
)


class Style(NamedTuple):
    """`size` is in pixels, and `tracking` is extra space between letters as a share of it."""

    size: float
    colour: Colour = INK
    face: Face = "text"
    tracking: float = 0.0
    fonts: tuple[Path, ...] = ()
    """Font files to try before the face's own."""
    right_to_left: bool = False
    """The direction of the sentence as a whole. Within it, each script and each number keeps its own."""


@dataclass(frozen=True)
class Lettering:
    """Text that `fit` has broken into lines for a box. If it does not fit, the last lines are left out."""

    text: str
    lines: tuple[str, ...]
    style: Style
    align: Align
    fits: bool
    leading: float
    from_top: bool
    """Whether the lines start at the top of the box. Otherwise they are centred in its height."""

    @cached_property
    def width(self) -> float:
        """Of the longest line, in pixels."""
        return max(width(line, self.style) for line in self.lines)

    @property
    def overhang(self) -> int:
        """The extra height that accents and descenders may need outside the box."""
        return round(self.style.size) if self.from_top else 0

    def covers(self, rect: Rect) -> Rect:
        """The part of its box that the lines take up."""
        covered = Rect((0, 0), (self.width, len(self.lines) * self.style.size * self.leading))
        covered.center = rect.center
        covered.x = {"left": rect.left, "centre": covered.x, "right": rect.right - covered.width}[self.align]
        if self.from_top:
            covered.top = rect.top
        return covered.clip(rect)

    def paint(self, surface: Surface, rect: Rect) -> None:
        """Draw the lines in their box."""
        pitch = self.style.size * self.leading
        x = {"left": rect.left, "centre": rect.centerx, "right": rect.right}[self.align]
        top = rect.centery - pitch * (len(self.lines) - 1) / 2
        for number, line in enumerate(self.lines):
            y = rect.y + (number + 0.5) * pitch if self.from_top else top + number * pitch
            write(surface, line, self.style, (x, y), self.align)


def write(
    surface: Surface, text: str, style: Style, at: Point, align: Align = "centre", max_width: float = math.inf
) -> Rect:
    """Draw one line, with the middle of its capitals at the height of `at`, and return its area.

    A line wider than `max_width` shrinks, and then has its middle replaced by an ellipsis.
    """
    return surface.blit(*placed(text, style, at, align, max_width))


def placed(text: str, style: Style, at: Point, align: Align, max_width: float) -> tuple[Surface, tuple[int, int]]:
    """The sprite that `write` draws, and the position of its top left corner."""
    sprite = render(text, style, max_width)
    return sprite, (round(at[0] - sprite.width * _SHARE_LEFT[align]), round(at[1] - sprite.height / 2))


def write_number(surface: Surface, text: str, style: Style, centre: Point, max_width: float = math.inf) -> None:
    """Like `write`, for a reading that changes every frame: it is assembled from cached characters."""
    glyphs = _glyphs(style)
    sprites = [glyphs.get(letter) or glyphs.setdefault(letter, render(letter, style)) for letter in text]
    *offsets, length = accumulate((sprite.width - _MARGINS for sprite in sprites), initial=0)
    if length > max_width:
        write(surface, text, style, centre, max_width=max_width)
        return
    x, y = round(centre[0] - length / 2) - 1, round(centre[1] - sprites[0].height / 2)
    surface.fblits([(sprite, (x + offset, y)) for sprite, offset in zip(sprites, offsets, strict=True)])


@lru_cache(8)
def _glyphs(style: Style) -> dict[str, Surface]:
    """The characters that `write_number` has drawn in this style."""
    return {}


@lru_cache(2048)
def fit(text: str, style: Style, box: Size, align: Align, leading: float = 1.32, *, prose: bool = False) -> Lettering:
    """Wrap text in a box of this many pixels, in the largest type up to the style's that fits.

    A label is centred in the box's height, keeps its words whole, and shrinks only a little: past that, the layout is
    at fault, and the result's `fits` says so. `prose` starts at the top, and shrinks for as long as it can be read.
    """
    room, height = box if prose else (box[0] - _MARGINS, box[1] + 1)
    whole_words = [] if prose else _words(text)
    for size in _shrinking(style.size, prose):
        tried = style._replace(size=size)
        lines = wrap(text, tried, room)
        if len(lines) * size * leading <= height and all(width(word, tried) <= room for word in whole_words):
            if align == "centre" or (len(lines) == 2 and not prose):
                lines = _balanced(text, tried, room)
            return Lettering(text, lines, tried, align, True, leading, prose)
    return Lettering(text, lines[: max(1, int(box[1] / size / leading))], tried, align, False, leading, prose)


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


@lru_cache(4096)
def width(text: str, style: Style) -> float:
    """Of one line, in pixels."""
    return sum(run.width + style.tracking * style.size for run in _runs(text, style))


@sprite_cache(megabytes=6)
def render(text: str, style: Style, max_width: float = math.inf) -> Surface:
    """One line on a transparent sprite."""
    text = text[:_MOST_CHARACTERS]
    if max_width < math.inf and (natural := width(text, style)) > max_width:
        style = style._replace(size=max(1, math.floor(style.size * max(0.6, max_width / natural) * 2) / 2))
        whole, length = text, len(text)
        while length > 1 and (natural := width(text, style)) > max_width + 1:
            length = max(1, min(length - 1, int(length * max_width / natural)))
            text = whole[: (length + 1) // 2] + "\u2026" + whole[len(whole) - length // 2 :]
    reach = _ARABIC_REACH if has_right_to_left(text) else 0
    size = (
        max(1, math.ceil(width(text, style) - style.tracking * style.size) + _MARGINS),
        math.ceil(style.size * (_HEIGHT + 2 * reach)),
    )
    # Spaced letters are set one by one, and a small one would be a whole pixel out of place.
    finer = 3 if style.tracking and style.size < 24 else 1
    mask, fine = (
        Image.new("L", (size[0] * finer, size[1] * finer)),
        style._replace(size=round(style.size * 2) / 2 * finer),
    )
    pen, x = ImageDraw.Draw(mask), float(finer)
    baseline, runs = round(style.size * (_BASELINE + reach)) * finer, _runs(text, fine)
    for number, run in enumerate(runs):
        if number:
            x += runs[number - 1].width + style.tracking * style.size * finer
        pen.text((x, baseline), run.text, 255, run.font, "ls", direction=run.direction)
    return tinted(mask.reduce(finer), style.colour)


def has_right_to_left(text: str) -> bool:
    """Whether any of its letters are of a script that is written from right to left."""
    return not text.isascii() and not {"R", "AL"}.isdisjoint(map(unicodedata.bidirectional, text))


@cache
def can_shape() -> bool:
    """Whether letters are joined and ordered as their script demands. For that, Pillow needs the system's FriBiDi."""
    return bool(features.check_feature("raqm"))


def missing(text: str, style: Style) -> set[str]:
    """The characters that neither the style's fonts nor the shipped ones can draw."""
    font_for = font_finder(style.face, style.fonts)
    return {letter for letter in text if not letter.isspace() and not font_for(letter)}


def _shrinking(size: float, prose: bool) -> Iterator[float]:
    """The sizes of type to try, the largest first."""
    if prose:
        yield size
        while size > _SMALLEST_PROSE_PIXELS:
            size *= 0.94
            yield size
    else:
        largest = max(1, round(size))
        yield from range(largest, math.ceil(largest * _SMALLEST_LABEL_SHARE) - 1, -1)


def _balanced(text: str, style: Style, room: int) -> tuple[str, ...]:
    """The same number of lines, about equally long, so that no word is left alone on the last.

    Two lines are parted between two sentences, where there is room for that.
    """
    lines = wrap(text, style, room)
    if len(lines) == 1:
        return lines
    if len(lines) == 2 and "\n" not in text:
        halves = [(text[: end.end()].rstrip(), text[end.end() :]) for end in _SENTENCE_END.finditer(text)]
        longer = {pair: max(width(half, style) for half in pair) for pair in halves}
        if longer and min(longer.values()) <= room:
            return min(longer, key=longer.__getitem__)
    longest_word = max((width(word, style) for word in _words(text)), default=0)
    mean = sum(width(line, style) for line in lines) / len(lines)
    for narrower in range(int(max(mean, longest_word)) + 1, room, max(1, round(style.size / 2))):
        if len(even := wrap(text, style, narrower)) == len(lines):
            return even
    return lines


def _words(text: str) -> list[str]:
    """The words that a line must not break. Chinese may break anywhere."""
    return _CHINESE.sub(" ", text).split()


class _Run(NamedTuple):
    """Text in one font. Pillow shapes it with HarfBuzz, and orders it with FriBiDi."""

    text: str
    font: ImageFont.FreeTypeFont
    direction: Literal["ltr", "rtl"] | None = None

    @property
    def width(self) -> float:
        return self.font.getlength(self.text, direction=self.direction)


def _runs(text: str, style: Style) -> list[_Run]:
    """The runs of a line, from left to right."""
    text = _SPACE.sub(" ", unicodedata.normalize("NFC", text))
    runs = _font_runs(text, style)
    if not ((style.right_to_left or has_right_to_left(text)) and can_shape()):
        return [_Run(piece, run.font) for run in runs for piece in run.text] if style.tracking else runs
    if len(runs) == 1:
        return [runs[0]._replace(direction="rtl" if style.right_to_left else "ltr")]
    return _ordered_runs(text, style, style.right_to_left)


def _ordered_runs(text: str, style: Style, right_to_left: bool) -> list[_Run]:
    """Pillow orders text only within one font, so a line in several is cut wherever its direction turns."""
    kinds = "".join(_BIDI_KINDS.get(unicodedata.bidirectional(letter), "N") for letter in text)
    spans = (turn.span() for turn in _AGAINST_THE_SENTENCE[right_to_left].finditer(kinds))
    pieces = []
    for number, (start, end) in enumerate(pairwise([0, *chain.from_iterable(spans), len(text)])):
        stretch, against = text[start:end], number % 2
        if against and not right_to_left:
            pieces.append(_ordered_runs(stretch, style, True))
        elif right_to_left and not against:
            pieces.append([run._replace(direction="rtl") for run in reversed(_font_runs(stretch, style))])
        else:
            pieces.append(_font_runs(stretch, style))
    return [run for piece in (reversed(pieces) if right_to_left else pieces) for run in piece]


def _font_runs(text: str, style: Style) -> list[_Run]:
    """In reading order. A character that no font has is spelled by its number, so that labels stay distinct."""
    runs = []
    for shipped, group in groupby(text, font_finder(style.face, style.fonts)):
        stretch = "".join(group)
        for path, run in [(shipped, stretch)] if shipped else system_font_runs(stretch):
            runs.append(_Run(run, sized_font(path, max(1, round(style.size * 2) / 2))))
    return runs
