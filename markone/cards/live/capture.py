"""Frames from a device or a video file, by one path. No frame is written anywhere, or leaves this package."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Self

import numpy as np

from markone.cards.card import Picture, Polarity
from markone.cards.deck import Framing
from markone.cards.live.sighting import Sighting
from markone.errors import InputError, missing_extra

CameraSource = int | Path
"""A device's number, or the path of a video or of a device."""

MOST_DEVICES = 100
RETRY_SECONDS = 1.0
ATTENTION_SECONDS = 1.0
"""A camera that is not asked for this long stops looking and forgets; one that sends nothing for twice it is lost."""
_LOOK_SECONDS = 1 / 16
_USUAL_RATE = 30.0
_log = logging.getLogger(__name__)


def camera_source(given: str | int, folder: Path = Path()) -> CameraSource:
    """A number as it is, and anything else as a path from `folder`. Raises InputError for a number out of range."""
    text = str(given).strip()
    if not text.removeprefix("-").isdecimal():
        return folder / Path(text).expanduser()
    if len(text) > 3 or not 0 <= int(text) < MOST_DEVICES:
        raise InputError(f"a camera's number is from 0 to {MOST_DEVICES - 1}, not {text}")
    return int(text)


def import_opencv() -> None:
    """Load OpenCV, on one thread and without its own messages. Raises InputError if it is not installed."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    try:
        import cv2
    except ImportError as error:
        raise InputError(missing_extra("camera", "a camera")) from error
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    cv2.setNumThreads(1)


def check_camera(source: CameraSource) -> None:
    """Raises InputError, with the cause, unless a frame can be read."""
    with closing(_Capture(source)) as capture:
        next(capture.frames())


def sightings(
    source: CameraSource, side: int = 20, framing: Framing = "fit", figure: Polarity = "auto"
) -> Iterator[Sighting | None]:
    """What is held up in every frame, until the video ends or the device is lost.

    The other arguments are those of `Viewfinder`. Raises InputError if no frame can be read.
    """
    with closing(_Capture(source)) as capture:
        from markone.cards.live.viewfinder import Viewfinder

        yield from map(Viewfinder(side, framing, figure).see, capture.frames())


class LiveCamera:
    """A `Camera` that is read on a thread of its own, from `start` until `close` or within a `with`.

    A video plays at its own rate. A source that fails or ends is opened again each second, so a video repeats.
    """

    def __init__(
        self, source: CameraSource, side: int = 20, framing: Framing = "fit", figure: Polarity = "auto"
    ) -> None:
        """The other arguments are those of `Viewfinder`. Raises InputError if OpenCV is not installed."""
        import_opencv()
        from markone.cards.live.viewfinder import Viewfinder

        self._source, self._viewfinder = source, Viewfinder(side, framing, figure)
        self._sighting: Sighting | None = None
        self._asked_at = self._frame_at = -np.inf
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)

    @property
    def connected(self) -> bool:
        """Whether frames are arriving."""
        return time.monotonic() - self._frame_at < 2 * ATTENTION_SECONDS

    def latest(self) -> Sighting | None:
        """What is held up, or None. The camera looks only while this is being called."""
        self._asked_at = time.monotonic()
        return self._sighting if self.connected else None

    def start(self) -> Self:
        """Start the thread."""
        self._thread.start()
        return self

    def close(self) -> None:
        """Release the device. One that hangs is left behind."""
        self._closed.set()
        self._thread.join(2 * ATTENTION_SECONDS)

    __enter__ = start

    def __exit__(self, *error: object) -> None:
        self.close()

    def _run(self) -> None:
        reported = ""
        while not self._closed.is_set():
            try:
                with closing(_Capture(self._source)) as capture:
                    self._watch(capture)
                problem = reported
            except InputError as error:
                problem = str(error)
            except Exception as error:  # Whatever a driver or an odd frame does, the program goes on.
                problem = f"the camera failed: {type(error).__name__}"
            if problem != reported:
                _log.warning("%s; going on without it", reported := problem)
            self._forget()
            self._closed.wait(RETRY_SECONDS)

    def _forget(self) -> None:
        self._sighting = None
        self._viewfinder.forget()

    def _watch(self, capture: "_Capture") -> None:
        due, next_look = time.monotonic(), 0.0
        for frame in capture.frames():
            self._frame_at = now = time.monotonic()
            if now - self._asked_at > ATTENTION_SECONDS:
                self._forget()
            elif now >= next_look:
                self._sighting = self._viewfinder.see(frame)
                # A slow computer looks less often, and does not fall behind the camera.
                next_look = now + max(_LOOK_SECONDS, 2 * (time.monotonic() - now))
            due += capture.frame_seconds
            if self._closed.wait(max(0.0, due - time.monotonic())):
                return


class _Capture:
    """An open device or video. Raises InputError if it cannot be opened."""

    def __init__(self, source: CameraSource) -> None:
        import_opencv()
        import cv2

        self._name = f"camera {source}" if isinstance(source, int) else str(source)
        self._is_video = isinstance(source, Path) and source.is_file()
        if isinstance(source, Path) and not (self._is_video or source.is_char_device()):
            raise InputError(f"{source} is neither a camera's number nor a video file")
        # An absolute path cannot be taken for a network address.
        self._capture = cv2.VideoCapture(source if isinstance(source, int) else str(source.resolve()))
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.frame_seconds = 1 / (rate if 1 <= rate <= 240 else _USUAL_RATE) if self._is_video else 0.0
        """How long to wait for the next frame. A device keeps its own pace."""

    def frames(self) -> Iterator[Picture]:
        """RGB. Raises InputError if there is not even one."""
        import cv2

        count = 0
        with suppress(cv2.error):
            while (read := self._capture.read())[0]:
                count += 1
                yield np.asarray(cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB), np.uint8)
        if not count:
            cause = "it is not a video, or is damaged" if self._is_video else "is it plugged in, and not in use?"
            raise InputError(f"{self._name} gives no picture: {cause}")

    def close(self) -> None:
        self._capture.release()
