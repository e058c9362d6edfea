"""What the commands that run many jobs share: their options, the pool, and progress bars."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from markone.cli.output import note, progress

if TYPE_CHECKING:
    from markone.lab.studies.jobs import Runner, StageProgress
    from markone.lab.studies.journal import Journal

Processes = Annotated[int | None, typer.Option(min=1, max=256, metavar="N", help="The default is one for each core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster. Needs the cluster extra.")
]


@contextmanager
def running(
    jobs: int, processes: int | None, scheduler: str | None = None, journal: "Journal | None" = None
) -> Iterator["Runner"]:
    """Give a runner that shows its progress, and tell the user what the journal holds at the start and on Ctrl-C."""
    from markone.lab.studies.jobs import Runner, open_pool

    if journal and journal.entries:
        note(f"Resuming unfinished work, with {len(journal.entries):,} done.")
    try:
        with open_pool(jobs, processes, scheduler) as pool, stage_bars() as show:
            if not pool.workers:
                note("The cluster has no workers yet; waiting for some.")
            yield Runner(pool, journal, show)
    except KeyboardInterrupt:
        if journal and journal.entries:
            note(f"Interrupted, with {len(journal.entries):,} done and kept. The same command resumes it.")
        raise


@contextmanager
def stage_bars() -> Iterator["StageProgress"]:
    """Show a progress bar for each stage in turn. Further batches of the same stage lengthen its bar."""
    name, earlier, batch = "", 0, 0
    advance: Callable[[int, int], None]

    def show(stage: str, done: int, total: int) -> None:
        nonlocal name, earlier, batch, advance
        if not total:
            return
        if stage != name:
            stack.close()
            name, earlier, advance = stage, 0, stack.enter_context(progress(stage))
        elif done == 0:
            earlier += batch
        batch = total
        advance(earlier + done, earlier + total)

    with ExitStack() as stack:
        yield show
