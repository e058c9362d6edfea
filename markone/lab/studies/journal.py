"""A folder of results, and the journal by which unfinished work in it is taken up again."""

import hashlib
import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from markone.errors import InputError
from markone.files.writing import check_writable, write_atomically

JOURNAL_NAME = "unfinished.journal"
_WRITING = "writing"


class Journal:
    """Each finished job is one line, on the disk before the next is awaited.

    A line is sealed with a digest of itself and of the `work`, so one that is cut short, altered or from other work is
    passed over, and its job is run again.
    """

    def __init__(self, folder: Path, work: str, outputs: Collection[str], *, force: bool = False) -> None:
        """`work` is a digest of all that decides the results, and `outputs` names every file that they may go to.

        Refuses, unless forced, a folder that holds results or the journal of other work. Writes nothing yet.
        """
        self._path, self._work, self._outputs, self._force = folder / JOURNAL_NAME, work, outputs, force
        self._heading = f"markone journal 1 {work}".encode()
        self.entries: dict[str, Any] = {}
        check_writable(self._path, force=True)
        heading, *lines = self._path.read_bytes().split(b"\n") if self._path.exists() else [b""]
        self._begun = heading == self._heading
        if not self._begun and not force and (lines or not self._heading.startswith(heading)):
            raise InputError(
                f"{folder} holds the unfinished results of other work; repeat the command that began it, "
                "choose another --out, or add --force to discard them"
            )
        for line in lines:
            seal, _, entry = line.partition(b" ")
            if self._begun and seal == self._seal(entry):
                name, result = json.loads(entry)
                self.entries[name] = result
        self._check_outputs()

    def add(self, name: str, result: object) -> None:
        """`result` is plain data."""
        if not self._begun:
            write_atomically(self._path, self._heading)
            self._begun = True
        entry = json.dumps([name, result]).encode()
        try:
            with self._path.open("ab") as file:
                file.write(b"\n" + self._seal(entry) + b" " + entry)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(f"cannot write {self._path}: {error.strerror or error}") from error
        self.entries[name] = result

    def finish(self, files: Mapping[str, bytes | str]) -> list[Path]:
        """Write the results, remove any outputs that earlier work left beside them, and drop the journal."""
        self._check_outputs()
        self.add(_WRITING, True)
        folder = self._path.parent
        for name, content in files.items():
            write_atomically(folder / name, content)
        for name in set(self._outputs) - set(files):
            (folder / name).unlink(missing_ok=True)
        self._path.unlink(missing_ok=True)
        return [folder / name for name in files]

    def _check_outputs(self) -> None:
        """Once this work has begun to write its results, the files there are its own."""
        for name in self._outputs:
            check_writable(self._path.parent / name, force=self._force or _WRITING in self.entries)

    def _seal(self, entry: bytes) -> bytes:
        return hashlib.sha256(self._work.encode() + entry).hexdigest()[:16].encode()
