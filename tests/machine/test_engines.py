from dataclasses import replace

import numpy as np
import pytest

from markone import Ensemble, InputError, Machine, load_spec
from markone.cards.figures import letter_deck
from markone.core.source_sets import SourceSets
from markone.core.streams import member_seeds

DECK = letter_deck("EFXOQ", copies=2, seed=3)


def make_batch(spec, seeds, engine=None):
    return Ensemble(spec, DECK.labels, seeds=seeds, engine=engine)


def course(batch, passes=6, cards=None):
    seen = []
    for number in range(passes):
        seen += [batch.train(DECK, cards=cards).given, batch.answers(DECK, number)]
    return np.hstack([*seen, batch.positions, batch.time_us[:, None]])


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("ideal", {}),
        ("mark-i", {}),
        ("worn", {}),
        ("mark-i", {"potentiometer.travel_volts": 0.8, "training.mode": "forced"}),
        ("mark-i", {"response.coding": "one-each", "training.wrong_label_rate": 0.2}),
        ("mark-i", {"response.noise_volts": 3.0}),
        (
            "mark-i",
            {
                "potentiometer.wiper_noise_volts": 0.5,
                "association.units": 800,
                "association.threshold": -9,
                "plugboard.max_fan_out": 99,
            },
        ),
        ("mark-i", {"photocell.sensitivity_spread": 0.3, "response.offset_volts": 2.0, "faults.stuck_motors": 50}),
        ("mark-i", {"potentiometer.backlash_volts": 0.3, "potentiometer.decay_per_lesson": 0.05}),
        ("worn", {"training.reinforcement": "gamma", "training.mode": "spontaneous"}),
        ("mark-i", {"training.reinforcement": "gamma", "association.threshold": -3}),
        ("mark-i", {"operator.card_change_seconds": 0, "operator.wait_seconds": 0.12}),
        ("worn", {"potentiometer.lag_seconds": 0.01, "photocell.linger_seconds": 0.88}),
        ("replica", {"retina.side": 20}),
        ("replica", {"retina.side": 20, "training.reinforcement": "gamma", "faults.reversed_motors": 5}),
    ],
)
def test_both_engines_give_the_same_answers_values_and_times(name, settings):
    spec, seeds = load_spec(name, settings), member_seeds(7, 0, 3)
    ensemble, events = (make_batch(spec, seeds, engine) for engine in ("ensemble", "events"))
    assert np.array_equal(course(ensemble), course(events))
    assert ensemble.positions.any()


@pytest.mark.parametrize("name", ["mark-i", "worn"])
def test_a_machine_does_not_depend_on_its_batch(name):
    spec = load_spec(name)
    together = course(make_batch(spec, member_seeds(7, 0, 40)), passes=12)
    for member in (0, 17, 39):
        assert np.array_equal(course(make_batch(spec, member_seeds(7, member, 1)), passes=12)[0], together[member])
    assert len(np.unique(together, axis=0)) == 40


@pytest.mark.parametrize("name", ["mark-i", "worn"])
def test_engines_agree_on_cards_of_each_machines_own_and_after_damage(name):
    results = []
    for engine in ("ensemble", "events"):
        batch = make_batch(load_spec(name), member_seeds(2, 0, 2), engine)
        course(batch, passes=15, cards=[[0, 1, 2, 3], [9, 7, 5, 3]])
        course(batch, passes=15)
        batch.strike("dead_a_units", 400)
        results.append(course(batch, passes=2))
    assert np.array_equal(*results)


@pytest.mark.parametrize("settings", [{}, {"training.reinforcement": "gamma", "potentiometer.step_noise": 0.1}])
def test_engines_agree_on_source_sets_that_are_unequal_and_scattered(settings):
    spec = load_spec("mark-i", settings)
    state = Machine(spec, DECK.labels).state
    sets = SourceSets(np.random.default_rng(1).choice(3, 512, p=[0.7, 0.2, 0.1]))
    state = replace(state, cabinet=replace(state.cabinet, sets=sets))
    courses = [course(Ensemble(spec, DECK.labels, 2, start=state, engine=each)) for each in ("ensemble", "events")]
    assert np.array_equal(*courses)


@pytest.mark.parametrize("large", [2**24, 2**40])
def test_one_tick_decides_an_answer_beside_values_too_large_for_a_float(large):
    spec, deck = load_spec("ideal", {"association.threshold": -10}), letter_deck("EX")
    state = Machine(spec, deck.labels).state
    ticks = np.zeros_like(state.resting_ticks)
    ticks[0, :2] = large + 1, -large
    ensemble = Ensemble(spec, deck.labels, start=replace(state, resting_ticks=ticks))
    assert ensemble.answers(deck).tolist() == [[1, 1]]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("faults.strike_seconds", 0.5),
        ("potentiometer.decay_per_second", 0.01),
        ("faults.strike_seconds", 10),
        ("operator.waits_for_motors", False),
        ("operator.wait_seconds", 0.11),
    ],
)
def test_a_setting_that_depends_on_time_selects_the_event_engine(key, value):
    spec, seeds = load_spec("mark-i", {key: value}), member_seeds(1, 0, 1)
    assert key in spec.clock_reasons()[0]
    assert make_batch(spec, seeds).engine == "events"
    with pytest.raises(InputError, match=key):
        make_batch(spec, seeds, "ensemble")


def test_worn_runs_as_an_ensemble():
    assert make_batch(load_spec("worn"), member_seeds(1, 0, 1)).engine == "ensemble"
