"""The display, the window on it, and the frame loop that runs an app in the window."""

import logging
import math
import os
import sys
import time
from collections.abc import Callable

import pygame
from pygame import Event, Surface

from markone.ui.app import App
from markone.ui.palette import AMBER
from markone.ui.shapes import Size, disc
from markone.ui.sprites import knob

SMALLEST_SIZE = 640, 360
FRAME_SECONDS = 1 / 60
HEADLESS_DRIVERS = "dummy", "evdev", "offscreen"
"""SDL falls back on these when there is no display. They show nothing."""

_HINTS = {
    "SDL_NO_SIGNAL_HANDLERS": "1",  # or SDL turns SIGTERM into a request to close the window
    "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1",  # or the tap that gives the window focus is lost
    "SDL_VIDEO_MINIMIZE_ON_FOCUS_LOSS": "0",
    "SDL_ALLOW_ALT_TAB_WHILE_GRABBED": "0",
    "SDL_VIDEO_X11_WMCLASS": "markone",
    "SDL_WINDOWS_DPI_AWARENESS": "permonitorv2",  # or Windows enlarges the window's pixels, and blurs them
}
_RESIZE_SECONDS = 0.15
"""How long a new size must hold before the app is laid out for it."""
_REPAINT = pygame.WINDOWEXPOSED, pygame.WINDOWRESTORED, pygame.WINDOWSIZECHANGED, pygame.RENDER_DEVICE_RESET
_log = logging.getLogger(__name__)
_open_windows: set["Window"] = set()


def start_display() -> str:
    """Start SDL's video, and return the name of its driver, which may be one of `HEADLESS_DRIVERS`.

    Raises `pygame.error` if no driver works.
    """
    os.environ.update(_HINTS)
    if sys.platform == "linux" and not os.environ.keys() & {"WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"}:
        # Merely trying Wayland would print an error.
        os.environ.setdefault("SDL_VIDEODRIVER", "x11,kmsdrm")
    pygame.display.init()
    return pygame.display.get_driver()


def stop_display() -> None:
    """Close every window, and stop SDL's video.

    A `pygame.Window` that outlived the video would, when collected, destroy whichever window then had its address.
    """
    for window in list(_open_windows):
        window.close()
    pygame.display.quit()


def has_display() -> bool:
    """Start SDL's video, and say whether anybody would see a window."""
    try:
        return start_display() not in HEADLESS_DRIVERS
    except pygame.error:
        return False


def comfortable_size() -> Size:
    """The largest 16:9 window that leaves the desktop room for its bars. The display must be started."""
    width, height = pygame.display.get_desktop_sizes()[0]
    unit = max(SMALLEST_SIZE[0] // 16, int(min(width * 0.94 / 16, height * 0.88 / 9)))
    return 16 * unit, 9 * unit


class Window:
    """An ordinary, resizable window of `size`, or with None a whole screen that has no mouse pointer.

    `screen` counts from 1. With `locked`, a whole screen takes the desktop's own shortcuts too, and ignores them. The
    display must be started, and nothing is shown until `open`.
    """

    def __init__(self, size: Size | None, *, screen: int = 1, locked: bool = False) -> None:
        self.fullscreen = size is None
        self.driver = pygame.display.get_driver()
        self._size, self._screen, self._locked = size, screen, locked and self.fullscreen
        self._desktops: list[Size] = []
        self._window: pygame.Window | None = None
        self._enlarged = False

    @property
    def size(self) -> Size:
        """The size to open with."""
        return self._size or pygame.display.get_desktop_sizes()[self._screen_index()]

    @property
    def surface(self) -> Surface:
        """What to draw on. It is replaced when the window is resized."""
        return self._opened.get_surface()

    @property
    def pointer_size(self) -> Size:
        """The window's size in the units of the mouse's position, which are larger than pixels on a dense screen."""
        return self._opened.size

    @property
    def is_open(self) -> bool:
        """Whether it is open."""
        return self._window is not None

    @property
    def connected(self) -> bool:
        """Whether the screen that it was given is there. If not, it opens on the first."""
        return self._screen <= pygame.display.get_num_displays()

    def is_source_of(self, event: Event) -> bool:
        """Whether the event happened in this window."""
        return self.is_open and getattr(event, "window", None) is self._window

    def open(self) -> None:
        """Open the window, or open it again on the screens that are now connected."""
        self._desktops = pygame.display.get_desktop_sizes()
        if self._screen > len(self._desktops):
            _log.warning("screen %d is not connected; using screen 1 until it is", self._screen)
        self.close()
        ordinary, centred = not self.fullscreen, pygame.WINDOWPOS_CENTERED | self._screen_index()
        if ordinary and self.driver == "x11":
            # X takes the pixels as they are; SDL would otherwise start OpenGL, which is slow where it is emulated.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        self._window = pygame.Window(
            "Mark I Perceptron",
            self.size,
            (centred, centred),
            fullscreen_desktop=self.fullscreen,
            resizable=ordinary,
            allow_high_dpi=ordinary,
            keyboard_grabbed=self._locked,
        )
        _open_windows.add(self)
        if ordinary:
            self._window.minimum_size = SMALLEST_SIZE
            self._window.set_icon(_icon())
            pygame.key.set_repeat(350, 60)
        pygame.display.set_allow_screensaver(ordinary)
        pygame.mouse.set_visible(ordinary)
        pygame.key.stop_text_input()  # no on-screen keyboard, and no input method to swallow keys

    def close(self) -> None:
        """Close the window, if it is open."""
        if self._window:
            self._window.destroy()
        self._window = None
        _open_windows.discard(self)

    def flip(self) -> None:
        """Show what was drawn."""
        self._opened.flip()

    def toggle_fullscreen(self) -> None:
        """Make an ordinary window fill its screen, or put it back."""
        self._enlarged = not self._enlarged
        if self._enlarged:
            self._opened.set_fullscreen(desktop=True)
        else:
            self._opened.set_windowed()

    def screens_changed(self) -> bool:
        """Whether a whole-screen window must be reopened, since a screen was plugged in, unplugged or resized."""
        before, self._desktops = self._desktops, pygame.display.get_desktop_sizes()
        return self.fullscreen and bool(self._desktops) and self._desktops != before

    @property
    def _opened(self) -> pygame.Window:
        assert self._window
        return self._window

    def _screen_index(self) -> int:
        return self._screen - 1 if self.connected else 0


