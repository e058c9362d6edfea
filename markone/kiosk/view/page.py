"""The kiosk's page: the toolkit's, with the layout and the parts that every screen shares."""

import math
from collections.abc import Hashable, Sequence
from typing import cast

import pygame
from pygame import Rect, Surface

from markone.kiosk.activities.stimuli import Stimulus
from markone.kiosk.view.cards import paint_card
from markone.ui import materials
from markone.ui.icons import Icon, paint_icon
from markone.ui.language import Language
from markone.ui.page import Button, Page
from markone.ui.palette import FRAME, INK, IVORY, PAPER, ROOM, WELL, Colour, mix
from markone.ui.shapes import box
from markone.ui.text import Align, Face, Lettering, Style, fit
from markone.ui.viewport import LANDSCAPE, Viewport, grid

DESIGN = Rect((0, 0), LANDSCAPE)
HEADLINE = Rect(48, 18, 1824, 92)
SUBLINE = Rect(48, 112, 1824, 58)
STAGE = Rect(24, 186, 1872, 708)
BAR = Rect(24, 902, 1872, 176)
ACTIONS = Rect(440, BAR.y, 1232, BAR.height)
"""The middle of the bar, between the buttons that every screen has."""
TILES = Rect(72, 234, 1776, 612)
"""The place of the large buttons of a menu."""

TARGET_MM = 20
"""The least size of anything that is pressed."""
SOFT: Colour = (206, 210, 200)
"""Secondary text on the dark background."""
_GAP = 16
_BUTTON_HEIGHT = 140
_TALLEST_UNSTRETCHED_BUTTON = 190


