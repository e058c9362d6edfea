"""The whole self-test, in the order in which a card passes through the machine."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from markone.bench.selftest.activity import Activity, measure_activity, measure_fan_out
from markone.bench.selftest.cells import Cells, measure_cells
from markone.bench.selftest.checks import Check
from markone.bench.selftest.motors import Motors, measure_motors
from markone.bench.selftest.responses import measure_responses
from markone.bench.selftest.rig import Paperwork, Rig
from markone.bench.selftest.steps import measure_decay, measure_gamma, measure_steps
from markone.bench.selftest.survey import Survey
from markone.bench.selftest.wires import diagnose


@dataclass(frozen=True)
class Report:
    """The checks, by name or in order, and the measurements that the plots draw."""

    checks: list[Check]
    papers: Paperwork
    cells: Cells
    activity: Activity
    motors: Motors

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def __iter__(self) -> Iterator[Check]:
        return iter(self.checks)

    def __getitem__(self, name: str) -> Check:
        return {check.name: check for check in self.checks}[name]


def examine(rig: Rig, papers: Paperwork) -> Report:
    """Every machine gets the same random cards, so a test can be repeated."""
    random = np.random.RandomState(0)
    cells = measure_cells(rig, papers)
    survey = Survey(papers, cells.working)
    survey.run(rig, random)
    wiring = diagnose(survey)
    activity = measure_activity(rig, papers, wiring, random)
    motors = measure_motors(rig, papers)
    checks = [
        *cells.checks,
        measure_fan_out(papers, wiring),
        *wiring.checks,
        activity.check,
        *motors.checks,
        *measure_steps(rig, papers, survey, motors),
        measure_gamma(rig, papers, survey, motors),
        *measure_responses(rig, papers, survey, random),
        *measure_decay(rig, papers),
    ]
    return Report(checks, papers, cells, activity, motors)
