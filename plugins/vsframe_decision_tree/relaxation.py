"""Branch and bound for a relaxed problem, in which costs add up over branches.

The relaxation ignores `min_leaf_rows`, and counts a row as right once it meets a test of an
attribute that it lacks. Its optimum is a lower bound for every node of the real problem, and equals
the real optimum for complete rows and `min_leaf_rows=0`. All costs are `Problem.ranking_costs`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vsframe import checkpoint, map_in_threads
from vsframe_decision_tree.hypothesis import Array, BinaryTree, Split
from vsframe_decision_tree.pair_tables import PairTables, can_use_tables
from vsframe_decision_tree.problem import (
    INFINITY,
    NEGATIVE,
    POSITIVE,
    BoundedCache,
    Problem,
    Region,
)
from vsframe_decision_tree.sweep import sweep_children

NO_TEST = -1
_TESTS_PER_ROUND = 16  # constant, so that the search does not depend on the number of threads
_MAX_TABULATED_RUN_LENGTH = 6
_MAX_ALWAYS_TABULATED_TESTS = 300
_MIN_PARALLEL_STEPS = 2**15


class Optimum(NamedTuple):
    """The least `cost` of a node, with its root `test` and the costs of that test's branches."""

    cost: int
    test: int = NO_TEST
    branch_costs: tuple[int, ...] = ()


Listener = Callable[[Optimum | None, int], None]
"""Receives the best split of the root so far, and a lower bound on the cost of every split."""


