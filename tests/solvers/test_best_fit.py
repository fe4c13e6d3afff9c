"""Optima, bounds, margins and slack spaces, against brute force."""

import math
import os
import pickle
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest
from attrs import evolve

import vsframe
from tests import brute
from tests.solvers.factories import CASES, LETTERS, StumpOptimizer, draw_problem, list_stumps
from vsframe import Dataset
from vsframe.language import enumerated, factor, union
from vsframe.language.protocol import get_complexity
from vsframe.runtime.timeout import count_steps
from vsframe.solvers.best_fit import alternatives, level_search, operator_search
from vsframe.solvers.best_fit.dispatch import select_minimizer

SEED_COUNT = int(os.environ.get("VSFRAME_TEST_SEEDS", 5))


@cache
def get_complexities(name):
    """Return the complexity of each concept, which only the language defines."""
    space = vsframe.learn(CASES[name][1], CASES[name][0])
    language = space.language
    return {brute.compute_extension(language, h): get_complexity(language, h) for h in space}


def draw_objectives(name, seed):
    weights, penalty = [(1,), (1, 2, 0.5)][seed % 2], [0, 0, 0.75, 1][seed // 2 % 4]
    problem = draw_problem(name, seed, 0.25, [0.25, 0, 0.1][seed % 3], weights, max_row_count=10)
    complexities = get_complexities(name)
    objectives = {c: problem.count_errors(c) + penalty * complexities[c] for c in problem.concepts}
    return problem, penalty, objectives


def compute_margin(problem, objectives, x):
    negative, positive = (
        min((o for c, o in objectives.items() if problem.has_label(c, x, label)), default=math.inf)
        for label in (False, True)
    )
    return negative - positive


@pytest.mark.parametrize("name", CASES)
def test_optima_margins_and_slack_spaces_agree_with_brute_force(name):
    for seed in range(SEED_COUNT):
        problem, penalty, objectives = draw_objectives(name, seed)
        least, slack, queries = min(objectives.values()), seed % 3, problem.queries
        space = vsframe.learn(
            problem.data, problem.language, slack=slack, penalty=penalty, timeout=None
        )
        fit = space.best
        assert (fit.objective, fit.lower_bound, fit.is_optimal) == (least, least, True), seed
        assert objectives[brute.compute_extension(fit.language, fit.hypothesis)] == least, seed
        assert fit.complexity == min(
            get_complexities(name)[c] for c, o in objectives.items() if o == least
        ), seed
        assert fit.compute_margins(queries) == [
            compute_margin(problem, objectives, x) for x in queries
        ], seed
        expected = brute.Space(frozenset(c for c, o in objectives.items() if o <= least + slack))
        labels = [verdict.label for verdict in space.classify_many(queries)]
        assert labels == [problem.get_label(expected.members, x) for x in queries], seed
        assert space.size == len(expected.members), seed
        assert space.has_converged == (len(expected.members) == 1), seed
        assert space.vote_many(queries[:2]) == list(map(expected.vote, queries[:2])), seed


@pytest.mark.parametrize("name", ["conjunctive", "interval", "rule", "taxonomy", "complement"])
@pytest.mark.parametrize("node_count", [8, 10**6])
def test_the_shared_search_bounds_each_margin_and_settles_it_if_it_finishes(name, node_count):
    for seed in range(SEED_COUNT):
        problem, penalty, objectives = draw_objectives(name, seed)
        language = vsframe.learn(problem.data, problem.language).language
        instances = vsframe.Instances.of(problem.queries, language.schema)
        entries = alternatives.Alternatives(language, problem.data, instances, penalty)
        minimizer = select_minimizer(language, alternatives._append_forcing_rows(entries))
        for h in minimizer.list_trivial_hypotheses():
            entries.offer(h, objectives[brute.compute_extension(language, h)])
        alternatives._search_together(entries, minimizer, [1, 2.5, 100], node_count)
        for label, (index, x) in product((0, 1), enumerate(entries.instances)):
            least = min(o for c, o in objectives.items() if problem.has_label(c, x, bool(label)))
            assert entries.lower[label, index] <= least <= entries.upper[label, index], seed
            concept = brute.compute_extension(language, entries.hypotheses[label, index])
            assert objectives[concept] <= entries.upper[label, index], seed
        assert entries.get_settled_mask().all() or node_count < 10**6, seed


@pytest.mark.parametrize(
    "name", ["rule", "taxonomy", "two-runs", "interval by six methods", "union"]
)
def test_bounds_hold_at_any_timeout(name, monkeypatch):
    monkeypatch.setattr(level_search, "_FIRST_EFFORT", 400)
    monkeypatch.setattr(operator_search, "_CALLS_PER_CHECKPOINT", 1)
    unproven_count = 0
    for seed in range(4):
        problem, penalty, objectives = draw_objectives(name, seed)
        for timeout in (0, 0.002, 0.005, 0.02):
            with count_steps():
                fit = vsframe.find_best(
                    problem.data, problem.language, penalty=penalty, timeout=timeout
                )
            assert fit.lower_bound <= min(objectives.values()) <= fit.objective
            assert fit.is_optimal == (fit.lower_bound == fit.objective)
            unproven_count += not fit.is_optimal
    assert unproven_count


@pytest.mark.parametrize("name", ["union", "rule-set"])
def test_unions_that_are_too_many_to_list_are_searched(name, monkeypatch):
    monkeypatch.setattr(union, "MAX_LISTED_UNIONS", 0)
    monkeypatch.setattr(union, "_MAX_SCORED_CELLS", 0)
    for seed in range(2 * SEED_COUNT):
        problem = draw_problem(name, seed, 0.3, seed % 2 * 0.2, max_row_count=12)
        errors = {c: problem.count_errors(c) for c in problem.concepts}
        space = vsframe.learn(problem.data, problem.language, timeout=None)
        assert space.size_unit == "descriptions"
        assert (space.best.objective, space.best.is_optimal) == (min(errors.values()), True), seed
        assert space.is_empty == (min(errors.values()) > 0), seed
        if members := [c for c in errors if not errors[c]]:
            labels = [verdict.label for verdict in space.classify_many(problem.queries)]
            assert labels == [problem.get_label(members, x) for x in problem.queries], seed


def test_a_factor_without_its_own_encoding_is_encoded_by_meets(monkeypatch):
    monkeypatch.setattr(factor, "_MAX_ENCODED_CONSTRAINTS", 0)
    for seed in range(1, 25, 3):
        problem, penalty, objectives = draw_objectives("taxonomy", seed)
        fit = vsframe.find_best(problem.data, "taxonomy", penalty=penalty)
        assert (fit.objective, fit.is_optimal) == (min(objectives.values()), True), seed


def test_an_optimizer_needs_no_operators():
    for seed in range(10):
        problem = draw_problem("stumps", seed, 0.15, 0.2)
        errors = {c: problem.count_errors(c) for c in list_stumps(LETTERS)}
        space, queries = vsframe.learn(problem.data, StumpOptimizer), problem.queries
        assert space.best.compute_margins(queries) == [
            compute_margin(problem, errors, x) for x in queries
        ]
        if members := [c for c in errors if not errors[c]]:
            labels = [problem.get_label(members, x) for x in queries]
            assert [verdict.label for verdict in space.classify_many(queries)] == labels
            assert space.explain(queries[0]).label == labels[0]
            assert bool(space.best_query(queries[:3])) == (None in labels[:3])
        else:
            assert vsframe.learn(
                problem.data.take(np.array(space.conflict().rows) - 1), StumpOptimizer
            ).is_empty


def test_a_list_on_many_instances_counts_descriptions(monkeypatch):
    monkeypatch.setattr(enumerated, "MAX_MERGED_INSTANCES", 0)
    space = vsframe.learn(Dataset.from_rows([("a", "a", "a")], [True], LETTERS), CASES["stumps"][0])
    assert (space.size, space.size_unit, space.vote(("a", "b", "a"))) == (
        7,
        "descriptions",
        Fraction(5, 7),
    )
    with pytest.raises(vsframe.Unlistable, match="no generality order"):
        _ = space.S


def test_suspects_are_the_rows_whose_margin_opposes_their_label():
    for seed in range(8):
        problem, penalty, objectives = draw_objectives("rule", seed)
        opposition = {
            row: compute_margin(problem, objectives, x) * (-1 if label else 1)
            for row, (x, label, _) in enumerate(problem.rows, 1)
        }
        expected = sorted(
            (row for row in opposition if opposition[row] > 0), key=lambda r: -opposition[r]
        )
        assert vsframe.find_best(problem.data, "rule", penalty=penalty).rank_suspects() == expected


def test_a_slack_space_survives_updates_saving_and_pickling(examples, tmp_path):
    data = vsframe.read_table(examples / "economy-car.csv")
    expression = "complement(complement(conjunctive))"
    space = vsframe.learn(data.take(slice(6)), expression, slack=0.2, penalty=0.1).update(
        data.instances[6], False
    )
    space.save(tmp_path / "cars.json")
    expected = set(vsframe.learn(data, expression, slack=0.2, penalty=0.1))
    assert (
        set(vsframe.load(tmp_path / "cars.json"))
        == set(pickle.loads(pickle.dumps(space)))
        == expected
    )
    assert vsframe.load(tmp_path / "cars.json", tolerate=0, penalty=0).is_empty
    assert pickle.loads(pickle.dumps(space.best)).predict(data) == space.best.predict(data)


def test_a_timeout_leaves_labels_undecided_and_marked():
    problem = draw_problem("rule", 3, 0.1, 0, max_row_count=40)
    space, instances = (
        vsframe.learn(problem.data, "rule", slack=1),
        list(problem.schema.instances()),
    )
    expected = space.classify_many(instances)
    proven_counts = []
    for step_count in range(8):
        with count_steps(), vsframe.budget(step_count / 1000):
            verdicts, is_proven = space.prove_labels(instances)
        assert verdicts == [
            v if p else vsframe.Verdict.UNDECIDED for v, p in zip(expected, is_proven, strict=True)
        ]
        proven_counts.append(is_proven.sum())
    assert min(proven_counts) < len(instances) == max(proven_counts)


@pytest.mark.parametrize(
    "arguments",
    [{"slack": -1}, {"slack": 2.5}, {"slack": 1, "tolerate": 1}, {"penalty": "x"}, {"timeout": -1}],
)
def test_invalid_arguments_are_named(arguments):
    with pytest.raises(vsframe.BadInput, match=next(iter(arguments))):
        vsframe.learn(LETTERS, **arguments)


@pytest.mark.parametrize(
    ("file", "positive", "expected"),
    [
        ("vote.arff", "republican", {"conjunctive": 19, "rule": 19}),
        ("breast-cancer.arff", "recurrence-events", {"conjunctive": 69, "rule": 65}),
        ("tic-tac-toe.csv", "positive", {"conjunctive": 332, "rule": 288}),
        ("car.csv", "unacc", {"conjunctive": 518, "rule": 496}),
        ("mushroom.csv", "p", {"conjunctive": 888, "rule": 120}),
        ("diabetes.arff", "tested_positive", {"interval": 174}),
        ("credit-g.arff", "bad", {"interval": 248}),
    ],
)
def test_published_optima(shared, file, positive, expected):
    data = vsframe.read_table(shared / "datasets" / file, positive=positive, missing="value")
    for language, error_count in expected.items():
        fit = vsframe.find_best(data, language, timeout=None)
        assert (fit.error_count, fit.is_optimal) == (error_count, True)
        assert (
            fit.get_error_mask().sum()
            == (fit.predict(data) != data.is_positive()).sum()
            == error_count
        )


def test_a_rule_set_finds_the_eight_lines(shared):
    data = vsframe.read_table(shared / "datasets" / "tic-tac-toe.csv", positive="positive")
    fit = vsframe.find_best(data, "rule-set", penalty="auto", timeout=None)
    assert (fit.error_count, len(fit.hypothesis), fit.complexity) == (0, 8, 24)


def test_flipped_mushroom_labels_are_the_first_suspects(shared):
    data = vsframe.read_table(shared / "datasets" / "mushroom.csv", positive="e")
    labels, flipped = (
        data.is_positive(),
        np.random.default_rng(1).choice(len(data), 81, replace=False),
    )
    labels[flipped] ^= True
    with count_steps():
        suspects = vsframe.find_best(
            data.relabelled(labels), "value-set", timeout=0.2
        ).find_suspects()
    assert len({suspect.row for suspect in suspects[:162]} & set(data.rows[flipped].tolist())) >= 73


def test_too_many_incompatible_positives_prove_a_union_empty():
    rows = [(float(x),) for x in range(61)]
    data = Dataset.from_rows(rows, [x % 2 == 0 for x in range(61)])
    with vsframe.budget(60):
        assert vsframe.learn(data, "rule-set", max_terms=30).is_empty
        assert not vsframe.learn(data, "rule-set", max_terms=31).is_empty


@pytest.mark.parametrize(
    ("filename", "positive", "is_empty"),
    [
        ("diabetes.arff", "tested_positive", True),
        ("credit-g.arff", "bad", True),
        ("vote.arff", "republican", False),
    ],
)
def test_emptiness_of_rule_sets_is_decided_on_real_tables(shared, filename, positive, is_empty):
    data = vsframe.read_table(shared / "datasets" / filename, positive=positive)
    space = vsframe.learn(data, "rule-set")
    with count_steps(), vsframe.budget(30):
        assert space.is_empty == is_empty
    if not is_empty:
        assert space.best.error_count == 0


@pytest.mark.parametrize("scale", [1e-10, 1e9])
def test_the_scale_of_the_weights_changes_nothing(examples, scale):
    data = vsframe.read_table(examples / "economy-car.csv")
    space = vsframe.learn(evolve(data, weights=np.full(len(data), scale)), slack=0)
    assert (space.best.error_count, space.size) == (scale, 3)
