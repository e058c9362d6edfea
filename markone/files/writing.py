"""Writing that loses nothing: a kill or a full disk leaves the earlier file whole."""

import os
import secrets
import shutil
import tempfile
from pathlib import Path

from markone.errors import InputError


def check_writable(path: Path, *, force: bool) -> None:
    """Refuse now, before any long work, a file that cannot be written or that would be replaced without `force`."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder; give a file name")
        if path.exists() and not force:
            raise InputError(f"{path} already exists; choose another name, or add --force to replace it")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file; give another name")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _cannot_write(path, error) from error


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step, making its folder if need be. Text is written as UTF-8."""
    target = path.resolve()
    draft = target.with_name(f".markone-{secrets.token_hex(6)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("xb")
        try:
            with file:
                file.write(content.encode(errors="replace") if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from error


def unused_name(path: Path) -> Path:
    """`path`, or the first of `name-2.ext`, `name-3.ext`, ... that does not exist."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


def _cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot write {path}: {error.strerror or error}")
