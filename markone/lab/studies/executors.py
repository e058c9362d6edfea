"""Where jobs run: in this process, in several, or on a Dask cluster. Each is a `concurrent.futures.Executor`."""

import logging
import multiprocessing
import os
import re
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from markone.errors import InputError

CONNECT_SECONDS = 10
_LEAST_CLUSTER_JOBS = 64
"""A cluster that grows with its load must be shown more jobs than it can take."""
_ADDRESS = re.compile(r"((tcp|tls|ws|wss)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>\d{1,5})/?")

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Pool:
    executor: Executor
    room: int
    """How many jobs to hand over at a time."""
    workers: int


class _Inline(Executor):
    def submit(self, function: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        future: Future[_Result] = Future()
        future.set_result(function(*args, **kwargs))
        return future


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_pool(jobs: int, processes: int | None = None, scheduler: str | None = None) -> AbstractContextManager[Pool]:
    """A pool for so many jobs, on every core unless told otherwise. Leaving it abandons whatever still runs."""
    if scheduler is not None:
        if processes is not None:
            raise InputError("--processes does not go with --scheduler, whose cluster has its own workers")
        return _cluster(scheduler)
    count = min(processes or cores(), jobs)
    return _processes(count) if count > 1 else nullcontext(Pool(_Inline(), 1, 1))


@contextmanager
def _processes(count: int) -> Iterator[Pool]:
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    with lifeline, ProcessPoolExecutor(count, context, _live_by, (lifeline,)) as executor, held:
        with _interrupts_held():
            for _ in range(count):
                executor.submit(int)
        yield Pool(executor, 2 * count, count)


def _live_by(lifeline: Any) -> None:
    """Make this worker end when its parent lets go of the pipe, as even a killed parent does."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers started meanwhile inherit this, so that an early Ctrl-C draws no traceback from them."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    if not (match := _ADDRESS.fullmatch(address)) or not 0 < int(match["port"]) < 2**16:
        raise InputError(f"--scheduler needs a host and a port, such as tcp://127.0.0.1:8786, not {address!r}")
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask, which is not installed: in markone's folder, pip install '.[cluster]'"
        ) from error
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
