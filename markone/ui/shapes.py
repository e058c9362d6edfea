"""Antialiased shapes, at fractions of a pixel. Angles are degrees clockwise from straight up."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw
from pygame import Rect, Surface

from markone.ui.cache import sprite_cache
from markone.ui.palette import WHITE, Colour

Point = tuple[float, float]
Size = tuple[int, int]
Field = NDArray[Any]
"""[height, width]: a number for each pixel."""

_FINER = 4


class Canvas:
    """A square sprite painted in layers. `x`, `y` and `r` run from its centre, in units of `radius` pixels."""

    def __init__(self, radius: float, reach: float = 1.0) -> None:
        half = math.ceil(radius * reach) + 1
        axis = ((np.arange(2 * half) + 0.5 - half) / radius).astype(np.float32)
        self.radius, self.x, self.y = float(radius), axis[None, :], axis[:, None]
        self.r: Field = np.hypot(self.x, self.y)
        self._layers = np.zeros((4, 2 * half, 2 * half), np.float32)
        """Red, green and blue, each multiplied by the fourth, which is the opacity."""

    def inside(self, distance: Field) -> Field:
        """The coverage, from 0 to 1, of the shape in which the signed `distance` is negative."""
        cover: Field = np.clip(0.5 - distance * self.radius, 0, 1)
        return cover

    def spot(self, x: float, y: float, radius: float) -> Field:
        """A Gaussian patch of this radius, 1 at its centre."""
        patch: Field = np.exp(-((self.x - x) ** 2 + (self.y - y) ** 2) / radius**2)
        return patch

    def paint(self, colour: Colour, cover: Field, brightness: Field | float = 1.0) -> None:
        """Composite a layer of `colour`, scaled by `brightness`, with `cover` as its opacity."""
        alpha, light = np.clip(cover, 0, 1, dtype=np.float32), np.asarray(brightness, np.float32)
        self._layers *= 1 - alpha
        self._layers[:3] += np.minimum(np.array(colour, np.float32)[:, None, None] * light, 255) * alpha
        self._layers[3] += alpha

    def surface(self) -> Surface:
        """The layers so far, as a sprite."""
        red, green, blue = self._layers[:3] / np.maximum(self._layers[3], 1e-6)
        planes = (np.array([blue, green, red, self._layers[3] * 255]) + 0.5).clip(0, 255).astype(np.uint8)
        return pygame.image.frombytes(np.dstack(tuple(planes)).tobytes(), self.r.shape, "BGRA")


def stamp(surface: Surface, sprite: Surface, centre: Point) -> Rect:
    """Draw a sprite centred on a point, and return its area."""
    return surface.blit(sprite, (round(centre[0] - sprite.width / 2), round(centre[1] - sprite.height / 2)))


def square(centre: Point, reach: float) -> Rect:
    """Whole pixels that cover everything within `reach` of `centre`, antialiasing included."""
    return _bounds([centre], 2 * reach + 4)


def as_image(surface: Surface) -> Image.Image:
    """A copy of the surface as a Pillow image."""
    return Image.frombytes("RGB", surface.size, pygame.image.tobytes(surface, "RGB"))


def around(centre: Point, radius: float, degrees: float) -> Point:
    """The point at this distance and angle from `centre`."""
    return centre[0] + radius * math.sin(math.radians(degrees)), centre[1] - radius * math.cos(math.radians(degrees))


def spaced_along(path: Field, distances: Callable[[float], Field]) -> tuple[Field, Field]:
    """The x and y of the points on `path` [corners, 2] at `distances(length of the path)` from its start."""
    along = np.concatenate([[0], np.hypot(*np.diff(path, axis=0).T).cumsum()])
    stops = distances(along[-1])
    return np.interp(stops, along, path[:, 0]), np.interp(stops, along, path[:, 1])


def tinted(cover: ArrayLike | Image.Image, colour: Colour) -> Surface:
    """A sprite of one colour, as opaque as `cover` [height, width] says from 0 to 255."""
    pixels = np.asarray(cover).astype("<u4", order="C")
    pixels <<= 24
    pixels |= colour[0] << 16 | colour[1] << 8 | colour[2]
    return pygame.image.frombuffer(pixels.data, pixels.shape[::-1], "BGRA")


def line(surface: Surface, colour: Colour, start: Point, end: Point, width: float, opacity: float = 1.0) -> None:
    """A stroke with round ends."""
    if area := _bounds([start, end], width).clip(surface.get_clip()):
        surface.blit(_stroke(area, colour, start, end, width, opacity), area)


def fixed_line(surface: Surface, colour: Colour, start: Point, end: Point, width: float) -> None:
    """Like `line`, for a short stroke that is drawn again and again in the same place. Its sprite is cached."""
    surface.blit(_cached_stroke(colour, start, end, width), _bounds([start, end], width))


@sprite_cache(megabytes=1)
def _cached_stroke(colour: Colour, start: Point, end: Point, width: float) -> Surface:
    return _stroke(_bounds([start, end], width), colour, start, end, width, 1)


def _stroke(area: Rect, colour: Colour, start: Point, end: Point, width: float, opacity: float) -> Surface:
    x, y = _offsets(area, start)
    across, down = float(end[0] - start[0]), float(end[1] - start[1])
    if across or down:
        length_squared = max(across**2 + down**2, 1e-9)
        along = (x * (across / length_squared) + y * (down / length_squared)).clip(0, 1)
        x, y = x - along * across, y - along * down
    return tinted((width / 2 + 0.5 - np.sqrt(x * x + y * y)).clip(0, 1) * (255 * opacity), colour)


def disc(surface: Surface, colour: Colour, centre: Point, radius: float, opacity: float = 1.0) -> None:
    """A filled circle."""
    line(surface, colour, centre, centre, 2 * radius, opacity)


def arc(
    surface: Surface, colour: Colour, centre: Point, radius: float, width: float, start: float = 0, end: float = 360
) -> None:
    """A band along a circle; by default the whole ring."""
    half = min(abs(end - start), 360) / 2
    pieces = 1 + int(half / 6)
    angles = [start + (end - start) * piece / pieces for piece in range(pieces + 1)]
    area = _bounds([around(centre, radius, angle) for angle in angles], width + radius / 50).clip(surface.get_clip())
    if area:
        x, y = _offsets(area, centre)
        distance, middle = np.sqrt(x * x + y * y), math.radians((start + end) / 2)
        cover = (width / 2 + 0.5 - np.abs(distance - float(radius))).clip(0, 1)
        if half < 180:
            sine, cosine = math.sin(middle), math.cos(middle)
            aside = np.abs(np.arctan2(x * cosine + y * sine, x * sine - y * cosine))
            cover *= (0.5 + (math.radians(half) - aside) * distance).clip(0, 1)
        surface.blit(tinted(cover * 255, colour), area)


def polygon(surface: Surface, colour: Colour, points: Sequence[Point]) -> None:
    """A filled polygon."""
    if area := _bounds(points, 0).clip(surface.get_clip()):
        surface.blit(tinted(_traced(area, points, lambda pen, fine: pen.polygon(fine, 255)), colour), area)


def polyline(surface: Surface, colour: Colour, points: Sequence[Point], width: float) -> None:
    """A stroke through the points, with round joins."""
    area, cover = polyline_cover(points, width, surface.get_clip())
    if area:
        surface.blit(tinted(cover, colour), area)


def polyline_cover(points: Sequence[Point], width: float, within: Rect) -> tuple[Rect, Image.Image]:
    """The area of a `polyline`, and its cover there for `tinted`."""
    area = _bounds(points, width).clip(within)
    return area, _traced(area, points, lambda pen, fine: pen.line(fine, 255, round(width * _FINER), "curve"))


def cross(surface: Surface, colour: Colour, centre: Point, reach: float, width: float) -> None:
    """A diagonal cross whose arms extend `reach` from the centre."""
    for degrees in (45, 135):
        fixed_line(surface, colour, around(centre, -reach, degrees), around(centre, reach, degrees), width)


def box(
    surface: Surface, colour: Colour, rect: Rect, radius: float = 0, lower: Colour | None = None, opacity: float = 1.0
) -> None:
    """A rectangle with round corners, shading from `colour` at the top to `lower` at the bottom."""
    if rect.width <= 0 or rect.height <= 0:
        return
    shades = np.linspace(colour, lower or colour, rect.height).round().astype(np.uint8)
    column = np.column_stack([shades[:, ::-1], np.full(rect.height, round(255 * opacity), np.uint8)])
    sprite = pygame.transform.scale(pygame.image.frombytes(column.tobytes(), (1, rect.height), "BGRA"), rect.size)
    if corner := min(round(radius), rect.width // 2, rect.height // 2):
        for left, x in ((0, 0), (corner, rect.width - corner)):
            for top, y in ((0, 0), (corner, rect.height - corner)):
                sprite.blit(_corners(corner), (x, y), (left + 1, top + 1, corner, corner), pygame.BLEND_RGBA_MULT)
    surface.blit(sprite, rect)


@sprite_cache(megabytes=1)
def _corners(radius: int) -> Surface:
    canvas = Canvas(radius)
    return tinted(canvas.inside(canvas.r - 1) * 255, WHITE)


def frame(surface: Surface, colour: Colour, rect: Rect, width: int, radius: int) -> None:
    """A border of this width inside `rect`. The `radius` of its corners is at least the width."""
    radius = min(radius, rect.width // 2, rect.height // 2)
    for y in (rect.y, rect.bottom - width):
        surface.fill(colour, (rect.x + radius, y, rect.width - 2 * radius, width))
    for x in (rect.x, rect.right - width):
        surface.fill(colour, (x, rect.y + radius, width, rect.height - 2 * radius))
    for left, x in ((0, rect.x), (radius, rect.right - radius)):
        for top, y in ((0, rect.y), (radius, rect.bottom - radius)):
            surface.blit(_ring(colour, radius, width), (x, y), (left, top, radius, radius))


@sprite_cache(megabytes=1)
def _ring(colour: Colour, radius: int, width: int) -> Surface:
    ring = Surface((2 * radius, 2 * radius), pygame.SRCALPHA)
    arc(ring, colour, (radius, radius), radius - width / 2, width)
    return ring


def _offsets(area: Rect, origin: Point) -> tuple[Field, Field]:
    """From `origin` to the middle of each pixel."""
    x = np.arange(area.left, area.right, dtype=np.float32) + (0.5 - float(origin[0]))
    y = np.arange(area.top, area.bottom, dtype=np.float32) + (0.5 - float(origin[1]))
    return x[None, :], y[:, None]


def _bounds(points: Sequence[Point], width: float) -> Rect:
    xs, ys = zip(*points, strict=True)
    left, top = math.floor(min(xs) - width / 2) - 1, math.floor(min(ys) - width / 2) - 1
    return Rect(left, top, math.ceil(max(xs) + width / 2) + 1 - left, math.ceil(max(ys) + width / 2) + 1 - top)


def _traced(
    area: Rect, points: Sequence[Point], draw: Callable[[ImageDraw.ImageDraw, list[Point]], None]
) -> Image.Image:
    mask = Image.new("L", (area.width * _FINER, area.height * _FINER))
    draw(ImageDraw.Draw(mask), [((x - area.x) * _FINER, (y - area.y) * _FINER) for x, y in points])
    return mask.reduce(_FINER) if area else mask
