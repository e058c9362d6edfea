import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from markone.bench.link.server import Instrument

needs_terminals = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")
needs_micropython = pytest.mark.skipif(
    os.name != "posix" or not shutil.which("micropython"), reason="needs pseudo-terminals and micropython on the PATH"
)
PLANT = Path(__file__).with_name("plant.py")
MARKONE = sys.executable, "-m", "markone"


@contextmanager
def terminal():
    """The device's end of a pseudo-terminal, and the name of the host's."""
    import tty

    device, host = os.openpty()
    tty.setraw(host)
    try:
        yield device, os.ttyname(host)
    finally:
        for end in (host, device):
            with suppress(OSError):
                os.close(end)


@contextmanager
def running(*command):
    """The port at which this program is the device."""
    with (
        terminal() as (device, port),
        subprocess.Popen(list(map(str, command)), stdin=device, stdout=device) as process,
    ):
        try:
            yield port
        finally:
            process.kill()


class Cable:
    """A pseudo-terminal to a rig. `tamper(command, reply)` gives the bytes that arrive, or None to unplug it."""

    def __init__(self, rig, tamper=lambda command, reply: reply, speed=float("inf")):
        self.instrument, self.tamper, self.commands = Instrument(rig, speed), tamper, []

    def __enter__(self):
        import tty

        device, self._host = os.openpty()
        tty.setraw(self._host)
        self.port = os.ttyname(self._host)
        self._thread = threading.Thread(target=self._serve, args=(device,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *details):
        os.close(self._host)
        self._thread.join(10)

    def _serve(self, device):
        with suppress(OSError), os.fdopen(device, "rb") as lines:
            for line in lines:
                self.commands.append(command := line.decode().strip())
                if (reply := self.tamper(command, self.instrument.answer(command).encode() + b"\n")) is None:
                    return
                while reply:
                    reply = reply[os.write(device, reply) :]
