"""Whether any hypothesis fits a subset of the rows, which conflicts and proofs ask many times."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from vsframe.algorithms.candidate_elimination import get_specific_direction, update_boundary
from vsframe.data.dataset import Dataset, Example
from vsframe.language.capabilities import get_capabilities
from vsframe.language.protocol import Language
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.dispatch import select_solver

_MAX_JOINED_ROWS = 128  # beyond this a solver is faster, since it works by column
_MAX_CACHED_CELLS = 1 << 22  # joins times attributes


class RowSubsets:
    """Tests subsets of `data`, given as indices.

    Where S is one hypothesis, joining a few rows is much cheaper than building a solver.
    """

    def __init__(self, language: Language, data: Dataset) -> None:
        self.language, self.data, self._labels = language, data, data.is_positive()
        capabilities = get_capabilities(language)
        self._has_joins = bool(
            capabilities.has_operators and capabilities.join and capabilities.keeps == "S"
        )
        self._examples: dict[int, Example] = {}
        self._is_complete: dict[int, bool] = {}
        cache_size = min(1024, _MAX_CACHED_CELLS // len(data.schema))
        self._join_rows = lru_cache(cache_size)(self._compute_join)

    def get_example(self, index: int) -> Example:
        if index not in self._examples:
            x, label = self.data.instances[index], bool(self._labels[index])
            self._examples[index] = Example(x, label, int(self.data.rows[index]))
        return self._examples[index]

    def can_join(self, indices: Sequence[int]) -> bool:
        """Return whether `is_empty_by_joins` applies to `indices`, and so to their subsets."""
        return (
            self._has_joins
            and len(indices) <= _MAX_JOINED_ROWS
            and all(map(self._has_every_value, indices))
        )

    def _has_every_value(self, index: int) -> bool:
        if index not in self._is_complete:
            self._is_complete[index] = None not in self.get_example(index).x
        return self._is_complete[index]

    def is_empty(self, indices: Sequence[int]) -> bool:
        if self.can_join(indices):
            return self.is_empty_by_joins(indices)
        rows = slice(indices.start, indices.stop) if isinstance(indices, range) else indices
        return select_solver(self.language, self.data.take(rows)).is_empty

    def is_empty_by_joins(self, indices: Sequence[int], *extra: Example) -> bool:
        """Return whether no hypothesis fits the rows at `indices` and the `extra` examples."""
        S = self._join_rows(tuple(index for index in indices if self._labels[index]))
        for example in extra:
            S = self._generalize(S, example) if example.label else S
        negatives = [e.x for e in (*map(self.get_example, indices), *extra) if not e.label]
        return all(any(self.language.covers(s, x) for x in negatives) for s in S)

    def _compute_join(self, indices: tuple[int, ...]) -> Sequence[Any]:
        """Return S after the positives at `indices`. Most subsets share a cached prefix."""
        if not indices:
            return list(self.language.most_specific())
        return self._generalize(self._join_rows(indices[:-1]), self.get_example(indices[-1]))

    def _generalize(self, S: Sequence[Any], example: Example) -> Sequence[Any]:
        direction = get_specific_direction(self.language)
        return update_boundary(self.language, direction, S, example.x, None)

    @cached_property
    def emptying_index(self) -> int:
        """The index of the row that removes the last hypothesis. There must be one."""

        def is_prefix_empty(index: int) -> bool:
            checkpoint()
            return self.is_empty(range(index + 1))

        end = 1
        while end < len(self.data) and not is_prefix_empty(end - 1):  # it is usually early
            end *= 2
        return bisect_left(range(min(end, len(self.data))), True, end // 2, key=is_prefix_empty)
