"""CSV as spreadsheets save it, and as they can safely open it."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from markone.errors import InputError, suggestion
from markone.files.text import read_text
from markone.files.writing import write_atomically

_NUMBER = re.compile(r"[-+\u2212]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


@dataclass(frozen=True)
class Row:
    """One row of cells, which knows where it stands so that its errors can say so."""

    path: Path
    line: int
    cells: tuple[str, ...]
    names: tuple[str, ...]
    decimal_mark: str

    def text(self, column: int | str) -> str:
        return self.cells[self.names.index(column) if isinstance(column, str) else column]

    def number(self, column: int | str) -> float:
        text = self.text(column)
        if not is_number(text):
            raise self.error(f"{self._title(column)} must be a number, not {text!r}")
        if self.decimal_mark not in text and _MAYBE_THOUSANDS.fullmatch(text):
            raise self.error(f"{text!r} could be thousands or a decimal; write numbers without thousands separators")
        value = float(text.replace(",", ".").replace("\u2212", "-"))
        if not math.isfinite(value):
            raise self.error(f"{text} is too large a number")
        return value

    def integer(self, column: int | str, low: int, high: int) -> int:
        value = self.number(column)
        if not (value.is_integer() and low <= value <= high):
            raise self.error(f"{self._title(column)} must be a whole number from {low} to {high}, not {value:g}")
        return int(value)

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, row {self.line}: {cause}")

    def _title(self, column: int | str) -> str:
        return column if isinstance(column, str) else f"column {column % len(self.cells) + 1}"


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def read_rows(path: Path) -> list[Row]:
    """A table's rows, all of one width and its header among them, less titles, empty rows and empty columns."""
    text = read_text(path)
    try:
        delimiter = max(";\t,", key=lambda candidate: _regularity(_split(text[:20_000], candidate)))
        lines = _split(text, delimiter)
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}") from error
    usual = Counter(len(cells) for _, cells in lines).most_common(1)[0][0] if lines else 0
    start = next((index for index, (_, cells) in enumerate(lines) if not _is_title(cells, usual)), None)
    if start is None:
        raise InputError(f"{path} holds no table of two or more columns separated by commas, semicolons or tabs")
    lines = lines[start:]
    used = sorted({column for _, cells in lines for column, cell in enumerate(cells) if cell})
    if len(used) * len(lines) > len(text) * 4:
        raise InputError(f"{path} is not a table: its rows differ widely in length")
    has_commas = any("," in cell and is_number(cell) for _, cells in lines for cell in cells)
    plain_commas = any(
        "," in cell and is_number(cell) and not _MAYBE_THOUSANDS.fullmatch(cell) for _, cells in lines for cell in cells
    )
    mark = "," if plain_commas or (has_commas and delimiter == ";") else "."
    width = len(lines[0][1])
    rows = []
    for line, cells in lines:
        row = Row(path, line, tuple(cells[column] if column < len(cells) else "" for column in used), (), mark)
        if any(cells[width:]):
            raise row.error(f"it has {len(cells)} cells where the table's first row has {width}")
        rows.append(row)
    return rows


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under a header, read by column name. An absent optional column reads as empty."""
    rows = read_rows(path)
    known = (*required, *optional)
    names_of = [[re.sub(r"[\s\-]+", "_", cell.lower()) for cell in row.cells] for row in rows[:20]]
    start = max(range(len(names_of)), key=lambda index: len(set(names_of[index]) & set(known)))
    header, names = rows[start], names_of[start]
    if not set(names) & set(known):
        raise InputError(f"{path} has no header row with the columns {', '.join(required)}")
    for column, name in enumerate(names):
        if name not in known and (name or any(row.cells[column] for row in rows[start:])):
            raise header.error(f"unknown column {header.cells[column]!r}; {suggestion(name, known)}")
        if name and names.count(name) > 1:
            raise header.error(f"the column {name!r} stands twice")
    if missing := [name for name in required if name not in names]:
        raise header.error(f"the column {missing[0]!r} is missing")
    absent = [name for name in optional if name not in names]
    columns, padding = (*names, *absent), ("",) * len(absent)
    return [Row(path, row.line, row.cells + padding, columns, row.decimal_mark) for row in rows[start + 1 :]]


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text that a spreadsheet would run as a formula is led by an apostrophe, which reading removes."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_shield, header))
    writer.writerows(map(_shield, row) for row in rows)
    # Without a byte-order mark, Excel misreads text beyond ASCII.
    return text.getvalue() if text.getvalue().isascii() else "\ufeff" + text.getvalue()


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    write_atomically(path, csv_text(header, rows))


def _shield(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not is_number(cell) else cell


def _split(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines = [(reader.line_num, [_unshield(cell.strip()) for cell in cells]) for cells in reader]
    return [(line, cells) for line, cells in lines if any(cells)]


def _unshield(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _regularity(lines: list[tuple[int, list[str]]]) -> int:
    """How many rows share the commonest width of two or more cells."""
    return max(Counter(len(cells) for _, cells in lines if len(cells) > 1).values(), default=0)


def _is_title(cells: list[str], usual_width: int) -> bool:
    """A title starts with a word and is narrower than the table, or else is one cell that is not the table's last."""
    filled = [cell for cell in cells if cell]
    alone = len(filled) == 1 and (cells[0] or not cells[-1])
    return not is_number(filled[0]) and bool(alone or len(cells) < usual_width)
