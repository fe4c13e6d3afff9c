"""The version space of a language with chains, once a positive example is known.

S is one hypothesis, and the space is the region above it that the negatives allow. S, emptiness,
convergence and unanimous labels need only the points of the examples. G, the size and the votes
go to the kernel.
"""

import math
import sys
from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from vsframe.algorithms.boundary import Boundary
from vsframe.algorithms.find_s import find_most_specific_cover
from vsframe.algorithms.verdict import Estimate
from vsframe.data.column import Array, to_object_array
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance, Schema
from vsframe.errors import TooLarge, Unanswerable, Unlistable, format_option
from vsframe.language.chains import Chain
from vsframe.language.protocol import H
from vsframe.runtime import bitset
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.chains import dominance
from vsframe.solvers.chains.axis import DiscretizedAxis
from vsframe.solvers.chains.coordinate_search import CoordinateQuerySearch
from vsframe.solvers.chains.embedding import ChainEmbedding, flag_unreachable_rows
from vsframe.solvers.chains.region import Region, drop_unused_cuts
from vsframe.solvers.generic import Solution
from vsframe.solvers.query_search import QuerySearch

INFINITE_SPACE_MESSAGE = "The space has infinitely many members. S and G describe them all."

_MIN_QUERIES_TO_MINIMIZE = 1000  # from here on it pays to drop the negatives that are not minimal
_MAX_SCANNED_INSTANCES = 1000


