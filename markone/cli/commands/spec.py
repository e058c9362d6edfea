"""`spec`: the machine's constants, to read or to edit."""

from pathlib import Path
from typing import Annotated

import typer

from markone.cli.options import Force, Settings, SpecName, chosen_spec, example
from markone.cli.output import note, print_table

commands = typer.Typer()


@commands.command("spec", epilog=example("markone spec --spec worn", "markone spec --save my-machine.toml"))
def show_spec(
    spec: SpecName = None,
    settings: Settings = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the spec as a file to edit.")] = None,
    force: Force = False,
) -> None:
    """List the machine's constants: every key that --set takes."""
    from markone.files.writing import write_file

    constants = chosen_spec(spec, settings)
    if save:
        write_file(save, constants.toml(), force=force)
        note(f"Saved {save}. Use it with --spec.")
        return
    rows = [(key, str(entry.value).lower(), entry.unit, entry.grade) for key, entry in constants.entries.items()]
    print_table(["key", "value", "unit", "grade"], sorted(rows), right=[1])
