"""Reading tables as people type them and spreadsheets save them.

Reading accounts for every row and cell: it is used, or it is a title or remark by a rule that is stated here, or the
file is refused by row.
"""

import csv
import io
import operator
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, islice, repeat
from pathlib import Path

import numpy as np

from markone.errors import InputError, suggestion
from markone.files.csv_writing import FORMULA
from markone.files.numerals import DECIMALS, MAYBE_THOUSANDS, is_number
from markone.files.reading import read_text
from markone.files.rows import Row, TableFormat, TypedTable, encode, filled_width

REMARKS = ("note", "notes", "remark", "remarks", "comment", "comments")
"""Columns that any table may have for its keeper's own use."""

_HUNDREDS = re.compile(r"[-+\u2212]?[1-9]\d\d")
_SAMPLE_CHARACTERS = 20_000
_MOST_TITLES = 100
_END_OF_ROW = "\r"
"""No cell holds this, since `read_text` leaves only plain line ends."""


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    omissible: Sequence[str] = (),
    unread: Sequence[str] = (),
) -> TypedTable:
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
    rows = _read(path, keep_quoted=False)
    known = (*required, *optional, *REMARKS, *unread)
    start, names = _find_header([row.cells for row in islice(rows, _MOST_TITLES)], known)
    header = rows[start]
    if not set(names) & set(known):
        raise InputError(f"{path} has no header row with the columns {', '.join(required)}")
    for column, name in enumerate(names):
        if name not in known and (name or rows.column(column)[start:].any()):
            raise header.error(f"unknown column {header.cells[column]!r}; {suggestion(name, known)}")
        if name and names.count(name) > 1:
            raise header.error(f"the column {name!r} stands twice")
    if missing := [name for name in required if name not in names]:
        raise header.error(f"the column {missing[0]!r} is missing")
    for row in islice(rows, start):
        if _looks_like_data(row.cells, names.index(required[0])):
            raise row.error(f"it looks like a row of the table, but stands above the header in row {header.line}")
    absent = [name for name in optional if name not in names]
    return _aligned(rows.take(slice(start + 1, None)), names, header, [*omissible, *unread], absent)


def read_header(path: Path, likely: Sequence[str]) -> list[str]:
    """The names in the row near the top that has most of the `likely` ones, as `read_table` spells them."""
    sample = read_text(path)[:_SAMPLE_CHARACTERS]
    try:
        top = [row.cells for row in islice(_split(sample, TableFormat(path, _delimiter(sample))), _MOST_TITLES)]
    except csv.Error:
        top = []  # `read_table` says what is wrong.
    return _find_header(top, likely)[1] if top else []


def _find_header(rows: Sequence[Sequence[str]], known: Sequence[str]) -> tuple[int, list[str]]:
    names_of = [[re.sub(r"[\s\-]+", "_", cell.lower()) for cell in cells] for cells in rows]
    start = max(range(len(names_of)), key=lambda index: len(set(names_of[index]) & set(known)))
    return start, names_of[start][: filled_width(names_of[start])]


def read_rows(path: Path) -> TypedTable:
    """Every row as it was typed, but for empty rows and remarks. Pass the table's own rows to `align` before use.

    Cells are separated by commas, semicolons, tabs or spaces, whichever gives the most regular table. A remark is a
    line that starts with # and is not as wide as the table.

    Raises:
        InputError: The file holds no table, or a quotation mark would swallow a row.
    """
    return _read(path, keep_quoted=True, distinct=False)


def align(rows: TypedTable, names: Sequence[str], model: Row) -> TypedTable:
    """`rows` with one cell for each of `names`.

    Args:
        rows: From `read_rows`, without titles and header.
        names: The columns, in lower case.
        model: The row that sets the width: the header, or a typical row if there is none.

    Raises:
        InputError: A row is wider than the table, or too short to tell which cell it lacks.
    """
    return _aligned(rows, names, model)


