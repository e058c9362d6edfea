"""Setting a scenario up, running it, and judging its claims."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from markone.errors import InputError, suggestion
from markone.files.shipped import SCENARIOS
from markone.files.toml import read_toml
from markone.lab.claims import Judgement, judge
from markone.lab.findings import Findings, Measure
from markone.lab.kinds import scenario_from_document
from markone.lab.scenario import (
    MAX_MACHINES,
    Conditions,
    InputCache,
    Progress,
    Scenario,
    Scope,
    error_context,
    split_settings,
)
from markone.machine.engines import Engine
from markone.plots.data import Curve
from markone.spec.loading import Spec, load_spec


def shipped_names() -> list[str]:
    """In alphabetical order, with numbers by their value."""
    names = (path.stem for path in SCENARIOS.glob("*.toml"))
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(4), name))


def find_scenario(name: str | Path) -> Path:
    """The file of a shipped scenario, or else the file of that name."""
    if str(name) in shipped_names():
        return SCENARIOS / f"{name}.toml"
    path = Path(name)
    if not path.is_file() and path.suffix.lower() != ".toml":
        raise InputError(f"there is no scenario or file named {str(name)!r}; {suggestion(str(name), shipped_names())}")
    return path


def read_scenario(path: Path) -> Scenario:
    return scenario_from_document(read_toml(path), path)


@dataclass(frozen=True)
class Setup:
    """Everything that decides a run's results. It can be pickled."""

    name: str
    scenario: Scenario
    """With the user's settings of its own keys."""
    base: Spec
    """The chosen spec, before any settings."""
    seed: int
    machines: int
    inputs: InputCache
    engine: Engine | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The user's, by dotted key."""
    file: str = ""
    """Where it came from, for messages."""

    def __post_init__(self) -> None:
        if not 1 <= self.machines <= MAX_MACHINES:
            raise InputError(f"the number of machines must be from 1 to {MAX_MACHINES:,}, not {self.machines:,}")
        if not 0 <= self.seed < 2**63:
            raise InputError(f"the seed must be from 0 to {2**63 - 1}, not {self.seed}")

    @property
    def spec(self) -> Spec:
        """The base, under the scenario's settings and then the user's."""
        with error_context(f"{self.file}, [set]"):
            spec = self.base.with_settings(self.scenario.set, "Chosen by the scenario.")
        return spec.with_settings(split_settings(self.settings)[0], "Set for this run.")

    def with_settings(self, settings: Mapping[str, Any]) -> "Setup":
        """A copy with other constants of the spec, or other values for the scenario's own keys."""
        of_spec, own = split_settings(settings)
        scenario = self.scenario.with_settings(own, "settings")
        changed = replace(
            self, scenario=scenario, settings={**self.settings, **of_spec, **own}, inputs=self.inputs.copy()
        )
        changed.spec  # noqa: B018 - an unknown key is better explained by the spec
        if idle := [key for key in of_spec if key not in scenario.constants()]:
            raise InputError(f"{idle[0]} would change nothing in {self.name}, which does not use it or sets it itself")
        return changed

    def conditions(
        self, scope: Scope = "report", variants: Collection[str] | None = None, progress: Progress | None = None
    ) -> Conditions:
        report = progress or (lambda done, total: None)
        return Conditions(
            self.spec, self.settings, self.seed, self.machines, self.engine, scope, variants, self.inputs, report
        )

    def check(self, scope: Scope = "report", variants: Collection[str] | None = None) -> list[Spec]:
        """Refuse now whatever can be known to be wrong without running. Returns the specs that a run would use."""
        conditions = self.conditions(scope, variants)
        with error_context(self.file):
            return self.scenario.specs(conditions)


@dataclass(frozen=True)
class Outcome:
    findings: Findings
    judgements: list[Judgement]
    """One for each claim, in the scenario's order."""

    @property
    def checksum(self) -> str:
        return hashlib.sha256(self.findings.evidence).hexdigest()

    @property
    def curves(self) -> list[Curve]:
        return [curve for plot in self.findings.plots for curve in plot.curves]

    @property
    def measures(self) -> Mapping[str, Measure]:
        return self.findings.measures

    def judgement(self, claim_id: str) -> Judgement:
        """Return the judgement of the claim with this id, or raise `KeyError`."""
        return {each.claim.id: each for each in self.judgements}[claim_id]

    def document(self) -> dict[str, Any]:
        """The results as plain data."""
        curves = [
            {"name": curve.name, "role": curve.role}
            | {column: list(getattr(curve, column)) for column in ("x", "mean", "low", "high")}
            for curve in self.curves
        ]
        claims = [
            {
                "id": each.claim.id,
                "text": each.claim.text,
                "grade": each.claim.grade,
                "source": each.claim.source,
                "metric": each.claim.metric,
                "published": each.claim.published,
                "compare": each.claim.compare,
                "tolerance": each.claim.tolerance,
                "measured": each.measured,
                "verdict": each.verdict,
                "comment": each.comment,
            }
            for each in self.judgements
        ]
        return {"checksum": self.checksum, "curves": curves, "claims": claims}


