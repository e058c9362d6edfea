"""A page: all that one frame shows and offers, as a list that can be compared with the last frame's."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Concatenate, ParamSpec

import pygame
from pygame import Rect, Surface

from markone.kiosk.activities.samples import Sample
from markone.kiosk.config.languages import Language
from markone.kiosk.view.cards import paint_card
from markone.kiosk.view.icons import Icon, paint_icon
from markone.kiosk.view.layout import ACTIONS, BAR, DESIGN, HEADLINE, STAGE, SUBLINE, Window, above, grid
from markone.kiosk.view.lettering import Lettering, fit
from markone.ui import materials
from markone.ui.palette import FRAME, INK, IVORY, PAPER, ROOM, WELL, Colour, mix
from markone.ui.shapes import box
from markone.ui.text import Align, Face, Style

Looks = ParamSpec("Looks")
SOFT: Colour = (206, 210, 200)
"""Lesser text on the dark ground."""
_GAP = 16
_LARGEST_PLAIN_KEY = 190


@dataclass(frozen=True)
class Piece:
    """Something painted within `area`, in pixels. Pieces that compare equal look the same."""

    area: tuple[int, ...]
    look: Hashable
    paint: Callable[[Surface], object] = field(compare=False)


@dataclass(frozen=True)
class Key:
    name: str
    text: str
    action: Callable[[], None] | None
    """None while the key is out of use."""
    icon: Icon | Sample | None = None
    lit: bool = False
    """Marks what to press next."""

    @property
    def ink(self) -> Colour:
        return INK if self.action else SOFT


@dataclass(frozen=True)
class Target:
    rect: Rect
    action: Callable[[], None]


class Page:
    """Takes rectangles of the design. Fixtures are slow to paint and stay put; pieces go over them in order."""

    def __init__(self, window: Window, language: Language, focus: str | None = None) -> None:
        """The key named by `focus` is lit in place of the one that the screen suggests."""
        self.window, self.language, self.focus = window, language, focus
        self.fixtures: list[Piece] = []
        self.pieces: list[Piece] = []
        self.words: list[tuple[Rect, Lettering]] = []
        self.targets: dict[str, Target] = {}
        self.default: str | None = None
        """The target that the select key presses unless the visitor moves on from it."""

    def say(self, key: str, /, **values: object) -> str:
        return self.language.text(key, **values)

    def piece(
        self,
        rect: Rect,
        paint: Callable[Concatenate[Surface, Rect, Looks], object],
        *looks: Looks.args,
        **named: Looks.kwargs,
    ) -> None:
        """`paint` must depend on nothing but its arguments, which must be hashable."""
        area = self.window.pixels(rect)
        look = paint, looks, tuple(named.items())
        self.pieces.append(Piece(tuple(area), look, lambda surface: paint(surface, area, *looks, **named)))

    def room(self, cabinet: Rect | None = STAGE) -> None:
        self._fixture(DESIGN, _paint_room)
        if cabinet:
            self._fixture(cabinet, materials.enamel)

    def well(self, rect: Rect, caption: str = "") -> None:
        """The bezel for an instrument."""
        self._fixture(rect, materials.recess)
        if caption:
            self.caption(rect, caption)

    def paper(self, rect: Rect) -> None:
        self._fixture(rect, _paint_paper)

    def caption(self, rect: Rect, text: str) -> None:
        self.text(above(rect), text, 30, bold=True)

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
        area, lettering = self.window.pixels(rect), self._lettering(rect, text, size, colour, bold, align, language)
        self.words.append((area, lettering))
        self.pieces.append(Piece(tuple(area), lettering, lambda surface: lettering.paint(surface, area)))

    def heading(self, headline: str, subline: str = "", *, width: int = HEADLINE.width, colour: Colour = IVORY) -> None:
        """The one instruction, and a line that explains it."""
        self.text(Rect(HEADLINE.topleft, (width, HEADLINE.height)), headline, 66, colour, bold=True, align="left")
        self.text(Rect(SUBLINE.topleft, (width, SUBLINE.height)), subline, 38, SOFT, align="left")

    def target(self, name: str, rect: Rect, action: Callable[[], None]) -> None:
        self.targets[name] = Target(rect, action)

    def blank_key(self, key: Key, rect: Rect, colour: Colour = IVORY) -> Rect:
        """A key with nothing on it yet. Returns the part that may be written on."""
        most = round(_LARGEST_PLAIN_KEY * self.window.scale)
        lit = key.name == self.focus if self.focus else key.lit
        self.piece(rect, _paint_key, most, lit, colour if key.action else FRAME)
        if key.action:
            self.target(key.name, rect, key.action)
            if key.lit:
                self.default = key.name
        rim = round(min(*rect.size, _LARGEST_PLAIN_KEY) * 0.055)
        return Rect(rect.x + rim + 8, rect.y + rim + 4, rect.width - 2 * rim - 16, rect.height - 3.6 * rim - 8)

    def key(self, key: Key, rect: Rect, size: float = 38, language: Language | None = None) -> None:
        """A key with its icon beside the words."""
        top = self.blank_key(key, rect)
        if key.icon is not None:
            side = 56 if isinstance(key.icon, str) else min(top.height - 12, 92)
            room = Rect(top.x, top.y, top.width - side - 24, top.height)
            used = self._lettering(room, key.text, size, key.ink, True, "centre", language).width / self.window.scale
            left = top.x + 4 + max(0, int(room.width - used) // 2)
            self._icon(key.icon, key.ink, Rect(left, top.centery - side // 2, side, side))
            top = room.move_to(centerx=round(left + side + 16 + used / 2))
        self.text(top, key.text, size, key.ink, bold=True, language=language)

    def small_key(self, key: Key, rect: Rect, colour: Colour = IVORY) -> None:
        """A key with its icon above the words."""
        top = self.blank_key(key, rect, colour)
        if key.icon is not None:
            self._icon(key.icon, key.ink, Rect(top.centerx - 25, top.centery - 45, 50, 50))
        self.text(Rect(top.x, top.centery + 8, top.width, 44), key.text, 30, key.ink, bold=True)

    def in_bar(self, left: int, width: int) -> Rect:
        height = self.window.key_height
        return Rect(left, BAR.centery - height // 2, width, height)

    def actions(self, keys: Sequence[Key]) -> None:
        """The screen's own keys, in the middle of the bar."""
        width = min(ACTIONS.width, 420 * len(keys))
        row = self.in_bar(ACTIONS.centerx - width // 2, width)
        for key, rect in zip(keys, grid(row, len(keys), len(keys), _GAP), strict=True):
            if len(keys) > 3:
                self.small_key(key, rect)
            else:
                self.key(key, rect)

    def _lettering(
        self, rect: Rect, text: str, size: float, colour: Colour, bold: bool, align: Align, language: Language | None
    ) -> Lettering:
        fonts = (language or self.language).fonts
        face: Face = "bold" if bold else "text"
        style = Style(size * self.window.scale, colour, face, fonts=(fonts.bold if bold else fonts.regular,))
        return fit(text, style, self.window.pixels(rect).size, align)

    def _icon(self, icon: Icon | Sample, colour: Colour, rect: Rect) -> None:
        if isinstance(icon, str):
            self.piece(rect, paint_icon, icon, colour)
        else:
            self.piece(rect, paint_card, icon)

    def _fixture(self, rect: Rect, paint: Callable[[Surface, Rect, float], object]) -> None:
        area, scale = self.window.pixels(rect), self.window.scale
        self.fixtures.append(Piece(tuple(area), paint, lambda surface: paint(surface, area, scale)))


def _paint_room(surface: Surface, rect: Rect, scale: float) -> None:
    box(surface, mix(ROOM, FRAME, 0.75), rect, 0, mix(WELL, FRAME, 0.35))


def _paint_paper(surface: Surface, rect: Rect, scale: float) -> None:
    materials.shadow(surface, rect, 6 * scale, 0.4)
    box(surface, PAPER, rect, 8 * scale)


def _paint_key(surface: Surface, rect: Rect, most: int, lit: bool, colour: Colour) -> None:
    """A key taller than `most` is a low one stretched at the waist, so that its rim stays slim."""
    if rect.height <= most:
        materials.key(surface, rect, lit=lit, colour=colour)
        return
    low, end = Surface((rect.width, most), pygame.SRCALPHA), most // 4
    materials.key(low, low.get_rect(), lit=lit, colour=colour)
    waist = low.subsurface(0, end, rect.width, most - 2 * end)
    surface.blit(low, rect, (0, 0, rect.width, end))
    surface.blit(pygame.transform.scale(waist, (rect.width, rect.height - 2 * end)), (rect.x, rect.y + end))
    surface.blit(low, (rect.x, rect.bottom - end), (0, most - end, rect.width, end))
