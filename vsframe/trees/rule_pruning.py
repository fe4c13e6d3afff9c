"""Rule post-pruning (Mitchell, section 3.7.1.2), and prediction with the resulting rule list."""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial

import numpy as np
from attrs import evolve, frozen

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.runtime.bitset import pack_rows
from vsframe.runtime.jit import Kernel, count_trailing_zeros, helper, popcount
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint
from vsframe.trees.encoding import encode_column
from vsframe.trees.error_based_pruning import Confidence, estimate_errors
from vsframe.trees.row_index import RowIndex, list_rows
from vsframe.trees.rules import Condition, Rule

_Conditions = tuple[Condition, ...]


@frozen
class RuleList:
    """Ordered `rules`, of which the first that holds decides. The last has no conditions.

    `measured` has, for each attribute, the fraction of training rows for which the list reads it.
    """

    rules: tuple[Rule, ...]
    measured: tuple[float, ...]

    def predict_probabilities(
        self, instances: Instances, schema: Schema, prior: Sequence[float]
    ) -> Array:
        """Return the class proportions of each row's rule, or of `prior` if it has no support."""
        probabilities = np.empty((len(instances), len(prior)))
        index = RowIndex(instances, schema)
        remaining = index.all_rows
        for i, rule in enumerate(self.rules):
            checkpoint(i / len(self.rules))
            decided = index.filter_rows(remaining, rule.conditions)
            if decided.any():
                remaining = remaining ^ decided
                counts = rule.counts if rule.support else prior
                probabilities[list_rows(decided)] = np.divide(counts, sum(counts))
        return probabilities


def prune_rules(
    rules: Sequence[Rule],
    classes: Sequence[Hashable],
    schema: Schema,
    data: Dataset,
    validation: Dataset | None,
    confidence: float,
) -> RuleList:
    """Shorten each of `rules` while its estimated accuracy does not fall, and sort best first.

    The estimate is C4.5's pessimistic one at this `confidence` factor. It is computed on
    `validation` if that is given, and otherwise on the training `data`.
    """
    index = RowIndex(data.instances, schema)
    with track_task("Shortening the rules"):
        error_rates = _shorten_rules(
            rules,
            classes,
            data if validation is None else validation,
            index if validation is None else RowIndex(validation.instances, schema),
            Confidence.from_factor(confidence),
        )
    with track_task("Selecting the rules"):
        ranked = sorted(error_rates, key=error_rates.__getitem__)
        selected = _select_rules(ranked, classes, data, index)
        return RuleList(selected, _compute_measured_fractions(selected, data, index))


def _shorten_rules(
    rules: Sequence[Rule],
    classes: Sequence[Hashable],
    data: Dataset,
    index: RowIndex,
    confidence: Confidence,
) -> dict[tuple[_Conditions, Hashable], float]:
    """Return the estimated error rate of each shortened rule, by its conditions and label."""
    labels, weights = encode_column(data.labels, classes, -1), data.get_weights()
    class_rows = {label: pack_rows(labels == c) for c, label in enumerate(classes)}
    weights = weights[:0] if (weights == 1).all() else weights
    error_rates = {}
    for i, rule in enumerate(rules):
        checkpoint(i / len(rules))
        if rule.support and rule.conditions:
            sets = np.array([index.select_rows(condition) for condition in rule.conditions])
            kept, totals = np.arange(len(sets)), np.empty((len(sets) + 1, 2))
            kept_count, error_rate = _shorten_rule(
                sets, index.all_rows, class_rows[rule.label], weights, confidence, kept, totals
            )
            conditions = tuple(rule.conditions[k] for k in kept[:kept_count].tolist())
            error_rates[conditions, rule.label] = error_rate
    return error_rates


