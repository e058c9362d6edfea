"""The record of a run: everything that is needed to run it again, and the results to compare.

A record holds the scenario with every default written out, each spec in full, the cards, and any wiring list,
digitised curve or stored machine. Replaying it reads no other file, shipped or the user's.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from markone.cards.deck import Deck
from markone.errors import error_context
from markone.files.archive import FORMAT_VERSIONS, Archive, read_archive, refusing_damage, write_archive
from markone.lab.conditions import InputCache, recipe_key
from markone.lab.kinds import scenario_from_document
from markone.lab.kinds.standard.experiment import StandardScenario
from markone.lab.record_upgrades import UPGRADES
from markone.lab.runs import Outcome
from markone.lab.setups import Setup
from markone.lab.studies.sweep import Sweep
from markone.machine.storage import machine_archive, machine_from
from markone.spec.loading import spec_from_document
from markone.version import __version__
from markone.wording import counted, listed

_COMPARED = {
    "measure": ("name", "value", "low", "high"),
    "curve": ("name", "x", "mean", "low", "high"),
    "claim": ("id", "metric", "published", "compare", "tolerance", "measured", "share_of_machines", "verdict"),
}
"""For each table of results, the column that names a row and then the columns that a replay compares."""
_START = "start/"
"""Leads the names of the arrays of a stored machine."""
_ROUNDING = 1e-9
"""Means and equations pass through logarithms and sums, whose last digits vary between computers."""
_DECAY_MENDED = (
    "This run uses decay, which has been mended since: release 1.0.0 rounded each loss to the nearest tick, so that "
    "small losses vanished, and it let seized shafts decay."
)
_COPIES_MENDED = (
    "Some of this run's test cards are copies of taught cards, so its accuracy is overstated. Release 1.0.0 did not "
    "keep copies on one side of a split, and the replay repeats its split. Run the scenario again for a fair test."
)


@dataclass(frozen=True)
class Record:
    """A stored run. `perform(record.setup)` runs it again."""

    setup: Setup
    version: str
    """The release of markone that made it."""
    first_format_version: int
    """The format in which it was written, which tells what faults had been mended by then."""
    checksum: str
    results: Mapping[str, Mapping[str, Mapping[str, Any]]]
    """The stored values by table ("measure", "curve" or "claim"), row and column."""
    sweep: Sweep | None = None
    """For the record of a sweep, what runs it again. `setup` is then its first point."""

    @property
    def compared(self) -> dict[str, int]:
        """How many measures, curves and claims `differences` compares, besides the checksum."""
        return {f"{table}s": len(rows) for table, rows in self.results.items()}

    @property
    def compared_text(self) -> str:
        """The same as a phrase: "the checksum, 6 measures, 1 curve and 2 claims"."""
        return listed(["the checksum", *(counted(len(rows), table) for table, rows in self.results.items() if rows)])

    def differences(self, outcome: Outcome) -> list[str]:
        """Return a phrase for each stored result that a new run of the setup does not repeat."""
        found = [] if outcome.checksum == self.checksum else ["the checksum differs"]
        now = _rows_by_name(outcome.document())
        for table, rows in self.results.items():
            for name, old in rows.items():
                if (new := now[table].get(name)) is None:
                    found.append(f"the {table} {name!r} is missing from the replay")
                elif changes := [_change(key, old[key], new[key]) for key in old if not _same(old[key], new[key])]:
                    found.append(f"the {table} {name!r} differs in {', '.join(changes)}")
        return found

    def mended_faults(self) -> list[str]:
        """Return a sentence for each reason why a replay differs: faults of this run that have been mended since."""
        if self.first_format_version > 1:
            return []
        parts = [spec.potentiometer for spec in self.setup.check()]
        return [_DECAY_MENDED] if any(part.decay_per_lesson or part.decay_per_second for part in parts) else []

    def warnings(self) -> list[str]:
        """Return a sentence for each mended fault that a replay repeats, because it lies in the stored cards."""
        scenario = self.setup.scenario
        if self.first_format_version > 1 or not isinstance(scenario, StandardScenario):
            return []
        trials = scenario.trials(self.setup.conditions()).values()
        return [_COPIES_MENDED] if any(trial.is_split and trial.repeated_cards for trial in trials) else []


def write_record(path: Path, setup: Setup, outcome: Outcome, sweep: Sweep | None = None) -> None:
    """Store a finished run at `path`, replacing any file there.

    Raises:
        InputError: The file cannot be written, or would be too large to open.
    """
    inputs = setup.inputs
    data = {
        "version": __version__,
        "first_format_version": FORMAT_VERSIONS["record"],
        "name": setup.name,
        "scenario": setup.scenario.document(),
        "spec": setup.base.document(),
        "settings": dict(setup.settings),
        "seed": setup.seed,
        "machines": setup.machines,
        "specs": {name: spec.document() for name, spec in inputs.specs.items()},
        "decks": [{"recipe": json.loads(key), "labels": deck.labels} for key, deck in inputs.decks.items()],
        "notes": inputs.notes,
        "results": outcome.document(),
        "tables": [json.loads(key) for key in inputs.tables],
        "start": None,
        "sweep": sweep.document() if sweep else None,
    }
    arrays = {f"table-{number}": table for number, table in enumerate(inputs.tables.values())}
    if inputs.start:
        start = machine_archive(inputs.start)
        data["start"] = {"name": inputs.start_name, "format_version": FORMAT_VERSIONS["machine"], "data": start.data}
        arrays |= {f"{_START}{name}": array for name, array in start.arrays.items()}
    for number, deck in enumerate(inputs.decks.values()):
        arrays |= {f"light-{number}": deck.light, f"answers-{number}": deck.answers}
        if deck.groups is not None:
            arrays[f"groups-{number}"] = deck.groups
    write_archive(path, Archive("record", data, arrays))


def read_record(path: Path) -> Record:
    """Open a record of any format version.

    Raises:
        InputError: The file is not a record, or is damaged, altered or from a newer release.
    """
    archive = read_archive(path, "record")
    with refusing_damage(path):
        archive = archive.upgraded(UPGRADES)
        data = archive.data
        if any(type(data[key]) is not int for key in ("seed", "machines", "first_format_version")):
            raise ValueError("the seed, the number of machines and the format version must be whole numbers")
        inputs = InputCache(
            None,
            {name: spec_from_document(document, path) for name, document in data["specs"].items()},
            {recipe_key(deck["recipe"]): _deck(archive, n, deck["labels"]) for n, deck in enumerate(data["decks"])},
            [str(note) for note in data["notes"]],
            {recipe_key(recipe): archive.arrays[f"table-{number}"] for number, recipe in enumerate(data["tables"])},
        )
        if start := data["start"]:
            arrays = {
                name.removeprefix(_START): each for name, each in archive.arrays.items() if name.startswith(_START)
            }
            inputs.start = machine_from(Archive("machine", start["data"], arrays, start["format_version"]), path)[0]
            inputs.start_name = str(start["name"])
        scenario = scenario_from_document(data["scenario"], path, stored=True)
        spec = spec_from_document(data["spec"], path)
        with error_context(str(path)):
            setup = Setup(str(data["name"]), scenario, spec, data["seed"], data["machines"], inputs)
        setup = replace(setup, settings=dict(data["settings"]), file=str(path))
        sweep = Sweep.from_document(setup, data["sweep"]) if data["sweep"] else None
        setup.check("measures" if sweep else "report", sweep.variants or None if sweep else None)
        checksum, results = data["results"]["checksum"], _rows_by_name(data["results"])
        return Record(setup, str(data["version"]), data["first_format_version"], checksum, results, sweep)


def _deck(archive: Archive, number: int, labels: list[str]) -> Deck:
    light, answers = archive.arrays[f"light-{number}"], archive.arrays[f"answers-{number}"]
    square = light.dtype == np.uint8 and light.shape == (len(answers), light.shape[-1], light.shape[-1])
    labelled = answers.ndim == 1 and answers.dtype == np.int64 and 0 <= answers.min() <= answers.max() < len(labels)
    if not (square and labelled):
        raise ValueError("its cards are not a deck")
    groups = archive.arrays.get(f"groups-{number}")
    if groups is not None and (groups.shape != answers.shape or groups.dtype != np.int64):
        raise ValueError("its groups of copies do not fit its cards")
    return Deck(tuple(map(str, labels)), light, answers, groups=groups)


def _rows_by_name(results: Mapping[str, Any]) -> dict[str, dict[str, dict[str, Any]]]:
    """The compared part of an `Outcome.document`."""
    return {
        table: {row[name]: {column: row[column] for column in columns} for row in results[f"{table}s"]}
        for table, (name, *columns) in _COMPARED.items()
    }


def _same(old: object, new: object) -> bool:
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
    return old == new


def _change(column: str, old: object, new: object) -> str:
    if isinstance(new, list):
        return column
    was, now = (f"{value:.10g}" if isinstance(value, float) else str(value) for value in (old, new))
    return f"{column} (was {was}, is {now})"
