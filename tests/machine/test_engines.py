import numpy as np
import pytest

from markone import InputError, load_spec
from markone.cards.figures import letter_deck
from markone.core.ensemble import ArrayBatch, Tray
from markone.core.streams import member_seeds
from markone.machine.assembly import choose_parts
from markone.machine.engines import EventBatch, make_batch
from markone.machine.operator import card_order

DECK = letter_deck("EFXOQ", copies=2, seed=3)
TRAY = Tray(DECK.light[None], DECK.answers[None])


def course(batch, tray=TRAY, passes=6):
    seen = []
    for number in range(passes):
        seen += [batch.train(tray, card_order(batch.cabinet.seeds, number, len(DECK))), batch.probe(tray, number)]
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
    ensemble, events = (make_batch(spec, 5, seeds, engine) for engine in ("ensemble", "events"))
    assert np.array_equal(course(ensemble), course(events))
    assert ensemble.positions.any()


@pytest.mark.parametrize("name", ["mark-i", "worn"])
def test_a_machine_does_not_depend_on_its_batch(name):
    spec = load_spec(name)
    together = course(make_batch(spec, 5, member_seeds(7, 0, 40)), passes=12)
    for member in (0, 17, 39):
        assert np.array_equal(course(make_batch(spec, 5, member_seeds(7, member, 1)), passes=12)[0], together[member])
    assert len(np.unique(together, axis=0)) == 40


@pytest.mark.parametrize("name", ["mark-i", "worn"])
def test_engines_agree_on_cards_of_each_machines_own_and_after_damage(name):
    tray = Tray(np.stack([DECK.light, DECK.light[::-1, ::-1]]), np.stack([DECK.answers, DECK.answers[::-1]]))
    results = []
    for engine in ("ensemble", "events"):
        batch = make_batch(load_spec(name), 5, member_seeds(2, 0, 2), engine)
        course(batch, tray, passes=15)
        batch.strike("dead_a_units", choose_parts(batch.cabinet, "dead_a_units", 400))
        results.append(course(batch, tray, passes=2))
    assert np.array_equal(*results)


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
    assert isinstance(make_batch(spec, 2, seeds), EventBatch)
    with pytest.raises(InputError, match=key):
        make_batch(spec, 2, seeds, "ensemble")


def test_worn_runs_as_an_ensemble():
    assert isinstance(make_batch(load_spec("worn"), 2, member_seeds(1, 0, 1)), ArrayBatch)