class Relaxation:
    """The memoized search for `problem`."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.tables = PairTables(problem) if can_use_tables(problem) else None
        test_count = problem.encoding.test_count
        # Bisection pays only where most tests are thresholds in long runs.
        run_count = test_count - int(problem.encoding.follows_threshold.sum())
        max_tabulated = max(_MAX_ALWAYS_TABULATED_TESTS, _MAX_TABULATED_RUN_LENGTH * run_count)
        self.prefers_tables = test_count <= max_tabulated
        self._optima: BoundedCache[tuple[int, int], tuple[Optimum, bool]]
        self._optima = BoundedCache(400 + test_count // 4)
        self._children: BoundedCache[tuple[int, int], tuple[Array, int]]
        self._children = BoundedCache(400 + 17 * test_count)

    def solve_node(
        self, region: Region, depth: int, limit: int, listener: Listener | None = None
    ) -> Optimum:
        """Return the optimum of `region` within `depth`, or a lower bound above `limit`."""
        error, leaf = self.problem.ranking_costs
        leaf_cost = min(self.problem.sum_labels(region)) * error + leaf
        limit = min(limit, leaf_cost - 1)
        useful_depth = max(0, min(depth, limit // leaf - 1))  # depth d takes d + 1 leaves
        deeper_bound = (useful_depth + 2) * leaf if useful_depth < depth else INFINITY
        if useful_depth == 0 or not self.problem.encoding.test_count:
            return Optimum(min(leaf_cost, deeper_bound))
        optimum, is_exact = self._optima.get((region.domain, useful_depth), (Optimum(0), False))
        if not is_exact and optimum.cost <= limit:
            optimum = self._find_best_split(region, useful_depth, limit, listener)
            self._optima[region.domain, useful_depth] = optimum, optimum.cost <= limit
        return (
            optimum
            if optimum.cost <= limit
            else Optimum(min(optimum.cost, leaf_cost, deeper_bound))
        )

    def build_tree(self, region: Region, depth: int, optimum: Optimum) -> BinaryTree:
        """Return the tree of an exact `optimum` of `region` within `depth`."""
        problem = self.problem
        if optimum.test == NO_TEST:
            negative, positive = problem.sum_labels(region)
            return positive > negative
        condition = problem.encoding.get_condition(optimum.test)
        if not optimum.branch_costs:
            if_true, if_false = problem.sum_branches(region)[optimum.test]
            label = if_true[NEGATIVE] + if_false[POSITIVE] < if_true[POSITIVE] + if_false[NEGATIVE]
            return Split(condition, bool(label), not label)
        branches = []
        for literal, cost in enumerate(optimum.branch_costs, 2 * optimum.test):
            child = problem.restrict_region(region, literal)
            branches.append(
                self.build_tree(child, depth - 1, self.solve_node(child, depth - 1, cost))
            )
        return Split(condition, *branches)

    def bound_children(self, region: Region, depth: int, limit: int) -> Array:
        """Return a lower bound for each child of `region`, indexed by test and branch.

        The children have `depth - 1`. A test's bounds are exact if they sum to at most `limit`.
        """
        if depth == 1:
            error, leaf = self.problem.ranking_costs
            return np.asarray(self.problem.sum_branches(region)[..., :2].min(axis=2) * error + leaf)
        bounds, exact_limit = self._children.get((region.domain, depth), (None, -1))
        if bounds is None or exact_limit < limit:
            if (bounds := self._tabulate_children(region, depth)) is not None:
                return bounds
            if depth == 2:
                bounds = sweep_children(self.problem, region, limit, minimizes=False)
            else:
                bounds, _ = self._bisect_tests(region, depth, limit, minimizes=False)
            self._children[region.domain, depth] = bounds, limit
        return bounds

    def _find_best_split(
        self, region: Region, depth: int, limit: int, listener: Listener | None
    ) -> Optimum:
        if depth == 1:
            sums, (error, leaf) = self.problem.sum_branches(region), self.problem.ranking_costs
            errors = (sums[:, 0, :2] + sums[:, 1, 1::-1]).min(axis=1)  # with two different labels
            return Optimum(int(errors.min()) * error + 2 * leaf, int(errors.argmin()))
        bounds, test = self._tabulate_children(region, depth), NO_TEST
        if bounds is None and depth == 2:
            bounds = sweep_children(self.problem, region, limit, minimizes=True)
        elif bounds is None:
            bounds, test = self._bisect_tests(region, depth, limit, True, listener)
        if test == NO_TEST:
            test = int((bounds[:, 0] + bounds[:, 1]).argmin())
        return _to_optimum(bounds, test)

    def _tabulate_children(self, region: Region, depth: int) -> Array | None:
        """Return the exact costs of all children, if pair tables are the faster method."""
        tables = self.tables
        if not (tables and self.prefers_tables and depth <= 3 + tables.can_solve_depth_four):
            return None
        if cached := self._children.get((region.domain, depth)):
            return cached[0]
        checkpoint()
        if depth < 4:
            costs = (tables.solve_depth_one if depth == 2 else tables.solve_depth_two)(region)
        else:
            grandchildren = tables.solve_grandchildren(region)
            costs = grandchildren.sum(axis=3).min(axis=2)
            np.minimum(costs, self.bound_children(region, 1, INFINITY), out=costs)
            encoding = self.problem.encoding
            for test in np.flatnonzero(encoding.find_undecided_tests(region.domain)).tolist():
                for branch in (0, 1):
                    domain = region.domain & encoding.get_literal_mask(2 * test + branch)
                    self._children[domain, 3] = grandchildren[test, branch], INFINITY
        self._children[region.domain, depth] = costs, INFINITY
        return costs

    def _bisect_tests(
        self,
        region: Region,
        depth: int,
        limit: int,
        minimizes: bool,
        listener: Listener | None = None,
    ) -> tuple[Array, int]:
        """Return the children's bounds and the best test, by bisecting each run of thresholds."""
        problem, encoding = self.problem, self.problem.encoding
        error, leaf = problem.ranking_costs
        sums = problem.sum_branches(region)
        true_costs = (sums[:, 0, NEGATIVE] + sums[:, 0, POSITIVE]) * error
        impurities = compute_impurities(sums)
        is_undecided = encoding.find_undecided_tests(region.domain)
        is_pending = is_undecided & ~problem.find_repeated_tests(region, is_undecided)
        starts_run, best_test = ~encoding.follows_threshold, NO_TEST
        bounds = np.full((encoding.test_count, 2), leaf)

        def solve_branches(job: tuple[int, int]) -> None:
            test, test_limit = job
            branches = (0, 1) if sums[test, 0, :2].sum() <= sums[test, 1, :2].sum() else (1, 0)
            for branch in branches:
                child = problem.restrict_region(region, 2 * test + branch)
                child_limit = test_limit - int(bounds[test, 1 - branch])
                if bounds[test, branch] <= child_limit:
                    cost = self.solve_node(child, depth - 1, child_limit).cost
                    bounds[test, branch] = max(bounds[test, branch], cost)

        is_parallel = len(region.rows) * len(problem.codes) ** 2 > _MIN_PARALLEL_STEPS
        while True:
            totals = np.where(is_undecided, bounds[:, 0] + bounds[:, 1], INFINITY)
            if listener:
                best = None if best_test == NO_TEST else _to_optimum(bounds, best_test)
                listener(best, int(totals.min()))
            pending = np.flatnonzero(is_pending & (totals <= limit))
            if not len(pending):
                bounds[~is_undecided] = INFINITY
                return bounds, best_test
            checkpoint(1 - len(pending) / len(totals) if listener else None)
            starts = np.flatnonzero(np.diff(starts_run.cumsum()[pending], prepend=-1))
            ends = np.append(starts[1:], len(pending)) - 1
            tests = pending[(starts + ends) // 2]
            # A bound beyond the limit also excludes the neighbours, up to the ends of the run.
            margins = (true_costs[pending[ends]] - true_costs[pending[starts]]) // 2
            chosen = np.lexsort((impurities[tests], totals[tests]))[:_TESTS_PER_ROUND]
            tests = tests[chosen]
            jobs = list(zip(tests.tolist(), (limit + margins[chosen]).tolist(), strict=True))
            list(map_in_threads(solve_branches, jobs) if is_parallel else map(solve_branches, jobs))
            is_pending[tests], starts_run[tests] = False, True
            totals = bounds[tests].sum(axis=1)
            if minimizes and totals.min() <= limit:
                best_test, limit = int(tests[totals.argmin()]), int(totals.min()) - 1
            for index in np.unique(
                encoding.test_attributes[tests[encoding.is_test_ordered[tests]]]
            ):
                span = slice(*encoding.test_starts[index : index + 2])
                _propagate_bounds(bounds[span, 0], true_costs[span])
                _propagate_bounds(bounds[span, 1][::-1], -true_costs[span][::-1])


def compute_impurities(sums: Array) -> Array:
    """Return, for each test, the weighted entropy of its branches less that of their union."""

    def compute_entropy(weights: Array) -> Array:
        totals = weights.sum(axis=-1, keepdims=True)
        return np.asarray(
            (weights * np.log(np.maximum(totals, 1) / np.maximum(weights, 1))).sum(-1)
        )

    weights = sums[..., :2].astype(float)
    return np.asarray(compute_entropy(weights).sum(axis=1) - compute_entropy(weights.sum(axis=1)))


def _to_optimum(bounds: Array, test: int) -> Optimum:
    branch_costs = tuple(bounds[test].tolist())
    return Optimum(sum(branch_costs), test, branch_costs)


def _propagate_bounds(bounds: Array, sizes: Array) -> None:
    """Tighten the `bounds` of nested regions, whose weights have the increasing costs `sizes`."""
    np.maximum.accumulate(bounds, out=bounds)
    np.maximum(bounds, np.maximum.accumulate((bounds - sizes)[::-1])[::-1] + sizes, out=bounds)
