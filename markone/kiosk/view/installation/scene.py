"""Puts the room, the cabinet and the studio together on a page, and drives them from a machine."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Concatenate, ParamSpec

import numpy as np
import pygame
from pygame import Rect, Surface

from markone.kiosk.view.installation import bays, studio
from markone.kiosk.view.installation.pen import Pen, Place, Projection, outline
from markone.kiosk.view.instruments import InstrumentPool
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import KioskPage
from markone.ui.instruments.rack import NOTCH_DEGREES
from markone.ui.page import Page
from markone.ui.palette import BLACK, Colour, mix
from markone.ui.shapes import Point, Size, box
from markone.ui.sprites import STOP_DEGREES, dial_volts
from markone.ui.viewport import Viewport

Looks = ParamSpec("Looks")
PARTS = ("camera", *bays.BAYS)
"""What can be moved in on, in the order in which a card passes through."""
_WALL: Colour = (24, 31, 36)
_CLOSE_UPS: dict[str, Place] = {
    "monitor": (-10, 4, 94, 96),
    "plugboard": (62, -6, 232, 150),
    "rack": (218, -4, 156, 112),
    "response": (364, 8, 86, 96),
    "meters": (410, 6, 114, 120),
}
_SWING_DEGREES = 42
_COARSE_NOTCHES = 4
_DIM, _DIMMING = 88, 0.18
"""The level at which white has under a tenth of its luminance, and the share of a move that it takes to get there."""


@dataclass(frozen=True)
class Arrangement:
    """Where the studio stands in the cabinet's units, and what a view of it all takes in."""

    studio: Projection
    whole: Place


WIDE = Arrangement(Projection(-400, 328, 1.03), (-414, -12, 950, 354))
TALL = Arrangement(Projection(24, 640, 1.34), (-22, -8, 556, 662))


@dataclass(frozen=True)
class Shot:
    """A view of the installation, which fills `window`. Both are in pixels, `projection` from the window's corner."""

    window: tuple[int, int, int, int]
    projection: Projection
    arrangement: Arrangement
    wall: Colour

    @classmethod
    def of(cls, page: KioskPage, part: str | None, rect: Rect, window: Rect | None = None) -> "Shot":
        """One of `PARTS`, or with None everything, fitted to `rect`. The room around it fills `window`."""
        area, whole = page.viewport.rect(*rect), page.viewport.rect(*window or rect)
        arrangement = max(WIDE, TALL, key=lambda each: Projection.fitting(each.whole, rect).scale)
        place = _CLOSE_UPS.get(part or "", arrangement.whole)
        if part == "camera":
            place = _in_cabinet_units(arrangement, studio.CAMERA)
        projection = Projection.fitting(place, area.move(-whole.x, -whole.y))
        if part in _CLOSE_UPS:  # Spare height shows more of the bay, and not the wall above it.
            projection = replace(projection, y=area.y - whole.y - place[1] * projection.scale)
        wall = page.museum.colours.background or _WALL
        return cls((whole.x, whole.y, whole.width, whole.height), projection, arrangement, wall)

    @property
    def on_screen(self) -> Projection:
        """From the cabinet's units to the screen's pixels."""
        return Projection(self.projection.x + self.window[0], self.projection.y + self.window[1], self.projection.scale)

    def area_of(self, part: str) -> Rect:
        """The pixels of one of `PARTS`, as far as the window shows it."""
        place = bays.BAYS.get(part) or _in_cabinet_units(self.arrangement, studio.WHOLE)
        return self.on_screen.area(place).clip(self.window)

    def part_at(self, pixel: Point) -> str | None:
        """Which of `PARTS` is there, if any."""
        return next((part for part in PARTS if self.area_of(part).collidepoint(pixel)), None)


def _in_cabinet_units(arrangement: Arrangement, place: Place) -> Place:
    scale = arrangement.studio.scale
    return *arrangement.studio.at(*place[:2]), place[2] * scale, place[3] * scale


