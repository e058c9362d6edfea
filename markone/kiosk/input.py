"""The kiosk's reading of its input: which button the keyboard is on, and whether a visitor is still there."""

import math
from collections.abc import Sequence

Place = tuple[float, float] | int
"""A point on the screen in millimetres, or a key."""

_MOST_REPEATS = 40
_PALM_MM = 60.0
_FORGIVING_SECONDS = 30.0


class Presence:
    """Only a fresh press is a sign of life, so that a stuck touch or key and a resting palm are not.

    A contact that chatters does make fresh presses. They stop counting once `_MOST_REPEATS` in a row have come from
    one key or from within a palm's breadth, and count again after a press elsewhere, a silence or `trust`.
    """

    def __init__(self) -> None:
        self.idle_seconds = 0.0
        self._place: Place | None = None
        self._repeats = 0
        self._silent_seconds = 0.0

    def wait(self, seconds: float) -> None:
        """Let time pass."""
        self.idle_seconds += seconds
        self._silent_seconds += seconds

    def press(self, place: Place) -> bool:
        """Note a press, and return whether it counts as a person's."""
        if self._silent_seconds > _FORGIVING_SECONDS or not self._near(place):
            self._place, self._repeats = place, 0
        self._repeats += 1
        self._silent_seconds = 0
        if self._repeats > _MOST_REPEATS:
            return False
        self.idle_seconds = 0
        return True

    def trust(self) -> None:
        """The last press led to another screen, so the presses before it were a person's too."""
        self._repeats = 0

    def _near(self, place: Place) -> bool:
        if isinstance(place, tuple) and isinstance(self._place, tuple):
            return math.dist(place, self._place) < _PALM_MM
        return place == self._place


class Focus:
    """The target that the select key presses: the one that the screen suggests, until the visitor moves on."""

    def __init__(self) -> None:
        self.name: str | None = None
        self._suggestion: tuple[object, str | None] | None = None

    def follow(self, screen: object, names: Sequence[str], suggested: str | None) -> None:
        """Go back to `suggested` if the screen or its suggestion has changed, or the focused target has gone."""
        if self._suggestion != (screen, suggested) or self.name not in names:
            self._suggestion, self.name = (screen, suggested), suggested if suggested in names else None

    def move(self, names: Sequence[str], step: int) -> None:
        """Move by `step` through `names`, wrapping round."""
        place = names.index(self.name) + step if self.name in names else min(0, step)
        self.name = names[place % len(names)]
