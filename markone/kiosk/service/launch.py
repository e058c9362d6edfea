"""What the command line asked for, in a form that can be handed to each new exhibit process."""

import json
import signal
import sys
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from markone.kiosk.service.records import logging_to
from markone.kiosk.service.supervisor import Supervisor


@dataclass(frozen=True)
class Launch:
    state_folder: str
    path: str | None = None
    seed: int = 1
    spec: str | None = None
    settings: list[str] = field(default_factory=list)
    window: list[int] | None = None
    """The size of an ordinary window, in place of the whole screen."""
    restarted: bool = False

    def command(self, restarted: bool) -> list[str]:
        """-P keeps a stray Python file in the curator's folder from being imported."""
        document = json.dumps(asdict(replace(self, restarted=restarted)))
        return [sys.executable, "-P", "-m", "markone.kiosk.service.process", document]

    def supervise(self) -> None:
        """Keep the exhibit on screen until the staff close it, or until Ctrl-C or SIGTERM."""
        before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        try:
            with logging_to(Path(self.state_folder)):
                Supervisor(self.command, Path(self.state_folder)).run()
        finally:
            signal.signal(signal.SIGTERM, before)
