"""The photocells, tried in the dark, under grey cards and in full light."""

from dataclasses import dataclass

import numpy as np

from markone.bench.rig import Rig
from markone.bench.selftest.checks import (
    FALSE_ALARMS,
    MARGIN,
    SIGMAS,
    Blueprint,
    Check,
    Finding,
    around,
    count_faults,
    judge,
    share_below,
)
from markone.cards.deck import Light
from markone.core.arrays import Bools, Floats
from markone.core.retina import FULL_LIGHT
from markone.spec.units import US_PER_SECOND, microseconds

_TRIES = 48
"""Showings in the dark and in full light: so many that noise alone never holds a lamp on, or off, through them all."""
_SAMPLES = 200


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


def measure_cells(rig: Rig, blueprint: Blueprint) -> CellResults:
    """Find dead and stuck cells, the light at which each other fires, and how fast it follows."""
    data_sheet = blueprint.data_sheet
    light, lit = _sweep(rig, data_sheet.cells)
    dead, stuck = lit.sum(axis=0) == 0, lit.sum(axis=0) == len(lit)
    order = np.argsort(light, axis=0, kind="stable")
    gaps = np.diff(np.take_along_axis(light, order, 0), axis=0)
    silent = ~np.take_along_axis(lit, order, 0)
    firing_light = ((gaps * silent[:-1]).sum(axis=0) - 0.5) / FULL_LIGHT
    firing_light[dead | stuck] = np.nan

    cell, spread = data_sheet.photocell, SIGMAS * data_sheet.photocell.sensitivity_spread
    weakest = max((1 - spread) * (1 - data_sheet.camera.uneven_lighting), 1e-9)
    resolution = gaps.max(axis=0) / FULL_LIGHT
    tolerance = resolution + MARGIN * cell.threshold
    low = np.maximum((cell.threshold - SIGMAS * cell.noise) / (1 + spread) - tolerance, -1 / FULL_LIGHT)
    high = np.minimum((cell.threshold + SIGMAS * cell.noise) / weakest + tolerance, 1)
    lighting = 1 - data_sheet.camera.uneven_lighting * np.linspace(0, 1, data_sheet.retina.side)
    too_weak = sum(share_below(cell.threshold - 1e-6, each, each * cell.sensitivity_spread) for each in lighting)
    certain = bool(too_weak * data_sheet.retina.side < FALSE_ALARMS)
    silence = "never fires" if certain else "never fires: it is dead, or too weak for its lighting"
    checks = [
        count_faults("dead cells", "cell", _named(dead, silence, blueprint, certain)),
        count_faults("stuck cells", "cell", _named(stuck, "fires in the dark", blueprint)),
        judge("cell response", "cell", "of full light", cell.threshold, firing_light, (low, high)),
        *_timing(rig, blueprint, firing_light, resolution),
    ]
    return CellResults(dead, stuck, firing_light, checks)


def _sweep(rig: Rig, cells: int) -> tuple[Light, Bools]:
    """[showings, cells]: the light on each cell, and its lamp."""
    light, lit = [], []
    for level in [0] * _TRIES + list(range(1, FULL_LIGHT)):
        rig.show_light(np.full(cells, level, np.uint8))
        light.append(rig.light)
        rig.settle()
        lit.append(rig.lit)
    for _ in range(_TRIES):
        rig.switch_on(np.ones(cells, bool))
        rig.settle()
        light.append(np.full(cells, FULL_LIGHT, np.uint8))
        lit.append(rig.lit)
    return np.array(light), np.array(lit)


def _timing(rig: Rig, blueprint: Blueprint, firing_light: Floats, resolution: Floats) -> list[Check]:
    """A lamp changes when its cell's output passes the firing light, which gives the time of the whole passage."""
    cell, checks = blueprint.data_sheet.photocell, []
    for name, rising, nominal in (
        ("cell rise time", True, cell.settle_seconds),
        ("cell fall time", False, cell.settle_seconds + cell.linger_seconds),
    ):
        share = firing_light if rising else 1 - firing_light
        # Noise moves both ends of the passage and the firing light itself, in proportion to the cell's weakness.
        uncertainty = SIGMAS * cell.noise * np.maximum(firing_light / cell.threshold, 1) + resolution
        share = np.where(np.minimum(share / 2, 1 - share) > uncertainty, share, np.nan)
        interval_us = max(microseconds(nominal) // _SAMPLES, 1)
        rig.switch_on(np.full(len(share), not rising))
        rig.settle()
        rig.switch_on(np.full(len(share), rising))
        unchanged = np.zeros(len(share))
        for _ in range(2 * _SAMPLES):
            unchanged += rig.lit != rising
            rig.wait(interval_us)
        interval = interval_us / US_PER_SECOND
        readings = np.maximum(unchanged - 0.5, 0) * interval / share
        tolerance = nominal * (MARGIN + 2 * uncertainty / share) + interval / share
        checks.append(judge(name, "cell", "s", nominal, readings, around(nominal, tolerance)))
    return checks


def _named(faulty: Bools, symptom: str, blueprint: Blueprint, certain: bool = True) -> list[Finding]:
    side = blueprint.data_sheet.retina.side
    return [
        Finding((cell,), f"cell {cell} (row {cell // side}, column {cell % side}) {symptom}", certain)
        for cell in np.flatnonzero(faulty).tolist()
    ]
