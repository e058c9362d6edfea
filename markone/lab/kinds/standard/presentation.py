"""The plots, pictures and tables of a standard scenario's report. Their text says what was done, not what was found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from markone.core.arrays import Floats
from markone.core.projection import project
from markone.core.streams import member_seeds
from markone.lab.claims import Claim
from markone.lab.findings import Confusion, Measure, PageSection
from markone.lab.kinds.standard.metrics import MEASURES, NOT_SHARES, Point, meaning_of, measure_of, terms_of
from markone.lab.kinds.standard.sections import Variant, Vary
from markone.lab.kinds.standard.trial import Trial, TrialResult
from markone.lab.scenario import split_settings
from markone.machine.assembly import assemble
from markone.plots.data import Curve, Gallery, Plot
from markone.spec.units import duration

VariantResults = Sequence[tuple[Variant, TrialResult]]

_X_LABELS = {"passes": "Exposures of each card", "lessons": "Cards shown"}
_SHARES = (0.0, 1.0)
_IN_A_ROW = 13
_MOST_CARDS = 4 * _IN_A_ROW


def learning_plots(runs: VariantResults, claims: Sequence[Claim]) -> list[Plot]:
    """Plot accuracy as training goes on, and the share of machines with no error where a claim is about that."""
    metrics = [(claim, terms_of(claim.metric)) for claim in claims if claim.metric and not claim.untestable]
    asked = {term.measure for _, terms in metrics for term in terms}
    published = {
        f"published: {claim.published:.0%}": claim.published
        for claim, terms in metrics
        if terms[0].measure == "accuracy" and claim.compare == "near" and claim.published is not None
    }
    plots = []
    for unit, x_label in _X_LABELS.items():
        if not (some := [(variant, result) for variant, result in runs if result.trial.procedure.unit == unit]):
            continue
        for measure in ("accuracy", *sorted(asked & {"perfect", "ever_perfect"})):
            curves = [
                _curve(f"{variant.name}.{measure}", measure, variant, result.tests, _along(result, measure))
                for variant, result in some
            ]
            title = "The course of learning" if measure == "accuracy" else "Machines without an error"
            trials = [result.trial for _, result in some]
            levels = _chance(trials) | published if measure == "accuracy" else {}
            y_label = meaning_of(measure, trials).capitalize()
            plots.append(Plot(title, x_label, y_label, curves, y_range=_SHARES, y_unit="share", levels=levels))
    return plots


def varied_plots(vary: Vary, variants: Sequence[Variant], results: Mapping[Point, TrialResult]) -> list[Plot]:
    """Plot each measure at the end of training against the varied setting."""
    values, label = sorted(set(vary.values)), vary.label or vary.key
    rows = [(each, [results[each.name, x] for x in values]) for each in variants if (each.name, values[0]) in results]
    trials = [result.trial for _, row in rows for result in row]
    return [
        Plot(
            f"{meaning_of(measure, trials).capitalize()}, as one setting varies",
            label,
            meaning_of(measure, trials).capitalize(),
            [
                _curve(
                    f"{each.name}.{measure} by {vary.key}",
                    measure,
                    each,
                    values,
                    [measure_of(one, measure) for one in row],
                )
                for each, row in rows
            ],
            caption=f"Each point is a whole run, with {vary.key} at that value.",
            log_x=vary.log,
            y_range=None if measure in NOT_SHARES else _SHARES,
            y_unit="number" if measure in NOT_SHARES else "share",
            levels=_chance([row[0].trial for _, row in rows]) if measure == "accuracy" else {},
        )
        for measure in dict.fromkeys(vary.measures)
    ]


def card_galleries(runs: VariantResults, seed: int) -> list[Gallery]:
    """Show a few cards of each label through the first machine's photocells, once for each different deck."""
    shown: dict[bytes, tuple[str, list[tuple[str, Floats]]]] = {}
    for variant, result in runs:
        deck, seeds = result.trial.deck, member_seeds(seed, 0, 1)
        by_label = np.argsort(deck.answers, kind="stable")
        rank = np.arange(len(deck)) - np.searchsorted(deck.answers[by_label], deck.answers[by_label])
        each = max(_IN_A_ROW // len(deck.labels), len(result.trial.cards.typefaces))
        unlike = {(deck.answers[card], deck.light[card].tobytes()): card for card in by_label[rank < each]}
        chosen = np.array(list(unlike.values())[:_MOST_CARDS])
        light, showings = deck.light[chosen][None], np.arange(len(chosen)) + 1
        retina = assemble(result.trial.spec, len(deck.labels), seeds).retina
        lit = retina.lit(retina.levels(retina.place(light, seeds, showings), seeds, showings)).reshape(light.shape[1:])
        pictures = [(deck.labels[label], cells) for label, cells in zip(deck.answers[chosen], lit * 1.0, strict=True)]
        shown.setdefault(light.tobytes(), (variant.heading, pictures))
    return [
        Gallery("Cards as the retina saw them", pictures, f"{heading}." if len(shown) > 1 else "")
        for heading, pictures in shown.values()
    ]


def value_galleries(runs: VariantResults, seed: int) -> list[Gallery]:
    """Show the learned values: of every variant if each has one R-unit, and otherwise of the first variant."""
    single = all(
        len(result.trial.deck.labels) == 2 and result.trial.spec.response.coding == "binary" for _, result in runs
    )
    first: list[tuple[str, Floats]] = []
    means: list[tuple[str, Floats]] = []
    for variant, result in runs if single else runs[:1]:
        maps, labels = _projections(result, seed), result.trial.deck.labels
        # With no trainer, which label a state stands for differs from one machine to the next.
        named = result.trial.spec.training.mode != "spontaneous"
        title = f"{variant.heading}\nred for {labels[1]}" if named else variant.heading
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
            "measures": {name: measure_of(result, name) for name in MEASURES},
            "time": duration(60 * float(result.scores.minutes.mean())),
        }
        for variant, result in runs
    ]
    return PageSection("variants.html", {"rows": rows})


