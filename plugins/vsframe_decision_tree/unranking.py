"""Numbering the trees of a graph, so that any one can be built without listing the others."""

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from vsframe_decision_tree.graph import Graph, Node
from vsframe_decision_tree.hypothesis import BinaryTree, Split
from vsframe_decision_tree.subtree_counts import Options


class Unranker:
    """Builds the trees of `graph` by their rank among those of one node and state."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._get_choices = lru_cache(2**10)(self._list_choices)
        self._get_options = lru_cache(2**4)(self._list_options)

    def build_member(self, cost: int, rank: int = 0) -> BinaryTree:
        """Return tree number `rank`, from 0, of the whole trees that have `cost`."""
        return self.build_tree(self._graph.root, cost << self._graph.shift, rank)

    def build_tree(self, node: Node, state: int, rank: int = 0) -> BinaryTree:
        """Return tree number `rank`, from 0, of those of `node` that have `state`."""
        for label, leaf_state in enumerate(self._graph.get_leaf_states(node)):
            if leaf_state == state:
                if rank == 0:
                    return bool(label)
                rank -= 1
        if not node.splits:
            return self._build_implicit_tree(node, state, rank)
        starts, choices = self._get_choices(node, state)
        index = bisect_right(starts, rank) - 1
        test, left, a, right, b = choices[index]
        left_rank, right_rank = divmod(rank - starts[index], right.counts[b])
        return self.join_branches(
            2 * test, self.build_tree(left, a, left_rank), self.build_tree(right, b, right_rank)
        )

    def join_branches(self, literal: int, branch: BinaryTree, other: BinaryTree) -> Split:
        """Return the split that has `branch` where `literal` holds, and `other` elsewhere."""
        condition = self._graph.problem.encoding.get_condition(literal // 2)
        return Split(condition, other, branch) if literal % 2 else Split(condition, branch, other)

    def join_options(self, options: Options, index: int, other_index: int) -> Split:
        """Return the tree made of two `options` for the opposite branches of one test."""
        branches = [self._decode_option(int(options.codes[i])) for i in (index, other_index)]
        return self.join_branches(int(options.literals[index]), *branches)

    def _decode_option(self, code: int) -> BinaryTree:
        if code < 4:
            return bool(code)
        return self.join_branches(2 * (code // 4 - 1), bool(code & 2), bool(code & 1))

    def _build_implicit_tree(self, node: Node, state: int, rank: int) -> BinaryTree:
        options, ends = self._get_options(node, state)
        index = int(np.searchsorted(ends, rank, side="right"))
        literal, cost = options.literals[index], options.costs[index]
        start, stop = np.searchsorted(options.literals, [literal + 1, literal + 2])
        others = start + np.flatnonzero(options.costs[start:stop] == state - cost)
        return self.join_options(options, index, others[rank - ends[index]])

    def _list_options(self, node: Node, state: int) -> tuple[Options, Any]:
        options = self._graph.list_options(node, state, {state: 1})
        return options, np.cumsum(options.weights * (options.literals % 2 == 0))

    def _list_choices(self, node: Node, state: int) -> tuple[list[int], list[Any]]:
        choices = [
            (test, left, a, right, b)
            for test, left, right in node.splits
            for a, b, combined in self._graph.iter_pairs(node, left, right)
            if combined == state
        ]
        counts = (left.counts[a] * right.counts[b] for _, left, a, right, b in choices)
        return list(accumulate(counts, initial=0)), choices
