"""Teaching the machine a folder of images, and estimating how it will do on new ones."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from markone.cards.deck import Framing
from markone.cards.folders import Folder
from markone.core import streams
from markone.core.arrays import Bools, Floats, Ints
from markone.core.ensemble import Tray
from markone.core.response import NO_ANSWER
from markone.lab.scoring import best_assignment, confusion, renamed
from markone.machine.engines import make_batch
from markone.machine.machine import Machine
from markone.machine.operator import Operator, card_order
from markone.spec.loading import Spec

FOLDS = 5
DEFAULT_PASSES = 10
FRAMINGS: tuple[Framing, ...] = ("fit", "fixed")
"""In order of preference, which settles a tie."""

_MOST_WIRINGS = 4
_CARDS_FOR_A_STEADY_SCORE = 2000


@dataclass(frozen=True)
class HeldOut:
    """Answers to cards that the answering machine had not been taught."""

    counts: Ints
    """[labels, labels + 1], as `scoring.confusion` gives it."""
    taught_accuracy: float
    """The same machines' share right of the cards that they had been taught."""

    @property
    def accuracy(self) -> float | None:
        """None unless at least two labels have a second card to hold out."""
        return float(self.counts.trace() / self.counts.sum()) if self.tested.sum() > 1 else None

    @property
    def tested(self) -> Bools:
        """The labels of which any card was held out."""
        return np.asarray(self.counts.any(axis=1))

    @property
    def shares(self) -> Floats:
        shares: Floats = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        return shares


@dataclass(frozen=True)
class Training:
    machine: Machine
    accuracy: float
    """On the cards that it was taught, afterwards."""
    chance: float
    """What always naming the commonest label would score."""
    errors_per_pass: list[int]
    trials: dict[Framing, HeldOut]
    """The cross-validation of each framing that was tried."""

    @property
    def held_out(self) -> HeldOut:
        return self.trials[self.machine.framing]

    def advice(self) -> str | None:
        """Why the result is poor and what would help, if it is poor."""
        machine, held_out = self.machine, self.held_out.accuracy
        units, labels = machine.spec.association.units, len(machine.labels)
        forgets = self.accuracy < 0.9
        if not forgets and (held_out is None or held_out >= self.chance + 0.5 * (1 - self.chance)):
            return None
        if machine.spec.training.mode != "error-correction":
            return (
                f"{machine.spec.training.mode.capitalize()} training does poorly here; error correction may do better."
            )
        if forgets and len(self.errors_per_pass) < DEFAULT_PASSES:
            return "It is still making mistakes on its own cards: give it more --passes."
        if not forgets and labels == 2:
            return (
                "It has learned its own cards by heart, but gets new ones wrong. More cards of each label would help, "
                "and figures that are more alike within a label than between labels."
            )
        helps = ["fewer labels at a time (two is what it does best)"] * (labels > 2)
        bigger = f"--spec ideal --set association.units={min(8 * units, 100_000)}"
        helps += ["more cards, drawn more alike", f"a bigger machine than the Mark I was: {bigger}"]
        return f"This task is beyond {units} knobs. What would help: {'; '.join(helps)}."


