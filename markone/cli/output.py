"""What commands print. Results go to standard output, the rest to standard error, and nothing is read as markup."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

    from markone.spec.loading import Spec

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` without the control characters by which a file name could steer the terminal."""
    return _UNPRINTABLE.sub("\ufffd", text)


def say(text: str = "") -> None:
    """A line of the result."""
    _console().print(printable(text), soft_wrap=True)


def note(text: str) -> None:
    """A remark that is not part of the result."""
    _console(stderr=True).print(printable(text), soft_wrap=True)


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
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """A progress bar on standard error. Yields the function to call with (done, total)."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=_console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(printable(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)
