"""The two engines that run a batch of machines with the same results: as arrays, or each by its events."""

from typing import get_args

import numpy as np

from markone.cards.deck import Deck
from markone.core.arrays import Bools, Ints, Seeds
from markone.core.cabinet import FAULTS, Cabinet, Fault
from markone.core.ensemble import ArrayBatch, Tray
from markone.core.response import NO_ANSWER
from markone.errors import InputError
from markone.machine import arguments
from markone.machine.assembly import assemble
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.spec.loading import Spec
from markone.spec.options import Engine
from markone.spec.units import microseconds

__all__ = ["Batch", "Engine", "EventBatch", "choose_engine", "make_batch"]


class EventBatch:
    """One simpy machine and operator for each seed, behind the same methods as an `ArrayBatch`."""

    def __init__(self, spec: Spec, labels: int, seeds: Seeds) -> None:
        self._assembled = assemble(spec, labels, seeds)
        self._labels = tuple(str(label) for label in range(labels))
        self.machines = [Machine(spec, self._labels, int(seed)) for seed in seeds]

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
            cards = order[row]
            light, answers = tray.light[row % len(tray.light)], tray.answers[row % len(tray.answers)]
            deck = Deck(self._labels, light[cards], answers[cards].astype(np.int64))
            readings = Operator(machine, deck, shuffles=False).run(len(cards))
            given[row] = [NO_ANSWER if reading.response is None else int(reading.response) for reading in readings]
        return given

    def probe(self, tray: Tray, trial: int = 0) -> Ints:
        return np.concatenate(
            [
                machine.cabinet.probe(tray.light[row % len(tray.light)][None], machine.positions[None], trial)
                for row, machine in enumerate(self.machines)
            ]
        )

    def strike(self, kind: Fault, mask: Bools) -> None:
        for machine, parts in zip(self.machines, mask, strict=True):
            machine.strike(kind, np.flatnonzero(parts))

    def settle(self) -> None:
        for machine in self.machines:
            machine.settle()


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
    if choose_engine(spec, engine) == "events":
        return EventBatch(spec, labels, seeds)
    card_us = microseconds(spec.operator.card_change_seconds) + microseconds(spec.operator.wait_seconds)
    return ArrayBatch(assemble(spec, labels, seeds), card_us, microseconds(spec.potentiometer.slew_seconds))
