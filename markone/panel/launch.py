"""Shows the panel in a window or, where there is no display, in a picture."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from markone.cards.live.capture import LiveCamera, camera_source, check_camera, sightings
from markone.files.writing import check_writable, unused_name, write_file
from markone.panel.app import FrontPanel
from markone.panel.desk import Desk
from markone.panel.playback import Playback
from markone.panel.rescue import Rescue
from markone.session.sources import open_session
from markone.spec.units import duration
from markone.ui.shapes import Size, as_image
from markone.ui.window import FrameClock, FrameLoop, Window, comfortable_size, has_display, stop_display
from markone.wording import counted

PICTURE_SIZE = 1920, 1080
_PICTURE_NAME = "markone-panel.png"
_MOST_PASSES = 20
_STILL_FRAMES = 300
_BUDGET_SECONDS = 0.014
"""The most that a frame spends on running the machine."""

Tell = Callable[[str], None]


def _tell(text: str) -> None:
    print(text, file=sys.stderr)


def play_record(path: Path) -> None:
    """Play a record's first machine, with pause, step and seek."""
    playback = Playback(open_session(path))
    playback.run()
    launch(Desk(playback))


def launch(desk: Desk, size: Size | None = None, tell: Tell = _tell, *, runs_on: bool = True) -> None:
    """Open the window, and run until it is closed. Unsaved teaching is saved if it ends in any other way.

    With no display, say so to `tell`, do the same run if `runs_on`, and leave a picture.
    """
    if has_display():
        _run_window(desk, size, tell)
    else:
        _run_headless(desk, size, tell, runs_on)


@contextmanager
def watching(desk: Desk, camera: str, *, still: bool = False) -> Iterator[None]:
    """Within the block, what is held up to `camera`, a number or a video, goes on the easel.

    For a `still` picture, or with no display, that is the first thing seen. Raises InputError if there is no frame.
    """
    machine, source = desk.playback.machine, camera_source(camera)
    view = machine.spec.retina.side, machine.framing, machine.figure
    if still or not has_display():
        desk.show_sighting(next(filter(None, islice(sightings(source, *view), _STILL_FRAMES)), None))
        machine.settle()
        yield
        return
    check_camera(source)
    with LiveCamera(source, *view) as desk.camera:
        desk.show_sighting(None)
        desk.say("Hold a card up to the camera, and press a TEACH button to name it.")
        yield


def screenshot(desk: Desk, path: Path, size: Size | None = None, *, force: bool = False) -> None:
    """Write the panel as a PNG. Raises `InputError` if it cannot, or if the file exists and `force` is not set."""
    write_file(path, _png(desk, size), force=force)


def _png(desk: Desk, size: Size | None) -> bytes:
    packed = io.BytesIO()
    as_image(FrontPanel(size or PICTURE_SIZE, desk).picture()).save(packed, "PNG", compress_level=3)
    return packed.getvalue()


def _run_window(desk: Desk, size: Size | None, tell: Tell) -> None:
    window, clock = Window(size or comfortable_size()), FrameClock()
    try:
        with Rescue(desk, tell) as rescue:
            if window.driver == "x11":
                rescue.watch_x11()

            def tick() -> float:
                rescue.check()
                return clock.tick()

            window.open()
            loop = FrameLoop(FrontPanel(window.surface.size, desk, _BUDGET_SECONDS, window.toggle_fullscreen), window)
            loop.run(tick)
    finally:
        stop_display()


def _run_headless(desk: Desk, size: Size | None, tell: Tell, runs_on: bool) -> None:
    tell("There is no display, so the panel runs unseen and leaves a picture.")
    check_writable(unused_name(Path(_PICTURE_NAME)), force=False)
    if runs_on and desk.playback.operator and desk.overlay is None:
        with Rescue(desk, tell) as rescue:
            tell(_work_through(desk.playback, rescue.check))
    picture = _png(desk, size)
    write_file(path := unused_name(Path(_PICTURE_NAME)), picture)
    tell(f"The panel is in {path}")


def _work_through(playback: Playback, after_pass: Callable[[], None]) -> str:
    """To the end of a script, or else to the end of the first pass without an error."""
    assert playback.operator is not None
    operator, began = playback.operator, playback.machine.time
    errors: list[bool] = []
    operator.listeners.append(lambda reading: errors.append(not reading.right))
    for _ in range(1 if playback.length else _MOST_PASSES):
        operator.run(len(operator.deck) - playback.lessons % len(operator.deck))
        after_pass()
        if playback.learned:
            break
    playback.paused = True
    ending = ", and none in the last pass" if playback.learned else ""
    work = f"{counted(len(errors), 'card')} in {duration(playback.machine.time - began)} of machine time"
    return f"Learning {playback.title!r}: {work}, with {counted(sum(errors), 'error')}{ending}."
