"""A `Tree` from a given binary structure, such as the result of an optimal-tree search."""

from collections.abc import Hashable
from typing import Any, Literal, TypeAlias

import numpy as np
from attrs import frozen

from vsframe.data.attributes import Numeric, is_number, to_python_scalar
from vsframe.data.dataset import Dataset
from vsframe.data.schema import Schema
from vsframe.errors import BadInput, some_of
from vsframe.trees.batch import NodeBatch
from vsframe.trees.encoding import EncodedDataset, get_categories
from vsframe.trees.inputs import check_dataset, drop_zero_weight_rows
from vsframe.trees.nodes import Nodes, compute_offsets
from vsframe.trees.partition import SplitArrays
from vsframe.trees.tree import Tree


@frozen
class Leaf:
    """A leaf that predicts `label`. With `None`, it predicts its rows' majority class."""

    label: Hashable = None


@frozen
class BinarySplit:
    """A test on the attribute named `attribute`, with the subtrees `if_true` and `if_false`.

    `operator` is "=" for a category against the rest, or "<=" for a number or a date. `value` is
    that category or threshold.
    """

    attribute: str
    operator: Literal["=", "<="]
    value: Any
    if_true: "Subtree"
    if_false: "Subtree"


Subtree: TypeAlias = BinarySplit | Leaf


def build_tree(root: Subtree, data: Dataset, *, method: str = "given") -> Tree:
    """Return the tree with exactly this structure, and the class counts of `data` at its nodes.

    A row whose tested value is missing takes both branches, in proportion to their training
    weights. A category that the tree never saw takes the `!=` branch.

    Args:
        root: A `BinarySplit` or a `Leaf`.
        data: The training rows, which also give the schema and the classes.
        method: The name to record as `tree.settings["method"]`.
    """
    check_dataset(data)
    data = drop_zero_weight_rows(data)
    schema = data.schema.unlisted()
    table = EncodedDataset.from_dataset(data)
    subtrees = [root]
    for subtree in subtrees:  # grows into the breadth-first order
        if isinstance(subtree, BinarySplit):
            subtrees += [subtree.if_true, subtree.if_false]
        elif not isinstance(subtree, Leaf):
            raise BadInput(f"A subtree must be a BinarySplit or a Leaf; got {subtree!r}.")
    nodes = Nodes.create_leaves(np.zeros((len(subtrees), len(table.classes))))
    for n, subtree in enumerate(subtrees):
        if isinstance(subtree, BinarySplit):
            _set_split(nodes, n, subtree, schema)
        elif subtree.label is not None:
            if subtree.label not in table.classes:
                raise BadInput(
                    f"A leaf's label must be one of {some_of(map(repr, table.classes))};"
                    f" got {subtree.label!r}."
                )
            nodes.label[n] = table.classes.index(subtree.label)
    nodes.first_child[:] = 1 + compute_offsets(nodes.child_count)[:-1]
    _fill_class_counts(nodes, table)
    settings = {"method": method, "criterion": "none", "prune": "none", "unknown": "fractional"}
    return Tree(schema, data.origin, table.classes, settings, nodes, positive=data.positive)


def _set_split(nodes: Nodes, n: int, split: BinarySplit, schema: Schema) -> None:
    a = schema.index(split.attribute)
    attribute, value = schema[a], to_python_scalar(split.value)
    operator = "<=" if isinstance(attribute, Numeric) else "="
    if split.operator != operator:
        raise BadInput(
            f"The operator for {attribute.name} must be {operator!r}; got {split.operator!r}."
        )
    if isinstance(attribute, Numeric):
        threshold = attribute.to_value(value)
        if not is_number(threshold) or threshold != threshold:
            raise BadInput(f"The threshold for {attribute.name} must be a number; got {value!r}.")
        nodes.threshold[n] = +threshold  # a date as a plain number
    else:
        categories = get_categories(attribute)
        if value not in categories:
            raise BadInput(
                f"The value for {attribute.name} must be one of {some_of(map(repr, categories))};"
                f" got {value!r}."
            )
        nodes.category[n] = categories.index(value)
    nodes.attribute[n], nodes.child_count[n] = a, 2


def _fill_class_counts(nodes: Nodes, table: EncodedDataset) -> None:
    batch = NodeBatch.create_root(table, map)
    while True:
        nodes.counts[batch.ids] = batch.counts
        splits = SplitArrays.from_nodes(nodes.take_nodes(batch.ids), table)
        children = batch.assign_branches(splits, table)
        if not len(children.sizes):
            return
        every_child = np.arange(len(children.sizes))
        batch = batch.create_child_batch(splits, children, every_child, batch.ids[-1] + 1, map)
