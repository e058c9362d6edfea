"""Whether a verdict rests on a guess: the run again, with each assumption in turn at the ends of its range."""

from dataclasses import dataclass, replace
from typing import Any

from markone.errors import InputError
from markone.lab.claims import Judgement
from markone.lab.runs import Outcome, Setup, perform
from markone.lab.scenario import Progress, split_settings
from markone.machine.engines import needs_events

_MOST_MACHINES = 200
_MOST_MACHINES_BY_EVENTS = 20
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

    def flips(self, claim: int) -> list[Change]:
        """The changes under which the claim of this index gets the opposite verdict."""
        opposites = {"agrees", "disagrees"}
        was = self.original[claim].verdict
        return [change for change in self.changes if {was, change.judgements[claim].verdict} == opposites]

    def depends_on(self, claim: int) -> list[str]:
        return list(dict.fromkeys(change.key for change in self.flips(claim)))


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
    """A slow run may use fewer machines, but only if so few give the full run's verdicts when nothing is changed."""
    verdicts = [judgement.verdict for judgement in outcome.judgements]
    pending = doubts(setup) if set(verdicts) - {"untestable"} else []
    setup, enough = replace(setup, engine=None), {setup.machines: True}
    changes, impossible = [], []
    for done, (key, value) in enumerate(pending, 1):
        try:
            changed = setup.with_settings({key: value})
            timed = any(map(needs_events, changed.check("claims")))
            few = min(setup.machines, _MOST_MACHINES_BY_EVENTS if timed else _MOST_MACHINES)
            if few not in enough:
                unchanged = perform(replace(setup, machines=few), "claims").judgements
                enough[few] = [judgement.verdict for judgement in unchanged] == verdicts
            machines = few if enough[few] else setup.machines
            judgements = perform(replace(changed, machines=machines), "claims").judgements
            changes.append(Change(key, value, machines, judgements))
        except InputError as error:
            impossible.append((key, value, str(error).removeprefix("settings: ").removeprefix(f"{setup.file}: ")))
        progress(done, len(pending))
    return Robustness(changes, impossible, outcome.judgements)
