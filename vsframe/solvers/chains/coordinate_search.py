"""Queries on the kernel, where the instances need not be listed.

An instance's vote depends only on its heights, and falls as any of them rises. So start from a
positive example and move one attribute at a time along an axis: values that rise on one chain.
Bisection finds where the vote passes a half. Only an instance with more than half of the vote can
be improved by moving a second attribute. Where every chain has one step there is none, and the best
query is among as many instances as there are chains.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vsframe.algorithms.verdict import Estimate
from vsframe.data.attributes import Integer, Numeric
from vsframe.data.column import to_narrowest_array
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.runtime.clock import read_clock
from vsframe.runtime.timeout import Tier, checkpoint, get_tier_seconds
from vsframe.solvers.chains.axis import DiscretizedAxis
from vsframe.solvers.query_search import (
    HALF,
    IMBALANCE_TOLERANCE,
    QueryCandidate,
    compute_imbalance,
)

if TYPE_CHECKING:
    from vsframe.solvers.chains.solver import Chained

_MIN_LINE_LENGTH = 4096  # unseen whole numbers from which a range is taken as a line
_MAX_HEIGHTS = 10**7  # worked out for one attribute
_MAX_DISTANCE = 1e300
_REFINEMENT_IMBALANCE = Fraction(1, 500)


class SearchAxis(NamedTuple):
    """Values of an attribute in rising order or, for a number line, the direction to go in."""

    attribute: int
    values: Sequence[Any] = ()
    direction: int = 0


class CoordinateQuerySearch:
    def __init__(self, solver: "Chained[Any]", skip: Container[Instance]) -> None:
        self.solver, self.skip, self.schema = solver, skip, solver.language.schema
        self.is_exhaustive = not skip
        self.base = solver.get_covered_instance()
        self._chains_by_attribute: dict[int, list[int]] = defaultdict(
            list
        )  # each attribute's chains
        indices = {name: i for i, name in enumerate(self.schema.names)}
        for number, chain in enumerate(solver.chains):
            if chain.floor < chain.top:
                self._chains_by_attribute[indices[chain.attribute]].append(number)
        self._floor = [chain.floor for chain in solver.chains]
        self._candidates: list[QueryCandidate] = []

    def get_size(self) -> int | float:
        return self.solver.size

    def estimate_votes(self, instances: Sequence[Instance]) -> Sequence[Estimate | None]:
        return self.solver.estimate_votes(Instances.of(instances, self.schema), 0)

    def find_undecided(self) -> list[Instance]:
        """Return a few instances on each axis, up to where the vote has surely fallen to a half."""

        def estimate_vote(axis: SearchAxis, value: Any) -> Fraction:
            """The vote if the negatives did not tie the chains together."""
            heights = self._compute_heights(self._floor, axis.attribute, value)
            if heights == self._floor or self._is_forbidden(heights):
                return Fraction(heights == self._floor)
            share = math.prod(
                map(DiscretizedAxis.compute_fraction, self.solver.region.axes, heights)
            )
            return min(max(Fraction(share), IMBALANCE_TOLERANCE), 1 - IMBALANCE_TOLERANCE)

        candidates = []
        for axis in self._axes:
            values = self._truncate_at_half(axis, partial(estimate_vote, axis))
            subset = values[:: _get_length(values) // 4 or 1]
            candidates += [
                _replace_value(self.base, axis.attribute, v)
                for v in subset
                if 0 < estimate_vote(axis, v) < 1
            ]
        return [x for x in candidates if x not in self.skip]

    def iter_candidates(self) -> Iterator[QueryCandidate]:
        # Many splits are equally even. Rotation stops one real attribute from getting every query.
        turn = len(self.solver.data) % len(self._axes) if self._has_lines else 0
        axes, least = [], Fraction(1)
        for axis in self._axes[turn:] + self._axes[:turn]:
            vote = partial(self._compute_vote, self.base, self._floor, axis.attribute)
            axes.append(SearchAxis(axis.attribute, self._truncate_at_half(axis, vote)))
            for candidate in self._pop_candidates():
                least = min(least, compute_imbalance(candidate.vote))
                yield candidate
        began = read_clock()
        for candidate in self._combine_axes(sorted(axes, key=lambda axis: axis.attribute)):
            least = min(least, compute_imbalance(candidate.vote))
            yield candidate
            if least < _REFINEMENT_IMBALANCE and read_clock() - began > get_tier_seconds(
                Tier.AUXILIARY
            ):
                self.is_exhaustive = False
                return

    def _combine_axes(self, axes: list[SearchAxis]) -> Iterator[QueryCandidate]:
        """Moves of several attributes. Only an axis's last value can lack most of the vote."""
        for axis in axes:
            values = axis.values[:-1]
            if (
                axis.values
                and self._compute_vote(self.base, self._floor, axis.attribute, axis.values[-1])
                > HALF
            ):
                values = axis.values
            yield from self._extend_move(self.base, self._floor, axis, values, axes)

    def _extend_move(
        self,
        x: Instance,
        start_heights: list[Any],
        axis: SearchAxis,
        values: Sequence[Any],
        axes: list[SearchAxis],
    ) -> Iterator[QueryCandidate]:
        """Move x to each of these values, which have most of the vote, and then move it again."""
        later = [other for other in axes if other.attribute > axis.attribute]
        for value in reversed(values if later else ()):
            y, heights = (
                _replace_value(x, axis.attribute, value),
                self._compute_heights(start_heights, axis.attribute, value),
            )
            passed = []
            for other in later:
                vote = partial(self._compute_vote, y, heights, other.attribute)
                passed.append(other.values[: _count_majority_values(other.values, vote)])
                yield from self._pop_candidates()
            for other, subset in zip(later, passed, strict=True):
                yield from self._extend_move(y, heights, other, subset, later)

    def _pop_candidates(self) -> list[QueryCandidate]:
        candidates, self._candidates = self._candidates, []
        return sorted(candidates, key=lambda candidate: compute_imbalance(candidate.vote))

    # Votes.

    def _compute_vote(
        self, x: Instance, start_heights: list[Any], attribute: int, value: Any
    ) -> Fraction:
        """The vote for x with one more value changed. A split that occurs is recorded."""
        checkpoint()
        heights = self._compute_heights(start_heights, attribute, value)
        if heights == self._floor or self._is_forbidden(heights):
            return Fraction(heights == self._floor)
        vote = self.solver.region.compute_fraction_above(heights)
        if (y := _replace_value(x, attribute, value)) not in self.skip:
            self._candidates.append(QueryCandidate(y, vote))
        return vote

    def _compute_heights(self, start_heights: list[Any], attribute: int, value: Any) -> list[Any]:
        heights, values = list(start_heights), to_narrowest_array([value])
        for number in self._chains_by_attribute[attribute]:
            height = np.asarray(self.solver.chains[number].height(values)).item(0)
            heights[number] = max(self._floor[number], height + 0)
        return heights

    def _is_forbidden(self, heights: list[Any]) -> bool:
        region = self.solver.region
        cells = [
            grid_axis.find_cell(height)
            for grid_axis, height in zip(region.axes, heights, strict=True)
        ]
        return bool((region.points <= np.array(cells)).all(axis=1).any())

    # Axes.

    @cached_property
    def _axes(self) -> list[SearchAxis]:
        return [
            axis
            for attribute in sorted(self._chains_by_attribute)
            for axis in self._build_axes(attribute)
        ]

    @property
    def _has_lines(self) -> bool:
        return any(axis.direction for axis in self._axes)

    def _build_axes(self, i: int) -> list[SearchAxis]:
        attribute, chains = (
            self.schema[i],
            [self.solver.chains[n] for n in self._chains_by_attribute[i]],
        )
        seen = self.solver.data.instances.columns[i].get_present_values()
        long = isinstance(attribute.values, range) and len(
            attribute.values
        ) > _MIN_LINE_LENGTH + len(seen)
        if isinstance(attribute, Numeric) and (long or not attribute.values) and len(chains) <= 2:
            return [SearchAxis(i, direction=1), SearchAxis(i, direction=-1)]
        listed = attribute.values or seen.tolist()
        values = listed[: _MAX_HEIGHTS // len(chains)]
        self.is_exhaustive &= len(values) == len(attribute.values)
        array, raised = to_narrowest_array(values), defaultdict(list)
        for number, chain in enumerate(chains):
            heights = np.asarray(chain.height(array))
            for index in np.flatnonzero(heights > chain.floor).tolist():
                raised[index].append((number, heights.item(index)))
        # Values at one height are alike. One that rises on several chains is an axis by itself.
        axes: dict[Any, dict[Any, Any]] = defaultdict(dict)
        for index, coordinates in sorted(raised.items()):
            key = coordinates[0][0] if len(coordinates) == 1 else tuple(coordinates)
            axes[key].setdefault(coordinates[0][1], values[index])
        return [SearchAxis(i, [axis[height] for height in sorted(axis)]) for axis in axes.values()]

    def _truncate_at_half(self, axis: SearchAxis, vote: Callable[[Any], Fraction]) -> Sequence[Any]:
        """Return the values of `axis` up to the first that has at most half of the vote."""
        attribute, values = self.schema[axis.attribute], axis.values
        if axis.direction:
            assert isinstance(attribute, Numeric)
            start = self.base[axis.attribute]
            end = _find_bracket_end(attribute, start, axis.direction, vote)
            if not isinstance(attribute, Integer):
                halfway = _bisect_real(start, end, vote)
                self.is_exhaustive &= (
                    not self._candidates
                )  # on a line, only an even split is the best
                return halfway
            values = range(int(start), int(end) + axis.direction, axis.direction)

            def is_raised(value: int) -> bool:
                return self._compute_heights(self._floor, axis.attribute, value) != self._floor

            values = values[_find_first_index(values, is_raised) :]
        return values[: _count_majority_values(values, vote) + 1]


def _replace_value(x: Instance, attribute: int, value: Any) -> Instance:
    return (*x[:attribute], value, *x[attribute + 1 :])


def _get_length(values: Sequence[Any]) -> int:
    """`len`, which cannot measure a very long range."""
    return abs(values[-1] - values[0]) + 1 if values and isinstance(values, range) else len(values)


def _find_first_index(values: Sequence[Any], predicate: Callable[[Any], bool]) -> int:
    """Return the first index from which `predicate` holds. `bisect` fails on a huge range."""
    low, high = 0, _get_length(values)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if predicate(values[middle]) else (middle + 1, high)
    return low


def _count_majority_values(values: Sequence[Any], vote: Callable[[Any], Fraction]) -> int:
    """How many values have more than half of the vote. Those on both sides of that get tried."""
    return _find_first_index(values, lambda value: vote(value) <= HALF)


def _find_bracket_end(
    line: Numeric, start: Any, direction: int, vote: Callable[[Any], Fraction]
) -> Any:
    """The end of the line or, if it has none, a number with at most half of the vote."""
    if (bound := line.max if direction > 0 else line.min) is not None:
        return bound
    reach = 1
    while reach < _MAX_DISTANCE and vote(start + direction * reach) > HALF:
        reach *= 10
    return start + direction * reach


def _bisect_real(inner: float, outer: float, vote: Callable[[Any], Fraction]) -> list[float]:
    """A real number with half of the vote, and few digits."""
    if vote(outer) >= HALF:
        return [outer]
    while (middle := _find_shortest_decimal_between(inner, outer)) not in (inner, outer):
        if compute_imbalance(share := vote(middle)) <= IMBALANCE_TOLERANCE:
            return [middle]
        inner, outer = (middle, outer) if share > HALF else (inner, middle)
    return [inner, outer]


def _find_shortest_decimal_between(a: float, b: float) -> float:
    """The shortest decimal near the middle."""
    middle = float(a / 2 + b / 2)
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(x for x in rounded if abs(x - middle) <= abs(b / 2 - a / 2) / 2)
