import math
from fractions import Fraction

import pytest

import vsframe
from tests.brute import make_dataset
from tests.languages import make_letter_attributes
from vsframe import Categorical, Integer, Real, Schema, TooLarge


def test_64_bit_integer_range_is_finite():
    schema = Schema([Integer("id", -(2**63), 2**63 - 1)])
    space = vsframe.learn(make_dataset(schema, [((0,), True), ((1,), False)]), "disjunctive")
    assert space.log2_size == 2**64 - 2
    with pytest.raises(TooLarge):
        _ = space.size


@pytest.mark.parametrize(
    "attribute", [Real("x"), Real("x", 0, 1), Integer("x", max=0), Integer("x", 0, 2**63)]
)
def test_rows_with_unlistable_completions_fit_both_labels(attribute):
    schema = Schema([attribute, Categorical("c", ["a", "b"])])
    data = make_dataset(schema, [((None, "a"), True), ((None, "a"), False), ((0, "a"), False)])
    space = vsframe.learn(data, "disjunctive")
    assert [verdict.label for verdict in space.classify_many(data)] == [None, None, False]
    assert space.vote((0, "b")) == Fraction(1, 2)
    with pytest.raises(TooLarge, match="S has over"):
        _ = space.S
    fit = vsframe.find_best(data, "disjunctive", penalty=0.25)
    assert (fit.error_count, fit.complexity, fit.is_optimal) == (0, 1, True)
    assert all(attribute.admits(x[0]) for x in fit.hypothesis.listed)


def test_vote_needs_only_the_rows_that_overlap_the_instance():
    schema = Schema(make_letter_attributes(*[2] * 40))
    rows = [(("a",) * 38 + (None, None), True), (("b",) + (None,) * 39, False)]
    space = vsframe.learn(make_dataset(schema, rows), "disjunctive")
    assert space.vote(("a",) * 40) == Fraction(8, 15)
    assert space.log2_size == 2**40 - math.log2(16 / 15)
    assert len(space.S) == 4
    with pytest.raises(TooLarge, match="completions"):
        space.vote(("b",) * 40)


@pytest.mark.parametrize(
    ("table", "positive"), [("vote.arff", "republican"), ("soybean.arff", "2-4-d-injury")]
)
def test_incomplete_tables_are_consistent(shared, table, positive):
    data = vsframe.read_table(shared / "datasets" / table, positive=positive)
    space = vsframe.learn(data, "disjunctive")
    for verdict, (x, label, _) in zip(space.classify_many(data), data, strict=True):
        assert verdict.label == label or (None in x and verdict.label is None)
    fit = vsframe.find_best(data, "disjunctive")
    assert (fit.error_count, fit.is_optimal) == (0, True)