def _read(path: Path, *, keep_quoted: bool, distinct: bool = True) -> TypedTable:
    """With `keep_quoted` a cell such as `'-ve'` stays whole.

    Otherwise its first apostrophe is taken for the one that `csv_text` adds, unless the quotes are around a number.
    """
    text = read_text(path)
    try:
        delimiter = _delimiter(text[:_SAMPLE_CHARACTERS])
        rows = _split(text, TableFormat(path, delimiter), distinct=distinct)
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV ({error}); look for a quotation mark that is not closed") from error
    if "'" in text:
        rows = replace(rows, texts=[_unshield(cell, keep_quoted) if cell[:1] == "'" else cell for cell in rows.texts])
    if swallowing := [
        code for code, cell in enumerate(rows.texts) if "\n" in cell and _swallows_a_row(cell, delimiter)
    ]:
        row = rows[np.searchsorted(rows.starts, np.isin(rows.codes, swallowing).argmax(), "right") - 1]
        raise row.error('a quotation mark (") is not closed, and would swallow the next row; close or remove it')
    hashed = rows.map_texts(lambda cell: cell.startswith("#"), rows.column(0))
    widths = rows.widths[(rows.widths > 1) & ~hashed]
    if not widths.size:
        raise InputError(
            f"{path} holds no table of two or more columns separated by commas, semicolons, tabs or spaces"
        )
    counts = np.bincount(widths)
    usual = int(widths[(counts == counts.max())[widths].argmax()])
    if int(widths.max()) * len(rows) > max(len(text) * 4, _SAMPLE_CHARACTERS):
        raise InputError(f"{path} is not a table: its rows differ widely in length")
    hashed[hashed] = [_is_remark(row.cells, usual, delimiter) for row in rows.take(hashed)]
    return rows.take(~hashed)


def _aligned(
    rows: TypedTable, names: Sequence[str], model: Row, omissible: Collection[str] = (), absent: Sequence[str] = ()
) -> TypedTable:
    """As `align`. A row may stop short of the `omissible` columns, and `absent` ones are added empty."""
    width, delimiter, typed = len(names), model.delimiter, rows.widths
    least = filled_width(["" if name in REMARKS or name in omissible else "needed" for name in names])
    too_wide = np.zeros(len(rows), bool)
    for column in range(width, typed.max(initial=0)):
        too_wide |= rows.column(column) != 0
    too_narrow = (typed < least) | ((typed < width) & (typed == least) & (rows.column(least - 1) == 0))
    if (faulty := np.flatnonzero(too_wide | too_narrow)).size:
        row = rows[faulty[0]]
        if too_narrow[faulty[0]]:
            raise row.error(
                f"it has {len(row.cells)} cells, and is narrower than {_describe(model, width)}; "
                "a separator is missing, and an empty cell needs one too"
            )
        advice = "; write decimals with a point, and put quotes around text with a comma" if delimiter == "," else ""
        raise row.error(f"it has {filled_width(row.cells)} cells, and is wider than {_describe(model, width)}{advice}")
    has_surplus = np.zeros(len(rows), bool)
    if delimiter == "," and len(rows):
        longer = typed > typed.min()
        last_cells = rows.codes[rows.starts[longer] + typed[longer] - 1]
        has_surplus[longer] = (typed[longer] > len(model.cells)) | rows.map_texts(is_number, last_cells)
        for column, name in enumerate(names):
            if name in REMARKS:
                has_surplus |= rows.map_texts(DECIMALS.fullmatch, rows.column(column))
    layout = TableFormat(model.path, delimiter, (*names, *absent), _decimal_marks(rows, width))
    return replace(rows, format=layout, widths=typed.clip(max=width), has_surplus=has_surplus)


def _unshield(cell: str, keep_quoted: bool) -> str:
    if cell.endswith("'") and (keep_quoted or is_number(cell[1:-1])):
        return cell
    return cell[1:] if FORMULA.match(cell) else cell


