"""Laws of best fit: a search may stop early, but whatever it claims to have proven is true."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import partial
from numbers import Integral
from typing import Any

from vsframe.data.instances import Instances
from vsframe.errors import TooLarge, Unlistable
from vsframe.language.capabilities import Capabilities
from vsframe.language.complement import ComplementLanguage
from vsframe.language.enumerated import EnumeratedLanguage
from vsframe.language.incomplete import fits_row
from vsframe.language.protocol import get_complexity
from vsframe.laws import domains
from vsframe.laws.instrumented_language import InstrumentedLanguage, take_hypotheses
from vsframe.laws.law import (
    InstanceWitness,
    LawNotApplicable,
    NoIndependentSource,
    ValueWitness,
    WeightedExamples,
    assume,
    define_law,
    require,
)
from vsframe.laws.sample import HypothesisSample
from vsframe.laws.solvers import (
    VERDICT_NAMES,
    ReferenceLanguage,
    build_weighted_dataset,
    create_minimizer,
    run_search,
)
from vsframe.solvers.best_fit.dispatch import select_minimizer
from vsframe.solvers.best_fit.operator_search import OperatorMinimizer
from vsframe.solvers.best_fit.search import FitSearch, Goal
from vsframe.solvers.dispatch import select_solver

_TOLERANCE = 1e-6
_MAX_MEMBERS = 200
_SLACKS = (0, 1, 0.25, -0.25)

_define_search_law = partial(
    define_law,
    over=domains.FIT_PROBLEMS,
    look_at="minimize_errors, or a factor's encode_levels: check the weights and the penalty",
    methods=("covers",),
    needs=("minimize_errors", "factors", "complexity"),
    limits_steps=True,
)


@define_law("complexity_valid", domains.HYPOTHESES, "complexity", methods=(), needs=("complexity",))
def check_complexity_valid(sample: HypothesisSample, h: Any) -> None:
    """`complexity(h)` is an integer of 0 or more."""
    complexity = sample.language.call_method("complexity", h)
    is_valid = isinstance(complexity, Integral) and int(complexity) >= 0
    require(is_valid, f"complexity(h) is {complexity!r}.")


@define_law(
    "complexity_monotone",
    domains.COMPARABLE_PAIRS,
    "complexity. If it is right, write minimize_errors, or subclass EnumeratedLanguage",
    methods=("more_general_or_equal", "most_specific"),
    needs=("complexity",),
)
def check_complexity_monotone(sample: HypothesisSample, a: Any, b: Any) -> None:
    """If a ≥ b and b is not one of `most_specific()`, then b is at least as complex as a."""
    if not sample.compute_once("is_searched", lambda: _is_searched_by_operators(sample)):
        raise LawNotApplicable("best fit does not search by the operators")
    assume(a is not b and b not in sample.language.most_specific())
    upper, lower = (get_complexity(sample.language, h) for h in (a, b))
    require(upper <= lower, f"a ≥ b, but a has complexity {upper} and b has {lower}.")


def _is_searched_by_operators(sample: HypothesisSample) -> bool:
    """Return whether it is on a large schema. On a small one, `hypotheses()` may be scored."""
    language = sample.language
    if language.has_member("minimize_errors") or isinstance(
        language.wrapped, EnumeratedLanguage | ComplementLanguage
    ):
        return False
    if not (factors := language.capabilities.factors):
        return True
    columns = Instances.of(sample.instances, language.schema).columns
    return not all(f.encode_levels(c.values) for f, c in zip(factors, columns, strict=True))


@_define_search_law("best_fit_optimal")
def check_best_fit_optimal(
    sample: HypothesisSample, penalty: float, examples: WeightedExamples
) -> None:
    """A search offers a hypothesis of the language, and if it is complete, none is better."""
    language = sample.language
    _exclude_merged_list(language)
    search = run_search(language, create_minimizer(language, examples), penalty, Goal.SIMPLEST)
    require(search.has_result, "The search offered no hypothesis, although it had no cutoff.")
    result = search.hypothesis
    is_known = not sample.is_exact or result in sample.hypothesis_set
    require(is_known, "No other method gives the result, in this form.", result=result)
    assume(search.is_complete)

    def require_no_better(objectives: dict[Any, float]) -> None:
        least = min(objectives.values(), default=math.inf)
        if least < search.objective - _TOLERANCE:
            message = (
                f"The search is complete at objective {search.objective:g}, but h has {least:g}."
            )
            sample.assert_empty(_select_within(objectives, least), "h", message, result=result)

    require_no_better(_compute_objectives(sample, penalty, examples))
    if language.capabilities.has_operators and not sample.is_exact:
        require_no_better(_search_by_operators(language, penalty, examples))
    _assume_independent(language)


@_define_search_law("lower_bound_sound")
def check_lower_bound_sound(
    sample: HypothesisSample, penalty: float, examples: WeightedExamples
) -> None:
    """For any goal and cutoff, no hypothesis has an objective below the reported lower bound."""
    language = sample.language
    _exclude_merged_list(language)
    objectives, minimizer = (
        _compute_objectives(sample, penalty, examples),
        create_minimizer(language, examples),
    )
    for goal in (Goal.GOOD, Goal.BEST, Goal.ANY):
        least = min(objectives.values(), default=math.inf)
        cutoff = least + 0.125 if goal is Goal.ANY else math.inf
        search = run_search(language, minimizer, penalty, goal, cutoff)
        if search.has_result:
            objectives[search.hypothesis] = search.objective
            least = min(least, search.objective)
        if least < search.lower_bound - _TOLERANCE:
            message = (
                f"With {goal} and cutoff {cutoff:g}, the lower bound is {search.lower_bound:g},"
                f" but h has objective {least:g}."
            )
            sample.assert_empty(_select_within(objectives, least), "h", message)
    _assume_independent(language)


@_define_search_law("solve_bounded_agrees", look_at="solve_bounded", needs=("solve_bounded",))
def check_solve_bounded_agrees(
    sample: HypothesisSample, penalty: float, examples: WeightedExamples
) -> None:
    """`solve_bounded` gives the members, size, verdicts and votes that the objectives imply."""
    language = sample.language
    examples = tuple(example for example in examples if example[2] > 0)  # as `learn` passes them
    assume(objectives := _compute_objectives(sample, penalty, examples))
    bound = max(0, min(objectives.values()) + _SLACKS[len(examples) % len(_SLACKS)])
    data = build_weighted_dataset(language, examples)
    solver = select_solver(language.wrapped, data, bound, penalty)
    known, witnesses = _select_within(objectives, bound), {"max_objective": ValueWitness(bound)}
    if solver.is_empty:
        return sample.assert_empty(known, "h", "h is a member, but is_empty is true.", **witnesses)
    require(known or not sample.is_exact, "There is no member, but is_empty is false.", **witnesses)
    xs = sample.select_instances(6)
    instances = Instances.of(xs, language.schema)
    members = known if sample.is_exact else None
    with suppress(Unlistable, TooLarge):
        if len(listed := list(take_hypotheses(solver.members(), _MAX_MEMBERS))) <= _MAX_MEMBERS:
            actual = {h: _compute_objective(language, h, penalty, examples) for h in listed}
            members = members or _select_within(actual, bound)
            is_equal = len(listed) == len(members) and set(listed) == set(members)
            message = "members() is not the hypotheses within max_objective."
            require(is_equal, message, returned=listed, expected=members, **witnesses)
    for x, verdict in zip(xs, solver.verdicts(instances).tolist(), strict=True):
        signs = {1 if language.covers(h, x) else -1 for h in known + (members or [])}
        is_right = verdict == sum(signs) if members else verdict == 0 or -verdict not in signs
        message = f"The verdict on x is {VERDICT_NAMES.get(verdict)}, which the members refute."
        require(is_right, message, x=InstanceWitness(x), **witnesses)
    with suppress(Unlistable, TooLarge):
        if members:
            message = f"size is {solver.size}, but there are {len(members)} members."
            require(solver.size == len(members), message, **witnesses)
            for x, vote in zip(xs, solver.votes(instances), strict=True):
                expected = Fraction(sum(language.covers(h, x) for h in members), len(members))
                message = f"The vote on x is {vote}, but that of the members is {expected}."
                require(vote == expected, message, x=InstanceWitness(x), **witnesses)
    return None


@_define_search_law("binding_independent", look_at="bind_examples", needs=("bind_examples",))
def check_binding_independent(
    sample: HypothesisSample, penalty: float, examples: WeightedExamples
) -> None:
    """The language that `bind_examples` returns is not changed by binding other rows."""
    language = sample.language
    assume(examples := tuple(example for example in examples if example[2] > 0))
    data = build_weighted_dataset(language, examples)
    bound = language.call_method("bind_examples", data)
    is_language = hasattr(bound, "covers") and hasattr(bound, "schema")
    require(is_language, f"bind_examples returned {bound!r}, which is not a language.")

    def find_least_objective() -> float:
        search = run_search(language, select_minimizer(bound, data), penalty, Goal.BEST)
        assume(search.is_complete)
        return search.objective

    before = find_least_objective()
    language.call_method("bind_examples", build_weighted_dataset(language, examples[:1]))
    after = find_least_objective()
    require(
        math.isclose(before, after, abs_tol=_TOLERANCE),
        f"The least objective was {before:g}, and is {after:g} after binding only the first row."
        " Return a new object that shares no changing state with this one.",
    )


def _exclude_merged_list(language: InstrumentedLanguage) -> None:
    """Its search is slow, and calls only methods that other laws check."""
    is_merged = isinstance(language.wrapped, EnumeratedLanguage) and language.wrapped.is_mergeable
    if is_merged and not language.has_member("minimize_errors"):
        raise LawNotApplicable("vsframe searches the list itself")


def _compute_objectives(
    sample: HypothesisSample, penalty: float, examples: WeightedExamples
) -> dict[Any, float]:
    """Return the objective of each hypothesis of `sample`, by brute force."""
    complexities = sample.compute_once(
        "complexities", lambda: {h: get_complexity(sample.language, h) for h in sample.hypotheses}
    )
    objectives = {h: penalty * complexity for h, complexity in complexities.items()}
    for x, label, weight in examples:
        for h in sample.hypothesis_set - sample.find_fitting(x, label):
            objectives[h] += weight
    return objectives


def _compute_objective(
    language: InstrumentedLanguage, h: Any, penalty: float, examples: WeightedExamples
) -> float:
    errors = sum(weight for x, label, weight in examples if not fits_row(language, h, x, label))
    return errors + penalty * get_complexity(language, h)


def _search_by_operators(
    language: InstrumentedLanguage, penalty: float, examples: WeightedExamples
) -> dict[Any, float]:
    """Return the hypothesis that the generic search finds, if any, with its objective."""
    own = language.capabilities
    capabilities = Capabilities(complexity=own.complexity, fits_incomplete=own.fits_incomplete)
    data = build_weighted_dataset(language, examples)
    minimizer = OperatorMinimizer(ReferenceLanguage(language, capabilities), data)
    search = FitSearch(minimizer, data.get_weights(), penalty)
    with suppress(Unlistable, TooLarge):
        search.run()
    return {search.hypothesis: search.objective} if search.has_result else {}


def _select_within(objectives: dict[Any, float], max_objective: float) -> list[Any]:
    return [h for h, objective in objectives.items() if objective <= max_objective + _TOLERANCE]


def _assume_independent(language: InstrumentedLanguage) -> None:
    """Discard a passing case if `minimize_errors` is the only source of hypotheses."""
    sources = ("min_generalizations", "hypotheses", "hypothesis_strategy")
    if language.has_member("minimize_errors") and not any(map(language.has_member, sources)):
        raise NoIndependentSource(
            "minimize_errors was compared only with its own results, so it would pass even if it"
            " never found some hypotheses. Give the language a hypothesis_strategy."
        )


LAWS = [
    check_complexity_valid,
    check_complexity_monotone,
    check_best_fit_optimal,
    check_lower_bound_sound,
    check_solve_bounded_agrees,
    check_binding_independent,
]
