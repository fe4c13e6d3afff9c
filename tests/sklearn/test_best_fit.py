import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_validate
from sklearn.utils.estimator_checks import check_estimator

from tests.comparing.factories import CONJUNCTIONS, INSTANCES, SCHEMA, covers, make_table
from vsframe.sklearn import BestFitClassifier, VersionSpaceClassifier

DATA = make_table(noise=0.2)
X, Y = pd.DataFrame(DATA.instances, columns=SCHEMA.names), DATA.is_positive()
ALL_X = pd.DataFrame(INSTANCES, columns=SCHEMA.names)


def compute_margins(labels, weights, penalty):
    """Return the margin of each instance by trying every conjunction."""
    objectives = {
        h: sum(
            w for x, y, w in zip(DATA.instances, labels, weights, strict=True) if covers(h, x) != y
        )
        + penalty * sum(cell != "?" for cell in h or ())
        for h in CONJUNCTIONS
    }
    return np.array(
        [
            min(value for h, value in objectives.items() if not covers(h, x))
            - min(value for h, value in objectives.items() if covers(h, x))
            for x in INSTANCES
        ]
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_estimator_check_passes():
    results = check_estimator(BestFitClassifier(), on_skip=None)
    passed = {result["check_name"] for result in results if result["status"] == "passed"}
    assert {"check_classifiers_train", "check_sample_weight_equivalence_on_dense_data"} <= passed


@pytest.mark.parametrize("names", [("no", "yes"), ("-", "+")])  # + sorts first
def test_weighted_margins_and_unanimous_labels_match_brute_force(names):
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    margins = compute_margins(Y, weights, 0.5)
    model = BestFitClassifier("conjunctive", penalty=0.5, slack=3)
    model.fit(X, np.take(names, Y), sample_weight=weights)
    sign = 1 if model.classes_[1] == names[1] else -1
    assert model.decision_function(ALL_X) == pytest.approx(sign * margins)
    assert (
        model.predict(ALL_X).tolist() == np.take(names, model.best_fit_.predict(INSTANCES)).tolist()
    )
    expected = [None if abs(margin) <= 3 else names[int(margin > 0)] for margin in margins]
    assert model.predict_unanimous(ALL_X).tolist() == expected
    assert len(set(expected)) == 3


def test_several_classes_get_the_largest_margin_against_the_rest():
    y = np.where(Y, "p", np.where(X.c == "x", "q", "r"))
    margins = np.column_stack([compute_margins(y == name, [1] * len(y), 0) for name in "pqr"])
    model = BestFitClassifier("conjunctive", penalty=0).fit(X, y)
    scores = model.decision_function(ALL_X)
    assert scores == pytest.approx(margins)
    assert model.predict(ALL_X).tolist() == model.classes_[scores.argmax(axis=1)].tolist()
    assert not hasattr(model, "best_fit_")


def test_a_tied_margin_has_the_sign_of_the_prediction():
    model = BestFitClassifier("conjunctive", penalty=0).fit([["a"], ["a"], ["b"]], [0, 1, 1])
    scores = model.decision_function([["a"], ["b"]])
    assert scores[0] == pytest.approx(0)
    assert (scores > 0).tolist() == model.predict([["a"], ["b"]]).tolist()


@pytest.mark.parametrize("estimator_class", [BestFitClassifier, VersionSpaceClassifier])
def test_an_estimator_with_a_file_language_loads_in_another_process(estimator_class, examples):
    model = estimator_class(f"{examples.parent / 'two_conjunctions.py'}:TwoConjunctions")
    frame = pd.concat([ALL_X, ALL_X])
    result = cross_validate(model, frame, frame.b == "x", cv=2, n_jobs=2, return_estimator=True)
    assert [fitted.score(ALL_X, ALL_X.b == "x") for fitted in result["estimator"]] == [1, 1]
