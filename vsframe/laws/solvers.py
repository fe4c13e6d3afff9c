"""Builds the solvers that the laws compare, for one training set of a sample."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from vsframe.data.dataset import Dataset
from vsframe.errors import BudgetSpent, Unanswerable, Unlistable
from vsframe.language.capabilities import Capabilities
from vsframe.language.protocol import CoreProtocolView, Language
from vsframe.laws.instrumented_language import InstrumentedLanguage
from vsframe.laws.law import CallLimitExceeded, Examples, LawNotApplicable, WeightedExamples
from vsframe.laws.sample import HypothesisSample
from vsframe.runtime.timeout import STEPS_PER_SECOND, budget, checkpoint, count_steps
from vsframe.solvers.best_fit.dispatch import select_minimizer
from vsframe.solvers.best_fit.search import FitSearch, Goal, Minimizer
from vsframe.solvers.dispatch import select_solver
from vsframe.solvers.generic import Solution

VERDICT_NAMES = {1: "positive", -1: "negative", 0: "undecided"}
KeptBoundary = Literal["S", "G"]

_MAX_STEPS_PER_CASE = 1000
_MAX_SEARCHED_EXAMPLES = 12  # each label is a search, whose calls cannot be counted
_CALLS_PER_TIMEOUT = 200_000  # charged to a law, so that it does not repeat a slow search often


class ReferenceLanguage(CoreProtocolView):
    """The six methods and only `capabilities`: a reference must not use the one under test."""

    def __init__(self, language: Language, capabilities: Capabilities) -> None:
        super().__init__(language)
        self.capabilities = capabilities


def build_dataset(sample: HypothesisSample, examples: Examples) -> Dataset:
    """Return `examples` as a dataset over the schema of `sample`."""

    def convert_examples() -> Dataset:
        xs, labels = [x for x, _ in examples], [label for _, label in examples]
        return Dataset.from_rows(xs, labels, sample.language.schema)

    return sample.compute_once(("dataset", examples), convert_examples)


def build_weighted_dataset(language: InstrumentedLanguage, examples: WeightedExamples) -> Dataset:
    """Return `examples` as a dataset over the schema of `language`."""
    xs, labels = [x for x, _, _ in examples], [label for _, label, _ in examples]
    weights = [weight for _, _, weight in examples]
    return Dataset.from_rows(xs, labels, language.schema, weights=weights)


@contextmanager
def limit_steps(language: InstrumentedLanguage) -> Iterator[None]:
    """Discard the case if a solver of `language` passes too many checkpoints, or proves nothing."""
    try:
        with count_steps(), budget(_MAX_STEPS_PER_CASE / STEPS_PER_SECOND):
            try:
                yield
            except Unlistable:
                raise
            except Unanswerable as error:
                checkpoint()  # raises if the cause was the step limit
                raise LawNotApplicable(f"the solver gave no answer: {error}") from None
    except BudgetSpent:
        checkpoint()  # raises again if the caller's own deadline has passed
        language.call_count += _CALLS_PER_TIMEOUT
        raise CallLimitExceeded from None


def create_minimizer(language: InstrumentedLanguage, examples: WeightedExamples) -> Minimizer:
    """Return the minimizer that `vsframe.find_best` selects for `examples` in `language`."""
    return select_minimizer(language.wrapped, build_weighted_dataset(language, examples))


def run_search(
    language: InstrumentedLanguage,
    minimizer: Minimizer,
    penalty: float,
    goal: Goal,
    cutoff: float = math.inf,
) -> FitSearch:
    """Run `minimizer` with `penalty`, `goal` and `cutoff`, under the watchdog of `language`."""
    search = FitSearch(minimizer, minimizer.data.get_weights(), penalty, goal, cutoff)
    language.active_call = "minimize_errors", (search,)
    try:
        return search.run()
    finally:
        language.active_call = None


def build_reference_solver(
    sample: HypothesisSample, examples: Examples, keeps: KeptBoundary | None = None
) -> Solution[Any]:
    """Solve `examples` by the six methods of `sample`. `keeps` overrides the language's setting."""
    capabilities = Capabilities(keeps=keeps or sample.language.capabilities.keeps)
    language = ReferenceLanguage(sample.language, capabilities)
    return Solution(language, build_dataset(sample, examples))


def build_language_solver(sample: HypothesisSample, examples: Examples) -> Any:
    """Return the solver that `vsframe.learn` selects for `examples` in `sample`'s language."""
    language = sample.language
    is_searched = language.has_member("minimize_errors") and not language.capabilities.has_operators
    if is_searched and len(examples) > _MAX_SEARCHED_EXAMPLES:
        raise CallLimitExceeded
    return select_solver(sample.language.wrapped, build_dataset(sample, examples))


def list_boundaries(
    sample: HypothesisSample, examples: Examples, keeps: KeptBoundary | None = None
) -> dict[str, list[Any]]:
    """Return S, and G if it can be listed, of `build_reference_solver(sample, examples, keeps)`."""

    def compute_boundaries() -> dict[str, list[Any]]:
        solver = build_reference_solver(sample, examples, keeps)
        boundaries = {"S": list(solver.S)}
        try:
            return boundaries | {"G": list(solver.G)}
        except Unlistable:
            return boundaries

    return sample.compute_once(("boundaries", examples, keeps), compute_boundaries)
