"""1,000 machines learning the alphabet for 40 passes, wiring included, against scikit-learn's Perceptron."""

import time
import tracemalloc

import numpy as np
from sklearn.linear_model import Perceptron
from threadpoolctl import threadpool_limits

from markone import load_spec
from markone.cards.figures import LETTERS, letter_deck
from markone.core.ensemble import Tray
from markone.core.streams import member_seeds
from markone.machine.engines import make_batch
from markone.machine.operator import card_order

DECK, SPEC, PASSES, BATCH = letter_deck(LETTERS), load_spec("mark-i"), 40, 250


def with_markone(machines: int) -> int:
    """Returns how many machines end perfect."""
    tray, perfect = Tray(DECK.light[None], DECK.answers[None]), 0
    for first in range(0, machines, BATCH):
        seeds = member_seeds(1, first, BATCH)
        batch = make_batch(SPEC, len(DECK), seeds)
        for number in range(PASSES):
            batch.train(tray, card_order(seeds, number, len(DECK)))
        perfect += int((batch.probe(tray) == DECK.answers).all(axis=1).sum())
    return perfect


def with_scikit_learn(machines: int) -> int:
    """Five perceptrons a machine on the same kind of A-units, spared the stops and the limit on fan-out."""
    random, perfect = np.random.default_rng(1), 0
    lit = (DECK.light.reshape(len(DECK), -1) >= 128).astype(np.int8).T.copy()
    for _ in range(machines):
        wired = lit[random.integers(0, 400, (20, 512))]
        active = (wired[:10].sum(axis=0, dtype=np.int8) - wired[10:].sum(axis=0, dtype=np.int8) >= 2).T.astype(float)
        right = True
        for bit, source_set in enumerate(np.array_split(active, 5, axis=1)):
            wanted = DECK.answers >> bit & 1
            weights = Perceptron(max_iter=PASSES, tol=None, fit_intercept=False).fit(source_set, wanted).coef_[0]
            right &= bool(np.all(source_set @ weights * (2 * wanted - 1) > 0))
        perfect += right
    return perfect


def timed(run, machines: int, repeats: int) -> tuple[float, int]:
    """The mean over `repeats`, so that a short run and a long one meet the same disturbances."""
    start = time.process_time()
    perfect = [run(machines) for _ in range(repeats)]
    return (time.process_time() - start) / repeats, perfect[0]


if __name__ == "__main__":
    with threadpool_limits(1):
        with_markone(BATCH), with_scikit_learn(5)
        ours, our_perfect = timed(with_markone, 1000, 10)
        theirs, their_perfect = timed(with_scikit_learn, 1000, 1)
        tenfold, _ = timed(with_markone, 10_000, 1)
        tracemalloc.start()
        with_markone(10_000)
    print(f"markone {ours:.2f} s ({our_perfect} perfect); scikit-learn {theirs:.2f} s ({their_perfect} perfect)")
    print(f"speed against scikit-learn: {theirs / ours:.1f} times (target: at least 4)")
    print(f"ten times the machines: {tenfold / ours:.1f} times the time (target: at most 11)")
    print(
        f"peak allocation for 10,000 machines: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB (target: under 1,000)"
    )
