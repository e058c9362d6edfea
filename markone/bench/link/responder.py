"""The reference responder, which is MicroPython, with a particular machine's constants filled in."""

import math
import re

from markone.errors import InputError
from markone.files.shipped import ASSETS
from markone.machine.machine import Machine
from markone.spec.units import microseconds

_LONGEST_PULSE_STEPS = 5
_LONGEST_TIMED_US = 200_000_000
"""MicroPython's microsecond counter can tell two times apart up to about nine minutes."""


def responder_source(machine: Machine) -> str:
    """The text of a `main.py` for a replica of this machine.

    Raises:
        InputError: The machine has no stops, or a step that is too slow for the responder's timer.
    """
    spec, cabinet, pot = machine.spec, machine.cabinet, machine.spec.potentiometer
    if pot.travel_volts == math.inf:
        raise InputError("a real potentiometer has stops; set potentiometer.travel_volts, or try --spec replica")
    longest_us = microseconds(pot.lag_seconds + _LONGEST_PULSE_STEPS * pot.slew_seconds)
    if longest_us > _LONGEST_TIMED_US:
        raise InputError(f"the responder cannot time a step of {pot.lag_seconds + pot.slew_seconds:g} s")
    constants = {
        "CELLS": spec.cells,
        "R_UNIT_OF": cabinet.sets.r_unit_of.tolist(),
        "CODE": cabinet.code.states.tolist(),
        "MODE": spec.training.mode,
        "REINFORCEMENT": spec.training.reinforcement.upper(),
        "LAG_US": microseconds(pot.lag_seconds),
        "SLEW_US": microseconds(pot.slew_seconds),
        "LONGEST_PULSE_US": longest_us,
        "STEP_VOLTS": pot.step_volts,
        "VALUE_VOLTS": pot.travel_volts,
        "SUM_VOLTS": spec.response.rail_volts if spec.response.rail_volts < math.inf else pot.travel_volts,
    }
    source = (ASSETS / "responder" / "responder.py").read_text("utf-8")
    for name, value in constants.items():
        source = re.sub(rf"(?m)^{name} = .*?(?=  #|$)", f"{name} = {value!r}", source, count=1)
    return source
