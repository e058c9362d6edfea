"""What a standard scenario measures, and the metrics by which claims name it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from markone.errors import InputError, suggestion
from markone.files.numerals import is_number, to_float
from markone.lab.findings import Measure
from markone.lab.kinds.standard.sections import MeasureName
from markone.lab.kinds.standard.teaching import TrialResult
from markone.lab.kinds.standard.trial import Trial
from markone.lab.scoring import mean_interval, share_interval
from markone.plots.data import Unit

MEASURES: tuple[str, ...] = get_args(MeasureName)
_MEANINGS = {
    "accuracy": "{cards} answered rightly",
    "perfect": "machines right on all the {cards}",
    "ever_perfect": "machines that were ever right on all the {cards}",
    "training_accuracy": "lesson cards answered rightly before correction",
    "at_stops": "potentiometers standing at a stop",
    "minutes": "minutes of machine time",
    "passes_to_criterion": "passes to the criterion, among the machines that met it",
}
NOT_SHARES = ("minutes", "passes_to_criterion")
_DURING_TRAINING = ("accuracy", "perfect", "ever_perfect")
_TERM = re.compile(r"([\w-]+)\.(?:([\w-]+)\.)?(\w+)(?:@([\w-]{1,40}))?(?:\[([\w.+-]+)\])?")
_CHOICE = re.compile(r"(lowest|highest)\((.+)\)")

Point = tuple[str, float | str | None]
"""A variant's name, and the value of the varied setting; None for the scenario's own."""


@dataclass(frozen=True)
class Term:
    """`VARIANT.MEASURE` or `VARIANT.TEST.MEASURE`; then `@N` or `@PHASE` for when; then `[V]` for a varied value."""

    point: Point
    measure: str
    after: int | None
    test: str = ""
    phase: str = ""

    def view(self, result: TrialResult) -> TrialResult:
        """Return the results on this term's test, up to the end of its phase."""
        result = result.on(self.test) if self.test else result
        return result.through(self.phase) if self.phase else result


def terms_of(metric: str) -> list[Term]:
    """Parse a metric, which is one term, `lowest(TERM, ...)` or `highest(TERM, ...)`; or raise `InputError`."""
    choice = _CHOICE.fullmatch(metric.strip())
    terms = []
    for text in choice[2].split(",") if choice else [metric]:
        if not (match := _TERM.fullmatch(text.strip())):
            raise InputError(f"{text.strip()!r} needs the form VARIANT.MEASURE, such as main.accuracy")
        variant, test, measure, when, value = match.groups("")
        if measure not in MEASURES:
            raise InputError(f"there is no measure {measure!r}; {suggestion(measure, MEASURES)}")
        after, of_answers = int(when) if when.isdecimal() else None, (*_DURING_TRAINING, "passes_to_criterion")
        if when and measure not in (of_answers if after is None else _DURING_TRAINING):
            raise InputError(f"{measure} is taken at the end alone, so it cannot have @{when}")
        if test and measure not in of_answers:
            raise InputError(f"{measure} is the same for every test; write {variant}.{measure}")
        point = variant, to_float(value) if is_number(value) else value or None
        terms.append(Term(point, measure, after, test, when if after is None else ""))
    return terms


def meaning_of(name: str, trials: Iterable[Trial]) -> str:
    """Return a phrase for the measure of this name. It speaks of a test only if all these trials have one."""
    kinds = {
        "test cards" if trial.is_tested else "cards" if trial.changes_cards else "taught cards" for trial in trials
    }
    return _MEANINGS[name].format(cards=kinds.pop() if len(kinds) == 1 else "cards")


def measure_of(result: TrialResult, name: str, after: int | None = None) -> Measure:
    """Return a measure over all machines, at the end or `after` so many passes or lessons.

    Its value is NaN if no machine has one, as when none met the criterion.
    """
    scores, meaning = result.scores, meaning_of(name, [result.trial])
    tests = result.shares
    if result.test:
        meaning = f"{meaning}, in the test called {result.test}"
    if result.phase is not None:
        meaning = (
            f"{meaning}, {'in' if name in NOT_SHARES else 'after'} the phase {result.trial.phases[result.phase].name}"
        )
    if after is not None:
        tests, meaning = tests[:, : result.tests.index(after) + 1], f"{meaning}, after {after:,} {result.trial.unit}"
    last = tests[:, -1]
    if name in ("perfect", "ever_perfect"):
        values = last == 1 if name == "perfect" else (tests == 1).any(axis=1)
        estimate = share_interval(values)
    else:
        values = last if name == "accuracy" else getattr(result if name == "passes_to_criterion" else scores, name)
        known = values[~np.isnan(values)]
        estimate = mean_interval(known if len(known) else [np.nan], 0, np.inf if name in NOT_SHARES else 1)
    value, low, high = map(float, estimate)
    interval = (low, high) if len(values) > 1 and not np.isnan(value) else None
    unit: Unit = "number" if name in NOT_SHARES else "share"
    accuracy = measure_of(result, "accuracy", after) if name == "perfect" else None
    return Measure(value, meaning, interval, unit, values.astype(float), values.dtype == bool, accuracy)


def all_measures(result: TrialResult) -> dict[str, Measure]:
    """Return what every run reports of a trial, by what follows the variant's name in a metric. Some may be NaN."""
    measures = {name: measure_of(result, name) for name in MEASURES}
    views = {"": result} | {f"{test}.": result.on(test) for test in result.trial.named_tests}
    phases = [phase for phase in result.trial.phases if phase.name]
    for test, view in views.items():
        measures |= {f"{test}{name}": measure_of(view, name) for name in ("accuracy", "perfect")}
        measures |= {f"{test}accuracy@{each.name}": measure_of(view.through(each.name), "accuracy") for each in phases}
    for each in phases:
        if each.procedure.until:
            measures[f"passes_to_criterion@{each.name}"] = measure_of(result.through(each.name), "passes_to_criterion")
    return measures


def along(result: TrialResult, name: str) -> list[Measure]:
    """Return a measure at each scoring of the curves."""
    counts = range(1, len(result.tests) + 1)
    return [measure_of(replace(result, scorings=result.scorings[:count]), name) for count in counts]


def evaluate(metric: str, results: Mapping[Point, TrialResult]) -> Measure | None:
    """Return the measure that a metric names; None if the run left out its variant or stopped before it."""
    terms = terms_of(metric)
    if not all(term.point in results and term.after in (None, *results[term.point].tests) for term in terms):
        return None
    measures = [measure_of(term.view(results[term.point]), term.measure, term.after) for term in terms]
    if unmet := [measure for measure in measures if np.isnan(measure.value)]:
        return unmet[0]
    if not (choice := _CHOICE.fullmatch(metric.strip())):
        return measures[0]
    chosen = (min if choice[1] == "lowest" else max)(measures, key=lambda measure: measure.value)
    # Machine k of each variant belongs to the same imagined experiment, so the choice is made for each k alone.
    by_machine = (np.min if choice[1] == "lowest" else np.max)(np.array([each.by_machine for each in measures]), axis=0)
    meaning = f"{chosen.meaning}, the {choice[1]} of {len(terms)} variants"
    return replace(chosen, meaning=meaning, by_machine=by_machine)
