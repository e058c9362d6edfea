"""Whether a verdict rests on a guess: the run again, with each assumption in turn at the ends of its range."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from markone.errors import InputError
from markone.lab.claims import Judgement, Verdict
from markone.lab.runs import Outcome, Setup, perform
from markone.lab.scenario import Progress, split_settings

_MOST_MACHINES = 200
_MOST_MACHINES_BY_EVENTS = 20
_MOST_HALVINGS = 5
_OTHER_CHOICES = {"training.reinforcement": ["alpha", "gamma"], "training.mode": ["error-correction", "forced"]}


@dataclass(frozen=True)
class Change:
    """One assumption at one other value, and how every claim then fares."""

    key: str
    value: Any
    machines: int
    judgements: list[Judgement]


@dataclass(frozen=True)
class Robustness:
    changes: list[Change]
    impossible: list[tuple[str, Any, str]]
    """(key, value, why) for each change that gave no machine that could be run."""
    original: list[Judgement]

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(change.key for change in self.changes))

    def flips(self, claim_id: str) -> list[Change]:
        """The changes under which this claim gets the opposite verdict."""
        claim = [each.claim.id for each in self.original].index(claim_id)
        opposites = {"agrees", "disagrees"}
        was = self.original[claim].verdict
        return [change for change in self.changes if {was, change.judgements[claim].verdict} == opposites]

    def depends_on(self, claim_id: str) -> list[str]:
        return list(dict.fromkeys(change.key for change in self.flips(claim_id)))


def doubts(setup: Setup) -> list[tuple[str, Any]]:
    """(key, value) for each end of each assumption's range, other than the value that it has."""
    scenario, used = setup.scenario, setup.scenario.constants()
    ranges: dict[str, list[Any]] = {}
    for key, entry in setup.spec.entries.items():
        applies = scenario.of_hardware or key in split_settings(scenario.set)[0]
        if applies and key in used and entry.grade == "assumed" and key not in setup.settings:
            choices = _OTHER_CHOICES.get(key, [])
            ends = choices if entry.value in choices else entry.range or []
            ranges[key] = [end for end in ends if end != entry.value]
    for assumption in scenario.assumptions:
        if assumption.key not in setup.settings:
            ranges[assumption.key] = [end for end in assumption.range if end != scenario.value_of(assumption.key)]
    return [(key, end) for key, ends in ranges.items() for end in ends]


def try_assumptions(setup: Setup, outcome: Outcome, progress: Progress = lambda done, total: None) -> Robustness:
    """Each doubt in turn. Where a measure jumps clean over the published figure, values in between are tried too."""
    original = outcome.judgements
    pending = doubts(setup) if set(_verdicts(original)) - {"untestable"} else []
    setup = replace(setup, engine=None)

    @cache
    def enough(machines: int) -> bool:
        return _verdicts(perform(replace(setup, machines=machines), "claims").judgements) == _verdicts(original)

    def attempt(key: str, value: Any) -> Change:
        """Fewer machines serve if, unchanged, they agree with the full run, and if they turn no verdict narrowly."""
        changed = setup.with_settings({key: value})
        few = (
            _MOST_MACHINES_BY_EVENTS
            if any(spec.clock_reasons() for spec in changed.check("claims"))
            else _MOST_MACHINES
        )
        if few < setup.machines and enough(few):
            judgements = perform(replace(changed, machines=few), "claims").judgements
            if not any(now.close and now.verdict != was.verdict for was, now in zip(original, judgements, strict=True)):
                return Change(key, value, few, judgements)
        return Change(key, value, setup.machines, perform(changed, "claims").judgements)

    changes, impossible = [], []
    for done, (key, value) in enumerate(pending, 1):
        try:
            changes.append(end := attempt(key, value))
            start = setup.spec.entries[key].value if key in setup.spec.entries else setup.scenario.value_of(key)
            changes += _between(Change(key, start, setup.machines, original), end, attempt)
        except InputError as error:
            impossible.append((key, value, str(error).removeprefix("settings: ").removeprefix(f"{setup.file}: ")))
        progress(done, len(pending))
    return Robustness(changes, impossible, original)


def _between(start: Change, end: Change, attempt: Callable[[str, Any], Change]) -> Iterator[Change]:
    """For each claim that misses on one side at `start` and on the other at `end`, a search by halves for a hit."""
    first = start.value[0] if isinstance(start.value, list) else start.value
    if not isinstance(first, int | float) or not math.isfinite(first):
        return
    for claim, was in enumerate(start.judgements):
        if _side(was) * _side(end.judgements[claim]) >= 0:
            continue
        near, far = first, end.value
        for _ in range(_MOST_HALVINGS):
            middle = (near + far) // 2 if isinstance(first + end.value, int) else float(f"{(near + far) / 2:.3g}")
            if middle in (near, far):
                break
            yield (change := attempt(start.key, middle))
            if not (side := _side(change.judgements[claim])):
                break
            near, far = (middle, far) if side == _side(was) else (near, middle)


def _side(judgement: Judgement) -> int:
    """+1 for a claim missed from above, -1 from below, and 0 for one that is not missed."""
    if judgement.verdict != "disagrees" or judgement.measured is None or judgement.claim.published is None:
        return 0
    return 1 if judgement.measured > judgement.claim.published else -1


def _verdicts(judgements: list[Judgement]) -> list[Verdict]:
    return [judgement.verdict for judgement in judgements]
