"""Ranking learners by held-out accuracy, with a paired test of each against the leader."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from vsframe.comparing.accumulator import TrialAccumulator
from vsframe.comparing.learners import MAJORITY_NAME, find_majority_class
from vsframe.comparing.results import Mean, RankedLearner, Ranking
from vsframe.comparing.splits import Task
from vsframe.comparing.statistics import CONFIDENCE, compute_p_value, estimate_accuracy
from vsframe.comparing.trials import RankingTrial
from vsframe.data.column import Array

_SIGNIFICANCE = 1 - CONFIDENCE


class _AccuracyEstimator:
    """Intervals and tests over some splits of a task, given the predictions on each split.

    The sampling unit is the split. Where all splits hold out the same rows it is the row, because
    the splits then say nothing about other rows.
    """

    def __init__(self, task: Task, split_indices: Sequence[int]) -> None:
        tests = [task.splits[index].test for index in split_indices]
        self.labels = np.array([test.labels.codes for test in tests])
        weights = np.array([test.get_weights() for test in tests])
        totals = weights.sum(axis=1, keepdims=True)
        self.weights = weights / np.where(totals > 0, totals, 1)
        self.is_by_row = task.overlap_ratio is None or len(tests) == 1
        self.overlap_ratio = 0.0 if self.is_by_row else task.overlap_ratio or 0.0
        self.row_count = len(tests[0]) if self.is_by_row else self.labels.size
        if self.overlap_ratio:
            self.row_count = len(np.unique(np.concatenate([test.rows for test in tests])))

    def estimate_accuracy(self, predictions: Array) -> Mean:
        samples = self._compute_samples(predictions)
        return estimate_accuracy(samples, self.overlap_ratio, self.row_count)

    def compute_p_value(self, predictions: Array, other_predictions: Array) -> float:
        differences = self._compute_samples(predictions) - self._compute_samples(other_predictions)
        return compute_p_value(differences, self.overlap_ratio)

    def _compute_samples(self, predictions: Array) -> Array:
        is_right = predictions == self.labels
        accuracies: Array = (is_right * self.weights).sum(axis=1)
        if not self.is_by_row:
            return accuracies
        # Each row's influence on the weighted mean; with equal weights, the share of splits right.
        accuracy, weights = accuracies.mean(), self.weights[0]
        samples: Array = accuracy + (is_right.mean(axis=0) - accuracy) * weights * len(weights)
        return samples


def build_ranking(task: Task, accumulators: Mapping[str, TrialAccumulator], size: int) -> Ranking:
    """Rank the learners in `accumulators` by their trials on `task` at the training `size`."""
    finished = {name: t for name, runs in accumulators.items() if (t := runs.get_trials(size))}
    unranked = {
        name: runs.describe_problem(len(task.splits)) or ""
        for name, runs in accumulators.items()
        if name not in finished
    }
    # After an interruption the learners have different splits, and a paired test needs the same.
    indices = [i for i in range(len(task.splits)) if all(i in t for t in finished.values())]
    trials = {
        name: [trial for index in indices if (trial := by_split[index].ranking)]
        for name, by_split in finished.items()
    }
    estimator = _AccuracyEstimator(task, indices)
    predictions = {name: np.array([t.predictions for t in trials[name]]) for name in trials}
    curves = {name: accumulators[name].estimate_accuracies() for name in trials}
    entries = _build_entries(estimator, trials, predictions, curves)

    training_sets = (task.splits[index].train.take(slice(size)) for index in indices)
    majority = np.array([[find_majority_class(train)] for train in training_sets])
    majority_accuracy = estimator.estimate_accuracy(majority)

    def beats_majority(entry: RankedLearner) -> bool:
        p_value = estimator.compute_p_value(predictions[entry.learner], majority)
        return entry.accuracy.value > majority_accuracy.value and p_value < _SIGNIFICANCE

    has_signal = bool(entries) and beats_majority(entries[0])
    # An erratic learner can be tied with the leader and also with the majority class.
    candidates = [e for e in entries if e.is_tied and (beats_majority(e) or not has_signal)]
    simplest = min(candidates, key=lambda e: _get_complexity_key(e.complexity), default=None)
    simplest_name = None if simplest is None else simplest.learner
    return Ranking(entries, len(indices), majority_accuracy, has_signal, simplest_name, unranked)


def _build_entries(
    estimator: _AccuracyEstimator,
    trials: Mapping[str, Sequence[RankingTrial]],
    predictions: Mapping[str, Array],
    curves: Mapping[str, Mapping[int, Mean]],
) -> tuple[RankedLearner, ...]:
    accuracies = {name: estimator.estimate_accuracy(predictions[name]) for name in trials}
    complexities = {name: _average_complexity(trials[name]) for name in trials}
    names = sorted(
        trials,
        key=lambda name: (
            -accuracies[name].value,
            _get_complexity_key(complexities[name]),
            name != MAJORITY_NAME,
        ),
    )
    entries, first_names = [], dict[object, str]()
    for name in names:
        p_value = estimator.compute_p_value(predictions[names[0]], predictions[name])
        key = predictions[name].astype(np.int64).tobytes(), complexities[name]
        first_name = first_names.setdefault(key, name)
        entries.append(
            RankedLearner(
                learner=name,
                accuracy=accuracies[name],
                complexity=complexities[name],
                p_value=p_value,
                is_tied=p_value >= _SIGNIFICANCE,
                same_as=None if first_name == name else first_name,
                curve=curves[name],
                **_average_diagnostics(trials[name]),
            )
        )
    return tuple(entries)


def _average_diagnostics(trials: Sequence[RankingTrial]) -> dict[str, Any]:
    """Return the fields of `RankedLearner` that explain its accuracy."""
    errors = [trial.training_error for trial in trials if trial.training_error is not None]
    figures: dict[str, Any] = {"training_error": fmean(errors)}
    for name in ("is_optimal", "is_training_error_optimal", "is_unanimous_exact"):
        flags = [getattr(trial, name) for trial in trials]
        figures[name] = None if None in flags else all(flags)
    if scores := [trial.unanimous_score for trial in trials if trial.unanimous_score]:
        right, wrong, _ = map(fmean, zip(*scores, strict=True))
        figures["unanimous"] = right + wrong
        figures["unanimous_right"] = right / (right + wrong) if right + wrong else None
    return figures


def _average_complexity(trials: Sequence[RankingTrial]) -> float | None:
    complexities = [trial.complexity for trial in trials if trial.complexity is not None]
    return fmean(complexities) if len(complexities) == len(trials) else None


def _get_complexity_key(complexity: float | None) -> float:
    return math.inf if complexity is None else complexity
