"""What a machine tells those who listen to it or look at it. Neither ever changes a result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from markone.cards.deck import Light
from markone.core.arrays import Bools, Floats, Ints
from markone.spec.units import US_PER_SECOND

Command = Literal["show", "show_light", "teach", "force", "pulse", "stop", "zero", "set_values", "strike", "repair"]
PartEvent = Literal[
    "cell_on",
    "cell_off",
    "relay_closed",
    "relay_opened",
    "motor_on",
    "motor_off",
    "shaft_started",
    "shaft_at_stop",
    "r_unit_changed",
    "response_changed",
    "faults_struck",
    "decayed",
]
EventKind = Command | PartEvent

COMMANDS: frozenset[EventKind] = frozenset(get_args(Command))
EVENT_KINDS: frozenset[EventKind] = COMMANDS | frozenset(get_args(PartEvent))

_UNITS_IN_A_REPR = 6


@dataclass(frozen=True, repr=False)
class Event:
    """A command that a machine was given, or something that its parts did."""

    time_us: int
    kind: EventKind
    """For a command, the name of the `Machine` method."""
    units: tuple[int, ...] = ()
    """The cells, A-units or R-units concerned. A relay, a motor and a shaft have the number of their A-unit."""
    arguments: tuple[Any, ...] = ()
    """A command's arguments. For `response_changed`, the new label or None."""

    @property
    def seconds(self) -> float:
        """The machine time at which it happened."""
        return self.time_us / US_PER_SECOND

    @property
    def brief_arguments(self) -> list[str | int | None]:
        """The arguments that name something, such as a label or an R-unit and its state."""
        named = () if self.kind == "show_light" else self.arguments
        return [argument for argument in named if isinstance(argument, str | int | None)]

    def __repr__(self) -> str:
        words = [f"{self.seconds:.6f} s", self.kind, *map(repr, self.brief_arguments)]
        if len(self.units) > _UNITS_IN_A_REPR:
            words.append(f"({len(self.units):,} units)")
        elif self.units:
            words.append(str(list(self.units)))
        return f"<Event {' '.join(words)}>"


@dataclass(frozen=True, eq=False)
class Subscription:
    """A listener that wants only some kinds of event."""

    listener: Callable[[Event], object]
    kinds: frozenset[EventKind]

    def __call__(self, event: Event) -> None:
        if event.kind in self.kinds:
            self.listener(event)


@dataclass(frozen=True, repr=False)
class Snapshot:
    """All that the front panel shows at one instant."""

    seconds: float
    light: Light
    """[side, side]: what the camera casts on the retina."""
    lit: Bools
    """[side, side]: the cells that fire."""
    active: Bools
    """[A-units]: those that fire."""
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

    def __repr__(self) -> str:
        parts = f"{self.lit.sum()} cells lit, {self.active.sum()} A-units active, {(self.driven != 0).sum()} motors on"
        return f"<Snapshot at {self.seconds:g} s: {parts}, response {self.response!r}>"
