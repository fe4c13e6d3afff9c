"""Estimates by sequential importance sampling, for when exact counting is too slow.

A sample draws a height on each chain in turn from those still allowed, and its weight is the
product of the allowed fractions (Knuth, "Estimating the efficiency of backtrack programs", 1975).
No sample is rejected, however small the region is, and the mean weight is unbiased.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from attrs import frozen

from vsframe.algorithms.verdict import Estimate
from vsframe.data.column import Array
from vsframe.runtime import bitset
from vsframe.runtime.timeout import checkpoint

_Z = 1.959963984540054  # the normal quantile of a 95% interval
_MAX_SAMPLE_OPERATIONS = 5 * 10**7  # samples times points and cells


@frozen(eq=False)
class Samples:
    """Weighted samples. A height is the fraction of its chain's weight at or above it."""

    heights: Array  # by chain, then by sample
    weights: Array  # in units of 2 ** `scale`
    scale: int

    def estimate_fraction(self) -> Estimate:
        """Estimate the fraction of the grid that is allowed."""
        count, mean = len(self.weights), self.weights.mean()
        # The last term is the rule of three, for parts of the region that no sample reached.
        margin = _Z * self.weights.std() / math.sqrt(count) + 3 * self.weights.max() / count
        value, low, high = (
            min(Fraction(1), Fraction(x) * Fraction(2) ** self.scale)
            for x in (mean, max(0.0, mean - margin), mean + margin)
        )
        return Estimate(value, low, high)

    def estimate_vote(self, heights: Sequence[float]) -> Estimate:
        """Estimate the fraction of the allowed points at or above `heights`."""
        above = np.ones(len(self.weights), bool)
        for chain, height in enumerate(heights):
            if height < 1:
                above &= self.heights[chain] <= height
        total = self.weights.sum()
        count = total**2 / np.square(self.weights).sum()  # the effective sample size
        fraction = min(1.0, self.weights[above].sum() / total)
        low, high = compute_wilson_interval(fraction, count)
        fraction = min(max(fraction, 1e-9), 1 - 1e-9)  # 0 and 1 are reserved for unanimous votes
        return Estimate(
            Fraction(fraction), Fraction(min(fraction, low)), Fraction(max(fraction, high))
        )


def compute_wilson_interval(fraction: float, count: float) -> tuple[float, float]:
    """Return Wilson's 95% interval for a `fraction` of successes in `count` trials."""
    centre = count * fraction + _Z**2 / 2
    margin = _Z * math.sqrt(count * fraction * (1 - fraction) + _Z**2 / 4)
    low, high = (centre - margin) / (count + _Z**2), (centre + margin) / (count + _Z**2)
    return max(0.0, low) if fraction else 0.0, min(1.0, high) if fraction < 1 else 1.0


def draw_samples(points: Array, fractions: Sequence[Array], seed: int) -> Samples:
    """Sample the region that `points` do not forbid, with the random `seed`.

    `fractions[chain][cell]` is the fraction of the chain's weight in or above the cell.
    """
    rng = np.random.default_rng(seed)
    count = min(
        max(_MAX_SAMPLE_OPERATIONS // max(1, len(points) + sum(map(len, fractions))), 512), 50_000
    )
    batches = np.array_split(np.arange(count), min(count // 64, 1 + count * len(points) // 10**7))
    heights = np.empty((len(fractions), count))
    log2 = np.concatenate(
        [_sample_batch(points, fractions, heights[:, b[0] : b[-1] + 1], rng) for b in batches]
    )
    scale = math.floor(log2.max())
    return Samples(heights, np.exp2(log2 - scale), scale)


def _sample_batch(
    points: Array, fractions: Sequence[Array], heights: Array, rng: np.random.Generator
) -> Array:
    """Write one sample to each column of `heights`, and return the log2 of each one's weight."""
    count = heights.shape[1]
    last_chains = points.shape[1] - 1 - (points[:, ::-1] > 0).argmax(axis=1)
    # For each point, a bit for each sample that has reached it on every chain so far.
    reached = np.full((len(points), -(-count // 64)), -1, np.int64)
    log2, completing_chains = np.zeros(count), set(last_chains.tolist())
    for chain, fraction in enumerate(fractions):
        checkpoint()
        cells, draws = points[:, chain], rng.random(count)
        if chain in completing_chains:  # on any other chain, every height is allowed
            completed = np.flatnonzero(last_chains == chain)
            completed = completed[reached[completed].any(axis=1)]
            is_reached = bitset.unpack_rows(reached[completed], count)
            limits = is_reached * fraction[cells[completed], None]
            allowed_fraction = 1 - limits.max(axis=0, initial=0)
            draws *= allowed_fraction
            log2 += np.log2(np.maximum(allowed_fraction, 1e-300))
        heights[chain] = 1 - draws
        reached &= bitset.pack_rows(heights[chain] <= fraction[:, None])[cells]
    return log2
