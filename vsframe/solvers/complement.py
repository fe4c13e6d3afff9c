"""The space of a complement: the operand's space with the labels flipped, and S and G swapped."""

from collections.abc import Container, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from vsframe.algorithms.boundary import Boundary
from vsframe.algorithms.verdict import Estimate
from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.language.complement import Complement, ComplementLanguage
from vsframe.solvers.base import Solver, UnprovenVerdicts
from vsframe.solvers.best_fit.alternatives import Alternatives
from vsframe.solvers.query_search import QueryCandidate, QuerySearch


class ComplementSolver(Solver[Complement]):
    def __init__(self, language: ComplementLanguage, data: Dataset, base: Solver[Any]) -> None:
        super().__init__(language, data)
        self.base = base

    @cached_property
    def S(self) -> Boundary[Complement]:
        return _ComplementBoundary(self.base.G)

    @cached_property
    def G(self) -> Boundary[Complement]:
        return _ComplementBoundary(self.base.S)

    @cached_property
    def is_empty(self) -> bool:
        return self.base.is_empty

    @cached_property
    def has_converged(self) -> bool:
        return self.base.has_converged

    @cached_property
    def size(self) -> int | float:
        return self.base.size

    @cached_property
    def log2_size(self) -> float:
        return self.base.log2_size

    def __contains__(self, h: Complement) -> bool:
        return h.operand in self.base

    def add_member(self, h: Complement) -> None:
        self.base.add_member(h.operand)

    def members(self) -> Iterator[Complement]:
        return map(Complement, self.base.members())

    def find_member(self, x: Instance, label: bool) -> Complement:
        return Complement(self.base.find_member(x, not label))

    def verdict(self, x: Instance) -> int:
        return -self.base.verdict(x)

    def verdicts(self, instances: Instances) -> Array:
        try:
            return -self.base.verdicts(instances)
        except UnprovenVerdicts as error:
            raise UnprovenVerdicts(str(error), -error.verdicts, error.is_proven) from None

    def split_votes(self, instances: Instances) -> Sequence[Fraction]:
        return [1 - vote for vote in self.base.split_votes(instances)]

    def find_alternatives(self, alternatives: Alternatives) -> None:
        """Let the operand's solver settle the same entries, with the labels swapped."""
        base = Alternatives(
            self.base.language, self.base.data, alternatives.instances, alternatives.penalty
        )
        base.lower[:, base.groups] = alternatives.lower[::-1]
        if alternatives.best is not None:
            base.offer(alternatives.best.operand, alternatives.upper.min())
        try:
            self.base.find_alternatives(base)
        finally:
            for h, objective in dict(
                zip(base.hypotheses.flat, base.upper.flat, strict=True)
            ).items():
                if h is not None:
                    alternatives.offer(Complement(h), objective)
            alternatives.lower[:] = base.lower[::-1, base.groups]

    def estimate_size(self, seed: int) -> Estimate:
        return self.base.estimate_size(seed)

    def estimate_votes(self, instances: Instances, seed: int) -> Sequence[Estimate | None]:
        return _flip_estimates(self.base.estimate_votes(instances, seed))

    def get_conflict_candidates(self) -> Sequence[int]:
        return self.base.get_conflict_candidates()

    def get_evidence_candidates(self, x: Instance, label: bool, similarity: Array) -> Sequence[int]:
        return self.base.get_evidence_candidates(x, not label, similarity)

    def get_query_searches(self, skip: Container[Instance]) -> list[QuerySearch]:
        return list(map(_ComplementQuerySearch, self.base.get_query_searches(skip)))


class _ComplementBoundary(Boundary[Complement]):
    """Stays as lazy as the operand's boundary."""

    def __init__(self, base: Boundary[Any]) -> None:
        self._base = base

    @property
    def size(self) -> int:
        return self._base.size

    def __bool__(self) -> bool:
        return bool(self._base)

    def __iter__(self) -> Iterator[Complement]:
        return map(Complement, self._base)

    def __contains__(self, h: object) -> bool:
        return isinstance(h, Complement) and h.operand in self._base


class _ComplementQuerySearch:
    def __init__(self, base: QuerySearch) -> None:
        self._base, self.is_exhaustive = base, False
        self.find_undecided, self.get_size = base.find_undecided, base.get_size

    def iter_candidates(self) -> Iterator[QueryCandidate]:
        for instance, vote in self._base.iter_candidates():
            yield QueryCandidate(instance, 1 - vote)
        self.is_exhaustive = self._base.is_exhaustive

    def estimate_votes(self, instances: Sequence[Instance]) -> Sequence[Estimate | None]:
        return _flip_estimates(self._base.estimate_votes(instances))


def _flip_estimates(estimates: Sequence[Estimate | None]) -> list[Estimate | None]:
    return [e and Estimate(1 - e.value, 1 - e.high, 1 - e.low) for e in estimates]
