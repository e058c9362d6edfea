"""Teach it: three cards of each of two categories, a short practice on them, and then tests.

The knobs turn only after a wrong answer, which is error correction. Six cards soon give no more mistakes, so the
practice looks for them: it shows the cards crooked, and prefers those that the machine would get wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import RandomState
from PIL import Image

from markone.cards.deck import Light
from markone.cards.figures import UPRIGHT, Pose
from markone.core.arrays import Floats
from markone.core.response import NO_ANSWER
from markone.kiosk.activities.categories import X_AND_O, Category, redrawn
from markone.kiosk.activities.pace import LOOK_SECONDS, TURN_SECONDS, Script, paced
from markone.kiosk.activities.stimuli import Drawing, Lens, Stimulus, posed
from markone.machine.machine import Machine
from markone.spec.loading import Spec

CARDS = 6
CAMERA_CARDS = 10
"""Hands differ more than drawings do, so a lesson that begins at the camera asks for more cards."""
PRACTICE_CARDS = 12
MOST_CORRECTIONS = 80
PRACTICE_SPEED, _HURRIED_SPEED = 2.0, 30.0
"""Machine seconds per real second: for the first `PRACTICE_CARDS`, and for any after them."""
_READING_SECONDS = 2.0
_POSES = 24
"""The crooked copies of each card among which the practice chooses."""
_CROOKED, _SLIGHTLY_CROOKED = (2.0, 2.0, 25.0), (1.2, 1.2, 15.0)
"""The most shift across and down, in cells, and the most tilt in degrees."""
_WIDTHS = 0.8, 1.05, 1.35
"""A hand that turns on its wrist looks narrower or broader."""

# Correlations between cards, and differences between them. Scribbles give about 0.2, and a redrawn doodle 0.7.
_SAME = 0.97
_CLEAR_GAP, _SLIGHT_GAP = 0.2, 0.12
# How much larger, or how far apart as a share of the pad, two categories must be for that to tell them apart.
_SIZE_RATIO = 1.4
_PLACE_GAP = 0.2

ExercisePhase = Literal["collecting", "practising", "taught"]
GuessOutcome = Literal["right", "wrong", "unsure"]
Diagnosis = Literal["learned", "narrowly", "unfinished", "same", "one_name"]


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
        self._ready_made = [category.ready_made(rng) for category in categories]
        self.machine = Machine(paced(spec), [category.label for category in categories], seed)
        self.cards: list[NamedCard] = []
        self.total_cards = CARDS
        """How many cards to collect."""
        self.by_camera = False
        """Whether the first card was held up. The practice then goes on until slightly crooked copies are right."""
        self.phase: ExercisePhase = "collecting"
        self.lens: Lens = "zoomed"
        self.shown: Stimulus | None = None
        self.pose = UPRIGHT
        self.practised = 0
        self.judged: tuple[int, GuessOutcome] | None = None
        """What the machine said of the practice card on show, before any correction, and how that was."""
        self.tests: list[bool] = []
        """For each card that was named after the teaching, whether the machine had it right."""
        self.dials: list[int] = []
        """The A-units whose knobs are shown enlarged."""

    @property
    def wanted(self) -> int:
        """The category to ask for next: the one that has fewer cards."""
        return int(self.names.count(0) > self.names.count(1))

    @property
    def complete(self) -> bool:
        """Whether all the cards have been collected."""
        return len(self.cards) >= self.total_cards

    def example(self, name: int) -> Stimulus | None:
        """What a category looks like. For a doodle, that is the first card given its name."""
        return self.categories[name].example or self.first_card(name)

    def first_card(self, name: int) -> Stimulus | None:
        """The first card that the visitor gave this name."""
        return next((card.stimulus for card in self.cards if card.name == name), None)

    def ready_made(self, name: int) -> Stimulus:
        """A fresh card of a category. Once a doodle has been drawn, that is a loose copy of it."""
        category, example = self.categories[name], self.example(name)
        if category.example is None and isinstance(example, Drawing):
            return redrawn(example, self.rng)
        return next(self._ready_made[name])

    def advance(self, seconds: float) -> None:
        """Let real seconds pass."""
        speed = _HURRIED_SPEED if self.practised > PRACTICE_CARDS else PRACTICE_SPEED
        self.machine.advance(seconds * (speed if self.phase == "practising" else 1))

    def show(self, stimulus: Stimulus | None) -> None:
        """Put a card before the camera, or take it away."""
        self.shown, self.pose = stimulus, UPRIGHT
        self.machine.show_light(stimulus.light(self.lens) if stimulus else np.zeros_like(self.machine.light))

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
        else:
            self.tests.append(guess == name)
        return self._correct(name)

    def practise(self) -> None:
        """Go over the cards again, a little crooked, for a bounded time. The phase is then "taught"."""
        self.phase = "practising"
        self.lens = choose_lens([card.stimulus for card in self.cards], self.lights, self.names)
        self.show(None)
        if self.lens != "zoomed":
            self.cards = [replace(card, light=card.stimulus.light(self.lens)) for card in self.cards]
            self.machine.zero()
        self.machine.perform(self._practice())

    def skip_practice(self) -> None:
        """Finish the practice unseen. The machine ends just as it would have."""
        while self.phase == "practising":
            self.machine.advance(TURN_SECONDS)

    def marks(self) -> list[bool]:
        """Whether the machine now gives each card the name that it was told."""
        return [bool(right) for right in self.machine.answers(self.lights) == self.names]

    def verdict(self) -> Diagnosis:
        """How the teaching went. The cards are looked at for a cause only if the machine gets some of them wrong."""
        if len(set(self.names)) < 2:
            return "one_name"
        within, across = _correlations(self.lights, self.names)
        if all(self.marks()):
            return "narrowly" if np.nanmean(within) - np.nanmean(across) < _SLIGHT_GAP else "learned"
        return "same" if np.nanmax(across) > _SAME else "unfinished"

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
        copies, lights = self._copies(self.cards, _CROOKED)
        for _ in range(PRACTICE_CARDS):
            wrong = np.flatnonzero(self.machine.answers(lights) != self.names * _POSES)
            yield from self._drill(*copies[self.rng.choice(wrong if len(wrong) else len(copies))])
        if self.by_camera:
            cards = [replace(card, light=_widened(card.light, width)) for width in _WIDTHS for card in self.cards]
            yield from self._correct_all(*self._copies(cards, _SLIGHTLY_CROOKED))
            yield from self._correct_all(*self._copies(self.cards, _SLIGHTLY_CROOKED))
        yield from self._correct_all([(card, UPRIGHT) for card in self.cards], np.array(self.lights))
        self.show(None)
        self.phase = "taught"

    def _copies(self, cards: list[NamedCard], reach: tuple[float, ...]) -> tuple[list[tuple[NamedCard, Pose]], Light]:
        poses = [Pose(*self.rng.uniform(np.negative(reach), reach)) for _ in range(_POSES)]
        copies = [(card, pose) for pose in poses for card in cards]
        return copies, np.array([posed(card.light, pose) for card, pose in copies])

    def _correct_all(self, copies: Sequence[tuple[NamedCard, Pose]], lights: Light) -> Script:
        for _ in range(MOST_CORRECTIONS):
            if not len(wrong := np.flatnonzero(self.machine.answers(lights) != [card.name for card, _ in copies])):
                break
            yield from self._drill(*copies[self.rng.choice(wrong)])

    def _drill(self, card: NamedCard, pose: Pose) -> Script:
        self.shown, self.pose, self.judged = card.stimulus, pose, None
        self.machine.show_light(posed(card.light, pose))
        self.practised += 1
        yield LOOK_SECONDS
        self.judged = self.machine.answer, self._correct(card.name)
        yield TURN_SECONDS

    def _correct(self, name: int) -> GuessOutcome:
        guess = self.machine.answer
        if guess == name:
            return "right"
        self.machine.teach(self.categories[name].label)
        return "unsure" if guess == NO_ANSWER else "wrong"


def pretaught_exercise(spec: Spec, seed: int, rng: RandomState) -> Exercise:
    """X against O from ready-made cards, for a visitor who has taught nothing."""
    exercise = Exercise(spec, X_AND_O, seed, rng)
    for _ in range(CARDS):
        stimulus = exercise.ready_made(exercise.wanted)
        exercise.cards.append(NamedCard(stimulus, exercise.wanted, stimulus.light()))
    exercise.practise()
    exercise.skip_practice()
    exercise.shown = stimulus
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


def _widened(light: Light, times: float) -> Light:
    image, middle = Image.fromarray(light), light.shape[1] / 2
    seen = middle - middle / times, 0, middle + middle / times, len(light)
    return np.array(image.transform(image.size, Image.Transform.EXTENT, seen, Image.Resampling.BILINEAR))


def _correlations(lights: Sequence[Light], names: Sequence[int]) -> tuple[Floats, Floats]:
    """[cards, cards] twice: the correlation between cards of one name, and of different names. The rest is NaN."""
    cells = np.reshape(lights, (len(lights), -1)).astype(np.float64)
    cells -= cells.mean(axis=1, keepdims=True)
    cells /= np.linalg.norm(cells, axis=1, keepdims=True).clip(min=1)
    correlations, same_name = cells @ cells.T, np.equal.outer(names, names)
    np.fill_diagonal(correlations, np.nan)
    return np.where(same_name, correlations, np.nan), np.where(same_name, np.nan, correlations)
