"""The sensitivity study: run again with one setting changed at a time, and see what becomes of each claim.

`vary_assumptions` asks whether a scenario's verdicts rest on guesses, for `run --robustness` and `claims`.
`vary_constants` asks how far each constant of a spec moves some results, for `fidelity`.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from markone.errors import InputError
from markone.lab.claims import Judgement
from markone.lab.conditions import Scope
from markone.lab.runs import Outcome, perform
from markone.lab.setups import Setup
from markone.lab.studies.assumptions import (
    KeyValue,
    assumption_changes,
    change_in_words,
    name_of,
    other_values,
    value_of,
)
from markone.lab.studies.jobs import Runner
from markone.spec.loading import Spec
from markone.spec.schema import KEYS
from markone.wording import counted, listed

CLOCK_DIVISOR = 10
"""In `vary_constants`, a change that needs the event engine is run on this many times fewer machines."""

_MOST_MACHINES, _MOST_MACHINES_WITH_CLOCK = 50, 10
_MOST_HALVINGS, _MACHINES_IN_A_SEARCH = 5, 6
_MOST_NAMED = 5

Judgements = Mapping[str, Judgement]
"""By claim id."""


@dataclass(frozen=True)
class Effect:
    """The claims before and after one setting is changed, both judged on the same `machines` wirings."""

    key: str
    value: Any
    machines: int
    needs_clock: bool
    before: Judgements
    after: Judgements
    claim_ids: Collection[str]
    """The claims that the setting can bear on. The others were not run again."""


@dataclass(frozen=True)
class Sensitivity:
    """What a study found."""

    setup: Setup
    """The run that was varied; the first, if there were several."""
    baseline: Judgements
    """With nothing changed, on all the machines."""
    effects: Sequence[Effect]
    impossible: Sequence[tuple[str, Any, str]]
    """The key, the value and the reason, for each change that could not be run."""

    @property
    def keys(self) -> list[str]:
        """The keys that were varied."""
        return list(dict.fromkeys(effect.key for effect in self.effects))

    def flips(self, claim_id: str) -> list[Effect]:
        """The changes that give this claim the opposite verdict."""
        was = self.baseline[claim_id]
        return [each for each in self.effects if claim_id in each.claim_ids and _opposed(was, each.after[claim_id])]

    def nearest_flips(self, claim_id: str) -> list[Effect]:
        """Of `flips`, the smallest change of each setting in each direction."""
        nearest: dict[tuple[str, Any], tuple[float, Effect]] = {}
        for effect in self.flips(claim_id):
            start = _start(self.setup, effect.key, effect.value)
            way, far = (effect.value, 0) if start is None else (effect.value > start, abs(effect.value - start))
            if far < nearest.get((effect.key, way), (math.inf,))[0]:
                nearest[effect.key, way] = far, effect
        return [effect for _, effect in nearest.values()]

    def opposed_readings(self, claim_id: str) -> list[str]:
        """The ids of the claims that read the same source in another sense, and get the opposite verdict."""
        judgement = self.baseline[claim_id]
        first = judgement.claim.other_reading_of or claim_id
        return [
            other_id
            for other_id, other in self.baseline.items()
            if first in (other_id, other.claim.other_reading_of) and _opposed(judgement, other)
        ]

    def depends_on(self, claim_id: str) -> list[str]:
        """The keys of the changes that turn the verdict."""
        return list(dict.fromkeys(effect.key for effect in self.flips(claim_id)))

    def tried_on(self, claim_id: str) -> list[str]:
        """The keys that were varied and can bear on this claim."""
        return list(dict.fromkeys(effect.key for effect in self.effects if claim_id in effect.claim_ids))

    def text(self, claim_id: str) -> str:
        """What turns this claim's verdict, or what it holds across, as a phrase; empty if it is untestable."""
        if self.baseline[claim_id].verdict == "untestable":
            return ""
        turns = [f"the other reading, {other}" for other in self.opposed_readings(claim_id)]
        for effect in self.nearest_flips(claim_id):
            few = (
                f" (on {effect.machines} machines)"
                if effect.machines < min(self.setup.machines, _MOST_MACHINES)
                else ""
            )
            turns.append(change_in_words(self.setup, effect.key, effect.value) + few)
        if turns:
            return f"turns with {'; with '.join(turns)}"
        if not (keys := self.tried_on(claim_id)):
            return "rests on no assumption that has a range"
        names = [name_of(self.setup, key) for key in keys]
        across = counted(len(keys), "assumption") if len(keys) > _MOST_NAMED else f"our guesses at {listed(names)}"
        side = _side(self.baseline[claim_id])
        jumps = {name_of(self.setup, each.key): None for each in self.effects if side * _side(each.after[claim_id]) < 0}
        caution = f", though the measure jumps over the published value with {listed(list(jumps))}" if jumps else ""
        return f"holds across {across}{caution}"


