"""C4.5's error-based pruning, with subtree raising (Quinlan, 1993, chapter 4).

From the leaves up, a node is kept, becomes a leaf, or is replaced by its largest branch, whichever
has the fewest estimated errors. The kernel has an explicit stack, so it can pause and resume.
"""

import math
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from attrs import evolve

from vsframe.data.column import Array
from vsframe.runtime.jit import Kernel, helper
from vsframe.runtime.timeout import checkpoint
from vsframe.trees.encoding import EncodedDataset
from vsframe.trees.nodes import WEIGHT_TOLERANCE, Nodes
from vsframe.trees.partition import (
    ChildStatistics,
    SplitArrays,
    WeightedRows,
    assign_branches,
    partition_rows,
)

ERROR_TOLERANCE = 0.1 + WEIGHT_TOLERANCE
"""The smaller tree wins unless it is worse by more than this many errors."""

PARTITION, COMPARE, SIMULATE, DECIDE = range(4)
"""The steps at a node. SIMULATE routes its cases through its largest branch, changing nothing."""


class Confidence(NamedTuple):
    """A confidence `factor`, and the standard normal quantile `z` with that upper tail."""

    factor: float
    z: float

    @classmethod
    def from_factor(cls, factor: float) -> "Confidence":
        return cls(float(factor), -NormalDist().inv_cdf(factor))


class PruningState(NamedTuple):
    """The state that the kernel keeps between calls.

    Attributes:
        estimates: The errors of each finished subtree, and last those of the current simulation.
        raised: For each node, the original node whose split it now has.
        cursor: A buffer for `partition_rows`.
        stack: Frames of a step, its node, the start and end of its cases, and the first free
            index in the buffer of cases.
    """

    estimates: Array
    raised: Array
    cursor: Array
    stack: Array


@helper
def estimate_errors(weight: float, errors: float, confidence: Confidence) -> float:
    """Return the upper confidence limit on the errors, given `errors` observed in `weight`."""
    if weight <= 0:
        return 0.0
    observed, z = max(errors, 1.0), confidence.z
    if observed + 0.5 >= weight:
        limit = max(weight, observed)
    else:
        rate = (observed + 0.5) / weight
        spread = z * math.sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
        limit = weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight)
    if errors >= 1:
        return limit
    zero_error_limit: float = weight * (1 - confidence.factor ** (1 / weight))
    return zero_error_limit + errors * (limit - zero_error_limit)


def prune_with_error_estimates(
    nodes: Nodes, table: EncodedDataset, confidence: float, raising: bool
) -> Nodes:
    """Prune `nodes`, grown from `table`, at this `confidence` factor, with or without `raising`."""
    nodes = nodes.take_nodes(np.arange(len(nodes)))  # a copy, which the kernel modifies
    splits = SplitArrays.from_nodes(nodes, table)
    if not splits.child_count[0]:
        return nodes
    actual = ChildStatistics.allocate(*nodes.counts.shape)._replace(counts=nodes.counts)
    simulated = ChildStatistics.allocate(*nodes.counts.shape)
    row_count = len(table.labels)
    state = PruningState(
        estimates=np.zeros(len(nodes) + 1),
        raised=np.arange(len(nodes)),
        cursor=np.empty(len(nodes), np.intp),
        stack=np.empty((2 * len(nodes), 5), np.intp),
    )
    state.stack[0] = PARTITION, 0, 0, row_count, row_count
    cases, stack_size, capacity = WeightedRows.from_table(table), 1, 2 * row_count
    if table.is_large:
        _run_pruning_steps.compile()
    while stack_size:
        checkpoint()
        if capacity > len(cases.rows):
            cases = cases.reallocate(2 * capacity)
        max_moves = 2_000_000 if _run_pruning_steps.compiled else 10_000
        stack_size, capacity = _run_pruning_steps(
            table.cells, splits, cases, actual, simulated, state, stack_size,
            Confidence.from_factor(confidence), bool(raising), max_moves,
        )  # fmt: skip
    raised = state.raised
    nodes = evolve(nodes, threshold=nodes.threshold[raised], category=nodes.category[raised])
    return nodes.cut(nodes.child_count == 0)


