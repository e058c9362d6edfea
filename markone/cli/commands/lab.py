"""The historian's commands: list, new, run, replay and claims."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from markone.cli.options import (
    DEFAULT_SEED,
    AsJson,
    EngineOption,
    Force,
    Machines,
    OptionalSeed,
    Seed,
    Settings,
    SpecName,
    StoredMachine,
    command_line,
    example,
)
from markone.cli.output import note, print_json, print_table, progress, say
from markone.cli.workers import Processes, running
from markone.errors import InputError, suggestion
from markone.version import __version__
from markone.wording import summarise

if TYPE_CHECKING:
    from markone.lab.report.documents import Report
    from markone.lab.report.result import RunResult
    from markone.lab.setups import Setup

commands = typer.Typer()


@commands.command("list", epilog=example("markone list"))
def list_scenarios(as_json: AsJson = False) -> None:
    """List the scenarios that come with markone."""
    from markone.files.toml import read_toml
    from markone.lab.scenario import Origin
    from markone.lab.setups import find_scenario, shipped_names

    tables = {name: read_toml(find_scenario(name)) for name in shipped_names()}
    rows = [{"name": name, "origin": table["origin"], "title": table["title"]} for name, table in tables.items()]
    if as_json:
        print_json(rows)
    else:
        rows.sort(key=lambda row: get_args(Origin).index(row["origin"]))
        print_table(("Scenario", "Origin", "Title"), (list(row.values()) for row in rows))


@commands.command(epilog=example("markone new mine.toml --from two-typefaces-1960"))
def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write.")],
    original: Annotated[str, typer.Option("--from", metavar="NAME", help="The scenario to copy.")] = "alphabet-1960",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Copy a scenario, to edit and run."""
    from markone.files.reading import read_text
    from markone.files.writing import write_file
    from markone.lab.setups import find_scenario, shipped_names

    if original not in shipped_names():
        raise InputError(f"there is no scenario named {original!r}; {suggestion(original, shipped_names())}")
    if file.suffix.lower() != ".toml":
        raise InputError(f"a scenario's file needs the ending .toml: markone new {file}.toml")
    heading = f'# If you change the task, change the title, the text and the claims too.\ncopy_of = "{original}"\n'
    text = read_text(find_scenario(original))
    write_file(file, heading + text, force=force)
    if as_json:
        import tomllib

        print_json([{"name": file.stem, "title": tomllib.loads(text)["title"], "file": str(file)}])
    else:
        say(f"Wrote {file}, a copy of {original}. Edit it, then: markone run {file}")


