"""The exhibit's window: the whole screen, which no visitor can leave, or an ordinary window for proofreading."""

import logging
import os

import pygame

from markone.errors import InputError
from markone.ui.window import HEADLESS_DRIVERS

_HINTS = {
    "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1",  # or the tap that gives the window focus is lost
    "SDL_VIDEO_MINIMIZE_ON_FOCUS_LOSS": "0",
    "SDL_ALLOW_ALT_TAB_WHILE_GRABBED": "0",
    "SDL_VIDEO_X11_WMCLASS": "markone",
    "SDL_WINDOWS_DPI_AWARENESS": "permonitorv2",
}
_log = logging.getLogger(__name__)


class Window:
    """`screen` counts from 1. With `locked`, the desktop's own shortcuts come to this window and do nothing."""

    def __init__(self, screen: int, window_size: tuple[int, int] | None, *, locked: bool) -> None:
        self.fullscreen = window_size is None
        self._screen, self._window_size, self._locked = screen, window_size, locked and self.fullscreen
        self._desktops: list[tuple[int, int]] = []
        self._window: pygame.Window | None = None
        os.environ.update(_HINTS)
        try:
            pygame.display.init()
        except pygame.error as error:
            raise _no_display(str(error)) from error
        self.driver = pygame.display.get_driver()
        if self.driver in HEADLESS_DRIVERS and not os.environ.get("SDL_VIDEODRIVER"):
            raise _no_display("none was found")
        pygame.display.set_allow_screensaver(not self.fullscreen)

    @property
    def size(self) -> tuple[int, int]:
        """The size to open with."""
        return self._window_size or pygame.display.get_desktop_sizes()[self._index()]

    @property
    def surface(self) -> pygame.Surface:
        assert self._window
        return self._window.get_surface()

    def open(self) -> None:
        """Open the window, or open it afresh on the screens that there are now."""
        self._desktops = pygame.display.get_desktop_sizes()
        if self._screen > len(self._desktops):
            _log.warning("screen %d is not connected; using screen 1 until it is", self._screen)
        self.close()
        centred = pygame.WINDOWPOS_CENTERED | self._index()
        self._window = pygame.Window(
            "Mark I Perceptron",
            self.size,
            (centred, centred),
            fullscreen_desktop=self.fullscreen,
            resizable=not self.fullscreen,
            keyboard_grabbed=self._locked,
        )
        pygame.mouse.set_visible(not self.fullscreen)
        pygame.key.stop_text_input()  # no on-screen keyboard, and no input method to swallow keys

    def close(self) -> None:
        if self._window:
            self._window.destroy()
        self._window = None

    def flip(self) -> None:
        assert self._window
        self._window.flip()

    def screens_changed(self) -> bool:
        """Whether a screen has been plugged in, unplugged or reset to another size, and there is one to move to."""
        before, self._desktops = self._desktops, pygame.display.get_desktop_sizes()
        return self.fullscreen and bool(self._desktops) and self._desktops != before

    def _index(self) -> int:
        return self._screen - 1 if self._screen <= pygame.display.get_num_displays() else 0


def _no_display(cause: str) -> InputError:
    return InputError(f"the exhibit needs a display ({cause}); --check, --screenshots and --soak work without one")
