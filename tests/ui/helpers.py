import numpy as np

from markone.ui.shapes import as_image


def pixels(surface, rect=None):
    return np.asarray(as_image(surface.subsurface(rect) if rect else surface)).astype(int)
