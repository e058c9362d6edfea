"""The exhibit's frame loop: the toolkit's, with sound, a heartbeat and a watch on the screens."""

from collections.abc import Callable

import pygame

from markone.kiosk.kiosk import Kiosk
from markone.kiosk.service.sound import Sound
from markone.ui.window import FrameLoop, Window

BEAT_SECONDS = 0.5


class Loop(FrameLoop):
    """Drives a kiosk in its window. `beat` is called after a finished frame, twice a second."""

    def __init__(self, kiosk: Kiosk, window: Window, sound: Sound, beat: Callable[[dict[str, object]], None]) -> None:
        super().__init__(kiosk, window)
        self.kiosk, self._sound, self._beat = kiosk, sound, beat
        self._until_beat = 0.0

    def frame(self, seconds: float) -> None:
        super().frame(seconds)
        self._keep_house(seconds)

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.QUIT:
            self.stopped = not self.window.fullscreen
        else:
            super().handle(event)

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
