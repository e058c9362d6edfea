"""The photocells, tried in the dark, under grey cards and in full light."""

from dataclasses import dataclass

import numpy as np

from markone.bench.rig import SPREAD_DEVIATIONS, SPREAD_MARGIN
from markone.bench.selftest.checks import (
    FALSE_ALARMS,
    Blueprint,
    Check,
    Finding,
    around,
    count_faults,
    judge,
    share_below,
)
from markone.bench.selftest.technician import Technician
from markone.core.arrays import Bools, Floats, Ints
from markone.core.retina import FULL_LIGHT
from markone.spec.units import US_PER_SECOND

_TRIES = 48
"""Showings in the dark and in full light: so many that noise alone never holds a lamp on, or off, through them all."""


@dataclass(frozen=True)
class CellResults:
    """What was found of each cell."""

    dead: Bools
    stuck: Bools
    firing_light: Floats
    """The share of full light from which each cell fires; NaN for a dead or stuck one."""
    checks: list[Check]

    @property
    def working(self) -> Bools:
        """The cells that are neither dead nor stuck."""
        return ~(self.dead | self.stuck)


def measure_cells(technician: Technician) -> CellResults:
    """Find dead and stuck cells, the light at which each other fires, and how fast it follows."""
    blueprint, data_sheet = technician.blueprint, technician.blueprint.data_sheet
    light, lit = _sweep(technician)
    dead, stuck = lit.sum(axis=0) == 0, lit.sum(axis=0) == len(lit)
    firing_light = (np.diff(light) @ ~lit[:-1] - 0.5) / FULL_LIGHT
    dimmed = "dimmer" in technician.rig.info.features
    firing_light[dead | stuck | (not dimmed)] = np.nan

    cell, spread = data_sheet.photocell, SPREAD_DEVIATIONS * data_sheet.photocell.sensitivity_spread
    weakest = max((1 - spread) * (1 - data_sheet.camera.uneven_lighting), 1e-9)
    tolerance = 1 / FULL_LIGHT + SPREAD_MARGIN * cell.threshold
    low = np.maximum((cell.threshold - SPREAD_DEVIATIONS * cell.noise) / (1 + spread) - tolerance, -1 / FULL_LIGHT)
    high = np.minimum((cell.threshold + SPREAD_DEVIATIONS * cell.noise) / weakest + tolerance, 1)
    lighting = 1 - data_sheet.camera.uneven_lighting * np.linspace(0, 1, data_sheet.retina.side)
    too_weak = sum(share_below(cell.threshold - 1e-6, each, each * cell.sensitivity_spread) for each in lighting)
    certain = bool(too_weak * data_sheet.retina.side < FALSE_ALARMS)
    silence = "never fires" if certain else "never fires: it is dead, or too weak for its lighting"
    # Without a dimmer, a cell's firing light is known only as well as the data sheet gives it.
    timed_light = firing_light if dimmed else np.where(dead | stuck, np.nan, (low + high) / 2)
    checks = [
        count_faults("dead cells", "cell", _named(dead, silence, blueprint, certain)),
        count_faults("stuck cells", "cell", _named(stuck, "fires in the dark", blueprint)),
        judge("cell response", "cell", "of full light", cell.threshold, firing_light, (low, high)),
        *_timing(technician, timed_light, 1 / FULL_LIGHT if dimmed else (high - low) / 2),
    ]
    return CellResults(dead, stuck, firing_light, checks)


def _sweep(technician: Technician) -> tuple[Ints, Bools]:
    """The light of each showing, which never falls, and the cells' lamps as [showings, cells]."""
    rig, lit = technician.rig, []
    greys = range(1, FULL_LIGHT) if "dimmer" in rig.info.features else ()
    levels = [0] * _TRIES + [*greys] + [FULL_LIGHT] * _TRIES
    for level in levels:
        technician.show(np.full(rig.info.cells, level > 0), level or FULL_LIGHT)
        lit.append(rig.lit)
    return np.array(levels), np.array(lit)


def _timing(technician: Technician, firing_light: Floats, resolution: float) -> list[Check]:
    """A lamp changes when its cell's output passes the firing light, which gives the time of the whole passage."""
    cell, checks = technician.blueprint.data_sheet.photocell, []
    for name, rising, nominal in (
        ("cell rise time", True, cell.settle_seconds),
        ("cell fall time", False, cell.settle_seconds + cell.linger_seconds),
    ):
        share = firing_light if rising else 1 - firing_light
        # Noise moves both ends of the passage and the firing light itself, in proportion to the cell's weakness.
        uncertainty = SPREAD_DEVIATIONS * cell.noise * np.maximum(firing_light / cell.threshold, 1) + resolution
        share = np.where(np.minimum(share / 2, 1 - share) > uncertainty, share, np.nan)
        technician.show(np.full(len(share), not rising))
        times = technician.rig.time_lamps(np.full(len(share), rising), technician.settle_us)
        readings = np.where(times.cells_us < 0, np.nan, times.cells_us) / US_PER_SECOND / share
        tolerance = nominal * (SPREAD_MARGIN + 2 * uncertainty / share) + times.resolution_us / US_PER_SECOND / share
        checks.append(judge(name, "cell", "s", nominal, readings, around(nominal, tolerance)))
    return checks


def _named(faulty: Bools, symptom: str, blueprint: Blueprint, certain: bool = True) -> list[Finding]:
    side = blueprint.data_sheet.retina.side
    return [
        Finding((cell,), f"cell {cell} (row {cell // side}, column {cell % side}) {symptom}", certain)
        for cell in np.flatnonzero(faulty).tolist()
    ]
