"""Imputation of a missing value by the weighted mode or mean at its node."""

import numpy as np

from vsframe.data.column import Array
from vsframe.trees.batch import NodeBatch
from vsframe.trees.encoding import EncodedDataset, to_comparable_arrays


def compute_imputed_values(
    table: EncodedDataset, batch: NodeBatch, a: int, cases: Array, by_class: bool
) -> Array:
    """Return the imputed value of attribute `a` for each node and class, computed from `cases`.

    The last column is for an unknown class. A node with no known value gets -1, or NaN.
    """
    cells = table.cells[a, batch.cases.rows[cases]]
    cases, cells = cases[cells >= 0], cells[cells >= 0]
    node, weights = np.searchsorted(batch.starts, cases, "right") - 1, batch.cases.weights[cases]
    column_count = len(table.classes) + 1

    def summarize_groups(group: Array, out: Array) -> None:
        if a in table.numbers:
            _compute_means(group, table, a, cells, weights, out)
        else:
            _compute_modes(group, table.arity[a], cells, weights, out)

    overall = np.full(len(batch), np.nan if a in table.numbers else -1)
    summarize_groups(node, overall)
    imputed = np.repeat(overall, column_count)
    if by_class:
        summarize_groups(node * column_count + batch.cases.labels[cases], imputed)
    return imputed.reshape(len(batch), column_count)


def impute_cells(
    table: EncodedDataset, batch: NodeBatch, a: int, by_class: bool
) -> tuple[Array, Array | None]:
    """Return each case's cell of attribute `a`, with the missing ones imputed.

    For a numeric attribute, also return the ascending numbers in which the cells are ranks.
    """
    cells = table.cells[a, batch.cases.rows]
    missing = np.flatnonzero(cells < 0)
    imputed = compute_imputed_values(table, batch, a, np.arange(batch.case_count), by_class)
    replacements = imputed[batch.get_node_indices()[missing], batch.cases.labels[missing]]
    if a not in table.numbers:
        cells[missing] = replacements
        return cells, None
    missing, means = missing[~np.isnan(replacements)], replacements[~np.isnan(replacements)]
    known = np.flatnonzero(cells >= 0)
    values = np.concatenate(to_comparable_arrays(table.numbers[a][cells[known]], means))
    numbers, cells[np.concatenate([known, missing])] = np.unique(values, return_inverse=True)
    return cells, numbers


def _compute_modes(group: Array, arity: int, cells: Array, weights: Array, out: Array) -> None:
    """Write each group's heaviest category to `out`. Ties go to the first."""
    pairs, pair_indices = np.unique(group * arity + cells, return_inverse=True)
    pair_weights = np.bincount(pair_indices, weights).round(6)
    pairs = pairs[np.lexsort((-pair_weights, pairs // arity))]
    groups, first_indices = np.unique(pairs // arity, return_index=True)
    out[groups] = pairs[first_indices] % arity


@np.errstate(over="ignore")
def _compute_means(
    group: Array, table: EncodedDataset, a: int, cells: Array, weights: Array, out: Array
) -> None:
    numbers, totals = table.numbers[a], np.bincount(group, weights, len(out))
    values, is_present = np.nan_to_num(numbers[cells].astype(float)), totals > 0
    means = np.bincount(group, values / (totals[group] / weights), len(out))[is_present]
    # Snap a mean to a value within its rounding error, or a threshold would fit between the two.
    tolerance = np.bincount(group, np.abs(values) * 2e-16, len(out))[is_present]
    ranks = np.maximum(table.count_numbers_up_to(a, means + tolerance) - 1, 0)
    nearest = numbers[ranks].astype(float)
    out[is_present] = np.where(np.abs(nearest - means) <= tolerance, nearest, means)
