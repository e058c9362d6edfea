"""The signals that ask markone to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


def stop_signals() -> list[signal.Signals]:
    """Those that this platform has. xinit sends SIGHUP. One that is ignored, as under nohup, is left out."""
    names = "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"
    return [number for number in signal.Signals if number.name in names and signal.getsignal(number) != signal.SIG_IGN]


@contextmanager
def exiting_on_termination() -> Iterator[None]:
    """Make a stop signal raise `SystemExit`, where it would end the process with no chance to clean up."""

    def leave(number: int, _frame: object) -> None:
        raise SystemExit(128 + number)

    with ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for number in stop_signals():
                if signal.getsignal(number) == signal.SIG_DFL:
                    handlers.callback(signal.signal, number, signal.signal(number, leave))
        yield
