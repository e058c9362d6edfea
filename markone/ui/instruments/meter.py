"""A centre-zero panel meter, whose needle has inertia."""

import math
from functools import lru_cache

import pygame
from pygame import Rect, Surface

from markone.ui.cache import sprite_cache
from markone.ui.materials import inner_shadow, screw
from markone.ui.palette import BLACK, INK, PAPER, RED_INK, WHITE, mix
from markone.ui.shapes import Size, arc, around, box, line, polygon
from markone.ui.text import Style, write

_SWING_DEGREES = 42
_DAMPING_PER_SECOND, _RADIANS_PER_SECOND = 9.0, 15.0
_CASE = (30, 28, 27)
_TALLEST_CACHED = 48
"""Pixels. Small meters come in rows of a kind, which share their faces."""


class Meter:
    """Best about 1.5 times as wide as high. The scale is logarithmic over two decades up to `full_volts`."""

    def __init__(self, rect: Rect, full_volts: float = 1000) -> None:
        self.rect, self._full_volts = rect, full_volts
        self._degrees = self._speed = 0.0
        rim = max(2, round(rect.height * 0.07))
        self._window = Rect(rim, rim, rect.width - 2 * rim, round(rect.height * 0.8) - rim)
        self._length = min(self._window.width * 0.66, self._window.height * 1.25)
        self._pivot = self._window.centerx, self._window.top + self._window.height * 0.12 + self._length
        self._case, self._glass = self._scale(), self._gleam()
        self._face, self._shown = self._case, math.nan

    def swing(self, volts: float, seconds: float = math.inf) -> bool:
        """Move the needle toward `volts` for `seconds`, by default all the way. Returns whether it is still moving."""
        target = self._angle(volts)
        self._spring(target, seconds)
        return self._degrees != target

    @property
    def degrees(self) -> float:
        """The angle at which the needle is drawn."""
        return round(self._degrees, 1)

    def draw(self, surface: Surface, volts: float | None = None) -> None:
        """Draw the meter with its needle at `volts`, or else where `swing` left it."""
        if volts is not None:
            self.swing(volts)
        if (degrees := self.degrees) != self._shown:
            small = self.rect.height <= _TALLEST_CACHED
            self._shown = degrees
            self._face = _small_face(self.rect.size, self._full_volts, degrees) if small else self.face_at(degrees)
        surface.blit(self._face, self.rect)

    def face_at(self, degrees: float) -> Surface:
        """A new picture of the meter with its needle at this angle."""
        face = self._case.copy()
        face.set_clip(self._window)
        tip, width = around(self._pivot, self._length * 1.02, degrees), max(1.3, self.rect.height / 42)
        line(face, RED_INK, self._pivot, tip, width)
        face.blit(self._glass, self._window)
        return face

    def _angle(self, volts: float) -> float:
        share = math.asinh(volts / self._full_volts * 200) / math.asinh(200)
        return max(-1.06, min(1.06, share)) * _SWING_DEGREES

    def _spring(self, target: float, seconds: float) -> None:
        """A damped spring, solved exactly, so that any frame rate gives the same swing."""
        offset, decay, rate = self._degrees - target, _DAMPING_PER_SECOND, _RADIANS_PER_SECOND
        if seconds > 1 or (abs(offset) < 0.05 and abs(self._speed) < 0.5):
            self._degrees, self._speed = target, 0.0
            return
        fade, cosine, sine = math.exp(-decay * seconds), math.cos(rate * seconds), math.sin(rate * seconds)
        other = (self._speed + decay * offset) / rate
        self._degrees = target + fade * (offset * cosine + other * sine)
        self._speed = fade * (self._speed * cosine - (decay * other + rate * offset) * sine)

    def _scale(self) -> Surface:
        case, window, height = Surface(self.rect.size, pygame.SRCALPHA), self._window, self.rect.height
        edge = max(1, round(height / 60))
        box(case, mix(_CASE, WHITE, 0.4), case.get_rect(), height * 0.1, BLACK)
        box(case, mix(_CASE, WHITE, 0.08), case.get_rect().inflate(-2 * edge, -2 * edge), height * 0.09, _CASE)
        box(case, PAPER, window, height * 0.04, mix(PAPER, (214, 190, 140), 0.35))
        arc(case, INK, self._pivot, self._length * 0.86, max(0.8, height / 110), -_SWING_DEGREES, _SWING_DEGREES)
        for share in (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1):
            for sign in (-1, 1):
                degrees, major = self._angle(sign * share * self._full_volts), share in (0, 0.01, 0.1, 1)
                outer = around(self._pivot, self._length * (1 if major else 0.93), degrees)
                line(
                    case,
                    INK,
                    around(self._pivot, self._length * 0.86, degrees),
                    outer,
                    max(0.9, height / (65 if major else 110)),
                )
        for text, degrees in (("\u2212", -35), ("0", 0), ("+", 35)):
            write(
                case, text, Style(window.height * 0.27, INK, "bold"), around(self._pivot, self._length * 0.7, degrees)
            )
        inner_shadow(case, window, height / 22, 0.45)
        screw(case, (window.centerx, (window.bottom + height) / 2 - edge / 2), height * 0.055)
        return case

    def _gleam(self) -> Surface:
        glass = Surface(self._window.size, pygame.SRCALPHA)
        width, height = glass.size
        polygon(glass, WHITE, [(0, 0), (width * 0.5, 0), (width * 0.22, height), (0, height)])
        glass.fill((255, 255, 255, 34), special_flags=pygame.BLEND_RGBA_MULT)
        return glass


@sprite_cache(megabytes=10)
def _small_face(size: Size, full_volts: float, degrees: float) -> Surface:
    return _model(size, full_volts).face_at(degrees)


@lru_cache(4)
def _model(size: Size, full_volts: float) -> Meter:
    return Meter(Rect((0, 0), size), full_volts)
