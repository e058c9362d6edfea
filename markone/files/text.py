"""Text files that people type."""

from pathlib import Path

from markone.errors import InputError

MAX_TEXT_BYTES = 50_000_000


def read_text(path: Path) -> str:
    """The UTF-8 text of a file, without a byte-order mark and with plain line ends."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_TEXT_BYTES // 10**6} MB for a text file")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it again with the encoding UTF-8") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
