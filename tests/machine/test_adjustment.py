from dataclasses import replace

import numpy as np
import pytest

from markone import Ensemble, InputError, Machine, Operator, letter_deck, load_spec
from markone.machine.adjustment import adjusted
from tests.machine.helpers import E, build, lesson

DECK = letter_deck("EFX", copies=3, seed=3)


def trained(spec="worn"):
    machine = build(labels="EFX", spec=spec, seed=4)
    Operator(machine, DECK).run(9)
    machine.show(E)
    machine.settle()
    return machine


@pytest.mark.parametrize(
    "settings",
    [
        {"association.threshold": 3, "faults.dead_a_units": 100, "faults.stuck_motors": 0},
        {"potentiometer.backlash_volts": 0.3, "potentiometer.speed_spread": 0.3, "response.offset_volts": 2},
        {"training.mode": "forced", "photocell.sensitivity_spread": 0.3, "potentiometer.coast_seconds": 0.1},
    ],
)
def test_an_untrained_machine_becomes_the_one_that_the_settings_would_build(settings):
    changed, built = Machine.from_state(adjusted(build(spec="worn").state, settings)), build(settings, spec="worn")
    for machine in (changed, built):
        for label in "XEX":
            lesson(machine, E, label)
    assert np.array_equal(changed.values, built.values)
    assert np.array_equal(changed.sums_volts, built.sums_volts)


def test_values_and_a_parts_own_constants_survive():
    machine = trained("mark-i")
    machine.strike("stuck_motors", [5])
    slow = machine.cabinet.shafts.step_up_ticks.copy()
    slow[0, 7] = 9000
    state = replace(
        machine.state, cabinet=replace(machine.cabinet, shafts=replace(machine.cabinet.shafts, step_up_ticks=slow))
    )
    changed = Machine.from_state(adjusted(state, {"potentiometer.step_volts": 0.275, "faults.stuck_motors": 2}))
    assert np.array_equal(changed.values, machine.values)
    assert np.array_equal(changed.active, machine.active)
    assert changed.cabinet.shafts.step_up_ticks[0, 6:8].tolist() == [10_000, 9000]
    assert changed.cabinet.faulty("stuck_motors").sum() == 3


def test_the_wiring_cannot_be_changed():
    with pytest.raises(InputError, match=r"association\.units cannot be changed"):
        adjusted(trained().state, {"association.units": 100})


@pytest.mark.parametrize("engine", ["ensemble", "events"])
def test_an_ensemble_goes_on_from_a_machine_and_gives_one_back(engine):
    machine = trained()
    ensemble = Ensemble(machine.spec, machine.labels, 3, machine.seed, start=machine.state, engine=engine)
    ensemble.train(DECK, lessons=7)
    rest, first, operator = ensemble.take([2, 0]), ensemble.machine(0), Operator(machine, DECK)
    operator.run(7)
    assert (first.time, first.values.tolist()) == (machine.time, machine.values.tolist())
    Operator(first, DECK, progress=operator.progress).run(12)
    operator.run(12)
    rest.train(DECK)
    assert first.values.tolist() == machine.values.tolist() == rest.values[1].tolist() != rest.values[0].tolist()
    assert not np.array_equal(ensemble.values[0], machine.values)


def test_an_ensemble_shares_a_given_plugboard_and_code(tmp_path):
    codes, board = {"E": "110", "F": "011", "X": "101"}, build(seed=9).cabinet.plugboard
    ensemble = Ensemble(load_spec(), DECK.labels, 2, codes=codes, plugboard=board)
    ensemble.train(DECK, passes=30)
    assert (ensemble.cabinet.plugboard.cells == board.cells).all()
    assert (ensemble.answers(DECK) == DECK.answers).all()
    ensemble.machine(1).save(tmp_path / "coded.markone")
    machine = Machine.load(tmp_path / "coded.markone")
    machine.show(DECK.light[0])
    machine.settle()
    assert (machine.response, machine.snapshot().states.tolist()) == ("E", [1, 1, -1])


@pytest.mark.parametrize(
    ("codes", "message"),
    [
        ({"E": "1"}, "'X' is not in both"),
        ({"E": "1", "X": "01"}, "one length"),
        ({"E": "1", "X": "1"}, "same word"),
        ({"E": "1" * 9, "X": "0" * 9}, "needs 9 R-units"),
    ],
)
def test_a_bad_code_is_explained(codes, message):
    with pytest.raises(InputError, match=message):
        Machine(load_spec(), "EX", codes=codes)
