from fractions import Fraction

import numpy as np
import pytest

from markone.core.rule import Rule
from markone.core.shafts import STEP_TICKS
from markone.core.source_sets import SourceSets
from markone.core.streams import member_seeds
from markone.lab.kinds.common import random_dots
from markone.lab.kinds.paper1958.perceptron import UnitWiring, contest, gains, train, wiring_for

SEED = member_seeds(1, 0, 1)
STATE = np.random.RandomState(1)
ACTIVE = STATE.rand(3, 700, 12) < 0.3
SETS = STATE.rand(3, 12) < 0.6


@pytest.mark.parametrize("system", ["alpha", "gamma"])
def test_alpha_and_gamma_are_the_cabinets_rule(system):
    active = np.vstack([ACTIVE[0], np.ones(12, bool), np.zeros(12, bool)])
    drive = Rule("forced", system, 0).drive(active, np.ones((len(active), 1), int), SourceSets.even(12, 1))
    inside, outside = gains(system, active)
    assert (inside.tolist(), outside) == (drive.sum(axis=0).tolist(), 0)


def test_beta_shares_a_constant_gain():
    inside, outside = gains("beta", np.array([[1, 1, 0, 0], [0, 1, 0, 0]], bool))
    assert ((inside / STEP_TICKS).tolist(), outside / STEP_TICKS) == ([2, 6, 0, 0], 2)


@pytest.mark.parametrize("system", ["alpha", "beta", "gamma"])
def test_training_in_blocks_equals_one_stimulus_at_a_time(system):
    counts = np.array([[1, 3, 2], [1, 520, 512], [700, 600, 513]])
    values = train(system, SETS, counts, lambda response, numbers, units: ACTIVE[response][numbers][:, units])
    for stage, found in zip(counts, values, strict=True):
        expected = np.zeros(12, int)
        for members, active, count in zip(SETS, ACTIVE, stage, strict=True):
            for stimulus in active[:count]:
                inside, outside = gains(system, stimulus[None, members])
                expected[members] += inside
                expected[~members] += outside
        assert found.tolist() == expected.tolist()


@pytest.mark.parametrize("comparison", ["sum", "mean"])
def test_a_contest_equals_a_plain_comparison(comparison):
    values, active = np.random.RandomState(2).randint(-2, 3, (1, 12)), ACTIVE[0, :100]
    expected = np.zeros((100, 2), int)
    for row, rival in np.ndindex(expected.shape):
        own, other = SETS[0], SETS[rival + 1]
        sides = [values[0, active[row] & members].tolist() for members in (own & ~other, other & ~own)]
        if all(sides):
            ours, theirs = (Fraction(sum(side), len(side) if comparison == "mean" else 1) for side in sides)
            expected[row, rival] = (ours > theirs) + (ours >= theirs)
        elif sides[0]:
            expected[row, rival] = 2
    assert set(expected.ravel()) == {0, 1, 2}
    assert contest(comparison, SETS, values, 0, active)[0].tolist() == expected.tolist()


def test_random_dots_are_exact_in_area_and_even():
    dots = random_dots(SEED, np.arange(20_000), 20, 7)
    assert (dots.sum(axis=1) == 7).all()
    assert dots.mean(axis=0) == pytest.approx(0.35, abs=0.015)
    assert (random_dots(SEED, np.array([5, 9]), 20, 7) == dots[[5, 9]]).all()


@pytest.mark.parametrize("wanted", [0.005, 0.07, 0.5, 0.9])
def test_the_chosen_wiring_fires_as_often_as_the_figure_says(wanted):
    wiring = wiring_for(wanted, 10, 400)
    active = wiring.active(wiring.draw(SEED, 2000), random_dots(SEED, np.arange(300), 400, wiring.lit_cells))
    assert active.mean() == pytest.approx(wanted, rel=0.1)


def test_no_unit_has_two_wires_from_one_cell_unless_asked():
    wiring = UnitWiring(100, 10, 20, 20, 1)
    for repeats in (False, True):
        cells = np.sort(wiring.draw(SEED, 50, repeats).cells[0], axis=0)
        assert (cells[1:] == cells[:-1]).any() == repeats
