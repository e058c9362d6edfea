"""Knobs, lamps and switches, at any size."""

import math
from copy import deepcopy
from functools import lru_cache

import numpy as np
from pygame import Surface

from markone.spec.loading import Spec
from markone.ui.cache import sprite_cache
from markone.ui.palette import BLACK, GLOW, IVORY, RED, STEEL, WHITE, Colour, mix
from markone.ui.shapes import Canvas, Field, Point, around, cross, line, stamp

STOP_DEGREES = 150
KNOB_REACH, LAMP_REACH, SWITCH_REACH = 1.4, 2.2, 2.0
"""How far each sprite extends from its centre with its shadow or halo, in radii."""
_STEPS_WITHOUT_STOPS = 20
_FLUTES = 12
_BAKELITE: Colour = (34, 29, 27)


def dial_volts(spec: Spec) -> float:
    """The value at which a pointer stands at `STOP_DEGREES`. A knob without stops goes on round."""
    travel_volts = spec.potentiometer.travel_volts
    return travel_volts if math.isfinite(travel_volts) else _STEPS_WITHOUT_STOPS * spec.potentiometer.step_volts


def knob(surface: Surface, centre: Point, radius: float, degrees: float) -> None:
    """A fluted bakelite knob with an ivory pointer."""
    centre = round(centre[0]), round(centre[1])
    stamp(surface, _knob_body(radius, round(degrees / 1.5) * 1.5 % (360 / _FLUTES) if radius > 20 else 0), centre)
    width = 0.7 * radius**0.5
    line(
        surface,
        IVORY,
        around(centre, radius * 0.14, degrees),
        around(centre, radius * 0.97 - width / 2, degrees),
        width,
    )


def lamp(surface: Surface, centre: Point, radius: float, colour: Colour = GLOW, level: float = 1.0) -> None:
    """A jewel in a steel ring, from dark at `level` 0 to fully lit."""
    stamp(surface, _lamp(radius, colour, round(float(level) * 8) / 8), centre)


def switch(surface: Surface, centre: Point, radius: float, lean: int = 0) -> None:
    """A toggle on its nut, leaning left (-1), right (+1) or standing upright."""
    stamp(surface, _switch(radius, lean), centre)


def fault_mark(surface: Surface, centre: Point, reach: float) -> None:
    """The cross that marks a faulty part."""
    cross(surface, BLACK, centre, reach, max(2.6, reach * 0.52))
    cross(surface, RED, centre, reach, max(1.3, reach * 0.28))


@lru_cache(4)
def _knob_skirt(radius: float) -> tuple[Canvas, Field]:
    """The layers under the grip, which look the same at every angle, and how far each pixel faces the light."""
    canvas = Canvas(radius, KNOB_REACH)
    x, y, r = canvas.x, canvas.y, canvas.r
    facing = -(0.55 * x + 0.83 * y) / np.maximum(r, 1e-6)
    canvas.paint(BLACK, np.clip((1.17 - np.hypot(x - 0.07, y - 0.17)) / 0.32, 0, 1) ** 1.5 * 0.7)
    skirt = canvas.inside(r - 1)
    canvas.paint(_BAKELITE, skirt, 0.85 + 0.5 * facing)
    canvas.paint(WHITE, skirt * _band(r, 0.95, 0.035) * facing.clip(0) ** 2 * 0.42)
    canvas.paint(BLACK, skirt * np.clip((0.9 - np.hypot(x - 0.04, y - 0.1)) / 0.14, 0, 1) * 0.75)
    return canvas, facing


