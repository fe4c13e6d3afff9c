"""The best hypothesis of any language, from its six methods.

The comments describe the search from the top, whose lost positives only grow as it descends. A
better hypothesis below h must exclude one of the first negatives that h covers, taken in turn until
their weight fills the gap to the cutoff. If specializations cannot be listed, the search ascends.
"""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from vsframe.data.schema import Instance
from vsframe.errors import Unlistable
from vsframe.language.incomplete import fits_row, get_operator
from vsframe.language.protocol import get_complexity
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.best_fit.search import FitSearch, Goal, Minimizer

_CALLS_PER_CHECKPOINT = 1000

_Row = tuple[Instance, float, bool]  # an instance, its weight, and whether it is complete


class _Node(NamedTuple):
    bound: float  # on the objective of every hypothesis at or below this one
    serial: int
    hypothesis: Any
    lost_weight: float
    kept_rows: list[_Row]  # the positives that it covers
    suspect_rows: list[_Row]  # the negatives that its parent covers


class OperatorMinimizer(Minimizer):
    def list_trivial_hypotheses(self) -> list[Any]:
        return [*self.language.most_specific(), *self.language.most_general()]

    def minimize(self, search: FitSearch) -> None:
        for h in self.list_trivial_hypotheses():
            search.offer(h)
        try:
            _OperatorSearch(search, label=False).run()
        except Unlistable:
            _OperatorSearch(search, label=True).run()


class _OperatorSearch:
    """`label` is that of the rows that the operator corrects."""

    def __init__(self, search: FitSearch, label: bool) -> None:
        self.search, self.label, self.language = search, label, search.minimizer.language
        self.apply_operator = get_operator(self.language, label)
        # Complexity never falls on the way down. On the way up it gives no bound.
        self.penalty = 0 if label else search.penalty
        self.cutoff = search.cutoff
        self.visited: set[Any] = set()
        self.serials, self.call_count = count(), 0

    def run(self) -> None:
        search, scorer = self.search, self.search.minimizer.scorer
        rows: dict[bool, list[_Row]] = {True: [], False: []}
        weights = scorer.sum_by_distinct_row(search.row_weights).tolist()
        for (x, label), weight in zip(scorer.distinct_rows, weights, strict=True):
            if weight > 0:
                rows[label].append((x, weight, None not in x))
        for group in rows.values():
            group.sort(key=lambda row: (-row[1], row[0].count(None)))
        root = _Node(0, 0, None, 0, rows[not self.label], rows[self.label])
        starts = self.language.most_specific() if self.label else self.language.most_general()
        queue = [node for h in starts if (node := self._create_node(h, root))]
        heapq.heapify(queue)
        self._descend_greedily(queue)
        while search.goal is not Goal.GOOD and queue and self._is_promising(queue[0].bound):
            search.report_bound(queue[0].bound)
            for child in self._iter_children(heapq.heappop(queue)):
                heapq.heappush(queue, child)
        search.report_bound(min(self.cutoff, queue[0].bound) if queue else self.cutoff)

    def _descend_greedily(self, queue: list[_Node]) -> None:
        """Follow the child with the fewest errors, for a cutoff that prunes from the start."""
        candidates = list(queue)
        while candidates:
            node = min(candidates, key=lambda node: self._evaluate(node)[0])
            queue.remove(node)
            queue += (candidates := list(self._iter_children(node)))
        heapq.heapify(queue)

    def _is_promising(self, bound: float) -> bool:
        cutoff, tolerance = min(self.cutoff, self.search.cutoff), self.search.minimizer.tolerance
        needs_ties = self.search.goal is Goal.SIMPLEST and self.search.complexity > 0
        return bound < cutoff + (tolerance if needs_ties else -tolerance)

    def _create_node(self, h: Any, parent: _Node) -> _Node | None:
        self.visited.add(h)
        test_cost = self.penalty * get_complexity(self.language, h) if self.penalty else 0
        kept_rows, lost_weight = self._partition_rows(h, parent.kept_rows, not self.label, True)
        lost_weight += parent.lost_weight
        if not self._is_promising(bound := lost_weight + test_cost):
            return None
        return _Node(bound, next(self.serials), h, lost_weight, kept_rows, parent.suspect_rows)

    def _evaluate(self, node: _Node) -> tuple[float, list[_Row]]:
        """Offer the hypothesis of `node`. Return its objective and the negatives it covers."""
        wrong_rows, _ = self._partition_rows(node.hypothesis, node.suspect_rows, self.label, False)
        objective = node.bound + sum(weight for _, weight, _ in wrong_rows)
        if self._is_promising(objective):
            self.search.offer(node.hypothesis)
            self.cutoff = min(self.cutoff, objective)
        return objective, wrong_rows

    def _iter_children(self, node: _Node) -> Iterator[_Node]:
        wrong_rows = self._evaluate(node)[1]
        node, bound = node._replace(suspect_rows=wrong_rows), node.bound
        for x, weight, _ in wrong_rows:
            if not self._is_promising(bound):
                return
            self._count_calls(10)
            for h in self.apply_operator(node.hypothesis, x):
                if h not in self.visited and (child := self._create_node(h, node)):
                    yield child
            bound += weight

    def _partition_rows(
        self, h: Any, rows: list[_Row], label: bool, fits: bool
    ) -> tuple[list[_Row], float]:
        """Return the `rows` on which the fit of `h` equals `fits`, and the weight of the others."""
        self._count_calls(len(rows))
        covers, selected, other_weight = self.language.covers, [], 0.0
        for row in rows:
            x, weight, is_complete = row
            is_fit = (
                bool(covers(h, x)) == label if is_complete else fits_row(self.language, h, x, label)
            )
            if is_fit == fits:
                selected.append(row)
            else:
                other_weight += weight
        return selected, other_weight

    def _count_calls(self, call_count: int) -> None:
        self.call_count += call_count
        if self.call_count >= _CALLS_PER_CHECKPOINT:
            self.call_count = 0
            checkpoint()
