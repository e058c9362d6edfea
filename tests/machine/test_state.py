import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest

from markone import InputError, Machine, Operator, letter_deck
from tests.machine.helpers import E, X, build, looking_at

TIMED = {"potentiometer.decay_per_second": 0.01, "faults.strike_seconds": 5, "training.reinforcement": "gamma"}
WAYS = [Machine.copy, copy.copy, copy.deepcopy, lambda machine: pickle.loads(pickle.dumps(machine))]


@pytest.mark.parametrize("duplicate", WAYS)
def test_a_copy_made_in_mid_turn_goes_on_alike_and_apart(duplicate):
    machine = looking_at(E, TIMED | {"training.mode": "forced"}, spec="worn")
    machine.listeners.append(lambda _: None)
    machine.teach("X")
    machine.show(X)
    machine.advance(0.07)
    twin, before = duplicate(machine), machine.positions
    twin.advance(9)
    assert twin.listeners == []
    assert np.array_equal(machine.positions, before)
    assert not np.array_equal(twin.positions, before)
    machine.advance(9)
    for name, value in vars(machine.snapshot()).items():
        assert np.array_equal(value, getattr(twin.snapshot(), name)), name


def test_a_state_stays_as_it_was_taken():
    machine = looking_at(E)
    machine.teach("X")
    machine.advance(0.25)
    state, values = machine.state, machine.values
    machine.strike("stuck_motors", range(100))
    machine.set_values(3)
    machine.light[:] = 0
    machine.advance(5)
    restored = Machine.from_state(state)
    assert np.array_equal(restored.values, values)
    assert np.array_equal(restored.light, E * 255)
    restored.settle()
    assert np.array_equal(restored.values, 2 * values)


def test_an_operator_pickles_with_the_machine():
    operator = Operator(build(spec="worn"), letter_deck("EX", copies=3))
    operator.start()
    operator.machine.advance(7.6)
    twin = pickle.loads(pickle.dumps(operator))
    assert twin.run(9) == operator.run(9)


def test_an_impossible_state_is_refused():
    state = build().state
    with pytest.raises(InputError, match="a shaft's position is impossible"):
        Machine.from_state(replace(state, resting_ticks=state.resting_ticks + 10**6))