class Chained(Solution[H]):
    """The kernel's `Solution`. A language with chains may override parts of it in `solve`."""

    language: Any

    @cached_property
    def s(self) -> H:
        """The least hypothesis that covers the positives."""
        s: H = find_most_specific_cover(self.language, self.data)[0]
        return s

    @cached_property
    def chains(self) -> Sequence[Chain]:
        return list(self.language.chains(self.s))

    def embed_instances(self, instances: Instances) -> ChainEmbedding:
        return ChainEmbedding(self.language.schema, self.chains, instances)

    def _embed_negatives(self, selected: Array) -> ChainEmbedding:
        schema, instances = self.language.schema, self.data.instances
        return ChainEmbedding(schema, self.chains, instances, selected, is_missing_at_top=True)

    @cached_property
    def _is_unreachable(self) -> Array:
        """Flag the negatives that every bound on some endless chain excludes."""
        flags = flag_unreachable_rows(self.language.schema, self.chains, self.data.instances)
        return np.asarray(flags & ~self.data.is_positive())

    @cached_property
    def _is_embedded(self) -> Array:
        return np.asarray(~self.data.is_positive() & ~self._is_unreachable)

    @cached_property
    def _negative_embedding(self) -> ChainEmbedding:
        return self._embed_negatives(self._is_embedded)

    @cached_property
    def _negative_points_by_row(self) -> tuple[Array, Array]:
        return self._negative_embedding.compute_points(self._negative_embedding.cuts)

    @property
    def _negative_points(self) -> Array:
        return self._negative_points_by_row[0]

    @cached_property
    def _negative_supports(self) -> Array:
        return dominance.pack_supports(self._negative_points)

    @cached_property
    def _minimal_points(self) -> Array:
        with track_task("Finding the closest negatives"):
            return dominance.find_minimal_points(
                self._negative_points, are_distinct=True, supports=self._negative_supports
            )

    @cached_property
    def _caps(self) -> list[Any]:
        """For each chain, the lowest negative that is raised on it alone, or `None`."""
        alone = self._negative_points[bitset.count_elements(self._negative_supports) == 1]
        if not len(alone):
            return [None] * len(self.chains)
        return [
            cuts.item(cells[cells > 0].min() - 1) if cells.any() else None
            for cuts, cells in zip(self._negative_embedding.cuts, alone.T, strict=True)
        ]

    @cached_property
    def region(self) -> Region:
        points, used_cuts = drop_unused_cuts(self._minimal_points, self._negative_embedding.cuts)
        axes = [
            DiscretizedAxis(chain, used_cuts[i], self._caps[i], self._compute_prior_scale(i))
            for i, chain in enumerate(self.chains)
        ]
        return Region(axes, points)

    def _compute_prior_scale(self, i: int) -> Fraction:
        """The scale of the prior on an endless chain: the range of the examples along it."""
        chain = self.chains[i]
        if chain.top < math.inf:
            return Fraction(1)
        column = self.data.instances.columns[self.language.schema.index(chain.attribute)]
        heights = np.asarray(chain.height(column.get_present_values()))
        low, high = heights.item(heights.argmin()), heights.item(heights.argmax())
        return Fraction(high) - Fraction(low) or Fraction(1)

    @cached_property
    def is_empty(self) -> bool:
        return bool(self._negative_embedding.is_at_floor().any())

    @cached_property
    def has_converged(self) -> bool:
        return not self.is_empty and all(
            chain.floor == chain.top or (not chain.dense and cap == chain.floor + 1)
            for chain, cap in zip(self.chains, self._caps, strict=True)
        )

    @cached_property
    def S(self) -> Boundary[H]:
        return Boundary([] if self.is_empty else [self.s])

    @property
    def G(self) -> Boundary[H]:  # not cached: a cycle would keep its memory after the space is gone
        if self.is_empty:
            return Boundary([])
        if self._is_unreachable.any():
            self._check_unreachable_negatives()
        return LazyGeneralBoundary(self)

    def _check_unreachable_negatives(self) -> None:
        """G has no greatest members if only an arbitrarily distant bound excludes some negative."""
        points, group = self._embed_negatives(self._is_unreachable).compute_points(
            self._negative_embedding.cuts
        )
        is_excluded = dominance.is_forbidden(self._minimal_points, points)[group]
        if not is_excluded.all():
            row = self.data.rows[self._is_unreachable][is_excluded.argmin()]
            raise Unlistable(
                f"G cannot be listed: negative row {row} lacks an unbounded number, so any bound on"
                " that number excludes the row, and no such bound is the loosest. Declare the"
                f" number's min and max in a schema, or give {format_option('missing', 'drop')}."
            )

    @cached_property
    def size(self) -> int | float:
        if self.is_empty:
            return 0
        ends = zip(self.chains, self._caps, strict=True)
        if not all(DiscretizedAxis(chain, (), cap, Fraction(1)).is_finite for chain, cap in ends):
            return math.inf
        with track_task("Counting the space"):
            return self.region.count_points()

    def members(self) -> Iterator[H]:
        if self.is_empty:
            return iter(())
        if not self.region.is_finite:
            raise Unlistable(INFINITE_SPACE_MESSAGE)
        chains = self.chains
        return (
            self.language.rise(
                self.s,
                [None if h == c.top else h + 1 for c, h in zip(chains, heights, strict=True)],
            )
            for heights in self.region.iter_allowed_points()
        )

    def verdicts(self, instances: Instances) -> Array:
        embedding = self.embed_instances(instances)
        points, group = embedding.compute_points(self._negative_embedding.cuts)
        negatives = (
            self._minimal_points
            if len(points) >= _MIN_QUERIES_TO_MINIMIZE
            else self._negative_points
        )
        forbidden = dominance.is_forbidden(negatives, points.astype(negatives.dtype, copy=False))
        return np.asarray(embedding.is_at_floor().astype(np.int8) - forbidden.take(group))

    def verdict(self, x: Any) -> int:
        return int(self.verdicts(Instances.of([x], self.language.schema))[0])

    def split_votes(self, instances: Instances) -> Sequence[Fraction]:
        distinct, group = self._compute_distinct_heights(instances)
        votes: list[Fraction] = []
        with track_task("Counting votes"):
            for heights in distinct:
                checkpoint(len(votes) / len(distinct))
                votes.append(self.region.compute_fraction_above(heights))
        return list(to_object_array(votes)[group])

    def _compute_distinct_heights(self, instances: Instances) -> tuple[list[list[Any]], Array]:
        """Return the distinct vectors of heights of `instances`, and the index of each row's."""
        embedding = self.embed_instances(instances)
        points, group = embedding.compute_points(embedding.cuts)
        levels = [
            [c.floor, *cuts.tolist()] for c, cuts in zip(self.chains, embedding.cuts, strict=True)
        ]
        return [list(map(list.__getitem__, levels, cells)) for cells in points.tolist()], group

    def estimate_size(self, seed: int) -> Estimate:
        if self.is_empty or not self.region.is_finite:
            raise Unanswerable(f"There is nothing to estimate: the size is {self.size}.")
        with track_task("Estimating the size"):
            share = self.region.draw_samples(seed).estimate_fraction()
        grid = math.prod(axis.counts[0] for axis in self.region.axes)
        value, low, high = (Fraction(round(grid * x)) for x in (share.value, share.low, share.high))
        return Estimate(value, max(low, Fraction(1)), high)

    def estimate_votes(self, instances: Instances, seed: int) -> Sequence[Estimate | None]:
        verdicts = self.verdicts(instances)
        certain = (Estimate(*[Fraction(vote)] * 3) for vote in (1, 0))
        votes = to_object_array([None, *certain])[verdicts]
        if (rows := np.flatnonzero((verdicts == 0) & instances.is_complete())).size:
            distinct, group = self._compute_distinct_heights(instances.take(rows))
            with track_task("Estimating votes"):
                samples = self.region.draw_samples(seed)
                estimates: list[Estimate] = []
                for heights in distinct:
                    checkpoint(len(estimates) / len(distinct))
                    estimates.append(
                        samples.estimate_vote(
                            list(map(DiscretizedAxis.compute_fraction, self.region.axes, heights))
                        )
                    )
            votes[rows] = to_object_array(estimates)[group]
        return list(votes)

    def find_certain_negative_majorities(self, instances: Instances) -> Array:
        """Flag the `instances` that under half of the grid covers, ignoring most negatives.

        The space is closed downwards and covering an instance is closed upwards, so by Harris's
        inequality its vote is at most that share.
        """
        shares = np.ones(len(instances))
        embedding = self.embed_instances(instances)
        for i, (chain, column, heights) in enumerate(embedding.iter_heights()):
            if (is_raised := heights > chain.floor).any():
                axis = DiscretizedAxis(chain, (), self._caps[i], self._compute_prior_scale(i))
                fractions = np.ones(len(heights))
                fractions[is_raised] = list(map(axis.compute_fraction, heights[is_raised].tolist()))
                shares *= column.map_to_rows(fractions, missing=1)
        return shares < 0.5 - 1e-9

    def get_query_searches(self, skip: Container[Instance]) -> list[QuerySearch]:
        searches: list[QuerySearch] = [CoordinateQuerySearch(self, skip)]
        # The axes miss good queries once some are skipped, so a small schema is scanned first.
        is_scan_first = skip and self.language.schema.size <= _MAX_SCANNED_INSTANCES
        scans = super().get_query_searches(skip)
        return scans + searches if is_scan_first else searches + scans

    def get_covered_instance(self) -> Instance:
        """Return a complete instance that `s` covers."""
        rows = zip(self.data.instances.columns, self._first_known_rows, strict=True)
        return tuple(column.values.item(column.codes[row]) for column, row in rows)

    @cached_property
    def _first_known_rows(self) -> list[int]:
        """For each attribute, the index of the first positive that has a value for it."""
        positives = np.flatnonzero(self.data.is_positive())
        columns = self.data.instances.columns
        return [int(positives[(column.codes[positives] >= 0).argmax()]) for column in columns]

    @cached_property
    def _support_rows(self) -> list[int]:
        """The indices of a few positives that give the same S as all of them.

        They are the first with each attribute and, on each chain that rises from those, the
        highest.
        """
        positives, first_rows = np.flatnonzero(self.data.is_positive()), set(self._first_known_rows)
        first = Chained(self.language, self.data.take(sorted(first_rows)))
        embedding = first.embed_instances(self.data.instances.take(positives))
        highest = {
            int(positives[(column.codes == heights.argmax()).argmax()])
            for chain, column, heights in embedding.iter_heights()
            if heights.max() > chain.floor
        }
        return sorted(first_rows | highest)

    def get_conflict_candidates(self) -> Sequence[int]:
        covered = np.flatnonzero(self._is_embedded)[self._negative_embedding.is_at_floor().argmax()]
        return sorted([*self._support_rows, int(covered)])

    def get_evidence_candidates(self, x: Instance, label: bool, similarity: Array) -> Sequence[int]:
        if label:
            return self._support_rows
        schema = self.language.schema  # only the attributes with chains, which may be few
        indices = sorted({0, *(schema.index(chain.attribute) for chain in self.chains)})
        used = Schema(schema[i] for i in indices)
        embedding = ChainEmbedding(used, self.chains, Instances.of([[x[i] for i in indices]], used))
        point = embedding.compute_points(self._negative_embedding.cuts)[0]
        points, group = self._negative_points_by_row
        below = np.flatnonzero(self._is_embedded)[np.asarray((points <= point).all(axis=1))[group]]
        return sorted([*self._support_rows, int(below[similarity[below].argmax()])])


