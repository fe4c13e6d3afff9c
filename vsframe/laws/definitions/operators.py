"""Laws of the operators: each returns exactly the nearest hypotheses that label x correctly.

The two operators are duals, so each check is written once, for a `BoundaryDirection`.
"""

from typing import Any

from vsframe.algorithms.candidate_elimination import BoundaryDirection
from vsframe.data.schema import Instance
from vsframe.language.incomplete import fits_row
from vsframe.laws import domains
from vsframe.laws.instrumented_language import MAX_OPERATOR_RESULTS, take_hypotheses
from vsframe.laws.law import (
    CallLimitExceeded,
    LawViolation,
    NoIndependentSource,
    assume,
    define_law,
    require,
)
from vsframe.laws.sample import Hypotheses, HypothesisSample

_UP, _DOWN = "min_generalizations", "min_specializations"
_IMMEDIATE, _ADJUST = "immediate_generalizations", "adjust_to_incomplete"
_UP_METHODS = ("covers", "more_general_or_equal", _UP)
_DOWN_METHODS = ("covers", "more_general_or_equal", _DOWN)
_MAX_COMPARED_RESULTS = 32  # of one call's results, each with all the others


@define_law("generalizations_sound", domains.UNCOVERED_PAIRS, _UP, methods=_UP_METHODS)
def check_generalizations_sound(sample: HypothesisSample, h: Any, x: Instance) -> None:
    """Each generalization of h is above h and covers x."""
    _check_sound(sample, sample.language.up, h, x)


@define_law(
    "generalizations_minimal",
    domains.UNCOVERED_PAIRS,
    f"{_UP}: it goes further than it must",
    methods=_UP_METHODS,
)
def check_generalizations_minimal(sample: HypothesisSample, h: Any, x: Instance) -> None:
    """Nothing between h and a generalization of it covers x."""
    _check_minimal(sample, sample.language.up, h, x)


@define_law(
    "generalizations_antichain",
    domains.UNCOVERED_PAIRS,
    f"{_UP}: drop repeats, and any result that is above another",
    methods=_UP_METHODS,
)
def check_generalizations_antichain(sample: HypothesisSample, h: Any, x: Instance) -> None:
    """No generalization of h is above another, or repeated."""
    _check_antichain(sample, sample.language.up, h, x)


@define_law(
    "generalizations_complete",
    domains.UNCOVERED_PAIRS,
    f"{_UP}: it misses a way to cover x",
    methods=_UP_METHODS,
)
def check_generalizations_complete(sample: HypothesisSample, h: Any, x: Instance) -> None:
    """Whatever is above h and covers x is above a generalization of h."""
    _check_complete(sample, sample.language.up, h, x)


@define_law("specializations_sound", domains.COVERED_PAIRS, _DOWN, methods=_DOWN_METHODS)
def check_specializations_sound(sample: HypothesisSample, h: Any, x: Instance) -> None:
    """Each specialization of h is below h and excludes x."""
    _check_sound(sample, sample.language.down, h, x)


@define_law(
    "specializations_minimal",
    domains.COVERED_PAIRS,
    f"{_DOWN}: it goes further than it must",
    methods=_DOWN_METHODS,
)
def check_specializations_minimal(sample: HypothesisSample, h: Any, x: Instance) -> None:
    """Nothing between h and a specialization of it excludes x."""
    _check_minimal(sample, sample.language.down, h, x)


@define_law(
    "specializations_antichain",
    domains.COVERED_PAIRS,
    f"{_DOWN}: drop repeats, and any result that is below another",
    methods=_DOWN_METHODS,
)
def check_specializations_antichain(sample: HypothesisSample, h: Any, x: Instance) -> None:
    """No specialization of h is below another, or repeated."""
    _check_antichain(sample, sample.language.down, h, x)


