"""Counting a space that allows errors, as a disjoint union of strict version spaces.

The hypotheses that err on exactly some rows are the version space of the table with those labels
flipped. With a penalty or incomplete rows such a part may also hold non-members, so it is filtered.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from vsframe.data.attributes import Real
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.errors import Unanswerable, Unlistable
from vsframe.language.factor import ANY, EMPTY
from vsframe.language.protocol import H, HypothesisLanguage
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.base import Solver
from vsframe.solvers.best_fit.error_sets import ErrorSetEnumerator
from vsframe.solvers.bounded import BoundedErrorSolver


class PartitionedSolver(BoundedErrorSolver[H]):
    """`solve_strict` returns the solver of the strict version space of a dataset."""

    def __init__(
        self,
        language: HypothesisLanguage[H],
        data: Dataset,
        max_objective: float,
        penalty: float,
        solve_strict: Callable[[Dataset], Solver[H]],
    ) -> None:
        super().__init__(language, data, max_objective, penalty)
        self._solve_strict = solve_strict
        self._is_complete = data.instances.is_complete()
        self._needs_filter = bool(penalty) or not self._is_complete.all()

    def _iter_parts(self) -> Iterator[Solver[H]]:
        enumerator = ErrorSetEnumerator(self.language, self.data, self.penalty)
        for is_wrong in enumerator.iter_error_sets(self.max_objective):
            flipped = self.data.relabelled(self.data.is_positive() ^ is_wrong)
            yield self._solve_strict(flipped.take(self._is_complete))

    def members(self) -> Iterator[H]:
        for part in self._iter_parts():
            if self._needs_filter and part.size == math.inf:
                raise Unlistable(
                    "The members cannot be listed or counted: with a penalty or incomplete rows"
                    " they are filtered from infinitely many hypotheses."
                )
            yield from (
                self._filter_members(part.members()) if self._needs_filter else part.members()
            )

    @cached_property
    def has_converged(self) -> bool:
        try:
            return super().has_converged
        except Unlistable:
            return self.size == 1

    @cached_property
    def size(self) -> int | float:
        if self.is_empty:
            return 0
        if self._needs_filter:
            return math.inf if self._has_real_threshold() else len(self._members)
        return math.inf if self._parts is None else sum(part.size for part in self._parts)

    def _has_real_threshold(self) -> bool:
        """A member's threshold on a real number can move between two rows, at no cost."""
        assert self._known_member
        h: Any = self._known_member[0]
        factors = () if h is EMPTY else self.capabilities.factors or ()
        return any(
            h[i] is not ANY and isinstance(f.attribute, Real) and f.count() == math.inf
            for i, f in enumerate(factors)
        )

    @cached_property
    def _parts(self) -> list[Solver[H]] | None:
        """All the parts, or `None` if one is infinite."""
        parts = []
        with track_task("Counting the space"):
            for part in self._iter_parts():
                if part.size == math.inf:
                    return None
                parts.append(part)
        return parts

    def split_votes(self, instances: Instances) -> Sequence[Fraction]:
        if self.size == math.inf:
            raise Unanswerable(
                "A space that allows errors has no votes if it is infinite. Use margins, or bound"
                " its numbers in a schema."
            )
        if self._needs_filter:
            return super().split_votes(instances)
        assert self._parts
        counts: list[Any] = [0] * len(instances)
        with track_task("Counting votes"):
            for done, part in enumerate(self._parts):
                checkpoint(done / len(self._parts))
                votes: list[Any] = part.votes(instances)
                counts = [n + vote * part.size for n, vote in zip(counts, votes, strict=True)]
        return [count / self.size for count in counts]
