"""scikit-learn classifiers as learners."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import vsframe
from tests.comparing.factories import iter_splits, make_table
from vsframe import BadInput, compare
from vsframe.sklearn import TreeClassifier


def get_accuracies(result):
    return {entry.learner: entry.accuracy.value for entry in result.ranking.entries}


def test_a_classifier_scores_what_it_scores_by_itself_on_the_same_splits():
    data, scores = make_table(rows=60, noise=0.2), []
    for train, test in iter_splits(data, 20, 4):
        model = make_pipeline(OneHotEncoder(), LogisticRegression())
        model.fit(list(train.instances), train.is_positive())
        scores.append(model.score(list(test.instances), test.is_positive()))
    result = compare(data, LogisticRegression(), repeats=4, sizes=[40])
    assert get_accuracies(result) == {"LogisticRegression": pytest.approx(np.mean(scores))}
    assert result.ranking.entries[0].complexity is None


def test_estimators_that_encode_columns_get_them_by_name():
    encoder = make_column_transformer((OneHotEncoder(), ["b"]))
    learners = {
        "only b": make_pipeline(encoder, LogisticRegression()),
        "tree": TreeClassifier(),
        "dummy": DummyClassifier(),
    }
    result = compare(make_table(), learners, repeats=2, sizes=[30])
    majority = result.ranking.majority_accuracy.value
    assert get_accuracies(result) == {"only b": 1, "tree": 1, "dummy": majority}


def test_missing_numbers_and_several_classes_are_encoded():
    sizes = [1.5, 9.5, None] * 20
    frame = pd.DataFrame({"size": sizes, "note": ["a", None] * 30, "kind": list("pqr") * 20})
    learners = [KNeighborsClassifier(1)]
    result = compare(vsframe.read_table(frame), learners, repeats=2, sizes=[40])
    assert get_accuracies(result) == {"KNeighborsClassifier": 1}


def test_a_failure_at_a_small_size_keeps_the_larger_sizes():
    result = compare(make_table(), [KNeighborsClassifier(9)], repeats=2, sizes=[1, 8, 30])
    [curve] = result.curves.values()
    assert [point.examples for point in curve.points] == [1, 30]
    assert curve.problem.startswith("At training size 8: ValueError")
    assert len(result.ranking.entries) == 1


def test_the_seed_applies_to_a_copy_of_the_estimator():
    forest, data = ExtraTreesClassifier(1, max_depth=2), make_table(noise=0.3)
    first, second = (compare(data, [forest], repeats=5, sizes=[30]) for _ in range(2))
    assert first == second
    assert forest.random_state is None


@pytest.mark.parametrize("learner", [LinearRegression(), LogisticRegression])
def test_only_a_classifier_object_is_accepted(learner):
    with pytest.raises(BadInput, match="classifier objects"):
        compare(make_table(), [learner])
