"""Post-pruning. A pruner is a function from `Nodes` and a `PruningContext` to `Nodes`."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from attrs import frozen

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.schema import Schema
from vsframe.trees.encoding import EncodedDataset, encode_column
from vsframe.trees.error_based_pruning import prune_with_error_estimates
from vsframe.trees.inputs import SelectedColumns
from vsframe.trees.nodes import WEIGHT_TOLERANCE, Nodes, compute_leaf_errors, sum_rows
from vsframe.trees.prediction import Predictor

if TYPE_CHECKING:
    from vsframe.trees.options import Options


@frozen(eq=False)
class PruningContext:
    """The tree's `schema`, the training rows as `table`, any `validation` rows, the `options`."""

    schema: Schema
    table: EncodedDataset
    validation: Dataset | None
    options: "Options"


Pruner = Callable[[Nodes, PruningContext], Nodes]


def collapse_subtrees(nodes: Nodes) -> Nodes:
    """Replace by a leaf each subtree that makes as many training errors as a leaf would."""
    leaf_errors = compute_leaf_errors(nodes.counts)
    subtree_errors = leaf_errors.copy()
    for parents in nodes.iter_parents_bottom_up():
        subtree_errors[parents] = nodes.sum_children(subtree_errors, parents)
    return nodes.cut(subtree_errors >= leaf_errors - 0.001)


def prune_to_minimum_cost(nodes: Nodes, leaf_cost: Array, split_cost: Array) -> Nodes:
    """Return the smallest pruning of minimum cost, given each node's own cost in either role."""
    cost = leaf_cost.copy()
    for parents in nodes.iter_parents_bottom_up():
        subtree_cost = split_cost[parents] + nodes.sum_children(cost, parents)
        cost[parents] = np.minimum(subtree_cost, leaf_cost[parents])
    return nodes.cut(leaf_cost <= cost + WEIGHT_TOLERANCE)


def keep_all_nodes(nodes: Nodes, context: PruningContext) -> Nodes:
    return nodes


def prune_by_estimated_error(nodes: Nodes, context: PruningContext) -> Nodes:
    """Prune as C4.5 does, which needs no validation rows."""
    options = context.options
    return prune_with_error_estimates(nodes, context.table, options.confidence, options.raising)


def prune_by_reduced_error(nodes: Nodes, context: PruningContext) -> Nodes:
    """Return the smallest pruning with the fewest validation errors (Quinlan, 1987)."""
    data, classes = context.validation, context.table.classes
    assert data is not None
    labels = encode_column(data.labels, classes, len(classes))  # a new class is always an error
    row_weights = data.get_weights()
    ending = np.zeros((len(nodes), len(classes) + 1))  # the class counts that stop at each node
    predictor = Predictor.from_nodes(nodes, context.schema)
    columns = SelectedColumns.from_instances(data.instances, predictor.nodes_by_attribute)
    for chunk, rows, end_nodes, fractions in predictor.iter_assignments(columns):
        np.add.at(ending, (end_nodes, labels[chunk][rows]), fractions * row_weights[chunk][rows])
    reaching = ending.copy()
    for parents in nodes.iter_parents_bottom_up():
        reaching[parents] += nodes.sum_children(reaching, parents)
    predicted = np.arange(len(nodes)), predictor.labels
    leaf_cost, split_cost = (sum_rows(counts) - counts[predicted] for counts in (reaching, ending))
    return prune_to_minimum_cost(nodes, leaf_cost, split_cost)


def prune_by_description_length(nodes: Nodes, context: PruningContext) -> Nodes:
    """Return the pruning that encodes the tree and the training labels in the fewest bits.

    A node takes one bit for its kind. A split names its attribute, and one of that attribute's
    thresholds. A leaf encodes its labels with the adaptive Krichevsky-Trofimov code.
    """
    table, class_count = context.table, nodes.counts.shape[1]
    threshold_counts = np.ones(len(table.arity))
    for a, numbers in table.numbers.items():
        threshold_counts[a] = max(1, len(numbers) - 1)
    label_bits = _compute_log_rising_factorial(class_count / 2, nodes.weight)
    label_bits -= sum_rows(_compute_log_rising_factorial(0.5, nodes.counts))
    split_bits = np.log2(len(threshold_counts) * threshold_counts[nodes.attribute])
    return prune_to_minimum_cost(nodes, 1 + label_bits, 1 + split_bits)


def _compute_log_rising_factorial(start: float, n: Array) -> Array:
    """Return log₂ of start × (start + 1) × ... with `n` factors. `n` may be fractional."""
    distinct, inverse = np.unique(n, return_inverse=True)
    bits = [(math.lgamma(start + k) - math.lgamma(start)) / math.log(2) for k in distinct.tolist()]
    return np.array(bits).take(inverse)


PRUNERS: dict[str, Pruner] = {
    "none": keep_all_nodes,
    "error": prune_by_estimated_error,
    "reduced-error": prune_by_reduced_error,
    "mdl": prune_by_description_length,
    "rules": keep_all_nodes,  # `grow` then prunes the tree's rules
}
"""The pruners by name. Add a function to use its name as `prune`."""

PRUNERS_WITHOUT_VALIDATION = ("none", "error", "mdl")
