"""A camera for simulated visitors, which needs no OpenCV and keeps to their clock."""

from markone.cards.live.sighting import Sighting
from markone.cards.strokes import card_from_strokes
from markone.kiosk.activities.stimuli import Drawing


class StagedCamera:
    """A `Camera` that sees what it is told to. Set `connected` to unplug it, or to plug it in."""

    def __init__(self) -> None:
        self.connected = True
        self._sighting: Sighting | None = None

    def hold(self, drawing: Drawing | None) -> None:
        """Hold up a drawing, or lower it."""
        self._sighting = Sighting(card_from_strokes(drawing.strokes).figure, drawing.light()) if drawing else None

    def latest(self) -> Sighting | None:
        """What is held up, if the camera is connected."""
        return self._sighting if self.connected else None
