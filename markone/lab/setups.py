"""Finding a scenario, and setting it up with the user's options."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from markone.errors import InputError, error_context, suggestion
from markone.files.shipped import SCENARIOS
from markone.files.toml import read_toml
from markone.lab.claims import Claim
from markone.lab.conditions import Conditions, InputCache, Progress, Scope, ignore_progress
from markone.lab.kinds import scenario_from_document
from markone.lab.scenario import MAX_MACHINES, Scenario, split_settings
from markone.machine.stored import read_stored
from markone.spec.loading import Spec, load_spec
from markone.spec.options import DEFAULT_SEED, Engine, Options
from markone.spec.schema import KEYS

_OF_ANY_PERCEPTRON = (
    *("retina.side", "association.units", "association.excitatory", "association.inhibitory"),
    *("association.threshold", "training.mode", "training.reinforcement"),
)


@dataclass(frozen=True, repr=False)
class Setup:
    """Everything that decides a run's results. `load_setup` makes one, and it can be pickled."""

    name: str
    scenario: Scenario
    """With the user's settings of its own keys applied."""
    base: Spec
    """The chosen spec, before any settings."""
    seed: int
    machines: int
    inputs: InputCache
    engine: Engine | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The user's settings, by dotted key."""
    file: str = ""
    """Where the scenario came from, for messages."""
    skipped_options: tuple[str, ...] = ()
    """A sentence for each option that was given for many scenarios, and that this one cannot take."""
    base_is_users: bool = False
    """Whether the user chose the spec or gave a machine, and should be told where the scenario overrules it."""

    def __post_init__(self) -> None:
        if not 1 <= self.machines <= MAX_MACHINES:
            raise InputError(f"the number of machines must be from 1 to {MAX_MACHINES:,}, not {self.machines:,}")
        if not 0 <= self.seed < 2**63:
            raise InputError(f"the seed must be from 0 to {2**63 - 1}, not {self.seed}")

    def __repr__(self) -> str:
        return f"<Setup: {self.name!r}, spec {self.base.name!r}, {self.machines:,} machines, seed {self.seed}>"

    @property
    def spec(self) -> Spec:
        """The base spec, with the scenario's settings and then the user's applied."""
        with error_context(f"{self.file}, [set]"):
            spec = self.base.with_settings(self.scenario.set_for(self.inputs.start), "Chosen by the scenario.")
        return spec.with_settings(split_settings(self.settings)[0], "Set for this run.")

    @property
    def relevant_constants(self) -> list[str]:
        """The keys of the spec that a report should list. A program or a theorem has no motors, timings or flaws."""
        used = list(self.scenario.constants())
        if self.scenario.of_hardware:
            return used
        spec, ideal = self.spec, load_spec("ideal")
        chosen = {*_OF_ANY_PERCEPTRON, *split_settings(self.scenario.set)[0], *self.settings}
        return [key for key in used if key in chosen or spec.value_of(key) != ideal.value_of(key)]

    @property
    def remarks(self) -> list[str]:
        """A sentence for each of the user's options that has no effect on this run, or that the scenario overrules."""
        return self.remarks_on()

    def remarks_on(self, variants: Collection[str] | None = None) -> list[str]:
        """Return `remarks` for a run of these variants alone."""
        with error_context(self.file):
            remarks = [*self.skipped_options, *self.scenario.remarks(self.conditions(variants=variants))]
        if self.engine and not self.scenario.constants():
            remarks.append(_no_hardware(self, "--engine"))
        return remarks

    def with_settings(self, settings: Mapping[str, Any]) -> "Setup":
        """Return a copy with other values for keys of the spec or of the scenario.

        Raises:
            InputError: A key is unknown or would change nothing, or a value is impossible.
        """
        of_spec, own = split_settings(settings)
        scenario, merged = self.scenario.with_settings(own, "settings"), {**self.settings, **of_spec, **own}
        changed = replace(self, scenario=scenario, settings=merged, inputs=self.inputs.copy())
        changed.spec  # noqa: B018 - the spec explains an unknown key better than the check below
        if unused := [key for key in of_spec if key not in scenario.constants()]:
            raise InputError(
                f"{unused[0]} would change nothing in {self.name}, which does not use it or sets it itself"
            )
        return changed

    def with_claims(self, claims: Sequence[Claim]) -> "Setup":
        """Return a copy that has only these claims, so that the scope "claims" runs only what they need."""
        ids = {claim.id for claim in claims}
        kept = [
            one if one.other_reading_of in ids else one.model_copy(update={"other_reading_of": ""}) for one in claims
        ]
        return replace(self, scenario=self.scenario.model_copy(update={"claims": kept}))

    def conditions(
        self, scope: Scope = "report", variants: Collection[str] | None = None, progress: Progress | None = None
    ) -> Conditions:
        """Return what `Scenario.run` takes. The arguments are those of `perform`."""
        report = progress or ignore_progress
        users = self.base if self.base_is_users else None
        return Conditions(
            self.spec, self.settings, self.seed, self.machines, self.engine, scope, variants, self.inputs, report, users
        )

    def check(self, scope: Scope = "report", variants: Collection[str] | None = None) -> list[Spec]:
        """Load the run's inputs, and return the specs that it would use. The arguments are those of `perform`.

        Raises:
            InputError: Something is wrong that can be known without running.
        """
        conditions = self.conditions(scope, variants)
        with error_context(self.file):
            return self.scenario.specs(conditions)