@define_law(
    "specializations_complete",
    domains.COVERED_PAIRS,
    f"{_DOWN}: it misses a way to exclude x",
    methods=_DOWN_METHODS,
)
def check_specializations_complete(sample: HypothesisSample, h: Any, x: Instance) -> None:
    """Whatever is below h and excludes x is below a specialization of h."""
    _check_complete(sample, sample.language.down, h, x)


@define_law(
    "immediate_generalizations_sound",
    domains.HYPOTHESES,
    _IMMEDIATE,
    methods=("more_general_or_equal",),
    needs=(_IMMEDIATE,),
)
def check_immediate_generalizations_sound(sample: HypothesisSample, h: Any) -> None:
    """Each immediate generalization of h is a hypothesis strictly above h, in canonical form."""
    is_above = sample.language.more_general_or_equal
    assume(results := _call_for_results(sample, _IMMEDIATE, h))
    for result in results:
        is_strict = is_above(result, h) and not is_above(h, result)
        require(is_strict, "A result is not strictly above h.", result=result)
        if result not in sample.hypothesis_set:
            equivalents = sample.find_below(result, sample.find_above(result))
            message = "A result and g are two forms of one concept."
            sample.assert_empty(equivalents, "g", message, result=result)
            require(not sample.is_exact, "No other method gives this result.", result=result)


@define_law(
    "immediate_generalizations_complete",
    domains.HYPOTHESES,
    f"{_IMMEDIATE}: it misses a hypothesis, so sizes and votes are wrong",
    methods=("more_general_or_equal",),
    needs=(_IMMEDIATE,),
)
def check_immediate_generalizations_complete(sample: HypothesisSample, h: Any) -> None:
    """Whatever is strictly above h is above an immediate generalization of h."""
    assume(candidates := sample.find_above(h) - {h})
    results = _call_for_results(sample, _IMMEDIATE, h)
    _require_reachable(sample, sample.language.up, results, candidates, "g is strictly above h")


@define_law(
    "adjustments_exact",
    domains.INCOMPLETE_EXAMPLES,
    _ADJUST,
    methods=("covers", "more_general_or_equal"),
    needs=(_ADJUST,),
)
def check_adjustments_exact(sample: HypothesisSample, h: Any, x: Instance, label: bool) -> None:
    """`adjust_to_incomplete` gives hypotheses beyond h that fit x, among them all the nearest."""
    language, fitting = sample.language, sample.find_fitting(x, label)
    assume(h not in fitting)
    direction = language.up if label else language.down
    relation, results = _format_relation(direction), _call_for_results(sample, _ADJUST, h, x, label)
    for result in results:
        require(
            direction.is_at_or_beyond(result, h), f"A result is not {relation} h.", result=result
        )
        require(fits_row(language, result, x, label), "A result does not fit x.", result=result)
    candidates = sample.find_successors(direction, h) & fitting
    _require_reachable(sample, direction, results, candidates, f"g is {relation} h and fits x")


def _call_for_results(sample: HypothesisSample, method: str, *arguments: Any) -> list[Any]:
    results = sample.language.call_method(method, *arguments, consume=take_hypotheses)
    if len(results) > MAX_OPERATOR_RESULTS:
        raise CallLimitExceeded
    return list(results)


def _check_sound(
    sample: HypothesisSample, direction: BoundaryDirection, h: Any, x: Instance
) -> None:
    assume(results := direction.apply_operator(h, x))
    for result in results:
        if not direction.is_at_or_beyond(result, h):
            raise LawViolation(f"A result is not {_format_relation(direction)} h.", result=result)
        if sample.language.is_operator_defined(direction, result, x):
            fault = "does not cover" if direction.trigger_label else "still covers"
            raise LawViolation(f"A result {fault} x.", result=result)


