"""A language's best hypothesis as a learner. Several classes give a decision list."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import frozen

from vsframe.comparing.language_learners import (
    build_concept_views,
    describe_language_bias,
    get_language_capacity,
    prove_classes,
    sum_complexities,
)
from vsframe.comparing.learners import Capacity, Learner, Model, Rules
from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.language.description import describe_by_name
from vsframe.language.spec import LanguageSpec
from vsframe.runtime.timeout import Tier, get_tier_seconds, get_timeout
from vsframe.space.api import find_best, learn
from vsframe.space.best_fit import BestFit
from vsframe.space.error_bound import Penalty


@frozen
class DecisionList:
    """The best hypothesis of each class but `default`, by class index, in order of precedence."""

    fits: Mapping[int, BestFit]
    default: int
    error_weight: float

    def predict_classes(self, xs: Instances) -> Array:
        coverage = {index: np.array(fit.predict(xs), bool) for index, fit in self.fits.items()}
        return _apply_rules(coverage, self.default, len(xs))

    def list_rules(self) -> Rules:
        rules = [
            (describe_by_name(fit.language, fit.hypothesis), index)
            for index, fit in self.fits.items()
        ]
        return [*rules, (None, self.default)]


def _apply_rules(coverage: Mapping[int, Array], default: int, row_count: int) -> Array:
    classes = np.full(row_count, default)
    for class_index in reversed(list(coverage)):
        classes[coverage[class_index]] = class_index
    return classes


def _build_decision_list(fits: Mapping[int, BestFit], train: Dataset) -> DecisionList:
    """Order `fits` by precision, and make the class whose rule helps least the default."""
    if len(train.labels.values) == 2:
        class_index = min(fits, key=lambda index: (fits[index].objective, fits[index].complexity))
        fit = fits[class_index]
        return DecisionList({class_index: fit}, 1 - class_index, fit.error_count)
    labels, weights = train.labels.codes, train.get_weights()
    coverage = {index: np.array(fit.predict(train.instances), bool) for index, fit in fits.items()}

    def estimate_precision(index: int) -> float:  # with Laplace's correction
        covered_weights = weights * coverage[index]
        return float((covered_weights[labels == index].sum() + 1) / (covered_weights.sum() + 2))

    def build_with_default(default: int) -> DecisionList:
        rules = {index: coverage[index] for index in order if index != default}
        error_weight = weights[_apply_rules(rules, default, len(train)) != labels].sum()
        return DecisionList({index: fits[index] for index in rules}, default, float(error_weight))

    order = sorted((i for i in fits if coverage[i].any()), key=estimate_precision, reverse=True)
    return min(
        map(build_with_default, fits),
        key=lambda rules: (
            rules.error_weight + sum(fit.penalty * fit.complexity for fit in rules.fits.values())
        ),
    )


@frozen
class BestFitLearner(Learner):
    """Predicts with the best hypothesis of the language of `spec`.

    If `is_quick`, each search gets the steps of a curve's point, and nothing else is measured.
    """

    spec: LanguageSpec
    penalty: Penalty = "auto"
    slack: float | None = None
    is_quick: bool = False

    def describe_assumption(self) -> str:
        return describe_language_bias(self.spec)

    def get_capacity(self, schema: Schema) -> Capacity:
        return get_language_capacity(learn(schema, self.spec))

    def fit_model(self, train: Dataset) -> Model:
        fits = self._find_best_by_class(train, self.penalty)
        rules = _build_decision_list(fits, train)
        return Model(
            rules.predict_classes,
            sum_complexities((fit.language, fit.hypothesis) for fit in rules.fits.values()),
            rules.list_rules,
            is_optimal=all(fit.is_optimal for fit in fits.values()),
        )

    def find_least_error(self, train: Dataset) -> tuple[float, bool]:
        """Return the least error rate found on `train` with no penalty, and whether it is proven.

        Rules that are each optimal need not make an optimal list, so with over two classes only an
        error of 0 is proven.
        """
        fits = self._find_best_by_class(train, 0)
        error_weight = _build_decision_list(fits, train).error_weight
        is_proven = len(train.labels.values) == 2 and all(fit.is_optimal for fit in fits.values())
        return error_weight / (train.get_weights().sum() or 1), is_proven or not error_weight

    def classify_at_slack(self, train: Dataset, xs: Instances) -> tuple[Array, bool]:
        """Return the unanimous class of each of `xs` at the slack, and whether all are proven."""
        options = self._get_search_options(self.penalty)
        spaces = {
            class_index: learn(view, self.spec, slack=self.slack, **options)
            for class_index, view in build_concept_views(train).items()
        }
        is_optimal = [space.best.is_optimal for space in spaces.values()]
        classes, is_exact = prove_classes(spaces, len(train.labels.values), Tier.AUXILIARY, xs)
        return classes, is_exact and all(is_optimal)

    def _find_best_by_class(self, train: Dataset, penalty: Penalty) -> dict[int, BestFit]:
        return {
            class_index: find_best(view, self.spec, **self._get_search_options(penalty))
            for class_index, view in build_concept_views(train).items()
        }

    def _get_search_options(self, penalty: Penalty) -> dict[str, Any]:
        timeout = get_timeout() and get_tier_seconds(
            Tier.CURVE_POINT if self.is_quick else Tier.TRIAL
        )
        return {"penalty": penalty, "timeout": timeout}
