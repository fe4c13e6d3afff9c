"""The best of a list of hypotheses, from a bit matrix of hypotheses by distinct rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.language.protocol import Language, get_complexity
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.best_fit.search import FitSearch, Minimizer

_MAX_MATRIX_BITS = 1 << 33  # beyond this, the matrix is computed again for each search
_CELLS_PER_CHECKPOINT = 4096
_MAX_CHANGED_ROWS = 8


class ListMinimizer(Minimizer):
    def __init__(
        self, language: Language, data: Dataset, list_hypotheses: Callable[[], Sequence[Any]]
    ) -> None:
        super().__init__(language, data)
        self._list_hypotheses = list_hypotheses
        self._evaluated_count = 0
        self._previous: tuple[Array, Array] | None = None  # distinct weights, and the errors

    @cached_property
    def hypotheses(self) -> Sequence[Any]:
        return self._list_hypotheses()

    @cached_property
    def _complexities(self) -> Array:
        return np.zeros(len(self.hypotheses))

    @cached_property
    def _error_bits(self) -> Array | None:
        shape = len(self.hypotheses), -(-len(self.scorer.distinct_rows) // 8)
        return np.empty(shape, np.uint8) if 8 * shape[0] * shape[1] <= _MAX_MATRIX_BITS else None

    def minimize(self, search: FitSearch) -> None:
        for start, objectives in self.iter_objectives(search.row_weights, search.penalty):
            if (least := objectives.min()) <= search.cutoff + self.tolerance:
                ties = start + np.flatnonzero(objectives <= least + self.tolerance)
                best = ties[self._complexities[ties].argmin()]
                if (
                    least < search.cutoff - self.tolerance
                    or self._complexities[best] < search.complexity
                ):
                    search.offer(self.hypotheses[best])
            if search.cutoff < 0:
                return
        search.mark_complete()

    def iter_objectives(self, row_weights: Array, penalty: float) -> Iterator[tuple[int, Array]]:
        """Yield consecutive blocks of the objectives, each after its first index."""
        weights, bits = self.scorer.sum_by_distinct_row(row_weights), self._error_bits
        if (errors := self._update_errors(weights)) is not None:
            yield 0, errors + penalty * self._complexities
            return
        errors, start, row_count = np.empty(len(self.hypotheses)), 0, len(weights)
        while start < len(errors):
            checkpoint(start / len(errors))
            if bits is not None and start < self._evaluated_count:
                stop = min(self._evaluated_count, start + 1 + 2**20 // (row_count + 1))
                flags = np.unpackbits(bits[start:stop], axis=1, count=row_count)
            else:
                stop = min(len(errors), start + 8 + _CELLS_PER_CHECKPOINT // (row_count + 1))
                block = self.hypotheses[start:stop]
                flags = ~np.array([self.scorer.compute_distinct_fits(h) for h in block], bool)
                if self._has_complexity:
                    self._complexities[start:stop] = [
                        get_complexity(self.language, h) for h in block
                    ]
                if bits is not None:
                    bits[start:stop], self._evaluated_count = np.packbits(flags, axis=1), stop
            errors[start:stop] = flags @ weights
            yield start, errors[start:stop] + penalty * self._complexities[start:stop]
            start = stop
        self._previous = weights, errors

    @cached_property
    def _has_complexity(self) -> bool:
        return self.scorer.capabilities.complexity is not None

    def _update_errors(self, weights: Array) -> Array | None:
        """Forcing a label changes one weight, so start from the errors of an earlier search."""
        if self._previous is None or self._error_bits is None or not len(self.hypotheses):
            return None
        previous_weights, errors = self._previous
        if len(changed := np.flatnonzero(weights != previous_weights)) > _MAX_CHANGED_ROWS:
            return None
        for row in changed.tolist():
            is_wrong = self._error_bits[:, row // 8] >> (7 - row % 8) & 1
            errors = errors + (weights[row] - previous_weights[row]) * is_wrong
        return errors
