"""The two engines that run a batch of machines with the same results: as arrays, or each by its events."""

from dataclasses import replace
from typing import get_args

import numpy as np

from markone.cards.deck import Deck
from markone.core.arrays import Bools, Ints, Seeds
from markone.core.cabinet import FAULTS, Cabinet, Fault
from markone.core.ensemble import ArrayBatch, Pace, Tray
from markone.core.response import NO_ANSWER
from markone.errors import InputError
from markone.machine import arguments
from markone.machine.assembly import assemble
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.machine.state import MachineState
from markone.spec.loading import Spec
from markone.spec.options import Engine
from markone.spec.units import microseconds

__all__ = ["Batch", "Engine", "EventBatch", "choose_engine", "make_batch", "start_batch"]


class EventBatch:
    """One simpy machine and operator for each seed, behind the same methods as an `ArrayBatch`."""

    def __init__(self, cabinet: Cabinet, states: list[MachineState]) -> None:
        self._assembled = cabinet
        self.machines = [Machine.from_state(state) for state in states]

    @property
    def cabinet(self) -> Cabinet:
        """With the faults that the machines have by now."""
        cabinet = self._assembled
        for kind in FAULTS:
            cabinet = cabinet.with_faulty(kind, np.vstack([machine.cabinet.faulty(kind) for machine in self.machines]))
        return cabinet

    @property
    def positions(self) -> Ints:
        return np.stack([machine.positions for machine in self.machines])

    @property
    def time_us(self) -> Ints:
        return np.array([machine.time_us for machine in self.machines])

    def train(self, tray: Tray, order: Ints) -> Ints:
        given = np.empty(order.shape, np.int64)
        for row, machine in enumerate(self.machines):
            cards, labels = order[row], tuple(machine.labels)
            deck = Deck(labels, tray.light[0, cards], tray.answers[0, cards])
            readings = Operator(machine, deck, shuffles=False).run(len(cards))
            given[row] = [NO_ANSWER if each.response is None else labels.index(each.response) for each in readings]
        return given

    def probe(self, tray: Tray, trial: int = 0) -> Ints:
        return np.stack([machine.answers(tray.light[0], trial) for machine in self.machines])

    def strike(self, kind: Fault, mask: Bools) -> None:
        for machine, parts in zip(self.machines, mask, strict=True):
            machine.strike(kind, np.flatnonzero(parts))

    def settle(self) -> None:
        for machine in self.machines:
            machine.settle()

    def take(self, rows: Ints) -> "EventBatch":
        return EventBatch(self._assembled.take(rows), [self.machines[row].state for row in rows])


Batch = ArrayBatch | EventBatch


def choose_engine(spec: Spec, asked: Engine | None = None) -> Engine:
    """The engine asked for, or else the ensemble wherever it can serve."""
    arguments.choice(asked or "events", get_args(Engine), "engine")
    reasons = spec.clock_reasons()
    if reasons and asked == "ensemble":
        raise InputError(f"an ensemble has no clock, so it cannot honour {', '.join(reasons)}; use --engine events")
    return asked or ("events" if reasons else "ensemble")


def make_batch(spec: Spec, labels: int, seeds: Seeds, engine: Engine | None = None) -> Batch:
    """New machines, one for each seed, for so many labels. `Ensemble` is the same with decks and card order."""
    cabinet = assemble(spec, labels, seeds)
    first = MachineState.new(spec, [str(label) for label in range(labels)], cabinet=cabinet.take(np.array([0])))
    return start_batch(first, cabinet, cabinet.shafts.zero(seeds, 0), cabinet.shafts.backlash_ticks // 2, engine)


def start_batch(like: MachineState, cabinet: Cabinet, positions: Ints, slack: Ints, engine: Engine | None) -> Batch:
    """Machines with these parts and shafts, which are otherwise in the resting state `like`."""
    spec = like.spec
    if choose_engine(spec, engine) == "events":
        rows = np.arange(len(positions))[:, None]
        states = [
            replace(like, cabinet=cabinet.take(row), resting_ticks=positions[row], slack_ticks=slack[row])
            for row in rows
        ]
        return EventBatch(cabinet, states)
    pace = Pace(
        card_us=microseconds(spec.operator.card_change_seconds) + microseconds(spec.operator.wait_seconds),
        slew_us=microseconds(spec.potentiometer.slew_seconds),
        lag_us=microseconds(spec.potentiometer.lag_seconds),
    )
    return ArrayBatch(cabinet, pace, positions, slack, like.time_us, like.showings, like.lessons)
