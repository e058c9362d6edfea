"""A machine as it is seen from a test bench: switches, lamps, meters and a clock, and nothing of its inside."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from markone.cards.deck import Light
from markone.core.arrays import Bools, Floats, Ints
from markone.core.retina import FULL_LIGHT
from markone.core.rule import Reinforcement
from markone.errors import InputError

SPREAD_DEVIATIONS = 4.5
"""A part may lie this many of the data sheet's standard deviations from nominal."""
SPREAD_MARGIN = 0.02
"""It may also be off by this share of the nominal value."""
LAMP_WORDS = {1: "1", -1: "0", 0: "undecided"}
"""How tables write each of `Rig.r_unit_states`."""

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
