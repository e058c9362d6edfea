"""Enamel, steel and paint, lit from the upper left. `scale` is 1 on a screen 1,080 pixels high.

These are slow, and are meant for backdrops that are drawn once. Only `keycap` is cached.
"""

import numpy as np
import pygame
from pygame import Rect, Surface

from markone.ui.cache import sprite_cache
from markone.ui.palette import AMBER, BLACK, ENAMEL, INK, IVORY, STEEL, WELL, WHITE, Colour, mix
from markone.ui.shapes import Canvas, Field, Point, box, stamp, tinted
from markone.ui.text import Align, Style, write


def enamel(surface: Surface, rect: Rect, scale: float, colour: Colour = ENAMEL, *, screws: bool = True) -> None:
    """A stove-enamelled steel panel."""
    edge, radius = _pixels(1.5, scale), 5 * scale
    box(surface, mix(colour, WHITE, 0.45), rect, radius, mix(colour, BLACK, 0.55))
    face = rect.inflate(-2 * edge, -2 * edge)
    box(surface, mix(colour, WHITE, 0.07), face, radius - edge, mix(colour, BLACK, 0.13))
    grain(surface, face, scale)
    if screws:
        inner = rect.inflate(-26 * scale, -26 * scale)
        for corner in (inner.topleft, inner.topright, inner.bottomleft, inner.bottomright):
            screw(surface, corner, 5.5 * scale)


def grain(surface: Surface, rect: Rect, scale: float) -> None:
    """The fine texture of wrinkle paint."""
    tile = _grain(round(160 * max(1, scale)))
    for x in range(rect.left, rect.right, tile.width):
        for y in range(rect.top, rect.bottom, tile.height):
            surface.blit(tile, (x, y), (0, 0, rect.right - x, rect.bottom - y))


