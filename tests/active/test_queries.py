import random
from datetime import date
from fractions import Fraction
from functools import partial
from operator import ne

import pytest

import vsframe
from tests import brute
from tests.factories import for_each_case, iter_problems, make_binary_schema
from tests.languages import Prefixes
from vsframe import ANY, AnythingBut, Dataset, Integer, Opaque, Query, Real, Schema, Verdict

HALF = Fraction(1, 2)


def assert_optimal_query(query, expected, instances):
    votes = {x: expected.vote(x) for x in instances} if expected.members else {}
    imbalances = [abs(vote - HALF) for vote in votes.values() if 0 < vote < 1]
    if not imbalances:
        assert query is None
        return
    assert query.optimal
    assert query.vote == votes[query.instance]
    assert abs(query.vote - HALF) == min(imbalances)


@for_each_case
def test_the_query_is_the_most_even_split(case_name):
    kinds = ("none", *["clean", "clean", "noisy", "negatives"] * 4)
    for space, examples, concepts, rng in iter_problems(case_name, kinds, len(kinds)):
        expected, instances = (
            brute.Space.from_examples(concepts, examples),
            list(space.schema.instances()),
        )
        assert_optimal_query(query := space.best_query(seconds=None), expected, instances)
        pool = rng.choices(instances, k=5)
        assert_optimal_query(space.best_query(pool, seconds=None), expected, pool)
        if query:
            instances.remove(query.instance)
            assert_optimal_query(
                space.best_query(skip={query.instance}, seconds=None), expected, instances
            )


def test_the_best_query_may_move_several_attributes():
    schema = Schema([Integer("x", 0, 7), Integer("y", 0, 6), Integer("z", 0, 2)])
    concepts, multi_attribute_count = (
        brute.list_product_concepts(schema, brute.list_ranges_or_values),
        0,
    )
    for seed in range(12):
        examples = brute.draw_examples(random.Random(seed), schema, concepts, "clean", 4)
        query = vsframe.learn(brute.make_dataset(schema, examples), "interval").best_query(
            seconds=None
        )
        assert_optimal_query(
            query, brute.Space.from_examples(concepts, examples), schema.instances()
        )
        positives = [x for x, label in examples if label]
        multi_attribute_count += bool(
            query and positives and sum(map(ne, query.instance, positives[0])) > 1
        )
    assert multi_attribute_count


def test_a_long_range_is_searched_as_a_line():
    data = Dataset.from_rows([(70,), (9001,)], [True, False], Schema([Integer("x", 70, 10**6)]))
    query = vsframe.learn(data, "interval").best_query()
    assert query.optimal
    assert query.vote == Fraction(9001 - query.instance[0], 8931)
    assert query.instance[0] in (4535, 4536)


def test_queries_match_the_textbook(examples):
    space = vsframe.learn(vsframe.read_table(examples / "enjoysport.csv"))
    assert space.best_query().vote == HALF
    rectangles = vsframe.learn(vsframe.read_table(examples / "rectangles.csv"), "interval")
    assert rectangles.best_query([(7, 4), (4, 6), (5, 4)]) == Query((4, 6), Fraction(24, 42), True)
    assert rectangles.best_query().instance in [(4, 2), (5, 2), (6, 2)]


def test_six_queries_identify_any_target_after_the_first_row(examples):
    data = vsframe.read_table(examples / "enjoysport.csv", schema=examples / "enjoysport.toml")
    space = vsframe.learn(data.take([0]))
    for target in space:
        final_space = vsframe.teach(space, partial(space.language.covers, target))
        assert (list(final_space), len(final_space.data)) == ([target], 7)


def test_forty_attributes_take_forty_queries():
    space = vsframe.learn(make_binary_schema(40))
    assert space.best_query().optimal
    final_space = vsframe.teach(space.update((1,) * 40, True), lambda x: all(x[::3]))
    assert len(final_space.data) == 41
    assert list(final_space) == [tuple(ANY if i % 3 else 1 for i in range(40))]


