"""The routines that all checks share: show a card and wait, read a meter, and move shafts by their motors alone."""

import math

import numpy as np
from numpy.typing import ArrayLike

from markone.bench.rig import SPREAD_DEVIATIONS, SPREAD_MARGIN, Rig, Voltmeter
from markone.bench.selftest.checks import Blueprint
from markone.core.arrays import Bools, Floats
from markone.core.inertia import Inertia
from markone.core.retina import FULL_LIGHT
from markone.errors import InputError
from markone.spec.units import US_PER_SECOND, microseconds

_STEPS_WITHOUT_STOPS = 20
_SLOWEST = 0.04
"""A motor slower than this share of its nominal speed fails, whatever the permitted spread."""
_READINGS_AT_REST, _READINGS_AVERAGED = 24, 4
_FIRST_CARDS, _FIRST_WAIT_SECONDS = 10, 3
_COAST_TIME_CONSTANTS, _MOST_DOUBLINGS = 12, 8
_SPARE_STEPS = 4
"""A motor is called stuck once it has had current for its backlash and so many steps more."""
_APPROACHES, _MOST_LEGS = 5, 200


class AveragedMeter:
    """One of the rig's meters, read several times over if it proves noisy. Nothing may move while it is made."""

    def __init__(self, rig: Rig, reading: str, meter: Voltmeter, tick_volts: float) -> None:
        self._rig, self._reading, self.range_volts = rig, reading, meter.range_volts
        readings = np.array([getattr(rig, reading) for _ in range(_READINGS_AT_REST)])
        noise = math.sqrt((readings - readings[0]).var(axis=0, ddof=1).mean())
        self._count = _READINGS_AVERAGED if noise else 1
        self.variance = meter.resolution_volts**2 / 12 + noise**2 / self._count
        """Of a reading's error."""
        self.error_volts = max(meter.resolution_volts / 2, tick_volts) + SPREAD_DEVIATIONS * noise / math.sqrt(
            self._count
        )
        """The most by which a reading can be out."""

    def read(self) -> Floats:
        """Each part's volts."""
        volts: Floats = np.mean([getattr(self._rig, self._reading) for _ in range(self._count)], axis=0)
        return volts


