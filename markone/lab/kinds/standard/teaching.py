"""Running a trial: its machines go through its phases, and are scored as they learn."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markone.cards.deck import Deck, joined
from markone.core.arrays import Bools, Floats, Ints, Seeds
from markone.core.streams import member_seeds
from markone.lab.conditions import Conditions
from markone.lab.kinds.standard.trial import Trial, TrialPhase
from markone.lab.scoring import accuracy, best_assignment, confusion, renamed
from markone.machine.assembly import choose_parts
from markone.machine.ensemble import Ensemble
from markone.machine.operator import lesson_cards
from markone.machine.state import MachineState, OperatorProgress, OperatorState
from markone.spec.units import US_PER_SECOND

_MAX_VALUES_KEPT = 1 << 16
_MAX_MACHINES_KEPT = 100
_MAX_BYTES_UNHASHED = 1 << 25
_ROUNDING = 1e-9
_EVENT_LESSON_SECONDS, _NOISY_LESSON_SECONDS = 50e-6, 3e-6


@dataclass(frozen=True)
class Scores:
    """What each machine did. Every array has a row for each machine."""

    shares: Floats
    """[machines, decks, scorings]: the share answered rightly, of the scored cards and then of each named test."""
    lessons: Ints
    """[machines, phases]: the lessons that were given."""
    met: Bools
    """[machines, phases]: whether the phase's criterion was met."""
    training_accuracy: Floats
    at_stops: Floats
    minutes: Floats
    digests: NDArray[np.uint8]
    """[machines, 32]: SHA-256 of every answer given and the final values."""


@dataclass(frozen=True)
class Scoring:
    """One occasion on which all the machines are scored."""

    phase: int
    lessons: int
    """Since the phase began."""
    after: int
    """Passes or lessons since the trial began. A machine that has stopped at a criterion counts as waiting."""


@dataclass(frozen=True)
class TrialResult:
    """A trial that has been run. `on` and `through` give it for another test, or up to the end of a phase."""

    trial: Trial
    scorings: Sequence[Scoring]
    scores: Scores
    first_values: Floats
    """[machines, A-units]: the final values of the first few machines, in volts."""
    confusions: Ints
    """[decks, labels, labels + 1]: the answers at the very end, as `scoring.confusion` counts them."""
    test: str = ""
    """The named test that is meant; empty for the scored cards."""
    phase: int | None = None
    """The phase whose end is meant; None for the end of the trial."""

    def on(self, test: str) -> "TrialResult":
        """Return the results on a named test."""
        return replace(self, trial=self.trial.on(test), test=test)

    def through(self, phase: str) -> "TrialResult":
        """Return the results as they stood at the end of the phase of this name."""
        number = [each.name for each in self.trial.phases].index(phase)
        return replace(self, phase=number, scorings=[each for each in self.scorings if each.phase <= number])

    @property
    def tests(self) -> list[int]:
        """After how many passes or lessons each scoring of the curves came. A number stands twice at damage."""
        return [each.after for each in self.scorings if self.trial.phases[each.phase].followed]

    @property
    def shares(self) -> Floats:
        """[machines, scorings]: the share of the cards answered rightly."""
        return self.scores.shares[:, self._deck, : len(self.scorings)]

    @property
    def confusion(self) -> Ints:
        """[labels, labels + 1]"""
        return np.asarray(self.confusions[self._deck])

    @property
    def passes_to_criterion(self) -> Floats:
        """[machines]: the passes of a phase up to its `until`, or else up to the first scoring with no error.

        The phase is the one meant, or else the last that has an `until`; with neither, passes count from the start.
        A machine that never got there has NaN.
        """
        phases = self.trial.phases
        stopping = [number for number, each in enumerate(phases) if each.procedure.until and not self.test]
        number = stopping[-1] if stopping and self.phase is None else self.phase
        if number is not None and number in stopping:
            return np.where(
                self.scores.met[:, number], self.scores.lessons[:, number] / len(phases[number].deck), np.nan
            )
        sizes, given = np.array([len(each.deck) for each in phases]), self.scores.lessons
        before = np.cumsum(given / sizes, axis=1) - given / sizes
        of, lessons = np.array([(each.phase, each.lessons) for each in self.scorings]).T
        passes = before[:, of] + np.minimum(lessons, given[:, of]) / sizes[of]
        counts = np.array([phases[each].followed for each in of])
        if number is not None:
            passes, counts = passes - before[:, [number]], of == number
            if not phases[number].faults and number:  # The phase began as the one before it ended.
                counts[np.flatnonzero(counts)[0] - 1] = True
        clean = (self.shares == 1) & counts
        return np.where(clean.any(axis=1), passes[np.arange(len(clean)), clean.argmax(axis=1)].round(9), np.nan)

    @property
    def _deck(self) -> int:
        return ["", *self.trial.named_tests].index(self.test)


