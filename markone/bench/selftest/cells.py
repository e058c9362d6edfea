"""The photocells, tried in the dark, under grey cards and in full light."""

from dataclasses import dataclass

import numpy as np

from markone.bench.selftest.checks import DOUBT, MARGIN, SPREADS, Check, Finding, around, count, judge, share_below
from markone.bench.selftest.rig import Paperwork, Rig
from markone.cards.deck import Light
from markone.core.arrays import Bools, Floats
from markone.core.retina import FULL_LIGHT
from markone.spec.units import US_PER_SECOND, microseconds

_TRIES = 48
"""So many that noise alone never holds a lamp on, or off, through them all."""
_GLANCES = 200


@dataclass(frozen=True)
class Cells:
    dead: Bools
    stuck: Bools
    firing_light: Floats
    """The share of full light from which each cell fires; NaN for a dead or stuck one."""
    checks: list[Check]

    @property
    def working(self) -> Bools:
        return ~(self.dead | self.stuck)


def measure_cells(rig: Rig, papers: Paperwork) -> Cells:
    sheet = papers.sheet
    light, lit = _sweep(rig, sheet.cells)
    dead, stuck = lit.sum(axis=0) == 0, lit.sum(axis=0) == len(lit)
    order = np.argsort(light, axis=0, kind="stable")
    gaps = np.diff(np.take_along_axis(light, order, 0), axis=0)
    silent = ~np.take_along_axis(lit, order, 0)
    firing_light = ((gaps * silent[:-1]).sum(axis=0) - 0.5) / FULL_LIGHT
    firing_light[dead | stuck] = np.nan

    cell, spread = sheet.photocell, SPREADS * sheet.photocell.sensitivity_spread
    weakest = max((1 - spread) * (1 - sheet.camera.uneven_lighting), 1e-9)
    resolution = gaps.max(axis=0) / FULL_LIGHT
    allowance = resolution + MARGIN * cell.threshold
    low = np.maximum((cell.threshold - SPREADS * cell.noise) / (1 + spread) - allowance, -1 / FULL_LIGHT)
    high = np.minimum((cell.threshold + SPREADS * cell.noise) / weakest + allowance, 1)
    lighting = 1 - sheet.camera.uneven_lighting * np.linspace(0, 1, sheet.retina.side)
    too_weak = sum(share_below(cell.threshold - 1e-6, each, each * cell.sensitivity_spread) for each in lighting)
    certain = bool(too_weak * sheet.retina.side < DOUBT)
    silence = "never fires" if certain else "never fires: it is dead, or too weak for its lighting"
    checks = [
        count("dead cells", "cell", _named(dead, silence, papers, certain)),
        count("stuck cells", "cell", _named(stuck, "fires in the dark", papers)),
        judge("cell response", "cell", "of full light", cell.threshold, firing_light, (low, high)),
        *_timing(rig, papers, firing_light, resolution),
    ]
    return Cells(dead, stuck, firing_light, checks)


def _sweep(rig: Rig, cells: int) -> tuple[Light, Bools]:
    """[showings, cells]: the light on each cell, and its lamp."""
    light, lit = [], []
    for level in [0] * _TRIES + list(range(1, FULL_LIGHT)):
        light.append(rig.flood(level))
        rig.settle()
        lit.append(rig.lit)
    for _ in range(_TRIES):
        rig.switch_on(np.ones(cells, bool))
        rig.settle()
        light.append(np.full(cells, FULL_LIGHT, np.uint8))
        lit.append(rig.lit)
    return np.array(light), np.array(lit)


def _timing(rig: Rig, papers: Paperwork, firing_light: Floats, resolution: Floats) -> list[Check]:
    """A lamp changes when its cell's output passes the firing light, which gives the time of the whole passage."""
    cell, checks = papers.sheet.photocell, []
    for name, rising, nominal in (
        ("cell rise time", True, cell.settle_seconds),
        ("cell fall time", False, cell.settle_seconds + cell.linger_seconds),
    ):
        share = firing_light if rising else 1 - firing_light
        # Noise moves both ends of the passage and the firing light itself, in proportion to the cell's weakness.
        blur = SPREADS * cell.noise * np.maximum(firing_light / cell.threshold, 1) + resolution
        share = np.where(np.minimum(share / 2, 1 - share) > blur, share, np.nan)
        glance_us = max(microseconds(nominal) // _GLANCES, 1)
        rig.switch_on(np.full(len(share), not rising))
        rig.settle()
        rig.switch_on(np.full(len(share), rising))
        unchanged = np.zeros(len(share))
        for _ in range(2 * _GLANCES):
            unchanged += rig.lit != rising
            rig.wait(glance_us)
        glance = glance_us / US_PER_SECOND
        readings = np.maximum(unchanged - 0.5, 0) * glance / share
        allowance = nominal * (MARGIN + 2 * blur / share) + glance / share
        checks.append(judge(name, "cell", "s", nominal, readings, around(nominal, allowance)))
    return checks


def _named(faulty: Bools, symptom: str, papers: Paperwork, certain: bool = True) -> list[Finding]:
    side = papers.sheet.retina.side
    return [
        Finding((cell,), f"cell {cell} (row {cell // side}, column {cell % side}) {symptom}", certain)
        for cell in np.flatnonzero(faulty).tolist()
    ]
