"""The rows of a typed table, to be read one at a time or by column."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, compress, count, islice
from pathlib import Path
from typing import Any, Self, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from markone.errors import InputError
from markone.files.numerals import DECIMALS, MAYBE_THOUSANDS, ends_in_whole_number, is_number, unambiguous_number

DITTO_MARKS = ('"', "''", "\u201d", "\u201c", "\u201e", "\u3003", '-"-', "ditto")
_EARLY_ITEMS = 50_000

Indices = NDArray[np.int32]
Mask = NDArray[np.bool_]
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class TableFormat:
    """What the rows of a table share."""

    path: Path
    delimiter: str
    names: tuple[str, ...] = ()
    decimal_marks: tuple[str, ...] = ()
    """For each column, the mark that surely starts the decimals in a number such as 1.200, or "" if neither does."""

    def index(self, column: int | str) -> int:
        """The index of a column that is given by its name or its index."""
        return self.names.index(column) if isinstance(column, str) else column


@dataclass(frozen=True)
class Row:
    """One row of cells. A column is given by its name or its index, and every error names the file and the row."""

    _format: TableFormat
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
        return self.cells[self._format.index(column)]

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
            text, following = (*self.cells, "")[self._format.index(column) :][:2]
            if ends_in_whole_number(text) and DECIMALS.fullmatch(following):
                raise self.error(
                    f"'{text},{following}' may be one entry for {self._title(column)}, cut in two by the comma; "
                    + advice.format(text, following)
                )

    def error(self, cause: str) -> InputError:
        """An error to raise, which names the file and this row."""
        return row_error(self.path, self.line, cause)

    def _number(self, column: int | str) -> float:
        text = self.text(column)
        if math.isfinite(value := unambiguous_number(text, self._format.decimal_marks, self._format.index(column))):
            return value
        if not is_number(text):
            advice = "; write it out, in place of the ditto mark" if text in DITTO_MARKS else ""
            raise self.error(f"{self._title(column)} must be a number, not {text!r}{advice}")
        if grouped := MAYBE_THOUSANDS.fullmatch(text):
            raise self.error(
                f"{text!r} is ambiguous: it could be thousands or a decimal; "
                f"write {text.replace(grouped[1], '')} for the one, or {text}0 for the other"
            )
        raise self.error(f"{text} is too large a number")

    def _title(self, column: int | str) -> str:
        return column if isinstance(column, str) else f"column {column + 1}"


@dataclass(frozen=True, eq=False, repr=False)
class TypedTable:
    """Many rows, to be read one by one as `Row`s or a whole column at a time.

    Each distinct text is stored and examined once. A cell is an index into `texts`, and the arrays after `codes` are
    [rows]. A row counts as empty beyond its width.
    """

    format: TableFormat
    texts: list[str]
    """The first is the empty text, and every empty cell refers to that one."""
    codes: Indices
    """The cells of all rows, end to end."""
    starts: Indices
    widths: Indices
    lines: Indices
    has_surplus: Mask

    @classmethod
    def of(cls, layout: TableFormat, rows: Sequence[Row]) -> Self:
        """These rows as a table."""
        texts, codes = encode(chain.from_iterable(row.cells for row in rows), first="")
        widths, lines = np.array([(len(row.cells), row.line) for row in rows], np.int32).reshape(-1, 2).T
        starts = np.cumsum(widths, dtype=np.int32) - widths
        return cls(layout, texts, codes, starts, widths, lines, np.zeros(len(rows), bool))

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: SupportsIndex) -> Row:
        start, width = self.starts.item(index), self.widths.item(index)
        cells = tuple(map(self.texts.__getitem__, self.codes[start : start + width].tolist()))
        padding = ("",) * (len(self.format.names) - width)
        return Row(self.format, self.lines.item(index), cells + padding, self.has_surplus.item(index))

    def take(self, rows: NDArray[Any] | slice) -> Self:
        """Some of the rows: by their indices, a mask or a slice."""
        chosen = {name: getattr(self, name)[rows] for name in ("starts", "widths", "lines", "has_surplus")}
        return replace(self, **chosen)

    def column(self, column: int | str) -> Indices:
        """[rows]: the index into `texts` of each row's cell, which is 0 if that is empty."""
        index = self.format.index(column)
        cells: Indices = self.codes.take(self.starts + index, mode="clip") * (self.widths > index)
        return cells

    def map_texts(self, function: Callable[[str], object], codes: Indices, dtype: DTypeLike = bool) -> NDArray[Any]:
        """`function` of the text of each of `codes`. It is called once for each distinct text."""
        present, results = np.zeros(len(self.texts), bool), np.zeros(len(self.texts), dtype)
        present[codes] = True
        results[present] = np.fromiter(map(function, compress(self.texts, present.tolist())), dtype)
        return results[codes]

    def convert(self, read: Callable[[Row], float], column: str) -> NDArray[np.float64]:
        """[rows]: `read` of each row, which must depend on that row's cell in `column` alone.

        It is called once for each distinct text. Where it raises `InputError` the result is NaN, as it may be in later
        rows too, so calling it on the first row with NaN gives the table's first error.
        """
        codes, results = self.column(column), np.full(len(self.texts), np.nan)
        firsts = np.full(len(self.texts), len(self), np.int32)
        np.minimum.at(firsts, codes, np.arange(len(self), dtype=np.int32))
        with suppress(InputError):
            for first in np.sort(firsts[firsts < len(self)]).tolist():
                results[codes[first]] = read(self[first])
        return results[codes]

    def numbers(self, column: int | str) -> NDArray[np.float64]:
        """[rows]: what `Row.number` gives, and NaN where it raises."""
        index = self.format.index(column)
        codes, marks = self.column(index), self.format.decimal_marks
        values = self.map_texts(lambda text: unambiguous_number(text, marks, index), codes, float)
        values[np.isinf(values)] = np.nan
        if (long := np.flatnonzero(self.has_surplus)).size:
            cut = self.map_texts(ends_in_whole_number, codes[long])
            values[long[cut & self.map_texts(DECIMALS.fullmatch, self.column(index + 1)[long])]] = np.nan
        return values


def encode(items: Iterable[_Item], first: _Item, *, distinct: bool = True) -> tuple[list[_Item], Indices]:
    """The distinct items, led by `first`, and the index of each item among them.

    Without `distinct`, the search for equal items ends if few of the early ones repeat. `first` always has index 0.
    """
    indices: dict[_Item, int] = defaultdict(count(1).__next__, {first: 0})
    items = iter(items)
    early = np.fromiter(map(indices.__getitem__, islice(items, _EARLY_ITEMS)), np.int32)
    if distinct or len(indices) < _EARLY_ITEMS / 2:
        codes = np.fromiter(chain(early.tolist(), map(indices.__getitem__, items)), np.int32)
        return list(indices), codes
    rest = np.fromiter(items, object)
    others = rest != first
    codes = (len(indices) - 1 + others.cumsum()) * others
    return [*indices, *rest[others].tolist()], np.concatenate([early, codes], dtype=np.int32)


def row_error(path: Path, line: int, cause: str) -> InputError:
    """An error to raise, which names a file and the row that starts on this line."""
    return InputError(f"{path}, row {line}: {cause}")


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)
