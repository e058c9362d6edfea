"""The plots and tables of a run on the cabinet. Their words say what was done, and never what came of it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from markone.core.cabinet import FAULTS
from markone.lab.claims import Claim
from markone.lab.findings import Listing, Measure
from markone.lab.kinds.standard.measures import MEANINGS, Point, measure_of, terms_of
from markone.lab.kinds.standard.tables import Cards, Variant, Vary
from markone.lab.kinds.standard.trial import Result, Trial
from markone.lab.scenario import split_settings
from markone.lab.wording import counted, estimate, listed, number, setting
from markone.plots.data import Curve, Plot
from markone.spec.units import duration

Runs = Sequence[tuple[Variant, Result]]

_X_LABELS = {"passes": "Exposures of each card", "lessons": "Cards shown"}
_SHARES = (0.0, 1.0)


def learning_plots(runs: Runs, claims: Sequence[Claim]) -> list[Plot]:
    """Accuracy as training goes on; and the share of faultless machines, where a claim is about that."""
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
                _curve(f"{variant.name}.{measure}", variant, result.tests, _along(result, measure))
                for variant, result in some
            ]
            title = "The course of learning" if measure == "accuracy" else "Machines without an error"
            levels = _chance([result for _, result in some]) | published if measure == "accuracy" else {}
            y_label = MEANINGS[measure].capitalize()
            plots.append(Plot(title, x_label, y_label, curves, y_range=_SHARES, y_unit="share", levels=levels))
    return plots


def varied_plots(vary: Vary, variants: Sequence[Variant], results: Mapping[Point, Result]) -> list[Plot]:
    """Each measure at the end of training, against the varied setting."""
    values, label = sorted(set(vary.values)), vary.label or vary.key
    rows = [(each, [results[each.name, x] for x in values]) for each in variants if (each.name, values[0]) in results]
    return [
        Plot(
            f"{MEANINGS[measure].capitalize()}, as one setting varies",
            label,
            MEANINGS[measure].capitalize(),
            [
                _curve(f"{each.name}.{measure} by {vary.key}", each, values, [measure_of(one, measure) for one in row])
                for each, row in rows
            ],
            caption=f"Each point is a whole run, with {vary.key} at that value.",
            log_x=vary.log,
            y_range=None if measure == "minutes" else _SHARES,
            y_unit="number" if measure == "minutes" else "share",
            levels=_chance([row[0] for _, row in rows]) if measure == "accuracy" else {},
        )
        for measure in dict.fromkeys(vary.measures)
    ]


def procedure_listing(runs: Runs) -> Listing:
    rows = [
        (variant.heading, _machine(variant, result.trial), _training(result.trial), _testing(result.trial))
        for variant, result in runs
    ]
    told = [rows[0]] + [
        (row[0], *("As above" if cell == over else cell for cell, over in zip(row[1:], above[1:], strict=True)))
        for above, row in pairwise(rows)
    ]
    caption = (
        "Each machine has its own wiring and takes the cards in its own order. A test leaves the values as they are. "
        "An undecided R-unit or an unused code counts as wrong."
    )
    if any(result.trial.spec.training.mode == "spontaneous" for _, result in runs):
        caption += " A machine with no trainer is scored by whichever naming of its responses suits it best."
    return Listing("What was done", ("Variant", "Machine", "Training", "Test"), told, caption)


def result_listing(runs: Runs) -> Listing:
    rows = [
        (
            variant.heading,
            *(estimate(measure_of(result, name)) for name in ("accuracy", "perfect")),
            number(round(float(result.scores.at_stops.mean()), 3), "share"),
            duration(60 * float(result.scores.minutes.mean())),
        )
        for variant, result in runs
    ]
    header = ("Variant", "Test cards right", "Machines with no error", "Values at a stop", "Machine time")
    caption = (
        "Brackets hold 95% intervals. Machine time is the mean time that training would take an operator at the "
        "cabinet, by the spec's timings; no timing of the real machine is on record."
    )
    return Listing("At the end of the run", header, rows, caption)


def _along(result: Result, measure: str) -> list[Measure]:
    return [measure_of(result, measure, after) for after in result.tests]


def _curve(name: str, variant: Variant, x: Sequence[float], points: Sequence[Measure]) -> Curve:
    low, high = zip(*(point.interval or (point.value, point.value) for point in points), strict=True)
    return Curve.of(name, x, [point.value for point in points], low, high, series=variant.heading)


def _chance(results: Sequence[Result]) -> dict[str, float]:
    """What always naming the commonest label would score, if that is the same for all."""
    shares = {float(np.bincount(result.trial.test.answers).max() / len(result.trial.test)) for result in results}
    return {"chance": shares.pop()} if len(shares) == 1 else {}


def _machine(variant: Variant, trial: Trial) -> str:
    spec, units = trial.spec, trial.spec.association
    text = (
        f"{counted(units.units, 'A-unit')} of {units.excitatory} excitatory and {units.inhibitory} inhibitory wires, "
        f"threshold {units.threshold}"
    )
    own = split_settings(variant.set)[0]
    told: tuple[str, ...] = (
        "association.units",
        "association.excitatory",
        "association.inhibitory",
        "association.threshold",
    )
    told += ("training.mode", "training.reinforcement")
    others = [setting(key, spec.entries[key].value) for key in own if key not in told]
    return "; ".join([text, f"spec {spec.name}", *others])


def _training(trial: Trial) -> str:
    training, procedure = trial.spec.training, trial.procedure
    length = (
        f"{counted(procedure.lessons, 'lesson')} from"
        if procedure.lessons
        else f"{counted(procedure.passes, 'pass', 'passes')} through"
    )
    mode = training.mode.replace("-", " ").capitalize()
    text = f"{mode}, {training.reinforcement} rule; {length} {counted(len(trial.deck), 'card')}: {_cards(trial.cards)}"
    if trial.damage and (faults := [f"{count:,} {kind}" for kind in FAULTS if (count := getattr(trial.damage, kind))]):
        text += "; then " + listed(faults).replace("a_units", "A-units").replace("_", " ")
    if trial.damage and trial.damage.passes:
        text += f"; then {counted(trial.damage.passes, 'more pass', 'more passes')}"
    return text


def _testing(trial: Trial) -> str:
    count = counted(len(trial.test), "card")
    if trial.test_cards is None:
        return "The same cards"
    if trial.test_cards.held_out:
        return f"{count} held out of the lessons"
    fresh = _cards(trial.test_cards.over(trial.cards))
    return f"{count} made afresh in the same way" if fresh == _cards(trial.cards) else f"{count}: {fresh}"


def _cards(cards: Cards) -> str:
    if cards.folder:
        parts = [f"the images in {cards.folder}, framing {cards.framing}"]
    elif cards.dots:
        parts = [f"{counted(cards.patterns, 'pattern')} of {counted(cards.dots, 'random dot')} for each label"]
    else:
        letters = [figure for figure in cards.figures if len(figure) == 1]
        names = listed(cards.figures) if len(cards.figures) <= 8 else counted(len(cards.figures), "figure")
        names = "A to Z" if len(letters) == len(cards.figures) == 26 else names
        parts = [names + (f" in {listed(cards.typefaces)}" if letters else "")]
        parts.append(" to ".join(f"{size:g}" for size in dict.fromkeys(cards.size_cells)) + " cells wide")
        parts += [f"placed {' or '.join(cards.places)}"] * bool(cards.places)
        across, down = cards.shift_cells
        shift = f"{across:g} cells each way" if across == down else f"{across:g} cells across and {down:g} down"
        parts += [f"shifted up to {shift}"] * bool(across or down)
        parts += [f"turned up to {cards.turn_degrees:g}°"] * bool(cards.turn_degrees)
    return ", ".join(parts + [f"{100 * cards.noise:g}% of cells inverted"] * bool(cards.noise))
