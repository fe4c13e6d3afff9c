"""Listing the distinct sets of rows on which good hypotheses err, by searches with forced rows."""

from collections.abc import Iterator
from itertools import chain, repeat

import numpy as np

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.errors import Unanswerable
from vsframe.language.protocol import Language
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.best_fit.dispatch import select_minimizer
from vsframe.solvers.best_fit.search import FitSearch, Goal


def require_complete(search: FitSearch) -> FitSearch:
    """Return `search`, or raise `Unanswerable` if it ended without a proof."""
    if not search.is_complete:
        raise Unanswerable(
            "This language's search ended without a proof that no better hypothesis exists."
        )
    return search


def iter_repairs(language: Language, data: Dataset, max_errors: float) -> Iterator[Array]:
    """Yield the lightest masks of rows without which a hypothesis fits, up to `max_errors`."""
    enumerator = ErrorSetEnumerator(language, data, penalty=0)
    cutoff = max_errors + 3 * enumerator.minimizer.tolerance
    least = None
    for goal in chain([Goal.BEST], repeat(Goal.ANY)):  # only the second kind insists on a proof
        search = FitSearch(enumerator.minimizer, enumerator.weights, 0, goal, cutoff).run()
        if search.has_result:
            least = cutoff = search.objective
        if goal is Goal.ANY:
            require_complete(search)
        if search.is_complete and not (goal is Goal.ANY and search.has_result):
            break
    if least is not None:
        yield from enumerator.iter_minimum_error_sets(least)


class ErrorSetEnumerator:
    """Partitions the hypotheses by the rows of `data` that they fit (Lawler, 1972).

    Row i is forced to be right by a heavy weight on it, and to be wrong by a heavy weight on its
    copy with the other label. That does not negate an incomplete row, so those are never forced to
    be wrong.
    """

    def __init__(self, language: Language, data: Dataset, penalty: float) -> None:
        self.row_count, self.penalty = len(data), penalty
        labels = data.is_positive()
        doubled = data.take(np.tile(np.arange(len(data)), 2))
        self.minimizer = select_minimizer(
            language, doubled.relabelled(np.concatenate([labels, ~labels]))
        )
        self.weights = np.concatenate([data.get_weights(), np.zeros(len(data))])
        self._forcing_weight = self.minimizer.get_forcing_weight(0)
        self.is_complete = data.instances.is_complete()
        groups = self.minimizer.scorer.groups[1][: len(data)]
        self.is_representative = np.zeros(len(data), bool)
        self.is_representative[np.unique(groups, return_index=True)[1]] = True

    def iter_error_sets(self, max_objective: float) -> Iterator[Array]:
        """Yield each distinct mask of errors on the complete rows, within `max_objective`."""
        return self._iter_masks(max_objective, are_minimum=False)

    def iter_minimum_error_sets(self, least_objective: float) -> Iterator[Array]:
        """Yield each distinct mask of errors that has `least_objective`, which is the minimum."""
        yielded = set()
        for is_wrong in self._iter_masks(least_objective, are_minimum=True):
            if is_wrong.tobytes() not in yielded:
                yielded.add(is_wrong.tobytes())
                yield is_wrong

    def _iter_masks(self, max_objective: float, are_minimum: bool) -> Iterator[Array]:
        cutoff = max_objective + 3 * self.minimizer.tolerance
        stack: list[Iterator[Array]] = [iter([np.zeros(len(self.weights), bool)])]
        while stack:
            checkpoint()
            if (is_forced := next(stack[-1], None)) is None:
                stack.pop()
                continue
            weights = self.weights + (cutoff + self._forcing_weight) * is_forced
            search = require_complete(
                FitSearch(self.minimizer, weights, self.penalty, Goal.ANY, cutoff).run()
            )
            if search.has_result:
                is_wrong = ~self.minimizer.scorer.compute_fits(search.hypothesis)[: self.row_count]
                yield is_wrong if are_minimum else is_wrong & self.is_complete
                # Another minimum cannot contain this one, so it gets one of these rows right.
                candidates = is_wrong if are_minimum else self.is_complete
                stack.append(self._iter_differences(is_forced, is_wrong, candidates, cutoff))

    def _iter_differences(
        self, is_forced: Array, is_wrong: Array, candidates: Array, cutoff: float
    ) -> Iterator[Array]:
        """Yield the constraints under which each candidate row is the first to differ."""
        count, is_forced = self.row_count, is_forced.copy()
        rows = np.flatnonzero(
            candidates & self.is_representative & ~is_forced[:count] & ~is_forced[count:]
        )
        rows = rows[np.argsort(~is_wrong[rows], kind="stable")]
        interval = 1
        while len(rows):
            weights = self.weights + (cutoff + self._forcing_weight) * is_forced
            rows = rows[self.minimizer.find_fixed_fits(weights, self.penalty, cutoff)[rows] == 0]
            for row in rows[:interval].tolist():
                same, different = (row + count, row) if is_wrong[row] else (row, row + count)
                yield is_forced | (np.arange(2 * count) == different)
                is_forced[same] = self.is_complete[row]
            rows, interval = rows[interval:], min(2 * interval, 16)
