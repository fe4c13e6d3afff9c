"""One branch-and-bound tree for many target rows, each of which some hypothesis is to fit.

Most of the effort on a large table goes into excluding hypotheses that are far from the best, which
is the same for every target. So the tree is shared, and a node is dropped as soon as none of its
hypotheses could improve a target.
"""

import math
from collections.abc import Iterator

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.best_fit.level_kernel import BOUND, ENUMERATE, LOW
from vsframe.solvers.best_fit.level_stack import STEP_EFFORT, LevelStack
from vsframe.solvers.best_fit.search import Targets

_NODE_EFFORT = 1 << 14  # of the Python code for one node


def iter_fits(
    stack: LevelStack, offset: float, heights: Array, labels: Array, targets: Targets
) -> Iterator[tuple[Array, float]]:
    """Yield levels and their objectives, as `Minimizer.iter_target_fits` describes.

    `heights` and `labels` are those of the targets. `offset` is added to the costs of `stack`.
    """
    cutoffs, tolerance = targets.cutoffs, stack.parameters[2]

    def find_improvable(node: int) -> Array:
        """Return the targets that some hypothesis of `node` might fit below their cutoffs."""
        low, high = stack.worker.levels[node]
        indices = np.flatnonzero(cutoffs - tolerance > offset + stack.worker.costs[node, BOUND])
        target_heights = heights[indices]
        can_fit = np.where(
            labels[indices],
            (target_heights <= high).all(axis=1),
            (target_heights > low).any(axis=1),
        )
        return indices.compress(can_fit)

    stack.reset(0, stack.problem.tops, math.inf)
    effort = 0
    try:
        while stack.size and targets.node_count > 0:
            steps, effort = divmod(effort + _NODE_EFFORT + heights.size // 4, STEP_EFFORT)
            if steps:
                checkpoint(steps=steps)
            if not len(indices := find_improvable(node := stack.size - 1)):
                stack.worker.stack_size[0] = node
                continue
            if labels[indices].all():  # one of these has to be covered
                low = stack.worker.levels[node, LOW]
                np.maximum(low, heights[indices].min(axis=0), out=low)
            stack.worker.cutoff[0] = cutoffs[indices].max() - offset
            stack.worker.best_cost[0] = math.inf
            effort += stack.advance(1, ENUMERATE)
            targets.node_count -= 1
            levels, objective = stack.worker.best_levels, offset + stack.worker.best_cost.item()
            if len(indices := indices[objective < cutoffs[indices] - tolerance]):
                is_fit = (heights[indices] <= levels).all(axis=1) == labels[indices]
                cutoffs[indices[is_fit]] = -math.inf if targets.needs_any else objective
                if is_fit.any():
                    yield levels, objective
    finally:
        lower = cutoffs.copy()
        for node in range(stack.size):
            indices = find_improvable(node)
            lower[indices] = lower[indices].clip(max=offset + stack.worker.costs[node, BOUND])
        targets.lower_bounds = lower
