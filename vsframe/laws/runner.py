"""Runs a law on the samples of a language, and shrinks a counterexample."""

import math
from collections.abc import Iterable
from contextlib import nullcontext
from functools import cached_property
from typing import Any

from attrs import define

from vsframe.data.schema import Schema
from vsframe.errors import BudgetSpent, Unlistable
from vsframe.language.protocol import Language
from vsframe.laws.counterexample import build_failure
from vsframe.laws.instrumented_language import InstrumentedLanguage
from vsframe.laws.law import (
    CallLimitExceeded,
    Law,
    LawNotApplicable,
    NoIndependentSource,
    PreconditionNotMet,
)
from vsframe.laws.report import Failure, Result, Status
from vsframe.laws.sample import HypothesisSample
from vsframe.laws.sampling import WALK_SAMPLE_COUNT, build_random_walk_sample, build_samples
from vsframe.laws.solvers import limit_steps
from vsframe.laws.strategies import SampleSpec, shrink_spec
from vsframe.laws.watchdog import watch_calls
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint

_MAX_CALLS_PER_TRAINING_SET = 10_000
_MAX_CALLS_PER_LAW = 400_000
_TOTAL_EFFORT = 1.5
_MIN_EFFORT = 0.25


def _compute_effort(schema: Schema, schema_count: int = 1) -> float:
    """Return the effort for `schema`, one of `schema_count`, that bounds the time of a check.

    A call of the language takes longer on a wider schema, so two attributes weigh as one schema.
    """
    return min(1.0, max(_MIN_EFFORT, _TOTAL_EFFORT / max(schema_count, len(schema) / 2)))


@define
class _LawStatistics:
    case_count: int = 0
    held_count: int = 0
    has_exceeded_limit: bool = False
    is_complete: bool = True
    inapplicable_reason: str = ""
    warning: str = ""
    failure: Failure | None = None


