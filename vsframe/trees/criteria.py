"""Attribute selection.

A criterion is a function from `Candidates` to a score for each. The highest score wins, and NaN
excludes a candidate.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from attrs import field, frozen

from vsframe.data.column import Array
from vsframe.trees.measures import Impurity, compute_gini_impurity, compute_majority_error, entropy
from vsframe.trees.nodes import LEAF, WEIGHT_TOLERANCE
from vsframe.trees.split_statistics import ENTROPY, GINI, MAJORITY_ERROR


@frozen(eq=False)
class Candidates:
    """Each attribute's best split at several nodes.

    A criterion returns an array of the shape of `gain`, with a row for each attribute and a
    column for each node.

    Attributes:
        gain: The information gain, or NaN where the attribute cannot split the node. The criteria
            "gini" and "majority-error" receive the decrease in their own impurity instead.
        split_information: The entropy of the branches' weights.
        cost: Each attribute's cost, in a single column.
        many_valued: Whether each attribute has at least 3 categories for every 10 training rows,
            in a single column.
        cost_weight: The exponent w of Núñez's criterion.
        class_counts: `class_counts[node, c]` is the weight of class `c`.
    """

    gain: Array
    split_information: Array
    cost: Array
    many_valued: Array
    cost_weight: float
    class_counts: Array
    _count_branches: Callable[[int], Array] = field(repr=False)

    @cached_property
    def branch_counts(self) -> list[Array]:
        """`branch_counts[a][node, branch, c]` is the weight of class `c` in that branch.

        It counts the rows whose value of attribute `a` is known or imputed. A numeric attribute
        has two branches, at its threshold of highest gain.
        """
        return [self._count_branches(a) for a in range(len(self.gain))]


Criterion = Callable[[Candidates], Array]


def score_gain(candidates: Candidates) -> Array:
    """Return the gain, as in ID3. Zero is accepted, since deeper splits may still gain."""
    return candidates.gain


def score_gain_ratio(candidates: Candidates) -> Array:
    """Return the gain ratio, as in C4.5: only if it is positive and the gain reaches the mean."""
    gain = candidates.gain
    is_averaged = ~np.isnan(gain) & ~candidates.many_valued
    with np.errstate(invalid="ignore", divide="ignore"):
        mean_gain = gain.sum(axis=0, where=is_averaged) / is_averaged.sum(axis=0)
        ratio = gain / candidates.split_information
    return np.where((gain >= mean_gain - 0.001) & (ratio > WEIGHT_TOLERANCE), ratio, np.nan)


def score_gini(candidates: Candidates) -> Array:
    """Return the decrease in Gini impurity, as in CART."""
    return candidates.gain


def score_majority_error(candidates: Candidates) -> Array:
    """Return the decrease in the error rate of the majority class."""
    return candidates.gain


def score_tan_schlimmer(candidates: Candidates) -> Array:
    """Return Gain² / Cost (Tan and Schlimmer, 1990). Any gain at zero cost outranks the rest."""
    score: Array = candidates.gain**2 / np.maximum(candidates.cost, 1e-100)
    return score


def score_nunez(candidates: Candidates) -> Array:
    """Return (2^Gain − 1) / (Cost + 1)^w (Núñez, 1988)."""
    score: Array = (2**candidates.gain - 1) / (candidates.cost + 1) ** candidates.cost_weight
    return score


CRITERIA: dict[str, Criterion] = {
    "gain": score_gain,
    "gain-ratio": score_gain_ratio,
    "gini": score_gini,
    "majority-error": score_majority_error,
    "tan-schlimmer": score_tan_schlimmer,
    "nunez": score_nunez,
}
"""The criteria by name. Add a function to use its name as `criterion`."""

COST_BLIND_CRITERIA = ("gain", "gain-ratio", "gini", "majority-error")


def get_impurity(criterion: Criterion) -> Impurity:
    """Return the impurity whose decrease `criterion` receives as `gain`."""
    if criterion is score_gini:
        return Impurity("Gini", GINI, compute_gini_impurity)
    if criterion is score_majority_error:
        return Impurity("majority error", MAJORITY_ERROR, compute_majority_error)
    return Impurity("entropy", ENTROPY, entropy)


def select_best_attributes(scores: Array, criterion: Criterion) -> Array:
    """Return the best attribute at each node, or LEAF. Ties within rounding go to the first."""
    chosen = np.full(scores.shape[1], LEAF)
    best_scores = np.full(scores.shape[1], -np.inf)
    margins = WEIGHT_TOLERANCE if criterion is score_gain_ratio else 1e-9 * np.abs(scores)
    for a, (score, score_with_margin) in enumerate(zip(scores, scores + margins, strict=True)):
        is_better = score > best_scores
        np.putmask(chosen, is_better, a)
        np.putmask(best_scores, is_better, score_with_margin)
    return chosen
