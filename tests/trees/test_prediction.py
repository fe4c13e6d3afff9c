import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.trees.reference import make_random_table
from vsframe import Dataset
from vsframe.errors import BadInput
from vsframe.io.read_table import from_frame, read_table
from vsframe.trees import cross_validate, evaluate, grow, information_gain
from vsframe.trees import trace as tracing


@pytest.fixture
def tennis(examples):
    return read_table(examples / "playtennis.csv")


@pytest.mark.parametrize("method", ["id3", "c45"])
def test_unseen_category_gets_the_prediction_of_its_node(tennis, method):
    tree = grow(tennis, method)
    rows = [("Foggy", "Hot", "High", "Weak"), ("Sunny", "Hot", "Damp", "Weak")]
    assert tree.predict(rows) == ["Yes", "No"]
    assert tree.probabilities(rows) == pytest.approx(np.array([[5 / 14, 9 / 14], [3 / 5, 2 / 5]]))


def test_missing_value_is_distributed_or_imputed(tennis):
    row = (None, "Hot", "High", "Weak")
    assert grow(tennis).probabilities([row])[0] == pytest.approx([5 / 14, 9 / 14])
    assert grow(tennis, unknown="common").probabilities([row]).tolist() == [[0, 1]]  # as for Rain
    numbers = Dataset.from_rows([(1,), (2,), (3,), (50,), (60,)], "aaabb")  # the mean is 23.2
    assert grow(numbers, "id3").predict([(None,)]) == ["a"]
    assert grow(numbers, "c45", unknown="class").predict([(None,)]) == ["b"]


def predict_recursively(nodes, node, x, names):
    """Class proportions by recursion over the printed tree."""
    children = [child for child in nodes if child.parent == node.number and child.weight]
    value = x[names.index(node.attribute)] if children else None
    if children and value is None:
        return sum(
            c.weight / node.weight * predict_recursively(nodes, c, x, names) for c in children
        )
    taken = [child for child in children if child.condition.holds(value)]
    return (
        predict_recursively(nodes, taken[0], x, names)
        if taken
        else np.array(node.counts) / node.weight
    )


@pytest.mark.parametrize("missing", [0, 0.2, 0.9])
def test_probabilities_agree_with_recursion(missing):
    tree = grow(make_random_table(0, 150, missing=0.1), "id3", unknown="fractional")
    new, nodes = make_random_table(1, 60, missing=missing), list(tree.walk())
    expected = np.array(
        [predict_recursively(nodes, nodes[0], x, tree.schema.names) for x in new.instances]
    )
    assert tree.probabilities(new) == pytest.approx(expected)
    assert tree.predict(new) == [tree.classes[c] for c in expected.round(9).argmax(axis=1)]


@pytest.mark.parametrize("method", ["id3", "c45"])
@pytest.mark.parametrize("seed", range(5))
def test_exactly_one_rule_holds_and_it_agrees_with_the_tree(method, seed):
    tree, new = grow(make_random_table(seed, 200, missing=0.1), method), make_random_table(99, 100)
    rules = tree.rules()
    for x, label in zip(new.instances, tree.predict(new), strict=True):
        values = dict(zip(tree.schema.names, x, strict=True))
        holding = [r for r in rules if all(c.holds(values[c.attribute]) for c in r.conditions)]
        assert [rule.label for rule in holding] == [label]


@pytest.mark.parametrize("prune", ["none", "rules"])
def test_every_input_type_gets_the_same_predictions(prune):
    rows = list(make_random_table(0, 9000, missing=0.05).instances)  # more than one chunk
    frame = pd.DataFrame(rows, columns=["u", "x", "v", "y"])
    tree = grow(
        from_frame(frame[:300], make_random_table(0, 300).labels.tolist()), "id3", prune=prune
    )
    expected = tree.predict(rows)
    forms = [
        frame,
        frame.iloc[:, ::-1].assign(other=1),
        frame.convert_dtypes(),
        frame.to_numpy(),
        pl.DataFrame(rows, schema=list(frame), orient="row"),
        [dict(zip("uxvy", row, strict=True)) for row in rows],
    ]
    assert [tree.predict(form) == expected for form in forms] == [True] * len(forms)
    assert tree.predict([]) == tree.predict(frame[:0]) == []


def test_large_whole_numbers_in_a_frame_stay_exact():
    frame = pd.DataFrame({"n": [2**60, 2**60 + 1] * 3})
    tree = grow(from_frame(frame, list("ababab")))
    assert tree.predict(frame) == list("ababab")
    gaps = pd.DataFrame({"n": pd.array([2**60 + 1, None], "Int64")})
    assert tree.probabilities(gaps).tolist() == [[0, 1], [0.5, 0.5]]


def test_incompatible_rows_are_refused(tennis):
    tree = grow(Dataset.from_rows([{"n": i} for i in range(8)], "aaaabbbb"))
    with pytest.raises(BadInput, match=r"'many'.* number"):
        tree.predict([(1,), ("many",)])
    with pytest.raises(BadInput, match="no column n"):
        tree.predict(pd.DataFrame({"m": [1]}))
    with pytest.raises(BadInput, match="same ones"):
        evaluate(tree, tennis)
    with pytest.raises(BadInput, match="need 1 values"):
        tree.predict(tennis.instances)


def test_the_confusion_matrix_lists_a_new_class():
    tree = grow(Dataset.from_rows([("p",), ("q",)], "ab"), "id3")
    result = evaluate(tree, Dataset.from_rows([("p",), ("p",), ("q",), ("q",)], "abbc"))
    assert result.classes == ("a", "b", "c")
    assert result.confusion.tolist() == [[1, 0, 0], [1, 1, 0], [0, 1, 0]]
    assert result.accuracy == 0.5


def test_attribute_tested_twice_is_charged_once():
    data = Dataset.from_rows([{"n": n} for n in range(6)], "aabbaa")
    tree = grow(data, "id3", costs={"n": 7})
    assert (tree.depth, tree.expected_cost) == (2, 7)


@pytest.mark.parametrize("unknown", ["fractional", "common", "class"])
def test_the_traces_gains_follow_from_its_counts(unknown, monkeypatch):
    monkeypatch.setattr(tracing, "MAX_STEPS", 8)
    trace = grow(make_random_table(0, 100, missing=0.2), "id3", unknown=unknown, trace=True).trace
    assert len(trace.steps) == 8
    assert trace.omitted > 0
    for step in trace.steps:
        for test in step.candidates:
            table = [branch.counts for branch in test.branches]
            known = np.sum(table) / sum(step.counts)
            assert test.gain == pytest.approx(information_gain(table) * known, abs=1e-6)


def test_wrong_argument_types_are_refused():
    frame = pd.DataFrame({"sky": ["blue", "grey"], "play": ["yes", "no"]})
    tree = grow(read_table(frame), "id3")
    for call in (grow, cross_validate, lambda rows: evaluate(tree, rows)):
        with pytest.raises(BadInput, match="not a DataFrame"):
            call(frame)
    with pytest.raises(BadInput, match="Give one row as"):
        tree.predict({"sky": "blue"})
