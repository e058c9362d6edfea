"""A folder of results, written all or nothing.

New files are staged in a hidden draft inside the folder. To publish, the draft is renamed to `.markone-publishing`,
which only one process can do at a time. The earlier files are moved into it, the new ones are moved out, and it is
renamed back. So the folder never holds files of two runs, and as long as that name exists the moves can be undone:
at once after an error, or by the next writer after a kill.

A hidden manifest, `.markone-KIND.json`, lists the SHA-256 of each file written. It is the only ground on which a
file is removed.
"""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from markone.errors import InputError
from markone.files.writing import (
    check_folder_writable,
    check_replaceable,
    draft_name,
    explaining_write_errors,
    write_file,
)
from markone.signals import exiting_on_termination

_PUBLISHING = ".markone-publishing"
_NEW, _OLD, _PLAN = "new", "old", "plan.json"
_ABANDONED_SECONDS = 5.0
"""A writer that has moved no file for this long is taken to be dead."""


class OutputFolder:
    """The one way to write a folder of results. Make it before the long work, and publish after.

        output = OutputFolder(folder, "trace", ["trace.csv", "trace.vcd"], force=force)
        ...
        output.write({"trace.csv": table, "trace.vcd": dump})

    With `force`, publishing replaces the files that it writes, and removes those that an earlier output of the same
    kind wrote and nobody has changed since. Every other file is left alone. Without `force` it replaces and removes
    nothing.

    Args:
        path: The folder. It need not exist, and is not made until something is written.
        kind: A word for what is written, such as the command's name. Different kinds can share a folder.
        names: The files known to be coming, to refuse early. They are relative to the folder, with `/` after a
            subfolder; `*` stands for any text. What is published may be more or fewer.
        force: Whether earlier files may be replaced.

    Raises:
        InputError: The folder cannot be written, or holds files that would be replaced without `force`.
    """

    def __init__(self, path: Path, kind: str, names: Iterable[str] = (), *, force: bool = False) -> None:
        self.path, self.force = path, force
        self._manifest = f".markone-{kind}.json"
        with explaining_write_errors(path):
            if path.exists() and not path.is_dir():
                raise InputError(f"{path} is a file, and the results need a folder; choose another name")
            check_folder_writable(path.resolve())
            self._await_other_writer()
            for name in names:
                for file in sorted(path.glob(name)) if "*" in name else [path / name]:
                    self._check(file)
            for name in self.earlier_files():
                self._check(path / name)

    def earlier_files(self) -> list[str]:
        """The names of the files that an earlier output of this kind wrote, and that are unchanged since."""
        listed = _read_manifest(self.path / self._manifest)
        return [name for name, digest in listed.items() if _has_digest(self.path / name, digest)]

    def write(self, files: Mapping[str, bytes | str]) -> list[Path]:
        """Publish `files`, which gives the bytes or text of each by name, and return their paths.

        Raises:
            InputError: As `staging` does. The folder is then as it was.
        """
        with self.staging() as draft:
            for name, content in files.items():
                if not _stays_inside(name):
                    raise InputError(f"{name!r} cannot be the name of a file in {self.path}")
                write_file(draft / name, content)
        return [self.path / name for name in files]

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """Give an empty folder to fill, and publish all that it holds when the block ends without an error.

        This is for writers that take a path, and for more files than memory holds.

        Raises:
            InputError: A file cannot be written, or has appeared since the early check and `force` is not set. The
                folder is then as it was, as it is after Ctrl-C or SIGTERM.
        """
        draft = draft_name(self.path)
        missing = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        with exiting_on_termination(), explaining_write_errors(self.path):
            try:
                (draft / _NEW).mkdir(parents=True)
                yield draft / _NEW
                self._publish(draft)
            except InputError as error:
                message = str(error).replace(str(draft / _NEW), str(self.path)).replace(str(draft), str(self.path))
                raise InputError(message) from error
            finally:
                shutil.rmtree(draft, ignore_errors=True)
                _remove_if_empty(missing)

    def _check(self, file: Path) -> None:
        check_replaceable(file, force=self.force)
        if blocking := next((folder for folder in file.parents if folder.is_file()), None):
            raise InputError(f"{blocking} is a file, and the results need a folder of that name")

    def _publish(self, draft: Path) -> None:
        digests = {name: _digest(draft / _NEW / name) for name in _names_in(draft / _NEW)}
        manifest = draft / _NEW / self._manifest
        write_file(manifest, json.dumps(digests, indent=1))
        write_file(draft / _PLAN, json.dumps(digests | {self._manifest: _digest(manifest)}))
        publishing = self.path / _PUBLISHING
        try:
            self._take_turn(draft)
            replaced = list(dict.fromkeys([*digests, *self.earlier_files()]))
            for name in replaced:
                self._check(self.path / name)
            for name in (*replaced, self._manifest):
                if os.path.lexists(self.path / name):
                    if name in digests and (self.path / name).is_file():
                        shutil.copymode(self.path / name, publishing / _NEW / name)
                    self._move(self.path / name, publishing / _OLD / name)
            for name in (*digests, self._manifest):
                self._move(publishing / _NEW / name, self.path / name)
        except BaseException:
            if not draft.exists():
                self._undo()
            raise
        publishing.rename(draft)
        self._remove_emptied_subfolders(replaced)

    def _take_turn(self, draft: Path) -> None:
        """Rename the draft to the name that only one writer can hold."""
        for last_try in [False] * 20 + [True]:
            self._await_other_writer()
            os.utime(draft)
            try:
                draft.rename(self.path / _PUBLISHING)
            except OSError:
                if last_try:
                    raise
                time.sleep(0.05)
            else:
                return

    def _await_other_writer(self) -> None:
        """Wait while another process publishes here, and undo its moves if it was killed."""
        with suppress(FileNotFoundError):
            while abs(time.time() - (self.path / _PUBLISHING).stat().st_mtime) < _ABANDONED_SECONDS:
                time.sleep(0.05)
            self._undo()

    def _undo(self) -> None:
        """Put the earlier files back. This can itself be cut short and run again."""
        publishing = self.path / _PUBLISHING
        plan = _read_manifest(publishing / _PLAN)
        for name, digest in plan.items():
            if not (publishing / _NEW / name).exists() and _has_digest(self.path / name, digest):
                self._move(self.path / name, publishing / _NEW / name)
        for name in _names_in(publishing / _OLD):
            if not os.path.lexists(self.path / name):
                self._move(publishing / _OLD / name, self.path / name)
        shutil.rmtree(publishing.rename(draft_name(self.path)), ignore_errors=True)
        self._remove_emptied_subfolders(plan)

    def _move(self, source: Path, target: Path) -> None:
        os.utime(self.path / _PUBLISHING)  # Shows a waiting writer that this one is alive.
        target.parent.mkdir(parents=True, exist_ok=True)
        source.replace(target)

    def _remove_emptied_subfolders(self, names: Iterable[str]) -> None:
        subfolders = {self.path / folder for name in names for folder in Path(name).parents[:-1]}
        _remove_if_empty(sorted(subfolders, reverse=True))


def check_whole(folder: Path) -> None:
    """For readers of a folder: raise `InputError` if a writer is publishing there, or was killed while it did."""
    if (folder / _PUBLISHING).exists():
        raise InputError(
            f"{folder} is incomplete: the command that writes it is still running or was killed; run that command again"
        )


def _read_manifest(path: Path) -> dict[str, str]:
    """Digests by name. A missing or damaged manifest proves nothing, and so is empty."""
    try:
        return {name: digest for name, digest in json.loads(path.read_bytes()).items() if _stays_inside(name)}
    except (OSError, ValueError, AttributeError):
        return {}


def _stays_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def _names_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_symlink() or path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _has_digest(path: Path, digest: str) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path) == digest


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
