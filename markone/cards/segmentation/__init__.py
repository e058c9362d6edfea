"""Figure and ground.

`find_page_ink(picture)` gives every mark on a page of many figures. Read such a page with
`markone.cards.images.read_picture(path, PAGE_PIXELS)`, which keeps more detail than a card has.
"""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from markone.cards.ground import find_figure

PAGE_PIXELS = 1536
"""The longest side at which to read a page."""


def find_page_ink(picture: NDArray[np.uint8], polarity: Literal["dark", "light"] | None = None) -> NDArray[np.uint8]:
    """How much of each pixel of a grey or RGB page is ink, 0 to 255. Ink is present from 128."""
    return find_figure(picture, polarity).cover
