import math
from itertools import product

import numpy as np
import pytest

from tests.trees.reference import make_random_table, to_weighted_rows
from vsframe import Dataset
from vsframe.errors import BadInput
from vsframe.trees import PRUNERS, accuracy_by_size, cross_validate, evaluate, grow
from vsframe.trees.error_based_pruning import Confidence, estimate_errors


def iter_prunings(nodes, node):
    """Every subtree from this node down, as its tests and its leaves."""
    yield [], [node]
    if children := [child for child in nodes if child.parent == node.number]:
        for parts in product(*(list(iter_prunings(nodes, child)) for child in children)):
            yield [node, *(t for ts, _ in parts for t in ts)], [x for _, xs in parts for x in xs]


def satisfies_all(conditions, x, schema):
    return all(c.holds(x[schema.index(c.attribute)]) for c in conditions)


def iter_path(nodes, node):
    by_number = {n.number: n for n in nodes}
    while node.condition:
        yield node.condition
        node = by_number[node.parent]


@pytest.mark.parametrize("seed", range(10))
def test_reduced_error_finds_the_smallest_best_pruning(seed):
    data, held = make_random_table(seed, rows=80), make_random_table(seed + 100, rows=60)
    nodes = list(grow(data, "id3", max_depth=3).walk())
    errors = {
        node: sum(
            satisfies_all(iter_path(nodes, node), x, data.schema) and label != node.label
            for x, label, _ in to_weighted_rows(held)
        )
        for node in nodes
    }
    best = min(
        (sum(map(errors.get, leaves)), len(tests + leaves))
        for tests, leaves in iter_prunings(nodes, nodes[0])
    )
    tree = grow(data, "id3", max_depth=3, prune="reduced-error", validation=held)
    assert (60 - evaluate(tree, held).correct, tree.size) == best


def test_a_third_of_each_class_is_held_out():
    data = Dataset.from_rows([(i,) for i in range(90)], ["a"] * 60 + ["b"] * 30)
    assert grow(data, prune="reduced-error").root.counts == (40, 20)
    assert grow(data, prune="reduced-error", validation=0.1).root.counts == (54, 27)


@pytest.mark.parametrize("seed", range(10))
def test_mdl_finds_the_shortest_message(seed):
    data = make_random_table(seed, rows=150)
    nodes = list(grow(data, "id3", max_depth=3).walk())
    cuts = {name: len({x[a] for x in data.instances}) - 1 for a, name in ((1, "x"), (3, "y"))}

    def count_label_bits(counts):
        """Bits to send them one at a time, each by the frequencies so far."""
        seen = [n for count in counts for n in range(int(count))]
        return -sum(math.log2((n + 0.5) / (i + 1.5)) for i, n in enumerate(seen))

    def count_message_bits(tests, leaves):
        naming = sum(1 + math.log2(4 * cuts.get(test.attribute, 1)) for test in tests)
        return naming + sum(1 + count_label_bits(leaf.counts) for leaf in leaves)

    pruned = list(grow(data, "id3", max_depth=3, prune="mdl").walk())
    actual = count_message_bits(
        [n for n in pruned if not n.is_leaf], [n for n in pruned if n.is_leaf]
    )
    assert actual == pytest.approx(
        min(count_message_bits(*pruning) for pruning in iter_prunings(nodes, nodes[0]))
    )


def test_error_estimates_match_quinlans_book():
    limits = [estimate_errors(n, 0, Confidence.from_factor(0.25)) / n for n in (6, 9, 1)]
    assert limits == pytest.approx([0.206, 0.143, 0.750], abs=5e-4)


def test_confidence_and_raising_change_the_pruning():
    data = make_random_table(6, rows=200)
    sizes = [grow(data, "id3", prune="error", confidence=c).size for c in (0.01, 0.25, 0.5)]
    assert sizes[0] < sizes[1] < sizes[2]

    def collect_paths(**options):
        nodes = list(grow(data, "id3", **options).walk())
        return {tuple(iter_path(nodes, node)) for node in nodes}

    assert collect_paths(prune="error", raising=False) < collect_paths()
    assert not collect_paths(prune="error") < collect_paths()


@pytest.mark.parametrize("missing", ["fractional", "common", "class"])
def test_raising_loses_no_case(missing):
    data = make_random_table(3, rows=400, missing=0.15)
    tree = grow(data, "id3", prune="error", unknown=missing)
    assert np.sum([rule.counts for rule in tree.rules()], 0) == pytest.approx(tree.root.counts)


