"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from markone.machine.spec import Spec

DEFAULT_SEED = 1

_SEED = typer.Option(min=0, max=2**63 - 1, metavar="N", help="Seed for wiring, card order and noise.")
Seed = Annotated[int, _SEED]
OptionalSeed = Annotated[int | None, _SEED]
SpecName = Annotated[
    str | None, typer.Option("--spec", metavar="NAME|FILE", help="ideal, mark-i, worn, or a spec file of your own.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one constant of the spec. Repeatable.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value on standard output.")]
Force = Annotated[bool, typer.Option("--force", help="Replace existing files.")]


def example(*lines: str) -> str:
    """The end of a command's help."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def chosen_spec(name: str | None, settings: list[str] | None) -> "Spec":
    """The spec that `--spec` and `--set` ask for."""
    from markone.files.toml import parse_settings
    from markone.machine.spec import load_spec

    return load_spec(name or "mark-i", parse_settings(settings or ()))
