"""Hands on: the visitor works a copy of their own machine by hand, so that what they taught it comes to no harm."""

from copy import copy

import numpy as np

from markone.cards.figures import UPRIGHT, Pose
from markone.core.arrays import Bools, Floats
from markone.kiosk.activities.exercise import Exercise, NamedCard
from markone.kiosk.activities.stimuli import posed

_POSES = 48
_MOST_CROOKED = np.array([4.0, 4.0, 60.0])
"""Cells across, cells down, and degrees."""
_CLOSE_STEPS = 2.5
"""A vote is close if, without one knob, it is within this many steps of a tie."""


class Tinkering:
    """One card before a copy of the machine of `taught`. `turn` counts round the cards that it was taught."""

    def __init__(self, taught: Exercise, turn: int) -> None:
        self.exercise = copy(taught)
        self.exercise.machine = self.machine = taught.machine.copy()
        self.machine.settle()
        self.from_volts = self.machine.values
        self.step_volts = self.machine.spec.potentiometer.step_volts
        first = turn % len(taught.cards)
        self._cards = taught.cards[first:] + taught.cards[:first]
        self.covered: Bools = np.zeros_like(self.machine.lit)
        """The photocells that get no light."""
        self.cranked = 0.0
        """How far the visitor has turned the awake knobs, in steps from -1 to 1."""
        self._show(self._cards[0], UPRIGHT)

    @property
    def way(self) -> int:
        """The sign of the votes for the card's true name."""
        return 1 if self.card.name else -1

    @property
    def dead(self) -> Bools:
        """The A-units that have been pulled out."""
        dead: Bools = self.machine.cabinet.faulty("dead_a_units")[0]
        return dead

    def show_close_call(self) -> int:
        """Hold a card so crooked that a single knob can tip the vote, and return that A-unit."""
        copies, active, votes_volts = self._crooked_copies()
        totals = votes_volts.sum(axis=1, keepdims=True)
        others_steps = np.where(active, np.abs(totals - votes_volts) / self.step_volts, np.inf)
        # A card that it has right is better, because the visitor then sees a right answer undone.
        gaps = others_steps.min(axis=1).clip(min=_CLOSE_STEPS) + (totals[:, 0] < self.step_volts / 2)
        chosen = int(gaps.argmin())
        self._show(*copies[chosen])
        return int(others_steps[chosen].argmin())

    def show_mistake(self) -> None:
        """Hold a card so crooked that it is named wrongly, but by less than one correction mends."""
        copies, active, votes_volts = self._crooked_copies()
        totals, correction_volts = votes_volts.sum(axis=1), active.sum(axis=1) * self.step_volts
        mendable = (totals < -0.1 * correction_volts) & (totals > -0.7 * correction_volts)
        self._show(*copies[int(mendable.argmax() if mendable.any() else totals.argmin())])

    def crank(self, steps: float) -> None:
        """Turn every awake knob together, as the motors do, and no farther than one step from where it began."""
        self.cranked = float(np.clip(self.cranked + steps, -1, 1))
        self.machine.set_values(self.from_volts + self.machine.active * self.cranked * self.step_volts)

    def pull(self, units: Bools) -> None:
        """Pull these A-units out."""
        if (fresh := units & ~self.dead).any():
            self.machine.strike("dead_a_units", np.flatnonzero(fresh))

    def cover(self, cells: Bools) -> None:
        """Keep the light from these photocells, and from no others."""
        if not np.array_equal(cells, self.covered):
            self.covered = cells.copy()
            self.machine.show_light(posed(self.card.light, self.pose) * ~cells)

    def _show(self, card: NamedCard, pose: Pose) -> None:
        self.card, self.pose, self.exercise.shown = card, pose, card.stimulus
        self.machine.show_light(posed(card.light, pose))
        self.machine.settle()

    def _crooked_copies(self) -> tuple[list[tuple[NamedCard, Pose]], Bools, Floats]:
        """Each card in ever more crooked poses; and for each, the A-units that fire and their votes for its name."""
        shares = self.exercise.rng.uniform(-1, 1, (_POSES, 3)) * np.linspace(0.3, 1, _POSES)[:, None]
        copies = [(card, Pose(*share * _MOST_CROOKED)) for card in self._cards for share in shares]
        lights = np.array([posed(card.light, pose) for card, pose in copies])
        names = np.array([card.name for card, _ in copies])
        active = self.machine.cabinet.activity(lights, np.arange(len(lights)))[0]
        return copies, active, active * self.from_volts * (2 * names - 1)[:, None]
