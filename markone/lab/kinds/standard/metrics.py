"""What is measured on the cabinet, and the metrics by which claims name it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import get_args

from markone.errors import InputError, suggestion
from markone.lab.findings import Measure
from markone.lab.kinds.standard.sections import MeasureName
from markone.lab.kinds.standard.trial import TrialResult
from markone.lab.scoring import mean_interval, share_interval

MEASURES: tuple[str, ...] = get_args(MeasureName)
MEANINGS = {
    "accuracy": "test cards answered rightly",
    "perfect": "machines that make no error on the test",
    "ever_perfect": "machines that have passed a test with no error",
    "training_accuracy": "lesson cards answered rightly before correction",
    "at_stops": "potentiometers standing at a stop",
    "minutes": "minutes of machine time",
}
_OF_TESTS = ("accuracy", "perfect", "ever_perfect")
_TERM = re.compile(r"([\w-]+)\.(\w+)(?:@(\d{1,9}))?(?:\[(-?\d*\.?\d+)\])?")
_CHOICE = re.compile(r"(lowest|highest)\((.+)\)")

Point = tuple[str, float | None]
"""A variant's name, and the value of the varied setting; None for the scenario's own."""


@dataclass(frozen=True)
class Term:
    """`VARIANT.MEASURE`, then `@N` for after N passes or lessons, then `[V]` for that value of the varied setting."""

    point: Point
    measure: str
    after: int | None


def terms_of(metric: str) -> list[Term]:
    """A metric is one term, or `lowest(TERM, ...)` or `highest(TERM, ...)`."""
    choice = _CHOICE.fullmatch(metric.strip())
    terms = []
    for text in choice[2].split(",") if choice else [metric]:
        if not (match := _TERM.fullmatch(text.strip())):
            raise InputError(f"{text.strip()!r} needs the form VARIANT.MEASURE, such as main.accuracy")
        variant, measure, after, value = match.groups()
        if measure not in MEASURES:
            raise InputError(f"there is no measure {measure!r}; {suggestion(measure, MEASURES)}")
        if after and measure not in _OF_TESTS:
            raise InputError(f"{measure} is taken at the end alone, so it cannot have @{after}")
        terms.append(Term((variant, float(value) if value else None), measure, int(after) if after else None))
    return terms


def measure_of(result: TrialResult, name: str, after: int | None = None) -> Measure:
    """At the end, or at the test `after` so many passes or lessons."""
    scores, meaning = result.scores, MEANINGS[name]
    tests, last = scores.tests, scores.accuracy
    if after is not None:
        tests = tests[:, : result.tests.index(after) + 1]
        last, meaning = tests[:, -1], f"{meaning}, after {after:,} {result.trial.procedure.unit}"
    if name == "minutes":
        estimate = mean_interval(scores.minutes, 0)
    elif name == "perfect":
        estimate = share_interval(last == 1)
    elif name == "ever_perfect":
        estimate = share_interval((tests == 1).any(axis=1) | (last == 1))
    else:
        estimate = mean_interval(last if name == "accuracy" else getattr(scores, name), 0, 1)
    value, low, high = map(float, estimate)
    return Measure(value, meaning, (low, high) if len(last) > 1 else None, "number" if name == "minutes" else "share")


def evaluate(metric: str, results: Mapping[Point, TrialResult]) -> Measure | None:
    """None if the run did not go that way or that far."""
    terms = terms_of(metric)
    if not all(term.point in results and term.after in (None, *results[term.point].tests) for term in terms):
        return None
    measures = [measure_of(results[term.point], term.measure, term.after) for term in terms]
    if not (choice := _CHOICE.fullmatch(metric.strip())):
        return measures[0]
    chosen = (min if choice[1] == "lowest" else max)(measures, key=lambda measure: measure.value)
    return replace(chosen, meaning=f"{chosen.meaning}, the {choice[1]} of {len(terms)} variants")
