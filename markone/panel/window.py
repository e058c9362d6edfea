"""The resizable window and its frame loop."""

import os
import sys

import pygame
from pygame import Event

from markone.panel.desk import Desk
from markone.panel.front import Front
from markone.panel.keyboard import REPEATING
from markone.ui.palette import AMBER
from markone.ui.shapes import disc
from markone.ui.sprites import knob

SMALLEST_SIZE = 640, 360
_FRAMES_PER_SECOND = 60
_BUDGET_SECONDS = 0.014
"""The most that a frame spends on running the machine."""
_RESTLESS_SECONDS = 1.5
"""How long frames are still drawn after the last event or movement, for needles to come to rest."""
_RESIZE_SECONDS = 0.15
"""How long a new size must hold before the cabinet is drawn afresh for it."""
BLIND_DRIVERS = "dummy", "evdev", "offscreen"


def has_display() -> bool:
    """Whether anybody would see a window. With no display, SDL may quietly choose a driver that shows nothing."""
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
    if sys.platform == "linux" and not os.environ.keys() & {"WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"}:
        # Merely trying Wayland would print an error.
        os.environ.setdefault("SDL_VIDEODRIVER", "x11,kmsdrm")
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in BLIND_DRIVERS


def run_window(desk: Desk, size: tuple[int, int] | None = None) -> None:
    """Until the desk is closed. Call `has_display` first."""
    if pygame.display.get_driver() == "x11":
        # X takes the pixels as they are; SDL would otherwise start OpenGL, which is slow where it is emulated.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    try:
        _Window(desk, size or _fitting_size()).run()
    finally:
        pygame.display.quit()


class _Window:
    def __init__(self, desk: Desk, size: tuple[int, int]) -> None:
        self._desk = desk
        self._window = pygame.Window("Mark I Perceptron", size, resizable=True, allow_high_dpi=True)
        self._window.minimum_size = SMALLEST_SIZE
        self._window.set_icon(_icon())
        self._front = Front(self._window.get_surface().size, desk)
        self._down: set[int] = set()
        self._fullscreen = False
        self._still_seconds = self._resized_seconds = 0.0
        pygame.key.set_repeat(350, 60)
        pygame.key.stop_text_input()

    def run(self) -> None:
        clock, seconds = pygame.Clock(), 0.0
        while not self._desk.closed:
            for event in pygame.event.get():
                self._still_seconds = 0
                self._handle(event)
            self._desk.tick(seconds, _BUDGET_SECONDS)
            if self._desk.session.moving or self._desk.sheet:
                self._still_seconds = 0
            if self._still_seconds < _RESTLESS_SECONDS:
                self._draw(seconds)
            seconds = clock.tick(_FRAMES_PER_SECOND) / 1000
            self._still_seconds += min(seconds, 0.1)
            self._resized_seconds += seconds

    def _handle(self, event: Event) -> None:
        if event.type == pygame.KEYUP:
            self._down.discard(event.key)
        elif event.type == pygame.KEYDOWN:
            if event.key in self._down - REPEATING or event.mod & pygame.KMOD_ALT:
                return
            self._down.add(event.key)
            if event.key == pygame.K_F11:
                self._toggle_fullscreen()
                return
        elif event.type == pygame.WINDOWSIZECHANGED:
            self._resized_seconds = 0
        elif hasattr(event, "pos"):
            density = self._window.get_surface().width / self._window.size[0]
            event.pos = event.pos[0] * density, event.pos[1] * density
        self._front.handle(event)

    def _toggle_fullscreen(self) -> None:
        self._fullscreen = not self._fullscreen
        if self._fullscreen:
            self._window.set_fullscreen(desktop=True)
        else:
            self._window.set_windowed()

    def _draw(self, seconds: float) -> None:
        surface = self._window.get_surface()
        if surface.size != self._front.size and self._resized_seconds > _RESIZE_SECONDS:
            self._front = Front(surface.size, self._desk)
        if surface.size == self._front.size:
            self._front.draw(surface, seconds)
        else:
            surface.blit(pygame.transform.scale(self._front.picture(), surface.size))
        self._window.flip()


def _fitting_size() -> tuple[int, int]:
    width, height = pygame.display.get_desktop_sizes()[0]
    unit = max(SMALLEST_SIZE[0] // 16, int(min(width * 0.94 / 16, height * 0.88 / 9)))
    return 16 * unit, 9 * unit


def _icon() -> pygame.Surface:
    icon = pygame.Surface((128, 128), pygame.SRCALPHA)
    disc(icon, AMBER, (64, 64), 62)
    knob(icon, (64, 64), 48, 35)
    return icon