@pytest.mark.parametrize("prune", ["error", "reduced-error", "mdl", "rules"])
def test_pruning_improves_test_accuracy(prune):
    data, test = make_random_table(0, rows=600), make_random_table(1, rows=2000)
    overfit, pruned = grow(data, "id3"), grow(data, "id3", prune=prune)
    assert len(pruned.rules()) < len(overfit.rules()) / 2
    assert evaluate(pruned, test).accuracy > evaluate(overfit, test).accuracy + 0.04


def test_rule_pruning_recovers_a_disjunction():
    rows = list(product("01", repeat=4)) * 10
    data = Dataset.from_rows(rows, [x[:2] == ("1", "1") or x[2:] == ("1", "1") for x in rows])
    positive = {
        frozenset(map(str, rule.conditions))
        for rule in grow(data, "id3", prune="rules").rules()
        if rule.label and rule.conditions
    }
    assert positive == {frozenset({"1 = 1", "2 = 1"}), frozenset({"3 = 1", "4 = 1"})}


@pytest.mark.parametrize("validation", [None, 0.3])
@pytest.mark.parametrize("seed", range(5))
def test_the_first_rule_that_holds_decides(seed, validation):
    data, test = make_random_table(seed, 150, missing=0.1), make_random_table(99, 150, missing=0.1)
    tree = grow(data, prune="rules", validation=validation)
    rules = tree.rules()
    first = [
        next(r for r in rules if satisfies_all(r.conditions, x, data.schema))
        for x in test.instances
    ]
    assert tree.predict(test) == [rule.label for rule in first]
    assert sum(rule.support for rule in rules) == tree.root.weight


def test_rule_list_cost_counts_the_attributes_read():
    data, costs = make_random_table(0, 150), {"u": 1, "x": 10, "v": 100, "y": 1000}
    tree = grow(data, prune="rules", costs=costs)

    def compute_row_cost(x):
        asked = set()
        for rule in tree.rules():
            for condition in rule.conditions:
                asked.add(condition.attribute)
                if not satisfies_all([condition], x, data.schema):
                    break
            else:
                return sum(map(costs.get, asked))
        raise AssertionError("The default rule always holds.")

    assert tree.expected_cost == pytest.approx(np.mean(list(map(compute_row_cost, data.instances))))


def test_custom_pruner_is_applied():
    def prune_small_nodes(nodes, context):
        return nodes.cut(nodes.weight < 50)

    tree = grow(make_random_table(0, rows=300), "id3", prune=prune_small_nodes)
    assert min(node.weight for node in tree.walk() if not node.is_leaf) >= 50
    assert tree.settings["prune"] == "prune_small_nodes"


def test_registered_pruner_is_found_by_name_and_gets_validation_rows(monkeypatch):
    def prune_below_validation_size(nodes, context):
        return nodes.cut(nodes.weight < len(context.validation))

    monkeypatch.setitem(PRUNERS, "small", prune_below_validation_size)
    tree = grow(make_random_table(0, rows=300), "id3", prune="small", validation=0.1)
    assert 30 <= min(node.weight for node in tree.walk() if not node.is_leaf) < 60
    assert tree.settings["prune"] == "small"


def test_pruner_must_return_nodes():
    with pytest.raises(BadInput, match=r"must return the nodes.*got a NoneType"):
        grow(make_random_table(0), prune=lambda nodes, context: None)


def test_accuracy_by_size_shows_overfitting():
    data, test = make_random_table(0, rows=600), make_random_table(1, rows=2000)
    tree = grow(data, "id3")
    curve = accuracy_by_size(tree, train=data, test=test)
    assert (curve[0]["nodes"], curve[-1]["nodes"]) == (1, tree.size)
    assert [point["train"] for point in curve] == sorted(point["train"] for point in curve)
    assert curve[-1]["test"] < max(point["test"] for point in curve) - 0.05


def test_leave_one_out_matches_a_loop():
    data = make_random_table(0, rows=20)
    right = sum(
        grow(data.take(np.arange(20) != i)).predict([x]) == [label]
        for i, (x, label, _) in enumerate(to_weighted_rows(data))
    )
    result = cross_validate(data, folds=20)
    assert (result.correct, result.rows) == (right, 20)
