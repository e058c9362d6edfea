"""One A-unit's knob, enlarged, on a dial with a mark for every step."""

import math

import pygame
from pygame import Rect, Surface

from markone.spec.loading import Spec
from markone.ui.cache import sprite_cache
from markone.ui.palette import BLACK, INK, IVORY, RED_INK, STEEL, WHITE, mix, signed
from markone.ui.shapes import Canvas, Point, arc, around, line, polygon, stamp
from markone.ui.sprites import STOP_DEGREES, dial_volts, fault_mark, knob
from markone.ui.text import Style, write

_MOST_MARKS = 40


class Dial:
    """A round dial in the middle of `rect`, drawn over whatever is there."""

    def __init__(self, rect: Rect, spec: Spec) -> None:
        self.rect, self.radius = rect, min(rect.size) * 0.46
        self._volts = dial_volts(spec)
        self._steps = self._volts / spec.potentiometer.step_volts

    def volts_at(self, point: Point) -> float:
        """The value at which the pointer aims at `point`, for turning the knob by hand."""
        degrees = math.degrees(math.atan2(point[0] - self.rect.centerx, self.rect.centery - point[1]))
        return max(-1, min(1, degrees / STOP_DEGREES)) * self._volts

    def draw(
        self, surface: Surface, volts: float, turning: int = 0, from_volts: float | None = None, *, stuck: bool = False
    ) -> None:
        """A wedge shows how far the knob has come from `from_volts`, and an arrow the way that it is `turning`."""
        centre, radius, degrees = self.rect.center, self.radius, volts / self._volts * STOP_DEGREES
        stamp(surface, _face(radius, self._steps, turning), centre)
        if from_volts is not None and from_volts != volts:
            start = max(degrees - 359, min(degrees + 359, from_volts / self._volts * STOP_DEGREES))
            arc(
                surface,
                mix(signed(volts - from_volts), BLACK, 0.1),
                centre,
                radius * 0.72,
                radius * 0.34,
                start,
                degrees,
            )
        line(
            surface, RED_INK, around(centre, radius * 0.5, degrees), around(centre, radius * 0.87, degrees), radius / 32
        )
        knob(surface, centre, radius * 0.55, degrees)
        if stuck:
            fault_mark(surface, centre, radius * 0.4)


@sprite_cache(megabytes=8)
def _face(radius: float, steps: float, turning: int) -> Surface:
    canvas = Canvas(radius, 1.08)
    facing = -(0.55 * canvas.x + 0.83 * canvas.y)
    canvas.paint(BLACK, ((1.04 - ((canvas.x - 0.01) ** 2 + (canvas.y - 0.04) ** 2) ** 0.5) / 0.08).clip(0, 1) * 0.5)
    canvas.paint(
        signed(turning) if turning else STEEL, canvas.inside(canvas.r - 1), (1 if turning else 0.8) + 0.25 * facing
    )
    canvas.paint(INK, canvas.inside(canvas.r - 0.915))
    canvas.paint(mix(IVORY, WHITE, 0.2), canvas.inside(canvas.r - 0.9), 0.95 - 0.05 * facing)
    face = Surface(canvas.r.shape, pygame.SRCALPHA)
    face.blit(canvas.surface())
    centre, stride = face.get_rect().center, math.ceil(steps / _MOST_MARKS)
    for mark in range(-int(steps / stride + 1e-9), int(steps / stride + 1e-9) + 1):
        degrees, major = mark * stride / steps * STOP_DEGREES, mark % 5 == 0
        inner = around(centre, radius * (0.73 if major else 0.8), degrees)
        line(face, INK, inner, around(centre, radius * 0.87, degrees), radius * (0.022 if major else 0.012))
    for text, degrees in (("\u2212", -STOP_DEGREES + 15), ("+", STOP_DEGREES - 15)):
        write(face, text, Style(radius * 0.19, INK, "bold"), around(centre, radius * 0.72, degrees))
    if turning:
        arc(face, INK, centre, radius * 0.75, radius * 0.06, 180 - turning * 20, 180 + turning * 6)
        barbs = [around(centre, radius * reach, 180 + turning * 4) for reach in (0.64, 0.86)]
        polygon(face, INK, [*barbs, around(centre, radius * 0.75, 180 + turning * 22)])
    return face
