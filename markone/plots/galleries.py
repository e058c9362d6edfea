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
    """A PNG as a `data:` address: lamps on black, or if `signed`, blue through white to red."""
    if signed:
        largest = float(np.abs(cells).max()) or 1.0
        stops, colours = [-largest, 0, largest], [BLUE, PAPER, RED]
    else:
        stops, colours = [0, 1], [CELL_DARK, CELL_LIT]
    channels = zip(*map(getrgb, colours), strict=True)
    picture = np.stack([np.interp(cells, stops, channel) for channel in channels], axis=-1)
    scale = max(1, _PIXELS // max(cells.shape))
    picture = picture.round().astype(np.uint8).repeat(scale, axis=0).repeat(scale, axis=1)
    if not signed and scale >= 6:
        picture[::scale] = picture[:, ::scale] = getrgb(CELL_BORDER)
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
