import numpy as np
import pytest
from scipy import ndimage

from markone.cards.camera import expose
from markone.cards.figures import Pose
from markone.cards.strokes import card_from_strokes
from tests.cards.helpers import HOOK, overlap


def cells(strokes, **options):
    return expose(card_from_strokes(strokes, **options)) >= 128


@pytest.mark.parametrize(("scale", "corner"), [(0.04, 0.9), (0.3, 0), (1.2, 0)])
def test_size_and_place_do_not_matter(scale, corner):
    assert overlap(cells([np.array(HOOK) * scale + corner]), cells([HOOK])) > 0.95


def test_unenlarged_they_do():
    light = expose(card_from_strokes([[(0.1, 0.75), (0.4, 0.75)]], enlarged=False), "fixed")
    assert ndimage.center_of_mass(light) == pytest.approx((14.5, 4.5), abs=0.2)


def test_a_shift_and_a_turn_survive_framing():
    line = [[(0.5, 0.1), (0.5, 0.9)]]
    assert np.array_equal(cells(line, pose=Pose(2, 0)), np.roll(cells(line), 2, axis=1))
    turned = cells(line, pose=Pose(turn_degrees=20))
    assert np.flatnonzero(turned[3]).mean() > np.flatnonzero(turned[16]).mean() + 3


def test_strokes_are_not_joined():
    assert ndimage.label(cells([[(0.2, 0.3), (0.8, 0.3)], [(0.2, 0.7), (0.8, 0.7)]]))[1] == 2


def test_a_touch_is_a_dot_and_nothing_is_blank():
    assert cells([[(0.3, 0.3)]]).any()
    assert card_from_strokes([]).blank
    assert card_from_strokes([[]]).blank
