"""A machine and its next cards, from whatever the user names: a scenario, a record, images or a stored machine."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from markone.bench.choice import Choice
from markone.cards.deck import Deck
from markone.cards.figures import FIGURES, letter_deck
from markone.cards.folders import read_folder
from markone.errors import InputError
from markone.files.archive import read_archive
from markone.lab.catalogue import shipped_names
from markone.lab.lessons import open_lessons
from markone.lab.training import choose_framing
from markone.machine.machine import Machine
from markone.machine.operator import Operator, card_order
from markone.machine.storage import load_with_operator

_POSED_COPIES = 20


@dataclass(frozen=True)
class Run:
    machine: Machine
    operator: Operator | None
    """None for a stored machine that has no cards."""
    ends: bool = False
    """Whether the deck is the whole of an experiment, and not one to go through again and again."""
    notes: tuple[str, ...] = ()

    def with_cards(self) -> "Run":
        """A machine with no cards gets drawn ones, if its labels are letters or shapes."""
        machine = self.machine
        if self.operator:
            return self
        if not set(machine.labels) <= set(FIGURES):
            raise InputError(
                "this machine is stored without cards: name a folder or scenario, and give it as --machine"
            )
        deck = letter_deck(machine.labels, copies=_POSED_COPIES, seed=machine.seed % 2**32, side=len(machine.light))
        return replace(self, operator=Operator(machine, deck), notes=(*self.notes, "The cards are drawn figures."))

    def cards_within(self, cards: int) -> int:
        """So many cards, or as many as the experiment has left."""
        if self.operator and self.ends:
            return min(cards, len(self.operator.deck) - self.operator.progress.lessons)
        return cards

    def next_cards(self, cards: int) -> Deck:
        """The cards that the operator will teach next, in order."""
        assert self.operator
        deck, seeds = self.operator.deck, self.machine.cabinet.seeds
        passes, order = np.divmod(self.operator.progress.lessons + np.arange(self.cards_within(cards)), len(deck))
        for number in np.unique(passes).tolist() if self.operator.shuffles else ():
            order[passes == number] = card_order(seeds, number, len(deck))[0, order[passes == number]]
        return deck.take(order)


def open_run(source: str | None, choice: Choice, stored: Path | None = None) -> Run:
    """With no `source`, a new machine for E against X. With `stored`, that machine takes the source's cards."""
    path = Path(source) if source and source not in shipped_names() else None
    if path and (path.suffix == ".markone" or path.is_file()) and path.suffix != ".toml" and _is_machine(path):
        if stored:
            raise InputError(f"{path} and {stored} are two machines; with --machine, name a folder or a scenario")
        source, stored = None, path
    if stored:
        choice.refuse(stored)
    if not source:
        return Run(*load_with_operator(stored)) if stored else Run(choice.new_machine(), None)
    machine = Machine.load(stored) if stored else None
    if path and path.is_dir():
        spec = machine.spec if machine else choice.load_spec()
        folder, seed = read_folder(path, spec.retina.side), choice.seed_or_default
        machine = machine or Machine(spec, folder.labels, seed, choose_framing(spec, folder, seed))
        return Run(machine, _operator(machine, folder.deck(machine.framing), source, True), notes=tuple(folder.notes))
    lessons = open_lessons(source, choice.spec, choice.settings, choice.seed)
    machine = machine or Machine(lessons.spec, lessons.labels, lessons.seed)
    return Run(machine, _operator(machine, lessons.deck, source, False), ends=True)


def _is_machine(path: Path) -> bool:
    return read_archive(path).kind == "machine"


def _operator(machine: Machine, deck: Deck, source: str, shuffles: bool) -> Operator:
    if deck.light.shape[1:] != machine.light.shape:
        raise InputError(
            f"the cards of {source} are for a retina of side {deck.light.shape[1]}, not {len(machine.light)}"
        )
    if unknown := [label for label in deck.labels if label not in machine.labels]:
        raise InputError(f"{source} has the label {unknown[0]!r}, and the machine knows {', '.join(machine.labels)}")
    return Operator(machine, deck, shuffles=shuffles)
