"""What `--spec`, `--set` and `--seed` asked for, kept apart from their defaults so that none is silently ignored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from markone.cards.deck import Framing
from markone.errors import InputError
from markone.machine.machine import Machine
from markone.spec.loading import Spec, load_spec


@dataclass(frozen=True)
class Choices:
    spec: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    variant: str | None = None

    @property
    def seed_or_default(self) -> int:
        return 1 if self.seed is None else self.seed

    def load_spec(self) -> Spec:
        return load_spec(self.spec or "mark-i", self.settings)

    def new_machine(self, labels: Sequence[str] = ("E", "X"), framing: Framing = "fit") -> Machine:
        return Machine(self.load_spec(), labels, self.seed_or_default, framing)

    def refuse(self, path: object) -> None:
        """For a machine that is already built, on which they could have no effect."""
        if self != Choices():
            raise InputError(f"{path} has its own spec, settings and seed; leave those options out")

    def refuse_variant(self) -> None:
        if self.variant:
            raise InputError("only a scenario or a record has variants; leave --variant out")
