"""Draws the toolkit's shapes in the installation's own units, at any magnification."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pygame
from PIL import Image, ImageDraw, ImageFilter
from pygame import Rect, Surface
from scipy.ndimage import uniform_filter

from markone.ui import materials, shapes
from markone.ui.fonts import Face
from markone.ui.palette import BLACK, WHITE, Colour, mix
from markone.ui.shapes import Canvas, Point
from markone.ui.text import Align, Style, write

Place = tuple[float, float, float, float]
"""Left, top, width and height in the installation's units."""
_FINER = 3


@dataclass(frozen=True)
class Projection:
    """Puts the installation's origin at the pixel (`x`, `y`), with `scale` pixels to a unit."""

    x: float
    y: float
    scale: float

    @classmethod
    def fitting(cls, place: Place, area: Rect) -> "Projection":
        """The one that shows `place` as large as it fits in the middle of `area`."""
        x, y, width, height = place
        scale = min(area.width / width, area.height / height)
        return cls(area.centerx - (x + width / 2) * scale, area.centery - (y + height / 2) * scale, scale)

    def at(self, x: float, y: float) -> Point:
        """The pixel of a point."""
        return self.x + x * self.scale, self.y + y * self.scale

    def area(self, place: Place) -> Rect:
        """The pixels of a place: at least one each way."""
        x, y, width, height = place
        left, top, right, bottom = map(round, (*self.at(x, y), *self.at(x + width, y + height)))
        return Rect(left, top, max(1, right - left), max(1, bottom - top))

    def moved(self, x: float, y: float, scale: float = 1.0) -> "Projection":
        """With its origin at this point, and magnified by `scale`."""
        return Projection(*self.at(x, y), self.scale * scale)


