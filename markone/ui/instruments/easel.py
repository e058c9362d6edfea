"""The card before the camera."""

import numpy as np
import pygame
from PIL import Image
from pygame import Rect, Surface

from markone.cards.card import Picture
from markone.ui.materials import inner_shadow, shadow
from markone.ui.palette import BLACK, STEEL, WHITE, Colour, mix
from markone.ui.shapes import Canvas, Point, box, polyline, stamp

_WALL: Colour = (44, 41, 37)
_LAMPLIGHT: Colour = (255, 226, 170)
_WOOD: Colour = (132, 88, 48)


class Easel:
    """A card on a wooden ledge, under lamps."""

    def __init__(self, rect: Rect) -> None:
        self.rect = rect
        side = max(2, round(min(rect.width * 0.84, rect.height * 0.78)))
        self._place = Rect((rect.width - side) // 2, round(rect.height * 0.89) - side, side, side)
        self._empty = self._stand()
        self._face = self._empty.copy()
        self._picture: Picture | None = None

    def draw(self, surface: Surface, picture: Picture | None) -> None:
        """Show a card's picture, or the light on the retina if it has none. None leaves the easel empty."""
        last = self._picture
        if picture is not last and (picture is None or last is None or not np.array_equal(picture, last)):
            self._face.blit(self._empty)
            if picture is not None:
                self._paint_card(picture)
        self._picture = picture
        surface.blit(self._face, self.rect)

    def _stand(self) -> Surface:
        face, place = Surface(self.rect.size, depth=32), self._place
        face.fill(_WALL)
        pool = Canvas(32)
        pool.paint(_LAMPLIGHT, pool.spot(0, -0.25, 0.85) * 0.5)
        stamp(
            face,
            pygame.transform.smoothscale(pool.surface(), face.get_rect().scale_by(1.1).size),
            face.get_rect().center,
        )
        unit = place.width / 100
        mast = Rect(place.centerx - 4 * unit, place.top - 8 * unit, 8 * unit, face.height)
        ledge = Rect(place.left - 7 * unit, place.bottom, place.width + 14 * unit, 6 * unit)
        for part in (mast, ledge):
            shadow(face, part, 2.5 * unit, 0.7)
            box(face, mix(_WOOD, WHITE, 0.15), part, unit, mix(_WOOD, BLACK, 0.45))
        box(
            face,
            STEEL,
            Rect(mast.x - 2 * unit, place.top - 4 * unit, 12 * unit, 4 * unit),
            unit,
            mix(STEEL, BLACK, 0.5),
        )
        if place.left > 22 * unit:
            for side in (-1, 1):
                _floodlamp(face, (place.centerx + side * 65 * unit, place.top + 22 * unit), 10 * unit, side)
        inner_shadow(face, face.get_rect(), 4 * unit)
        return face

    def _paint_card(self, picture: Picture) -> None:
        height, width = picture.shape[:2]
        factor = self._place.width / max(height, width)
        size = max(1, round(width * factor)), max(1, round(height * factor))
        image = Image.fromarray(picture).resize(
            size, Image.Resampling.NEAREST if factor > 4 else Image.Resampling.HAMMING
        )
        card = pygame.image.frombytes(image.convert("RGB").tobytes(), size, "RGB").convert(self._face)
        card.blit(_flat(card, (232, 226, 212)), special_flags=pygame.BLEND_RGB_MULT)
        card.blit(_flat(card, (17, 16, 15)), special_flags=pygame.BLEND_RGB_ADD)
        place = card.get_rect(midbottom=self._place.midbottom)
        self._face.set_clip((0, 0, self._face.width, place.bottom))
        shadow(self._face, place, place.width / 40, 0.7)
        self._face.set_clip(None)
        self._face.blit(card, place)


def _floodlamp(face: Surface, centre: Point, radius: float, side: int) -> None:
    """A reflector on a gooseneck, seen from behind, as in the Navy's photograph."""
    canvas = Canvas(radius, 3)
    x, y = canvas.x * side, canvas.y
    canvas.paint(_LAMPLIGHT, canvas.spot(-0.75 * side, 0.3, 1.0) * 0.9)
    drop = np.linspace(0, 1, 24)
    bow = centre[0] + side * radius * (0.1 + 0.7 * np.sin(drop * 3.6))
    neck = list(zip(bow, centre[1] + drop * (face.height - centre[1]), strict=True))
    for colour, gauge in ((BLACK, 0.32), (mix(STEEL, BLACK, 0.55), 0.16)):
        polyline(face, colour, neck, radius * gauge)
    canvas.paint(WHITE, canvas.inside(np.hypot(x + 0.14, y - 0.06) - 0.96))
    canvas.paint(STEEL, canvas.inside(canvas.r - 1), 0.5 - 0.22 * x - 0.2 * y + 0.6 * canvas.spot(-0.3, -0.45, 0.35))
    stamp(face, canvas.surface(), centre)


def _flat(like: Surface, colour: Colour) -> Surface:
    flat = Surface(like.size, 0, like)
    flat.fill(colour)
    return flat
