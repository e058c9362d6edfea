"""A page lists all that one frame shows and offers. A painter compares it with the last, and redraws what differs."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Concatenate, NamedTuple, ParamSpec

from pygame import Rect, Surface

from markone.ui.palette import BLACK, Colour
from markone.ui.shapes import Point, frame
from markone.ui.text import Align, Lettering, Style, placed
from markone.ui.viewport import Box, Viewport

Looks = ParamSpec("Looks")
Action = Callable[[], object]


@dataclass(slots=True)
class Piece:
    """Something painted within `area`, in pixels. Pieces with equal areas and looks must paint the same pixels."""

    area: tuple[int, ...]
    look: Hashable
    paint: Callable[[Surface], object] = field(compare=False)
    opaque: bool = False
    """Whether it covers all of its area, so that nothing under it need be painted."""


class Button(NamedTuple):
    """A push button. `name` identifies it on its page, and `text` is what it shows."""

    name: str
    text: str
    action: Action | None
    """None while the button is disabled."""
    icon: Hashable = None
    lit: bool = False
    hint: str = ""
    """The keyboard shortcut, as it is shown."""
    keys: tuple[int, ...] = ()
    """The key codes that press it."""


class Target(NamedTuple):
    """A place that can be pressed: `rect` in design units, and `area` in pixels."""

    rect: Rect
    area: Rect
    action: Action


class Page:
    """Fixtures are slow to paint and seldom change; pieces are painted over them in order.

    A parameter named `rect` is in design units, and one named `area` is in pixels.
    """

    def __init__(self, viewport: Viewport, *, focus: str | None = None, pressed: str | None = None) -> None:
        """`focus` names the one button to light, in place of those that ask to be lit. `pressed` is shown held down."""
        self.viewport, self.focus, self.pressed = viewport, focus, pressed
        self.fixtures: list[Piece] = []
        self.pieces: list[Piece] = []
        self.words: list[tuple[Rect, Lettering]] = []
        """Each fitted text with its area, for proofreading."""
        self.targets: dict[str, Target] = {}
        self.shortcuts: dict[int, Action] = {}
        """The buttons' actions by key code."""

    # Fixtures

    def fixture(
        self,
        rect: Box,
        paint: Callable[Concatenate[Surface, Rect, float, Looks], object],
        *looks: Looks.args,
        **named: Looks.kwargs,
    ) -> None:
        """Add a fixture that `paint(surface, area, scale, *looks)` draws."""
        area, scale = self.viewport.rect(*rect), self.viewport.scale
        look = paint, looks, *named.items()
        self.fixtures.append(Piece(tuple(area), look, lambda surface: paint(surface, area, scale, *looks, **named)))

    def fixture_at(
        self,
        area: Rect,
        paint: Callable[Concatenate[Surface, Rect, Looks], object],
        *looks: Looks.args,
        **named: Looks.kwargs,
    ) -> None:
        """Add a fixture that `paint(surface, area, *looks)` draws, placed in pixels."""
        look = paint, looks, *named.items()
        self.fixtures.append(Piece(tuple(area), look, lambda surface: paint(surface, area, *looks, **named)))

    def backdrop(self, picture: Surface) -> None:
        """Add a fixture that is already painted, and covers the window. It must not be changed afterwards."""
        self.fixtures.append(Piece(tuple(picture.get_rect()), picture, lambda surface: surface.blit(picture)))

    # Pieces

    def add(self, area: Rect, look: Hashable, paint: Callable[[Surface], object], *, opaque: bool = False) -> None:
        """Add a piece that `paint` draws, clipped to `area`. It is painted again when `look` changes."""
        self.pieces.append(Piece(tuple(area), look, paint, opaque))

    def draw(
        self,
        area: Rect,
        paint: Callable[Concatenate[Surface, Looks], object],
        *looks: Looks.args,
        **named: Looks.kwargs,
    ) -> None:
        """Add a piece that `paint(surface, *looks)` draws. It must depend only on its arguments, which are hashable."""
        self.add(area, (paint, looks, *named.items()), lambda surface: paint(surface, *looks, **named))

    def outline(self, area: Rect, colour: Colour, width: int) -> None:
        """Add a border of `width` pixels inside `area`."""
        self.add(area, (colour, width), lambda surface: frame(surface, colour, area, width, 2 * width - 1))

    def piece(
        self,
        rect: Box,
        paint: Callable[Concatenate[Surface, Rect, Looks], object],
        *looks: Looks.args,
        **named: Looks.kwargs,
    ) -> None:
        """Like `draw`, for a function that fills a rectangle: `paint(surface, area, *looks)`."""
        area = self.viewport.rect(*rect)
        self.add(area, (paint, looks, *named.items()), lambda surface: paint(surface, area, *looks, **named))

    def sprite(self, sprite: Surface, corner: tuple[int, int]) -> None:
        """Add a picture with its top left at the pixel `corner`. It must not be changed afterwards."""
        self.pieces.append(Piece((*corner, *sprite.size), sprite, lambda surface: surface.blit(sprite, corner)))

    def write(self, text: str, style: Style, at: Point, align: Align = "centre", max_width: float = math.inf) -> None:
        """Add one line of text, placed in pixels as `text.write` places it."""
        self.sprite(*placed(text, style, at, align, max_width))

    def lettering(self, area: Rect, lettering: Lettering) -> None:
        """Add text that `text.fit` has fitted to the size of `area`."""
        self.words.append((area, lettering))
        self.add(area.inflate(0, lettering.overhang), lettering, lambda surface: lettering.paint(surface, area))

    def include(self, part: "Page") -> None:
        """Add the pieces and buttons of another page of the same viewport."""
        self.pieces += part.pieces
        self.words += part.words
        self.targets |= part.targets
        self.shortcuts |= part.shortcuts

    # Things to press

    def button(
        self,
        button: Button,
        rect: Box,
        paint: Callable[Concatenate[Surface, Rect, bool, bool, Looks], object],
        *looks: Looks.args,
        **named: Looks.kwargs,
    ) -> None:
        """Add a button whose face `paint(surface, area, lit, pressed, *looks)` draws, and enable it."""
        lit = button.name == self.focus if self.focus else button.lit
        self.piece(rect, paint, lit, button.name == self.pressed, *looks, **named)
        if button.action:
            self.target(button.name, rect, button.action)
            self.shortcuts |= dict.fromkeys(button.keys, button.action)

    def target(self, name: str, rect: Box, action: Action) -> None:
        """Make a place pressable, without drawing anything."""
        self.targets[name] = Target(Rect(rect), self.viewport.rect(*rect), action)

    def target_at(self, point: Point) -> str | None:
        """The name of the first target under this pixel, or None."""
        return next((name for name, target in self.targets.items() if target.area.collidepoint(point)), None)


