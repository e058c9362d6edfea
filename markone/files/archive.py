"""The `.markone` file: a zip of one JSON document and raw arrays, under a checksum. Opening one runs nothing."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markone.errors import InputError
from markone.files.writing import write_file

FORMAT_VERSIONS = {"machine": 2, "record": 2}
"""The version that each kind is written in. Its reader upgrades every earlier one."""
RECORD_NAME = "record.markone"
"""What a record is called in a folder of results."""
MAX_UNPACKED_BYTES = 500_000_000
_MAX_DOCUMENT_BYTES = 30_000_000
_DOCUMENT, _CHECKSUM = "markone.json", "sha256"
_UNZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_SHAPE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


@dataclass(frozen=True)
class Archive:
    """What a stored file holds. `kind` is "machine" or "record"."""

    kind: str
    data: dict[str, Any]
    arrays: Mapping[str, NDArray[Any]]
    version: int | None = None
    """The format version that `data` and `arrays` follow; None for today's."""

    def upgraded(self, steps: Mapping[int, Callable[["Archive"], "Archive"]]) -> "Archive":
        """The same content in today's format. `steps[n]` turns version n into version n + 1."""
        archive, latest = self, FORMAT_VERSIONS[self.kind]
        for version in range(self.version or latest, latest):
            archive = steps[version](archive)
        return replace(archive, version=latest)


def write_archive(path: Path, archive: Archive, *, force: bool = True) -> None:
    """Write as `write_file` does. The same content gives the same members."""
    arrays = {name: np.asarray(array, array.dtype.newbyteorder("<")) for name, array in archive.arrays.items()}
    layout = {name: {"dtype": array.dtype.str, "shape": array.shape} for name, array in arrays.items()}
    version = archive.version or FORMAT_VERSIONS[archive.kind]
    document = {"format_version": version, "kind": archive.kind, "data": archive.data, "arrays": layout}
    members = {_DOCUMENT: json.dumps(document, indent=1).encode()}
    members |= {f"arrays/{name}": array.tobytes() for name, array in arrays.items()}
    members[_CHECKSUM] = _digest(members)
    _check_size(path, {name: len(content) for name, content in members.items()})
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as file:
        for name, content in members.items():
            file.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    write_file(path, packed.getvalue(), force=force)


def read_archive(path: Path, kind: str | None = None) -> Archive:
    """A stored file's content, refused by name if it is cut short, altered, too large, newer or not of `kind`."""
    try:
        handle = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    with handle, refusing_damage(path, *_UNZIP_ERRORS), zipfile.ZipFile(handle) as file:
        _check_size(path, {member.filename: member.file_size for member in file.infolist()})
        document = json.loads(_unpack(file, _DOCUMENT))
        version = document["format_version"]
        if version > (latest := FORMAT_VERSIONS.get(document.get("kind"), max(FORMAT_VERSIONS.values()))):
            raise InputError(
                f"{path} has format version {version}, from a newer markone; "
                f"this one reads up to version {latest}, so upgrade to open it"
            )
        members = {name: _unpack(file, name) for name in file.namelist()}
        if members.pop(_CHECKSUM) != _digest(members):
            raise InputError(f"{path} has been altered since it was saved: its checksum does not match")
        if kind not in (None, document["kind"]):
            raise InputError(f"{path} holds a {document['kind']}, and a {kind} is needed here")
        arrays = {
            name: np.frombuffer(members[f"arrays/{name}"], layout["dtype"]).reshape(layout["shape"])
            for name, layout in document["arrays"].items()
        }
        return Archive(document["kind"], document["data"], arrays, version)


@contextmanager
def refusing_damage(path: Path, *also: type[Exception]) -> Iterator[None]:
    """Around code that takes a stored file apart: content of the wrong shape becomes a refusal that names the file."""
    errors: tuple[type[Exception], ...] = (*_SHAPE_ERRORS, *also)
    try:
        yield
    except InputError as error:
        if str(path) in str(error):
            raise
        raise InputError(f"{path}: {error}") from error
    except errors as error:
        raise InputError(f"{path} is cut short, damaged or not a markone file ({str(error)[:200]})") from error


def _unpack(file: zipfile.ZipFile, name: str) -> bytes:
    """No more than the member's stated size, whatever its stream would unpack to."""
    member = file.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("unknown compression")
    with file.open(member) as stream:
        return stream.read(member.file_size)


def _check_size(path: Path, sizes: Mapping[str, int]) -> None:
    if sum(sizes.values()) > MAX_UNPACKED_BYTES or sizes.get(_DOCUMENT, 0) > _MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB "
            f"({_MAX_DOCUMENT_BYTES // 10**6} MB of it text)"
        )


def _digest(members: Mapping[str, bytes]) -> bytes:
    digest = hashlib.sha256()
    for name in sorted(members):
        digest.update(f"{name} {len(members[name])}\n".encode())
        digest.update(members[name])
    return digest.hexdigest().encode()
