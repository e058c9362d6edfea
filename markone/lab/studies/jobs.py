"""Handing jobs to a pool, and keeping what comes back."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from markone.errors import InputError
from markone.lab.findings import Measure
from markone.lab.runs import Setup, perform
from markone.lab.scenario import Scope
from markone.lab.studies.executors import Pool
from markone.lab.studies.journal import Journal
from markone.version import __version__

Measures = dict[str, Measure]
Watcher = Callable[[str, int, int], None]
"""Called with (stage, done, total)."""

_Job = TypeVar("_Job")


def unwatched(stage: str, done: int, total: int) -> None:
    """The watcher for work that nobody is watching."""


@dataclass(frozen=True)
class Runner:
    pool: Pool
    journal: Journal | None = None
    watch: Watcher = unwatched

    def map(
        self, stage: str, function: Callable[[_Job], Measures], count: int, job: Callable[[int], _Job]
    ) -> list[Measures]:
        """The results of so many jobs, in the jobs' order."""
        results = dict(self.as_done(stage, function, count, job))
        return [results[number] for number in range(count)]

    def as_done(
        self, stage: str, function: Callable[[_Job], Measures], count: int, job: Callable[[int], _Job]
    ) -> Iterator[tuple[int, Measures]]:
        """(number, result) for each job as it ends, those in the journal first. A job is made when it is needed."""
        entries = self.journal.entries if self.journal else {}
        kept = {number: entries[name] for number in range(count) if (name := f"{stage} {number}") in entries}
        self.watch(stage, len(kept), count)
        yield from ((number, _measures(result)) for number, result in kept.items())
        jobs = ((number, job(number)) for number in range(count) if number not in kept)
        for done, (number, result) in enumerate(self._run(function, jobs), len(kept) + 1):
            if self.journal:
                self.journal.add(f"{stage} {number}", result)
            self.watch(stage, done, count)
            yield number, _measures(result)

    def _run(self, function: Callable[[_Job], Measures], jobs: Iterable[tuple[int, _Job]]) -> Iterator[tuple[int, Any]]:
        running: dict[Future[Any], int] = {}

        def collect(timeout: float | None) -> Iterator[tuple[int, Any]]:
            ended = wait(running, timeout, FIRST_COMPLETED).done
            # What succeeded is kept before a failure is raised.
            for future in sorted(ended, key=lambda future: future.cancelled() or future.exception() is not None):
                yield running.pop(future), future.result()

        try:
            for number, job in jobs:
                running[self.pool.executor.submit(_work, __version__, function, job)] = number
                yield from collect(None if len(running) >= self.pool.room else 0)
            while running:
                yield from collect(None)
        except (BrokenExecutor, CancelledError) as error:
            advice = "; the same command takes the work up again" if self.journal else ""
            raise InputError(f"the workers were lost, perhaps for want of memory or of a connection{advice}") from error


def measure(setup: Setup, scope: Scope, variants: Collection[str] | None = None) -> Measures:
    return dict(perform(setup, scope, variants).measures)


def fingerprint(setups: Iterable[Setup], *rest: object) -> str:
    """A digest of all that decides these setups' results, their cards included, and of some plain data."""
    digest = hashlib.sha256(json.dumps([__version__, rest]).encode())
    for setup in setups:
        specs = [spec.document() for spec in (setup.base, *setup.inputs.specs.values())]
        decks = {key: deck.labels for key, deck in setup.inputs.decks.items()}
        facts = [setup.name, setup.scenario.model_dump(), specs, decks, setup.seed, setup.machines, setup.settings]
        digest.update(json.dumps(facts, sort_keys=True, default=str).encode())
        for deck in setup.inputs.decks.values():
            digest.update(deck.light.tobytes() + deck.answers.tobytes())
    return digest.hexdigest()


def _work(version: str, function: Callable[[_Job], Measures], job: _Job) -> dict[str, Any]:
    """One job, on one thread, with its result as plain data."""
    if version != __version__:
        raise InputError(f"a worker has markone {__version__}; install {version} there, as it is here")
    with threadpool_limits(1):
        return {name: asdict(each) for name, each in function(job).items()}


def _measures(result: Mapping[str, Any]) -> Measures:
    return {
        name: Measure(**{**each, "interval": each["interval"] and tuple(each["interval"])})
        for name, each in result.items()
    }
