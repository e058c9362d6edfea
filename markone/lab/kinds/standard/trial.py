"""A trial: machines of one spec are taught one deck, and scored as they learn."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from markone.cards.deck import Deck
from markone.core.arrays import Floats, Ints
from markone.core.cabinet import FAULTS, Fault
from markone.errors import InputError, error_context
from markone.lab.kinds.standard.sections import MAX_LESSONS, DamagePlan, Procedure
from markone.lab.kinds.standard.stimuli import Cards, FreshCards
from markone.lab.scoring import accuracy, best_assignment, confusion, renamed
from markone.machine.assembly import code_for
from markone.machine.ensemble import Ensemble, TrainingLog
from markone.spec.loading import Spec
from markone.spec.options import Engine
from markone.spec.units import US_PER_SECOND

_MAX_VALUES_KEPT = 1 << 16
_MAX_MACHINES_KEPT = 100
_MAX_BYTES_UNHASHED = 1 << 25


@dataclass(frozen=True)
class Trial:
    """One variant of a scenario, at one value of the varied setting, with its cards made."""

    spec: Spec
    cards: Cards
    test_cards: FreshCards | None
    deck: Deck
    """The cards that are taught, made from `cards`."""
    test: Deck
    """The cards that are scored, made from `test_cards`; `deck` itself if that is None."""
    procedure: Procedure
    damage: DamagePlan | None
    engine: Engine

    def __post_init__(self) -> None:
        code_for(self.spec, len(self.deck.labels))
        check_lessons(self.procedure, self.damage, len(self.deck))
        with error_context("damage"):
            if self.faults:
                self.spec.with_settings({f"faults.{kind}": getattr(self.damage, kind) for kind in FAULTS})

    @property
    def lessons(self) -> int:
        """The number of lessons before any damage."""
        return self.lessons_in(self.procedure.length)

    @property
    def all_lessons(self) -> int:
        """The number of lessons, with those after the damage."""
        return self.lessons + (self.damage.passes * len(self.deck) if self.damage else 0)

    @property
    def faults(self) -> dict[Fault, int]:
        """How many parts get each fault when training is over."""
        return {kind: count for kind in FAULTS if self.damage and (count := getattr(self.damage, kind))}

    @cached_property
    def repeated_cards(self) -> int:
        """How many of the scored cards are also among those taught, cell for cell."""
        if self.test is self.deck:
            return len(self.test)
        taught = {card.tobytes() for card in self.deck.light}
        return sum(card.tobytes() in taught for card in self.test.light)

    @property
    def is_split(self) -> bool:
        """Whether the scenario asks for test pictures other than the lessons': held out, or from another folder."""
        test = self.test_cards
        return bool(test and (test.held_out or test.folder not in (None, self.cards.folder)))

    @property
    def is_tested(self) -> bool:
        """Whether any scored card is new to the machines. If none is, the score must not be called a test."""
        return self.repeated_cards < len(self.test)

    @property
    def chance(self) -> float:
        """The score of always answering the commonest label."""
        return float(np.bincount(self.test.answers).max() / len(self.test))

    def lessons_in(self, length: int) -> int:
        """Return the number of lessons in so much of the procedure, counted in its own unit."""
        return length if self.procedure.lessons else length * len(self.deck)


@dataclass(frozen=True)
class Scores:
    """What each machine did. Every array has a row for each machine."""

    tests: Floats
    """[machines, scorings]: the share of the scored cards answered rightly."""
    accuracy: Floats
    """The same at the very end, after any damage."""
    training_accuracy: Floats
    at_stops: Floats
    minutes: Floats
    passes_to_criterion: Floats
    """The passes before the first scoring with no error; NaN for a machine that had none."""
    digests: NDArray[np.uint8]
    """[machines, 32]: SHA-256 of every answer given and the final values."""


@dataclass(frozen=True)
class TrialResult:
    """A trial that has been run."""

    trial: Trial
    tests: Sequence[int]
    """After how many passes or lessons each scoring came."""
    scores: Scores
    first_values: Floats
    """[machines, A-units]: the final values of the first few machines, in volts."""
    confusion: Ints
    """[labels, labels + 1]: the answers at the very end, as `scoring.confusion` counts them."""


def check_lessons(procedure: Procedure, damage: DamagePlan | None, cards: int) -> None:
    """Raise `InputError` if a machine would get too many lessons from a deck of so many cards."""
    lessons = (procedure.lessons or procedure.passes * cards) + (damage.passes * cards if damage else 0)
    if lessons > MAX_LESSONS:
        raise InputError(f"{lessons:,} lessons (passes times cards) are more than the limit of {MAX_LESSONS:,}")


