"""The kinds of CSV field that a machine's tables and a replica's log share. Readers raise `InputError` by row."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from markone.cards.deck import Light
from markone.core.retina import FULL_LIGHT
from markone.errors import InputError, suggestion
from markone.files.csv_writing import csv_text
from markone.files.numerals import is_number, to_float
from markone.files.reading import MAX_TEXT_BYTES
from markone.files.rows import Row

_LEVEL_TEXTS = [str(level) for level in range(FULL_LIGHT + 1)]
_FLAGS = {"1": True, "0": False, "yes": True, "no": False, "true": True, "false": False, "on": True, "off": False}


def table_text(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The text to write to `path`. Raises `InputError` if it is too long to be read again."""
    text = csv_text(header, rows)
    check_size(path, len(text.encode(errors="replace")))
    return text


def check_size(path: Path, least_bytes: int) -> None:
    """Raise `InputError` if a table of this size would be too long to be read again."""
    if least_bytes > MAX_TEXT_BYTES:
        raise InputError(
            f"{path} would take at least {least_bytes / 10**6:,.0f} MB, and the limit for a table is "
            f"{MAX_TEXT_BYTES // 10**6} MB; ask for less"
        )


def keyword(row: Row, column: str) -> str:
    """A word in lower case, or a number in its plainest form: "+1.0" is "1"."""
    text = row.text(column)
    return f"{to_float(text):g}" if is_number(text) else text.lower()


def flag(row: Row, column: str) -> bool:
    """1 or 0, also as yes or no, true or false, or on or off."""
    if (word := keyword(row, column)) not in _FLAGS:
        raise row.error(f"{column} must be 1 or 0 (or yes or no), not {row.text(column)!r}")
    return _FLAGS[word]


def label(row: Row, column: str, labels: Sequence[str], text: str | None = None) -> str:
    """The machine's label that the cell, or else `text`, names. A table keeps no spaces around its cells."""
    text, known = row.text(column) if text is None else text.strip(), {each.strip(): each for each in labels}
    if text not in known:
        raise row.error(f"the machine has no label {text!r}; {suggestion(text, labels)}")
    return known[text]


def numbers(row: Row, column: str, most: int, text: str | None = None) -> list[int]:
    """Whole numbers from 0 to `most`, with spaces between them, in the cell or else in `text`."""
    row.check_uncut(column, "put spaces between the numbers, and no commas")
    words = (row.text(column) if text is None else text).split()
    values = {}
    for word in dict.fromkeys(words):
        if not (word.isdecimal() and len(word) < 10 and int(word) <= most):
            raise row.error(f"{column} must be whole numbers from 0 to {most} with spaces between, not {word[:20]!r}")
        values[word] = int(word)
    return list(map(values.__getitem__, words))


def light(row: Row, column: str, side: int) -> Light:
    """[side, side]: the light on each cell, from 0 to 255 with spaces between."""
    levels = numbers(row, column, FULL_LIGHT)
    if len(levels) != side**2:
        raise row.error(f"it gives the light on {len(levels)} cells, and the retina has {side**2}")
    return np.array(levels, np.uint8).reshape(side, side)


def light_text(levels: Light) -> str:
    """The field that `light` reads."""
    return " ".join(map(_LEVEL_TEXTS.__getitem__, levels.ravel().tolist()))


def light_bytes(levels: Light) -> int:
    """The length of `light_text` over any number of cards, with a separator after each."""
    return 2 * levels.size + int(np.count_nonzero(levels >= 10)) + int(np.count_nonzero(levels >= 100))
