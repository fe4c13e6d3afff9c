"""Every answer about small random tables equals that of exhaustive enumeration."""

import copy
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import vsframe
from tests.plugins.decision_tree.factories import BruteForce, generate_case
from vsframe_decision_tree import Split, problem, relaxation

SEEDS = range(12)


@pytest.fixture(
    params=[
        (method, min_leaf_rows)
        for method in ("tables", "sweeps", "incomplete")
        for min_leaf_rows in (0, 1, 2)
    ],
    ids=str,
)
def cases(request, monkeypatch):
    method, min_leaf_rows = request.param
    monkeypatch.setattr(problem, "_MAX_INTERPRETED_STEPS", 0)
    if method == "sweeps":
        monkeypatch.setattr(relaxation, "_MAX_ALWAYS_TABULATED_TESTS", 0)
        monkeypatch.setattr(relaxation, "_MAX_TABULATED_RUN_LENGTH", 0)
    return [
        generate_case(
            f"{request.param}{seed}",
            is_incomplete=method == "incomplete",
            min_leaf_rows=min_leaf_rows,
        )
        for seed in SEEDS
    ]


def get_tested_attributes(tree):
    if not isinstance(tree, Split):
        return set()
    return {tree.condition.attribute_index}.union(*map(get_tested_attributes, tree[1:]))


def check_best_fit(space, brute):
    fit, least = space.best, brute.objectives.min()
    assert fit.is_optimal
    assert fit.objective == pytest.approx(least)
    assert brute.objectives[brute.trees.index(fit.hypothesis)] == pytest.approx(least)
    if not fit.penalty:
        assert fit.complexity == brute.leaf_counts[brute.objectives < least + 1e-9].min()


def check_members(space, brute):
    assert space.size == brute.is_member.sum()
    expected = {brute.trees[i]: brute.objectives[i] for i in np.flatnonzero(brute.is_member)}
    assert set(space.solution.sample_members(3)) <= set(expected)
    for tree in brute.trees[:: 1 + len(brute.trees) // 3]:
        assert (tree in space) == (tree in expected)
    if space.size < 400:
        members = list(space)
        assert Counter(members) == Counter(list(expected))
        assert (np.diff([expected[tree] for tree in members]) > -1e-9).all()
        uses = Counter(index for tree in members for index in get_tested_attributes(tree))
        shares = [Fraction(uses[index], space.size) for index in range(len(space.schema))]
        assert list(space.solution.compute_attribute_shares().values()) == shares


def check_predictions(space, brute):
    positives = brute.labels[brute.is_member].sum(axis=0).tolist()
    assert space.vote_many(brute.instances) == [Fraction(n, space.size) for n in positives]
    xs = [*brute.instances, *space.data.instances]
    least = np.array(
        [[brute.objectives[brute.find_fitting_trees(x, y)].min() for x in xs] for y in (0, 1)]
    )
    assert space.best.compute_margins(xs) == pytest.approx(least[0] - least[1], abs=1e-7)
    is_possible = (least <= space.max_objective + 1e-9).astype(int)
    for fresh_or_counted in (copy.copy(space), space):
        verdicts = [verdict.value for verdict in fresh_or_counted.classify_many(xs)]
        assert verdicts == list(is_possible[1] - is_possible[0])


def test_optima_members_votes_and_margins_match_enumeration(cases):
    for case in cases:
        options = {"slack": case.slack, "penalty": case.penalty, "timeout": None, **case.options}
        space, brute = vsframe.learn(case.data, "decision-tree", **options), BruteForce(case)
        check_best_fit(space, brute)
        check_members(space, brute)
        check_predictions(space, brute)
