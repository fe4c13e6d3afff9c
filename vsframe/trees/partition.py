"""Kernels that partition cases among the branches of a split.

A case is C4.5's term for a row with a weight. If the tested value is missing, the case takes the
node's fallback branch, or else every branch with that branch's fraction of its weight.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime.jit import Kernel, helper
from vsframe.trees.encoding import EncodedDataset, group_by_attribute
from vsframe.trees.nodes import EVERY_BRANCH, UNSET, Nodes
from vsframe.trees.split_statistics import ROW_MASK

MULTIWAY, THRESHOLD, EQUALITY = range(3)
"""The kinds of split: a branch for each category, `<=` and `>`, or `=` and `!=`."""


class WeightedRows(NamedTuple):
    """Arrays with one entry for each case.

    `branch` is written by `assign_branches`. `source` is the case's index in the parent batch.
    """

    rows: Array
    labels: Array
    weights: Array
    branch: Array
    source: Array

    @classmethod
    def allocate(cls, capacity: int) -> "WeightedRows":
        dtypes = (np.uint32, np.uint16, np.float64, np.int32, np.uint32)
        return cls(*(np.empty(capacity, dtype) for dtype in dtypes))

    @classmethod
    def from_table(cls, table: EncodedDataset) -> "WeightedRows":
        """Return a case for each row of `table`."""
        cases = cls.allocate(len(table.labels))
        cases.rows[:] = np.arange(len(table.labels))
        cases.labels[:], cases.weights[:] = table.labels, table.weights
        return cases

    def reallocate(self, capacity: int) -> "WeightedRows":
        """Return a copy in larger arrays, whose further entries are uninitialized."""
        larger = self.allocate(capacity)
        for source, target in zip(self, larger, strict=True):
            target[: len(source)] = source
        return larger


class SplitArrays(NamedTuple):
    """The part of `Nodes` that the kernels read.

    `cut` is the last rank in the first branch of a `THRESHOLD` split, or the category of an
    `EQUALITY` split.
    """

    attribute: Array
    kind: Array
    cut: Array
    fallback: Array
    first_child: Array
    child_count: Array

    @classmethod
    def from_nodes(cls, nodes: Nodes, table: EncodedDataset) -> "SplitArrays":
        kind, cut = np.where(nodes.category == UNSET, MULTIWAY, EQUALITY), nodes.category.copy()
        for a, indices in group_by_attribute(nodes.attribute):
            if a in table.numbers:
                kind[indices] = THRESHOLD
                cut[indices] = table.count_numbers_up_to(a, nodes.threshold[indices]) - 1
        return cls.from_cuts(nodes, kind, cut)

    @classmethod
    def from_cuts(cls, nodes: Nodes, kind: Array, cut: Array) -> "SplitArrays":
        """The other arrays are shared with `nodes`, so a change to one shows in both."""
        return cls(nodes.attribute, kind, cut, nodes.fallback, nodes.first_child, nodes.child_count)


class ChildStatistics(NamedTuple):
    """For each child: its number of cases, its fraction of the known weight, its class counts."""

    sizes: Array
    fractions: Array
    counts: Array

    @classmethod
    def allocate(cls, child_count: int, class_count: int) -> "ChildStatistics":
        counts = np.zeros((child_count, class_count))
        return cls(np.zeros(child_count, np.intp), np.zeros(child_count), counts)


@helper
def select_branch(kind: int, cell: Any, cut: Any) -> int:
    """Return the branch that a known `cell` takes at a split of this `kind`."""
    if kind == THRESHOLD:
        return int(cell > cut)
    return int(cell) if kind == MULTIWAY else int(cell != cut)


@helper
def assign_branches(
    cells: Array,
    splits: SplitArrays,
    node: int,
    cases: WeightedRows,
    start: int,
    end: int,
    children: ChildStatistics,
) -> int:
    """Set `cases.branch[start:end]`, fill in `children`, and return their total number of cases."""
    rows, labels, weights, branch, _ = cases
    sizes, fractions, counts = children
    a, kind, cut = splits.attribute[node], splits.kind[node], splits.cut[node]
    first_child, child_count = splits.first_child[node], splits.child_count[node]
    for child in range(first_child, first_child + child_count):
        sizes[child] = 0
        for c in range(counts.shape[1]):
            counts[child, c] = 0
    case_indices = range(np.uint64(start), np.uint64(end))  # unsigned indices compile to less
    for case in case_indices:
        cell = cells[a, rows[case]]
        b = int(splits.fallback[node, labels[case]]) if cell < 0 else select_branch(kind, cell, cut)
        branch[case] = b
        if b != EVERY_BRANCH:
            index = np.uint64(first_child + b)
            sizes[index] += 1
            counts[index, labels[case]] += weights[case]

    total_size, known_weight = 0, 0.0
    for child in range(first_child, first_child + child_count):
        total_size += sizes[child]
        fractions[child] = 0
        for c in range(counts.shape[1]):
            fractions[child] += counts[child, c]
        known_weight += fractions[child]
    if total_size == end - start:
        return total_size
    for child in range(first_child, first_child + child_count):
        fractions[child] = fractions[child] / known_weight if known_weight else 1 / child_count
    for case in case_indices:
        if branch[case] == EVERY_BRANCH:
            for child in range(first_child, first_child + child_count):
                if fractions[child]:
                    total_size += 1
                    sizes[child] += 1
                    counts[child, labels[case]] += weights[case] * fractions[child]
    return total_size


@helper
def partition_rows(
    splits: SplitArrays,
    node: int,
    cases: WeightedRows,
    start: int,
    end: int,
    fractions: Array,
    cursor: Array,
    out: WeightedRows,
) -> None:
    """Write each child's cases to `out` from `cursor[child]` on. A negative cursor skips it."""
    first_child = splits.first_child[node]
    for case in range(np.uint64(start), np.uint64(end)):
        is_distributed = cases.branch[case] == EVERY_BRANCH
        child = first_child if is_distributed else first_child + cases.branch[case]
        last_child = child + splits.child_count[node] - 1 if is_distributed else child
        while child <= last_child:
            offset, fraction = cursor[child], fractions[child] if is_distributed else 1.0
            if offset >= 0 and fraction:
                i = np.uint64(offset)
                out.rows[i], out.labels[i] = cases.rows[case], cases.labels[case]
                out.weights[i], out.source[i] = cases.weights[case] * fraction, case
                cursor[child] = offset + 1
            child += 1


