"""Laws of `join` and `meet`, for a language that offers them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from vsframe.algorithms.candidate_elimination import BoundaryDirection
from vsframe.laws import domains
from vsframe.laws.law import (
    LawNotApplicable,
    LawViolation,
    assume,
    define_law,
    require,
)
from vsframe.laws.sample import HypothesisSample

_BOTH = "join and meet"


@define_law(
    "join_least", domains.PAIRS, "join", methods=("more_general_or_equal",), needs=("join",)
)
def check_join_least(sample: HypothesisSample, a: Any, b: Any) -> None:
    """join(a, b) is above a and b, and below whatever else is."""
    _check_tightest_bound(
        sample, sample.language.up, "above", a, b, sample.language.call_method("join", a, b)
    )


@define_law(
    "meet_greatest", domains.PAIRS, "meet", methods=("more_general_or_equal",), needs=("meet",)
)
def check_meet_greatest(sample: HypothesisSample, a: Any, b: Any) -> None:
    """meet(a, b) is below a and b, and above whatever else is."""
    _check_tightest_bound(
        sample, sample.language.down, "below", a, b, sample.language.call_method("meet", a, b)
    )


def _check_tightest_bound(
    sample: HypothesisSample,
    direction: BoundaryDirection,
    relation: str,
    a: Any,
    b: Any,
    bound: Any,
) -> None:
    is_bound = direction.is_at_or_beyond(bound, a) and direction.is_at_or_beyond(bound, b)
    require(is_bound, f"The result is not {relation} both a and b.", result=bound)
    bounds = sample.find_successors(direction, a) & sample.find_successors(direction, b)
    others = bounds - sample.find_successors(direction, bound, bounds)
    sample.assert_empty(
        others, "g", f"g is {relation} a and b, but not {relation} the result.", result=bound
    )


@define_law("idempotent", domains.LEFT_OPERANDS, _BOTH, methods=(), needs=("join", "meet"))
def check_idempotent(sample: HypothesisSample, a: Any) -> None:
    """join(a, a) = a, and so for meet."""
    for name, operation in _get_operations(sample):
        _require_equal(f"{name}(a, a)", operation(a, a), "a", a)


@define_law("commutative", domains.ALGEBRAIC_PAIRS, _BOTH, methods=(), needs=("join", "meet"))
def check_commutative(sample: HypothesisSample, a: Any, b: Any) -> None:
    """join(a, b) = join(b, a), and so for meet."""
    assume(a is not b)
    for name, operation in _get_operations(sample):
        _require_equal(f"{name}(a, b)", operation(a, b), f"{name}(b, a)", operation(b, a))


@define_law("associative", domains.TRIPLES, _BOTH, methods=(), needs=("join", "meet"))
def check_associative(sample: HypothesisSample, a: Any, b: Any, c: Any) -> None:
    """join(a, join(b, c)) = join(join(a, b), c), and so for meet."""
    assume(len({a, b, c}) == 3)
    for name, operation in _get_operations(sample):
        left, right = operation(a, operation(b, c)), operation(operation(a, b), c)
        _require_equal(f"{name}(a, {name}(b, c))", left, f"{name}({name}(a, b), c)", right)


@define_law("absorbing", domains.ALGEBRAIC_PAIRS, _BOTH, methods=(), needs=("join", "meet"))
def check_absorbing(sample: HypothesisSample, a: Any, b: Any) -> None:
    """join(a, meet(a, b)) = a = meet(a, join(a, b))."""
    operations = _get_operations(sample)
    if len(operations) < 2:
        raise LawNotApplicable("only one of join and meet")
    (_, join), (_, meet) = operations
    assume(a is not b)
    _require_equal("join(a, meet(a, b))", join(a, meet(a, b)), "a", a)
    _require_equal("meet(a, join(a, b))", meet(a, join(a, b)), "a", a)


def _get_operations(sample: HypothesisSample) -> list[tuple[str, Callable[[Any, Any], Any]]]:
    language = sample.language
    return [
        (name, partial(language.call_method, name))
        for name in ("join", "meet")
        if language.has_member(name)
    ]


def _require_equal(left_text: str, left: Any, right_text: str, right: Any) -> None:
    if left != right:
        raise LawViolation(f"{left_text} ≠ {right_text}.", **{left_text: left, right_text: right})


LAWS = [
    check_join_least,
    check_meet_greatest,
    check_idempotent,
    check_commutative,
    check_associative,
    check_absorbing,
]
