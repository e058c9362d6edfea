"""The pool of worker processes, and a map that shares a long loop with it."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

_MOST_WINDOWS_PROCESSES = 61
"""`ProcessPoolExecutor` refuses more there."""
_START_SECONDS = 0.6
"""A worker is started for each such stretch of work. With less, its imports would take longer than it saves."""
_BATCH_SECONDS = 0.05

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def possible_workers(wanted: int) -> int:
    """As many of the wanted workers as a pool can have on this platform."""
    return min(wanted, _MOST_WINDOWS_PROCESSES) if sys.platform == "win32" else wanted


@contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    """Start workers, which end with the block or with this process. They never import the user's script."""
    lifeline, held = multiprocessing.Pipe(duplex=False)
    with lifeline, ProcessPoolExecutor(workers, _Context(), _exit_with_parent, (lifeline,)) as executor, held:
        try:
            for _ in range(workers):
                executor.submit(int)
            yield executor
        finally:
            # While this end is open, the executor waits for ever on a result that an ending worker sent only half of.
            executor._result_queue._writer.close()  # type: ignore[attr-defined]  # noqa: SLF001


def map_on_all_cores(
    function: Callable[[_Item], _Result],
    items: Sequence[_Item],
    after_item: Callable[[], None],
    *,
    least_seconds: float = 0.0,
    in_worker: Callable[[_Item], _Result] | None = None,
    processes: int | None = None,
) -> list[_Result]:
    """`[function(item) for item in items]`, with the same results and the same first error.

    This process takes the items from the first onward and never waits. If they will take long, workers take them from
    the last backward. Whatever a worker fails to deliver is therefore done here.

    Args:
        function: It, the items and the results must pickle.
        items: Its arguments.
        after_item: Called here, once for each item that is done.
        least_seconds: The time that an item is taken to need until one has been timed.
        in_worker: What workers call instead. It may raise an error to leave an item to this process.
        processes: The most to use, this one included. The default is one for each core.
    """
    results: dict[int, _Result] = {}
    batches: deque[Future[dict[int, _Result]]] = deque()
    # Within someone else's pool, the other cores are taken.
    spare_cores = 0 if multiprocessing.parent_process() else possible_workers((processes or cores()) - 1)
    seconds, timed_from = least_seconds, 0.0
    with ExitStack() as stack:
        for number, item in enumerate(items):
            left = range(number + 1, len(items))
            if workers := min(spare_cores, int(len(left) * seconds / _START_SECONDS), len(left)):
                spare_cores, size = 0, max(1, int(_BATCH_SECONDS / seconds))
                with suppress(OSError, NotImplementedError, BrokenExecutor):  # Some systems allow no processes.
                    pool = stack.enter_context(process_pool(workers))
                    stack.enter_context(threadpool_limits(1))
                    for start in reversed(left[::size]):
                        batch = dict(enumerate(items[start : start + size], start))
                        batches.append(pool.submit(_map_batch, in_worker or function, batch))
            if number not in results:
                results[number] = function(item)
                after_item()
            if number == 0:  # It is not timed, since it pays for imports.
                timed_from = time.perf_counter()
            else:
                seconds = (time.perf_counter() - timed_from) / number
            while batches and batches[0].done():
                with suppress(BrokenExecutor):
                    delivered = batches.popleft().result()
                    for other in delivered.keys() - results.keys():
                        results[other] = delivered[other]
                        after_item()
    return [results[number] for number in range(len(items))]


def _map_batch(function: Callable[[_Item], _Result], batch: dict[int, _Item]) -> dict[int, _Result]:
    results = {}
    for number, item in batch.items():
        with suppress(Exception):  # The parent will try this item, and raise the error in its turn.
            results[number] = function(item)
        _keep_to_one_thread()
    return results


@cache
def _keep_to_one_thread() -> None:
    """Once is enough, after the first item has loaded the libraries."""
    threadpool_limits(1)


class _Worker(SpawnProcess):
    def start(self) -> None:
        """Hide the main script, which the worker would otherwise run again."""
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            with _interrupts_blocked():
                super().start()
        finally:
            sys.modules["__main__"] = script


class _Context(SpawnContext):
    Process = _Worker


def _exit_with_parent(lifeline: Any) -> None:
    """Make this worker end when its parent closes the pipe, which even a killed parent does."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """Workers started in the block inherit the mask, so that an early Ctrl-C prints no traceback from them."""
    if sys.platform == "win32":
        yield
    else:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
