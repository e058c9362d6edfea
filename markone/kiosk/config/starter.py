"""A curator's starting point: the commented exhibit file, and the language files to edit."""

from pathlib import Path

from markone.files.shipped import ASSETS
from markone.files.text import read_text
from markone.files.writing import check_writable, write_atomically
from markone.kiosk.config.exhibit import LANGUAGE_FOLDER
from markone.kiosk.config.languages import SHIPPED_FOLDER, SHIPPED_LANGUAGES

EXAMPLE = ASSETS / "exhibit.toml"


def write_starter(folder: Path, *, force: bool) -> list[Path]:
    """The files written, the exhibit file first. If any would be replaced without `force`, none is written."""
    sources = {folder / EXAMPLE.name: EXAMPLE}
    for code in SHIPPED_LANGUAGES:
        sources[folder / LANGUAGE_FOLDER / f"{code}.toml"] = SHIPPED_FOLDER / f"{code}.toml"
    for target in sources:
        check_writable(target, force=force)
    for target, source in sources.items():
        write_atomically(target, read_text(source))
    return list(sources)
