"""The report of a run, the index of several, and the table of every claim."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import tomli_w

from markone import wording
from markone.cards.display import pictures_html
from markone.lab.claims import Verdict
from markone.lab.grid import typed_value
from markone.lab.report.machines import histograms, spread_table
from markone.lab.report.references import bibtex_entry, other_sources, works_of
from markone.lab.runs import Outcome
from markone.lab.scenario import Origin, split_settings
from markone.lab.setups import Setup
from markone.lab.studies.sensitivity import Sensitivity
from markone.lab.studies.sweep import Sweep
from markone.lab.templates import render
from markone.spec.loading import SHIPPED_SPECS, load_spec
from markone.version import RELEASE_YEAR, __version__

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
    sweep: Sweep | None = None
    """If the run is a sweep. `setup` is then at its first point."""

    @property
    def varied(self) -> dict[str, str]:
        """The values of each key that a sweep varies, as `--vary` takes them."""
        return {axis.key: ",".join(map(typed_value, axis.values)) for axis in (self.sweep.axes if self.sweep else ())}

    @property
    def settings(self) -> dict[str, Any]:
        """The user's settings that hold for the whole run."""
        return {key: value for key, value in self.setup.settings.items() if key not in self.varied}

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
        return [
            *self.setup.remarks_on(self.sweep.variants or None if self.sweep else None),
            *self.outcome.findings.notes,
        ]

    @property
    def tally(self) -> str:
        """The count of each verdict, such as "2 agree, 1 disagrees (a close call)"."""
        parts = []
        for verdict in get_args(Verdict):
            if given := [each for each in self.outcome.judgements if each.verdict == verdict]:
                parts.append(wording.counted(len(given), verdict, verdict.removesuffix("s")))
                if close := sum(each.close for each in given):
                    calls = "a close call" if close == 1 else "close calls"
                    parts[-1] += f" ({calls})" if close == len(given) else f" ({close} of them {calls})"
        return ", ".join(parts)

    @property
    def conditions_text(self) -> str:
        """What decides the results, for a citation: "scenario xor, spec mark-i, 100 machines, seed 1"."""
        setup, parts = self.setup, [f"scenario {self.scenario_name}"]
        if setup.scenario.constants():
            parts.append(f"spec {self.spec_name}")
        parts += [wording.setting(key, value) for key, value in self.settings.items()]
        parts += [f"{key} varied" for key in self.varied]
        return ", ".join([*parts, wording.counted(setup.machines, "machine"), f"seed {setup.seed}"])

    @property
    def bibtex(self) -> str:
        """The report's citation as a BibTeX entry."""
        checksum = self.outcome.checksum
        fields = {
            "author": "The markone contributors",
            "title": self.setup.scenario.title,
            "howpublished": f"Simulation with markone {__version__}: {self.conditions_text}",
            "year": str(RELEASE_YEAR),
            "note": f"Checksum {checksum}",
        }
        return bibtex_entry(f"markone-{self.setup.name}-{checksum[:8]}", fields)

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


def report_page(run: Report, svgs: Mapping[str, str]) -> str:
    """Return the report as an HTML page that needs no other file. `svgs` holds each plot by its file's stem."""
    setup, scenario = run.setup, run.setup.scenario
    used = setup.relevant_constants
    entries = {key: entry for key, entry in setup.spec.entries.items() if key in used and key not in run.varied}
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
        svgs=svgs,
        any_marked=any(each.reported is not None for each in histograms(setup, run.outcome)),
        spread=spread_table(setup, run.outcome),
        works=works_of(setup),
        other_sources=other_sources(scenario),
        entries={key: entry for key, entry in entries.items() if key not in zero},
        zero=zero,
        other_specs={name: changed for name, changed in others.items() if changed},
        command=_command(run),
        origins=ORIGINS,
        pictures=pictures_html,
    )


def notebook_page(run: Report, images: Sequence[str]) -> str:
    """Return what a notebook shows of a run. `images` holds the HTML of each plot, and then of any histograms."""
    plots = run.outcome.findings.plots
    return render("notebook.html", run=run, scenario=run.setup.scenario, plots=plots, images=images, origins=ORIGINS)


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
    words = [
        "markone",
        "sweep" if run.sweep else "run",
        run.scenario_name,
        "--seed",
        str(setup.seed),
        "--machines",
        str(setup.machines),
    ]
    if setup.inputs.start:
        words += ["--machine", setup.inputs.start_name]
    elif setup.scenario.constants() and run.spec_name != Path(setup.scenario.spec).name:
        words += ["--spec", run.spec_name]
    for key, value in run.settings.items():
        words += ["--set", f"{key}={_inline(value)}"]
    if run.sweep:
        words += [word for key, values in run.varied.items() for word in ("--vary", f"{key}={values}")]
        words += [word for name in run.sweep.variants for word in ("--variant", name)]
        words += [word for name in run.sweep.plotted for word in ("--measure", name)]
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
