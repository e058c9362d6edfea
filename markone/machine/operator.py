"""The operator: a simpy process that changes cards, waits, reads the lamps and corrects the machine."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import simpy

from markone.cards.deck import Deck
from markone.core import streams
from markone.core.arrays import Ints, Seeds
from markone.core.streams import Stream
from markone.machine import arguments
from markone.machine.assembly import choose_parts
from markone.machine.clock import Rank, Steps
from markone.machine.machine import Machine
from markone.machine.state import Breaks, OperatorProgress, OperatorState, Phase
from markone.machine.storage import read_machine, write_machine
from markone.spec.units import microseconds


@dataclass(frozen=True)
class Reading:
    """What the operator notes down for one card, before correcting it."""

    lesson: int
    seconds: float
    card: int
    """Its index in the deck."""
    label: str
    response: str | None

    @property
    def right(self) -> bool:
        """Whether the machine named the card's label."""
        return self.response == self.label


class Operator:
    """Works through a deck, pass after pass, while the machine's clock runs. Rests until told to `start` or `run`.

    Args:
        machine: The machine to teach. Its spec gives the operator's pace.
        deck: The cards.
        shuffles: Whether each pass has a new order.
        progress: Where to carry on from.
        breaks: After each of these numbers of lessons the machine comes to rest. Then so many parts get each fault,
            chosen as the spec's `faults` would choose them.

    Attributes:
        listeners: Functions that are called with each `Reading`.

    Raises:
        InputError: The deck is empty, is for another retina, or has a label that the machine lacks.
    """

    def __init__(
        self,
        machine: Machine,
        deck: Deck,
        *,
        shuffles: bool = True,
        progress: OperatorProgress | None = None,
        breaks: Breaks | None = None,
    ) -> None:
        self.machine, self.deck, self.shuffles = machine, arguments.deck(deck, machine.spec, machine.labels), shuffles
        self.progress = replace(progress) if progress else OperatorProgress()
        self.breaks = breaks or {}
        self.listeners: list[Callable[[Reading], object]] = []
        self._clock, pace = machine._clock, machine.spec.operator
        self._card_change_us, self._wait_us = microseconds(pace.card_change_seconds), microseconds(pace.wait_seconds)
        self._order = -1, np.arange(len(deck))
        self._notes: list[list[Reading]] = []
        self._process = self._clock.env.process(self._work()) if self.working else None

    def __repr__(self) -> str:
        return f"<Operator: {len(self.deck):,} cards, {self.progress.lessons:,} lessons, {self.progress.phase}>"

    def _work(self) -> Steps:
        with suppress(simpy.Interrupt):
            yield from self._finish_card()
            self._do_damage()
            while self._has_work():
                yield self._spend("fetching", self._card_change_us)
                self._show()
                yield self._spend("watching", self._wait_us)
                self._teach()
                yield from self._wait_for_motors()
                self._do_damage()
            self.progress.phase = "resting"

    def _finish_card(self) -> Steps:
        """Go on with the card in hand, from wherever `progress` says that the work stands."""
        phase = self.progress.phase
        yield self._clock.until(self.progress.due_us, Rank.OPERATOR)
        if phase == "fetching":
            self._show()
            yield self._spend("watching", self._wait_us)
        if phase in ("fetching", "watching"):
            self._teach()
            yield from self._wait_for_motors()

    def _show(self) -> None:
        number, place = divmod(self.progress.lessons, len(self.deck))
        if self.shuffles and self._order[0] != number:
            self._order = number, card_order(self.machine.cabinet.seeds, number, len(self.deck))[0]
        self.progress.card = card = int(self._order[1][place])
        self.machine.show_light(self.deck.light[card], changed=True)

    def _teach(self) -> None:
        machine, progress = self.machine, self.progress
        assert progress.card is not None
        label = self.deck.labels[self.deck.answers[progress.card]]
        reading = Reading(progress.lessons, machine.time, progress.card, label, machine.response)
        machine.teach(label)
        progress.lessons += 1
        for notes in self._notes:
            notes.append(reading)
        for listener in self.listeners:
            self._clock.call_later(partial(listener, reading))

    def _wait_for_motors(self) -> Steps:
        if self.progress.lessons in self.breaks:
            yield self._spend("correcting", max(self.machine.quiet_us - self._clock.now_us, 0))
        elif (turn := self.machine.turn) and self.machine.spec.operator.waits_for_motors:
            yield self._spend("correcting", turn.end_us - self._clock.now_us)

    def _do_damage(self) -> None:
        for kind, count in self.breaks.get(self.progress.lessons, {}).items():
            cabinet = self.machine.cabinet
            if len(parts := np.flatnonzero(choose_parts(cabinet, kind, count) & ~cabinet.faulty(kind))):
                self.machine.strike(kind, parts)

    def _spend(self, phase: Phase, duration_us: int) -> simpy.Timeout:
        self.progress.phase, self.progress.due_us = phase, self._clock.now_us + duration_us
        return self._clock.until(self.progress.due_us, Rank.OPERATOR)

    def _has_work(self) -> bool:
        return self.progress.goal is None or self.progress.lessons < self.progress.goal

    @property
    def working(self) -> bool:
        """Whether a card is in hand."""
        return self.progress.phase != "resting"

    def start(self, cards: int | None = None) -> None:
        """Teach this many more cards as the clock runs, or with None go on for ever."""
        progress = self.progress
        progress.goal = None if cards is None else progress.lessons + arguments.count(cards, "the number of cards")
        if not self.working and self._has_work():
            self._do_damage()  # In case the operator stood by just before it.
            progress.phase, progress.due_us = "fetching", self._clock.now_us + self._card_change_us
            self._process = self._clock.env.process(self._work())

    def stand_by(self) -> None:
        """Leave the controls at once. A card that was not yet taught is the first when work starts again."""
        if self.working and self._process:
            self._process.interrupt()
        self.progress.phase = "resting"

    def run(self, cards: int) -> list[Reading]:
        """Teach this many cards, running the machine's clock for as long as that takes.

        Returns:
            A reading for each card.
        """
        self.start(arguments.count(cards, "the number of cards"))
        readings: list[Reading] = []
        self._notes.append(readings)
        try:
            self.machine._run_while(lambda: self.progress.phase != "resting")
        finally:
            self._notes.pop()
        return readings

    def next_cards(self, count: int) -> Deck:
        """The cards of the next `count` lessons, in order."""
        return lesson_cards(self.deck, self.machine.seed, self.progress.lessons, count, shuffles=self.shuffles)

    @property
    def state(self) -> OperatorState:
        """The deck and the place reached in it, as plain data."""
        return OperatorState(self.deck, self.shuffles, replace(self.progress), self.breaks)

    @classmethod
    def from_state(cls, machine: Machine, state: OperatorState) -> "Operator":
        """An operator who carries on from `state`, at a machine that is in the matching one."""
        return cls(machine, state.deck, shuffles=state.shuffles, progress=state.place, breaks=state.breaks)

    def save(self, path: str | Path, *, force: bool = True) -> None:
        """As `Machine.save`, but with the deck and the place reached in it, so that the panel can carry on."""
        write_machine(Path(path), self.machine.state, self.state, force=force)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_state, (self.machine, self.state)


def load_with_operator(path: Path) -> tuple[Machine, Operator | None]:
    """A stored machine, and its operator if it was stored with one."""
    state, operator = read_machine(path)
    machine = Machine.from_state(state)
    return machine, Operator.from_state(machine, operator) if operator else None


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


def lesson_cards(deck: Deck, seed: int, first: int, count: int, *, shuffles: bool = True) -> Deck:
    """The cards of `count` lessons from lesson `first`, in the order in which the machine of this seed gets them."""
    passes = lesson_order(streams.member_seeds(seed, 0, 1), len(deck), first, first + count, shuffles=shuffles)
    return deck.take(np.concatenate([np.empty(0, np.int64), *(order[0] for order in passes)]))
