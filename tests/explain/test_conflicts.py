from itertools import combinations

import vsframe
from tests import brute
from tests.factories import for_each_case, iter_problems, make_long_table
from vsframe import Dataset, Real, Schema


@for_each_case
def test_a_conflict_is_minimal(case_name):
    conflict_count = 0
    for space, examples, concepts, _ in iter_problems(case_name, ["noisy"], 25, max_count=12):
        conflict = space.conflict()
        if brute.Space.from_examples(concepts, examples).members:
            assert conflict is None
            continue
        conflict_count += 1
        assert vsframe.verify(conflict, space.data)
        conflict_examples = [examples[row - 1] for row in conflict.rows]
        assert not brute.Space.from_examples(concepts, conflict_examples).members
        for subset in combinations(conflict_examples, len(conflict_examples) - 1):
            assert brute.Space.from_examples(concepts, subset).members
        assert conflict.is_contradiction == any((x, not y) in examples for x, y in examples)
    assert conflict_count >= 5


def test_the_textbook_conflict_is_not_a_contradiction():
    rows = [(sky, "Warm") for sky in ("Sunny", "Cloudy", "Rainy")]
    data = Dataset.from_rows(rows, [True, True, False])
    conflict = vsframe.learn(data).conflict()
    assert (conflict.rows, conflict.is_contradiction) == ((1, 2, 3), False)
    fits = vsframe.languages_that_fit(data)
    assert (fits["conjunctive"], fits["value-set"], fits["disjunctive"]) == (False, True, True)


def test_a_language_that_refuses_the_table_is_not_reported_to_fit():
    data = Dataset.from_rows([(1.5,)], [True], Schema([Real("x")]))
    fits = vsframe.languages_that_fit(data)
    assert fits["interval"] is True
    assert isinstance(fits["conjunctive"], vsframe.BadInput)


def test_rows_keep_their_numbers_past_an_incomplete_one():
    data = Dataset.from_rows([(None,), ("a",), ("b",), ("a",)], [True, True, False, False])
    assert vsframe.learn(data).conflict().rows == (2, 4)


def test_a_conflict_in_a_long_table_includes_a_flipped_row():
    data, flipped_rows = make_long_table(100_000, 2)
    with vsframe.budget(20):
        conflict = vsframe.learn(data).conflict()
    assert set(conflict.rows) & set(flipped_rows)
    assert vsframe.verify(conflict, data.take([row - 1 for row in conflict.rows]))
