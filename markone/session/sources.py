"""Opening a session from a scenario, a record, a folder of images or a stored machine."""

import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from markone.cards.folders import read_folder
from markone.cards.images import SUFFIXES
from markone.cards.listing import refuse_archive
from markone.errors import InputError, error_context
from markone.files.archive import RECORD_NAME, read_archive
from markone.lab.training import choose_framing
from markone.machine.machine import Machine
from markone.machine.operator import Operator
from markone.machine.stored import holds_tables, read_stored
from markone.session.session import Session, drawing_operator
from markone.spec.options import Options

if TYPE_CHECKING:
    from markone.lab.setups import Setup


def open_session(
    source: str | Path | None = None,
    options: Options | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Session:
    """Open a machine with its cards.

    Args:
        source: A scenario, a record or its folder, a folder of images, or a stored machine. None is E against X.
        options: The user's spec, settings, seed and variant; and any stored machine to take the cards of `source`.
        progress: Called with (done, total) while images are read.

    Raises:
        InputError: The source cannot be read, its cards do not suit the machine, or an option could have no effect.
    """
    options, path = options or Options(), Path(source or "")
    if options.machine_file and source is None:
        return _from_stored(options.machine_file, options)
    if source is None:
        options.refuse_variant()
        new = Machine(options.load_spec(), ("E", "X"), options.seed_or_default)
        return Session("letters", "E against X", new, drawing_operator(new))

    machine = None
    if options.machine_file and (setup := _setup_with_machine(source, options)):
        return session_of(setup, options.variant)
    if options.machine_file:
        machine, options = read_stored(options.machine_file, options)[0], Options(variant=options.variant)
    if path.is_dir() and not (path / RECORD_NAME).is_file() and not holds_tables(path):
        return _from_folder(path, options, progress, machine)
    if path.suffix.lower() in SUFFIXES:
        raise InputError(f"{path} is one image; name a folder with a subfolder for each label, or a stored machine")
    if not (zipfile.is_zipfile(path) and zipfile.Path(path, "markone.json").exists()):
        refuse_archive(path)
    if (holds_tables(path) and not (path / RECORD_NAME).is_file()) or (
        _is_stored(path) and read_archive(path).kind == "machine"
    ):
        if machine:
            raise InputError(f"{path} is a second machine; with --machine, name a folder or a scenario")
        return _from_stored(path, options)
    return session_of(_setup(source, options), options.variant, machine)


def session_of(setup: "Setup", variant: str | None = None, machine: Machine | None = None) -> Session:
    """The first machine of a run, or else `machine`, with an operator who does all that the run does to the first."""
    scenario, variants = setup.scenario, [variant] if variant else None
    first = scenario.first_machine(setup.conditions(variants=variants))
    if first is None:
        raise InputError(
            f"{setup.name} does not run on the Mark I's model; `markone run {setup.name}` writes its report"
        )
    machine = machine or Machine.from_state(first[0])
    with error_context(setup.name):
        operator = Operator.from_state(machine, first[1])
    notes = tuple(replace(setup, machines=1).remarks_on(variants))
    return Session("scenario", scenario.title, machine, operator, notes, scenario.origin)


def _from_stored(path: Path, options: Options) -> Session:
    options.refuse_variant()
    return Session("machine", path.resolve().name, *read_stored(path, options))


def _from_folder(
    path: Path, options: Options, progress: Callable[[int, int], None] | None, machine: Machine | None
) -> Session:
    options.refuse_variant()
    spec, seed = machine.spec if machine else options.load_spec(), options.seed_or_default
    folder = read_folder(path, spec.retina.side, progress, figure=machine.figure if machine else "auto")
    machine = machine or Machine(spec, folder.labels, seed, choose_framing(spec, folder, seed), figure=folder.figure)
    with error_context(str(path)):
        operator = Operator(machine, folder.deck(machine.framing))
    return Session("folder", path.resolve().name, machine, operator, folder.notes)


def _setup(source: str | Path, options: Options) -> "Setup":
    # The laboratory is slow to import, and the panel's first frame must not wait for it.
    from markone.lab.record import read_record
    from markone.lab.setups import load_setup, shipped_names

    path = Path(source)
    if str(source) in shipped_names() or not (path.is_dir() or _is_stored(path)):
        return load_setup(source, options.spec, options.settings, seed=options.seed_or_default)
    setup = read_record(path / RECORD_NAME if path.is_dir() else path).setup
    if options.spec or options.settings or options.seed not in (None, setup.seed):
        raise InputError(f"{source} is a record, which has its own spec, settings and seed; leave those options out")
    return setup


def _setup_with_machine(source: str | Path, options: Options) -> "Setup | None":
    """The run of a scenario file on the user's machine; None if `source` is not a scenario that takes one."""
    from markone.lab.setups import load_setup, setup_from_options, shipped_names

    named = str(source) in shipped_names() or Path(source).suffix.lower() == ".toml"
    return setup_from_options(source, options) if named and load_setup(source).scenario.takes_a_machine else None


def _is_stored(path: Path) -> bool:
    return path.suffix == ".markone" or zipfile.is_zipfile(path)
