"""k-CNF, k-DNF and the disjunctive language against brute force over concepts and completions."""

import math
import random
from functools import cache
from itertools import product

import numpy as np
import pytest
from attrs import evolve

import vsframe
from tests import brute
from tests.languages import make_letter_attributes
from tests.plugins import formula_oracle as oracle
from vsframe import Schema
from vsframe.runtime.timeout import count_steps
from vsframe_normal_forms import terms
from vsframe_normal_forms.best_fit.local_search import LocalSearch

CASES = [
    pytest.param("k-dnf", (2, 2, 2), {}, True, id="2-dnf"),
    pytest.param("k-cnf", (3, 1, 3), {}, True, id="2-cnf"),
    pytest.param("k-dnf", (4, 3, 2), {"k": 1}, True, id="1-dnf"),
    pytest.param("k-cnf", (2, 2, 2), {}, False, id="2-cnf-sat"),
    pytest.param("k-dnf", (3, 3, 2), {"k": 1}, False, id="1-dnf-sat"),
    pytest.param("disjunctive", (2, 2, 2), {}, True, id="disjunctive-cube"),
    pytest.param("disjunctive", (3, 1, 3), {}, True, id="disjunctive-grid"),
]
for_each_case = pytest.mark.parametrize(("name", "sizes", "options", "has_truth_tables"), CASES)


@pytest.fixture(autouse=True)
def select_implication_method(monkeypatch, has_truth_tables):
    if not has_truth_tables:
        monkeypatch.setattr(terms, "MAX_TRUTH_TABLE_BITS", 0)


@cache
def build_oracle(name, sizes, k=2):
    """Return the schema, and the complexity of each concept."""
    schema = Schema(make_letter_attributes(*sizes))
    if name == "disjunctive":
        complexities = oracle.count_listed_instances(schema)
    else:
        complexities = oracle.count_min_literals(name, schema, k)
    return schema, {concept: complexities[concept] for concept in sorted(complexities, key=sorted)}


def draw_examples(rng, schema, concepts, noise_rate):
    target, missing_rate = rng.choice(list(concepts)), rng.choice([0, 0.2, 0.4, 0.4])
    return [
        (
            tuple(None if rng.random() < missing_rate else value for value in x),
            (x in target) != (rng.random() < noise_rate),
        )
        for x in rng.choices(list(schema.instances()), k=rng.randint(4, 16))
    ]


def compute_objectives(schema, complexities, examples, weights, penalty):
    rows = [(oracle.list_completions(schema, x), label) for x, label in examples]
    return {
        concept: penalty * complexity
        + sum(
            w for row, w in zip(rows, weights, strict=True) if not oracle.has_label(concept, *row)
        )
        for concept, complexity in complexities.items()
    }


def list_extensions(language, hypotheses):
    return sorted(sorted(brute.compute_extension(language, h)) for h in hypotheses)


def check_members(space, schema, expected):
    """Compare the size, members, votes and labels of a nonempty `space` with `expected`."""
    assert space.size == len(expected.members)
    assert space.log2_size == pytest.approx(math.log2(len(expected.members)))
    assert space.has_converged == (len(expected.members) == 1)
    assert list_extensions(space.language, space) == sorted(map(sorted, expected.members))
    instances = list(schema.instances())
    assert space.vote_many(instances) == list(map(expected.vote, instances))
    labels = {x: expected.label(x) for x in instances}
    queries = list(product(*([*attribute.values, None] for attribute in schema)))
    for x, verdict in zip(queries, space.classify_many(queries), strict=True):
        label, *others = {labels[y] for y in oracle.list_completions(schema, x)}
        assert verdict.label == (None if others else label)


