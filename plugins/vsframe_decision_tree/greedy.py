"""Good trees without a proof: greedy splits at the top, and optimal subtrees at the bottom."""

import numpy as np

from vsframe_decision_tree.hypothesis import Array, BinaryTree, Split
from vsframe_decision_tree.problem import INFINITY, ROW_COUNT, Problem, Region
from vsframe_decision_tree.relaxation import Relaxation, compute_impurities


def grow_tree(
    relaxation: Relaxation, region: Region, depth: int, optimal_depth: int
) -> tuple[BinaryTree, int]:
    """Return a tree for `region` within `depth`, and its relaxed ranking cost.

    Tests are chosen by information gain, except in the last `optimal_depth` levels. A subtree that
    costs more than a leaf is pruned. With `optimal_depth` below 2 this never times out.
    """
    problem = relaxation.problem
    if depth <= optimal_depth:
        optimum = relaxation.solve_node(region, depth, INFINITY)
        return relaxation.build_tree(region, depth, optimum), optimum.cost
    (negative, positive), (error, leaf) = problem.sum_labels(region), problem.ranking_costs
    leaf_cost = min(negative, positive) * error + leaf
    if leaf_cost > 2 * leaf and (tests := _find_distinct_tests(problem, region)).size:
        test = int(tests[compute_impurities(problem.sum_branches(region)[tests]).argmin()])
        (if_true, true_cost), (if_false, false_cost) = (
            grow_tree(
                relaxation, problem.restrict_region(region, literal), depth - 1, optimal_depth
            )
            for literal in (2 * test, 2 * test + 1)
        )
        if true_cost + false_cost < leaf_cost:
            condition = problem.encoding.get_condition(test)
            return Split(condition, if_true, if_false), true_cost + false_cost
    return positive > negative, leaf_cost


def _find_distinct_tests(problem: Problem, region: Region) -> Array:
    """Return the allowed tests, without thresholds that split `region` as the one before does."""
    is_allowed = problem.find_allowed_tests(region)
    return np.flatnonzero(is_allowed & ~problem.find_repeated_tests(region, is_allowed))


def repair_tree(problem: Problem, region: Region, tree: BinaryTree) -> BinaryTree:
    """Remove the splits of `tree` that break `min_leaf_rows`, or that join two equal leaves."""
    if not isinstance(tree, Split):
        return tree
    if not problem.min_leaf_rows:
        children = [region, region]
    else:
        test = problem.encoding.test_indices[tree.condition]
        row_counts = problem.sum_branches(region)[test, :, ROW_COUNT]
        if row_counts.min() < problem.min_leaf_rows:
            return repair_tree(problem, region, tree[1:][int(row_counts.argmax())])
        children = [problem.restrict_region(region, 2 * test + branch) for branch in (0, 1)]
    if_true, if_false = map(repair_tree, [problem, problem], children, tree[1:])
    return if_true if if_true is if_false else Split(tree.condition, if_true, if_false)
