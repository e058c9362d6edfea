"""The report of a run, the index of several, and the table of every claim."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import tomli_w

from markone import wording
from markone.lab.claims import Verdict
from markone.lab.runs import Outcome, Setup
from markone.lab.scenario import Origin, split_settings
from markone.lab.studies.sensitivity import Sensitivity
from markone.lab.templates import render
from markone.plots.galleries import data_address
from markone.spec.loading import SHIPPED_SPECS, load_spec
from markone.version import __version__

ORIGINS: dict[Origin, str] = {
    "mark-i": "Reported of the Mark I Perceptron",
    "ibm-704": "Reconstructed from the IBM 704, not the Mark I",
    "paper": "From Rosenblatt\u2019s paper of 1958",
    "textbook": "From the textbooks",
    "ours": "Our own experiment, not a historical one",
}


@dataclass(frozen=True)
class Report:
    """A finished run, with the result of `--robustness` if that was asked for."""

    setup: Setup
    outcome: Outcome
    robustness: Sensitivity | None = None

    @property
    def scenario_name(self) -> str:
        """A shipped scenario's name, or a user's file name without its folder."""
        return Path(self.setup.file).name

    @property
    def spec_name(self) -> str:
        """A shipped spec's name, or a user's file name, which cannot be mistaken for one."""
        base = self.setup.base
        if self.setup.inputs.start:
            return f"that of {self.setup.inputs.start_name}"
        shipped = base.name in SHIPPED_SPECS and base.entries == load_spec(base.name).entries
        return base.name if shipped else f"{base.name}.toml"

    @property
    def notes(self) -> list[str]:
        """What the user should be told about the options and the run."""
        return [*self.setup.remarks, *self.outcome.findings.notes]

    @property
    def tally(self) -> str:
        """The count of each verdict, such as "2 agree, 1 disagrees"."""
        counts = Counter(judgement.verdict for judgement in self.outcome.judgements)
        verdicts = (verdict for verdict in get_args(Verdict) if counts[verdict])
        return ", ".join(wording.counted(counts[each], each, each.removesuffix("s")) for each in verdicts)

    def robustness_text(self, claim_id: str) -> str:
        """Return whether the assumptions can turn this claim's verdict, as a phrase; empty if none was tried."""
        return self.robustness.text(claim_id) if self.robustness else ""

    def document(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        setup, results = self.setup, self.outcome.document()
        if self.robustness:
            for claim in results["claims"]:
                claim["depends_on"] = self.robustness.depends_on(claim["id"])
                claim["opposed_readings"] = self.robustness.opposed_readings(claim["id"])
        about = {"name": setup.name, "title": setup.scenario.title, "version": __version__, "seed": setup.seed}
        engine = self.outcome.findings.engine or None
        return about | {"machines": setup.machines, "engine": engine, "notes": self.notes} | results


def report_page(run: Report, plots: Sequence[str]) -> str:
    """Return the report as an HTML page that needs no other file. `plots` holds the SVG of each plot."""
    setup, scenario = run.setup, run.setup.scenario
    used = setup.relevant_constants
    entries = {key: entry for key, entry in setup.spec.entries.items() if key in used}
    zero = {key: entry for key, entry in entries.items() if entry.grade == "assumed" and _is_zero(entry.value)}
    fixed = {*split_settings(scenario.set)[0], *setup.settings}
    others = {
        name: {
            key: each
            for key, each in spec.entries.items()
            if key not in fixed and each.value != setup.base.entries[key].value
        }
        for name, spec in setup.inputs.specs.items()
    }
    return render(
        "report.html",
        run=run,
        setup=setup,
        scenario=scenario,
        findings=run.outcome.findings,
        plots=plots,
        entries={key: entry for key, entry in entries.items() if key not in zero},
        zero=zero,
        other_specs={name: changed for name, changed in others.items() if changed},
        command=_command(run),
        origins=ORIGINS,
        picture=data_address,
    )


def index_page(runs: Sequence[Report]) -> str:
    """Return an HTML page that links to each run's report, in the subfolder of its name."""
    return render("index.html", groups=_by_origin(runs), runs=runs, origins=ORIGINS)


def claims_page(runs: Sequence[Report], command: str) -> str:
    """Return a Markdown table of the runs' claims, which says that `command` made it."""
    return render("claims.md", groups=_by_origin(runs), runs=runs, origins=ORIGINS, command=command)


def _by_origin(runs: Sequence[Report]) -> dict[Origin, list[Report]]:
    groups = {origin: [run for run in runs if run.setup.scenario.origin == origin] for origin in ORIGINS}
    return {origin: group for origin, group in groups.items() if group}


def _is_zero(value: object) -> bool:
    return value == 0 and value is not False


def _command(run: Report) -> str:
    """The command line that repeats the run. It names no folder of the computer that ran it."""
    setup = run.setup
    words = ["markone", "run", run.scenario_name, "--seed", str(setup.seed), "--machines", str(setup.machines)]
    if setup.inputs.start:
        words += ["--machine", setup.inputs.start_name]
    elif setup.scenario.constants() and run.spec_name != Path(setup.scenario.spec).name:
        words += ["--spec", run.spec_name]
    for key, value in setup.settings.items():
        words += ["--set", f"{key}={_inline(value)}"]
    if run.robustness:
        words.append("--robustness")
    return shlex.join(words)


def _inline(value: object) -> str:
    """A TOML value on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)} = {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"value": value}).removeprefix("value = ").strip()
