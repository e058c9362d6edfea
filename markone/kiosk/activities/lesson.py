"""Teach it: three cards of each of two things, a short practice on them, and then tests.

The machine is in forced mode, so it turns whenever the trainer's switch is thrown. While the visitor teaches, the
switch is thrown only after a wrong answer, which is error correction. In practice it is thrown for every card.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import RandomState

from markone.cards.deck import Deck, Light
from markone.cards.figures import UPRIGHT, Pose
from markone.core.response import NO_ANSWER
from markone.kiosk.activities.likeness import Trouble, choose_lens, find_trouble
from markone.kiosk.activities.machines import LOOK_SECONDS, TURN_SECONDS, Steps, paced
from markone.kiosk.activities.samples import Drawing, Lens, Sample
from markone.kiosk.activities.things import X_AND_O, Thing, redrawn
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.spec.loading import Spec

CARDS = 6
PRACTICE_CARDS = 10
MOST_CORRECTIONS = 6
PRACTICE_SPEED = 2.0
"""Machine seconds to one of the visitor's."""
_READING_SECONDS = 2.0

Phase = Literal["collecting", "practising", "taught"]
Outcome = Literal["right", "wrong", "unsure"]
Verdict = Trouble | Literal["learned", "unfinished"]


@dataclass(frozen=True)
class Taught:
    sample: Sample
    name: int
    """Which of the two things the visitor said it was."""
    light: Light


class Lesson:
    def __init__(self, spec: Spec, things: tuple[Thing, Thing], seed: int, chance: RandomState) -> None:
        self.things, self.chance = things, chance
        self.machine = Machine(paced(spec, mode="forced"), [thing.label for thing in things], seed)
        self.cards: list[Taught] = []
        self.phase: Phase = "collecting"
        self.lens: Lens = "zoomed"
        self.shown: Sample | None = None
        self.pose = UPRIGHT
        self.practised = 0

    @property
    def wanted(self) -> int:
        """The thing to ask for next: the one that has fewer cards."""
        return int(self._names.count(0) > self._names.count(1))

    def emblem(self, name: int) -> Sample | None:
        """What a thing looks like. For a doodle, that is the first card given its name."""
        return self.things[name].emblem or next((card.sample for card in self.cards if card.name == name), None)

    def ready_made(self, name: int) -> Sample:
        """A fresh card of a thing. Once a doodle has been drawn, that is a loose copy of it."""
        thing, emblem = self.things[name], self.emblem(name)
        if thing.emblem is None and isinstance(emblem, Drawing):
            return redrawn(emblem, self.chance)
        return thing.ready_made(self.chance)

    def advance(self, seconds: float) -> None:
        self.machine.advance(seconds * (PRACTICE_SPEED if self.phase == "practising" else 1))

    def show(self, sample: Sample | None, pose: Pose = UPRIGHT) -> None:
        """Put a card before the camera, or take it away."""
        self.shown, self.pose = sample, pose
        self.machine.show_light(sample.light(self.lens, pose) if sample else np.zeros_like(self.machine.light))

    def guess(self) -> int:
        """What the machine says once everything has come to rest: a name, or `NO_ANSWER`."""
        self.machine.settle()
        return self.machine.answer

    def tell(self, name: int) -> Outcome:
        """Say what the card before the camera is. The motors start unless the machine had it right."""
        assert self.shown is not None
        guess = self.guess()
        if self.phase == "collecting":
            self.cards.append(Taught(self.shown, name, self.machine.light))
        if guess == name:
            return "right"
        self.machine.teach(self.things[name].label)
        return "unsure" if guess == NO_ANSWER else "wrong"

    def practise(self) -> None:
        """Go over the cards again, a little crooked, for a bounded time. The phase is then "taught"."""
        self.phase = "practising"
        self.lens = choose_lens([card.sample for card in self.cards], self._lights, self._names)
        self.show(None)
        if self.lens != "zoomed":
            self.cards = [replace(card, light=card.sample.light(self.lens)) for card in self.cards]
            self.machine.zero()
        self.machine.perform(self._practice())

    def marks(self) -> list[bool]:
        """Whether the machine now gives each card the name that it was told."""
        return [bool(right) for right in self.machine.answers(self._lights) == self._names]

    def verdict(self) -> Verdict:
        return find_trouble(self._lights, self._names) or ("learned" if all(self.marks()) else "unfinished")

    @property
    def _lights(self) -> list[Light]:
        return [card.light for card in self.cards]

    @property
    def _names(self) -> list[int]:
        return [card.name for card in self.cards]

    def _practice(self) -> Steps:
        yield _READING_SECONDS * PRACTICE_SPEED * (1 if self.lens == "zoomed" else 2)
        piles = [pile for name in (0, 1) if (pile := [card for card in self.cards if card.name == name])]
        for number in range(PRACTICE_CARDS):
            pile = piles[number % len(piles)]
            x, y, turn = self.chance.uniform(-1, 1, 3)
            yield from self._drill(pile[-1 - number // len(piles) % len(pile)], Pose(x, y, 12 * turn))
        for _ in range(MOST_CORRECTIONS):
            if wrong := [card for card, right in zip(self.cards, self.marks(), strict=True) if not right]:
                yield from self._drill(wrong[self.chance.randint(len(wrong))], UPRIGHT)
        self.show(None)
        self.phase = "taught"

    def _drill(self, card: Taught, pose: Pose) -> Steps:
        self.show(card.sample, pose)
        self.practised += 1
        yield LOOK_SECONDS
        self.machine.teach(self.things[card.name].label)
        yield TURN_SECONDS


def ready_taught(spec: Spec, seed: int, chance: RandomState) -> Lesson:
    """X against O from ready-made cards, for a visitor who has taught nothing."""
    lesson = Lesson(spec, X_AND_O, seed, chance)
    for _ in range(CARDS):
        sample = lesson.ready_made(lesson.wanted)
        lesson.cards.append(Taught(sample, lesson.wanted, sample.light()))
    deck = Deck(tuple(lesson.machine.labels), np.array(lesson._lights), np.array(lesson._names))
    Operator(lesson.machine, deck, shuffles=False).run(CARDS)
    lesson.shown = sample
    lesson.phase = "taught"
    return lesson
