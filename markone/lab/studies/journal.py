"""The journal, from which an interrupted sweep or calibration is resumed."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from markone.errors import InputError
from markone.files.writing import check_writable, explaining_write_errors, write_file
from markone.lab.findings import Measure
from markone.lab.setups import Setup
from markone.machine.storage import machine_archive
from markone.version import __version__

JOURNAL_NAME = "unfinished.journal"

Measures = dict[str, Measure]
"""A job's results, by name."""

_FORMAT = "2"
"""Format 1 is that of markone 1.0.0, whose results differ wherever values decay."""


class Journal:
    """The results of finished jobs, one to a line, each on the disk before the next is awaited.

    A line starts with a digest of itself and of the work. One that is cut short, altered or from other work is
    skipped, and its job is run again. Nothing is written before the first result.

    Args:
        folder: Where the results will go.
        work: From `fingerprint`.
        force: Replace the journal of other work.

    Raises:
        InputError: The folder cannot be written, or holds the journal of other work and `force` is not set.
    """

    def __init__(self, folder: Path, work: str, *, force: bool = False) -> None:
        self._path, self._work, self._force = folder / JOURNAL_NAME, work, force
        self._heading = f"markone journal {_FORMAT} {__version__} {work}".encode()
        self._started = False
        self.entries: dict[str, Measures] = {}
        check_writable(self._path, force=True)
        lines = self._read()
        self._check(lines)
        for line in lines[1:]:
            seal, _, entry = line.partition(b" ")
            if lines[0] == self._heading and seal == self._seal(entry):
                name, rows = json.loads(entry)
                self.entries[name] = {key: _measure(*row) for key, row in rows.items()}

    def add(self, name: str, measures: Measures) -> None:
        """Append one job's results. Raises `InputError` if that fails, or if other work has begun here meanwhile."""
        if not self._started or not self._path.exists():
            lines = self._read()
            self._check(lines)
            if lines[:1] != [self._heading]:
                write_file(self._path, self._heading, force=bool(lines))
            self._started = True
        rows = {key: _row(each) for key, each in measures.items()}
        entry = json.dumps([name, rows]).encode()
        with explaining_write_errors(self._path), self._path.open("ab") as file:
            file.write(b"\n" + self._seal(entry) + b" " + entry)
            file.flush()
            os.fsync(file.fileno())
        self.entries[name] = measures

    def remove(self) -> None:
        """Delete the file once the results are written, unless other work has replaced it."""
        if self._read()[:1] == [self._heading]:
            with explaining_write_errors(self._path):
                self._path.unlink(missing_ok=True)

    def _read(self) -> list[bytes]:
        with explaining_write_errors(self._path):
            return self._path.read_bytes().split(b"\n") if self._path.exists() else []

    def _check(self, lines: list[bytes]) -> None:
        """Refuse a journal that is not this work's. A heading that was cut short holds nothing to lose."""
        if self._force or not lines or lines[0] == self._heading:
            return
        if len(lines) == 1 and self._heading.startswith(lines[0]):
            return
        what, advice = "of other work", "repeat the command that began it"
        match lines[0].decode(errors="replace").split():
            case ["markone", "journal", "1", _]:
                what, advice = "of markone 1.0.0, which can differ from this version's", "finish them with 1.0.0"
            case ["markone", "journal", _, version, _] if version != __version__:
                what, advice = (
                    f"of markone {version}, which can differ from this version's",
                    f"finish them with {version}",
                )
        raise InputError(
            f"{self._path.parent} holds the unfinished results {what}; {advice}, choose another --out, "
            "or add --force to discard them"
        )

    def _seal(self, entry: bytes) -> bytes:
        return hashlib.sha256(self._work.encode() + entry).hexdigest()[:16].encode()


def fingerprint(setups: Iterable[Setup], *rest: object) -> str:
    """A digest of the version, of all that decides these setups' results, cards included, and of other plain data."""
    digest = hashlib.sha256(json.dumps([__version__, rest]).encode())
    for setup in setups:
        specs = [spec.document() for spec in (setup.base, *setup.inputs.specs.values())]
        decks = {key: deck.labels for key, deck in setup.inputs.decks.items()}
        facts = [setup.name, setup.scenario.model_dump(), specs, decks, setup.seed, setup.machines, setup.settings]
        digest.update(json.dumps(facts, sort_keys=True, default=str).encode())
        start = machine_archive(setup.inputs.start) if setup.inputs.start else None
        digest.update(json.dumps(start.data).encode() if start else b"")
        for array in (*setup.inputs.tables.values(), *(start.arrays.values() if start else ())):
            digest.update(array.tobytes())
        for deck in setup.inputs.decks.values():
            digest.update(deck.light.tobytes() + deck.answers.tobytes())
    return digest.hexdigest()


def _row(each: Measure) -> list[Any]:
    by_machine = None if each.by_machine is None else each.by_machine.tolist()
    return [each.value, each.meaning, each.interval, each.unit, by_machine, each.counts_machines]


def _measure(
    value: float, meaning: str, interval: list[float] | None, unit: Any, values: list[float] | None, counts: bool
) -> Measure:
    by_machine = None if values is None else np.array(values, float)
    return Measure(value, meaning, (interval[0], interval[1]) if interval else None, unit, by_machine, counts)
