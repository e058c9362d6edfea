"""Numbers as people type them, with a decimal point or comma."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

_NUMBER = re.compile(r"[-+\u2212]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_WHOLE = re.compile(r"[-+\u2212]?\d+")
DECIMALS = re.compile(r"\d+([eE][-+]?\d+)?\s*(V|s|volts?|seconds?)?")
MAYBE_THOUSANDS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([.,])\d{3}")


def is_number(text: str) -> bool:
    """Whether `text` is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(text) is not None


def to_float(text: str) -> float:
    """The value of a text for which `is_number` holds."""
    return float(text.replace(",", ".").replace("\u2212", "-"))


def unambiguous_number(text: str, decimal_marks: Sequence[str], column: int) -> float:
    """The value, or NaN if `text` is no number or its mark could set off thousands."""
    grouped = MAYBE_THOUSANDS.fullmatch(text)
    if not is_number(text) or (grouped and grouped[1] != decimal_marks[column]):
        return math.nan
    return to_float(text)


def unambiguous_numbers(texts: Sequence[str], decimal_mark: str) -> NDArray[np.float64]:
    """`unambiguous_number` of each text."""
    # Texts of only these characters are numbers exactly if `float` takes them, and it is ten times as fast alone.
    if not "".join(texts).encode().translate(None, b"0123456789+-eE" + decimal_mark.encode()):
        with suppress(ValueError):
            return np.fromiter(map(to_float if decimal_mark == "," else float, texts), float)
    return np.fromiter((unambiguous_number(text, [decimal_mark], 0) for text in texts), float)


def ends_in_whole_number(text: str) -> bool:
    """Whether the last word of `text` is a whole number."""
    return _WHOLE.fullmatch(text.rpartition(" ")[2]) is not None
