import random

import numpy as np
import pytest

import vsframe
import vsframe_value_set
from tests import brute
from tests.languages import KINDS
from tests.more_languages import CASES
from tests.space.test_against_brute_force import assert_space_matches


@pytest.mark.parametrize("kind", KINDS[:3])
def test_lookup_agrees_with_brute_force(monkeypatch, kind):
    monkeypatch.setattr(vsframe_value_set, "_MIN_VALUES_FOR_LOOKUP", 0)
    name, schema, concepts = CASES["value-set"]
    for seed in range(20):
        rng = random.Random(seed)
        examples = brute.draw_examples(rng, schema, concepts, kind)
        space = vsframe.learn(brute.make_dataset(schema, examples), name)
        assert isinstance(space.solution, vsframe_value_set.ValueSetSolver) == any(
            y for _, y in examples
        )
        assert_space_matches(space, brute.Space.from_examples(concepts, examples), rng)


def test_lookup_handles_columns_of_unique_values():
    cells = np.random.default_rng(0).random((40_000, 3))
    data = vsframe.Dataset.from_rows(cells.tolist(), cells[:, 0] < 0.1)
    verdicts = vsframe.learn(data, "value-set").classify_many(data)
    assert [verdict.label for verdict in verdicts] == (cells[:, 0] < 0.1).tolist()