def run_trials(trials: Sequence[tuple[Trial, Collection[int]]], conditions: Conditions) -> list[TrialResult]:
    """Teach and score the machines of each trial.

    Args:
        trials: Each with the passes or lessons after which to score it, besides after damage and each phase.
        conditions: They give the seed and the number of machines.
    """
    plans = [
        (trial, _scorings(trial, tests), trial.batch_seeds(conditions.seed, conditions.machines))
        for trial, tests in trials
    ]
    jobs = [
        partial(_run_batch, trial, scorings, seeds, number * len(batches[0]))
        for trial, scorings, batches in plans
        for number, seeds in enumerate(batches)
    ]
    quickest = min((_least_seconds(trial, len(batches[0])) for trial, _, batches in plans), default=0)
    finished, results = iter(conditions.run_jobs(jobs, quickest)), []
    for trial, scorings, batches in plans:
        scores, values, confusions = zip(*islice(finished, len(batches)), strict=True)
        columns = (np.concatenate([getattr(each, column.name) for each in scores]) for column in fields(Scores))
        results.append(TrialResult(trial, scorings, Scores(*columns), np.vstack(values), np.sum(confusions, axis=0)))
    return results


def _run_batch(
    trial: Trial, scorings: Sequence[Scoring], seeds: Seeds, first: int, conditions: Conditions
) -> tuple[Scores, Floats, Ints]:
    """A trial's machines from number `first`: their scores, the values that a report shows, and their confusions."""
    batch = _Batch(trial, trial.ensemble(seeds), scorings, conditions.progress_counter(len(seeds) * trial.lessons))
    most_kept = np.clip(_MAX_VALUES_KEPT // trial.spec.association.units, 1, _MAX_MACHINES_KEPT)
    values = np.empty((0, trial.spec.association.units))
    if first < most_kept:
        values = batch.by_machine(lambda group: group.ensemble.values)[: most_kept - first].copy()
    return batch.scores(), values, batch.confusions()


def _least_seconds(trial: Trial, machines: int) -> float:
    """A low guess at a batch's time, by which other cores are started before any batch has been timed."""
    noisy = trial.spec.photocell.noise or trial.spec.camera.placement_error_cells
    seconds = _EVENT_LESSON_SECONDS if trial.engine == "events" else _NOISY_LESSON_SECONDS if noisy else 0
    return trial.lessons * machines * seconds


def first_machine(trial: Trial, seed: int) -> tuple[MachineState, OperatorState]:
    """Return machine 0 before its first lesson, and an operator who will do to it all that the trial does."""
    counts, state = [phase.lessons for phase in trial.phases], trial.first_state(seed)
    if any(phase.procedure.until for phase in trial.phases):
        counts = _alone(trial, seed).lessons[0].tolist()
    decks = []
    shown: dict[int, int] = {}
    breaks: dict[int, dict[Any, int]] = {}
    for phase, count in zip(trial.phases, counts, strict=True):
        if (done := sum(shown.values())) or phase.faults:
            breaks.setdefault(done, {}).update(phase.faults)
        first = shown.get(id(phase.deck), 0)
        decks.append(lesson_cards(phase.deck, seed, first, count, shuffles=phase.procedure.order == "drawn"))
        shown[id(phase.deck)] = first + count
    cabinet = state.cabinet
    for kind, count in breaks.pop(0, {}).items():
        cabinet = cabinet.with_faulty(kind, cabinet.faulty(kind) | choose_parts(cabinet, kind, count))
    return replace(state, cabinet=cabinet), OperatorState(joined(decks), False, OperatorProgress(), breaks)


def last_state(trial: Trial, seed: int) -> MachineState:
    """Return machine 0 as the trial leaves it."""
    return _alone(trial, seed).groups[0].ensemble.machine(0).state


def _alone(trial: Trial, seed: int) -> "_Batch":
    return _Batch(trial, trial.ensemble(member_seeds(seed, 0, 1)), _scorings(trial, ()), lambda lessons: None)


def _scorings(trial: Trial, tests: Collection[int]) -> list[Scoring]:
    scorings = []
    for number, phase in enumerate(trial.phases):
        start, end = trial.starts[number : number + 2]
        wanted = {*tests} if phase.followed else set()
        if phase.procedure.until:
            wanted |= {start + trial.counted(phase, at) for at in phase.procedure.tests}
        if number:  # It starts as the phase before it ended, unless there is damage.
            wanted.discard(start)
        if phase.faults and phase.followed:
            wanted.add(start)
        size = len(phase.deck) if trial.unit == "passes" else 1
        scorings += [Scoring(number, (at - start) * size, at) for at in sorted(wanted | {end}) if start <= at <= end]
    return scorings


@dataclass
class _Group:
    """Machines that have had the same number of lessons in every phase. A criterion splits a group."""

    ensemble: Ensemble
    rows: Ints
    """Their places in the batch."""
    hashes: list[Any]
    given: list[Ints]
    wanted: list[Ints]
    answers: list[Ints] = field(default_factory=list)
    """To each deck, at the last scoring."""
    taught: int = 0
    unhashed: list[NDArray[np.uint8]] = field(default_factory=list)

    def teach(self, phase: TrialPhase, lessons: int) -> None:
        log = self.ensemble.train(phase.deck, lessons=lessons, shuffles=phase.procedure.order == "drawn")
        self.given.append(log.given.astype(np.int32))
        self.wanted.append(log.wanted.astype(np.int32))
        self.taught += lessons

    def take(self, chosen: Bools) -> "_Group":
        if chosen.all():
            return self
        self.update_hashes()
        places = np.flatnonzero(chosen)
        given, wanted = ([np.hstack(logs)[places]] for logs in (self.given, self.wanted))
        hashes, answers = [self.hashes[place] for place in places], [each[places] for each in self.answers]
        return _Group(self.ensemble.take(places), self.rows[places], hashes, given, wanted, answers, self.taught)

    def add_to_hashes(self, rows: Ints | Floats, dtype: str = "<i4") -> None:
        """Rows are gathered first, since one update with many costs less than many with one."""
        self.unhashed.append(np.ascontiguousarray(rows, dtype).view(np.uint8))
        if sum(part.size for part in self.unhashed) > _MAX_BYTES_UNHASHED:
            self.update_hashes()

    def update_hashes(self) -> None:
        if self.unhashed:
            for each, row in zip(self.hashes, np.hstack(self.unhashed), strict=True):
                each.update(row.data)
            self.unhashed.clear()


class _Batch:
    """One ensemble, taken through the whole trial as it is made."""

    def __init__(
        self, trial: Trial, ensemble: Ensemble, scorings: Sequence[Scoring], advance: Callable[[int], None]
    ) -> None:
        self._trial, self._scorings, self._advance, machines = trial, scorings, advance, len(ensemble)
        self._decks = [trial.test, *(deck for _, deck in trial.named_tests.values())]
        # Asking about the lessons' own cards adds no card to the run, so it leaves the checksum as it is.
        self._hashed = [True, *(not cards.taught for cards, _ in trial.named_tests.values())]
        self._free, self._labels = trial.spec.training.mode == "spontaneous", len(trial.deck.labels)
        self._shares = np.empty((machines, len(self._decks), len(scorings)))
        self._met = np.zeros((machines, len(trial.phases)), bool)
        self.lessons = np.tile([phase.lessons for phase in trial.phases], (machines, 1))
        self.groups = [_Group(ensemble, np.arange(machines), [hashlib.sha256() for _ in range(machines)], [], [])]
        for number in range(len(trial.phases)):
            self.groups = [part for group in self.groups for part in self._run_phase(number, group)]

    def _run_phase(self, number: int, group: _Group) -> Iterator[_Group]:
        """Yield the parts of the group as they finish."""
        phase, first = self._trial.phases[number], group.taught
        columns = {each.lessons: column for column, each in enumerate(self._scorings) if each.phase == number}
        checks = {phase.lessons_in(at) for at in phase.procedure.tests} if phase.procedure.until else set()
        for kind, count in phase.faults.items():
            group.ensemble.strike(kind, count)
        column = min(columns.values()) - 1
        for lessons in sorted({*columns, *checks}):
            self._advance(len(group.rows) * (first + lessons - group.taught))
            group.teach(phase, first + lessons - group.taught)
            if lessons == phase.lessons:
                group.ensemble.settle()
            if lessons in columns:
                self._score(group, column := columns[lessons])
            if lessons in checks and (met := self._meets(group, phase)).any():
                stopped = group.take(met)
                stopped.ensemble.settle()
                self._met[stopped.rows, number], self.lessons[stopped.rows, number] = True, lessons
                self._shares[stopped.rows, :, column + 1 :] = self._shares[stopped.rows, :, column : column + 1]
                self._advance(len(stopped.rows) * (phase.lessons - lessons))
                yield stopped
                if met.all():
                    return
                group = group.take(~met)
        yield group

    def _score(self, group: _Group, column: int) -> None:
        group.answers = [group.ensemble.answers(deck, trial=group.taught) for deck in self._decks]
        for place, (deck, given) in enumerate(zip(self._decks, group.answers, strict=True)):
            if self._hashed[place]:
                group.add_to_hashes(given)
            self._shares[group.rows, place, column] = accuracy(given, deck.answers, self._labels, self._free)

    def _meets(self, group: _Group, phase: TrialPhase) -> Bools:
        name = phase.procedure.until_on
        deck = self._trial.named_tests[name][1] if name else phase.deck
        given = group.ensemble.answers(deck, trial=group.taught)
        return accuracy(given, deck.answers, self._labels, self._free) >= phase.procedure.until - _ROUNDING

    def by_machine(self, of_group: Callable[[_Group], NDArray[Any]]) -> NDArray[Any]:
        """Gather what `of_group` gives for each group, in the order of the machines."""
        order = np.argsort(np.concatenate([group.rows for group in self.groups]))
        return np.concatenate([of_group(group) for group in self.groups])[order]

    def scores(self) -> Scores:
        start_us = self._trial.start.time_us if self._trial.start else 0
        return Scores(
            self._shares,
            self.lessons,
            self._met,
            training_accuracy=self.by_machine(self._training_accuracy),
            at_stops=self.by_machine(lambda group: _share_at_stops(group.ensemble)),
            minutes=self.by_machine(lambda group: (group.ensemble.time_us - start_us) / (60 * US_PER_SECOND)),
            digests=self.by_machine(self._digests),
        )

    def confusions(self) -> Ints:
        def counted(deck: Deck, given: Ints) -> Ints:
            if self._free:
                given = np.stack([renamed(row, best_assignment(row, deck.answers, self._labels)) for row in given])
            return confusion(given, deck.answers, self._labels)

        return np.asarray(np.sum([list(map(counted, self._decks, group.answers)) for group in self.groups], axis=0))

    def _training_accuracy(self, group: _Group) -> Floats:
        if not group.taught:
            return np.full(len(group.rows), np.nan)
        return accuracy(np.hstack(group.given), np.hstack(group.wanted), self._labels, self._free)

    def _digests(self, group: _Group) -> NDArray[np.uint8]:
        group.add_to_hashes(np.hstack(group.given))
        # Not `values`, which trims rounding at a stop.
        group.add_to_hashes(self._trial.spec.volts(group.ensemble.positions), "<f8")
        group.update_hashes()
        return np.frombuffer(b"".join(each.digest() for each in group.hashes), np.uint8).reshape(-1, 32)


def _share_at_stops(ensemble: Ensemble) -> Floats:
    return np.asarray((np.abs(ensemble.positions) >= ensemble.cabinet.shafts.stop_ticks).mean(axis=1))
