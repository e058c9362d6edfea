"""All that the self-test may know of a machine: its paperwork, and the front of its cabinet."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from markone.cards.deck import Light
from markone.core.arrays import Bools, Floats, Ints
from markone.core.rule import Reinforcement, Rule
from markone.core.shafts import STEP_TICKS
from markone.errors import InputError
from markone.machine.events import Snapshot
from markone.machine.machine import Machine
from markone.machine.state import MachineState
from markone.spec.loading import Spec
from markone.spec.schema import MEANINGS
from markone.spec.units import US_PER_SECOND, microseconds

_NO_FAULTS = {key: 0 for key in MEANINGS if key.startswith("faults.")}


@dataclass(frozen=True)
class Paperwork:
    """What the builder wrote down. It is the same for a sound machine and a faulty one."""

    sheet: Spec
    """The data sheet: nominal constants and their permitted spreads, with every fault count at 0."""
    cells: Ints
    """[sockets, A-units]: the wiring list. A wire's number is socket x A-units + A-unit."""
    signs: Ints
    r_unit_of: Ints

    @property
    def r_units(self) -> int:
        return int(self.r_unit_of.max()) + 1

    @property
    def resolution_volts(self) -> float:
        """The least change that a meter shows."""
        return self.sheet.potentiometer.step_volts / STEP_TICKS


def paperwork(machine: Machine, sheet: Spec | None = None) -> Paperwork:
    """The machine's lists, with its own spec as the data sheet unless another is given."""
    sheet, cabinet = sheet or machine.spec, machine.cabinet
    for key in ("retina.side", "association.units"):
        if (stated := sheet.entries[key].value) != (own := machine.spec.entries[key].value):
            raise InputError(f"the data sheet {sheet.name} has {key} = {stated}, and the machine has {own}")
    plugboard = cabinet.plugboard
    return Paperwork(sheet.with_settings(_NO_FAULTS), plugboard.cells[0], plugboard.signs[0], cabinet.sets.r_unit_of)


class Rig:
    """The controls, lamps and meters of a copy of the machine, set to forced training with decay disconnected.

    The copy's clock starts after any faults that the spec has yet to strike, so that they are there to be found.
    """

    def __init__(self, machine: Machine) -> None:
        self.__spec = spec = machine.spec
        self.__machine = machine
        self.__restart(spec.with_settings({"potentiometer.decay_per_second": 0, "potentiometer.decay_per_lesson": 0}))
        self.__machine.run_until(max(machine.time_us, microseconds(spec.faults.strike_seconds)))
        self.select("alpha")

    def select(self, reinforcement: Reinforcement) -> None:
        state = self.__machine.state
        cabinet = replace(state.cabinet, rule=Rule("forced", reinforcement, 0))
        self.__machine = Machine.from_state(replace(state, cabinet=cabinet))

    def connect_decay(self) -> None:
        self.__restart(self.__spec)

    def __restart(self, spec: Spec) -> None:
        """The same parts, untrained and in the dark, with the decay of `spec`."""
        old = self.__machine
        shafts = replace(old.cabinet.shafts, decay_per_lesson=spec.potentiometer.decay_per_lesson)
        state = MachineState.new(spec, old.labels, cabinet=replace(old.cabinet, shafts=shafts))
        self.__machine = Machine.from_state(replace(state, time_us=old.time_us))

    def switch_on(self, cells: Bools) -> None:
        """Set the stimulus switches, one for each cell."""
        self.__machine.show(cells.reshape(self.__machine.light.shape))

    def flood(self, level: int) -> Light:
        """Show a plain grey card, and return what a light meter reads at each cell."""
        self.__machine.show_light(np.full_like(self.__machine.light, level))
        return self.__machine.light.flatten()

    def force(self, r_unit: int, state: bool) -> None:
        self.__machine.force(r_unit, state)

    def stop(self) -> None:
        self.__machine.stop()

    def zero(self) -> None:
        self.__machine.zero()

    def turn_knobs(self, values_volts: ArrayLike) -> None:
        self.__machine.set_values(values_volts)

    def wait(self, time_us: int) -> None:
        self.__machine.advance(time_us / US_PER_SECOND)

    def settle(self) -> None:
        self.__machine.settle()

    @property
    def lit(self) -> Bools:
        return self.__machine.lit.ravel()

    @property
    def active(self) -> Bools:
        return self.__machine.active

    @property
    def values_volts(self) -> Floats:
        """A voltmeter on each wiper. Unlike the panel's meters, it reads beyond the nominal stops."""
        return self.__spec.volts(self.__machine.positions)

    @property
    def front(self) -> Snapshot:
        return self.__machine.snapshot()
