"""Small pictures of the retina, and the HTML that shows them in a report or a notebook."""

import base64
import io
from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ImageColor import getrgb

from markone.core.arrays import Floats
from markone.wording import number

Pictures = Sequence[tuple[str, Floats]]
"""Each with its label: cells from 0 to 1, or where they are called signed, volts."""

_NEGATIVE, _ZERO, _POSITIVE = "#1f5a8a", "#faf8f3", "#b5442a"
CELL_DARK, CELL_LIT, _BORDER = "#181715", "#fff4d6", "#34322d"
_PIXELS = 160
_HATCH_PIXELS = 8
_WIDEST_SHARED_SCALE = 3
"""The ratio of two pictures' peaks, above which the weaker would be too pale on the scale of the stronger."""


def cell_image(cells: Floats, limit: float | None = None, pixels: int = _PIXELS) -> Image.Image:
    """Draw cells as lamps on black, about `pixels` wide.

    With a `limit` they are signed values, from blue at minus that through white to red. Blue is hatched, so that the
    sign can be read in greyscale.
    """
    scale = max(1, pixels // max(cells.shape))

    def painted(levels: Floats, stops: list[float], colours: list[str]) -> NDArray[np.uint8]:
        channels = [np.interp(levels, stops, channel) for channel in zip(*map(getrgb, colours), strict=True)]
        return np.stack(channels, axis=-1).round().astype(np.uint8).repeat(scale, axis=0).repeat(scale, axis=1)

    if limit is None:
        picture = painted(cells, [0, 1], [CELL_DARK, CELL_LIT])
        if scale >= 6:
            picture[::scale] = picture[:, ::scale] = getrgb(_BORDER)
    else:
        # A negative cell has stripes that are darker and paler than its value.
        stripes, between = (
            painted(np.where(cells < 0, share * cells, cells), [-limit, 0, limit], [_NEGATIVE, _ZERO, _POSITIVE])
            for share in (1.7, 0.4)
        )
        on_stripe = np.indices(stripes.shape[:2]).sum(axis=0) % _HATCH_PIXELS < _HATCH_PIXELS / 2
        picture = np.where(on_stripe[..., None], stripes, between)
    return Image.fromarray(picture)


def scale_image() -> Image.Image:
    """The colour scale of signed values, from the lowest on the left."""
    return cell_image(np.tile(np.linspace(-1, 1, 320), (16, 1)), 1)


def labelled_images(pictures: Pictures, signed: bool) -> tuple[list[tuple[str, Image.Image]], list[str]]:
    """Return each picture's label and image, and the text for the left, middle and right of their colour scale.

    Signed pictures share one scale, unless that would leave some of them blank; then each label gives its own.
    """
    if not signed:
        return [(label, cell_image(cells)) for label, cells in pictures], []
    peaks = [float(np.abs(cells).max()) for _, cells in pictures]
    most = max(peaks, default=0) or 1.0
    if all(peak * _WIDEST_SHARED_SCALE >= most for peak in peaks if peak):
        ends = [f"\N{MINUS SIGN}{number(most)} V", "0", f"+{number(most)} V"]
        return [(label, cell_image(cells, most)) for label, cells in pictures], ends
    images = [
        (f"{label}\npeak {number(peak)} V", cell_image(cells, peak or 1))
        for (label, cells), peak in zip(pictures, peaks, strict=True)
    ]
    return images, ["\N{MINUS SIGN}peak", "0", "+peak"]


def pictures_html(pictures: Pictures, signed: bool = False) -> str:
    """The pictures with their labels, and a colour scale if `signed`. The HTML needs no style sheet."""
    images, ends = labelled_images(pictures, signed)
    width = 124 if signed else 84 if len(images) <= 8 else 52
    items = "".join(
        f'<div style="min-width: 0; white-space: pre-line">{_image(image, label)}{escape(label)}</div>'
        for label, image in images
    )
    scale = ""
    if ends:
        marks = "".join(
            f'<span style="flex: 1; text-align: {side}">{end}</span>'
            for side, end in zip(("left", "center", "right"), ends, strict=True)
        )
        bar = _image(scale_image(), "Colour scale")
        scale = f'<div style="width: 256px; margin-top: 10px">{bar}<div style="display: flex">{marks}</div></div>'
    grid = f"display: grid; grid-template-columns: repeat(auto-fill, minmax({width}px, 1fr)); gap: 6px {width // 12}px"
    return (
        f'<div class="gallery" style="font: 11px/1.3 Helvetica, Arial, sans-serif; text-align: center">'
        f'<div style="{grid}">{items}</div>{scale}</div>'
    )


def values_html(maps: Floats) -> str:
    """`pictures_html` of a machine's projected values [R-units, side, side]."""
    return pictures_html([(f"R-unit {unit + 1}", cells) for unit, cells in enumerate(maps)], signed=True)


def summary_html(title: str, facts: Mapping[str, object], *parts: tuple[str, str]) -> str:
    """What a notebook shows of an object: a title, some facts, and for each of `parts` a caption above its HTML."""
    listed = "; ".join(f"{escape(name)}: <b>{escape(str(value))}</b>" for name, value in facts.items())
    body = "".join(f'<p style="margin: 10px 0 4px"><i>{escape(caption)}</i></p>{html}' for caption, html in parts)
    # The classes keep a notebook from reading a label's dollar signs as mathematics.
    opening = '<div class="tex2jax_ignore mathjax_ignore" style="max-width: 760px">'
    return f"{opening}<p><b>{escape(title)}</b><br>{listed}</p>{body}</div>"


def data_address(content: bytes, media_type: str) -> str:
    """A file's content as a `data:` address."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _image(image: Image.Image, label: str) -> str:
    file = io.BytesIO()
    image.save(file, "PNG")
    style = "display: block; width: 100%; margin: 0 0 3px; box-sizing: border-box; border: 1px solid #d9d4c7"
    return f'<img alt="{escape(label)}" style="{style}" src="{data_address(file.getvalue(), "image/png")}">'