@partial(Kernel, allocates=False)
def _run_pruning_steps(
    cells: Array,
    splits: SplitArrays,
    cases: WeightedRows,
    actual: ChildStatistics,
    simulated: ChildStatistics,
    state: PruningState,
    stack_size: int,
    confidence: Confidence,
    raising: bool,
    max_moves: int,
) -> tuple[int, int]:
    """Run until `max_moves` cases have moved. Return the stack size and the capacity needed."""
    estimates, raised, cursor, stack = state
    while stack_size and max_moves > 0:
        stack_size -= 1
        step, node, start = stack[stack_size, 0], stack[stack_size, 1], stack[stack_size, 2]
        end, free = stack[stack_size, 3], stack[stack_size, 4]
        first_child = splits.first_child[node]
        children_end = first_child + splits.child_count[node]
        if step in (COMPARE, DECIDE):
            largest = _find_largest_child(first_child, children_end, actual.counts)
            if step == COMPARE and raising and splits.child_count[largest]:
                estimates[-1] = 0
                stack_size = _push_frame(stack, stack_size, DECIDE, node, start, end, free)
                stack_size = _push_frame(stack, stack_size, SIMULATE, largest, start, end, free)
                continue
            branch_errors = estimates[-1] if step == DECIDE else math.inf
            leaf_errors = _estimate_leaf_errors(actual.counts, node, confidence)
            subtree_errors = 0.0
            for child in range(first_child, children_end):
                subtree_errors += estimates[child]
            estimates[node] = subtree_errors
            if leaf_errors <= min(subtree_errors, branch_errors) + ERROR_TOLERANCE:
                splits.child_count[node], estimates[node] = 0, leaf_errors
            elif branch_errors <= subtree_errors + ERROR_TOLERANCE:
                _raise_subtree(splits, largest, node)
                raised[node] = raised[largest]
                stack_size = _push_frame(stack, stack_size, PARTITION, node, start, end, free)
            continue

        children = actual if step == PARTITION else simulated
        total_size = assign_branches(cells, splits, node, cases, start, end, children)
        if free + total_size > len(cases.rows):
            return stack_size + 1, free + total_size
        max_moves -= total_size
        if step == PARTITION:
            stack_size = _push_frame(stack, stack_size, COMPARE, node, start, end, free)
        # Unless a case took several branches, the children's cases can overwrite their parent's.
        reuses_span = total_size == end - start
        base, child_free = (start, free) if reuses_span else (free, free + total_size)
        offset, previous_stack_size = 0, stack_size
        for child in range(first_child, children_end):
            cursor[child], size = free + offset, children.sizes[child]
            if splits.child_count[child]:
                stack_size = _push_frame(
                    stack, stack_size, step, child, base + offset, base + offset + size, child_free
                )
            elif step == PARTITION:
                estimates[child] = _estimate_leaf_errors(children.counts, child, confidence)
            else:
                estimates[-1] += _estimate_leaf_errors(children.counts, child, confidence)
            offset += size
        if stack_size > previous_stack_size:
            partition_rows(splits, node, cases, start, end, children.fractions, cursor, cases)
            if reuses_span:
                _move_cases(cases, free, start, total_size)
    return stack_size, 0


@helper
def _push_frame(
    stack: Array, size: int, step: int, node: int, start: int, end: int, free: int
) -> int:
    stack[size, 0], stack[size, 1], stack[size, 2] = step, node, start
    stack[size, 3], stack[size, 4] = end, free
    return size + 1


@helper
def _estimate_leaf_errors(counts: Array, node: int, confidence: Confidence) -> float:
    weight = majority_weight = 0.0
    for c in range(counts.shape[1]):
        weight += counts[node, c]
        majority_weight = max(majority_weight, counts[node, c])
    return estimate_errors(weight, weight - majority_weight, confidence)


@helper
def _find_largest_child(first_child: int, children_end: int, counts: Array) -> int:
    """Return the child with the most weight. Ties go to the last, as in J48."""
    largest, max_weight = 0, 0.0
    for child in range(first_child, children_end):
        weight = 0.0
        for c in range(counts.shape[1]):
            weight += counts[child, c]
        if weight >= max_weight - WEIGHT_TOLERANCE:
            largest, max_weight = child, weight
    return largest


@helper
def _raise_subtree(splits: SplitArrays, child: int, node: int) -> None:
    splits.attribute[node] = splits.attribute[child]
    splits.kind[node], splits.cut[node] = splits.kind[child], splits.cut[child]
    splits.first_child[node] = splits.first_child[child]
    splits.child_count[node] = splits.child_count[child]
    for c in range(splits.fallback.shape[1]):
        splits.fallback[node, c] = splits.fallback[child, c]


@helper
def _move_cases(cases: WeightedRows, source: int, target: int, count: int) -> None:
    for offset in range(count):
        i, j = np.uint64(target + offset), np.uint64(source + offset)
        cases.rows[i], cases.labels[i] = cases.rows[j], cases.labels[j]
        cases.weights[i] = cases.weights[j]
