"""One learner on one split, at each training size. This is the unit of work of a worker.

Searches and counts are limited in steps, so that no figure depends on the machine's load. The
limit in seconds around them never changes a figure: it fails the trial.
"""

import math
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve, field, frozen

from vsframe.algorithms.verdict import Verdict
from vsframe.comparing.best_fit_learner import BestFitLearner
from vsframe.comparing.failures import describe_error, describe_omitted_count
from vsframe.comparing.language_learners import CandidateElimination, needs_search
from vsframe.comparing.learners import (
    ABSTAIN,
    Learner,
    Model,
    find_majority_class,
)
from vsframe.comparing.query_order import iter_query_order
from vsframe.comparing.splits import Split
from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.errors import BudgetSpent, Unanswerable
from vsframe.runtime.clock import read_clock
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import Tier, checkpoint, count_steps, limit_time
from vsframe.space.version_space import VersionSpace

_CLASSES: dict[Verdict | None, int] = {Verdict.NEGATIVE: 0, Verdict.POSITIVE: 1}


class Score(NamedTuple):
    """Shares of the held-out rows. They are all 0 if the space is empty."""

    right: float = 0.0
    wrong: float = 0.0
    abstained: float = 0.0


@frozen
class RankingTrial:
    """One split's part of a `RankedLearner`. `predictions` has each held-out row's class index."""

    predictions: Array = field(eq=False)
    complexity: int | None
    training_error: float | None
    is_optimal: bool | None = None
    is_training_error_optimal: bool | None = None
    unanimous_score: Score | None = None
    is_unanimous_exact: bool | None = None


@frozen
class Trial:
    """`accuracy` is the share that is right when an abstention counts as the majority class."""

    score: Score
    is_empty: bool
    seconds: float
    vote: Score | None = None
    log2_size: float | None = None
    omission_reason: str | None = None
    accuracy: float = 0.0
    ranking: RankingTrial | None = None
    is_exact: bool = True
    is_optimal: bool | None = None


TrialRun = dict[int, Trial | str | None]
"""By training size: the trial, why it failed, or `None` if skipped. A timeout ends it."""


def run_trials(
    learner: Learner,
    split: Split,
    sizes: Sequence[int],
    uncounted_sizes: Container[int] = (),
    ranked_size: int | None = None,
) -> TrialRun:
    """Train `learner` on the first rows of `split` for each of `sizes`.

    The trial at `ranked_size` also has a `RankingTrial`. At the `uncounted_sizes`, a space's size
    and votes and a language's least training error are not tried.
    """
    run: TrialRun = {}
    training_sets = _iter_training_sets(learner, split.train, sizes)
    for size in sizes:
        train = None
        try:
            train = next(training_sets)
            with track_task("Learning"), limit_time(Tier.REQUIRED), count_steps():
                trial = _run_trial(
                    learner, train, split.test, size not in uncounted_sizes, size == ranked_size
                )
                checkpoint()  # an anytime search returns normally when the seconds run out
            run[size] = trial
        except Exception as error:  # a failing learner must not stop the others
            run[size] = describe_error(error)
            if train is None or isinstance(error, BudgetSpent):
                break
    return run


def _iter_training_sets(learner: Learner, pool: Dataset, sizes: Sequence[int]) -> Iterator[Dataset]:
    if isinstance(learner, CandidateElimination) and learner.uses_queries:
        rows, selected_rows = iter_query_order(learner, pool), list[int]()
        for size in sizes:
            selected_rows += [next(rows) for _ in range(size - len(selected_rows))]
            yield pool.take(selected_rows)
    else:
        yield from (pool.take(slice(size)) for size in sizes)


