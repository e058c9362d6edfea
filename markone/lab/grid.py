"""The grid of settings that a sweep varies, read from `--vary` or `[vary]`."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from markone.errors import InputError
from markone.files.toml import parse_value

MAX_POINTS = 10_000

_NUMBER = r"[-+]?(?:\d{1,18}(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})\s*(?:/\s*(\d{{1,18}})\s*(/\s*log)?)?")
_MISTYPED_RANGE = re.compile(r"[-+\d.,eE\s]*\d\s*(\.\.|:|\u2026|\u2013|-\s*[\d.]+$| to ).*")
_FORMS = "KEY=a,b,c, KEY=FROM..TO for whole numbers, KEY=FROM..TO/COUNT or KEY=FROM..TO/COUNT/log"


@dataclass(frozen=True)
class GridAxis:
    """One varied key and its values."""

    key: str
    values: Sequence[Any]
    log: bool = False
    label: str = ""
    """What a plot calls it, if not by its key."""

    @property
    def is_numeric(self) -> bool:
        """Whether its values can stand on a scale."""
        return all(type(value) in (int, float) and math.isfinite(value) for value in self.values)


def parse_axes(texts: Sequence[str]) -> list[GridAxis]:
    """Return an axis for each `KEY=VALUES`. Raises `InputError` for a mistyped one, or at once for too many points."""
    axes = [_axis(text) for text in texts]
    keys = [axis.key for axis in axes]
    if not axes:
        raise InputError(f"a sweep needs at least one --vary: {_FORMS}")
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"{twice[0]} is varied twice; give all its values in one --vary")
    check_size(math.prod(len(axis.values) for axis in axes))
    return axes


def points_of(axes: Sequence[GridAxis]) -> list[dict[str, Any]]:
    """The settings at each point of the grid. The last key changes fastest."""
    keys = [axis.key for axis in axes]
    return [dict(zip(keys, values, strict=True)) for values in itertools.product(*(axis.values for axis in axes))]


def json_value(value: Any) -> Any:
    """A setting's value as JSON can hold it."""
    return "unlimited" if value == math.inf else value


def typed_value(value: Any) -> str:
    """A setting's value as it would be typed."""
    if isinstance(value, list):
        return f"[{', '.join(map(typed_value, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(json_value(value))


def describe(point: Mapping[str, Any]) -> str:
    """A point's settings, as "key = value, key = value"."""
    return ", ".join(f"{key} = {typed_value(value)}" for key, value in point.items())


def _axis(text: str) -> GridAxis:
    key, _, given = (part.strip() for part in text.partition("="))
    if not key or not given.strip(", "):
        raise InputError(f"--vary {text!r} needs one of the forms {_FORMS}")
    if match := _RANGE.fullmatch(given):
        axis = _ranged(key, *match.groups())
    else:
        values = parse_value(f"[{given}]")
        if not isinstance(values, list):
            values = [parse_value(re.sub(r"^\s*\.(?=\d)", "0.", item)) for item in given.split(",") if item.strip()]
        if _MISTYPED_RANGE.fullmatch(given) and not all(type(value) in (int, float) for value in values):
            raise InputError(f"--vary {text!r} needs one of the forms {_FORMS}")
        if any(isinstance(value, dict) for value in values):
            raise InputError(f"--vary {key} takes bare values, not tables")
        axis = GridAxis(key, values)
    check_size(len(axis.values))
    seen = set()
    for value in axis.values:
        if (same := value if type(value) in (int, float) and value != math.inf else typed_value(value)) in seen:
            raise InputError(
                f"--vary {key} has the value {typed_value(value)} twice; decimals are written with a point"
            )
        seen.add(same)
    return axis


def _ranged(key: str, first: str, last: str, count: str | None, log: str | None) -> GridAxis:
    start, stop = float(first), float(last)
    if count is None:
        if not (start.is_integer() and stop.is_integer()):
            raise InputError(f"--vary {key}: say how many values, as in {first}..{last}/5")
        check_size(int(abs(stop - start)) + 1)
        step = 1 if stop >= start else -1
        return GridAxis(key, list(range(int(start), int(stop) + step, step)))
    check_size(int(count))
    if int(count) < 2 or start == stop:
        raise InputError(f"--vary {key}: a range needs two different ends, and after / a count of at least 2 values")
    if log and min(start, stop) <= 0:
        raise InputError(f"--vary {key}: both ends of a log range must be above 0")
    inner = (np.geomspace if log else np.linspace)(start, stop, int(count))[1:-1]
    values = [start, *(float(f"{round(value, 14):.6g}") for value in inner), stop]
    whole = all(value.is_integer() for value in values)
    return GridAxis(key, [int(value) for value in values] if whole else values, bool(log))


def check_size(points: int) -> None:
    """Raise `InputError` if a grid has too many points."""
    if points > MAX_POINTS:
        raise InputError(f"{points:,} points are more than the limit of {MAX_POINTS:,} for one sweep")
