"""Running the real cabinets, by either engine, for the experiments here that fit them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from markone.cards.deck import Deck
from markone.core import streams
from markone.core.arrays import Bools, Floats, Ints, Seeds
from markone.core.ensemble import Tray
from markone.core.retina import FULL_LIGHT
from markone.core.streams import Stream, member_seeds
from markone.lab.findings import Measure
from markone.lab.scenario import Conditions
from markone.lab.scoring import share_interval
from markone.machine.engines import Engine, make_batch
from markone.machine.operator import card_order
from markone.spec.loading import Spec

_UNITS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class TrainingResult:
    """What some machines did with one deck."""

    mistakes: Ints
    """[machines, passes]"""
    right: Bools
    """[machines, cards], in a test at the end."""
    minutes: Floats
    """[machines], of machine time."""
    evidence: list[bytes]
    """A digest of each machine's final values and answers."""


def deck_of(labels: tuple[str, ...], lit: Bools, answers: Ints) -> Deck:
    """From `lit` [cards, side, side]."""
    return Deck(labels, lit * np.uint8(FULL_LIGHT), answers.astype(np.int64))


def teach(spec: Spec, deck: Deck, passes: int, seeds: Seeds, engine: Engine | None) -> TrainingResult:
    """Take one machine for each seed through `deck`, shuffled for each pass, and test it."""
    batch, tray = make_batch(spec, len(deck.labels), seeds, engine), Tray(deck.light[None], deck.answers[None])
    mistakes = []
    for number in range(passes):
        order = card_order(seeds, number, len(deck))
        mistakes.append((batch.train(tray, order) != deck.answers[order]).sum(axis=1))
    batch.settle()
    given, by_pass = batch.probe(tray), np.stack(mistakes, axis=1)
    rows = np.hstack([batch.positions, given, by_pass]).astype("<i8")
    evidence = [hashlib.sha256(row.tobytes()).digest() for row in rows]
    return TrainingResult(by_pass, given == deck.answers, batch.time_us / 60e6, evidence)


def batches(spec: Spec, conditions: Conditions) -> Iterator[Seeds]:
    """The run's seeds, few enough at a time to keep memory small."""
    step = max(1, _UNITS_AT_ONCE // max(spec.association.units, spec.cells))
    for first in range(0, conditions.machines, step):
        yield member_seeds(conditions.seed, first, min(step, conditions.machines - first))


def teach_all(spec: Spec, deck: Deck, passes: int, conditions: Conditions) -> TrainingResult:
    """`teach`, for every machine of the run."""
    parts = [teach(spec, deck, passes, seeds, conditions.engine) for seeds in batches(spec, conditions)]
    arrays = (np.concatenate([getattr(part, name) for part in parts]) for name in ("mistakes", "right", "minutes"))
    mistakes, right, minutes = arrays
    return TrainingResult(mistakes, right, minutes, [digest for part in parts for digest in part.evidence])


def first_machines_deck(deck: Deck, passes: int, seed: int) -> Deck:
    """The cards in the order in which `teach` shows them to the first machine of a run."""
    seeds = member_seeds(seed, 0, 1)
    return deck.take(np.hstack([card_order(seeds, number, len(deck))[0] for number in range(passes)]).astype(np.int64))


def share_measure(successes: ArrayLike, meaning: str) -> Measure:
    """The share of machines that succeeded."""
    share, low, high = map(float, share_interval(successes))
    return Measure(share, meaning, (low, high), "share")


def random_dots(seed: Seeds, numbers: Ints, cells: int, lit_cells: int) -> Bools:
    """[stimuli, cells]: exactly `lit_cells` lit at random, by Floyd's method. Each depends on its number alone."""
    lit = np.zeros((len(numbers), cells), bool)
    flat, starts = lit.reshape(-1), np.arange(len(numbers)) * cells
    ends = np.arange(cells - lit_cells, cells)
    picks = (streams.integers(seed, Stream.CARDS, numbers, lit_cells, 1 << 24)[0] * (ends + 1) >> 24).T + starts
    for end, pick in zip(ends, np.ascontiguousarray(picks), strict=True):
        flat[np.where(flat[pick], starts + end, pick)] = True
    return lit
