import math

import numpy as np
import pytest
from scipy import stats

from vsframe.comparing import Mean, sample_bound
from vsframe.comparing.statistics import (
    compute_p_value,
    compute_t_quantile,
    estimate_accuracy,
    estimate_mean,
    estimate_proportion,
)


@pytest.mark.parametrize("degrees_of_freedom", [1, 2, 9, 29, 1000])
def test_the_t_quantile_matches_scipy(degrees_of_freedom):
    assert compute_t_quantile(degrees_of_freedom) == pytest.approx(
        stats.t.ppf(0.975, degrees_of_freedom), rel=1e-4
    )


def test_the_interval_of_a_mean_matches_scipy():
    values = [0.4, 0.5, 0.45, 0.62, 0.3]
    actual, expected = estimate_mean(values), stats.ttest_1samp(values, 0).confidence_interval()
    assert (actual.low, actual.high) == pytest.approx(expected, rel=1e-4)


def test_single_extreme_and_infinite_samples_have_valid_means():
    assert estimate_mean([0.5]) == Mean(0.5, None, None)
    assert estimate_mean([0, 1]) == Mean(0.5, 0, 1)
    assert estimate_mean([3, math.inf], math.inf) == Mean(math.inf)


@pytest.mark.parametrize("hits", [0, 3, 10])
def test_the_interval_of_a_proportion_matches_scipy(hits):
    actual = estimate_proportion([True] * hits + [False] * (10 - hits))
    expected = stats.binomtest(hits, 10).proportion_ci(method="wilson")
    assert (actual.low, actual.high) == pytest.approx(expected)


def test_sample_bounds_match_the_textbook():
    assert sample_bound(math.log2(973)) == 99
    assert sample_bound(math.log2(3**10)) == 140  # section 7.3.2


@pytest.mark.parametrize("count", [2, 10, 5000])
def test_the_uncorrected_paired_test_matches_scipy(count):
    differences = np.random.default_rng(0).normal(1.5 / math.sqrt(count), 1, count)
    expected = stats.ttest_1samp(differences, 0).pvalue
    assert compute_p_value(differences, 0) == pytest.approx(expected, abs=1e-4)


def test_the_correction_keeps_the_false_positive_rate_on_overlapping_splits():
    """Two learners that are equally good in the population, on 200 tables of 90 rows."""
    rng, rejections = np.random.default_rng(0), {0: 0, 30 / 60: 0}
    for _ in range(200):
        row_differences = rng.choice([-1, 0, 1], 90)
        differences = np.array([rng.permutation(row_differences)[:30].mean() for _ in range(10)])
        for ratio in rejections:
            rejections[ratio] += compute_p_value(differences, ratio) < 0.05
    assert rejections[0.5] / 200 < 0.08 < 0.25 < rejections[0] / 200


def test_a_perfect_score_has_an_interval_of_nonzero_width():
    expected = stats.binomtest(40, 40).proportion_ci(method="wilson")
    actual = estimate_accuracy(np.ones(10), 0.5, 40)
    assert (actual.low, actual.high) == pytest.approx(expected)
