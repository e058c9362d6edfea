"""Numbers, counts and lists as English text, the same in every page, plot and message."""

import math
import re
import unicodedata
from collections.abc import Sequence


def counted(count: int, one: str, many: str = "") -> str:
    """A count with its noun, as in "1 card" or "1,200 cards". Give `many` for a plural that does not just add s."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(items: Sequence[str]) -> str:
    """The items as "a, b and c"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def summarise(items: Sequence[object], most: int = 5) -> str:
    """The first few items, separated by commas, and the number of the rest."""
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def capitalised(phrase: str) -> str:
    """The phrase with a capital first letter, and the rest as it is."""
    return phrase[:1].upper() + phrase[1:]


def letter_widths(text: str) -> list[int]:
    """The room that each character takes, in letters. A Chinese character takes two."""
    return [2 if unicodedata.east_asian_width(letter) in ("W", "F") else 1 for letter in text]


def number(value: float, unit: str = "number") -> str:
    """A value to three or four digits. The unit "share" gives a percentage, never rounded to 0% or 100%."""
    if unit == "share":
        digits = next((n for n in range(1, 8) if round(100 * value, n) not in (0, 100)), 0)
        text = f"{100 * value:.{digits}f}"
        return (text.removesuffix(".0") if math.isclose(value * 100, round(value * 100)) else text) + "%"
    if abs(value) >= 99.95:
        return f"{value:,.0f}"
    return f"{value:.3g}" if math.isclose(value, float(f"{value:.3g}")) else f"{value:#.3g}"


def constant(value: object) -> str:
    """The value of a setting. A pair of equal numbers is given once."""
    if isinstance(value, list):
        return constant(value[0]) if len(value) == 2 and value[0] == value[1] else ", ".join(map(constant, value))
    if isinstance(value, float):
        return "unlimited" if math.isinf(value) else f"{value:g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def setting(key: str, value: object) -> str:
    """A setting as "key = value"."""
    return f"{key} = {constant(value)}"


def markdown(text: object) -> str:
    """The text on one line, escaped for a cell of a Markdown table."""
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(str(text).split()))
