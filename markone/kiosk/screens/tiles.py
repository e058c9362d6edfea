"""Large keys for choosing, in the middle of the screen."""

from collections.abc import Sequence

from pygame import Rect

from markone.kiosk.activities.samples import Sample
from markone.kiosk.view.cards import paint_card
from markone.kiosk.view.icons import Icon, paint_icon
from markone.kiosk.view.layout import grid
from markone.kiosk.view.page import Key, Page
from markone.ui.palette import INK

TILES = Rect(72, 234, 1776, 612)


def tile(page: Page, key: Key, rect: Rect, note: str, pictures: Sequence[Icon | Sample]) -> None:
    """A tall key: pictures, a name, and a line on what it leads to."""
    top = page.blank_key(key, rect)
    side = min(210, (top.width - 40) // len(pictures) - 10)
    row = Rect(0, top.y + 165 - side // 2, len(pictures) * (side + 14) - 14, side)
    row.centerx = top.centerx
    for picture, cell in zip(pictures, grid(row, len(pictures), len(pictures), 14), strict=True):
        if isinstance(picture, str):
            page.piece(cell, paint_icon, picture, INK)
        else:
            page.piece(cell, paint_card, picture)
    page.text(Rect(top.x + 8, top.y + 290, top.width - 16, 96), key.text, 58, bold=True)
    page.text(Rect(top.x + 14, top.y + 390, top.width - 28, 150), note, 35)
