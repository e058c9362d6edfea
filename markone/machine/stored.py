"""The machine that `--machine` names: a stored file or a folder of tables, with the user's settings on top."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from markone.errors import InputError
from markone.machine.adjustment import adjusted
from markone.machine.machine import Machine
from markone.machine.operator import Operator, load_with_operator
from markone.machine.tables.export import FILES, MACHINE, SPEC
from markone.machine.tables.importing import import_machine
from markone.spec.options import Options


def holds_tables(path: Path) -> bool:
    """Whether this is a folder of a machine's tables, and not one of label folders with a table among them."""
    entries = [entry for entry in path.iterdir() if not entry.name.startswith(".")] if path.is_dir() else []
    return any(entry.name.lower() in FILES for entry in entries) and sum(entry.is_dir() for entry in entries) < 2


def read_stored(
    path: Path, options: Options | None = None, labels: Callable[[], list[str]] | None = None
) -> tuple[Machine, Operator | None]:
    """Open a particular machine.

    Args:
        path: A stored machine, a folder of its tables, or a wiring list.
        options: Their settings are applied to it. Only tables with no spec of their own take a spec.
        labels: Gives the labels for tables that have no machine.toml.

    Returns:
        The machine, and its operator if it was stored with cards.

    Raises:
        InputError: It cannot be read, a setting would make it another machine, or an option could have no effect.
    """
    options = options or Options()
    if path.is_dir() or path.suffix.lower() == ".csv":
        has_spec = path.is_dir() and any(entry.name.lower() == SPEC for entry in path.iterdir())
        has_labels = path.is_dir() and any(entry.name.lower() == MACHINE for entry in path.iterdir())
        given = labels() if labels and not has_labels else None
        imported = import_machine(path, replace(options, settings={}) if has_spec else options, labels=given)
        machine, operator = imported.machine, imported.operator
        if not has_spec:
            return machine, operator
    elif options.spec or options.seed is not None:
        raise InputError(f"{path} has its own spec and seed; leave those options out, and change it with --set")
    else:
        machine, operator = load_with_operator(path)
    if not options.settings:
        return machine, operator
    changed = Machine.from_state(adjusted(machine.state, options.settings))
    if not operator:
        return changed, None
    # The machine has come to rest, so its operator begins the card in hand again.
    again = Operator.from_state(changed, replace(operator.state, place=replace(operator.progress, phase="resting")))
    if operator.working:
        goal = operator.progress.goal
        again.start(None if goal is None else max(goal - operator.progress.lessons, 0))
    return changed, again
