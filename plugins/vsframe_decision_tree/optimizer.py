"""The anytime search for the best tree.

It starts from the greedy tree and solves the relaxation at each depth in turn. If the relaxed
optimum is not attained, because of incomplete rows or `min_leaf_rows`, it builds the exact graph at
rising limits until one has a tree.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from vsframe import FitSearch, Goal, TooLarge, Unanswerable
from vsframe_decision_tree.graph import Graph
from vsframe_decision_tree.greedy import grow_tree, repair_tree
from vsframe_decision_tree.hypothesis import BinaryTree, count_leaves
from vsframe_decision_tree.problem import INFINITY, Problem
from vsframe_decision_tree.relaxation import Optimum, Relaxation
from vsframe_decision_tree.unranking import Unranker

_MAX_CELLS_TO_GROUP_FIRST = 2**15  # larger tables are grouped only if the search stops early


class _SearchComplete(Exception):
    """Unwinds the search once its goal is met."""


class Optimizer:
    """Advances `search`, whose rows and penalty are those of the problem of `relaxation`."""

    def __init__(self, relaxation: Relaxation, search: FitSearch) -> None:
        self._relaxation, self._problem, self._search = relaxation, relaxation.problem, search
        self._limit = self._problem.to_limit(search.cutoff)  # the greatest cost that still matters
        self._lower_bound = 0

    def run_search(self) -> None:
        try:
            negative, positive = self._problem.sum_labels(self._problem.root)
            self._offer_tree(positive > negative)
            self._offer_tree(self._grow_tree(optimal_depth=1))
            if self._problem.codes.size <= _MAX_CELLS_TO_GROUP_FIRST:
                self._report_bound(self._bound_by_equal_rows())
            self._deepen_search()
        except _SearchComplete:
            pass
        except Unanswerable as error:
            self._search.report_bound(self._problem.to_objective(self._bound_by_equal_rows()))
            if not isinstance(error, TooLarge):  # the best tree so far stands, unproven
                raise

    def _deepen_search(self) -> None:
        problem = self._problem
        for depth in range(1, problem.max_depth + 1):
            if depth > 2 and self._search.goal is Goal.GOOD:
                return
            if depth > 2 and (imputed := self._imputed_relaxation):
                optimum = imputed.solve_node(problem.root, depth, self._limit)
                if optimum.cost <= self._limit:
                    self._offer_tree(imputed.build_tree(problem.root, depth, optimum))
            self._solve_depth(depth)
            if 1 < depth < problem.max_depth:
                self._offer_tree(self._grow_tree(optimal_depth=depth))
        self._report_bound(INFINITY)

    def _solve_depth(self, depth: int) -> None:
        """Offer the best tree within `depth`, unless it costs more than the limit."""
        problem, relaxation = self._problem, self._relaxation
        is_last = depth == problem.max_depth
        deeper_bound = INFINITY if is_last else (depth + 2) * problem.ranking_costs.leaf
        listener = self._record_progress if is_last else None
        optimum = relaxation.solve_node(problem.root, depth, self._limit, listener)
        if optimum.cost <= self._limit:
            self._offer_tree(relaxation.build_tree(problem.root, depth, optimum))
        self._report_bound(min(optimum.cost, deeper_bound))
        if optimum.cost > self._limit:
            return
        for limit in iter_limits(problem, optimum.cost, self._limit):
            graph = Graph(relaxation, limit, problem.ranking_costs, keeps_best=True, depth=depth)
            if graph.counts:
                self._offer_tree(Unranker(graph).build_member(min(graph.counts)))
                break
            self._report_bound(min(limit + 1, deeper_bound))
        self._report_bound(deeper_bound)

    @cached_property
    def _imputed_relaxation(self) -> Relaxation | None:
        """The search on one completion of the rows, if it gives an upper bound quickly."""
        if not len(self._problem.incomplete_rows):
            return None
        relaxation = Relaxation(self._problem.impute_rows())
        return relaxation if relaxation.tables and relaxation.prefers_tables else None

    def _grow_tree(self, optimal_depth: int) -> BinaryTree:
        problem = self._problem
        return grow_tree(self._relaxation, problem.root, problem.max_depth, optimal_depth)[0]

    def _record_progress(self, best: Optimum | None, split_bound: int) -> None:
        problem = self._problem
        if best and best.cost <= self._limit:
            self._offer_tree(self._relaxation.build_tree(problem.root, problem.max_depth, best))
        # The search that calls this leaves out the trees with more than `_limit // leaf` leaves.
        self._report_bound(min(split_bound, self._limit + 1))

    def _offer_tree(self, tree: BinaryTree) -> None:
        problem = self._problem
        tree = repair_tree(problem, problem.root, tree)
        if (cost := problem.compute_ranking_cost(tree)) <= self._limit:
            self._search.offer(tree)
            self._limit = (
                cost - 1 - (0 if self._search.goal is Goal.SIMPLEST else count_leaves(tree))
            )
        self._report_bound(self._lower_bound)

    def _report_bound(self, lower_bound: int) -> None:
        self._lower_bound = max(self._lower_bound, lower_bound)
        if self._lower_bound > self._limit:
            self._search.mark_complete()
            raise _SearchComplete
        self._search.report_bound(self._problem.to_objective(self._lower_bound))
        if self._search.is_complete and self._search.goal is not Goal.SIMPLEST:
            raise _SearchComplete

    def _bound_by_equal_rows(self) -> int:
        """Return the cost of one leaf, and of the minority among rows that no test separates."""
        problem = self._problem
        errors = problem.sum_equal_rows(problem.codes[:, :0])[0].min(axis=0).sum()
        return int(errors) * problem.ranking_costs.error + problem.ranking_costs.leaf


def iter_limits(problem: Problem, lowest: int, highest: int, growth: float = 1.5) -> Iterator[int]:
    """Yield ranking costs from `lowest` to `highest`: more leaves, then slacks by `growth`."""
    error = problem.ranking_costs.error
    weights = np.abs(problem.weights[problem.weights != 0])
    step = int(np.median(weights)) * error if len(weights) else INFINITY
    last_tie = (lowest // error + 1) * error - 1
    limit = lowest
    while limit < highest:
        yield limit
        if limit < last_tie:
            limit = (
                last_tie if problem.objective_costs.leaf else min(last_tie, 2 * limit - lowest + 1)
            )
        else:
            limit += max(step, int((limit - last_tie) * (growth - 1)) // error * error)
    yield highest
