"""What a machine tells those who watch it. Watching never changes a result."""

from dataclasses import dataclass
from typing import Any, Literal

from markone.cards.deck import Light
from markone.core.arrays import Bools, Floats, Ints

Command = Literal["show", "show_light", "teach", "force", "stop", "zero", "set_values", "strike", "repair"]
Happening = Literal["cells_settled", "relays_settled", "motors_started", "motors_stopped", "faults_struck", "decayed"]


@dataclass(frozen=True)
class Event:
    """A command, announced just before it acts, or something that the machine has just done.

    A command's `kind` is the `Machine` method and `arguments` are its arguments, so the commands are a recording.
    """

    time_us: int
    kind: Command | Happening
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Snapshot:
    """All that the front of the cabinet shows at one instant."""

    seconds: float
    light: Light
    """[side, side]: what the camera casts on the retina."""
    lit: Bools
    """[side, side]: the cells that fire."""
    active: Bools
    values_volts: Floats
    driven: Ints
    """[A-units]: +1 or -1 where a motor has current."""
    turning: Ints
    """[A-units]: +1 or -1 where it also turns."""
    sums_volts: Floats
    """[R-units in use]"""
    states: Ints
    """[R-units in use]: +1 for 1, -1 for 0, and 0 for undecided."""
    response: str | None
