"""A machine on the bench, and the cards that it will be given next."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from markone.cards.deck import Deck
from markone.cards.figures import FIGURES
from markone.errors import InputError
from markone.lab.sources import drawn_cards, open_source
from markone.machine.machine import Machine
from markone.machine.operator import Operator, card_order, load_with_operator
from markone.spec.options import Options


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
        deck = drawn_cards(machine, machine.labels)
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


def open_run(name: str | None, options: Options, stored: Path | None = None) -> Run:
    """With no `name`, a machine without cards. With `stored`, that machine takes the cards of what is named."""
    if stored:
        options.refuse(stored)
    if not name:
        return (
            Run(*load_with_operator(stored))
            if stored
            else Run(Machine(options.load_spec(), ("E", "X"), options.seed_or_default), None)
        )
    source = open_source(name, options, machine=Machine.load(stored) if stored else None)
    return Run(source.machine, source.operator, source.kind == "scenario", source.notes)
