"""Running every learner on every split of every task."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextvars import copy_context
from typing import Any, NamedTuple

from attrs import frozen

from vsframe.comparing.accumulator import TrialAccumulator
from vsframe.comparing.best_fit_learner import BestFitLearner
from vsframe.comparing.capacity import BiasMeasurement, measure_bias
from vsframe.comparing.language_learners import CandidateElimination
from vsframe.comparing.learners import Learner
from vsframe.comparing.ranking import build_ranking
from vsframe.comparing.results import Comparison
from vsframe.comparing.splits import Task
from vsframe.comparing.statistics import sample_bound
from vsframe.comparing.trials import run_trials
from vsframe.errors import IS_COMMAND_LINE, BadInput
from vsframe.runtime.context import set_context
from vsframe.runtime.parallel import ParallelMap, WorkerFailure, open_parallel
from vsframe.runtime.progress import track_task, use_progress_callback
from vsframe.runtime.timeout import checkpoint, get_timeout, use_timeout
from vsframe.space.error_bound import Penalty, create_error_bound, validate_penalty


class InterruptedComparisonWarning(UserWarning):
    """The workers failed, and the result has only the trials that had finished."""


class _Series(NamedTuple):
    """One learner's trials on one task, for the curve of `name`, for its rank, or for both."""

    task_name: str
    name: str
    learner: Learner
    accumulator: TrialAccumulator
    is_for_curve: bool
    is_for_ranking: bool


