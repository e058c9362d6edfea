"""A user's options, laid on one scenario or on all. An option that has no part in a run is refused or remarked on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from markone.errors import InputError
from markone.lab.catalogue import shipped_names
from markone.lab.runs import Setup, load_setup
from markone.lab.scenario import split_settings
from markone.machine.engines import Engine, needs_events
from markone.spec.loading import load_spec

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
            timed = self.engine == "ensemble" and any(map(needs_events, changed.check()))
            jobs.append((changed if timed else replace(changed, engine=self.engine), remarks))
        return jobs


def engine_remarks(setup: Setup) -> list[str]:
    if setup.engine and not setup.scenario.constants():
        return [f"{setup.name} does not run on the cabinet, so --engine has no effect on it."]
    return []
