"""The plots, pictures and tables of a standard scenario's report. Their text says what was done, not what was found."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from markone.core.arrays import Floats
from markone.core.projection import project
from markone.core.streams import member_seeds
from markone.lab.claims import Claim
from markone.lab.findings import Confusion, Measure, PageSection, ReportTable
from markone.lab.grid_results import curve_of, rows_by_machine
from markone.lab.kinds.standard.metrics import all_measures, along, meaning_of, terms_of
from markone.lab.kinds.standard.sections import Variant
from markone.lab.kinds.standard.teaching import TrialResult
from markone.lab.kinds.standard.trial import Trial
from markone.lab.scenario import split_settings
from markone.plots.data import Curve, Gallery, Plot
from markone.spec.units import duration
from markone.wording import capitalised

VariantResults = Sequence[tuple[Variant, TrialResult]]

_X_LABELS = {"passes": "Exposures of each card", "lessons": "Cards shown"}
_STOPPING = "A machine that meets the criterion gets no more lessons in that phase, and keeps its score until the next."
_IN_A_ROW = 13
_MOST_CARDS = 4 * _IN_A_ROW


def learning_plots(runs: VariantResults, claims: Sequence[Claim], printed: Mapping[str, list[Curve]]) -> list[Plot]:
    """Plot accuracy as training goes on, and the share of machines with no error where a claim or curve is about that.

    `printed` holds the curves to draw over a run's, by its name.
    """
    metrics = [(claim, terms_of(claim.metric)) for claim in claims if claim.metric and not claim.untestable]
    asked = {term.measure for _, terms in metrics for term in terms} | {name.rpartition(".")[2] for name in printed}
    published = {
        f"published: {claim.published:.0%}": claim.published
        for claim, terms in metrics
        if terms[0].measure == "accuracy" and claim.compare == "near" and claim.published is not None
    }
    plots = []
    for some in _sharing_a_plot(runs):
        views = [view for variant, result in some for view in _views(variant, result)]
        trials, (variant, first) = [result.trial for _, _, result in views], some[0]
        for measure in ("accuracy", *sorted(asked & {"perfect", "ever_perfect"})):
            curves = [learning_curve(f"{name}.{measure}", result, measure, series) for name, series, result in views]
            curves += [over for curve in curves for over in printed.get(curve.name, ())]
            title = "The course of learning" if measure == "accuracy" else "Machines without an error"
            if len(some) < len(runs) and len(some) == 1 and len(first.trial.phases) + len(first.trial.named_tests) > 1:
                title += f": {variant.heading}"
            plot = Plot(
                title,
                "Passes" if first.trial.unit == "passes" and first.trial.changes_cards else _X_LABELS[first.trial.unit],
                meaning_of(measure, trials).capitalize(),
                curves,
                caption=_STOPPING if any(each.procedure.until for trial in trials for each in trial.phases) else "",
                y_range=(0.0, 1.0),
                y_unit="share",
                levels=chance_level(trials) | published if measure == "accuracy" else {},
                x_marks=dict(_phase_starts(first.trial)),
            )
            plots.append(plot)
    return plots


def learning_curve(name: str, result: TrialResult, measure: str, series: str = "") -> Curve:
    """Return a measure at each scoring."""
    return curve_of(name, result.tests, along(result, measure), series)


def _sharing_a_plot(runs: VariantResults) -> list[VariantResults]:
    """Variants share a plot if they have the same axis and phases. One with named tests has a plot of its own."""
    groups: dict[object, list[tuple[Variant, TrialResult]]] = {}
    for variant, result in runs:
        trial = result.trial
        alike = variant.name if trial.named_tests else (trial.unit, *_phase_starts(trial))
        groups.setdefault(alike, []).append((variant, result))
    return list(groups.values())


def _phase_starts(trial: Trial) -> list[tuple[str, float]]:
    """The titles of phases that start together are joined."""
    titles: dict[int, list[str]] = {}
    for phase, start in zip(trial.phases, trial.starts, strict=False):
        if phase.name:
            titles.setdefault(start, []).append(phase.title)
    return [(", ".join(together), start) for start, together in titles.items()]


def _views(variant: Variant, result: TrialResult) -> list[tuple[str, str, TrialResult]]:
    """For the scored cards and each named test: how a metric starts, the legend, and the results."""
    whole = variant.heading
    if result.trial.named_tests:
        whole = "the test cards" if result.trial.is_tested else "all the taught cards"
    named = [(f"{variant.name}.{test}", test, result.on(test)) for test in result.trial.named_tests]
    return [(variant.name, whole, result), *named]


def card_galleries(runs: VariantResults, seed: int) -> list[Gallery]:
    """Show a few cards of each label through the first machine's photocells, once for each different deck."""
    shown: dict[bytes, tuple[str, list[tuple[str, Floats]]]] = {}
    for variant, result in runs:
        deck, seeds = result.trial.deck, member_seeds(seed, 0, 1)
        by_label = np.argsort(deck.answers, kind="stable")
        rank = np.arange(len(deck)) - np.searchsorted(deck.answers[by_label], deck.answers[by_label])
        faces = {face for phase in result.trial.phases for table in phase.tables for face in table.typefaces}
        each = max(_IN_A_ROW // len(deck.labels), len(faces))
        unlike = {(deck.answers[card], deck.light[card].tobytes()): card for card in by_label[rank < each]}
        chosen = np.array(list(unlike.values())[:_MOST_CARDS])
        light, showings = deck.light[chosen], np.arange(len(chosen)) + 1
        retina = result.trial.cabinet(seeds).retina
        lit = retina.lit(retina.levels(retina.place(light, seeds, showings)[None], seeds, showings)).reshape(
            light.shape
        )
        pictures = [(deck.labels[label], cells) for label, cells in zip(deck.answers[chosen], lit * 1.0, strict=True)]
        shown.setdefault(light.tobytes(), (variant.heading, pictures))
    return [
        Gallery("Cards as the retina saw them", pictures, f"{heading}." if len(shown) > 1 else "")
        for heading, pictures in shown.values()
    ]


def value_galleries(runs: VariantResults, seed: int) -> list[Gallery]:
    """Show the learned values: of every variant if each has one R-unit, and otherwise of the first variant."""
    codes = {variant.name: result.trial.cabinet(member_seeds(seed, 0, 1)).code for variant, result in runs}
    single = all(code.r_units == 1 for code in codes.values())
    first: list[tuple[str, Floats]] = []
    means: list[tuple[str, Floats]] = []
    for variant, result in runs if single else runs[:1]:
        maps, labels = _projections(result, seed), result.trial.deck.labels
        # With no trainer, which label a state stands for differs from one machine to the next.
        named = result.trial.spec.training.mode != "spontaneous"
        title = (
            f"{variant.heading}\npositive for {labels[codes[variant.name].states[:2, 0].argmax()]}"
            if named
            else variant.heading
        )
        titles = [title] if single else [f"R-unit {number + 1}" for number in range(maps.shape[1])]
        first += zip(titles, maps[0], strict=True)
        if named and len(maps) > 1:
            means += zip(titles, maps.mean(axis=0), strict=True)
    caption = (
        "Each value is traced back along its A-unit's wires. Light on a red cell tends to turn the R-unit to 1, and on "
        "a blue cell to 0. A-units are not linear, so this is a sketch of what was learned and not the whole of it."
    )
    galleries = [Gallery("The first machine's values, projected on the retina", first, caption, signed=True)]
    if means:
        galleries.append(Gallery("The same, averaged over wirings", means, signed=True))
    return galleries


def variant_tables(runs: VariantResults) -> PageSection:
    """Return the tables of what each variant did and scored."""
    rows = [
        {
            "variant": variant,
            "trial": result.trial,
            "own_keys": list(split_settings(variant.set)[0]),
            "measures": all_measures(result),
            "time": duration(60 * float(result.scores.minutes.mean())),
        }
        for variant, result in runs
    ]
    return PageSection("variants.html", {"rows": rows})


def phase_tables(runs: VariantResults) -> list[ReportTable]:
    """Return a table of each test after each phase, for every variant that has several of either."""
    tables = []
    for variant, result in runs:
        trial, measures = result.trial, all_measures(result)
        names = {phase.title: f"@{phase.name}" for phase in trial.phases if phase.name}
        if not names and not trial.named_tests:
            continue
        if not names or trial.phases[-1].name == "":
            names["At the end"] = ""
        header = ["Phase", *(capitalised(series) for _, series, _ in _views(variant, result))]
        header[1] = "Test cards" if trial.is_tested else "All the taught cards"
        tests = ["", *(f"{test}." for test in trial.named_tests)]
        rows = [[title, *(measures[f"{test}accuracy{when}"].text for test in tests)] for title, when in names.items()]
        if any(phase.name and phase.procedure.until for phase in trial.phases):
            header.append("Passes to the criterion")
            for row, when in zip(rows, names.values(), strict=True):
                row.append(_criterion_text(measures.get(f"passes_to_criterion{when}") if when else None))
        title = "Right after each phase" + (f": {variant.heading}" if len(runs) > 1 else "")
        tables.append(ReportTable(title, header, rows, "Brackets hold 95% intervals of the mean over machines."))
    return tables


def _criterion_text(passes: Measure | None) -> str:
    if passes is None or passes.by_machine is None:
        return ""
    met, machines = np.count_nonzero(~np.isnan(passes.by_machine)), len(passes.by_machine)
    return f"{passes.text}; {met:,} of {machines:,} machines met it" if met else "no machine met it"


def machine_rows(runs: VariantResults, seed: int) -> list[dict[str, Any]]:
    """Return a row for each machine of each variant."""
    return rows_by_machine({variant.name: all_measures(result) for variant, result in runs}, seed)


def confusions(runs: VariantResults) -> list[Confusion]:
    """Return each variant's last answers by label, on the scored cards and on each named test."""
    return [
        Confusion(
            f"{variant.heading}, {view.test}" if view.test else variant.heading, view.trial.deck.labels, view.confusion
        )
        for variant, result in runs
        for _, _, view in _views(variant, result)
    ]


def _projections(result: TrialResult, seed: int) -> Floats:
    """[machines, R-units, side, side]"""
    trial, seeds = result.trial, member_seeds(seed, 0, len(result.first_values))
    cabinets = (trial.cabinet(one) for one in seeds[:, None])
    return np.stack([project(cabinet, values) for cabinet, values in zip(cabinets, result.first_values, strict=True)])


def chance_level(trials: Sequence[Trial]) -> dict[str, float]:
    """Return the level of chance, if it is the same for all the trials."""
    shares = {trial.chance for trial in trials}
    return {"chance": shares.pop()} if len(shares) == 1 else {}