class KioskPage(Page):
    """A page in one language, on a screen with `pixels_per_mm`. Rectangles and type sizes are in design units.

    A button's icon is the name of an `Icon` or a `Stimulus`. A lit button is the one to press next.
    """

    def __init__(self, viewport: Viewport, pixels_per_mm: float, language: Language, focus: str | None = None) -> None:
        super().__init__(viewport, focus=focus)
        self.pixels_per_mm, self.language = pixels_per_mm, language
        self.default: str | None = None
        """The target that the select key presses, unless the visitor moves the focus."""

    def say(self, key: str, /, **values: object) -> str:
        """The language file's text for `key`, with `values` in its blanks."""
        return self.language.text(key, **values)

    # Fixtures

    def room(self, panel: Rect | None = STAGE) -> None:
        """The dark background, with an enamel panel on it unless that is None."""
        self.fixture(DESIGN, _paint_room)
        if panel:
            self.fixture(panel, materials.enamel)

    def well(self, rect: Rect, caption: str = "") -> None:
        """The bezel of an instrument."""
        self.fixture(rect, materials.recess)
        if caption:
            self.caption(rect, caption)

    def paper(self, rect: Rect) -> None:
        """A sheet of paper to write on."""
        self.fixture(rect, _paint_paper)

    # Text

    def text(
        self,
        rect: Rect,
        text: str,
        size: float,
        colour: Colour = INK,
        *,
        bold: bool = False,
        align: Align = "centre",
        language: Language | None = None,
    ) -> None:
        """Text fitted to `rect`, in the fonts of `language` or else of the page."""
        self.lettering(self.viewport.rect(*rect), self._fitted(rect, text, size, colour, bold, align, language))

    def caption(self, rect: Rect, text: str) -> None:
        """A line above the instrument in `rect`."""
        self.text(Rect(rect.x, rect.y - 56, rect.width, 50), text, 30, bold=True)

    def heading(self, headline: str, subline: str = "", *, width: int = HEADLINE.width, colour: Colour = IVORY) -> None:
        """The screen's one instruction, and a line that explains it."""
        self.text(Rect(HEADLINE.topleft, (width, HEADLINE.height)), headline, 66, colour, bold=True, align="left")
        self.text(Rect(SUBLINE.topleft, (width, SUBLINE.height)), subline, 38, SOFT, align="left")

    # Buttons

    def blank_button(self, button: Button, rect: Rect, colour: Colour = IVORY) -> Rect:
        """A button with nothing on it. Returns the part that may be written on."""
        tallest = round(_TALLEST_UNSTRETCHED_BUTTON * self.viewport.scale)
        self.button(button, rect, _paint_button, tallest, colour if button.action else FRAME)
        if button.action and button.lit:
            self.default = button.name
        rim = round(min(*rect.size, _TALLEST_UNSTRETCHED_BUTTON) * 0.055)
        return Rect(rect.x + rim + 8, rect.y + rim + 4, rect.width - 2 * rim - 16, rect.height - 3.6 * rim - 8)

    def wide_button(self, button: Button, rect: Rect, size: float = 38, language: Language | None = None) -> None:
        """A button with its icon beside its text."""
        top, ink = self.blank_button(button, rect), _ink(button)
        if button.icon is not None:
            side = 56 if isinstance(button.icon, str) else min(top.height - 12, 92)
            room = Rect(top.x, top.y, top.width - side - 24, top.height)
            used = self._fitted(room, button.text, size, ink, True, "centre", language).width / self.viewport.scale
            left = top.x + 4 + max(0, int(room.width - used) // 2)
            self._icon(button.icon, ink, Rect(left, top.centery - side // 2, side, side))
            top = room.move_to(centerx=round(left + side + 16 + used / 2))
        self.text(top, button.text, size, ink, bold=True, language=language)

    def small_button(self, button: Button, rect: Rect, colour: Colour = IVORY) -> None:
        """A button with its icon above its text."""
        top = self.blank_button(button, rect, colour)
        if button.icon is not None:
            self._icon(button.icon, _ink(button), Rect(top.centerx - 25, top.centery - 45, 50, 50))
        self.text(Rect(top.x, top.centery + 8, top.width, 44), button.text, 30, _ink(button), bold=True)

    def tile(self, button: Button, rect: Rect, note: str, pictures: Sequence[Icon | Stimulus]) -> None:
        """A tall button for a menu: pictures, its text, and a note on what it leads to."""
        top = self.blank_button(button, rect)
        side = min(210, (top.width - 40) // len(pictures) - 10)
        row = Rect(0, top.y + 165 - side // 2, len(pictures) * (side + 14) - 14, side)
        row.centerx = top.centerx
        for picture, cell in zip(pictures, grid(row, len(pictures), len(pictures), 14), strict=True):
            self._icon(picture, INK, cell)
        self.text(Rect(top.x + 8, top.y + 290, top.width - 16, 96), button.text, 58, bold=True)
        self.text(Rect(top.x + 14, top.y + 390, top.width - 28, 150), note, 35)

    def actions(self, buttons: Sequence[Button]) -> None:
        """The screen's own buttons, in the middle of the bar."""
        width = min(ACTIONS.width, 420 * len(buttons))
        row = self.in_bar(ACTIONS.centerx - width // 2, width)
        for button, rect in zip(buttons, grid(row, len(buttons), len(buttons), _GAP), strict=True):
            if len(buttons) > 3:
                self.small_button(button, rect)
            else:
                self.wide_button(button, rect)

    def in_bar(self, left: int, width: int) -> Rect:
        """The place of a button in the bottom bar. It is taller on a small screen, to reach `TARGET_MM`."""
        least = math.ceil((TARGET_MM * self.pixels_per_mm + 1) / self.viewport.scale)
        height = min(BAR.height, max(_BUTTON_HEIGHT, least))
        return Rect(left, BAR.centery - height // 2, width, height)

    def _fitted(
        self, rect: Rect, text: str, size: float, colour: Colour, bold: bool, align: Align, language: Language | None
    ) -> Lettering:
        fonts = (language or self.language).fonts
        face: Face = "bold" if bold else "text"
        style = Style(size * self.viewport.scale, colour, face, fonts=(fonts.bold if bold else fonts.regular,))
        return fit(text, style, self.viewport.rect(*rect).size, align)

    def _icon(self, icon: Hashable, colour: Colour, rect: Rect) -> None:
        if isinstance(icon, str):
            self.piece(rect, paint_icon, cast(Icon, icon), colour)
        else:
            self.piece(rect, paint_card, cast(Stimulus, icon))


def _ink(button: Button) -> Colour:
    return INK if button.action else SOFT


def _paint_room(surface: Surface, rect: Rect, scale: float) -> None:
    box(surface, mix(ROOM, FRAME, 0.75), rect, 0, mix(WELL, FRAME, 0.35))


def _paint_paper(surface: Surface, rect: Rect, scale: float) -> None:
    materials.shadow(surface, rect, 6 * scale, 0.4)
    box(surface, PAPER, rect, 8 * scale)


def _paint_button(surface: Surface, rect: Rect, lit: bool, pressed: bool, tallest: int, colour: Colour) -> None:
    """A button above `tallest` pixels is a low one stretched in the middle, so that its rim stays slim."""
    if rect.height <= tallest:
        materials.keycap(surface, rect, lit=lit, pressed=pressed, colour=colour)
        return
    low, end = Surface((rect.width, tallest), pygame.SRCALPHA), tallest // 4
    materials.keycap(low, low.get_rect(), lit=lit, pressed=pressed, colour=colour)
    middle = low.subsurface(0, end, rect.width, tallest - 2 * end)
    surface.blit(low, rect, (0, 0, rect.width, end))
    surface.blit(pygame.transform.scale(middle, (rect.width, rect.height - 2 * end)), (rect.x, rect.y + end))
    surface.blit(low, (rect.x, rect.bottom - end), (0, tallest - end, rect.width, end))
