"""Upgrades of a stored record from earlier format versions.

The tables here describe past releases, so they never change.
"""

import json
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from markone.files.archive import Archive
from markone.lab.claims import Claim, with_ids

Defaults = Mapping[str, Mapping[str, Any]]
"""The default values of each table of a scenario, by the table's dotted name; the top level has the empty name."""

_COMMON_1: Defaults = {
    "": {"origin": "ours", "summary": "", "method": "", "copy_of": "", "spec": "mark-i", "set": {}, "machines": 100}
    | {"kind": "cabinet", "assumptions": [], "claims": []},
    "claims": {"metric": "", "published": None, "compare": "near", "tolerance": 0, "reading": "", "untestable": ""}
    | {"if_agrees": "", "if_disagrees": "", "quotation": False, "single_run": False, "other_reading_of": ""},
    "assumptions": {"name": "", "choices": []},
}
_DRAWN_1 = {"typefaces": ["block"], "places": {}, "size_cells": [14, 14], "shift_cells": [0, 0], "turn_degrees": 0}
_CARDS_1: Defaults = {
    "figures": {**_DRAWN_1, "copies": 1},
    "dots": {"labels": ["A", "B"], "patterns": 10},
    "folder": {"framing": "fit"},
}
_STANDARD_1: Defaults = {
    "": {"test": None, "procedure": {}, "damage": None, "variants": [{"name": "main"}], "vary": None}
    | {"tests": {}, "phases": [], "wiring": {}, "code": {}, "curves": []},
    "wiring": {"file": "", "count_from": 0},
    "cards": {"figures": [], "dots": None, "folder": None, "noise": 0}
    | {"bar_cells": None, "outline_cells": 0, "wrap": False, "positions": []}
    | {key: value for of_source in _CARDS_1.values() for key, value in of_source.items()},
    "procedure": {"passes": 10, "lessons": None, "test_every": None, "order": "drawn", "until": 0, "until_on": ""},
    "damage": dict.fromkeys(("dead_cells", "stuck_cells", "broken_wires", "dead_a_units", "stuck_motors", "passes"), 0)
    | {"reversed_motors": 0},
    "variants": {"title": "", "spec": "", "set": {}},
    "vary": {"label": "", "log": False, "measures": ["accuracy"]},
}
_PAPER_1: Defaults = {
    "": {"spec": "ideal"},
    "series": {"x": [], "printed": [], "reading_error": 0},
    "panels": {"caption": "", "series": [], "simulate": []},
    "panels.simulate": {"series": [], "one_machine_in": 1},
}
_FIRING_1: Defaults = {"": {"build": {}}, "build": {"side": 20, "units": 512, "stimuli": 32}}
_DOTS_1: Defaults = {"": {"inputs": 10}, "panels": {"side": 20, "infinite_retina": False, "repeated_wires": False}}
_RECALL_1: Defaults = {
    "": {"tests": 100},
    "series": {"pa": None, "stimuli": None},
    "panels": {"system": "alpha", "compare": None},
}
_TWO_CLASSES_1: Defaults = {
    "": {"build": {}},
    "panels": {"roam_cells": None},
    "build": {"side": 20, "square_cells": 7, "inputs": 10, "system": "alpha", "compare": "mean", "tests": 100},
}
_XOR_1: Defaults = {
    "": {"cabinet": {}, "hidden": {}},
    "layers": {"convention": "threshold", "eta": 0.5, "passes": 20, "expected": []},
    "cabinet": {"patch_cells": 6, "passes": 20},
    "hidden": {"units": 4, "largest": 3, "changes": 3000},
}
_KINDS_1: dict[str, list[Defaults]] = {
    "cabinet": [_STANDARD_1],
    "paper-pa": [_PAPER_1, _FIRING_1],
    "paper-pc": [_PAPER_1, _FIRING_1],
    "paper-overlap": [_PAPER_1, _FIRING_1],
    "paper-recall": [_PAPER_1, _DOTS_1, _RECALL_1],
    "paper-overlapping-sets": [_PAPER_1, _DOTS_1, {"panels": {"compare": "mean"}}],
    "paper-two-classes": [_PAPER_1, _TWO_CLASSES_1],
    "paper-bivalent": [_PAPER_1, {"task": {"passes": 1}}],
    "xor": [_XOR_1],
    "convergence": [{"task": {"steps_to_stop": []}}],
}
"""The defaults of release 1.0.0 for each kind of scenario, most general first."""
_BARRED_BY_A_FIT_1 = "The spec has constants that were fitted"
"""In release 1.0.0 one variant's fitted spec barred the claims about the other variants too."""


def _from_version_1(archive: Archive) -> Archive:
    """Version 1 left out whatever had its default value. Its claims have no ids, and it stores no measures."""
    data = deepcopy(archive.data)
    scenario, results = data["scenario"], data["results"]
    for defaults in reversed([_COMMON_1, *_KINDS_1[scenario.get("kind", "cabinet")]]):
        _fill(scenario, defaults)
    named = with_ids([Claim.model_construct(**claim) for claim in scenario["claims"]])
    for claim, stated, judged in zip(named, scenario["claims"], results["claims"], strict=True):
        stated["id"] = judged["id"] = claim.id
        judged["share_of_machines"] = None
        if judged["comment"].startswith(_BARRED_BY_A_FIT_1):
            stated["untestable"] = judged["comment"]
    results["measures"] = []
    for deck in data["decks"]:
        given, side, *seed_and_draw = json.loads(deck.pop("key"))
        cards = dict(given)
        (source,) = cards.keys() & _CARDS_1.keys()
        seed, draw = [*seed_and_draw, None, None][:2]
        deck["recipe"] = {**_CARDS_1[source], **cards, "side": side, "seed": seed, "draw": draw}
    return replace(archive, data=data | {"first_format_version": 1, "tables": [], "start": None, "sweep": None})


def _fill(table: Any, defaults: Defaults, name: str = "") -> None:
    """Give a table, or each of a list of tables, the keys that it lacks; likewise the tables inside it."""
    if isinstance(table, list):
        for item in table:
            _fill(item, defaults, name)
    elif isinstance(table, dict):
        for key, value in defaults.get(name, {}).items():
            table.setdefault(key, deepcopy(value))
        for key, inner in table.items():
            _fill(inner, defaults, f"{name}.{key}" if name else key)


UPGRADES = {1: _from_version_1}
"""The step from each format version to the next."""
