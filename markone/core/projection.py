"""What a machine has learned, seen from the retina."""

import math

import numpy as np

from markone.core.arrays import Floats
from markone.core.cabinet import Cabinet


def project(cabinet: Cabinet, values: Floats, machine: int = 0) -> Floats:
    """[R-units, side, side]: for each cell, the `values` [A-units] of the units it excites, less those it inhibits.

    Light on a positive cell tends to turn the R-unit to 1. It is only a sketch, since A-units are not linear.
    """
    board, cells = cabinet.plugboard, cabinet.retina.gain.shape[1]
    weights = board.signs[machine] * ~board.broken[machine] * (values * ~cabinet.relays.dead[machine])
    places = cabinet.sets.r_unit_of * cells + board.cells[machine]
    side = math.isqrt(cells)
    totals = np.bincount(places.ravel(), weights.ravel(), len(cabinet.sets.sizes) * cells)
    return totals.astype(float).reshape(-1, side, side)