class LazyGeneralBoundary(Boundary[H]):
    """G, held as packed points. A hypothesis is made only when iteration comes to it."""

    def __init__(self, solver: Chained[H]) -> None:
        self._solver = solver

    @property
    def size(self) -> int:
        with track_task("Finding all of G"):
            return self._solver.region.count_maximal_points()

    def __len__(self) -> int:
        if self.size > sys.maxsize:
            raise TooLarge("G has too many members for len(). Use G.size.")
        return self.size

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[H]:
        solver = self._solver
        return (
            solver.language.rise(solver.s, stops) for stops in solver.region.iter_maximal_points()
        )

    def __contains__(self, h: Any) -> bool:
        solver = self._solver
        try:
            stops = [self._find_stop(h, i) for i in range(len(solver.chains))]
        except (TypeError, AttributeError, IndexError):  # no hypothesis of this language
            return False
        return bool(solver.language.rise(solver.s, stops) == h) and solver.region.is_maximal(stops)

    def _find_stop(self, h: H, chain: int) -> Any:
        """The lowest cut of a chain that h stays below."""
        solver = self._solver
        stops: list[Any] = [None] * len(solver.chains)

        def is_below(cut: Any) -> bool:
            stops[chain] = cut
            return bool(
                solver.language.more_general_or_equal(solver.language.rise(solver.s, stops), h)
            )

        cuts = solver.region.axes[chain].cuts
        return [*cuts, None][bisect_left(cuts, True, key=is_below)]
