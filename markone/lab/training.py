"""Teaching the machine a folder of images, and estimating how it will do on new ones."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from markone.cards.deck import Deck, Framing
from markone.cards.folders import FRAMINGS, Folder
from markone.cards.listing import Subset
from markone.core import streams
from markone.core.arrays import Bools, Floats, Ints
from markone.core.response import NO_ANSWER
from markone.lab.scoring import best_assignment, confusion, renamed
from markone.machine.ensemble import Ensemble
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.machine.state import MachineState, OperatorProgress
from markone.spec.loading import Spec
from markone.wording import counted, summarise

FOLDS = 5
DEFAULT_PASSES = 10

_MOST_WIRINGS = 4
_CARDS_FOR_A_STEADY_SCORE = 2000
_LEARNED = 0.9
"""With a lower share right of its own cards, the machine has not learned them."""


@dataclass(frozen=True)
class Score:
    """Answers to cards that the answering machine had not been taught."""

    counts: Ints
    """[labels, labels + 1], as `scoring.confusion` gives it."""

    @property
    def accuracy(self) -> float | None:
        """The share right; None if there were no such cards."""
        return float(self.counts.trace() / self.counts.sum()) if self.counts.any() else None

    @property
    def tested(self) -> Bools:
        """[labels]: whether any card had that label."""
        return np.asarray(self.counts.any(axis=1))

    @property
    def shares(self) -> Floats:
        """The counts as shares of each label's cards."""
        shares: Floats = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        return shares


@dataclass(frozen=True)
class CrossValidation(Score):
    taught_accuracy: float
    """The same machines' share right of the cards that they had been taught."""

    @property
    def accuracy(self) -> float | None:
        """None unless at least two labels have a second picture to hold out."""
        return super().accuracy if self.tested.sum() > 1 else None


@dataclass(frozen=True)
class TrainingResult:
    """A trained machine and its scores."""

    folder: Folder
    machine: Machine
    taught_accuracy: float
    """On the cards that it was taught, afterwards. This is no test."""
    errors_per_pass: list[int]
    cross_validations: dict[Framing, CrossValidation]
    """Of each framing that was tried, on the training cards alone."""
    tests: dict[Subset, Score]
    """On the folder's own test and validation cards, in that order."""

    @property
    def cross_validation(self) -> CrossValidation:
        """Of the machine's framing."""
        return self.cross_validations[self.machine.framing]

    @property
    def held_out_by(self) -> str:
        """Where `held_out` comes from: "test", "validation" or "cross-validation"."""
        return next(iter(self.tests), "cross-validation")

    @property
    def held_out(self) -> Score:
        """The best evidence of how the machine does on new cards."""
        return next(iter(self.tests.values()), self.cross_validation)

    @property
    def chance(self) -> float:
        """What always naming the commonest label would score, on the folder's test cards if it has any."""
        answers = self.folder.deck(subset=next(iter(self.tests), "train")).answers
        return float(np.bincount(answers).max() / len(answers))

    def caveats(self) -> list[str]:
        """What the scores leave out."""
        folder, deck, caveats = self.folder, self.folder.deck(), []
        if copies := len(deck) - len(np.unique(deck.originals())):
            caveats.append(
                f"{counted(copies, 'card is a copy', 'cards are copies')} or near copies of others. "
                "Cross-validation holds out all the copies of a picture together."
            )
        if self.held_out.accuracy is None:
            return caveats
        untested = [label for label, tested in zip(folder.labels, self.held_out.tested, strict=True) if not tested]
        if untested and self.tests:
            caveats.append(f"There are no {self.held_out_by} cards of these labels: {summarise(untested, 20)}.")
        elif untested:
            caveats.append(
                f"The cross-validation leaves out the labels that have only one card: {summarise(untested, 20)}."
            )
        if folder.uniform:
            caveats.append(
                f"The cards of each of these labels are near copies of one figure: {summarise(folder.uniform)}. "
                "The score overstates how the machine will do on figures that are drawn otherwise."
            )
        return caveats

    def advice(self) -> str | None:
        """What to check and what would help, if the result is poor."""
        held_out = self.held_out.accuracy
        halfway = (1 + self.chance) / 2
        if self.taught_accuracy >= _LEARNED and (held_out is None or held_out >= halfway):
            return None
        doubtful = f" ({counted(len(self.folder.doubts), 'card')} in doubt)" if self.folder.doubts else ""
        return (
            f"First check that the retina shows each figure: --contact-sheet PNG draws it beside its picture"
            f"{doubtful}. If it does:\n{self._diagnosis()}"
        )

    def _diagnosis(self) -> str:
        spec, labels = self.machine.spec, len(self.machine.labels)
        learned = self.taught_accuracy >= _LEARNED
        if spec.training.mode != "error-correction":
            return f"{spec.training.mode.capitalize()} training does poorly here; error correction may do better."
        if not learned and len(self.errors_per_pass) < DEFAULT_PASSES:
            return "It is still making mistakes on its own cards: give it more --passes."
        if learned and labels == 2:
            return (
                "It has learned its own cards by heart, but gets new ones wrong. More cards of each label would help, "
                "and figures that are more alike within a label than between labels."
            )
        units = spec.association.units
        bigger = f"--spec ideal --set association.units={min(8 * units, 100_000)}"
        remedies = ["more cards, drawn more alike", f"a bigger machine than the Mark I was: {bigger}"]
        if labels > 2:
            remedies.insert(0, "fewer labels at a time (two is what it does best)")
        return f"This task is beyond {units} knobs. What would help: {'; '.join(remedies)}."