@commands.command(
    epilog=example("markone run alphabet-1960", "markone run two-typefaces-1960 --robustness", "markone run --all")
)
def run(
    scenario: Annotated[str | None, typer.Argument(metavar="SCENARIO", help="A name from `list`, or a file.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Run every shipped scenario, and write an index.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Named after the scenario by default, or `reports` for all.")
    ] = None,
    machines: Machines = None,
    engine: EngineOption = None,
    robustness: Annotated[
        bool, typer.Option("--robustness", help="Run again with each assumption at the ends of its range.")
    ] = False,
    processes: Processes = None,
    print_width_mm: Annotated[
        float | None, typer.Option(metavar="MM", help="Also write every plot and picture as PDF and PNG, this wide.")
    ] = None,
    stored: StoredMachine = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Store machine 0 as the run leaves it.")] = None,
    variant: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose machine --save stores. The default is the first.")
    ] = None,
    seed: OptionalSeed = None,
    spec: SpecName = None,
    settings: Settings = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Run an experiment, judge its claims, and write a report, a table and a record."""
    from markone.files.toml import parse_settings
    from markone.lab.setups import setup_from_options, shipped_setups
    from markone.spec.options import Options

    if every == (scenario is not None):
        raise InputError("name one scenario, or give --all; `markone list` shows the scenarios")
    if variant and not save:
        raise InputError("--variant says whose machine --save stores; a run takes all the variants")
    if save and every:
        raise InputError("--save stores one machine, so it does not go with --all")
    options = Options(spec, parse_settings(settings or ()), seed, machines=machines, engine=engine, machine_file=stored)
    setups = shipped_setups(options) if scenario is None else [setup_from_options(scenario, options)]

    from markone.files.archive import RECORD_NAME
    from markone.files.writing import check_writable
    from markone.lab.report.folder import ResultsFolder
    from markone.machine.storage import write_machine

    if every:
        folder = ResultsFolder(
            out or Path("reports"), [setup.name for setup in setups], force=force, print_width_mm=print_width_mm
        )
    else:
        folder = ResultsFolder(out or Path(setups[0].name), force=force, print_width_mm=print_width_mm)
    if save:
        check_writable(save, force=force)
        if save.resolve().parent == folder.front_page.resolve().parent and save.name.lower() == RECORD_NAME:
            raise InputError(f"{save} is where the run's record goes; give --save another name")
        setups[0].check()
        with progress("Teaching machine 0", delayed=True):
            trained = setups[0].scenario.last_machine(setups[0].conditions(variants=[variant] if variant else None))
    reports = _run_all(setups, robustness, processes)
    with progress("Drawing", delayed=True):
        folder.write(reports)
    if save:
        write_machine(save, *trained, force=force)
        note(f"Saved machine 0 as {save}.")
    if as_json:
        print_json([each.document() for each in reports] if every else reports[0].document())
        return
    if every:
        print_table(("Scenario", "Claims"), ((each.setup.name, each.tally) for each in reports))
    else:
        _print_claims(reports[0])
    say(f"Report: {folder.front_page}")


@commands.command(epilog=example("markone replay alphabet-1960/record.markone"))
def replay(
    file: Annotated[Path, typer.Argument(metavar="RECORD", help="A record.markone that `run` wrote, or its folder.")],
    panel: Annotated[bool, typer.Option("--panel", help="Then show the first machine on the panel.")] = False,
    engine: EngineOption = None,
    as_json: AsJson = False,
) -> None:
    """Run a record again and compare all its results. Exits 1 if they differ."""
    from markone.files.archive import RECORD_NAME
    from markone.lab.record import read_record
    from markone.lab.runs import perform
    from markone.session.sources import session_of

    if file.is_dir():
        file /= RECORD_NAME
    record = read_record(file)
    setup = replace(record.setup, engine=engine)
    if panel:
        session_of(setup)
    for remark in setup.remarks:
        note(remark)
    if record.sweep:
        sweep = replace(record.sweep, setup=setup)
        with running(len(sweep.points), None) as runner:
            outcome = sweep.outcome(sweep.run(runner))
    else:
        with progress(setup.name) as advance:
            outcome = perform(setup, progress=advance)
    differences = record.differences(outcome)
    reasons = record.mended_faults() if differences else []
    warnings = record.warnings()
    if as_json:
        print_json(
            {
                "checksum": outcome.checksum,
                "matches": not differences,
                "compared": record.compared,
                "differences": differences,
                "reasons": reasons,
                "warnings": warnings,
                "recorded_by": record.version,
                "replayed_by": __version__,
            }
        )
    else:
        say(f"{file} {'does not match' if differences else 'matches'}. Compared: {record.compared_text}.")
        for line in (*(f"  {each}" for each in differences), *reasons, *warnings):
            say(line)
        if record.first_format_version == 1:
            say("Its format stores only the measures that its curves and claims use.")
        say(f"It was recorded by markone {record.version} and replayed by markone {__version__}.")
        say(f"Checksum: {outcome.checksum}")
    if panel:
        from markone.panel.launch import play_record

        play_record(file)
    if differences:
        raise typer.Exit(1)


@commands.command(epilog=example("markone claims --out docs/claims.md --force", "markone claims bars left-right-1958"))
def claims(
    scenarios: Annotated[
        list[str] | None, typer.Argument(metavar="[SCENARIO]...", help="The default is every shipped one.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The default is standard output.")] = None,
    machines: Machines = None,
    processes: Processes = None,
    seed: Seed = DEFAULT_SEED,
    spec: SpecName = None,
    settings: Settings = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """List every claim with its verdict and robustness, in Markdown. For all scenarios this takes minutes."""
    from markone.files.toml import parse_settings
    from markone.files.writing import check_writable, write_file
    from markone.lab.report.documents import Report, claims_page
    from markone.lab.setups import setup_from_options, shipped_setups
    from markone.lab.studies.assumptions import assumption_changes
    from markone.lab.studies.sensitivity import perform_all, vary_assumptions
    from markone.spec.options import Options

    if out:
        check_writable(out, force=force)
    options = Options(spec, parse_settings(settings or ()), seed, machines=machines)
    setups = [setup_from_options(name, options) for name in scenarios] if scenarios else shipped_setups(options)
    for setup in setups:
        setup.check()
    with running(len(setups) + sum(len(assumption_changes(setup)) for setup in setups), processes) as runner:
        outcomes = perform_all(setups, "report" if as_json else "claims", runner)
        reports = [Report(*run, vary_assumptions(*run, runner)) for run in zip(setups, outcomes, strict=True)]
    _print_notes(reports)
    command = command_line("claims", *(scenarios or ()), seed=seed, machines=machines, spec=spec, set=settings)
    if out and not out.is_absolute():
        command += f" --out {shlex.quote(str(out))} --force"
    page = claims_page(reports, command)
    if out:
        write_file(out, page, force=force)
    if as_json:
        print_json([each.document() for each in reports])
    else:
        say(f"Wrote {out}" if out else page)


def _run_all(setups: list["Setup"], robustness: bool, processes: int | None) -> list["RunResult"]:
    """Check every setup before any is run."""
    from markone.lab.studies.assumptions import assumption_changes

    for setup in setups:
        setup.check()
    reports = [_run_one(setup, processes) for setup in setups]
    _print_notes(reports)
    if not robustness:
        return reports
    with running(sum(len(assumption_changes(setup)) for setup in setups), processes) as runner:
        return [each.with_robustness(runner) for each in reports]


def _run_one(setup: "Setup", processes: int | None) -> "RunResult":
    from markone.lab.report.result import RunResult

    with progress(setup.name) as advance:
        finished = RunResult.of(setup, advance, processes)
        advance(1, 1)
    return finished


def _print_notes(reports: Sequence["Report"]) -> None:
    """Each note once. Where there are several scenarios, it names those that it is about."""
    names: dict[str, list[str]] = {}
    for report in reports:
        for remark in report.notes:
            names.setdefault(remark, []).append(report.setup.name)
    for remark, about in names.items():
        note(remark if len(reports) == 1 or f" {about[0]}" in remark else f"{summarise(about, 3)}: {remark}")


def _print_claims(run: "Report") -> None:
    from markone.lab.report.documents import ORIGINS

    scenario = run.setup.scenario
    say(f"{scenario.title}\n{ORIGINS[scenario.origin]}.\n")
    for judgement in run.outcome.judgements:
        say(f"{judgement.verdict:<11} {judgement.claim.quoted_text} [{judgement.claim.id}, {judgement.claim.grade}]")
        lines = [judgement.comment] if judgement.verdict == "untestable" else []
        if judgement.share:
            lines.append(f"{judgement.share_text}.")
        if judgement.measure and not (judgement.share and judgement.measure.counts_machines):
            lines.append(f"Measured {judgement.measure.text}: {judgement.measure.meaning}.")
        if accepted := judgement.acceptance:
            lines.append(f"Agreement needs {accepted}.")
        if judgement.close:
            lines.append(f"A close call. {judgement.close_reason}")
        if robustness_text := run.robustness_text(judgement.claim.id):
            lines.append(f"Robustness: {robustness_text}.")
        say("".join(f"{'':<11} {line}\n" for line in lines))
    if not run.outcome.judgements:
        print_table(("Measure", "Value"), ((name, one.text) for name, one in run.outcome.measures.items()))
    say(f"Checksum: {run.outcome.checksum}")
