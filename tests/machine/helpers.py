import numpy as np

from markone import Machine, load_spec
from markone.cards.figures import figure_light

E, X, C = (figure_light(letter) >= 128 for letter in "EXC")
DARK, BRIGHT = np.zeros((20, 20), bool), np.ones((20, 20), bool)
STEP_VOLTS, SLEW_SECONDS, TRAVEL_VOLTS = 0.55, 0.5, 11.0


def build(settings=None, labels="EX", spec="mark-i", seed=1):
    return Machine(load_spec(spec, settings), list(labels), seed)


def looking_at(card, *arguments, **options):
    machine = build(*arguments, **options)
    machine.show(card)
    machine.settle()
    return machine


def lesson(machine, card, label):
    machine.show(card)
    machine.settle()
    machine.teach(label)
    machine.settle()


def plain_activity(machine, lit, broken=()):
    """The A-units that should fire, by walking the wiring list one wire at a time."""
    board, lit = machine.cabinet.plugboard, lit.ravel().tolist()
    cells, signs = board.cells[0].tolist(), board.signs[0].tolist()
    units = len(cells[0])
    excess = [
        sum(
            signs[socket][unit] * lit[cells[socket][unit]]
            for socket in range(len(cells))
            if socket * units + unit not in broken
        )
        for unit in range(units)
    ]
    return np.array(excess) >= machine.spec.association.threshold
