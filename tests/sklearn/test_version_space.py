import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from vsframe import BadInput, EmptySpace
from vsframe.demos.days import DAYS, ENJOYSPORT
from vsframe.sklearn import VersionSpaceClassifier
from vsframe.sklearn.version_space import EXPECTED_FAILED_CHECKS

ALL_DAYS = pd.DataFrame(DAYS, columns=ENJOYSPORT.names).sample(frac=1, random_state=0)
NEW_DAYS = [
    "Sunny Warm Normal Strong Cool Change",
    "Rainy Cold Normal Weak Warm Same",
    "Sunny Warm Normal Weak Warm Same",
    "Sunny Cold Normal Strong Warm Same",
]


@pytest.fixture
def book(examples):
    frame = pd.read_csv(examples / "enjoysport.csv")
    X = frame.iloc[:, :-1]
    return X, frame.iloc[:, -1], pd.DataFrame(map(str.split, NEW_DAYS), columns=X.columns)


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:These rows are undecided")
def test_every_check_passes_where_a_hypothesis_fits():
    results = check_estimator(VersionSpaceClassifier("disjunctive"), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_listed_checks_fail_only_for_an_empty_space():
    results = check_estimator(VersionSpaceClassifier(), on_skip=None, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert set(failed) == set(EXPECTED_FAILED_CHECKS)
    assert all(isinstance(error.__cause__ or error, EmptySpace) for error in failed.values())


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas, np.array])
def test_probabilities_are_the_textbook_votes(book, form):
    X, y, new = book
    model = VersionSpaceClassifier().fit(form(X), y)
    assert model.classes_.tolist() == ["No", "Yes"]
    assert model.predict_proba(form(new))[:, 1] == pytest.approx([1, 0, 3 / 6, 2 / 6])
    assert model.predict(form(new)).tolist() == ["Yes", "No", "No", "No"]
    assert model.predict_unanimous(form(new)).tolist() == ["Yes", "No", None, None]


@pytest.mark.parametrize(("yes", "no", "positive"), [("go", "stay", "go"), ("+", "-", None)])
def test_the_positive_class_may_sort_first(book, yes, no, positive):
    X, y, new = book
    model = VersionSpaceClassifier(positive=positive).fit(X, y.map({"Yes": yes, "No": no}))
    assert model.predict_proba(new)[:, 0] == pytest.approx([1, 0, 3 / 6, 2 / 6])
    assert model.predict(new).tolist() == [yes, no, yes, no]
    assert model.predict_unanimous(new).tolist() == [yes, no, None, None]


def test_an_empty_space_fails_at_fit_with_the_conflict(book):
    model = VersionSpaceClassifier().fit(*book[:2])
    X = pd.DataFrame({"Sky": ["Sunny", "Sunny", "Cloudy", "Rainy"]})
    with pytest.raises(EmptySpace, match=r"row 1 ⟨Sunny⟩ is positive, row 3 .*row 4 .* negative"):
        model.fit(X, [1, 1, 1, 0])
    with pytest.raises(NotFittedError):
        model.predict(X)
    assert model.set_params(tolerate=1).fit(X, [1, 1, 1, 0]).predict(X[:1]).tolist() == [1]


def test_cross_val_score_works_in_a_pipeline():
    drop = make_column_transformer(("drop", ["Water"]), remainder="passthrough")
    pipeline = make_pipeline(drop.set_output(transform="pandas"), VersionSpaceClassifier())
    y = (ALL_DAYS.Sky == "Sunny") & (ALL_DAYS.Wind == "Weak")
    assert cross_val_score(pipeline, ALL_DAYS, y, error_score="raise").tolist() == [1] * 5


@pytest.mark.filterwarnings("ignore")
def test_grid_search_finds_the_bias():
    grid = [
        {"language": ["conjunctive", "disjunctive", "value-set"]},
        {"language": ["k-dnf"], "options": [{"k": 1}]},
    ]
    y = (ALL_DAYS.Sky != "Rainy") & (ALL_DAYS.Wind == "Weak")
    search = GridSearchCV(VersionSpaceClassifier(), grid, cv=3).fit(ALL_DAYS, y)
    assert (search.best_params_, search.best_score_) == ({"language": "value-set"}, 1)


def test_a_row_without_a_vote_is_a_tie_and_is_named():
    model = VersionSpaceClassifier("interval").fit([[0.5], [1.5], [3.0]], [1, 1, 0])
    with pytest.warns(UserWarning, match="taken as a tie: 2"):
        assert model.predict_proba([[1.0], [np.nan]]).tolist() == [[0, 1], [0.5, 0.5]]


@pytest.mark.parametrize(("y", "message"), [("abc", "Only binary"), ("aaa", "only one class")])
def test_it_needs_two_classes(y, message):
    with pytest.raises(BadInput, match=message):
        VersionSpaceClassifier().fit(ALL_DAYS[:3], list(y))


def test_an_incomplete_row_is_evidence_by_default():
    X = pd.DataFrame({"s": ["a", "b", None], "t": ["p", "p", "p"]})
    with pytest.raises(EmptySpace):
        VersionSpaceClassifier().fit(X, [1, 1, 0])


def test_dropped_rows_are_reported():
    frame = pd.DataFrame({"s": [None, "a", "b"], "x": [0, 1, 0]})
    model = VersionSpaceClassifier(missing="drop")
    with pytest.warns(UserWarning, match="Left out 1 of 3 rows"):
        model.fit(frame, frame.x)
    with pytest.raises(ValueError, match="No row is complete"):
        model.fit(frame.assign(s=None), frame.x)


@pytest.mark.parametrize(("yes", "no"), [("yes", "no"), ("+", "-")])
def test_a_tolerant_space_over_real_numbers_predicts(yes, no):
    X = [[0.5], [1.5], [2.5], [3.5], [4.5], [5.5], [6.5], [7.5]]
    model = VersionSpaceClassifier("interval", tolerate=2)
    model.fit(X, [yes, yes, no, yes, yes, no, no, no])
    assert model.predict([[1.0], [3.7], [7.0]]).tolist() == [yes, yes, no]
