"""A first hypothesis for the local search: add the most discriminating test, repeatedly.

Where negatives outweigh positives, the test that removes the most errors covers almost nothing. So
each step balances the two classes, and the result is the best prefix under the true weights.
"""

import numpy as np

from vsframe.data.column import Array
from vsframe.solvers.best_fit.level_kernel import Problem

_MAX_CELLS = 1 << 19  # beyond this, evenly spaced rows stand for all
_MAX_STEPS = 24


def find_greedy_levels(problem: Problem, weights: Array, penalty: float) -> Array:
    """Return levels for the signed `weights`. They are only a suggestion, and may be invalid."""
    p, levels = problem, problem.tops.copy()
    rows = np.flatnonzero(weights)
    rows = rows[:: 1 + len(rows) * len(levels) // _MAX_CELLS]
    offsets = np.cumsum([0, *(p.tops + 1).tolist()])
    chains = np.repeat(np.arange(len(levels)), p.tops + 1)  # these are by chain and level
    cuts, attributes = np.arange(offsets[-1]) - offsets[chains], p.attributes[chains]
    top_sums = np.bincount(p.attributes, p.tops, len(p.min_sums))
    # Such an attribute takes one value: a level on its first chain, and the rest of the sum next.
    is_single = (p.max_sums < top_sums)[attributes]
    is_eligible = ~is_single | (chains == p.starts[attributes])
    best_levels, best_gain = levels.copy(), weights[rows].sum()
    for step in range(1, _MAX_STEPS if len(levels) else 0):
        positive, negative = weights[rows].clip(min=0), weights[rows].clip(max=0)
        balanced = positive + negative * min(1, positive.sum() / (1e-9 - negative.sum()))
        cells = (p.heights[rows] + offsets[:-1]).ravel()
        at_level = np.bincount(cells, np.repeat(balanced, len(levels)), offsets[-1])
        totals = at_level.cumsum()
        kept = np.where(is_single, at_level, totals - np.append(0, totals)[offsets[chains]])
        sums = np.bincount(p.attributes, levels, len(p.min_sums))
        is_paid = np.where(
            p.is_one_test[attributes], (sums < top_sums)[attributes], (levels < p.tops)[chains]
        )
        keeps_sum = sums[attributes] - levels[chains] + cuts >= p.min_sums[attributes]
        is_valid = is_eligible & (cuts < levels[chains]) & np.where(is_single, ~is_paid, keeps_sum)
        gains = np.where(is_valid, kept - balanced.sum() - penalty * ~is_paid, 0)
        if gains[best := gains.argmax()] <= 1e-9:
            break
        levels[chain := chains[best]] = cuts[best]
        if is_single[best]:
            levels[chain + 1] = p.max_sums[attributes[best]] - cuts[best]
        span = slice(chain, chain + 1 + is_single[best])
        rows = rows[(p.heights[rows, span] <= levels[span]).all(axis=1)]
        if (gain := weights[rows].sum() - penalty * step) > best_gain:
            best_levels, best_gain = levels.copy(), gain
    return best_levels
