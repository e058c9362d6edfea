"""The fidelity page: every constant of a spec, with how far it moves the headline results."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from markone.lab.claims import Judgement
from markone.lab.findings import Measure
from markone.lab.grid import json_value
from markone.lab.setups import Setup
from markone.lab.studies import headlines
from markone.lab.studies.sensitivity import Effect, Sensitivity
from markone.lab.templates import render
from markone.spec.loading import Spec, load_spec
from markone.spec.schema import MEANINGS

COLUMNS = {
    "alphabet": headlines.ALPHABET,
    "two faces": headlines.TWO_TYPEFACES,
    "two faces, right": headlines.NAVY_85,
    "E/X": headlines.E_X,
    "E/X, noise": headlines.NOISE_FELL,
    "eight letters": headlines.EIGHT_LETTERS,
}


def fidelity_setups(spec: Spec, seed: int, machines: int) -> list[Setup]:
    """The scenarios of the page's columns, each with only those claims, so that no other variant is run.

    Raises:
        InputError: The spec cannot run one of them.
    """
    setups = []
    for name in dict.fromkeys(each.scenario for each in COLUMNS.values()):
        columns = [each for each in COLUMNS.values() if each.scenario == name]
        setup = columns[0].setup(spec).with_claims([each.claim for each in columns])
        setups.append(replace(setup, seed=seed, machines=machines))
        setups[-1].check("claims")
    return setups


def fidelity_page(setups: Sequence[Setup], sensitivity: Sensitivity, command: str) -> str:
    """The page in Markdown, from what `vary_constants` found for these setups. `command` is printed as its source."""
    spec = setups[0].base
    greatest: dict[str, float] = {}
    for effect in sensitivity.effects:
        shifts = (abs(after.value - before.value) for before, after in _pairs(effect))
        greatest[effect.key] = max(greatest.get(effect.key, 0), *shifts)
    moving = [effect for effect in sensitivity.effects if greatest[effect.key]]
    tried = {*greatest, *(key for key, _, _ in sensitivity.impossible)}
    return render(
        "fidelity.md",
        spec=spec,
        command=command,
        seed=setups[0].seed,
        machines=setups[0].machines,
        grades=sorted(Counter(entry.grade for entry in spec.entries.values()).items(), key=lambda each: each[::-1]),
        constants=constants_section(spec),
        columns=COLUMNS,
        sensitivity=sensitivity,
        rows=[
            (effect, [_shift(*pair) for pair in _pairs(effect)])
            for effect in sorted(moving, key=lambda effect: -greatest[effect.key])
        ],
        unmoved=[key for key, shift in greatest.items() if not shift],
        untried=[key for key in MEANINGS if key not in tried],
    )


def constants_section(spec: Spec) -> str:
    """The part of the page that needs no run: a table of constants for each part, and their numbered sources."""
    worn = load_spec("worn")
    parts: dict[str, list[str]] = {}
    for key in MEANINGS:
        parts.setdefault(key.split(".")[0], []).append(key)
    sources = list(dict.fromkeys(each.entries[key].source for key in MEANINGS for each in (spec, worn)))
    return render("constants.md", spec=spec, worn=worn, parts=parts, sources=sources)


def fidelity_document(spec: Spec, sensitivity: Sensitivity) -> list[dict[str, Any]]:
    """Each constant as plain data, with the results before and after each change of it."""

    def results(effect: Effect) -> dict[str, Any]:
        return {
            "value": json_value(effect.value),
            "machines": effect.machines,
            "before": {each.name: effect.before[each.claim_id].measured for each in COLUMNS.values()},
            "after": {each.name: effect.after[each.claim_id].measured for each in COLUMNS.values()},
        }

    return [
        {
            "key": key,
            "meaning": MEANINGS[key],
            "value": json_value(entry.value),
            "range": list(map(json_value, entry.range or ())),
            "unit": entry.unit,
            "grade": entry.grade,
            "source": entry.source,
            "changes": [results(effect) for effect in sensitivity.effects if effect.key == key],
        }
        for key, entry in spec.entries.items()
    ]


def _pairs(effect: Effect) -> list[tuple[Measure, Measure]]:
    """Each column's measure before and after."""
    return [
        (_measure(effect.before[each.claim_id]), _measure(effect.after[each.claim_id])) for each in COLUMNS.values()
    ]


def _measure(judgement: Judgement) -> Measure:
    assert judgement.measure
    return judgement.measure


def _shift(before: Measure, after: Measure) -> tuple[str, bool]:
    """The change in percentage points, empty if there is none; and whether the two intervals lie apart."""
    points = 100 * (after.value - before.value)
    if not points:
        return "", False
    text = f"{points:+.0f}" if abs(points) >= 9.95 or round(points, 9).is_integer() else f"{points:+.1f}"
    return text if float(text) else "0.0", before.lies_apart_from(after)
