"""The exhibit's side of the audio device. No call here waits for the device.

SDL can take 8 s to open a device or to find it missing, and pygame holds the interpreter's lock meanwhile, so a thread
would not help. The device therefore belongs to a process of its own, `mixer`.
"""

import json
import logging
import queue
import subprocess
import threading
from contextlib import suppress
from typing import IO

from markone.kiosk.service.reports import module_command, parse, start_reporter

_RESTART_SECONDS = 10
_MOST_WAITING = 32
"""Commands beyond this are dropped: a click that comes late is worse than none."""
_MOST_LOGGED = 20
_log = logging.getLogger(__name__)


class Speaker:
    """Plays the noises while it is open and there is a device, and otherwise does nothing."""

    def __init__(self) -> None:
        self.device: str | None = None
        """The audio driver's name while a device is open."""
        self._commands: queue.Queue[str] = queue.Queue(_MOST_WAITING)
        self._closed = threading.Event()
        self._mixer: subprocess.Popen[str] | None = None

    def open(self) -> None:
        """Start looking for the system's default device, and keep looking whenever there is none."""
        threading.Thread(target=self._keep_mixer_running, daemon=True).start()

    def close(self) -> None:
        """Release the device for good. It is also released when this process ends."""
        self._closed.set()
        if self._mixer:
            self._mixer.kill()

    def click(self, size: int, loudness: float) -> None:
        """`size` is an index in `mixer.CLATTER_RELAYS`, and `loudness` runs from 0 to 1."""
        self._send("click", size, loudness)

    def hum(self, loudness: float) -> None:
        """Run the motors' whirr until it is called with 0."""
        self._send("hum", loudness)

    def _send(self, *command: object) -> None:
        if self.device:
            with suppress(queue.Full):
                self._commands.put_nowait(json.dumps(command) + "\n")

    def _keep_mixer_running(self) -> None:
        while not self._closed.is_set():
            try:
                self._follow_mixer()
            except OSError as error:
                _log.warning("no sound: %s", error)
            self.device = None
            self._closed.wait(_RESTART_SECONDS)

    def _follow_mixer(self) -> None:
        self._mixer = mixer = start_reporter(module_command("mixer"), stdin=subprocess.PIPE)
        self._commands = commands = queue.Queue(_MOST_WAITING)
        threading.Thread(target=_forward, args=[commands, mixer.stdin], daemon=True).start()
        if self._closed.is_set():
            mixer.kill()
        assert mixer.stdout
        logged = set()
        with mixer.stdout as reports:
            for kind, content in map(parse, reports):
                if kind == "device":
                    self.device = content
                elif content not in logged and len(logged) < _MOST_LOGGED:
                    logged.add(content)
                    _log.warning("%s", content)
        mixer.wait()
        with suppress(queue.Full):
            commands.put_nowait("")


def _forward(commands: queue.Queue[str], pipe: IO[str]) -> None:
    """Pass commands on until an empty one, or until the pipe breaks."""
    with suppress(OSError), pipe:
        while command := commands.get():
            pipe.write(command)
            pipe.flush()
