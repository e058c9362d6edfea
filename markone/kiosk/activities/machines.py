"""The exhibit's machine, paced for someone who stands before it for a minute."""

from collections.abc import Generator, Sequence

import numpy as np
import simpy

from markone.cards.deck import Light
from markone.core.arrays import Ints
from markone.machine.clock import Rank
from markone.machine.machine import Machine
from markone.spec.loading import Spec
from markone.spec.units import microseconds

TURN_SECONDS = 1.2
LOOK_SECONDS = 0.3
PACE = {
    "potentiometer.step_volts": 2.2,
    "potentiometer.slew_seconds": TURN_SECONDS,
    "response.coding": "binary",
    "training.mode": "error-correction",
    "operator.card_change_seconds": 0.8,
    "operator.wait_seconds": 0.8,
    "operator.waits_for_motors": True,
}
"""The constants that the kiosk sets itself. Its step is the coarsest plausible one, so that no turn can be missed."""

Steps = Generator[float, None, None]
"""Work at the controls, which yields the machine seconds to wait before it goes on."""


def paced(spec: Spec, **training: str) -> Spec:
    return spec.with_settings(PACE | {f"training.{key}": value for key, value in training.items()}, source="The kiosk.")


def begin(machine: Machine, steps: Steps) -> None:
    """Carry out `steps` as the machine's clock runs."""

    def work() -> Generator[simpy.Event, None, None]:
        for seconds in steps:
            yield machine.clock.alarm(machine.clock.now_us + microseconds(seconds), Rank.OPERATOR)

    machine.clock.env.process(work())


def answers(machine: Machine, lights: Light | Sequence[Light]) -> Ints:
    """What the machine would say to each card with its knobs as they stand. Takes no time and changes nothing."""
    given: Ints = machine.cabinet.probe(np.asarray(lights)[None], machine.positions[None], 0)[0]
    return given