def recess(surface: Surface, rect: Rect, scale: float, colour: Colour = WELL) -> None:
    """A hole, with a steel bezel just outside `rect`."""
    rim = _pixels(3, scale)
    shadow(surface, rect.inflate(2 * rim, 2 * rim), 3 * scale, 0.45)
    box(surface, mix(STEEL, WHITE, 0.6), rect.inflate(2 * rim, 2 * rim), 5 * scale, mix(STEEL, BLACK, 0.45))
    box(surface, BLACK, rect.inflate(2 * (rim // 2), 2 * (rim // 2)), 3 * scale, mix(STEEL, BLACK, 0.6))
    surface.fill(colour, rect)


def shadow(surface: Surface, rect: Rect, depth: float, opacity: float = 0.5) -> None:
    """The shadow of an object that is raised by `depth` pixels."""
    margin = int(2 * depth) + 2

    def fade(length: int) -> Field:
        place = np.arange(length + 2 * margin, dtype=np.float32) + 0.5
        inward = np.minimum(place, length + 2 * margin - place) - margin
        profile: Field = 0.5 + 0.5 * np.tanh(inward / max(0.7 * depth, 0.3))
        return profile

    cover = np.outer(fade(rect.height), fade(rect.width) * (255 * opacity))
    surface.blit(tinted(cover, BLACK), (rect.x - margin + round(depth * 0.3), rect.y - margin + round(depth * 0.7)))


def inner_shadow(surface: Surface, rect: Rect, depth: float, opacity: float = 0.5) -> None:
    """The shadow that the upper and left edges of a hole cast into it."""
    fade = np.exp(-np.arange(int(3 * depth) + 1) / max(depth, 0.5)) * (255 * opacity)
    surface.blit(tinted(np.tile(fade[: rect.height, None], rect.width), BLACK), rect)
    surface.blit(tinted(np.tile(fade[: rect.width] / 2, (rect.height, 1)), BLACK), rect)


def screw(surface: Surface, centre: Point, radius: float) -> None:
    """A slotted screw head, whose angle depends on its position."""
    stamp(surface, _screw(radius, round(centre[0] * 7 + centre[1] * 13) % 9 * 20), centre)


def plate(surface: Surface, rect: Rect, text: str, style: Style, colour: Colour = INK) -> None:
    """A riveted plate with one engraved line."""
    edge = _pixels(rect.height, 1 / 30)
    shadow(surface, rect, 1.5 * edge, 0.5)
    box(surface, mix(colour, WHITE, 0.35), rect, 3 * edge, mix(colour, BLACK, 0.5))
    box(surface, mix(colour, WHITE, 0.08), rect.inflate(-2 * edge, -2 * edge), 2 * edge, mix(colour, BLACK, 0.15))
    inset = min(rect.height * 0.36, rect.width * 0.08)
    for x in (rect.left + inset, rect.right - inset):
        screw(surface, (x, rect.centery), inset * 0.27)
    write(surface, text, style, rect.center, max_width=rect.width - 3.4 * inset)


def engrave(
    surface: Surface, text: str, style: Style, at: Point, align: Align = "centre", max_width: float = np.inf
) -> Rect:
    """Lettering cut into a panel and filled with paint."""
    lip = mix(ENAMEL, WHITE, 0.55) if sum(style.colour) < 384 else BLACK
    write(surface, text, style._replace(colour=lip), (at[0], at[1] + _pixels(style.size, 1 / 18)), align, max_width)
    return write(surface, text, style, at, align, max_width)


def keycap(surface: Surface, rect: Rect, *, lit: bool = False, pressed: bool = False, colour: Colour = IVORY) -> Rect:
    """The cap of a push button, which can be lit from within. Returns its top, for the caller to write on."""
    surface.blit(_keycap(rect.size, mix(AMBER, IVORY, 0.2) if lit else colour, pressed), rect)
    return _keycap_top(rect, pressed)


def _keycap_top(rect: Rect, pressed: bool) -> Rect:
    gap = _pixels(min(rect.size), 0.055)
    return Rect(
        rect.x + gap, rect.y + (2 * gap if pressed else gap), rect.width - 2 * gap, rect.height - round(3.6 * gap)
    )


@sprite_cache(megabytes=6)
def _keycap(size: tuple[int, int], colour: Colour, pressed: bool) -> Surface:
    sprite = Surface(size, pygame.SRCALPHA)
    whole = sprite.get_rect()
    top, gap = _keycap_top(whole, pressed), _pixels(min(size), 0.055)
    box(sprite, BLACK, whole, 2.6 * gap, mix(BLACK, STEEL, 0.12))
    side = Rect(top.x, top.y, top.width, whole.bottom - gap - top.y)
    box(sprite, mix(colour, BLACK, 0.2), side, 1.8 * gap, mix(colour, BLACK, 0.48))
    box(sprite, mix(colour, WHITE, 0.8), top, 1.8 * gap, mix(colour, WHITE, 0.15))
    edge = max(1, gap // 2)
    box(sprite, mix(colour, BLACK, 0.1), top.inflate(-2 * edge, -2 * edge), 1.4 * gap, mix(colour, WHITE, 0.12))
    return sprite


@sprite_cache(megabytes=1)
def _screw(radius: float, degrees: int) -> Surface:
    canvas = Canvas(radius, 1.6)
    head = canvas.inside(canvas.r - 1)
    canvas.paint(BLACK, canvas.spot(0.12, 0.28, 0.95) * 0.95 * (canvas.r < 1.6))
    canvas.paint(STEEL, head, 0.72 - 0.2 * canvas.x - 0.28 * canvas.y + 0.35 * canvas.spot(-0.35, -0.4, 0.4))
    across = canvas.x * np.sin(np.radians(degrees)) + canvas.y * np.cos(np.radians(degrees))
    canvas.paint(INK, head * canvas.inside(np.abs(across) - 0.15) * 0.9)
    return canvas.surface()


@sprite_cache(megabytes=2)
def _grain(side: int) -> Surface:
    noise = np.random.RandomState(1960).normal(size=(side, side))
    noise += np.roll(noise, 1, 0) + np.roll(noise, 1, 1)
    relief = noise - np.roll(noise, (1, 1), (0, 1))
    sprite = tinted(relief.clip(0, 8) * 1.5, WHITE)
    sprite.blit(tinted((-relief).clip(0, 8) * 1.7, BLACK))
    return sprite


def _pixels(length: float, scale: float) -> int:
    return max(1, round(length * scale))
