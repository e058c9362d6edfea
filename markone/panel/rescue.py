"""Saves unsaved teaching when the panel ends with no chance to ask: by a signal, a crash or the loss of the display."""

import ctypes
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from markone.panel.desk import Desk
from markone.signals import stop_signals

_XlibHandler = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)


class Rescue:
    """A context manager for the main thread. If its block raises, it saves the desk's machine and reports to `tell`.

    While there is unsaved teaching, a signal only takes effect at the next `check`, so that the machine is never saved
    half way through an event. A second Ctrl-C does not wait.
    """

    def __init__(self, desk: Desk, tell: Callable[[str], None]) -> None:
        self._desk, self._tell = desk, tell
        self._signal: int | None = None
        self._saving = False
        self._cleanup = ExitStack()
        self._xlib_handlers: list[object] = []
        """Referenced here for as long as Xlib may call them."""

    def __enter__(self) -> Self:
        for number in stop_signals():
            self._cleanup.callback(signal.signal, number, signal.signal(number, self._on_signal))
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        with self._cleanup:
            if kind is not None:
                self._save()

    def check(self) -> None:
        """Raise `KeyboardInterrupt` if Ctrl-C was pressed, or `SystemExit` with 128 plus any other signal's number."""
        if self._signal == signal.SIGINT:
            raise KeyboardInterrupt
        if self._signal is not None:
            sys.exit(128 + self._signal)

    def watch_x11(self) -> None:
        """Save at an error of the X connection too. Xlib then ends the process from C, and no Python cleanup runs."""
        with suppress(OSError):
            xlib = ctypes.CDLL("libX11.so.6")
            self._save_before(xlib.XSetIOErrorHandler)
            self._save_before(xlib.XSetErrorHandler)

    def _save_before(self, set_handler: "ctypes._NamedFuncPointer") -> None:
        def save_first(display: int, error: int) -> int:
            self._save()
            return int(fatal(display, error))

        handler = _XlibHandler(save_first)
        set_handler.argtypes, set_handler.restype = [_XlibHandler], _XlibHandler
        fatal = set_handler(handler)
        self._xlib_handlers.append(handler)
        self._cleanup.callback(set_handler, fatal)

    def _on_signal(self, number: int, frame: object) -> None:
        impatient = self._signal == number == signal.SIGINT
        self._signal = number
        if not self._saving and (impatient or not self._desk.playback.unsaved):
            self.check()

    def _save(self) -> None:
        self._saving = True
        if self._desk.playback.unsaved:
            if not self._desk.save():
                self._desk.save(Path.home())
            with suppress(OSError):  # the terminal may be gone
                self._tell(self._desk.notice)
