"""The status file and the log. A failure to write either never stops the exhibit."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from markone.errors import InputError
from markone.files.writing import write_file

STATUS_FILE = "status.json"
LOG_FILE = "kiosk.log"
LOG_BYTES = 1_000_000
"""Of each of the log's two files."""
_log = logging.getLogger(__name__)


def now() -> str:
    """The local time, as the status file gives it."""
    return datetime.now().astimezone().isoformat(timespec="seconds")


class Status(BaseModel):
    """The content of the status file."""

    state: Literal["starting", "running", "restarting", "stopped"] = "starting"
    started: str = Field(default_factory=now)
    updated: str | None = None
    last_touch: str | None = None
    restarts: int = 0
    """Since `started`."""
    last_restart: str | None = None
    last_restart_cause: str | None = None
    fault: str | None = None
    screen: str | None = None
    display: str | None = None
    sound: str | None = None
    pid: int | None = None
    """Of the exhibit process."""
    supervisor_pid: int = Field(default_factory=os.getpid)


class StatusFile:
    """Keeps `status`, which starts with the last touch of the previous run if its file can be read."""

    def __init__(self, folder: Path) -> None:
        self.status = Status()
        self._path = folder / STATUS_FILE
        self._tried: Status | None = None
        self._failing = False
        with suppress(OSError, ValueError):
            self.status.last_touch = Status.model_validate_json(self._path.read_bytes()).last_touch

    def save(self, *, unchanged_too: bool = False) -> None:
        """Write the file if the status has changed, or with `unchanged_too` in any case. A failure is only logged."""
        if self.status == self._tried and not unchanged_too:
            return
        self.status.updated = now()
        self._tried = self.status.model_copy()
        try:
            write_file(self._path, self.status.model_dump_json(indent=2) + "\n", force=True)
            self._failing = False
        except InputError as error:
            if not self._failing:
                _log.warning("%s; the exhibit goes on without it", error)
            self._failing = True


class _CappedLog(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """Drop the line, and reopen the file for the next."""
        with suppress(OSError):
            self.close()


@contextmanager
def logging_to(folder: Path) -> Iterator[None]:
    """Send markone's log to the folder, and its warnings to standard error too."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    file = _CappedLog(folder / LOG_FILE, "a", LOG_BYTES, 1, "utf-8", delay=True, errors="backslashreplace")
    file.setFormatter(logging.Formatter("%(asctime)s %(message).8000s"))
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    logger = logging.getLogger("markone")
    logger.setLevel(logging.INFO)
    for handler in (file, terminal):
        logger.addHandler(handler)
    try:
        yield
    finally:
        for handler in (file, terminal):
            logger.removeHandler(handler)
        with suppress(OSError):
            file.close()
