"""The version space of a language with chains, while there are only negative examples.

With no positive there is nothing for the chains to rise from. So each question is put to the
spaces that would result if some instance were positive.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from attrs import evolve

from vsframe.algorithms.boundary import Boundary
from vsframe.data.column import Array, Column, to_object_array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.errors import Unlistable
from vsframe.language.factor import ANY, Factor
from vsframe.language.protocol import H
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.chains.region import Region
from vsframe.solvers.chains.solver import INFINITE_SPACE_MESSAGE, Chained
from vsframe.solvers.generic import Solution

_MAX_SEED_INSTANCES = 64  # instances that are tried, to find a few that are not negative


class NegativesOnlySolver(Solution[H]):
    def get_least_cover(self, x: Instance) -> Any:
        """Return the least hypothesis that covers every completion of `x`, and the positives."""
        if factors := self.capabilities.factors:
            return tuple(ANY if v is None else f.least(v) for f, v in zip(factors, x, strict=True))
        return next(iter(self.language.min_generalizations(self._bottom, x)))

    def solve_above(
        self, floor: H, negative_count: int | None = None, x: Instance | None = None
    ) -> Chained[H]:
        """Return the solver of the hypotheses above `floor` that fit the first negatives.

        `x`, an instance that `floor` covers, counts in the scale of the prior.
        """
        schema = self.data.schema
        seeds = Instances.of([] if x is None else [x], schema)
        instances = seeds.concat(self._compact_negatives.take(slice(negative_count)))
        rows = np.arange(len(instances))
        labels = Column(to_object_array([True, False]), (rows >= len(seeds)).astype(np.int8))
        solver = Chained(self.language, Dataset(schema, instances, labels, True, rows))
        solver.s = floor
        return solver

    def assume_positive(self, x: Instance, negative_count: int | None = None) -> Chained[H]:
        return self.solve_above(self.get_least_cover(x), negative_count, x)

    @cached_property
    def _compact_negatives(self) -> Instances:
        """A few rows of a large table would otherwise carry all its values into each space."""
        negatives = self.data.instances.take(~self.data.is_positive())
        return Instances(tuple(column.drop_unused_values() for column in negatives.columns))

    def count_unconstrained(self) -> int | float:
        """Return the number of hypotheses that fit the positives."""
        assert self.capabilities.count
        return self.capabilities.count()

    @cached_property
    def size(self) -> int | float:
        """Subtract, for each negative, the hypotheses for which it is the first error."""
        size = self.count_unconstrained()
        with track_task("Counting the space"):
            for index, x in enumerate(self.negatives if size < math.inf else ()):
                checkpoint(index / len(self.negatives))
                size -= self.assume_positive(x, index).size
        return size

    @cached_property
    def has_converged(self) -> bool:
        schema = self.language.schema
        if not schema.is_finite:  # a real range may still be one point
            return self.size == 1
        return len(self.S) == 1 and all(map(self.verdict, schema.instances()))

    @cached_property
    def G(self) -> Boundary[H]:
        if self.negatives and not self.is_empty:
            return NegativesOnlyGeneralBoundary(self)
        return Boundary([] if self.is_empty else self._secondary_boundary)

    def verdict(self, x: Instance) -> int:
        """Usually only the bottom is below the least cover of `x`.

        That cover then covers a negative only if it is the negative's own, which is one lookup.
        """
        if self.language.covers(self._bottom, x):
            return 1
        least = self.get_least_cover(x)
        if list(self.language.min_specializations(least, x)) != [self._bottom]:
            return super().verdict(x)
        return -1 if least in self._negative_covers else 0

    @cached_property
    def _bottom(self) -> H:
        return next(iter(self.language.most_specific()))

    @cached_property
    def _negative_covers(self) -> set[H]:
        return set(map(self.get_least_cover, self.negatives))

    def members(self) -> Iterator[H]:
        if self.count_unconstrained() == math.inf:
            raise Unlistable(INFINITE_SPACE_MESSAGE)
        hypotheses = self.capabilities.hypotheses
        return self._filter_members(hypotheses()) if hypotheses else super().members()

    def split_votes(self, instances: Instances) -> Sequence[Fraction]:
        if self.size < math.inf:
            return [Fraction(int(self.assume_positive(x).size), int(self.size)) for x in instances]
        # Even odds that the concept is anywhere near x, and then the usual prior around x.
        return [self._compute_prior_around(x) / 2 for x in instances]

    def _compute_prior_around(self, x: Instance) -> Fraction:
        """Return the uncapped prior of the hypotheses above `x` that cover no negative."""
        region = self.assume_positive(x).region
        axes = [evolve(axis, cap=None) for axis in region.axes]
        return Region(axes, region.points).compute_grid_fraction()

    def find_certain_negative_majorities(self, instances: Instances) -> Array:
        """Under half of the space can cover an instance if few hypotheses of the language do."""
        if not len(instances) or not self.capabilities.factors or self.size == math.inf:
            return np.zeros(len(instances), bool)
        max_covering_count: int | float = 1
        for factor, column in zip(self.capabilities.factors, instances.columns, strict=True):
            has_missing = (column.codes < 0).any()
            values = (
                factor.attribute.values if has_missing else column.get_present_values().tolist()
            )
            max_covering_count *= max(
                (_count_generalizations(factor, factor.least(value)) for value in values),
                default=math.inf,
            )
        return np.full(len(instances), 2 * max_covering_count < self.size)


def _count_generalizations(factor: Factor, c: Any) -> int | float:
    checkpoint()
    return 1 if c is ANY else math.prod(chain.top - chain.floor + 1 for chain in factor.chains(c))


class NegativesOnlyGeneralBoundary(Boundary[H]):
    """G by the generic operator, which is slow.

    So that the first members come at once, iteration begins with G of a few spaces that have an
    assumed positive. Their members are maximal here too.
    """

    def __init__(self, solver: NegativesOnlySolver[H]) -> None:
        self._solver = solver

    @cached_property
    def _members(self) -> dict[H, None]:  # type: ignore[override]
        return dict.fromkeys(self._solver._secondary_boundary)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[H]:
        yielded: set[H] = set()
        partial_count = 0 if "_members" in vars(self) else 4
        for boundary in islice(filter(None, self._iter_partial_boundaries()), partial_count):
            for h in boundary:
                if h not in yielded:
                    yielded.add(h)
                    yield h
        yield from (h for h in self._members if h not in yielded)

    def _iter_partial_boundaries(self) -> Iterator[Boundary[H]]:
        solver = self._solver
        if solver.data.schema.is_finite:
            for x in islice(solver.data.schema.instances(), _MAX_SEED_INSTANCES):
                if all(a.admits(value) for a, value in zip(solver.language.schema, x, strict=True)):
                    yield solver.assume_positive(x).G
