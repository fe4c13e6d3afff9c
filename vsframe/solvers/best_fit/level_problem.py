"""Encoding the rows of a product language as heights on chains, and decoding levels."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import frozen

from vsframe.data.column import Array, group_equal_rows
from vsframe.data.instances import Instances
from vsframe.errors import TooLarge
from vsframe.language.factor import ANY, EMPTY, Factor
from vsframe.language.levels import LevelEncoding
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.best_fit.level_kernel import Problem

MAX_CELLS = 250_000_000
"""The most distinct rows times chains: 1 GB."""


@frozen(eq=False)
class LevelProblem:
    """`arrays` has one point for equal rows, and `points` gives the point of each row."""

    arrays: Problem
    points: Array
    encodings: Sequence[LevelEncoding]

    def decode_levels(self, levels: Array) -> Any:
        starts, constraints = self.arrays.starts, [ANY] * len(self.encodings)
        for g in np.unique(self.arrays.attributes[levels < self.arrays.tops]).tolist():
            constraints[g] = self.encodings[g].decode(levels[starts[g] : starts[g + 1]].tolist())
        return EMPTY if EMPTY in constraints else tuple(constraints)

    def simplify_levels(self, levels: Array, weights: Array, tolerance: float) -> Array:
        """Drop each test that reduces no error, and centre each threshold among its equals."""
        p, levels = self.arrays, levels.copy()
        chains = np.flatnonzero(levels < p.tops)
        violations = (p.heights[:, chains] > levels[chains]).sum(axis=1)
        attributes = np.unique(p.attributes[chains]).tolist()
        for g in attributes:
            span = slice(p.starts[g], p.starts[g + 1])
            own = (p.heights[:, span] > levels[span]).sum(axis=1)
            if weights[(violations == own) & (own > 0)].sum() >= -tolerance:
                violations -= own
                levels[span] = p.tops[span]
        for chain in np.flatnonzero(levels < p.tops).tolist():
            g, heights = p.attributes[chain], p.heights[:, chain]
            span = slice(p.starts[g], p.starts[g + 1])
            if p.max_sums[g] < p.tops[span].sum():
                continue
            violations -= heights > levels[chain]
            is_decisive = violations == 0
            gains = np.bincount(
                heights[is_decisive], weights[is_decisive], p.tops[chain] + 1
            ).cumsum()
            gains[: max(0, p.min_sums[g] - levels[span].sum() + levels[chain])] = -np.inf
            ties = np.flatnonzero(gains >= gains.max() - tolerance)
            levels[chain] = ties[-1] if ties[-1] == p.tops[chain] else ties[len(ties) // 2]
            violations += heights > levels[chain]
        return levels


def encode_problem(
    factors: Sequence[Factor], instances: Instances, labels: Array
) -> LevelProblem | None:
    """Return the problem, or `None` if some factor has no encoding.

    A missing value is at the bottom in a positive, which any constraint then fits, and at the top
    in a negative, which any constraint but `ANY` then excludes.
    """
    columns = [column.drop_unused_values() for column in instances.columns]
    encodings: list[LevelEncoding] = []
    for factor, column in zip(factors, columns, strict=True):
        if len(encodings) % 1024 == 1023:
            checkpoint()
        if not (encoding := factor.encode_levels(column.values)):
            return None
        encodings.append(encoding)
    codes = [np.where(column.codes < 0, labels, column.codes + 2) for column in columns]
    first, points = group_equal_rows(codes, len(labels))
    starts = np.cumsum([0, *(len(encoding.tops) for encoding in encodings)])
    if len(first) * starts[-1] > MAX_CELLS:
        widest = factors[int(np.diff(starts).argmax())].attribute
        raise TooLarge(
            f"The best fit needs {len(first):,} distinct rows times {starts[-1]:,} tests in memory,"
            f" and the limit is {MAX_CELLS:,}. Leave out {widest.name}, the widest column, or"
            " choose a language that orders numbers."
        )
    heights = np.empty((len(first), starts[-1]), np.int32)
    for (start, stop), encoding, row_codes in zip(pairwise(starts), encodings, codes, strict=True):
        table = np.zeros((encoding.heights.shape[1] + 2, stop - start), np.int32)
        table[0], table[2:] = encoding.tops, encoding.heights.T
        heights[:, start:stop] = table[row_codes[first]]
    arrays = Problem(
        heights,
        np.array([top for encoding in encodings for top in encoding.tops], np.int32),
        np.repeat(np.arange(len(encodings)), np.diff(starts)),
        starts,
        np.array([encoding.min_sum for encoding in encodings], np.int64),
        np.array([sum(e.tops) if e.max_sum is None else e.max_sum for e in encodings], np.int64),
        np.array([encoding.is_one_test for encoding in encodings]),
    )
    return LevelProblem(arrays, points, encodings)
