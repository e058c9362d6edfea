"""The standard scenario: its variants become trials, and their results become findings."""

import hashlib
import math
from collections.abc import Collection, Mapping
from typing import Any, Self

from pydantic import Field, ValidationInfo, model_validator

from markone.cards.deck import Deck
from markone.errors import InputError, error_context, suggestion
from markone.lab.findings import Findings
from markone.lab.kinds.standard import presentation
from markone.lab.kinds.standard.decks import make_decks
from markone.lab.kinds.standard.metrics import MEASURES, Point, Term, evaluate, measure_of, terms_of
from markone.lab.kinds.standard.sections import DamagePlan, Procedure, Variant, Vary
from markone.lab.kinds.standard.stimuli import Cards, FreshCards
from markone.lab.kinds.standard.trial import Trial, TrialResult, check_lessons, run_trial
from markone.lab.scenario import Conditions, Scenario, is_stored, split_settings
from markone.machine.engines import choose_engine
from markone.spec.loading import Spec
from markone.spec.schema import MEANINGS

_MAX_CELLS_IN_ALL = 250_000_000


class StandardScenario(Scenario):
    """The kind of a scenario file that names none. docs/scenarios.md describes its keys."""

    checks_metrics = True

    cards: Cards
    test: FreshCards | None = None
    procedure: Procedure = Procedure()
    damage: DamagePlan | None = None
    variants: list[Variant] = Field(default=[Variant(name="main")], min_length=1, max_length=20)
    vary: Vary | None = None

    def constants(self) -> Collection[str]:
        return [key for key in MEANINGS if self._free_variants(key)]

    def specs(self, conditions: Conditions) -> list[Spec]:
        for key in conditions.settings:
            if not self._free_variants(key):
                raise InputError(f"{key} would change nothing, since each of the scenario's variants sets it")
        return [trial.spec for trial in self.trials(conditions).values()]

    def first_training(self, conditions: Conditions) -> tuple[Spec, Deck, int]:
        """Return that of the first variant asked for, up to any damage."""
        trial = self._trial(conditions, next(iter(conditions.variants or self._names())))
        return trial.spec, trial.deck, trial.lessons

    def document(self) -> dict[str, Any]:
        """`[test]` has no defaults to write out, since a key that it lacks is taken from `[cards]`."""
        return super().document() | {"test": self.test and self.test.model_dump(exclude_unset=True)}

    def run(self, conditions: Conditions) -> Findings:
        trials = self.trials(conditions)
        advance = conditions.progress_counter(conditions.machines * sum(each.all_lessons for each in trials.values()))
        results: dict[Point, TrialResult] = {}
        evidence = hashlib.sha256()
        for point, trial in trials.items():
            tests = self._tests(point, trial, conditions)
            results[point] = run_trial(trial, conditions.seed, conditions.machines, tests, advance)
            evidence.update(results[point].scores.digests.tobytes())

        whole = {name: result for (name, value), result in results.items() if value is None}
        measures = {f"{name}.{each}": measure_of(result, each) for name, result in whole.items() for each in MEASURES}
        measures = {name: measure for name, measure in measures.items() if not math.isnan(measure.value)}
        for claim in self.claims:
            if claim.metric and (measure := evaluate(claim.metric, results)):
                measures[claim.metric] = measure

        titled = [(variant, whole[variant.name]) for variant in self.variants if variant.name in whole]
        plots = presentation.learning_plots(titled, self.claims) if conditions.scope != "claims" else []
        if conditions.scope != "report":
            return Findings(plots, measures, evidence.digest())
        if self.vary:
            plots += presentation.varied_plots(self.vary, self.variants, results)
        return Findings(
            plots,
            measures,
            evidence.digest(),
            galleries=[
                *presentation.card_galleries(titled, conditions.seed),
                *presentation.value_galleries(titled, conditions.seed),
            ],
            sections=[presentation.variant_tables(titled)],
            notes=[*conditions.inputs.notes, *self._notes(conditions, trials)],
            machines=presentation.machine_rows(results, conditions.seed),
            confusions=presentation.confusions(titled),
            engine=" and ".join(sorted({trial.engine for trial in trials.values()})),
        )

    def trials(self, conditions: Conditions) -> dict[Point, Trial]:
        """Return the trials that the conditions call for, in the scenario's order."""
        names = [self._variant(name).name for name in conditions.variants or ()] or self._names()
        claimed = {term.point for term in self._terms()}
        points: list[Point] = [(name, None) for name in self._names()]
        if self.vary:
            points += [(name, value) for name in self._free_variants(self.vary.key) for value in self.vary.values]
        wanted = {
            "report": points,
            "measures": [point for point in points if point[1] is None or point in claimed],
            "claims": [point for point in points if point in claimed],
        }[conditions.scope]
        trials: dict[Point, Trial] = {}
        cells: dict[int, int] = {}
        for point in (point for point in wanted if point[0] in names):
            trials[point] = trial = self._trial(conditions, *point)
            cells |= {id(deck.light): deck.light.size for deck in (trial.deck, trial.test)}
            if sum(cells.values()) > _MAX_CELLS_IN_ALL:
                raise InputError(f"the cards of all the variants exceed the limit of {_MAX_CELLS_IN_ALL:,} cells")
        return trials

    def _trial(self, conditions: Conditions, name: str, value: float | None = None) -> Trial:
        """One variant, at one value of the varied setting. Its own settings override all others."""
        variant = self._variant(name)
        of_spec, own = split_settings({**variant.set, **self._varied(value)})
        spec = conditions.spec
        if variant.spec:
            spec = conditions.inputs.spec(variant.spec).with_settings(self.set, "Chosen by the scenario.")
            spec = spec.with_settings(split_settings(conditions.settings)[0], "Set for this run.")
        with error_context(f"the variant {name!r}" if value is None else "[vary]"):
            spec = spec.with_settings(of_spec, f"Chosen by the variant {name!r}.") if of_spec else spec
            changed = self.with_settings(own, "settings")
        check_lessons(changed.procedure, changed.damage, changed.cards.count)
        deck, test = make_decks(changed.cards, changed.test, spec.retina.side, conditions.seed, conditions.inputs)
        engine = choose_engine(spec, conditions.engine)
        return Trial(spec, changed.cards, changed.test, deck, test, changed.procedure, changed.damage, engine)

    def _tests(self, point: Point, trial: Trial, conditions: Conditions) -> list[int]:
        """When to score the machines. Scoring changes nothing, so it is skipped where no result needs it."""
        terms, length = [term for term in self._terms() if term.point == point], trial.procedure.length
        tests = {length, *(term.after for term in terms if term.after is not None and term.after <= length)}
        measures: list[str] = [term.measure for term in terms]
        if self.vary and point[1] is not None:
            measures += self.vary.measures
        if {"ever_perfect", "passes_to_criterion"} & set(measures) or (
            point[1] is None and conditions.scope != "claims"
        ):
            tests |= set(trial.procedure.tests)
        return sorted(tests)

    def _notes(self, conditions: Conditions, trials: Mapping[Point, Trial]) -> list[str]:
        notes = []
        if reasons := dict.fromkeys(reason for trial in trials.values() for reason in trial.spec.clock_reasons()):
            notes.append(f"The event engine was selected, because time matters with {', '.join(reasons)}.")
        for variant in self.variants:
            kept = [key for key in conditions.settings if variant.name not in self._free_variants(key)]
            if kept:
                notes.append(f"The variant {variant.name!r} keeps its own {', '.join(kept)}, whatever is set.")
            if variant.spec and conditions.spec.name not in (self.spec, variant.spec):
                notes.append(f"The variant {variant.name!r} keeps its own spec, {variant.spec}.")
        return notes

    def _names(self) -> list[str]:
        return [variant.name for variant in self.variants]

    def _variant(self, name: str) -> Variant:
        if name not in self._names():
            raise InputError(f"there is no variant {name!r}; {suggestion(name, self._names())}")
        return self.variants[self._names().index(name)]

    def _free_variants(self, key: str) -> list[str]:
        """The variants that do not set this key themselves."""
        return [each.name for each in self.variants if not any(key in part for part in split_settings(each.set))]

    def _varied(self, value: float | None) -> dict[str, Any]:
        return {} if value is None or self.vary is None else {self.vary.key: value}

    def _terms(self) -> list[Term]:
        return [term for claim in self.claims if claim.metric for term in terms_of(claim.metric)]

    @model_validator(mode="after")
    def _check_cards(self, info: ValidationInfo) -> Self:
        if not self.cards.source:
            raise ValueError("cards needs one of figures, dots and folder")
        if self.test and not self.test.over(self.cards).source:
            raise ValueError("test needs one of figures, dots and folder")
        if not is_stored(info):
            self.cards.check_keys("cards", self.cards.model_fields_set)
            if self.test:
                self.test.over(self.cards).check_keys("test", self.test.model_fields_set)
        return self

    @model_validator(mode="after")
    def _check_variants_and_metrics(self) -> Self:
        if len(set(self._names())) < len(self.variants):
            raise ValueError("two variants have the same name")
        varied = self._free_variants(self.vary.key) if self.vary else []
        if self.vary and not varied:
            raise ValueError(f"vary.key would change nothing, since each variant sets {self.vary.key}")
        for number, claim in enumerate(self.claims, 1):
            try:
                for name, value in (term.point for term in terms_of(claim.metric)) if claim.metric else ():
                    self._variant(name)
                    if value is not None and not (self.vary and name in varied and value in self.vary.values):
                        raise InputError(f"{value:g} is not among the values that [vary] gives to {name!r}")
            except InputError as error:
                raise ValueError(f"claims[{number}].metric: {error}") from error
        return self
