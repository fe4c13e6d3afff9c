import math
import pickle
import random
from itertools import combinations

import pytest

import vsframe
from tests import brute
from tests.factories import (
    for_each_case,
    get_case,
    iter_problems,
    make_binary_schema,
    make_long_table,
)
from vsframe import ANY, Dataset


def count_errors(concept, examples):
    return sum((x in concept) != label for x, label in examples)


def list_smallest_repairs(concepts, examples, max_size):
    rows = range(1, len(examples) + 1)
    for size in range(max_size + 1):
        repairs = [
            removed_rows
            for removed_rows in combinations(rows, size)
            if brute.Space.from_examples(
                concepts, [examples[r - 1] for r in rows if r not in removed_rows]
            ).members
        ]
        if repairs:
            return repairs
    return []


@for_each_case
@pytest.mark.parametrize("tolerate", [1, 2])
def test_a_tolerant_space_agrees_with_brute_force(case_name, tolerate):
    kinds = ["noisy", "noisy", "clean", "noisy", "negatives", "noisy", "none"]
    count = 8 if case_name in ("conjunctive", "interval") else 5 if "six" in case_name else 7
    for space, examples, concepts, rng in iter_problems(
        case_name, kinds, count, 10, tolerate=tolerate
    ):
        expected = brute.Space(
            frozenset(c for c in concepts if count_errors(c, examples) <= tolerate)
        )
        assert space.repairs() == list_smallest_repairs(concepts, examples, tolerate)
        assert space.size == len(expected.members)
        assert space.has_converged == (len(expected.members) == 1)
        sample = rng.sample(list(space.schema.instances()), 6)
        if not expected.members:
            with pytest.raises(vsframe.EmptySpace, match="more than"):
                space.classify(sample[0])
            continue
        assert [v.label for v in space.classify_many(sample)] == list(map(expected.label, sample))
        assert space.vote_many(sample[:2]) == list(map(expected.vote, sample[:2]))
        assert brute.compute_extension(space.language, next(iter(space))) in expected.members
        labels = {expected.label((value, *sample[0][1:])) for value in space.schema[0].values}
        assert space.classify((None, *sample[0][1:])).label == (
            labels.pop() if len(labels) == 1 else None
        )


@for_each_case
def test_every_unanimous_answer_is_right_if_few_labels_are_wrong(case_name):
    language, schema, concepts = get_case(case_name)
    instances, unanimous_count = list(schema.instances()), 0
    for seed in range(3):
        rng = random.Random(seed)
        target, tolerate = rng.choice(sorted(concepts, key=sorted)), 1 + seed % 2
        xs = rng.choices(instances + sorted(target), k=40)
        flipped_rows = rng.sample(range(40), rng.randint(1, tolerate))
        examples = [(x, (x in target) != (i in flipped_rows)) for i, x in enumerate(xs)]
        space = vsframe.learn(brute.make_dataset(schema, examples), language, tolerate=tolerate)
        expected = brute.Space(
            frozenset(c for c in concepts if count_errors(c, examples) <= tolerate)
        )
        sample = rng.sample(instances, 6)
        for x, verdict in zip(sample, space.classify_many(sample), strict=True):
            assert verdict.label in (None, x in target)
            assert verdict.label == expected.label(x)
            unanimous_count += verdict.label is not None
    assert unanimous_count


def test_three_flipped_labels_are_found_among_ten_thousand_rows():
    data, flipped_rows = make_long_table(10_000, 3)
    with vsframe.budget(20):
        space = vsframe.learn(data, tolerate=3)
        assert space.repairs() == [flipped_rows]
        assert list(space) == list(space.without(flipped_rows)) == [(1, 1, 1) + (ANY,) * 17]
        assert vsframe.learn(data, tolerate=2).is_empty


def test_the_repair_search_stops_at_its_timeout():
    space = vsframe.learn(make_long_table(2000, 900)[0], tolerate=900)
    with pytest.raises(vsframe.BudgetSpent, match="wrong rows"), vsframe.budget(0.1):
        space.repairs()


def test_real_intervals_tolerate_one_error():
    xs = [(float(x),) for x in range(12)]
    labels = [3 <= x <= 9 and x != 6 for x in range(12)]
    space = vsframe.learn(Dataset.from_rows(xs, labels), "interval", tolerate=1)
    assert space.repairs() == [(7,)]
    assert [space.classify((x,)).label for x in (1.5, 2.5, 6.0)] == [False, None, True]
    assert space.size == math.inf


def test_tolerance_persists_through_updates_saving_and_pickling(examples, tmp_path):
    data = vsframe.read_table(examples / "economy-car.csv")
    space = vsframe.learn(data.take(slice(6)), tolerate=1).update(data.instances[6], False)
    space.save(tmp_path / "cars.json")
    for copy in (space & vsframe.learn(data.schema, tolerate=1), pickle.loads(pickle.dumps(space))):
        assert (copy, copy.size) == (vsframe.load(tmp_path / "cars.json"), 3)
    assert space.repairs() == [(3,), (7,)]
    assert space != vsframe.learn(data)
    assert vsframe.load(tmp_path / "cars.json", tolerate=0).is_empty
    with pytest.raises(vsframe.BadInput, match="same language and options"):
        space & vsframe.learn(data)
    with pytest.raises(vsframe.Unlistable, match="union of version spaces"):
        _ = space.G


def test_queries_find_the_target_despite_one_wrong_answer():
    answers = []

    def answer_with_one_error(x):
        answers.append(bool(x[0]) != (len(answers) == 1))
        return answers[-1]

    space = vsframe.teach(vsframe.learn(make_binary_schema(3), tolerate=1), answer_with_one_error)
    assert list(space) == [(1, ANY, ANY)]
    assert space.repairs() == [(2,)]


@pytest.mark.parametrize("tolerate", [-1, 1.5, True, "2"])
def test_tolerate_must_be_a_non_negative_integer(tolerate):
    with pytest.raises(vsframe.BadInput, match="whole number"):
        vsframe.learn(make_binary_schema(1), tolerate=tolerate)
