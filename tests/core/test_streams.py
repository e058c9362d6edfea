import numpy as np
import pytest
from scipy import stats

from markone.core import streams
from markone.core.streams import Stream

SEEDS = streams.member_seeds(1, 0, 3)


def splitmix(word):
    word %= 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return word ^ word >> 31


def test_draws_equal_plain_integer_arithmetic_so_no_platform_can_change_them():
    golden = 0x9E3779B97F4A7C15
    key = splitmix(splitmix(splitmix(1 + golden) + 20) + 5 * golden)
    expected = [(splitmix(key + count * golden) >> 11) / 2**53 for count in (1, 2, 3)]
    assert streams.uniform(SEEDS, Stream.CELL_NOISE, 5, 3)[0].tolist() == expected


def test_a_draw_is_the_same_alone_or_among_others():
    together = streams.normal(SEEDS, Stream.CELL_NOISE, np.arange(4), 9)
    assert np.array_equal(streams.normal(SEEDS[2:], Stream.CELL_NOISE, 3, 9)[0], together[2, 3])


def test_normal_draws_fit_the_normal_curve_neither_too_badly_nor_too_well():
    draws = streams.normal(streams.member_seeds(1, 0, 200), Stream.CELL_NOISE, 0, 2000)
    assert stats.kstest(stats.kstest(draws, "norm", axis=1).pvalue, "uniform").pvalue > 0.01


def test_machines_streams_and_indexes_are_unrelated():
    draws = np.vstack([streams.normal(SEEDS, stream, index, 20_000) for stream in list(Stream)[:3] for index in (0, 1)])
    assert np.corrcoef(draws) == pytest.approx(np.eye(18), abs=0.03)


def test_ensembles_of_neighbouring_seeds_share_no_machine():
    assert not set(streams.member_seeds(1, 0, 100)) & set(streams.member_seeds(2, 0, 100))
