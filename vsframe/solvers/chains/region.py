"""The allowed points of a product of chains."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.chains import importance_sampling
from vsframe.solvers.chains.axis import DiscretizedAxis
from vsframe.solvers.chains.component import ConnectedComponent, split_components

Heights = Sequence[Any]
"""A height on each chain."""

_MAX_BITS_LOST = 24
_MAX_CACHED_WEIGHTS = 100_000
_FLOAT_EPSILON = Fraction(1, 2**53)


def drop_unused_cuts(points: Array, cuts: Sequence[Array]) -> tuple[Array, list[list[Any]]]:
    """Return `points` with their cells renumbered, and each chain's `cuts` that some point has."""
    renumbered, used_cuts = points, []
    for chain, top in enumerate(points.max(axis=0, initial=0).tolist()):
        if top <= 1:
            used_cuts.append(cuts[chain][:top].tolist())
            continue
        renumbered = points.copy() if renumbered is points else renumbered
        used = np.unique(points[:, chain][points[:, chain] > 0])
        renumbered[:, chain] = np.searchsorted(used, points[:, chain], side="right")
        used_cuts.append(cuts[chain][used - 1].tolist())
    return renumbered, used_cuts


class Region:
    """The points on `axes` that are not forbidden by `points`, the minimal negatives as cells."""

    def __init__(self, axes: Sequence[DiscretizedAxis], points: Array) -> None:
        self.axes, self.points = axes, points
        self.floor = [axis.chain.floor for axis in axes]
        self.components = split_components(points)
        self._unconstrained = [i for i, axis in enumerate(axes) if not axis.cuts]
        self._weights: dict[tuple[int, tuple[Any, ...]], Any] = {}

    @cached_property
    def is_finite(self) -> bool:
        return all(axis.is_finite for axis in self.axes)

    def iter_maximal_points(self) -> Iterator[list[Any]]:
        """Yield the Cartesian product of the components' maximal points, reusing one list.

        Each entry is the exclusive upper height on a chain, or `None` for no bound.
        """
        stops: list[Any] = [None] * len(self.axes)
        heights = {i: (None, *axis.cuts, None) for i, axis in enumerate(self.axes) if axis.cuts}
        iterators: list[Iterator[list[int]]] = []
        while True:
            if len(iterators) < len(self.components):
                iterators.append(self.components[len(iterators)].iter_maximal_points())
            else:
                yield stops
            while iterators and (cells := next(iterators[-1], None)) is None:
                iterators.pop()
            if not iterators:
                return
            for chain, cell in zip(
                self.components[len(iterators) - 1].chains, cells or (), strict=True
            ):
                stops[chain] = heights[chain][cell]

    def count_maximal_points(self) -> int:
        return math.prod(component.maximal_count for component in self.components)

    def is_maximal(self, stops: Heights) -> bool:
        """Return whether the bounds `stops` exclude every negative, and none can be raised."""
        cells = [
            axis.find_cell(math.inf) + 1 if stop is None else axis.find_cell(stop)
            for axis, stop in zip(self.axes, stops, strict=True)
        ]
        blocked = self.points >= np.array(cells, np.int64)
        sole_blockers = self.points[blocked.sum(axis=1) == 1] == cells
        needed = sole_blockers.any(axis=0) | np.array([stop is None for stop in stops], bool)
        return bool(blocked.any(axis=1).all() and needed.all())

    def iter_allowed_points(self) -> Iterator[list[Any]]:
        """Yield the points of a finite region in lexicographic order, reusing one list."""
        heights, cells = list(self.floor), np.zeros(len(self.axes), np.int64)
        while True:
            yield heights
            for chain in reversed(range(len(heights))):
                heights[chain] += 1
                cells[chain] = self.axes[chain].find_cell(heights[chain])
                within = heights[chain] < self.axes[chain].end
                if within and not (self.points <= cells).all(axis=1).any():
                    break
                heights[chain], cells[chain] = self.floor[chain], 0
            else:
                return

    def count_points(self) -> int | float:
        return self._compute_weight(self.floor) if self.is_finite else math.inf

    def compute_fraction_above(self, heights: Heights) -> Fraction:
        """Return the fraction of the weight at or above `heights`, an allowed non-floor point."""
        above, total = self._compute_weight(heights), self._total_weight
        if self.is_finite:
            return Fraction(above, total)
        fraction = Fraction(above) / Fraction(total or 1)
        rounded = fraction.limit_denominator(10**6)  # so that rounding cannot break a tie
        fraction = rounded if abs(rounded - fraction) < 1e-14 * fraction else fraction
        return min(fraction or _FLOAT_EPSILON**20, 1 - _FLOAT_EPSILON)

    def compute_grid_fraction(self) -> Fraction:
        """Return the weight of the region as a fraction of the weight of the whole grid."""
        grid = math.prod(self._get_tail_weight(axis, axis.chain.floor) for axis in self.axes)
        return Fraction(self._total_weight) / Fraction(grid) or _FLOAT_EPSILON**20

    @cached_property
    def _total_weight(self) -> Any:
        return self._compute_weight(self.floor)

    def _compute_weight(self, heights: Heights) -> Any:
        """Count the allowed points at or above `heights`, or sum their prior if infinite."""
        checkpoint()
        weights = [self._get_tail_weight(self.axes[i], heights[i]) for i in self._unconstrained]
        for index, component in enumerate(self.components):
            key = index, tuple([heights[i] for i in component.chains])
            if (weight := self._weights.get(key)) is None:
                weight = self._compute_component_weight(component, key[1])
                if len(self._weights) < _MAX_CACHED_WEIGHTS:
                    self._weights[key] = weight
            weights.append(weight)
        return math.prod(map(int if self.is_finite else Fraction, weights))

    def _compute_component_weight(self, component: ConnectedComponent, heights: Heights) -> Any:
        axes = [self.axes[i] for i in component.chains]
        cells = list(map(DiscretizedAxis.find_cell, axes, heights))
        if all(axis.is_finite and axis.counts == [2, 1, 0] for axis in axes):
            return Fraction(component.count_above(cells), 1 if self.is_finite else 2 ** len(cells))
        bits_lost = 0 if self.is_finite else max(axis.bits_lost for axis in axes)
        scale = 1 << bits_lost + 64 if bits_lost > _MAX_BITS_LOST else 1
        tables = []
        for axis, cell, height in zip(axes, cells, heights, strict=True):
            if scale > 1:  # a negative is so close to S that floats would lose its weight
                tails = [
                    int(scale * axis.compute_exact_fraction(h)) for h in (height, *axis.cuts[cell:])
                ]
                tables.append(tails[:1] * cell + tails + [0])
            else:
                table: Sequence[Any] = axis.counts if self.is_finite else axis.fractions
                tables.append(
                    [self._get_tail_weight(axis, height)] * (cell + 1) + list(table[cell + 1 :])
                )
        return Fraction(component.compute_weight_above(cells, tables)) / scale ** len(axes)

    def _get_tail_weight(self, axis: DiscretizedAxis, height: Any) -> Any:
        return axis.count_above(height) if self.is_finite else axis.compute_fraction(height)

    def draw_samples(self, seed: int) -> importance_sampling.Samples:
        return importance_sampling.draw_samples(
            self.points, [np.array(axis.fractions) for axis in self.axes], seed
        )
