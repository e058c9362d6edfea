"""Running an experiment, and judging its claims."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from markone.errors import InputError, suggestion
from markone.lab.claims import Judgement, judge
from markone.lab.conditions import Progress, Scope
from markone.lab.findings import Findings, Measure
from markone.lab.setups import Setup, load_setup
from markone.plots.data import Curve
from markone.spec.loading import Spec
from markone.wording import summarise

__all__ = ["Outcome", "load_setup", "perform"]


@dataclass(frozen=True, repr=False)
class Outcome:
    """What a run found, and the verdicts on its claims."""

    findings: Findings
    judgements: list[Judgement]
    """One for each claim, in the scenario's order."""

    def __repr__(self) -> str:
        verdicts = {each.claim.id: each.verdict for each in self.judgements}
        return f"<Outcome: checksum {self.checksum[:12]}, {verdicts}>"

    @property
    def checksum(self) -> str:
        """The SHA-256 of every machine's answers and final values, in hexadecimal."""
        return hashlib.sha256(self.findings.evidence).hexdigest()

    @property
    def curves(self) -> list[Curve]:
        """The curves of all the plots."""
        return [curve for plot in self.findings.plots for curve in plot.curves]

    @property
    def measures(self) -> Mapping[str, Measure]:
        """Each measure by its name, such as "main.accuracy"."""
        return {name: measure for name, measure in self.findings.measures.items() if measure.exists}

    def judgement(self, claim_id: str) -> Judgement:
        """Return the judgement of the claim with this id, or raise `KeyError`."""
        return {each.claim.id: each for each in self.judgements}[claim_id]

    def document(self) -> dict[str, Any]:
        """Return the results as plain data, under the names that `--json` prints and a record stores."""
        measures = []
        for name, measure in self.measures.items():
            low, high = measure.interval or (None, None)
            measures.append({"name": name, "value": measure.value, "low": low, "high": high})
        curves = [
            {
                "name": curve.name,
                "role": curve.role,
                "x": list(curve.x),
                "mean": list(curve.mean),
                "low": list(curve.low),
                "high": list(curve.high),
            }
            for curve in self.curves
        ]
        claims = [
            {
                "id": each.claim.id,
                "text": each.claim.text,
                "quotation": each.claim.quotation,
                "grade": each.claim.grade,
                "source": each.claim.source,
                "works": [{"key": work.key, "work": work.text, "read": work.read} for work in each.claim.works],
                "metric": each.claim.metric,
                "published": each.claim.published,
                "compare": each.claim.compare,
                "tolerance": each.claim.tolerance,
                "measured": each.measured,
                "share_of_machines": each.share_of_machines,
                "verdict": each.verdict,
                "close_call": each.close,
                "comment": each.comment,
            }
            for each in self.judgements
        ]
        return {"checksum": self.checksum, "measures": measures, "curves": curves, "claims": claims}


def perform(
    setup: Setup,
    scope: Scope = "report",
    variants: Collection[str] | None = None,
    progress: Progress | None = None,
    *,
    processes: int | None = None,
) -> Outcome:
    """Run an experiment and judge its claims.

    Args:
        setup: From `load_setup`, or a record's.
        scope: "report" computes everything, "measures" leaves out pictures and unclaimed values of `[vary]`, and
            "claims" computes only what the claims need.
        variants: The names of the variants to run; all by default. A claim about one that is left out is untestable.
        progress: Called with (done, total) as the work goes on.
        processes: The most that a long run may use. The default is one for each core. Results are the same.

    Returns:
        The measures, curves, verdicts and checksum.

    Raises:
        InputError: The scenario cannot be run as it is set up.
    """
    scenario, conditions = setup.scenario, replace(setup.conditions(scope, variants, progress), processes=processes)
    any_fit = bool(_objection_to_fit(setup, setup.check(scope, variants)))
    findings = scenario.run(conditions)
    for number, claim in enumerate(scenario.claims, 1):
        if claim.metric and claim.metric not in findings.measures and not scenario.checks_metrics:
            hint = suggestion(claim.metric, findings.measures)
            raise InputError(f"{setup.file}: claims[{number}].metric {claim.metric!r} is not measured; {hint}")
    judgements = []
    for claim in scenario.claims:
        objection = _objection_to_fit(setup, setup.with_claims([claim]).check("claims", variants)) if any_fit else ""
        judgements.append(judge(claim, findings.measures.get(claim.metric), objection))
    return Outcome(findings, judgements)


def _objection_to_fit(setup: Setup, specs: list[Spec]) -> str:
    """Why these specs are no evidence about the setup's scenario; empty if they are."""
    names = {setup.name, setup.scenario.copy_of}
    fitted = {
        key: None
        for spec in specs
        for key, entry in spec.entries.items()
        if entry.grade == "fitted" and (not entry.fitted_to or names & {Path(name).stem for name in entry.fitted_to})
    }
    if not fitted:
        return ""
    keys = summarise(list(fitted), 3)
    return f"The spec has constants that were fitted ({keys}), and a fit is no evidence for what it was fitted to."
