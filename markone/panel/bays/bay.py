"""What the bays share: their base class, their buttons and their fault tickets."""

from collections.abc import Callable
from typing import Concatenate

from pygame import SRCALPHA, Rect, Surface

from markone.core.cabinet import Cabinet, Fault
from markone.machine.events import Snapshot
from markone.panel.desk import Desk
from markone.ui.cache import sprite_cache
from markone.ui.materials import enamel, engrave, keycap, plate, recess
from markone.ui.page import Button, Looks, Page
from markone.ui.palette import BLACK, GLOW, INK, IVORY, PAPER, RED_INK, WHITE, Colour, mix
from markone.ui.shapes import Point, Size, box, cross, disc, polygon, square
from markone.ui.sprites import LAMP_REACH, lamp
from markone.ui.text import Align, Style, width, write, write_number
from markone.ui.viewport import Box, Viewport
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
    "reversed_motors": "reversed motor",
}


class Bay:
    """One part of the panel at one size. `build` paints what never changes on the backdrop; `compose` adds the rest."""

    def __init__(self, backdrop: Surface, view: Viewport, desk: Desk) -> None:
        self.backdrop, self.view, self.desk, self.scale = backdrop, view, desk, view.scale
        self.remarks: dict[str, tuple[Rect, Align]] = {}
        """On a panel that is only watched: where each sentence goes, in design units, by its name."""
        self._sections: dict[str, tuple[object, Page]] = {}
        self.build()

    def build(self) -> None:
        """Make the instruments, and paint the backdrop."""
        raise NotImplementedError

    def compose(self, page: Page, snapshot: Snapshot) -> None:
        """Add the instruments and buttons to the page, as the snapshot has them."""
        raise NotImplementedError

    def press(self, point: Point) -> Drag | None:
        """Act on a press that missed every button. Returns what is to follow the pointer, if anything."""

    def scroll(self, point: Point, notches: int) -> None:
        """Act on the mouse's wheel."""

    def section(
        self, page: Page, compose: Callable[Concatenate[Page, Looks], None], *looks: Looks.args, **named: Looks.kwargs
    ) -> None:
        """Add what `compose(page, *looks)` adds. It is called again only when those arguments change."""
        look, last = (page.pressed, looks, named), self._sections.get(compose.__name__)
        if last is None or last[0] != look:
            last = self._sections[compose.__name__] = look, Page(self.view, pressed=page.pressed)
            compose(last[1], *looks, **named)
        page.include(last[1])

    def button(self, page: Page, button: Button, rect: Box, style: Style) -> None:
        """Add a button that shows its text in `style`, and its keyboard shortcut in small type."""
        page.button(button, rect, _paint_button, button.text, button.hint, style, self.scale)

    def lamp(self, page: Page, centre: Point, radius: float, colour: Colour, lit: bool) -> None:
        """Add a lamp. Its centre and radius are in pixels."""
        page.draw(square(centre, radius * LAMP_REACH), lamp, centre, radius, colour, lit)

    def readout(self, page: Page, area: Rect, volts: float, decimals: int, size: float) -> None:
        """Add a voltage in glowing digits."""
        text = f"{volts:+z,.{decimals}f} V".replace("-", "\u2212")
        style = self.view.text(size, GLOW, "bold")
        page.draw(area.inflate(4, area.height // 2), write_number, text, style, area.center, area.width * 0.94)

    def enamel(self, x: float, width: float) -> None:
        """Paint the bay's steel front."""
        enamel(self.backdrop, self.view.rect(x, TOP, width, BOTTOM - TOP), self.scale)

    def well(self, x: float, y: float, width: float, height: float) -> Rect:
        """Paint the bezel of an instrument, and return its area in pixels."""
        recess(self.backdrop, rect := self.view.rect(x, y, width, height), self.scale)
        return rect

    def stage(self, number: int, name: str, remark: str, x: float, y: float, room: float) -> None:
        """The numbered plate over one stage of a card's path, centred on `x`, with a remark under it."""
        view, style = self.view, self.view.legend(19, IVORY)
        length = min(room - 92, width(name, style) / self.scale + 56)
        plate(self.backdrop, view.rect(x - length / 2 + 17, y - 15, length, 30), name, style)
        badge = view.rect(x - length / 2 - 18, y - 15, 30, 30)
        disc(self.backdrop, BLACK, view.at(x - length / 2 - 2.5, y + 1), 16.5 * self.scale, 0.45)
        box(self.backdrop, mix(_BRASS, WHITE, 0.6), badge, badge.width, mix(_BRASS, BLACK, 0.6))
        box(self.backdrop, mix(_BRASS, BLACK, 0.08), badge.scale_by(0.86), badge.width, mix(_BRASS, WHITE, 0.25))
        write(self.backdrop, str(number), view.text(20, face="bold"), badge.center)
        self.remark(name.split()[0].lower(), remark, x, y + 29, room)

    def remark(self, name: str, text: str, x: float, y: float, room: float, align: Align = "centre") -> None:
        """Engrave a sentence. On a panel that is only watched, leave its place free for one in any language."""
        if self.desk.watched:
            self.remarks[name] = Rect(x - room / 2 if align == "centre" else x, y - 12, room, 24), align
        else:
            engrave(self.backdrop, text, self.view.text(17), self.view.at(x, y), align, room * self.scale)

    def arrow(self, x: float, y: float, across: int, down: int) -> None:
        """A brass arrowhead with two facets, which leads on to the next stage."""

        def facet(colour: Colour, size: float, *sides: float) -> None:
            corners = (1, 0), *((-0.6, side) for side in sides)
            offsets = [(on * across + off * down, on * down + off * across) for on, off in corners]
            polygon(self.backdrop, colour, [self.view.at(x + size * right, y + size * low) for right, low in offsets])

        facet(INK, 15, -0.85, 0.85)
        facet(mix(_BRASS, BLACK, 0.15), 12, -0.85, 0.85)
        facet(mix(_BRASS, WHITE, 0.35), 12, -0.85, 0)


class FaultTag:
    """A repair ticket that counts the faults of some kinds, while there are any."""

    def __init__(self, view: Viewport, x: float, y: float, length: float, kinds: tuple[Fault, ...]) -> None:
        self._view, self._rect, self._kinds = view, view.rect(x - length / 2, y - 11, length, 22), kinds
        self._cabinet: Cabinet | None = None
        self._ticket: Surface | None = None

    def compose(self, page: Page, cabinet: Cabinet) -> None:
        """Add the ticket, if the cabinet has any of these faults."""
        if cabinet is not self._cabinet:
            counts = {kind: int(cabinet.faulty(kind).sum()) for kind in self._kinds}
            text = ", ".join(counted(count, _FAULT_NAMES[kind]) for kind, count in counts.items() if count)
            self._cabinet, self._ticket = cabinet, self._written(text) if text else None
        if self._ticket:
            page.sprite(self._ticket, self._rect.topleft)

    def _written(self, text: str) -> Surface:
        ticket, scale = Surface(self._rect.size, depth=32), self._view.scale
        ticket.fill(RED_INK)
        box(ticket, PAPER, ticket.get_rect().inflate(-2 * max(1, round(scale)), -2 * max(1, round(scale))))
        at, room = (ticket.width / 2 + 10 * scale, ticket.height / 2), ticket.width - 34 * scale
        words = write(ticket, text, self._view.text(16, RED_INK, "bold"), at, max_width=room)
        cross(ticket, RED_INK, (words.left - 11 * scale, at[1]), 7 * scale, 2.4 * scale)
        return ticket


def _paint_button(
    surface: Surface, area: Rect, lit: bool, pressed: bool, text: str, hint: str, style: Style, scale: float
) -> None:
    surface.blit(_button_face(area.size, lit, pressed, text, hint, style, scale), area)


@sprite_cache(megabytes=4)
def _button_face(size: Size, lit: bool, pressed: bool, text: str, hint: str, style: Style, scale: float) -> Surface:
    """The hint goes under the text, or beside it on a low button."""
    face = Surface(size, SRCALPHA)
    top = keycap(face, face.get_rect(), lit=lit, pressed=pressed)
    small, room = Style(14.5 * scale, mix(INK, IVORY, 0.22)), top.width - 13 * scale
    if top.height > 52 * scale:
        write(face, text, style, (top.centerx, top.centery - 9 * scale), max_width=room)
        write(face, hint, small, (top.centerx, top.bottom - 15 * scale))
    else:
        taken = write(face, hint, small, (top.right - 6 * scale, top.centery), "right").width if hint else 0
        write(face, text, style, (top.centerx - taken / 2, top.centery), max_width=room - taken)
    return face
