"""`sweep`, `calibrate` and `fidelity`: many runs at once."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from markone.cli.options import (
    DEFAULT_SEED,
    AsJson,
    EngineOption,
    Force,
    Machines,
    Seed,
    Settings,
    SpecName,
    chosen_spec,
    example,
)
from markone.cli.output import note, note_engine, print_json, print_table, progress, say
from markone.errors import InputError

if TYPE_CHECKING:
    from markone.lab.studies.jobs import Runner, Watcher
    from markone.lab.studies.journal import Journal

commands = typer.Typer()

Processes = Annotated[int | None, typer.Option(min=1, max=256, metavar="N", help="The default is one for each core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster. Needs the cluster extra.")
]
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
        typer.Option(metavar="KEY=VALUES", help="a,b,c or FROM..TO or FROM..TO/COUNT[/log]. Repeat for a grid."),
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
    seed: Seed = DEFAULT_SEED,
    spec: SpecName = None,
    settings: Settings = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Run a scenario over a grid of settings. If it is interrupted, the same command takes it up again."""
    from markone.files.toml import parse_settings
    from markone.lab.studies.grid import label, parse_axes

    axes = parse_axes(vary or ())
    if plot == "map" and len(axes) < 2:
        raise InputError("a heat map needs two keys; add another --vary")

    from markone import wording
    from markone.lab.studies.journal import Journal
    from markone.lab.studies.sweep import plan_sweep
    from markone.spec.options import Options

    options = Options(spec, parse_settings(settings or ()), seed, machines=machines, engine=engine)
    plan, remarks = plan_sweep(scenario, options, axes, variant or (), measure or ())
    with _bars() as watch:
        work, notes = plan.check(watch)
    journal = Journal(out or Path(f"{plan.setup.name}-sweep"), work, ("sweep.csv", "sweep.png"), force=force)
    for remark in (*remarks, *notes):
        note(remark)
    with _running(len(plan.points), processes, scheduler, journal) as runner:
        results = plan.run(runner)

    from markone.plots.curves import draw_grid
    from markone.plots.style import figure_bytes

    picture = figure_bytes(draw_grid(plan.plots(results, plot)), "png")
    files = journal.finish({"sweep.csv": plan.csv(results), "sweep.png": picture})
    if as_json:
        print_json({"points": plan.document(results), "files": list(map(str, files))})
        return
    if len(results) <= _MOST_PRINTED_POINTS:
        shown = plan.shown(results[0])
        rows = (
            [*map(label, point.values())]
            + [wording.number(found[name].value, found[name].unit) if name in found else "" for name in shown]
            for point, found in zip(plan.points, results, strict=True)
        )
        print_table([*(axis.key for axis in axes), *shown], rows, right=range(len(axes) + len(shown)))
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
    """Search the assumed constants for machines that give the 1960 results. Takes minutes, and can be taken up again.

    The ranges are the spec's. A constant given with --set is held at that value.
    """
    from markone.lab.studies import finding
    from markone.lab.studies.calibration import Search
    from markone.lab.studies.journal import Journal
    from markone.lab.studies.prior import prior_of

    search = Search(prior_of(chosen_spec(spec, settings)), seed, samples, machines)
    outputs = ("report.md", "samples.csv", "constants.png", "region.png", "best-fit.toml")
    journal = Journal(out, search.check(), outputs, force=force)
    with _running(samples, processes, scheduler, journal) as runner:
        calibration = search.run(runner)

    from markone.lab.studies.pages import calibration_page

    sections = finding.sections(calibration)
    command = _command("calibrate", spec, settings, samples=samples, machines=machines, seed=seed)
    pictures = finding.pictures(calibration)
    texts = {
        "report.md": calibration_page(sections, command, pictures),
        "samples.csv": finding.samples_csv(calibration),
    }
    if best := calibration.best_spec:
        texts["best-fit.toml"] = best.toml()
    files = journal.finish({**texts, **pictures})
    if as_json:
        print_json(finding.document(calibration) | {"files": list(map(str, files))})
        return
    for section in sections:
        say(f"{section.title.upper()}\n{section.caption}\n")
        if section.rows:
            print_table(section.header, section.rows)
            say()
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
    from markone.files.writing import check_writable, write_atomically
    from markone.lab.studies.fidelity import plan_survey, survey_document
    from markone.lab.studies.pages import fidelity_page

    constants = chosen_spec(spec, settings)
    check_writable(out, force=force)
    note_engine(constants)
    survey = plan_survey(constants, seed, machines)
    with _running(len(survey.changes) + 1, processes, scheduler) as runner:
        start, effects = survey.run(runner)
    page = fidelity_page(survey, start, effects, _command("fidelity", spec, settings, machines=machines, seed=seed))
    check_writable(out, force=force)
    write_atomically(out, page)
    if as_json:
        print_json(survey_document(constants, effects))
    else:
        say(f"Wrote {out}")


@contextmanager
def _running(
    jobs: int, processes: int | None, scheduler: str | None, journal: "Journal | None" = None
) -> Iterator["Runner"]:
    from markone.lab.studies.executors import open_pool
    from markone.lab.studies.jobs import Runner

    if journal and journal.entries:
        note(f"Taking up unfinished work, with {len(journal.entries):,} done.")
    try:
        with open_pool(jobs, processes, scheduler) as pool, _bars() as watch:
            if not pool.workers:
                note("The cluster has no workers yet; waiting for some.")
            yield Runner(pool, journal, watch)
    except KeyboardInterrupt:
        if journal and journal.entries:
            note(f"Interrupted, with {len(journal.entries):,} done and kept. The same command takes it up again.")
        raise


@contextmanager
def _bars() -> Iterator["Watcher"]:
    """A progress bar for each stage in turn."""
    current: dict[str, Callable[[int, int], None]] = {}

    def watch(stage: str, done: int, total: int) -> None:
        if total and stage not in current:
            stack.close()
            current[stage] = stack.enter_context(progress(stage))
        if total:
            current[stage](done, total)

    with ExitStack() as stack:
        yield watch


def _command(name: str, spec: str | None, settings: list[str] | None, **numbers: int) -> str:
    """The command that gives the same results, whatever the defaults may become."""
    options = [*numbers.items(), *([("spec", spec)] if spec else []), *(("set", each) for each in settings or ())]
    return shlex.join(["markone", name, *(word for option, value in options for word in (f"--{option}", str(value)))])
