"""A chain divided into cells at the heights of the negatives, with the prior weight of each cell.

On a chain bounded by a negative or by the schema the prior is uniform: over the integers, or by
length if the chain is dense. A dense chain that reaches its top is extended by 1%, so that a value
at the top can get a nonzero vote. An unbounded chain has no uniform prior: the probability of a
height at least d above the floor is w / (w + d), where w is `prior_scale`.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from attrs import frozen

from vsframe.language.chains import Chain


@frozen
class DiscretizedAxis:
    """Cell 0 of `chain` begins at its floor, and cell i at `cuts[i - 1]`.

    `cap` is the least height of a negative that is above the floor on this chain only, or `None`.
    `prior_scale` is the range of the examples' heights, and matters only on an unbounded chain.
    """

    chain: Chain
    cuts: Sequence[Any]
    cap: Any
    prior_scale: Fraction

    @cached_property
    def is_finite(self) -> bool:
        return self.chain.floor == self.chain.top or (not self.chain.dense and self.end < math.inf)

    @cached_property
    def end(self) -> Any:
        """The exclusive upper bound of the allowed heights."""
        floor, top = self.chain.floor, self.chain.top
        if self.cap is not None or top == math.inf:
            return math.inf if self.cap is None else self.cap
        if self.chain.dense and floor < top:
            return Fraction(top) + (Fraction(top) - Fraction(floor)) / 100
        return top + 1 if type(top) is int else Fraction(top) + 1

    @cached_property
    def counts(self) -> list[int]:
        """For each cell of a finite chain, the number of heights in or above it; then a 0."""
        return [*map(self.count_above, [self.chain.floor, *self.cuts]), 0]

    @cached_property
    def fractions(self) -> list[float]:
        """For each cell, the fraction of the prior weight in or above it; then a 0."""
        return [1.0, *map(self.compute_fraction, self.cuts), 0.0]

    def find_cell(self, height: Any) -> int:
        """Return the index of the cell that contains `height`."""
        return bisect_right(self.cuts, height)

    def count_above(self, height: Any) -> int:
        """Return the number of allowed integers at or above `height`."""
        return max(0, int(self.end) - int(height))

    def compute_fraction(self, height: Any) -> float:
        floor, end = self.chain.floor, self.end
        if type(height) is type(floor) is type(end) is int:  # int / int is correctly rounded
            return float(max(0, end - height) / (end - floor))
        return float(self.compute_exact_fraction(height))

    def compute_exact_fraction(self, height: Any) -> Fraction:
        """Return the fraction of the prior weight at or above `height`."""
        floor = Fraction(self.chain.floor)
        offset = Fraction(height) - floor
        if self.end == math.inf:
            return self.prior_scale / (self.prior_scale + offset)
        return max(Fraction(0), 1 - offset / (Fraction(self.end) - floor))

    @cached_property
    def bits_lost(self) -> int:
        """The bits that cancel when the first cell's weight is computed by subtraction."""
        return int(1 / (1 - self.compute_exact_fraction(self.cuts[0]))).bit_length()
