"""Icons, drawn as strokes so that they need no font."""

from itertools import pairwise
from typing import Literal

import numpy as np
import pygame
from pygame import Rect, Surface

from markone.ui.cache import sprite_cache
from markone.ui.palette import BLACK, GREEN, INK, RED, WHITE, Colour, mix
from markone.ui.shapes import Point, disc, line

Icon = Literal[
    "again", "menu", "globe", "next", "back", "tick", "cross", "pencil", "lens", "bolt", "book", "card", "person",
    "pull", "plug", "dice", "touch", "rubber", "knob", "dots", "speaker", "letters", "contrast", "lower",
    "access", "clockwise", "eye", "covered_eye", "shapes",
]  # fmt: skip
Path = list[Point]


def _oval(x: float, y: float, across: float, down: float, first: float = 0, last: float = 360) -> Path:
    angles = np.radians(np.linspace(first, last, 9 + round(max(across, down) * abs(last - first) / 80)))
    return list(zip(x + across * np.sin(angles), y - down * np.cos(angles), strict=True))


def _square(x: float, y: float, width: float, height: float) -> Path:
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)]


_EYELIDS = [_oval(12, 18, 12.5, 12.5, -61, 61), _oval(12, 6, 12.5, 12.5, 119, 241)]
_STROKES: dict[Icon, list[Path]] = {
    "again": [_oval(12, 12, 9, 9, -62, 255), [(3, 2.5), (3, 8.5), (9, 8.5)]],
    "clockwise": [_oval(12, 12, 9, 9, 62, -255), [(21, 2.5), (21, 8.5), (15, 8.5)]],
    "eye": [*_EYELIDS, _oval(12, 12, 2.8, 2.8)],
    "covered_eye": [*_EYELIDS, [(4, 21), (20, 3)]],
    "shapes": [[(12, 2), (17, 10), (7, 10), (12, 2)], _square(2.5, 14, 7.5, 7.5), _oval(17.7, 17.7, 4, 4)],
    "menu": [_square(x, y, 7, 7) for x in (3, 14) for y in (3, 14)],
    "globe": [_oval(12, 12, 10, 10), _oval(12, 12, 4.5, 10), [(2, 12), (22, 12)]],
    "next": [[(3, 12), (21, 12)], [(13, 4), (21, 12), (13, 20)]],
    "back": [[(21, 12), (3, 12)], [(11, 4), (3, 12), (11, 20)]],
    "tick": [[(3, 13), (9, 19), (21, 6)]],
    "cross": [[(5, 5), (19, 19)], [(19, 5), (5, 19)]],
    "pencil": [[(3, 21), (4.5, 15), (17, 2.5), (21.5, 7), (9, 19.5), (3, 21)], [(14, 5.5), (18.5, 10)]],
    "lens": [_oval(10, 10, 7.5, 7.5), [(15.5, 15.5), (22, 22)]],
    "bolt": [[(14, 2), (4, 14), (11, 14), (10, 22), (20, 10), (13, 10), (14, 2)]],
    "book": [
        [(12, 6), (7, 4), (2, 4), (2, 18), (7, 18), (12, 20), (17, 18), (22, 18), (22, 4), (17, 4), (12, 6)],
        [(12, 6), (12, 20)],
    ],
    "card": [_square(3, 7, 14, 14), [(8, 3), (21, 3), (21, 16)]],
    "person": [_oval(12, 7, 4.5, 4.5), _oval(12, 22, 9, 7, -90, 90)],
    "pull": [[(3, 14), (3, 21), (21, 21), (21, 14)], [(12, 16), (12, 3)], [(7, 8), (12, 3), (17, 8)]],
    "plug": [[(3, 14), (3, 21), (21, 21), (21, 14)], [(12, 16), (12, 3)], [(7, 11), (12, 16), (17, 11)]],
    "dice": [_square(3, 3, 18, 18), *(_oval(at, at, 0.4, 0.4) for at in (7.8, 12, 16.2))],
    "touch": [
        [(9, 22), (4, 16), (5.5, 14.5), (9, 17), (9, 7.5), (10.7, 6), (12.4, 7.5), (12.4, 12.5)],
        [(12.4, 12.5), (19.5, 14), (19.5, 18), (18, 22), (9, 22)],
        _oval(10.7, 7.5, 5.5, 5.5, -105, 105),
    ],
    "dots": [_oval(x, 12, 1.2, 1.2) for x in (4, 12, 20)],
    "speaker": [
        [(2, 9), (6, 9), (11, 4), (11, 20), (6, 15), (2, 15), (2, 9)],
        _oval(12, 12, 5, 5, 45, 135),
        _oval(12, 12, 10, 10, 40, 140),
    ],
    "letters": [
        [(1.5, 20), (5, 12), (8.5, 20)], [(3, 17.5), (7, 17.5)], [(11, 20), (17, 4), (23, 20)], [(13, 15), (21, 15)],
    ],
    "contrast": [_oval(12, 12, 10, 10), *(_oval(12, 12, across, 10, 0, 180) for across in range(0, 10, 2))],
    "lower": [[(12, 2), (12, 16)], [(6, 10), (12, 16), (18, 10)], [(3, 21), (21, 21)]],
    "access": [
        _oval(12, 12, 10.8, 10.8),
        _oval(12, 6.3, 0.7, 0.7),
        [(6.5, 9.5), (12, 10.3), (17.5, 9.5)],
        [(9.3, 18.5), (12, 13.5), (12, 10.3), (12, 13.5), (14.7, 18.5)],
    ],
    "knob": [_oval(12, 12, 9.5, 9.5), [(12, 12), (17, 7)]],
    "rubber": [[(8, 21), (2.5, 15.5), (15, 3), (22, 10), (11, 21), (8, 21), (21, 21)], [(7.5, 10.5), (14.5, 17.5)]],
}  # fmt: skip
"""On a square of 24."""


def paint_icon(surface: Surface, rect: Rect, icon: Icon, colour: Colour) -> None:
    """Draw an icon in the square `rect`."""
    surface.blit(_sprite(icon, rect.width, colour, 2.2 if rect.width < 100 else 1.6), rect)


def paint_mark(surface: Surface, rect: Rect, right: bool) -> None:
    """Draw a tick on green if `right`, or else a cross on red."""
    surface.blit(_mark(rect.width, right), rect)


@sprite_cache(megabytes=1)
def _mark(side: int, right: bool) -> Surface:
    sprite, inner = Surface((side, side), pygame.SRCALPHA), round(side * 0.66)
    disc(sprite, BLACK, (side / 2, side / 2), side / 2 - 0.5)
    disc(sprite, GREEN if right else mix(RED, BLACK, 0.2), (side / 2, side / 2), side * 0.45)
    sprite.blit(_sprite("tick" if right else "cross", inner, INK if right else WHITE, 4), ((side - inner) / 2,) * 2)
    return sprite


@sprite_cache(megabytes=2)
def _sprite(icon: Icon, side: int, colour: Colour, pen: float) -> Surface:
    sprite, unit = Surface((side, side), pygame.SRCALPHA), side / 24
    for stroke in _STROKES[icon]:
        points = [(x * unit, y * unit) for x, y in stroke]
        for start, end in pairwise(points):
            line(sprite, colour, start, end, pen * unit)
    return sprite