def compose_installation(page: Page, shot: Shot, view: MachineView, true_size: bool = False) -> None:
    """Add the installation, showing the card and the state of `view`. `true_size` is as for `paint_card`."""
    window, projection, snapshot = Rect(shot.window), shot.on_screen, view.snapshot
    page.fixture_at(window, _paint_still, shot.projection, shot.arrangement, shot.wall)

    def add(
        where: Projection,
        place: Place,
        paint: Callable[Concatenate[Pen, Looks], object],
        *looks: Looks.args,
        **named: Looks.kwargs,
    ) -> None:
        if area := where.area(place).clip(window):
            look: Hashable = paint, where, looks
            page.add(area, look, lambda surface: paint(Pen(surface, where), *looks, **named))

    if view.card:
        stand = shot.arrangement.studio
        add(projection.moved(stand.x, stand.y, stand.scale), studio.CARD, studio.paint_figure, view.card, true_size)
    add(projection, bays.LAMPS, bays.paint_lamps, snapshot.lit.tobytes())
    full_volts = dial_volts(view.machine.spec)
    notches = np.rint(snapshot.values_volts * (STOP_DEGREES / full_volts / NOTCH_DEGREES / _COARSE_NOTCHES))
    knobs = notches * _COARSE_NOTCHES, snapshot.active, snapshot.turning
    add(projection, bays.KNOBS, bays.paint_knobs, *(array.astype(np.int16).tobytes() for array in knobs))
    # What the real meters read is not known to us. Here each adds up the votes of a twenty-fourth of the A-units.
    votes = snapshot.values_volts * snapshot.active
    starts = np.arange(len(bays.SMALL_METERS)) * len(votes) // len(bays.SMALL_METERS)
    volts = np.append(np.add.reduceat(votes, starts), snapshot.sums_volts[0] / 6)
    *small, total = (2 * np.rint(np.tanh(volts / full_volts * 2) * _SWING_DEGREES / 2)).tolist()
    add(projection, bays.RESPONSES, bays.paint_responses, tuple(snapshot.states.tolist()), total)
    add(projection, bays.NEEDLES, bays.paint_needles, tuple(small))


def compose_open_plugboard(page: Page, shot: Shot, view: MachineView, pool: InstrumentPool, openness: float) -> None:
    """Add the wires, behind doors that are open by this share."""
    projection, snapshot = shot.on_screen, view.snapshot
    left, top, width, height = bays.DOORS

    def paint(surface: Surface) -> None:
        pen = Pen(surface, projection)
        surface.fill(BLACK, pen.area(bays.DOORS))
        pool.board(pen.area(bays.WIRES)).draw(surface, snapshot)
        bays.paint_open_doors(pen, openness)

    area = projection.area((left, top - 6, width, height + 12)).clip(shot.window)
    page.add(area, (projection, openness, snapshot.lit.tobytes(), snapshot.active.tobytes()), paint)


def picture_of(shot: Shot, view: MachineView) -> Surface:
    """The window of `shot` as it looks at this instant."""
    size = shot.window[2:]
    page, picture = Page(Viewport(size)), Surface(size, depth=32)
    compose_installation(page, replace(shot, window=(0, 0, *size)), view)
    for piece in (*page.fixtures, *page.pieces):
        piece.paint(picture)
    return picture


def paint_glide(surface: Surface, picture: Surface, taken: Shot, start: Shot, end: Shot, share: float) -> None:
    """A moment on the way from one shot to another, enlarged from the `picture` of the shot `taken`.

    The lights go down while the picture moves, since pale and dark bays that swept past would flash.
    """
    light = round(float(np.interp(share, (0, _DIMMING, 1 - _DIMMING, 1), (255, _DIM, _DIM, 255))))
    share = eased((share - _DIMMING) / (1 - 2 * _DIMMING))
    window, first, last = Rect(end.window), start.projection, end.projection
    weights = np.array([1 - share, share]) / [first.scale, last.scale]
    x, y = weights @ [[first.x, first.y], [last.x, last.y]]
    seen = taken.projection.area((-x, -y, window.width * weights.sum(), window.height * weights.sum()))
    part, zoom = seen.clip(picture.get_rect()), window.width / seen.width
    place = Rect(
        window.x + (part.x - seen.x) * zoom, window.y + (part.y - seen.y) * zoom, part.width * zoom, part.height * zoom
    )
    if part != seen:
        surface.fill(picture.get_at((0, 0)), window)
    surface.blit(pygame.transform.scale(picture.subsurface(part), place.inflate(1, 1).size), place)
    surface.fill((light, light, light), window, pygame.BLEND_RGB_MULT)


