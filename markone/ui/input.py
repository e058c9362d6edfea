"""Turns pygame's mouse, finger and keyboard events into touches, scrolls and key presses."""

import math
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Literal

import pygame
from pygame import Event

from markone.ui.shapes import Point, Size

Finger = tuple[int, int] | None
"""A touch device and one finger on it; None is the mouse."""
Phase = Literal["down", "move", "up"]

ARROWS = {pygame.K_LEFT: (-1, 0), pygame.K_RIGHT: (1, 0), pygame.K_UP: (0, -1), pygame.K_DOWN: (0, 1)}
"""The step across and down the screen of each arrow key."""
PLUS_KEYS = pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS
MINUS_KEYS = pygame.K_MINUS, pygame.K_KP_MINUS

_MOUSE: dict[int, Phase] = {pygame.MOUSEBUTTONDOWN: "down", pygame.MOUSEMOTION: "move", pygame.MOUSEBUTTONUP: "up"}
_FINGER: dict[int, Phase] = {pygame.FINGERDOWN: "down", pygame.FINGERMOTION: "move", pygame.FINGERUP: "up"}
_MOUSE_TOUCH_ID = -1
"""SDL's device for the finger events that it makes from the mouse."""
_DUPLICATE_SECONDS, _DUPLICATE_SHARE_OF_WINDOW = 0.5, 0.03

_US_KEYS = {
    **dict(enumerate(map(ord, ascii_lowercase + "1234567890"), pygame.KSCAN_A)),
    **dict(enumerate(map(ord, "-=[]\\"), pygame.KSCAN_MINUS)),
    **dict(enumerate(map(ord, ";'`,./"), pygame.KSCAN_SEMICOLON)),
}
"""The key code of each scancode on a US keyboard."""
_SCANCODES = 512
_FIRST_UNPRINTABLE_KEY = 1 << 30


@dataclass(frozen=True)
class Touch:
    """A finger or a mouse button that comes down, moves or lifts. `point` is in pixels."""

    phase: Phase
    finger: Finger
    point: Point
    secondary: bool = False
    """Whether it is the mouse's right button."""


@dataclass(frozen=True)
class Scroll:
    """The mouse's wheel, turned by `notches` (positive is up) over `point`."""

    point: Point
    notches: int


@dataclass(frozen=True)
class KeyPress:
    """`key` is a pygame key code, as `key_code` reads it. `repeat` says that the key was already down."""

    key: int
    repeat: bool = False
    alt: bool = False


class InputReader:
    """Reads events in order. A tap that a driver sends as both finger and mouse becomes one touch."""

    def __init__(self) -> None:
        self._held_keys: set[int] = set()
        self._pointer: Point = 0, 0
        self._last_down: tuple[Touch, float] | None = None

    def read(self, event: Event, size: Size, now_seconds: float) -> Touch | Scroll | KeyPress | None:
        """What `event` means in a window of `size` pixels; None if it is no input, or a duplicate."""
        if event.type == pygame.KEYDOWN:
            alt = bool(getattr(event, "mod", 0) & pygame.KMOD_ALT)
            press = KeyPress(key_code(event), _physical_key(event) in self._held_keys, alt)
            self._held_keys.add(_physical_key(event))
            return press
        if event.type == pygame.KEYUP:
            self._held_keys.discard(_physical_key(event))
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._held_keys.clear()
        elif event.type == pygame.MOUSEWHEEL and event.y:
            return Scroll(self._pointer, event.y)
        elif (touch := _touch(event, size)) and not self._is_duplicate(touch, size, now_seconds):
            self._pointer = touch.point
            return touch
        return None

    def _is_duplicate(self, touch: Touch, size: Size, now_seconds: float) -> bool:
        """Some drivers do not mark the mouse event that they make from a finger, so time and place must tell."""
        if touch.phase != "down":
            return False
        last, self._last_down = self._last_down, (touch, now_seconds)
        return (
            last is not None
            and (last[0].finger is None) != (touch.finger is None)
            and now_seconds - last[1] < _DUPLICATE_SECONDS
            and math.dist(last[0].point, touch.point) < _DUPLICATE_SHARE_OF_WINDOW * max(size)
        )


def key_code(event: Event) -> int:
    """The pygame key code of a key event, whatever the keyboard's layout.

    A key that types an ASCII character is that character, so AZERTY and Dvorak work as their keys are marked. A key
    that types another, as under a Russian layout, is the key at its place on a US keyboard. So is a letter's place
    that holds punctuation in a layout without Latin letters, as Q does in Greek and Hebrew.
    """
    key: int = event.key
    us_key = _US_KEYS.get(getattr(event, "scancode", 0), key)
    if us_key == key or key >= _FIRST_UNPRINTABLE_KEY:
        return key
    if not chr(key).isascii() or (chr(us_key).isalpha() and not chr(key).isalnum() and not _layout_has(us_key)):
        return us_key
    return key


def _layout_has(key: int) -> bool:
    """pygame looks a key code up in the current layout only by way of this tuple, whose index 0 means no such key."""
    scancodes = pygame.key.ScancodeWrapper(scancode > 0 for scancode in range(_SCANCODES))
    return not pygame.display.get_init() or scancodes[key]


def _physical_key(event: Event) -> int:
    """The same for a key's press and release, even if the layout is switched between them."""
    return int(getattr(event, "scancode", 0) or event.key)


def _touch(event: Event, size: Size) -> Touch | None:
    if event.type in _MOUSE and not getattr(event, "touch", False):
        button = getattr(event, "button", pygame.BUTTON_LEFT)
        if button in (pygame.BUTTON_LEFT, pygame.BUTTON_RIGHT):
            return Touch(_MOUSE[event.type], None, event.pos, secondary=button == pygame.BUTTON_RIGHT)
    elif event.type in _FINGER and event.touch_id != _MOUSE_TOUCH_ID:
        return Touch(_FINGER[event.type], (event.touch_id, event.finger_id), (event.x * size[0], event.y * size[1]))
    return None
