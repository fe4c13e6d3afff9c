"""Collecting one learner's trials, and averaging them over the splits into a curve."""

import math
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from attrs import define, field

from vsframe.comparing.results import Curve, Mean, Point
from vsframe.comparing.statistics import estimate_mean, estimate_proportion
from vsframe.comparing.trials import Trial, TrialRun

UNPROVEN_SEARCH_REPEATS = 3
"""A search that does not rank a learner, and ends unproven, runs on only this many splits."""


@define
class TrialAccumulator:
    """One learner's runs on one task, by split index. With a `refusal` it gets none."""

    sizes: tuple[int, ...]
    refusal: str | None = None
    runs: dict[int, TrialRun] = field(factory=dict)

    def get_valid_sizes(self) -> list[int]:
        """Return the sizes at which no split failed. A mean over the other splits is biased."""
        if self.refusal:
            return []
        return [size for size in self.sizes if not self.runs or self.get_trials(size)]

    def get_trials(self, size: int) -> dict[int, Trial]:
        """Return the trials at `size` in order of split index, or none if any failed."""
        outcomes = {index: self.runs[index].get(size, "") for index in sorted(self.runs)}
        if any(isinstance(outcome, str) for outcome in outcomes.values()):
            return {}
        return {index: trial for index, trial in outcomes.items() if isinstance(trial, Trial)}

    def get_skipped_sizes(self) -> set[int]:
        """Return the sizes that later splits skip, because a search there used all its steps."""
        if not self._has_enough_runs:
            return set()
        return self._select_sizes(lambda trial: not trial.is_exact or trial.is_optimal is False)

    def get_uncounted_sizes(self) -> set[int]:
        """Return the sizes at which a count was omitted, or a least training error is unproven."""

        def has_costly_figure(trial: Trial) -> bool:
            is_unproven = trial.ranking and trial.ranking.is_training_error_optimal is False
            return bool(trial.omission_reason or (self._has_enough_runs and is_unproven))

        return self._select_sizes(has_costly_figure)

    @property
    def _has_enough_runs(self) -> bool:
        return len(self.runs) >= UNPROVEN_SEARCH_REPEATS

    def _select_sizes(self, predicate: Callable[[Trial], bool]) -> set[int]:
        return {size for size in self.sizes if any(map(predicate, self.get_trials(size).values()))}

    def describe_problem(self, repeats: int) -> str | None:
        """Return why sizes are missing, or that fewer than `repeats` splits finished."""
        if self.refusal:
            return self.refusal
        for size in self.sizes:
            for index in sorted(self.runs):
                if isinstance(reason := self.runs[index].get(size), str):
                    return f"At training size {size:,}: {reason}"
        if len(self.runs) < repeats:
            return f"{len(self.runs):,} of the {repeats:,} splits finished."
        return None

    def estimate_accuracies(self) -> dict[int, Mean]:
        return {
            size: estimate_mean([trial.accuracy for trial in trials.values()])
            for size in self.sizes
            if (trials := self.get_trials(size))
        }

    def build_curve(self, repeats: int, best_accuracies: Mapping[int, Mean]) -> Curve:
        points = (
            _summarize_trials(size, list(trials.values()), best_accuracies.get(size))
            for size in self.sizes
            if (trials := self.get_trials(size))
        )
        return Curve(tuple(points), self.describe_problem(repeats))


def _get_omission_reason(trials: Sequence[Trial]) -> str | None:
    return next((trial.omission_reason for trial in trials if trial.omission_reason), None)


def _summarize_trials(size: int, trials: Sequence[Trial], best_accuracy: Mean | None) -> Point:
    right, wrong, abstained = map(estimate_mean, zip(*(t.score for t in trials), strict=True))
    votes = [trial.vote for trial in trials if trial.vote]
    vote_right = vote_wrong = vote_tied = None
    if len(votes) == len(trials):
        vote_right, vote_wrong, vote_tied = map(estimate_mean, zip(*votes, strict=True))
    log2_sizes = [trial.log2_size for trial in trials if trial.log2_size is not None]
    has_all_sizes = log2_sizes and len(log2_sizes) == sum(not trial.is_empty for trial in trials)
    return Point(
        size,
        right,
        wrong,
        abstained,
        estimate_proportion([trial.is_empty for trial in trials]),
        vote_right,
        vote_wrong,
        vote_tied,
        estimate_mean(log2_sizes, math.inf) if has_all_sizes else None,
        fmean(trial.seconds for trial in trials),
        _get_omission_reason(trials),
        best_accuracy,
        all(trial.is_exact for trial in trials),
    )
