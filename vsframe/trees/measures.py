"""Impurity and split measures, as functions of class counts, for any number of classes."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from vsframe.data.column import Array
from vsframe.errors import BadInput


def entropy(counts: Iterable[float]) -> float:
    """Return Entropy(S) = Σ −pᵢ log₂ pᵢ, in bits. `counts` has the rows in each class."""
    weights = _validate_counts(counts)
    total = sum(weights)
    return math.fsum(n / total * math.log2(total / n) for n in weights if n)


def compute_gini_impurity(counts: Iterable[float]) -> float:
    """Return Gini(S) = 1 − Σ pᵢ². `counts` has the rows in each class."""
    weights = _validate_counts(counts)
    total = sum(weights)
    return math.fsum(n / total * (1 - n / total) for n in weights if n)


def compute_majority_error(counts: Iterable[float]) -> float:
    """Return MajorityError(S) = 1 − max pᵢ. `counts` has the rows in each class."""
    weights = _validate_counts(counts)
    total = sum(weights)
    return (total - max(weights)) / total if total else 0.0


class Impurity(NamedTuple):
    """An impurity measure: its name, its code in the kernels, and its function of class counts."""

    name: str
    code: int
    function: Callable[[Iterable[float]], float]


def information_gain(branches: Iterable[Iterable[float]]) -> float:
    """Return Gain(S, A) = Entropy(S) − Σ |Sᵥ|/|S| Entropy(Sᵥ). `branches` are class counts."""
    table = _validate_count_table(branches)
    total = sum(map(sum, table))
    remainder = math.fsum(sum(branch) / total * entropy(branch) for branch in table if any(branch))
    return max(0.0, entropy(map(sum, zip(*table, strict=True))) - remainder)


def split_information(branches: Iterable[Iterable[float]]) -> float:
    """Return SplitInformation(S, A): the entropy of the sizes of `branches`."""
    return entropy(map(sum, _validate_count_table(branches)))


def gain_ratio(branches: Iterable[Iterable[float]]) -> float:
    """Return the gain of `branches` over their split information, or 0 if that is 0."""
    table = _validate_count_table(branches)
    split = split_information(table)
    return information_gain(table) / split if split else 0.0


def compute_chi_square_p_value(table: Array) -> float:
    """Return the p-value of Pearson's χ² test of independence, for a contingency `table`."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    half = float(((table - expected) ** 2 / expected).sum()) / 2
    degrees_of_freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    if not degrees_of_freedom or not half:
        return 1.0
    # For integer degrees of freedom, the survival function is a finite sum.
    powers = (k / 2 for k in range(degrees_of_freedom % 2, degrees_of_freedom, 2))
    tail = sum(math.exp(p * math.log(half) - half - math.lgamma(p + 1)) for p in powers)
    return tail + math.erfc(math.sqrt(half)) if degrees_of_freedom % 2 else tail


def _validate_count_table(branches: Iterable[Iterable[float]]) -> list[list[float]]:
    table = [_validate_counts(branch) for branch in branches]
    if len(lengths := sorted(set(map(len, table)))) > 1:
        raise BadInput(
            f"branches must all list the same number of classes; got lengths {lengths}."
            " Give 0 for an absent class."
        )
    return table


def _validate_counts(counts: Iterable[float]) -> list[float]:
    try:
        weights = [math.fsum([n]) for n in counts]
    except TypeError:
        weights = [math.nan]
    if not all(0 <= n < math.inf for n in weights):
        raise BadInput(
            "counts must be the number of rows in each class, none below 0, as in [9, 5];"
            f" got {counts!r}."
        )
    return weights
