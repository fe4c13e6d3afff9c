"""The ranking, against brute force over conjunctions and against SciPy."""

import math
import random

import numpy as np
import pytest
from attrs import evolve
from scipy import stats

import vsframe
from tests.comparing.factories import (
    CONJUNCTIONS,
    INSTANCES,
    SCHEMA,
    covers,
    iter_splits,
    make_table,
)
from vsframe import Dataset, compare, trees
from vsframe.comparing import rank_languages
from vsframe.runtime.timeout import count_steps


def count_errors(h, data):
    return sum(covers(h, x) != label for x, label, _ in data)


def make_conjunction_table(rows=90, noise=0.1):
    rng = random.Random(1)
    xs = rng.choices(INSTANCES, k=rows)
    return Dataset.from_rows(xs, [(x[1:3] == ("x", "y")) != (rng.random() < noise) for x in xs])


def test_a_language_is_scored_by_its_best_hypothesis_where_its_space_is_empty():
    data, accuracies, least_errors = make_conjunction_table(), [], []
    for train, test in iter_splits(data, 30, 4):
        fit = vsframe.find_best(train, "conjunctive", penalty="auto")
        accuracies.append(np.mean(fit.predict(test) == test.is_positive()))
        least_errors.append(min(count_errors(h, train) for h in CONJUNCTIONS) / 60)
    result = compare(data, "conjunctive", repeats=4, sizes=[5, 60])
    [entry], point = result.ranking.entries, result.curves["conjunctive"].at(60)
    assert point.empty.value == 1
    assert entry.accuracy.value == pytest.approx(point.best_right.value)
    assert entry.accuracy.value == pytest.approx(np.mean(accuracies))
    assert entry.training_error == pytest.approx(np.mean(least_errors))
    assert entry.gap == pytest.approx(1 - np.mean(accuracies) - np.mean(least_errors))
    assert entry.is_optimal is entry.is_training_error_optimal is True
    assert result.ranking.rules == ("IF 2 = x ∧ 3 = y THEN True", "OTHERWISE False")


def test_unanimity_at_a_slack_matches_brute_force():
    data, unanimous_count, right_count = make_table(noise=0.2), 0, 0
    for train, test in iter_splits(data, 15, 4):
        errors = [count_errors(h, train) for h in CONJUNCTIONS]
        space = [h for h, n in zip(CONJUNCTIONS, errors, strict=True) if n <= min(errors) + 3]
        for x, label, _ in test:
            answers = {covers(h, x) for h in space}
            unanimous_count += len(answers) == 1
            right_count += answers == {label}
    result = compare(data, "conjunctive,rote", repeats=4, sizes=[30], slack=3, penalty=0)
    entry = result.ranking.get_entry("conjunctive")
    assert 0 < right_count < unanimous_count < 60
    assert entry.unanimous == pytest.approx(unanimous_count / 60)
    assert entry.unanimous_right == pytest.approx(right_count / unanimous_count)
    assert entry.is_unanimous_exact
    assert result.ranking.get_entry("rote").unanimous is None


def test_the_interval_and_the_paired_test_are_nadeau_and_bengios():
    data, scores = make_conjunction_table(noise=0.2), []
    for train, test in iter_splits(data, 30, 8):
        models = trees.grow(train, "id3"), trees.grow(train, max_depth=0)
        scores.append([trees.evaluate(model, test).accuracy for model in models])
    tree_scores, majority_scores = np.transpose(scores)
    scale = math.sqrt(1 / 8 + 30 / 60)
    differences = tree_scores - majority_scores
    t = abs(differences.mean()) / (differences.std(ddof=1) * scale)
    ranking = compare(data, "id3,majority", repeats=8, sizes=[60]).ranking
    assert ranking.entries[1].p_value == pytest.approx(2 * stats.t.sf(t, 7), abs=1e-4)
    assert ranking.majority_accuracy.value == pytest.approx(majority_scores.mean())
    low, high = stats.t.interval(0.95, 7, tree_scores.mean(), tree_scores.std(ddof=1) * scale)
    accuracy = ranking.get_entry("id3").accuracy
    assert (accuracy.low, accuracy.high) == pytest.approx((low, high), abs=1e-4)


