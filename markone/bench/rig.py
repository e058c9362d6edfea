"""A machine as it is seen from a test bench: switches, lamps, meters and a clock, and nothing of its inside."""

from dataclasses import replace

from numpy.typing import ArrayLike

from markone.cards.card import Card
from markone.cards.deck import Light
from markone.core.arrays import Bools, Floats, Ints
from markone.core.rule import Reinforcement, Rule
from markone.machine.machine import Machine
from markone.machine.state import MachineState

_NO_DECAY = {"potentiometer.decay_per_second": 0, "potentiometer.decay_per_lesson": 0}

LAMP_WORDS = {1: "1", -1: "0", 0: "undecided"}
"""How tables write each of `Rig.r_unit_states`."""


class Rig:
    """The one interface through which the self-test, `log` and `compare` work a machine and read it.

    Parts are numbered from 0, and cells row by row. Readings are flat arrays with one entry for each part.

    Args:
        machine: The machine, in mid-turn too. The rig works on a copy, and leaves this one as it is.
    """

    def __init__(self, machine: Machine) -> None:
        self._machine, self._spec = machine.copy(), machine.spec

    # Switches

    def switch_on(self, cells: Bools) -> None:
        """Set the stimulus switches, one for each cell."""
        self._machine.show(cells.reshape(self._spec.retina.side, -1))

    def show_light(self, light: Light) -> None:
        """Cast light from 0 to 255 on each cell."""
        self._machine.show_light(light.reshape(self._spec.retina.side, -1))

    def show_card(self, card: Card) -> None:
        """Put a card before the camera."""
        self._machine.show(card)

    def teach(self, label: str | None) -> None:
        """Throw the trainer's switch. Spontaneous training needs no label."""
        self._machine.teach(label)

    def force(self, r_unit: int, state: bool) -> None:
        """Throw one R-unit's forcing switch toward 1 (True) or 0 (False)."""
        self._machine.force(r_unit, state)

    def stop(self) -> None:
        """Cut the motors' current."""
        self._machine.stop()

    def zero(self) -> None:
        """Start every motor back to the centre."""
        self._machine.zero()

    def turn_knobs(self, values_volts: ArrayLike) -> None:
        """Turn the knobs by hand, all to one value or each to its own."""
        self._machine.set_values(values_volts)

    def select_forced_training(self, reinforcement: Reinforcement) -> None:
        """Make every lesson reinforce, by this system."""
        state = self._machine.state
        cabinet = replace(state.cabinet, rule=Rule("forced", reinforcement, 0))
        self._machine = Machine.from_state(replace(state, cabinet=cabinet))

    def reset(self, *, decay: bool) -> None:
        """Start again untrained and in the dark, with decay connected or not. The parts and the clock stay."""
        spec, old = self._spec if decay else self._spec.with_settings(_NO_DECAY), self._machine
        shafts = replace(old.cabinet.shafts, decay_per_lesson=spec.potentiometer.decay_per_lesson)
        state = MachineState.new(
            spec, old.labels, framing=old.framing, figure=old.figure, cabinet=replace(old.cabinet, shafts=shafts)
        )
        self._machine = Machine.from_state(replace(state, time_us=old.time_us))

    # The clock

    @property
    def time_us(self) -> int:
        """The machine's time."""
        return self._machine.time_us

    def wait(self, duration_us: int) -> None:
        """Let this much time pass."""
        self._machine.run_until(self.time_us + duration_us)

    def settle(self) -> None:
        """Wait until nothing moves."""
        self._machine.settle()

    # Lamps and meters

    @property
    def light(self) -> Light:
        """What a light meter reads at each cell, from 0 to 255."""
        return self._machine.light.ravel()

    @property
    def lit(self) -> Bools:
        """The cells' lamps."""
        return self._machine.lit.ravel()

    @property
    def active(self) -> Bools:
        """The A-units' lamps."""
        return self._machine.active

    @property
    def values_volts(self) -> Floats:
        """The knobs' dials, whose scales end at the nominal stops."""
        return self._machine.values

    @property
    def wiper_volts(self) -> Floats:
        """A voltmeter on each wiper, which also reads beyond the nominal stops."""
        return self._spec.volts(self._machine.positions)

    @property
    def driven(self) -> Bools:
        """The motors that have current."""
        driven: Bools = self._machine.snapshot().driven != 0
        return driven

    @property
    def turn_left_us(self) -> int:
        """The time until the last motor's current is cut, or 0 if none has any."""
        return self._machine.turn.end_us - self.time_us if self._machine.turn else 0

    @property
    def sums_volts(self) -> Floats:
        """The R-units' meters."""
        return self._machine.sums_volts

    @property
    def r_unit_states(self) -> Ints:
        """The R-units' lamps: +1 for 1, -1 for 0, and 0 for undecided."""
        return self._machine.snapshot().states

    @property
    def response(self) -> str | None:
        """The label that the R-units name, if they name one."""
        return self._machine.response
