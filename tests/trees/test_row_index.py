import tracemalloc

import numpy as np

from tests.trees.reference import make_random_table
from vsframe import Dataset
from vsframe.trees import Condition
from vsframe.trees.row_index import RowIndex, list_rows


def test_selected_rows_are_those_that_satisfy_the_condition():
    data = make_random_table(0, rows=1000, missing=0.1)
    index = RowIndex(data.instances, data.schema)
    conditions = [Condition("u", operator, value) for operator in ("=", "!=") for value in "pqrz"]
    conditions += [Condition("x", op, n / 2) for op in ("<=", ">") for n in range(-2, 62, 3)]
    for condition in conditions:
        cells = data.instances.columns[data.schema.index(condition.attribute)].tolist()
        expected = [i for i, value in enumerate(cells) if condition.holds(value)]
        assert list_rows(index.select_rows(condition)).tolist() == expected


def test_memory_does_not_grow_with_the_number_of_conditions():
    values = np.random.default_rng(0).random(20_000).tolist()
    data = Dataset.from_rows([(value,) for value in values], [True] * len(values))
    index, sizes = RowIndex(data.instances, data.schema), []
    tracemalloc.start()
    for thresholds in (values[:600], values[600:2400]):
        for threshold in thresholds:
            index.select_rows(Condition("1", "<=", threshold))
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] < 1.1 * sizes[0]
