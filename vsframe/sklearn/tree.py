"""A decision tree as a scikit-learn classifier."""

from collections.abc import Mapping
from typing import Any, Self

from attrs import evolve
from sklearn.base import BaseEstimator, ClassifierMixin

from vsframe import trees
from vsframe.data.column import Array
from vsframe.data.dataset import validate_weights
from vsframe.io.read_table import ColumnNames
from vsframe.sklearn.inputs import validate_instances, validate_training_data


class TreeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """ID3 or C4.5 on numbers, text and missing values, with no encoding step.

    The parameters are those of `vsframe.trees.grow`, and `None` keeps the method's choice.
    `categorical` names columns whose numbers are categories, or is "all". After `fit`, `tree_`
    is the `Tree`.
    """

    classes_: Array

    def __init__(
        self,
        method: str = "c45",
        *,
        criterion: Any = None,
        prune: Any = None,
        unknown: str | None = None,
        min_cases: float | None = None,
        max_depth: int | None = None,
        significance: float | None = None,
        confidence: float = 0.25,
        raising: bool = True,
        validation: float | None = None,
        costs: Mapping[str, float] | None = None,
        cost_weight: float = 1,
        seed: int = 0,
        categorical: ColumnNames = (),
    ) -> None:
        self.method = method
        self.criterion = criterion
        self.prune = prune
        self.unknown = unknown
        self.min_cases = min_cases
        self.max_depth = max_depth
        self.significance = significance
        self.confidence = confidence
        self.raising = raising
        self.validation = validation
        self.costs = costs
        self.cost_weight = cost_weight
        self.seed = seed
        self.categorical = categorical

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree from `X` and `y`. An integer `sample_weight` equals repeating the row."""
        options = self.get_params(deep=False)
        data = validate_training_data(self, X, y, options.pop("categorical"))
        weights = validate_weights(sample_weight, len(data), "sample_weight")
        self.tree_ = trees.grow(evolve(data, weights=weights), **options)
        return self

    def predict_proba(self, X: Any) -> Array:
        rows = validate_instances(self, X)
        return self.tree_.probabilities(rows)

    def predict(self, X: Any) -> Array:
        rows = validate_instances(self, X)
        return self.classes_.take(self.tree_.answers(rows))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
