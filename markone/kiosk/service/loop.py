"""The exhibit's frame loop: the toolkit's, with sound, a second screen, a heartbeat and a watch on the screens."""

import logging
from collections.abc import Callable

import pygame

from markone.kiosk.kiosk import Kiosk
from markone.kiosk.second_screen import SecondScreen
from markone.kiosk.service.sound import Sound
from markone.ui.window import FrameLoop, Window

BEAT_SECONDS = 0.5
_SECOND_FRAME_SECONDS = 0.045
"""The second screen is drawn at every third frame, so that it takes little from the visitor's."""
_KEY_EVENTS = pygame.KEYDOWN, pygame.KEYUP
"""They are the visitor's, whichever window has the keyboard."""
_log = logging.getLogger(__name__)


class Loop(FrameLoop):
    """Drives a kiosk in its window. `beat` is called after a finished frame, twice a second.

    `second_window` shows the front panel, for as long as it has a screen to itself.
    """

    def __init__(
        self,
        kiosk: Kiosk,
        window: Window,
        sound: Sound,
        beat: Callable[[dict[str, object]], None],
        second_window: Window | None = None,
    ) -> None:
        super().__init__(kiosk, window)
        self.kiosk, self._sound, self._beat = kiosk, sound, beat
        self._until_beat = self._unshown_seconds = 0.0
        self._second_window = second_window
        self._second: FrameLoop | None = None
        self._open_second()

    def frame(self, seconds: float) -> None:
        super().frame(seconds)
        self._unshown_seconds += seconds
        if self._second and self._second.window.is_open and self._unshown_seconds >= _SECOND_FRAME_SECONDS:
            self._second.follow_size(self._unshown_seconds)
            self._second.update(self._unshown_seconds)
            self._second.show()
            self._unshown_seconds = 0
        self._keep_house(seconds)

    def handle(self, event: pygame.Event) -> None:
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.stopped = not self.window.fullscreen
        elif self._second and self._second.window.is_source_of(event) and event.type not in _KEY_EVENTS:
            self._second.handle(event)
        else:
            super().handle(event)

    def reopen(self) -> None:
        super().reopen()
        self._open_second()

    def _open_second(self) -> None:
        window = self._second_window
        if window is None:
            return
        if window.fullscreen and not (window.connected and self.window.connected):
            _log.warning("the front panel is not shown until both screens are connected")
            window.close()
        elif self._second:
            self._second.reopen()
        else:
            window.open()
            self._second = FrameLoop(SecondScreen(self.kiosk, window.surface.size), window)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        self._sound.play(seconds)

    def _keep_house(self, seconds: float) -> None:
        self._until_beat -= seconds
        if self._until_beat <= 0:
            self._until_beat = BEAT_SECONDS
            width, height = self.window.surface.size
            self._beat(
                {
                    "touches": self.kiosk.touches,
                    "screen": self.kiosk.screen_name,
                    "display": f"{self.window.driver} {width}x{height}",
                    "sound": self._sound.device,
                }
            )
            if self.window.screens_changed():
                self.reopen()
