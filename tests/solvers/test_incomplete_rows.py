"""A hypothesis fits an incomplete row if it fits some completion of it."""

import math
import os

import numpy as np
import pytest

import vsframe
from tests import brute
from tests.languages import TwoRuns
from tests.solvers.factories import CASES, draw_problem, list_completions
from vsframe import Categorical, Dataset, Integer, Real, Schema

SEED_COUNT = int(os.environ.get("VSFRAME_TEST_SEEDS", 7))


@pytest.mark.parametrize("name", CASES)
def test_spaces_agree_with_brute_force_over_completions(name):
    for seed in range(SEED_COUNT):
        problem = draw_problem(name, seed, noise=seed % 2 * 0.2, missing_rate=0.35, max_row_count=6)
        data, queries = problem.data, problem.queries
        space = vsframe.learn(data, problem.language)
        expected = brute.Space(
            frozenset(c for c in problem.concepts if not problem.count_errors(c))
        )

        def to_concepts(hypotheses, space=space):
            return sorted(sorted(brute.compute_extension(space.language, h)) for h in hypotheses)

        assert space.is_empty == (not expected.members), seed
        assert space.size == len(expected.members), seed
        assert space.has_converged == (len(expected.members) == 1), seed
        if len(expected.members) < 200:
            for actual, concepts in (
                (space, expected.members),
                (space.S, expected.S),
                (space.G, expected.G),
            ):
                assert to_concepts(actual) == sorted(map(sorted, concepts)), seed
        if space.is_empty:
            check_conflict(problem, space.conflict())
            continue
        labels = [verdict.label for verdict in space.classify_many(queries)]
        assert labels == [problem.get_label(expected.members, x) for x in queries], seed
        for x, vote in zip(queries, space.vote_many(queries), strict=True):
            completions = list_completions(problem.schema, x)
            assert vote == sum(map(expected.vote, completions)) / len(completions), seed
        for x, label in list(zip(queries, labels, strict=True))[2:]:
            explanation = space.explain(x)
            assert (explanation.label, vsframe.verify(explanation, data)) == (label, True), seed
        for verdict, (_, label, _) in zip(space.classify_many(data), problem.rows, strict=True):
            assert verdict.label in (label, None), seed


def check_conflict(problem, conflict):
    def is_consistent(examples):
        return any(
            all(problem.has_label(c, x, y) for x, y, _ in examples) for c in problem.concepts
        )

    assert vsframe.verify(conflict, problem.data)
    assert not is_consistent(conflict.examples)
    assert all(is_consistent(set(conflict.examples) - {e}) for e in conflict.examples)


def test_the_rest_stays_exact_when_s_is_too_large():
    schema = Schema(Categorical(f"a{i}", ["a", "b", "c"]) for i in range(40))
    rows = [("a",) + (None,) * 39, ("b",) + ("a",) * 39, ("a",) + ("b",) * 39]
    space = vsframe.learn(Dataset.from_rows(rows, [True, False, False], schema))
    with pytest.raises(vsframe.TooLarge, match="S has about"):
        _ = space.S
    assert space.size == 2 * 4**39 - 2**39 - 2 * 2**39 + 1
    assert [v.label for v in space.classify_many([rows[2], ("c",) * 40])] == [False, None]


def test_a_negative_that_lacks_an_unbounded_number():
    rows, labels = [(1.0, "a"), (2.0, "a"), (None, "a")], [True, True, False]
    space = vsframe.learn(Dataset.from_rows(rows, labels), "interval")
    assert (space.size, space.classify((1.5, "a")).label) == (math.inf, True)
    assert 0 < space.vote((9.0, "a")) < 1
    with pytest.raises(vsframe.Unlistable, match="row 3"):
        _ = space.G
    schema = Schema([Real("x", 0, 5), Categorical("c", ["a", "b"])])
    bounded = vsframe.learn(Dataset.from_rows(rows, labels, schema), "interval")
    assert sorted(map(bounded.language.describe, bounded.G)) == ["⟨x < 5, ?⟩", "⟨x > 0, ?⟩"]


def test_a_number_that_no_positive_has():
    data = Dataset.from_rows([(None, "a"), (1.0, "a"), (3.0, "b")], [True, False, False])
    space = vsframe.learn(data, "interval")
    assert space.size == math.inf
    assert [v.label for v in space.classify_many([(1.0, "a"), (2.0, "a"), (3.0, "b")])] == [
        False,
        None,
        False,
    ]


def test_too_many_completions_offer_to_drop_the_rows(tmp_path):
    class Unlisted(TwoRuns):
        def __init__(self, schema):
            self.schema = Schema([Integer("x", 0, 10**6)])

    (path := tmp_path / "table.csv").write_text("x,label\n1,yes\n?,no\n3,no\n")
    with pytest.raises(vsframe.BadInput, match=r"Row 2 .*missing='drop'"):
        vsframe.learn(vsframe.read_table(path), Unlisted)
    assert vsframe.learn(
        vsframe.read_table(path, missing="drop"), Unlisted
    ).solution.data.rows.tolist() == [1, 3]


def test_no_mushroom_gets_a_unanimous_label_opposite_to_its_own(shared):
    data = vsframe.read_table(shared / "datasets" / "mushroom.csv", positive="e")
    assert vsframe.learn(data, "value-set").is_empty
    space = vsframe.learn(sample := data.take(slice(0, None, 60)), "value-set")
    pairs = zip(space.classify_many(sample), sample.is_positive().tolist(), strict=True)
    assert all(verdict.label in (None, label) for verdict, label in pairs)


def test_value_sets_by_lookup_agree_with_brute_force(monkeypatch):
    monkeypatch.setattr("vsframe_value_set._MIN_VALUES_FOR_LOOKUP", 0)
    test_spaces_agree_with_brute_force_over_completions("value-set")


def test_the_prediction_for_an_incomplete_row_does_not_depend_on_its_batch():
    rng = np.random.default_rng(0)
    xs = rng.random((80, 3))
    fit = vsframe.find_best(Dataset.from_rows(xs, xs[:, 0] > 0.5), "interval")
    incomplete = [(None, a, b) for a, b in rng.random((40, 2)).tolist()]
    crowd = [(0.5, 0.5 + a / 100, 0.5) for a in rng.random(400).tolist()]
    alone = [fit.predict([x])[0] for x in incomplete]
    assert fit.predict(incomplete + crowd)[:40] == alone
    assert len(set(alone)) == 2
