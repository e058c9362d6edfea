"""The two ways to run a batch of machines, which give the same results: as an ensemble, or each by its events."""

from typing import Literal

import numpy as np

from markone.cards.deck import Deck
from markone.core.arrays import Bools, Ints, Seeds
from markone.core.cabinet import Fault
from markone.core.ensemble import Ensemble, Pace, Tray
from markone.core.response import NO_ANSWER
from markone.errors import InputError
from markone.machine.assembly import assemble
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.spec.loading import Spec
from markone.spec.units import microseconds

Engine = Literal["ensemble", "events"]


class EventBatch:
    """One simpy machine and operator for each seed, behind the same methods as an `Ensemble`."""

    def __init__(self, spec: Spec, labels: int, seeds: Seeds) -> None:
        self.cabinet = assemble(spec, labels, seeds)
        self._labels = tuple(str(label) for label in range(labels))
        self.machines = [Machine(spec, self._labels, int(seed)) for seed in seeds]

    @property
    def positions(self) -> Ints:
        return np.stack([machine.positions for machine in self.machines])

    @property
    def time_us(self) -> Ints:
        return np.array([machine.clock.now_us for machine in self.machines])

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


Batch = Ensemble | EventBatch


def needs_events(spec: Spec) -> list[str]:
    """The settings that make a result depend on time, so that only the event engine can run this spec."""
    timed = ("photocell.linger_seconds", "potentiometer.lag_seconds", "potentiometer.decay_per_second")
    reasons = [key for key in (*timed, "faults.strike_seconds") if spec.entries[key].value]
    if not spec.operator.waits_for_motors:
        reasons.append("operator.waits_for_motors = false")
    settling_us = microseconds(spec.photocell.settle_seconds) + microseconds(spec.association.delay_seconds)
    if microseconds(spec.operator.wait_seconds) < settling_us:
        reasons.append("operator.wait_seconds shorter than the cells and relays take")
    return reasons


def choose_engine(spec: Spec, asked: Engine | None = None) -> Engine:
    """The engine asked for, or else the ensemble wherever it can serve."""
    reasons = needs_events(spec)
    if reasons and asked == "ensemble":
        raise InputError(f"an ensemble has no clock, so it cannot honour {', '.join(reasons)}; use --engine events")
    return asked or ("events" if reasons else "ensemble")


def make_batch(spec: Spec, labels: int, seeds: Seeds, engine: Engine | None = None) -> Batch:
    """New machines, one for each seed."""
    if choose_engine(spec, engine) == "events":
        return EventBatch(spec, labels, seeds)
    card_us = microseconds(spec.operator.card_change_seconds) + microseconds(spec.operator.wait_seconds)
    return Ensemble(assemble(spec, labels, seeds), Pace(card_us, microseconds(spec.potentiometer.slew_seconds)))
