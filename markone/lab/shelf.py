"""The shelf: everything that a run takes from outside its scenario, kept so that a record can carry it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from markone.cards.deck import Deck
from markone.errors import InputError
from markone.spec.loading import Spec, load_spec


@dataclass
class Shelf:
    folder: Path | None
    """Where the scenario's paths start. None for a record's shelf, which opens no file and draws no card."""
    specs: dict[str, Spec] = field(default_factory=dict)
    decks: dict[str, Deck] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What was noticed in reading the cards."""

    def spec(self, name: str) -> Spec:
        if name not in self.specs:
            self.specs[name] = load_spec(name, folder=self._open(f"the spec {name!r}"))
        return self.specs[name]

    def deck(self, key: str, make: Callable[[Path], Deck]) -> Deck:
        """The deck kept under `key`, made from the scenario's folder when first asked for."""
        if key not in self.decks:
            self.decks[key] = make(self._open("these cards"))
        return self.decks[key]

    def copy(self) -> "Shelf":
        """A shelf that starts with the same things, and whose additions stay its own."""
        return Shelf(self.folder, dict(self.specs), dict(self.decks), list(self.notes))

    def _open(self, wanted: str) -> Path:
        if self.folder is None:
            raise InputError(f"the record does not hold {wanted}")
        return self.folder
