"""The tables that say what is done to the machines, and the trial that they describe."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, ValidationInfo, model_validator

from markone.cards.deck import Deck, joined
from markone.core.arrays import Ints
from markone.core.cabinet import FAULTS, Fault
from markone.core.plugboard import Plugboard
from markone.errors import InputError, error_context, suggestion
from markone.lab.conditions import Conditions, InputCache
from markone.lab.kinds.standard.decks import make_decks
from markone.lab.kinds.standard.sections import DamagePlan, MetricName, PhasePlan, Procedure, WiringFile
from markone.lab.kinds.standard.stimuli import Cards, FreshCards
from markone.lab.kinds.standard.trial import Trial, TrialPhase, check_lessons
from markone.lab.scenario import Scenario, is_stored
from markone.machine.adjustment import adjusted
from markone.machine.engines import choose_engine
from markone.machine.machine import Machine
from markone.machine.tables.importing import counting_wires, read_plugboard
from markone.spec.loading import Spec

WIRED_BY_A_FILE = ("association.excitatory", "association.inhibitory", "plugboard.reach_cells")
"""The constants that only say how a plugboard is drawn."""


class Design(Scenario):
    """What a standard scenario does in each of its variants, any of which may set these tables otherwise."""

    cards: Cards
    test: FreshCards | None = None
    tests: dict[MetricName, FreshCards] = Field(default={}, max_length=10)
    procedure: Procedure = Procedure()
    phases: list[PhasePlan] = Field(default=[], max_length=20)
    damage: DamagePlan | None = None
    wiring: WiringFile = WiringFile()
    code: dict[str, str] = Field(default={})

    def document(self) -> dict[str, Any]:
        """Tables of further cards have no defaults to write out, since a key that they lack is taken from `[cards]`."""
        document, typed = super().document(), self.model_dump(exclude_unset=True)
        for whole, given in zip(document["phases"], typed.get("phases", ()), strict=True):
            whole.update({key: given.get(key) for key in ("cards", "add")})
        return document | {"test": typed.get("test"), "tests": typed.get("tests", {})}

    @property
    def phase_names(self) -> list[str]:
        """The name of each of `[[phases]]`; `phase-2` for the second if it has none."""
        return [plan.name or f"phase-{number}" for number, plan in enumerate(self.phases, 1)]

    def takes(self, key: str) -> bool:
        """Whether a key of the spec or of `[procedure]` is in force, and not overridden by a file or by every phase."""
        table, _, name = key.partition(".")
        if table == "procedure" and self.phases:
            return any(name not in plan.own_keys for plan in self.phases)
        return not (self.wiring.file and key in WIRED_BY_A_FILE)

    def trial(self, spec: Spec, conditions: Conditions) -> Trial:
        """Make the cards, read any wiring, and return what is to be done with machines of this spec."""
        inputs, start, plugboard = conditions.inputs, conditions.inputs.start, None
        if start:
            if self.wiring.file or self.code:
                raise InputError(f"{inputs.start_name} has its own wiring and code; leave out [wiring] and [code]")
            (machine := Machine.from_state(adjusted(start, spec))).settle()
            start = machine.state
        elif self.wiring.file:
            plugboard = self._plugboard(spec, inputs)
            spec = counting_wires(spec, plugboard, {}, Path(self.wiring.file))
        plans = list(self._plans())
        check_lessons(
            sum(each.lessons or each.passes * sum(table.count for table in tables) for _, tables, each in plans)
        )
        maker = _DeckMaker(self, [table for _, tables, _ in plans for table in tables], spec, conditions)
        phases, struck = [], Counter[Fault]()
        for name, (plan, tables, procedure) in zip([*(self.phase_names or [""]), ""], plans, strict=False):
            added = {kind: count for kind in FAULTS if plan.damage and (count := getattr(plan.damage, kind))}
            struck.update(added)
            if added:
                with error_context(f"the phase {name!r}, damage" if name else "damage"):
                    spec.with_settings({f"faults.{kind}": struck[kind] for kind in FAULTS})
            faults, followed = {kind: struck[kind] for kind in added}, not isinstance(plan.damage, DamagePlan)
            phases.append(
                TrialPhase(tables, maker.taught(tables), procedure, name, plan.title or name, faults, followed)
            )
        return Trial(
            spec,
            self.cards,
            self.test,
            maker.all_taught(),
            maker.all_scored(),
            phases,
            choose_engine(spec, conditions.engine),
            {name: (table, maker.named(table)) for name, table in self.tests.items()},
            self.code or None,
            plugboard,
            start,
            Path(self.wiring.file).name,
            any(plan.cards or plan.add for plan in self.phases),
        )

    def _plans(self) -> Iterator[tuple[PhasePlan, list[Cards], Procedure]]:
        """Each phase, with the tables of its cards and its whole procedure. `[damage]` is one more at the end."""
        plans, tables = self.phases or [PhasePlan()], [self.cards]
        if self.damage:
            plans = [*plans, PhasePlan(damage=self.damage, passes=self.damage.passes, until=0, until_on="")]
        for plan in plans:
            if plan.cards:
                tables = [plan.cards.over(self.cards)]
            elif plan.add:
                tables = [*tables, plan.add.over(self.cards)]
            yield plan, tables, plan.procedure(self.procedure)

    def _plugboard(self, spec: Spec, inputs: InputCache) -> Plugboard:
        def read(folder: Path) -> Ints:
            try:
                board = read_plugboard(folder / self.wiring.file, spec, self.wiring.count_from)
            except InputError as error:
                raise InputError(str(error).replace("add --count-from 1", "set wiring.count_from = 1")) from error
            return np.concatenate([board.cells, board.signs, board.broken], dtype=np.int32)

        limits = {"cells": spec.cells, "units": spec.association.units, "fan_out": str(spec.plugboard.max_fan_out)}
        cells, signs, broken = inputs.table({"wiring": self.wiring.model_dump(), **limits}, read)[:, None]
        if cells.min() < 0 or cells.max() >= spec.cells or cells.shape[2:] != (spec.association.units,):
            raise InputError("the stored wiring does not fit the spec")
        return Plugboard(cells, signs.astype(np.int8), broken.astype(bool))

    @model_validator(mode="after")
    def _check_cards(self, info: ValidationInfo) -> Self:
        if not self.cards.source:
            raise ValueError("cards needs one of figures, dots and folder")
        if not is_stored(info):
            self.cards.check_keys("cards", self.cards.model_fields_set)
        further = {"test": self.test} | {f"tests.{name}": table for name, table in self.tests.items()}
        for number, plan in enumerate(self.phases, 1):
            further |= {f"phases[{number}].cards": plan.cards, f"phases[{number}].add": plan.add}
        for name, table in further.items():
            if table is None:
                continue
            if table.held_out and name != "test":
                raise ValueError(f"{name}.held_out belongs in [test], where it holds cards out of every phase")
            if table.taught and not name.startswith("tests."):
                raise ValueError(f"{name}.taught belongs in a named test, such as [tests.taught]")
            if not table.over(self.cards).source:
                raise ValueError(f"{name} needs one of figures, dots and folder")
            if not is_stored(info):
                table.over(self.cards).check_keys(name, table.model_fields_set)
        return self

    @model_validator(mode="after")
    def _check_phases(self) -> Self:
        if len(set(self.phase_names)) < len(self.phases):
            raise ValueError("two phases have the same name")
        for number, plan in enumerate(self.phases or [PhasePlan()], 1):
            procedure, table = plan.procedure(self.procedure), f"phases[{number}]" if self.phases else "procedure"
            try:
                procedure.check_scorings()
            except ValueError as error:
                raise ValueError(f"{table}: {error}") from error
            if (name := procedure.until_on) and name not in self.tests:
                hint = suggestion(name, self.tests) if self.tests else "the scenario has no named test"
                raise ValueError(f"{table}.until_on: there is no [tests.{name}]; {hint}")
            if (plan.until_on if self.phases else procedure.until_on) and not procedure.until:
                raise ValueError(f"{table}.until_on needs until, the share of its cards that must be right")
        return self


class _DeckMaker:
    """The decks of one trial. They all have the labels of the stored machine, or else of all the cards taught."""

    def __init__(self, design: Design, tables: Sequence[Cards], spec: Spec, conditions: Conditions) -> None:
        self._design, self._made_by = design, (spec.retina.side, conditions.seed, conditions.inputs)
        self._known: list[Deck] = []
        self._tables = [table for number, table in enumerate(tables) if table not in tables[:number]]
        labels: tuple[str, ...] = ()
        if conditions.inputs.start:
            labels = conditions.inputs.start.labels
        elif len(self._tables) > 1:
            decks = (make_decks(table, None, *self._made_by)[0] for table in self._tables)
            labels = tuple(dict.fromkeys(label for deck in decks for label in deck.labels))
        self._pairs = [make_decks(table, design.test, *self._made_by, labels) for table in self._tables]

    def taught(self, tables: Sequence[Cards]) -> Deck:
        return self._once(joined([self._pairs[self._tables.index(table)][0] for table in tables]))

    def all_taught(self) -> Deck:
        return self._together([lessons for lessons, _ in self._pairs])

    def all_scored(self) -> Deck:
        return self._together([test for _, test in self._pairs])

    def named(self, table: FreshCards) -> Deck:
        """A test of cards that are taught takes those that are held out of them, if any are."""
        if table.taught:
            return self.all_taught()
        own, test, labels = table.over(self._design.cards), self._design.test, self._pairs[0][0].labels
        if test and test.held_out and any(own.recipe() == taught.recipe() for taught in self._tables):
            return self._once(make_decks(own, test, *self._made_by, labels)[1])
        alike = [taught for taught in self._tables if own.folder and taught.folder == own.folder]
        beside = alike[0] if alike else self._tables[0]
        return self._once(make_decks(beside, FreshCards.model_construct(**dict(own)), *self._made_by, labels)[1])

    def _together(self, decks: Sequence[Deck]) -> Deck:
        """The first deck, and the cards of each other that none before it has."""
        whole = decks[0]
        for deck in decks[1:]:
            known = {(answer, card.tobytes()) for answer, card in zip(whole.answers.tolist(), whole.light, strict=True)}
            new = [(answer, card.tobytes()) not in known for answer, card in zip(deck.answers, deck.light, strict=True)]
            whole = joined([whole, deck.take(np.flatnonzero(new))])
        return self._once(whole)

    def _once(self, deck: Deck) -> Deck:
        """The first deck that was made with these very cards."""
        for known in self._known:
            if known is deck or (
                np.array_equal(known.answers, deck.answers) and np.array_equal(known.light, deck.light)
            ):
                return known
        self._known.append(deck)
        return deck
