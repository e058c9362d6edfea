"""A recording is the commands that a machine was given, with their times."""

from collections.abc import Iterable

from markone.machine.events import COMMANDS, Event
from markone.machine.machine import Machine


def record(machine: Machine) -> list[Event]:
    """Start a recording.

    Returns:
        A list to which every later command to this machine is added.
    """
    commands: list[Event] = []
    machine.listen(commands.append, COMMANDS)
    return commands


def play(machine: Machine, commands: Iterable[Event]) -> None:
    """Give a machine each command of a recording at its time.

    Raises:
        InputError: The machine's clock is already past a command, or the command does not suit this machine.
    """
    for command in commands:
        machine.run_until(command.time_us)
        getattr(machine, command.kind)(*command.arguments)
