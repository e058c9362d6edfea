"""Break it: a machine that knows the alphabet loses parts, and learns again with what is left."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import RandomState

from markone.cards.deck import Deck
from markone.cards.figures import LETTERS, Pose, figure_picture, letter_deck
from markone.core.arrays import Floats, Ints
from markone.kiosk.activities.pace import paced
from markone.machine.ensemble import Ensemble
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.spec.loading import Spec

HANDFUL = 32
"""The A-units that one press pulls out or scrambles."""
MOST_PASSES = 24
_MOST_FIRST_PASSES = 60
RELEARNING_SPEED = 100.0
"""Machine seconds per real second."""


@cache
def alphabet() -> Deck:
    """The 26 letters, with pictures."""
    pictures = [figure_picture(name, pose=Pose(-1.5, -1, 0, 10), pixels=120) for name in LETTERS]
    return replace(letter_deck(LETTERS), picture=pictures.__getitem__)


def learn_alphabet(spec: Spec, seed: int) -> Floats:
    """The values, in volts, of a machine that has been taught the alphabet."""
    ensemble, deck = Ensemble(paced(spec), LETTERS, seed=seed), alphabet()
    for _ in range(_MOST_FIRST_PASSES):
        if (ensemble.answers(deck) == deck.answers).all():
            break
        ensemble.train(deck)
    values_volts: Floats = ensemble.values[0]
    return values_volts


class Damage:
    """A machine that starts with the values of `learn_alphabet`, and what a visitor can do to it."""

    def __init__(self, spec: Spec, seed: int, values_volts: Floats, rng: RandomState) -> None:
        self.machine, self._rng = Machine(paced(spec), LETTERS, seed), rng
        self._operator = Operator(self.machine, alphabet())
        self._passes_left = 0
        self.machine.set_values(values_volts)

    @property
    def learning(self) -> bool:
        """Whether it is being taught again."""
        return self._operator.working

    @property
    def pulled(self) -> int:
        """The number of dead A-units."""
        return int(self.machine.cabinet.faulty("dead_a_units").sum())

    def score(self) -> int:
        """The number of letters that it names right."""
        return int((self.machine.answers(alphabet()) == alphabet().answers).sum())

    def pull(self) -> None:
        """Pull out `HANDFUL` A-units, at random."""
        self.machine.strike("dead_a_units", self._handful())

    def mend(self) -> None:
        """Put every A-unit back."""
        self.machine.repair("dead_a_units")

    def scramble(self) -> None:
        """Turn `HANDFUL` knobs to random values."""
        units, reach_volts = self._handful(), 5 * self.machine.spec.potentiometer.step_volts
        self.machine.set_values(self._rng.uniform(-reach_volts, reach_volts, len(units)), units)

    def relearn(self) -> None:
        """Go through the alphabet until every letter is right, or for `MOST_PASSES`."""
        self._passes_left = MOST_PASSES
        self._next_pass()

    def advance(self, seconds: float) -> None:
        """Let real seconds pass."""
        if self.learning:
            self.machine.advance(seconds * RELEARNING_SPEED)
            if not self.learning:
                self._next_pass()

    def _next_pass(self) -> None:
        if self._passes_left and self.score() < len(LETTERS):
            self._passes_left -= 1
            self._operator.start(len(LETTERS))
        else:
            self.machine.show_light(np.zeros_like(self.machine.light))
            self.machine.settle()

    def _handful(self) -> Ints:
        return self._rng.permutation(np.flatnonzero(~self.machine.cabinet.faulty("dead_a_units")[0]))[:HANDFUL]
