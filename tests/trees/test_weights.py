from pathlib import Path

import numpy as np
import pytest
from attrs import evolve

from tests.trees.reference import make_random_table
from vsframe import Dataset
from vsframe.errors import BadInput
from vsframe.trees import cross_validate, evaluate, grow


def make_weighted_and_repeated(seed, row_count=50):
    data = make_random_table(seed, row_count, missing=0.1)
    weights = np.random.default_rng(seed).choice([0, 1, 2, 3, 9], row_count)
    repeated = data.take(np.repeat(np.arange(row_count), weights))
    return evolve(data, weights=weights.astype(float)), repeated


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prune": "none"},
        {"unknown": "class", "prune": "mdl"},
        {"method": "id3", "significance": 0.05},
        {"method": "id3", "criterion": "gini", "prune": "rules"},
    ],
    ids=str,
)
@pytest.mark.parametrize("seed", range(4))
def test_integer_weight_equals_repeating_the_row(seed, options):
    weighted, repeated = make_weighted_and_repeated(seed)
    actual, expected = grow(weighted, **options), grow(repeated, **options)
    for rule, other in zip(actual.rules(), expected.rules(), strict=True):
        assert (rule.label, rule.counts) == (other.label, pytest.approx(other.counts))
        assert list(map(list, rule.conditions)) == [pytest.approx([*c]) for c in other.conditions]
    assert actual.nodes.counts == pytest.approx(expected.nodes.counts)
    assert actual.probabilities(weighted) == pytest.approx(expected.probabilities(weighted))
    assert actual.expected_cost == pytest.approx(expected.expected_cost)
    confusion = evaluate(expected, repeated).confusion
    assert evaluate(actual, weighted).confusion.tolist() == confusion.tolist()


@pytest.mark.parametrize("prune", ["reduced-error", "rules"])
def test_validation_rows_count_by_weight(prune):
    data, unweighted = make_random_table(0, 150), make_random_table(1, 100)
    weights = np.where(np.array(unweighted.labels.tolist()) == "c", 9, 1)
    weighted = evolve(unweighted, weights=weights.astype(float))
    repeated = unweighted.take(np.repeat(np.arange(100), weights))
    by_weight, by_repeats, by_rows = (
        grow(data, "id3", prune=prune, validation=rows).rules()
        for rows in (weighted, repeated, unweighted)
    )
    assert by_weight == by_repeats != by_rows


def test_fractional_weights_match_j48():
    """The expected text is the output of Weka 3.6.14's J48 for these rows, as an ARFF file."""
    data = make_random_table(0, rows=120, missing=0.05)
    weights = (1 + 2 * (np.arange(120) * 7 % 12)) / 8
    expected = (Path(__file__).parent / "saved" / "j48-weighted.txt").read_text().strip()
    assert str(grow(evolve(data, weights=weights))) == expected


def test_cross_validation_counts_by_weight():
    weighted, repeated = make_weighted_and_repeated(0)
    expected = cross_validate(repeated, folds=repeated.rows % 3).confusion.tolist()
    assert cross_validate(weighted, folds=weighted.rows % 3).confusion.tolist() == expected
    assert cross_validate(weighted, folds=3).rows == len(repeated)


def test_very_large_and_very_small_weights():
    rows, labels = [(1,), (2,), (3,), (4,)], "aabb"
    assert grow(Dataset.from_rows(rows, labels, weights=[1e15] * 4)).predict(rows) == [*labels]
    assert "sum to only 1:" in grow(Dataset.from_rows(rows, labels, weights=[0.25] * 4)).why_leaf
    with pytest.raises(BadInput, match="All weights in the data are zero"):
        grow(Dataset.from_rows(rows, labels, weights=[0] * 4))
