"""Answers counted against the labels, and estimates over machines with their 95% intervals."""

import numpy as np
from numpy.typing import ArrayLike

from markone.core.arrays import Floats, Ints
from markone.core.response import NO_ANSWER
from markone.lab.findings import Measure


def accuracy(given: Ints, answers: Ints, labels: int, free: bool = False) -> Floats:
    """Return the share of `given` that equals `answers`, along the last axis. Giving no answer counts as wrong.

    A machine with no trainer cannot know the labels' names. With `free`, each is scored by its `best_assignment`.
    """
    given, answers = np.broadcast_arrays(given, answers)
    if free:
        given = given.copy()
        for machine in np.ndindex(given.shape[:-1]):
            given[machine] = renamed(given[machine], best_assignment(given[machine], answers[machine], labels))
    share: Floats = (given == answers).mean(axis=-1)
    return share


def confusion(given: Ints, answers: Ints, labels: int) -> Ints:
    """Return [labels, labels + 1]: how often each label got each answer. The last column counts no answer."""
    cells = answers * (labels + 1) + np.where(given == NO_ANSWER, labels, given)
    return np.bincount(cells.ravel(), minlength=labels * (labels + 1)).reshape(labels, labels + 1)


def best_assignment(given: Ints, answers: Ints, labels: int) -> Ints:
    """Return the label for each response that makes the most answers right."""
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(confusion(given, answers, labels)[:, :labels].T, maximize=True)[1]


def renamed(given: Ints, assignment: Ints) -> Ints:
    """Return the answers with each response replaced by its label in `assignment`."""
    return np.where(given == NO_ANSWER, NO_ANSWER, assignment[given])


_Z = 1.959963984540054


def mean_interval(samples: ArrayLike, least: float = -np.inf, most: float = np.inf) -> tuple[Floats, Floats, Floats]:
    """Return (mean, low, high) over the first axis, by Student's t, clipped to the possible values."""
    from scipy.special import stdtrit  # On first use, since scipy would delay every command that opens a scenario.

    values = np.asarray(samples, float)
    mean, count = values.mean(axis=0), len(values)
    if count == 1:
        return mean, mean, mean
    half = stdtrit(count - 1, 0.975) * values.std(axis=0, ddof=1) / np.sqrt(count)
    return mean, np.clip(mean - half, least, mean), np.clip(mean + half, mean, most)


def share_interval(successes: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Return (share, low, high) of booleans over the first axis, by Wilson's method, which holds at 0 and 1 too."""
    values = np.asarray(successes, bool)
    share, weight = values.mean(axis=0), _Z**2 / len(values)
    middle = (share + weight / 2) / (1 + weight)
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return share, np.clip(middle - half, 0, share), np.clip(middle + half, share, 1)


def share_measure(successes: ArrayLike, meaning: str) -> Measure:
    """Return the share of machines that succeeded, with its interval."""
    share, low, high = map(float, share_interval(successes))
    return Measure(share, meaning, (low, high), "share", np.asarray(successes, float), counts_machines=True)
