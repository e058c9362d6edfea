"""What the bays share. They are laid out on a grid of 1920 x 1080, which is scaled to the window and centred in it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pygame import SRCALPHA, Rect, Surface

from markone.core.cabinet import Cabinet, Fault
from markone.machine.events import Snapshot
from markone.panel.desk import Desk
from markone.ui.materials import enamel, engrave, key, plate, recess
from markone.ui.palette import BLACK, INK, IVORY, PAPER, RED_INK, WHITE, Colour, mix
from markone.ui.shapes import Point, box, cross, disc, polygon
from markone.ui.text import Face, Style, width, write
from markone.wording import counted

Drag = Callable[[Point], None]
"""Follows the pointer for as long as its button is held."""

TOP, BOTTOM = 72, 880
_BRASS: Colour = (228, 174, 72)
_FAULT_NAMES: dict[Fault, str] = {
    "dead_cells": "dead cell",
    "stuck_cells": "stuck cell",
    "broken_wires": "broken wire",
    "dead_a_units": "dead A-unit",
    "stuck_motors": "stuck motor",
}


class Grid:
    def __init__(self, size: tuple[int, int]) -> None:
        self.scale = min(size[0] / 1920, size[1] / 1080)
        self._left, self._top = (size[0] - 1920 * self.scale) // 2, (size[1] - 1080 * self.scale) // 2

    def at(self, x: float, y: float) -> Point:
        return self._left + x * self.scale, self._top + y * self.scale

    def rect(self, x: float, y: float, width: float, height: float) -> Rect:
        left, top = self.at(x, y)
        return Rect(round(left), round(top), max(1, round(width * self.scale)), max(1, round(height * self.scale)))

    def legend(self, size: float, colour: Colour = INK) -> Style:
        return Style(size * self.scale, colour, "legend", 0.06)

    def text(self, size: float, colour: Colour = INK, face: Face = "text") -> Style:
        return Style(size * self.scale, colour, face)


@dataclass
class Key:
    """A push button, with the keyboard's key for it in small type."""

    rect: Rect
    legend: str
    style: Style
    hint: str
    action: Callable[[], object]
    lit: Callable[[], bool] = bool
    pressed: bool = False
    _faces: dict[tuple[bool, bool], Surface] = field(default_factory=dict)

    def draw(self, surface: Surface, scale: float) -> None:
        if (state := (self.lit(), self.pressed)) not in self._faces:
            self._faces[state] = Surface(self.rect.size, SRCALPHA)
            self._paint(self._faces[state], scale)
        surface.blit(self._faces[state], self.rect)

    def _paint(self, surface: Surface, scale: float) -> None:
        top = key(surface, surface.get_rect(), lit=self.lit(), pressed=self.pressed)
        hint, room = Style(14.5 * scale, mix(INK, IVORY, 0.22)), top.width - 13 * scale
        if top.height > 52 * scale:
            write(surface, self.legend, self.style, (top.centerx, top.centery - 9 * scale), max_width=room)
            write(surface, self.hint, hint, (top.centerx, top.bottom - 15 * scale))
        else:
            taken = write(surface, self.hint, hint, (top.right - 6 * scale, top.centery), "right").width * bool(
                self.hint
            )
            write(surface, self.legend, self.style, (top.centerx - taken / 2, top.centery), max_width=room - taken)


class Bay:
    """Paints what never changes on the backdrop when it is built, and the rest in `draw`."""

    def __init__(self, backdrop: Surface, grid: Grid, desk: Desk) -> None:
        self.backdrop, self.grid, self.desk, self.scale = backdrop, grid, desk, grid.scale
        self.keys: list[Key] = []
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def draw(self, surface: Surface, snapshot: Snapshot, seconds: float) -> None:
        """`seconds` have passed since the last frame."""

    def press(self, point: Point) -> Drag | None:
        """Act on a press anywhere but on a key."""

    def scroll(self, point: Point, notches: int) -> None:
        """Act on the mouse's wheel."""

    def panel(self, x: float, width: float) -> None:
        enamel(self.backdrop, self.grid.rect(x, TOP, width, BOTTOM - TOP), self.scale)

    def well(self, x: float, y: float, width: float, height: float) -> Rect:
        recess(self.backdrop, rect := self.grid.rect(x, y, width, height), self.scale)
        return rect

    def stage(self, number: int, name: str, remark: str, x: float, y: float, room: float) -> None:
        """The numbered plate over one stage of a card's path, centred on `x`, with a remark under it."""
        grid, style = self.grid, self.grid.legend(19, IVORY)
        length = min(room - 92, width(name, style) / self.scale + 56)
        plate(self.backdrop, grid.rect(x - length / 2 + 17, y - 15, length, 30), name, style)
        badge = grid.rect(x - length / 2 - 18, y - 15, 30, 30)
        disc(self.backdrop, BLACK, grid.at(x - length / 2 - 2.5, y + 1), 16.5 * self.scale, 0.45)
        box(self.backdrop, mix(_BRASS, WHITE, 0.6), badge, badge.width, mix(_BRASS, BLACK, 0.6))
        box(self.backdrop, mix(_BRASS, BLACK, 0.08), badge.scale_by(0.86), badge.width, mix(_BRASS, WHITE, 0.25))
        write(self.backdrop, str(number), grid.text(20, face="bold"), badge.center)
        engrave(self.backdrop, remark, grid.text(17), grid.at(x, y + 29), max_width=room * self.scale)

    def arrow(self, x: float, y: float, across: int, down: int) -> None:
        """A brass arrowhead with two facets, which leads on to the next stage."""

        def facet(colour: Colour, size: float, *sides: float) -> None:
            corners = (1, 0), *((-0.6, side) for side in sides)
            offsets = [(on * across + off * down, on * down + off * across) for on, off in corners]
            polygon(self.backdrop, colour, [self.grid.at(x + size * right, y + size * low) for right, low in offsets])

        facet(INK, 15, -0.85, 0.85)
        facet(mix(_BRASS, BLACK, 0.15), 12, -0.85, 0.85)
        facet(mix(_BRASS, WHITE, 0.35), 12, -0.85, 0)


class FaultTag:
    """A repair ticket that counts the faults of some kinds, while there are any."""

    def __init__(self, grid: Grid, x: float, y: float, length: float, kinds: tuple[Fault, ...]) -> None:
        self._grid, self._rect, self._kinds = grid, grid.rect(x - length / 2, y - 11, length, 22), kinds
        self._cabinet: Cabinet | None = None
        self._ticket: Surface | None = None

    def draw(self, surface: Surface, cabinet: Cabinet) -> None:
        if cabinet is not self._cabinet:
            counts = {kind: int(cabinet.faulty(kind).sum()) for kind in self._kinds}
            text = ", ".join(counted(count, _FAULT_NAMES[kind]) for kind, count in counts.items() if count)
            self._cabinet, self._ticket = cabinet, self._written(text) if text else None
        if self._ticket:
            surface.blit(self._ticket, self._rect)

    def _written(self, text: str) -> Surface:
        ticket, scale = Surface(self._rect.size, depth=32), self._grid.scale
        ticket.fill(RED_INK)
        box(ticket, PAPER, ticket.get_rect().inflate(-2 * max(1, round(scale)), -2 * max(1, round(scale))))
        at, room = (ticket.width / 2 + 10 * scale, ticket.height / 2), ticket.width - 34 * scale
        words = write(ticket, text, self._grid.text(16, RED_INK, "bold"), at, max_width=room)
        cross(ticket, RED_INK, (words.left - 11 * scale, at[1]), 7 * scale, 2.4 * scale)
        return ticket
