"""The learners that have a language. Several classes are learned one against the rest."""

from collections.abc import Iterable, Mapping
from functools import partial
from operator import not_
from typing import Any

import numpy as np
from attrs import field, frozen

from vsframe.comparing.learners import ABSTAIN, Capacity, Learner, Model, Rules, select_unique_class
from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.errors import EmptySpace, TooLarge, Unanswerable
from vsframe.language.capabilities import get_capabilities
from vsframe.language.description import describe_by_name
from vsframe.language.protocol import Language, get_bias_description, get_complexity
from vsframe.language.spec import LanguageSpec
from vsframe.runtime.timeout import Tier, attempt, get_timeout, limit_time
from vsframe.solvers.best_fit.scoring import RowScorer
from vsframe.space.api import find_s, learn
from vsframe.space.version_space import VersionSpace


def build_concept_views(data: Dataset) -> dict[int, Dataset]:
    """Return the two-class view of `data` for each class that is learned as a concept.

    That is the positive class if there is one, and otherwise every class.
    """
    if data.positive is not None:
        return {1: data}
    class_indices = range(len(data.labels.values))
    return {index: data.relabelled(data.labels.codes == index) for index in class_indices}


def combine_verdicts(verdicts: Mapping[int, Array], class_count: int) -> Array:
    """Return the class that the concepts' `verdicts` (1, -1 or 0) determine, or `ABSTAIN`.

    That is the only class with a positive verdict, or else the only one without a negative one.
    """
    table = np.zeros((len(next(iter(verdicts.values()))), class_count))
    for class_index, class_verdicts in verdicts.items():
        table[:, class_index] = class_verdicts
    return select_unique_class(table == table.max(axis=1, keepdims=True).clip(min=0))


def needs_search(space: VersionSpace) -> bool:
    """Return whether each answer of `space` takes a search, which a trial must keep short."""
    return space.has_slack or not get_capabilities(space.language).has_operators


def prove_classes(
    spaces: Mapping[int, VersionSpace], class_count: int, tier: Tier, xs: Instances
) -> tuple[Array, bool]:
    """Return the classes of `xs` that `spaces` prove within `tier`, and whether none timed out."""
    verdicts, is_exact = {}, True
    for class_index, space in spaces.items():
        with limit_time(tier):
            labels, is_proven = space.prove_labels(xs)
        verdicts[class_index] = np.array([label.value for label in labels])
        is_exact &= bool(is_proven.all())
    return combine_verdicts(verdicts, class_count), is_exact


def describe_language_bias(spec: LanguageSpec) -> str:
    return get_bias_description(spec.factory) or "Not stated: the class has no docstring."


def get_language_capacity(full_space: VersionSpace) -> Capacity:
    """Return the capacity of the language of `full_space`, which has no examples."""

    def count_hypotheses() -> tuple[int | float | None, int | float]:
        with limit_time(Tier.TRIAL if needs_search(full_space) else Tier.NORMAL):
            log2_size = full_space.log2_size
        try:
            return full_space.size, log2_size
        except TooLarge:
            return None, log2_size

    return Capacity(full_space.language.schema.size, count_hypotheses)


def sum_complexities(hypotheses: Iterable[tuple[Language, Any]]) -> int | None:
    """Return the total complexity of `hypotheses`, or `None` if their language defines none."""
    total = 0
    for language, h in hypotheses:
        if not get_capabilities(language).complexity:
            return None
        total += get_complexity(language, h)
    return total


@frozen
class CandidateElimination(Learner):
    """Answers where the whole version space agrees. With `uses_queries` it chooses its examples.

    `space_options` are those of `learn`: `tolerate`, `slack` and `penalty`.
    """

    spec: LanguageSpec
    space_options: Mapping[str, Any] = field(factory=dict)
    uses_queries: bool = False

    def describe_assumption(self) -> str:
        return describe_language_bias(self.spec)

    def learn_space(self, data: Dataset | Schema) -> VersionSpace:
        return learn(data, self.spec, timeout=get_timeout(), **self.space_options)

    def get_capacity(self, schema: Schema) -> Capacity:
        return get_language_capacity(learn(schema, self.spec))

    def fit_model(self, train: Dataset) -> Model:
        class_count = len(train.labels.values)
        spaces = {i: self.learn_space(view) for i, view in build_concept_views(train).items()}
        measured_space = None if train.positive is None else spaces[1]
        is_searched = any(map(needs_search, spaces.values()))
        is_empty = {
            index: attempt(partial(not_, space), Tier.CURVE_POINT) if is_searched else not space
            for index, space in spaces.items()
        }
        if any(isinstance(answer, Unanswerable) for answer in is_empty.values()):
            return Model(None, search_classes=lambda xs: (np.full(len(xs), ABSTAIN), False))
        spaces = {index: space for index, space in spaces.items() if not is_empty[index]}
        if len(spaces) < max(1, class_count - 1):  # one class can be the complement of the others
            return Model(None, space=measured_space)
        if is_searched:
            search = partial(prove_classes, spaces, class_count, Tier.CURVE_POINT)
            return Model(None, space=measured_space, search_classes=search)

        def predict(xs: Instances) -> Array:
            verdicts = {
                index: np.array([verdict.value for verdict in space.classify_many(xs)])
                for index, space in spaces.items()
            }
            return combine_verdicts(verdicts, class_count)

        return Model(predict, space=measured_space)


@frozen
class FindS(Learner):
    """The most specific hypothesis in the language of `spec` that covers the positives."""

    spec: LanguageSpec

    def describe_assumption(self) -> str:
        return "The concept is in the language, and whatever need not be positive is negative."

    def get_capacity(self, schema: Schema) -> Capacity:
        return get_language_capacity(learn(schema, self.spec))

    def fit_model(self, train: Dataset) -> Model:
        try:
            results = {
                index: find_s(view.take(view.is_positive()), self.spec)
                for index, view in build_concept_views(train).items()
            }
        except EmptySpace:
            return Model(None)
        hypotheses = {index: (r.language, r.hypothesis) for index, r in results.items()}

        def predict(xs: Instances) -> Array:
            verdicts = {i: _compute_verdicts(*pair, xs) for i, pair in hypotheses.items()}
            return combine_verdicts(verdicts, len(train.labels.values))

        def list_rules() -> Rules:
            rules = [(describe_by_name(*pair), index) for index, pair in hypotheses.items()]
            return [*rules, (None, 0)] if len(rules) == 1 else rules

        return Model(predict, sum_complexities(hypotheses.values()), list_rules)


def _compute_verdicts(language: Language, h: Any, xs: Instances) -> Array:
    """An incomplete instance gets 0 if `h` covers some of its completions and not all."""
    can_be_positive, can_be_negative = (
        RowScorer(language, xs, np.full(len(xs), label)).compute_fits(h) for label in (True, False)
    )
    verdicts: Array = can_be_positive.astype(int) - can_be_negative
    return verdicts
