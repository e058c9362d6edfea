"""The plane of the two inputs on a screen: the points, the line that the knobs make, and its margin."""

import math
from collections.abc import Sequence

import numpy as np
import pygame
from pygame import Rect, Surface, Vector2

from markone.theory.textbook import Plane
from markone.ui.cache import sprite_cache
from markone.ui.palette import AMBER, BLACK, BLUE, FADED, GREEN, INK, IVORY, RED, WELL, WHITE, Colour, mix
from markone.ui.shapes import Canvas, Point, stamp, tinted
from markone.ui.text import Style, write
from markone.ui.two_input.walkthrough import HIGH, LOW, Place, Walkthrough

_DIVISIONS = 8
_GLOW_BANDS = 7
_BACKGROUNDS = {True: mix(WELL, (255, 150, 30), 0.17), False: mix(WELL, (40, 140, 255), 0.17)}


class Scope:
    """Fills `rect`, which should be square. Round points marked + are positive, and square ones marked - negative.

    Two rails show the margin; while a point is on the wrong side, one red rail runs through the worst instead.
    """

    def __init__(self, rect: Rect) -> None:
        self.rect = rect
        self._unit = min(rect.size) / 100
        self._face = Surface(rect.size, depth=32)
        self._glass = self._make_glass()
        self._shown: object = None

    def place_at(self, point: Point) -> Place | None:
        """The inputs at this pixel, or None if it is off the screen."""
        if not self.rect.collidepoint(point):
            return None
        across, down = (point[0] - self.rect.x) / self.rect.width, (point[1] - self.rect.y) / self.rect.height
        return LOW + across * (HIGH - LOW), HIGH - down * (HIGH - LOW)

    def point_of(self, place: Place) -> Point:
        """The pixel of these inputs."""
        x, y = self._pixel(place) + self.rect.topleft
        return x, y

    def draw(self, surface: Surface, walkthrough: Walkthrough, cursor: Place | None = None) -> None:
        """`cursor` is where the keys would put a point."""
        if (shown := (walkthrough, walkthrough.version, cursor)) != self._shown:
            self._shown = shown
            self._paint(walkthrough, cursor)
        surface.blit(self._face, self.rect)

    def _paint(self, walkthrough: Walkthrough, cursor: Place | None) -> None:
        face, unit, plane, latest = self._face, self._unit, walkthrough.plane, walkthrough.latest
        colour = GREEN if walkthrough.settled else IVORY
        margin = max(0.0, walkthrough.margin or 0)
        self._paint_background(plane, margin, colour)
        face.blit(self._glass)
        if latest and latest.mistake and plane != latest.before:
            self._rule(latest.before, 0, mix(WELL, FADED, 0.6), 0.25 * unit, dashed=True)
        for side in (-margin, margin) if margin else ():
            self._rule(plane, side, mix(WELL, colour, 0.75), 0.2 * unit)
        if (shortfall := walkthrough.margin or 0) < 0:
            self._rule(
                plane,
                shortfall if walkthrough.positive[walkthrough.worst] else -shortfall,
                mix(WELL, RED, 0.8),
                0.2 * unit,
            )
        self._rule(plane, 0, mix(colour, WHITE, 0.4), 0.6 * unit)
        radius = unit * (3.4 if len(walkthrough.places) <= 6 else 2.4 if len(walkthrough.places) <= 24 else 1.9)
        for place, positive in zip(walkthrough.places, walkthrough.positive, strict=True):
            stamp(face, marker(radius, positive), self._at(place))
        if latest and not walkthrough.settled:
            stamp(face, _verdict(radius * 1.85, latest.mistake), self._at(walkthrough.places[latest.index]))
        if cursor:
            stamp(face, _crosshair(4.2 * unit), self._at(cursor))

    def _paint_background(self, plane: Plane, margin: float, colour: Colour) -> None:
        """Each side in the colour of its answer, paler within the margin, and glowing towards the line."""
        if not any(plane.weights):
            self._face.fill(_BACKGROUNDS[plane.offset > 0] if plane.offset else mix(WELL, FADED, 0.06))
            return
        reaches = {0.06 * (band / _GLOW_BANDS) ** 1.5 for band in range(1, _GLOW_BANDS + 1)} | {math.inf, margin}
        for positive, background in _BACKGROUNDS.items():
            sign = 1 if positive else -1
            for reach in sorted(reaches - {0}, reverse=True):
                glow = 0.42 * math.exp(-reach / 0.016) + (0.11 if reach <= margin else 0)
                if len(corners := self._strip(plane, *sorted((0, sign * reach)))) > 2:
                    pygame.draw.polygon(self._face, mix(background, colour, glow), corners)

    def _rule(self, plane: Plane, distance: float, colour: Colour, width: float, *, dashed: bool = False) -> None:
        """A line right across, at this distance from the plane's own."""
        normal = Vector2(plane.weights)
        if not normal:
            return
        foot = normal.normalize() * (distance - plane.offset / normal.length())
        along = normal.normalize().rotate(90) * 2 * (HIGH - LOW)
        if foot.length() > along.length():
            return
        start, end = self._pixel(foot - along), self._pixel(foot + along)
        if not (ends := self._face.get_rect().inflate(20, 20).clipline(start, end)):
            return
        strokes = [(start, end)]
        if dashed:
            first, last = map(Vector2, ends)
            steps = np.arange(0, first.distance_to(last), 2.2 * self._unit).tolist()
            strokes = [(first.move_towards(last, at), first.move_towards(last, at + 1.1 * self._unit)) for at in steps]
        aside = (end - start).rotate(90).normalize()
        for shift in np.linspace((1 - width) / 2, (width - 1) / 2, math.ceil(width * (1 if dashed else 2))).tolist():
            for first, last in strokes:
                pygame.draw.aaline(self._face, colour, first + aside * shift, last + aside * shift)

    def _strip(self, plane: Plane, least: float, most: float) -> list[Vector2]:
        """The corners, in pixels, of the part of the screen that lies between two distances from the line."""
        normal = Vector2(plane.weights).normalize()
        offset = plane.offset / math.hypot(*plane.weights)
        corners = [Vector2(LOW, LOW), Vector2(HIGH, LOW), Vector2(HIGH, HIGH), Vector2(LOW, HIGH)]
        corners = _cut(corners, [corner.dot(normal) + offset - least for corner in corners])
        corners = _cut(corners, [most - corner.dot(normal) - offset for corner in corners])
        return [self._pixel(corner) for corner in corners]

    def _pixel(self, place: Place | Vector2) -> Vector2:
        return Vector2((place[0] - LOW) * self.rect.width, (HIGH - place[1]) * self.rect.height) / (HIGH - LOW)

    def _at(self, place: Place) -> Point:
        x, y = self._pixel(place)
        return x, y

    def _make_glass(self) -> Surface:
        """The graticule, and the darkening of the tube towards its edges."""
        (width, height), unit = self.rect.size, self._unit
        x, y = np.linspace(-1, 1, width)[None, :], np.linspace(-1, 1, height)[:, None]
        glass = tinted(70 * (x * x + y * y) / 2 + 110 * np.maximum(x**40, y**40), BLACK)
        hair = max(1, round(unit * 0.13))
        origin_x, origin_y = self._at((0, 0))
        for division in range(1, _DIVISIONS):
            glass.fill((*IVORY, 18), (division * width // _DIVISIONS, 0, hair, height))
            glass.fill((*IVORY, 18), (0, division * height // _DIVISIONS, width, hair))
        glass.fill((*IVORY, 80), (origin_x, 0, hair, height))
        glass.fill((*IVORY, 80), (0, origin_y, width, hair))
        for tick in range(1, 5 * _DIVISIONS):
            reach = unit * (0.45 if tick % 5 else 0.9)
            glass.fill((*IVORY, 80), (tick * width // (5 * _DIVISIONS), origin_y - reach, hair, 2 * reach + hair))
            glass.fill((*IVORY, 80), (origin_x - reach, tick * height // (5 * _DIVISIONS), 2 * reach + hair, hair))
        for value in (0, 1):
            across, down = self._at((value, value))
            write(glass, str(value), Style(3.2 * unit, FADED), (across + 1.8 * unit, height - 3.2 * unit))
            write(glass, str(value), Style(3.2 * unit, FADED), (3 * unit, down - 2.2 * unit))
        return glass


def _cut(corners: Sequence[Vector2], heights: Sequence[float]) -> list[Vector2]:
    """The part of a convex polygon on which a height, given at each corner, is not negative."""
    inside = []
    for index, (corner, height) in enumerate(zip(corners, heights, strict=True)):
        before = heights[index - 1]
        if (before < 0) != (height < 0):
            inside.append(corners[index - 1].lerp(corner, before / (before - height)))
        if height >= 0:
            inside.append(corner)
    return inside


@sprite_cache(megabytes=1)
def marker(radius: float, positive: bool) -> Surface:
    """A point: round with a plus, or square with a minus."""
    canvas, colour = Canvas(radius, 2.0), AMBER if positive else BLUE
    x, y = np.abs(canvas.x), np.abs(canvas.y)
    edge = canvas.r - 1 if positive else np.hypot((x - 0.68).clip(0), (y - 0.68).clip(0)) - 0.22
    canvas.paint(colour, 0.45 * (1 - edge / 0.95).clip(0, 1) ** 3)
    canvas.paint(BLACK, canvas.inside(edge - 0.07) * 0.7)
    canvas.paint(colour, canvas.inside(edge), 1 - 0.12 * canvas.y)
    canvas.paint(WHITE, canvas.inside(edge) * 0.4 * canvas.spot(-0.35, -0.5, 0.55))
    bar = np.maximum(x - 0.55, y - 0.13)
    canvas.paint(INK, canvas.inside(np.minimum(bar, np.maximum(y - 0.55, x - 0.13)) if positive else bar))
    return canvas.surface()


@sprite_cache(megabytes=1)
def _verdict(radius: float, mistake: bool) -> Surface:
    """A ring for the point in hand, with a badge that holds a cross or a tick."""
    canvas, colour = Canvas(radius, 1.4), RED if mistake else GREEN
    canvas.paint(BLACK, canvas.inside(np.abs(canvas.r - 1) - 0.11) * 0.6)
    canvas.paint(colour, canvas.inside(np.abs(canvas.r - 1) - 0.06))
    x, y = canvas.x - 0.85, canvas.y + 0.85
    canvas.paint(colour, canvas.inside(np.hypot(x, y) - 0.46))
    strokes = [(-0.18, -0.18, 0.36, 0.36), (-0.18, 0.18, 0.36, -0.36)]
    for left, top, across, down in strokes if mistake else [(-0.22, 0.02, 0.15, 0.16), (-0.07, 0.18, 0.29, -0.35)]:
        along = (((x - left) * across + (y - top) * down) / (across**2 + down**2)).clip(0, 1)
        canvas.paint(BLACK, canvas.inside(np.hypot(x - left - along * across, y - top - along * down) - 0.06))
    return canvas.surface()


@sprite_cache(megabytes=1)
def _crosshair(radius: float) -> Surface:
    canvas = Canvas(radius)
    arms = np.maximum(np.minimum(np.abs(canvas.x), np.abs(canvas.y)) - 0.04, np.abs(canvas.r - 0.65) - 0.33)
    canvas.paint(WHITE, canvas.inside(arms))
    return canvas.surface()
