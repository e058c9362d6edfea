"""The camera: frames a card's figure and throws it on the retina."""

import numpy as np
from PIL import Image

from markone.cards.card import Card
from markone.cards.deck import Framing, Light


def expose(card: Card, framing: Framing = "fit", side: int = 20) -> Light:
    """The light on each photocell, [side, side], figure bright."""
    from scipy import ndimage

    if card.blank:
        return np.zeros((side, side), np.uint8)
    image = Image.fromarray(card.figure)
    if framing == "fixed":
        return np.asarray(image.resize((side, side), Image.Resampling.BOX))
    rows, columns = np.nonzero(card.figure >= 128)
    half = (max(np.ptp(rows), np.ptp(columns)) + 1) / 2 / 0.8
    x, y = (columns.min() + columns.max() + 1) / 2, (rows.min() + rows.max() + 1) / 2
    plate = np.asarray(image.crop((x - half, y - half, x + half, y + half)).resize((5 * side, 5 * side))) >= 100
    distance = ndimage.distance_transform_edt(~plate)
    wide = distance <= min(np.quantile(distance, 0.28), 7)
    return np.asarray(Image.fromarray(wide).convert("L").reduce(5))
