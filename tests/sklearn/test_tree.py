import importlib
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from tests.trees.reference import make_random_table
from vsframe.errors import MissingDependency
from vsframe.sklearn import TreeClassifier
from vsframe.trees import cross_validate, grow

DATA = make_random_table(0, 300, missing=0.05)
X, Y = pd.DataFrame(DATA.instances, columns=DATA.schema.names), pd.Series(DATA.labels.tolist())


@pytest.mark.filterwarnings("ignore::RuntimeWarning:sklearn")
@pytest.mark.parametrize("method", ["id3", "c45"])
def test_estimator_passes_the_sklearn_checks(method):
    results = check_estimator(TreeClassifier(method), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize(
    "form",
    [X, X.to_numpy(), list(DATA.instances), pl.from_pandas(X)],
    ids=["pandas", "array", "rows", "polars"],
)
def test_estimator_predicts_as_the_tree_does(form):
    model, tree = TreeClassifier(min_cases=5).fit(form, Y), grow(DATA, min_cases=5)
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert model.predict(form).tolist() == tree.predict(DATA)
    assert model.predict_proba(form) == pytest.approx(tree.probabilities(DATA))


def test_pipeline_score_matches_cross_validate():
    folds = np.arange(300) % 3
    scale = make_column_transformer((StandardScaler(), ["x"]), remainder="passthrough")
    pipeline = make_pipeline(scale.set_output(transform="pandas"), TreeClassifier())
    scores = cross_val_score(pipeline, X, Y, cv=PredefinedSplit(folds), error_score="raise")
    assert scores.mean() == pytest.approx(cross_validate(DATA, folds=folds).accuracy)


def test_sample_weight_equals_repeating_rows():
    weights = np.arange(300) % 4
    repeated = np.repeat(np.arange(300), weights)
    model = TreeClassifier().fit(X, Y, sample_weight=weights)
    assert str(model.tree_) == str(TreeClassifier().fit(X.iloc[repeated], Y.iloc[repeated]).tree_)
    assert str(model.tree_) != str(TreeClassifier().fit(X, Y).tree_)
    with pytest.raises(ValueError, match="sample_weight must be finite and at least 0, got -1"):
        model.fit(X, Y, sample_weight=weights - 1)


def test_grid_search_prefers_pruning():
    search = GridSearchCV(TreeClassifier("id3"), {"prune": ["none", "mdl"]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"prune": "mdl"}


def test_numeric_columns_may_be_categorical():
    frame, labels = pd.DataFrame({"code": [1, 2, 3] * 2}), [10, 2, 10] * 2
    assert TreeClassifier().fit(frame, labels).tree_.size == 5
    assert TreeClassifier(categorical="code").fit(frame, labels).tree_.size == 4
    model = TreeClassifier().fit(frame.astype("category"), labels)
    assert model.tree_.size == 4
    assert model.predict(frame).tolist() == labels


def test_import_without_sklearn_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    monkeypatch.delitem(sys.modules, "vsframe.sklearn")
    with pytest.raises(MissingDependency, match=r"pip install .*\[sklearn\]"):
        importlib.import_module("vsframe.sklearn")


@pytest.mark.parametrize("value", [2.5, "rare"])
@pytest.mark.parametrize("method", ["id3", "c45"])
def test_column_may_be_empty_in_a_fold(method, value):
    frame = pd.DataFrame({"sparse": [value] + [None] * 19, "x": [0, 1] * 10})
    scores = cross_val_score(TreeClassifier(method), frame, frame["x"], cv=2, error_score="raise")
    assert scores.tolist() == [1, 1]
