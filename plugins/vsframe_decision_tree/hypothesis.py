"""A binary decision tree as a nested value, and the labels that it gives to instances."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vsframe import Instance, Instances

Array: TypeAlias = NDArray[Any]


class Condition(NamedTuple):
    """The test `x[attribute_index] <= value` if `is_threshold`, or else `== value`."""

    attribute_index: int
    value: Any
    is_threshold: bool

    def accepts_value(self, value: Any) -> Any:
        """Return the outcome for one value of the attribute, or for an array of numbers."""
        return value <= self.value if self.is_threshold else value == self.value


class Split(NamedTuple):
    """An internal node. Each branch is another `Split`, or the label of a leaf."""

    condition: Condition
    if_true: "BinaryTree"
    if_false: "BinaryTree"


BinaryTree: TypeAlias = Split | bool


def count_leaves(tree: BinaryTree) -> int:
    """Return the number of leaves of `tree`."""
    return sum(map(count_leaves, tree[1:])) if isinstance(tree, Split) else 1


def iter_reachable_labels(tree: BinaryTree, x: Instance) -> Iterator[bool]:
    """Yield the label of each leaf of `tree` that some completion of `x` reaches.

    No test is decided by its path, so a missing value can always take both branches.
    """
    if not isinstance(tree, Split):
        yield tree
    elif (value := x[tree.condition.attribute_index]) is None:
        yield from iter_reachable_labels(tree.if_true, x)
        yield from iter_reachable_labels(tree.if_false, x)
    else:
        branch = tree.if_true if tree.condition.accepts_value(value) else tree.if_false
        yield from iter_reachable_labels(branch, x)


def get_comparable_column(instances: Instances, index: int) -> Any:
    """Return column `index` without unused objects, which need not be valid for its attribute."""
    column = instances.columns[index]
    return column.drop_unused_values() if column.values.dtype == object else column


def find_fitting_rows(tree: BinaryTree, instances: Instances, labels: Array) -> Array:
    """Return, for each of `instances`, whether some completion reaches a leaf of its label."""
    if not isinstance(tree, Split):
        return np.asarray(labels == tree)
    column = get_comparable_column(instances, tree.condition.attribute_index)
    if tree.condition.is_threshold:
        outcomes = np.asarray(tree.condition.accepts_value(column.values), bool)
    else:
        outcomes = np.array([tree.condition.accepts_value(v) for v in column.values.tolist()], bool)
    if_true, if_false = (find_fitting_rows(branch, instances, labels) for branch in tree[1:])
    if_true &= column.map_to_rows(outcomes, True)
    if_false &= column.map_to_rows(~outcomes, True)
    return np.asarray(if_true | if_false)