def shipped_names() -> list[str]:
    """Return the names of the shipped scenarios in alphabetical order, with numbers sorted by value."""
    names = (path.stem for path in SCENARIOS.glob("*.toml"))
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(4), name))


def find_scenario(name: str | Path) -> Path:
    """Return the file of the shipped scenario of this name, or else the name as a path.

    Raises:
        InputError: The name is neither a shipped scenario's nor a file's.
    """
    if str(name) in shipped_names():
        return SCENARIOS / f"{name}.toml"
    path = Path(name)
    if not path.is_file() and path.suffix.lower() != ".toml":
        raise InputError(f"there is no scenario or file named {str(name)!r}; {suggestion(str(name), shipped_names())}")
    return path


def load_setup(
    name: str | Path,
    spec: str | Spec | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    seed: int | None = None,
    machines: int | None = None,
    engine: Engine | None = None,
    machine: str | Path | None = None,
) -> Setup:
    """Read a scenario, and return it ready for `perform`.

    Args:
        name: A shipped scenario's name, or a scenario file.
        spec: A `Spec`, a shipped spec's name or a spec file, in place of the scenario's own.
        settings: Values by dotted key, of the spec or of the scenario's own tables.
        seed: The seed of the first machine and of the cards. The default is 1, or that of `machine`.
        machines: How many differently wired machines to run, in place of the scenario's own number.
        engine: "ensemble" or "events". The default is the faster one wherever the spec allows it.
        machine: A stored machine or its tables. Every machine of the run starts as a copy of it.

    Returns:
        Everything that decides the results of the run.

    Raises:
        InputError: A file cannot be read, or a key or value in it or in `settings` is wrong.
    """
    path = find_scenario(name)
    scenario = scenario_from_document(read_toml(path), path)
    inputs, base_is_users = InputCache(path.resolve().parent), bool(spec or machine)
    if machine:
        if not scenario.takes_a_machine:
            raise InputError(f"{name} builds its own machines; only a standard scenario takes a stored one")
        if isinstance(spec, Spec):
            raise InputError(f"{machine} has its own spec; change it with settings")
        # Tables with no spec need those settings that say how large the machine is. The rest are applied later.
        sizes = {k: value for k, value in split_settings(settings or {})[0].items() if k in KEYS and KEYS[k].built_in}
        labels = partial(_labels_of, name, split_settings(settings or {})[1])
        inputs.start = read_stored(Path(machine), Options(spec, sizes), labels)[0].state
        inputs.start_name, spec = Path(machine).resolve().name, inputs.start.spec
    elif not spec:
        with error_context(f"{name}, spec"):
            spec = load_spec(scenario.spec, folder=path.parent)
    elif not isinstance(spec, Spec):
        spec = load_spec(spec)
    count = scenario.machines if machines is None else machines
    if seed is None:
        seed = inputs.start.seed % 2**63 if inputs.start else DEFAULT_SEED
    setup = Setup(path.stem, scenario, spec, seed, count, inputs, engine, file=str(name), base_is_users=base_is_users)
    return setup.with_settings(settings or {})


def setup_from_options(name: str | Path, options: Options) -> Setup:
    """Return `load_setup` of a scenario with the command-line options applied."""
    seed, machines, engine = options.seed, options.machines, options.engine
    return load_setup(
        name, options.spec, options.settings, seed=seed, machines=machines, engine=engine, machine=options.machine_file
    )


def shipped_setups(options: Options) -> list[Setup]:
    """Return every shipped scenario, each with those of the options that it can take; see `Setup.remarks`.

    Raises:
        InputError: The spec or a setting is wrong, or a setting is of a scenario's own key.
    """
    if options.machine_file:
        raise InputError("a stored machine knows only its own labels; name one scenario for it")
    of_spec, own = split_settings(options.settings)
    setups = [setup_from_options(name, replace(options, spec=None, settings={})) for name in shipped_names()]
    if own:
        setups[0].with_settings(own)  # Explains a misspelt key.
        raise InputError(f"{next(iter(own))} is a key of a scenario; for all of them, set only keys of the spec")
    load_spec(options.spec or "ideal", of_spec)
    return [_with_usable_options(setup, options.spec, of_spec) for setup in setups]


def _labels_of(name: str | Path, settings: Mapping[str, Any]) -> list[str]:
    """The labels that a scenario's own machines have."""
    setup = load_setup(name, settings=settings)
    first = setup.scenario.first_machine(setup.conditions())
    assert first
    return list(first[0].labels)


def _with_usable_options(setup: Setup, spec: str | None, settings: Mapping[str, Any]) -> Setup:
    skipped, constants = [], setup.scenario.constants()
    if spec and not constants:
        skipped.append(_no_hardware(setup, "--spec"))
    elif spec:
        try:
            (changed := replace(setup, base=load_spec(spec), engine=None, base_is_users=True)).check()
            setup = replace(changed, engine=setup.engine)
        except InputError as refusal:
            skipped.append(f"{setup.name} keeps its own spec, since it cannot take {spec}: {refusal}")
    skipped += [f"{key} has no effect on {setup.name}." for key in settings if key not in constants]
    setup = setup.with_settings({key: value for key, value in settings.items() if key in constants})
    if setup.engine == "ensemble" and any(each.clock_reasons() for each in replace(setup, engine=None).check()):
        setup = replace(setup, engine=None)
    return replace(setup, skipped_options=tuple(skipped))


def _no_hardware(setup: Setup, option: str) -> str:
    return f"{setup.name} does not simulate the Mark I's hardware, so {option} has no effect on it."
