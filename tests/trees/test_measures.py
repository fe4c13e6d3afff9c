import numpy as np
import pytest
from scipy import stats

from vsframe.errors import BadInput
from vsframe.trees import entropy, gain_ratio, information_gain, split_information
from vsframe.trees.measures import compute_chi_square_p_value

OUTLOOK = [[2, 3], [4, 0], [3, 2]]


def test_playtennis_matches_the_book():
    assert entropy([9, 5]) == pytest.approx(0.940286, abs=1e-6)
    assert information_gain(OUTLOOK) == pytest.approx(0.246750, abs=1e-6)
    assert information_gain([[6, 2], [3, 3]]) == pytest.approx(0.048127, abs=1e-6)
    assert split_information(OUTLOOK) == pytest.approx(stats.entropy([5, 4, 5], base=2))
    assert gain_ratio(OUTLOOK) == pytest.approx(0.246750 / 1.577406, abs=1e-6)


def test_pure_or_empty_counts_measure_zero():
    assert entropy([]) == entropy([0, 0]) == entropy([7, 0]) == 0
    assert information_gain([[0, 0], [0, 0]]) == gain_ratio([[3, 4], [0, 0]]) == 0


@pytest.mark.parametrize("seed", range(20))
def test_gain_and_p_value_match_scipy(seed):
    rng = np.random.default_rng(seed)
    table = rng.integers(1, 30, rng.integers(2, 7, 2))
    margins = stats.entropy(table.sum(0), base=2) + stats.entropy(table.sum(1), base=2)
    assert information_gain(table) == pytest.approx(margins - stats.entropy(table.ravel(), base=2))
    expected = stats.chi2_contingency(table, correction=False).pvalue
    assert compute_chi_square_p_value(np.pad(table, 1)) == pytest.approx(expected)


@pytest.mark.parametrize("counts", [["yes", "no"], [3, -1], [float("nan")], 5])
def test_entropy_refuses_invalid_counts(counts):
    with pytest.raises(BadInput, match="number of rows in each class"):
        entropy(counts)
