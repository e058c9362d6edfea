"""The first machine of a run, with its cards in order, for those who want to watch it or measure it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

from markone.cards.deck import Deck
from markone.errors import InputError
from markone.lab.record import read_record
from markone.lab.runs import Setup, load_setup, shipped_names
from markone.lab.scenario import Origin
from markone.spec.loading import Spec


@dataclass(frozen=True)
class Lessons:
    """An operator who does not shuffle takes `Machine(spec, labels, seed)` through `deck` just as the run did."""

    title: str
    spec: Spec
    labels: tuple[str, ...]
    seed: int
    deck: Deck
    origin: Origin


def open_lessons(
    name: str | Path,
    spec: str | Spec | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    variant: str | None = None,
) -> Lessons:
    """From a shipped scenario, a scenario file or a record."""
    is_record = str(name) not in shipped_names() and (Path(name).suffix == ".markone" or is_zipfile(name))
    if not is_record:
        return first_lessons(load_setup(name, spec, settings, seed=1 if seed is None else seed), variant)
    setup = read_record(Path(name)).setup
    if spec or settings or seed not in (None, setup.seed):
        raise InputError(f"{name} is a record, which has its own spec, settings and seed; leave those options out")
    return first_lessons(setup, variant)


def first_lessons(setup: Setup, variant: str | None = None) -> Lessons:
    """Of the variant named, or else the first; up to any damage."""
    first = setup.scenario.first_machine(setup.conditions(variants=[variant] if variant else None))
    if first is None:
        raise InputError(f"{setup.name} does not run on the cabinet; `markone run {setup.name}` writes its report")
    spec, deck = first
    return Lessons(setup.scenario.title, spec, deck.labels, setup.seed, deck, setup.scenario.origin)
