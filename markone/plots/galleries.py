"""A gallery's small pictures of the retina, to embed in a page."""

import base64
import io

import numpy as np
from PIL import Image
from PIL.ImageColor import getrgb

from markone.core.arrays import Floats
from markone.plots.colours import BLUE, CELL_BORDER, CELL_DARK, CELL_LIT, PAPER, RED

_PIXELS = 160


def data_address(cells: Floats, signed: bool) -> str:
    """`cell_image` as a PNG in a `data:` address."""
    file = io.BytesIO()
    cell_image(cells, signed).save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def cell_image(cells: Floats, signed: bool, pixels: int = _PIXELS) -> Image.Image:
    """Cells as lamps on black, or if `signed`, from blue through white to red. It is about `pixels` wide."""
    if signed:
        largest = float(np.abs(cells).max()) or 1.0
        stops, colours = [-largest, 0, largest], [BLUE, PAPER, RED]
    else:
        stops, colours = [0, 1], [CELL_DARK, CELL_LIT]
    channels = zip(*map(getrgb, colours), strict=True)
    picture = np.stack([np.interp(cells, stops, channel) for channel in channels], axis=-1)
    scale = max(1, pixels // max(cells.shape))
    picture = picture.round().astype(np.uint8).repeat(scale, axis=0).repeat(scale, axis=1)
    if not signed and scale >= 6:
        picture[::scale] = picture[:, ::scale] = getrgb(CELL_BORDER)
    return Image.fromarray(picture)
