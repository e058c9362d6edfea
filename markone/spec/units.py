"""Volts and seconds at the surface; whole ticks and microseconds inside."""

from markone.core.arrays import Floats, Ints
from markone.core.shafts import STEP_TICKS
from markone.spec.loading import Spec

US_PER_SECOND = 1_000_000


def microseconds(seconds: float) -> int:
    return round(seconds * US_PER_SECOND)


def ticks_per_volt(spec: Spec) -> float:
    return STEP_TICKS / spec.potentiometer.step_volts


def volts(spec: Spec, ticks: Ints) -> Floats:
    return ticks / STEP_TICKS * spec.potentiometer.step_volts


def duration(seconds: float) -> str:
    """A machine time in words, such as "1 h 12 min"."""
    minutes = round(seconds / 60)
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes} min"
