"""All that the rest of the program gets from a camera."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from markone.cards.deck import Light


@dataclass(frozen=True, eq=False)
class Sighting:
    """Something that is held up to the camera."""

    figure: NDArray[np.uint8]
    """As in `Card`: the figure alone, and nothing else of the picture."""
    light: Light


class Camera(Protocol):
    """What a frame loop needs of a camera. Neither member ever waits."""

    @property
    def connected(self) -> bool:
        """Whether frames are arriving."""

    def latest(self) -> Sighting | None:
        """What is held up, or None. It is the same object for as long as it looks the same."""
