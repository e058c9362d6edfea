"""What the kinds share that make their own cards: random dots, and teaching one deck to a run's machines."""

import hashlib
from dataclasses import dataclass

import numpy as np

from markone.cards.deck import Deck
from markone.core import streams
from markone.core.arrays import Bools, Floats, Ints, Seeds
from markone.core.retina import FULL_LIGHT
from markone.core.streams import Stream
from markone.lab.conditions import Conditions
from markone.machine.ensemble import Ensemble
from markone.spec.loading import Spec
from markone.spec.units import US_PER_SECOND


@dataclass(frozen=True)
class DeckResult:
    """What some machines did with one deck."""

    mistakes: Ints
    """[machines, passes]"""
    right: Bools
    """[machines, cards]: whether each taught card is answered rightly at the end."""
    minutes: Floats
    """[machines]: machine time."""
    evidence: list[bytes]
    """A digest of each machine's final values and answers."""


def teach_deck(spec: Spec, deck: Deck, passes: int, conditions: Conditions) -> DeckResult:
    """Teach `deck` to each of the run's machines, built to `spec`, and then ask them about the same cards."""
    mistakes, right, minutes, evidence = [], [], [], []
    work = {"cards": len(deck), "lessons": passes * len(deck)}
    for batch in Ensemble.batches(
        spec, deck.labels, conditions.machines, conditions.seed, engine=conditions.engine, **work
    ):
        wrong = ~batch.train(deck, passes).right
        batch.settle()
        given = batch.answers(deck)
        mistakes.append(wrong.reshape(len(batch), passes, -1).sum(axis=2))
        right.append(given == deck.answers)
        minutes.append(batch.time_us / (60 * US_PER_SECOND))
        rows = np.hstack([batch.positions, given, mistakes[-1]]).astype("<i8")
        evidence += [hashlib.sha256(row.tobytes()).digest() for row in rows]
    return DeckResult(np.concatenate(mistakes), np.concatenate(right), np.concatenate(minutes), evidence)


def deck_of(labels: tuple[str, ...], lit: Bools, answers: Ints) -> Deck:
    """Return the deck whose cards are fully lit where `lit` [cards, side, side] is true, and dark elsewhere."""
    return Deck(labels, lit * np.uint8(FULL_LIGHT), answers.astype(np.int64))


def random_dots(seed: Seeds, numbers: Ints, cells: int, lit_cells: int) -> Bools:
    """Return [stimuli, cells], each with `lit_cells` lit at random by Floyd's method, from its number alone."""
    lit = np.zeros((cells, len(numbers)), bool)
    flat, ends = lit.reshape(-1), np.arange(cells - lit_cells, cells)
    picks = (streams.integers(seed, Stream.CARDS, numbers, lit_cells, 1 << 24)[0] * (ends + 1) >> 24).T
    places = np.ascontiguousarray(picks) * len(numbers) + np.arange(len(numbers))
    for end, place in zip(ends.tolist(), places, strict=True):
        lit[end] = flat.take(place)  # The last cell stands in for a pick that is lit already.
        flat[place] = True
    return lit.T
