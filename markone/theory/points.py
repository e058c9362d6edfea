"""A table of labelled points, as a spreadsheet saves it: a row for each point, with its numbers and its label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from markone.errors import InputError, suggestion
from markone.files.numerals import is_number, to_float, unambiguous_numbers
from markone.files.rows import DITTO_MARKS, Row, TypedTable, filled_width
from markone.files.tables import REMARKS, align, read_rows
from markone.wording import summarise

MAX_POINTS = 100_000
MAX_INPUTS = 1_000
LARGEST = 1e50
"""The largest size of a number, and the inverse of the smallest, so that no sum of products overflows or vanishes."""

_LABEL_HEADINGS = frozenset({"label", "labels", "class", "target", "output"})
_ID_HEADING = re.compile(r"(.*[\s_.\-])?id|index|idx|#|\u2116|unnamed: \d+|row([\s_.]?(no|num|number|id|names?))?")
_COUNTER_HEADING = re.compile(
    r"(.*[\s_.\-])?(no|nr|num|number|nummer)\.?|[in]|serial|sample|example|point|pattern|case|item|obs|observation"
)
"""Headings of row numbers that could also head a measurement, so the numbers must be serial as well."""
_COORDINATE_HEADING = re.compile(r"[^\W\d]|([^\W\d]|input|feature)[\s_]?\d+")
_UNIT = re.compile(r"[-\u2013\u2014%]?|[(\[].*[)\]]|[kcm\u00b5]?[mglsv]|min|h|lbs?|in|ft|\u00b0\w?|years|units?")
_FEWEST_COUNTED_ROWS = 4


@dataclass(frozen=True)
class Points:
    """Points of two classes."""

    inputs: NDArray[np.float64]
    """[points, inputs]"""
    positive: NDArray[np.bool_]
    names: tuple[str, ...]
    """The name of each input."""
    positive_label: str
    negative_label: str
    """The other label, or a list of the others."""
    left_out: tuple[str, ...] = ()
    """The columns that are neither an input nor the label."""
    notes: tuple[str, ...] = ()
    """Sentences for the user on how the columns were taken."""


@dataclass(frozen=True)
class _Column:
    index: int
    heading: str
    rows: TypedTable
    is_index: bool
    """Whether it comes first under an empty heading, where pandas and R write the names of rows."""

    @cached_property
    def cells(self) -> list[str]:
        return [self.rows.texts[code] for code in self.rows.column(self.index).tolist()]

    @property
    def key(self) -> str:
        return self.heading.casefold()

    @property
    def name(self) -> str:
        """As an option takes it."""
        return self.heading or str(self.index + 1)

    def __str__(self) -> str:
        return f"the column {self.heading!r}" if self.heading else f"column {self.index + 1}"


def read_points(
    path: Path,
    positive: str | None = None,
    *,
    label: str | None = None,
    ignore: Collection[str] = (),
    keep: Collection[str] = (),
) -> Points:
    """Read a table of points. Columns of row numbers and of remarks are left out, and `notes` says so.

    Args:
        path: The table.
        positive: The positive label; all others are negative. Without it there must be two labels, and it is the
            greater number or the later word from A to Z. That makes 1, yes, true and + positive in any order of rows.
        label: The column of labels, by its heading or its number from 1. By default it is the one headed label,
            class, target or output, or else the last, unless that has many values and another has two words.
        ignore: Columns to leave out.
        keep: Columns that are inputs, although they look like row numbers.

    Raises:
        InputError: A row, a cell or a column cannot be used, or can be read in two ways.
    """
    headings, rows = _split_headings(read_rows(path))
    if len(rows) > MAX_POINTS:
        raise InputError(f"{path} has {len(rows):,} points; the limit is {MAX_POINTS:,}")
    every = _columns(headings, rows)
    inputs, label_column, notes = _choose_columns(path, every, label, ignore, keep)
    if not 1 <= len(inputs) <= MAX_INPUTS:
        raise InputError(
            f"{path} has {len(inputs):,} columns of inputs beside its labels; it needs 1 to {MAX_INPUTS:,}"
        )
    values = _inputs(rows, [column.index for column in inputs])
    labels = _labels(rows, label_column)
    chosen, others = _positive_and_others(rows, labels, label_column, positive, has_header=any(headings))
    used = {column.index for column in (*inputs, label_column)}
    return Points(
        values,
        np.array([each == chosen for each in labels]),
        tuple(column.heading or f"x{number}" for number, column in enumerate(inputs, 1)),
        chosen,
        summarise(others),
        tuple(column.name for column in every if column.index not in used),
        tuple(notes),
    )


def _split_headings(table: TypedTable) -> tuple[Sequence[str], TypedTable]:
    """The heading of each column (empty without a header), and the rows of points."""
    rows = list(table)
    numeric = [row for row in rows if any(map(is_number, row.cells)) and filled_width(row.cells) > 1]
    if not numeric:
        raise InputError(f"{rows[0].path} holds no points: each row needs numbers and a label")
    widths = Counter(filled_width(row.cells) for row in reversed(numeric))
    width = widths.most_common(1)[0][0]
    start = _first_point(rows, width)
    above, points = rows[:start], table.take(slice(start, None))
    header = _header(above, points[0], width)
    if header is None:
        model = next(row for row in numeric if filled_width(row.cells) == width)
        return [""] * width, align(points, [""] * width, model)
    headings = header.cells[: max(filled_width(header.cells), min(width, len(header.cells)))]
    return headings, align(points, [heading.casefold() for heading in headings], header)


def _first_point(rows: list[Row], width: int) -> int:
    """How many rows are titles and headings."""
    ends = Counter(cell.casefold() for row in rows if any(map(is_number, row.cells)) for cell in _ends(row))
    for index, row in enumerate(rows):
        if _is_point(row, width, ends):
            return index
    raise InputError(f"{rows[0].path} holds no points: each row needs numbers and a label")


def _is_point(row: Row, width: int, ends: Counter[str]) -> bool:
    """A row with a number or a label in it is a point, however mistyped, unless it is plainly a title or a header.

    `ends` counts the first and last cells of the rows that hold a number, and so has every label.
    """
    filled = [cell for cell in row.cells if cell]
    first, last = (cell.casefold() for cell in _ends(row))
    spans = filled_width(row.cells) >= width
    if any(map(is_number, filled)):
        is_header = last in _LABEL_HEADINGS and ends[last] == 1
        is_title = not spans and _is_word(filled[0]) and ends[first] == 1
        return not (is_header or is_title)
    # Over the labels y and n, `a,b,y` is a header and `O,O,y` is a point.
    is_header = len(last) == 1 and all(map(_is_word, filled))
    is_title = not spans and (_is_word(filled[0]) or len(filled) == 1)
    return last in ends and not (is_header or is_title or _are_units(row.cells[: width - 1]))


def _is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor a mistyped one, such as 1O."""
    return any(map(str.isalpha, cell.strip("OoIl0123456789.,-")))


