"""The trees of depth 2 under the children of a node, without making graph nodes for them."""

from typing import NamedTuple

import numpy as np

from vsframe import TooLarge, checkpoint
from vsframe_decision_tree.hypothesis import Array
from vsframe_decision_tree.pair_tables import PairTables
from vsframe_decision_tree.problem import Costs, Region
from vsframe_decision_tree.subtree_kernel import (
    LIST_OPTIONS,
    OVERFLOW,
    Rules,
    Workspace,
    expand_children,
)

_MAX_ENTRY_COUNT = 2**22
_ENTRIES_PER_STEP = 2**15  # of the pair tables, in about a millisecond


class Options(NamedTuple):
    """The options of a region's trees, in order of root `literals`.

    `weights` has, for each option, the total weight of the trees that contain it.
    """

    literals: Array
    codes: Array
    costs: Array
    weights: Array


class SubtreeCounter:
    """Expands the children of `parent` to depth 2. It never uses a test outside `is_enabled`."""

    def __init__(self, tables: PairTables, parent: Region, costs: Costs, is_enabled: Array) -> None:
        problem, encoding = tables.problem, tables.problem.encoding
        self._tables, self._rows = tables, parent.rows
        layout = encoding.test_attributes, encoding.test_starts, encoding.is_ordered
        self._rules = Rules(*layout, problem.min_leaf_rows, *costs)
        self._is_undecided = encoding.find_undecided_tests(parent.domain) & is_enabled
        self._channels = [problem.weights] + [problem.row_counts] * bool(problem.min_leaf_rows)
        self._parents = [tables.compute_table(parent.rows, weights) for weights in self._channels]
        self._capacity = 16 * tables.width

    def count_subtrees(self, children: Array, mode: int) -> list[dict[int, int]]:
        """Return the number of trees of each cost, or with `KEEP_BEST` one of the least cost.

        Each row of `children` is a literal, the cost of its positive rows, and a budget. The trees
        have at least two leaves.
        """
        histograms = []
        for batch in self._tables.split_batches(children, self._rows):
            ends, output = self._run_kernel(batch, mode, np.empty((0, 2), np.int64))
            costs, counts = output[: ends[-1], :2].T.tolist()
            for start, end in zip([0, *ends], ends, strict=False):
                histograms.append(dict(zip(costs[start:end], counts[start:end], strict=True)))
        return histograms

    def list_options(self, child: tuple[int, int, int], weights: dict[int, int]) -> Options:
        """Return the options of `child`, where a tree of cost c has weight `weights.get(c, 0)`."""
        entries = np.array(list(weights.items()), np.int64).reshape(-1, 2)
        ends, output = self._run_kernel(np.array([child]), LIST_OPTIONS, entries)
        return Options(*output[: ends[-1]].T.copy())

    def _run_kernel(self, children: Array, mode: int, weights: Array) -> tuple[list[int], Array]:
        checkpoint(steps=1 + len(children) * self._tables.width**2 // _ENTRIES_PER_STEP)
        tables, literals = self._tables, children[:, 0].copy()
        stacks = [
            tables.compute_children(self._rows, channel, parent, literals)
            for channel, parent in zip(self._channels, self._parents, strict=True)
        ]
        kernel = tables.problem.prepare_kernel(expand_children, 8 * stacks[0].size)
        capacity = max(self._capacity, len(weights))
        while capacity <= _MAX_ENTRY_COUNT:
            ends, output = np.empty(len(children), np.int64), np.empty((8 * capacity, 4), np.int64)
            workspace = Workspace.allocate(tables.test_count, capacity)
            inputs = self._rules, stacks[0], stacks[-1], children, self._is_undecided, mode, weights
            if kernel(*inputs, workspace, ends, output) != OVERFLOW:
                return ends.tolist(), output
            self._capacity = capacity = 4 * capacity
            checkpoint()
        raise TooLarge(
            "One node has too many subtrees within the bound to hold in memory. Reduce the slack,"
            " round the row weights, or set the language option quantiles=10."
        )
