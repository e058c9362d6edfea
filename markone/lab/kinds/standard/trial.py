"""A trial: one variant of a scenario, with its cards made and its phases laid out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from markone.cards.deck import Deck
from markone.core.arrays import Floats, Seeds
from markone.core.cabinet import Cabinet, Fault
from markone.core.plugboard import Plugboard
from markone.core.streams import member_seeds
from markone.errors import InputError
from markone.lab.kinds.standard.sections import MAX_LESSONS, Procedure
from markone.lab.kinds.standard.stimuli import Cards, FreshCards
from markone.machine import arguments
from markone.machine.assembly import assemble, code_for
from markone.machine.ensemble import Ensemble, batch_seeds
from markone.machine.state import MachineState
from markone.spec.loading import Spec
from markone.spec.options import Engine


@dataclass(frozen=True)
class TrialPhase:
    """Any damage, and then the teaching of one deck."""

    tables: Sequence[Cards]
    """What the deck is made from."""
    deck: Deck
    """Phases with the same cards have the same object, and a later one goes on where the earlier stopped."""
    procedure: Procedure
    name: str = ""
    title: str = ""
    faults: Mapping[Fault, int] = field(default_factory=dict)
    """For each kind of fault that this phase adds to, how many parts have been given it in all."""
    followed: bool = True
    """Whether it is scored along the way and belongs to the curves. If not, it is scored at its end alone."""

    @property
    def lessons(self) -> int:
        """The number of lessons, for a machine that does not stop at a criterion."""
        return self.lessons_in(self.procedure.length)

    def lessons_in(self, length: int) -> int:
        """Return the number of lessons in so much of the procedure, counted in its own unit."""
        return length if self.procedure.lessons else length * len(self.deck)


@dataclass(frozen=True)
class Trial:
    """One variant of a scenario, at one value of the varied setting. All its decks have the same labels."""

    spec: Spec
    cards: Cards
    """The table `[cards]`."""
    test_cards: FreshCards | None
    deck: Deck
    """The cards that are taught in any phase."""
    test: Deck
    """The cards that are scored, made from `test_cards`; `deck` itself if that is None."""
    phases: Sequence[TrialPhase]
    engine: Engine
    named_tests: Mapping[str, tuple[FreshCards, Deck]] = field(default_factory=dict)
    codes: Mapping[str, str] | None = None
    plugboard: Plugboard | None = None
    start: MachineState | None = None
    """A machine of this spec, at rest, of which all are copies."""
    wiring_name: str = ""
    """The file that `plugboard` is from."""
    tests_each_phase: bool = False
    """Whether `test` is put together from the tests of several tables of cards, or of others than `cards`."""

    def __post_init__(self) -> None:
        if not self.start:
            code = arguments.code(self.codes, self.deck.labels, self.spec)
            code_for(self.spec, code.labels, code.words)
        check_lessons(self.lessons)

    @property
    def lessons(self) -> int:
        """The number of lessons in all the phases, for a machine that does not stop at a criterion."""
        return sum(phase.lessons for phase in self.phases)

    @cached_property
    def unit(self) -> str:
        """What the course of training is counted in: "lessons" if any phase is, and otherwise "passes"."""
        return "lessons" if any(phase.procedure.lessons for phase in self.phases) else "passes"

    @cached_property
    def starts(self) -> list[int]:
        """After how many passes or lessons each phase starts, and the last ends."""
        return [0, *accumulate(self.counted(phase, phase.procedure.length) for phase in self.phases)]

    @property
    def tests(self) -> list[int]:
        """After how many passes or lessons the machines are scored, in a run that follows them closely."""
        followed = ((start, phase) for start, phase in zip(self.starts, self.phases, strict=False) if phase.followed)
        return sorted({start + self.counted(phase, at) for start, phase in followed for at in phase.procedure.tests})

    def counted(self, phase: TrialPhase, length: int) -> int:
        """Return so much of a phase's procedure in the trial's `unit`."""
        return phase.lessons_in(length) if self.unit == "lessons" else length

    def in_own_unit(self, lengths: Floats, unit: str) -> Floats:
        """Return so many "passes" or "lessons" from the start, counted in the trial's `unit`."""
        if unit in ("", self.unit):
            return lengths
        # The last phase is drawn out without end, so that what lies beyond the trial stays beyond it.
        sizes = np.array([len(phase.deck) for phase in (*self.phases, self.phases[-1])])
        lessons = np.array([*(phase.lessons for phase in self.phases), 1e12])
        ends = {"lessons": np.cumsum([0, *lessons]), "passes": np.cumsum([0, *(lessons / sizes)])}
        return np.asarray(np.interp(lengths, ends[unit], ends[self.unit]))

    def on(self, test: str) -> "Trial":
        """Return the same trial, scored on one of its named tests."""
        cards, deck = self.named_tests[test]
        return replace(self, test_cards=cards, test=deck, tests_each_phase=False)

    @cached_property
    def repeated_cards(self) -> int:
        """How many of the scored cards are also among those taught, cell for cell."""
        if self.test is self.deck:
            return len(self.test)
        taught = {card.tobytes() for card in self.deck.light}
        return sum(card.tobytes() in taught for card in self.test.light)

    @property
    def is_split(self) -> bool:
        """Whether the scenario asks for test pictures other than the lessons': held out, or from another folder."""
        test = self.test_cards
        return bool(test and (test.held_out or test.folder not in (None, self.cards.folder)))

    @property
    def is_tested(self) -> bool:
        """Whether any scored card is new to the machines. If none is, the score must not be called a test."""
        return self.repeated_cards < len(self.test)

    @property
    def changes_cards(self) -> bool:
        """Whether its phases teach different cards, so that a card may be scored before it is taught."""
        return len({id(phase.deck) for phase in self.phases}) > 1

    @property
    def chance(self) -> float:
        """The score of always answering the commonest label."""
        return float(np.bincount(self.test.answers).max() / len(self.test))

    @property
    def decks(self) -> list[Deck]:
        """Every different deck that is taught or scored."""
        decks = [*(phase.deck for phase in self.phases), self.test, *(deck for _, deck in self.named_tests.values())]
        return list({id(deck): deck for deck in decks}.values())

    def cabinet(self, seeds: Seeds) -> Cabinet:
        """Return the parts that the machines of these seeds start with."""
        if self.start:
            return replace(self.start.cabinet.take(np.zeros(len(seeds), np.int64)), seeds=seeds)
        return assemble(self.spec, arguments.code(self.codes, self.deck.labels, self.spec), seeds, self.plugboard)

    def first_state(self, seed: int) -> MachineState:
        """Return the first machine, before its first lesson."""
        cabinet = self.cabinet(member_seeds(seed, 0, 1))
        if self.start:
            return replace(self.start, cabinet=cabinet)
        return MachineState.new(self.spec, self.deck.labels, cabinet=cabinet)

    def batch_seeds(self, seed: int, machines: int) -> list[Seeds]:
        """Return the machines' seeds, in batches that each make one `ensemble`."""
        cards = max(sum(map(len, self.decks)), len(self.deck) + len(self.test))
        return batch_seeds(self.spec, machines, seed, cards=cards, lessons=self.lessons, engine=self.engine)

    def ensemble(self, seeds: Seeds) -> Ensemble:
        """Return the machines of these seeds, before their first lesson."""
        return Ensemble(
            self.spec,
            self.deck.labels,
            seeds=seeds,
            engine=self.engine,
            codes=self.codes,
            plugboard=self.plugboard,
            start=self.start,
        )


def check_lessons(lessons: int) -> None:
    """Raise `InputError` if these are too many lessons for a machine."""
    if lessons > MAX_LESSONS:
        raise InputError(f"{lessons:,} lessons (passes times cards) are more than the limit of {MAX_LESSONS:,}")