class FrameClock:
    """Paces the frames in real time."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def tick(self) -> float:
        """Wait until the next frame is due, and return the seconds since the last one."""
        time.sleep(max(0, self._last + FRAME_SECONDS - time.monotonic()))
        before, self._last = self._last, time.monotonic()
        return self._last - before


class FrameLoop:
    """Runs an app in an open window. It reads only the monotonic clock, so setting the date changes nothing."""

    def __init__(self, app: App, window: Window) -> None:
        self.app, self.window = app, window
        self.stopped = False
        """Set it, from a signal handler too, to end the loop after the present frame."""
        self._size = window.surface.size
        self._same_size_seconds = _RESIZE_SECONDS

    @property
    def finished(self) -> bool:
        """Whether the loop was stopped, or the app wants to exit."""
        return self.stopped or self.app.wants_exit

    def run(self, tick: Callable[[], float] | None = None, frames: float = math.inf) -> None:
        """Run until finished, or for `frames`. `tick` gives each frame's seconds, by default from a `FrameClock`."""
        tick = tick or FrameClock().tick
        while frames > 0 and not self.finished:
            self.frame(tick())
            frames -= 1

    def frame(self, seconds: float) -> None:
        """Handle the waiting events, let `seconds` pass, and show what has changed."""
        events = pygame.event.get()
        self.follow_size(seconds)
        for event in events:
            self.handle(event)
        self.update(seconds)
        self.show()

    def show(self) -> None:
        """Put what has changed on the screen."""
        surface = self.window.surface
        if surface.size != self.app.viewport.size:
            surface.blit(pygame.transform.scale(self.app.picture(), surface.size))
            self.app.repaint()
        elif not self.app.draw(surface):
            return
        self.window.flip()

    def handle(self, event: Event) -> None:
        """Pass an event to the app, unless it concerns only the window."""
        if event.type in _REPAINT:
            self.app.repaint()
        elif event.type == pygame.WINDOWMINIMIZED and self.window.fullscreen:
            self.reopen()
        else:
            if hasattr(event, "pos"):
                sizes = zip(event.pos, self.app.viewport.size, self.window.pointer_size, strict=True)
                event.pos = tuple(at * pixels / units for at, pixels, units in sizes)
            self.app.handle(event)

    def update(self, seconds: float) -> None:
        """Let time pass for the app."""
        self.app.update(seconds)

    def reopen(self) -> None:
        """Open the window again, and lay the app out for it."""
        self.window.open()
        self._size = self.window.surface.size
        self.app.resize(self._size)

    def follow_size(self, seconds: float) -> None:
        """Laying out is slow, so while a window's edge is being dragged the old layout is stretched instead."""
        size = self.window.surface.size
        self._same_size_seconds = self._same_size_seconds + seconds if size == self._size else 0
        self._size = size
        if size != self.app.viewport.size and (self.window.fullscreen or self._same_size_seconds >= _RESIZE_SECONDS):
            self.app.resize(size)


def _icon() -> Surface:
    icon = Surface((128, 128), pygame.SRCALPHA)
    disc(icon, AMBER, (64, 64), 62)
    knob(icon, (64, 64), 48, 35)
    return icon
