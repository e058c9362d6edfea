"""Judging a replica's parts by its log: read it, make the model follow it, and judge what differs."""

from pathlib import Path

from markone.bench.compare.follower import follow
from markone.bench.compare.judging import Judge
from markone.bench.compare.log import Log, read_log
from markone.bench.compare.predictor import Suspects
from markone.bench.compare.results import Comparison, Mismatch, PartVerdict, Tolerances
from markone.bench.compare.steps import steps_of
from markone.bench.logs import READINGS
from markone.machine.machine import Machine

__all__ = ["Comparison", "Mismatch", "PartVerdict", "Tolerances", "compare"]


def compare(log: Log | Path | str, machine: Machine, tolerances: Tolerances | None = None) -> Comparison:
    """Judge every part of a replica by the whole of its log.

    Args:
        log: The log or a trace, or its path.
        machine: The model, as the replica stood when the log began. It is left as it is.
        tolerances: Fixed limits for single readings. By default they follow from the log's own scatter.

    Returns:
        A verdict on each part, and the first reading out of tolerance of each that fails.

    Raises:
        InputError: The log is faulty, or does not fit the machine.
    """
    log, tolerances = log if isinstance(log, Log) else read_log(Path(log)), tolerances or Tolerances()
    steps, suspects = steps_of(log, machine), Suspects()
    judge = Judge(readings := follow(steps, machine, log.coarse, suspects), machine, tolerances)
    # Where a faulty part was not read, the model cannot stand in for it. Upstream parts are settled first.
    for kind, field in (("cell", "cells"), ("a_unit", "a_units"), ("motor", "motors"), ("r_unit", "r_units")):
        if (failed := judge.failed(kind)) and len(judge.mismatches) > len(failed):  # type: ignore[arg-type]
            suspects = Suspects(**vars(suspects) | {field: failed})
            judge = Judge(readings := follow(steps, machine, log.coarse, suspects), machine, tolerances)
    count = sum(len(step.units) for step in steps if step.stage in READINGS)
    return Comparison(log.entries[-1].card, count, judge.mismatches, list(judge.verdicts()), readings)
