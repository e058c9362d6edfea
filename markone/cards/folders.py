"""Folders of image files: one subfolder a label."""

import hashlib
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import get_args

import numpy as np

from markone.cards.camera import expose
from markone.cards.deck import MAX_CARDS, Deck, Framing, Light
from markone.cards.images import is_image, load_card, read_picture
from markone.errors import InputError

_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}
_UNREAD_PICTURES = {".pdf", ".svg", ".eps", ".psd", ".xcf", ".tga", ".ico", ".pcx", ".dib", ".qoi", ".jxl"}
_UNREAD_PICTURES |= {".dng", ".cr2", ".cr3", ".nef", ".arw"}  # Camera raw.
_UNREAD_NOTE = "this kind of file is not read, so save it as PNG or JPEG"
_TWIN_NOTE = "the same picture is under two labels, so one copy must be answered wrongly; remove the misplaced one"
_LAYOUT = "make one subfolder for each label, and put that label's images in it"


@dataclass(frozen=True, eq=False)
class Folder:
    """The cards of a folder, exposed under both framings. Their pictures are not kept."""

    labels: tuple[str, ...]
    files: tuple[Path, ...] = field(repr=False)
    """The file of each card, in the order of the decks."""
    notes: tuple[str, ...]
    """What the owner should be told, each a sentence that names its files."""
    decks: Mapping[Framing, Deck] = field(repr=False)

    def deck(self, framing: Framing) -> Deck:
        return self.decks[framing]


def find_images(paths: Iterable[str | Path]) -> list[Path]:
    """Each named file, and the images at any depth in each named folder, in the same order on every system."""
    found: list[Path] = []
    for path in map(Path, paths):
        if not os.path.lexists(path):
            raise InputError(f"{path} does not exist")
        images = _within_limit(filter(is_image, _files(path)), path, len(found)) if path.is_dir() else [path]
        if not images:
            raise InputError(f"{path} holds no images")
        found += images
    return found


def read_folder(folder: str | Path, side: int = 20, progress: Callable[[int, int], None] | None = None) -> Folder:
    """Reads each image once, calling `progress(done, total)` after it. Blank cards are left out, with a note."""
    shelves, notes = _survey(Path(folder))
    labels = tuple(shelves)
    total = sum(map(len, shelves.values()))
    light: dict[Framing, Light] = {framing: np.zeros((total, side, side), np.uint8) for framing in get_args(Framing)}
    files: list[Path] = []
    answers: list[int] = []
    first_seen: dict[bytes, int] = {}
    noted: dict[str, list[Path | str]] = {}
    shelved = ((answer, file) for answer, label in enumerate(labels) for file in shelves[label])
    for done, (answer, file) in enumerate(shelved, start=1):
        card = load_card(file)
        for note in card.notes:
            noted.setdefault(note + ("; it was left out" if card.blank else ""), []).append(file)
        if not card.blank:
            for framing, stack in light.items():
                stack[len(files)] = expose(card, framing, side)
            digest = hashlib.sha256(repr(card.picture.shape).encode() + card.picture.tobytes()).digest()
            twin = first_seen.setdefault(digest, len(files))
            files.append(file)
            answers.append(answer)
            if answers[twin] != answer:
                noted.setdefault(_TWIN_NOTE, []).append(f"{files[twin]} = {file}")
        if progress:
            progress(done, total)
    for answer, label in enumerate(labels):
        if answer not in answers:
            raise InputError(f"every image of the label {label!r} is blank: {_some(shelves[label])}")
    notes += [f"{_some(paths)}: {note}" for note, paths in noted.items()]
    decks = {
        framing: Deck(labels, stack[: len(files)], np.array(answers, np.int64), lambda at: read_picture(files[at])[0])
        for framing, stack in light.items()
    }
    return Folder(labels, tuple(files), tuple(notes), decks)


def _survey(folder: Path) -> tuple[dict[str, list[Path]], list[str]]:
    """The images of each label, and notes on what was passed over. Opens no image."""
    entries = list(_entries(folder))
    shelves: dict[str, list[Path]] = {}
    unread: list[Path] = []
    for shelf in (Path(entry) for entry in entries if entry.is_dir()):
        before = sum(map(len, shelves.values()))
        pictures = (file for file in _files(shelf) if is_image(file) or file.suffix.lower() in _UNREAD_PICTURES)
        files = _within_limit(pictures, folder, before)
        unread += [file for file in files if file.suffix.lower() in _UNREAD_PICTURES]
        images = [file for file in files if file.suffix.lower() not in _UNREAD_PICTURES]
        if not images:
            advice = f"{_some(files)}: {_UNREAD_NOTE}" if files else "add some, or remove the folder"
            raise InputError(f"the label folder {shelf} holds no images; {advice}")
        shelves.setdefault(_name(shelf.name), []).extend(images)
    loose = [Path(entry) for entry in entries if not entry.is_dir() and is_image(Path(entry))]
    if not shelves:
        raise InputError(f"{folder} holds {'images but no label folders' if loose else 'no images'}; {_LAYOUT}")
    if len(shelves) == 1:
        (label,) = shelves
        raise InputError(f"{folder} has only one label, {label!r}, and the machine needs two to tell apart; {_LAYOUT}")
    left_out = ((loose, "not in a label folder"), (unread, _UNREAD_NOTE))
    return shelves, [f"left out {_some(paths)}: {why}" for paths, why in left_out if paths]


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    """What a folder holds, in order of name, without what is hidden or belongs to the system."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: _name(entry.name))
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from error
    return (entry for entry in entries if not entry.name.startswith(".") and entry.name not in _SYSTEM_FOLDERS)


def _files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The files at any depth. A link to a folder is followed, unless it leads back to a folder that holds it."""
    above = (*above, folder.resolve())
    for entry in _entries(folder):
        path = folder / entry.name
        if not entry.is_dir():
            yield path
        elif not any(holder.is_relative_to(path.resolve()) for holder in above):
            yield from _files(path, above)


def _within_limit(files: Iterable[Path], source: Path, already: int) -> list[Path]:
    taken = list(islice(files, max(0, MAX_CARDS - already) + 1))
    if already + len(taken) > MAX_CARDS:
        raise InputError(f"{source} brings more than the limit of {MAX_CARDS:,} images")
    return taken


def _name(name: str) -> str:
    """A file's name as valid text, the same whether or not the system stores accents apart from their letters."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def _some(paths: Sequence[Path | str]) -> str:
    shown = ", ".join(map(str, paths[:5]))
    return shown if len(paths) <= 5 else f"{shown} and {len(paths) - 5} more"