def train(
    start: Spec | Machine,
    folder: Folder,
    seed: int,
    passes: int = DEFAULT_PASSES,
    framing: Framing | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> TrainingResult:
    """Have an operator teach a new machine of a spec, or a copy of a given one, and score it.

    Unless the framing is given, a new machine takes the better one and a given machine keeps its own. The folder's test
    and validation cards play no part until the machine is trained.
    """
    framings = (framing,) if framing else (start.framing,) if isinstance(start, Machine) else FRAMINGS
    done = count(1)

    def after_pass() -> None:
        progress(next(done), passes * (len(framings) + 1))

    tried = {each: cross_validate(start, folder.deck(each), seed, passes, after_pass) for each in framings}
    deck = folder.deck(chosen := _best(tried))
    machine, given = _teach(start, deck, seed, passes, after_pass)
    machine.framing, machine.figure = chosen, folder.figure
    labels, in_deck = len(deck.labels), _places(machine.labels, deck)

    def responses(cards: Deck) -> Ints:
        return renamed(machine.answers(cards), in_deck)

    meanings = _meanings(machine.spec, responses(deck), deck.answers, labels)
    new_names = {label: deck.labels[meaning] for label, meaning in zip(deck.labels, meanings, strict=True)}
    machine.labels = [new_names.get(label, label) for label in machine.labels]
    tests = {subset: folder.deck(chosen, subset) for subset in folder.held_out}
    return TrainingResult(
        folder=folder,
        machine=machine,
        taught_accuracy=float(np.mean(renamed(responses(deck), meanings) == deck.answers)),
        errors_per_pass=(renamed(given, meanings) != deck.answers).sum(axis=1).tolist(),
        cross_validations=tried,
        tests={
            subset: Score(confusion(renamed(responses(cards), meanings), cards.answers, labels))
            for subset, cards in tests.items()
        },
    )


def _teach(
    start: Spec | Machine, deck: Deck, seed: int, passes: int, after_pass: Callable[[], None]
) -> tuple[Machine, Ints]:
    """The machine as an operator leaves it, and its answer [passes, cards] before each lesson."""
    given, early_passes = np.empty((passes, len(deck)), np.int64), 0
    if isinstance(start, Machine):
        machine = start.copy()
    elif start.clock_reasons() or passes == 1:
        machine = Machine(start, deck.labels, seed)
    else:  # The array engine gives the same result sooner, but leaves no card up.
        ensemble, early_passes = Ensemble(start, deck.labels, seed=seed), passes - 1
        for number in range(early_passes):
            log = ensemble.train(deck)
            given[number, log.cards[0]] = log.given[0]
            after_pass()
        machine = ensemble.machine(0)
    operator = Operator(machine, deck, progress=OperatorProgress(lessons=early_passes * len(deck)))
    index_of = {label: index for index, label in enumerate(deck.labels)}
    for number in range(early_passes, passes):
        for reading in operator.run(len(deck)):
            given[number, reading.card] = index_of.get(reading.response or "", NO_ANSWER)
        after_pass()
    machine.settle()
    return machine, given


def choose_framing(spec: Spec, folder: Folder, seed: int) -> Framing:
    """The framing that `train` would choose."""
    return _best({each: cross_validate(spec, folder.deck(each), seed, DEFAULT_PASSES) for each in FRAMINGS})


def cross_validate(
    start: Spec | Machine, deck: Deck, seed: int, passes: int, after_pass: Callable[[], None] = lambda: None
) -> CrossValidation:
    """Hold out each fold in turn from machines taught the rest. A small deck is averaged over several wirings.

    Copies of a given machine start from zeroed knobs, since it may already have been taught the cards.
    """
    labels, spec, names, zeroed = len(deck.labels), start, list(deck.labels), None
    if isinstance(start, Machine):
        spec, names, seed = start.spec, start.labels, start.seed
        zeroed = MachineState.new(spec, names, cabinet=start.cabinet)
    assert isinstance(spec, Spec)
    wirings = 1 if spec.clock_reasons() else int(np.clip(_CARDS_FOR_A_STEADY_SCORE // len(deck), 1, _MOST_WIRINGS))
    wiring_seeds = streams.member_seeds(seed, 0, wirings)
    held = np.vstack([_folds(deck, int(each)) == np.arange(FOLDS)[:, None] for each in wiring_seeds])
    # All machines get as many lessons, so one whose fold is larger sees some of its cards twice.
    lessons = int((~held).sum(axis=1).max())
    taught = np.stack([np.resize(np.flatnonzero(~row), lessons) for row in held])

    ensemble = Ensemble(spec, names, seeds=wiring_seeds.repeat(FOLDS), start=zeroed)
    for _ in range(passes):
        ensemble.train(deck, cards=taught)
        after_pass()
    ensemble.settle()
    given = renamed(ensemble.answers(deck), _places(names, deck))
    for row, cards in zip(given, taught, strict=True):
        row[:] = renamed(row, _meanings(spec, row[cards], deck.answers[cards], labels))
    answers = np.broadcast_to(deck.answers, held.shape)
    return CrossValidation(confusion(given[held], answers[held], labels), float(np.mean((given == answers)[~held])))


def _places(labels: list[str], deck: Deck) -> Ints:
    """Each of a machine's labels as an index into the deck's. One that the deck lacks counts as no answer."""
    return np.array([deck.labels.index(label) if label in deck.labels else NO_ANSWER for label in labels])


def _meanings(spec: Spec, given: Ints, answers: Ints, labels: int) -> Ints:
    """The label of each response. A machine with no trainer has its responses named after its own cards."""
    return best_assignment(given, answers, labels) if spec.training.mode == "spontaneous" else np.arange(labels)


def _folds(deck: Deck, seed: int) -> Ints:
    """Each card's fold, dealt evenly within each label. Copies share a fold, and a label's only picture gets -1."""
    originals = deck.originals()
    dealt = streams.random_state(seed, streams.Stream.CARDS).permutation(np.unique(originals))
    dealt = dealt[np.bincount(deck.answers[dealt])[deck.answers[dealt]] > 1]
    folds = np.full(len(deck), -1)
    folds[dealt[np.argsort(deck.answers[dealt], kind="stable")]] = np.arange(len(dealt)) % FOLDS
    return folds.take(originals)


def _best(tried: dict[Framing, CrossValidation]) -> Framing:
    """The first of the best. With no card to hold out, the best is the one under which the cards are learned."""

    def score(framing: Framing) -> float:
        result = tried[framing]
        return result.taught_accuracy if result.accuracy is None else result.accuracy

    return max(tried, key=score)
