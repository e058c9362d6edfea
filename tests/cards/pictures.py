"""Pictures for the tests of folders: scribbles, copies of them, pages, and cards of either polarity."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from markone.cards.figures import Pose, figure_picture


def scribble(seed, pixels=96, pen=3):
    image = Image.new("L", (pixels, pixels), 255)
    points = np.random.RandomState(seed).uniform(0.2, 0.8, 14) * pixels
    ImageDraw.Draw(image).line(points.tolist(), 0, pen)
    return image


def _saved_again(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=60)
    return Image.open(file)


ALTERATIONS = {
    "exact": Image.Image.copy,
    "saved again": _saved_again,
    "smaller": lambda image: ImageOps.scale(image, 0.6),
    "larger": lambda image: ImageOps.scale(image, 2.5),
    "turned": lambda image: image.rotate(2, Image.Resampling.BICUBIC, fillcolor=255),
    "shifted": lambda image: image.rotate(0, translate=(3, -2), fillcolor=255),
}


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path


def write_scribbles(folder, seeds, alteration="exact", suffix=""):
    """Scribbles under the labels a and b, which mean nothing."""
    for seed in seeds:
        save(ALTERATIONS[alteration](scribble(seed)), folder / "ab"[seed % 2] / f"{seed}{suffix}.png")
    return folder


MARKS = {
    "X": [[(0, 0), (1, 1)], [(1, 0), (0, 1)]],
    "O": [[(0.5 + np.cos(angle) / 2, 0.5 + np.sin(angle) / 2) for angle in np.linspace(0, 2 * np.pi, 30)]],
    "L": [[(0.1, 0), (0.1, 1), (0.8, 1)]],
    "i": [[(0.5, 0.35), (0.5, 1)], [(0.5, 0), (0.5, 0.08)]],
    "=": [[(0, 0.3), (1, 0.3)], [(0, 0.7), (1, 0.7)]],
    "5": [[(0.35, 0), (0.9, 0)], [(0.2, 0.05), (0.2, 0.45), (0.8, 0.5), (0.8, 0.95), (0.15, 1)]],
}
"""Strokes in a unit square. The last three marks have two separate parts."""


def page(rows, paper="plain", seed=0):
    """A sheet with these rows of marks, each about 50 pixels high and a little different."""
    random = np.random.RandomState(seed)
    image = Image.new("RGB", (900, 700), (245, 243, 235))
    pen = ImageDraw.Draw(image)
    if paper != "plain":
        for y in range(20, 700, 40):
            pen.line([(0, y), (900, y)], (140, 170, 215), 2)
        for x in range(20, 900, 40) if paper == "squared" else [60]:
            pen.line([(x, 0), (x, 700)], (140, 170, 215) if paper == "squared" else (220, 100, 100), 2)
    for row, marks in enumerate(rows):
        for column, mark in enumerate(marks):
            corner = np.array([130 + 110 * column, 110 + 125 * row]) + random.uniform(-8, 8, 2)
            lens = 50 * (np.eye(2) + random.uniform(-0.13, 0.13, (2, 2)))
            for stroke in MARKS[mark]:
                pen.line((corner + np.array(stroke) @ lens).ravel().tolist(), (25, 25, 60), 4, "curve")
    return image


def photographed(image):
    """Askew on a table, under uneven light."""
    table = (110, 70, 30)
    image = ImageOps.expand(image.rotate(5, Image.Resampling.BICUBIC, expand=True, fillcolor=table), 60, table)
    tones = np.asarray(image) * np.linspace(0.6, 1, image.width)[:, None]
    grain = np.random.RandomState(0).normal(0, 3, (image.height, image.width, 1))
    return Image.fromarray((tones + grain).clip(0, 255).astype(np.uint8))


def clear_letter(name, polarity, turn=0.0):
    """With a margin, which leaves no doubt about the polarity."""
    tones = figure_picture(name, pose=Pose(turn_degrees=turn, size_cells=11), pixels=60)
    return Image.fromarray(255 - tones if polarity == "dark" else tones)


def corner(polarity):
    """A bold L with no margin, or just as well a square in the corner of a card of the other tone."""
    tones = np.full((60, 60), 255, np.uint8)
    tones[:40, 20:] = 0
    return Image.fromarray(255 - tones if polarity == "dark" else tones)