@pytest.mark.parametrize("bounds", [(0.0, 10.0), (None, None)])
def test_queries_converge_on_every_bound_of_a_real_box(bounds):
    schema = Schema([Real("x", *bounds), Real("y", *bounds)])
    space = vsframe.learn(schema, "interval").update((3.0, 2.0), True)
    for _ in range(56):
        query = space.best_query()
        assert query.optimal
        assert space.vote(query.instance) == query.vote == pytest.approx(0.5, abs=1e-6)
        x, y = query.instance
        space = space.update(query.instance, 2.4 <= x <= 7.3 and 1.1 <= y <= 3.3)
    ((x, y),) = space.S
    assert [x.low, x.high, y.low, y.high] == pytest.approx([2.4, 7.3, 1.1, 3.3], abs=0.01)


def test_a_query_after_a_timeout_is_not_marked_optimal():
    rng = random.Random(0)
    rows = [(1,) * 90] + [tuple(int(rng.random() < 0.9) for _ in range(90)) for _ in range(300)]
    space = vsframe.learn(Dataset.from_rows(rows, [True] + [False] * 300, make_binary_schema(90)))
    query = space.best_query(seconds=0.2)
    assert not query.optimal
    assert not isinstance(query.vote, Fraction)
    assert space.classify(query.instance) is Verdict.UNDECIDED


def test_a_pool_query_considers_unseen_values_and_skips_incomplete_rows():
    space = vsframe.learn(Dataset.from_rows([("a", "p"), ("b", "q")], [False, False]))
    query = space.best_query([(None, "r"), ("a", "p"), ("c", "r")])
    assert query == Query(("c", "r"), space.vote(("c", "r")), True)
    assert space.best_query([(None, "r"), ("a", "p")]) is None


def test_a_language_without_a_list_of_instances_takes_a_pool():
    data = Dataset.from_rows([("care",), ("dog",)], [True, False], Schema([Opaque("word")]))
    space = vsframe.learn(data, Prefixes)
    assert space.best_query([("do",), ("cat",)]) == Query(("cat",), None, False)
    with pytest.raises(vsframe.Unanswerable, match="Give a pool"):
        space.best_query()


@pytest.mark.parametrize("language", ["conjunctive", "value-set", "k-cnf", "disjunctive"])
@pytest.mark.parametrize(("seen", "other"), [("Strong", "Weak"), (5, 7)])
def test_a_labelled_placeholder_persists_through_saving_and_updates(
    language, seen, other, tmp_path
):
    space = vsframe.learn(Dataset.from_rows([(seen,)], [False]), language)
    query = space.best_query()
    assert query.instance == (AnythingBut(seen),)
    space.update(query.instance, True).save(tmp_path / "space.json")
    space = vsframe.load(tmp_path / "space.json")
    assert space.has_converged
    assert space.classify((other,)) is Verdict.POSITIVE
    assert space.explain((other,)).rows == (2,)
    assert space.update((other,), True).has_converged


def test_an_oracle_may_skip_and_is_not_asked_twice():
    queried = []

    def oracle(x):
        queried.append(x)
        return bool(x[1]) if x[0] else None

    space = vsframe.teach(vsframe.learn(make_binary_schema(3)).update((1, 1, 1), True), oracle)
    assert len(set(queried)) == len(queried)
    assert set(space) == {(1, 1, ANY), (ANY, 1, ANY)}
    assert len(vsframe.teach(vsframe.learn(make_binary_schema(3)), oracle, [(1, 1, 1)]).data) == 1
    assert (
        len(vsframe.teach(vsframe.learn(make_binary_schema(3)), lambda x: False, most=2).data) == 2
    )


@pytest.mark.parametrize("language", ["interval", "complement(interval)"])
def test_a_computed_date_is_asked_as_a_date(language):
    days = [(date(2026, 3, day),) for day in (7, 8, 19)]
    data = vsframe.Dataset.from_rows(days, [language == "interval"] * 2 + [language != "interval"])
    (day,) = vsframe.learn(data, language).best_query().instance
    assert isinstance(day.to_python(), date)
