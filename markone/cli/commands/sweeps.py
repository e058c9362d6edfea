"""`sweep`, `calibrate` and `fidelity`: many runs at once."""

from pathlib import Path
from typing import Annotated, Literal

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
    chosen_spec,
    command_line,
    example,
)
from markone.cli.output import note, note_engine, print_json, print_table, progress, say
from markone.cli.workers import Processes, Scheduler, running, stage_bars
from markone.errors import InputError

commands = typer.Typer()

_MOST_PRINTED_POINTS = 60


@commands.command(
    epilog=example(
        "markone sweep two-typefaces-1960 --vary potentiometer.step_volts=0.11..2.2/6/log",
        "markone sweep alphabet-1960 --vary association.threshold=1..4 --vary photocell.noise=0,0.1,0.2",
    )
)
def sweep(
    scenario: Annotated[str, typer.Argument(metavar="SCENARIO", help="A name from `list`, or a file.")],
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUES", help="a,b,c or FROM..TO[/COUNT[/log]]. Repeatable; default the scenario's."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The default is SCENARIO-sweep.")] = None,
    variant: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Run only this one. Repeatable.")] = None,
    measure: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Plot this one. Repeatable.")] = None,
    plot: Annotated[
        Literal["curves", "map"] | None, typer.Option(help="The default is curves for one key, and else heat maps.")
    ] = None,
    machines: Machines = None,
    engine: EngineOption = None,
    processes: Processes = None,
    scheduler: Scheduler = None,
    stored: StoredMachine = None,
    seed: OptionalSeed = None,
    spec: SpecName = None,
    settings: Settings = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Run a scenario over a grid of settings. If it is interrupted, the same command resumes it."""
    from markone.files.toml import parse_settings
    from markone.lab.grid import parse_axes

    axes = parse_axes(vary) if vary else []
    if plot == "map" and len(axes) < 2:
        raise InputError("a heat map needs two keys; add another --vary")

    from markone import wording
    from markone.lab.report.documents import Report
    from markone.lab.report.folder import GRID_PICTURE_NAME, GRID_TABLE_NAME, ResultsFolder
    from markone.lab.studies.journal import Journal
    from markone.lab.studies.sweep import plan_sweep
    from markone.spec.options import Options

    options = Options(spec, parse_settings(settings or ()), seed, machines=machines, engine=engine, machine_file=stored)
    plan, remarks = plan_sweep(scenario, options, axes, variant or (), measure or ())
    with stage_bars() as show:
        work, notes = plan.check(show)
    out = out or Path(f"{plan.setup.name}-sweep")
    folder = ResultsFolder(out, force=force, of_sweep=True)
    journal = Journal(out, work, force=force)
    for remark in (*remarks, *notes):
        note(remark)
    with running(len(plan.points), processes, scheduler, journal) as runner:
        results = plan.run(runner)

    from markone.plots.curves import draw_grid
    from markone.plots.style import figure_bytes

    grid, files = plan.gathered(results), [out / GRID_TABLE_NAME, out / GRID_PICTURE_NAME]
    with progress("Drawing", delayed=True):
        picture = {GRID_PICTURE_NAME: figure_bytes(draw_grid(plan.plots(results, plot)), "png")}
        if setup := plan.whole_setup:
            folder.write([Report(setup, plan.outcome(results), sweep=plan)], picture)
            files.append(folder.front_page)
        else:
            folder.write([], {GRID_TABLE_NAME: grid.csv(), **picture})
    journal.remove()
    if as_json:
        print_json({"points": grid.document(), "files": list(map(str, files))})
        return
    if len(results) <= _MOST_PRINTED_POINTS:
        table = grid.table(intervals=False)
        print_table(table.header, table.rows, right=range(len(table.header)))
    say(f"Wrote {wording.listed(list(map(str, files)))}")


@commands.command(epilog=example("markone calibrate", "markone calibrate --samples 200 --out trial"))
def calibrate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")] = Path("calibration"),
    samples: Annotated[int, typer.Option(min=1, max=50_000, metavar="N", help="Draws of the constants.")] = 2000,
    machines: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Wirings for each draw.")] = 10,
    processes: Processes = None,
    scheduler: Scheduler = None,
    seed: Seed = DEFAULT_SEED,
    spec: SpecName = None,
    settings: Settings = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Search the assumed constants for machines that give the 1960 results. Takes minutes, and can be resumed.

    The ranges are the spec's. A constant given with --set is held at that value.
    """
    from markone.files.output import OutputFolder
    from markone.lab.studies import calibration_report as report
    from markone.lab.studies.calibration import Search
    from markone.lab.studies.journal import Journal
    from markone.lab.studies.sampling import prior_of

    search = Search(prior_of(chosen_spec(spec, settings)), seed, samples, machines)
    work = search.check()
    output = OutputFolder(out, "calibrate", report.FILE_NAMES, force=force)
    journal = Journal(out, work, force=force)
    with running(samples, processes, scheduler, journal) as runner:
        calibration = search.run(runner)
    command = command_line("calibrate", samples=samples, machines=machines, seed=seed, spec=spec, set=settings)
    with progress("Drawing", delayed=True):
        files = output.write(report.calibration_files(calibration, command))
    journal.remove()
    if not calibration.best and (out / report.BEST_FIT).exists():
        note(f"{out / report.BEST_FIT} is not from this search, and was left as it is.")
    if as_json:
        print_json(report.calibration_document(calibration) | {"files": list(map(str, files))})
    else:
        say(report.calibration_page(calibration, command))
        say(f"Wrote {', '.join(file.name for file in files)} in {out}")


@commands.command(epilog=example("markone fidelity", "markone fidelity --out docs/fidelity.md --force"))
def fidelity(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The Markdown page to write.")] = Path("fidelity.md"),
    machines: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="Wirings for each run.")] = 100,
    processes: Processes = None,
    scheduler: Scheduler = None,
    seed: Seed = DEFAULT_SEED,
    spec: SpecName = None,
    settings: Settings = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a page of every constant: its grade, its source, and how much it moves the 1960 results. Takes minutes."""
    from markone.files.writing import check_writable, write_file
    from markone.lab.studies.fidelity import fidelity_document, fidelity_page, fidelity_setups
    from markone.lab.studies.sensitivity import constant_changes, vary_constants

    constants = chosen_spec(spec, settings)
    check_writable(out, force=force)
    note_engine(constants)
    setups, changes = fidelity_setups(constants, seed, machines), constant_changes(constants)
    with running(len(changes), processes, scheduler) as runner:
        sensitivity = vary_constants(setups, changes, runner)
    command = command_line("fidelity", machines=machines, seed=seed, spec=spec, set=settings)
    write_file(out, fidelity_page(setups, sensitivity, command), force=force)
    if as_json:
        print_json(fidelity_document(constants, sensitivity))
    else:
        say(f"Wrote {out}")
