"""The operator: a simpy process that changes cards, waits, reads the lamps and corrects the machine."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import simpy

from markone.cards.deck import Deck
from markone.core import streams
from markone.core.arrays import Ints, Seeds
from markone.core.streams import Stream
from markone.errors import InputError
from markone.machine.clock import Rank
from markone.machine.machine import Machine
from markone.spec.units import microseconds

Phase = Literal["resting", "fetching", "watching", "correcting"]


@dataclass(frozen=True)
class Reading:
    """What the operator notes down for one card, before correcting it."""

    lesson: int
    seconds: float
    card: int
    label: str
    response: str | None

    @property
    def right(self) -> bool:
        return self.response == self.label


@dataclass
class Progress:
    """Where the operator is: plain data, from which the process is rebuilt."""

    lessons: int = 0
    """Cards taught so far."""
    goal: int | None = 0
    """The number of lessons after which to rest; None for never."""
    phase: Phase = "resting"
    due_us: int = 0
    """When the phase ends."""
    card: int | None = None
    """The card last put up."""


def card_order(seeds: Seeds, pass_number: int, cards: int) -> Ints:
    """[machines, cards]: the shuffled order of one pass, counted from 0."""
    return streams.permutation(seeds, Stream.CARD_ORDER, pass_number, cards)


def lesson_order(seeds: Seeds, cards: int, first: int, last: int, *, shuffles: bool = True) -> Iterator[Ints]:
    """The cards of lessons `first` up to `last`, as [machines, lessons] for each pass that they touch."""
    while first < last:
        number, place = divmod(first, cards)
        order = card_order(seeds, number, cards) if shuffles else np.tile(np.arange(cards), (len(seeds), 1))
        yield order[:, place : place + last - first]
        first += cards - place


class Operator:
    """Works through a deck, pass after pass, while the machine's clock runs. Rests until told to `start`."""

    def __init__(
        self, machine: Machine, deck: Deck, *, shuffles: bool = True, progress: Progress | None = None
    ) -> None:
        if not len(deck) or not set(deck.labels) <= set(machine.labels):
            raise InputError("the operator needs at least one card, and only labels that the machine has")
        self.machine, self.deck, self.shuffles = machine, deck, shuffles
        self.progress = progress or Progress()
        self.listeners: list[Callable[[Reading], None]] = []
        self._order = -1, np.arange(len(deck))
        self._shift = 0
        if self.working:
            machine.clock.env.process(self._work(self._shift))

    @property
    def working(self) -> bool:
        return self.progress.phase != "resting"

    def start(self, cards: int | None = None) -> None:
        """Teach this many more cards, or go on for ever."""
        self.progress.goal = None if cards is None else self.progress.lessons + cards
        if not self.working:
            self._next_card()
            self.machine.clock.env.process(self._work(self._shift))

    def stand_by(self) -> None:
        """Leave the controls at once. A card that was not yet taught is the first when work starts again."""
        self.progress.phase = "resting"
        self._shift += 1

    def run(self, cards: int) -> list[Reading]:
        """Teach this many cards, running the clock for as long as that takes."""
        readings: list[Reading] = []
        self.listeners.append(readings.append)
        self.start(cards)
        while self.working:
            self.machine.clock.run_until(self.progress.due_us)
        self.listeners.pop()
        return readings

    def _work(self, shift: int) -> Generator[simpy.Event, None, None]:
        """One spell of work, which ends with a rest or when `stand_by` has moved on to another shift."""
        while shift == self._shift and self.working:
            yield self.machine.clock.alarm(self.progress.due_us, Rank.OPERATOR)
            if shift == self._shift:
                steps = {"fetching": self._show, "watching": self._correct, "correcting": self._next_card}
                steps[self.progress.phase]()

    def _next_card(self) -> None:
        if self.progress.goal is not None and self.progress.lessons >= self.progress.goal:
            self.stand_by()
        else:
            self._enter("fetching", microseconds(self.machine.spec.operator.card_change_seconds))

    def _show(self) -> None:
        pass_number, place = divmod(self.progress.lessons, len(self.deck))
        if self.shuffles and self._order[0] != pass_number:
            self._order = pass_number, card_order(self.machine.cabinet.seeds, pass_number, len(self.deck))[0]
        self.progress.card = card = int(self._order[1][place])
        self._enter("watching", microseconds(self.machine.spec.operator.wait_seconds))
        self.machine.show_light(self.deck.light[card])

    def _correct(self) -> None:
        machine, progress = self.machine, self.progress
        assert progress.card is not None
        label = self.deck.labels[self.deck.answers[progress.card]]
        reading = Reading(progress.lessons, machine.time, progress.card, label, machine.response)
        machine.teach(label)
        progress.lessons += 1
        if machine.motors.turn and machine.spec.operator.waits_for_motors:
            self._enter("correcting", machine.motors.turn.end_us - machine.clock.now_us)
        else:
            self._next_card()
        for listener in self.listeners:
            listener(reading)

    def _enter(self, phase: Phase, duration_us: int) -> None:
        self.progress.phase, self.progress.due_us = phase, self.machine.clock.now_us + duration_us
