"""Telling figure from ground."""

import numpy as np
from numpy.typing import NDArray

from markone.cards.card import Picture


def find_figure(picture: Picture) -> NDArray[np.uint8]:
    """How much of each pixel the figure covers, 0 to 255; all 0 on a blank card."""
    grey = picture.astype(np.float32) if picture.ndim == 2 else picture.mean(axis=2)
    ground = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    ink = np.abs(grey - ground)
    if ink.max() < 16:
        return np.zeros(grey.shape, np.uint8)
    return np.asarray((255 * ink / np.median(ink[ink > ink.max() / 3])).clip(0, 255), dtype=np.uint8)
