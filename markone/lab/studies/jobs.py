"""Running jobs in this process, in several, or on a Dask cluster, with the same results."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    wait,
)
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from markone.errors import InputError, missing_extra
from markone.lab.studies.journal import Journal
from markone.processes import cores, possible_workers, process_pool
from markone.version import __version__

CONNECT_SECONDS = 10
_LEAST_CLUSTER_JOBS = 64
"""A cluster that grows with its load must be shown more jobs than it can take."""
_ADDRESS = re.compile(r"((tcp|tls|ws|wss)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>\d{1,5})/?")

StageProgress = Callable[[str, int, int], None]
"""Called with the stage's name, the jobs done and the jobs in all."""

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def no_progress(stage: str, done: int, total: int) -> None:
    """The `StageProgress` that shows nothing."""


@dataclass(frozen=True)
class Pool:
    """An executor, from `open_pool`."""

    executor: Executor
    capacity: int
    """How many jobs to submit at a time."""
    workers: int


@dataclass(frozen=True)
class Runner:
    """Runs batches of jobs on a pool. With a journal, jobs must return `Measures`, and none is run twice."""

    pool: Pool
    journal: Journal | None = None
    progress: StageProgress = no_progress

    def map(
        self, stage: str, function: Callable[[_Job], _Result], count: int, job: Callable[[int], _Job]
    ) -> list[_Result]:
        """Return the results of `as_done` in the jobs' order."""
        results = dict(self.as_done(stage, function, count, job))
        return [results[number] for number in range(count)]

    def as_done(
        self, stage: str, function: Callable[[_Job], _Result], count: int, job: Callable[[int], _Job]
    ) -> Iterator[tuple[int, _Result]]:
        """Yield each job's number and result as it ends, those in the journal first.

        Args:
            stage: Names the batch, for progress and in the journal.
            function: Runs one job. It, the job and the result must pickle.
            count: The number of jobs.
            job: Makes the job of a number, just before it is submitted.

        Raises:
            InputError: The workers were lost, or have another version of markone.
        """
        entries: dict[str, Any] = self.journal.entries if self.journal else {}
        kept = {number: entries[name] for number in range(count) if (name := f"{stage} {number}") in entries}
        self.progress(stage, len(kept), count)
        yield from kept.items()
        jobs = ((number, job(number)) for number in range(count) if number not in kept)
        for done, (number, result) in enumerate(self._run(function, jobs), len(kept) + 1):
            if self.journal:
                self.journal.add(f"{stage} {number}", result)
            self.progress(stage, done, count)
            yield number, result

    def _run(self, function: Callable[[_Job], Any], jobs: Iterable[tuple[int, _Job]]) -> Iterator[tuple[int, Any]]:
        running: dict[Future[Any], int] = {}

        def collect(timeout: float | None) -> Iterator[tuple[int, Any]]:
            ended = wait(running, timeout, FIRST_COMPLETED).done
            # What succeeded is kept before a failure is raised.
            for future in sorted(ended, key=lambda future: future.cancelled() or future.exception() is not None):
                yield running.pop(future), future.result()

        try:
            for number, job in jobs:
                running[self.pool.executor.submit(_work, __version__, function, job)] = number
                yield from collect(None if len(running) >= self.pool.capacity else 0)
            while running:
                yield from collect(None)
        except (BrokenExecutor, CancelledError) as error:
            advice = "; the same command resumes the work" if self.journal else ""
            raise InputError(
                f"the workers were lost, perhaps because memory ran out or a connection broke{advice}"
            ) from error


def open_pool(jobs: int, processes: int | None = None, scheduler: str | None = None) -> AbstractContextManager[Pool]:
    """Open a pool as a context manager. Leaving it abandons the jobs that still run.

    Args:
        jobs: No more processes are started than this.
        processes: The default is one for each core. With one, jobs run in this process.
        scheduler: The address of a Dask scheduler to use instead.

    Raises:
        InputError: Both were given, Dask is not installed, or the scheduler cannot be reached.
    """
    if scheduler is not None:
        if processes is not None:
            raise InputError("--processes does not go with --scheduler, whose cluster has its own workers")
        return _cluster(scheduler)
    count = possible_workers(min(processes or cores(), jobs))
    return _processes(count) if count > 1 else nullcontext(Pool(_Inline(), 1, 1))


def _work(version: str, function: Callable[[_Job], _Result], job: _Job) -> _Result:
    """Run one job, on one thread."""
    if version != __version__:
        raise InputError(f"a worker has markone {__version__}; install {version} there, as it is here")
    with threadpool_limits(1):
        return function(job)


class _Inline(Executor):
    def submit(self, function: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        future: Future[_Result] = Future()
        future.set_result(function(*args, **kwargs))
        return future


@contextmanager
def _processes(count: int) -> Iterator[Pool]:
    with process_pool(count) as executor:
        yield Pool(executor, 2 * count, count)


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    if not (match := _ADDRESS.fullmatch(address)) or not 0 < int(match["port"]) < 2**16:
        raise InputError(f"--scheduler needs a host and a port, such as tcp://127.0.0.1:8786, not {address!r}")
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(missing_extra("cluster", "--scheduler")) from error
    # Dask would log tracebacks for a lost scheduler, which the runner reports in a sentence.
    for logger in ("distributed", "distributed.client"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        client = Client(address.rstrip("/"), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    try:
        threads = client.nthreads()
        yield Pool(client.get_executor(pure=False), max(2 * sum(threads.values()), _LEAST_CLUSTER_JOBS), len(threads))
    finally:
        client.close()
