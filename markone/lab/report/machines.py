"""A run's machines one by one: their rows, their histograms, and their answers by label."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from markone.core.arrays import Floats
from markone.core.streams import member_seeds
from markone.lab.findings import ReportTable
from markone.lab.runs import Outcome
from markone.lab.setups import Setup
from markone.plots.data import Histogram
from markone.wording import capitalised, number

_MOST_HISTOGRAMS = 6
_MOST_ROWS = 24
_ACCURACY, _PASSES = "accuracy", "passes_to_criterion"


def machine_rows(setup: Setup, outcome: Outcome) -> list[dict[str, Any]]:
    """Return a row for each machine of each variant, all with the same keys. None stands for no value.

    A kind of scenario that has no variants gets the variant "main", with every measure that it takes of each machine.
    """
    if rows := outcome.findings.machines:
        blank = dict.fromkeys(key for row in rows for key in row)
        return [blank | dict(row) for row in rows]
    columns = {name: each.by_machine for name, each in outcome.measures.items() if each.by_machine is not None}
    seeds = member_seeds(setup.seed, 0, min(max(map(len, columns.values()), default=0), setup.machines)).tolist()
    return [
        {"variant": "main", "machine": machine, "seed": seed}
        | {name: _value(values, machine) for name, values in columns.items()}
        for machine, seed in enumerate(seeds)
    ]


def histograms(setup: Setup, outcome: Outcome) -> list[Histogram]:
    """Return one for each claim that is measured on every machine, or else of the first variant's accuracy.

    The last is of the passes to the criterion, in the first variant of which most machines meet it, unless they
    all do so within one pass.
    """
    if setup.machines < 2:
        return []
    found = []
    reported_as = "expected" if setup.scenario.origin == "ours" else "reported"
    for each in sorted(outcome.judgements, key=lambda judgement: not judgement.claim.single_run):
        claim, measure = each.claim, each.measure
        if not measure or measure.by_machine is None or claim.published is None:
            continue
        shown, mark = measure, claim.published
        if measure.scores and claim.holds(1) and not claim.holds(0):  # The report is of a machine with no error.
            shown, mark = measure.scores, 1.0
        if shown.by_machine is None or shown.counts_machines or np.count_nonzero(~np.isnan(shown.by_machine)) < 2:
            continue
        agreeing = np.array([claim.holds(value) for value in measure.by_machine.tolist()])
        title = f"{claim.id}: {agreeing.sum():,} of {len(agreeing):,} give it"
        marked_as = "our reading" if claim.reading else reported_as
        found.append(
            Histogram(title, capitalised(shown.meaning), shown.by_machine, shown.unit, mark, marked_as, agreeing)
        )
    found = found[: _MOST_HISTOGRAMS - 1]
    variants = _by_variant(outcome.findings.machines)
    first, titles = next(iter(variants), ""), _titles(setup)
    if not found and (accuracy := outcome.measures.get(f"{first}.{_ACCURACY}")):
        values = variants[first][_ACCURACY]
        found.append(
            Histogram(f"{titles.get(first, first)}: at the end", capitalised(accuracy.meaning), values, "share")
        )
    for variant, columns in variants.items():
        met = np.count_nonzero(~np.isnan(passes := columns[_PASSES]))
        if 2 * met >= len(passes) and np.nanmax(passes) >= 1:
            title = f"{titles.get(variant, variant)}: {met:,} of {len(passes):,} met the criterion"
            return [*found, Histogram(title, "Passes to the criterion", passes)]
    return found


def spread_table(setup: Setup, outcome: Outcome) -> ReportTable | None:
    """Return each variant's worst, middle and best machine, and the passes that they took to the criterion."""
    variants = _by_variant(outcome.findings.machines)
    if setup.machines < 2 or not variants:
        return None
    titles = _titles(setup)
    plain = [name for name in variants if name in titles] or list(variants)
    rows = []
    for name in plain[:_MOST_ROWS]:
        accuracy, passes = (
            values[~np.isnan(values)] for values in (variants[name][key] for key in (_ACCURACY, _PASSES))
        )
        met = f"{len(passes):,} of {len(variants[name][_PASSES]):,}"
        rows.append([titles.get(name, name), _median_and_range(accuracy, "share"), met, _median_and_range(passes)])
    return ReportTable(
        "From the worst machine to the best",
        ("Variant", "Cards right at the end", "Met the criterion", "Passes to the criterion"),
        rows,
        "The median machine, with the lowest and the highest in brackets. Unless the scenario sets another, the "
        "criterion is a scoring with no error. Passes are of the machines that met it. machines.csv has every machine.",
    )


def confusion_rows(outcome: Outcome) -> Iterator[tuple[str, str, str, int]]:
    """Yield (variant, label, answer, count) for every answer that was given. The answer is empty for none."""
    for each in outcome.findings.confusions:
        answers = [*each.labels, ""]
        for label, answer in np.argwhere(each.counts).tolist():
            yield each.title, each.labels[label], answers[answer], int(each.counts[label, answer])


def _titles(setup: Setup) -> dict[str, str]:
    return {each.name: each.heading for each in getattr(setup.scenario, "variants", ())}


def _by_variant(rows: Sequence[Mapping[str, Any]]) -> dict[str, dict[str, Floats]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["variant"]].append(row)
    return {
        variant: {key: np.array([row.get(key) for row in own], float) for key in (_ACCURACY, _PASSES)}
        for variant, own in grouped.items()
    }


def _median_and_range(values: Floats, unit: str = "number") -> str:
    if not len(values):
        return "\N{EN DASH}"
    low, median, high = (number(value, unit) for value in np.percentile(values, [0, 50, 100]).tolist())
    return median if low == high else f"{median} ({low.removesuffix('%')} to {high})"


def _value(values: Floats, machine: int) -> float | None:
    return float(values[machine]) if machine < len(values) and not np.isnan(values[machine]) else None
