import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest

from markone import Ensemble, InputError, Machine, Operator, letter_deck, load_spec

DECK, OTHER = letter_deck("EFX", copies=3, seed=3), letter_deck("XE", "roman", copies=3, seed=4)
SPEC = load_spec()


@pytest.mark.parametrize(
    ("name", "settings"), [("mark-i", {}), ("worn", {}), ("worn", {"potentiometer.decay_per_second": 0.01})]
)
def test_each_machine_equals_one_under_an_operator(name, settings):
    spec = load_spec(name, settings)
    ensemble = Ensemble(spec, DECK.labels, machines=3, seed=5)
    logs = [ensemble.train(DECK, passes=8), ensemble.train(OTHER, lessons=11), ensemble.train(copy.deepcopy(DECK), 2)]
    for number in (0, 2):
        machine = Machine(spec, DECK.labels, 5 + number * 2**32)
        first, second = Operator(machine, DECK), Operator(machine, OTHER)
        readings = first.run(8 * len(DECK)) + second.run(11) + first.run(2 * len(DECK))
        assert [reading.right for reading in readings] == np.hstack([log.right[number] for log in logs]).tolist()
        assert [reading.card for reading in readings] == np.hstack([log.cards[number] for log in logs]).tolist()
        assert np.array_equal(ensemble.values[number], machine.values)
        assert np.array_equal(ensemble.answers(OTHER)[number], machine.answers(OTHER))
        assert ensemble.time[number] == machine.time


def test_answers_come_from_the_shafts_even_when_a_deck_is_mastered():
    ensemble = Ensemble(SPEC, DECK.labels, machines=4)
    assert ensemble.train(DECK, passes=40).right[:, -len(DECK) :].all()
    assert (ensemble.answers(DECK) == DECK.answers).all()
    ensemble._batch._positions.reshape(4, -1)[1] = 0
    assert (ensemble.answers(DECK) == -1).all(axis=1).tolist() == [False, True, False, False]


def test_a_deck_that_is_changed_in_place_is_looked_at_afresh():
    ensemble, deck = Ensemble(SPEC, DECK.labels, machines=2), replace(DECK, light=DECK.light.copy())
    ensemble.train(deck, passes=10)
    assert (ensemble.answers(deck) >= 0).any()
    deck.light[:] = 0
    assert (ensemble.answers(deck) == -1).all()


@pytest.mark.parametrize("engine", ["ensemble", "events"])
def test_the_cabinet_shows_the_faults_that_were_struck(engine):
    ensemble = Ensemble(SPEC, DECK.labels, machines=2, engine=engine)
    ensemble.strike("dead_a_units", 30)
    assert ensemble.cabinet.faulty("dead_a_units").sum(axis=1).tolist() == [30, 30]


def test_batches_are_the_machines_of_one_ensemble():
    whole, parts = Ensemble(SPEC, DECK.labels, 510, 9), list(Ensemble.batches(SPEC, DECK.labels, 510, 9))
    for ensemble in (whole, *parts):
        ensemble.train(DECK)
    assert len(parts) > 1
    assert np.array_equal(whole.values, np.vstack([part.values for part in parts]))


@pytest.mark.parametrize("engine", ["ensemble", "events"])
def test_a_pickled_ensemble_goes_on_alike(engine):
    ensemble = Ensemble(load_spec("worn"), DECK.labels, machines=2, engine=engine)
    ensemble.train(DECK, lessons=7)
    twin = pickle.loads(pickle.dumps(ensemble))
    assert np.array_equal(ensemble.train(DECK).given, twin.train(DECK).given)
    assert np.array_equal(ensemble.values, twin.values)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Ensemble(SPEC, "EX", machines=0), "machines must be a whole number from 1"),
        (lambda: Ensemble(SPEC, "EX", machines=10**6), "Ensemble.batches"),
        (lambda: Ensemble(SPEC, "EX", engine="event"), "did you mean 'events'"),
        (lambda: Ensemble(SPEC, "EX").train(DECK), "the label 'F'"),
        (lambda: Ensemble(SPEC, "EX").train(OTHER, passes=-1), "passes must be"),
        (lambda: Ensemble(SPEC, "EX").train(OTHER.light), "a deck is needed"),
        (lambda: Ensemble(SPEC, "EX").answers(letter_deck("EX", side=10)), "side 10, not 20"),
        (lambda: Ensemble(SPEC, "EX").strike("dead_cells", 401), "400 such parts"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()
