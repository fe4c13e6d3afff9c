"""scikit-learn's validation of X and y, without converting text to numbers."""

from typing import Any

import narwhals as nw
import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput
from vsframe.io.read_table import ColumnNames, from_frame


class CellTypeError(BadInput, TypeError):
    """A cell has an unsupported type. scikit-learn expects a `TypeError` for that."""


def validate_training_data(
    estimator: Any, X: Any, y: Any, categorical: ColumnNames = (), **options: Any
) -> Dataset:
    """Return `X` and `y` as a dataset. `categorical` and `options` are those of `from_frame`.

    Sets `n_features_in_`, `feature_names_in_` and `classes_` on `estimator`. `classes_` is in the
    order of the dataset's `labels.values`.
    """
    if y is None:
        raise BadInput("This estimator requires y to be passed, but the target y is None.")
    X, labels = _validate_features(estimator, X, reset=True), column_or_1d(y, warn=True)
    if labels.dtype.kind != "O" or not isinstance(labels[0], str):  # the check sorts text slowly
        check_classification_targets(labels)
    names = [categorical] if isinstance(categorical, str | int) else list(categorical or ())
    if _is_frame(X):
        dtypes = nw.from_native(X).schema.items()
        names += [str(name) for name, dtype in dtypes if dtype in (nw.Categorical, nw.Enum)]
    data = from_frame(X, y if hasattr(y, "name") else labels, categorical=names, **options)
    class_rows = np.empty(len(data.labels.values), np.intp)
    class_rows[data.labels.codes] = np.arange(len(data))
    estimator.classes_ = labels[class_rows]
    return data


def validate_instances(estimator: Any, X: Any) -> Any:
    """Return `X` as a frame or an array, checked against what `estimator` was fitted on."""
    check_is_fitted(estimator)
    return _validate_features(estimator, X, reset=False)


def _is_frame(X: Any) -> bool:
    return isinstance(nw.from_native(X, pass_through=True), nw.DataFrame)


def _validate_features(estimator: Any, X: Any, *, reset: bool) -> Any:
    if _is_frame(X) and 0 not in X.shape:
        return validate_data(estimator, X, reset=reset, skip_check_array=True)
    if isinstance(X, list | tuple):  # NumPy would turn the numbers among text into text
        X = np.array(X, object)
    X = validate_data(estimator, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
    if X.dtype == object and (
        unhashable_types := [t for t in set(map(type, X.flat)) if t.__hash__ is None]
    ):
        raise CellTypeError(
            f"Each cell of the X argument must be a string or a number, not {unhashable_types[0]}."
        )
    return X
