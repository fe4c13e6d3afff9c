"""The version space of a product language in which no positive has a value for some attributes.

On those free attributes S splits into every combination of minimal constraints, which may be very
many. Emptiness, labels and the size are computed without listing the combinations.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, product
from typing import Any

import numpy as np

from vsframe.algorithms.boundary import Boundary, compute_boundary_from_examples
from vsframe.algorithms.candidate_elimination import Hypotheses
from vsframe.data.column import Array
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.errors import TooLarge, Unlistable
from vsframe.language.chains import Chain
from vsframe.language.factor import ANY, Factor
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.chains.embedding import ChainEmbedding, flag_unreachable_rows
from vsframe.solvers.chains.negatives_only import NegativesOnlySolver
from vsframe.solvers.chains.solver import INFINITE_SPACE_MESSAGE
from vsframe.solvers.limits import MAX_LISTED


class PartialAnchorSolver(NegativesOnlySolver[Any]):
    @cached_property
    def _factors(self) -> Sequence[Factor]:
        assert self.capabilities.factors
        return self.capabilities.factors

    @cached_property
    def _anchor(self) -> dict[int, Any]:
        """The least constraint on each attribute that is not free, by attribute index."""
        columns = self.data.instances.take(self.data.is_positive()).columns
        values = [column.get_present_values() for column in columns]
        return {i: f.enclose(values[i]) for i, f in enumerate(self._factors) if len(values[i])}

    @cached_property
    def _free(self) -> list[int]:
        return [i for i in range(len(self._factors)) if i not in self._anchor]

    @cached_property
    def _chains(self) -> list[Chain]:
        constraints = ((self._factors[i], c) for i, c in self._anchor.items() if c is not ANY)
        return [chain for factor, c in constraints for chain in factor.chains(c)]

    @cached_property
    def _embedding(self) -> ChainEmbedding:
        negatives = self.data.instances.take(~self.data.is_positive())
        return ChainEmbedding(self.language.schema, self._chains, negatives, is_missing_at_top=True)

    @cached_property
    def _negatives_at_floor(self) -> list[Instance]:
        """The negatives that only a free attribute can exclude."""
        return [self.negatives[i] for i in np.flatnonzero(self._embedding.is_at_floor()).tolist()]

    def get_least_cover(self, x: Instance) -> Any:
        constraints = list(super().get_least_cover(x))
        for i, c in self._anchor.items():
            is_any = c is ANY or constraints[i] is ANY
            constraints[i] = ANY if is_any else self._factors[i].join(c, constraints[i])
        return tuple(constraints)

    def _must_cover_one(self, negatives: Sequence[Instance], free: Sequence[int]) -> bool:
        """Return whether all constraints on the `free` attributes cover one of `negatives`."""
        atom_count, atoms = 1, []
        for i in free if negatives else ():
            factor = self._factors[i]
            if factor.count() == 1:
                continue
            values = {x[i] for x in negatives} - {None}
            if _can_exclude(factor, values):
                return False
            least = {value: factor.least(value) for value in values}
            atoms.append((i, {v: c for v, c in least.items() if not list(factor.without(c, v))}))
            atom_count *= len(set(atoms[-1][1].values()))
        covered = {
            tuple(by_value[x[i]] for i, by_value in atoms)
            for x in negatives
            if all(x[i] in by_value for i, by_value in atoms)
        }
        return len(covered) == atom_count

    @cached_property
    def is_empty(self) -> bool:
        return self._must_cover_one(self._negatives_at_floor, self._free)

    @cached_property
    def has_converged(self) -> bool:
        return self.size == 1

    def verdict(self, x: Instance) -> int:
        return int(self.verdicts(Instances.of([x], self.language.schema))[0])

    def verdicts(self, instances: Instances) -> Array:
        """A label is unanimous if an example with the other label would empty the space."""
        embedding = ChainEmbedding(self.language.schema, self._chains, instances)
        points, group = embedding.compute_points(self._embedding.cuts)
        negative_points, negative_group = self._embedding.compute_points(self._embedding.cuts)
        is_reachable = ~flag_unreachable_rows(
            self.language.schema, self._chains, self._compact_negatives
        )
        is_at_floor, verdicts = embedding.is_at_floor(), np.zeros(len(instances), np.int8)
        for row, x in enumerate(instances):
            checkpoint(row / len(instances))
            if is_at_floor[row] and self._must_cover_one(
                [*self._negatives_at_floor, x], self._free
            ):
                verdicts[row] = 1
                continue
            is_below = (negative_points <= points[group[row]]).all(axis=1)[negative_group]
            negatives = [
                self.negatives[i] for i in np.flatnonzero(is_below & is_reachable).tolist()
            ]
            for i in self._free:
                factor = self._factors[i]
                if x[i] is not None and (c := factor.least(x[i])) is not ANY:
                    negatives = [
                        n for n in negatives if n[i] is not None and factor.allows(c, n[i])
                    ]
            verdicts[row] = -self._must_cover_one(
                negatives, [i for i in self._free if x[i] is None]
            )
        return verdicts

    def find_member(self, x: Instance, label: bool) -> Any:
        if label:
            return self.get_least_cover(x)
        return next(s for s in self._iter_minimal() if not self.language.covers(s, x))

    def _iter_minimal(self) -> Iterator[Any]:
        choices = [
            [self._anchor[i]] if i in self._anchor else factor.list_minimal_constraints()
            for i, factor in enumerate(self._factors)
        ]
        fits = self.capabilities.fits_incomplete
        assert fits
        for s in product(*choices):
            checkpoint()
            if all(fits(s, x, False) for x in self._negatives_at_floor):
                yield s

    @cached_property
    def S(self) -> Boundary[Any]:
        if self.is_empty:
            return Boundary([])
        count = math.prod(len(self._factors[i].list_minimal_constraints()) for i in self._free)
        if count > MAX_LISTED // 10:
            name = self.language.schema[self._free[0]].name
            raise TooLarge(
                f"S has about {count:,} members, since no positive example has a value for"
                f" {len(self._free)} attributes, such as {name}."
            )
        return Boundary(self._iter_minimal())

    @cached_property
    def _secondary_boundary(self) -> Hypotheses:
        """G, checked against the positives and not against S."""
        with track_task("Finding G"):
            return compute_boundary_from_examples(
                self.language, self._secondary, self.negatives, lambda h: self._fits_label(h, True)
            )

    def count_unconstrained(self) -> int | float:
        lengths = (
            math.inf if c.dense and c.floor < c.top else c.top - c.floor + 1 for c in self._chains
        )
        counts = [*lengths, *(self._factors[i].count() for i in self._free)]
        return math.inf if math.inf in counts else math.prod(map(int, counts))

    @cached_property
    def size(self) -> int | float:
        if self.is_empty:
            return 0
        if self.count_unconstrained() < math.inf:
            return super().size
        # The space is finite only if negatives bound it above each member of S, so S is small.
        return math.inf if self._is_infinite else len(self._members)

    @cached_property
    def _is_infinite(self) -> bool:
        return self.count_unconstrained() == math.inf and (
            any(self._factors[i].count() == math.inf for i in self._free)
            or any(self.solve_above(s).size == math.inf for s in self._iter_minimal())
        )

    def members(self) -> Iterator[Any]:
        if self.is_empty:
            return
        if self._is_infinite:
            raise Unlistable(INFINITE_SPACE_MESSAGE)
        for index, s in enumerate(self._iter_minimal()):
            earlier = list(islice(self._iter_minimal(), index))
            for h in self.solve_above(s).members():
                if not any(self.language.more_general_or_equal(h, other) for other in earlier):
                    yield h

    def find_certain_negative_majorities(self, instances: Instances) -> Array:
        return np.zeros(len(instances), bool)


def _can_exclude(factor: Factor, values: set[Any]) -> bool:
    """Return whether some constraint of `factor` allows none of `values`."""
    stack, visited = [ANY], set()
    while stack:
        checkpoint()
        c = stack.pop()
        if not (allowed := [v for v in values if c is ANY or factor.allows(c, v)]):
            return True
        stack += (narrower := [d for d in factor.without(c, allowed[0]) if d not in visited])
        visited.update(narrower)
    return False
