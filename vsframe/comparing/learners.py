"""The interface of a learner in a comparison, and the learners that have no language."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import field, frozen

from vsframe.data.column import Array, group_equal_rows
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.space.version_space import VersionSpace

MAJORITY_NAME = "majority"

ABSTAIN = -1
"""The class index of a row on which a model gives no answer."""

Rules = Sequence[tuple[str | None, int]]
"""A decision list of (condition, class index). The last is the default, with no condition."""


@frozen
class Model:
    """A fitted learner.

    `predict` gives a class index or `ABSTAIN` for each instance, and is `None` if no hypothesis is
    left. `space` is the version space whose size and votes are measured, if there is one.
    `is_optimal` is whether a search proved its hypothesis best, and `None` if there was no search.
    `search_classes` replaces `predict` where each answer needs a search: it abstains at its step
    limit, and also returns whether all its answers are proven.
    """

    predict: Callable[[Instances], Array] | None
    complexity: int | None = None
    list_rules: Callable[[], Rules] = tuple
    space: VersionSpace | None = None
    is_optimal: bool | None = None
    search_classes: Callable[[Instances], tuple[Array, bool]] | None = None


class Capacity(NamedTuple):
    """`count_hypotheses` returns |H|, or `None` if that is too large to hold, and log₂ |H|."""

    instance_count: int | float
    count_hypotheses: Callable[[], tuple[int | float | None, int | float]] | None
    is_consistent: bool = True


class Learner(ABC):
    """A learner is sent to worker processes, so it holds nothing that is built or fitted."""

    @abstractmethod
    def describe_assumption(self) -> str:
        """Return the inductive bias, in a sentence."""

    @abstractmethod
    def get_capacity(self, schema: Schema) -> Capacity:
        """Return the capacity over `schema`, or raise the reason for refusing its attributes."""

    @abstractmethod
    def fit_model(self, train: Dataset) -> Model:
        """Learn from `train`, whose `labels.codes` are class indices."""


def find_majority_class(data: Dataset) -> int:
    """Return the index of the class with the most weight in `data`; the first, if several tie."""
    return int(np.bincount(data.labels.codes, data.get_weights(), minlength=1).argmax())


def build_constant_model(class_index: int) -> Model:
    return Model(lambda xs: np.full(len(xs), class_index), 0, lambda: [(None, class_index)])


@frozen
class MajorityClass(Learner):
    """The baseline that every other learner has to beat."""

    def describe_assumption(self) -> str:
        return "No attribute matters: every instance has the most frequent class."

    def get_capacity(self, schema: Schema) -> Capacity:
        return Capacity(schema.unlisted().size, lambda: (2, 1), is_consistent=False)

    def fit_model(self, train: Dataset) -> Model:
        return build_constant_model(find_majority_class(train))


@frozen
class Rote(Learner):
    """A lookup table of the complete training rows. Its complexity is the number of its entries."""

    def describe_assumption(self) -> str:
        return "None: it repeats the commoner label of an instance it has seen, or else abstains."

    def get_capacity(self, schema: Schema) -> Capacity:
        return Capacity(schema.size, lambda: (None, schema.size))

    def fit_model(self, train: Dataset) -> Model:
        train = train.complete()

        def predict(xs: Instances) -> Array:
            groups = _group_equal_instances(train.instances.concat(xs))
            counts = np.zeros((groups.max() + 1, len(train.labels.values)))
            np.add.at(counts, (groups[: len(train)], train.labels.codes), train.get_weights())
            counts = counts[groups[len(train) :]]
            return select_unique_class((counts == counts.max(axis=1, keepdims=True)) & (counts > 0))

        return Model(predict, int(_group_equal_instances(train.instances).max(initial=-1)) + 1)


def _group_equal_instances(instances: Instances) -> Array:
    return group_equal_rows((column.codes + 1 for column in instances.columns), len(instances))[1]


def select_unique_class(is_candidate: Array) -> Array:
    """Return each row's only candidate class, or `ABSTAIN`. `is_candidate` is rows by classes."""
    return np.where(is_candidate.sum(axis=1) == 1, is_candidate.argmax(axis=1), ABSTAIN)


@frozen
class DecisionTree(Learner):
    """A greedy tree. Its complexity is the number of its leaves, or of its post-pruned rules."""

    method: str
    options: Mapping[str, Any] = field(factory=dict)

    @property
    def is_consistent(self) -> bool:
        from vsframe.trees import Options

        options = Options.of(self.method, **self.options)
        stops_early = options.is_c45 or options.min_cases > 1 or options.significance
        return options.prune == "none" and options.max_depth is None and not stops_early

    def describe_assumption(self) -> str:
        if self.is_consistent:
            return "Any concept may hold, but a short tree with telling tests on top is likelier."
        return "A short tree is likelier, even if it gets some of the examples wrong."

    def get_capacity(self, schema: Schema) -> Capacity:
        instance_count = schema.unlisted().size
        return Capacity(instance_count, lambda: (None, instance_count), self.is_consistent)

    def fit_model(self, train: Dataset) -> Model:
        from vsframe.trees import grow

        tree = grow(train, self.method, **self.options)
        class_indices = {label: index for index, label in enumerate(train.labels.values.tolist())}
        answer_classes = np.array([class_indices[label] for label in tree.classes])

        def list_rules() -> Rules:
            rules = [
                (" ∧ ".join(map(str, rule.conditions)) or None, class_indices[rule.label])
                for rule in tree.rules()
            ]
            if rules[-1][0] is None:
                return rules
            # Leaves are disjoint, so those of one class can become the default rule.
            default = find_majority_class(train)
            return [*(rule for rule in rules if rule[1] != default), (None, default)]

        complexity = len(tree.rules()) if tree.rule_list else tree.leaves
        return Model(lambda xs: answer_classes[tree.answers(xs)], complexity, list_rules)