def run_trial(
    trial: Trial, seed: int, machines: int, tests: Sequence[int], advance: Callable[[int], None] = lambda lessons: None
) -> TrialResult:
    """Teach and score the machines.

    Args:
        trial: What to do.
        seed: The seed of the first machine.
        machines: How many.
        tests: After how many passes or lessons to score them. They ascend, and end with the procedure's length.
        advance: Called with the number of lessons just given, summed over machines.
    """
    work = {"cards": len(trial.deck) + len(trial.test), "lessons": trial.all_lessons}
    most_kept = np.clip(_MAX_VALUES_KEPT // trial.spec.association.units, 1, _MAX_MACHINES_KEPT)
    batches, confusions = [], []
    kept: list[Floats] = []
    for batch in Ensemble.batches(trial.spec, trial.deck.labels, machines, seed, engine=trial.engine, **work):
        scores, confused = _run_batch(trial, batch, tests, advance)
        batches.append(scores)
        confusions.append(confused)
        kept += list(batch.values[: most_kept - len(kept)].copy())
    joined = (np.concatenate([getattr(scores, column.name) for scores in batches]) for column in fields(Scores))
    return TrialResult(trial, tests, Scores(*joined), np.stack(kept), np.sum(confusions, axis=0))


class _Digests:
    """A SHA-256 for each machine. Rows are gathered first, since one update of many costs less than many of one."""

    def __init__(self, machines: int) -> None:
        self._hashes = [hashlib.sha256() for _ in range(machines)]
        self._waiting: list[NDArray[np.uint8]] = []

    def add(self, rows: Ints | Floats, dtype: str = "<i4") -> None:
        self._waiting.append(np.ascontiguousarray(rows, dtype).view(np.uint8))
        if sum(part.size for part in self._waiting) > _MAX_BYTES_UNHASHED:
            self._update()

    def finish(self) -> NDArray[np.uint8]:
        self._update()
        return np.frombuffer(b"".join(each.digest() for each in self._hashes), np.uint8).reshape(-1, 32)

    def _update(self) -> None:
        if self._waiting:
            for each, row in zip(self._hashes, np.hstack(self._waiting), strict=True):
                each.update(row.data)
            self._waiting.clear()


def _run_batch(
    trial: Trial, batch: Ensemble, tests: Sequence[int], advance: Callable[[int], None]
) -> tuple[Scores, Ints]:
    logs: list[TrainingLog] = []
    digests, labels, taught = _Digests(len(batch)), len(trial.deck.labels), 0
    answered = np.empty((0, 0), np.int64)

    def score(given: Ints, wanted: Ints) -> Floats:
        return accuracy(given, wanted, len(trial.deck.labels), free=trial.spec.training.mode == "spontaneous")

    def score_after(lessons: int, *, settle: bool) -> Floats:
        nonlocal taught, answered
        logs.append(batch.train(trial.deck, lessons=lessons - taught))
        advance(logs[-1].given.size)
        taught = lessons
        if settle:
            batch.settle()
        given = answered = batch.answers(trial.test, trial=taught)
        digests.add(given)
        return score(given, trial.test.answers)

    shares = [score_after(trial.lessons_in(length), settle=length == tests[-1]) for length in tests]
    final = shares[-1]
    if trial.damage:
        for kind, count in trial.faults.items():
            batch.strike(kind, count)
        final = score_after(trial.all_lessons, settle=True)

    given = np.hstack([log.given for log in logs])
    digests.add(given)
    digests.add(trial.spec.volts(batch.positions), "<f8")  # Not `values`, which trims rounding at a stop.
    if trial.spec.training.mode == "spontaneous":
        answered = np.stack([renamed(row, best_assignment(row, trial.test.answers, labels)) for row in answered])
    met, passes = np.stack(shares, axis=1) == 1, np.array([trial.lessons_in(each) for each in tests]) / len(trial.deck)
    scores = Scores(
        tests=np.stack(shares, axis=1),
        accuracy=final,
        training_accuracy=score(given, np.hstack([log.wanted for log in logs])),
        at_stops=(np.abs(batch.positions) >= batch.cabinet.shafts.stop_ticks).mean(axis=1),
        minutes=batch.time_us / (60 * US_PER_SECOND),
        passes_to_criterion=np.where(met.any(axis=1), passes[met.argmax(axis=1)], np.nan),
        digests=digests.finish(),
    )
    return scores, confusion(answered, trial.test.answers, labels)
