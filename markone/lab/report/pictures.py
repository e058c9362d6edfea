"""Small pictures of the retina, to be carried inside a page."""

import base64
import io

import numpy as np
from PIL import Image

from markone.core.arrays import Floats

_PIXELS = 160
_DARK, _LIT, _RULING = (24, 23, 21), (255, 244, 214), (52, 50, 45)
_BLUE, _PAPER, _RED = (31, 90, 138), (250, 248, 243), (181, 68, 42)


def data_address(cells: Floats, signed: bool) -> str:
    """A PNG as a `data:` address: lamps on black, or if `signed`, blue through white to red."""
    if signed:
        largest = float(np.abs(cells).max()) or 1.0
        stops, colours = [-largest, 0, largest], [_BLUE, _PAPER, _RED]
    else:
        stops, colours = [0, 1], [_DARK, _LIT]
    picture = np.stack([np.interp(cells, stops, channel) for channel in zip(*colours, strict=True)], axis=-1)
    scale = max(1, _PIXELS // max(cells.shape))
    picture = picture.round().astype(np.uint8).repeat(scale, axis=0).repeat(scale, axis=1)
    if not signed and scale >= 6:
        picture[::scale] = picture[:, ::scale] = _RULING
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