def _are_units(cells: Sequence[str]) -> bool:
    return any(cells) and all(_UNIT.fullmatch(cell.casefold()) for cell in cells)


def _ends(row: Row) -> tuple[str, str]:
    return next(filter(None, row.cells)), next(filter(None, reversed(row.cells)))


def _header(above: list[Row], first_point: Row, width: int) -> Row | None:
    """Of the rows above the points, the last that spans the table and is no row of units. The others are titles."""
    headings = [row for row in above if sum(map(bool, row.cells)) > 1]
    spanning = [row for row in headings if filled_width(row.cells) >= width]
    if spanning:
        named = [row for row in spanning if not (_are_units(row.cells[: width - 1]) or _are_units(_ends(row)[1:]))]
        labelled = [row for row in spanning if _LABEL_HEADINGS.intersection(map(str.casefold, row.cells))]
        return (labelled or named or spanning[:1])[-1]
    # A narrower row may be a header over numbers that decimal commas have cut in two, so it must look like a title.
    for row in reversed(headings):
        is_set_apart = row is not above[-1] or first_point.line > row.line + 1
        if not any(map(is_number, row.cells)) and not (is_set_apart and any(" " in cell for cell in row.cells)):
            return row
    return None


def _columns(headings: Sequence[str], rows: TypedTable) -> list[_Column]:
    """The columns that are not empty."""
    columns: list[_Column] = []
    for index, heading in enumerate(headings):
        if heading or rows.column(index).any():
            columns.append(_Column(index, heading, rows, not columns and not heading and any(headings)))
    return columns


