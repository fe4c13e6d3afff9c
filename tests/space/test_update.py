"""Adding examples one at a time."""

import math
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

import vsframe
from vsframe import BadInput, Dataset

ROW_FACTORIES = {
    "tuple": lambda n: (n / 2, "ab"[n % 2]),
    "dict": lambda n: {"x": n / 2},
    "array": lambda n: np.array([n / 2, n]),
    "series": lambda n: pd.Series([n / 2]),
    "date": lambda n: (date(2020, 1, 1) + timedelta(n),),
    "integer, then real": lambda n: (n if n < 5 else n + 0.5,),
}


@pytest.mark.parametrize("row_type", ROW_FACTORIES)
def test_an_update_loop_concatenates_the_rows_once(row_type, monkeypatch):
    rows = [ROW_FACTORIES[row_type](n) for n in range(40)]
    labels = [10 <= n < 20 for n in range(40)]
    expected = vsframe.learn(Dataset.from_rows(rows, labels), "interval")
    space = vsframe.learn(Dataset.from_rows(rows[:2], labels[:2]), "interval")
    concat, concat_sizes = Dataset.concat, []
    monkeypatch.setattr(Dataset, "concat", lambda a, b: concat_sizes.append(len(b)) or concat(a, b))
    for x, label in zip(rows[2:], labels[2:], strict=True):
        space = space.update(x, label)
    assert (space.S, space.G) == (expected.S, expected.G)
    assert concat_sizes == [38]


@pytest.mark.parametrize(
    ("first_value", "invalid_value"), [(1.5, "many"), (1, "many"), (date(2020, 1, 1), "soon")]
)
def test_update_refuses_text_on_a_number_line(first_value, invalid_value):
    space = vsframe.learn(Dataset.from_rows([(first_value,)], [True]), "interval")
    with pytest.raises(BadInput, match=invalid_value):
        space.update((first_value,), True).update((invalid_value,), False)


@pytest.mark.parametrize("first_value", [1, 1.5])
def test_update_refuses_infinity_on_a_number_line(first_value):
    space = vsframe.learn(Dataset.from_rows([(first_value,)], [True]), "interval")
    with pytest.raises(BadInput, match="finite"):
        space.update((math.inf,), False)


def test_updates_of_one_space_are_independent():
    base = vsframe.learn(Dataset.from_rows([(1.0,)], [True]), "interval").update((2.0,), True)
    spaces = [base.update((3.0,), True), base.update((3.0,), False), base]
    assert [space.classify((3.0,)).label for space in spaces] == [True, False, None]
