"""The historian's commands: list, new, run, replay and claims."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from markone.cli.options import DEFAULT_SEED, AsJson, EngineOption, Force, Machines, Seed, Settings, SpecName, example
from markone.cli.output import note, print_json, print_table, progress, say
from markone.errors import InputError, suggestion
from markone.version import __version__

if TYPE_CHECKING:
    from markone.lab.report.pages import Report
    from markone.lab.runs import Setup

commands = typer.Typer()


@commands.command("list", epilog=example("markone list"))
def list_scenarios(as_json: AsJson = False) -> None:
    """List the scenarios that come with markone."""
    from markone.files.toml import read_toml
    from markone.lab.runs import find_scenario, shipped_names

    tables = {name: read_toml(find_scenario(name)) for name in shipped_names()}
    rows = [{"name": name, "origin": table["origin"], "title": table["title"]} for name, table in tables.items()]
    if as_json:
        print_json(rows)
    else:
        print_table(("Scenario", "Origin", "Title"), (list(row.values()) for row in rows))


@commands.command(epilog=example("markone new mine.toml --from two-typefaces-1960"))
def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write.")],
    original: Annotated[str, typer.Option("--from", metavar="NAME", help="The scenario to copy.")] = "alphabet-1960",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Copy a scenario, to edit and run."""
    from markone.files.text import read_text
    from markone.files.writing import check_writable, write_atomically
    from markone.lab.runs import find_scenario, shipped_names

    if original not in shipped_names():
        raise InputError(f"there is no scenario named {original!r}; {suggestion(original, shipped_names())}")
    if file.suffix.lower() != ".toml":
        raise InputError(f"a scenario's file needs the ending .toml: markone new {file}.toml")
    check_writable(file, force=force)
    heading = f'# If you change the task, change the title, the text and the claims too.\ncopy_of = "{original}"\n'
    text = read_text(find_scenario(original))
    write_atomically(file, heading + text)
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
    seed: Seed = DEFAULT_SEED,
    spec: SpecName = None,
    settings: Settings = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Run an experiment, judge its claims, and write a report, a table and a record."""
    from markone.files.toml import parse_settings
    from markone.files.writing import check_writable, write_atomically
    from markone.lab.runs import Request

    if every == (scenario is not None):
        raise InputError("name one scenario, or give --all; `markone list` shows the scenarios")
    request = Request(spec, parse_settings(settings or ()), seed, machines, engine)
    jobs = request.every() if scenario is None else [request.one(scenario)]

    from markone.lab.report.folder import REPORT, check_folder, write_results
    from markone.lab.report.pages import index_page

    top = out or Path("reports" if every else jobs[0][0].name)
    folders = [top / setup.name if every else top for setup, _ in jobs]
    for folder in folders:
        check_folder(folder, force=force)
    if every:
        check_writable(top / "index.html", force=force)
    for setup, _ in jobs:
        setup.check()

    runs = []
    for (setup, remarks), folder in zip(jobs, folders, strict=True):
        runs.append(finished := _finish(setup, remarks, robustness))
        write_results(folder, finished)
        if not as_json and not every:
            _print_claims(finished)
    if every:
        write_atomically(top / "index.html", index_page(runs))
    if as_json:
        print_json([each.document() for each in runs] if every else runs[0].document())
        return
    if every:
        print_table(("Scenario", "Claims"), ((each.setup.name, each.tally) for each in runs))
    say(f"Report: {top / ('index.html' if every else REPORT)}")


@commands.command(epilog=example("markone replay alphabet-1960/record.markone"))
def replay(
    file: Annotated[Path, typer.Argument(metavar="RECORD", help="A record.markone that `run` wrote.")],
    panel: Annotated[bool, typer.Option("--panel", help="Then show the first machine on the panel.")] = False,
    engine: EngineOption = None,
    as_json: AsJson = False,
) -> None:
    """Run a record again and compare its checksum, curves and verdicts. Exits 1 if they differ."""
    from markone.lab.lessons import first_lessons
    from markone.lab.record import read_record
    from markone.lab.runs import engine_remarks, perform

    record = read_record(file)
    setup = replace(record.setup, engine=engine)
    if panel:
        first_lessons(setup)
    for remark in engine_remarks(setup):
        note(remark)
    with progress(setup.name) as advance:
        outcome = perform(setup, progress=advance)
    differences = record.differences(outcome)
    versions = f"It was recorded by markone {record.version} and replayed by markone {__version__}."
    if as_json:
        comparison = {"checksum": outcome.checksum, "matches": not differences, "differences": differences}
        print_json(comparison | {"recorded_by": record.version, "replayed_by": __version__})
    elif differences:
        say("\n".join([f"{file} does not match:", *(f"  {each}" for each in differences), versions]))
    else:
        say(f"{file} matches: the same checksum, curves and verdicts. {versions}\nChecksum: {outcome.checksum}")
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
    seed: Seed = DEFAULT_SEED,
    spec: SpecName = None,
    settings: Settings = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Table every claim with its verdict and robustness, in Markdown. For all scenarios this takes minutes."""
    import shlex

    from markone.files.toml import parse_settings
    from markone.files.writing import check_writable, write_atomically
    from markone.lab.report.pages import claims_page
    from markone.lab.runs import Request

    if out:
        check_writable(out, force=force)
    request = Request(spec, parse_settings(settings or ()), seed, machines)
    jobs = [request.one(name) for name in scenarios] if scenarios else request.every()
    for setup, _ in jobs:
        setup.check()
    runs = [_finish(setup, remarks, robustness=True) for setup, remarks in jobs]
    options = [
        ("--seed", seed),
        ("--machines", machines),
        ("--spec", spec),
        *(("--set", one) for one in settings or ()),
    ]
    words = [str(word) for option in options if option[1] is not None for word in option]
    words += ["--out", str(out), "--force"] if out and not out.is_absolute() else []
    page = claims_page(runs, shlex.join(["markone", "claims", *(scenarios or ()), *words]))
    if out:
        write_atomically(out, page)
    if as_json:
        print_json([each.document() for each in runs])
    else:
        say(f"Wrote {out}" if out else page)