def _choose_columns(
    path: Path, every: list[_Column], label: str | None, ignore: Collection[str], keep: Collection[str]
) -> tuple[list[_Column], _Column, list[str]]:
    """The columns of inputs, the column of labels, and notes on whatever was chosen without being asked."""
    ignored = {_find(path, every, "--ignore", name).index for name in ignore}
    kept = {_find(path, every, "--keep", name).index for name in keep}
    label_column = None if label is None else _find(path, every, "--label", label)
    if label_column:
        kept.add(label_column.index)
    if both := [column for column in every if column.index in ignored & kept]:
        raise InputError(f"--ignore leaves out {both[0]}, which another option asks for")
    columns, notes = [], []
    for column in every:
        if column.index in ignored:
            continue
        if column.index not in kept and (content := _surplus_content(column, is_last=column is every[-1])):
            notes.append(f"Left out {column}, which holds {content}.")
        else:
            columns.append(column)
    if len(columns) < 2:
        raise InputError(" ".join([f"{path} needs at least one column of numbers and one of labels.", *notes]))
    if label_column is None:
        label_column = _label_column(path, columns)
        if label_column is not columns[-1]:
            notes.append(f"The labels are those of {label_column}; --label names another.")
    inputs = [column for column in columns if column is not label_column]
    if inputs[0].index not in kept and len(inputs) > 1 and _is_consecutive(inputs[0]):
        return _without_counter(path, inputs, notes), label_column, notes
    return inputs, label_column, notes


def _without_counter(path: Path, inputs: list[_Column], notes: list[str]) -> list[_Column]:
    """Decide about a first input that rises by one in each row, and add a note on the decision."""
    first = inputs[0]
    if _COORDINATE_HEADING.fullmatch(first.key):
        return inputs
    counts_rows = to_float(first.cells[0]) in (0, 1)
    if counts_rows and first.heading:
        raise InputError(
            f"{path}: {first} counts the rows, so it may be row numbers or an input; "
            f"add --ignore {first.name!r} or --keep {first.name!r}"
        )
    if counts_rows and len(inputs) > 2:
        notes.append(f"Left out {first}, which holds row numbers; --keep {first.name} makes it an input.")
        return inputs[1:]
    notes.append(f"Took {first} as an input; if it holds row numbers, add --ignore {first.name!r}.")
    return inputs


def _find(path: Path, columns: list[_Column], option: str, name: str) -> _Column:
    """The column with this heading, or failing that with this number."""
    for found in (
        [column for column in columns if column.heading == name.strip()],
        [column for column in columns if column.key == name.strip().casefold()],
        [column for column in columns if str(column.index + 1) == name.strip()],
    ):
        if len(found) > 1:
            raise InputError(f"{option}: {path} has {len(found)} columns {name!r}; give the number of one, from 1")
        if found:
            return found[0]
    raise InputError(f"{option}: {path} has no column {name!r}; {suggestion(name, (each.name for each in columns))}")


