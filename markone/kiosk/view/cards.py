"""Cards as the visitor sees them: chalk on black."""

import math
from functools import lru_cache

import numpy as np
import pygame
from PIL import Image
from pygame import Rect, Surface

from markone.cards.card import Picture
from markone.cards.figures import UPRIGHT, Pose
from markone.kiosk.activities.stimuli import Drawing, Stimulus
from markone.ui.palette import BLACK, IVORY, SLATE, Colour, mix
from markone.ui.shapes import box, disc, spaced_along

_CELL_SHARE = 1 / 20
_DOT_PHASES = 4
_GREYS = [(level,) * 3 for level in range(256)]


def paint_pad(
    surface: Surface, rect: Rect, stimulus: Stimulus | None, pose: Pose = UPRIGHT, strength: float = 1.0
) -> None:
    """Draw a card at its true size and position, shifted and turned by `pose`, and faded by `strength`."""
    surface.fill(BLACK, rect)
    if isinstance(stimulus, Drawing):
        cos, sin = math.cos(math.radians(pose.turn_degrees)), math.sin(math.radians(pose.turn_degrees))
        middle = stimulus.middle + np.array([pose.shift_x_cells, pose.shift_y_cells]) * _CELL_SHARE
        strokes = [
            (np.array(stroke) - stimulus.middle) @ [[cos, sin], [-sin, cos]] + middle for stroke in stimulus.strokes
        ]
        _chalk(surface, rect, strokes, 0.018, mix(BLACK, IVORY, strength))
    elif stimulus:
        paint_picture(surface, rect, stimulus.picture, pose, strength)


def paint_card(surface: Surface, rect: Rect, stimulus: Stimulus | None, true_size: bool = False) -> None:
    """A small copy, in which a drawing fills the card unless `true_size`."""
    box(surface, BLACK if stimulus else SLATE, rect, rect.width // 14)
    if isinstance(stimulus, Drawing):
        zoom, middle = (0.92, 0.5) if true_size else (0.72 / max(stimulus.size, 0.05), stimulus.middle)
        strokes = [(np.array(stroke) - middle) * zoom + 0.5 for stroke in stimulus.strokes]
        _chalk(surface, rect, strokes, 0.025 if true_size else 0.04, IVORY)
    elif stimulus:
        paint_picture(surface, rect.inflate(-rect.width // 14, -rect.height // 14), stimulus.picture)


def paint_picture(surface: Surface, rect: Rect, picture: Picture, pose: Pose = UPRIGHT, strength: float = 1.0) -> None:
    """Draw a picture, scaled to fit `rect`, with `pose` and `strength` as for `paint_pad`."""
    image = Image.fromarray(picture)
    factor = min(rect.width / image.width, rect.height / image.height)
    cell = _CELL_SHARE * max(image.size)
    shift = round(pose.shift_x_cells * cell), round(pose.shift_y_cells * cell)
    if pose != UPRIGHT:
        image = image.rotate(-pose.turn_degrees, Image.Resampling.BILINEAR, translate=shift)
    size = max(1, round(image.width * factor)), max(1, round(image.height * factor))
    image = image.resize(size, Image.Resampling.NEAREST if factor > 6 else Image.Resampling.BICUBIC)
    if image.mode == "L" and strength == 1:
        sprite = pygame.image.frombytes(image.tobytes(), size, "P")
        sprite.set_palette(_GREYS)
    else:
        sprite = pygame.image.frombytes(image.convert("RGB").tobytes(), size, "RGB")
        sprite.set_alpha(round(255 * strength))
    surface.blit(sprite, sprite.get_rect(center=rect.center))


def _chalk(surface: Surface, rect: Rect, strokes: list[np.ndarray], pen_share: float, colour: Colour) -> None:
    """Dots so close together that they make a smooth line, which is many times faster than tracing one."""
    radius = max(1.0, pen_share * rect.width)
    dots, step = _dots(radius, colour), max(0.5, radius / 3) * _DOT_PHASES
    for stroke in strokes:
        corners = (stroke * rect.size + rect.topleft - math.ceil(radius) - 1) * _DOT_PHASES
        places = spaced_along(corners, lambda length: np.linspace(0, length, 1 + min(3000, int(length / step))))
        (across, down), (right, lower) = np.divmod(np.round(places).astype(int), _DOT_PHASES)
        sprites = map(dots.__getitem__, (lower * _DOT_PHASES + right).tolist())
        surface.fblits(zip(sprites, zip(across.tolist(), down.tolist(), strict=True), strict=True))


@lru_cache(maxsize=12)
def _dots(radius: float, colour: Colour) -> list[Surface]:
    """A dot at each fraction of a pixel, row by row."""
    half = math.ceil(radius) + 1
    dots = [Surface((2 * half + 1, 2 * half + 1), pygame.SRCALPHA) for _ in range(_DOT_PHASES**2)]
    for dot, (lower, right) in zip(dots, np.ndindex(_DOT_PHASES, _DOT_PHASES), strict=True):
        disc(dot, colour, (half + right / _DOT_PHASES, half + lower / _DOT_PHASES), radius)
    return dots
