"""The engineer's commands: `selftest`, `trace`, `export`, `import` and `log`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from markone.cli.options import (
    AsJson,
    Force,
    MachineFile,
    OptionalSeed,
    Settings,
    SpecName,
    StoredMachine,
    chosen_machine,
    example,
    options_of,
)
from markone.cli.output import note, print_json, print_table, progress, say
from markone.cli.port import Port, connected
from markone.errors import InputError

if TYPE_CHECKING:
    from markone.bench.selftest import SelfTestReport
    from markone.session.session import Session
    from markone.spec.options import Options

commands = typer.Typer()

SourceName = Annotated[
    str | None,
    typer.Argument(
        metavar="[SCENARIO|FOLDER|FILE]",
        help="A scenario, a folder of images, a record or a stored machine. By default, E against X.",
        show_default=False,
    ),
]
ImageFraming = Annotated[Literal["fit", "fixed"] | None, typer.Option(help="How a new machine frames images.")]
_MOST_TRACED = 1_000_000
"""Cards times parts (cells and A-units), since a trace is held in memory until it is written."""
_MOST_LINES = 12
_PICTURE = "selftest.png"


@commands.command(epilog=example("markone selftest --set faults.stuck_motors=3", "markone selftest letters.markone"))
def selftest(
    file: MachineFile = None,
    port: Port = None,
    stored: StoredMachine = None,
    spec: SpecName = None,
    settings: Settings = None,
    seed: OptionalSeed = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Check the parts against this spec, and not the machine's own."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where selftest.png goes. By default, a new folder here.")
    ] = None,
    plots: Annotated[bool, typer.Option(help="Draw the measurements.")] = True,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Measure a machine from the outside, and name its faulty parts. Exits 1 if there are any."""
    from markone.bench.selftest import selftest
    from markone.files.output import OutputFolder
    from markone.files.writing import unused_name
    from markone.spec.loading import load_spec

    if out and not plots:
        raise InputError("--out is the folder for the plots; leave out either it or --no-plots")
    machine, file = chosen_machine(file, options_of(spec, settings, seed, machine_file=stored)), file or stored
    data_sheet = load_spec(against) if against else None

    def output_folder() -> OutputFolder:
        folder = out or (Path("selftest") if force else unused_name(Path("selftest")))
        return OutputFolder(folder, "selftest", [_PICTURE], force=force)

    if plots:
        output_folder()
    if port is None and (strike_seconds := machine.spec.faults.strike_seconds) > machine.time:
        note(f"The spec's faults strike at {strike_seconds:g} s, so the machine is tested as it stands after that.")
    with connected(port, machine) as rig, progress("Testing", delayed=not rig) as advance:
        report = selftest(machine, data_sheet, rig=rig, progress=advance)
    if as_json:
        print_json([check.document() for check in report])
    else:
        _print_report(report)
    if plots:
        from markone.bench.selftest.plotting import selftest_png

        name = port or (file.name if file else f"{machine.spec.name}, seed {machine.seed}")
        with progress("Drawing", delayed=True):
            picture = selftest_png(report, name)
        # The name is chosen again, since another self-test may have taken it by now.
        note(f"Drew {output_folder().write({_PICTURE: picture})[0]}.")
    raise typer.Exit(0 if report.passed else 1)


