"""A machine as plain data. Every copy, stored file and imported machine goes through it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self, get_args

import numpy as np

from markone.cards.card import Polarity
from markone.cards.deck import Deck, Framing, Light
from markone.core.arrays import Bools, Floats, Ints
from markone.core.cabinet import Cabinet, Fault
from markone.errors import InputError
from markone.machine import arguments
from markone.machine.assembly import assemble
from markone.spec.loading import Spec
from markone.spec.units import US_PER_SECOND, microseconds


@dataclass(frozen=True, eq=False)
class Ramp:
    """The photocells' outputs on their way from where one card left them to where the next puts them."""

    start_us: int
    origin: Floats
    target: Floats


@dataclass(frozen=True)
class Armatures:
    """The state of relays that take time to pull in or drop out. Arrays are [1, A-units]."""

    closed: Bools
    due_us: Ints
    """When each follows its input, if that holds."""


@dataclass(frozen=True)
class Momentum:
    """How motors with inertia entered a turn. Arrays are [1, A-units], as signed shares of an exact motor's speed."""

    since_us: int
    speeds: Floats
    """At that time."""
    full_speeds: Floats
    """Those toward which this pulse takes them."""


@dataclass(frozen=True, repr=False)
class Turn:
    """One run of the motors, latched when they were switched on. Arrays are [1, A-units], in ticks."""

    start_us: int
    """When the motors begin to move, after any lag."""
    end_us: int
    """When the last is cut off, and has coasted to rest."""
    drive: Ints
    """How far each is asked to turn."""
    reach: Ints | None = None
    """The travel at which a motor halts early, as it does at the centre in zeroing."""
    done: Ints | None = None
    """The travel that the resting positions already include."""
    momentum: Momentum | None = None

    def __repr__(self) -> str:
        return f"<Turn of {np.count_nonzero(self.drive):,} motors, from {self.start_us:,} to {self.end_us:,} us>"


@dataclass(frozen=True, eq=False, repr=False)
class MachineState:
    """All that decides what a machine will do, at one instant, in mid-turn too. Nothing changes its arrays in place.

    Get one from `machine.state` or `MachineState.new`, vary it with `dataclasses.replace`, and run it with
    `Machine.from_state`. It holds no listeners and no operator.
    """

    spec: Spec
    labels: tuple[str, ...]
    framing: Framing
    figure: Polarity
    cabinet: Cabinet
    """The wiring, and every part's own constants and faults."""
    time_us: int
    showings: int
    """Cards shown so far. Noise is drawn by this count and the next two."""
    lessons: int
    zeroings: int
    light: Light
    """[side, side]: what falls on the retina."""
    ramps: tuple[Ramp, ...]
    """The photocells' outputs, as far back as the relays lag behind them."""
    resting_ticks: Ints
    """[1, A-units]: the shafts' positions, less any motion of `turn`."""
    slack_ticks: Ints
    """[1, A-units]: how far each motor has turned upward within its backlash."""
    turn: Turn | None
    armatures: Armatures | None = None
    """None where every relay stands as its input does."""

    @classmethod
    def new(
        cls,
        spec: Spec,
        labels: Sequence[str],
        seed: int = 1,
        framing: Framing = "fit",
        figure: Polarity = "auto",
        *,
        codes: Mapping[str, str] | None = None,
        cabinet: Cabinet | None = None,
    ) -> Self:
        """An untrained machine in the dark, at time 0. The arguments and errors are those of `Machine`.

        `cabinet` gives a particular machine's parts, in place of those that the seed would draw.
        """
        spec, labels = arguments.spec(spec), arguments.labels(labels)
        cabinet = cabinet or assemble(
            spec, arguments.code(codes, labels, spec), np.array([arguments.seed(seed)], np.uint64)
        )
        dark = np.zeros(spec.cells, np.float32)
        return cls(
            spec=spec,
            labels=tuple(labels),
            framing=arguments.choice(framing, get_args(Framing), "framing"),
            figure=arguments.choice(figure, get_args(Polarity), "figure"),
            cabinet=cabinet,
            time_us=0,
            showings=0,
            lessons=0,
            zeroings=0,
            light=np.zeros((spec.retina.side,) * 2, np.uint8),
            ramps=_settled(spec, dark),
            resting_ticks=cabinet.shafts.zero(cabinet.seeds, 0),
            slack_ticks=cabinet.shafts.backlash_ticks // 2,
            turn=None,
        )

    @property
    def seed(self) -> int:
        """The seed from which noise is drawn."""
        return int(self.cabinet.seeds[0])

    def __repr__(self) -> str:
        moving = ", in mid-turn" if self.turn else ""
        seconds = self.time_us / US_PER_SECOND
        return f"<MachineState: spec {self.spec.name!r}, {self.lessons:,} lessons, at {seconds:g} s{moving}>"

    def settled_on(self, light: Light) -> Self:
        """The same machine after this light has long been on its retina, as its latest showing."""
        levels = self.cabinet.retina.levels(light[None, None], self.cabinet.seeds, np.array([self.showings]))[0, 0]
        return replace(self, light=light, ramps=_settled(self.spec, levels), armatures=None)

    def check(self) -> None:
        """Raises InputError if no machine could be in this state."""
        cabinet, shafts, turn = self.cabinet, self.cabinet.shafts, self.turn
        cells, starts_us = cabinet.plugboard.cells, [ramp.start_us for ramp in self.ramps]
        remembered_us = self.time_us - microseconds(self.spec.association.delay_seconds)
        knobs = (1, self.spec.association.units)
        conditions = {
            "the number of labels": len(self.labels) == cabinet.code.labels,
            "the wiring": 0 <= cells.min() <= cells.max() < self.spec.cells,
            "the source sets": np.array_equal(np.unique(cabinet.sets.r_unit_of), np.arange(cabinet.code.r_units)),
            "a motor": min(shafts.step_up_ticks.min(), shafts.step_down_ticks.min(), shafts.backlash_ticks.min() + 1)
            > 0,
            "the photocells' history": starts_us[0] <= remembered_us and max(starts_us) <= self.time_us,
            "the number of shafts": self.resting_ticks.shape == self.slack_ticks.shape == knobs,
            "a shaft's position": np.abs(self.resting_ticks).max() <= shafts.stop_ticks,
            "the turn": turn is None or turn.end_us >= max(turn.start_us, self.time_us),
            "the motors' momentum": not (turn and turn.momentum) or shafts.inertia is not None,
        }
        for subject, holds in conditions.items():
            if not holds:
                raise InputError(f"no machine can be in this state: {subject} is impossible")


Phase = Literal["resting", "fetching", "watching", "correcting"]
Breaks = Mapping[int, Mapping[Fault, int]]
"""By the number of lessons after which a phase of an experiment ends: how many parts then have each fault."""


@dataclass
class OperatorProgress:
    """How far an operator has got."""

    lessons: int = 0
    """Cards taught so far."""
    goal: int | None = 0
    """The number of lessons after which to rest; None for never."""
    phase: Phase = "resting"
    due_us: int = 0
    """When the phase ends."""
    card: int | None = None
    """The card last put up."""


@dataclass(frozen=True)
class OperatorState:
    """An operator as plain data, which goes with the `MachineState` of the same instant."""

    deck: Deck
    shuffles: bool
    place: OperatorProgress
    breaks: Breaks = field(default_factory=dict)


def _settled(spec: Spec, levels: Floats) -> tuple[Ramp]:
    """Outputs that reached `levels` long enough before time 0 for the relays to have followed."""
    return (Ramp(-spec.settling_us, levels, levels),)
