"""CSV that a spreadsheet can safely open."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from markone.files.numerals import is_number

FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
"""The start of a cell that a spreadsheet would run, behind any apostrophes."""
_BATCH_ROWS = 500


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text that a spreadsheet would run as a formula is led by an apostrophe, which reading removes."""
    pending, pieces = chain([header], rows), []
    while batch := list(islice(pending, _BATCH_ROWS)):
        texts = {cell for row in batch for cell in row if isinstance(cell, str)}
        if formulas := {text for text in filter(FORMULA.match, texts) if not is_number(text)}:
            batch = [
                [f"'{cell}" if isinstance(cell, str) and cell in formulas else cell for cell in row] for row in batch
            ]
        piece = io.StringIO()
        csv.writer(piece).writerows(batch)
        pieces.append(piece.getvalue())
    text = "".join(pieces)
    # Without a byte-order mark, Excel misreads text beyond ASCII.
    return text if text.isascii() else "\ufeff" + text
