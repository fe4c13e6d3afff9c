"""The search for the best split at each node of a batch."""

import sys
from functools import partial

import numpy as np
from attrs import frozen

from vsframe.data.column import Array
from vsframe.errors import BadInput
from vsframe.trees import imputation, split_statistics
from vsframe.trees.batch import MapFunction, NodeBatch, pack_sort_keys
from vsframe.trees.criteria import Candidates, get_impurity, select_best_attributes
from vsframe.trees.encoding import EncodedDataset, group_by_attribute, to_comparable_arrays
from vsframe.trees.nodes import LEAF, WEIGHT_TOLERANCE, Nodes
from vsframe.trees.options import Options
from vsframe.trees.partition import MULTIWAY, THRESHOLD, SplitArrays
from vsframe.trees.split_statistics import GAIN, HIGH, LOW, SPLIT, ScanSettings


@frozen(eq=False)
class BestSplits:
    """Each attribute's best split at each node of a batch, and the `chosen` attribute.

    `statistics[a]` is the output of the scan of attribute `a`, with ranks in `numbers[a]`.
    """

    statistics: Array
    numbers: list[Array | None]
    scores: Array
    chosen: Array

    def get_ranks(self, attribute: Array) -> Array:
        """Return the ranks around the threshold of each node's `attribute`, or 0 for none."""
        ranks = self.statistics[attribute, LOW : HIGH + 1, np.arange(len(attribute))]
        return np.where(np.isnan(ranks), 0, ranks).astype(np.int32)


