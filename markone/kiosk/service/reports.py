"""How the exhibit's processes report to the one that started them: JSON lines on a pipe, which no full disk stops."""

import json
import logging
import os
import subprocess
import sys
from typing import Any, Literal

ReportKind = Literal["starting", "beat", "count", "log", "fault", "refused", "exit", "device"]
"""starting: alive, but not yet on screen. beat: a frame was finished. count: a name, and an amount to add to it.
log: a line for the log. fault: something that the staff should fix. refused: the setup cannot run.
exit: closed on purpose. device: the mixer's audio driver, or None."""

_MARK = "\x1e"


def module_command(module: str, *arguments: str) -> list[str]:
    """The command that runs a module of this package. -P keeps a stray file in the curator's folder from being run."""
    return [sys.executable, "-P", "-m", f"{__package__}.{module}", *arguments]


def start_reporter(command: list[str], stdin: int = subprocess.DEVNULL) -> subprocess.Popen[str]:
    """Start a process whose reports and other output all come as lines of its `stdout`. Raises OSError."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(
        command, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment, errors="replace"
    )


def report(kind: ReportKind, content: object = None) -> None:
    """Raises OSError once the process that listens is gone."""
    sys.stdout.write(f"{_MARK}{json.dumps([kind, content])}\n")
    sys.stdout.flush()


def parse(line: str) -> tuple[ReportKind | Literal["output"], Any]:
    """A line from the pipe. Whatever a library printed there is `output`."""
    try:
        kind, content = json.loads(line.split(_MARK)[1])
    except (IndexError, ValueError):
        return "output", line.rstrip()
    return kind, content


class ReportHandler(logging.Handler):
    """Passes the exhibit's log to the supervisor."""

    def emit(self, record: logging.LogRecord) -> None:
        report("log", record.getMessage())
