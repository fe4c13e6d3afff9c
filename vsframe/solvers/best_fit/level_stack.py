"""The stack of nodes on which the branch-and-bound kernel works."""

import numpy as np

from vsframe.data.column import Array
from vsframe.solvers.best_fit import level_kernel
from vsframe.solvers.best_fit.level_kernel import HIGH, KERNEL, LOW, OPTIMIZE, Problem, Worker

# Effort is in units of about one cell of the height matrix, or four nanoseconds when compiled.
STEP_EFFORT = 1 << 18
_MAX_INTERPRETED_EFFORT = 1 << 16
_MAX_INTERPRETED_CELLS = 1 << 13


class LevelStack:
    """A kernel worker for one objective. `weights` are signed, by point."""

    def __init__(self, problem: Problem, weights: Array, penalty: float, tolerance: float) -> None:
        self.problem, self.parameters = problem, (weights, float(penalty), tolerance)
        self.worker = level_kernel.create_worker(problem)
        self.weighted_points = np.flatnonzero(weights)

    @property
    def size(self) -> int:
        return int(self.worker.stack_size[0])

    @property
    def cutoff(self) -> float:
        return float(self.worker.cutoff[0])

    def reset(self, low: Array | int, high: Array, cutoff: float) -> None:
        worker, point_count = self.worker, len(self.weighted_points)
        worker.rows[:point_count], worker.row_counts[0], worker.costs[0] = (
            self.weighted_points,
            point_count,
            0,
        )
        worker.levels[0, LOW], worker.levels[0, HIGH] = low, high
        worker.stack_size[0], worker.cutoff[0] = 1, cutoff

    def advance(self, effort: int, mode: int = OPTIMIZE) -> int:
        self._reserve(self.size + 16)
        if effort > _MAX_INTERPRETED_EFFORT or self.problem.heights.size > _MAX_INTERPRETED_CELLS:
            KERNEL.compile()
        problem, worker = tuple(self.problem), tuple(self.worker)
        return int(KERNEL(problem, worker, *self.parameters, effort, mode))

    def steal_from(self, victim: "LevelStack") -> None:
        """Take every other node of `victim`, whose order of rows the nodes refer to."""
        size = victim.size
        self._reserve(size)
        self.worker.rows[:] = victim.worker.rows
        for own, other in zip(_get_nodes(self.worker), _get_nodes(victim.worker), strict=True):
            own[: size // 2] = other[size % 2 : size - 1 : 2]
            other[: (size + 1) // 2] = other[1 - size % 2 : size : 2].copy()
        self.worker.stack_size[0], victim.worker.stack_size[0] = size // 2, (size + 1) // 2

    def _reserve(self, size: int) -> None:
        if size > len(self.worker.row_counts):
            levels, row_counts, costs = (
                np.resize(array, (2 * size, *array.shape[1:])) for array in _get_nodes(self.worker)
            )
            self.worker = self.worker._replace(levels=levels, row_counts=row_counts, costs=costs)


def _get_nodes(worker: Worker) -> tuple[Array, Array, Array]:
    return worker.levels, worker.row_counts, worker.costs
