"""A second machine that carries on exactly as the first would, so that the first can be left alone."""

from copy import copy

from markone.machine.machine import Machine


def twin(machine: Machine) -> Machine:
    """In mid-turn too. The twin has no listeners and no operator."""
    other = Machine(
        machine.spec,
        machine.labels,
        machine.seed,
        machine.framing,
        cabinet=machine.cabinet,
        start_us=machine.clock.now_us,
    )
    other.showings, other.lessons, other.zeroings = machine.showings, machine.lessons, machine.zeroings
    other.light, other.motors = machine.light, copy(machine.motors)
    other.photocells.ramps = list(machine.photocells.ramps)
    other.schedule_arrivals()
    return other