@frozen
class Experiment:
    """The settings that `compare` and `compare_targets` share. The timeout is the ambient one."""

    learners: Mapping[str, Learner]
    sizes: tuple[int, ...]
    seed: int
    epsilon: float
    delta: float
    penalty: Penalty
    slack: float | None
    jobs: int | None
    scheduler: str | None

    def __attrs_post_init__(self) -> None:
        sample_bound(0, self.epsilon, self.delta)
        validate_penalty(self.penalty)
        create_error_bound(0, self.slack)
        if get_timeout() == 0:
            raise BadInput("seconds must be more than 0, or None for no limit; got 0.")

    def run_tasks(self, tasks: Mapping[str, Task]) -> dict[str, Comparison]:
        """Return a comparison for each of `tasks`, which have one schema and as many splits."""
        interruption = None
        with track_task("Comparing"), open_parallel(self.jobs, self.scheduler) as parallel_map:
            outer_context, fraction_done = copy_context(), 0.0
            # Work in this process reports the progress of the whole comparison, not its own.
            with use_progress_callback(lambda *_: outer_context.run(checkpoint, fraction_done)):
                biases = self._measure_biases(next(iter(tasks.values())), parallel_map)
                series = list(self._iter_series(tasks, biases))
                try:
                    for fraction_done in self._run_rounds(series, tasks, parallel_map):  # noqa: B007
                        checkpoint()
                except WorkerFailure as error:
                    if not any(item.accumulator.runs for item in series):
                        raise
                    interruption = f"{error} The result has the trials that had finished."
        if interruption:
            warnings.warn(interruption, InterruptedComparisonWarning, stacklevel=3)
        return {
            name: self._build_comparison(name, task, series, biases, interruption)
            for name, task in tasks.items()
        }

    def get_ranked_learner(self, name: str) -> Learner | None:
        """Return the learner whose accuracy ranks `name`: for a language, its best hypothesis."""
        learner = self.learners[name]
        if not isinstance(learner, CandidateElimination):
            return learner
        if learner.uses_queries:
            return None
        settings = {"penalty": self.penalty, "slack": self.slack, **learner.space_options}
        return BestFitLearner(learner.spec, settings["penalty"], settings["slack"])

    def _measure_biases(self, task: Task, parallel_map: ParallelMap) -> dict[str, BiasMeasurement]:
        schema = task.splits[0].train.schema
        calls = [
            _bind_settings(measure_bias, learner, schema, self.epsilon, self.delta)
            for learner in self.learners.values()
        ]
        measurements = dict(parallel_map(_call_with_settings, calls))
        return {name: measurements[index] for index, name in enumerate(self.learners)}

    def _iter_series(
        self, tasks: Mapping[str, Task], biases: Mapping[str, BiasMeasurement]
    ) -> Iterator[_Series]:
        for task_name in tasks:
            for name, learner in self.learners.items():
                ranked_learner = self.get_ranked_learner(name)
                accumulator = TrialAccumulator(self.sizes, biases[name].refusal)
                yield _Series(
                    task_name, name, learner, accumulator, True, ranked_learner is learner
                )
                if ranked_learner is not None and ranked_learner is not learner:
                    accumulator = TrialAccumulator(self.sizes, biases[name].refusal)
                    yield _Series(task_name, name, ranked_learner, accumulator, False, True)

    def _run_rounds(
        self, series: list[_Series], tasks: Mapping[str, Task], parallel_map: ParallelMap
    ) -> Iterator[float]:
        """Fill the accumulators of `series`, and yield the fraction done.

        Splits run in rounds of 1, 2, 4 and so on. What fails or is omitted in one round is not
        tried in the next. The rounds are the same for any number of workers.
        """
        start, repeats = 0, len(next(iter(tasks.values())).splits)
        while start < repeats:
            stop = min(repeats, 2 * start + 1)
            destinations, calls = [], []
            for item in series:
                valid_sizes = item.accumulator.get_valid_sizes()
                skipped = dict.fromkeys(item.accumulator.get_skipped_sizes())
                sizes = [size for size in valid_sizes if size not in skipped]
                uncounted_sizes = item.accumulator.get_uncounted_sizes()
                ranked_size = self.sizes[-1] if item.is_for_ranking else None
                for index in range(start, stop) if valid_sizes else ():
                    split = tasks[item.task_name].splits[index]
                    arguments = item.learner, split, sizes, uncounted_sizes, ranked_size
                    calls.append(_bind_settings(run_trials, *arguments))
                    destinations.append((item.accumulator, index, skipped))
            for count, (call_index, run) in enumerate(parallel_map(_call_with_settings, calls), 1):
                accumulator, index, skipped = destinations[call_index]
                accumulator.runs[index] = skipped | run
                yield (start + (stop - start) * count / len(calls)) / repeats
            start = stop

    def _build_comparison(
        self,
        task_name: str,
        task: Task,
        series: list[_Series],
        biases: Mapping[str, BiasMeasurement],
        interruption: str | None,
    ) -> Comparison:
        series = [item for item in series if item.task_name == task_name]
        ranked = {item.name: item.accumulator for item in series if item.is_for_ranking}
        accuracies = {name: runs.estimate_accuracies() for name, runs in ranked.items()}
        curves = {
            item.name: item.accumulator.build_curve(len(task.splits), accuracies.get(item.name, {}))
            for item in series
            if item.is_for_curve
        }
        return Comparison(
            name=task_name,
            sizes=self.sizes,
            held_out=len(task.splits[0].test),
            repeats=len(task.splits),
            seed=self.seed,
            epsilon=self.epsilon,
            delta=self.delta,
            curves=curves,
            biases={name: measurement.bias for name, measurement in biases.items()},
            ranking=build_ranking(task, ranked, self.sizes[-1]),
            interruption=interruption,
        )


def _bind_settings(function: Callable[..., Any], *arguments: Any) -> tuple[Any, ...]:
    """Return the arguments of `_call_with_settings`. Workers inherit no context variables."""
    return get_timeout(), IS_COMMAND_LINE.get(), function, arguments


def _call_with_settings(
    timeout: float | None,
    is_command_line: bool,
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
) -> Any:
    with use_timeout(timeout), set_context(IS_COMMAND_LINE, is_command_line):
        return function(*arguments)
