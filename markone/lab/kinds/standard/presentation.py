"""The plots and tables of a run on the cabinet. Their words say what was done, and never what came of it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from markone.core.arrays import Floats
from markone.core.cabinet import FAULTS
from markone.core.projection import project
from markone.core.streams import member_seeds
from markone.lab.claims import Claim
from markone.lab.findings import Listing, Measure
from markone.lab.kinds.standard.metrics import MEANINGS, Point, measure_of, terms_of
from markone.lab.kinds.standard.sections import Cards, Variant, Vary
from markone.lab.kinds.standard.trial import Trial, TrialResult
from markone.lab.scenario import split_settings
from markone.machine.assembly import assemble
from markone.plots.data import Curve, Gallery, Plot
from markone.spec.units import duration
from markone.wording import counted, listed, number, setting

Runs = Sequence[tuple[Variant, TrialResult]]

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


def varied_plots(vary: Vary, variants: Sequence[Variant], results: Mapping[Point, TrialResult]) -> list[Plot]:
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
            *(measure_of(result, name).text for name in ("accuracy", "perfect")),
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


def _along(result: TrialResult, measure: str) -> list[Measure]:
    return [measure_of(result, measure, after) for after in result.tests]


def _curve(name: str, variant: Variant, x: Sequence[float], points: Sequence[Measure]) -> Curve:
    low, high = zip(*(point.interval or (point.value, point.value) for point in points), strict=True)
    return Curve.of(name, x, [point.value for point in points], low, high, series=variant.heading)


def _chance(results: Sequence[TrialResult]) -> dict[str, float]:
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


_IN_A_ROW = 13
_MOST_CARDS = 4 * _IN_A_ROW


def card_galleries(runs: Runs, seed: int) -> list[Gallery]:
    """A few cards of each label, through the first machine's photocells, for each deck that differs from the rest."""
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


def value_galleries(runs: Runs, seed: int) -> list[Gallery]:
    """Each variant's one R-unit if that is all it has, and otherwise the first variant's R-units."""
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
    return galleries + [Gallery("The same, averaged over wirings", means, signed=True)] * bool(means)


def _projections(result: TrialResult, seed: int) -> Floats:
    """[machines, R-units, side, side]"""
    trial, seeds = result.trial, member_seeds(seed, 0, len(result.first_values))
    cabinets = (assemble(trial.spec, len(trial.deck.labels), one) for one in seeds[:, None])
    return np.stack([project(cabinet, values) for cabinet, values in zip(cabinets, result.first_values, strict=True)])