def _finish(setup: "Setup", remarks: list[str], robustness: bool) -> "Report":
    from markone.lab.report.pages import Report
    from markone.lab.runs import perform
    from markone.lab.studies.robustness import try_assumptions

    with progress(setup.name) as advance:
        outcome = perform(setup, progress=advance)
        advance(1, 1)
    finished = Report(setup, outcome, None, remarks)
    for remark in finished.notes:
        note(remark)
    if not robustness:
        return finished
    with progress(f"{setup.name}, robustness") as advance:
        tried = try_assumptions(setup, outcome, advance)
        advance(1, 1)
    return replace(finished, robustness=tried)


def _print_claims(run: "Report") -> None:
    from markone.lab.report.pages import ORIGINS

    scenario = run.setup.scenario
    say(f"{scenario.title}\n{ORIGINS[scenario.origin]}.\n")
    for judgement in run.outcome.judgements:
        say(f"{judgement.verdict:<11} {judgement.claim.text} [{judgement.claim.id}, {judgement.claim.grade}]")
        lines = [judgement.comment] if judgement.verdict == "untestable" else []
        if judgement.measure:
            lines.append(f"Measured {judgement.measure.text}: {judgement.measure.meaning}.")
        if accepted := judgement.acceptance:
            lines.append(f"Agreement needs {accepted}.")
        if firmness := run.firmness(judgement.claim.id):
            lines.append(f"Robustness: {firmness}.")
        say("".join(f"{'':<11} {line}\n" for line in lines))
    if not run.outcome.judgements:
        print_table(("Measure", "Value"), ((name, one.text) for name, one in run.outcome.measures.items()))
    say(f"Checksum: {run.outcome.checksum}")
