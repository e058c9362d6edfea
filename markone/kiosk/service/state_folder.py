"""Which folder holds an exhibit's status, log and counts, when its file names none.

Each exhibit file has one under the user's state folder, named after the exhibit's folder and file. Its `owner.json`
says whose it is. A hidden file in the exhibit's folder holds a random id, by which the exhibit is known again after a
move. A state folder without an owner, as release 1.0.0 made them, goes to the first exhibit of its name. Counts are
never copied or moved, so they cannot be doubled.
"""

import json
import os
import secrets
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from platformdirs import user_state_path

from markone.errors import InputError
from markone.files.writing import write_file
from markone.kiosk.config.settings import read_settings
from markone.kiosk.service.counts import COUNTS_FILE

ID_FILE = ".markone-exhibit-id"
_OWNER_FILE = "owner.json"
_SHIPPED = "shipped"


@dataclass
class _Owner:
    """An exhibit file, as it was last seen."""

    folder: str
    file: str
    id: str | None
    """None if the folder was read-only."""
    inode: int
    """Of the folder. It outlasts a move within one disk."""
    inherited: bool = False
    """Whether the state folder held counts before it had an owner."""

    @property
    def is_gone(self) -> bool:
        """Whether the exhibit's folder is no longer where it was."""
        with suppress(OSError):
            return not self.is_in_place_of(_identify(Path(self.folder) / self.file))
        return True

    def is_in_place_of(self, other: "_Owner") -> bool:
        return self.folder == other.folder and (self.id in (None, other.id) or self.inode == other.inode)

    def has_moved_to(self, other: "_Owner") -> bool:
        return (self.id == other.id if self.id else self.inode == other.inode) and self.is_gone


def claim_state_folder(path: Path | None) -> Path:
    """The state folder of the exhibit file at `path`, or of the shipped exhibit.

    The choice is stored where the disks allow it, and is the same each time where they do not.

    Raises:
        InputError: The exhibit file cannot be read.
    """
    if path is None:
        return _root() / _SHIPPED
    if (named := read_settings(path).state_folder) is not None:
        return path.parent / named
    exhibit, owners = _identify(path), _owners()
    namesakes = {folder: owner for folder, owner in owners.items() if owner.file == exhibit.file}
    in_place = [folder for folder, owner in namesakes.items() if owner.is_in_place_of(exhibit)]
    moved = [folder for folder, owner in namesakes.items() if owner.has_moved_to(exhibit)]
    if found := in_place or moved:
        # A folder that was copied from a read-only one shares its id; the inode then tells the two apart.
        folder = max(found, key=lambda each: (owners[each].id == exhibit.id, owners[each].inode == exhibit.inode))
        exhibit.inherited = owners[folder].inherited
    else:
        folder = _unowned_folder(path, owners)
        exhibit.inherited = os.path.exists(folder / COUNTS_FILE)  # noqa: PTH110  (Path.exists raises without access)
    is_copy = any(
        owner.id == exhibit.id and owner.folder != exhibit.folder and not owner.is_gone for owner in owners.values()
    )
    if exhibit.id is None or is_copy:
        with suppress(InputError):
            write_file(path.parent / ID_FILE, new_id := secrets.token_hex(16), force=True)
            exhibit.id = new_id
    if owners.get(folder) != exhibit:
        with suppress(InputError):
            write_file(folder / _OWNER_FILE, json.dumps(asdict(exhibit), indent=2), force=True)
    return folder


def other_counts(path: Path | None, own_folder: Path) -> list[str]:
    """A sentence on each other state folder whose counts may be meant for the exhibit at `path`."""
    owners, sentences = _owners(), []
    for folder in sorted(file.parent for file in _root().glob(f"*/{COUNTS_FILE}")):
        owner = owners.get(folder)
        if folder == own_folder or folder.name == _SHIPPED:
            continue
        if owner is None:
            sentences.append(f"{folder} holds counts that no exhibit has claimed")
        elif owner.is_gone:
            sentences.append(f"{folder} holds the counts of {Path(owner.folder) / owner.file}, which has since gone")
        elif path and owner.inherited and folder.name == _plain_name(path):
            sentences.append(f"{folder} holds earlier counts under the same name, which went to {owner.folder}")
    return sentences


def _root() -> Path:
    return user_state_path("markone", appauthor=False) / "kiosk"


def _plain_name(path: Path) -> str:
    return f"{path.parent.resolve().name}-{path.stem}"


def _identify(path: Path) -> _Owner:
    """Raises OSError if the file's folder is missing."""
    folder, given_id = path.parent.resolve(), None
    with suppress(OSError):
        given_id = (folder / ID_FILE).read_text("ascii", "replace").strip() or None
    return _Owner(folder=str(folder), file=os.path.normcase(path.name), id=given_id, inode=folder.stat().st_ino)


def _owners() -> dict[Path, _Owner]:
    owners = {}
    for file in sorted(_root().glob(f"*/{_OWNER_FILE}")):
        with suppress(OSError, ValueError, TypeError):
            owners[file.parent] = _Owner(**json.loads(file.read_bytes()))
    return owners


def _unowned_folder(path: Path, owners: dict[Path, _Owner]) -> Path:
    """The plain name if it is free, or else that with a number which no exhibit file's name is likely to end in."""
    taken = {folder.name.casefold() for folder in owners}
    name = plain = _plain_name(path)
    while name.casefold() in taken:
        name = f"{plain}-{zlib.crc32(os.fsencode(path.resolve() / name)):08x}"
    return _root() / name
