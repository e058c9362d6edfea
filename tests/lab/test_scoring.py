import numpy as np
import pytest
from scipy import stats

from markone.lab.scoring import mean_interval, share_interval


def test_intervals_are_students_and_wilsons():
    samples = np.array([0.2, 0.4, 0.45, 0.7, 0.5])
    assert mean_interval(samples)[1:] == pytest.approx(tuple(stats.ttest_1samp(samples, 0).confidence_interval()))
    for successes in (0, 7, 20):
        expected = stats.binomtest(successes, 20).proportion_ci(method="wilson")
        assert share_interval(np.arange(20) < successes)[1:] == pytest.approx(tuple(expected))
