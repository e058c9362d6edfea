"""Keeps the exhibit process on screen, and does all its writing, so that the frame loop never waits for a disk."""

import logging
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markone.errors import InputError
from markone.kiosk.service.records import StatusFile, now
from markone.kiosk.service.reports import parse
from markone.kiosk.service.usage import Usage

_LISTEN_SECONDS = 0.25
_MOST_OUTPUT_LINES = 200
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Timeouts:
    """In seconds of the monotonic clock."""

    hang: float = 5
    """The silence after which a process that has been on screen is ended."""
    start: float = 90
    """The same for one that has not got so far."""
    first_pause: float = 1
    longest_pause: float = 5
    longest_dark_pause: float = 30
    """After a process that never reached the screen."""
    steady: float = 60
    """A run this long clears the back-off."""
    save: float = 30

    def pause(self, failures: int, *, was_shown: bool) -> float:
        """From the last sign of life to the next start. The first failure is mended at once."""
        longest = self.longest_pause if was_shown else self.longest_dark_pause
        return 0 if failures < 2 else min(longest, self.first_pause * 2.0 ** min(failures - 2, 20))


class _Process:
    """One life of the exhibit."""

    def __init__(self, command: list[str]) -> None:
        self.popen = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            errors="replace",
        )
        self.lines: queue.Queue[str] = queue.Queue(1000)
        """An empty line is the last."""
        self.shown = self.left = False
        self.touches = 0
        self.silent_seconds = 0.0
        self.output: set[str] = set()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def starting(self) -> bool:
        """Not yet on screen, and not frozen by a signal either."""
        if self.shown or sys.platform != "linux":
            return not self.shown
        return not os.waitid(os.P_PID, self.popen.pid, os.WSTOPPED | os.WEXITED | os.WNOHANG | os.WNOWAIT)

    def end(self, grace_seconds: float) -> int:
        """Give it a moment to go, then kill it. Returns the exit code."""
        with suppress(subprocess.TimeoutExpired):
            return self.popen.wait(grace_seconds)
        self.popen.kill()
        return self.popen.wait()

    def _listen(self) -> None:
        assert self.popen.stdout
        with self.popen.stdout as pipe:
            for line in pipe:
                self.lines.put(line)
        self.lines.put("")


class Supervisor:
    """`command(restarted)` gives the command line of an exhibit process, which speaks as `reports` describes."""

    def __init__(self, command: Callable[[bool], list[str]], folder: Path, timeouts: Timeouts | None = None) -> None:
        self._command, self._timeouts = command, timeouts or Timeouts()
        self._file, self._usage = StatusFile(folder), Usage(folder)
        self._status = self._file.status
        self._saved_at = time.monotonic()

    def run(self) -> None:
        """Until the exhibit is closed on purpose. If the first process refuses its setup, raises InputError."""
        _log.info("started")
        failures = 0
        try:
            while True:
                began = time.monotonic()
                try:
                    process = _Process(self._command(failures > 0))
                except OSError as error:
                    cause, shown, silent_seconds = f"it could not be started: {error}", False, 0.0
                else:
                    cause, shown, silent_seconds = self._watch(process), process.shown, process.silent_seconds
                    if process.left:
                        return
                failures = 1 if shown and time.monotonic() - began > self._timeouts.steady else failures + 1
                self._note_restart(cause)
                time.sleep(max(0, self._timeouts.pause(failures, was_shown=shown) - silent_seconds))
        finally:
            _log.info("stopped")
            self._status.state, self._status.pid, self._status.screen = "stopped", None, None
            self._save()

    def _watch(self, process: _Process) -> str:
        """Follow the process to its end, and say what that was. It never outlives this call."""
        try:
            self._status.pid, self._status.fault = process.popen.pid, None
            while process.silent_seconds < (self._timeouts.start if process.starting else self._timeouts.hang):
                if process.lines.empty():
                    self._save() if time.monotonic() - self._saved_at > self._timeouts.save else self._file.save()
                # Only time spent listening counts as silence, never time in which the supervisor was itself held up.
                began = time.monotonic()
                try:
                    line = process.lines.get(timeout=_LISTEN_SECONDS)
                except queue.Empty:
                    continue
                finally:
                    process.silent_seconds += min(time.monotonic() - began, 2 * _LISTEN_SECONDS)
                if not line:
                    code = process.end(2)
                    return f"it was ended by signal {-code}" if code < 0 else f"it stopped with exit code {code}"
                self._take(process, *parse(line))
            process.end(0)
            return f"it hung for {process.silent_seconds:.0f} s"
        finally:
            process.popen.terminate()
            process.end(2)

    def _take(self, process: _Process, kind: str, content: Any) -> None:
        status = self._status
        match kind:
            case "starting":
                process.silent_seconds = 0
            case "beat":
                if content["touches"] != process.touches:
                    status.last_touch = now()
                process.shown, process.touches, process.silent_seconds = True, content["touches"], 0
                status.state, status.screen = "running", content["screen"]
                status.display, status.sound = content["display"], content["sound"]
            case "count":
                self._usage.count(content)
            case "log":
                _log.warning("%s", content)
            case "refused" if not status.restarts:
                status.fault = content
                raise InputError(content)
            case "refused" | "fault":
                status.fault = content
                _log.warning("%s", content)
            case "exit":
                process.left = True
            case _ if content not in process.output and len(process.output) < _MOST_OUTPUT_LINES:
                process.output.add(content)
                _log.info("%s", content)

    def _note_restart(self, cause: str) -> None:
        _log.warning("restarting the exhibit: %s", cause)
        status = self._status
        status.state, status.pid, status.screen = "restarting", None, None
        status.restarts, status.last_restart, status.last_restart_cause = status.restarts + 1, now(), cause
        self._save()

    def _save(self) -> None:
        self._usage.save()
        self._file.save(unchanged_too=True)
        self._saved_at = time.monotonic()
