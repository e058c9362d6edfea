"""Many machines at once, against scikit-learn's Perceptron, and against release 1.0.0.

    python benchmarks/ensemble.py [PYTHON_OF_MARKONE_1.0.0]

Times are CPU seconds on one core. The cost of a further machine is the difference between a large run and a small one.
"""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable

import numpy as np
from sklearn.linear_model import Perceptron
from threadpoolctl import threadpool_limits

import markone
from markone.cards.figures import LETTERS

PASSES, ROUNDS = 40, 3
ALPHABET = markone.letter_deck(LETTERS)
SCATTERED = markone.letter_deck(LETTERS, copies=8, shift_cells=3)
"""More cards than a source set can separate, so that every machine is corrected in every pass."""

WORN = """
import time
from markone.lab.runs import load_setup, perform

def seconds(machines):
    setup, start = load_setup("alphabet-1960", "worn", machines=machines), time.process_time()
    perform(setup)
    return time.process_time() - start

seconds(2)
print((seconds(600) - seconds(100)) / 500)
"""


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def run_alphabet(machines: int) -> None:
    """The scenario has two variants, so it teaches twice this many machines, and tests each after every pass."""
    markone.run("alphabet-1960", machines=machines, processes=1)


def with_markone(deck: markone.Deck, machines: int, settings: dict[str, float] | None = None) -> int:
    """Returns how many machines end perfect."""
    perfect = 0
    for batch in markone.Ensemble.batches(markone.load_spec("mark-i", settings or {}), deck.labels, machines):
        batch.train(deck, PASSES)
        perfect += int((batch.answers(deck) == deck.answers).all(axis=1).sum())
    return perfect


def with_scikit_learn(deck: markone.Deck, machines: int) -> int:
    """Five perceptrons a machine on the same kind of A-units, spared the stops, the limit on fan-out and the tests."""
    random, perfect = np.random.default_rng(1), 0
    lit = (deck.light.reshape(len(deck), -1) >= 128).astype(np.int8).T.copy()
    for _ in range(machines):
        wired = lit[random.integers(0, 400, (20, 512))]
        active = (wired[:10].sum(axis=0, dtype=np.int8) - wired[10:].sum(axis=0, dtype=np.int8) >= 2).T.astype(float)
        right = True
        for bit, source_set in enumerate(np.array_split(active, 5, axis=1)):
            wanted = deck.answers >> bit & 1
            weights = Perceptron(max_iter=PASSES, tol=None, fit_intercept=False).fit(source_set, wanted).coef_[0]
            right &= bool(np.all(source_set @ weights * (2 * wanted - 1) > 0))
        perfect += right
    return perfect


def report(title: str, ratio: Callable[[], float], target: str = "") -> None:
    """The median and the range of several rounds."""
    low, middle, high = np.quantile([ratio() for _ in range(ROUNDS)], [0, 0.5, 1])
    print(f"{title}: {middle:.1f} times ({low:.1f} to {high:.1f})" + (target and f" (target: {target})"), flush=True)


def through_run() -> float:
    ours = (seconds(run_alphabet, 2500) - seconds(run_alphabet, 500)) / 4000
    return seconds(with_scikit_learn, ALPHABET, 400) / 400 / ours


def never_converging() -> float:
    return seconds(with_scikit_learn, SCATTERED, 200) / 200 / (seconds(with_markone, SCATTERED, 500) / 500)


def cost_of(settings: dict[str, float]) -> float:
    return seconds(with_markone, ALPHABET, 100, settings) / seconds(with_markone, ALPHABET, 100)


def worn_seconds(python: str) -> float:
    """The other interpreter is isolated, so that it imports its own release."""
    return float(subprocess.check_output([python, *(["-I"] if python != sys.executable else []), "-c", WORN]))


if __name__ == "__main__":
    with threadpool_limits(1):
        run_alphabet(2)
        assert with_markone(ALPHABET, 20) > 15 < with_scikit_learn(ALPHABET, 20)
        assert with_markone(SCATTERED, 20) == 0 == with_scikit_learn(SCATTERED, 20)
        report("`run` of the alphabet, each further machine, faster than scikit-learn", through_run, "at least 10")
        report("208 scattered letters, which no machine learns, faster than scikit-learn", never_converging)
        report("100 machines whose motors lag, the cost", lambda: cost_of({"potentiometer.lag_seconds": 0.01}))
        report("100 machines whose cells linger, the cost", lambda: cost_of({"photocell.linger_seconds": 0.5}))
        report(
            "ten times the machines, the cost",
            lambda: seconds(with_markone, ALPHABET, 10_000) / seconds(with_markone, ALPHABET, 1000),
            "at most 11",
        )
        tracemalloc.start()
        with_markone(ALPHABET, 10_000)
    print(f"10,000 machines allocate at most {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB (target: under 1,000)")
    if sys.argv[1:]:
        report(
            "`run` of the alphabet on `worn`, each further machine, faster than 1.0.0",
            lambda: worn_seconds(sys.argv[1]) / worn_seconds(sys.executable),
            "at least 2.5",
        )