@for_each_case
def test_space_of_incomplete_rows(name, sizes, options):
    schema, complexities = build_oracle(name, sizes, **options)
    rng = random.Random(0)
    for _ in range(15):
        examples = draw_examples(rng, schema, complexities, noise_rate=0.15)
        errors = compute_objectives(schema, complexities, examples, [1] * len(examples), 0)
        expected = brute.Space(frozenset(c for c in errors if not errors[c]))
        space = vsframe.learn(brute.make_dataset(schema, examples), name, **options)
        language = space.language
        assert space.is_empty == (not expected.members)
        assert list_extensions(language, space.S) == sorted(map(sorted, expected.S))
        assert list_extensions(language, space.G) == sorted(map(sorted, expected.G))
        if space.is_empty:
            continue
        check_members(space, schema, expected)
        members, boundaries = set(space), (set(space.S), set(space.G))
        for h in [*boundaries[0], *boundaries[1]][:: len(members) // 20 + 1]:
            assert (h in space.S, h in space.G) == (h in boundaries[0], h in boundaries[1])
        for x in [x for x in schema.instances() if expected.label(x) is None][:2]:
            disagreement = space.explain(x)
            assert {disagreement.covering, disagreement.excluding} <= members
            assert language.covers(disagreement.covering, x)
            assert not language.covers(disagreement.excluding, x)


@for_each_case
def test_trace_of_incomplete_rows_ends_at_the_boundaries(name, sizes, options):
    schema, complexities = build_oracle(name, sizes, **options)
    rng = random.Random(1)
    for _ in range(3):
        data = brute.make_dataset(schema, draw_examples(rng, schema, complexities, 0)[:5])
        step, space = vsframe.trace(data, name, **options)[-1], vsframe.learn(data, name, **options)
        assert (set(step.S), set(step.G)) == (set(space.S), set(space.G))


@for_each_case
def test_optimum_margins_and_slack_space(monkeypatch, name, sizes, options):
    # The local search alone would find most of these optima.
    monkeypatch.setattr(LocalSearch, "iter_improvements", lambda *_: iter(()))
    schema, complexities = build_oracle(name, sizes, **options)
    rng, instances = random.Random(2), list(schema.instances())
    for trial in range(10):
        examples = draw_examples(rng, schema, complexities, noise_rate=0.3)
        weights, penalty = rng.choices([0.5, 1, 1, 3], k=len(examples)), rng.choice([0, 0, 0.25, 1])
        objectives = compute_objectives(schema, complexities, examples, weights, penalty)
        data = evolve(brute.make_dataset(schema, examples), weights=np.array(weights, float))
        fit = vsframe.find_best(data, name, penalty=penalty, timeout=None, **options)
        optimum, complexity = min((objectives[c], complexities[c]) for c in objectives)
        assert (fit.objective, fit.complexity, fit.is_optimal) == (optimum, complexity, True)
        assert objectives[brute.compute_extension(fit.language, fit.hypothesis)] == optimum
        if trial % 5:
            continue
        assert fit.compute_margins(instances) == [
            min(objectives[c] for c in objectives if x not in c)
            - min(objectives[c] for c in objectives if x in c)
            for x in instances
        ]
        space = vsframe.learn(data, name, slack=1, penalty=penalty, timeout=None, **options)
        members = frozenset(c for c in objectives if objectives[c] <= optimum + 1)
        check_members(space, schema, brute.Space(members))


LOW_LIMITS = {
    "defaults": {},
    "row-subset": {
        "vsframe_normal_forms.best_fit._MIN_SUBSET_ROWS": 4,
        "vsframe_normal_forms.best_fit.candidates._MAX_CANDIDATE_CELLS": 40,
        "vsframe_disjunctive.witness_search._MAX_LISTED_COMPLETIONS": 1,
        "vsframe_disjunctive.witness_search._SAMPLED_COMPLETIONS": 1,
    },
    "row-sample": {"vsframe_normal_forms.best_fit.problem._MAX_MATRIX_CELLS": 60},
    "depth-first": {"vsframe_normal_forms.best_fit.branch_and_bound._MAX_QUEUE_LENGTH": -1},
}


@for_each_case
@pytest.mark.parametrize("limits", LOW_LIMITS)
def test_bounds_hold_at_any_timeout(monkeypatch, limits, name, sizes, options):
    for target, value in LOW_LIMITS[limits].items():
        monkeypatch.setattr(target, value)
    monkeypatch.setattr(LocalSearch, "iter_improvements", lambda *_: iter(()))
    schema, complexities = build_oracle(name, sizes, **options)
    rng = random.Random(limits)
    for _ in range(4):
        examples, penalty = draw_examples(rng, schema, complexities, 0.4), rng.choice([0, 0.25])
        objectives = compute_objectives(
            schema, complexities, examples, [1] * len(examples), penalty
        )
        data, timeout = brute.make_dataset(schema, examples), rng.randint(1, 12) / 1000
        with count_steps():
            fit = vsframe.find_best(data, name, penalty=penalty, timeout=timeout, **options)
        assert fit.lower_bound <= min(objectives.values()) <= fit.objective
