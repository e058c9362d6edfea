"""A trial: machines of one spec are taught one deck and tested, a batch at a time."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from markone.cards.deck import Deck
from markone.core.arrays import Bools, Floats, Ints, Seeds
from markone.core.cabinet import FAULTS
from markone.core.ensemble import ArrayBatch, Tray
from markone.core.streams import member_seeds
from markone.errors import InputError
from markone.lab.kinds.standard.sections import MAX_LESSONS, Cards, DamagePlan, FreshCards, Procedure
from markone.lab.scenario import error_context
from markone.lab.scoring import accuracy
from markone.machine.assembly import choose_parts, code_for
from markone.machine.engines import Batch, Engine, make_batch
from markone.machine.operator import card_order
from markone.spec.loading import Spec
from markone.spec.units import US_PER_SECOND

_BATCH_BYTES = 200_000_000
_VALUES_KEPT = 1 << 16
_MACHINES_KEPT = 100
_MOST_IN_A_BATCH = {"ensemble": 250, "events": 5}


@dataclass(frozen=True)
class Trial:
    spec: Spec
    cards: Cards
    test_cards: FreshCards | None
    """What the two decks were made from."""
    deck: Deck
    test: Deck
    procedure: Procedure
    damage: DamagePlan | None
    engine: Engine

    def __post_init__(self) -> None:
        code_for(self.spec, len(self.deck.labels))
        check_lessons(self.procedure, self.damage, len(self.deck))
        if self.damage:
            with error_context("damage"):
                self.spec.with_settings({f"faults.{kind}": getattr(self.damage, kind) for kind in FAULTS})

    @property
    def lessons(self) -> int:
        """Before any damage."""
        return self.lessons_in(self.procedure.length)

    @property
    def all_lessons(self) -> int:
        return self.lessons + (self.damage.passes * len(self.deck) if self.damage else 0)

    def lessons_in(self, length: int) -> int:
        """The lessons in so much of the procedure, counted in its own unit."""
        return length if self.procedure.lessons else length * len(self.deck)

    def order(self, seeds: Seeds, first: int, last: int) -> Iterator[Ints]:
        """The cards of lessons `first` up to `last`, as [machines, lessons] for each pass that they touch."""
        cards = len(self.deck)
        for number in range(first // cards, -(-last // cards) if last > first else 0):
            yield card_order(seeds, number, cards)[:, max(first - number * cards, 0) : last - number * cards]


@dataclass(frozen=True)
class Scores:
    """Each array has a row for each machine."""

    tests: Floats
    """[machines, tests]: the share of the test cards answered rightly."""
    accuracy: Floats
    """At the very end, after any damage."""
    training_accuracy: Floats
    at_stops: Floats
    minutes: Floats
    digests: NDArray[np.uint8]
    """[machines, 32]: SHA-256 of every answer given and the final values."""


@dataclass(frozen=True)
class TrialResult:
    trial: Trial
    tests: Sequence[int]
    """After how many passes or lessons each test came."""
    scores: Scores
    first_values: Floats
    """[machines, A-units]: the final values of the first few machines, in volts."""


def check_lessons(procedure: Procedure, damage: DamagePlan | None, cards: int) -> None:
    lessons = (procedure.lessons or procedure.passes * cards) + (damage.passes * cards if damage else 0)
    if lessons > MAX_LESSONS:
        raise InputError(f"{lessons:,} lessons (passes times cards) are more than the limit of {MAX_LESSONS:,}")


def run_trial(
    trial: Trial, seed: int, machines: int, tests: Sequence[int], advance: Callable[[int], None] = lambda lessons: None
) -> TrialResult:
    """`tests` ascend, and end with the procedure's length. `advance` is told of each lot of lessons given."""
    size, batches = batch_size(trial), []
    kept: list[Floats] = []
    for first in range(0, machines, size):
        scores, values = _run_batch(trial, member_seeds(seed, first, min(size, machines - first)), tests, advance)
        batches.append(scores)
        kept += list(values[: np.clip(_VALUES_KEPT // values.shape[1], 1, _MACHINES_KEPT) - len(kept)].copy())
    joined = (np.concatenate([getattr(scores, column.name) for scores in batches]) for column in fields(Scores))
    return TrialResult(trial, tests, Scores(*joined), np.stack(kept))


def batch_size(trial: Trial) -> int:
    """As many machines as fit in a fixed amount of memory."""
    spec, cards = trial.spec, len(trial.deck) + len(trial.test)
    parts = 24 * spec.wires + 128 * spec.association.units + 32 * spec.cells
    each = parts + cards * (2 * spec.association.units + 32) + len(trial.deck) * spec.cells + 32 * trial.all_lessons
    return max(1, min(_BATCH_BYTES // each, _MOST_IN_A_BATCH[trial.engine]))


def _run_batch(
    trial: Trial, seeds: Seeds, tests: Sequence[int], advance: Callable[[int], None]
) -> tuple[Scores, Floats]:
    course = _Course(trial, seeds, advance)
    shares = []
    for length in tests:
        course.teach_until(trial.lessons_in(length))
        if length == tests[-1]:
            course.batch.settle()
        shares.append(course.examine())
    final = shares[-1]
    if trial.damage:
        course.strike(trial.damage)
        course.teach_until(trial.all_lessons)
        course.batch.settle()
        final = course.examine()
    positions, given = course.batch.positions, np.hstack(course.given)
    values = trial.spec.volts(positions)
    course.note(given)
    course.note(values, "<f8")
    scores = Scores(
        tests=np.stack(shares, axis=1),
        accuracy=final,
        training_accuracy=course.score(given, np.hstack(course.wanted)),
        at_stops=(np.abs(positions) >= course.batch.cabinet.shafts.stop_ticks).mean(axis=1),
        minutes=course.batch.time_us / (60 * US_PER_SECOND),
        digests=np.array([np.frombuffer(digest.digest(), np.uint8) for digest in course.digests]),
    )
    return scores, values


class _Course:
    """One batch of machines on its way through a trial."""

    def __init__(self, trial: Trial, seeds: Seeds, advance: Callable[[int], None]) -> None:
        deck = trial.deck
        self.batch: Batch = make_batch(trial.spec, len(deck.labels), seeds, trial.engine)
        self.given: list[Ints] = []
        self.wanted: list[Ints] = []
        self.digests = [hashlib.sha256() for _ in seeds]
        self._trial, self._seeds, self._advance = trial, seeds, advance
        self._taught = 0
        self._tray = Tray(deck.light[None], deck.answers[None])
        self._test = self._tray if trial.test is deck else Tray(trial.test.light[None], trial.test.answers[None])
        self._test_activity: Bools | None = None

    def teach_until(self, lessons: int) -> None:
        deck = self._trial.deck
        for order in self._trial.order(self._seeds, self._taught, lessons):
            if self._trial.all_lessons < len(deck):
                # Most of the deck is never shown, so each machine is handed its own few cards.
                in_turn = np.broadcast_to(np.arange(order.shape[1]), order.shape)
                self.given.append(self.batch.train(Tray(deck.light[order], deck.answers[order]), in_turn))
            else:
                self.given.append(self.batch.train(self._tray, order))
            self.wanted.append(deck.answers[order])
            self._advance(order.size)
        self._taught = lessons

    def examine(self) -> Floats:
        batch, test = self.batch, self._test
        if (active := self._kept_activity()) is None:
            given = batch.probe(test, self._taught)
        else:
            given = batch.cabinet.probe(test.light, _narrowed(batch.positions), self._taught, active)
        self.note(given)
        return self.score(given, test.answers)

    def strike(self, damage: DamagePlan) -> None:
        for kind in FAULTS:
            if count := getattr(damage, kind):
                self.batch.strike(kind, choose_parts(self.batch.cabinet, kind, count))
        self._test_activity = None

    def score(self, given: Ints, answers: Ints) -> Floats:
        return accuracy(given, answers, len(self._trial.deck.labels), self._trial.spec.training.mode == "spontaneous")

    def note(self, rows: Ints | Floats, dtype: str = "<i4") -> None:
        for digest, row in zip(self.digests, rows.astype(dtype), strict=True):
            digest.update(row.tobytes())

    def _kept_activity(self) -> Bools | None:
        """The A-units that each fresh test card fires, where that is the same at every test."""
        cabinet, light = self.batch.cabinet, self._test.light
        steady = isinstance(self.batch, ArrayBatch) and not cabinet.retina.noisy
        fits = light.shape[1] * cabinet.relays.dead.size <= _BATCH_BYTES
        if self._test_activity is None and steady and fits and self._test is not self._tray:
            pieces = np.split(light, range(32, light.shape[1], 32), axis=1)
            self._test_activity = np.hstack([cabinet.activity(piece, np.arange(piece.shape[1])) for piece in pieces])
        return self._test_activity


def _narrowed(positions: Ints) -> Ints:
    """In half the width, which adds up faster, where no sum could overflow."""
    return positions.astype(np.int32) if np.abs(positions).sum(axis=1).max() < 2**30 else positions
