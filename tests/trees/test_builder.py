import itertools
import random

import numpy as np
import pytest
from attrs import evolve

from tests.trees.reference import grow_id3, make_random_table, to_weighted_rows
from vsframe import Categorical, Dataset, Opaque, Schema
from vsframe.errors import BadInput, BudgetSpent, TooLarge
from vsframe.runtime.progress import use_progress_callback
from vsframe.runtime.timeout import budget
from vsframe.trees import (
    batch,
    builder,
    error_based_pruning,
    evaluate,
    grow,
    partition,
    split_statistics,
)


def make_single_column(values, labels):
    return Dataset.from_rows([(value,) for value in values], labels)


def make_parity(bits):
    rows = list(itertools.product("01", repeat=bits))
    return Dataset.from_rows(rows, [row.count("1") % 2 == 1 for row in rows])


@pytest.mark.parametrize("missing", ["common", "class", "fractional"])
@pytest.mark.parametrize("seed", range(25))
def test_id3_matches_the_recursive_reference(seed, missing):
    data = make_random_table(seed, missing=0.2 * (seed > 2))
    tree = grow(data, "id3", unknown=missing)
    expected = grow_id3(to_weighted_rows(data), data.schema, missing)
    assert [node.attribute for node in tree.walk()] == [name for name, _, _ in expected]
    for node, (_, threshold, counts) in zip(tree.walk(), expected, strict=True):
        assert node.counts == pytest.approx([counts[c] for c in tree.classes])
        assert tree.nodes.threshold[node.number] == pytest.approx(threshold and float(threshold))


def test_numeric_attribute_is_split_twice_as_in_mitchell():
    data = make_single_column([40, 48, 60, 72, 80, 90], ["No", "No", "Yes", "Yes", "Yes", "No"])
    assert list(map(str, grow(data, "id3").rules())) == [
        "IF 1 <= 54 THEN No",
        "IF 1 > 54 AND 1 <= 85 THEN Yes",
        "IF 1 > 85 THEN No",
    ]


def test_id3_splits_at_zero_gain():
    assert evaluate(grow(make_parity(4), "id3"), make_parity(4)).correct == 16
    contradictions = Dataset.from_rows([("a", 1), ("a", 1), ("b", 2), ("b", 2)], "xyxy")
    assert grow(contradictions, "id3").size == 3


def test_depth_may_exceed_the_recursion_limit():
    data = make_single_column(range(1200), [i % 2 for i in range(1200)])
    tree = grow(data, "id3")
    assert tree.depth == 1199
    assert tree.predict(data) == data.labels.tolist()
    assert len(tree.rules()) == 1200
    assert len(str(tree).splitlines()) == 2398
    assert tree.expected_cost == 1
    assert grow(data, "id3", prune="error").size < tree.size


def test_whole_number_labels_are_classes():
    tree = grow(make_single_column("aaabb", [10, 10, 2, 300, 300]), "id3")
    assert tree.classes == (2, 10, 300)
    assert [(label, type(label)) for label in tree.predict([("a",), ("b",)])] == [
        (10, int),
        (300, int),
    ]


@pytest.mark.parametrize("method", ["id3", "c45"])
def test_ties_do_not_depend_on_the_order_of_the_rows(method):
    rows = [((v, v), c) for v, c in zip("aaaabbbb", "zzzzyxxy", strict=True)]
    outlines = set()
    for seed in range(10):
        random.Random(seed).shuffle(rows)
        outlines.add(str(grow(Dataset.from_rows(*zip(*rows, strict=True)), method)))
    assert outlines == {"1 = a: z (4)\n1 = b: x (4/2)"}


@pytest.mark.parametrize("method", ["id3", "c45"])
@pytest.mark.parametrize(
    ("low", "high"),
    [
        (1.0, np.nextafter(1, 2)),
        (0.0, 5e-324),
        (1e-9, 2e-9),
        (1.7e308, 1.79e308),
        (-1.79e308, 1.79e308),
        (2**60, 2**60 + 1),
        (10**30, 10**30 + 1),
    ],
)
def test_threshold_separates_any_two_numbers(method, low, high):
    data = make_single_column([low, high] * 5, "ab" * 5)
    tree = grow(data, method)
    assert tree.predict([(low,), (high,)]) == ["a", "b"]
    assert [rule.conditions[0].holds(low) for rule in tree.rules()] == [True, False]
    assert grow(data, method, prune="rules").predict([(low,), (high,)]) == ["a", "b"]


@pytest.mark.parametrize("method", ["id3", "c45"])
@pytest.mark.parametrize("scale", [1e-12, 0.1, 1 / 3, 1e15])
def test_rescaling_changes_nothing(method, scale):
    for seed in range(5):
        data = make_random_table(seed, rows=120, missing=0.1)
        rows = [(u, x and x * scale, v, y and y * scale) for u, x, v, y in data.instances]
        scaled = Dataset.from_rows(rows, data.labels.tolist())
        before, after = grow(data, method), grow(scaled, method)
        assert [n.attribute is None for n in before.walk()] == [n.is_leaf for n in after.walk()]
        assert np.allclose(before.probabilities(data), after.probabilities(scaled))


@pytest.mark.parametrize("missing", ["fractional", "class"])
def test_splitting_batches_does_not_change_the_tree(missing, monkeypatch):
    data = make_random_table(0, rows=200, missing=0.2)
    whole = str(grow(data, unknown=missing, prune="none"))
    split_by_size = batch.NodeBatch.split_by_size
    monkeypatch.setattr(
        batch.NodeBatch, "split_by_size", lambda self, max_rows: split_by_size(self, 25)
    )
    assert str(grow(data, unknown=missing, prune="none")) == whole


