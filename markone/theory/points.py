"""A table of labelled points, as a spreadsheet saves it: numbers, then the label in the last column."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from markone.errors import InputError, suggestion
from markone.files.tables import Row, is_number, read_rows

MAX_POINTS = 100_000
MAX_INPUTS = 1_000
LARGEST = 1e50
"""Of a number, and the inverse of the smallest, so that no sum of products can overflow or vanish."""
_LABEL_HEADINGS = frozenset({"label", "labels", "class", "target", "output"})


@dataclass(frozen=True)
class Points:
    inputs: NDArray[np.float64]
    """[points, inputs]"""
    positive: NDArray[np.bool_]
    names: tuple[str, ...]
    """Of the inputs."""
    positive_label: str
    negative_label: str


def read_points(path: Path, positive: str | None = None) -> Points:
    """Points of two labels. Unless `positive` names one, it is the greater number, or else the later word from A to Z.

    That makes 1, yes, true and + positive, whatever the order of the rows. Row numbers under an empty heading, as
    pandas and R write them, are no input.
    """
    rows = read_rows(path)
    start = _first_point(rows)
    header, rows = rows[start - 1].cells if start else None, rows[start:]
    headings = [cell.casefold() for cell in header or ()]
    if (misplaced := _LABEL_HEADINGS.intersection(headings[:-1])) and headings[-1] not in _LABEL_HEADINGS:
        raise InputError(f"{path}: the labels must be in the last column, so move the column {min(misplaced)!r} there")
    columns = range(len(rows[0].cells) - 1)
    if header and not header[0] and len(columns) > 1 and _are_row_numbers(rows):
        columns = columns[1:]
    if not columns:
        raise InputError(f"{path} needs at least one column of numbers before the labels")
    if len(rows) > MAX_POINTS or len(columns) > MAX_INPUTS:
        raise InputError(
            f"{path} has {len(rows):,} points of {len(columns):,} inputs; "
            f"the limits are {MAX_POINTS:,} and {MAX_INPUTS:,}"
        )
    inputs = np.array([[_input(row, column) for column in columns] for row in rows])
    labels = _labels(rows)
    low, high = sorted(set(labels), key=_rank)
    if positive is not None and _named(positive, (low, high), path) == low:
        low, high = high, low
    names = tuple(header[column] if header and header[column] else f"x{n + 1}" for n, column in enumerate(columns))
    return Points(inputs, np.array([label == high for label in labels]), names, high, low)


def _first_point(rows: list[Row]) -> int:
    """How many rows are headings. A row with a number or a label in it is a point, however mistyped."""
    numeric = [any(map(is_number, row.cells)) for row in rows]
    if not any(numeric):
        raise InputError(f"{rows[0].path} holds no points: each row needs numbers, then a label")
    start = numeric.index(True)
    labels = {row.text(-1).casefold() for row in rows[start:]} - {""}
    for index, row in enumerate(rows[:start]):
        heads_yes_and_no = row.text(-1).casefold() == "y" and all(
            cell.strip("OoIl0123456789.,-") and cell[0].isalpha() for cell in row.cells
        )
        if row.text(-1).casefold() in labels and not heads_yes_and_no:
            return index
    return start


def _are_row_numbers(rows: list[Row]) -> bool:
    cells = [row.text(0) for row in rows]
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)


def _input(row: Row, column: int) -> float:
    value = row.number(column)
    if value and not 1 / LARGEST <= abs(value) <= LARGEST:
        raise row.error(f"{row.text(column)} is out of range: a number's size must be {1 / LARGEST:g} to {LARGEST:g}")
    return value


def _labels(rows: list[Row]) -> list[str]:
    """Each row's label, of exactly two. 1 and 1.0 are one label; so are Yes and yes, where there is another."""
    for row in rows:
        if not row.text(-1):
            raise row.error("the label in the last column is missing")
    labels = [_spelling(row.text(-1)) for row in rows]
    if len(set(labels)) > 2:
        commonest = {label.casefold(): label for label, _ in reversed(Counter(labels).most_common())}
        labels = [commonest[label.casefold()] for label in labels]
    counts = [label for label, _ in Counter(labels).most_common()]
    if len(counts) == 1:
        raise InputError(f"{rows[0].path}: every point has the label {counts[0]!r}; two labels are needed")
    if len(counts) > 2:
        odd = labels.index(labels[0] if labels.count(labels[0]) == 1 else counts[-1])
        shown = ", ".join(map(repr, counts[:5])) + (", ..." if len(counts) > 5 else "")
        hint = "; if this row is a header, name its columns in words" if odd == 0 else ""
        raise rows[odd].error(
            f"the last column must hold two labels, but with {labels[odd]!r} it holds {len(counts)}: {shown}{hint}"
        )
    return labels


def _spelling(label: str) -> str:
    if not is_number(label):
        return unicodedata.normalize("NFC", label)
    return format(float(label.replace(",", ".").replace("\N{MINUS SIGN}", "-")) + 0, ".15g")


def _rank(label: str) -> tuple[bool, float, str, str]:
    return label == "+", float(label) if is_number(label) else np.inf, label.casefold(), label


def _named(name: str, labels: tuple[str, str], path: Path) -> str:
    for same in (str, str.casefold):
        for label in labels:
            if same(label) == same(_spelling(name)):
                return label
    raise InputError(f"--positive: {path} has no label {name!r}; {suggestion(name, labels)}")
