"""The kinds of experiment that a scenario file can describe."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from markone.errors import InputError, suggestion
from markone.files.toml import validate
from markone.lab.scenario import STANDARD_KIND, Scenario

KINDS = {
    STANDARD_KIND: "standard.experiment:StandardScenario",
    "paper-pa": "paper1958.firing:PaFigure",
    "paper-pc": "paper1958.firing:PcFigure",
    "paper-overlap": "paper1958.firing:OverlapFigure",
    "paper-recall": "paper1958.recall:RecallFigure",
    "paper-overlapping-sets": "paper1958.recall:OverlappingSetsFigure",
    "paper-two-classes": "paper1958.two_classes:TwoClassesFigure",
    "paper-bivalent": "paper1958.bivalent:BivalentFigure",
    "xor": "theorems.xor:XorScenario",
    "convergence": "theorems.convergence:ConvergenceScenario",
}
"""The class for each `kind` of a scenario file. It is imported on first use, since some need scipy's solvers."""


def scenario_from_document(document: Mapping[str, Any], source: object, *, stored: bool = False) -> Scenario:
    """Check the tables of a scenario file, and return the scenario of its `kind`.

    Set `stored` for tables that `Scenario.document` gave.

    Raises:
        InputError: The kind is unknown, or a key is wrong. The message starts with `source`.
    """
    kind = str(document.get("kind", STANDARD_KIND))
    if kind not in KINDS:
        raise InputError(f"{source}: unknown kind {kind!r}; {suggestion(kind, KINDS)}")
    model: type[Scenario] = resolve_name(f"{__name__}.{KINDS[kind]}")
    return validate(model, document, source, {"stored": stored})