class Pen:
    """Paints on `surface`, and skips what lies outside its clip. Light comes from the upper left."""

    def __init__(self, surface: Surface, projection: Projection) -> None:
        self.surface, self.projection = surface, projection
        self.at, self.area, self.scale = projection.at, projection.area, projection.scale

    def moved(self, x: float, y: float, scale: float = 1.0) -> "Pen":
        """A pen with its origin at this point."""
        return Pen(self.surface, self.projection.moved(x, y, scale))

    def sees(self, place: Place) -> bool:
        """Whether any of the place would be painted."""
        return self.area(place).colliderect(self.surface.get_clip())

    def box(
        self, colour: Colour, place: Place, lower: Colour | None = None, radius: float = 0, opacity: float = 1.0
    ) -> None:
        """A rectangle that shades to `lower`."""
        if self.sees(place):
            shapes.box(self.surface, colour, self.area(place), radius * self.scale, lower, opacity)

    def slab(self, colour: Colour, place: Place, radius: float = 0.5, raised: float = 0) -> None:
        """A painted plate with a lit edge, which casts a shadow if it is `raised`."""
        if not self.sees(place):
            return
        x, y, width, height = place
        if raised:
            materials.shadow(self.surface, self.area(place), raised * self.scale, 0.55)
        self.box(mix(colour, WHITE, 0.4), place, mix(colour, BLACK, 0.6), radius)
        face = x + 0.4, y + 0.5, width - 0.8, height - 1
        self.box(mix(colour, WHITE, 0.06), face, mix(colour, BLACK, 0.2), radius)

    def disc(self, colour: Colour, x: float, y: float, radius: float, opacity: float = 1.0) -> None:
        """A filled circle."""
        shapes.disc(self.surface, colour, self.at(x, y), radius * self.scale, opacity)

    def line(self, colour: Colour, start: Point, end: Point, width: float, opacity: float = 1.0) -> None:
        """A stroke with round ends."""
        shapes.line(self.surface, colour, self.at(*start), self.at(*end), width * self.scale, opacity)

    def curve(self, colour: Colour, points: Sequence[Point], width: float) -> None:
        """A smooth stroke that is drawn toward the points."""
        pixels = [self.at(*point) for point in rounded(points, closed=False)]
        shapes.polyline(self.surface, colour, pixels, max(0.4, width * self.scale))

    def solid(self, colour: Colour, points: Sequence[Point], depth: float = 1.0, lower: Colour | None = None) -> None:
        """A polygon that shades to `lower`, and whose edges curve away from the light over `depth` units."""
        blur = max(0.6, depth * self.scale)
        if not (masked := self._mask(points, blur)):
            return
        mask, area, down = masked
        width = 2 * round(1.2 * blur) + 1  # Two box blurs in floating point, since Pillow's 8 bits would show as bands.
        slope_y, slope_x = np.gradient(uniform_filter(uniform_filter(np.asarray(mask, np.float32), width), width))
        light = 1 + (1.05 * slope_x + 0.55 * slope_y) * (blur / 255)
        paint = np.array(colour, np.float32) * (1 - down) + np.array(lower or colour, np.float32) * down
        pixels = np.dstack([(paint[:, None] * light[..., None]).clip(0, 255).astype(np.uint8), np.asarray(mask)])
        self.surface.blit(pygame.image.frombytes(pixels.tobytes(), area.size, "RGBA"), area)

    def haze(self, colour: Colour, points: Sequence[Point], blur: float, opacity: float) -> None:
        """A polygon with soft edges: a beam, a reflection or a shadow."""
        if masked := self._mask(points, blur * self.scale):
            cover = np.asarray(masked[0].filter(ImageFilter.GaussianBlur(blur * self.scale)))
            self.surface.blit(shapes.tinted(cover * np.float32(opacity), colour), masked[1])

    def glow(self, colour: Colour, x: float, y: float, across: float, down: float, opacity: float) -> None:
        """A pool of light or of shade, which fades to nothing at these distances from its centre."""
        whole = self.area((x - across, y - down, 2 * across, 2 * down))
        if area := whole.clip(self.surface.get_clip()):
            xs = np.linspace(-1, 1, whole.width, dtype=np.float32)[area.x - whole.x :][: area.width]
            ys = np.linspace(-1, 1, whole.height, dtype=np.float32)[area.y - whole.y :][: area.height]
            cover = np.outer((1 - ys**2) ** 3, (1 - xs**2) ** 3 * (255 * opacity))
            self.surface.blit(shapes.tinted(cover, colour), area)

    def ball(self, colour: Colour, x: float, y: float, radius: float) -> None:
        """A polished round thing."""
        canvas = Canvas(max(0.5, radius * self.scale))
        shine = 0.75 - 0.25 * canvas.x - 0.3 * canvas.y + 0.7 * canvas.spot(-0.35, -0.4, 0.3)
        canvas.paint(colour, canvas.inside(canvas.r - 1), shine)
        shapes.stamp(self.surface, canvas.surface(), self.at(x, y))

    def write(
        self, text: str, x: float, y: float, size: float, colour: Colour, align: Align = "centre", face: Face = "legend"
    ) -> None:
        """Lettering on the machine, which is left out when it would be a smudge."""
        if size * self.scale >= 4:
            write(self.surface, text, Style(size * self.scale, colour, face, 0.04), self.at(x, y), align)

    def _mask(self, points: Sequence[Point], blur: float) -> tuple[Image.Image, Rect, shapes.Field] | None:
        """The polygon's cover, its area with room to blur, and how far down the polygon each row is from 0 to 1."""
        pixels = np.array([self.at(*point) for point in points])
        low, high, margin = pixels.min(axis=0), pixels.max(axis=0), 2 * (int(2.5 * blur) + 2)
        area = Rect(*low, *(high - low)).inflate(margin, margin)
        if not area.colliderect(self.surface.get_clip()):
            return None
        area = area.clip(self.surface.get_clip().inflate(margin, margin))
        finer = _FINER if blur < 12 else 2
        mask = Image.new("L", (area.width * finer, area.height * finer))
        ImageDraw.Draw(mask).polygon(((pixels - area.topleft) * finer).ravel().tolist(), 255)
        down = (np.arange(area.top, area.bottom) - low[1]) / max(1, high[1] - low[1])
        return mask.reduce(finer), area, down.clip(0, 1).astype(np.float32)[:, None]


def outline(text: str) -> list[Point]:
    """The points of "x,y x,y ..."."""
    return [(float(x), float(y)) for x, y in (pair.split(",") for pair in text.split())]


def rounded(points: Sequence[Point], *, closed: bool = True) -> list[Point]:
    """The outline with its corners cut three times over, by Chaikin's method."""
    path = np.array(points, float)
    for _ in range(3):
        starts, ends = (path, np.roll(path, -1, axis=0)) if closed else (path[:-1], path[1:])
        cut = np.stack([0.75 * starts + 0.25 * ends, 0.25 * starts + 0.75 * ends], axis=1).reshape(-1, 2)
        path = cut if closed else np.vstack([path[:1], cut, path[-1:]])
    return [(x, y) for x, y in path.tolist()]