def _check_minimal(
    sample: HypothesisSample, direction: BoundaryDirection, h: Any, x: Instance
) -> None:
    assume(results := direction.apply_operator(h, x))
    assume(candidates := _find_candidates(sample, direction, h, x))
    for result in results:
        predecessors = sample.find_predecessors(direction, result, candidates)
        if nearer := predecessors - sample.find_successors(direction, result, predecessors):
            message = f"g {_format_effect(direction)} x too, and lies between h and a result."
            sample.assert_empty(
                _select_nearest(sample, direction, nearer), "g", message, result=result
            )
    _assume_independent(sample, direction, candidates)


def _check_antichain(
    sample: HypothesisSample, direction: BoundaryDirection, h: Any, x: Instance
) -> None:
    results = list(direction.apply_operator(h, x))
    assume(len(results) > 1)
    for i in range(
        0, len(results), 1 if sample.is_exhaustive else 1 + len(results) // _MAX_COMPARED_RESULTS
    ):
        for j, other in enumerate(results):
            if i != j and direction.is_at_or_beyond(results[i], other):
                relation = "the same as" if results[i] == other else _format_relation(direction)
                raise LawViolation(
                    f"One result, a, is {relation} another, b.", a=results[i], b=other
                )


def _check_complete(
    sample: HypothesisSample, direction: BoundaryDirection, h: Any, x: Instance
) -> None:
    results = list(direction.apply_operator(h, x))
    assume(candidates := _find_candidates(sample, direction, h, x))
    premise = f"g is {_format_relation(direction)} h and {_format_effect(direction)} x"
    _require_reachable(sample, direction, results, candidates, premise)
    _assume_independent(sample, direction, candidates)


def _require_reachable(
    sample: HypothesisSample,
    direction: BoundaryDirection,
    results: list[Any],
    candidates: Hypotheses,
    premise: str,
) -> None:
    """Fail, citing `premise`, unless each of `candidates` is at or beyond one of `results`."""
    missed = candidates
    for result in results:
        missed -= sample.find_successors(direction, result, missed)
    if missed:
        message = f"{premise}, but is neither a result nor {_format_relation(direction)} one."
        sample.assert_empty(
            _select_nearest(sample, direction, missed), "g", message, returned=results
        )


def _assume_independent(
    sample: HypothesisSample, direction: BoundaryDirection, candidates: Hypotheses
) -> None:
    """Discard a passing case if all its `candidates` came from the operator under test."""
    if candidates.isdisjoint(sample.independent[direction.name]):
        operator = _UP if direction.trigger_label else _DOWN
        raise NoIndependentSource(
            f"{operator} was compared only with its own results, so it would pass even if it went"
            " too far. Give the language a hypothesis_strategy that does not use it."
        )


def _find_candidates(
    sample: HypothesisSample, direction: BoundaryDirection, h: Any, x: Instance
) -> Hypotheses:
    """Return the hypotheses beyond `h` that label `x` correctly."""
    return sample.find_successors(direction, h) & sample.find_agreeing(x, direction.trigger_label)


def _select_nearest(
    sample: HypothesisSample, direction: BoundaryDirection, hypotheses: Hypotheses
) -> Hypotheses:
    """Return the first of `hypotheses` in `direction`: those that the operator should return."""
    nearest = (
        g
        for g in hypotheses
        if sample.find_predecessors(direction, g) & hypotheses
        <= sample.find_successors(direction, g)
    )
    return frozenset(nearest) or hypotheses


def _format_relation(direction: BoundaryDirection) -> str:
    return "above" if direction.trigger_label else "below"


def _format_effect(direction: BoundaryDirection) -> str:
    return "covers" if direction.trigger_label else "excludes"


LAWS = [
    check_generalizations_sound,
    check_generalizations_minimal,
    check_generalizations_antichain,
    check_generalizations_complete,
    check_specializations_sound,
    check_specializations_minimal,
    check_specializations_antichain,
    check_specializations_complete,
    check_immediate_generalizations_sound,
    check_immediate_generalizations_complete,
    check_adjustments_exact,
]