class Painter:
    """Paints one page after another on the same surface."""

    def __init__(self) -> None:
        self._backdrop: Surface | None = None
        self._fixtures: list[Piece] = []
        self._page: Page | None = None
        self._pieces: dict[int, Piece] = {}
        """Those last painted, by identity. Most are passed on from page to page, and need no comparing."""

    def forget(self) -> None:
        """Drop all references to what was shown. The next page is painted whole."""
        self._page, self._pieces = None, {}

    def paint(self, surface: Surface, page: Page) -> list[Rect]:
        """Paint what differs from the last page, and return the areas of `surface` that were redrawn."""
        if self._backdrop is None or self._backdrop.size != surface.size:
            self._backdrop, self._fixtures, self._page = Surface(surface.size, 0, surface), [], None
        if page is self._page:
            return []
        if page.fixtures != self._fixtures:
            self._backdrop.fill(BLACK)
            for fixture in page.fixtures:
                fixture.paint(self._backdrop)
            self._fixtures, self._page = page.fixtures, None
        pieces = dict(zip(map(id, page.pieces), page.pieces, strict=True))
        changed = _looks_only_in(pieces, self._pieces) ^ _looks_only_in(self._pieces, pieces)
        stale = _outermost({area for area, _ in changed}) if self._page else [surface.get_rect()]
        self._page, self._pieces = page, pieces
        areas = [Rect(piece.area) for piece in page.pieces] if stale else []
        for area in stale:
            touched = area.collidelistall(areas)
            if covering := [at for at in touched if page.pieces[at].opaque and areas[at].contains(area)]:
                touched = touched[touched.index(covering[-1]) :]
            else:
                surface.set_clip(area)
                surface.blit(self._backdrop, area, area)
            for index in touched:
                surface.set_clip(area.clip(areas[index]))
                page.pieces[index].paint(surface)
        surface.set_clip(None)
        return stale


def _looks_only_in(pieces: dict[int, Piece], others: dict[int, Piece]) -> set[tuple[tuple[int, ...], Hashable]]:
    return {(pieces[key].area, pieces[key].look) for key in pieces.keys() - others.keys()}


def _outermost(areas: set[tuple[int, ...]]) -> list[Rect]:
    """The areas, without any that lies inside another."""
    outer: list[Rect] = []
    for area in sorted(map(Rect, areas), key=lambda area: -area.width * area.height):
        if not (near := area.collidelistall(outer)) or not any(outer[index].contains(area) for index in near):
            outer.append(area)
    return outer
