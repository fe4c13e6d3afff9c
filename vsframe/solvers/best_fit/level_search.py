"""Driving the branch-and-bound kernel: slices, threads, and a local search for good incumbents.

Workers advance in rounds of a fixed effort and exchange results only between rounds. So the result
does not depend on timing, or on whether the kernel is interpreted or compiled.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.language.factor import EMPTY
from vsframe.language.protocol import Language
from vsframe.runtime.threads import get_thread_count, map_in_threads
from vsframe.runtime.timeout import checkpoint, is_counting_steps
from vsframe.solvers.best_fit import level_packing, level_targets
from vsframe.solvers.best_fit.level_greedy import find_greedy_levels
from vsframe.solvers.best_fit.level_kernel import BOUND, TIGHTEN
from vsframe.solvers.best_fit.level_problem import LevelProblem
from vsframe.solvers.best_fit.level_stack import STEP_EFFORT, LevelStack
from vsframe.solvers.best_fit.search import FitSearch, Goal, Minimizer, Targets

_FIRST_EFFORT = 1 << 15
_ROUND_EFFORT = 1 << 21
_MIN_TIE_EFFORT = 1 << 25
_GOOD_FIT_PASSES = 24  # over the rows that have a weight


class _LevelSearch:
    """Minimizes one objective. `levels` is the best vector below the initial `cutoff`, if any."""

    def __init__(
        self, create_stack: Callable[[], LevelStack], cutoff: float, levels: Array | None
    ) -> None:
        self._create_stack, self.cutoff, self.levels = create_stack, cutoff, levels
        self._stacks = [create_stack()]
        self._problem = self._stacks[0].problem
        self._stacks[0].reset(0, self._problem.tops, cutoff)
        self.cell_count = len(self._stacks[0].weighted_points) * len(self._problem.tops)
        self.effort = 0
        self._local_credit = self._local_failures = 0
        self._local_cost = math.inf

    @property
    def lower_bound(self) -> float:
        bounds = (s.worker.costs[: s.size, BOUND].min(initial=math.inf) for s in self._stacks)
        return min(self.cutoff, *bounds)

    def iter_rounds(self, goal: Goal) -> Iterator[None]:
        """Yield after each round, until the search is exhausted."""
        effort, is_large = _FIRST_EFFORT, self.cell_count > STEP_EFFORT
        max_effort = STEP_EFFORT if is_counting_steps() or goal is Goal.GOOD else _ROUND_EFFORT
        local_round_count = 0 if not is_large else math.inf if goal is Goal.GOOD else 4
        for index in count():
            earlier_effort = self.effort
            if goal is not Goal.ANY and (index or is_large):
                self._search_locally(effort)
            if effort == _ROUND_EFFORT:
                self._share_nodes()
            if goal is Goal.ANY or index >= local_round_count:  # a large node needs a good cutoff
                self._advance_stacks(effort)
            yield
            if not any(stack.size for stack in self._stacks):
                return
            # One node of a large table can overrun the round, and must count as several steps.
            checkpoint(steps=max(1, (self.effort - earlier_effort) // STEP_EFFORT))
            effort = min(2 * effort, max_effort)

    def _advance_stacks(self, effort: int) -> None:
        stacks = [stack for stack in self._stacks if stack.size]
        for stack in stacks:
            stack.worker.cutoff[0] = self.cutoff
        if len(stacks) == 1:
            self.effort += stacks[0].advance(effort)
        else:
            self.effort += sum(map_in_threads(lambda stack: stack.advance(effort), stacks))
        for stack in stacks:
            if stack.cutoff < self.cutoff:
                self.cutoff, self.levels = stack.cutoff, stack.worker.best_levels.copy()

    def _share_nodes(self) -> None:
        self._stacks += [
            self._create_stack() for _ in range(get_thread_count() - len(self._stacks))
        ]
        for stack in self._stacks:
            if not stack.size and (victim := max(self._stacks, key=lambda s: s.size)).size > 1:
                stack.steal_from(victim)

    @cached_property
    def _local(self) -> tuple[LevelStack, np.random.Generator]:
        stack = self._create_stack()
        levels = find_greedy_levels(self._problem, *stack.parameters[:2])
        stack.reset(levels, levels, math.inf)
        stack.advance(1)
        self._adopt_local_result(stack)
        return stack, np.random.default_rng(0)

    def _search_locally(self, effort: int) -> None:
        """Large neighbourhood search: free a few attributes, and optimize them with the kernel."""
        (stack, rng), p = self._local, self._problem
        attribute_count = len(p.min_sums)
        self._local_credit += (
            effort if self._local_failures < 3 * min(attribute_count, 20) else effort // 16
        )
        while self._local_credit > 0:
            if self.levels is not None and self.cutoff < self._local_cost:
                self._local_cost, stack.worker.best_levels[:] = self.cutoff, self.levels
            levels = stack.worker.best_levels
            is_used = np.bincount(p.attributes, levels < p.tops, attribute_count) > 0
            shares = np.where(
                is_used, min(0.5, 2.5 / max(1, is_used.sum())), max(0.05, 2.5 / attribute_count)
            )
            is_free = (rng.random(attribute_count) < shares)[p.attributes]
            stack.reset(levels * ~is_free, np.where(is_free, p.tops, levels), self._local_cost)
            spent = _FIRST_EFFORT + stack.advance(_FIRST_EFFORT + 4 * self.cell_count)
            self._local_credit -= spent
            self.effort += spent
            self._local_failures = (
                0 if stack.cutoff < self._local_cost else self._local_failures + 1
            )
            self._adopt_local_result(stack)

    def _adopt_local_result(self, stack: LevelStack) -> None:
        self._local_cost = stack.cutoff
        if stack.cutoff < self.cutoff - stack.parameters[2]:
            self.cutoff, self.levels = stack.cutoff, stack.worker.best_levels.copy()


class LevelMinimizer(Minimizer):
    """The minimizer of every product language whose factors have a `LevelEncoding`."""

    def __init__(self, language: Language, data: Dataset, problem: LevelProblem) -> None:
        super().__init__(language, data)
        self.problem = problem

    def _merge_weights(self, weights: Array) -> tuple[Array, float]:
        """Return the signed weight of each point, and the errors that equal points make certain."""
        point_count, points = len(self.problem.arrays.heights), self.problem.points
        positive = np.bincount(points, weights * self.labels, point_count)
        negative = np.bincount(points, weights * ~self.labels, point_count)
        return positive - negative, float(np.minimum(positive, negative).sum())

    def _create_search(
        self, weights: Array, penalty: float, cutoff: float, levels: Array | None = None
    ) -> _LevelSearch:
        arrays, tolerance = self.problem.arrays, self.tolerance
        return _LevelSearch(lambda: LevelStack(arrays, weights, penalty, tolerance), cutoff, levels)

    def list_trivial_hypotheses(self) -> list[Any]:
        return [EMPTY, *self.language.most_general()]

    def minimize(self, search: FitSearch) -> None:
        for h in self.list_trivial_hypotheses():
            search.offer(h)
        if search.cutoff < 0:
            return
        weights, offset = self._merge_weights(search.row_weights)
        if search.goal is Goal.GOOD and search.cutoff <= offset + search.penalty:
            return  # every other hypothesis has a test, which alone costs as much
        exact = self._create_search(weights, search.penalty, search.cutoff - offset)
        is_quick = search.goal is Goal.GOOD
        max_effort = _GOOD_FIT_PASSES * exact.cell_count if is_quick else math.inf
        try:
            for _ in exact.iter_rounds(search.goal):
                if exact.effort > max_effort + 2 * _FIRST_EFFORT or (
                    search.goal is Goal.ANY and exact.levels is not None
                ):
                    break
        finally:
            self._offer_levels(search, exact.levels, weights)
            search.report_bound(offset + exact.lower_bound)
        if search.goal is Goal.SIMPLEST and search.is_complete and search.complexity > 0:
            self._break_ties(search, weights, offset, max(_MIN_TIE_EFFORT, 2 * exact.effort))

    def _break_ties(
        self, search: FitSearch, weights: Array, offset: float, max_effort: int
    ) -> None:
        """Search again with a penalty that is larger by too little to outweigh any error.

        That is a set cover problem, so its effort is limited.
        """
        increment = 10 * self.tolerance
        cutoff = search.objective - offset + increment * search.complexity
        ties = self._create_search(weights, search.penalty + increment, cutoff)
        try:
            for _ in ties.iter_rounds(Goal.BEST):
                if ties.effort > max_effort:
                    break
        finally:
            self._offer_levels(search, ties.levels, weights)

    def _offer_levels(self, search: FitSearch, levels: Array | None, weights: Array) -> None:
        if levels is not None:
            levels = self.problem.simplify_levels(levels, weights, self.tolerance)
            search.offer(self.problem.decode_levels(levels))

    def needs_more_terms(self, weights: Array, term_count: int) -> bool:
        positives, negatives = (
            self.problem.arrays.heights[np.unique(self.problem.points[flags & (weights > 0)])]
            for flags in (self.labels, ~self.labels)
        )
        return level_packing.needs_more_terms(positives, negatives, term_count)

    def iter_target_fits(
        self, weights: Array, penalty: float, targets: Targets
    ) -> Iterator[tuple[Any, float]]:
        arrays, (point_weights, offset) = self.problem.arrays, self._merge_weights(weights)
        stack = LevelStack(arrays, point_weights, penalty, self.tolerance)
        heights = arrays.heights[self.problem.points[targets.rows]]
        labels = self.labels[targets.rows]
        for levels, objective in level_targets.iter_fits(stack, offset, heights, labels, targets):
            yield self.problem.decode_levels(levels), objective

    def find_fixed_fits(self, weights: Array, penalty: float, cutoff: float) -> Array:
        arrays, (point_weights, offset) = self.problem.arrays, self._merge_weights(weights)
        stack = LevelStack(arrays, point_weights, penalty, self.tolerance)
        stack.reset(0, arrays.tops, cutoff - offset)
        stack.advance(_FIRST_EFFORT + 16 * arrays.heights.size, TIGHTEN)
        low, high = stack.worker.levels[0]
        is_covered = (arrays.heights <= low).all(axis=1) & (weights[self.labels].sum() >= cutoff)
        labels = is_covered.astype(np.int8) - (arrays.heights > high).any(axis=1)
        return np.asarray(labels[self.problem.points] * np.where(self.labels, 1, -1), np.int8)
