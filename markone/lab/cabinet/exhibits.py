"""The plots, pictures and tables of a run on the cabinet. Their words say what was done, and never what came of it."""

from collections.abc import Mapping, Sequence

import numpy as np

from markone.core.arrays import Floats
from markone.core.cabinet import FAULTS
from markone.core.streams import member_seeds
from markone.lab.cabinet.measures import MEANINGS, Point, measure_of, terms_of
from markone.lab.cabinet.tables import Cards, Variant, Vary
from markone.lab.cabinet.trial import Result, Trial
from markone.lab.claims import Claim
from markone.lab.findings import Curve, Gallery, Listing, Measure, Plot
from markone.lab.projection import project
from markone.lab.scenario import split_settings
from markone.lab.wording import counted, duration, estimate, listed, setting
from markone.machine.assembly import assemble

Runs = Sequence[tuple[Variant, Result]]

_X_LABELS = {"passes": "Exposures of each card", "lessons": "Cards shown"}
_SHARES = (0.0, 1.0)
_MOST_PICTURES = 52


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
            f"{label}, varied",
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


def galleries(runs: Runs, seed: int) -> list[Gallery]:
    """The cards as the first machine's retina saw them, and the values that it learned."""
    shown: dict[bytes, Gallery] = {}
    maps: list[tuple[str, Floats]] = []
    two_labels = all(len(result.trial.deck.labels) == 2 for _, result in runs)
    for variant, result in runs:
        deck, cards, seeds = result.trial.deck, result.trial.cards, member_seeds(seed, 0, 1)
        cabinet = assemble(result.trial.spec, len(deck.labels), seeds)
        by_label = np.argsort(deck.answers, kind="stable")
        rank = np.arange(len(deck)) - np.searchsorted(deck.answers[by_label], deck.answers[by_label])
        each = max(13 // len(deck.labels), len(cards.typefaces))
        chosen = by_label[rank < each][:_MOST_PICTURES]
        light, showings = deck.light[chosen][None], np.arange(len(chosen)) + 1
        retina = cabinet.retina
        lit = retina.lit(retina.levels(retina.place(light, seeds, showings), seeds, showings))[0]
        pictures = zip(deck.answers[chosen], lit.reshape(light.shape[1:]).astype(float), strict=True)
        title = f"Cards as the retina saw them: {_title(variant)}" if shown else "Cards as the retina saw them"
        shown.setdefault(light.tobytes(), Gallery(title, [(deck.labels[label], cells) for label, cells in pictures]))

        projected = project(cabinet, result.first_values)
        if two_labels and len(projected) == 1:
            maps.append((f"{_title(variant)}: {deck.labels[1]} against {deck.labels[0]}", projected[0]))
        elif not maps:
            maps += [(f"R-unit {number}", cells) for number, cells in enumerate(projected, 1)]
    caption = (
        "The first machine's final values, traced back along its wires. Light on a red cell tends to turn the R-unit "
        "to 1 (the label named first, where two are named), and on a blue cell to 0. A-units are not linear, so this "
        "is a sketch of what was learned and not the whole of it."
    )
    return [*shown.values(), Gallery("The learned values, projected on the retina", maps, caption, signed=True)]


def procedure_listing(runs: Runs) -> Listing:
    rows = [
        (_title(variant), _machine(variant, result.trial), _training(result.trial), _testing(result.trial))
        for variant, result in runs
    ]
    caption = (
        "Each machine has its own wiring and takes the cards in its own order. A test leaves the values as they are. "
        "An undecided R-unit or an unused code counts as wrong."
    )
    if any(result.trial.spec.training.mode == "spontaneous" for _, result in runs):
        caption += " A machine with no trainer is scored by whichever naming of its responses suits it best."
    return Listing("What was done", ("Variant", "Machine", "Training", "Test"), rows, caption)


def result_listing(runs: Runs) -> Listing:
    rows = [
        (
            _title(variant),
            *(estimate(measure_of(result, name)) for name in ("accuracy", "perfect")),
            f"{result.scores.at_stops.mean():.1%}",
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


def _title(variant: Variant) -> str:
    return variant.title or variant.name


def _along(result: Result, measure: str) -> list[Measure]:
    return [measure_of(result, measure, after) for after in result.tests]


def _curve(name: str, variant: Variant, x: Sequence[float], points: Sequence[Measure]) -> Curve:
    low, high = zip(*(point.interval or (point.value, point.value) for point in points), strict=True)
    return Curve.of(name, x, [point.value for point in points], low, high, series=_title(variant))


def _chance(results: Sequence[Result]) -> dict[str, float]:
    """What always naming the commonest label would score, if that is the same for all."""
    shares = {float(np.bincount(result.trial.test.answers).max() / len(result.trial.test)) for result in results}
    return {"chance": shares.pop()} if len(shares) == 1 else {}


def _machine(variant: Variant, trial: Trial) -> str:
    spec, units = trial.spec, trial.spec.association
    text = (
        f"{spec.name}: {counted(units.units, 'A-unit')}, each with {units.excitatory} excitatory and "
        f"{units.inhibitory} inhibitory wires and a threshold of {units.threshold}"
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
    return "; ".join([text, *others])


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
