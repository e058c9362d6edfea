"""Volts and seconds at the surface; whole ticks and microseconds inside."""

from markone.core.arrays import Floats, Ints
from markone.core.shafts import STEP_TICKS
from markone.machine.spec import Spec

US_PER_SECOND = 1_000_000


def microseconds(seconds: float) -> int:
    return round(seconds * US_PER_SECOND)


def ticks_per_volt(spec: Spec) -> float:
    return STEP_TICKS / spec.potentiometer.step_volts


def volts(spec: Spec, ticks: Ints) -> Floats:
    return ticks / STEP_TICKS * spec.potentiometer.step_volts
