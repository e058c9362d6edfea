"""`compare` and `fit`: a replica's log beside the model."""

from collections import Counter
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from markone.cli.options import AsJson, Force, OptionalSeed, Settings, SpecName, example, options_of
from markone.cli.output import note, print_json, print_table, progress, say
from markone.errors import InputError
from markone.wording import listed, summarise

if TYPE_CHECKING:
    from markone.bench.compare import Comparison
    from markone.bench.compare.log import Log
    from markone.machine.machine import Machine
    from markone.spec.options import Options

commands = typer.Typer()

LogFile = Annotated[Path, typer.Argument(metavar="LOG.csv", help="What was shown, taught and measured; or a trace.")]
Replica = Annotated[
    str | None,
    typer.Option(
        "--machine", metavar="FILE|FOLDER|SCENARIO", help="The model as the replica stood when the log began."
    ),
]
LogFraming = Annotated[Literal["fit", "fixed"] | None, typer.Option(help="How a new machine frames images.")]
_FIT_TABLE = "fit.csv"


@commands.command(
    epilog=example("markone compare bench.csv --machine tables --out verdict", "markone compare bench.csv --seed 7")
)
def compare(
    file: LogFile,
    stored: Replica = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a table and a plot of every part here.")
    ] = None,
    value_volts: Annotated[float | None, typer.Option(help="A fixed tolerance for a value.")] = None,
    sum_volts: Annotated[float | None, typer.Option(help="A fixed tolerance for a sum.")] = None,
    turn_seconds: Annotated[float | None, typer.Option(help="A fixed tolerance for a turn.")] = None,
    framing: LogFraming = None,
    spec: SpecName = None,
    settings: Settings = None,
    seed: OptionalSeed = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Judge each part of a replica by its log. Exits 1 if any fails."""
    from markone.bench.compare import Tolerances, compare
    from markone.files.output import OutputFolder

    tolerances = Tolerances(value_volts, sum_volts, turn_seconds)
    output = OutputFolder(out, "compare", ["parts.csv", "parts.png"], force=force) if out else None
    log, machine = _open(file, stored, framing, options_of(spec, settings, seed))
    with progress("Comparing", delayed=True) as advance:
        result = compare(log, machine, tolerances, progress=advance)
    if as_json:
        lists = {
            "mismatches": [asdict(each) for each in result.mismatches],
            "parts": [asdict(each) for each in result.parts],
        }
        print_json({"passed": result.passed, "cards": result.cards, "readings": result.readings, **lists})
    else:
        _print_kinds(result)
        say(f"\n{result}")
    if output:
        from markone.bench.compare.files import comparison_files

        with progress("Drawing", delayed=True):
            written = output.write(comparison_files(result, file.name))
        note(f"Wrote {listed([str(path) for path in written])}.")
    elif not as_json:
        note("Add --out DIR for a table and a plot of every part.")
    raise typer.Exit(0 if result.passed else 1)


@commands.command(epilog=example("markone fit bench.csv --machine data-sheet --out measured"))
def fit(
    file: LogFile,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the measured machine's tables.")],
    stored: Replica = None,
    framing: LogFraming = None,
    spec: SpecName = None,
    settings: Settings = None,
    seed: OptionalSeed = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Measure each part's constants from a replica's log, as tables that --machine takes."""
    from markone.bench.compare.results import PART_NAMES
    from markone.bench.fit import fit
    from markone.files.csv_writing import csv_text
    from markone.files.output import OutputFolder
    from markone.machine.tables.export import CARDS, FILES, export_machine

    OutputFolder(out, "export", [_FIT_TABLE, *(name for name in FILES if name != CARDS)], force=force)
    log, machine = _open(file, stored, framing, options_of(spec, settings, seed))
    with progress("Fitting", delayed=True) as advance:
        result = fit(log, machine, progress=advance)
    header = ("kind", "unit", "constant", "before", "after", "uncertainty", "readings")
    rows = (
        [round(cell, 6) if isinstance(cell, float) else cell for cell in astuple(each)] for each in result.estimates
    )
    files = export_machine(result.machine, out, force=force, also={_FIT_TABLE: csv_text(header, rows)})
    unknown = [each for each in result.estimates if each.uncertainty is None]
    if as_json:
        undetermined = [{"kind": each.kind, "unit": each.unit, "constant": each.name} for each in unknown]
        errors = {"rms_volts_before": result.rms_volts_before, "rms_volts_after": result.rms_volts_after}
        print_json(errors | {"undetermined": undetermined, "files": [str(path) for path in files]})
        return
    table = []
    for (kind, name), count in Counter((each.kind, each.name) for each in result.estimates).items():
        units = [str(each.unit) for each in unknown if (each.kind, each.name) == (kind, name)]
        which = "" if len(units) == count else summarise(units)
        table.append((PART_NAMES[kind], name, count - len(units), len(units), which))
    print_table(("part", "constant", "measured", "undetermined", "numbers"), table, right=[2, 3])
    if result.rms_volts_before is not None:
        errors_volts = f"{result.rms_volts_before:.3g} V before and {result.rms_volts_after:.3g} V after"
        say(f"\nThe root mean square error of the knobs' readings is {errors_volts}.")
    say(f"Wrote the tables in {out}. {_FIT_TABLE} gives each constant with its uncertainty.")


def _open(
    file: Path, stored: str | None, framing: Literal["fit", "fixed"] | None, options: "Options"
) -> "tuple[Log, Machine]":
    from markone.bench.compare.log import read_log
    from markone.machine.machine import Machine
    from markone.machine.stored import read_stored
    from markone.session.sources import open_session

    with progress(f"Reading {file.name}", delayed=True):
        log = read_log(file)
    if log.unread:
        note(f"Did not read these columns: {', '.join(log.unread)}.")
    if stored and framing:
        raise InputError(f"{stored} has its own framing; leave out --framing")
    if stored:
        is_wiring = Path(stored).suffix.lower() == ".csv"
        return log, read_stored(Path(stored), options)[0] if is_wiring else open_session(stored, options).machine
    if len(log.labels) == 1:
        raise InputError(f"{file} names only one label; list them all in label rows, or give --machine")
    return log, Machine(options.load_spec(), log.labels or ("E", "X"), options.seed_or_default, framing or "fit")


def _print_kinds(result: "Comparison") -> None:
    from markone.bench.compare.results import PART_NAMES

    counts, verdicts = Counter((part.kind, str(part.verdict)) for part in result.parts), ("pass", "fail", "untested")
    rows = [(f"{name}s", *(f"{counts[kind, verdict]:,}" for verdict in verdicts)) for kind, name in PART_NAMES.items()]
    print_table(("parts", *verdicts), rows, right=(1, 2, 3))
