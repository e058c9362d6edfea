"""Cards such as people bring, made to order."""

import io

import numpy as np
from PIL import Image, ImageDraw

from markone.cards.camera import expose
from markone.cards.card import Card

HOOK = [(0.62, 0.3), (0.35, 0.3), (0.35, 0.5), (0.55, 0.5), (0.35, 0.5), (0.35, 0.72), (0.45, 0.78)]
"""An F with a foot, which no turn or mirror leaves the same."""


def drawn(*strokes, size=240, pen=3):
    """The share of each pixel that these strokes cover. Points run from 0 to 1."""
    image = Image.new("L", (2 * size, 2 * size))
    for stroke in strokes or [HOOK]:
        ImageDraw.Draw(image).line([(2 * size * x, 2 * size * y) for x, y in stroke], 255, round(2 * pen), "curve")
    return np.asarray(image.reduce(2)) / 255


def grid(size=240):
    """x and y of each pixel, from 0 to 1."""
    return np.meshgrid(*[(np.arange(size) + 0.5) / size] * 2)


def disc(radius, x=0.5, y=0.5, size=240):
    across, down = grid(size)
    return (np.hypot(across - x, down - y) <= radius) * 1.0


def shadows(size=240):
    """The share of the light that falls on each pixel, under several kinds of shadow."""
    x, y = grid(size)
    return {
        "none": np.ones_like(x),
        "slope": 1 - 0.6 * x,
        "hard": np.where(x > 0.48, 0.5, 1),
        "diagonal": np.where(x + 0.7 * y > 0.8, 0.45, 1),
        "soft": 1 - 0.55 / (1 + np.exp(-(x + y - 1) * 25)),
        "band": np.where(abs(x - y) < 0.15, 0.55, 1),
        "corner": np.where(np.hypot(x - 1, y - 1) < 0.4, 0.4, 1),
        "lamp": 1 - 0.9 * ((x - 0.5) ** 2 + (y - 0.5) ** 2),
    }


def photo(cover, paper=190, ink=50, light=1.0, grain=0.0):
    tones = (paper + (ink - paper) * cover) * light + np.random.RandomState(0).normal(0, grain, cover.shape)
    return tones.clip(0, 255).round().astype(np.uint8)


def as_jpeg(picture, quality):
    stream = io.BytesIO()
    Image.fromarray(picture).save(stream, "JPEG", quality=quality)
    return np.asarray(Image.open(stream))


def card_of(picture):
    return Card.from_picture("card", picture)


def retina(picture, framing="fit"):
    return expose(card_of(picture), framing) >= 128


def overlap(one, other):
    """Cells lit in both, as a share of those lit in either."""
    return (one & other).sum() / max(1, (one | other).sum())
