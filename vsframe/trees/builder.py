"""Top-down induction, as in ID3 (Quinlan, 1986), a whole level of nodes at a time.

Each level reads every case once for each attribute. Nothing is sorted below the root.
"""

from collections.abc import Callable
from enum import Enum, auto

import numpy as np

from vsframe.data.column import Array
from vsframe.errors import TooLarge, format_option
from vsframe.runtime.progress import track_task
from vsframe.runtime.threads import map_in_threads
from vsframe.runtime.timeout import checkpoint
from vsframe.trees import partition, split_statistics
from vsframe.trees.batch import MapFunction, NodeBatch
from vsframe.trees.criteria import score_gain_ratio
from vsframe.trees.measures import compute_chi_square_p_value
from vsframe.trees.nodes import LEAF, WEIGHT_TOLERANCE, Nodes, compute_leaf_errors, sum_rows
from vsframe.trees.partition import ChildStatistics
from vsframe.trees.splitter import BestSplits, Splitter

MAX_CLASS_COUNTS = 20_000_000
"""The limit on nodes times classes."""

_PARALLEL_THRESHOLD_CASES = 40_000  # below this, starting threads costs more than it saves

Observer = Callable[[NodeBatch, BestSplits, Nodes], None]
"""Receives each batch, its best splits, and the resulting nodes."""


class StopReason(Enum):
    """Why the root is a leaf."""

    PURE = auto()
    TOO_FEW_CASES = auto()
    MAX_DEPTH = auto()
    CONSTANT_ATTRIBUTES = auto()
    NO_USABLE_SPLIT = auto()
    NO_GAIN = auto()
    MANY_VALUED = auto()
    INSIGNIFICANT = auto()
    COLLAPSED = auto()
    PRUNED = auto()


class TreeBuilder:
    """Grows one tree. Afterwards, `stop_reason` is set if the root is a leaf."""

    def __init__(self, splitter: Splitter, observer: Observer | None = None) -> None:
        self.splitter, self.observer = splitter, observer
        self.table, self.options = splitter.table, splitter.options
        self.stop_reason: StopReason | None = None
        self._class_counts: list[Array] = []  # of all nodes so far, in index order
        self._node_count = 0
        self._split_nodes: list[tuple[Array, Nodes, Array]] = []  # ids, nodes, threshold ranks

    def build_nodes(self) -> Nodes:
        row_count, total_weight = len(self.table.labels), self.table.weights.sum()
        with track_task("Growing the tree"):
            if self.table.is_large:
                for kernel in (*split_statistics.KERNELS, *partition.KERNELS):
                    kernel.compile()
            root = NodeBatch.create_root(self.table, _select_map_function(row_count))
            self._append_nodes(root.counts)
            conditions = self._evaluate_stop_conditions(root.counts, 0)
            self.stop_reason = next((key for key, mask in conditions.items() if mask[0]), None)
            pending = [] if self.stop_reason else [root]
            del root  # so that its arrays are freed once it is split
            while pending:
                checkpoint(1 - sum(batch.counts.sum() for batch in pending) / total_weight)
                if children := self._split_batch(pending.pop()):
                    pending += children.split_by_size(max(row_count, 100_000))
        nodes = Nodes.create_leaves(np.concatenate(self._class_counts))
        ranks = np.zeros((len(nodes), 2), np.int32)
        for ids, split_nodes, split_ranks in self._split_nodes:
            nodes.put_nodes(ids, split_nodes)
            ranks[ids] = split_ranks
        self.splitter.set_thresholds(nodes, ranks)
        return nodes

    def _evaluate_stop_conditions(self, counts: Array, depth: int) -> dict[StopReason, Array]:
        min_weight = 2 * self.options.min_cases - WEIGHT_TOLERANCE
        return {
            StopReason.PURE: compute_leaf_errors(counts) < WEIGHT_TOLERANCE,
            StopReason.TOO_FEW_CASES: sum_rows(counts) < min_weight,
            StopReason.MAX_DEPTH: np.full(len(counts), depth == self.options.max_depth),
        }

    def _split_batch(self, batch: NodeBatch) -> NodeBatch | None:
        """Split the nodes of `batch`, and return the children that may be split in turn."""
        map_function = _select_map_function(batch.case_count)
        best_splits = self.splitter.find_best_splits(batch, map_function)
        nodes, splits = self.splitter.create_nodes(batch, best_splits)
        self._check_node_limit(nodes.child_count.sum())
        children = batch.assign_branches(splits, self.table)
        if self.options.significance is not None:
            _drop_insignificant_splits(nodes, children, self.options.significance)
            children = batch.assign_branches(splits, self.table)
        if batch.depth == 0 and nodes.attribute[0] == LEAF:
            self.stop_reason = self._diagnose_unsplit_root(best_splits)
        first_id = self._append_nodes(children.counts)
        conditions = self._evaluate_stop_conditions(children.counts, batch.depth + 1)
        selected = np.flatnonzero(~np.logical_or.reduce(list(conditions.values())))
        child_batch = None
        if len(selected):
            child_batch = batch.create_child_batch(
                splits, children, selected, first_id, map_function
            )
        nodes.first_child[:] += first_id
        self._split_nodes.append((batch.ids, nodes, best_splits.get_ranks(best_splits.chosen)))
        if self.observer:
            self.observer(batch, best_splits, nodes)
        return child_batch

    def _diagnose_unsplit_root(self, best_splits: BestSplits) -> StopReason:
        if best_splits.chosen[0] != LEAF:
            return StopReason.INSIGNIFICANT
        is_usable = ~np.isnan(best_splits.statistics[:, split_statistics.GAIN, 0])
        if is_usable.any():
            is_ratio = self.options.criterion_function is score_gain_ratio
            is_excluded = is_ratio and self.splitter.many_valued[is_usable].all()
            return StopReason.MANY_VALUED if is_excluded else StopReason.NO_GAIN
        cells = self.table.cells
        varies = ((cells >= 0) & (cells < cells.max(axis=1)[:, None])).any()
        return StopReason.NO_USABLE_SPLIT if varies else StopReason.CONSTANT_ATTRIBUTES

    def _check_node_limit(self, new_node_count: int) -> None:
        max_nodes = MAX_CLASS_COUNTS // len(self.table.classes)
        if self._node_count + new_node_count > max_nodes:
            raise TooLarge(
                f"The tree would have over {max_nodes:,} nodes. Leave out columns with very many"
                f" values ({format_option('ignore')}), or set {format_option('max_depth')} or"
                f" {format_option('min_cases')}."
            )

    def _append_nodes(self, counts: Array) -> int:
        """Add a node for each row of `counts`, and return the index of the first."""
        self._class_counts.append(counts)
        self._node_count += len(counts)
        return self._node_count - len(counts)


def _select_map_function(case_count: int) -> MapFunction:
    """Attributes are independent, so compiled kernels can process them in parallel."""
    return map_in_threads if case_count > _PARALLEL_THRESHOLD_CASES else map


def _drop_insignificant_splits(nodes: Nodes, children: ChildStatistics, level: float) -> None:
    for node in np.flatnonzero(nodes.child_count):
        branches = children.counts[nodes.first_child[node] :][: nodes.child_count[node]]
        if compute_chi_square_p_value(branches) > level:
            nodes.attribute[node], nodes.child_count[node] = LEAF, 0
