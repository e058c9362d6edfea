"""The simulator behind the `Rig` interface."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from markone.bench.rig import LampTimes, Rig, RigInfo, Voltmeter
from markone.cards.deck import Light
from markone.core.arrays import Bools, Floats, Ints
from markone.core.retina import FULL_LIGHT
from markone.core.rule import Reinforcement
from markone.core.shafts import running_us
from markone.machine import arguments
from markone.machine.events import Event
from markone.machine.machine import Machine
from markone.spec.units import US_PER_SECOND, microseconds

_NO_DECAY = {"potentiometer.decay_per_second": 0, "potentiometer.decay_per_lesson": 0}
_STEPS_IN_THE_LONGEST_PULSE = 32
_STEPS_METERED_WITHOUT_STOPS = 32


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
