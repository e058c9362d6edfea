"""Text files that people type, and their fonts."""

import logging
import zipfile
from pathlib import Path

from markone.errors import InputError

MAX_TEXT_BYTES = 50_000_000


def read_text(path: Path) -> str:
    """The UTF-8 text of a file, without a byte-order mark and with plain line ends.

    Raises:
        InputError: The file cannot be read, is too large or is not text. A stored machine or record is named as such.
    """
    try:
        if path.is_file() and zipfile.is_zipfile(path):
            raise InputError(f"{path} {_describe_zip(path)}")
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_TEXT_BYTES // 10**6} MB for a text file")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it again with the encoding UTF-8") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error


def font_characters(path: Path) -> frozenset[int]:
    """The code points that a font file holds; of a collection, those of its first font.

    Raises:
        InputError: The file cannot be read, or is not a font.
    """
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    try:
        with path.open("rb") as file, TTFont(file, lazy=True, fontNumber=0) as font:
            return frozenset(font.getBestCmap() or ())
    except OSError as error:
        raise InputError(f"cannot read the font {path}: {error.strerror or error}") from error
    except Exception as error:  # fontTools has no one kind of error for a damaged file
        raise InputError(f"{path} is not a TrueType or OpenType font that can be read") from error


def _describe_zip(path: Path) -> str:
    from markone.files.archive import read_archive  # It loads numpy, which reading text does not need.

    try:
        kind = read_archive(path).kind
    except InputError:
        if path.suffix == ".markone":
            raise
        return "is a workbook or a zip file, and not text; save the table as CSV, or unpack the file"
    use = "`markone replay` opens it" if kind == "record" else "give it where a command takes a machine"
    return f"is a stored {kind}, and not a spec, scenario or table; {use}"