class Splitter:
    """Finds the splits for the nodes of one tree."""

    def __init__(self, table: EncodedDataset, options: Options, costs: Array) -> None:
        self.table, self.options, self.costs = table, options, costs
        self.impurity = get_impurity(options.criterion_function)
        self.settings = ScanSettings(
            float(options.min_cases),
            options.is_c45,
            self.impurity.code,
            split_statistics.tabulate_xlogx(len(table.labels)),
            table.multiplicities,
        )
        self.child_counts = np.where(table.arity == 0, 2, table.arity)
        self.imputes = options.unknown != "fractional"
        self.by_class = options.unknown == "class"
        self.has_missing = table.cells.min(axis=1) < 0
        many_valued = table.arity >= 0.3 * table.multiplicities.sum() - WEIGHT_TOLERANCE
        self.many_valued = many_valued & ~many_valued.all()

    def find_best_splits(self, batch: NodeBatch, map_function: MapFunction) -> BestSplits:
        attributes = range(len(self.table.arity))
        statistics = np.full((len(attributes), 4, len(batch)), np.nan)
        numbers = list(
            map_function(lambda a: self._scan_attribute(batch, a, statistics[a]), attributes)
        )
        candidates = Candidates(
            statistics[:, GAIN],
            statistics[:, SPLIT],
            self.costs[:, None],
            self.many_valued[:, None],
            self.options.cost_weight,
            batch.counts,
            partial(self.count_branches, batch, statistics, len(batch)),
        )
        scores = self._score_candidates(candidates)
        chosen = select_best_attributes(scores, self.options.criterion_function)
        return BestSplits(statistics, numbers, scores, chosen)

    def create_nodes(self, batch: NodeBatch, best_splits: BestSplits) -> tuple[Nodes, SplitArrays]:
        """Return the nodes of `batch` with their chosen splits. `first_child` is not yet set.

        Without imputation, ranks are enough to partition the cases. The thresholds are then left
        to `set_thresholds`, which is much faster on the whole tree than on each batch.
        """
        nodes, chosen = Nodes.create_leaves(batch.counts), best_splits.chosen
        nodes.attribute[:] = chosen
        nodes.child_count[:] = np.where(chosen == LEAF, 0, self.child_counts[chosen])
        ranks = best_splits.get_ranks(chosen)
        if not self.imputes:
            kind = np.where(self.table.arity[chosen] == 0, THRESHOLD, MULTIWAY)
            return nodes, SplitArrays.from_cuts(nodes, kind, ranks[:, 0].copy())
        for a, indices in group_by_attribute(chosen):
            if (numbers := best_splits.numbers[a]) is not None:
                nodes.threshold[indices] = self.compute_thresholds(a, numbers[ranks[indices]])
            thresholds = nodes.threshold[indices]
            nodes.fallback[indices] = self._compute_fallbacks(batch, a, indices, thresholds)
        return nodes, SplitArrays.from_nodes(nodes, self.table)

    def set_thresholds(self, nodes: Nodes, ranks: Array) -> None:
        """Set the thresholds that `create_nodes` left out, from each node's pair of `ranks`."""
        for a, indices in group_by_attribute(nodes.attribute):
            if not self.imputes and (numbers := self.table.numbers.get(a)) is not None:
                nodes.threshold[indices] = self.compute_thresholds(a, numbers[ranks[indices]])

    def count_branches(self, batch: NodeBatch, statistics: Array, node_count: int, a: int) -> Array:
        """Return `Candidates.branch_counts[a]` for the first `node_count` nodes of `batch`."""
        if self._needs_imputation(a):
            cells, _ = imputation.impute_cells(self.table, batch, a, self.by_class)
        else:
            cells = self.table.cells[a, batch.cases.rows]
        known = np.flatnonzero(cells[: batch.starts[node_count]] >= 0)
        node, branch = batch.get_node_indices()[known], cells[known]
        if a in self.table.numbers:
            branch = (branch > statistics[a, LOW, node]).astype(np.intp)
        counts = np.zeros((node_count, self.child_counts[a], len(self.table.classes)))
        np.add.at(counts, (node, branch, batch.cases.labels[known]), batch.cases.weights[known])
        return counts

    def compute_thresholds(self, a: int, neighbours: Array) -> Array:
        """Return a threshold between each pair of `neighbours`, which are values of attribute `a`.

        It is a Python number, at least the lower value and always below the higher.
        """
        sides = neighbours.T
        low, high = sides.astype(float).clip(-sys.float_info.max, sys.float_info.max)
        middle = low / 2 + high / 2  # halved first, so that the sum cannot overflow
        if self.options.is_c45:
            # A training value at the midpoint counts, however the midpoint was rounded.
            with np.errstate(over="ignore"):
                limits = middle + np.maximum(np.abs(low), np.abs(middle)) * 2**-50
            ranks = np.maximum(self.table.count_numbers_up_to(a, limits) - 1, 0)
            middle = self.table.numbers[a][ranks]
        else:
            middle = np.array([float(f"{m:.15g}") for m in middle.tolist()])  # 0.15, not 0.150…02
        (exact_low, exact_high), exact_middle = to_comparable_arrays(sides, middle)
        is_between = (exact_low <= exact_middle) & (exact_middle < exact_high)
        thresholds: Array = np.where(is_between, middle.astype(object), sides[0].astype(object))
        return thresholds

    def _needs_imputation(self, a: int) -> bool:
        return bool(self.imputes and self.has_missing[a])

    def _score_candidates(self, candidates: Candidates) -> Array:
        result = self.options.criterion_function(candidates)
        try:
            numbers = np.asarray(result).astype(float, casting="same_kind", copy=False)
            scores = np.broadcast_to(numbers, candidates.gain.shape)
        except (TypeError, ValueError):
            raise BadInput(
                f"The criterion {self.options.names()['criterion']} must return numbers in an"
                f" array of shape {candidates.gain.shape}, with a row for each attribute and a"
                f" column for each node; got a {type(result).__name__} that is not one."
            ) from None
        return np.where(np.isnan(candidates.gain), np.nan, scores)

    def _scan_attribute(self, batch: NodeBatch, a: int, out: Array) -> Array | None:
        """Write the statistics of attribute `a` to `out`. Return the numbers that it ranks."""
        rows, labels, weights, *_ = batch.cases
        column, cell_indices = self.table.cells[a], rows
        numbers, keys = self.table.numbers.get(a), batch.sort_keys.get(a)
        if self._needs_imputation(a):
            column, numbers = imputation.impute_cells(self.table, batch, a, self.by_class)
            cell_indices = np.arange(batch.case_count, dtype=rows.dtype)
            if numbers is not None:
                order = np.argsort(batch.get_node_indices() << 32 | column + 1)
                keys = pack_sort_keys(column)[order]
        cases, class_count = (labels, weights, batch.starts), len(self.table.classes)
        if keys is None:
            arity = int(self.table.arity[a])
            histogram = np.zeros((arity + 2, class_count))
            split_statistics.scan_categories(
                column, arity, cell_indices, *cases, self.settings, histogram, out
            )
        else:
            sides = np.empty((4, class_count))
            split_statistics.scan_thresholds(
                keys, rows, *cases, batch.counts, self.settings, sides, out
            )
        return numbers

    def _compute_fallbacks(
        self, batch: NodeBatch, a: int, indices: Array, thresholds: Array
    ) -> Array:
        """Return the branch that the imputed value takes, at the nodes `indices`, by class."""
        is_tested = np.zeros(len(batch), bool)
        is_tested[indices] = True
        cases = np.flatnonzero(np.repeat(is_tested, np.diff(batch.starts)))
        imputed = imputation.compute_imputed_values(self.table, batch, a, cases, self.by_class)
        if a not in self.table.numbers:
            return imputed[indices]
        branches: Array = imputed[indices] > thresholds[:, None]
        return branches
