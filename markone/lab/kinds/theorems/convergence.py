"""The convergence theorem on the Mark I: mistakes against (R / gamma)^2, without stops and with them."""

import hashlib
from collections.abc import Callable, Collection
from functools import partial
from math import inf
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from markone.cards.deck import Deck
from markone.core.arrays import Floats
from markone.core.retina import FULL_LIGHT
from markone.core.streams import member_seeds
from markone.errors import InputError
from markone.files.toml import Table
from markone.lab.conditions import Conditions
from markone.lab.findings import Findings, Measure, ReportTable
from markone.lab.kinds.common import DeckResult, deck_of, random_dots, teach_deck
from markone.lab.scenario import Scenario
from markone.lab.scoring import mean_interval, share_measure
from markone.machine.assembly import assemble
from markone.machine.engines import choose_engine
from markone.plots.data import Curve, Gallery, Plot
from markone.spec.loading import Spec
from markone.spec.schema import MEANINGS
from markone.theory.separation import separate
from markone.wording import counted

_THE_THEOREMS_RULE = {
    "training.mode": "error-correction",
    "training.reinforcement": "alpha",
    "response.coding": "binary",
}
_TRAVEL = "potentiometer.travel_volts"


class ConvergenceTask(Table):
    """Random stimuli, given two labels in turn."""

    cards: list[Annotated[int, Field(ge=2, le=1000)]] = Field(min_length=1, max_length=20)
    """The sizes of deck. The largest is also tried with stops."""
    lit: float = Field(gt=0, lt=1)
    passes: int = Field(ge=1, le=2000)
    steps_to_stop: list[Annotated[int, Field(ge=1, le=1000)]] = Field(default=[], max_length=6)


