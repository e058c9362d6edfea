"""The record of a run: all that is needed to run it again, and what came out."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from markone.cards.deck import Deck
from markone.files.archive import Archive, read_archive, refusing_damage, write_archive
from markone.lab.kinds import scenario_from_document
from markone.lab.runs import Outcome, Setup
from markone.lab.scenario import InputCache, error_context
from markone.spec.loading import spec_from_document
from markone.version import __version__

_LAST_DIGITS = 1e-9
"""Means and equations pass through logarithms and sums, whose last digits vary between computers."""


@dataclass(frozen=True)
class Record:
    setup: Setup
    """It opens no file."""
    version: str
    """Of the markone that made it."""
    results: dict[str, Any]
    """As `Outcome.document` gave them."""

    def differences(self, outcome: Outcome) -> list[str]:
        """What a new run of the setup gives otherwise; empty if it matches."""
        now = outcome.document()
        found = ["the checksum differs"] * (now["checksum"] != self.results["checksum"])
        for table, key, compared in (
            ("curve", "name", ("x", "mean", "low", "high")),
            ("claim", "text", ("verdict", "measured")),
        ):
            old, new = self.results[f"{table}s"], now[f"{table}s"]
            if [row[key] for row in old] != [row[key] for row in new]:
                found.append(f"the {table}s are not the same ones")
                continue
            for was, row in zip(old, new, strict=True):
                if changed := [column for column in compared if not _same(was[column], row[column])]:
                    found.append(f"the {table} {row[key]!r} differs in {', '.join(changed)}")
        return found


def write_record(path: Path, setup: Setup, outcome: Outcome) -> None:
    inputs = setup.inputs
    data = {
        "version": __version__,
        "name": setup.name,
        "scenario": setup.scenario.model_dump(exclude_unset=True),
        "spec": setup.base.document(),
        "settings": dict(setup.settings),
        "seed": setup.seed,
        "machines": setup.machines,
        "specs": {name: spec.document() for name, spec in inputs.specs.items()},
        "decks": [{"key": key, "labels": deck.labels} for key, deck in inputs.decks.items()],
        "notes": inputs.notes,
        "results": outcome.document(),
    }
    arrays: dict[str, Any] = {}
    for number, deck in enumerate(inputs.decks.values()):
        arrays |= {f"light-{number}": deck.light, f"answers-{number}": deck.answers}
    write_archive(path, Archive("record", data, arrays))


def read_record(path: Path) -> Record:
    archive = read_archive(path, "record")
    with refusing_damage(path):
        data = archive.data
        inputs = InputCache(
            None,
            {name: spec_from_document(document, path) for name, document in data["specs"].items()},
            {deck["key"]: _deck(archive, number, deck["labels"]) for number, deck in enumerate(data["decks"])},
            [str(note) for note in data["notes"]],
        )
        if type(data["seed"]) is not int or type(data["machines"]) is not int:
            raise ValueError("the seed and the number of machines must be whole numbers")
        scenario, spec = scenario_from_document(data["scenario"], path), spec_from_document(data["spec"], path)
        with error_context(str(path)):
            setup = Setup(str(data["name"]), scenario, spec, data["seed"], data["machines"], inputs)
        setup = replace(setup, settings=dict(data["settings"]), file=str(path))
        setup.check()
        return Record(setup, str(data["version"]), _results(data["results"]))


def _deck(archive: Archive, number: int, labels: list[str]) -> Deck:
    light, answers = archive.arrays[f"light-{number}"], archive.arrays[f"answers-{number}"]
    square = light.dtype == np.uint8 and light.shape == (len(answers), light.shape[-1], light.shape[-1])
    if not (
        square and answers.ndim == 1 and answers.dtype == np.int64 and 0 <= answers.min() <= answers.max() < len(labels)
    ):
        raise ValueError("its cards are not a deck")
    return Deck(tuple(map(str, labels)), light, answers)


def _results(results: dict[str, Any]) -> dict[str, Any]:
    """Just what a replay compares, so that anything missing is found on opening."""
    return {
        "checksum": results["checksum"],
        "curves": [{key: row[key] for key in ("name", "x", "mean", "low", "high")} for row in results["curves"]],
        "claims": [{key: row[key] for key in ("text", "verdict", "measured")} for row in results["claims"]],
    }


def _same(old: object, new: object) -> bool:
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=_LAST_DIGITS, abs_tol=_LAST_DIGITS)
    return old == new
