"""A curator's starting point: the commented exhibit file, and the language files to edit."""

from pathlib import Path

from markone.files.output import OutputFolder
from markone.files.shipped import ASSETS
from markone.kiosk.config.exhibit import LANGUAGE_FOLDER
from markone.kiosk.config.languages import SHIPPED_FOLDER, SHIPPED_LANGUAGES

EXAMPLE = ASSETS / "exhibit.toml"


def write_starter(folder: Path, *, force: bool) -> list[Path]:
    """The files written, the exhibit file first. If any would be replaced without `force`, none is written."""
    sources = {EXAMPLE.name: EXAMPLE}
    for code in SHIPPED_LANGUAGES:
        sources[f"{LANGUAGE_FOLDER}/{code}.toml"] = SHIPPED_FOLDER / f"{code}.toml"
    output = OutputFolder(folder, "exhibit", sources, force=force)
    return output.write({name: source.read_bytes() for name, source in sources.items()})
