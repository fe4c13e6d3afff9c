"""The hypotheses that make few errors: at most a given number, or within a slack of the best."""

from collections import Counter
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from attrs import evolve, frozen

from vsframe.data.instances import Row
from vsframe.errors import EmptySpace, Unanswerable
from vsframe.explain.conflicts import Conflict
from vsframe.explain.proofs import Explanation
from vsframe.runtime.progress import track_task
from vsframe.solvers.base import Solver
from vsframe.solvers.best_fit.error_sets import iter_repairs
from vsframe.solvers.dispatch import select_solver
from vsframe.space.error_bound import validate_count
from vsframe.space.version_space import VersionSpace


@frozen(eq=False, repr=False)
class TolerantSpace(VersionSpace):
    """Every hypothesis whose objective is at most `max_objective`. It has no S and G.

    Make one with `learn(..., tolerate=K)` or `learn(..., slack=K)`. If the target is a member,
    every unanimous label is right.
    """

    @cached_property
    def max_objective(self) -> float:
        """`tolerate`, or the slack plus the objective of `best`.

        If `best` is not proven optimal this may be too high, which only makes fewer labels
        unanimous.
        """
        assert self.error_bound
        if not self.has_slack:
            return self.tolerance
        total_weight = float(self._problem.evidence.get_weights().sum())
        return self.best.objective + self.error_bound.compute_slack(total_weight)

    @cached_property
    def solution(self) -> Solver[Any]:
        penalty = self.best.penalty if isinstance(self.penalty, str) else self.penalty
        solver = select_solver(self.language, self._problem.evidence, self.max_objective, penalty)
        if self.has_slack:
            solver.add_member(self.best.hypothesis)
        return solver

    @cached_property
    def _covers_a_positive(self) -> bool:
        data = self._problem.evidence
        return bool(data.get_weights()[data.is_positive()].sum() > self.max_objective)

    @cached_property
    def strict(self) -> VersionSpace:
        """The space of the same examples with no error allowed."""
        return VersionSpace(self.spec, self.data, None, self.penalty, self.timeout)

    def repairs(self, limit: int | None = None) -> list[tuple[int, ...]]:
        """Return at most `limit` of the lightest sets of rows whose removal lets a hypothesis fit.

        That is `[()]` if one fits already, and `[]` if it takes more errors than are allowed.
        """
        if limit is not None:
            validate_count("limit", limit)
        data = self._problem.evidence
        with track_task("Looking for wrong rows"):
            masks = islice(iter_repairs(self.language, data, self.max_objective), limit)
            return sorted(tuple(sorted(data.rows[mask].tolist())) for mask in masks)

    def without(self, rows: tuple[int, ...]) -> VersionSpace:
        """Return the strict space of all the examples except those numbered in `rows`."""
        return evolve(self.strict, data=self.data.take(~np.isin(self.data.rows, rows)))

    @cached_property
    def emptied_at(self) -> None:
        return None

    def conflict(self) -> Conflict | None:
        return self.strict.conflict()

    def explain(self, x: Row) -> Explanation:
        raise Unanswerable(
            "A proof takes its rows to be right, so a space that allows errors gives none. Use"
            " best.bound_margins for the best hypothesis of each label, or tolerate 0."
        )

    def why_empty(self) -> EmptySpace:
        if self.penalty:
            return EmptySpace(
                f"For every {self.spec.title} hypothesis, the errors plus the penalty exceed"
                f" {self.tolerance:,}. Tolerate more, lower the penalty, or change the language."
            )
        return EmptySpace(
            f"Every {self.spec.title} hypothesis gets more than {self.tolerance:,} of the examples"
            " wrong, so there is nothing to predict with. Tolerate more, or change the language."
        )

    def __eq__(self, other: object) -> bool:
        """Compare the members. Unless the examples are the same too, they must be few."""
        if not isinstance(other, VersionSpace):
            return NotImplemented
        if (self.spec, self.language.schema) != (other.spec, other.language.schema):
            return False
        if _get_definition(self) == _get_definition(other):
            return True
        return self.size == other.size and all(h in other for h in self)

    __hash__ = VersionSpace.__hash__

    def __repr__(self) -> str:
        assert self.error_bound
        bound = (
            f"slack {self.error_bound.slack}"
            if self.has_slack
            else f"at most {self.tolerance:,} wrong"
        )
        return f"<TolerantSpace of {len(self.data):,} examples, {self.spec.name}, {bound}>"


def _get_definition(space: VersionSpace) -> tuple[object, ...]:
    data = space._problem.evidence
    rows = Counter(
        zip(data.instances, data.is_positive().tolist(), data.get_weights().tolist(), strict=True)
    )
    return space.error_bound, space.penalty, rows
