"""Audits after convergence, and batches of queries."""

from fractions import Fraction

import pytest
from scipy.stats import beta

import vsframe
from tests import brute
from tests.factories import make_binary_schema
from vsframe import BadInput
from vsframe.space.session import QuerySession

SCHEMA = make_binary_schema(5)
POOL = list(SCHEMA.instances())


def run_session(target, max_audits):
    """Return each state of a session that starts from one positive example."""
    space = vsframe.learn(SCHEMA).update((1,) * 5, True)
    states = [QuerySession(space, space.instances(POOL), max_audits)]
    while query := states[-1].query:
        states.append(states[-1].apply_answer(target(query.instance)))
    return states


def test_audits_follow_convergence_and_never_repeat_a_row():
    states = run_session(lambda x: x[0] == 1, max_audits=8)
    assert [state.is_audit for state in states] == [False] * 5 + [True] * 8 + [False]
    final_state = states[-1]
    assert len(set(final_state.space.data.instances)) == 14
    assert (final_state.audit_count, final_state.audit_error_count) == (8, 0)
    assert final_state.audit_error_bound == pytest.approx(1 - 0.05 ** (1 / 8))


def test_a_failed_audit_continues_with_a_slack():
    states = run_session(lambda x: x[0] == x[1], max_audits=4)
    index = [state.is_contradicted for state in states].index(True)
    assert (states[index - 1].space.has_slack, states[index].space.has_slack) == (False, True)
    assert states[index].audit_error_count == 1
    assert not states[-1].space.is_empty


@pytest.mark.parametrize(("error_count", "audit_count"), [(0, 1), (3, 30), (29, 30), (600, 1500)])
def test_the_audit_bound_is_clopper_pearson(error_count, audit_count):
    state = QuerySession(
        vsframe.learn(SCHEMA), audit_count=audit_count, audit_error_count=error_count
    )
    expected = beta.ppf(0.95, error_count + 1, audit_count - error_count)
    assert state.audit_error_bound == pytest.approx(expected)


@pytest.mark.parametrize("arguments", [{"most": None}, {"most": -1}, {"audits": "3"}])
def test_teach_refuses_an_invalid_count(arguments):
    with pytest.raises(BadInput, match=f"{next(iter(arguments))} must be a whole number"):
        vsframe.teach(vsframe.learn(SCHEMA), any, POOL, **arguments)


@pytest.mark.parametrize("pool", [None, POOL * 2])
def test_a_batch_from_a_strict_space_has_distinct_undecided_rows_and_their_votes(pool):
    examples = [((1, 1, 1, 1, 1), True), ((1, 1, 1, 0, 0), True)]
    concepts = brute.list_product_concepts(SCHEMA, brute.list_values_or_any)
    expected = brute.Space.from_examples(concepts, examples)
    queries = vsframe.learn(brute.make_dataset(SCHEMA, examples)).best_queries(pool, 5)
    assert len({query.instance for query in queries}) == 5
    assert [query.vote for query in queries[:3]] == [Fraction(1, 2)] * 3
    assert all(0 < query.vote == expected.vote(query.instance) < 1 for query in queries)


@pytest.mark.parametrize("options", [{}, {"slack": 1}])
def test_a_batch_from_noisy_data_starts_at_the_smallest_margin(options):
    examples = [(x, (x[0] == 1) != (index == 4)) for index, x in enumerate(POOL[::3])]
    error_counts = {
        concept: sum((x in concept) != label for x, label in examples)
        for concept in brute.list_product_concepts(SCHEMA, brute.list_values_or_any)
    }
    margins = {
        x: min(count for concept, count in error_counts.items() if x not in concept)
        - min(count for concept, count in error_counts.items() if x in concept)
        for x in set(POOL) - set(POOL[::3])
    }
    space = vsframe.learn(brute.make_dataset(SCHEMA, examples), **options)
    queries = space.best_queries([*POOL, *POOL, (None,) * 5], 100)
    assert sorted((query.instance, query.margin) for query in queries) == sorted(margins.items())
    assert abs(queries[0].margin) == min(map(abs, margins.values()))
    assert space.best_queries([], 3) == []


def test_a_batch_without_a_pool_reports_votes_in_the_space_with_a_slack(examples):
    space = vsframe.learn(vsframe.read_table(examples / "economy-car.csv"), slack=1)
    queries = space.best_queries(count=4)
    assert len({query.instance for query in queries}) == 4
    assert all(0 < query.vote == space.vote(query.instance) < 1 for query in queries)