@partial(Kernel, allocates=False)
def assign_batch_branches(
    cells: Array, splits: SplitArrays, cases: WeightedRows, starts: Array, children: ChildStatistics
) -> None:
    for node in range(len(starts) - 1):
        if splits.child_count[node]:
            assign_branches(cells, splits, node, cases, starts[node], starts[node + 1], children)


@partial(Kernel, allocates=False)
def partition_batch_rows(
    splits: SplitArrays,
    cases: WeightedRows,
    starts: Array,
    fractions: Array,
    cursor: Array,
    out: WeightedRows,
) -> None:
    for node in range(len(starts) - 1):
        if splits.child_count[node]:
            start, end = starts[node], starts[node + 1]
            partition_rows(splits, node, cases, start, end, fractions, cursor, out)


@partial(Kernel, allocates=False)
def link_destinations(source: Array, starts: Array, moves: Array, next_moves: Array) -> None:
    """Build a linked list of each case's destinations, each as `node << 32 | new_case`.

    `moves` holds the list heads, and must be all -1. `next_moves` is indexed by the new case.
    """
    for node in range(len(starts) - 1):
        for new_case in range(starts[node], starts[node + 1]):
            next_moves[new_case] = moves[source[new_case]]
            moves[source[new_case]] = node << 32 | new_case


@partial(Kernel, allocates=False)
def partition_sorted_list(
    sort_keys: Array, moves: Array, next_moves: Array, has_copies: bool, cursor: Array, out: Array
) -> None:
    """Stably partition `sort_keys` by `moves`, so that each child's segment stays sorted."""
    for i in range(len(sort_keys)):
        key = sort_keys[i]
        move = moves[key & ROW_MASK]
        while move >= 0:
            node = np.uint64(move >> 32)
            out[np.uint64(cursor[node])] = key & ~ROW_MASK | move & ROW_MASK
            cursor[node] += 1
            move = next_moves[move & ROW_MASK] if has_copies else -1


KERNELS = (assign_batch_branches, partition_batch_rows, link_destinations, partition_sorted_list)
