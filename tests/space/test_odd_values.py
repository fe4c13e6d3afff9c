"""Values that are easy to get wrong: placeholders, infinities, mixed and NumPy numbers."""

import math
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import vsframe
from vsframe import AnythingBut, BadInput, Categorical, Dataset, Integer, Real, Schema, Verdict
from vsframe.language.spec import resolve_language


def learn_rows(rows, labels, language="interval", schema=None, **options):
    return vsframe.learn(Dataset.from_rows(rows, labels, schema), language, **options)


def test_intersection_replaces_both_placeholders():
    a, b = (learn_rows([(v,)], [True], "value-set").update((AnythingBut(v),), True) for v in "ab")
    assert [x for x, _, _ in (a & b).data] == [("a",), ("b",), ("b",), ("a",)]
    assert list((a & b).S) == [(vsframe.ANY,)]


@pytest.mark.parametrize("value", [math.inf, -math.inf, AnythingBut(3)])
def test_a_number_line_takes_only_finite_numbers(value):
    with pytest.raises(BadInput, match="Give a"):
        learn_rows([(3,), (value,)], [True, False])
    with pytest.raises(BadInput, match="Give a"):
        learn_rows([(3,)], [True]).vote((value,))
    assert list(learn_rows([(3,), (value,)], [True, False], "conjunctive").S) == [(3,)]


def test_a_placeholder_is_refused_where_the_values_are_known():
    with pytest.raises(BadInput, match="anything but a"):
        learn_rows([("a",), ("b",)], [True, False], "value-set").explain((AnythingBut("a"),))
    updated = learn_rows([("a",)], [True], "value-set").update((AnythingBut("a"),), True)
    declared = vsframe.learn(Schema([Categorical("1", ["a", "b", "c"])]), "value-set")
    with pytest.raises(BadInput, match="anything but a"):
        _ = (updated & declared).size


def test_text_and_numeric_columns_do_not_merge_in_either_order():
    text_space, numeric_space = (
        learn_rows([("a",), ("b",)], [True, False]),
        learn_rows([(1,), (2,)], [True, False]),
    )
    for a, b in (text_space, numeric_space), (numeric_space, text_space):
        with pytest.raises(BadInput, match="holds numbers"):
            a & b


@pytest.mark.parametrize("tolerate", [0, 1])
@pytest.mark.parametrize("name", ["conjunctive", "value-set"])
def test_a_batch_of_unseen_values_rebuilds_the_language_once(name, tolerate):
    rng, built_schemas = random.Random(0), []

    def language(schema):
        built_schemas.append(schema)
        return resolve_language(name).build(schema)

    space = learn_rows(
        map(tuple, ["aaaaa", "aaaab", "abbaa"]), [1, 1, 0], language, tolerate=tolerate
    )
    xs = [tuple(rng.choices("aaabcd", k=5)) for _ in range(40)] + [(AnythingBut("a"), *"aaaa")]
    votes = space.vote_many(xs)
    assert len(built_schemas) == 2
    assert votes == [space.vote(x) for x in xs]


@pytest.mark.parametrize(
    ("kind", "number"), [(Integer, np.uint8), (Integer, np.int8), (Real, np.float32)]
)
def test_bounds_may_be_numpy_numbers(kind, number):
    actual, expected = (
        learn_rows(
            [(4,), (8,)], [True, False], schema=Schema([kind("x", convert(2), convert(127))])
        )
        for convert in (number, int)
    )
    assert (actual.G, actual.size, actual.vote((3,))) == (
        expected.G,
        expected.size,
        expected.vote((3,)),
    )


@pytest.mark.parametrize(
    ("positive", "negative", "x", "verdict"),
    [
        (2.0**60, 0.5, 2**60 + 1, Verdict.UNDECIDED),
        (2**60 + 1, 2**60, 2.0**60, Verdict.NEGATIVE),
        (0, 2**60 + 1, 2.0**60, Verdict.UNDECIDED),
        (10**400, 1, 0.5, Verdict.NEGATIVE),
    ],
    ids=range(4),
)
def test_large_integers_are_not_rounded_to_floats(positive, negative, x, verdict):
    assert learn_rows([(positive,), (negative,)], [True, False]).classify((x,)) is verdict


@pytest.mark.parametrize(("other", "size"), [(1.0, math.inf), (np.float32(1), math.inf), (True, 4)])
def test_the_order_of_equal_numbers_changes_nothing(other, size):
    for pair in [(1,), (other,)], [(other,), (1,)]:
        assert learn_rows([*pair, (3,), (-1,), (None,)], [1, 1, 0, 0, 0]).size == size
    if other is not True:
        assert learn_rows([(1,), (3,), (-1,)], [1, 0, 0]).update((other,), True).size == size


def test_an_integer_among_fractions_is_parsed():
    schema = Schema([Categorical("dose", [0, 0.5, 1])])
    space = learn_rows([(1,), (0.5,)], [True, False], "conjunctive", schema)
    assert space.language.parse(space.language.describe(*space.S)) in space.S


def test_a_data_frames_row_is_matched_by_name():
    space = learn_rows([{"a": "x", "b": "y"}, {"a": "y", "b": "x"}], [True, False])
    assert space.classify(pd.Series({"b": "y", "a": "x"})) is Verdict.POSITIVE
    assert space.classify(pd.Series(["x", "y"])) is Verdict.POSITIVE


@pytest.mark.parametrize(("x", "step"), [(17 * 10**17 + 1, 3), (Fraction(1, 3), Fraction(1, 7))])
def test_an_optimal_query_on_a_real_line_is_even(x, step):
    space = learn_rows([(x,), (x - step,)], [True, False], schema=Schema([Real("t")]))
    query = space.best_query()
    assert query.optimal == (abs(query.vote - 0.5) < 1e-6)


def test_the_only_unlabelled_value_of_a_long_range_is_queried():
    rows = [(n,) for n in range(5000) if n != 100]
    space = learn_rows(rows, [True] * len(rows), "value-set", Schema([Integer("n", 0, 4999)]))
    assert space.best_query().instance == (100,)


def test_the_values_of_a_very_long_range_are_not_listed():
    schema = Schema([Integer("n", 0, 2 * 10**6)])
    with pytest.raises(BadInput, match="n has 2,000,001"):
        vsframe.learn(schema, "value-set")
    space = learn_rows([(5,)], [False], "conjunctive", schema)
    assert space.size == 2 * 10**6 + 1
    with pytest.raises(vsframe.Unlistable), vsframe.budget(5):
        len(space.G)


def test_too_many_chains_are_refused_at_once():
    space = learn_rows([(n,) for n in range(40_000)], [n == 0 for n in range(40_000)], "value-set")
    with pytest.raises(vsframe.TooLarge), vsframe.budget(2):
        _ = space.solution.region
