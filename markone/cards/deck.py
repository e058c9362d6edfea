"""A labelled stack of cards, as the retina receives them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Framing = Literal["fit", "fixed"]
Light = NDArray[np.uint8]
"""Light on each photocell, 0 (dark) to 255 (fully lit). An exact cell fires from 128."""

MAX_CARDS = 100_000


@dataclass(frozen=True)
class Deck:
    """Cards for an operator to show."""

    labels: tuple[str, ...]
    light: Light
    """[cards, side, side]"""
    answers: NDArray[np.int64]
    """[cards]: the index in `labels` of each card's label."""
    picture: Callable[[int], NDArray[np.uint8]] | None = None
    """Makes a card's picture on demand, for display alone: grey [height, width] or RGB [height, width, 3]."""

    def __len__(self) -> int:
        return len(self.answers)

    def take(self, cards: NDArray[np.int64]) -> "Deck":
        """The deck of these cards, in this order; a card may repeat."""
        picture = self.picture
        taken = None if picture is None else lambda index: picture(int(cards[index]))
        return Deck(self.labels, self.light[cards], self.answers[cards], taken)
