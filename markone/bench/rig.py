"""A machine as it is seen from a test bench: switches, lamps, meters and a clock, and nothing of its inside."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from markone.cards.deck import Light
from markone.core.arrays import Bools, Floats, Ints
from markone.core.retina import FULL_LIGHT
from markone.core.rule import Reinforcement
from markone.core.shafts import running_us
from markone.errors import InputError
from markone.machine import arguments
from markone.machine.events import Event
from markone.machine.machine import Machine
from markone.spec.units import US_PER_SECOND, microseconds

LAMP_WORDS = {1: "1", -1: "0", 0: "undecided"}
"""How tables write each of `Rig.r_unit_states`."""

_NO_DECAY = {"potentiometer.decay_per_second": 0, "potentiometer.decay_per_lesson": 0}
_STEPS_IN_THE_LONGEST_PULSE = 32
_STEPS_METERED_WITHOUT_STOPS = 32
_POLL_US, _PULSES_WAITED = 20_000, 60


@dataclass(frozen=True)
class Voltmeter:
    """The least change that a meter shows, which is 0 for an exact one, and the most that it reads either way."""

    resolution_volts: float = 0
    range_volts: float = math.inf

    def read(self, volts: Floats) -> Floats:
        """What it shows for these voltages."""
        if not self.resolution_volts:
            return volts
        counts = np.rint((volts.clip(-self.range_volts, self.range_volts) + self.range_volts) / self.resolution_volts)
        shown: Floats = counts * self.resolution_volts - self.range_volts
        return shown


@dataclass(frozen=True)
class RigInfo:
    """What a rig has."""

    identity: str
    cells: int
    a_units: int
    r_units: int
    labels: int
    longest_pulse_us: int
    values_meter: Voltmeter
    sums_meter: Voltmeter
    features: frozenset[str]
    """Any of "dimmer" (one for all cells), "grey" (each cell its own light) and "gamma" (a selector)."""


@dataclass(frozen=True)
class LampTimes:
    """When each lamp last changed, in microseconds after the cells were switched; -1 if it did not."""

    resolution_us: int
    """A lamp may have changed up to so much earlier."""
    cells_us: Ints
    a_units_us: Ints


class Rig(ABC):
    """What a builder can switch and read. `SimulatedRig` puts it on the model, and `LinkedRig` on a wire.

    Parts are numbered from 0, and cells row by row. Readings are flat arrays with one entry for each part. A control
    returns at once, and the parts then take their time. Leaving a `with` block stops the motors.

    Attributes:
        info: Its sizes, meters and features.
        labels: The labels, in the order of their codes.
    """

    info: RigInfo
    labels: list[str]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the motors, and let go of the machine."""
        self.stop()

    # Switches

    @abstractmethod
    def switch_on(self, cells: ArrayLike, level: int = FULL_LIGHT) -> None:
        """Set the stimulus switches, one for each cell. A `level` below 255 needs the feature "dimmer"."""

    @abstractmethod
    def show_light(self, light: ArrayLike) -> Light:
        """Show a card, as light from 0 to 255 on each cell.

        Returns:
            The light that was cast. Without the feature "grey", each cell gets none or all.
        """

    @abstractmethod
    def teach(self, label: str | None) -> int:
        """Throw the trainer's switch. Spontaneous training needs no label.

        Returns:
            The microseconds for which motors get current; 0 if none does.
        """

    @abstractmethod
    def force(self, r_unit: int, state: bool) -> int:
        """Throw one R-unit's forcing switch toward 1 (True) or 0 (False). Returns what `teach` does."""

    @abstractmethod
    def pulse(self, durations_us: ArrayLike) -> None:
        """Give each motor current for its own time, upward if positive, and no longer than `info.longest_pulse_us`."""

    @abstractmethod
    def zero(self) -> None:
        """Start every motor back to the centre."""

    @abstractmethod
    def stop(self) -> None:
        """Cut the motors' current."""

    @abstractmethod
    def select(self, reinforcement: Reinforcement | None = None, *, decay: bool = True) -> None:
        """Set the selector, which needs the feature "gamma", and connect any decay. The defaults are as built."""

    # The clock

    @property
    @abstractmethod
    def time_us(self) -> int:
        """The rig's own clock."""

    @abstractmethod
    def wait(self, duration_us: int) -> None:
        """Let this much time pass on that clock."""

    @abstractmethod
    def time_lamps(self, cells: ArrayLike, duration_us: int) -> LampTimes:
        """Set the stimulus switches, and watch the cells' and A-units' lamps for so long."""

    def wait_for_motors(self, coast_us: int = 0, within_us: int | None = None) -> bool:
        """Wait until no motor has current, and then for `coast_us`.

        Returns:
            False if they had to be stopped, after `within_us`. By default that is the time of 60 of the longest pulses.
        """
        waited_us, within_us = 0, _PULSES_WAITED * self.info.longest_pulse_us if within_us is None else within_us
        while (running := bool(self.driven.any())) and waited_us < within_us:
            self.wait(pause_us := max(_POLL_US, waited_us // 8))
            waited_us += pause_us
        if running:
            self.stop()
        self.wait(coast_us)
        return not running

    # Lamps and meters

    @property
    @abstractmethod
    def lit(self) -> Bools:
        """The cells' lamps."""

    @property
    @abstractmethod
    def active(self) -> Bools:
        """The A-units' lamps."""

    @property
    @abstractmethod
    def driven(self) -> Ints:
        """+1 or -1 for each motor that has current, and 0 for the rest."""

    @property
    @abstractmethod
    def values_volts(self) -> Floats:
        """The meter on each wiper."""

    @property
    @abstractmethod
    def sums_volts(self) -> Floats:
        """The R-units' meters."""

    @property
    @abstractmethod
    def r_unit_states(self) -> Ints:
        """The R-units' lamps: +1 for 1, -1 for 0, and 0 for undecided."""

    @property
    @abstractmethod
    def response(self) -> str | None:
        """The label that the R-units name, if they name one."""

    # Arguments, checked alike for every rig

    def _switches(self, cells: ArrayLike, level: int) -> Bools:
        switches = np.asarray(cells).ravel()
        if switches.size != self.info.cells or not np.isin(switches, (0, 1)).all():
            raise InputError(f"give True or False for each of the {self.info.cells} cells")
        if not 0 <= level <= FULL_LIGHT:
            raise InputError(f"a level of light is from 0 to {FULL_LIGHT}, not {level}")
        return switches.astype(bool)

    def _light(self, light: ArrayLike) -> Light:
        levels = np.asarray(light).ravel()
        whole = levels.size == self.info.cells and levels.dtype.kind in "iu"
        if not (whole and 0 <= levels.min() <= levels.max() <= FULL_LIGHT):
            raise InputError(f"give a whole number from 0 to {FULL_LIGHT} for each of the {self.info.cells} cells")
        return levels.astype(np.uint8)

    def _durations(self, durations_us: ArrayLike) -> Ints:
        durations, longest_us = np.asarray(durations_us, float).ravel(), self.info.longest_pulse_us
        if durations.size not in (1, self.info.a_units) or not (np.abs(durations) <= longest_us).all():
            raise InputError(f"give a pulse of at most {longest_us} us for each of the {self.info.a_units} motors")
        whole: Ints = np.rint(np.broadcast_to(durations, self.info.a_units)).astype(np.int64)
        return whole


class SimulatedRig(Rig):
    """A rig on the model. Its clock runs only while it waits.

    Args:
        machine: The machine, in mid-turn too. The rig works on a copy, and leaves this one as it is.
        meter_bits: Read through converters of so many bits, in place of exact meters. One spans the potentiometer from
            stop to stop. The other spans the amplifier's rails or, where it has none, the same range.
    """

    def __init__(self, machine: Machine, meter_bits: int | None = None) -> None:
        self._machine, self._spec, self._built = machine.copy(), machine.spec, machine.cabinet
        self._steady = False
        spec, pot, meters = machine.spec, machine.spec.potentiometer, [Voltmeter(), Voltmeter()]
        if meter_bits:
            values = pot.travel_volts if pot.travel_volts < math.inf else _STEPS_METERED_WITHOUT_STOPS * pot.step_volts
            sums = spec.response.rail_volts if spec.response.rail_volts < math.inf else values
            meters = [Voltmeter(2 * volts / (2**meter_bits - 1), volts) for volts in (values, sums)]
        self.labels = machine.labels
        self.info = RigInfo(
            identity="markone simulator",
            cells=spec.cells,
            a_units=spec.association.units,
            r_units=machine.cabinet.code.r_units,
            labels=len(self.labels),
            longest_pulse_us=microseconds(pot.lag_seconds + _STEPS_IN_THE_LONGEST_PULSE * pot.slew_seconds),
            values_meter=meters[0],
            sums_meter=meters[1],
            features=frozenset({"dimmer", "grey", "gamma"}),
        )

    def switch_on(self, cells: ArrayLike, level: int = FULL_LIGHT) -> None:
        switches = self._switches(cells, level).reshape(self._spec.retina.side, -1)
        if level == FULL_LIGHT:
            self._machine.show(switches)
        else:
            self._hold_steady(True)
            self._machine.show_light(switches * np.uint8(level))

    def show_light(self, light: ArrayLike) -> Light:
        levels = self._light(light)
        self._hold_steady(False)
        self._machine.show_light(levels.reshape(self._spec.retina.side, -1))
        return levels

    def teach(self, label: str | None) -> int:
        self._machine.teach(label)
        return self._pulse_us()

    def force(self, r_unit: int, state: bool) -> int:
        self._machine.force(r_unit, state)
        return self._pulse_us()

    def pulse(self, durations_us: ArrayLike) -> None:
        self._machine.pulse(self._durations(durations_us) / US_PER_SECOND)

    def zero(self) -> None:
        self._machine.zero()

    def stop(self) -> None:
        self._machine.stop()

    def select(self, reinforcement: Reinforcement | None = None, *, decay: bool = True) -> None:
        state, spec = self._machine.state, self._spec if decay else self._spec.with_settings(_NO_DECAY)
        cabinet = replace(
            state.cabinet,
            rule=replace(self._built.rule, reinforcement=reinforcement or self._built.rule.reinforcement),
            shafts=replace(state.cabinet.shafts, decay_per_lesson=spec.potentiometer.decay_per_lesson),
        )
        self._machine = Machine.from_state(replace(state, spec=spec, cabinet=cabinet))

    @property
    def time_us(self) -> int:
        return self._machine.time_us

    def wait(self, duration_us: int) -> None:
        self._machine.run_until(self.time_us + arguments.count(duration_us, "the microseconds to wait"))

    def time_lamps(self, cells: ArrayLike, duration_us: int) -> LampTimes:
        start_us, times = self.time_us, LampTimes(1, np.full(self.info.cells, -1), np.full(self.info.a_units, -1))

        def note(event: Event) -> None:
            lamps_us = times.cells_us if event.kind in ("cell_on", "cell_off") else times.a_units_us
            lamps_us[list(event.units)] = event.time_us - start_us

        subscription = self._machine.listen(note, ("cell_on", "cell_off", "relay_closed", "relay_opened"))
        try:
            self.switch_on(cells)
            self.wait(duration_us)
        finally:
            self._machine.listeners.remove(subscription)
        return times

    @property
    def lit(self) -> Bools:
        return self._machine.lit.ravel()

    @property
    def active(self) -> Bools:
        return self._machine.active

    @property
    def driven(self) -> Ints:
        return self._machine.snapshot().driven if self._machine.turn else np.zeros(self.info.a_units, np.int8)

    @property
    def values_volts(self) -> Floats:
        return self.info.values_meter.read(self._spec.volts(self._machine.positions))

    @property
    def sums_volts(self) -> Floats:
        return self.info.sums_meter.read(self._machine.sums_volts)

    @property
    def r_unit_states(self) -> Ints:
        return self._machine.snapshot().states

    @property
    def response(self) -> str | None:
        return self._machine.response

    def _pulse_us(self) -> int:
        turn, slew_us = self._machine.turn, microseconds(self._spec.potentiometer.slew_seconds)
        if not (turn and self.driven.any()):
            return 0
        return turn.start_us - self.time_us + running_us(int(np.abs(turn.drive).max()), slew_us)

    def _hold_steady(self, steady: bool) -> None:
        """A card may stand off its mark, but dimmed lamps do not."""
        if steady != self._steady and (error_cells := self._built.retina.placement_error_cells):
            state = self._machine.state
            retina = replace(state.cabinet.retina, placement_error_cells=0 if steady else error_cells)
            self._machine = Machine.from_state(replace(state, cabinet=replace(state.cabinet, retina=retina)))
        self._steady = steady
