"""What is declared on each key is true, and no key is ignored."""

import numpy as np
import pytest

from markone import Ensemble, InputError, letter_deck, load_spec
from markone.spec.loading import spec_from_document
from markone.spec.schema import KEYS, Constants

BASE = {"association.units": 60, "association.threshold": 1, "potentiometer.travel_volts": 2.0}
CHANGES = {
    "camera.uneven_lighting": 0.6,
    "camera.placement_error_cells": 1,
    "retina.side": 16,
    "photocell.threshold": 0.9,
    "photocell.settle_seconds": 3,
    "photocell.linger_seconds": 5,
    "photocell.sensitivity_spread": 0.4,
    "photocell.noise": 0.3,
    "plugboard.max_fan_out": 4,
    "plugboard.reach_cells": 2,
    "association.units": 50,
    "association.excitatory": 9,
    "association.inhibitory": 9,
    "association.threshold": 2,
    "association.delay_seconds": 2,
    "association.pull_in_seconds": 5,
    "association.drop_out_seconds": 5,
    "association.threshold_spread": 1,
    "potentiometer.travel_volts": 0.6,
    "potentiometer.step_volts": 0.4,
    "potentiometer.slew_seconds": 0.4,
    "potentiometer.lag_seconds": 0.1,
    "potentiometer.spin_up_seconds": 0.1,
    "potentiometer.coast_seconds": 0.1,
    "potentiometer.step_noise": 0.1,
    "potentiometer.speed_spread": 0.2,
    "potentiometer.imbalance": 0.2,
    "potentiometer.backlash_volts": 0.2,
    "potentiometer.wiper_noise_volts": 1,
    "potentiometer.decay_per_lesson": 0.01,
    "potentiometer.decay_per_second": 0.01,
    "potentiometer.zeroing_error_volts": 0.1,
    "response.units": 1,
    "response.coding": "one-each",
    "response.gain": 0.05,
    "response.rail_volts": 1,
    "response.dead_zone_volts": 3,
    "response.offset_volts": 5,
    "response.noise_volts": 3,
    "training.mode": "forced",
    "training.reinforcement": "gamma",
    "training.wrong_label_rate": 0.3,
    "operator.card_change_seconds": 2,
    "operator.wait_seconds": 0.05,
    "operator.waits_for_motors": False,
    "faults.dead_cells": 50,
    "faults.stuck_cells": 50,
    "faults.broken_wires": 200,
    "faults.dead_a_units": 20,
    "faults.stuck_motors": 20,
    "faults.reversed_motors": 20,
    "faults.strike_seconds": 30,
}
NEEDS = {"faults.strike_seconds": {"faults.stuck_motors": 20}}
"""Other settings without which a key has nothing to act on."""


def meters(ensemble, deck):
    machine = ensemble.machine(0)
    machine.show(deck.light[0])
    machine.settle()
    return machine.sums_volts


def result(settings, engine="events"):
    spec = load_spec("mark-i", BASE | settings)
    deck = letter_deck("EXO", copies=3, seed=1, side=spec.retina.side)
    try:
        ensemble = Ensemble(spec, deck.labels, engine=engine)
    except InputError as refusal:
        return str(refusal)
    return np.hstack(
        [ensemble.train(deck, 2).given[0], ensemble.values[0], ensemble.time, meters(ensemble, deck)]
    ).tolist()


@pytest.mark.parametrize("key", KEYS)
def test_every_key_changes_a_result(key):
    context = NEEDS.get(key, {})
    assert result(context | {key: CHANGES[key]}) != result(context)


@pytest.mark.parametrize("key", KEYS)
def test_a_key_needs_the_clock_just_where_the_array_engine_would_be_wrong(key, monkeypatch):
    settings = NEEDS.get(key, {}) | {key: CHANGES[key]}
    reasons = load_spec("mark-i", BASE | settings).clock_reasons()
    monkeypatch.setattr(Constants, "clock_reasons", lambda _: [])
    assert bool(reasons) == (result(settings, "ensemble") != result(settings, "events"))


@pytest.mark.parametrize("key", KEYS)
def test_a_stored_spec_that_lacks_a_key_takes_its_neutral_value_or_is_refused(key):
    document, (part, name) = load_spec("worn").document(), key.split(".")
    del document[part][name]
    if KEYS[key].neutral is None:
        with pytest.raises(InputError, match="missing"):
            spec_from_document(document, "old.markone")
    else:
        assert spec_from_document(document, "old.markone").value_of(key) == KEYS[key].neutral
