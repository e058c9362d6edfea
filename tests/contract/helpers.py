from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from markone.cards.figures import Pose, figure_picture

ROOT = Path(__file__).parents[2]
RELEASE = ROOT / "tests/fixtures/release-1.0.0"
SAMPLES = ROOT / "docs/samples"


def write_letters(folder, labels=None, count=8):
    """Dark letters on white, each a little turned and off centre. `labels` maps a subfolder to its letter."""
    random = np.random.RandomState(0)
    for label, letter in (labels or {"E": "E", "X": "X"}).items():
        (folder / label).mkdir(parents=True)
        for number in range(count):
            pose = Pose(*random.uniform(-2, 2, 2), random.uniform(-12, 12), random.uniform(8, 11))
            Image.fromarray(255 - figure_picture(letter, "block", pose, pixels=100)).save(
                folder / label / f"{number}.png"
            )
    return folder


def write_shapes(folder, boxes, shape, pixels):
    """`boxes` maps a label to its figures' (x, y, half-width), in cells."""
    scale = pixels / 20
    for label, figures in boxes.items():
        (folder / label).mkdir(parents=True)
        for number, (x, y, half) in enumerate(figures):
            image = Image.new("L", (pixels, pixels), 255)
            getattr(ImageDraw.Draw(image), shape)(
                [scale * edge for edge in (x - half, y - half, x + half, y + half)], 0
            )
            image.save(folder / label / f"{number}.png")
    return folder
