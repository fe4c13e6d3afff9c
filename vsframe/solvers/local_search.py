"""Queries for any language: try every instance or, if they are too many, climb from a sample."""

import math
import random
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING, Any

from vsframe.algorithms.verdict import Estimate
from vsframe.data.attributes import Attribute, Integer, Numeric
from vsframe.data.column import Column
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.runtime.clock import read_clock
from vsframe.runtime.timeout import checkpoint, get_tier_seconds
from vsframe.solvers.limits import MAX_LISTED
from vsframe.solvers.query_search import (
    HALF,
    QueryCandidate,
    compute_imbalance,
    iter_batches,
)

if TYPE_CHECKING:
    from vsframe.solvers.base import Solver

_MAX_INSTANCES_WITHOUT_CLIMB = 256  # instances that are simply all tried
_MAX_VALUES = 32  # of one attribute, in a climb
_START_COUNT = 16


class LocalQuerySearch:
    def __init__(self, solver: "Solver[Any]", skip: Container[Instance]) -> None:
        self.solver, self.skip = solver, skip
        self.schema = solver.language.schema
        self.is_exhaustive = False

    def get_size(self) -> int | float:
        return self.solver.size

    def estimate_votes(self, instances: Sequence[Instance]) -> Sequence[Estimate | None]:
        return self.solver.estimate_votes(Instances.of(instances, self.schema), 0)

    def find_undecided(self) -> list[Instance]:
        listable = all(0 < len(attribute.values) <= MAX_LISTED for attribute in self.schema)
        everything = islice(self.schema.instances(), MAX_LISTED) if listable else ()
        tried = chain(self._iter_samples(), self._iter_example_neighbors(), everything)
        return next(filter(None, map(self._filter_undecided, iter_batches(tried))), [])

    def iter_candidates(self) -> Iterator[QueryCandidate]:
        if self.schema.size > _MAX_INSTANCES_WITHOUT_CLIMB:
            yield from self._run_hill_climb()
        if self.is_exhaustive or self.schema.size > MAX_LISTED:
            return
        began, done, allowed_seconds = None, 0, get_tier_seconds()
        for batch in iter_batches(self.schema.instances()):
            yield from self._compute_candidates(batch)
            began, done = began or read_clock(), done + len(batch)  # the first one also counts
            checkpoint(done / self.schema.size)
            spent = read_clock() - began
            if (
                done > _MAX_INSTANCES_WITHOUT_CLIMB
                and spent * self.schema.size > 2 * allowed_seconds * done
            ):
                if self.find_undecided():  # the rest is out of reach, and there is something to ask
                    return
                allowed_seconds = math.inf
        self.is_exhaustive = True

    def _filter_undecided(self, instances: Iterable[Instance]) -> list[Instance]:
        requested = [x for x in dict.fromkeys(instances) if x not in self.skip]
        verdicts = self.solver.verdicts(Instances.of(requested, self.schema)) if requested else ()
        return [x for x, verdict in zip(requested, verdicts, strict=True) if not verdict]

    def _compute_candidates(self, instances: Iterable[Instance]) -> list[QueryCandidate]:
        if not (undecided := self._filter_undecided(instances)):
            return []
        votes = self.solver.split_votes(Instances.of(undecided, self.schema))
        return list(map(QueryCandidate, undecided, votes))

    def _run_hill_climb(self) -> Iterator[QueryCandidate]:
        """Change one attribute at a time while that makes the split more even."""
        if not (candidates := self._compute_candidates(self.find_undecided())):
            return
        yield from candidates
        best, previous_best = min(candidates, key=_get_imbalance), None
        while best != previous_best:
            previous_best = best
            for i in range(len(self.schema)):
                yield from (
                    candidates := self._compute_candidates(self._iter_neighbors(best.instance, i))
                )
                best = min([best, *candidates], key=_get_imbalance)
        # With no examples a product's votes are products too, so a local peak is the highest.
        self.is_exhaustive = (
            bool(self.solver.capabilities.factors)
            and not (len(self.solver.data) or self.skip)
            and all(0 < len(attribute.values) <= _MAX_VALUES for attribute in self.schema)
            and self._is_peak(best)
        )

    def _is_peak(self, best: QueryCandidate) -> bool:
        around = (
            x for i in range(len(self.schema)) for x in self._iter_neighbors(best.instance, i)
        )
        return all(
            candidate.vote <= best.vote <= HALF for candidate in self._compute_candidates(around)
        )

    def _iter_neighbors(self, x: Instance, i: int) -> Iterator[Instance]:
        return ((*x[:i], value, *x[i + 1 :]) for value in self._values[i] if value != x[i])

    def _iter_samples(self) -> Iterator[Instance]:
        rng = random.Random(len(self.solver.data))
        for _ in range(_START_COUNT if all(self._values) else 0):
            yield tuple(map(rng.choice, self._values))

    def _iter_example_neighbors(self) -> Iterator[Instance]:
        data = self.solver.data
        for label in (data.is_positive(), ~data.is_positive()):
            for x in data.instances.take(label.nonzero()[0][:_START_COUNT]):
                yield from (y for i in range(len(x)) for y in self._iter_neighbors(x, i))

    @cached_property
    def _values(self) -> list[Sequence[Any]]:
        return list(map(_sample_candidate_values, self.schema, self.solver.data.instances.columns))


def _get_imbalance(candidate: QueryCandidate) -> Any:
    return compute_imbalance(candidate.vote)


def _sample_candidate_values(attribute: Attribute, seen: Column) -> Sequence[Any]:
    """A spread of an attribute's values. On a number line they lie around those seen."""
    values = attribute.values or seen.get_present_values().tolist()
    if isinstance(attribute, Numeric) and not attribute.values:
        bounds = [bound for bound in (attribute.min, attribute.max) if bound is not None]
        breakpoints = sorted({*values, *bounds}) or [0]
        reach = breakpoints[-1] - breakpoints[0] or 1
        breakpoints = [breakpoints[0] - reach, *breakpoints, breakpoints[-1] + reach]
        whole = isinstance(attribute, Integer)
        between = ((a + b) // 2 if whole else a / 2 + b / 2 for a, b in pairwise(breakpoints))
        values = sorted(filter(attribute.admits, {*breakpoints, *between}))
    return values[:: -(-len(values) // _MAX_VALUES) or 1]
