"""A version space as a scikit-learn classifier."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from vsframe.algorithms.verdict import Verdict
from vsframe.data.column import Array, to_object_array
from vsframe.errors import BadInput, BudgetSpent, EmptySpace, Unanswerable, some_of
from vsframe.io.read_table import ColumnNames
from vsframe.language.notation import describe_instance
from vsframe.language.spec import LanguageChoice
from vsframe.sklearn.concepts import get_positive_index, read_examples
from vsframe.sklearn.inputs import validate_instances
from vsframe.space.api import DEFAULT_LANGUAGE, learn
from vsframe.space.version_space import VersionSpace

EXPECTED_FAILED_CHECKS = dict.fromkeys(
    [
        "check_classifier_data_not_an_array",
        "check_classifiers_classes",
        "check_classifiers_train",
        "check_dict_unchanged",
        "check_dont_overwrite_parameters",
        "check_dtype_object",
        "check_estimators_dtypes",
        "check_estimators_fit_returns_self",
        "check_estimators_overwrite_params",
        "check_estimators_pickle",
        "check_f_contiguous_array_estimator",
        "check_fit2d_1feature",
        "check_fit2d_predict1d",
        "check_fit_check_is_fitted",
        "check_fit_idempotent",
        "check_fit_score_takes_y",
        "check_methods_sample_order_invariance",
        "check_methods_subset_invariance",
        "check_n_features_in",
        "check_n_features_in_after_fitting",
        "check_pipeline_consistency",
        "check_positive_only_tag_during_fit",
        "check_readonly_memmap_input",
        "check_supervised_y_2d",
    ],
    "No conjunction fits this check's data, so fit raises EmptySpace.",
)
"""For `check_estimator`, with the default language. With "disjunctive" no check fails."""


class VersionSpaceClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The majority vote of all the hypotheses that fit the examples, for two classes.

    `options` are the language's. `positive` is the class that the hypotheses describe: by default
    yes, true, 1 and the like, or else the second of `classes_`. `tolerate` is as for
    `vsframe.learn`, and `categorical` and `missing` are as for `vsframe.read_table`. After `fit`,
    `space_` is the `VersionSpace`.
    """

    classes_: Array

    def __init__(
        self,
        language: LanguageChoice = DEFAULT_LANGUAGE,
        *,
        options: Mapping[str, Any] | None = None,
        positive: Hashable = None,
        tolerate: int = 0,
        categorical: ColumnNames = (),
        missing: str = "unknown",
    ) -> None:
        self.language = language
        self.options = options
        self.positive = positive
        self.tolerate = tolerate
        self.categorical = categorical
        self.missing = missing

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from `X` and `y`. Raise `EmptySpace`, naming rows that conflict, if none fits."""
        self.__dict__.pop("space_", None)  # a failed fit must not keep the previous space
        data = read_examples(self, X, y)
        if len(self.classes_) > 2:
            raise BadInput(
                f"Only binary classification is supported. y has {some_of(self.classes_)}."
                " Give y == LABEL for the concept that you mean, or use BestFitClassifier."
            )
        space = learn(data, self.language, tolerate=self.tolerate, **(self.options or {}))
        if space.is_empty:
            raise _build_conflict_error(space)
        self.space_ = space
        return self

    def predict_proba(self, X: Any) -> Array:
        """Return for each row of `X` the share of the space that gives each class."""
        rows = validate_instances(self, X)
        votes = self.space_.votes_where_known(rows)
        _warn_of_missing_votes(votes)
        # Python integers are exact, and faster than fractions.
        yes = to_object_array([1 if vote is None else vote.numerator for vote in votes])
        total = to_object_array([2 if vote is None else vote.denominator for vote in votes])
        shares = np.column_stack([(total - yes) / total, yes / total]).astype(float)
        return shares if self._second_is_positive else shares[:, ::-1]

    def predict(self, X: Any) -> Array:
        """Return the class with more of the vote for each row of `X`; the first, if they tie.

        Where a tolerant space has no votes, as over real numbers, its best hypothesis predicts.
        """
        rows = validate_instances(self, X)
        try:
            majorities = self.space_.compute_majorities(rows)
        except Unanswerable as error:
            if not self.tolerate or isinstance(error, BudgetSpent):
                raise
            is_second = np.array(self.space_.best.predict(rows)) == self._second_is_positive
        else:
            _warn_of_missing_votes(majorities)
            second = Verdict.POSITIVE if self._second_is_positive else Verdict.NEGATIVE
            is_second = np.array([verdict is second for verdict in majorities], bool)
        return np.asarray(self.classes_.take(is_second.astype(np.intp)))

    def predict_unanimous(self, X: Any) -> Array:
        """Return for each row of `X` the class on which the whole space agrees, or else `None`."""
        rows = validate_instances(self, X)
        yes, no = self.classes_.tolist()[:: -1 if self._second_is_positive else 1]
        labels = {Verdict.POSITIVE: yes, Verdict.NEGATIVE: no, Verdict.UNDECIDED: None}
        return np.array([labels[verdict] for verdict in self.space_.classify_many(rows)], object)

    @property
    def _second_is_positive(self) -> bool:
        return get_positive_index(self.space_.data) == 1

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "space_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags


def _warn_of_missing_votes(answers: Sequence[object]) -> None:
    if rows := [row for row, answer in enumerate(answers, 1) if answer is None]:
        warnings.warn(
            "These rows are undecided and lack too many values to have a vote, so each is taken as"
            f" a tie: {some_of(rows)}. Fill them in, or use missing='value'.",
            stacklevel=3,
        )


def _build_conflict_error(space: VersionSpace) -> EmptySpace:
    conflict = space.conflict()
    assert conflict is not None
    rows = [
        f"row {row} {describe_instance(x)} is {'positive' if label else 'negative'}"
        for x, label, row in conflict.examples
    ]
    remedy = "Correct a label" if conflict.is_contradiction else "Choose another language"
    return EmptySpace(
        f"{space.why_empty()} With {space.data.positive!r} as positive and rows counted from 1,"
        f" these conflict: {some_of(rows)}. {remedy}, or raise tolerate."
    )