@partial(Kernel, allocates=False)
def _shorten_rule(
    sets: Array,
    all_rows: Array,
    correct_rows: Array,
    weights: Array,
    confidence: Confidence,
    kept: Array,
    totals: Array,
) -> tuple[int, float]:
    """Repeatedly remove from `kept` the index of the least useful of `sets`.

    Return the number that remain, and their estimated error rate. `weights` is empty if all are 1.
    """
    kept_count = len(kept)
    while True:
        _sum_covered_weights(sets, kept, kept_count, all_rows, correct_rows, weights, totals)
        covered, correct = totals[kept_count, 0], totals[kept_count, 1]
        error_rate = _estimate_error_rate(covered, correct, confidence)
        best, best_rate = -1, np.inf
        for k in range(kept_count):
            rate = _estimate_error_rate(covered + totals[k, 0], correct + totals[k, 1], confidence)
            if rate < best_rate:
                best, best_rate = k, rate
        if kept_count == 1 or best_rate > error_rate:
            return kept_count, error_rate
        kept_count -= 1
        for k in range(best, kept_count):
            kept[k] = kept[k + 1]


@helper
def _sum_covered_weights(
    sets: Array,
    kept: Array,
    kept_count: int,
    all_rows: Array,
    correct_rows: Array,
    weights: Array,
    totals: Array,
) -> None:
    """Write pairs of a weight and its correct part to `totals`.

    Pair `k` is of the rows that fail only the `k`th kept set, and pair `kept_count` is of the rows
    that are in every kept set.
    """
    for k in range(kept_count + 1):
        totals[k, 0] = totals[k, 1] = 0
    for w in range(len(all_rows)):
        in_all, in_all_but_one = all_rows[w], np.int64(0)
        for k in range(kept_count):
            word = sets[kept[k], w]
            in_all, in_all_but_one = in_all & word, in_all_but_one & word | in_all & ~word
        if in_all | in_all_but_one:
            for k in range(kept_count + 1):
                word = in_all if k == kept_count else in_all_but_one & ~sets[kept[k], w]
                totals[k, 0] += _sum_word_weights(word, w, weights)
                totals[k, 1] += _sum_word_weights(word & correct_rows[w], w, weights)


@helper
def _sum_word_weights(word: int, word_index: int, weights: Array) -> float:
    if not len(weights):
        return float(popcount(word))
    total = 0.0
    while word:
        total += weights[64 * word_index + count_trailing_zeros(word)]
        word &= word - 1
    return total


@helper
def _estimate_error_rate(covered: float, correct: float, confidence: Confidence) -> float:
    return estimate_errors(covered, covered - correct, confidence) / covered if covered else 1.0


def _select_rules(
    ranked: Sequence[tuple[_Conditions, Hashable]],
    classes: Sequence[Hashable],
    data: Dataset,
    index: RowIndex,
) -> tuple[Rule, ...]:
    """Keep each rule whose label is the majority of the rows left to it, and append a default."""
    labels, weights = encode_column(data.labels, classes, -1), data.get_weights()

    def create_rule(conditions: _Conditions, decided: Array) -> Rule:
        rows = list_rows(decided)
        counts = np.bincount(labels[rows], weights[rows], len(classes)).astype(float)
        return Rule(conditions, classes[int(counts.argmax())], tuple(counts.tolist()))

    selected, remaining = [], index.all_rows
    for i, (conditions, label) in enumerate(ranked):
        checkpoint(i / len(ranked))
        decided = index.filter_rows(remaining, conditions)
        if decided.any() and (rule := create_rule(conditions, decided)).label == label:
            selected.append(rule)
            remaining = remaining ^ decided
    default = create_rule((), remaining)
    if not default.support:
        default = evolve(default, label=create_rule((), index.all_rows).label)
    return (*selected, default)


def _compute_measured_fractions(
    rules: Iterable[Rule], data: Dataset, index: RowIndex
) -> tuple[float, ...]:
    """A rule's conditions are evaluated in order, up to the first that fails."""
    remaining, weights = index.all_rows, data.get_weights()
    measured = dict.fromkeys(data.schema.names, np.zeros_like(remaining))
    for rule in rules:
        checkpoint()
        matching = remaining
        for condition in rule.conditions:
            measured[condition.attribute] = measured[condition.attribute] | matching
            matching = matching & index.select_rows(condition)
        remaining = remaining ^ matching
    total_weight = weights.sum()
    return tuple(float(weights[list_rows(rows)].sum() / total_weight) for rows in measured.values())
