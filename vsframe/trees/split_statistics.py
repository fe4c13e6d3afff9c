"""Kernels that compute one attribute's gain and split information at many nodes.

With f(x) = x log₂ x, a set of weight W has W × entropy = f(W) − Σ f(class weight). So the gain
of a threshold changes by a few values of f as each case crosses it.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime.jit import Kernel, helper
from vsframe.trees.nodes import WEIGHT_TOLERANCE

ENTROPY, GINI, MAJORITY_ERROR = range(3)
"""The impurity measures. The gain of a split is the decrease in one of them."""

GAIN, SPLIT, LOW, HIGH = range(4)
"""The rows of a scan's output. LOW and HIGH are the ranks on either side of the best threshold."""

BELOW, ABOVE, TERM, RECIPROCAL = range(4)
"""For each class: its weight on either side of a threshold, the sum of f over those two, and one
over their total."""

_MAX_CLASSES_FOR_BOUND = 4  # with more, bounding a gain takes longer than computing it

ROW_MASK = 2**32 - 1
"""A sort key is `rank << 32 | case`, so cases with a missing value (rank -1) come first."""


class ScanSettings(NamedTuple):
    """What is constant over all the scans of one tree."""

    min_cases: float
    is_c45: bool
    impurity: int
    xlogx_table: Array
    multiplicities: Array


def tabulate_xlogx(max_value: int) -> Array:
    """Return x log₂ x for each integer from 0 to `max_value`."""
    x = np.arange(max_value + 1.0)
    xlogx_table: Array = x * np.log2(np.maximum(x, 1))
    return xlogx_table


@helper
def compute_xlogx(x: float, xlogx_table: Array) -> Any:
    index = int(x)
    if index == x and 0 <= index < len(xlogx_table):
        return xlogx_table[index]
    return x * math.log2(x) if x > 0 else 0.0


@helper
def compute_weighted_impurity(
    counts: Array, i: int, impurity: int, xlogx_table: Array
) -> tuple[float, float]:
    """Return the weight of `counts[i]`, and that weight times its `impurity`."""
    weight = concentration = 0.0
    for c in range(counts.shape[1]):
        count = counts[i, c]
        weight += count
        if impurity == ENTROPY:
            concentration += compute_xlogx(count, xlogx_table)
        elif impurity == GINI:
            concentration += count * count
        else:
            concentration = max(concentration, count)
    if impurity == ENTROPY:
        return weight, compute_xlogx(weight, xlogx_table) - concentration
    if impurity == GINI and weight > 0:
        return weight, weight - concentration / weight
    return weight, weight - concentration


@partial(Kernel, allocates=False)
def scan_categories(
    column: Array,
    arity: int,
    rows: Array,
    labels: Array,
    weights: Array,
    starts: Array,
    settings: ScanSettings,
    histogram: Array,
    out: Array,
) -> None:
    """Score the multiway split. `histogram` is zeros, with `arity + 2` rows and a class each."""
    min_cases, _, impurity, xlogx_table, _ = settings
    missing, known = 0, arity + 1  # category `i` is in row `i + 1`, and a missing cell is -1
    for node in range(len(starts) - 1):
        start, end = starts[node], starts[node + 1]
        # Unsigned indices save the compiled form a check for negative ones.
        for case in range(np.uint64(start), np.uint64(end)):
            histogram[np.uint32(column[rows[case]] + 1), labels[case]] += weights[case]
        impurity_after = size_terms = 0.0
        large_branches = 0
        for i in range(min(arity, end - start)):  # the categories or the cases, whichever are fewer
            row = 1 + (i if arity <= end - start else column[rows[start + i]])
            if row != missing:
                weight, term = compute_weighted_impurity(histogram, row, impurity, xlogx_table)
                if not weight:
                    continue
                impurity_after += term
                size_terms += compute_xlogx(weight, xlogx_table)
                large_branches += weight >= min_cases - WEIGHT_TOLERANCE
                for c in range(histogram.shape[1]):
                    histogram[known, c] += histogram[row, c]
                    histogram[row, c] = 0
        weight, impurity_before = compute_weighted_impurity(histogram, known, impurity, xlogx_table)
        missing_weight = 0.0
        for c in range(histogram.shape[1]):
            missing_weight += histogram[missing, c]
            histogram[known, c] = histogram[missing, c] = 0
        if large_branches >= 2:
            gain, total = impurity_before - impurity_after, weight + missing_weight
            _write_statistics(out, node, gain, size_terms, missing_weight, total, xlogx_table)