def machine_rows(results: Mapping[Point, TrialResult], seed: int) -> list[dict[str, Any]]:
    """Return a row for each machine of each trial. A value of the varied setting follows the variant in brackets."""
    rows = []
    for (name, value), result in results.items():
        values = np.stack([np.asarray(measure_of(result, each).by_machine) for each in MEASURES], axis=1)
        seeds, variant = member_seeds(seed, 0, len(values)).tolist(), name if value is None else f"{name}[{value:g}]"
        for number, row in enumerate(np.where(np.isnan(values), np.array(None), values).tolist()):
            rows.append(
                {"variant": variant, "machine": number, "seed": seeds[number]} | dict(zip(MEASURES, row, strict=True))
            )
    return rows


def confusions(runs: VariantResults) -> list[Confusion]:
    """Return each variant's last answers by label."""
    return [Confusion(variant.heading, result.trial.deck.labels, result.confusion) for variant, result in runs]


def _projections(result: TrialResult, seed: int) -> Floats:
    """[machines, R-units, side, side]"""
    trial, seeds = result.trial, member_seeds(seed, 0, len(result.first_values))
    cabinets = (assemble(trial.spec, len(trial.deck.labels), one) for one in seeds[:, None])
    return np.stack([project(cabinet, values) for cabinet, values in zip(cabinets, result.first_values, strict=True)])


def _chance(trials: Sequence[Trial]) -> dict[str, float]:
    """The level of chance, if it is the same for all the trials."""
    shares = {trial.chance for trial in trials}
    return {"chance": shares.pop()} if len(shares) == 1 else {}


def _along(result: TrialResult, measure: str) -> list[Measure]:
    return [measure_of(result, measure, after) for after in result.tests]


def _curve(name: str, measure: str, variant: Variant, x: Sequence[float], points: Sequence[Measure]) -> Curve:
    low, high = zip(*(point.interval or (point.value, point.value) for point in points), strict=True)
    curve = Curve.of(name, x, [point.value for point in points], low, high, series=variant.heading)
    if measure in ("perfect", "ever_perfect"):  # A machine is or is not, so there is no spread to draw.
        return curve
    return replace(curve, by_machine=np.stack([np.asarray(point.by_machine) for point in points], axis=1))
