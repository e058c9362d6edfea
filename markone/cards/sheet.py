"""Finding a sheet of paper in a photograph that also shows the table."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from markone.cards.regions import Mask, border, closed, darkest, filled, lightest, pieces, spanned, spread

_PIXELS = 128


def find_sheet(picture: NDArray[np.uint8]) -> Mask | None:
    """The inside of what may be a light sheet on a table, short of its edges; None where no table shows."""
    height, width = picture.shape[:2]
    scale = _PIXELS / max(height, width)
    if min(height, width) < 96 or min(height, width) * scale < 32:
        return None
    if np.quantile(border(picture), 0.03) > 0.92 * picture.max():
        return None
    small = Image.fromarray(picture).convert("RGB").resize((round(width * scale), round(height * scale)))
    channels = np.stack([closed(np.asarray(channel, np.float32), 5) for channel in small.split()]) + 16
    sheet = _surrounded(channels)
    if sheet is None:
        sheet = _paper_coloured(channels)
    if sheet is None:
        return None
    inside = ~spread(~sheet, 5)
    return np.asarray(Image.fromarray(inside).resize((width, height))) if inside.mean() > 0.1 else None


def _surrounded(channels: NDArray[np.float32]) -> Mask | None:
    """A sheet with its edge in view all round, though a shadow may divide it."""
    edges = np.any([lightest(tones, 3) > 1.12 * darkest(tones, 3) for tones in channels], axis=0)
    numbers, areas = pieces(~edges)
    areas[border(numbers).astype(np.intp)] = 0
    sheet = filled(spread((areas > 0.04 * edges.size)[numbers], 3))
    if sheet.mean() < 0.2 or sheet.sum() < 0.9 * spanned(sheet).sum():
        return None
    grey = channels.mean(axis=0)
    return spanned(sheet) if np.quantile(grey[sheet], 0.75) > 1.1 * np.median(border(grey)) else None


def _paper_coloured(channels: NDArray[np.float32]) -> Mask | None:
    """A sheet that runs out of the picture. A shadow keeps the paper's hue and some of its light; a table does not."""
    grey = channels.mean(axis=0)
    light = grey >= np.quantile(grey, 0.7)
    hues = channels / grey
    strangeness = np.abs(hues - np.median(hues[:, light], axis=1)[:, None, None]).max(axis=0)
    numbers, areas = pieces((strangeness < 0.25) & (grey > 0.27 * np.median(grey[light])))
    sheet = filled(numbers == areas.argmax())
    return sheet if 0.4 < sheet.mean() < 0.99 and sheet.sum() > 0.93 * spanned(sheet).sum() else None
