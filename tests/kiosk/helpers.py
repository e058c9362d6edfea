import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

import psutil
import pygame
import pytest
from numpy.random import RandomState
from pygame.event import Event

from markone.kiosk.checks.visitor import Visitor
from markone.kiosk.config.exhibit import load_exhibit
from markone.kiosk.kiosk import Kiosk

shipped = cache(load_exhibit)


def visitor_at(*keys, size=(640, 360), seed=0, frame_seconds=0.1, awake=True, changes=None, **options):
    """A visitor who has pressed these keys at a new kiosk's menu. `changes` are to the shipped exhibit."""
    kiosk = Kiosk(replace(shipped(), **changes or {}), size, **options)
    visitor = Visitor(kiosk, RandomState(seed), frame_seconds)
    if awake:
        visitor.to_menu()
    visitor.tap(*keys)
    return visitor


def words(kiosk):
    return [lettering.text for _, lettering in kiosk.page.words]


def says(kiosk, key, **values):
    return kiosk.visit.language.text(key, **values) in words(kiosk)


def picture(kiosk):
    """The whole screen, freshly drawn."""
    surface = pygame.Surface(kiosk.page.viewport.size, depth=32)
    kiosk.resize(surface.size)
    kiosk.draw(surface)
    return surface


def click(kiosk, point, **extra):
    for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
        kiosk.handle(Event(kind, {"button": 1, "pos": point} | extra))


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
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def written(folder, text, name="exhibit.toml"):
    path = Path(folder) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@contextmanager
def started(command, **options):
    """A process that does not outlive the block. It hears the signals that a background job or nohup would ignore."""
    if sys.platform != "win32":
        options["preexec_fn"] = lambda: [signal.signal(each, signal.SIG_DFL) for each in (signal.SIGINT, signal.SIGHUP)]
    with subprocess.Popen(list(map(str, command)), **options) as process:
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
