"""A machine with its cards and operator, as the panel and the bench work with it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from markone.cards.deck import Deck
from markone.cards.figures import FIGURES, letter_deck
from markone.errors import InputError
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.machine.state import MachineState, OperatorState

_POSED_COPIES = 20


@dataclass
class Session:
    """The operator stands ready, and works when told to."""

    source: Literal["letters", "folder", "machine", "scenario"]
    """Where the cards came from."""
    title: str
    machine: Machine
    operator: Operator | None
    """None for a machine that has no cards."""
    notes: tuple[str, ...] = ()
    """What the user should be told about the cards."""
    origin: str = ""
    """A scenario's origin, such as "ibm-704"."""
    _opened: tuple[MachineState, OperatorState | None] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self._opened = self._state()

    @property
    def length(self) -> int | None:
        """The lessons of a scenario, whose deck is the whole experiment. Other decks are taught again and again."""
        return len(self.operator.deck) if self.operator and self.source == "scenario" else None

    @property
    def lessons(self) -> int:
        """Cards that the operator has taught."""
        return self.operator.progress.lessons if self.operator else 0

    @property
    def working(self) -> bool:
        return self.operator is not None and self.operator.working

    def cards_within(self, cards: int) -> int:
        """So many cards, or as many as the experiment has left."""
        return cards if self.length is None else min(cards, self.length - self.lessons)

    def next_cards(self, cards: int) -> Deck:
        """The cards that the operator will teach next, in order, up to any damage that is due."""
        assert self.operator
        damaged = [lessons for lessons, faults in self.operator.breaks.items() if faults and lessons > self.lessons]
        cards = min([cards, *(lessons - self.lessons for lessons in damaged)])
        return self.operator.next_cards(self.cards_within(cards))

    def with_cards(self) -> "Session":
        """This session; or, if it has no cards and its labels are letters or shapes, one with drawn cards."""
        if self.operator:
            return self
        if not set(self.machine.labels) <= set(FIGURES):
            raise InputError(
                "this machine is stored without cards: name a folder or scenario, and give it as --machine"
            )
        return replace(
            self, operator=drawing_operator(self.machine), notes=(*self.notes, "The cards are drawn figures.")
        )

    def copy(self) -> "Session":
        """A second session that carries on exactly as this one would."""
        return self._restored(*self._state())

    def restarted(self) -> "Session":
        """A second session that stands as this one did when it was opened."""
        return self._restored(*self._opened)

    def save(self, path: Path, *, force: bool = False) -> None:
        """Store the machine, with the operator's cards and place if it has an operator."""
        (self.operator or self.machine).save(path, force=force)

    def _state(self) -> tuple[MachineState, OperatorState | None]:
        return self.machine.state, self.operator.state if self.operator else None

    def _restored(self, state: MachineState, operator: OperatorState | None) -> "Session":
        machine = Machine.from_state(state)
        return replace(self, machine=machine, operator=Operator.from_state(machine, operator) if operator else None)


def drawing_operator(machine: Machine) -> Operator:
    """An operator whose cards are the machine's labels, drawn upright and in many slight poses."""
    side = machine.spec.retina.side
    return Operator(
        machine, letter_deck(machine.labels, copies=_POSED_COPIES, shift_cells=2, seed=machine.seed, side=side)
    )