def train(
    spec: Spec,
    folder: Folder,
    seed: int,
    passes: int = DEFAULT_PASSES,
    framing: Framing | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Training:
    """Choose the framing, unless it is given, and have the operator teach every card to a new machine."""
    framings = (framing,) if framing else FRAMINGS
    done = iter(range(1, (total := passes * (len(framings) + 1)) + 1))

    def passed() -> None:
        progress(next(done), total)

    trials = {each: cross_validate(spec, folder, each, seed, passes, passed) for each in framings}
    deck = folder.deck(chosen := _best(trials))
    machine = Machine(spec, deck.labels, seed, chosen)
    operator, index_of = Operator(machine, deck), {label: index for index, label in enumerate(deck.labels)}
    given = np.empty((passes, len(deck)), np.int64)
    for number in range(passes):
        for reading in operator.run(len(deck)):
            given[number, reading.card] = NO_ANSWER if reading.response is None else index_of[reading.response]
        passed()
    machine.settle()

    final = machine.cabinet.probe(deck.light[None], machine.positions[None], 0)[0]
    if spec.training.mode == "spontaneous":
        assignment = best_assignment(final, deck.answers, len(deck.labels))
        machine.labels = [deck.labels[label] for label in assignment]
        final, given[:] = renamed(final, assignment), renamed(given, assignment)
    return Training(
        machine=machine,
        accuracy=float(np.mean(final == deck.answers)),
        chance=float(np.bincount(deck.answers).max() / len(deck)),
        errors_per_pass=(given != deck.answers).sum(axis=1).tolist(),
        trials=trials,
    )


def choose_framing(spec: Spec, folder: Folder, seed: int) -> Framing:
    """The framing that `train` would choose."""
    return _best({each: cross_validate(spec, folder, each, seed, DEFAULT_PASSES) for each in FRAMINGS})


def cross_validate(
    spec: Spec, folder: Folder, framing: Framing, seed: int, passes: int, passed: Callable[[], None] = lambda: None
) -> HeldOut:
    """Hold out each fold in turn from machines taught the rest. A small deck is averaged over several wirings."""
    deck, labels = folder.deck(framing), len(folder.labels)
    wirings = 1 if spec.clock_reasons() else int(np.clip(_CARDS_FOR_A_STEADY_SCORE // len(deck), 1, _MOST_WIRINGS))
    wiring_seeds = streams.member_seeds(seed, 0, wirings)
    seeds = wiring_seeds.repeat(FOLDS)
    held = np.vstack([_folds(folder, int(each)) == np.arange(FOLDS)[:, None] for each in wiring_seeds])
    # Machines keep step, so one whose fold is larger sees some of its cards twice.
    lessons = int((~held).sum(axis=1).max())
    taught = np.stack([np.resize(np.flatnonzero(~row), lessons) for row in held])

    batch, tray = make_batch(spec, labels, seeds), Tray(deck.light[None], deck.answers[None])
    for number in range(passes):
        batch.train(tray, np.take_along_axis(taught, card_order(seeds, number, lessons), axis=1))
        passed()
    batch.settle()
    given = batch.probe(tray)
    if spec.training.mode == "spontaneous":
        for row, cards in zip(given, taught, strict=True):
            row[:] = renamed(row, best_assignment(row[cards], deck.answers[cards], labels))
    answers = np.broadcast_to(deck.answers, held.shape)
    return HeldOut(confusion(given[held], answers[held], labels), float(np.mean((given == answers)[~held])))


def _folds(folder: Folder, seed: int) -> Ints:
    """Each card's fold, dealt evenly within each label. A label's only card is never held out, and gets -1.

    Copies of one picture share a fold, or each would give the other away, unless their label has no other picture.
    """
    answers, seen = folder.deck("fit").answers, np.hstack([folder.deck(framing).light for framing in FRAMINGS])
    first: dict[tuple[int, int], int] = {}
    keys = zip(answers.tolist(), (zlib.crc32(light) for light in seen), strict=True)
    original = np.array([first.setdefault(key, card) for card, key in enumerate(keys)])
    varied = np.bincount(answers[np.unique(original)]) > 1
    original = np.where(varied[answers], original, np.arange(len(answers)))

    dealt = streams.random_state(seed, streams.Stream.CARDS).permutation(np.unique(original))
    dealt = dealt[np.bincount(answers)[answers[dealt]] > 1]
    folds = np.full(len(answers), -1)
    folds[dealt[np.argsort(answers[dealt], kind="stable")]] = np.arange(len(dealt)) % FOLDS
    return folds.take(original)


def _best(trials: dict[Framing, HeldOut]) -> Framing:
    """With no card to hold out, all that can be asked of a framing is that the cards can be learned under it."""

    def score(framing: Framing) -> float:
        trial = trials[framing]
        return trial.taught_accuracy if trial.accuracy is None else trial.accuracy

    return max(trials, key=score)
