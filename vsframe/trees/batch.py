"""A batch of nodes that are split together, with their cases."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from attrs import frozen

from vsframe.data.column import Array
from vsframe.trees import partition
from vsframe.trees.encoding import EncodedDataset
from vsframe.trees.nodes import compute_offsets
from vsframe.trees.partition import ChildStatistics, SplitArrays, WeightedRows

MapFunction = Callable[[Callable[[int], Any], Iterable[int]], Iterable[Any]]
"""`map`, or its parallel equivalent."""


@frozen(eq=False)
class NodeBatch:
    """Nodes of one depth. The `i`th has index `ids[i]`, and its cases begin at `starts[i]`.

    `sort_keys[a]` lists each node's cases in order of the numeric attribute `a`. They are sorted
    once, at the root, and partitioning keeps their order.
    """

    ids: Array
    depth: int
    counts: Array
    starts: Array
    cases: WeightedRows
    sort_keys: dict[int, Array]

    @classmethod
    def create_root(cls, table: EncodedDataset, map_function: MapFunction) -> "NodeBatch":
        counts = np.bincount(table.labels, table.weights, len(table.classes))
        keys = map_function(lambda a: np.sort(pack_sort_keys(table.cells[a])), table.numbers)
        return cls(
            ids=np.zeros(1, np.intp),
            depth=0,
            counts=counts[None],
            starts=np.array([0, len(table.labels)]),
            cases=WeightedRows.from_table(table),
            sort_keys=dict(zip(table.numbers, keys, strict=True)),
        )

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def case_count(self) -> int:
        return int(self.starts[-1])

    def get_node_indices(self) -> Array:
        """Return, for each case, the index of its node in the batch."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def assign_branches(self, splits: SplitArrays, table: EncodedDataset) -> ChildStatistics:
        """Apply `splits` to the cases, and number the children from 0 in `splits.first_child`."""
        offsets = compute_offsets(splits.child_count)
        splits.first_child[:] = offsets[:-1]
        children = ChildStatistics.allocate(offsets[-1], len(table.classes))
        partition.assign_batch_branches(table.cells, splits, self.cases, self.starts, children)
        return children

    def create_child_batch(
        self,
        splits: SplitArrays,
        children: ChildStatistics,
        selected: Array,
        first_id: int,
        map_function: MapFunction,
    ) -> "NodeBatch":
        """Return the batch of the `selected` children, after `assign_branches`."""
        starts = compute_offsets(children.sizes[selected])
        cursor = np.full(len(children.sizes), -1)
        cursor[selected] = starts[:-1]
        cases = WeightedRows.allocate(starts[-1])
        partition.partition_batch_rows(
            splits, self.cases, self.starts, children.fractions, cursor, cases
        )
        sort_keys = self._partition_sort_keys(cases, starts, map_function) if self.sort_keys else {}
        counts = children.counts.take(selected, axis=0)
        return NodeBatch(first_id + selected, self.depth + 1, counts, starts, cases, sort_keys)

    def _partition_sort_keys(
        self, cases: WeightedRows, starts: Array, map_function: MapFunction
    ) -> dict[int, Array]:
        moves, next_moves = np.full(self.case_count, -1), np.empty(starts[-1], np.int64)
        partition.link_destinations(cases.source, starts, moves, next_moves)
        has_copies = bool(next_moves.max(initial=-1) >= 0)

        def partition_attribute(a: int) -> tuple[int, Array]:
            out = np.empty(starts[-1], np.int64)
            partition.partition_sorted_list(
                self.sort_keys[a], moves, next_moves, has_copies, starts.copy(), out
            )
            return a, out

        return dict(map_function(partition_attribute, self.sort_keys))

    def slice_nodes(self, i: int, j: int) -> "NodeBatch":
        """Return the batch of the nodes from `i` up to, but not including, `j`."""
        start, end = self.starts[i], self.starts[j]
        return NodeBatch(
            self.ids[i:j],
            self.depth,
            self.counts[i:j],
            self.starts[i : j + 1] - start,
            WeightedRows(*(array[start:end] for array in self.cases)),
            {a: keys[start:end] - start for a, keys in self.sort_keys.items()},
        )

    def split_by_size(self, max_cases: int) -> list["NodeBatch"]:
        """Return batches of about `max_cases` cases: missing values multiply them at each depth."""
        if self.case_count <= max_cases:
            return [self]
        offsets = [*range(0, self.case_count, max_cases), self.case_count]
        edges = np.unique(np.searchsorted(self.starts, offsets))
        return list(map(self.slice_nodes, edges[:-1], edges[1:]))


def pack_sort_keys(ranks: Array) -> Array:
    """Return `rank << 32 | case` for each of `ranks`, unsorted."""
    packed: Array = ranks.astype(np.int64) << 32 | np.arange(len(ranks))
    return packed
