"""What the estimators that learn a concept in a language share."""

import warnings
from typing import Any

from attrs import evolve

from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput, some_of
from vsframe.render.dataset import format_incomplete_note
from vsframe.sklearn.inputs import validate_training_data


def read_examples(estimator: Any, X: Any, y: Any) -> Dataset:
    """Return `X` and `y` as `estimator` reads them. Of two classes, one is the positive label."""
    data = validate_training_data(
        estimator,
        X,
        y,
        estimator.categorical,
        positive=estimator.positive,
        missing=estimator.missing,
    )
    classes = data.labels.values.tolist()
    if len(classes) < 2:
        raise BadInput(
            f"y has only one class, {some_of(classes)}, so there is no other label to predict."
            " Add rows of the other class, or use vsframe.learn."
        )
    if estimator.missing == "drop" and (note := format_incomplete_note(data)):
        if not len(data.complete()):
            raise BadInput(f"No row is complete, so there is nothing to learn from. {note}")
        warnings.warn(note, stacklevel=3)
    return data if data.positive in classes else evolve(data, positive=classes[1])


def get_positive_index(data: Dataset) -> int:
    """Return the index in `classes_` of the positive label of `data`."""
    index: int = data.labels.values.tolist().index(data.positive)
    return index
