"""The optimal union of candidate terms, by best-first branch and bound.

A node has chosen some terms and may still use some others. It branches on an uncovered row: which
is the first term to cover it, or does it stay an error? For the bound, suppose that term t covers
the most new excluded weight among the terms still to be added. That weight is paid, only terms
with no more than it are usable, and each uncovered row then costs its weight or its share of the
cheapest usable term's penalty. The bound is the minimum over t.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import vsframe
from vsframe_normal_forms.best_fit.candidates import Candidates
from vsframe_normal_forms.best_fit.problem import FitProblem
from vsframe_normal_forms.terms import Term

_MAX_QUEUE_LENGTH = 200_000
_CUTOFF_FACTOR = 1 - 1e-12  # so that rounding does not make a tie look better


class _Node(NamedTuple):
    bound: float
    order: int
    chosen: tuple[int, ...]
    usable: NDArray[np.intp]
    """Indices of candidates. Siblings hold views of one array."""


class BranchAndBound:
    """Searches for unions of `candidates` whose objective is below `cutoff`.

    The caller may lower `cutoff` between steps. `lower_bound` is proven for the unions below it.
    """

    def __init__(self, problem: FitProblem, candidates: Candidates, cutoff: float) -> None:
        self.cutoff = cutoff
        self.lower_bound = problem.unavoidable_cost
        self._problem, self._candidates = problem, candidates
        self._order = count(0, -1)  # the newest node first among equal bounds
        self._has_partial_overlaps = bool((candidates.matches != candidates.overlaps).any())

    def iter_steps(self) -> Iterator[list[Term] | None]:
        """Yield once for each node: its terms if they lower `cutoff`, or else `None`."""
        queue = [_Node(self.lower_bound, 0, (), np.arange(len(self._candidates.terms)))]
        stack: list[_Node] = []  # the search is depth-first while the queue is full
        while stack or (queue and self._is_promising(queue[0].bound)):
            if not stack:
                stack.append(heapq.heappop(queue))
                self.lower_bound = stack[0].bound
            if not self._is_promising((node := stack.pop()).bound):
                continue
            vsframe.checkpoint()
            terms, children = self._expand_node(node)
            if len(queue) > _MAX_QUEUE_LENGTH:
                stack += children
            else:
                for child in children:
                    heapq.heappush(queue, child)
            yield terms

    def is_optimal(self, objective: float) -> bool:
        """After the last step, return whether no union is better than `objective`."""
        return objective * _CUTOFF_FACTOR <= self.cutoff

    def _is_promising(self, bound: float) -> bool:
        return bound < self.cutoff * _CUTOFF_FACTOR

    def _expand_node(self, node: _Node) -> tuple[list[Term] | None, list[_Node]]:
        candidates, gains = self._candidates, self._problem.gains
        chosen = [*node.chosen, *self._select_free_terms(node)]
        is_covered = np.asarray(candidates.matches[chosen].any(axis=0))
        terms = None
        if self._is_promising(self._compute_objective(chosen, is_covered)):
            union = [candidates.terms[i] for i in chosen]
            if self._has_partial_overlaps:
                is_doubtful = ~is_covered & (candidates.overlaps[chosen].sum(axis=0) > 1)
                is_covered[
                    self._problem.find_jointly_covered(union, np.flatnonzero(is_doubtful))
                ] = True
            if self._is_promising(objective := self._compute_objective(chosen, is_covered)):
                terms, self.cutoff = union, objective
        residual_gains = np.where(is_covered, 0, gains)
        paid = self._compute_objective(chosen, is_covered | (gains > 0))
        return terms, self._branch(node._replace(chosen=tuple(chosen)), paid, residual_gains)

    def _compute_objective(self, chosen: list[int], is_covered: NDArray[np.bool_]) -> float:
        gains = self._problem.gains
        errors = np.abs(gains) @ (is_covered != (gains > 0))
        return self._problem.unavoidable_cost + float(errors + self._candidates.costs[chosen].sum())

    def _select_free_terms(self, node: _Node) -> list[int]:
        """Return usable terms that cost nothing, and that cover all the rows that such terms do."""
        candidates, gains = self._candidates, self._problem.gains
        if not len(free := node.usable[candidates.costs[node.usable] == 0]):
            return []
        is_uncovered = ~candidates.matches[list(node.chosen)].any(axis=0)
        free = free[~(candidates.overlaps[free] & (is_uncovered & (gains < 0))).any(axis=1)]
        new_rows, selected = candidates.matches[free][:, is_uncovered], []
        while new_rows.any():
            best = int(new_rows.sum(axis=1).argmax())
            selected.append(int(free[best]))
            new_rows = new_rows[:, ~new_rows[best]]
        return selected

    def _branch(self, node: _Node, paid: float, gains: NDArray[np.float64]) -> list[_Node]:
        """Return the children of `node`, which has `paid` so far and leaves these `gains`."""
        weights, gap = gains[gains > 0], self.cutoff * _CUTOFF_FACTOR - paid
        matches, costs = self._candidates.matches[node.usable], self._candidates.costs[node.usable]
        covers = matches[:, gains > 0]
        term_gains, losses = covers @ weights, matches[:, gains < 0] @ -gains[gains < 0]
        kept = np.flatnonzero((term_gains > costs) & (losses + costs < gap))
        kept = kept[np.argsort(losses[kept], kind="stable")]
        prices = np.where(covers[kept], (costs[kept] / term_gains[kept])[:, None], 1)
        row_costs = np.minimum.accumulate(prices, axis=0, out=prices) @ weights
        bounds = losses[kept] + row_costs
        if not len(viable := np.flatnonzero(bounds < gap)):
            return []
        kept, bounds = kept[: viable[-1] + 1], bounds[: viable[-1] + 1]
        # A union with some term has a maximal loss of at least that term's.
        term_bounds = np.minimum.accumulate(bounds[::-1])[::-1]

        choice_counts = covers[kept].sum(axis=0)
        scores = np.where(choice_counts > 0, choice_counts / np.minimum(weights, gap), math.inf)
        row = int(scores.argmin())
        choices = np.flatnonzero(covers[kept, row])
        choices = choices[np.argsort((losses + costs - term_gains)[kept[choices]], kind="stable")]
        usable = node.usable[np.concatenate([kept[choices], kept[~covers[kept, row]]])]

        def make_child(bound: float, added: tuple[int, ...], start: int) -> _Node:
            bound = max(node.bound, paid + bound)
            return _Node(bound, next(self._order), node.chosen + added, usable[start:])

        children = [make_child(max(term_bounds[0], weights[row]), (), len(choices))]
        for position, bound in reversed(list(enumerate(term_bounds[choices].tolist()))):
            children.append(make_child(bound, (int(usable[position]),), position + 1))
        return [child for child in children if self._is_promising(child.bound)]
