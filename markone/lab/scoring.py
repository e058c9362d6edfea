"""Answers, counted against the labels."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from markone.core.arrays import Floats, Ints
from markone.core.response import NO_ANSWER


def accuracy(given: Ints, answers: Ints, labels: int, free: bool = False) -> Floats:
    """The share right along the last axis; no answer is wrong.

    A machine with no trainer cannot know the labels' names, so with `free` each is scored by its best assignment.
    """
    given, answers = np.broadcast_arrays(given, answers)
    if free:
        given = given.copy()
        for machine in np.ndindex(given.shape[:-1]):
            given[machine] = renamed(given[machine], best_assignment(given[machine], answers[machine], labels))
    share: Floats = (given == answers).mean(axis=-1)
    return share


def confusion(given: Ints, answers: Ints, labels: int) -> Ints:
    """[labels, labels + 1]: how often each label got each answer. The last column counts no answer."""
    cells = answers * (labels + 1) + np.where(given == NO_ANSWER, labels, given)
    return np.bincount(cells.ravel(), minlength=labels * (labels + 1)).reshape(labels, labels + 1)


def best_assignment(given: Ints, answers: Ints, labels: int) -> Ints:
    """For each response, the label to call it so that the most answers are right."""
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(confusion(given, answers, labels)[:, :labels].T, maximize=True)[1]


def renamed(given: Ints, assignment: Ints) -> Ints:
    return np.where(given == NO_ANSWER, NO_ANSWER, assignment[given])


_Z = 1.959963984540054


def mean_interval(samples: ArrayLike, least: float = -np.inf, most: float = np.inf) -> tuple[Floats, Floats, Floats]:
    """(mean, low, high) over the first axis, by Student's t, within the possible values. One sample has no width."""
    values = np.asarray(samples, float)
    mean, count = values.mean(axis=0), len(values)
    if count == 1:
        return mean, mean, mean
    half = stdtrit(count - 1, 0.975) * values.std(axis=0, ddof=1) / np.sqrt(count)
    return mean, np.clip(mean - half, least, mean), np.clip(mean + half, mean, most)


def share_interval(successes: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """(share, low, high) of booleans over the first axis, by Wilson's method, which holds at none and at all."""
    values = np.asarray(successes, bool)
    share, weight = values.mean(axis=0), _Z**2 / len(values)
    middle = (share + weight / 2) / (1 + weight)
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return share, np.clip(middle - half, 0, share), np.clip(middle + half, share, 1)
