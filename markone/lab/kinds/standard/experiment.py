"""The standard scenario: its variants become trials, and their results become findings."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from markone.errors import InputError, error_context, suggestion
from markone.lab.claims import Claim
from markone.lab.conditions import Conditions
from markone.lab.findings import Findings, Measure
from markone.lab.grid import typed_value
from markone.lab.grid_results import GridResults, curve_of
from markone.lab.kinds.standard import digitised, presentation, teaching
from markone.lab.kinds.standard.design import Design
from markone.lab.kinds.standard.metrics import Point, Term, all_measures, evaluate, measure_of, terms_of
from markone.lab.kinds.standard.sections import DigitisedCurve, Variant, Vary
from markone.lab.kinds.standard.teaching import TrialResult
from markone.lab.kinds.standard.trial import Trial
from markone.lab.scenario import overruled, split_settings
from markone.machine.state import MachineState, OperatorProgress, OperatorState
from markone.plots.data import Curve, Plot
from markone.spec.loading import Spec
from markone.spec.schema import KEYS, MEANINGS

_MAX_CELLS_IN_ALL = 250_000_000
_GAP = re.compile(r"\s*gap\(\s*(.*?)\s*\)\s*")
_FOLLOWED = re.compile(r"\.(ever_perfect|passes_to_criterion)$")
_CURVE_MEASURES = ("accuracy", "perfect", "ever_perfect")

Results = Mapping[Point, TrialResult]


class StandardScenario(Design):
    """The kind of a scenario file that names none. docs/scenarios.md describes its keys."""

    checks_metrics = True
    takes_a_machine = True

    variants: list[Variant] = Field(default=[Variant(name="main")], min_length=1, max_length=20)
    vary: Vary | None = None
    curves: list[DigitisedCurve] = Field(default=[], max_length=10)

    def constants(self) -> Collection[str]:
        return [key for key in MEANINGS if self._free_variants(key)]

    def claims_resting_on(self, key: str) -> list[Claim]:
        """A key does not reach a variant that sets it itself."""
        free = self._free_variants(key)
        claims = super().claims_resting_on(key)
        return [claim for claim in claims if any(term.point[0] in free for term in self._terms_of(claim))]

    def specs(self, conditions: Conditions) -> list[Spec]:
        chosen = self._chosen(conditions)
        for key in conditions.settings:
            if not (free := [name for name in self._free_variants(key) if name in chosen]):
                raise InputError(f"{key} would change nothing, since each of the scenario's variants sets it")
            self._check_taken(key, free)
        if self.vary:
            self._check_taken(self.vary.key, self._free_variants(self.vary.key))
        for curve in self.curves:
            digitised.points_of(curve, conditions.inputs)
        return [trial.spec for trial in self.trials(conditions).values()]

    def remarks(self, conditions: Conditions) -> list[str]:
        remarks, users = super().remarks(conditions), conditions.users_spec
        for variant in map(self._variant, self._chosen(conditions)):
            who = f"The variant {variant.name!r}"
            if kept := [key for key in conditions.settings if variant.name not in self._free_variants(key)]:
                remarks.append(f"{who} keeps its own {', '.join(kept)}, whatever is set.")
            if variant.spec and (conditions.inputs.start or conditions.spec.name not in (self.spec, variant.spec)):
                remarks.append(f"{who} keeps its own spec, {variant.spec}.")
            elif users and (own := {k: v for k, v in split_settings(variant.set)[0].items() if k not in kept}):
                remarks += overruled(who, conditions, self._spec(conditions, variant, own), own)
        return remarks

    def first_machine(self, conditions: Conditions) -> tuple[MachineState, OperatorState]:
        """Return that of the first variant asked for."""
        return teaching.first_machine(self._trial(conditions, self._chosen(conditions)[0]), conditions.seed)

    def last_machine(self, conditions: Conditions) -> tuple[MachineState, OperatorState]:
        """Return that of the first variant asked for. It frames pictures as suits the cards that it was taught."""
        trial = self._trial(conditions, self._chosen(conditions)[0])
        state, cards = teaching.last_state(trial, conditions.seed), trial.cards
        if not trial.start:
            by_place = cards.dots or cards.places or any(cards.shift_cells)
            state = replace(state, framing=cards.framing if cards.folder else "fixed" if by_place else "fit")
        last = trial.phases[-1]
        return state, OperatorState(last.deck, last.procedure.order == "drawn", OperatorProgress())

    def run(self, conditions: Conditions) -> Findings:
        trials = self.trials(conditions)
        tested = [(trial, self._tests(point, trial, conditions)) for point, trial in trials.items()]
        results = dict(zip(trials, teaching.run_trials(tested, conditions), strict=True))
        evidence = hashlib.sha256(b"".join(result.scores.digests.tobytes() for result in results.values()))

        printed, gaps, short = self._compared(results, conditions)
        measures = _measures_of(results) | {f"gap({name})": gap for name, gap in gaps.items()}
        for claim in (claim for claim in self.claims if claim.metric):
            named = _GAP.fullmatch(claim.metric)
            if measure := gaps.get(named[1]) if named else evaluate(claim.metric, results):
                measures[claim.metric] = measure

        titled = [(each, results[each.name, None]) for each in self.variants if (each.name, None) in results]
        plain = [claim for claim in self.claims if not _GAP.fullmatch(claim.metric)]
        plots = presentation.learning_plots(titled, plain, printed) if conditions.scope != "claims" else []
        if conditions.scope != "report":
            return Findings(plots, measures, evidence.digest())
        grid = self._grid(results)
        notes = [*conditions.inputs.notes, *short]
        if reasons := dict.fromkeys(reason for trial in trials.values() for reason in trial.spec.clock_reasons()):
            notes.append(f"The event engine was selected, because time matters with {', '.join(reasons)}.")
        return Findings(
            [*plots, *(self._varied_plots(grid, results, printed) if grid else ())],
            measures,
            evidence.digest(),
            galleries=[
                *presentation.card_galleries(titled, conditions.seed),
                *presentation.value_galleries(titled, conditions.seed),
            ],
            tables=[*presentation.phase_tables(titled), *([grid.table()] if grid else ())],
            sections=[presentation.variant_tables(titled)],
            notes=notes,
            machines=[
                *presentation.machine_rows(titled, conditions.seed),
                *(grid.machine_rows(conditions.seed) if grid else ()),
            ],
            confusions=presentation.confusions(titled),
            engine=" and ".join(sorted({trial.engine for trial in trials.values()})),
            grid_csv=grid.csv() if grid else "",
        )

    def trials(self, conditions: Conditions) -> dict[Point, Trial]:
        """Return the trials that the conditions call for, in the scenario's order."""
        names, terms = self._chosen(conditions), self._terms()
        claimed = {term.point for term in terms}
        values = self.vary.axis.values if self.vary else []
        points: dict[Point, Any] = {(name, None): None for name in self._names()}
        points |= {(name, _as_point(value)): value for name in self._varied_names() for value in values}
        wanted = {
            "report": points,
            "measures": [point for point in points if point[1] is None or point in claimed],
            "claims": [point for point in points if point in claimed],
        }[conditions.scope]
        trials: dict[Point, Trial] = {}
        cells: dict[int, int] = {}
        for point in (point for point in wanted if point[0] in names):
            trials[point] = trial = self._trial(conditions, point[0], points[point])
            cells |= {id(deck.light): deck.light.size for deck in trial.decks}
            if sum(cells.values()) > _MAX_CELLS_IN_ALL:
                raise InputError(f"the cards of all the variants exceed the limit of {_MAX_CELLS_IN_ALL:,} cells")
            for term in (*terms, *self._drawn_terms(), *self._varied_terms()):
                if term.point == point:
                    _check_names(term, trial)
        return trials

    def _trial(self, conditions: Conditions, name: str, value: Any = None) -> Trial:
        """One variant, at one value of the varied setting. Its own settings override all others."""
        variant = self._variant(name)
        varied = {} if value is None or self.vary is None else {self.vary.key: value}
        of_spec, own = split_settings({**variant.set, **varied})
        with error_context(f"the variant {name!r}" if value is None else "[vary]"):
            spec, changed = self._spec(conditions, variant, of_spec), self.with_settings(own, "settings")
        return changed.trial(spec, conditions)

    def _spec(self, conditions: Conditions, variant: Variant, settings: Mapping[str, Any]) -> Spec:
        spec, start = conditions.spec, conditions.inputs.start
        if variant.spec:
            own = conditions.inputs.spec(variant.spec)
            if start:
                wired = {key: spec.entries[key].model_dump(exclude_none=True) for key in KEYS if KEYS[key].built_in}
                own = own.with_settings(wired)
            spec = own.with_settings(self.set_for(start), "Chosen by the scenario.")
            spec = spec.with_settings(split_settings(conditions.settings)[0], "Set for this run.")
        return spec.with_settings(settings, f"Chosen by the variant {variant.name!r}.") if settings else spec

    def _check_taken(self, key: str, names: Collection[str]) -> None:
        def takes(name: str) -> bool:
            with error_context(f"the variant {name!r}"):
                return self.with_settings(split_settings(self._variant(name).set)[1], "settings").takes(key)

        if not any(map(takes, names)):
            why = "every phase gives its own" if key.startswith("procedure.") else "the wiring comes from a file"
            raise InputError(f"{key} would change nothing, since {why}")

    def _tests(self, point: Point, trial: Trial, conditions: Conditions) -> set[int]:
        """When to score the machines. Scoring changes nothing, so it is skipped where no result needs it."""
        terms = [term for term in (*self._terms(), *self._varied_terms()) if term.point == point]
        tests = {term.after for term in terms if term.after is not None}
        followed = any(term.measure in ("ever_perfect", "passes_to_criterion") for term in terms)
        if followed or (point[1] is None and (self.curves or conditions.scope != "claims")):
            tests |= set(trial.tests)
        return tests

    # The varied setting

    def _varied_names(self) -> list[str]:
        return self._free_variants(self.vary.key) if self.vary else []

    def _at_each_value(self, metric: str) -> list[Term]:
        (term,), values = terms_of(metric), self.vary.axis.values if self.vary else ()
        return [replace(term, point=(term.point[0], _as_point(value))) for value in values]

    def _varied_metrics(self) -> list[str]:
        """What is plotted against the varied setting."""
        own = [f"{name}.{each}" for each in self.vary.measures for name in self._varied_names()] if self.vary else []
        return list(dict.fromkeys([*own, *(curve.of for curve in self.curves if curve.x == "vary")]))

    def _varied_terms(self) -> list[Term]:
        return [term for metric in self._varied_metrics() for term in self._at_each_value(metric)]

    def _grid(self, results: Results) -> GridResults | None:
        """The results at each value, as a sweep has them."""
        if not self.vary or all(value is None for _, value in results):
            return None
        rows = []
        for value in self.vary.axis.values:
            at: Results = {(name, None): each for (name, own), each in results.items() if own == _as_point(value)}
            asked = {metric: evaluate(metric, at) for metric in self._varied_metrics()}
            # Some measures need the scorings along the way, which are made only if they are asked for.
            row = {name: each for name, each in _measures_of(at).items() if name in asked or not _FOLLOWED.search(name)}
            rows.append(row | {metric: measure for metric, measure in asked.items() if measure and measure.exists})
        shown = [metric for metric in self._varied_metrics() if any(metric in row for row in rows)]
        return GridResults([self.vary.axis], rows, shown, self.headings)

    def _varied_plots(self, grid: GridResults, results: Results, printed: Mapping[str, list[Curve]]) -> list[Plot]:
        plots = []
        for plot in grid.curve_plots():
            over = [each for curve in plot.curves for each in printed.get(curve.name, ())]
            trials = [result.trial for (_, value), result in results.items() if value is not None]
            of_accuracy = all(curve.name.split(" ")[0].partition(".")[2] == "accuracy" for curve in plot.curves)
            levels = presentation.chance_level(trials) if of_accuracy else {}
            plots.append(
                replace(
                    plot,
                    curves=[*plot.curves, *over],
                    levels=levels,
                    y_range=(0, 1) if plot.y_unit == "share" else None,
                )
            )
        return plots

    # Digitised curves

    def _drawn_terms(self) -> list[Term]:
        return [term for curve in self.curves for term in self._curve_terms(curve)]

    def _curve_terms(self, curve: DigitisedCurve) -> list[Term]:
        return self._at_each_value(curve.of) if curve.x == "vary" else terms_of(curve.of)

    def _compared(
        self, results: Results, conditions: Conditions
    ) -> tuple[dict[str, list[Curve]], dict[str, Measure], list[str]]:
        """The printed curves by the name of the run's curve; each one's gap; and a note for each that has none."""
        printed: dict[str, list[Curve]] = {}
        gaps, notes = {}, []
        for curve in self.curves:
            terms, (x, y) = self._curve_terms(curve), digitised.points_of(curve, conditions.inputs)
            if not all(term.point in results for term in terms):
                continue
            if self.vary and curve.x == "vary":
                terms.sort(key=lambda term: float(term.point[1] or 0))
                points = [measure_of(term.view(results[term.point]), term.measure) for term in terms]
                run = curve_of(f"{curve.of} by {self.vary.key}", [float(term.point[1] or 0) for term in terms], points)
            else:
                result = terms[0].view(results[terms[0].point])
                run = presentation.learning_curve(curve.of, result, terms[0].measure)
                x = result.trial.in_own_unit(x, curve.x)
            drawn = digitised.printed_curve(curve, np.round(x, 9), y)
            printed.setdefault(run.name, []).append(drawn)
            if gap := digitised.gap(drawn, run):
                gaps[curve.name] = gap
            else:
                notes.append(
                    f"The points of {curve.file} lie from {x[0]:g} to {x[-1]:g}, and the run goes only from "
                    f"{run.x[0]:g} to {run.x[-1]:g}, so their gap is not measured."
                )
        return printed, gaps, notes

    # Variants and claims

    @property
    def headings(self) -> dict[str, str]:
        """What a report calls each variant, by its name."""
        return {variant.name: variant.heading for variant in self.variants}

    def _names(self) -> list[str]:
        return [variant.name for variant in self.variants]

    def _chosen(self, conditions: Conditions) -> list[str]:
        return [self._variant(name).name for name in conditions.variants or ()] or self._names()

    def _variant(self, name: str) -> Variant:
        if name not in self._names():
            raise InputError(f"there is no variant {name!r}; {suggestion(name, self._names())}")
        return self.variants[self._names().index(name)]

    def _free_variants(self, key: str) -> list[str]:
        """The variants that do not set this key themselves."""
        return [each.name for each in self.variants if not any(key in part for part in split_settings(each.set))]

    def _terms(self) -> list[Term]:
        return [term for claim in self.claims for term in self._terms_of(claim)]

    def _terms_of(self, claim: Claim) -> list[Term]:
        if not (named := _GAP.fullmatch(claim.metric)):
            return terms_of(claim.metric) if claim.metric else []
        curves = {curve.name: curve for curve in self.curves}
        if named[1] not in curves:
            hint = suggestion(named[1], curves) if curves else "the scenario has no [[curves]]"
            raise InputError(f"there is no curve {named[1]!r}; {hint}")
        return self._curve_terms(curves[named[1]])

    def _check_curve(self, curve: DigitisedCurve) -> None:
        terms = terms_of(curve.of)
        name, value = terms[0].point
        plain = ".".join(part for part in (name, terms[0].test, terms[0].measure) if part)
        if curve.of != plain or value is not None or terms[0].measure not in _CURVE_MEASURES:
            raise InputError(
                f"it needs the form VARIANT.MEASURE or VARIANT.TEST.MEASURE, of {', '.join(_CURVE_MEASURES)}"
            )
        self._variant(name)
        if curve.x == "vary" and not (self.vary and self.vary.axis.is_numeric and name in self._varied_names()):
            raise InputError(f'with x = "vary", [vary] must give numbers to {name!r}')

    def _check_claim(self, claim: Claim) -> None:
        values = [_as_point(value) for value in self.vary.values] if self.vary else []
        for name, value in (term.point for term in self._terms_of(claim)):
            self._variant(name)
            if value is not None and not (name in self._varied_names() and value in values):
                shown = value if isinstance(value, str) else f"{value:g}"
                raise InputError(f"{shown} is not among the values that [vary] gives to {name!r}")

    @model_validator(mode="after")
    def _check_variants_and_metrics(self) -> Self:
        if len(set(self._names())) < len(self.variants):
            raise ValueError("two variants have the same name")
        if len({curve.name for curve in self.curves}) < len(self.curves):
            raise ValueError("two curves have the same name")
        if self.vary and not self._varied_names():
            raise ValueError(f"vary.key would change nothing, since each variant sets {self.vary.key}")
        try:
            for number, curve in enumerate(self.curves, 1):
                with error_context(f"curves[{number}].of"):
                    self._check_curve(curve)
            with error_context("vary.measures"):
                self._varied_terms()
            for number, claim in enumerate(self.claims, 1):
                with error_context(f"claims[{number}].metric"):
                    self._check_claim(claim)
        except InputError as error:
            raise ValueError(str(error)) from error
        return self


def _as_point(value: Any) -> float | str:
    """A varied value, as a metric names it."""
    return value if type(value) in (int, float) else typed_value(value)


def _measures_of(results: Results) -> dict[str, Measure]:
    """The measures of each variant at the scenario's own value of the varied setting."""
    return {
        f"{variant}.{name}": measure
        for (variant, own), result in results.items()
        if own is None
        for name, measure in all_measures(result).items()
        if measure.exists
    }


def _check_names(term: Term, trial: Trial) -> None:
    for kind, name, known in (
        ("test", term.test, list(trial.named_tests)),
        ("phase", term.phase, [phase.name for phase in trial.phases if phase.name]),
    ):
        if name and name not in known:
            hint = suggestion(name, known) if known else f"it has no named {kind}"
            raise InputError(
                f"a metric names the {kind} {name!r} of the variant {term.point[0]!r}, which has none such; {hint}"
            )
