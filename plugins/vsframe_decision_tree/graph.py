"""All trees within a cost, as an AND/OR graph in which paths with one domain share a node.

Nodes are created from the root down, only where the relaxation's lower bounds leave room in their
budget. Their trees are then counted from the leaves up, by state. A state is the cost on the rows
that reach this node alone, shifted left past one bit for each incomplete row. A row that may also
reach other nodes, because it lacks an attribute on the path, has its bit set if this subtree has a
leaf for it with the right label. It is charged at the test where its branches diverge, which makes
the result exact. With complete rows a state is just a cost.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from vsframe import TooLarge, checkpoint
from vsframe_decision_tree.encoding import MISSING, pack_bits, unpack_bits
from vsframe_decision_tree.hypothesis import Array
from vsframe_decision_tree.problem import POSITIVE, Costs, Region
from vsframe_decision_tree.relaxation import Relaxation
from vsframe_decision_tree.subtree_counts import Options, SubtreeCounter
from vsframe_decision_tree.subtree_kernel import COUNT_ALL, KEEP_BEST

_MAX_GRAPH_BYTES = 2**30
_PAIRS_PER_CHECKPOINT = 5000


class Node:
    """The subtrees for one domain and depth, with a cost of at most `budget`.

    `label_weights` are those of the negative and positive rows that reach only this node. Of the
    incomplete rows, `reaching` may reach it, and `lacking` lack an attribute on its path.
    """

    __slots__ = (
        "budget", "counts", "domain", "label_weights", "lacking", "literal", "parent", "reaching",
        "splits",
    )  # fmt: skip

    def __init__(
        self, parent: "Node | None", literal: int, domain: int, label_weights: list[int]
    ) -> None:
        self.parent, self.literal = parent, literal
        self.domain, self.label_weights = domain, label_weights
        self.budget, self.reaching, self.lacking = -1, 0, 0
        self.splits: list[tuple[int, Node, Node]] = []
        self.counts: dict[int, int] = {}  # by state, in increasing order

    def get_path(self) -> list[int]:
        """Return the literals of one path from the root."""
        return [*self.parent.get_path(), self.literal] if self.parent else []


class Graph:
    """The trees whose cost under `costs` is at most `limit`, a ranking cost.

    `counts` has the number of trees of each cost, in increasing order. Where pair tables apply, the
    last of `levels` is `implicit_level`: its nodes have depth 2, and no children as nodes.

    Args:
        keeps_best: Keep only a node's least cost for each set of bits. Counts then mean nothing.
        excluded_attribute: The index of an attribute that no tree may test.
        depth: A depth below the problem's `max_depth`.
    """

    def __init__(
        self,
        relaxation: Relaxation,
        limit: int,
        costs: Costs,
        *,
        keeps_best: bool = False,
        excluded_attribute: int = -1,
        depth: int | None = None,
    ) -> None:
        self.problem = problem = relaxation.problem
        self.costs, self._relaxation, self._keeps_best = costs, relaxation, keeps_best
        self._divisor = problem.ranking_costs.error // costs.error
        self._is_enabled = problem.encoding.test_attributes != excluded_attribute
        self._incomplete_codes = problem.codes[:, problem.incomplete_rows]
        self._incomplete_weights = problem.weights[problem.incomplete_rows]
        self.shift = len(problem.incomplete_rows)
        self.mask = (1 << self.shift) - 1
        self._positive_bits = pack_bits(self._incomplete_weights > 0)
        self._get_literal_masks = cache(self._compute_literal_masks)
        self._get_bits_cost = lru_cache(2**16)(self._compute_bits_cost)
        self._get_counter = lru_cache(4)(self._create_counter)
        self._free_bytes = _MAX_GRAPH_BYTES
        self.root = Node(None, -1, problem.root.domain, list(problem.sum_labels(problem.root)))
        self.root.budget, self.root.reaching = limit // self._divisor, self.mask
        self.levels = [[self.root]]
        depth = problem.max_depth if depth is None else depth
        implicit_depth = 2 if relaxation.tables and depth >= 2 else 0
        for level_depth in range(depth, implicit_depth, -1):
            children: dict[int, Node] = {}
            for node in self.levels[-1]:
                self._expand_node(node, level_depth, children)
            self.levels.append(list(children.values()))
        self.implicit_level = self.levels[-1] if implicit_depth else []
        self._count_implicit_level()
        for level in reversed(self.levels):
            for index, node in enumerate(level):
                if index % 64 == 0:
                    checkpoint()
                self._count_node(node)
        self.counts = {state >> self.shift: count for state, count in self.root.counts.items()}

    def get_leaf_states(self, node: Node) -> tuple[int, int]:
        """Return the states of `node` as a negative and as a positive leaf."""
        (error, leaf), (negative, positive) = self.costs, node.label_weights
        shared = node.reaching & node.lacking
        return (
            (positive * error + leaf) << self.shift | shared & ~self._positive_bits,
            (negative * error + leaf) << self.shift | shared & self._positive_bits,
        )

    def iter_pairs(self, node: Node, left: Node, right: Node) -> Iterator[tuple[int, int, int]]:
        """Yield the states of `left` and `right` that fit the budget of `node`, with its state."""
        shift, mask = self.shift, self.mask
        diverging = node.reaching & left.lacking & ~node.lacking
        stop = (node.budget + 1) << shift
        is_long = len(left.counts) * len(right.counts) > _PAIRS_PER_CHECKPOINT
        for a in left.counts:
            if is_long:
                checkpoint()
            cost_a = a & ~mask
            for b in right.counts:
                state = cost_a + b
                if state >= stop:
                    break
                if mask:
                    state |= a & mask
                    state = (state & ~diverging) + self._get_bits_cost(diverging & ~state)
                    if state >= stop:
                        continue
                yield a, b, state

    def list_options(self, node: Node, budget: int, weights: dict[int, int]) -> Options:
        """Return the options within `budget` of a `node` of the implicit level."""
        literal, base, _ = self._describe_child(node)
        return self._get_counter(node.parent).list_options((literal, base, budget), weights)

    def _get_region(self, node: Node | None) -> Region:
        if node is None or node.parent is None:
            return self.problem.root
        return self.problem.restrict_region(self._get_region(node.parent), node.literal)

    def _expand_node(self, node: Node, depth: int, children: dict[int, Node]) -> None:
        if node.budget < 2 * self.costs.leaf or not self.problem.encoding.test_count:
            return
        checkpoint()
        problem, region = self.problem, self._get_region(node)
        limit = (node.budget + 1) * self._divisor - 1
        bounds = self._relaxation.bound_children(region, depth, limit) // self._divisor
        is_within_budget = bounds[:, 0] + bounds[:, 1] <= node.budget
        tests = np.flatnonzero(
            is_within_budget & self._is_enabled & problem.find_allowed_tests(region)
        )
        checkpoint(steps=1 + len(tests) * (1 + len(bounds) // 2000) // 100)
        self._reserve_bytes(len(tests) * (900 + len(bounds) // 4 + self.shift // 2))
        budgets = (node.budget - bounds[tests, ::-1]).tolist()
        # Where the relaxation is exact, it has already found the best subtrees of depth 2.
        has_optima = self._keeps_best and self._relaxation.tables and not problem.min_leaf_rows
        label_weights = problem.sum_branches(region)[tests, :, :2].tolist()
        for test, test_budgets, test_weights in zip(
            tests.tolist(), budgets, label_weights, strict=True
        ):
            pair = []
            for branch in (0, 1):
                domain_mask, reaching, lacking = self._get_literal_masks(2 * test + branch)
                domain = node.domain & domain_mask
                if (child := children.get(domain)) is None:
                    child = Node(node, 2 * test + branch, domain, test_weights[branch])
                    child.reaching, child.lacking = node.reaching & reaching, node.lacking | lacking
                    children[domain] = child
                    if has_optima and depth == 3:
                        child.counts = {node.budget - test_budgets[1 - branch]: 1}
                child.budget = max(child.budget, test_budgets[branch])
                pair.append(child)
            node.splits.append((test, pair[0], pair[1]))

    def _count_implicit_level(self) -> None:
        groups: dict[Node | None, list[Node]] = {}
        for node in self.implicit_level:
            if node.budget >= 2 * self.costs.leaf and not node.counts:
                groups.setdefault(node.parent, []).append(node)

        def count_group(nodes: list[Node]) -> None:
            children = np.array([self._describe_child(node) for node in nodes])
            counter = self._get_counter(nodes[0].parent)
            histograms = counter.count_subtrees(
                children, KEEP_BEST if self._keeps_best else COUNT_ALL
            )
            self._reserve_bytes(100 * sum(map(len, histograms)))
            for node, histogram in zip(nodes, histograms, strict=True):
                node.counts = histogram

        jobs = [
            nodes[start : start + 64]
            for nodes in groups.values()
            for start in range(0, len(nodes), 64)
        ]
        if tables := self._relaxation.tables:
            tables.map_jobs(count_group, jobs, self.problem.root.rows)

    def _count_node(self, node: Node) -> None:
        counts = defaultdict(int, node.counts)
        for state in self.get_leaf_states(node):
            if state >> self.shift <= node.budget:
                counts[state] += 1
        for _, left, right in node.splits:
            left_counts, right_counts, size = left.counts, right.counts, len(counts)
            for a, b, state in self.iter_pairs(node, left, right):
                counts[state] += left_counts[a] * right_counts[b]
            self._reserve_bytes((len(counts) - size) * (100 + self.shift // 8))
        if self._keeps_best:
            best_states = {state & self.mask: state for state in sorted(counts, reverse=True)}
            node.counts = dict.fromkeys(sorted(best_states.values()), 1)
        else:
            node.counts = dict(sorted(counts.items()))

    def _describe_child(self, node: Node) -> tuple[int, int, int]:
        literal = node.literal if node.parent else 2 * self.problem.encoding.test_count
        return literal, node.label_weights[POSITIVE] * self.costs.error, node.budget

    def _create_counter(self, parent: Node | None) -> SubtreeCounter:
        assert self._relaxation.tables
        region = self._get_region(parent)
        return SubtreeCounter(self._relaxation.tables, region, self.costs, self._is_enabled)

    def _compute_literal_masks(self, literal: int) -> tuple[int, int, int]:
        """Return the domain mask, and the incomplete rows that may pass and that lack the value."""
        encoding = self.problem.encoding
        if not self.shift:
            return encoding.get_literal_mask(literal), 0, 0
        codes = self._incomplete_codes[encoding.test_attributes[literal // 2]]
        lacking = pack_bits(codes == MISSING)
        passing = pack_bits(encoding.match_literal(literal, codes))
        return encoding.get_literal_mask(literal), passing | lacking, lacking

    def _compute_bits_cost(self, bits: int) -> int:
        """Return the cost of errors on the incomplete rows in `bits`, shifted as in a state."""
        weights: Array = self._incomplete_weights[unpack_bits(bits, self.shift)]
        return int(np.abs(weights).sum()) * self.costs.error << self.shift

    def _reserve_bytes(self, byte_count: int) -> None:
        self._free_bytes -= byte_count
        if self._free_bytes < 0:
            raise TooLarge(
                f"The trees of max_depth={self.problem.max_depth} over"
                f" {self.problem.encoding.test_count:,} tests need more than 1 GB here. Reduce the"
                " slack or max_depth, raise the penalty, or set the language option quantiles=10."
            )
