"""Accuracy, confusion matrices and cross-validation."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from attrs import frozen

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint
from vsframe.trees.encoding import encode_column, get_classes
from vsframe.trees.fit import grow, shuffle_within_classes
from vsframe.trees.inputs import check_compatible, check_dataset, drop_zero_weight_rows
from vsframe.trees.tree import Tree


@frozen(eq=False)
class Evaluation:
    """`confusion[i, j]` counts the rows of `classes[i]` that were predicted as `classes[j]`.

    A row counts by its weight, here and in `rows` and `correct`. They are integers unless a weight
    is fractional.
    """

    classes: tuple[Hashable, ...]
    confusion: Array

    @property
    def rows(self) -> float:
        total: float = self.confusion.sum().item()
        return total

    @property
    def correct(self) -> float:
        total: float = self.confusion.trace().item()
        return total

    @property
    def accuracy(self) -> float:
        return self.correct / self.rows


def evaluate(tree: Tree, data: Dataset) -> Evaluation:
    """Compare the predictions of `tree` with the labels of `data`. New classes are listed last."""
    check_compatible(data, tree.schema)
    classes, weights = (
        tuple(dict.fromkeys([*tree.classes, *get_classes(data)])),
        data.get_weights(),
    )
    pairs = encode_column(data.labels, classes, -1) * len(classes) + tree.answers(data.instances)
    confusion = np.bincount(pairs, weights, len(classes) ** 2)
    if (weights == np.floor(weights)).all() and weights.sum() <= 2**53:
        confusion = confusion.astype(np.int64)
    return Evaluation(classes, confusion.reshape(len(classes), -1))


def cross_validate(
    data: Dataset,
    method: str = "c45",
    *,
    folds: int | Sequence[int] = 10,
    seed: int = 0,
    **options: Any,
) -> Evaluation:
    """Classify each row of `data` by a tree grown from the other folds.

    Args:
        data: The labelled rows. A row stays in one fold, whatever its weight.
        method: As for `grow`.
        folds: The number of stratified random folds, or else the fold of each row.
        seed: The seed for the folds, and for `grow`.
        **options: As for `grow`.
    """
    return cross_validate_learner(
        data, partial(grow, method=method, seed=seed, **options), folds, seed
    )


def cross_validate_learner(
    data: Dataset, fit_tree: Callable[[Dataset], Tree], folds: int | Sequence[int], seed: int
) -> Evaluation:
    """As `cross_validate`, with the trees that `fit_tree` returns for each training set."""
    check_dataset(data)
    if isinstance(folds, Integral):
        data = drop_zero_weight_rows(data)
        row_folds = _assign_random_folds(data, int(folds), seed)
    else:
        row_folds = np.array(folds)
    fold_ids = np.unique(row_folds)
    if row_folds.shape != (len(data),) or len(fold_ids) < 2:
        raise BadInput(
            f"folds must give each of the {len(data):,} rows one of at least two folds;"
            f" got {row_folds.size:,} entries with {len(fold_ids):,} distinct values."
        )
    confusions: list[Array] = []
    with track_task("Cross-validating"):
        for fold in fold_ids:
            checkpoint(len(confusions) / len(fold_ids))
            tree = fit_tree(data.take(row_folds != fold))
            confusions.append(evaluate(tree, data.take(row_folds == fold)).confusion)
    return Evaluation(get_classes(data), np.sum(confusions, axis=0))


def _assign_random_folds(data: Dataset, fold_count: int, seed: int) -> Array:
    if not 2 <= fold_count <= len(data):
        raise BadInput(
            f"{len(data):,} rows cannot make {fold_count} folds."
            " Give from 2 up to the number of rows."
        )
    row_folds = np.empty(len(data), np.intp)
    row_folds[shuffle_within_classes(data, seed)] = np.arange(len(data)) % fold_count
    return row_folds


def accuracy_by_size(tree: Tree, points: int = 40, **tables: Dataset) -> list[dict[str, float]]:
    """Return the accuracy on each of `tables` as `tree` gains its splits, breadth-first.

    There are up to `points` records. Each has the key `nodes`, and the name of each table.
    """
    split_count = tree.size - tree.leaves
    sizes = np.unique(np.linspace(0, split_count, max(points, 2)).round().astype(int)).tolist()
    return [
        {"nodes": top.size, **{name: evaluate(top, data).accuracy for name, data in tables.items()}}
        for top in map(tree.truncated, sizes)
    ]
