"""Curves that a user has read from a printed figure, and how far a run is from them."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from markone.core.arrays import Floats
from markone.errors import InputError
from markone.files.numerals import is_number
from markone.files.rows import Row, filled_width
from markone.files.tables import REMARKS, align, read_rows
from markone.lab.conditions import InputCache
from markone.lab.findings import Measure
from markone.lab.kinds.standard.sections import DigitisedCurve
from markone.plots.data import Curve

MAX_POINTS = 10_000
_OF_Y = re.compile(r"^y$|right|correct\b|accura|score|%|per ?cent|share|proportion")
_OF_ERRORS = re.compile(r"^(?!.*\b(no|without|free|right)\b).*\b(errors?|wrong|mistakes|incorrect)\b")
_OVERSHOOT = 0.02
"""How far beyond the end of an axis a point may lie, as a share of the axis, since no hand hits the end exactly."""


def points_of(curve: DigitisedCurve, inputs: InputCache) -> Floats:
    """Return [2, points]: x in ascending order, and the share at each. The file is read on first use."""
    points = inputs.table({"curve": curve.file}, lambda folder: read_points(folder / curve.file))
    if points.ndim != 2 or len(points) != 2 or not points.size:
        raise InputError(f"the stored points of {curve.file} are not a curve")
    return points


def read_points(path: Path) -> Floats:
    """Read a table of two columns, x and y, under any titles and header or none.

    The values of y are per cent if any has a % sign or most are above 1, and otherwise shares.

    Raises:
        InputError: The table has no points or other columns, or a row is not a point.
    """
    table = read_rows(path)
    typed = list(table)
    rows = [replace(row, cells=tuple(cell.removesuffix("%").strip() for cell in row.cells)) for row in typed]
    first = next((number for number, row in enumerate(rows) if _is_point(row)), None)
    if first is None or len(rows) - first > MAX_POINTS:
        raise InputError(f"{path} needs from 1 to {MAX_POINTS:,} rows of two numbers: x, and the share that was right")
    names = _column_names(typed[first - 1] if first else None)
    if (width := filled_width(rows[first].cells)) > len(names):
        raise rows[first].error(f"it has {width} cells, and a curve has two: x and y; write decimals with a point")
    points = align(table.of(table.format, rows[first:]), names, typed[first - 1] if len(names) > 2 else rows[first])
    x, y = (np.array([row.number(column) for row in points]) for column in "xy")
    signed = any(cell.endswith("%") for row in typed[first:] for cell in row.cells)
    per_cent = signed or np.median(y) > 1 + _OVERSHOOT
    y = y / 100 if per_cent else y
    if (outside := np.flatnonzero((y < -_OVERSHOOT) | (y > 1 + _OVERSHOOT))).size:
        row = points[outside[0]]
        raise row.error(f"y must be from 0 to {'100 per cent' if per_cent else 'a share of 1'}, not {row.text('y')}")
    order = np.argsort(x, kind="stable")
    return np.stack([x[order], y[order].clip(0, 1)])


def printed_curve(curve: DigitisedCurve, x: Floats, y: Floats) -> Curve:
    """Return the points as they are drawn, with their reading error."""
    low, high = (np.clip(y + sign * curve.reading_error, 0, 1) for sign in (-1, 1))
    return Curve.of(curve.name, x, y, low, high, role="printed", series=curve.title or curve.name)


def gap(printed: Curve, run: Curve) -> Measure | None:
    """Return the greatest distance from a printed point, beyond its reading error, to the run's curve.

    The run's curve is straight between its scorings. The result is None if it does not reach every point.
    """
    slack = _OVERSHOOT * (run.x[-1] - run.x[0])
    if printed.x[0] < run.x[0] - slack or printed.x[-1] > run.x[-1] + slack:
        return None

    def worst(values: Floats) -> float:
        there = np.interp(printed.x, run.x, values)
        return round(float(np.maximum(np.array(printed.low) - there, there - printed.high).clip(0).max()), 12)

    each = None if run.by_machine is None else np.array([worst(values) for values in run.by_machine])
    meaning = f"worst gap from the points of {printed.series}, beyond their reading error"
    return Measure(worst(np.array(run.mean)), meaning, None, "share", each)


def _column_names(header: Row | None) -> list[str]:
    """The first two are x and y, unless the header names them the other way round. Remarks may follow."""
    cells = [cell.lower() for cell in header.cells[: filled_width(header.cells)]] if header else []
    if not header or len(cells) < 2 or any(cell not in REMARKS for cell in cells[2:]):
        return ["x", "y"]
    if of_errors := [cell for cell in cells[:2] if _OF_ERRORS.search(cell)]:
        raise header.error(f"y must be the share that was right, not {of_errors[0]!r}; take each value from 100%")
    return [*("yx" if _OF_Y.search(cells[0]) and not _OF_Y.search(cells[1]) else "xy"), *cells[2:]]


def _is_point(row: Row) -> bool:
    """Whether the row is meant as a point, and is no title or header. Spaces split a title into cells too."""
    return any(map(is_number, row.cells[: 1 if row.delimiter == " " else 2]))