@sprite_cache(megabytes=12)
def _knob_body(radius: float, degrees: float) -> Surface:
    canvas, facing = deepcopy(_knob_skirt(radius))
    x, y, r = canvas.x, canvas.y, canvas.r
    turn = _FLUTES * (np.arctan2(x, -y) - math.radians(degrees))
    depth = 0.035 if radius > 20 else 0.0
    grip = canvas.inside(r - 0.77 - depth * np.cos(turn))
    ridge = facing + 14 * depth * np.sin(turn) * (0.83 * x - 0.55 * y) / np.maximum(r, 1e-6)
    canvas.paint(_BAKELITE, grip, 1.1 + 0.7 * ridge)
    canvas.paint(WHITE, grip * _band(r - depth * np.cos(turn), 0.71, 0.05) * ridge.clip(0, 1) ** 3 * 0.42)
    cap = canvas.inside(r - 0.62)
    canvas.paint(_BAKELITE, cap, 1.15 + 0.9 * facing * r)
    canvas.paint(WHITE, cap * (0.2 * canvas.spot(-0.22, -0.3, 0.3) + 0.16 * _band(r, 0.6, 0.025) * np.abs(facing) ** 3))
    return canvas.surface()


@sprite_cache(megabytes=4)
def _lamp(radius: float, colour: Colour, level: float) -> Surface:
    canvas = Canvas(radius, LAMP_REACH)
    x, y, r = canvas.x, canvas.y, canvas.r
    facing = -(0.55 * x + 0.83 * y) / np.maximum(r, 1e-6)
    canvas.paint(BLACK, np.clip((1.25 - np.hypot(x - 0.05, y - 0.14)) / 0.35, 0, 1) * 0.5)
    canvas.paint(STEEL, canvas.inside(r - 1), (0.42 if radius < 8 else 0.68) * (1 + 0.65 * facing))
    jewel = canvas.inside(r - 0.8)
    facets = 1 + (0.13 * np.sign(np.sin(7 * (x + y)) * np.sin(7 * (x - y))) if radius > 9 else 0)
    canvas.paint(mix(colour, BLACK, 0.8), jewel, (1.15 - 0.8 * r * r + 0.5 * canvas.spot(0.25, 0.35, 0.35)) * facets)
    canvas.paint(colour, jewel * level, (1.1 - 0.4 * r * r) * facets)
    canvas.paint(mix(colour, WHITE, 0.9), jewel * level * canvas.spot(0, 0, 0.48))
    canvas.paint(colour, level * 0.62 * np.clip((2.2 - r) / 1.4, 0, 1) ** 2.6 * (1 - jewel))
    canvas.paint(WHITE, jewel * canvas.spot(-0.3, -0.38, 0.17) * (0.35 if radius < 8 else 0.7))
    return canvas.surface()


@sprite_cache(megabytes=1)
def _switch(radius: float, lean: int) -> Surface:
    canvas = Canvas(radius, SWITCH_REACH)
    x, y, r = canvas.x, canvas.y, canvas.r
    hexagon = np.maximum(np.abs(y), np.abs(x) * 0.866 + np.abs(y) / 2)
    canvas.paint(BLACK, canvas.spot(0.1, 0.25, 0.85) * (r < 2))
    canvas.paint(STEEL, canvas.inside(hexagon - 0.87), 0.75 - 0.2 * x - 0.3 * y)
    canvas.paint(STEEL, canvas.inside(r - 0.66), 0.6 + 0.3 * x + 0.45 * y)
    canvas.paint(BLACK, canvas.inside(r - 0.46) * 0.85)
    tip_x, tip_y = 1.3 * lean, -0.2 if lean else -0.55
    along = np.clip((x * tip_x + y * tip_y) / (tip_x**2 + tip_y**2), 0, 1)
    off_x, off_y = x - along * tip_x, y - along * tip_y
    canvas.paint(BLACK, np.clip(1 - np.hypot(off_x - 0.15, off_y - 0.3) / 0.6, 0, 1) * 0.7)
    canvas.paint(STEEL, canvas.inside(np.hypot(off_x, off_y) - 0.24 - 0.16 * along), 0.98 - 0.8 * off_x - 1.1 * off_y)
    return canvas.surface()


def _band(r: Field, middle: float, width: float) -> Field:
    band: Field = np.exp(-(((r - middle) / width) ** 2))
    return band
