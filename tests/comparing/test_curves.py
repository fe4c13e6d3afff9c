import math
import subprocess
import sys
from statistics import fmean

import numpy as np
import pandas as pd
import polars as pl
import pytest

import vsframe
from tests.comparing.factories import (
    CONJUNCTIONS,
    SCHEMA,
    FailingLanguage,
    NonTerminatingLanguage,
    covers,
    iter_splits,
    make_table,
)
from vsframe import BadInput, Dataset, compare, trees
from vsframe.comparing import BASELINES, SHARES, VOTES
from vsframe.comparing.accumulator import TrialAccumulator
from vsframe.comparing.trials import Score, Trial
from vsframe.language.registry import get_registry
from vsframe.runtime.progress import use_progress_callback


def compute_shares(answers, test):
    pairs = [(answer, label) for answer, (_, label, _) in zip(answers, test, strict=True)]
    outcomes = [2 if answer is None else int(answer != label) for answer, label in pairs]
    return [outcomes.count(n) / len(test) for n in range(3)]


@pytest.mark.parametrize("noise", [0, 0.15])
def test_version_space_shares_match_brute_force(noise):
    data = make_table(1, noise=noise)
    curve = compare(data, ["conjunctive"], repeats=6, seed=3).curves["conjunctive"]
    assert [point.examples for point in curve.points] == [1, 2, 5, 10, 20, 30]
    for point in curve.points:
        expected, bits = [], []
        for train, test in iter_splits(data, 15, 6, seed=3):
            examples = list(train)[: point.examples]
            space = [h for h in CONJUNCTIONS if all(covers(h, x) == y for x, y, _ in examples)]
            if not space:
                expected.append([0, 0, 0, 1, 0, 0, 0])
                continue
            votes = [fmean(covers(h, x) for h in space) for x in test.instances]
            unanimous = compute_shares([{0: False, 1: True}.get(vote) for vote in votes], test)
            majority = compute_shares([None if vote == 0.5 else vote > 0.5 for vote in votes], test)
            expected.append([*unanimous, 0, *majority])
            bits.append(math.log2(len(space)))
        actual = [getattr(point, name).value for name in (*SHARES, *VOTES)]
        assert actual == pytest.approx(np.mean(expected, axis=0))
        assert (point.log2_size and point.log2_size.value) == (
            pytest.approx(fmean(bits)) if bits else None
        )
    assert (curve.points[-1].empty.value == 1) == bool(noise)


def predict_find_s(train, test):
    fitting = [h for h in CONJUNCTIONS if all(covers(h, x) for x, y, _ in train if y)]
    return [all(covers(h, x) for h in fitting) for x in test.instances]


def predict_rote(train, test):
    label_sums = [sum(2 * y - 1 for seen, y, _ in train if seen == x) for x in test.instances]
    return [lead > 0 if lead else None for lead in label_sums]


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("find-s", predict_find_s),
        ("rote", predict_rote),
        ("id3", lambda train, test: trees.grow(train, "id3").predict(test)),
        ("c45:max_depth=0", lambda train, test: trees.grow(train, max_depth=0).predict(test)),
    ],
)
def test_the_baselines_get_the_same_splits(name, answers):
    data = make_table(2, noise=0.2)
    for point in compare(data, [name], repeats=4, sizes=[1, 4, 30]).curves[name].points:
        expected = [
            compute_shares(answers(train.take(slice(point.examples)), test), test)
            for train, test in iter_splits(data, 15, 4)
        ]
        actual = point.right.value, point.wrong.value, point.abstained.value
        assert actual == pytest.approx(np.mean(expected, axis=0))
        assert point.vote_right is point.log2_size is None


def test_every_installed_learner_gives_records_for_a_frame():
    result = compare(make_table(noise=0.1), repeats=2, sizes=[2, 30], seconds=0.3)
    assert list(result.curves) == [*get_registry().factories, *BASELINES]
    frame = pd.DataFrame(result.records())
    assert len(frame) == 2 * len(result.curves) == len(pl.DataFrame(result.records()))
    assert frame[list(SHARES)].sum(axis=1).tolist() == pytest.approx([1] * len(frame))
    assert ((frame.right_low <= frame.right) & (frame.right <= frame.right_high)).all()
    assert pd.DataFrame(result.bias_records()).set_index("learner").hypotheses["conjunctive"] == 109


def test_the_seed_determines_the_result():
    first, again, other = (
        compare(make_table(), "conjunctive,id3", repeats=2, seed=s) for s in (1, 1, 2)
    )
    assert first == again
    assert first.curves != other.curves


def test_enjoysport_has_the_textbook_counts_and_bounds(examples):
    data = vsframe.read_table(examples / "enjoysport.csv", schema=examples / "enjoysport.toml")
    biases = compare(data, "conjunctive,disjunctive,c45", repeats=1).biases
    conjunctive, unbiased = biases["conjunctive"], biases["disjunctive"]
    assert (conjunctive.hypotheses, conjunctive.log2_concepts) == (973, 96)
    assert conjunctive.sample_bound == 99
    assert "one value each" in conjunctive.assumption
    assert (unbiased.log2_hypotheses, unbiased.sample_bound) == (96, 696)
    assert biases["c45"].sample_bound is None  # the bound is for learners that fit their examples


def test_a_bound_may_exceed_the_float_range():
    xs = np.random.default_rng(0).choice(["a", "b"], (6, 1100)).tolist()
    result = compare(Dataset.from_rows(xs, [True, False] * 3), "disjunctive", repeats=2, sizes=[2])
    assert result.biases["disjunctive"].sample_bound > 2**1100
    [point] = result.curves["disjunctive"].points
    assert (point.abstained.value, point.log2_size) == (1, None)


