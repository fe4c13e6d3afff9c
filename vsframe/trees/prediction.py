"""Routing of new rows from the root to the leaves."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from attrs import frozen

from vsframe.data.attributes import Numeric
from vsframe.data.column import Array, Column
from vsframe.data.schema import Schema
from vsframe.runtime.jit import Kernel
from vsframe.runtime.timeout import checkpoint
from vsframe.trees.encoding import (
    JIT_THRESHOLD_CELLS,
    encode_column,
    fits_float,
    get_categories,
    get_numbers,
    group_by_attribute,
    to_comparable_arrays,
)
from vsframe.trees.inputs import SelectedColumns
from vsframe.trees.nodes import EVERY_BRANCH, UNSET, Nodes, select_most_probable
from vsframe.trees.partition import EQUALITY, MULTIWAY, THRESHOLD, select_branch

UNSEEN = -2
"""The cell of a category that has no branch. Its row stops at a multiway split."""

_CHUNK_ROWS = 8192  # few enough for their cells to stay in the CPU cache


class LeafAssignments(NamedTuple):
    """The `nodes` at which the rows of `chunk` stop. `rows` are relative to its start.

    There is one entry for each row, in order. A row with a missing value can reach several nodes:
    its further entries follow, and `fractions` sum to 1 over each row's entries.
    """

    chunk: slice
    rows: Array
    nodes: Array
    fractions: Array

    @property
    def is_one_per_row(self) -> bool:
        return bool(len(self.rows) == self.chunk.stop - self.chunk.start)

    def compute_weighted_mean(self, per_node: Array) -> Array:
        """Return, for each row, the mean of the matrix `per_node` over the nodes it reaches."""
        values = per_node.take(self.nodes, axis=0)
        if self.is_one_per_row:
            return values
        return np.stack([np.bincount(self.rows, self.fractions * v) for v in values.T], axis=1)


class NodeArrays(NamedTuple):
    """The nodes as the kernel reads them. `column` indexes the tested attributes."""

    column: Array
    kind: Array
    cut: Array
    first_child: Array
    child_count: Array
    fallback: Array
    weight: Array


@frozen(eq=False)
class Predictor:
    """A tree, prepared for prediction.

    Attributes:
        nodes_by_attribute: The nodes that test each attribute.
        inexact_attributes: The attributes with a threshold that float64 cannot represent.
        proportions: Each node's class proportions.
        labels: The index of the class that each node predicts.
        votes: What is averaged to classify a row that reaches several nodes. It is `proportions`,
            unless a leaf's label is not its majority class: then each node votes for its label.
    """

    schema: Schema
    thresholds: Array
    nodes_by_attribute: dict[int, Array]
    inexact_attributes: set[int]
    arrays: NodeArrays
    proportions: Array
    labels: Array
    votes: Array

    @classmethod
    def from_nodes(cls, nodes: Nodes, schema: Schema) -> "Predictor":
        groups, inexact = dict(group_by_attribute(nodes.attribute)), set()
        column, cut = np.zeros(len(nodes), np.uint32), nodes.category.astype(float)
        kind = np.where(nodes.category == UNSET, MULTIWAY, EQUALITY).astype(np.int8)
        for i, (a, indices) in enumerate(groups.items()):
            column[indices] = i
            if isinstance(schema[a], Numeric):
                kind[indices], cut[indices] = THRESHOLD, nodes.threshold[indices]
                if not fits_float(nodes.threshold[indices]):
                    inexact.add(a)
        fallback = nodes.fallback[:, -1].copy()
        arrays = NodeArrays(
            column, kind, cut, nodes.first_child, nodes.child_count, fallback, nodes.weight
        )
        votes = proportions = nodes.compute_proportions()
        majority = select_most_probable(proportions)
        labels = np.where(nodes.label == UNSET, majority, nodes.label)
        if (labels != majority).any():
            votes = np.eye(proportions.shape[1])[labels]
        return cls(schema, nodes.threshold, groups, inexact, arrays, proportions, labels, votes)

    def iter_assignments(self, new: SelectedColumns) -> Iterator[LeafAssignments]:
        """Route the rows in `new`, a chunk at a time. Each result is valid until the next."""
        arrays = self.arrays._replace(cut=self.arrays.cut.copy())
        columns = [
            self._encode_as_floats(a, new.columns[a], arrays.cut) for a in self.nodes_by_attribute
        ]
        start, chunk_size = 0, min(new.row_count, _CHUNK_ROWS)
        cells, capacity = np.empty((len(columns), chunk_size)), 8 * chunk_size + len(arrays.cut)
        rows, nodes, active = np.empty((3, capacity), np.uint32)
        fractions = np.empty(capacity)
        if new.row_count > JIT_THRESHOLD_CELLS:
            _route_rows.compile()
        while start < new.row_count:
            checkpoint(start / new.row_count)
            size = min(chunk_size, new.row_count - start)
            chunk = slice(start, start + size)
            for buffer, (values, codes) in zip(cells[:, :size], columns, strict=True):
                buffer[:] = values[chunk] if codes is None else values.take(codes[chunk])
            if count := _route_rows(cells, size, arrays, rows, nodes, fractions, active):
                yield LeafAssignments(chunk, rows[:count], nodes[:count], fractions[:count])
                start += size
            else:
                chunk_size = (size + 1) // 2

    def predict_probabilities(self, new: SelectedColumns) -> Array:
        result = np.empty((new.row_count, self.proportions.shape[1]))
        for assignments in self.iter_assignments(new):
            result[assignments.chunk] = assignments.compute_weighted_mean(self.proportions)
        return result

    def predict_class_indices(self, new: SelectedColumns) -> Array:
        result = np.empty(new.row_count, np.intp)
        for assignments in self.iter_assignments(new):
            if assignments.is_one_per_row:
                result[assignments.chunk] = self.labels.take(assignments.nodes)
            else:
                votes = assignments.compute_weighted_mean(self.votes)
                result[assignments.chunk] = select_most_probable(votes)
        return result

    def _encode_as_floats(
        self, a: int, column: Column | Array, cut: Array
    ) -> tuple[Array, Array | None]:
        """Return the values of `column` as the kernel takes them, and the rows' codes, if any."""
        attribute, indices = self.schema[a], self.nodes_by_attribute[a]
        if not isinstance(column, Column):
            values, codes = column, None
        elif isinstance(attribute, Numeric):
            values, codes = get_numbers(column, attribute), column.codes
        else:
            distinct = Column(column.values, np.arange(len(column.values)))
            categories = encode_column(distinct, get_categories(attribute), UNSEEN)
            return np.append(categories, np.nan), column.codes
        if a in self.inexact_attributes or not fits_float(values):
            # Floats would round these numbers together, so compare ranks among the thresholds.
            thresholds, exact = to_comparable_arrays(self.thresholds[indices], values)
            ascending, cut[indices] = np.unique(thresholds, return_inverse=True)
            values = np.where(exact == exact, np.searchsorted(ascending, exact), np.nan)
        return values if codes is None else np.append(values, np.nan), codes


