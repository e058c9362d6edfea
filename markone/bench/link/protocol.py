"""What both ends of the link agree on. docs/link.md is the definition."""

import re
from collections.abc import Iterable

import numpy as np

from markone.core.arrays import Bools, Ints

VERSION = 1
BAUD = 115_200
LONGEST_WAIT_US = 1_000_000
LONGEST_WATCH_US = 86_400_000_000
LONGEST_LINE = 4_000_000

_SIGNED = re.compile(r"(.*) #([0-9A-Fa-f]{2})")


def signed(text: str) -> str:
    """The line with its checksum."""
    return f"{text} #{sum(text.encode('ascii', 'replace')) % 256:02X}"


def verified(line: str) -> str | None:
    """The line without its checksum; None if that is missing or wrong."""
    found = _SIGNED.fullmatch(line)
    return found[1] if found and line.isascii() and signed(found[1]).upper() == line.upper() else None


def bits_text(bits: Bools) -> str:
    return (bits.astype(np.uint8) + ord("0")).tobytes().decode()


def parse_bits(text: str, count: int) -> Bools:
    """Raises ValueError unless there are just so many 0s and 1s."""
    if len(text) != count or text.strip("01"):
        raise ValueError(f"expected {count} digits, each 0 or 1")
    bits: Bools = np.frombuffer(text.encode(), np.uint8) == ord("1")
    return bits


def numbers_text(numbers: Iterable[float]) -> str:
    return ",".join(f"{number:.12g}" if isinstance(number, float) else str(number) for number in numbers)


def parse_integers(text: str, count: int, least: int, most: int) -> Ints:
    """Raises ValueError unless there are just so many, between commas and within these limits."""
    words = text.split(",")
    whole = len(words) == count and all(re.fullmatch(r"\s*[-+]?\d{1,18}\s*", word) for word in words)
    if not (whole and all(least <= int(word) <= most for word in words)):
        raise ValueError(
            f"expected {'a whole number' if count == 1 else f'{count} whole numbers'} from {least} to {most}"
        )
    return np.array([int(word) for word in words], np.int64)
