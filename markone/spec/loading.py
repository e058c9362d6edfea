"""A spec: the machine's constants, each with its unit, grade and source."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from pydantic import Field

from markone.errors import InputError, suggestion
from markone.files.shipped import ASSETS
from markone.files.toml import Table, read_toml, validate
from markone.spec.schema import KEYS, MEANINGS, Constants, Grade

SHIPPED_SPECS = ("ideal", "mark-i", "worn", "replica")
DEFAULT_SPEC = "mark-i"


class SpecEntry(Table):
    """One constant, as a spec file gives it."""

    value: Any
    unit: str = ""
    grade: Grade = "assumed"
    source: str = ""
    range: list[Any] | None = Field(default=None, min_length=2, max_length=2)
    """The least and the greatest plausible value of an assumed constant."""
    fitted_to: list[str] = Field(default=[])
    """The scenarios to whose claims a fitted constant was fitted."""


class Spec(Constants):
    """The constants of a machine, from `load_spec`.

    Read one by part, as `spec.potentiometer.slew_seconds`. `entries` gives its unit, grade and source by dotted key.
    """

    name: str
    entries: dict[str, SpecEntry] = Field(repr=False)

    def __repr__(self) -> str:
        side = self.retina.side
        return f"<Spec {self.name!r}: {side} x {side} cells, {self.association.units:,} A-units>"

    __str__ = __repr__

    def with_settings(self, settings: Mapping[str, Any], source: str = "set for this run") -> "Spec":
        """A changed copy. A bare value is graded `assumed`; a table gives its own grade and source."""
        return _build(self.name, _changed(self.entries, settings, source, "settings"), "settings")

    def document(self) -> dict[str, Any]:
        """The whole spec as the tables of a spec file."""
        tables: dict[str, Any] = {"name": self.name}
        for key, entry in self.entries.items():
            part, name = key.split(".")
            tables.setdefault(part, {})[name] = entry.model_dump(exclude_defaults=True) | {"grade": entry.grade}
        return tables

    def toml(self) -> str:
        """A spec file that needs no other."""
        return tomli_w.dumps(self.document())


def load_spec(
    name: str | Path = DEFAULT_SPEC, settings: Mapping[str, Any] | None = None, *, folder: Path = Path()
) -> Spec:
    """Load the constants of a machine.

    Args:
        name: "ideal", "mark-i", "worn", "replica", or the path of a spec file.
        settings: Values that override the spec's, by dotted key, such as {"association.threshold": 3}.
        folder: Where a relative path starts.

    Returns:
        The spec, which cannot be changed.

    Raises:
        InputError: The file cannot be read, a key is unknown, or a value is impossible.
    """
    spec = _load(str(name), folder, ())
    return spec.with_settings(settings) if settings else spec


def spec_from_document(document: Mapping[str, Any], origin: object) -> Spec:
    """The spec that `Spec.document` gave, in this release or an earlier one. A key that it lacks is neutral."""
    tables = dict(document)
    stored = by_dotted_key(tables)
    for name, key in KEYS.items():
        if name not in stored and key.neutral is not None:
            unit = _shipped(DEFAULT_SPEC).entries[name].unit
            tables[name] = {"value": key.neutral, "unit": unit, "source": "Stored without this key, so neutral."}
    return _from_tables({}, tables, "", str(origin))


@cache
def _shipped(name: str) -> Spec:
    return _from_file(ASSETS / "specs" / f"{name}.toml", (), inherits=name != DEFAULT_SPEC)


def _load(name: str, folder: Path, extending: tuple[Path, ...]) -> Spec:
    if name in SHIPPED_SPECS:
        return _shipped(name)
    path = folder / name
    if not path.suffix and not path.is_file():
        raise InputError(f"there is no spec or file named {name!r}; {suggestion(name, SHIPPED_SPECS)}")
    if path.resolve() in extending:
        raise InputError(f"{path} extends itself")
    return _from_file(path, extending)


def _from_file(path: Path, extending: tuple[Path, ...], *, inherits: bool = True) -> Spec:
    tables = read_toml(path)
    if not tables:
        raise InputError(f"{path} is empty: it sets no constant")
    parent = tables.pop("extends", DEFAULT_SPEC)
    if not isinstance(parent, str) or not parent.isprintable():
        raise InputError(f"{path}: extends must name a spec or a file, not {parent!r}")
    entries = _load(parent, path.parent, (*extending, path.resolve())).entries if inherits else {}
    return _from_tables(entries, {"name": path.stem} | tables, path.name, str(path))


def _from_tables(entries: Mapping[str, SpecEntry], tables: dict[str, Any], source: str, origin: str) -> Spec:
    name = tables.pop("name")
    return _build(name, _changed(entries, tables, source, origin), origin)


def _changed(
    entries: Mapping[str, SpecEntry], settings: Mapping[str, Any], source: str, origin: str
) -> dict[str, SpecEntry]:
    changed = dict(entries)
    for key, given in by_dotted_key(settings).items():
        if key not in MEANINGS:
            nearest = [known for known in MEANINGS if known.endswith(f".{key}")] or [*MEANINGS, "extends", "name"]
            raise InputError(f"{origin}: unknown key {key!r}; {suggestion(key, nearest)}")
        table = (
            given if isinstance(given, Mapping) else {"value": given.item() if isinstance(given, np.generic) else given}
        )
        old = entries.get(key)
        entry = validate(SpecEntry, {"source": source, "unit": old.unit if old else "", **table}, f"{origin}: {key}")
        if old and entry.unit != old.unit:
            raise InputError(f"{origin}: {key} must be given in {old.unit!r}, not {entry.unit!r}")
        if entry.range and not all(type(end) in (int, float) for end in entry.range):
            raise InputError(f"{origin}: the range of {key} must be two numbers, the least and the greatest")
        changed[key] = entry
    return changed


def by_dotted_key(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings by dotted key, whether they came so or as a table for each part."""
    flat: dict[str, Any] = {}
    for key, given in settings.items():
        if isinstance(given, Mapping) and "." not in key:
            flat |= {f"{key}.{name}": value for name, value in given.items()}
        else:
            flat[key] = given
    return flat


def _build(name: str, entries: dict[str, SpecEntry], origin: str) -> Spec:
    parts: dict[str, dict[str, Any]] = {}
    for key, entry in entries.items():
        part, constant = key.split(".")
        parts.setdefault(part, {})[constant] = entry.value
    return validate(Spec, {"name": name, "entries": entries, **parts}, origin)