def _run_trial(
    learner: Learner, train: Dataset, test: Dataset, should_count: bool, is_ranked: bool
) -> Trial:
    if isinstance(learner, BestFitLearner) and not is_ranked:
        learner = evolve(learner, is_quick=True)
    start_time = read_clock()
    model = learner.fit_model(train)
    if model.search_classes:
        predictions, is_exact = model.search_classes(test.instances)
    else:
        predictions, is_exact = _predict_classes(model, test), True
    seconds = read_clock() - start_time

    default_class = find_majority_class(train)
    forced_predictions = np.where(predictions == ABSTAIN, default_class, predictions)
    accuracy = _score_predictions(forced_predictions, test).right
    if model.predict is None and model.search_classes is None:
        trial = Trial(Score(), True, seconds, None if model.space is None else Score())
    else:
        trial = Trial(_score_predictions(predictions, test), False, seconds, is_exact=is_exact)
        if model.space is not None and should_count and is_exact:
            trial = _add_size_and_vote(trial, model.space, test, predictions)
    if not is_ranked:
        return evolve(trial, accuracy=accuracy, is_optimal=model.is_optimal)
    fitted = _predict_classes(model, train)
    training_score = _score_predictions(np.where(fitted == ABSTAIN, default_class, fitted), train)
    ranking = RankingTrial(
        forced_predictions, model.complexity, training_score.wrong, model.is_optimal
    )
    if isinstance(learner, BestFitLearner) and not learner.is_quick:
        ranking = _add_language_figures(ranking, learner, Split(train, test), should_count)
    return evolve(trial, accuracy=accuracy, ranking=ranking)


def _add_language_figures(
    trial: RankingTrial, learner: BestFitLearner, split: Split, should_count: bool
) -> RankingTrial:
    """Add the least training error and, with a slack, the score of the unanimous classes."""
    if not should_count:
        trial = evolve(trial, training_error=None, is_training_error_optimal=False)
    elif trial.training_error:
        error, is_proven = learner.find_least_error(split.train)
        error = min(error, trial.training_error)
        trial = evolve(trial, training_error=error, is_training_error_optimal=is_proven)
    else:
        trial = evolve(trial, is_training_error_optimal=True)
    if learner.slack is None:
        return trial
    classes, is_exact = learner.classify_at_slack(split.train, split.test.instances)
    score = _score_predictions(classes, split.test)
    return evolve(trial, unanimous_score=score, is_unanimous_exact=is_exact)


def _predict_classes(model: Model, data: Dataset) -> Array:
    return np.full(len(data), ABSTAIN) if model.predict is None else model.predict(data.instances)


def _add_size_and_vote(
    trial: Trial, space: VersionSpace, test: Dataset, predictions: Array
) -> Trial:
    tier = Tier.CURVE_POINT if needs_search(space) else Tier.AUXILIARY
    try:
        with limit_time(tier):
            trial = evolve(trial, log2_size=_convert_to_float(space.log2_size))
        with limit_time(tier):
            majority_classes = compute_majority_classes(space, test.instances, predictions)
    except Unanswerable as error:
        return evolve(trial, omission_reason=describe_omitted_count(error))
    return evolve(trial, vote=_score_predictions(majority_classes, test))


def compute_majority_classes(space: VersionSpace, xs: Instances, unanimous_classes: Array) -> Array:
    """Return `unanimous_classes` with the majority's class for each of `xs` that is undecided.

    A tie, or an instance without a vote, stays `ABSTAIN`.
    """
    classes, rows = unanimous_classes.copy(), np.flatnonzero(unanimous_classes == ABSTAIN)
    if len(rows):
        majorities = space.compute_majorities(xs.take(rows))
        classes[rows] = [_CLASSES.get(verdict, ABSTAIN) for verdict in majorities]
    return classes


def _score_predictions(predictions: Array, data: Dataset) -> Score:
    is_right, is_abstention = predictions == data.labels.codes, predictions == ABSTAIN
    masks, weights = (is_right, ~is_right & ~is_abstention, is_abstention), data.get_weights()
    return Score(*(float(weights[mask].sum() / (weights.sum() or 1)) for mask in masks))


def _convert_to_float(log2_size: float) -> float:
    if 2**1000 < log2_size < math.inf:
        raise Unanswerable("Even the logarithm of the size is too large to average.")
    return float(log2_size)
