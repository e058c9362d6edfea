"""Judging a replica's parts by its log: read it, make the model follow it, and judge what differs."""

from collections.abc import Callable
from pathlib import Path

from markone.bench.compare.follower import follow
from markone.bench.compare.judging import Judge
from markone.bench.compare.log import Log, read_log
from markone.bench.compare.model import ReplicaModel, as_given, without_draws
from markone.bench.compare.predictor import Suspects
from markone.bench.compare.results import Comparison, Mismatch, PartVerdict, Tolerances
from markone.bench.compare.steps import steps_of
from markone.bench.logs import READINGS
from markone.machine.machine import Machine

__all__ = ["Comparison", "Mismatch", "PartVerdict", "Tolerances", "compare"]

_LEAST_SUPPORT = 8
"""The fewest parts that the drawn constants must predict better than the nominal ones, to count as the replica's."""


def compare(
    log: Log | Path | str,
    machine: Machine,
    tolerances: Tolerances | None = None,
    *,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Judge every part of a replica by the whole of its log.

    A constant that the machine's seed drew was never measured, and may lie anywhere within the spec's spread. It is
    taken as it stands only if the log bears the draw out, as the model's own log does.

    Args:
        log: The log or a trace, or its path.
        machine: The model, as the replica stood when the log began. It is left as it is.
        tolerances: Fixed limits for single readings. By default they follow from the log's own scatter.
        progress: Called with (done, total) as the log is followed, which may be more than once.

    Returns:
        A verdict on each part, and the first reading out of tolerance of each that fails.

    Raises:
        InputError: The log is faulty, or does not fit the machine.
    """
    log = log if isinstance(log, Log) else read_log(Path(log))
    steps, suspects = steps_of(log, machine), Suspects()

    def judged(model: ReplicaModel) -> Judge:
        return Judge(follow(steps, model, log.coarse, suspects, progress), model, tolerances or Tolerances())

    # Each judge is deleted before the next is made, since its readings are most of the memory in use.
    judge = judged(given := as_given(machine))
    if judge.mismatches and (nominal := without_draws(machine)).is_nominal:
        by_draw = list(judge.verdicts())
        del judge
        judge = judged(nominal)
        if _bears_out(by_draw, list(judge.verdicts())):
            del judge
            judge = judged(given)
    # Where a faulty part was not read, the model cannot stand in for it. Upstream parts are settled first.
    for kind, field in (("cell", "cells"), ("a_unit", "a_units"), ("motor", "motors"), ("r_unit", "r_units")):
        if (failed := judge.failed(kind)) and len(judge.mismatches) > len(failed):  # type: ignore[arg-type]
            suspects, model = Suspects(**vars(suspects) | {field: failed}), judge.model
            del judge
            judge = judged(model)
    count = sum(len(step.units) for step in steps if step.stage in READINGS)
    return Comparison(
        log.entries[-1].card, count, judge.mismatches, list(judge.verdicts()), judge.readings, judge.model
    )


def _bears_out(by_draw: list[PartVerdict], by_nominal: list[PartVerdict]) -> bool:
    """Whether the replica has the very constants that were drawn.

    It has if fewer parts fail by them, or if they predict most parts better, which by chance holds for about a third.
    """
    if sum(part.verdict == "fail" for part in by_draw) < sum(part.verdict == "fail" for part in by_nominal):
        return True
    errors = [
        (abs(drawn.mean_error), abs(nominal.mean_error))
        for drawn, nominal in zip(by_draw, by_nominal, strict=True)
        if drawn.mean_error is not None and nominal.mean_error is not None
    ]
    better, worse = sum(drawn < nominal for drawn, nominal in errors), sum(drawn > nominal for drawn, nominal in errors)
    return better >= _LEAST_SUPPORT + 3 * worse