class LawRunner:
    """One `language` and the samples that its laws share, which `seed` selects.

    The `schema_count` schemas of a check share its sampled cases. Exhaustive cases always all run.
    """

    def __init__(self, language: Language, seed: int = 0, schema_count: int = 1) -> None:
        self.language, self.seed = InstrumentedLanguage(language), seed
        self.effort = _compute_effort(self.language.schema, schema_count)

    @cached_property
    def samples(self) -> list[HypothesisSample]:
        with track_task("Finding hypotheses"), watch_calls(self.language):
            return build_samples(self.language, self.seed, self.effort)

    def run_law(self, law: Law, *, shrink: bool = True) -> Result:
        """Return the result of `law`. With `shrink`, Hypothesis simplifies a sample that fails."""
        if reason := self._find_missing_requirement(law):
            return Result(law.name, Status.INAPPLICABLE, reason=reason)
        samples = self.samples
        with track_task(f"Checking {law.name}"), watch_calls(self.language):
            statistics = self._run_on_samples(law, samples)
            if statistics.failure and shrink and len(samples) > 1:  # they are random walks
                statistics.failure = self._shrink_failure(law, statistics.failure)
        return _build_result(law.name, statistics, samples[0].is_exhaustive)

    def _find_missing_requirement(self, law: Law) -> str:
        if law.needs and not any(map(self.language.has_member, law.needs)):
            return "the capability is not offered"
        missing = (name for name in law.methods if not self.language.has_member(name))
        return next((f"the language has no {name}" for name in missing), "")

    def _run_on_samples(self, law: Law, samples: Iterable[HypothesisSample]) -> _LawStatistics:
        statistics = _LawStatistics()
        for sample in samples:
            try:
                self._run_on_sample(law, sample, statistics)
            except BudgetSpent:
                raise
            except Exception as error:  # raised while generating the cases
                statistics.failure = build_failure(self.language, law, (), error)
            if statistics.failure:
                break
        return statistics

    def _run_on_sample(
        self, law: Law, sample: HypothesisSample, statistics: _LawStatistics
    ) -> None:
        language, has_examples = self.language, law.over.has_examples
        cases = sample.compute_once(law.over, lambda: law.over.generate(sample))
        statistics.is_complete &= cases.is_complete
        max_call_count = language.call_count + _MAX_CALLS_PER_LAW * sample.case_fraction
        if sample.is_exhaustive and not has_examples:
            max_call_count = math.inf
        for case in cases.arguments:
            if has_examples or statistics.case_count % 256 == 0:
                checkpoint()
            statistics.case_count += 1
            match error := self._run_case(law, sample, case):
                case None:
                    statistics.held_count += 1
                case PreconditionNotMet():
                    pass
                case CallLimitExceeded():
                    statistics.has_exceeded_limit = True
                case NoIndependentSource():
                    statistics.warning = str(error)
                case LawNotApplicable():
                    statistics.inapplicable_reason = str(error)
                case Unlistable():
                    statistics.inapplicable_reason = "the language raises Unlistable"
                case _:
                    if has_examples:
                        case, error = self._shrink_examples(law, sample, case, error)
                    statistics.failure = build_failure(language, law, case, error)
                    return
            if language.call_count > max_call_count:
                return

    def _run_case(
        self, law: Law, sample: HypothesisSample, case: tuple[Any, ...]
    ) -> Exception | None:
        language = self.language
        try:
            if law.over.has_examples:
                language.call_limit = language.call_count + _MAX_CALLS_PER_TRAINING_SET
                # One task for each case: a long task would trigger the compilation of kernels.
                step_limit = limit_steps(language) if law.limits_steps else nullcontext()
                with track_task(f"Checking {law.name}"), step_limit:
                    law.check(sample, *case)
            else:
                law.check(sample, *case)
        except BudgetSpent:
            raise
        except Exception as error:
            return error
        finally:
            language.call_limit = math.inf
        return None

    def _shrink_examples(
        self, law: Law, sample: HypothesisSample, case: tuple[Any, ...], error: Exception
    ) -> tuple[tuple[Any, ...], Exception]:
        *other_arguments, examples = case
        for i in reversed(range(len(examples))):
            subset = (*examples[:i], *examples[i + 1 :])
            outcome = self._run_case(law, sample, (*other_arguments, subset))
            if outcome is not None and type(outcome) is type(error):
                examples, error = subset, outcome
        return (*other_arguments, examples), error

    def _shrink_failure(self, law: Law, first_failure: Failure) -> Failure:
        """Return the failure with the shortest text among those met while shrinking."""
        failures = [first_failure]

        def is_failing(spec: SampleSpec) -> bool:
            sample = build_random_walk_sample(self.language, spec)
            if failure := self._run_on_samples(law, [sample]).failure:
                failures.append(failure)
            return failure is not None

        shrink_spec(self.language.schema, WALK_SAMPLE_COUNT, self.seed, is_failing)
        return min(reversed(failures), key=lambda failure: len(str(failure)))


def _build_result(name: str, statistics: _LawStatistics, is_exhaustive: bool) -> Result:
    tried, held, warning = statistics.case_count, statistics.held_count, statistics.warning
    if statistics.failure:
        return Result(name, Status.FAILED, tried, held, failure=statistics.failure)
    if held:
        has_skipped = statistics.has_exceeded_limit or statistics.inapplicable_reason or warning
        is_exhaustive = is_exhaustive and statistics.is_complete and not has_skipped
        return Result(name, Status.PASSED, tried, held, is_exhaustive)
    if warning:
        reason = "no source of hypotheses is independent of the method under test"
        return Result(name, Status.UNEXERCISED, tried, reason=reason, warning=warning)
    if statistics.inapplicable_reason:
        return Result(name, Status.INAPPLICABLE, reason=statistics.inapplicable_reason)
    reason = "too much to list" if statistics.has_exceeded_limit else "its premise never held"
    return Result(name, Status.UNEXERCISED, tried, reason=reason)
