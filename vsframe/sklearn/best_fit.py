"""A language's best hypothesis as a scikit-learn classifier."""

from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np
from attrs import evolve
from sklearn.base import BaseEstimator, ClassifierMixin

from vsframe.comparing.language_learners import combine_verdicts
from vsframe.data.column import Array, to_object_array
from vsframe.data.dataset import validate_weights
from vsframe.data.instances import Instances
from vsframe.errors import BadInput
from vsframe.io.read_instances import read_instances
from vsframe.io.read_table import ColumnNames
from vsframe.language.spec import LanguageChoice, resolve_language
from vsframe.runtime.timeout import DEFAULT_TIMEOUT_SECONDS
from vsframe.sklearn.concepts import get_positive_index, read_examples
from vsframe.sklearn.inputs import validate_instances
from vsframe.space.api import find_best, learn
from vsframe.space.best_fit import BestFit
from vsframe.space.error_bound import Penalty, create_error_bound

_TIE_MARGIN = 1e-12  # stands for a margin of 0, and has the sign of the best hypothesis's label


class BestFitClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The hypothesis with the least weighted errors plus `penalty` times its complexity.

    `language`, its `options`, `penalty` and `timeout` are as for `vsframe.find_best`. `slack` is as
    for `vsframe.learn`, and affects only `predict_unanimous`. `categorical` and `missing` are as
    for `vsframe.read_table`. Of two classes, `positive` is the one that the hypothesis describes:
    by default yes, true, 1 and the like, or else the second of `classes_`. More classes are learned
    one against the rest.

    After `fit`, `best_fits_` maps the index of each described class to its `BestFit`. With two
    classes, `best_fit_` is the only one.
    """

    classes_: Array
    best_fits_: dict[int, BestFit]

    def __init__(
        self,
        language: LanguageChoice = "rule",
        *,
        options: Mapping[str, Any] | None = None,
        penalty: Penalty = "auto",
        slack: float = 0,
        timeout: float | None = DEFAULT_TIMEOUT_SECONDS,
        positive: Hashable = None,
        categorical: ColumnNames = (),
        missing: str = "unknown",
    ) -> None:
        self.language = language
        self.options = options
        self.penalty = penalty
        self.slack = slack
        self.timeout = timeout
        self.positive = positive
        self.categorical = categorical
        self.missing = missing

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Search on `X` and `y`. An integer `sample_weight` equals repeating the row."""
        self.__dict__.pop("best_fits_", None)  # a failed fit must not keep the previous result
        create_error_bound(0, self.slack)
        data = read_examples(self, X, y)
        data = evolve(data, weights=validate_weights(sample_weight, len(data), "sample_weight"))
        if not data.get_weights().any():
            raise BadInput("Every sample_weight is zero, so there is nothing to learn from.")
        classes = data.labels.values.tolist()
        if len(classes) > 2 and self.positive is not None:
            raise BadInput(
                f"positive={self.positive!r} needs two classes, and y has {len(classes)}. Leave it"
                " out, or give y == positive."
            )
        spec = resolve_language(self.language, self.options)
        self.best_fits_ = {
            index: find_best(
                evolve(data, positive=classes[index]),
                spec,
                penalty=self.penalty,
                timeout=self.timeout,
            )
            for index in ([get_positive_index(data)] if len(classes) == 2 else range(len(classes)))
        }
        return self

    @property
    def best_fit_(self) -> BestFit:
        if len(self.best_fits_) > 1:
            raise AttributeError("best_fit_ is for two classes. best_fits_ has a fit for each.")
        return next(iter(self.best_fits_.values()))

    def predict(self, X: Any) -> Array:
        """Return the class whose best hypothesis covers each row of `X`.

        With over two classes, margins decide the rows that none or several of them cover.
        """
        xs = self._read_instances(X)
        verdicts = {
            index: np.where(fit.predict(xs), 1, -1) for index, fit in self.best_fits_.items()
        }
        class_indices = combine_verdicts(verdicts, len(self.classes_))
        if (is_ambiguous := class_indices < 0).any():
            class_indices[is_ambiguous] = self._compute_scores(xs.take(is_ambiguous)).argmax(axis=1)
        return self.classes_.take(class_indices)

    def decision_function(self, X: Any) -> Array:
        """Return the margin of each row of `X`: for the second of two classes, or else by class."""
        scores = self._compute_scores(self._read_instances(X))
        if len(self.classes_) > 2:
            return scores
        return scores[:, 0] if 1 in self.best_fits_ else -scores[:, 0]

    def predict_unanimous(self, X: Any) -> Array:
        """Return for each row of `X` the class of all hypotheses within `slack`, or else `None`."""
        xs, verdicts = self._read_instances(X), {}
        for index, fit in self.best_fits_.items():
            space = learn(
                fit.data, fit.spec, slack=self.slack, penalty=fit.penalty, timeout=self.timeout
            )
            verdicts[index] = np.array([verdict.value for verdict in space.classify_many(xs)])
        labels = to_object_array([*self.classes_.tolist(), None])
        return labels.take(combine_verdicts(verdicts, len(self.classes_)))

    def _read_instances(self, X: Any) -> Instances:
        rows = validate_instances(self, X)
        data = next(iter(self.best_fits_.values())).data
        return read_instances(rows, data.schema, data.origin)

    def _compute_scores(self, xs: Instances) -> Array:
        """Return the margins, rows by fits, made finite and given the sign of each prediction."""
        columns = []
        for fit in self.best_fits_.values():
            signs = np.where(fit.predict(xs), 1, -1)
            limit = fit.data.get_weights().sum() + fit.objective
            columns.append(signs * (signs * fit.compute_margins(xs)).clip(_TIE_MARGIN, limit))
        return np.column_stack(columns)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "best_fits_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