class Technician:
    """Works a rig by the blueprint and by what has been measured so far. It first learns how long to wait."""

    def __init__(self, rig: Rig, blueprint: Blueprint, random: np.random.RandomState) -> None:
        self.rig, self.blueprint, self.pot = rig, blueprint, blueprint.data_sheet.potentiometer
        pot, units = self.pot, len(blueprint.r_unit_of)
        self.span_volts = pot.travel_volts if pot.travel_volts < math.inf else _STEPS_WITHOUT_STOPS * pot.step_volts
        """From the centre to a stop, or a comparable distance where there are none."""
        ways, tolerance = (
            np.array([[1 + pot.imbalance], [1 - pot.imbalance]]),
            SPREAD_DEVIATIONS * pot.speed_spread + SPREAD_MARGIN,
        )
        self.slowest, self.fastest = ways * max(1 - tolerance, _SLOWEST), ways * (1 + tolerance)
        """[2, 1]: the permitted speeds upward and downward, as shares of the nominal one."""
        self.speeds: Floats = np.repeat(ways * pot.step_volts / pot.slew_seconds, units, axis=1)
        """[2, motors]: volts a second upward and downward; nominal until they are measured."""
        self.leads = np.ones(units, np.int64)
        """-1 for a motor that was found reversed, and is from then on driven the other way; 0 for a stuck one."""
        self.longest_seconds = rig.info.longest_pulse_us / US_PER_SECOND - pot.lag_seconds
        """The longest run of a motor. A run is a pulse less the nominal lag."""
        self._last_ways = np.zeros(units)
        self._coast_us = microseconds(_COAST_TIME_CONSTANTS * pot.coast_seconds + pot.slew_seconds / 5)

        rig.wait(self._coast_us)
        self.settle_us = self._find_settling_time(random)
        self.values = AveragedMeter(rig, "values_volts", rig.info.values_meter, blueprint.tick_volts)
        self.sums = AveragedMeter(rig, "sums_volts", rig.info.sums_meter, blueprint.tick_volts)
        self.still_volts = 2 * self.values.error_volts
        """A shaft whose readings differ by no more may not have moved."""

    def show(self, cells: ArrayLike, level: int = FULL_LIGHT) -> None:
        """Set the switches, and wait for cells and relays."""
        self.rig.switch_on(cells, level)
        self.rig.wait(self.settle_us)

    def _find_settling_time(self, random: np.random.RandomState) -> int:
        """Parts that are far slower than the data sheet says must fail their own check, and no other."""
        sheet = self.blueprint.data_sheet
        cards = [np.ones(sheet.cells, bool), np.zeros(sheet.cells, bool)]
        cards += list(random.random_sample((_FIRST_CARDS, sheet.cells)) < 0.5)
        watch_us = max(_FIRST_WAIT_SECONDS * US_PER_SECOND, 4 * sheet.settling_us)
        for duration_us in (watch_us, 10 * watch_us):
            timed = [self.rig.time_lamps(card, duration_us) for card in cards]
            cells_us = max(int(times.cells_us.max()) for times in timed)
            relays_us = max(int(times.a_units_us.max()) for times in timed)
            if relays_us >= 0:
                break
        # A lamp changes when its cell's output is about half way.
        return round(1.2 * max(sheet.settling_us, cells_us + max(cells_us, relays_us))) + timed[0].resolution_us

    def find_coasting_time(self) -> None:
        """Wait longer after each pulse, until the shafts are at rest by then."""
        for way in (-1, 1) * (_MOST_DOUBLINGS // 2):
            volts = self.run(np.full(len(self.leads), way * 2 * self.pot.slew_seconds))
            if (np.abs(self.rest() - volts) <= self.still_volts).all():
                return
            self._coast_us *= 2

    def full_speed_seconds(self, run_seconds: ArrayLike) -> Floats:
        """How long the data sheet's motor would take at full speed to go as far as it does in such a run."""
        inertia = Inertia(self.pot.spin_up_seconds, self.pot.coast_seconds)
        return inertia.pulse(0, np.ones(()), 0, np.asarray(run_seconds, float), np.inf)[0]

    def rest(self, pulse_us: int = 0) -> Floats:
        """Wait out a pulse and the coasting after it, and read the wipers."""
        self.rig.wait(pulse_us)
        if not self.rig.wait_for_motors(self._coast_us, self.rig.info.longest_pulse_us + pulse_us):
            raise InputError("the machine does not end its motors' pulses, so they were stopped; it is unsafe to go on")
        return self.values.read()

    def zero(self) -> Floats:
        """Let the machine zero itself, for as long as the slowest permitted motor could need, and read the wipers."""
        pot = self.pot
        steps = 2 * (2 * self.span_volts + pot.backlash_volts) / pot.step_volts + _SPARE_STEPS
        self.rig.zero()
        self.rig.wait_for_motors(
            self._coast_us, microseconds(steps * (pot.slew_seconds / self.slowest.min() + pot.lag_seconds))
        )
        return self.values.read()

    def run(self, run_seconds: Floats) -> Floats:
        """Run each shaft for its own time, upward if positive, and read the wipers."""
        ways, longest_us = np.sign(run_seconds), self.rig.info.longest_pulse_us
        pulses_us = np.minimum(np.rint((np.abs(run_seconds) + self.pot.lag_seconds) * US_PER_SECOND), longest_us)
        self.rig.pulse(signed_us := ways * self.leads * pulses_us)
        self._last_ways = np.where(ways != 0, ways, self._last_ways)
        return self.rest(int(np.abs(signed_us).max()))

    def engage(self, ways: ArrayLike) -> tuple[Floats, Floats]:
        """Run each motor its way (+1, -1 or 0), in growing pulses, until its shaft follows.

        Returns:
            How far each shaft moved, and each motor's runs as [pulses, motors].
        """
        pot, start = self.pot, self.values.read()
        waiting: Bools = np.broadcast_to(ways, start.shape) * self.leads != 0
        enough_volts = pot.backlash_volts + _SPARE_STEPS * max(pot.step_volts, self.still_volts)
        patience_seconds = enough_volts / pot.step_volts * pot.slew_seconds / self.slowest.min()
        moved, runs, spent = np.zeros_like(start), [np.zeros_like(start)], 0.0
        while waiting.any() and spent < patience_seconds:
            seconds = min(max(pot.slew_seconds, spent), self.longest_seconds)
            runs.append(seconds * waiting)
            moved = self.run(runs[-1] * np.asarray(ways)) - start
            waiting &= np.abs(moved) <= self.still_volts
            spent += seconds
        return moved, np.array(runs)

    def bring_to(self, target_volts: ArrayLike, within_volts: float = 0) -> Floats:
        """Move the shafts as near to these values as a few pulses will, and read the wipers."""
        pot, volts = self.pot, self.values.read()
        runs = np.linspace(0, 1, 200) ** 2 * self.longest_seconds
        reaches, approaches = self.full_speed_seconds(runs), 0
        for _ in range(_MOST_LEGS):
            gap = np.subtract(target_volts, volts)
            ways = np.sign(gap) * (np.abs(gap) > max(within_volts, self.values.error_volts)) * np.abs(self.leads)
            if not ways.any() or approaches == _APPROACHES:
                break
            reach = (np.abs(gap) + pot.backlash_volts * (ways == -self._last_ways)) / np.where(ways > 0, *self.speeds)
            before, volts = volts, self.run(ways * np.interp(reach, reaches, runs))
            approaches += not ((reach > reaches[-1]) & (ways * (volts - before) > self.still_volts)).any()
        return volts
