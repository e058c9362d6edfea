"""Teach it: three cards of each of two categories, a short practice on them, and then tests.

The machine is in forced mode, so it turns whenever the trainer's switch is thrown. While the visitor teaches, the
switch is thrown only after a wrong answer, which is error correction. In practice it is thrown for every card.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import RandomState

from markone.cards.deck import Deck, Light
from markone.cards.figures import UPRIGHT, Pose
from markone.core.arrays import Floats
from markone.core.response import NO_ANSWER
from markone.kiosk.activities.categories import X_AND_O, Category, redrawn
from markone.kiosk.activities.pace import LOOK_SECONDS, TURN_SECONDS, Script, paced
from markone.kiosk.activities.stimuli import Drawing, Lens, Stimulus
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.spec.loading import Spec

CARDS = 6
PRACTICE_CARDS = 10
MOST_CORRECTIONS = 6
PRACTICE_SPEED = 2.0
"""Machine seconds per real second."""
_READING_SECONDS = 2.0

# Correlations between cards, and differences between them. Scribbles give about 0.2, and a redrawn doodle 0.7.
_ALIKE, _UNLIKE = 0.5, 0.33
_CLEAR_GAP, _SLIGHT_GAP = 0.2, 0.12
# How much larger, or how far apart as a share of the pad, two categories must be for that to tell them apart.
_SIZE_RATIO = 1.4
_PLACE_GAP = 0.2

ExercisePhase = Literal["collecting", "practising", "taught"]
GuessOutcome = Literal["right", "wrong", "unsure"]
CardProblem = Literal["one_name", "same", "mixed", "varied"]
Diagnosis = CardProblem | Literal["learned", "unfinished"]


@dataclass(frozen=True)
class NamedCard:
    """A card that the visitor has named, and the light that it cast on the retina."""

    stimulus: Stimulus
    name: int
    """Which of the two categories the visitor said it was."""
    light: Light


class Exercise:
    """A visitor's own machine and the cards that it was taught. A "name" is 0 or 1, an index into `categories`."""

    def __init__(self, spec: Spec, categories: tuple[Category, Category], seed: int, rng: RandomState) -> None:
        self.categories, self.rng = categories, rng
        self.machine = Machine(paced(spec, mode="forced"), [category.label for category in categories], seed)
        self.cards: list[NamedCard] = []
        self.phase: ExercisePhase = "collecting"
        self.lens: Lens = "zoomed"
        self.shown: Stimulus | None = None
        self.pose = UPRIGHT
        self.practised = 0

    @property
    def wanted(self) -> int:
        """The category to ask for next: the one that has fewer cards."""
        return int(self.names.count(0) > self.names.count(1))

    def example(self, name: int) -> Stimulus | None:
        """What a category looks like. For a doodle, that is the first card given its name."""
        return self.categories[name].example or next((card.stimulus for card in self.cards if card.name == name), None)

    def ready_made(self, name: int) -> Stimulus:
        """A fresh card of a category. Once a doodle has been drawn, that is a loose copy of it."""
        category, example = self.categories[name], self.example(name)
        if category.example is None and isinstance(example, Drawing):
            return redrawn(example, self.rng)
        return category.ready_made(self.rng)

    def advance(self, seconds: float) -> None:
        """Let real seconds pass."""
        self.machine.advance(seconds * (PRACTICE_SPEED if self.phase == "practising" else 1))

    def show(self, stimulus: Stimulus | None, pose: Pose = UPRIGHT) -> None:
        """Put a card before the camera, or take it away."""
        self.shown, self.pose = stimulus, pose
        self.machine.show_light(stimulus.light(self.lens, pose) if stimulus else np.zeros_like(self.machine.light))

    def guess(self) -> int:
        """What the machine says once everything has come to rest: a name, or `NO_ANSWER`."""
        self.machine.settle()
        return self.machine.answer

    def tell(self, name: int) -> GuessOutcome:
        """Say what the card before the camera is. The motors start unless the machine had it right."""
        assert self.shown is not None
        guess = self.guess()
        if self.phase == "collecting":
            self.cards.append(NamedCard(self.shown, name, self.machine.light))
        if guess == name:
            return "right"
        self.machine.teach(self.categories[name].label)
        return "unsure" if guess == NO_ANSWER else "wrong"

    def practise(self) -> None:
        """Go over the cards again, a little crooked, for a bounded time. The phase is then "taught"."""
        self.phase = "practising"
        self.lens = choose_lens([card.stimulus for card in self.cards], self.lights, self.names)
        self.show(None)
        if self.lens != "zoomed":
            self.cards = [replace(card, light=card.stimulus.light(self.lens)) for card in self.cards]
            self.machine.zero()
        self.machine.perform(self._practice())

    def marks(self) -> list[bool]:
        """Whether the machine now gives each card the name that it was told."""
        return [bool(right) for right in self.machine.answers(self.lights) == self.names]

    def verdict(self) -> Diagnosis:
        """How the teaching went. A problem with the cards is named even if the machine has memorised them."""
        return find_problem(self.lights, self.names) or ("learned" if all(self.marks()) else "unfinished")

    @property
    def lights(self) -> list[Light]:
        """What each named card cast on the retina."""
        return [card.light for card in self.cards]

    @property
    def names(self) -> list[int]:
        """The name that each card was given."""
        return [card.name for card in self.cards]

    def _practice(self) -> Script:
        yield _READING_SECONDS * PRACTICE_SPEED * (1 if self.lens == "zoomed" else 2)
        piles = [pile for name in (0, 1) if (pile := [card for card in self.cards if card.name == name])]
        for number in range(PRACTICE_CARDS):
            pile = piles[number % len(piles)]
            x, y, tilt = self.rng.uniform(-1, 1, 3)
            yield from self._drill(pile[-1 - number // len(piles) % len(pile)], Pose(x, y, 12 * tilt))
        for _ in range(MOST_CORRECTIONS):
            if wrong := [card for card, right in zip(self.cards, self.marks(), strict=True) if not right]:
                yield from self._drill(wrong[self.rng.randint(len(wrong))], UPRIGHT)
        self.show(None)
        self.phase = "taught"

    def _drill(self, card: NamedCard, pose: Pose) -> Script:
        self.show(card.stimulus, pose)
        self.practised += 1
        yield LOOK_SECONDS
        self.machine.teach(self.categories[card.name].label)
        yield TURN_SECONDS


def pretaught_exercise(spec: Spec, seed: int, rng: RandomState) -> Exercise:
    """X against O from ready-made cards, for a visitor who has taught nothing."""
    exercise = Exercise(spec, X_AND_O, seed, rng)
    for _ in range(CARDS):
        stimulus = exercise.ready_made(exercise.wanted)
        exercise.cards.append(NamedCard(stimulus, exercise.wanted, stimulus.light()))
    deck = Deck(tuple(exercise.machine.labels), np.array(exercise.lights), np.array(exercise.names))
    Operator(exercise.machine, deck, shuffles=False).run(CARDS)
    exercise.shown = stimulus
    exercise.phase = "taught"
    return exercise


def choose_lens(stimuli: Sequence[Stimulus], lights: Sequence[Light], names: Sequence[int]) -> Lens:
    """How the camera should frame these cards.

    Zooming discards size and position. If one of those tells the two names apart and shape does not, it is kept.
    """
    drawn = [(each, name) for each, name in zip(stimuli, names, strict=True) if isinstance(each, Drawing)]
    first, second = ([drawing for drawing, name in drawn if name == side] for side in (0, 1))
    if len(first) + len(second) < len(stimuli) or min(len(first), len(second)) < 2:
        return "zoomed"
    within, across = _correlations(lights, names)
    if np.nanmean(within) - np.nanmean(across) > _CLEAR_GAP:
        return "zoomed"
    ways = (first, second), (second, first)
    if any(min(one.size for one in big) > _SIZE_RATIO * max(one.size for one in small) for big, small in ways):
        return "centred"
    gaps = [np.min([one.middle for one in far], 0) - np.max([one.middle for one in near], 0) for far, near in ways]
    return "still" if np.max(gaps) > _PLACE_GAP else "zoomed"


def find_problem(lights: Sequence[Light], names: Sequence[int]) -> CardProblem | None:
    """Why these cards may confuse the machine, judged from their correlations. The machine is not asked.

    Returns None if the cards of each name look more like each other than like the rest.
    """
    if len(set(names)) < 2:
        return "one_name"
    within, across = _correlations(lights, names)
    if np.nanmean(within) - np.nanmean(across) < _SLIGHT_GAP:
        return "same" if np.nanmean(across) > _ALIKE else "varied" if np.nanmean(across) < _UNLIKE else "mixed"
    nearest_own, nearest_other = np.nan_to_num(within, nan=-1).max(axis=1), np.nanmax(across, axis=1)
    return "mixed" if (nearest_other > np.maximum(nearest_own + _CLEAR_GAP, _UNLIKE)).any() else None


def _correlations(lights: Sequence[Light], names: Sequence[int]) -> tuple[Floats, Floats]:
    """[cards, cards] twice: the correlation between cards of one name, and of different names. The rest is NaN."""
    cells = np.reshape(lights, (len(lights), -1)).astype(np.float64)
    cells -= cells.mean(axis=1, keepdims=True)
    cells /= np.linalg.norm(cells, axis=1, keepdims=True).clip(min=1)
    correlations, same_name = cells @ cells.T, np.equal.outer(names, names)
    np.fill_diagonal(correlations, np.nan)
    return np.where(same_name, correlations, np.nan), np.where(same_name, np.nan, correlations)