def test_a_fixed_test_table_is_tested_by_row():
    train, test = make_table(0, noise=0.2), make_table(1, noise=0.2)
    is_right = [
        trees.grow(train, "id3", max_depth=depth).predict(test) == test.is_positive()
        for depth in (0, 1)
    ]
    ranking = compare(train, "majority,id3:max_depth=1", test=test, sizes=[45]).ranking
    expected = stats.ttest_rel(*np.array(is_right, float)).pvalue
    assert ranking.entries[1].p_value == pytest.approx(expected, abs=1e-4)


def test_the_simplest_tied_learner_is_named_and_duplicates_are_marked():
    learners = "id3,conjunctive,taxonomy,majority"
    ranking = compare(make_conjunction_table(240, 0.05), learners, sizes=[160]).ranking
    is_tied = {entry.learner: entry.is_tied for entry in ranking.entries}
    assert is_tied == {"id3": True, "conjunctive": True, "taxonomy": True, "majority": False}
    assert (ranking.simplest, ranking.beats_majority) == ("conjunctive", True)
    assert ranking.get_entry("taxonomy").same_as == "conjunctive"
    assert ranking.get_entry("id3").same_as is None


def test_nothing_beats_the_majority_class_on_random_labels():
    result = compare(make_table(rows=150, noise=0.5), "conjunctive,c45,majority", sizes=[100])
    assert (result.ranking.beats_majority, result.ranking.simplest) == (False, "majority")


def test_weights_count_in_training_and_in_accuracy():
    data = Dataset.from_rows([("a",)] * 3, [True, False, False])
    data = evolve(data, weights=np.array([8.0, 1, 1]))
    ranking = compare(data, "conjunctive,rote,c45,majority", test=data, sizes=[3]).ranking
    assert [entry.accuracy.value for entry in ranking.entries] == pytest.approx([0.8] * 4)


def test_several_classes_need_no_positive_label():
    xs = INSTANCES * 3
    data = Dataset.from_rows(xs, [{"x": "ant", "y": "bee", "z": "cat"}[x[0]] for x in xs], SCHEMA)
    result = compare(data, "conjunctive,find-s,id3", repeats=3, sizes=[48])
    assert {entry.accuracy.value for entry in result.ranking.entries} == {1}
    assert {curve.at(48).right.value for curve in result.curves.values()} == {1}
    assert result.ranking.rules == ("IF a = y THEN bee", "IF a = z THEN cat", "OTHERWISE ant")


@pytest.mark.parametrize("names", [("ant", "bee"), ("bee", "ant")])
def test_of_two_classes_the_one_that_the_language_expresses_is_learned(names):
    xs = INSTANCES * 3
    data = Dataset.from_rows(xs, [names[x[1:3] == ("x", "y")] for x in xs], SCHEMA)
    result = compare(data, "conjunctive", repeats=2, sizes=[48])
    assert result.ranking.rules == (f"IF b = x ∧ c = y THEN {names[1]}", f"OTHERWISE {names[0]}")
    assert result.curves["conjunctive"].at(48).right.value == 1


def test_an_unproven_optimum_is_marked_and_is_repeatable():
    rng = np.random.default_rng(0)
    data = Dataset.from_rows(rng.integers(30, size=(150, 8)).tolist(), rng.random(150) < 0.5)
    first, second = (compare(data, "interval", repeats=1, sizes=[100], seconds=0.1) for _ in "12")
    assert first.ranking.entries[0].is_training_error_optimal is False
    assert first == second


def test_languages_that_order_numbers_generalize_on_real_values():
    rng = np.random.default_rng(0)
    xs = rng.random((150, 2))
    data = Dataset.from_rows(xs.tolist(), (xs[:, 0] > 0.5) ^ (rng.random(150) < 0.05))
    with count_steps():  # so that the number of splits does not depend on the load
        ranking = rank_languages(data)
    assert ranking.beats_majority
    assert ranking.get_entry("interval").is_tied
    assert not any(ranking.get_entry(name).is_tied for name in ("disjunctive", "value-set"))
