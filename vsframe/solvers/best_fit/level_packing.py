"""A proof that the positives need more than m hypotheses of a product language.

A set of positives is pure if the hypothesis at their greatest heights covers no negative. If some
m * k + 1 positives have no pure subset of k + 1, then m hypotheses cannot cover them all. Such a
packing is built greedily, for k = 1, 2 and so on. A larger k is stronger, but costs more.
"""

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime import jit
from vsframe.runtime.bitset import pack_rows
from vsframe.runtime.timeout import checkpoint

_MAX_POSITIVES = 1024  # a sample of either class keeps the proof valid
_MAX_WORDS = 1 << 21
_RANKING_TRIAL_COUNT = 40
_MAX_SIZES_WITHOUT_GAIN = 3
# Effort is in words of the bit matrix.
_MAX_INTERPRETED_WORDS = 1 << 12
_STEP_EFFORT = 1 << 22
_MAX_INSERTION_EFFORT = 1 << 29


def needs_more_terms(positives: Array, negatives: Array, term_count: int) -> bool:
    """Return whether a packing shows that `term_count` terms cannot separate the two classes.

    `positives` and `negatives` have a row of heights for each point. `False` proves nothing.
    """
    rng = np.random.default_rng(0)
    positives = positives[rng.permutation(len(positives))[:_MAX_POSITIVES]]
    if len(positives) <= term_count or not negatives.size:
        return False
    max_negatives = 64 * max(1, _MAX_WORDS // positives.size)
    negatives = negatives[rng.permutation(len(negatives))[:max_negatives]]
    # By positive, then word, then chain: the negatives that are no higher on that chain.
    reached = np.stack(
        [
            pack_rows(own[:, None] >= other)
            for own, other in zip(positives.T, negatives.T, strict=True)
        ],
        axis=2,
    )
    reached = reached[np.argsort(_estimate_pure_sizes(reached, rng), kind="stable")]
    best_bound, best_size = 0.0, 0
    for size in range(1, (len(positives) - 1) // term_count + 1):
        bound = _pack_greedily(reached, size, term_count * size + 1) / size
        if bound > term_count:
            return True
        if bound > best_bound:
            best_bound, best_size = bound, size
        elif size - best_size >= _MAX_SIZES_WITHOUT_GAIN:
            break
    return False


def _estimate_pure_sizes(reached: Array, rng: np.random.Generator) -> Array:
    """Count the random positives that each one can be joined with. Low counts pack best."""
    counts = np.zeros(len(reached), np.int64)
    for _ in range(_RANKING_TRIAL_COUNT):
        checkpoint(steps=1 + reached.size * 8 // _STEP_EFFORT)
        rows, hulls = np.arange(len(reached)), reached
        for _ in range(8):
            hulls = hulls | reached[rng.integers(len(reached), size=len(rows))]
            is_pure = ~np.bitwise_and.reduce(hulls, axis=2).any(axis=1)
            rows, hulls = rows[is_pure], hulls[is_pure]
            counts[rows] += 1
    return counts


def _pack_greedily(reached: Array, size: int, max_count: int) -> int:
    """Count the rows of `reached`, taken in order, that add no pure subset larger than `size`."""
    if size > 2 or reached.size > _MAX_INTERPRETED_WORDS:
        _KERNEL.compile()
    hulls = np.zeros((size, *reached.shape[1:]), np.int64)
    candidates, spans = np.zeros((size + 1, max_count), np.int64), np.zeros((size + 1, 2), np.int64)
    count = effort = 0
    for row in range(len(reached)):
        hulls[0], spans[0] = reached[row], (0, count)
        is_excluded, spent = _KERNEL(reached, hulls, candidates, spans, _MAX_INSERTION_EFFORT)
        if is_excluded:
            candidates[0, count], count = row, count + 1
            if count == max_count:
                break
        steps, effort = divmod(effort + spent, _STEP_EFFORT)
        if steps:
            checkpoint(steps=steps)
    return count


def _exclude_pure_subsets(
    reached: Array, hulls: Array, candidates: Array, spans: Array, max_effort: int
) -> tuple[bool, int]:
    """Return whether no `len(hulls)` candidates are pure with `hulls[0]`, and the effort.

    At depth d, `hulls[d]` has d candidates added, and `spans[d]` delimits those left to add in
    `candidates[d]`. Beyond `max_effort` the answer is `False`.
    """
    depth, effort, is_new = 0, 0, True
    while depth >= 0:
        needed = len(hulls) - depth
        if is_new:
            count, stop = 0, spans[depth, 1]
            for index in range(spans[depth, 0], stop):
                if count + stop - index < needed:
                    break
                effort += hulls[depth].size
                if _is_pure(hulls[depth], reached[candidates[depth, index]]):
                    candidates[depth + 1, count] = candidates[depth, index]
                    count += 1
            if (needed == 1 and count > 0) or effort > max_effort:
                return False, effort
            spans[depth + 1, 0], spans[depth + 1, 1] = 0, count
        is_new = spans[depth + 1, 1] - spans[depth + 1, 0] >= needed
        if is_new:
            added = reached[candidates[depth + 1, spans[depth + 1, 0]]]
            spans[depth + 1, 0] += 1
            for word in range(added.shape[0]):
                for chain in range(added.shape[1]):
                    hulls[depth + 1, word, chain] = hulls[depth, word, chain] | added[word, chain]
        depth += 1 if is_new else -1
    return True, effort


_KERNEL = jit.Kernel(_exclude_pure_subsets, allocates=False)


@jit.helper
def _is_pure(hull: Array, added: Array) -> bool:
    for word in range(hull.shape[0]):
        covered = -1
        for chain in range(hull.shape[1]):
            covered &= hull[word, chain] | added[word, chain]
        if covered != 0:
            return False
    return True
