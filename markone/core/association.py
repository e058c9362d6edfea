"""The A-units' relays."""

from dataclasses import dataclass

from markone.core.arrays import Bools, Ints


@dataclass(frozen=True)
class Relays:
    """Each array is [machines, A-units]."""

    thresholds: Ints
    dead: Bools

    def active(self, excess: Ints) -> Bools:
        """[machines, cards, A-units]: a unit fires when excitation less inhibition reaches its threshold."""
        active = excess >= self.thresholds[:, None]
        active &= ~self.dead[:, None]
        return active
