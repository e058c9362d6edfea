"""What commands print. Results go to standard output, the rest to standard error, and nothing is read as markup."""

import json
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

    from markone.spec.loading import Spec

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_QUIET_SECONDS = 1.0
_LONGEST_SILENCE_SECONDS = 60.0


def printable(text: str) -> str:
    """`text` without the control characters by which a file name could steer the terminal."""
    return _UNPRINTABLE.sub("\ufffd", text)


def say(text: str = "") -> None:
    """A line of the result."""
    print(printable(text), flush=True)


def note(text: str) -> None:
    """A remark that is not part of the result."""
    print(printable(text), file=sys.stderr, flush=True)


def note_engine(spec: "Spec") -> None:
    """Say so if the spec's settings call for the slower, event-driven engine."""
    if reasons := spec.clock_reasons():
        note(f"Using the event engine, because of {', '.join(reasons)}.")


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, right: Iterable[int] = ()) -> None:
    """A table of the result; the columns numbered in `right` are set flush right."""
    from rich import box
    from rich.table import Column, Table

    flush_right = set(right)
    columns = [
        Column(printable(title), justify="right" if number in flush_right else "left", overflow="fold")
        for number, title in enumerate(header)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    _console().print(table)


@contextmanager
def progress(title: str, *, delayed: bool = False) -> Iterator[Callable[[int, int], None]]:
    """Show progress on standard error: a bar on a terminal, and otherwise a line now and then.

    Yields the function to call with (done, total). Work that cannot be counted need not call it. A `delayed` bar is
    for work that is usually quick: it appears only after a second.
    """
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=_console(stderr=True), redirect_stdout=False)
    task, ended = bar.add_task(printable(title), total=None), threading.Event()

    def keep_showing() -> None:
        pause = _QUIET_SECONDS
        while not ended.wait(pause):
            bar.start()
            if not bar.console.is_interactive:  # There, rich draws only the finished bar.
                bar.console.print(bar.get_renderable())
            pause = min(2 * pause, _LONGEST_SILENCE_SECONDS)

    watcher = threading.Thread(target=keep_showing, daemon=True)
    watcher.start()
    try:
        if not delayed:
            bar.start()
        yield lambda done, total: bar.update(task, completed=done, total=total)
    finally:
        ended.set()
        watcher.join()
        if bar.live.is_started:
            bar.stop()


def _console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)
