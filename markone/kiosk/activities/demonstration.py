"""Machines that train themselves over and over, for the attract screen and the story."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import RandomState

from markone.cards.deck import Deck
from markone.cards.figures import LETTERS, TYPEFACES, DrawnFigure, Pose, figure_deck, figure_picture, letter_deck
from markone.core.retina import FULL_LIGHT
from markone.kiosk.activities.pace import paced
from markone.kiosk.activities.stimuli import PrintedCard
from markone.machine.machine import Machine
from markone.machine.operator import Operator, Reading
from markone.machine.state import MachineState
from markone.spec.loading import Spec

_REST_SECONDS = 3.0


class Demonstration:
    """An operator teaches `cards` cards, rests, runs the knobs back to zero and begins again.

    With `until_perfect`, the teaching also ends as soon as the whole deck is known.
    """

    def __init__(
        self,
        spec: Spec,
        deck: Deck,
        seed: int,
        cards: int,
        *,
        speed: float = 1.0,
        until_perfect: bool = False,
        start_us: int = 0,
    ) -> None:
        self.machine = Machine.from_state(replace(MachineState.new(paced(spec), deck.labels, seed), time_us=start_us))
        self.deck, self._cards, self._speed, self._until_perfect = deck, cards, speed, until_perfect
        self.wrong: list[bool] = []
        """For each card of this round, whether the machine got it wrong."""
        self._operator = Operator(self.machine, deck)
        self._operator.listeners.append(self._note)
        self._rest_seconds = 0.0
        self.card: PrintedCard | None = None
        """The card before the camera. It changes only once the retina shows it."""
        self.said: tuple[str | None, bool] | None = None
        """What the machine called that card before any correction, and whether it was right."""
        self._number: int | None = None
        self._operator.start(cards)

    @property
    def changing_card(self) -> bool:
        """Whether the photocells and relays are still on their way from the last card to the next."""
        return self._operator.progress.phase == "watching" and self.machine.quiet_us > self.machine.time_us

    def advance(self, seconds: float) -> None:
        """Let real seconds pass."""
        resting = not self._operator.working
        self.machine.advance(seconds * (min(self._speed, 2) if resting else self._speed))
        if self._operator.progress.phase == "watching" and not self.changing_card:
            self._hold_up(self._operator.progress.card, self.machine.response)
        if not resting or self.machine.turn:
            return
        self._rest_seconds += seconds
        if not self.wrong:
            self._rest_seconds = 0
            self._operator.start(self._cards)
        elif self._rest_seconds > _REST_SECONDS:
            self.wrong = []
            self.machine.zero()

    def _hold_up(self, number: int | None, response: str | None) -> None:
        assert number is not None
        deck = self.deck
        if number != self._number:
            light = deck.light[number]
            self._number, self.card = number, PrintedCard(deck.picture(number) if deck.picture else light, light)
        self.said = response, response == deck.labels[deck.answers[number]]

    def _note(self, reading: Reading) -> None:
        self._hold_up(reading.card, reading.response)
        self.wrong.append(not reading.right)
        passed = self._until_perfect and len(self.wrong) % len(self.deck) == 0
        if passed and (self.machine.answers(self.deck) == self.deck.answers).all():
            self._operator.stand_by()


@cache
def crooked_letters() -> Deck:
    """E and X, placed so badly that mistakes, and so turns, keep coming. They are small enough to stay on the card."""
    places = RandomState(1960).uniform(-1, 1, (82, 3)) * (2, 2, 25)
    answers = np.arange(len(places), dtype=np.int64) % 2
    figures = [
        DrawnFigure("EX"[answer], "block", Pose(x, y, turn, size_cells=11))
        for answer, (x, y, turn) in zip(answers, places.tolist(), strict=True)
    ]
    return figure_deck(("E", "X"), figures, answers, 20)


@cache
def noughts_and_crosses() -> Deck:
    """Seven slightly crooked copies each of X and O."""
    return letter_deck(["X", "O"], copies=7, shift_cells=1.5, turn_degrees=15)


@cache
def two_typefaces() -> Deck:
    """The 26 letters, each in block and then in roman."""
    figures = [(letter, typeface) for letter in LETTERS for typeface in TYPEFACES]
    light = np.stack([letter_deck(LETTERS, typeface).light for typeface in TYPEFACES], axis=1)
    pictures = [figure_picture(*figure, pixels=120) for figure in figures]
    answers = np.arange(len(figures), dtype=np.int64) // len(TYPEFACES)
    return Deck(tuple(LETTERS), light.reshape(-1, *light.shape[2:]), answers, picture=pictures.__getitem__)


@cache
def left_and_right() -> Deck:
    """A hundred squares of 6 x 6 cells, each somewhere in one half. The size is assumed."""
    rng, sides = RandomState(1958), np.arange(100, dtype=np.int64) % 2
    light = np.zeros((len(sides), 20, 20), np.uint8)
    for card, side in zip(light, sides, strict=True):
        row, column = rng.randint(15), 10 * side + rng.randint(5)
        card[row : row + 6, column : column + 6] = FULL_LIGHT
    return Deck(("left", "right"), light, sides)


@cache
def one_or_the_other() -> Deck:
    """XOR for the camera: "yes" when exactly one of two bars is lit. A frame gives the empty card some light."""
    light = np.zeros((4, 20, 20), np.uint8)
    light[[1, 3], 3:17, 2:9] = light[[2, 3], 3:17, 11:18] = FULL_LIGHT
    light[:, 0, :] = light[:, -1, :] = light[:, :, 0] = light[:, :, -1] = FULL_LIGHT
    return Deck(("no", "yes"), light, np.array([0, 1, 1, 0], np.int64))
