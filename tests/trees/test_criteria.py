import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from tests.trees import reference
from vsframe import Dataset, read_table, trees
from vsframe.errors import BadInput

IMPURITIES = {"gini": reference.compute_weighted_gini, "majority-error": reference.count_minority}


@pytest.mark.parametrize("criterion", IMPURITIES)
@pytest.mark.parametrize("missing", ["common", "fractional"])
@pytest.mark.parametrize("seed", range(4))
def test_impurity_criteria_match_the_recursive_reference(seed, missing, criterion):
    data = reference.make_random_table(seed, missing=0.1)
    tree = trees.grow(data, "id3", criterion=criterion, unknown=missing)
    cases = reference.to_weighted_rows(data)
    expected = reference.grow_id3(cases, data.schema, missing, IMPURITIES[criterion])
    assert [node.attribute for node in tree.walk()] == [name for name, _, _ in expected]
    for node, (_, _, counts) in zip(tree.walk(), expected, strict=True):
        assert node.counts == pytest.approx([counts[c] for c in tree.classes])


def test_gini_matches_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.random((400, 3)).astype(np.float32).astype(float)
    y = (X.sum(axis=1) + rng.random(400)).astype(int)
    data = Dataset.from_rows(X.tolist(), y.tolist())
    expected = DecisionTreeClassifier(max_depth=3).fit(X, y).predict_proba(X)
    by_gini, by_gain = (trees.grow(data, "id3", criterion=c, max_depth=3) for c in ("gini", "gain"))
    assert by_gini.probabilities(X) == pytest.approx(expected)
    assert by_gain.probabilities(X) != pytest.approx(expected)


@pytest.mark.parametrize(
    ("criterion", "measure", "impurity", "outlook_gain"),
    [
        ("gini", trees.compute_gini_impurity, 90 / 196, 90 / 196 - 10 / 14 * 12 / 25),
        ("majority-error", trees.compute_majority_error, 5 / 14, 1 / 14),
    ],
)
def test_trace_has_the_textbook_figures(examples, criterion, measure, impurity, outlook_gain):
    data = read_table(examples / "playtennis.csv")
    root = trees.grow(data, "id3", criterion=criterion, trace=True).trace.steps[0]
    assert (root.impurity, measure([9, 5])) == pytest.approx((impurity, impurity))
    assert (root.chosen, root.candidates[0].gain) == ("Outlook", pytest.approx(outlook_gain))


@pytest.mark.parametrize("unknown", ["fractional", "class"])
def test_custom_criterion_can_compute_the_gain_from_class_counts(unknown):
    def score_from_counts(candidates):
        totals = candidates.class_counts.sum(axis=1)
        return [
            [trees.information_gain(node) for node in counts] * counts.sum(axis=(1, 2)) / totals
            for counts in candidates.branch_counts
        ]

    data = reference.make_random_table(0, rows=150, missing=0.1)
    options = {"unknown": unknown, "max_depth": 3}
    tree = trees.grow(data, "id3", criterion=score_from_counts, **options)
    assert str(tree) == str(trees.grow(data, "id3", **options))


def test_registered_criterion_is_found_by_name(monkeypatch):
    monkeypatch.setitem(trees.CRITERIA, "worst", lambda candidates: -candidates.gain)
    data = Dataset.from_rows(zip("aaaabbbb", "aaaaabbb", strict=True), "yyyynnnn")
    assert trees.grow(data, "id3", criterion="worst").root.attribute == "2"


@pytest.mark.parametrize("result", [None, "best", np.ones((3, 3))])
def test_criterion_must_return_a_score_for_each_candidate(result):
    with pytest.raises(BadInput, match=r"must return numbers in an array of shape \(4, 1\)"):
        trees.grow(reference.make_random_table(0), criterion=lambda candidates: result)
