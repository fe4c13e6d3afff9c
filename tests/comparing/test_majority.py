"""The bounds that avoid a count give the same majority as the count."""

import random

import numpy as np
import pytest

from vsframe import Categorical, Dataset, Instances, Integer, Real, Schema, Verdict, learn
from vsframe.comparing.learners import ABSTAIN
from vsframe.comparing.trials import compute_majority_classes

SHAPE = Categorical("shape", ["a", "b", "c", "d"], parents={"a": "ab", "b": "ab"})
ATTRIBUTES = [SHAPE, Integer("n", 0, 4), Categorical("one", ["a"]), Categorical("two", ["a", "b"])]
CLASSES = {Verdict.NEGATIVE: 0, Verdict.POSITIVE: 1, Verdict.UNDECIDED: ABSTAIN}


@pytest.mark.parametrize("language", ["conjunctive", "interval", "taxonomy", "value-set"])
def test_majority_verdicts_match_the_counted_votes(language):
    rng, bounded_count, voted_count = random.Random(0), 0, 0
    for _ in range(50):
        schema = Schema(rng.sample(ATTRIBUTES, rng.randint(1, 4)))
        all_instances = list(schema.instances())
        xs = rng.choices(all_instances, k=rng.randint(0, 3))
        space = learn(Dataset.from_rows(xs, [rng.random() < 0.5 for _ in xs], schema), language)
        if space.is_empty:
            continue
        rows = [
            [v if rng.random() < 0.85 else None for v in x]
            for x in rng.choices(all_instances, k=12)
        ]
        instances = Instances.of(rows, schema)
        classes = np.array([CLASSES[verdict] for verdict in space.classify_many(instances)])
        expected = [CLASSES[Verdict.of_majority(vote)] for vote in space.vote_many(instances)]
        assert compute_majority_classes(space, instances, classes).tolist() == expected
        is_certain = space.solution.find_certain_negative_majorities(instances)[classes == ABSTAIN]
        bounded_count += is_certain.sum()
        voted_count += (~is_certain).sum()
    assert min(bounded_count, voted_count) > 20


@pytest.mark.parametrize("kind", [Integer, Real])
def test_a_vote_near_a_box_on_long_chains_is_not_bounded_below_a_half(kind):
    rng, schema = random.Random(1), Schema([kind("x", 0, 100), kind("y", 0, 100)])
    data = Dataset.from_rows([(40, 40), (90, 70), (5, 45)], [True, False, False], schema)
    space = learn(data, "interval")
    rows = [(41, 41), *((rng.randint(10, 90), rng.randint(10, 90)) for _ in range(60))]
    expected = list(map(Verdict.of_majority, space.vote_many(rows)))
    assert expected[0] is Verdict.POSITIVE
    assert space.compute_majorities(rows) == expected
    assert space.solution.find_certain_negative_majorities(space.instances(rows)).sum() > 20
