"""The filters, against scipy's."""

import numpy as np
import pytest
from scipy import ndimage

from markone.cards.segmentation.morphology import closing, dilate, disc_dilations, erode, fill_basins

SHAPES = [(1, 1), (1, 9), (9, 1), (2, 2), (3, 3), (17, 40), (40, 17)]


def noise(shape):
    return np.random.default_rng(sum(shape)).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("shape", [*SHAPES, (12, 9, 3)])
@pytest.mark.parametrize("window", [1, 3, 7, 21])
def test_the_filters_repeat_the_edge(shape, window):
    tones, size = noise(shape), (window, window, 1)[: len(shape)]
    assert np.array_equal(dilate(tones, window), ndimage.maximum_filter(tones, size, mode="nearest"))
    assert np.array_equal(erode(tones, window), ndimage.minimum_filter(tones, size, mode="nearest"))
    wide = np.pad(tones, [(window, window), (window, window), (0, 0)][: len(shape)], "edge")
    assert np.array_equal(closing(tones, window), ndimage.grey_closing(wide, size)[window:-window, window:-window])


@pytest.mark.parametrize("shape", SHAPES)
def test_basins_fill_as_holes_do_at_every_level(shape):
    tones = noise(shape)
    filled = fill_basins(tones)
    for level in range(0, 256, 15):
        assert np.array_equal(filled >= level, ndimage.binary_fill_holes(tones >= level, np.ones((3, 3))))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("reach", [0.4, 1, 3.25, 10.9, 11, 30])
def test_discs_are_euclidean(shape, reach):
    mask = noise(shape) < 2
    mask[0, 0] = True
    expected, found = np.rint(ndimage.distance_transform_edt(~mask) ** 2), disc_dilations(mask, reach)
    near = expected <= reach**2
    assert np.array_equal(found <= reach**2, near)
    assert np.array_equal(found[near], expected[near])