@commands.command(epilog=example("markone trace --cards 5 --out first-cards", "gtkwave first-cards/trace.vcd"))
def trace(
    source: SourceName = None,
    cards: Annotated[int, typer.Option(min=1, max=10**6, metavar="N", help="How many cards to trace.")] = 10,
    skip: Annotated[int, typer.Option(min=0, max=10**6, metavar="N", help="Cards to teach first, untraced.")] = 0,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where trace.csv and trace.vcd go.")] = Path("trace"),
    stored: StoredMachine = None,
    spec: SpecName = None,
    settings: Settings = None,
    seed: OptionalSeed = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write every change of lamps, relays, motors and shafts as CSV and as VCD."""
    from markone.bench.trace import Change, Trace
    from markone.bench.waves import write_csv, write_vcd
    from markone.files.output import OutputFolder

    table, dump = out / "trace.csv", out / "trace.vcd"
    output = OutputFolder(out, "trace", [table.name, dump.name], force=force)
    session = _open(source, options_of(spec, settings, seed, machine_file=stored))
    assert session.operator
    if (left := session.cards_within(skip + 1)) <= skip:
        raise InputError(f"{source} has only {left:,} cards, so --skip {skip} leaves none")
    cards = session.cards_within(skip + cards) - skip
    parts = session.machine.spec.cells + session.machine.spec.association.units
    if cards * parts > _MOST_TRACED:
        raise InputError(
            f"a trace of this machine holds at most {_MOST_TRACED // parts:,} cards; take the rest with --skip"
        )
    with progress("Tracing", delayed=True) as advance:
        if skip:
            session.operator.run(skip)
        traced = Trace(session.machine)
        session.operator.run(cards)
        session.machine.settle()
        changes: list[Change] = []
        for stretch in filter(None, traced.stretches()):
            changes += stretch
            advance(stretch[-1].time_us - traced.start_us, traced.end_us - traced.start_us)
        with output.staging() as draft:
            write_csv(draft / table.name, changes)
            write_vcd(draft / dump.name, changes, traced.end_us)
    if as_json:
        print_json({"cards": cards, "machine_seconds": session.machine.time, "files": [str(table), str(dump)]})
    else:
        say(f"Traced {cards:,} cards, to {session.machine.time:g} s of machine time, in {table} and {dump}.")


@commands.command(
    epilog=example("markone export letters.markone --out tables", "markone export --spec worn --out worn")
)
def export(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables.")],
    source: SourceName = None,
    cards: Annotated[
        int | None, typer.Option(min=1, max=100_000, metavar="N", help="Cards to list. By default, the deck once.")
    ] = None,
    stored: StoredMachine = None,
    spec: SpecName = None,
    settings: Settings = None,
    seed: OptionalSeed = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a machine's wiring, source sets, constants and voltages, and its next cards, as CSV."""
    from markone.machine.tables.export import export_machine
    from markone.machine.tables.fields import check_size

    session = _open(
        source, options_of(spec, settings, seed, machine_file=stored), needs_cards=bool(cards) or not (source or stored)
    )
    if session.machine.quiet_us > session.machine.time_us:
        note("The machine was stored in motion; the tables have it as it comes to rest.")
    check_size(out / "cards.csv", 2 * session.machine.spec.cells * session.cards_within(cards or 0))
    with progress("Exporting", delayed=True):
        deck = session.next_cards(cards or len(session.operator.deck)) if session.operator else None
        files = export_machine(session.machine, out, deck, force=force)
    if as_json:
        print_json({"files": [str(file) for file in files]})
    else:
        say(f"Wrote {', '.join(file.name for file in files)} in {out}.")
    if not deck and (out / "cards.csv").exists():
        note(f"{out / 'cards.csv'} is not from this export. It is kept, and machine.toml tells `import` to skip it.")


@commands.command(
    "import",
    epilog=example("markone import tables --save replica.markone", "markone import wiring.csv --save found.markone"),
)
def import_tables(
    tables: Annotated[Path, typer.Argument(metavar="FOLDER|WIRING.csv", help="A machine's tables, or a wiring list.")],
    save: Annotated[Path, typer.Option(metavar="FILE", help="Where to store the machine.")],
    labels: Annotated[
        list[str] | None, typer.Option("--label", metavar="TEXT", help="Each label, in code order.  [default: E, X]")
    ] = None,
    count_from: Annotated[int, typer.Option(min=0, max=1, metavar="0|1", help="The number of a first part.")] = 0,
    framing: ImageFraming = None,
    spec: SpecName = None,
    settings: Settings = None,
    seed: OptionalSeed = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Build a stored machine from CSV tables. What they leave out comes from the spec and seed."""
    from markone.files.writing import check_writable
    from markone.machine.tables.importing import import_machine

    check_writable(save, force=force)
    options = options_of(spec, settings, seed)
    with progress("Importing", delayed=True):
        imported = import_machine(tables, options, labels=labels, framing=framing, count_from=count_from)
        machine = imported.machine
        (imported.operator or machine).save(save, force=force)
    if imported.unread:
        note(f"Did not read {', '.join(file.name for file in imported.unread)}.")
    units, wires = machine.spec.association.units, int((machine.cabinet.plugboard.signs != 0).sum())
    if as_json:
        print_json({"read": [str(file) for file in imported.files], "a_units": units, "wires": wires})
    else:
        say(f"Read {', '.join(file.name for file in imported.files)}.")
        say(f"Saved {save}: {units:,} A-units, {wires:,} wires, labels {', '.join(machine.labels)}.")


@commands.command(epilog=example("markone log --cards 20 --stage response --stage value --out model.csv"))
def log(
    out: Annotated[Path, typer.Option(metavar="LOG.csv", help="The file to write.")],
    source: SourceName = None,
    cards: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="How many cards to teach.")] = 10,
    stages: Annotated[
        list[str] | None,
        typer.Option("--stage", metavar="NAME", help="Read only: cell, a_unit, sum, r_unit, response, turn, value."),
    ] = None,
    port: Port = None,
    stored: StoredMachine = None,
    spec: SpecName = None,
    settings: Settings = None,
    seed: OptionalSeed = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Teach some cards to the model, or to the machine at --port, and write the log that `compare` reads."""
    from markone.bench.logs import READINGS, check_log_size, write_log
    from markone.files.writing import check_writable

    check_writable(out, force=force)
    session = _open(source, options_of(spec, settings, seed, machine_file=stored))
    check_log_size(out, session.machine, session.cards_within(cards), stages or READINGS)
    deck = session.next_cards(cards)
    with connected(port, session.machine) as rig, progress("Logging", delayed=not rig) as advance:
        write_log(out, session.machine, deck, stages or READINGS, rig=rig, progress=advance, force=force)
    if as_json:
        print_json({"cards": len(deck), "files": [str(out)]})
    else:
        say(f"Logged {len(deck):,} cards in {out}.")


def _open(source: str | None, options: "Options", *, needs_cards: bool = True) -> "Session":
    from markone.session.sources import open_session

    with progress("Reading", delayed=True) as advance:
        session = open_session(source, options, advance)
    session = session.with_cards() if needs_cards else session
    for remark in session.notes:
        note(remark)
    return session


def _print_report(report: "SelfTestReport") -> None:
    def number(value: float | None, absent: str) -> str:
        return absent if value is None else f"{round(value, 4) + 0:.5g}"

    rows = []
    for check in report:
        verdict = "FAIL" if not check.passed else "not measured" if check.measured is None else "pass"
        rows.append((check.name, number(check.expected, "no limit"), number(check.measured, "-"), check.unit, verdict))
    print_table(("check", "expected", "measured", "unit", ""), rows, right=(1, 2))
    for check in report:
        if check.findings or (check.note and report.passed):
            say(f"\n{check.name}: {' '.join(map(str, check.units))}" if check.units else f"\n{check.name}")
            for finding in check.findings[:_MOST_LINES]:
                say(f"  {finding.text}")
            if len(check.findings) > _MOST_LINES:
                say(f"  and {len(check.findings) - _MOST_LINES:,} more, which --json lists")
            if check.note:
                say(f"  {check.note}")
    failed = sum(not check.passed for check in report)
    say(f"\n{failed} of {len(report.checks)} checks failed." if failed else "\nNo part is out of tolerance.")
