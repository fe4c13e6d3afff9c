from datetime import date, datetime, timedelta

import pandas as pd
import pytest

from vsframe import Dataset, read_table
from vsframe.trees import BinarySplit, Leaf, build_tree, grow, load

DAYS = [date(2024, 2, 20) + timedelta(days=3 * i) for i in range(8)]


@pytest.mark.parametrize("prune", ["none", "rules"])
@pytest.mark.parametrize(
    ("method", "values", "threshold"),
    [
        ("c45", DAYS, "2024-02-29"),
        ("id3", DAYS, "2024-03-01"),
        ("id3", [datetime(2024, 1, 1, 6 + i) for i in range(8)], "2024-01-01 09:30:00"),
        ("id3", [datetime(2024, 1, 1, 6 + i).time() for i in range(8)], "09:30:00"),
    ],
)
def test_date_threshold_prints_as_a_date_after_saving(tmp_path, prune, method, values, threshold):
    rows = [{"when": value} for value in values]
    grow(Dataset.from_rows(rows, "aaaabbbb"), method, prune=prune).save(tmp_path / "tree.json")
    tree = load(tmp_path / "tree.json")
    assert str(tree) == f"when <= {threshold}: a (4)\nwhen > {threshold}: b (4)"
    assert str(tree.rules()[0]) == f"IF when <= {threshold} THEN a"
    assert [tree.rules()[0].conditions[0].holds(value) for value in values[3:5]] == [True, False]
    for form in (rows, pd.DataFrame(rows), [(value.isoformat(),) for value in values]):
        assert tree.predict(form) == [*"aaaabbbb"]


def test_given_structure_takes_a_date_threshold():
    data = Dataset.from_rows([{"when": day} for day in DAYS], "aaaabbbb")
    tree = build_tree(BinarySplit("when", "<=", date(2024, 2, 23), Leaf(), Leaf()), data)
    assert str(tree) == "when <= 2024-02-23: a (2)\nwhen > 2024-02-23: b (6/2)"


def test_text_column_is_split_as_written(tmp_path):
    (table := tmp_path / "codes.csv").write_text("code,ok\nab-1,no\nAB-1,yes\n02,yes\n2,no\n")
    grow(read_table(table, text=["code"]), "id3").save(tmp_path / "tree.json")
    tree, codes = load(tmp_path / "tree.json"), ["ab-1", "AB-1", "02", "2"]
    for form in ([(code,) for code in codes], pd.DataFrame({"code": codes}), table):
        assert tree.predict(form) == ["no", "yes", "yes", "no"]
