import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest


def wait_for(condition, seconds=60):
    """The first true value of `condition()`. The limit only keeps a broken test from waiting for ever."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def status_in(folder):
    path = folder / "status.json"
    return json.loads(path.read_text()) if path.exists() else {}


def is_alive(pid):
    listed = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(listed) and not listed.startswith("Z")


def written(folder, text, name="exhibit.toml"):
    path = Path(folder) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@contextmanager
def started(command, **options):
    """A process that does not outlive the block. It hears SIGINT, which a background job would pass on as ignored."""
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(list(map(str, command)), preexec_fn=hear, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def x_server(size=(1280, 720)):
    """The environment of a new Xvfb display."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb or xdotool is absent")
    command = ["Xvfb", "-displayfd", 1, "-screen", 0, f"{size[0]}x{size[1]}x24", "-nolisten", "tcp", "-noreset"]
    with started(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield os.environ | {"DISPLAY": f":{int(server.stdout.readline())}", "SDL_VIDEODRIVER": "x11"}


def xdotool(environment, *arguments):
    return subprocess.run(["xdotool", *map(str, arguments)], env=environment, capture_output=True, text=True).stdout


def kiosk_command(*arguments):
    return [sys.executable, "-m", "markone", "kiosk", *arguments]
