"""How much each constant moves the headline results: one at a time, on the same wirings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from markone.errors import InputError
from markone.lab.studies import headlines
from markone.lab.studies.grid import plain
from markone.lab.studies.headlines import Examination, check_spec, examine
from markone.lab.studies.jobs import Measures, Runner
from markone.spec.loading import Spec
from markone.spec.schema import MEANINGS

COLUMNS = {
    "alphabet": headlines.ALPHABET,
    "two faces": headlines.TWO_TYPEFACES,
    "two faces, right": headlines.NAVY_85,
    "E/X": headlines.E_X,
    "E/X, noise": headlines.NOISE_FELL,
    "eight letters": headlines.EIGHT_LETTERS,
}
EVENTS_DIVISOR = 10
"""The event engine is given so many times fewer wirings."""


@dataclass(frozen=True)
class Change:
    key: str
    value: Any
    examination: Examination


@dataclass(frozen=True)
class Effect:
    change: Change
    before: Measures
    after: Measures
    """Both on the same wirings."""


@dataclass(frozen=True)
class Survey:
    spec: Spec
    seed: int
    machines: int
    changes: Sequence[Change]
    impossible: Sequence[tuple[str, Any]]
    """(key, value) for each change that gives no machine that can sit every task."""

    def run(self, runner: Runner) -> tuple[Measures, list[Effect]]:
        """The results of the spec itself, and the effect of each change."""
        counts = list(dict.fromkeys([self.machines, *(change.examination.machines for change in self.changes)]))
        jobs = [_examination(self.spec, self.seed, count) for count in counts]
        jobs += [change.examination for change in self.changes]
        results = runner.map("Measuring", examine, len(jobs), jobs.__getitem__)
        return results[0], [
            Effect(change, results[counts.index(change.examination.machines)], after)
            for change, after in zip(self.changes, results[len(counts) :], strict=True)
        ]


def plan_survey(spec: Spec, seed: int, machines: int, keys: Sequence[str] = tuple(MEANINGS)) -> Survey:
    check_spec(spec, COLUMNS.values())
    changes, impossible = [], []
    for key in keys:
        for value in other_values(spec, key):
            try:
                changed = spec.with_settings({key: value})
                check_spec(changed, COLUMNS.values())
            except InputError:
                impossible.append((key, value))
                continue
            count = -(-machines // EVENTS_DIVISOR) if changed.clock_reasons() else machines
            changes.append(Change(key, value, _examination(changed, seed, count)))
    return Survey(spec, seed, machines, changes, impossible)


def other_values(spec: Spec, key: str) -> list[Any]:
    """The ends of a constant's range. Without one, its other choices, or half and twice its value."""
    part, name = key.split(".")
    table, entry = getattr(spec, part), spec.entries[key]
    value = getattr(table, name)
    values: Sequence[Any]
    if entry.range:
        values = entry.range
    elif isinstance(value, bool):
        values = [not value]
    elif isinstance(value, str):
        values = get_args(type(table).model_fields[name].annotation)
    else:
        values = [value // 2 if isinstance(value, int) else value / 2, value * 2] if math.isfinite(value) else []
    return [other for other in dict.fromkeys(values) if other != value]


def survey_document(spec: Spec, effects: Sequence[Effect]) -> list[dict[str, Any]]:
    """Each constant as plain data, with each result before and after each change of it."""

    def results(effect: Effect) -> dict[str, Any]:
        names = [each.name for each in COLUMNS.values()]
        return {
            "value": plain(effect.change.value),
            "machines": effect.change.examination.machines,
            "before": {name: effect.before[name].value for name in names},
            "after": {name: effect.after[name].value for name in names},
        }

    return [
        {
            "key": key,
            "meaning": MEANINGS[key],
            "value": plain(entry.value),
            "range": list(map(plain, entry.range or ())),
        }
        | entry.model_dump(include={"unit", "grade", "source"})
        | {"changes": [results(effect) for effect in effects if effect.change.key == key]}
        for key, entry in spec.entries.items()
    ]


def _examination(spec: Spec, seed: int, machines: int) -> Examination:
    return Examination(spec, seed, machines, tuple(COLUMNS.values()))
