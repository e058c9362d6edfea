"""The calibration: a search among the assumed constants for machines that give the reported results together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

import numpy as np

from markone.lab.studies import headlines
from markone.lab.studies.headlines import TWO_TYPEFACES, Headline, HeadlineJob, checked_setups, measure_headlines
from markone.lab.studies.jobs import Runner
from markone.lab.studies.journal import Measures, fingerprint
from markone.lab.studies.sampling import Constraint, Draw, Prior, constraints_of
from markone.spec.loading import Spec

CRITERIA = (headlines.ALPHABET, TWO_TYPEFACES, headlines.E_X)
"""What a draw must give, in the order in which it is tried."""
CHECKS = (
    headlines.EIGHT_LETTERS,
    headlines.EIGHT_TAUGHT,
    headlines.NAVY_85,
    headlines.NOISE_HELD,
    headlines.NOISE_FELL,
)
"""Held out: they have no part in choosing a draw."""
PROBES = (
    replace(TWO_TYPEFACES, name="longer", title="100 passes, not 40", settings={"procedure.passes": 100}),
    replace(
        TWO_TYPEFACES,
        name="one_typeface",
        title="No roman: each block letter in two sizes, from 13 to 15 cells",
        settings={"cards.typefaces": ["block"], "cards.copies": 2, "cards.size_cells": [13, 15]},
    ),
)
"""The failure on two typefaces, with our own choices changed."""

MOST_FOLLOWED = 40
FINALISTS = 8
FINAL_FACTOR, LAST_FACTOR = 4, 20
"""The finalists, and then the best fit, are measured on so many times the wirings of a draw."""


@dataclass(frozen=True)
class Search:
    """A calibration that is yet to run."""

    prior: Prior
    seed: int
    samples: int
    machines: int
    """Wirings for each draw."""

    @cached_property
    def draws(self) -> list[Draw]:
        """Every draw, in order."""
        return [self.prior.draw(self.seed, number) for number in range(1, self.samples + 1)]

    def check(self) -> str:
        """Return the search's fingerprint. Raises `InputError` if the spec cannot run the headlines' scenarios."""
        setups = checked_setups(self.prior.spec, (*CRITERIA, *CHECKS, *PROBES))
        values = [draw.values for draw in self.draws]
        return fingerprint(setups, "calibration", self.seed, self.machines, values)

    def run(self, runner: Runner) -> "Calibration":
        """Try every draw, run the checks on the first that fit, choose the best, and measure it on new wirings."""

        def stage(name: str, draws: Sequence[Draw | None], factor: int, tasks: tuple[Headline, ...]) -> list[Measures]:
            def job(index: int) -> HeadlineJob:
                draw, spec = draws[index], self.prior.spec
                # Every draw gets new wirings in every stage.
                seed = Random(f"{self.seed} {name} {index}").getrandbits(63)
                spec = spec.with_settings(draw.values) if draw else spec
                return HeadlineJob(spec, seed, factor * self.machines, tasks, stops_at_failure=name == "Sampling")

            return runner.map(name, measure_headlines, len(draws), job)

        tried = stage("Sampling", self.draws, 1, CRITERIA)
        fits = [draw for draw, measures in zip(self.draws, tried, strict=True) if fit(measures)]
        followed = stage("Checking the region", fits[:MOST_FOLLOWED], 1, (*CRITERIA, *CHECKS, *PROBES))
        finalists = _ranked(fits, followed)[:FINALISTS]
        best = _ranked(finalists, stage("Choosing the best", finalists, FINAL_FACTOR, CRITERIA))[:1]
        start, *last = stage("Measuring it anew", [None, *best], LAST_FACTOR, (*CRITERIA, *CHECKS))
        return Calibration(self, tried, followed, start, next(iter(best), None), next(iter(last), None))


@dataclass(frozen=True)
class Calibration:
    """What a search found."""

    search: Search
    tried: Sequence[Measures]
    """For each draw, as far as the first criterion that it failed."""
    followed: Sequence[Measures]
    """For the first draws that fit, on new wirings: the criteria again, the checks and the probes."""
    start: Measures
    """Of the spec as it was given."""
    best: Draw | None
    best_measures: Measures | None
    """On wirings that had no part in choosing it."""

    @cached_property
    def fits(self) -> list[bool]:
        """Whether each draw meets every criterion."""
        return [fit(measures) for measures in self.tried]

    @property
    def fit_again(self) -> int:
        """How many of the followed draws fit on new wirings too."""
        return sum(map(fit, self.followed))

    @cached_property
    def constraints(self) -> list[Constraint]:
        """Empty if no draw fits."""
        keys = [each.key for each in self.search.prior.ranges]
        values = np.array([[draw.values[key] for key in keys] for draw in self.search.draws], float)
        return constraints_of(keys, values, np.array(self.fits)) if any(self.fits) else []

    @property
    def best_spec(self) -> Spec | None:
        """With each sampled constant graded `fitted`, which bars it as evidence in the scenarios of the criteria."""
        if self.best is None:
            return None
        search, spec = self.search, self.search.prior.spec
        source = (
            f"markone calibrate: draw {self.best.number} of {search.samples} from the ranges of {spec.name}, with seed "
            f"{search.seed}. One of {sum(self.fits)} that fit, and no estimate of the real machine's value."
        )
        table = {"grade": "fitted", "source": source, "fitted_to": [each.scenario for each in CRITERIA]}
        settings = {
            key: table | {"value": value, "range": spec.entries[key].range} for key, value in self.best.values.items()
        }
        return spec.with_settings(settings).model_copy(update={"name": "best-fit"})


def fit(measures: Measures) -> bool:
    """Whether these results meet every criterion."""
    return all(criterion.holds(measures) for criterion in CRITERIA)


def _ranked(draws: Sequence[Draw], results: Sequence[Measures]) -> list[Draw]:
    """Those that have results, by their narrowest margin on a criterion, and then by fewest flaws."""
    margins = {
        draw.number: min(criterion.margin(measures) for criterion in CRITERIA)
        for draw, measures in zip(draws, results, strict=False)
    }
    return sorted(draws[: len(results)], key=lambda draw: (-margins[draw.number], draw.flaws, draw.number))
