"""Measuring a machine from the outside. The checks know only its `Blueprint`, and what they read on a `Rig`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from markone.bench.rig import Rig
from markone.bench.selftest.cell_checks import CellResults, measure_cells
from markone.bench.selftest.checks import Blueprint, Check
from markone.bench.selftest.motor_checks import (
    MotorResults,
    measure_decay,
    measure_gamma,
    measure_motors,
    measure_steps,
)
from markone.bench.selftest.response_checks import measure_responses
from markone.bench.selftest.wiring_checks import (
    ActivityResults,
    WireSurvey,
    diagnose,
    measure_activity,
    measure_fan_out,
)
from markone.errors import InputError
from markone.machine.machine import Machine
from markone.spec.loading import Spec
from markone.spec.units import microseconds


@dataclass(frozen=True)
class SelfTestReport:
    """The checks, to look up by name or go through in order, and the measurements that the plots draw."""

    checks: list[Check]
    blueprint: Blueprint
    cells: CellResults
    activity: ActivityResults
    motors: MotorResults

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


def selftest(machine: Machine, data_sheet: Spec | None = None) -> SelfTestReport:
    """Measure a copy of a machine, and name its faulty parts. Faults that its spec has yet to strike are included.

    Args:
        machine: The machine, which is left as it is.
        data_sheet: The spec to check the parts against; by default the machine's own.

    Returns:
        Every check, with what it measured and the parts that failed it.

    Raises:
        InputError: The data sheet is for a machine of another size.
    """
    blueprint, rig = blueprint_of(machine, data_sheet), Rig(machine)
    return examine(rig, blueprint, start_us=microseconds(machine.spec.faults.strike_seconds))


def blueprint_of(machine: Machine, data_sheet: Spec | None = None) -> Blueprint:
    """The machine's wiring list and source sets, with a data sheet. Arguments and errors are those of `selftest`."""
    spec, cabinet = data_sheet or machine.spec, machine.cabinet
    for key in ("retina.side", "association.units"):
        if (stated := spec.entries[key].value) != (own := machine.spec.entries[key].value):
            raise InputError(f"the data sheet {spec.name} has {key} = {stated}, and the machine has {own}")
    faultless = spec.with_settings({key: 0 for key in spec.entries if key.startswith("faults.")})
    return Blueprint(faultless, cabinet.plugboard.cells[0], cabinet.plugboard.signs[0], cabinet.sets.r_unit_of)


def examine(rig: Rig, blueprint: Blueprint, start_us: int = 0) -> SelfTestReport:
    """Run every check, in the order in which a card passes through the machine, starting no earlier than `start_us`.

    Every machine gets the same random cards, so a test can be repeated.
    """
    rig.reset(decay=False)
    rig.wait(max(start_us - rig.time_us, 0))
    rig.select_forced_training("alpha")
    random = np.random.RandomState(0)
    cells = measure_cells(rig, blueprint)
    survey = WireSurvey(blueprint, cells.working)
    survey.run(rig, random)
    wiring = diagnose(survey)
    activity = measure_activity(rig, blueprint, wiring, random)
    motors = measure_motors(rig, blueprint)
    checks = [
        *cells.checks,
        measure_fan_out(blueprint, wiring),
        *wiring.checks,
        activity.check,
        *motors.checks,
        *measure_steps(rig, blueprint, survey, motors),
        measure_gamma(rig, blueprint, survey, motors),
        *measure_responses(rig, blueprint, survey, random),
        *measure_decay(rig, blueprint, motors),
    ]
    return SelfTestReport(checks, blueprint, cells, activity, motors)
