"""Finding scenarios, shipped or a user's own, and reading them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from markone.errors import InputError, suggestion
from markone.files.shipped import SCENARIOS
from markone.files.toml import read_toml, validate
from markone.lab.scenario import Scenario


def shipped_names() -> list[str]:
    """In alphabetical order, with numbers by their value."""
    names = (path.stem for path in SCENARIOS.glob("*.toml"))
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(4), name))


def find_scenario(name: str | Path) -> Path:
    """The file of a shipped scenario, or else the file of that name."""
    if str(name) in shipped_names():
        return SCENARIOS / f"{name}.toml"
    path = Path(name)
    if not path.is_file() and path.suffix.lower() != ".toml":
        raise InputError(f"there is no scenario or file named {str(name)!r}; {suggestion(str(name), shipped_names())}")
    return path


def read_scenario(path: Path) -> Scenario:
    return scenario_from_document(read_toml(path), path)


def scenario_from_document(document: Mapping[str, Any], origin: object) -> Scenario:
    kind = str(document.get("kind", "cabinet"))
    if kind == "cabinet":
        from markone.lab.kinds.standard.scenario import CabinetScenario

        return validate(CabinetScenario, document, origin)
    from markone.lab.kinds.paper1958 import KINDS

    if kind not in KINDS:
        raise InputError(f"{origin}: unknown kind {kind!r}; {suggestion(kind, ['cabinet', *KINDS])}")
    return validate(KINDS[kind], document, origin)
