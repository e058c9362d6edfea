"""Which of the things that the camera sees is put on the visitor's pad."""

import numpy as np

from markone.cards.live.sighting import Camera, Sighting
from markone.cards.segmentation.morphology import bounds, centred_in_square, reduced
from markone.kiosk.activities.stimuli import PrintedCard
from markone.ui.palette import BLACK, IVORY

STEADY_SECONDS = 0.5
KEPT_SECONDS = 5.0
"""A card that was held steady stays for this long after it is lowered, since a hand is needed to name it."""
_MARGIN, _FIGURE_PIXELS = 0.2, 200


class Lookout:
    """Follows a camera for one screen."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.card: PrintedCard | None = None
        """What is held up, or was a moment ago."""
        self._steady: PrintedCard | None = None
        self._seen: Sighting | None = None
        self._seconds = 0.0

    @property
    def steady(self) -> bool:
        """Whether `card` has been held still for a moment, as a passer-by is not."""
        return self.card is not None and self.card is self._steady

    def update(self, seconds: float) -> None:
        """Let time pass, and ask the camera."""
        self._seconds += seconds
        if (sighting := self.camera.latest()) is not self._seen:
            self._seen, self._seconds = sighting, 0.0
            self.card = _printed(sighting) if sighting else self._steady
        elif sighting and self._seconds >= STEADY_SECONDS:
            self._steady = self.card
        elif not sighting and self._seconds >= KEPT_SECONDS:
            self.dismiss()

    def dismiss(self) -> None:
        """Have no card until something else is held up."""
        self.card = self._steady = None


def _printed(sighting: Sighting) -> PrintedCard:
    """The figure in chalk, in the middle of a square card."""
    figure = reduced(sighting.figure[bounds(sighting.figure >= 128, 2)], _FIGURE_PIXELS)
    cover = centred_in_square(figure, round(max(figure.shape) * (1 + 2 * _MARGIN)))
    return PrintedCard(np.linspace(BLACK, IVORY, 256).astype(np.uint8)[cover], sighting.light)
