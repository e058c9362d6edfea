"""Keeps the exhibit process on screen, and does all its writing, so that the frame loop never waits for a disk."""

import json
import logging
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import psutil

from markone.errors import InputError
from markone.kiosk.service.counts import DailyCounts
from markone.kiosk.service.reports import module_command, parse, start_reporter
from markone.kiosk.service.status import StatusFile, logging_to, now
from markone.signals import stop_signals

_LISTEN_SECONDS = 0.25
_GRACE_SECONDS = 2
_MOST_OUTPUT_LINES = 200
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Timeouts:
    """The supervisor's time limits and pauses, in seconds of the monotonic clock."""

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
    """Between saves of the counts."""

    def pause(self, failures: int, *, was_shown: bool) -> float:
        """From the last sign of life to the next start. After a first failure there is no pause."""
        longest = self.longest_pause if was_shown else self.longest_dark_pause
        return 0 if failures < 2 else min(longest, self.first_pause * 2.0 ** min(failures - 2, 20))


@dataclass(frozen=True)
class Launch:
    """What the command line asked for, in a form that can be handed to each new exhibit process."""

    state_folder: str
    path: str | None = None
    seed: int = 1
    spec: str | None = None
    settings: list[str] = field(default_factory=list)
    window: list[int] | None = None
    """The size of an ordinary window, in place of the whole screen."""
    restarted: bool = False

    def command(self, restarted: bool) -> list[str]:
        """The command line of an exhibit process."""
        return module_command("process", json.dumps(asdict(replace(self, restarted=restarted))))

    def supervise(self) -> None:
        """Keep the exhibit on screen, as `Supervisor.run` does, with a log in the state folder."""
        with logging_to(Path(self.state_folder)):
            Supervisor(self.command, Path(self.state_folder)).run()


class _Process:
    """One run of the exhibit process."""

    def __init__(self, command: list[str]) -> None:
        self.popen = start_reporter(command)
        self.lines: queue.Queue[str] = queue.Queue(1000)
        """An empty line is the last."""
        self.shown = self.left = self.ended = False
        """Whether it has been on screen, was closed on purpose, and has sent its last line."""
        self.touches = 0
        self.silent_seconds = 0.0
        self.output: set[str] = set()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def starting(self) -> bool:
        """Not yet on screen, and not frozen by a signal either."""
        with suppress(psutil.Error):
            return not self.shown and psutil.Process(self.popen.pid).status() != psutil.STATUS_STOPPED
        return False

    def next_line(self, wait_seconds: float) -> str | None:
        """The next line of its output, or nothing if none comes in this time."""
        with suppress(queue.Empty):
            if not self.ended:
                line = self.lines.get(timeout=wait_seconds)
                self.ended = not line
                return line
        return None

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
    """Runs exhibit processes, given by `command(restarted)`, and keeps their status and counts in `folder`."""

    def __init__(self, command: Callable[[bool], list[str]], folder: Path, timeouts: Timeouts | None = None) -> None:
        self._command, self._timeouts = command, timeouts or Timeouts()
        self._file, self._counts = StatusFile(folder), DailyCounts(folder)
        self._status = self._file.status
        self._saved_at = time.monotonic()
        self._stop_signal: int | None = None

    def run(self) -> None:
        """Restart the exhibit until the staff close it or one of `stop_signals` comes, and then save the counts.

        Raises:
            InputError: The first exhibit process refused its setup.
            KeyboardInterrupt: Ctrl-C stopped it.
        """
        _log.info("started")
        with ExitStack() as handlers:
            for number in stop_signals():
                handlers.callback(signal.signal, number, signal.signal(number, self._ask_to_stop))
            try:
                self._keep_running()
            finally:
                _log.info("stopped")
                self._status.state, self._status.pid, self._status.screen = "stopped", None, None
                self._save()
        if self._stop_signal == signal.SIGINT:
            raise KeyboardInterrupt

    def _ask_to_stop(self, number: int, frame: object) -> None:
        """Only sets a flag: an exception raised in the middle of a save could lose counts or double them."""
        self._stop_signal = number

    def _keep_running(self) -> None:
        failures = 0
        while not self._stop_signal:
            began = time.monotonic()
            try:
                process = _Process(self._command(failures > 0))
            except OSError as error:
                cause, shown, silent_seconds = f"it could not be started: {error}", False, 0.0
            else:
                cause, shown, silent_seconds = self._watch(process), process.shown, process.silent_seconds
                if process.left or self._stop_signal:
                    return
            failures = 1 if shown and time.monotonic() - began > self._timeouts.steady else failures + 1
            self._note_restart(cause)
            restart_at = time.monotonic() + self._timeouts.pause(failures, was_shown=shown) - silent_seconds
            while not self._stop_signal and (seconds_left := restart_at - time.monotonic()) > 0:
                time.sleep(min(seconds_left, _LISTEN_SECONDS))

    def _watch(self, process: _Process) -> str:
        """Follow the process to its end, and say what that was. It never outlives this call."""
        try:
            self._status.pid, self._status.fault = process.popen.pid, None
            while not (process.ended or self._stop_signal):
                if process.silent_seconds >= (self._timeouts.start if process.starting else self._timeouts.hang):
                    process.end(0)
                    return f"it hung for {process.silent_seconds:.0f} s"
                if process.lines.empty():
                    if time.monotonic() - self._saved_at > self._timeouts.save:
                        self._save()
                    else:
                        self._file.save()
                # Only time spent listening counts as silence, never time in which the supervisor was itself held up.
                began = time.monotonic()
                line = process.next_line(_LISTEN_SECONDS)
                process.silent_seconds += min(time.monotonic() - began, 2 * _LISTEN_SECONDS)
                if line:
                    self._handle_report(process, *parse(line))
            if self._stop_signal:
                return "it was asked to stop"
            code = process.end(_GRACE_SECONDS)
            return f"it was ended by signal {-code}" if code < 0 else f"it stopped with exit code {code}"
        finally:
            process.popen.terminate()
            process.end(_GRACE_SECONDS)
            while line := process.next_line(_GRACE_SECONDS):  # Its last counts may still be in the pipe.
                self._handle_report(process, *parse(line))

    def _handle_report(self, process: _Process, kind: str, content: Any) -> None:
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
                self._counts.count(*content)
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
        self._counts.save()
        self._file.save(unchanged_too=True)
        self._saved_at = time.monotonic()