def load_setup(
    name: str | Path,
    spec: str | Spec | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    seed: int = 1,
    machines: int | None = None,
    engine: Engine | None = None,
) -> Setup:
    """A shipped scenario or a scenario file, ready to run. What is not given is the scenario's own."""
    path = find_scenario(name)
    scenario = read_scenario(path)
    if not spec:
        with error_context(f"{name}, spec"):
            spec = load_spec(scenario.spec, folder=path.parent)
    elif not isinstance(spec, Spec):
        spec = load_spec(spec)
    count = scenario.machines if machines is None else machines
    setup = Setup(path.stem, scenario, spec, seed, count, InputCache(path.resolve().parent), engine, file=str(name))
    return setup.with_settings(settings or {})


def perform(
    setup: Setup, scope: Scope = "report", variants: Collection[str] | None = None, progress: Progress | None = None
) -> Outcome:
    """Run the experiment and judge its claims. A claim about a variant that was left out is untestable."""
    scenario, conditions = setup.scenario, setup.conditions(scope, variants, progress)
    objection = _fitted({setup.name, scenario.copy_of}, setup.check(scope, variants))
    findings = scenario.run(conditions)
    for number, claim in enumerate(scenario.claims, 1):
        if claim.metric and claim.metric not in findings.measures and not scenario.checks_metrics:
            hint = suggestion(claim.metric, findings.measures)
            raise InputError(f"{setup.file}: claims[{number}].metric {claim.metric!r} is not measured; {hint}")
    return Outcome(
        findings, [judge(claim, findings.measures.get(claim.metric), objection) for claim in scenario.claims]
    )


def _fitted(names: set[str], specs: list[Spec]) -> str:
    """Why these specs are no evidence about the scenario of these names; empty if they are."""
    fitted = {
        key: None
        for spec in specs
        for key, entry in spec.entries.items()
        if entry.grade == "fitted" and (not entry.fitted_to or names & {Path(name).stem for name in entry.fitted_to})
    }
    if not fitted:
        return ""
    keys = ", ".join(list(fitted)[:3]) + (f" and {len(fitted) - 3} more" if len(fitted) > 3 else "")
    return f"The spec has constants that were fitted ({keys}), and a fit is no evidence for what it was fitted to."


Job = tuple[Setup, list[str]]
"""A setup, and remarks on the options that it leaves unused."""


@dataclass(frozen=True)
class Request:
    spec: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 1
    machines: int | None = None
    engine: Engine | None = None

    def one(self, name: str) -> Job:
        setup = load_setup(name, self.spec, self.settings, seed=self.seed, machines=self.machines, engine=self.engine)
        return setup, engine_remarks(setup)

    def every(self) -> list[Job]:
        """Each shipped scenario, under those of the options that it can take."""
        of_spec, own = split_settings(self.settings)
        bare = [replace(self, spec=None, settings={}).one(name) for name in shipped_names()]
        if own:
            bare[0][0].with_settings(own)
            raise InputError(f"{next(iter(own))} is a key of a scenario; for all of them, set only keys of the spec")
        load_spec(self.spec or "ideal", of_spec)
        jobs = []
        for setup, remarks in bare:
            if self.spec and setup.scenario.constants():
                try:
                    (respecified := replace(setup, base=load_spec(self.spec))).check()
                    setup = respecified
                except InputError as refusal:
                    remarks.append(f"{setup.name} keeps its own spec, since it cannot take {self.spec}: {refusal}")
            elif self.spec:
                remarks.append(f"{setup.name} does not run on the cabinet, so --spec has no effect on it.")
            used = {key: value for key, value in of_spec.items() if key in setup.scenario.constants()}
            remarks += [f"{key} has no effect on {setup.name}." for key in of_spec if key not in used]
            changed = replace(setup.with_settings(used), engine=None)
            timed = self.engine == "ensemble" and any(spec.clock_reasons() for spec in changed.check())
            jobs.append((changed if timed else replace(changed, engine=self.engine), remarks))
        return jobs


def engine_remarks(setup: Setup) -> list[str]:
    if setup.engine and not setup.scenario.constants():
        return [f"{setup.name} does not run on the cabinet, so --engine has no effect on it."]
    return []
