import random

import numpy as np
import pytest

from tests.trees.reference import make_random_table
from vsframe import Dataset, read_table
from vsframe.errors import BadInput
from vsframe.trees import BinarySplit, Leaf, build_tree, evaluate, load


def make_random_structure(rng, depth):
    if not depth or rng.random() < 0.1:
        return Leaf(rng.choice("abc"))
    test = rng.choice([("u", "=", rng.choice("pqr")), ("x", "<=", rng.randrange(60) / 2)])
    return BinarySplit(*test, *(make_random_structure(rng, depth - 1) for _ in range(2)))


def predict_recursively(node, row):
    if isinstance(node, Leaf):
        return node.label
    value = row[node.attribute]
    is_true = value == node.value if node.operator == "=" else value <= node.value
    return predict_recursively(node.if_true if is_true else node.if_false, row)


@pytest.mark.parametrize("seed", range(10))
def test_predictions_rules_and_counts_follow_the_structure(seed, tmp_path):
    root, data = make_random_structure(random.Random(seed), 4), make_random_table(seed, rows=100)
    build_tree(root, data).save(tmp_path / "tree.json")
    tree = load(tmp_path / "tree.json")
    rows = [dict(zip(data.schema.names, x, strict=True)) for x in data.instances]
    rows += [{**row, "u": "unseen"} for row in rows[:10]]
    expected = [predict_recursively(root, row) for row in rows]
    rules = tree.rules()
    for row, label in zip(rows, expected, strict=True):
        matching = [r for r in rules if all(c.holds(row[c.attribute]) for c in r.conditions)]
        assert [rule.label for rule in matching] == [label]
    assert tree.predict(rows[:100]) == expected[:100]
    correct = sum(map(str.__eq__, expected, data.labels.tolist()))
    assert sum(rule.correct for rule in rules) == evaluate(tree, data).correct == correct


def test_minority_labels_and_empty_leaves_are_printed(examples):
    data = read_table(examples / "playtennis.csv")
    rain = BinarySplit("Outlook", "=", "Rain", Leaf("No"), Leaf())
    sunny = BinarySplit("Outlook", "=", "Rain", Leaf("Yes"), Leaf("No"))
    tree = build_tree(BinarySplit("Outlook", "=", "Sunny", sunny, rain), data, method="optimal")
    assert str(tree).splitlines() == [
        "Outlook = Sunny",
        "|   Outlook = Rain: Yes (0)",
        "|   Outlook != Rain: No (5/2)",
        "Outlook != Sunny",
        "|   Outlook = Rain: No (5/3)",
        "|   Outlook != Rain: Yes (4)",
    ]
    assert str(tree.rules()[2]) == "IF Outlook = Rain THEN No"
    assert tree.settings["method"] == "optimal"
    # The leaves that say No hold 10 of the 14 rows, although 9 of those 14 are Yes.
    assert tree.predict([("Fog", "Hot", "High", "Weak"), (None,) * 4]) == ["Yes", "No"]


def test_missing_training_values_are_distributed_by_weight():
    data = Dataset.from_rows([("p",), ("q",), (None,)], "aba", weights=[3, 1, 2])
    tree = build_tree(BinarySplit("1", "=", "p", Leaf(), Leaf()), data)
    assert np.array([node.counts for node in tree.walk()]).tolist() == [[5, 1], [4.5, 0], [0.5, 1]]


@pytest.mark.parametrize(
    ("root", "message"),
    [
        (Leaf("d"), "label must be one of 'a', 'b', 'c'; got 'd'"),
        (BinarySplit("w", "=", "p", Leaf(), Leaf()), "no attribute 'w'"),
        (BinarySplit("u", "<=", "p", Leaf(), Leaf()), "operator for u must be '='"),
        (BinarySplit("u", "=", "z", Leaf(), Leaf()), "value for u must be one of"),
        (BinarySplit("x", "<=", "low", Leaf(), Leaf()), "threshold for x must be a number"),
        (BinarySplit("x", "<=", 3, "a", Leaf()), "BinarySplit or a Leaf; got 'a'"),
    ],
)
def test_invalid_structure_is_refused(root, message):
    with pytest.raises(BadInput, match=message):
        build_tree(root, make_random_table(0))
