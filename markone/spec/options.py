"""The user's options for a run. Each is None until it is given, so that none can be silently ignored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from markone.errors import InputError
from markone.spec.loading import DEFAULT_SPEC, Spec, load_spec

DEFAULT_SEED = 1

Engine = Literal["ensemble", "events"]
"""Arrays with no clock, or a simpy machine for each seed."""


@dataclass(frozen=True)
class Options:
    """What `--spec`, `--set`, `--seed`, `--variant`, `--machines`, `--engine` and `--machine` asked for."""

    spec: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    variant: str | None = None
    machines: int | None = None
    engine: Engine | None = None
    machine_file: Path | None = None
    """A stored machine or its tables, in place of a new one."""

    @property
    def seed_or_default(self) -> int:
        return DEFAULT_SEED if self.seed is None else self.seed

    def load_spec(self) -> Spec:
        """The chosen spec, with the settings applied."""
        return load_spec(self.spec or DEFAULT_SPEC, self.settings)

    def refuse_variant(self) -> None:
        if self.variant:
            raise InputError("only a scenario or a record has variants; leave --variant out")
