"""The audio device, which may be absent, unplugged or plugged in again."""

import logging

import numpy as np
import pygame

from markone.core.arrays import Floats
from markone.kiosk.service.noises import RATE_HZ, clatter, whirr

CLATTER_RELAYS = (1, 4, 14)
"""How many relays are heard in each size of clatter."""
_TAKES = 3
_log = logging.getLogger(__name__)


class Speaker:
    """Plays the noises if a device is open, and otherwise does nothing."""

    def __init__(self) -> None:
        self.device: str | None = None
        """The audio driver's name while a device is open."""
        self._clatters: list[list[pygame.mixer.Sound]] = []
        self._whirr: pygame.mixer.Sound | None = None
        self._takes = 0
        self._complained = False

    def open(self) -> None:
        """Open the system's present default device, in place of any that is open."""
        self.close()
        try:
            pygame.mixer.init(RATE_HZ, -16, 1, 1024, allowedchanges=0)
            pygame.mixer.set_reserved(1)
            self._clatters = [[_sound(clatter(relays, take)) for take in range(_TAKES)] for relays in CLATTER_RELAYS]
            self._whirr = _sound(whirr())
            self.device = pygame.mixer.get_driver()
        except pygame.error as error:
            self.close()
            if not self._complained:
                _log.warning("no sound: %s", error)
        self._complained = self.device is None

    def close(self) -> None:
        self.device, self._clatters, self._whirr = None, [], None
        pygame.mixer.quit()

    def click(self, size: int, loudness: float) -> None:
        """`size` is an index in `CLATTER_RELAYS`, and `loudness` runs from 0 to 1."""
        if self._clatters:
            self._takes += 1
            sound = self._clatters[size][self._takes % _TAKES]
            sound.set_volume(loudness)
            sound.play()

    def hum(self, loudness: float) -> None:
        """Run the motors' whirr until it is called with 0."""
        if self._whirr is None:
            return
        if loudness:
            self._whirr.set_volume(loudness)
            pygame.mixer.Channel(0).play(self._whirr, loops=-1, fade_ms=30)
        else:
            pygame.mixer.Channel(0).fadeout(90)


def _sound(samples: Floats) -> pygame.mixer.Sound:
    return pygame.mixer.Sound(buffer=(samples * 32_767).astype(np.int16).tobytes())
