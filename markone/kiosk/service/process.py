"""The exhibit process, which the supervisor starts. It reads its files, and writes none."""

import atexit
import ctypes
import faulthandler
import json
import logging
import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import pygame

from markone.cards.live.capture import LiveCamera
from markone.cards.live.sighting import Camera
from markone.errors import InputError
from markone.files.toml import parse_settings
from markone.kiosk.config.exhibit import Exhibit, load_exhibit
from markone.kiosk.kiosk import Kiosk
from markone.kiosk.service.counts import DailyCounts
from markone.kiosk.service.loop import Loop
from markone.kiosk.service.reports import ReportHandler, report
from markone.kiosk.service.sound import Sound, Speaker
from markone.kiosk.service.supervisor import Launch
from markone.signals import stop_signals
from markone.ui.window import HEADLESS_DRIVERS, SMALLEST_SIZE, Window, start_display

_PR_SET_PDEATHSIG = 1


def main(launch: Launch) -> int:
    """Run the exhibit, and return the exit code: 0 if it was closed, 1 after a crash, 2 if its files are refused."""
    _end_with_supervisor()
    _disable_core_dumps()
    faulthandler.enable()
    logging.getLogger("markone").addHandler(ReportHandler())
    try:
        loop = _prepare(launch)
    except InputError as error:
        report("refused", str(error))
        return 2
    try:
        loop.run()
    except Exception as error:
        with suppress(OSError):
            report("log", describe_crash(error))
        return 1
    report("exit")
    return 0


def describe_crash(error: BaseException) -> str:
    """The traceback and the error's type. Only pygame's messages are given, since any other might quote a drawing."""
    message = f": {error}" if isinstance(error, pygame.error) else ""
    return f"crashed:\n{''.join(traceback.format_tb(error.__traceback__, -20))}{type(error).__name__}{message}"


def import_slow_modules() -> None:
    """Call this before the first frame: on a small computer, importing them in a frame would look like a hang."""
    for module in ("scipy.ndimage", "scipy.optimize"):
        import_module(module)


def open_loop(
    exhibit: Exhibit,
    window: Window,
    speaker: Speaker,
    counts: DailyCounts,
    beat: Callable[[dict[str, object]], None],
    camera: Camera | None = None,
) -> Loop:
    """Open the window, and return the frame loop of a new kiosk in it. `beat` receives the loop's heartbeats."""
    sound = Sound(exhibit.sound.volume, speaker)
    kiosk = Kiosk(exhibit, window.size, sound=sound, counts=counts, camera=camera)
    window.open()
    second = None
    if number := exhibit.screen.second:
        size, locked = (None, exhibit.pin is not None) if window.fullscreen else (SMALLEST_SIZE, False)
        second = Window(size, screen=number if window.fullscreen else 1, locked=locked)
    return Loop(kiosk, window, sound, beat, second)


def _prepare(launch: Launch) -> Loop:
    exhibit = _load(launch)
    size = (launch.window[0], launch.window[1]) if launch.window else None
    _start_display()
    # Without a PIN there is no staff exit, and a locked keyboard would trap whoever tries the exhibit at a desk.
    window = Window(size, screen=exhibit.screen.number, locked=exhibit.pin is not None)
    import_slow_modules()
    counts = DailyCounts(Path(launch.state_folder))
    counts.listeners.append(lambda name, amount: report("count", [name, amount]))
    speaker = Speaker()
    speaker.open()
    camera = None
    if exhibit.camera is not None:
        camera = LiveCamera(exhibit.camera).start()
        atexit.register(camera.close)
    return open_loop(exhibit, window, speaker, counts, partial(report, "beat"), camera)


def _start_display() -> None:
    """A driver that shows nothing is accepted only if it was asked for by name."""
    asked_for = os.environ.get("SDL_VIDEODRIVER")
    try:
        if start_display() not in HEADLESS_DRIVERS or asked_for:
            return
        cause = "none was found"
    except pygame.error as error:
        cause = str(error)
    raise InputError(f"the exhibit needs a display ({cause}); --check, --screenshots and --soak work without one")


def _load(launch: Launch) -> Exhibit:
    """Files that were valid at the start may since have been damaged; the shipped exhibit is better than none."""
    path = None if launch.path is None else Path(launch.path)
    try:
        return load_exhibit(path, launch.seed, launch.spec, parse_settings(launch.settings), _still_starting)
    except InputError as error:
        if not launch.restarted:
            raise
        report("fault", f"{error}; showing the shipped exhibit in its place")
        return load_exhibit()


def _still_starting(done: int, total: int) -> None:
    report("starting")


def _end_with_supervisor() -> None:
    """On any system, a report to a dead supervisor ends this process. Linux ends it even if it has hung."""
    for number in stop_signals():
        signal.signal(number, lambda *_: sys.exit(0))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _disable_core_dumps() -> None:
    """A core dump would store the visitor's drawings."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    sys.exit(main(Launch(**json.loads(sys.argv[1]))))