def _surplus_content(column: _Column, *, is_last: bool) -> str | None:
    """What a column holds, if its heading and cells show that it is neither an input nor the label."""
    distinct = len(set(column.cells)) if is_last else None
    if column.key in REMARKS and not all(map(is_number, column.cells)):
        return None if distinct == 2 and all(column.cells) else "remarks"
    if distinct and (distinct < len(column.cells) or distinct == 2):
        return None
    if column.is_index and not any(map(is_number, column.cells)):
        return "the names of the rows"
    if (
        _ID_HEADING.fullmatch(re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", column.heading).casefold())
        or (column.is_index and all(map(str.isdecimal, column.cells)))
        or (_COUNTER_HEADING.fullmatch(column.key) and _are_serial(column.cells))
    ):
        return f"row numbers; --keep {column.name!r} makes it an input"
    return None


def _are_serial(cells: list[str]) -> bool:
    """Whether the cells are distinct whole numbers that fill most of their range, in any order."""
    if not all(cell.removesuffix(".").isdecimal() for cell in cells):
        return False
    numbers = set(map(to_float, cells))
    return len(numbers) == len(cells) and max(numbers) - min(numbers) < 1.5 * len(numbers)


def _is_consecutive(column: _Column) -> bool:
    if len(column.cells) < _FEWEST_COUNTED_ROWS or not all(map(is_number, column.cells)):
        return False
    numbers = np.array([to_float(cell) for cell in column.cells])
    return bool((np.diff(numbers) == 1).all())


def _label_column(path: Path, columns: list[_Column]) -> _Column:
    headed = [column for column in columns if column.key in _LABEL_HEADINGS]
    if columns[0].key == "y" and all(re.fullmatch(r"x_?\d+", column.key) for column in columns[1:]):
        return columns[0]
    worded = [
        column
        for column in columns
        if not is_number(column.rows.texts[column.rows.column(column.index)[0]])  # Which spares most the full search.
        and not any(map(is_number, column.cells))
    ]
    if not headed and len(worded) == 1 and len(set(worded[0].cells)) == 2 < len(set(columns[-1].cells)):
        return worded[0]
    if not headed or headed[-1] is columns[-1]:
        return columns[-1]
    if len(headed) > 1:
        raise InputError(f"{path}: the labels could be {headed[0]} or {headed[1]}; name one with --label")
    return headed[0]


def _inputs(rows: TypedTable, columns: list[int]) -> NDArray[np.float64]:
    """[points, inputs]. Each distinct text is converted once, and `_input` judges any cell that is in doubt."""
    codes = np.column_stack([rows.column(column) for column in columns])
    used, numbers = np.zeros(len(rows.texts), bool), np.zeros(len(rows.texts))
    used[codes] = True
    marks = {rows.format.decimal_marks[column] for column in columns}
    texts = list(compress(rows.texts, used.tolist()))
    numbers[used] = unambiguous_numbers(texts, marks.pop() if len(marks) == 1 else "")
    values = numbers[codes]
    in_doubt = ~_in_range(values) | rows.has_surplus[:, None]
    for point in np.flatnonzero(in_doubt.any(axis=1)):
        row = rows[point]
        for place in np.flatnonzero(in_doubt[point]).tolist():
            values[point, place] = _input(row, columns[place])
    return values


def _in_range(values: NDArray[np.float64] | float) -> NDArray[np.bool_]:
    sizes = np.abs(values)
    return np.asarray((sizes == 0) | ((sizes >= 1 / LARGEST) & (sizes <= LARGEST)))


def _input(row: Row, column: int) -> float:
    try:
        value = row.number(column)
    except InputError as error:
        if row.text(column)[:2].isalpha() and row.text(column).casefold() not in ("na", "nan", "inf"):
            raise InputError(f"{error}; if it is no input, add --label {column + 1} or --ignore {column + 1}") from None
        raise
    if not _in_range(value):
        raise row.error(f"{row.text(column)} is out of range: a number's size must be {1 / LARGEST:g} to {LARGEST:g}")
    return value


def _labels(rows: TypedTable, column: _Column) -> list[str]:
    """Each row's label. 1 and 1.0 are one label; so are Yes and yes, where there is another."""
    for point, cell in enumerate(column.cells):
        if not cell or cell in DITTO_MARKS:
            fault = "a ditto mark; write it out" if cell else "missing"
            raise rows[point].error(f"the label in {column} is {fault}")
    labels = [_spelling(cell) for cell in column.cells]
    if len(set(labels)) > 2:
        commonest = {label.casefold(): label for label, _ in reversed(Counter(labels).most_common())}
        labels = [commonest[label.casefold()] for label in labels]
    return labels


def _positive_and_others(
    rows: TypedTable, labels: list[str], column: _Column, positive: str | None, *, has_header: bool
) -> tuple[str, list[str]]:
    counts = Counter(labels)
    known = [label for label, _ in counts.most_common()]
    if len(known) == 1:
        raise InputError(f"{rows[0].path}: every point has the label {known[0]!r}; two labels are needed")
    if len(known) > 2:
        if not has_header and [label for label in known if counts[label] == 1] == labels[:1]:
            raise rows[0].error(
                f"no other row has the label {labels[0]!r}; correct it, or put a header in words above the points"
            )
        if positive is None:
            raise rows[labels.index(known[-1])].error(
                f"{column} must hold two labels, but with {known[-1]!r} it holds {len(known)}: {summarise(known)}; "
                "--positive LABEL sets one against the rest, and --label names another column"
            )
    chosen = max(known, key=_rank) if positive is None else _named(positive, known, rows[0].path)
    return chosen, [label for label in known if label != chosen]


def _spelling(label: str) -> str:
    return format(to_float(label) + 0, ".15g") if is_number(label) else unicodedata.normalize("NFC", label)


def _unquoted(label: str) -> str:
    return _spelling(label.strip("'\u2018\u2019\u201c\u201d"))


def _rank(label: str) -> tuple[bool, float, str, str]:
    plain = re.sub(r"^\((\d+)\)$|^(\d+)-$", r"-\1\2", _unquoted(label))  # Accounts write -1 as (1) or 1-.
    return plain in ("+", "+ve"), float(plain) if is_number(plain) else np.inf, plain.casefold(), label


def _named(name: str, labels: list[str], path: Path) -> str:
    for form in (str, str.casefold, lambda label: _unquoted(label).casefold()):
        for label in labels:
            if form(label) == form(_spelling(name)):
                return label
    raise InputError(f"--positive: {path} has no label {name!r}; {suggestion(name, labels[:100])}")