class ConvergenceScenario(Scenario):
    """A machine's bound is taken on the activity of its own A-units, which have no bias."""

    task: ConvergenceTask

    def constants(self) -> Collection[str]:
        return [key for key in MEANINGS if key not in _THE_THEOREMS_RULE]

    def specs(self, conditions: Conditions) -> list[Spec]:
        for key, needed in _THE_THEOREMS_RULE.items():
            if conditions.spec.entries[key].value != needed:
                raise InputError(f"the convergence theorem is about {key} = {needed}, which the spec must keep")
        choose_engine(conditions.spec, conditions.engine)
        return [conditions.spec]

    def first_training(self, conditions: Conditions) -> tuple[Spec, Deck, int]:
        """Return that with the spec's own stops, on the largest deck."""
        deck = self._deck(conditions, max(self.task.cards))
        return conditions.spec, deck, self.task.passes * len(deck)

    def run(self, conditions: Conditions) -> Findings:
        spec, sizes = conditions.spec, sorted(set(self.task.cards))
        travels = {f"stop_at_{steps}": steps * spec.potentiometer.step_volts for steps in self.task.steps_to_stop}
        travels["as_specified"] = spec.potentiometer.travel_volts
        trials = [(size, inf) for size in sizes] + [(sizes[-1], travel) for travel in travels.values()]
        distinct = list(dict.fromkeys(trials))
        jobs: list[Callable[[Conditions], Any]] = [partial(self._teach, *trial) for trial in distinct]
        jobs += [partial(self._bounds, size) for size in sizes]
        done = conditions.run_jobs(jobs)
        runs = [done[distinct.index(trial)] for trial in trials]
        bounds = np.column_stack(done[len(distinct) :])

        mistakes = np.column_stack([run.mistakes.sum(axis=1) for run in runs[: len(sizes)]])
        by_stop = {"no_stops": runs[len(sizes) - 1], **dict(zip(travels, runs[len(sizes) :], strict=True))}

        worst = round(float((mistakes / bounds).max()), 6)
        measures = {"worst_ratio": Measure(worst, "most mistakes of any machine without stops, over its own bound")}
        rows = []
        for name, run in by_stop.items():
            total = run.mistakes.sum(axis=1)
            for key, successes, meaning in (
                ("converged", run.right.all(axis=1), "share of machines right on every card at the end"),
                ("within_bound", total <= bounds[:, -1], "share of machines whose mistakes stayed within their bound"),
            ):
                measures[f"{name}.{key}"] = share_measure(successes, meaning)
            failures = len(total) - np.count_nonzero(run.right.all(axis=1))
            measures[f"{name}.failures"] = Measure(int(failures), "machines wrong on some card at the end")
            shares = (f"{measures[f'{name}.{key}'].value:.0%}" for key in ("converged", "within_bound"))
            rows.append([_title(name), *shares, f"{total.mean():,.0f}", f"{run.minutes.mean() / 60:,.1f}"])
        header = ("Knobs", "Right on every card", "Within the bound", "Mean mistakes", "Machine hours")
        deck = self._deck(conditions, min(6, sizes[-1]))
        cards = [
            (deck.labels[answer], light / FULL_LIGHT) for answer, light in zip(deck.answers, deck.light, strict=True)
        ]
        unbounded = int(np.isinf(bounds).sum())
        return Findings(
            [_against_cards(sizes, mistakes, bounds), self._against_passes(by_stop, bounds[:, -1])],
            measures,
            hashlib.sha256(b"".join(digest for run in runs for digest in run.evidence)).digest(),
            [Gallery("Cards, as the retina saw them", cards)],
            [ReportTable(f"After {self.task.passes:,} passes through {sizes[-1]:,} cards", header, rows)],
            [f"In {unbounded:,} trials no plane separates the cards, so there is no bound."] if unbounded else [],
            choose_engine(spec, conditions.engine),
        )

    def _deck(self, conditions: Conditions, size: int) -> Deck:
        spec, numbers = conditions.spec, np.arange(size)
        lit = random_dots(member_seeds(conditions.seed, 0, 1), numbers, spec.cells, round(self.task.lit * spec.cells))
        return deck_of(("A", "B"), lit.reshape(size, spec.retina.side, -1), numbers % 2)

    def _teach(self, size: int, travel_volts: float, conditions: Conditions) -> DeckResult:
        spec = conditions.spec.with_settings({_TRAVEL: travel_volts})
        return teach_deck(spec, self._deck(conditions, size), self.task.passes, conditions)

    def _bounds(self, size: int, conditions: Conditions) -> Floats:
        """Each machine's mistake bound; infinite where no plane separates the cards. Noise is drawn once."""
        deck, bounds = self._deck(conditions, size), []
        for seeds in member_seeds(conditions.seed, 0, conditions.machines)[:, None]:
            (active,) = assemble(conditions.spec, 2, seeds).activity(deck.light, np.arange(size))
            separation = separate(active, deck.answers, bias=False)
            bounds.append(float(f"{separation.mistake_bound:.6g}") if separation else inf)
        return np.array(bounds)

    def _against_passes(self, by_stop: dict[str, DeckResult], bounds: Floats) -> Plot:
        passes = np.arange(1, self.task.passes + 1)
        curves = [
            Curve.of(_title(name), passes, *mean_interval(run.mistakes.cumsum(axis=1), 0))
            for name, run in by_stop.items()
        ]
        levels = {"mean bound": float(bounds.mean())} if np.isfinite(bounds).all() else {}
        caption = "A curve that levels off has converged. Where no shaft reaches its stop, curves lie on one another."
        return Plot("With stops", "Pass", "Mistakes so far", curves, caption, levels=levels)


def _against_cards(sizes: list[int], mistakes: Floats, bounds: Floats) -> Plot:
    curves = [Curve.of("Mistakes made", sizes, *mean_interval(mistakes, 1))]
    if (finite := np.isfinite(bounds).all(axis=0)).any():
        curves.append(Curve.of("The bound", np.array(sizes)[finite], *mean_interval(bounds[:, finite], 1)))
    caption = "Each machine has its own bound, (R / gamma)², from the activity of its own A-units."
    return Plot("Without stops", "Cards to learn", "Mistakes in all", curves, caption, log_x=True, log_y=True)


def _title(name: str) -> str:
    steps = name.removeprefix("stop_at_")
    if steps == name:
        return name.replace("_", " ").capitalize()
    return f"A stop {counted(int(steps), 'step')} from the centre"
