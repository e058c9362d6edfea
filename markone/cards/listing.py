"""Which image files a folder holds, under which label, and whether for training or testing. Decodes no image."""

import os
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from markone.cards.deck import MAX_CARDS
from markone.cards.images import is_image
from markone.errors import InputError
from markone.files.output import check_whole
from markone.wording import summarise

Subset = Literal["train", "validation", "test"]

_SUBSET_WORDS: dict[str, Subset] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validate", "validation", "dev"], "validation"),
    **dict.fromkeys(["test", "tests", "testing", "eval", "evaluation"], "test"),
}
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}
_ARCHIVES = {".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".7z", ".rar"}
_UNREAD_PICTURES = {".pdf", ".svg", ".eps", ".psd", ".xcf", ".tga", ".ico", ".pcx", ".dib", ".qoi", ".jxl"}
_UNREAD_PICTURES |= {".dng", ".cr2", ".cr3", ".nef", ".arw"}  # Camera raw.
_UNREAD_NOTE = "this kind of file is not read, so save it as PNG or JPEG"
_ARCHIVE_NOTE = "an archive is not read, so unpack it"
_LAYOUT = "make one subfolder for each label, and put that label's images in it"


@dataclass(frozen=True)
class Listing:
    """The images of a folder that has one subfolder for each label."""

    subsets: dict[Subset, dict[str, list[Path]]]
    """The images of each label in each subset. There is always "train", and it comes first."""
    notes: list[str]
    """What was left out, and why."""


def find_images(paths: Iterable[str | Path]) -> list[Path]:
    """Each named file, and the images at any depth in each named folder, in the same order on every system.

    Raises:
        InputError: A path is missing or an archive, a folder holds no images, or there are more than `MAX_CARDS`.
    """
    found: list[Path] = []
    for path in map(Path, paths):
        if not os.path.lexists(path):
            raise InputError(f"{path} does not exist")
        refuse_archive(path)
        images = _within_limit(filter(is_image, _files(path)), path, len(found)) if path.is_dir() else [path]
        if not images:
            raise InputError(f"{path} holds no images")
        found += images
    return found


def refuse_archive(path: Path) -> None:
    """Raise InputError if `path` is a zip file or the like, where a folder or an image is wanted."""
    if path.suffix.lower() in _ARCHIVES and path.is_file() and not is_image(path):
        raise InputError(f"{path} is an archive; unpack it, and name the folder that it holds")


def list_folder(folder: Path) -> Listing:
    """Sort a folder's images by subset and label.

    Raises:
        InputError: The folder is not laid out for training, or holds more than `MAX_CARDS` images.
    """
    refuse_archive(folder)
    if folder.is_file():
        raise InputError(f"{folder} is a file, and a folder is needed; {_LAYOUT}")
    subsets: dict[Subset, dict[str, list[Path]]] = {"train": {}}
    label_folders, count = list(_label_folders(folder)), 0
    left_out: dict[str, list[Path]] = {}
    for subset, label, path in label_folders:
        files = _within_limit((file for file in _files(path) if _why_unread(file) or is_image(file)), folder, count)
        images = [file for file in files if not _why_unread(file)]
        for file in files:
            if reason := _why_unread(file):
                left_out.setdefault(reason, []).append(file)
        if images:
            subsets.setdefault(subset, {}).setdefault(label, []).extend(images)
            count += len(images)
        elif subset == "train":
            advice = f"{summarise(files)}: {_why_unread(files[0])}" if files else "add some, or remove the folder"
            raise InputError(f"the label folder {path} holds no images; {advice}")

    if loose := list(filter(is_image, _files(folder, skipped={path for _, _, path in label_folders}))):
        left_out = {"not in a label folder": loose, **left_out}
    labels = subsets["train"]
    if not labels:
        if archives := [file for file in _files(folder) if _why_unread(file) == _ARCHIVE_NOTE]:
            raise InputError(f"{folder} has no label folders; {summarise(archives)}: {_ARCHIVE_NOTE}")
        raise InputError(f"{folder} holds {'images but no label folders' if loose else 'no images'}; {_LAYOUT}")
    if len(labels) == 1:
        (label,) = labels
        raise InputError(f"{folder} has only one label, {label!r}, and the machine needs two to tell apart; {_LAYOUT}")
    for subset, label, path in label_folders:
        if label not in labels and label in subsets.get(subset, ()):
            raise InputError(f"{path} has the label {label!r}, which the training cards lack: {summarise([*labels])}")
    return Listing(subsets, [f"left out {summarise(paths)}: {why}" for why, paths in left_out.items()])


def sort_images(folder: Path) -> dict[Subset, dict[str, list[Path]]]:
    """All that `find_images` finds in any folder, by subset and label. An image with no label is under ""."""
    places = {path: (subset, label) for subset, label, path in _label_folders(folder)}
    subsets: dict[Subset, dict[str, list[Path]]] = {"train": {}}
    for file in find_images([folder]):
        place = next((places[parent] for parent in file.parents if parent in places), None)
        subset, label = place or ("train", "")
        subsets.setdefault(subset, {}).setdefault(label, []).append(file)
    return subsets


def _label_folders(folder: Path) -> Iterator[tuple[Subset, str, Path]]:
    """Each folder of one label's images. They lie as X/, as train/X/ and test/X/, or as X/train/ and X/test/."""
    inner = {path: _subfolders(path) for path in _subfolders(folder)}
    named = {path: subset for path in inner if (subset := _subset(path))}
    training = [path for path in named if named[path] == "train"]
    # A train may also be a label, beside car and bus.
    if training and (len(named) == len(inner) or (inner[training[0]] and len(set(named.values())) > 1)):
        yield from ((subset, _name(each.name), each) for path, subset in named.items() for each in inner[path])
        return
    labels = {_name(path.name) for path in inner if path not in named}
    for path, subfolders in inner.items():
        if path in named and any(_name(each.name) in labels for each in subfolders):
            yield from ((named[path], _name(each.name), each) for each in subfolders)
            continue
        subsets = {each: subset for each in subfolders if (subset := _subset(each))}
        if "train" in subsets.values() and len(set(subsets.values())) > 1:
            yield from ((subset, _name(path.name), each) for each, subset in subsets.items())
        else:
            yield "train", _name(path.name), path


def _subset(folder: Path) -> Subset | None:
    """What a folder such as Train, test_set or "validation data" is for."""
    words = re.findall(r"[a-z]+", re.sub(r"(set|data|images)\b", " ", folder.name.lower()))
    subsets = {_SUBSET_WORDS[word] for word in words if word in _SUBSET_WORDS}
    return subsets.pop() if len(subsets) == 1 else None


def _why_unread(file: Path) -> str | None:
    if file.suffix.lower() in _UNREAD_PICTURES:
        return _UNREAD_NOTE
    return _ARCHIVE_NOTE if file.suffix.lower() in _ARCHIVES else None


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, in order of name, without what is hidden or belongs to the system."""
    try:
        check_whole(folder)
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: _name(entry.name))
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from error
    return [entry for entry in entries if not entry.name.startswith(".") and entry.name not in _SYSTEM_FOLDERS]


def _subfolders(folder: Path) -> list[Path]:
    return [folder / entry.name for entry in _entries(folder) if entry.is_dir()]


def _files(folder: Path, above: tuple[Path, ...] = (), skipped: Container[Path] = ()) -> Iterator[Path]:
    """The files at any depth. A link to a folder is followed, unless it leads back to a folder that holds it."""
    above = (*above, folder.resolve())
    for entry in _entries(folder):
        path = folder / entry.name
        if not entry.is_dir():
            yield path
        elif path not in skipped and not any(holder.is_relative_to(path.resolve()) for holder in above):
            yield from _files(path, above, skipped)


def _within_limit(files: Iterable[Path], source: Path, already: int) -> list[Path]:
    taken = list(islice(files, max(0, MAX_CARDS - already) + 1))
    if already + len(taken) > MAX_CARDS:
        raise InputError(f"{source} brings more than the limit of {MAX_CARDS:,} images")
    return taken


def _name(name: str) -> str:
    """A file's name as valid text, the same whether or not the system stores accents apart from their letters."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))
