"""What the exhibit process tells its supervisor: lines of JSON on a pipe, which a full disk cannot stop."""

import json
import logging
import sys
from typing import Any, Literal

Kind = Literal["starting", "beat", "count", "log", "fault", "refused", "exit"]
"""starting: alive, but not yet on screen. beat: a frame was finished. count: a usage count. log: a line for the log.
fault: something that the staff should mend. refused: the setup cannot run. exit: closed on purpose."""

_MARK = "\x1e"


def report(kind: Kind, content: object = None) -> None:
    """Raises OSError once the supervisor is gone."""
    sys.stdout.write(f"{_MARK}{json.dumps([kind, content])}\n")
    sys.stdout.flush()


def parse(line: str) -> tuple[Kind | Literal["output"], Any]:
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
