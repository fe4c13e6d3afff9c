"""A scikit-learn classifier as a learner."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from attrs import frozen

from vsframe.comparing.learners import (
    Capacity,
    Learner,
    Model,
    build_constant_model,
)
from vsframe.data.attributes import Numeric, is_number
from vsframe.data.column import Array, Column
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.errors import BadInput

MAX_INDICATOR_COLUMNS = 100
"""Only this many of an attribute's most frequent categories get a 0/1 column."""


def is_estimator(spec: object) -> bool:
    return all(hasattr(spec, name) for name in ("fit", "get_params"))


@frozen
class EstimatorLearner(Learner):
    """Fits a clone of `estimator`, on numbers unless it encodes columns itself."""

    estimator: Any

    @classmethod
    def from_estimator(cls, estimator: Any, seed: int) -> "EstimatorLearner":
        """Copy `estimator`, with `seed` for each `random_state` that is not set."""
        from sklearn.base import clone, is_classifier

        if isinstance(estimator, type) or not is_classifier(estimator):
            raise BadInput(
                f"learners must hold classifier objects, as in LogisticRegression();"
                f" got {estimator!r}."
            )
        seeds = {
            name: seed
            for name, value in estimator.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        }
        return cls(clone(estimator).set_params(**seeds))

    def describe_assumption(self) -> str:
        return f"That of the estimator {type(self.estimator).__name__}."

    def get_capacity(self, schema: Schema) -> Capacity:
        return Capacity(schema.unlisted().size, None)

    def fit_model(self, train: Dataset) -> Model:
        from sklearn.base import clone

        classes, y = np.unique(train.labels.codes, return_inverse=True)
        if len(classes) == 1:  # most estimators refuse to fit one class
            return build_constant_model(int(classes[0]))
        encode = (
            partial(_build_frame, train.schema)
            if _encodes_columns(self.estimator)
            else _fit_encoder(train)
        )
        weights = train.get_weights()
        options = {} if (weights == 1).all() else {"sample_weight": weights}
        fitted = clone(self.estimator).fit(encode(train.instances), y, **options)
        return Model(lambda xs: classes[np.ravel(fitted.predict(encode(xs))).astype(np.intp)])


def _encodes_columns(estimator: Any) -> bool:
    """Return whether `estimator`, or one nested in it, expects the table's own columns."""
    from sklearn.compose import ColumnTransformer
    from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

    return any(
        isinstance(part, ColumnTransformer | OneHotEncoder | OrdinalEncoder | TargetEncoder)
        or type(part).__module__.startswith("vsframe.sklearn")
        for part in (estimator, *estimator.get_params().values())
    )


def _build_frame(schema: Schema, xs: Instances) -> Any:
    import pandas as pd

    return pd.DataFrame(
        {
            attribute.name: pd.Series(
                column.tolist(), dtype=None if isinstance(attribute, Numeric) else "category"
            )
            for attribute, column in zip(schema, xs.columns, strict=True)
        }
    )


def _fit_encoder(train: Dataset) -> Callable[[Instances], Array]:
    """Return a function that encodes instances as floats, from the statistics of `train` alone."""
    encoders = [
        _fit_number_encoder(column)
        if isinstance(attribute, Numeric)
        else _fit_category_encoder(column)
        for attribute, column in zip(train.schema, train.instances.columns, strict=True)
    ]
    return lambda xs: np.column_stack(
        [encode(column) for encode, column in zip(encoders, xs.columns, strict=True)]
    ).astype(float)


def _fit_number_encoder(train_column: Column) -> Callable[[Column], Array]:
    """A missing number becomes the median, with a 0/1 column if the training rows have any."""

    def convert_to_floats(column: Column) -> Array:
        values = [value if is_number(value) else np.nan for value in column.values.tolist()]
        return column.map_to_rows(np.array(values, float), np.nan)

    known_values = convert_to_floats(train_column)
    known_values = known_values[~np.isnan(known_values)]
    median = np.median(known_values) if len(known_values) else 0.0

    def encode_column(column: Column) -> Array:
        values = convert_to_floats(column)
        imputed = np.where(np.isnan(values), median, values)
        has_missing = len(known_values) < len(train_column)
        return np.column_stack([imputed, np.isnan(values)]) if has_missing else imputed

    return encode_column


def _fit_category_encoder(train_column: Column) -> Callable[[Column], Array]:
    """A missing, rare or unseen category is 0 in every column."""
    codes, counts = np.unique(train_column.codes[train_column.codes >= 0], return_counts=True)
    frequent_codes = np.sort(codes[np.argsort(-counts, kind="stable")[:MAX_INDICATOR_COLUMNS]])
    indices = {value: i for i, value in enumerate(train_column.values[frequent_codes].tolist())}

    def encode_column(column: Column) -> Array:
        value_indices = np.array([indices.get(value, -1) for value in column.values.tolist()], int)
        return np.equal.outer(column.map_to_rows(value_indices, -1), np.arange(len(indices) or 1))

    return encode_column
