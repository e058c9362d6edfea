"""Measuring a machine from the outside. The checks know only its `Blueprint`, and what they read on a `Rig`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from markone.bench.rig import Rig
from markone.bench.selftest.cell_checks import CellResults, measure_cells
from markone.bench.selftest.checks import Blueprint, Check
from markone.bench.selftest.motor_checks import (
    MotorResults,
    measure_decay,
    measure_motors,
)
from markone.bench.selftest.relay_checks import measure_relay_times
from markone.bench.selftest.response_checks import measure_responses
from markone.bench.selftest.technician import Technician
from markone.bench.selftest.trainer_checks import measure_trainer
from markone.bench.selftest.wiring_checks import (
    ActivityResults,
    WireSurvey,
    diagnose,
    measure_activity,
    measure_fan_out,
)
from markone.bench.simulated_rig import SimulatedRig
from markone.errors import InputError
from markone.machine.machine import Machine
from markone.spec.loading import Spec
from markone.spec.units import US_PER_SECOND, microseconds

_STAGES = 8


@dataclass(frozen=True)
class SelfTestReport:
    """The checks, to look up by name or go through in order, and the measurements that the plots draw."""

    checks: list[Check]
    blueprint: Blueprint
    cells: CellResults
    activity: ActivityResults
    motors: MotorResults
    seconds: float
    """How long it took, by the rig's clock."""

    @property
    def passed(self) -> bool:
        """Whether every check passed."""
        return all(check.passed for check in self.checks)

    def __iter__(self) -> Iterator[Check]:
        return iter(self.checks)

    def __getitem__(self, name: str) -> Check:
        return {check.name: check for check in self.checks}[name]

    def __repr__(self) -> str:
        return f"<SelfTestReport: {sum(not check.passed for check in self)} of {len(self.checks)} checks failed>"


def selftest(
    machine: Machine,
    data_sheet: Spec | None = None,
    *,
    rig: Rig | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> SelfTestReport:
    """Measure a machine from the outside, and name its faulty parts.

    Args:
        machine: Gives the wiring list, the source sets and the code. It is left as it is.
        data_sheet: The spec to check the parts against; by default the machine's own.
        rig: What to measure; its knobs are run back afterward to where they stood. By default a copy of `machine`,
            with any faults that its spec has yet to strike.
        progress: Called with (done, total) after each stage.

    Returns:
        Every check, with what it measured and the parts that failed it.

    Raises:
        InputError: The data sheet is for a machine of another size, or the link to the rig fails.
    """
    blueprint = blueprint_of(machine, data_sheet)
    if rig is None:
        rig = SimulatedRig(machine)
        rig.select(decay=False)
        rig.wait(max(microseconds(machine.spec.faults.strike_seconds) - rig.time_us, 0))
    return examine(rig, blueprint, progress)


def blueprint_of(machine: Machine, data_sheet: Spec | None = None) -> Blueprint:
    """The wiring list, source sets and code, with a data sheet. Arguments and errors are those of `selftest`."""
    spec, cabinet = data_sheet or machine.spec, machine.cabinet
    for key in ("retina.side", "association.units"):
        if (stated := spec.entries[key].value) != (own := machine.spec.entries[key].value):
            raise InputError(f"the data sheet {spec.name} has {key} = {stated}, and the machine has {own}")
    faultless = spec.with_settings({key: 0 for key in spec.entries if key.startswith("faults.")})
    board = cabinet.plugboard
    return Blueprint(faultless, board.cells[0], board.signs[0], cabinet.sets.r_unit_of, cabinet.code)


def examine(rig: Rig, blueprint: Blueprint, progress: Callable[[int, int], None] | None = None) -> SelfTestReport:
    """Run every check, in the order in which a card passes through the machine.

    Every machine gets the same random cards, so a test can be repeated.
    """
    pot, checks, done = blueprint.data_sheet.potentiometer, list[Check](), iter(range(1, _STAGES + 1))
    if microseconds(pot.lag_seconds + pot.slew_seconds) > rig.info.longest_pulse_us:
        raise InputError(
            f"a step takes {pot.lag_seconds + pot.slew_seconds:g} s by the data sheet, and the machine allows no pulse "
            f"longer than {rig.info.longest_pulse_us / US_PER_SECOND:g} s"
        )

    def finish_stage(*found: Check) -> None:
        checks.extend(found)
        if progress:
            progress(next(done), _STAGES)

    rig.stop()
    rig.select(decay=False)
    start_us, random = rig.time_us, np.random.RandomState(0)
    technician = Technician(rig, blueprint, random)
    found_volts = technician.values.read()
    cells = measure_cells(technician)
    finish_stage(*cells.checks)
    survey = WireSurvey(blueprint, cells.working)
    survey.run(technician, random)
    wiring = diagnose(survey)
    finish_stage(measure_fan_out(blueprint, wiring), *wiring.checks, *measure_relay_times(technician, survey, wiring))
    activity = measure_activity(technician, blueprint, wiring, random)
    finish_stage(activity.check)
    motors = measure_motors(technician)
    finish_stage(*motors.checks)
    finish_stage(*measure_trainer(technician, survey, motors))
    finish_stage(*measure_responses(technician, survey, random))
    finish_stage(*measure_decay(technician))
    technician.bring_to(found_volts)
    rig.select()
    finish_stage()
    return SelfTestReport(checks, blueprint, cells, activity, motors, (rig.time_us - start_us) / US_PER_SECOND)