def eased(share: float) -> float:
    """How far a move that starts and ends gently has gone, after this share of its time."""
    share = min(max(share, 0), 1)
    return share * share * (3 - 2 * share)


def _paint_still(surface: Surface, area: Rect, projection: Projection, arrangement: Arrangement, wall: Colour) -> None:
    surface.blit(_still(area.size, projection, arrangement, wall), area)


@lru_cache(5)
def _still(size: Size, projection: Projection, arrangement: Arrangement, wall: Colour) -> Surface:
    picture = Surface(size, depth=32)
    pen = Pen(picture, projection)
    _paint_room(pen, wall)
    bays.paint_cabinet(pen)
    _reflect(pen)
    stand = arrangement.studio
    x, y = stand.at(296, -30)
    cable = [
        stand.at(286, -124),
        stand.at(308, -116),
        (x + 8, y),
        (x + 12, y + 22),
        (x + 70, (y + 330) / 2),
        (max(24, x + 64), 312),
        (max(30, x + 70), 300),
    ]
    pen.curve((8, 8, 9), cable, 4.2)
    pen.curve((62, 64, 66), [(across - 0.6, down - 1) for across, down in cable], 0.8)
    pen.glow((255, 220, 160), stand.x + 150 * stand.scale, stand.y - 4, 260 * stand.scale, 40 * stand.scale, 0.16)
    studio.paint_studio(pen.moved(stand.x, stand.y, stand.scale))
    return picture


def _paint_room(pen: Pen, wall: Colour) -> None:
    """A dark wall, lit behind the machine, and a floor of tiles that run toward it."""
    surface, skirting = pen.surface, 284
    surface.fill(mix(wall, BLACK, 0.35))
    pen.glow(mix(wall, (150, 186, 190), 0.6), 250, 150, 520, 260, 0.75)
    pen.glow((214, 170, 110), -250, 160, 300, 220, 0.22)
    floor = Rect(0, pen.at(0, skirting)[1], surface.width, surface.height).clip(surface.get_rect())
    if floor:
        box(surface, (44, 44, 42), floor, 0, (13, 14, 15))
        pen.box((12, 13, 14), (-900, skirting - 9, 2000, 9))
        pen.glow((170, 176, 166), 250, 335, 480, 50, 0.22)
        for column in range(-12, 20):
            ends = pen.at(62 * column - 90, skirting), pen.at(62 * column * 3.4 - 90, skirting + 480)
            pygame.draw.aaline(surface, (27, 28, 28), *ends)
        for down in (9, 24, 46, 78, 124, 190, 280, 400):
            pygame.draw.aaline(surface, (27, 28, 28), pen.at(-900, skirting + down), pen.at(1100, skirting + down))
    pen.haze(BLACK, outline("4,10 528,14 534,296 522,305 -10,305"), 5, 0.7)


def _reflect(pen: Pen) -> None:
    """The cabinet, mirrored dimly in the polished floor."""
    depth = 70
    source = pen.area((0, bays.HEIGHT - depth, bays.WIDTH, depth))
    if pen.surface.get_rect().contains(source):
        small = pygame.transform.smoothscale(pen.surface.subsurface(source), (130, 9))
        mirror = pygame.transform.smoothscale(pygame.transform.flip(small, False, True), source.size)
        fade = Surface(source.size, depth=32)
        box(fade, (48, 48, 46), fade.get_rect(), 0, BLACK)
        mirror.blit(fade, special_flags=pygame.BLEND_RGB_MULT)
        pen.surface.blit(mirror, source.bottomleft, special_flags=pygame.BLEND_RGB_ADD)
