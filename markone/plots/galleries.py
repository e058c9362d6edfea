"""A gallery's small pictures of the retina, as one figure."""

import math

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from markone.cards.display import labelled_images, scale_image
from markone.plots.colours import RULE
from markone.plots.data import Gallery
from markone.plots.style import PAGE_INCHES, label_text, new_figure, text_scale, wrapped

_GAP = 0.1
"""Between pictures, as a share of one."""
_LINE_INCHES, _LETTER_INCHES = 0.15, 0.07


def draw_gallery(gallery: Gallery, width_inches: float = PAGE_INCHES) -> Figure:
    """Draw the pictures in rows, each above its label, with a colour scale if they are signed."""
    images, ends = labelled_images(gallery.pictures, gallery.signed)
    scale = text_scale(width_inches)
    most = round(width_inches / scale / (1.4 if gallery.signed else 0.85 if len(images) <= 16 else 0.54))
    columns = max(math.ceil(len(images) / math.ceil(len(images) / most)), min(most, 4))
    pitch, line = width_inches / columns, _LINE_INCHES * scale
    side, letters = pitch * (1 - _GAP), int(pitch / (_LETTER_INCHES * scale))
    labels = [
        "\n".join(wrapped(label_text(part, 3 * letters), letters) for part in label.split("\n")[:4])
        for label, _ in images
    ]
    row = pitch + line * (max(label.count("\n") for label in labels) + 1.2)
    bottom = row * math.ceil(len(images) / columns)
    height = bottom + (3 * line if ends else 0)
    with new_figure(width_inches, height, scale=scale) as figure:
        figure.set_layout_engine(None)
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width_inches), ylim=(height, 0), xticks=[], yticks=[])
        axes.set_axis_off()

        def put(image: Image.Image, left: float, top: float, across: float, down: float) -> None:
            right, foot = left + across, top + down
            axes.imshow(np.asarray(image), extent=(left, right, foot, top), aspect="auto", interpolation="none")
            if ends:
                axes.plot([left, right, right, left, left], [top, top, foot, foot, top], color=RULE, lw=0.6)

        start = (width_inches - pitch * min(columns, len(images)) + pitch - side) / 2
        for number, (label, (_, image)) in enumerate(zip(labels, images, strict=True)):
            left, top = start + number % columns * pitch, number // columns * row + (pitch - side) / 2
            put(image, left, top, side, side)
            axes.text(left + side / 2, top + side + line / 3, label, ha="center", va="top", size="small")
        if ends:
            across = min(2.6 * scale, 0.7 * width_inches)
            left = (width_inches - across) / 2
            put(scale_image(), left, bottom + line / 3, across, line)
            for place, end in enumerate(ends):
                axes.text(left + across * place / 2, bottom + 1.7 * line, end, ha="center", va="top", size="small")
    return figure
