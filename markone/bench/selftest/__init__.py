"""Measuring a machine from the outside. Only `rig` touches the machine; the tests see its controls and meters."""

from markone.bench.selftest.procedure import Report, examine
from markone.bench.selftest.rig import Rig, paperwork
from markone.machine.machine import Machine
from markone.spec.loading import Spec

__all__ = ["Report", "selftest"]


def selftest(machine: Machine, sheet: Spec | None = None) -> Report:
    """Test a copy of `machine` against a data sheet, by default its own spec."""
    return examine(Rig(machine), paperwork(machine, sheet))
