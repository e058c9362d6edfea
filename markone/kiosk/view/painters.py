"""What a kiosk page is made of: its background, paper, photographs, buttons and frames. Rectangles are in pixels."""

import numpy as np
import pygame
from PIL import Image
from pygame import Rect, Surface

from markone.kiosk.config.museum import Photograph
from markone.ui import materials
from markone.ui.cache import sprite_cache
from markone.ui.palette import AMBER, BLACK, FRAME, PAPER, ROOM, WELL, WHITE, Colour, mix
from markone.ui.shapes import box, disc, frame
from markone.ui.text import Style, write

YELLOW: Colour = (255, 230, 0)
"""Takes the place of amber in high contrast."""
_BLACK_LEVEL = 64


def paint_badge(surface: Surface, rect: Rect, letter: str) -> None:
    """The letter of an arcade button."""
    disc(surface, WHITE, rect.center, rect.width / 2 - 1)
    disc(surface, BLACK, rect.center, rect.width * 0.44)
    write(surface, letter, Style(rect.height * 0.66, WHITE, "bold"), rect.center)


def paint_white(surface: Surface, rect: Rect, scale: float) -> None:
    """A panel or a sheet of paper in high contrast."""
    box(surface, WHITE, rect, 8 * scale)


def paint_plain_button(surface: Surface, rect: Rect, lit: bool, pressed: bool, scale: float, enabled: bool) -> None:
    """A button in high contrast. A disabled one is only an outline."""
    rim = max(2, round(6 * scale))
    box(surface, BLACK, rect, 3 * rim)
    box(surface, YELLOW if lit else WHITE, rect.inflate(-2 * rim, -2 * rim), 2 * rim)
    if not enabled:
        box(surface, BLACK, rect.inflate(-3 * rim, -3 * rim), 1.5 * rim)


def paint_room(surface: Surface, rect: Rect, colour: Colour | None) -> None:
    """The background, in the museum's colour if it has one."""
    top, bottom = (colour, mix(colour, BLACK, 0.25)) if colour else (mix(ROOM, FRAME, 0.75), mix(WELL, FRAME, 0.35))
    box(surface, top, rect, 0, bottom)


def paint_photograph(surface: Surface, rect: Rect, photograph: Photograph) -> None:
    """A picture that fills `rect`."""
    surface.blit(_scaled(photograph, rect.size), rect)


def paint_logo(surface: Surface, rect: Rect, logo: Photograph) -> None:
    """A logo with a clear ground is read onto black or white. Black is left out, and white becomes a plaque."""
    corner = logo.pixels[0, 0]
    if not corner.any():
        surface.blit(_scaled(logo, rect.size), rect, special_flags=pygame.BLEND_RGB_MAX)
    elif corner.min() == 255:
        margin = min(rect.size) // 8
        box(surface, WHITE, rect, margin)
        paint_photograph(surface, rect.fit(rect.inflate(-2 * margin, -2 * margin)), logo)
    else:
        paint_photograph(surface, rect, logo)


@sprite_cache(megabytes=8)
def _scaled(photograph: Photograph, size: tuple[int, int]) -> Surface:
    picture = Image.fromarray(photograph.pixels).resize(size, Image.Resampling.BICUBIC)
    return pygame.image.frombytes(picture.convert("RGB").tobytes(), size, "RGB")


def paint_paper(surface: Surface, rect: Rect, scale: float) -> None:
    """A sheet of paper and its shadow."""
    materials.shadow(surface, rect, 6 * scale, 0.4)
    box(surface, PAPER, rect, 8 * scale)


def paint_button(
    surface: Surface, rect: Rect, lit: bool, pressed: bool, tallest: int, colour: Colour, accent: Colour | None
) -> None:
    """A button above `tallest` pixels is a low one stretched in the middle, so that its rim stays slim."""
    if lit and accent:
        lit, colour = False, accent
    if rect.height <= tallest:
        materials.keycap(surface, rect, lit=lit, pressed=pressed, colour=colour)
        return
    low, end = Surface((rect.width, tallest), pygame.SRCALPHA), tallest // 4
    materials.keycap(low, low.get_rect(), lit=lit, pressed=pressed, colour=colour)
    middle = low.subsurface(0, end, rect.width, tallest - 2 * end)
    surface.blit(low, rect, (0, 0, rect.width, end))
    surface.blit(pygame.transform.scale(middle, (rect.width, rect.height - 2 * end)), (rect.x, rect.y + end))
    surface.blit(low, (rect.x, rect.bottom - end), (0, tallest - end, rect.width, end))


def paint_veil(surface: Surface, rect: Rect, level: int) -> None:
    """Dim what is there, so that white becomes the grey of this level."""
    surface.fill((level,) * 3, rect, pygame.BLEND_RGB_MULT)


def paint_frame(surface: Surface, rect: Rect) -> None:
    """Frame the instrument that is being explained, in light and dark so that it shows anywhere."""
    _edged_frame(surface, rect, AMBER, int(np.clip(max(surface.size) / 200, 3, 20)))


def paint_focus(surface: Surface, rect: Rect) -> None:
    """Marks the target that the select key will press: a heavy white frame, edged in black."""
    _edged_frame(surface, rect, WHITE, int(np.clip(max(surface.size) / 130, 4, 30)))


def _edged_frame(surface: Surface, rect: Rect, colour: Colour, rim: int) -> None:
    edge = max(1, rim // 4)
    frame(surface, BLACK, rect, rim, 2 * rim)
    frame(surface, colour, rect.inflate(-2 * edge, -2 * edge), rim - 2 * edge, 2 * rim - edge)


def paint_starker(surface: Surface, rect: Rect) -> None:
    """Double the contrast of what is there: dark grounds go black, paper white, amber yellow and blue cyan."""
    if area := rect.clip(surface.get_clip()):
        surface.fill((_BLACK_LEVEL,) * 3, area, pygame.BLEND_RGB_SUB)
        surface.blit(surface.subsurface(area).copy(), area, special_flags=pygame.BLEND_RGB_ADD)
