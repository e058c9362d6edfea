"""Mouse and finger events become one stream of touches, in the window's pixels."""

import math
from dataclasses import dataclass
from typing import Literal

import pygame
from pygame.event import Event

Finger = tuple[int, int] | None
"""A touch device and one finger on it; None is the mouse."""

_ECHO_SECONDS = 0.5
_ECHO_SHARE = 0.03
_MOUSE_AS_FINGER = -1
_MOUSE: dict[int, Literal["down", "move", "up"]] = {
    pygame.MOUSEBUTTONDOWN: "down",
    pygame.MOUSEMOTION: "move",
    pygame.MOUSEBUTTONUP: "up",
}
_FINGER: dict[int, Literal["down", "move", "up"]] = {
    pygame.FINGERDOWN: "down",
    pygame.FINGERMOTION: "move",
    pygame.FINGERUP: "up",
}


@dataclass(frozen=True)
class Touch:
    kind: Literal["down", "move", "up"]
    finger: Finger
    point: tuple[float, float]


class Touches:
    """Drops the copy when one tap arrives as both finger and mouse, whether or not the driver marks it as one."""

    def __init__(self) -> None:
        self._last: tuple[Touch, float] | None = None

    def read(self, event: Event, size: tuple[int, int], now_seconds: float) -> Touch | None:
        if event.type in _MOUSE and not getattr(event, "touch", False):
            if getattr(event, "button", pygame.BUTTON_LEFT) != pygame.BUTTON_LEFT:
                return None
            touch = Touch(_MOUSE[event.type], None, event.pos)
        elif event.type in _FINGER and event.touch_id != _MOUSE_AS_FINGER:
            point = event.x * size[0], event.y * size[1]
            touch = Touch(_FINGER[event.type], (event.touch_id, event.finger_id), point)
        else:
            return None
        if touch.kind == "down":
            last, self._last = self._last, (touch, now_seconds)
            if (
                last
                and (last[0].finger is None) != (touch.finger is None)
                and now_seconds - last[1] < _ECHO_SECONDS
                and math.dist(last[0].point, touch.point) < _ECHO_SHARE * max(size)
            ):
                return None
        return touch