def _delimiter(sample: str) -> str:
    def regularity(delimiter: str) -> tuple[int, int]:
        """How many rows share the commonest width: of those with a number in them, and of all."""
        rows = [row.cells for row in _split(sample, TableFormat(Path(), delimiter)) if len(row.cells) > 1]
        numeric = [cells for cells in rows if any(map(is_number, cells))]
        return max(Counter(map(len, numeric)).values(), default=0), max(Counter(map(len, rows)).values(), default=0)

    scores = {delimiter: regularity(delimiter) for delimiter in ";\t,"}
    best = max(scores, key=scores.__getitem__)
    # Spaces also stand in titles and after commas, so they must do far better to be the delimiter.
    by_spaces = regularity(" ")[0]
    return " " if by_spaces > 2 * scores[best][0] and by_spaces > scores[best][1] else best


def _split(text: str, layout: TableFormat, *, distinct: bool = True) -> TypedTable:
    """The rows that have any text in them, with the spaces around their cells removed."""
    delimiter = layout.delimiter
    if delimiter == " ":
        text = "\n".join(" ".join(line.split()) for line in _lines(text))
    if re.search(rf'(?m)"(?<=[{delimiter} ]") *$', text):
        # A lone " after a row's last delimiter is a ditto mark, and opens no quoted cell.
        text = re.sub(rf'(?m)^([^"\n]*{delimiter}) *" *$', r'\1""""', text)
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True)
    # No Python code runs for each row or cell, of which a log has millions.
    typed, codes = encode(
        chain.from_iterable(map(operator.iadd, reader, repeat([_END_OF_ROW]))), _END_OF_ROW, distinct=distinct
    )
    ends = np.flatnonzero(codes == 0).astype(np.int32)
    widths = np.diff(ends, prepend=np.int32(-1)) - 1
    starts, lines = ends - widths, np.arange(1, len(ends) + 1, dtype=np.int32)
    if reader.line_num > len(ends):
        breaks = np.add.reduceat(
            np.array([cell.count("\n") for cell in typed], np.int32)[codes], starts, dtype=np.int32
        )
        lines += np.cumsum(breaks, dtype=np.int32) - breaks
    # A line break at the end of a cell is kept for `_swallows_a_row` to see.
    texts = [cell if "\n" in cell and delimiter in cell else cell.strip() for cell in typed]
    codes *= np.fromiter(map(bool, texts), bool)[codes]
    rows = TypedTable(layout, texts, codes, starts, widths, lines, np.zeros(len(ends), bool))
    return rows.take(np.maximum.reduceat(codes, starts) > 0)


def _lines(text: str) -> Iterator[str]:
    """As `io.StringIO` gives them, in a quarter of its memory."""
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")


def _swallows_a_row(cell: str, delimiter: str) -> bool:
    """Whether a quoted cell of several lines holds what looks like cells of the table: a number beside a delimiter."""
    lines = (line.split(delimiter) for line in cell.split("\n"))
    return any(len(cells) > 1 and any(is_number(each.strip()) for each in cells) for cells in lines)


def _is_remark(cells: Sequence[str], usual_width: int, delimiter: str) -> bool:
    """Whether a row that starts with # is a remark."""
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


def _decimal_marks(rows: TypedTable, width: int) -> tuple[str, ...]:
    """For each column, the mark that is surely decimal in a number such as 1.200.

    It is the mark of the table's other decimals. If there are none, it is the mark that is usual with the delimiter,
    except in a column that also holds hundreds, such as 950.
    """
    used = np.zeros(len(rows.texts), bool)
    for column in range(width):
        used[rows.column(column)] = True
    cells = list(compress(rows.texts, used.tolist()))
    for mark in ",.":
        if any(is_number(cell) and not MAYBE_THOUSANDS.fullmatch(cell) for cell in cells if mark in cell):
            return (mark,) * width
    used[used] = [_HUNDREDS.fullmatch(cell) is not None for cell in cells]
    usual = "," if rows.format.delimiter == ";" else "."
    return tuple("" if used[rows.column(column)].any() else usual for column in range(width))


def _describe(model: Row, width: int) -> str:
    kind = "row" if any(map(is_number, model.cells)) else "the header in row"
    return f"{kind} {model.line}, which has {width}"