def perform_all(setups: Sequence[Setup], scope: Scope, runner: Runner) -> list[Outcome]:
    """Return what `perform` gives for each setup, with the runs shared among the workers."""
    return runner.map("Scenarios", _perform, len(setups), lambda number: (setups[number], scope))


def constant_changes(spec: Spec) -> list[KeyValue]:
    """Each constant at the ends of its range; without a range, at its other choices or half and twice its value."""
    changes = []
    for key in KEYS:
        entry, value = spec.entries[key], spec.value_of(key)
        values: Iterable[Any]
        if entry.range:
            values = entry.range
        elif isinstance(value, bool):
            values = [not value]
        elif isinstance(value, str):
            part, name = key.split(".")
            values = get_args(type(getattr(spec, part)).model_fields[name].annotation)
        else:
            values = [value // 2 if isinstance(value, int) else value / 2, value * 2]
        changes += other_values(key, value, values)
    return changes


def vary_assumptions(setup: Setup, outcome: Outcome, runner: Runner) -> Sensitivity:
    """Try each of `assumption_changes`, and values inside a range where a measure jumps over the published one.

    Only the claims that a change can bear on are run again. Fewer machines are used if, with nothing changed, they
    give the verdicts of the full run, and a verdict that they leave in doubt is checked on all. A change that brings in
    the slow event engine is neither checked again nor searched.

    Args:
        setup: The run to vary. Its choice of engine is ignored, since a change may need the other.
        outcome: What `perform` gave for it.
        runner: Runs the jobs.
    """
    baseline = _by_id(outcome)
    if all(each.verdict == "untestable" for each in baseline.values()):
        return Sensitivity(setup, baseline, [], [])
    study = _Study([replace(setup, engine=None)], Setup.with_settings, runner, {setup.machines: baseline})
    stage = f"{setup.name}, robustness"

    def fewest_machines(needs_clock: bool) -> int:
        few = _MOST_MACHINES_WITH_CLOCK if needs_clock else _MOST_MACHINES
        while few < setup.machines and _turned(baseline, study.baseline(stage, few)):
            few *= 2
        return min(few, setup.machines)

    has_clock = any(spec.clock_reasons() for spec in replace(setup, engine=None).check("claims"))

    def affordable(effects: Mapping[KeyValue, Effect]) -> dict[KeyValue, Effect]:
        return {change: effect for change, effect in effects.items() if has_clock or not effect.needs_clock}

    def run(changes: Iterable[KeyValue]) -> dict[KeyValue, Effect]:
        effects = study.run(stage, changes, fewest_machines)
        doubtful = [
            change
            for change, effect in affordable(effects).items()
            if effect.machines < setup.machines
            and any(_is_doubtful(effect.before[claim_id], effect.after[claim_id]) for claim_id in effect.claim_ids)
        ]
        return effects | study.run(stage, doubtful, lambda needs_clock: setup.machines)

    ends = run(assumption_changes(setup))
    scouts = min(setup.machines, _MACHINES_IN_A_SEARCH)
    hits = run(_bisect(setup, baseline, affordable(ends), lambda changes: study.run(stage, changes, lambda _: scouts)))
    order = list(dict.fromkeys(key for key, _ in ends))
    effects = sorted((ends | hits).values(), key=lambda effect: order.index(effect.key))
    return Sensitivity(setup, baseline, effects, study.impossible)


def vary_constants(setups: Sequence[Setup], changes: Sequence[KeyValue], runner: Runner) -> Sensitivity:
    """Make each change to the spec under several scenarios, whose own settings still override it.

    Args:
        setups: With one spec and one number of machines, and claims whose ids all differ.
        changes: Some or all of `constant_changes`.
        runner: Runs the jobs.
    """

    def with_constants(setup: Setup, settings: Mapping[str, Any]) -> Setup:
        return replace(setup, base=setup.base.with_settings(settings), inputs=setup.inputs.copy())

    study, machines = _Study(setups, with_constants, runner, {}), setups[0].machines
    few = math.ceil(machines / CLOCK_DIVISOR)
    effects = study.run("Measuring", changes, lambda needs_clock: few if needs_clock else machines)
    return Sensitivity(setups[0], study.baseline("Measuring", machines), list(effects.values()), study.impossible)


class _Study:
    """Runs changed copies of some setups as jobs, and keeps the baselines and the changes that cannot be run."""

    def __init__(
        self,
        setups: Sequence[Setup],
        change: Callable[[Setup, Mapping[str, Any]], Setup],
        runner: Runner,
        baselines: dict[int, Judgements],
    ) -> None:
        self._setups, self._change, self._runner, self._baselines = setups, change, runner, baselines
        self.impossible: list[tuple[str, Any, str]] = []

    def baseline(self, stage: str, machines: int) -> Judgements:
        """The claims with nothing changed, on so many machines."""
        if machines not in self._baselines:
            (result,) = self._runner.map(stage, _judge, 1, lambda number: (self._setups, machines))
            self._keep_baseline(machines, result)
        return self._baselines[machines]

    def run(
        self, stage: str, changes: Iterable[KeyValue], machines_for: Callable[[bool], int]
    ) -> dict[KeyValue, Effect]:
        """The effect of each change that can be run. `machines_for` is told whether the change needs the clock."""
        jobs: dict[KeyValue, tuple[Sequence[Setup], int]] = {}
        needs_clock = {}
        for key, value in changes:
            try:
                borne = (setup.with_claims(setup.scenario.claims_resting_on(key)) for setup in self._setups)
                setups = [self._change(setup, {key: value}) for setup in borne]
                specs = [spec for setup in setups for spec in setup.check("claims")]
            except InputError as error:
                self._refuse(key, value, error)
                continue
            needs_clock[key, value] = any(spec.clock_reasons() for spec in specs)
            jobs[key, value] = setups, machines_for(needs_clock[key, value])

        counts = sorted({machines for _, machines in jobs.values()} - set(self._baselines))
        queue = [*((self._setups, machines) for machines in counts), *jobs.values()]
        results = self._runner.map(stage, _judge, len(queue), queue.__getitem__)
        for machines, result in zip(counts, results, strict=False):
            self._keep_baseline(machines, result)

        effects = {}
        for (change, (_, machines)), result in zip(jobs.items(), results[len(counts) :], strict=True):
            if isinstance(result, InputError):
                self._refuse(*change, result)
            else:
                before = self._baselines[machines]
                effects[change] = Effect(
                    *change, machines, needs_clock[change], before, {**before, **result}, set(result)
                )
        return effects

    def _keep_baseline(self, machines: int, result: Judgements | InputError) -> None:
        if isinstance(result, InputError):
            raise result
        self._baselines[machines] = result

    def _refuse(self, key: str, value: Any, error: InputError) -> None:
        reason = str(error).removeprefix("settings: ").removeprefix(f"{self._setups[0].file}: ")
        self.impossible.append((key, value, reason))


def _perform(job: tuple[Setup, Scope]) -> Outcome:
    return perform(*job, processes=1)


def _judge(job: tuple[Sequence[Setup], int]) -> Judgements | InputError:
    """Run in a worker. A refusal is returned, so that one impossible change does not end the study."""
    setups, machines = job
    try:
        return _by_id(*(perform(replace(setup, machines=machines), "claims", processes=1) for setup in setups))
    except InputError as error:
        return error


def _bisect(
    setup: Setup,
    baseline: Judgements,
    ends: Mapping[KeyValue, Effect],
    run: Callable[[Iterable[KeyValue]], Mapping[KeyValue, Effect]],
) -> list[KeyValue]:
    """Where a claim is missed on one side at the baseline and on the other at a range's end, look between for a hit.

    All the searches take each step together, as one batch of jobs. Returns the changes that seem to hit.
    """
    brackets = {}
    for (key, end), effect in ends.items():
        start = _start(setup, key, end)
        for claim_id, was in baseline.items():
            if start is not None and _side(was) * _side(effect.after[claim_id]) < 0:
                brackets[key, end, claim_id] = start, end, isinstance(start + end, int)

    found: dict[KeyValue, None] = {}
    for _ in range(_MOST_HALVINGS):
        middles = {}
        for search, (near, far, whole) in brackets.items():
            middle = (near + far) // 2 if whole else float(f"{(near + far) / 2:.3g}")
            if middle not in (near, far):
                middles[search] = middle
        effects = run(dict.fromkeys((key, middle) for (key, _, _), middle in middles.items()))
        halved = {}
        for (key, end, claim_id), middle in middles.items():
            if (key, middle) not in effects:
                continue
            near, far, whole = brackets[key, end, claim_id]
            if side := _side(effects[key, middle].after[claim_id]):
                same_side = side == _side(baseline[claim_id])
                halved[key, end, claim_id] = (middle, far, whole) if same_side else (near, middle, whole)
            else:
                found[key, middle] = None
        brackets = halved
    return list(found)


def _start(setup: Setup, key: str, tried: Any) -> float | None:
    """The number from which a setting is moved to `tried`, if it is one. An unset key stands at its range's top."""
    value = value_of(setup, key)
    if value is None:
        value = next((max(each.range) for each in setup.scenario.assumptions if each.key == key and each.range), None)
    start = value[0] if isinstance(value, list) and value else value
    if isinstance(tried, str | bool) or not isinstance(start, int | float) or not math.isfinite(start):
        return None
    return start


def _is_doubtful(before: Judgement, after: Judgement) -> bool:
    """Whether more machines might give a changed run another verdict than these few did."""
    if not before.measure or not after.measure or (before.measure, before.share) == (after.measure, after.share):
        return False
    turned = before.verdict != after.verdict
    if after.share_of_machines == 0:
        # A few machines can never show that a report is rare, so it is asked whether the measure itself has moved.
        return turned and not before.measure.lies_apart_from(after.measure)
    return after.close or (turned and not (after.share or after.measure).interval)


def _opposed(one: Judgement, other: Judgement) -> bool:
    return {one.verdict, other.verdict} == {"agrees", "disagrees"}


def _side(judgement: Judgement) -> int:
    """+1 for a claim missed from above, -1 from below, and 0 for one that is not missed."""
    if judgement.verdict != "disagrees" or judgement.measured is None or judgement.claim.published is None:
        return 0
    return 1 if judgement.measured > judgement.claim.published else -1


def _turned(before: Judgements, after: Judgements) -> list[Judgement]:
    return [each for claim_id, each in after.items() if each.verdict != before[claim_id].verdict]


def _by_id(*outcomes: Outcome) -> Judgements:
    return {each.claim.id: each for outcome in outcomes for each in outcome.judgements}