@partial(Kernel, allocates=False)
def _route_rows(
    cells: Array,
    row_count: int,
    arrays: NodeArrays,
    rows: Array,
    nodes: Array,
    fractions: Array,
    active: Array,
) -> int:
    """Route `row_count` rows. Return the number of entries, or 0 if the buffers are too small.

    All rows descend one level before any descends the next, so that their cache misses overlap.
    `active` lists the entries that have not stopped.
    """
    column, kind, cut, first_child, child_count, fallback, weight = arrays
    for i in range(row_count):
        rows[i], nodes[i], fractions[i], active[i] = i, 0, 1.0, i
    entry_count, active_count = row_count, row_count if child_count[0] else 0
    while active_count:
        kept, first_new_entry = 0, entry_count
        for k in range(active_count):
            i = active[k]
            node = nodes[i]
            cell = cells[column[node], rows[i]]
            if math.isnan(cell):
                branch = int(fallback[node])
            else:
                branch = select_branch(kind[node], cell, cut[node])
            if branch >= 0:
                nodes[i] = first_child[node] + branch
            elif branch == EVERY_BRANCH and weight[node] > 0:
                scale, entry = fractions[i] / weight[node], int(i)
                for child in range(first_child[node], first_child[node] + child_count[node]):
                    if weight[child] > 0:
                        if nodes[i] != node:  # an earlier child has taken entry `i`
                            entry, entry_count = entry_count, entry_count + 1
                        if entry_count > len(rows):
                            return 0
                        rows[entry], nodes[entry] = rows[i], child
                        fractions[entry] = scale * weight[child]
            else:
                continue
            active[kept] = i
            kept += int(child_count[nodes[i]] > 0)
        for entry in range(first_new_entry, entry_count):
            active[kept] = entry
            kept += int(child_count[nodes[entry]] > 0)
        active_count = kept
    return entry_count