def test_compiled_and_plain_kernels_agree(monkeypatch):
    data = make_random_table(1, rows=300, missing=0.1)
    kernels = (
        *split_statistics.KERNELS,
        *partition.KERNELS,
        error_based_pruning._run_pruning_steps,
    )
    for kernel in kernels:
        kernel.compile()
    compiled = str(grow(data))
    for kernel in kernels:
        monkeypatch.setattr(kernel, "compiled", kernel.python_function)
    assert str(grow(data)) == compiled


def test_max_depth_and_min_cases_stop_growth():
    data = make_random_table(0, rows=300)
    assert grow(data, "id3").depth > 3
    assert grow(data, "id3", max_depth=3).depth == 3
    nodes = list(grow(data, "id3", min_cases=10).walk())
    for parent in (node for node in nodes if not node.is_leaf):
        assert sum(node.weight >= 10 for node in nodes if node.parent == parent.number) >= 2


def test_the_chi_square_test_stops_at_its_level():
    data = make_single_column(
        "a" * 10 + "b" * 10, "y" * 8 + "n" * 9 + "y" * 3
    )  # χ² = 5.05, p = 0.0246
    assert [grow(data, "id3", significance=level).size for level in (0.024, 0.025)] == [1, 3]


@pytest.mark.parametrize(
    ("data", "options", "reason"),
    [
        (make_single_column("abab", "yyyy"), {}, "same class"),
        (make_single_column("abb", "nyy"), {}, "too few rows"),
        (make_single_column("aabb", "nnyy"), {"max_depth": 0}, "Raise max_depth"),
        (make_single_column("aaaa", "nnyy"), {}, "is constant"),
        (make_single_column("abbb", "nyyy"), {}, "min_cases=1"),
        (make_parity(3), {}, "zero gain"),
        (Dataset.from_rows(zip("aabb", [1, 1, 1, 2], strict=True), "yynn"), {}, "C4.5 excludes"),
        (make_single_column("aabb", "nnyy"), {"significance": 0.01}, "χ² test at 0.01"),
        (make_single_column("aaabbb", "yynyyy"), {}, "no more training rows right"),
        (make_single_column("aaaaabbbbb", "nnnyyyyynn"), {}, "prune='none'"),
    ],
)
def test_single_leaf_tree_has_an_explanation(data, options, reason):
    tree = grow(data, **options)
    assert tree.size == 1
    assert reason in tree.why_leaf


def test_costs_change_the_choice():
    rows = list(zip("aaaabbbb", "aaaaabbb", strict=True))  # gains 1 and 0.5488
    data = Dataset.from_rows(rows, "yyyynnnn")

    def select_root(criterion, cost, **options):
        return grow(data, "id3", criterion=criterion, costs={"1": cost}, **options).root.attribute

    assert [select_root("tan-schlimmer", cost) for cost in (3.3, 3.4)] == [
        "1",
        "2",
    ]  # 1 / 0.5488² = 3.32
    assert [select_root("nunez", cost) for cost in (3.3, 3.4)] == [
        "1",
        "2",
    ]  # 2 / (2^0.5488 - 1) = 4.32
    assert (
        select_root("nunez", 100, cost_weight=0)
        == select_root("tan-schlimmer", 0)
        == select_root("gain", 9)
        == "1"
    )
    costly_schema = Schema(
        [Categorical("1", ["a", "b"], cost=10), Categorical("2", ["a", "b"], cost=2)]
    )
    tree = grow(evolve(data, schema=costly_schema), "id3", criterion="nunez")
    assert tree.expected_cost == pytest.approx(2 + 10 * 5 / 8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "c4.5"}, "Did you mean 'c45'"),
        ({"depth": 2}, "Did you mean 'max_depth'"),
        ({"prune": "reduced_error"}, "Did you mean 'reduced-error'"),
        ({"unknown": ["class"]}, "Choose from fractional"),
        ({"max_depth": 1.5}, "max_depth must be an integer"),
        ({"min_cases": 0}, "1 or more"),
        ({"confidence": 0.9}, "up to 0.5"),
        ({"significance": float("nan")}, "between 0 and 1"),
        ({"costs": {"1": -1}}, "0 or more"),
        ({"costs": {"z": 1}}, "no attribute 'z'"),
        ({"validation": 0.3}, "prune='reduced-error'"),
        ({"validation": 0.01, "prune": "reduced-error"}, "cannot be held out"),
    ],
)
def test_invalid_options_are_refused(options, message):
    with pytest.raises(BadInput, match=message):
        grow(make_single_column("aabb", "nnyy"), **options)


def test_unusable_data_is_refused(monkeypatch):
    data = make_single_column("aabb", "nnyy")
    with pytest.raises(BadInput, match="no rows"):
        grow(data.take([]))
    with pytest.raises(BadInput, match="word is neither"):
        grow(evolve(data, schema=Schema([Opaque("word")])))
    with pytest.raises(BadInput, match="1,001 different labels"):
        grow(make_single_column(range(1001), range(1001)))
    monkeypatch.setattr(builder, "MAX_CLASS_COUNTS", 4)
    with pytest.raises(TooLarge, match="over 2 nodes"):
        grow(data)


def test_growing_reports_progress_and_times_out():
    seen = []
    with use_progress_callback(lambda name, done: seen.append((name, done))):
        grow(make_random_table(0, rows=200))
    shares = [done for name, done in seen if name == "Growing the tree"]
    assert shares == sorted(shares)
    assert shares[0] == 0 < shares[-1] < 1
    with budget(0), pytest.raises(BudgetSpent):
        grow(make_random_table(0))
