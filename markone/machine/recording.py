"""A recording is the commands that a machine was given, with their times."""

from collections.abc import Iterable
from typing import get_args

from markone.machine.events import Command, Event
from markone.machine.machine import Machine


def record(machine: Machine) -> list[Event]:
    """A list to which every later command to this machine is added."""
    commands: list[Event] = []
    machine.listeners.append(lambda event: commands.append(event) if event.kind in get_args(Command) else None)
    return commands


def play(machine: Machine, commands: Iterable[Event]) -> None:
    """Give each command again at its time."""
    for command in commands:
        machine.clock.run_until(command.time_us)
        getattr(machine, command.kind)(*command.arguments)
