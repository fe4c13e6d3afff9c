"""The packing bound, against the exact number of terms that separate two sets of points."""

from functools import cache

import numpy as np

from vsframe.solvers.best_fit.level_packing import needs_more_terms


def count_required_terms(positives, negatives):
    """Partition the positives into the fewest pure subsets, by trying every subset."""
    full = (1 << len(positives)) - 1
    pure_masks = [
        mask
        for mask in range(1, full + 1)
        if not (negatives <= positives[mask >> np.arange(len(positives)) & 1 > 0].max(axis=0))
        .all(axis=1)
        .any()
    ]

    @cache
    def count_terms(mask):
        options = (count_terms(mask & ~pure) for pure in pure_masks if pure & mask & -mask)
        return mask and 1 + min(options)

    return count_terms(full)


def test_the_bound_never_exceeds_the_required_terms_and_is_usually_tight():
    tight_count = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        values = rng.permuted(np.tile(np.arange(90), (2 + seed % 3, 1)), axis=1).T
        heights = np.hstack([values, 89 - values])  # boxes
        positives, negatives = heights[:9], heights[9 : 20 + seed]
        required = count_required_terms(positives, negatives)
        assert not needs_more_terms(positives, negatives, required), seed
        tight_count += required > 1 and needs_more_terms(positives, negatives, required - 1)
    assert tight_count >= 25


def test_positives_that_can_share_terms_in_pairs_but_not_in_triples_need_half_as_many_terms():
    positives = np.eye(9, dtype=np.int32)
    negatives = np.array(
        [positives[[i, j, k]].sum(axis=0) for k in range(9) for j in range(k) for i in range(j)]
    )
    assert count_required_terms(positives, negatives) == 5
    assert needs_more_terms(positives, negatives, 4)
    assert not needs_more_terms(positives, negatives, 5)
