import math

import numpy as np
import pytest

from markone import load_spec
from markone.errors import InputError
from markone.lab.studies.sampling import FLAW_CHANCE, constraints_of, prior_of


def test_each_assumed_constant_is_sampled_or_said_to_be_left_out():
    spec = load_spec("mark-i", {"photocell.noise": 0.1})
    prior = prior_of(spec)
    sampled, left_out = (
        [each.key for each in prior.ranges],
        [key for keys in prior.left_out.values() for key in keys],
    )
    assert sorted(sampled + left_out) == sorted(key for key, each in spec.entries.items() if each.grade == "assumed")
    assert {"photocell.noise", "potentiometer.slew_seconds", "potentiometer.decay_per_second"} <= set(left_out)
    assert not spec.with_settings({each.key: each.high for each in prior.ranges}).clock_reasons()


def test_draws_follow_the_stated_prior():
    prior = prior_of(load_spec("worn"))
    draws = [prior.draw(1, number).values for number in range(600)]
    for each in prior.ranges:
        values = np.array([draw[each.key] for draw in draws])
        assert each.low <= values.min() < values.max() <= each.high
        if each.kind == "flaw":
            assert (values > 0).mean() == pytest.approx(FLAW_CHANCE, abs=0.07)
    assert {draw["association.threshold"] for draw in draws} == {1, 2, 3, 4}
    assert np.median([draw["potentiometer.step_volts"] for draw in draws]) == pytest.approx(
        (0.11 * 2.2) ** 0.5, rel=0.2
    )
    assert prior.draw(1, 5).values == draws[5] != prior.draw(2, 5).values


def test_a_key_without_a_range_changes_no_other_keys_draws():
    whole = prior_of(load_spec()).draw(1, 7).values
    held = prior_of(load_spec("mark-i", {"photocell.noise": 0, "plugboard.max_fan_out": math.inf}))
    assert "plugboard.max_fan_out" in held.left_out["no range"]
    assert held.draw(1, 7).values == {key: value for key, value in whole.items() if key != "photocell.noise"}


def test_only_machines_that_can_be_built_are_drawn():
    prior = prior_of(load_spec("mark-i", {"association.excitatory": {"value": 10, "range": [5, 40]}}))
    wires = [sum(prior.draw(1, n).values[f"association.{k}"] for k in ("excitatory", "inhibitory")) for n in range(40)]
    assert 26 < max(wires) <= 400 * 40 / 512


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"potentiometer.decay_per_second": 0.1}, "no clock"),
        ({"photocell.noise": {"value": 0.1, "range": [0.2, 0.1]}}, "least number first"),
        ({"photocell.noise": {"value": 0.1, "range": [2, 3]}}, "can be built"),
        ({"association.threshold": {"value": 2, "range": [0.5, 3]}}, "whole numbers"),
        ({"training.reinforcement": {"value": "alpha", "range": [0, 1]}}, "cannot be sampled"),
    ],
)
def test_impossible_priors_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        prior_of(load_spec("mark-i", settings)).draw(1, 1)


def test_planted_constraints_are_found_and_no_others():
    chance = np.random.RandomState(1)
    values = chance.uniform(size=(2000, 6))
    values[:, 2] *= chance.uniform(size=2000) < FLAW_CHANCE
    fits = (abs(values[:, 0] - 0.5) < 0.1) & (values[:, 1] > 0.3) & (values[:, 2] == 0)
    found = {each.key: each for each in constraints_of("abcdef", values, fits)}
    verdicts = ["pinned down", "leans high", "pinned down", *["not constrained"] * 3]
    assert [found[key].verdict for key in "abcdef"] == verdicts
    assert found["a"].fitting == pytest.approx((0.41, 0.5, 0.59), abs=0.02)


@pytest.mark.slow
def test_chance_alone_seldom_names_any_of_many_constants():
    """Testing each of the 25 at 5% would name one in about 29 of these 40 searches."""
    chance, named = np.random.RandomState(2), 0
    for _ in range(40):
        found = constraints_of(range(25), chance.uniform(size=(200, 25)), chance.permutation(200) < 12)
        named += any(each.verdict != "not constrained" for each in found)
    assert named <= 5


def test_a_few_fits_prove_nothing():
    values = np.linspace(0, 1, 100)[:, None]
    assert constraints_of("a", values, values[:, 0] > 0.95)[0].verdict == "too few fits"
