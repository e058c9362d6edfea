"""Tables as people type them and spreadsheets save them, and CSV that a spreadsheet can safely open.

Reading accounts for every row and cell: it is used, or it is a title or remark by a rule that is stated here, or the
file is refused by row.
"""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from markone.errors import InputError, suggestion
from markone.files.reading import read_text

REMARKS = ("note", "notes", "remark", "remarks", "comment", "comments")
"""Columns that any table may have for its keeper's own use."""
DITTO_MARKS = ('"', "''", "\u201d", "\u201c", "\u201e", "\u3003", '-"-', "ditto")

_NUMBER = re.compile(r"[-+\u2212]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_WHOLE = re.compile(r"[-+\u2212]?\d+")
_DECIMALS = re.compile(r"\d+([eE][-+]?\d+)?\s*(V|s|volts?|seconds?)?")
_MAYBE_THOUSANDS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([.,])\d{3}")
_HUNDREDS = re.compile(r"[-+\u2212]?[1-9]\d\d")
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_SAMPLE_CHARACTERS = 20_000
_MOST_TITLES = 100


@dataclass(frozen=True)
class _Format:
    """What the rows of a table share."""

    path: Path
    delimiter: str
    names: tuple[str, ...] = ()
    decimal_marks: tuple[str, ...] = ()
    """For each column, the mark that surely starts the decimals in a number such as 1.200, or "" if neither does."""


@dataclass(frozen=True)
class Row:
    """One row of cells. A column is given by its name or its index, and every error names the file and the row."""

    _format: _Format
    line: int
    cells: tuple[str, ...]
    _has_surplus: bool = False
    """Whether the row looks one cell too long, as it would if a comma had cut a number in two."""

    @property
    def path(self) -> Path:
        """The file that the row is from."""
        return self._format.path

    @property
    def delimiter(self) -> str:
        """What separates the cells in that file."""
        return self._format.delimiter

    def text(self, column: int | str) -> str:
        """The cell, without the spaces around it."""
        return self.cells[self._index(column)]

    def number(self, column: int | str) -> float:
        """The cell as a finite number. Raises `InputError` if it is none, or could be read in two ways."""
        self.check_uncut(column)
        return self._number(column)

    def integer(self, column: int | str, low: int, high: int) -> int:
        """The cell as a whole number from `low` to `high`. Raises `InputError` otherwise."""
        value = self._number(column)
        if not (value.is_integer() and low <= value <= high):
            raise self.error(f"{self._title(column)} must be a whole number from {low} to {high}, not {value:g}")
        return int(value)

    def check_uncut(
        self, column: int | str, advice: str = "write decimals with a point, as in {0}.{1} or {0}.0"
    ) -> None:
        """Raise `InputError` if this cell and the next may be one value that was typed with a comma."""
        if self._has_surplus:
            text, following = (*self.cells, "")[self._index(column) :][:2]
            if _WHOLE.fullmatch(text.rpartition(" ")[2]) and _DECIMALS.fullmatch(following):
                raise self.error(
                    f"'{text},{following}' may be one entry for {self._title(column)}, cut in two by the comma; "
                    + advice.format(text, following)
                )

    def error(self, cause: str) -> InputError:
        """An error to raise, which names the file and this row."""
        return InputError(f"{self.path}, row {self.line}: {cause}")

    def _number(self, column: int | str) -> float:
        text = self.text(column)
        if not is_number(text):
            advice = "; write it out, in place of the ditto mark" if text in DITTO_MARKS else ""
            raise self.error(f"{self._title(column)} must be a number, not {text!r}{advice}")
        grouped = _MAYBE_THOUSANDS.fullmatch(text)
        if grouped and grouped[1] != self._format.decimal_marks[self._index(column)]:
            raise self.error(
                f"{text!r} is ambiguous: it could be thousands or a decimal; "
                f"write {text.replace(grouped[1], '')} for the one, or {text}0 for the other"
            )
        if not math.isfinite(value := to_float(text)):
            raise self.error(f"{text} is too large a number")
        return value

    def _index(self, column: int | str) -> int:
        return self._format.names.index(column) if isinstance(column, str) else column

    def _title(self, column: int | str) -> str:
        return column if isinstance(column, str) else f"column {column + 1}"


def is_number(text: str) -> bool:
    """Whether `text` is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(text) is not None


def to_float(text: str) -> float:
    """The value of a text for which `is_number` holds."""
    return float(text.replace(",", ".").replace("\u2212", "-"))


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    omissible: Sequence[str] = (),
    unread: Sequence[str] = (),
) -> list[Row]:
    """The rows under a header, to be read by column name.

    Rows above the header are titles, unless they look like the table's own rows. Any table may have `REMARKS` columns.

    Args:
        path: The file.
        required: Columns that the header must have. The first holds a number in every row.
        optional: Columns that read as empty if the header lacks them.
        omissible: Optional columns that a row may stop short of, as it may of remarks.
        unread: Further columns that the table may have, and that play no part.

    Raises:
        InputError: A column is missing, unknown or repeated, or a row cannot be accounted for.
    """
    rows = read_rows(path, keep_quoted=False)
    known = (*required, *optional, *REMARKS, *unread)
    start, names = _find_header([row.cells for row in rows[:_MOST_TITLES]], known)
    header = rows[start]
    if not set(names) & set(known):
        raise InputError(f"{path} has no header row with the columns {', '.join(required)}")
    for column, name in enumerate(names):
        if name not in known and (name or any(any(row.cells[column : column + 1]) for row in rows[start:])):
            raise header.error(f"unknown column {header.cells[column]!r}; {suggestion(name, known)}")
        if name and names.count(name) > 1:
            raise header.error(f"the column {name!r} stands twice")
    if missing := [name for name in required if name not in names]:
        raise header.error(f"the column {missing[0]!r} is missing")
    for row in rows[:start]:
        if _looks_like_data(row.cells, names.index(required[0])):
            raise row.error(f"it looks like a row of the table, but stands above the header in row {header.line}")
    absent = [name for name in optional if name not in names]
    return align(rows[start + 1 :], names, header, omissible=[*omissible, *unread], absent=absent)


def read_header(path: Path, likely: Sequence[str]) -> list[str]:
    """The names in the row near the top that has most of the `likely` ones, as `read_table` spells them."""
    sample = read_text(path)[:_SAMPLE_CHARACTERS]
    try:
        top = [cells for _, cells in islice(_split(sample, _delimiter(sample)), _MOST_TITLES)]
    except csv.Error:
        top = []  # `read_table` says what is wrong.
    return _find_header(top, likely)[1] if top else []


def _find_header(rows: Sequence[Sequence[str]], known: Sequence[str]) -> tuple[int, list[str]]:
    names_of = [[re.sub(r"[\s\-]+", "_", cell.lower()) for cell in cells] for cells in rows]
    start = max(range(len(names_of)), key=lambda index: len(set(names_of[index]) & set(known)))
    return start, names_of[start][: filled_width(names_of[start])]


def read_rows(path: Path, *, keep_quoted: bool = True) -> list[Row]:
    """Every row as it was typed, but for empty rows and remarks. Pass the table's own rows to `align` before use.

    Cells are separated by commas, semicolons, tabs or spaces, whichever gives the most regular table. A remark is a
    line that starts with # and is not as wide as the table.

    Args:
        path: The file.
        keep_quoted: Keep a cell such as `'-ve'` whole. Otherwise its first apostrophe is taken for the one that
            `csv_text` adds, unless the quotes are around a number.

    Raises:
        InputError: The file holds no table, or a quotation mark would swallow a row.
    """
    text = read_text(path)
    try:
        layout = _Format(path, _delimiter(text[:_SAMPLE_CHARACTERS]))
        rows = [
            Row(layout, line, tuple(_unshield(cell, keep_quoted) if cell[:1] == "'" else cell for cell in cells))
            for line, cells in _split(text, layout.delimiter)
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV ({error}); look for a quotation mark that is not closed") from error
    for row in rows:
        if any("\n" in cell and _swallows_a_row(cell, layout.delimiter) for cell in row.cells):
            raise row.error('a quotation mark (") is not closed, and would swallow the next row; close or remove it')
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 and not row.cells[0].startswith("#"))
    if not widths:
        raise InputError(
            f"{path} holds no table of two or more columns separated by commas, semicolons, tabs or spaces"
        )
    usual = widths.most_common(1)[0][0]
    if max(widths) * len(rows) > max(len(text) * 4, _SAMPLE_CHARACTERS):
        raise InputError(f"{path} is not a table: its rows differ widely in length")
    return [row for row in rows if not _is_remark(row.cells, usual, layout.delimiter)]


def align(
    rows: Sequence[Row],
    names: Sequence[str],
    model: Row,
    *,
    omissible: Collection[str] = (),
    absent: Sequence[str] = (),
) -> list[Row]:
    """`rows` with one cell for each of `names`, and an empty one for each of `absent`.

    Args:
        rows: From `read_rows`, without titles and header.
        names: The columns, in lower case.
        model: The row that sets the width: the header, or a typical row if there is none.
        omissible: Columns that a row may stop short of, besides remarks.
        absent: Further columns that the table does not have.

    Raises:
        InputError: A row is wider than the table, or too short to tell which cell it lacks.
    """
    width, delimiter = len(names), model.delimiter
    least = filled_width(["" if name in REMARKS or name in omissible else "needed" for name in names])
    layout = _Format(model.path, delimiter, (*names, *absent), _decimal_marks(rows, width, delimiter))
    remarks = [column for column, name in enumerate(names) if name in REMARKS]
    narrowest = min((len(row.cells) for row in rows), default=0)
    aligned = []
    for row in rows:
        typed = row.cells
        if any(typed[width:]):
            advice = (
                "; write decimals with a point, and put quotes around text with a comma" if delimiter == "," else ""
            )
            raise row.error(f"it has {filled_width(typed)} cells, and is wider than {_describe(model, width)}{advice}")
        if len(typed) < least or (len(typed) < width and not typed[least - 1] and least == len(typed)):
            raise row.error(
                f"it has {len(typed)} cells, and is narrower than {_describe(model, width)}; "
                "a separator is missing, and an empty cell needs one too"
            )
        cells = typed[:width] + ("",) * (len(layout.names) - min(len(typed), width))
        has_surplus = delimiter == "," and (
            any(_DECIMALS.fullmatch(cells[column]) for column in remarks)
            or (len(typed) > max(narrowest, len(model.cells)))
            or (len(typed) > narrowest and is_number(typed[-1]))
        )
        aligned.append(Row(layout, row.line, cells, has_surplus))
    return aligned


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text that a spreadsheet would run as a formula is led by an apostrophe, which reading removes."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_shield, header))
    writer.writerows(map(_shield, row) for row in rows)
    # Without a byte-order mark, Excel misreads text beyond ASCII.
    return text.getvalue() if text.getvalue().isascii() else "\ufeff" + text.getvalue()


def _shield(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not is_number(cell) else cell


def _unshield(cell: str, keep_quoted: bool) -> str:
    if cell.endswith("'") and (keep_quoted or is_number(cell[1:-1])):
        return cell
    return cell[1:] if _FORMULA.match(cell) else cell


def _delimiter(sample: str) -> str:
    def regularity(delimiter: str) -> tuple[int, int]:
        """How many rows share the commonest width: of those with a number in them, and of all."""
        rows = [cells for _, cells in _split(sample, delimiter) if len(cells) > 1]
        numeric = [cells for cells in rows if any(map(is_number, cells))]
        return max(Counter(map(len, numeric)).values(), default=0), max(Counter(map(len, rows)).values(), default=0)

    scores = {delimiter: regularity(delimiter) for delimiter in ";\t,"}
    best = max(scores, key=scores.__getitem__)
    # Spaces also stand in titles and after commas, so they must do far better to be the delimiter.
    by_spaces = regularity(" ")[0]
    return " " if by_spaces > 2 * scores[best][0] and by_spaces > scores[best][1] else best


def _split(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row that has any, with the line on which it starts."""
    if delimiter == " ":
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    if '"' in text:
        # A lone " after a row's last delimiter is a ditto mark, and opens no quoted cell.
        text = re.sub(rf'(?m)^([^"\n]*{delimiter}) *" *$', r'\1""""', text)
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1
    for cells in reader:
        # A line break at the end of a cell is kept for `_swallows_a_row` to see.
        stripped = [cell if "\n" in cell and delimiter in cell else cell.strip() for cell in cells]
        if any(stripped):
            yield line, stripped
        line = reader.line_num + 1


def _swallows_a_row(cell: str, delimiter: str) -> bool:
    """Whether a quoted cell of several lines holds what looks like cells of the table: a number beside a delimiter."""
    lines = (line.split(delimiter) for line in cell.split("\n"))
    return any(len(cells) > 1 and any(is_number(each.strip()) for each in cells) for cells in lines)


def _is_remark(cells: Sequence[str], usual_width: int, delimiter: str) -> bool:
    if not cells[0].startswith("#"):
        return False
    if delimiter == " " and cells[0] == "#" and not all(map(is_number, cells[1:])):
        return True
    return len(cells) != usual_width or filled_width(cells) == 1


def _looks_like_data(cells: Sequence[str], key_column: int) -> bool:
    """Whether a row has a number where the table's rows do, or mostly numbers, whatever its delimiter."""
    filled = [cell for cell in cells if cell]
    if len(filled) == 1:
        cells = filled = [part.strip() for part in re.split("[,;\t]", filled[0])]
    numbers = sum(map(is_number, filled))
    return len(filled) > 1 and (any(map(is_number, cells[key_column : key_column + 1])) or 2 * numbers > len(filled))


def _decimal_marks(rows: Sequence[Row], width: int, delimiter: str) -> tuple[str, ...]:
    """For each column, the mark that is surely decimal in a number such as 1.200.

    It is the mark of the table's other decimals. If there are none, it is the mark that is usual with the delimiter,
    except in a column that also holds hundreds, such as 950.
    """
    for mark in ",.":
        marked = (cell for row in rows for cell in row.cells if mark in cell)
        if any(is_number(cell) and not _MAYBE_THOUSANDS.fullmatch(cell) for cell in marked):
            return (mark,) * width
    hundreds = {column for row in rows for column, cell in enumerate(row.cells) if _HUNDREDS.fullmatch(cell)}
    usual = "," if delimiter == ";" else "."
    return tuple("" if column in hundreds else usual for column in range(width))


def _describe(model: Row, width: int) -> str:
    kind = "row" if any(map(is_number, model.cells)) else "the header in row"
    return f"{kind} {model.line}, which has {width}"
