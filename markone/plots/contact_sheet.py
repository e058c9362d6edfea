"""The contact sheet: each picture beside what the retina sees of it, with the doubtful ones first."""

import io
import math
import os
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
from matplotlib import font_manager, rcParams
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageDraw, ImageOps

from markone.cards.deck import Framing
from markone.cards.display import cell_image
from markone.cards.folders import ImageFile
from markone.cards.images import read_picture
from markone.plots.colours import GREY, INK, PAPER, RED, RULE
from markone.plots.style import label_text, new_figure
from markone.wording import counted, letter_widths

MAX_TILES = 120

# In pixels.
_DPI = 100
_SQUARE = 140
_PADDING, _GUTTER, _MARGIN, _HEADING, _LINE = 10, 14, 32, 100, 16
_TILE_WIDTH = 2 * _SQUARE + 3 * _PADDING

_NAME_LETTERS, _REASON_LETTERS, _MOST_REASON_LINES = 34, 46, 5


def contact_sheet(images: Sequence[ImageFile], framing: Framing, title: str) -> bytes:
    """A PNG of at most `MAX_TILES` images: the doubtful and blank ones, and then some from every folder.

    Raises:
        InputError: A picture cannot be read again.
    """
    shown = _choose(images)
    root = os.path.commonpath([os.path.abspath(image.path.parent) for image in shown])  # noqa: PTH100
    names = [label_text(os.path.relpath(image.path, root), 1000) for image in shown]
    reasons = [
        textwrap.wrap("; ".join(image.problems), _REASON_LETTERS, max_lines=_MOST_REASON_LINES, placeholder=" ...")
        for image in shown
    ]
    columns = min(max(3, round(math.sqrt(len(shown) / 1.2))), 6)
    heights = [
        _SQUARE + 3 * _PADDING + _LINE * (1 + max(map(len, reasons[first : first + columns])))
        for first in range(0, len(shown), columns)
    ]
    tops = _HEADING + np.cumsum([0, *(height + _GUTTER for height in heights)])
    width, height = 2 * _MARGIN + columns * (_TILE_WIDTH + _GUTTER) - _GUTTER, int(tops[-1]) + _MARGIN - _GUTTER
    canvas = Image.new("RGB", (width, height), PAPER)

    with new_figure(width / _DPI, height / _DPI) as figure:
        figure.set_layout_engine("none")
        families, missing = _fonts_for("".join([title, *names]))

        def write(x: float, y: float, text: str, points: float, colour: str) -> None:
            text = f"\N{LEFT-TO-RIGHT MARK}{text}"  # A path keeps its order even if it starts in Hebrew.
            figure.text(x / width, 1 - y / height, text, size=points, color=colour, family=families)

        write(_MARGIN, 48, _ending(_escaped(label_text(title, 1000), missing), width // 17), 18, INK)
        write(_MARGIN, 76, _summary(images, len(shown), framing), 10, GREY)
        for number, (image, name, lines) in enumerate(zip(shown, names, reasons, strict=True)):
            row, column = divmod(number, columns)
            left, top = _MARGIN + column * (_TILE_WIDTH + _GUTTER), int(tops[row])
            canvas.paste(_tile(image, framing, heights[row]), (left, top))
            baseline = top + _SQUARE + 2 * _PADDING + _LINE - 5
            write(left + _PADDING, baseline, _ending(_escaped(name, missing), _NAME_LETTERS), 9, INK)
            for line, text in enumerate(lines, start=1):
                write(left + _PADDING, baseline + line * _LINE, text, 8, RED)
        # matplotlib draws only the words, since it would take a gigabyte to copy the tiles.
        figure.set_dpi(_DPI)
        figure.set_frameon(False)
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    words, content = Image.frombytes("RGBA", size, pixels), io.BytesIO()
    canvas.paste(words, (0, 0), words)
    canvas.save(content, "PNG", compress_level=3)
    return content.getvalue()


def _choose(images: Sequence[ImageFile]) -> list[ImageFile]:
    """Where not all fit, each folder in turn gives one."""
    chosen: list[ImageFile] = []
    for doubtful in (True, False):
        folders: dict[Path, list[int]] = {}
        for number, image in enumerate(images):
            if bool(image.problems) == doubtful:
                folders.setdefault(image.path.parent, []).append(number)
        in_turn = [number for number in chain(*zip_longest(*folders.values())) if number is not None]
        chosen += [images[number] for number in sorted(in_turn[: MAX_TILES - len(chosen)])]
    return chosen


def _summary(images: Sequence[ImageFile], shown: int, framing: Framing) -> str:
    doubtful = sum(bool(image.problems) for image in images)
    count = counted(len(images), "picture") if shown == len(images) else f"{shown} of {len(images):,} pictures"
    doubts = f"{doubtful:,} doubtful or blank, shown first." if doubtful else "None is doubtful."
    return f"{count}, each beside what the retina sees with --framing {framing}. {doubts}"


def _tile(image: ImageFile, framing: Framing, height: int) -> Image.Image:
    tile = Image.new("RGB", (_TILE_WIDTH, height), PAPER)
    edge, thickness = (RED, 2) if image.problems else (RULE, 1)
    ImageDraw.Draw(tile).rounded_rectangle((0, 0, _TILE_WIDTH - 1, height - 1), 6, "white", edge, thickness)
    picture = Image.fromarray(read_picture(image.path, 2 * _SQUARE)[0]).convert("RGB")
    inside = _SQUARE - 2
    method = Image.Resampling.NEAREST if max(picture.size) < inside / 3 else Image.Resampling.LANCZOS
    scale = inside / max(picture.size)
    picture = picture.resize([max(1, round(length * scale)) for length in picture.size], method)
    picture = ImageOps.expand(picture, 1, RULE)
    tile.paste(picture, (_PADDING + (_SQUARE - picture.width) // 2, _PADDING + (_SQUARE - picture.height) // 2))
    retina = cell_image((image.light[framing] >= 128).astype(float), pixels=_SQUARE)
    tile.paste(retina.resize((_SQUARE, _SQUARE), Image.Resampling.NEAREST), (_SQUARE + 2 * _PADDING, _PADDING))
    return tile


def _fonts_for(text: str) -> tuple[list[str], set[str]]:
    """The style's font families and those of this computer that the text needs, and the letters that none has."""
    families, missing = list(rcParams["font.family"]), set(text)
    regular = (font for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400))
    files = {font.name: font.fname for font in regular if "Last Resort" not in font.name}
    shipped = [name for name in ("DejaVu Sans", *families) if name in files]
    for family in chain(shipped, sorted(files)):
        if not missing:
            break
        with suppress(OSError, RuntimeError):  # A broken font is of no use.
            if found := missing.intersection(map(chr, font_manager.get_font(files[family]).get_charmap())):
                missing -= found
                families.append(family)
    return list(dict.fromkeys(families)), missing


def _escaped(text: str, missing: set[str]) -> str:
    """A letter that no font has is given by its number, so that two names never look the same."""
    return "".join(ascii(letter)[1:-1] if letter in missing else letter for letter in text)


def _ending(text: str, most: int) -> str:
    """The end of the text, where a file's own name is. A Chinese character is as wide as two letters."""
    widths = np.cumsum(letter_widths(text)[::-1])
    fitting = int(np.count_nonzero(widths <= most))
    return text if fitting == len(text) else "\N{HORIZONTAL ELLIPSIS}" + text[1 - fitting :]
