"""What every kind of experiment is given to run on: its options, its inputs, and the cores."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

from numpy.typing import NDArray

from markone.cards.deck import Deck
from markone.errors import InputError
from markone.machine.state import MachineState
from markone.processes import map_on_all_cores
from markone.spec.loading import Spec, load_spec
from markone.spec.options import Engine

Scope = Literal["report", "measures", "claims"]
"""How much a run computes: everything; the curves and measures; or only what the claims need."""
Progress = Callable[[int, int], None]
"""Called with (done, total)."""

_STEPS_IN_A_JOB = 1000
_Result = TypeVar("_Result")


@dataclass
class InputCache:
    """What a run takes from outside its scenario, kept so that a record can store it."""

    folder: Path | None
    """Where the scenario's paths start. It is None in a record, which must already hold whatever is asked for."""
    specs: dict[str, Spec] = field(default_factory=dict)
    decks: dict[str, Deck] = field(default_factory=dict)
    """By `recipe_key`."""
    notes: list[str] = field(default_factory=list)
    """Warnings from reading the cards."""
    tables: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Wiring lists and digitised curves, by `recipe_key`."""
    start: MachineState | None = None
    """The machine of which all are copies, if the user gave one."""
    start_name: str = ""

    def spec(self, name: str) -> Spec:
        """Return the shipped spec or spec file of this name, loading it on first use."""
        if name not in self.specs:
            self.specs[name] = load_spec(name, folder=self._folder_for(f"the spec {name!r}"))
        return self.specs[name]

    def deck(self, recipe: Mapping[str, Any], make: Callable[[Path], Deck]) -> Deck:
        """Return the deck that `recipe` describes in full. On first use, `make` builds it, given the folder."""
        if (key := recipe_key(recipe)) not in self.decks:
            self.decks[key] = make(self._folder_for("these cards"))
        return self.decks[key]

    def table(self, recipe: Mapping[str, Any], read: Callable[[Path], NDArray[Any]]) -> NDArray[Any]:
        """Return the numbers of the file that `recipe` describes. On first use, `read` gives them, given the folder."""
        if (key := recipe_key(recipe)) not in self.tables:
            self.tables[key] = read(self._folder_for("one of the scenario's tables"))
        return self.tables[key]

    def copy(self) -> "InputCache":
        """Return a cache with the same content, whose additions do not reach this one."""
        return replace(
            self, specs=dict(self.specs), decks=dict(self.decks), notes=list(self.notes), tables=dict(self.tables)
        )

    def _folder_for(self, wanted: str) -> Path:
        if self.folder is None:
            raise InputError(f"the record does not hold {wanted}")
        return self.folder


@dataclass(frozen=True)
class Conditions:
    """What a scenario is given to run on. `Setup.conditions` makes them."""

    spec: Spec
    """The chosen spec, with the scenario's settings and then the user's applied."""
    settings: Mapping[str, Any]
    """The user's settings, of the spec and of the scenario's own keys."""
    seed: int
    machines: int
    engine: Engine | None
    scope: Scope
    variants: Collection[str] | None
    """The variants to run; None for all."""
    inputs: InputCache
    progress: Progress
    users_spec: Spec | None = None
    """The spec that the user chose, or that of the user's machine, before any settings."""
    processes: int | None = None
    """The most that `run_jobs` may use; None for one for each core."""

    def run_jobs(self, jobs: Sequence[Callable[["Conditions"], _Result]], least_seconds: float = 0) -> list[_Result]:
        """Call each job with these conditions, on several cores if that will save time, and return the results.

        Args:
            jobs: They must pickle. Each reports its own progress as if it were the whole run.
            least_seconds: What a job is known to take at least.
        """
        finished = 0

        def report(done: int, total: int) -> None:
            self.progress(
                finished * _STEPS_IN_A_JOB + done * _STEPS_IN_A_JOB // max(total, 1), len(jobs) * _STEPS_IN_A_JOB
            )

        def count() -> None:
            nonlocal finished
            finished += 1
            report(0, 1)

        here, there = (partial(_call_with, replace(self, progress=each)) for each in (report, ignore_progress))
        return map_on_all_cores(
            here, jobs, count, least_seconds=least_seconds, in_worker=there, processes=self.processes
        )

    def progress_counter(self, total: int) -> Callable[[int], None]:
        """Return a function that adds to the work done, out of `total`, and tells `progress`."""
        done = 0

        def advance(amount: int) -> None:
            nonlocal done
            done += amount
            self.progress(done, total)

        return advance


def ignore_progress(done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


def _call_with(conditions: Conditions, job: Callable[[Conditions], _Result]) -> _Result:
    return job(conditions)


def recipe_key(recipe: Mapping[str, Any]) -> str:
    """Return a deck's recipe as JSON that is the same whatever the order of its keys, and for 14 as for 14.0."""

    def simplest(text: str) -> float:
        return int(float(text)) if float(text).is_integer() else float(text)

    return json.dumps(json.loads(json.dumps(dict(sorted(recipe.items()))), parse_float=simplest))
