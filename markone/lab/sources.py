"""A machine and its cards, from whatever the user names: a scenario, a record, images or a stored machine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from zipfile import is_zipfile

from markone.cards.deck import Deck
from markone.cards.figures import letter_deck
from markone.cards.folders import read_folder
from markone.cards.images import SUFFIXES
from markone.errors import InputError
from markone.files.archive import read_archive
from markone.lab.training import choose_framing
from markone.machine.machine import Machine
from markone.machine.operator import Operator, load_with_operator
from markone.spec.options import Options

_RECORD = "record.markone"
_POSED_COPIES = 20


@dataclass(frozen=True)
class Source:
    kind: Literal["letters", "folder", "machine", "scenario"]
    """A scenario's deck is the whole experiment, in order; the others are gone through again and again."""
    title: str
    machine: Machine
    operator: Operator | None
    """None for a machine stored without cards."""
    notes: tuple[str, ...] = ()
    origin: str = ""
    """A scenario's."""


def open_source(
    name: str | Path | None,
    options: Options,
    progress: Callable[[int, int], None] | None = None,
    machine: Machine | None = None,
) -> Source:
    """With no `name`, E against X. With `machine`, that one takes a folder's or scenario's cards."""
    path = Path(name or "")
    if name is None:
        options.refuse_variant()
        machine = Machine(options.load_spec(), ("E", "X"), options.seed_or_default)
        return Source("letters", "E against X", machine, Operator(machine, drawn_cards(machine, machine.labels)))
    if path.is_dir() and not (path / _RECORD).is_file():
        return _folder(path, options, progress, machine)
    if path.suffix.lower() in SUFFIXES:
        raise InputError(f"{path} is one image; name a folder with a subfolder for each label, or a stored machine")
    if (path.suffix == ".markone" or is_zipfile(path)) and read_archive(path).kind == "machine":
        if machine:
            raise InputError(f"{path} is a second machine; with --machine, name a folder or a scenario")
        options.refuse(path)
        return Source("machine", path.name, *load_with_operator(path))
    return _scenario(path / _RECORD if path.is_dir() and not _is_shipped(name) else name, options, machine)


def drawn_cards(machine: Machine, figures: Sequence[str]) -> Deck:
    """These letters or shapes, upright and in many slight poses."""
    return letter_deck(figures, copies=_POSED_COPIES, shift_cells=2, seed=machine.seed, side=machine.spec.retina.side)


def _folder(
    path: Path, options: Options, progress: Callable[[int, int], None] | None, machine: Machine | None
) -> Source:
    options.refuse_variant()
    spec, seed = machine.spec if machine else options.load_spec(), options.seed_or_default
    folder = read_folder(path, spec.retina.side, progress)
    machine = machine or Machine(spec, folder.labels, seed, choose_framing(spec, folder, seed))
    operator = _operator(machine, folder.deck(machine.framing), path, shuffles=True)
    return Source("folder", path.resolve().name, machine, operator, folder.notes)


def _scenario(name: str | Path, options: Options, machine: Machine | None) -> Source:
    from markone.lab.lessons import open_lessons  # Slow to import, and the panel's first frame must not wait for it.

    lessons = open_lessons(name, options.spec, options.settings, options.seed, options.variant)
    machine = machine or Machine(lessons.spec, lessons.labels, lessons.seed)
    operator = _operator(machine, lessons.deck, name, shuffles=False)
    return Source("scenario", lessons.title, machine, operator, origin=lessons.origin)


def _is_shipped(name: str | Path) -> bool:
    from markone.lab.runs import shipped_names

    return str(name) in shipped_names()


def _operator(machine: Machine, deck: Deck, name: str | Path, *, shuffles: bool) -> Operator:
    if deck.light.shape[1:] != machine.light.shape:
        raise InputError(f"the cards of {name} are for a retina of side {len(deck.light[0])}, not {len(machine.light)}")
    if unknown := [label for label in deck.labels if label not in machine.labels]:
        raise InputError(f"{name} has the label {unknown[0]!r}, and the machine knows {', '.join(machine.labels)}")
    return Operator(machine, deck, shuffles=shuffles)
