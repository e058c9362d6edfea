"""Writing one file so that nothing is lost: a kill or a full disk leaves the earlier file whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from markone.errors import InputError


def write_file(path: Path, content: bytes | str, *, force: bool = False) -> None:
    """Write a file in one step, making its folder if need be.

    Args:
        path: The file. A symbolic link is followed.
        content: Bytes, or text to write as UTF-8.
        force: Replace a file that exists. Without it none is replaced, even one that appears during the call.

    Raises:
        InputError: The file exists and `force` is not set, or it cannot be written.
    """
    with explaining_write_errors(path):
        check_replaceable(path, force=force)
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = draft_name(target.parent)
        file = draft.open("xb")
        try:
            with file:
                file.write(content.encode(errors="replace") if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if force:
                if target.is_file():
                    shutil.copymode(target, draft)
                draft.replace(target)
            else:
                _move_to_free_name(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def check_writable(path: Path, *, force: bool) -> None:
    """Raise now, before any long work, the `InputError` that `write_file` would raise. Changes nothing."""
    with explaining_write_errors(path):
        check_replaceable(path, force=force)
        check_folder_writable(path.resolve().parent)


def check_replaceable(path: Path, *, force: bool) -> None:
    """Raise `InputError` unless the name is free, or `force` is set and it is an ordinary file."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a file name")
    if path.exists() and not force:
        raise _exists(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file; give another name")


def check_folder_writable(folder: Path) -> None:
    """Raise `OSError` unless a file can be made in an absolute `folder`, or in the nearest one above that exists."""
    nearest = next((each for each in (folder, *folder.parents) if each.exists()), None)
    if nearest is None:
        raise FileNotFoundError(f"there is no drive {folder.anchor}")
    # Not `tempfile`: on Windows it takes "access denied" for a name in use, and tries other names for hours.
    probe = draft_name(nearest)
    probe.touch(exist_ok=False)
    probe.unlink()


def unused_name(path: Path) -> Path:
    """`path`, or the first of `name-2.ext`, `name-3.ext`, ... that does not exist."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


def draft_name(folder: Path) -> Path:
    """A new hidden name in `folder`, for something that is not yet complete."""
    return folder / f".markone-{secrets.token_hex(6)}.part"


@contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    """Turn an `OSError` in the block into an `InputError` that names `path` and the cause."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def _move_to_free_name(draft: Path, target: Path) -> None:
    try:
        try:
            os.link(draft, target)
        except OSError:
            # FAT and many network shares have no hard links. Claim the name, which only one process can do.
            target.touch(exist_ok=False)
            try:
                draft.replace(target)
            except OSError:
                target.unlink()
                raise
    except FileExistsError:
        raise _exists(target) from None


def _exists(path: Path) -> InputError:
    return InputError(f"{path} already exists; choose another name, or add --force to replace it")