def test_learners_that_fail_are_reported_and_the_rest_go_on():
    learners = {
        "bad": FailingLanguage,
        "slow": NonTerminatingLanguage,
        "refuses": "k-dnf:k=0",
        "good": "conjunctive",
    }
    result = compare(make_table(), learners, repeats=2, sizes=[5, 10, 20], seconds=0.05)
    reached = {name: len(curve.points) for name, curve in result.curves.items()}
    assert reached == {"bad": 1, "slow": 1, "refuses": 0, "good": 3}
    assert result.problems == {
        "bad": "At training size 10: ZeroDivisionError: too many",
        "slow": "At training size 10: Learning takes more than the time that a timeout of 0.05 s"
        " gives it.",
        "refuses": "k is 0. Give a whole number of literals, 1 or more.",
    }


def test_an_omitted_size_does_not_change_the_shares():
    short, full = (
        compare(make_table(), "k-cnf:k=1", repeats=3, sizes=[1], seconds=s)
        .curves["k-cnf:k=1"]
        .points[0]
        for s in (0.05, None)
    )
    assert (short.log2_size, short.vote_right) == (None, None)
    assert "takes more than the steps" in short.left_out
    assert full.left_out is None
    assert full.log2_size.value > 0
    assert [getattr(short, name) for name in SHARES] == [getattr(full, name) for name in SHARES]


def test_no_mean_is_over_only_the_splits_that_succeeded():
    counted = Trial(Score(1), False, 0, Score(1), 3.0)
    uncounted = Trial(Score(1), False, 0, omission_reason="Too many.")
    complete_run = dict.fromkeys((1, 2, 5), counted)
    runs = {0: complete_run, 1: {1: uncounted, 2: "Timed out."}, 2: complete_run}
    curve = TrialAccumulator((1, 2, 5), runs=runs).build_curve(3, {})
    [point] = curve.points
    assert (point.vote_right, point.log2_size, point.left_out) == (None, None, "Too many.")
    assert curve.problem == "At training size 2: Timed out."


def test_a_test_table_is_held_out_whole():
    train = Dataset.from_rows([("a", "p"), ("b", "p")], [True, False])
    test = Dataset.from_rows([("a", "p"), ("a", "new"), ("b", "p"), ("b", "p")], [1, 1, 0, 1])
    point = compare(train, "conjunctive", test=test).curves["conjunctive"].at(2)
    assert [getattr(point, name).value for name in SHARES] == [0.5, 0.25, 0.25, 0]


def test_a_tree_has_the_same_two_classes():
    data = Dataset.from_rows(
        [("p",), ("q",)] * 12, ["cat", "dog", "cat", "eel"] * 6, positive="cat"
    )
    assert compare(data, "id3", sizes=[16]).curves["id3"].points[0].right.value == 1


def test_a_missing_value_counts_only_where_it_matters():
    train = Dataset.from_rows([("x", "x", "x", "x"), ("y", "x", "y", "y")], [True, True], SCHEMA)
    rows = [(None, "x", "x", "x"), ("x", None, "x", "x"), (None, "y", "x", "x")]
    result = compare(train, "find-s", test=Dataset.from_rows(rows, [1, 1, 0], SCHEMA), repeats=1)
    point = result.curves["find-s"].at(2)
    assert (point.right.value, point.abstained.value) == pytest.approx((2 / 3, 1 / 3))


def test_tolerance_survives_a_wrong_label():
    clean = make_table()
    data = clean.appended(clean.instances[0], not clean.is_positive()[0])
    curves = compare(data, "conjunctive,conjunctive:tolerate=1", test=clean, sizes=[46]).curves
    strict, tolerant = (curve.points[0] for curve in curves.values())
    assert (strict.empty.value, tolerant.empty.value, tolerant.wrong.value) == (1, 0, 0)


def test_progress_increases_to_one():
    reports = []
    with use_progress_callback(lambda name, done: reports.append((name, done))):
        compare(make_table(), "conjunctive,id3", repeats=3)
    fractions = [done for name, done in reports if name == "Comparing"]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    assert [done for _, done in reports[: len(fractions)]] == fractions  # no trial reports its own


def test_an_outer_budget_stops_everything():
    with pytest.raises(vsframe.BudgetSpent), vsframe.budget(0.1):
        compare(make_table(), [NonTerminatingLanguage, "id3"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learners": "conjuctive"}, "Did you mean 'conjunctive'"),
        ({"learners": "k-dnf:j=2"}, "takes the schema and k"),
        ({"learners": "c45:prune=all"}, "no prune 'all'"),
        ({"learners": "rote:k=1"}, "takes no options"),
        ({"learners": []}, "is empty"),
        ({"learners": "id3", "queries": True}, "Only a version space"),
        ({"sizes": [31]}, "from 1 to 30"),
        ({"repeats": 0}, "repeats must be an integer, 1 or more; got 0"),
        ({"held_out": 45}, "44 at most"),
        ({"held_out": 5, "test": make_table()}, "held out whole"),
        ({"epsilon": 0}, "between 0 and 1"),
        ({"jobs": 0}, "jobs must be a number of processes"),
    ],
)
def test_bad_input_names_the_option_or_the_remedy(options, message):
    with pytest.raises(BadInput, match=message):
        compare(make_table(), **options)


def test_importing_vsframe_does_not_import_comparing_or_joblib():
    code = "import sys, vsframe; sys.exit(bool({'joblib', 'vsframe.comparing'} & {*sys.modules}))"
    subprocess.run([sys.executable, "-c", code], check=True)
