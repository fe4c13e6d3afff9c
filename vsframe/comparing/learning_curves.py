"""Comparing learners on a table."""

from collections.abc import Iterable

from attrs import evolve

from vsframe.comparing.estimator_learner import EstimatorLearner
from vsframe.comparing.experiment import Experiment
from vsframe.comparing.learner_spec import LearnerSpecs, build_learners
from vsframe.comparing.learners import Learner
from vsframe.comparing.results import Comparison
from vsframe.comparing.splits import build_task, encode_classes, resolve_training_sizes
from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput, Unanswerable, format_option
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import (
    DEFAULT_TIMEOUT_SECONDS,
    Tier,
    attempt,
    count_steps,
    use_timeout,
)
from vsframe.space.error_bound import Penalty


def compare(
    data: Dataset,
    learners: LearnerSpecs = None,
    *,
    sizes: Iterable[int] | None = None,
    repeats: int = 10,
    held_out: int | None = None,
    test: Dataset | None = None,
    queries: bool = False,
    penalty: Penalty = "auto",
    slack: float | None = None,
    seed: int = 0,
    epsilon: float = 0.1,
    delta: float = 0.05,
    seconds: float | None = DEFAULT_TIMEOUT_SECONDS,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Comparison:
    """Rank `learners` on `data`, and give their learning curves, all on the same random splits.

    Args:
        data: The table. Without a positive label, all its classes are learned.
        learners: Languages (names, "FILE.py:Class" or classes), `BASELINES` and scikit-learn
            classifiers, with options as in "k-dnf:k=3". By default, every language and baseline.
        sizes: The training sizes. The ranking is at the largest.
        repeats: The number of random splits.
        held_out: The rows that each split holds out; by default a third, up to 500.
        test: A table to hold out instead.
        queries: Whether to add curves whose examples are chosen by best queries.
        penalty: The penalty with which each language's best hypothesis is found.
        slack: If given, the ranking adds the unanimous labels of the space with this slack.
        seed: The seed of the splits, and of estimators that have none.
        epsilon: The error in Haussler's bound.
        delta: The failure probability in Haussler's bound.
        seconds: The timeout, from which the limit of each search and count follows, or `None`.
        jobs: The number of worker processes; -1 for every core.
        scheduler: The address of a Dask scheduler on which to run instead.
    """
    task = build_task(data, test, held_out, repeats, seed)
    learners_by_name = build_learners(learners, queries, seed)
    if queries and data.positive is None:
        raise BadInput(
            f"{format_option('queries')} needs one concept. Choose its label with"
            f" {format_option('positive')}."
        )
    sizes = resolve_training_sizes(len(task.splits[0].train), sizes)
    with use_timeout(seconds):
        experiment = Experiment(
            learners_by_name, sizes, seed, epsilon, delta, penalty, slack, jobs, scheduler
        )
        [comparison] = experiment.run_tasks({data.origin.name: task}).values()
        simplest = comparison.ranking.simplest
        is_estimator = isinstance(learners_by_name.get(simplest or ""), EstimatorLearner)
        if simplest and not is_estimator and (learner := experiment.get_ranked_learner(simplest)):
            ranking = evolve(comparison.ranking, rules=_fit_rules(learner, data))
            return evolve(comparison, ranking=ranking)
    return comparison


def _fit_rules(learner: Learner, data: Dataset) -> tuple[str, ...]:
    """Return the rules that `learner` finds on all of `data`, or none if it has none in time."""

    def fit_all_rows() -> list[tuple[str | None, int]]:
        with count_steps():
            return list(learner.fit_model(encode_classes(data)).list_rules())

    with track_task("Fitting all the rows"):
        rules = attempt(fit_all_rows, Tier.REQUIRED)
    if isinstance(rules, Unanswerable):
        return ()
    class_names = _get_class_names(data)
    return tuple(
        f"IF {condition} THEN {class_names[index]}"
        if condition is not None
        else f"{'OTHERWISE' if len(rules) > 1 else 'ALWAYS'} {class_names[index]}"
        for condition, index in rules
    )


def _get_class_names(data: Dataset) -> list[object]:
    labels = data.labels.get_present_values().tolist()
    if data.positive is None:
        return list(labels)
    negatives = [label for label in labels if label != data.positive]
    return [negatives[0] if len(negatives) == 1 else f"not {data.positive}", data.positive]
