"""What the panel can open: E against X, a folder of images, a scenario, a record or a stored machine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

from markone.cards.figures import letter_deck
from markone.cards.images import SUFFIXES
from markone.errors import InputError
from markone.files.archive import read_archive
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.machine.spec import Spec, load_spec
from markone.machine.storage import load_with_operator
from markone.panel.session import Session

_POSED_COPIES = 20
_CAVEATS = {
    "ibm-704": "Reconstructed from the IBM 704, not the Mark I",
    "paper": "From the 1958 paper, not from the Mark I",
    "textbook": "From the textbooks, not from the Mark I",
    "ours": "Not a historical experiment",
}
"""By a scenario's origin: what must be said of it beside the Mark I's nameplate."""


@dataclass(frozen=True)
class Choices:
    """What the user asked for; None leaves it to whatever is opened."""

    seed: int | None = None
    spec: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    variant: str | None = None

    def machine(self) -> tuple[Spec, int]:
        if self.variant:
            raise InputError("only a scenario or a record has variants; leave --variant out")
        return load_spec(self.spec or "mark-i", self.settings), 1 if self.seed is None else self.seed


def open_source(
    source: str | Path | None,
    choices: Choices,
    tell: Callable[[str], None] = lambda note: None,
    progress: Callable[[int, int], None] | None = None,
) -> Session:
    """A session, not yet running. `tell` gets the notes on a folder's images.

    A folder that holds a record is the result of a run, and not a folder of images.
    """
    if source is None:
        return _letters(*choices.machine())
    path = Path(source)
    if path.is_dir() and not (path / "record.markone").is_file():
        return _folder(path, *choices.machine(), tell, progress)
    if path.suffix.lower() in SUFFIXES:
        raise InputError(f"{path} is one image: open a folder or a machine, and then drop the image on the window")
    if (path.suffix == ".markone" or is_zipfile(path)) and read_archive(path).kind == "machine":
        if choices != Choices():
            raise InputError(
                f"{path} is a stored machine, with its own spec, settings and seed; leave those options out"
            )
        return Session(path.name, *load_with_operator(path), precious=True)
    return _lessons(source, choices)


def _letters(spec: Spec, seed: int) -> Session:
    deck = letter_deck("EX", copies=_POSED_COPIES, shift_cells=2, seed=seed, side=spec.retina.side)
    machine = Machine(spec, deck.labels, seed)
    return Session("E against X", machine, Operator(machine, deck))


def _folder(
    path: Path, spec: Spec, seed: int, tell: Callable[[str], None], progress: Callable[[int, int], None] | None
) -> Session:
    from markone.cards.folders import read_folder
    from markone.lab.training import choose_framing

    folder = read_folder(path, spec.retina.side, progress)
    for note in folder.notes:
        tell(note)
    machine = Machine(spec, folder.labels, seed, choose_framing(spec, folder, seed))
    return Session(path.resolve().name, machine, Operator(machine, folder.deck(machine.framing)), precious=True)


def _lessons(source: str | Path, choices: Choices) -> Session:
    from markone.lab.catalogue import shipped_names
    from markone.lab.lessons import open_lessons
    from markone.lab.record import read_record
    from markone.lab.runs import load_setup

    if Path(source).is_dir() and str(source) not in shipped_names():
        source = Path(source, "record.markone")
    lessons = open_lessons(source, choices.spec, choices.settings, choices.seed, choices.variant)
    machine = Machine(lessons.spec, lessons.labels, lessons.seed)
    session = Session(lessons.title, machine, Operator(machine, lessons.deck, shuffles=False), script=True)
    setup = read_record(Path(source)).setup if is_zipfile(source) else load_setup(source)
    session.caveat = _CAVEATS.get(setup.scenario.origin, "")
    return session