@partial(Kernel, allocates=False)
def scan_thresholds(
    sort_keys: Array,
    rows: Array,
    labels: Array,
    weights: Array,
    starts: Array,
    counts: Array,
    settings: ScanSettings,
    sides: Array,
    out: Array,
) -> None:
    """Score the best threshold. `sides` is a buffer with the rows BELOW to RECIPROCAL.

    C4.5 requires larger sides, and subtracts the bits needed to name one of the thresholds.
    """
    min_cases, is_c45, impurity, xlogx_table, multiplicities = settings
    class_count = counts.shape[1]
    uses_bound = class_count <= _MAX_CLASSES_FOR_BOUND
    for node in range(len(starts) - 1):
        start, end = starts[node], starts[node + 1]
        total = 0.0
        for c in range(class_count):
            total += counts[node, c]
            sides[BELOW, c], sides[ABOVE, c] = 0.0, counts[node, c]
        while start < end and sort_keys[start] < 0:
            case = sort_keys[start] & ROW_MASK
            sides[ABOVE, labels[case]] -= weights[case]
            start += 1
        if start == end or sort_keys[start] >> 32 == sort_keys[end - 1] >> 32:
            continue
        known, impurity_before = compute_weighted_impurity(sides, ABOVE, impurity, xlogx_table)
        min_side = max(min_cases, min(25.0, 0.1 * known / class_count)) if is_c45 else min_cases
        if is_c45 and end - start < 2 * min_side:
            row_count = 0.0
            for i in range(start, end):
                row_count += multiplicities[rows[sort_keys[i] & ROW_MASK]]
            if row_count < 2 * min_side - WEIGHT_TOLERANCE:
                continue
        for c in range(class_count):
            sides[TERM, c] = compute_xlogx(sides[ABOVE, c], xlogx_table)
            sides[RECIPROCAL, c] = 1 / sides[ABOVE, c] if sides[ABOVE, c] > 0 else 0.0

        margin = (WEIGHT_TOLERANCE if is_c45 else 1e-9) * total
        best_gain = 0.0 if is_c45 else -total
        low_key, high_key, threshold_count = -1, -1, 0
        below = best_below = 0.0
        class_terms = compute_xlogx(known, xlogx_table)  # the gain, without the two size terms
        stale_count = 0  # cases that crossed since `class_terms` was updated
        next_key = sort_keys[start]
        for i in range(np.uint64(start + 1), np.uint64(end)):
            key, next_key = next_key, sort_keys[i]
            case = np.uint64(key & ROW_MASK)
            c, weight = labels[case], weights[case]
            below += weight
            sides[BELOW, c] += weight
            sides[ABOVE, c] -= weight
            stale_count += 1
            is_tied = key >> 32 == next_key >> 32
            if is_tied or min(below, known - below) < min_side - WEIGHT_TOLERANCE:
                continue
            threshold_count += 1
            if impurity == ENTROPY:
                if uses_bound and _is_gain_below(sides, below, known, best_gain):
                    continue
                if stale_count == 1:
                    class_terms += _update_class_term(sides, c, xlogx_table)
                else:
                    for other in range(class_count):
                        class_terms += _update_class_term(sides, other, xlogx_table)
                gain = class_terms - compute_xlogx(below, xlogx_table)
                gain -= compute_xlogx(known - below, xlogx_table)
            else:
                gain = impurity_before
                gain -= compute_weighted_impurity(sides, BELOW, impurity, xlogx_table)[1]
                gain -= compute_weighted_impurity(sides, ABOVE, impurity, xlogx_table)[1]
            stale_count = 0
            if gain > best_gain + margin:
                best_gain, best_below, low_key, high_key = gain, below, key, next_key
        if low_key < 0:
            continue
        if is_c45 and impurity == ENTROPY:
            best_gain -= math.log2(threshold_count)
            if best_gain <= margin:
                continue
        size_terms = compute_xlogx(best_below, xlogx_table)
        size_terms += compute_xlogx(known - best_below, xlogx_table)
        _write_statistics(out, node, best_gain, size_terms, total - known, total, xlogx_table)
        out[LOW, node], out[HIGH, node] = low_key >> 32, high_key >> 32


@helper
def _is_gain_below(sides: Array, below: float, known: float, limit: float) -> bool:
    """Prove without logarithms that the weighted gain is under `limit`, by gain ≤ χ² / ln 2."""
    deviation = 0.0
    for c in range(sides.shape[1]):
        difference = sides[BELOW, c] * (known - below) - sides[ABOVE, c] * below
        deviation += difference * difference * sides[RECIPROCAL, c]
    return deviation < limit * math.log(2) * below * (known - below)


@helper
def _update_class_term(sides: Array, c: int, xlogx_table: Array) -> Any:
    """Recompute `sides[TERM, c]`, and return its change."""
    previous = sides[TERM, c]
    below = compute_xlogx(sides[BELOW, c], xlogx_table)
    sides[TERM, c] = below + compute_xlogx(sides[ABOVE, c], xlogx_table)
    return sides[TERM, c] - previous


@helper
def _write_statistics(
    out: Array,
    node: int,
    weighted_gain: float,
    size_terms: float,
    missing_weight: float,
    total: float,
    xlogx_table: Array,
) -> None:
    """Write GAIN and SPLIT. `size_terms` is the sum of f over the branches' known weights."""
    out[GAIN, node] = weighted_gain / total if weighted_gain > WEIGHT_TOLERANCE else 0.0
    split_bits = compute_xlogx(total, xlogx_table) - size_terms
    out[SPLIT, node] = (split_bits - compute_xlogx(missing_weight, xlogx_table)) / total


KERNELS = (scan_categories, scan_thresholds)
