"""The five bays, measured from the Smithsonian's photograph of the front: what is still, and what moves."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
import pygame
from pygame import Surface

from markone.kiosk.view.installation.pen import Pen, Place, outline
from markone.ui import materials, sprites
from markone.ui.cache import sprite_cache
from markone.ui.instruments.rack import knob_tile
from markone.ui.palette import AMBER, BLACK, BLUE, GLOW, INK, IVORY, PAPER, RED, SLATE, STEEL, WHITE, Colour, mix
from markone.ui.shapes import Point, arc, around, line, stamp

BAY, WIDTH, HEIGHT = 74, 518, 304
BAYS: dict[str, Place] = {
    "monitor": (0, 0, BAY, HEIGHT),
    "plugboard": (BAY, 0, 2 * BAY, HEIGHT),
    "rack": (3 * BAY, 0, 2 * BAY, HEIGHT),
    "response": (5 * BAY, 0, BAY, HEIGHT),
    "meters": (6 * BAY, 0, BAY, HEIGHT),
}
LAMPS: Place = 6, 15, 62, 62
DOORS: Place = 74.5, 14, 147, 271
WIRES: Place = 82, 19, 132, 261
KNOBS: Place = 226, 15, 140, 238
RESPONSES: Place = 372, 20, 70, 70
NEEDLES: Place = 448, 15, 66, 86
SMALL_METERS = [(x, 21.5 + 14.4 * row) for row in range(6) for x in (456.5, 469, 493, 505.5)]

_PALE: Colour = (206, 208, 196)
_GREY: Colour = (168, 175, 168)
_TRIM: Colour = (72, 80, 82)
_DARK: Colour = (20, 21, 23)
_BOARD: Colour = (30, 29, 28)
_KNOB_SIZE = 5.6, 6.6
_SUM_METER = 419, 80


def paint_cabinet(pen: Pen) -> None:
    """Everything that is still, with the lamps dark and the doors shut."""
    pen.solid((84, 90, 88), outline("-11,9 0.5,0 0.5,295 -11,283"), 0.3, (30, 33, 33))
    pen.solid(BLACK, outline("-9,285 3,294 3,304 -9,290"), 0.3)
    pen.box(_DARK, (0, 0, WIDTH, HEIGHT))
    painters = _monitor, _doors, _rack, _response, _meters
    for place, paint in zip(BAYS.values(), painters, strict=True):
        if pen.sees(place):
            paint(pen.moved(place[0], 0))
            pen.slab(_TRIM, (place[0], 0, place[2], 13.5), raised=0.8)
            pen.slab(mix(_TRIM, BLACK, 0.62), (place[0] + 0.3, 293, place[2] - 0.6, 11))
            pen.box(BLACK, (place[0], 294, place[2], 2.4), opacity=0.7)
            pen.slab(mix(_TRIM, BLACK, 0.3), (place[0], 285.5, place[2], 9))
    pen.slab((244, 241, 230), (BAY, 0, 5 * BAY, 13.5))
    arc(pen.surface, INK, pen.at(184, 6.8), 4.2 * pen.scale, 0.5 * pen.scale)
    pen.solid(SLATE, outline("184,3.4 186.4,9.2 184,8 181.6,9.2"), 0.2)
    pen.write("MARK I", 220, 5.2, 7.6, INK, "right", "bold")
    pen.write("PERCEPTRON", 224, 5.2, 7.6, INK, "left", "bold")
    pen.write("CORNELL AERONAUTICAL LABORATORY, Inc.", 231, 10.8, 3.3, INK)
    materials.grain(pen.surface, pen.area((0, 0, WIDTH, HEIGHT - 10)).clip(pen.surface.get_clip()), 1)
    pen.glow((255, 236, 200), 150, 70, 150, 70, 0.1)
    pen.haze(BLACK, outline("0,250 518,215 518,304 0,304"), 14, 0.2)


def _panel(pen: Pen, colour: Colour, top: float, height: float) -> None:
    """A plate across a narrow bay, screwed down along both sides."""
    pen.slab(colour, (0.4, top, BAY - 0.8, height))
    for x, y in product((2.4, BAY - 2.4), np.linspace(top + 4, top + height - 4, 2 + int(height / 40))):
        materials.screw(pen.surface, pen.at(x, y), max(0.6, 0.75 * pen.scale))


def _lamp_centre(pen: Pen, row: int, column: int, side: int) -> Point:
    left, top, width, height = LAMPS
    return pen.at(left + 2 + (column + 0.5) * (width - 4) / side, top + 2 + (row + 0.5) * (height - 4) / side)


def _monitor(pen: Pen) -> None:
    _panel(pen, _DARK, 14, 64)
    for block in (1, 2, 3):
        pen.line(STEEL, (8 + 14.5 * block, 17), (8 + 14.5 * block, 75), 0.3, 0.7)
        pen.line(STEEL, (8, 17 + 14.5 * block), (66, 17 + 14.5 * block), 0.3, 0.7)
    _panel(pen, _PALE, 78, 109)
    _panel(pen, mix(_PALE, _GREY, 0.8), 187, 98)
    for row, column in product(range(20), repeat=2):
        sprites.lamp(pen.surface, _lamp_centre(pen, row, column, 20), 0.95 * pen.scale, GLOW, 0)
        stamp(pen.surface, _toggle(pen.scale), pen.at(9.5 + 2.9 * column, 85 + 4.85 * row))
    pen.slab(INK, (28, 181, 18, 3.4))


@sprite_cache(megabytes=0.2)
def _toggle(scale: float) -> Surface:
    half = math.ceil(3 * scale)
    sprite = Surface((2 * half, 2 * half), pygame.SRCALPHA)
    line(sprite, INK, (half, half), (half + 0.3 * scale, half + 1.1 * scale), 1.7 * scale, 0.75)
    sprites.switch(sprite, (half, half), 0.95 * scale)
    return sprite


def _handle(pen: Pen, x: float, y: float) -> None:
    pen.slab(mix(STEEL, BLACK, 0.1), (x - 3.2, y - 9, 6.4, 18), 3, raised=1)
    pen.line(INK, (x + 0.9, y - 5), (x + 0.9, y + 6.5), 2.4, 0.6)
    pen.line(STEEL, (x, y - 6), (x, y + 6), 2.2)
    pen.line(WHITE, (x - 0.4, y - 5.5), (x - 0.4, y + 4), 0.8)


def _doors(pen: Pen) -> None:
    for left, handle, hinge in ((0.5, 64, 0.6), (74.3, 84, 147.4)):
        pen.slab(_PALE, (left, 14, 73.2, 271))
        _handle(pen, handle, 150)
        for y in (32, 150, 268):
            pen.slab(STEEL, (hinge - 0.8, y - 5, 1.6, 10))
    pen.haze(WHITE, outline("8,20 60,20 22,200 8,200"), 7, 0.14)


def _assembly_corner(number: int) -> Point:
    row, column = divmod(number, 8)
    return 8.4 + 17.15 * column, 17.5 + 29.4 * row


def _rack(pen: Pen) -> None:
    pen.box((14, 14, 15), (0, 14, 148, 271), BLACK)
    for number in range(64):
        x, y = _assembly_corner(number)
        pen.slab(_BOARD, (x - 0.5, y - 0.7, 12.2, 27.8))
    for column in range(9):
        x = 3.9 + 17.15 * column
        pen.box((92, 96, 95), (x - 0.3, 14, 3.7, 240), (48, 51, 52))
        pen.box((128, 130, 124), (x, 14, 0.5, 240), (54, 56, 56))
        for row in range(1, 9):
            materials.screw(pen.surface, pen.at(x + 1.7, 14 + 29.4 * row), max(0.6, 0.55 * pen.scale))
    rng = np.random.RandomState(1960)
    for start in rng.uniform(14, 118, 16):
        loop = [(start + 7 * step + rng.uniform(-9, 9), rng.uniform(270, 286)) for step in range(4)]
        pen.curve(mix(_DARK, (170, 140, 100), rng.uniform(0.15, 0.6)), loop, 0.5)
    for place in ((2, 254, 144, 7), (72, 261, 4, 24), (0, 14, 2.6, 271), (145.4, 14, 2.6, 271)):
        pen.slab((54, 58, 59), place)
    pen.haze((190, 215, 230), outline("60,16 104,16 30,283 4,283 4,215"), 1.5, 0.06)


def _meter(pen: Pen, x: float, y: float, width: float) -> None:
    """A square case with an arched window, centred on the point."""
    pen.slab(_DARK, (x - width / 2, y - width * 0.48, width, width * 0.96), width * 0.08, raised=0.6)
    window = outline("-.38,.16 -.38,-.12 -.3,-.27 -.16,-.36 0,-.39 .16,-.36 .3,-.27 .38,-.12 .38,.16")
    pen.solid((255, 248, 222), [(x + across * width, y + down * width) for across, down in window], 0.1, PAPER)
    pivot = pen.at(x, y + 0.2 * width)
    arc(pen.surface, SLATE, pivot, 0.44 * width * pen.scale, 0.025 * width * pen.scale, -42, 42)
    pen.disc(mix(_DARK, STEEL, 0.4), x, y + 0.31 * width, 0.05 * width)


def _needle(pen: Pen, x: float, y: float, width: float, degrees: float) -> None:
    stamp(pen.surface, _needle_sprite(width * pen.scale, degrees), pen.at(x, y + 0.16 * width))


@sprite_cache(megabytes=2)
def _needle_sprite(width: float, degrees: float) -> Surface:
    half = math.ceil(0.55 * width) + 2
    sprite = Surface((2 * half, 2 * half), pygame.SRCALPHA)
    line(sprite, INK, (half, half), around((half, half), 0.48 * width, degrees), max(1, width / 24))
    return sprite


def _knob(pen: Pen, x: float, y: float, radius: float) -> None:
    sprites.knob(pen.surface, pen.at(x, y), radius * pen.scale, (x * 37 + y * 11) % 200 - 100)


def _response(pen: Pen) -> None:
    _panel(pen, _GREY, 14, 84)
    pen.slab(mix(_PALE, _GREY, 0.55), (0.4, 98, BAY - 0.8, 187))
    pen.slab(IVORY, (6, 16.5, 62, 4.6))
    pen.write("RESPONSE UNITS", 37, 18.9, 3.4, INK)
    for row in range(8):
        y = 26 + 5.9 * row
        pen.line(SLATE, (36, y), (64, y), 0.25)
        pen.write(f"R{row + 1}", 32, y, 3, INK)
        sprites.switch(pen.surface, pen.at(62, y), 1.3 * pen.scale)
        for x in (42, 52):
            sprites.lamp(pen.surface, pen.at(x, y), 2 * pen.scale, GLOW, 0)
        sprites.switch(pen.surface, pen.at(23, 104 + 21.5 * row), 1.5 * pen.scale, 1)
    for y, column in product((31, 45, 59), range(4)):
        pen.slab(IVORY, (7.2 + 4.8 * column, y - 5.4, 3.9, 2.4))
        sprites.switch(pen.surface, pen.at(9.2 + 4.8 * column, y), 1.2 * pen.scale)
    _knob(pen, 12, 76, 3.4)
    _meter(pen, _SUM_METER[0] - 5 * BAY, _SUM_METER[1], 15)
    for y in (106, 114, 126):
        _knob(pen, 50, y, 1.9)
        pen.slab(INK, (56, y - 1.2, 8, 2.4))
    _handle(pen, 62, 150)
    _knob(pen, 27, 258, 3.6)
    for jack in product((24.5, 29.5), (267, 273, 278)):
        pen.ball(SLATE, *jack, 1.7)


def _meters(pen: Pen) -> None:
    _panel(pen, mix(_PALE, WHITE, 0.15), 14, 108)
    for x, y in SMALL_METERS:
        _meter(pen, x - 6 * BAY, y, 11.6)
    for row in range(6):
        pen.slab(INK, (34, 20 + 14.4 * row, 6, 2.6))
    for x, y in ((17, 111), (17, 117), (31, 105), (41, 105), (24, 114), (48, 112), (48, 117)):
        _knob(pen, x, y, 2.2)
    for x in (32, 40):
        pen.slab(INK, (x - 1.6, 109.5, 3.2, 9), 1)
        sprites.switch(pen.surface, pen.at(x, 114), 1.4 * pen.scale)
    for top in (122.0, 149.0):
        _panel(pen, (138, 143, 140), top, 27)
        pen.slab(INK, (30, top + 10, 14, 6.5))
        pen.line(STEEL, (32.5, top + 13.2), (41.5, top + 13.2), 0.5)
    for number, top in enumerate((176, 203.5, 231, 258)):
        upper = number < 2
        _panel(pen, (104, 111, 110) if upper else _GREY, top, 27.3)
        for x, degrees in ((16, 14 - 9 * number), (58, 5 * number - 20)):
            pen.slab(_DARK if upper else _PALE, (x - 10, top + 3, 20, 16.5), 1.5, raised=0.8)
            pen.box((255, 250, 228), (x - 7.6, top + 5, 15.2, 9.6), (226, 214, 182), 0.6)
            arc(pen.surface, SLATE, pen.at(x, top + 16), 8.4 * pen.scale, 0.4 * pen.scale, -42, 42)
            _needle(pen, x, top + 11.4, 17, degrees)
            for jack in (-4, 2):
                pen.ball(SLATE, x + jack, top + 23, 1.4)
        _knob(pen, 37, top + 11, 4.2 if upper else 7)
        sprites.lamp(pen.surface, pen.at(37, top + 22.5), 1.5 * pen.scale, RED)


# What moves


def paint_lamps(pen: Pen, lit: bytes) -> None:
    """The monitor's lamps that are on. `lit` has a byte for each cell."""
    side = math.isqrt(len(lit))
    for cell in np.flatnonzero(np.frombuffer(lit, np.uint8)).tolist():
        sprites.lamp(pen.surface, _lamp_centre(pen, cell // side, cell % side, side), 27 / side * pen.scale)


def paint_knobs(pen: Pen, notches: bytes, active: bytes, turning: bytes) -> None:
    """The A-units, eight to an assembly. The arguments are arrays of int16, with the meanings of `knob_tile`'s."""
    width, height = (max(2, int(length * pen.scale)) for length in _KNOB_SIZE)
    looks = list(
        zip(*(np.frombuffer(part, np.int16)[:512].tolist() for part in (notches, active, turning)), strict=True)
    )
    tiles = {(turn, on, way): knob_tile((width, height), turn, on, way, 0, _BOARD) for turn, on, way in set(looks)}
    rack = pen.projection.moved(3 * BAY, 0)
    corners = [rack.at(x + _KNOB_SIZE[0], y + 2 * _KNOB_SIZE[1]) for x, y in map(_assembly_corner, range(64))]
    places = [
        (x + across * width, y + down * height) for x, y in corners for down in (-2, -1, 0, 1) for across in (-1, 0)
    ]
    pen.surface.fblits(list(zip(map(tiles.__getitem__, looks), places, strict=False)))


def paint_responses(pen: Pen, states: Sequence[int], degrees: float) -> None:
    """A lamp for each R-unit that has decided, and the needle of the first one's sum."""
    for row, state in enumerate(states[:8]):
        if state:
            centre = pen.at(5 * BAY + (52 if state > 0 else 42), 26 + 5.9 * row)
            sprites.lamp(pen.surface, centre, 2.3 * pen.scale, AMBER if state > 0 else BLUE)
    _needle(pen, *_SUM_METER, 15, degrees)


def paint_needles(pen: Pen, degrees: Sequence[float]) -> None:
    """The needles of the small meters."""
    for (x, y), angle in zip(SMALL_METERS, degrees, strict=True):
        _needle(pen, x, y, 11.6, angle)


def paint_open_doors(pen: Pen, openness: float) -> None:
    """Both doors, swung toward the viewer by this share of their travel."""
    left, top, width, height = DOORS
    angle = math.radians(82 * openness)
    reach, nearer = width / 2 * math.cos(angle), 5 * math.sin(angle)
    for hinge, way, shade in ((left, 1, 0.45), (left + width, -1, 0.08)):
        edge = hinge + way * reach
        for colour, start, end in (
            (mix(_PALE, BLACK, 0.08 + shade * openness), hinge, edge),
            (IVORY, edge, edge + way * nearer / 3),
        ):
            rise = 0 if start == hinge else nearer
            corners = (
                (start, top - rise),
                (end, top - nearer),
                (end, top + height + nearer),
                (start, top + height + rise),
            )
            pixels = [pen.at(*corner) for corner in corners]
            pygame.draw.polygon(pen.surface, colour, pixels)
            pygame.draw.aalines(pen.surface, colour, True, pixels)
        if reach > 24:
            _handle(pen, hinge + way * reach * 0.865, 150)
