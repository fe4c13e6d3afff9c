"""`more_general_or_equal` is a partial order, and it is the order that `covers` implies."""

from random import Random
from typing import Any

from vsframe.algorithms.candidate_elimination import BoundaryDirection
from vsframe.data.schema import Instance
from vsframe.laws import domains
from vsframe.laws.instrumented_language import MAX_INSTANCES, LanguageMethodError, take_hypotheses
from vsframe.laws.law import (
    InstanceWitness,
    LawNotApplicable,
    LawViolation,
    PreconditionNotMet,
    assume,
    define_law,
    require,
)
from vsframe.laws.sample import HypothesisSample
from vsframe.laws.sampling import suppress_language_errors

_ORDER = "more_general_or_equal"
_CANONICAL_FORM_HINT = (
    "wherever a hypothesis is built: convert it to a canonical form that compares by value"
)


@define_law("reflexive", domains.HYPOTHESES, _ORDER, methods=(_ORDER,))
def check_reflexive(sample: HypothesisSample, h: Any) -> None:
    """h ≥ h."""
    require(sample.language.more_general_or_equal(h, h), "h ≥ h is false.")


@define_law(
    "order_implies_covers",
    domains.COMPARABLE_PAIRS,
    f"{_ORDER} and covers",
    methods=(_ORDER, "covers"),
)
def check_order_implies_covers(sample: HypothesisSample, a: Any, b: Any) -> None:
    """If a ≥ b, then a covers every instance that b covers."""
    assume(a is not b and sample.extensions[b])
    if difference := sample.extensions[b] & ~sample.extensions[a]:
        x = sample.instances[(difference & -difference).bit_length() - 1]
        raise LawViolation("a ≥ b is true, but b covers x and a does not.", x=InstanceWitness(x))


@define_law(
    "covers_implies_order",
    domains.LEFT_OPERANDS,
    f"{_ORDER} and covers, and whether a and b are two forms of one concept",
    methods=(_ORDER, "covers"),
)
def check_covers_implies_order(sample: HypothesisSample, a: Any) -> None:
    """If a covers every instance that b covers, then a ≥ b."""
    language = sample.language
    if language.instances is None:
        raise LawNotApplicable(f"it needs a list of the instances, at most {MAX_INSTANCES:,}")
    if language.has_gaps:
        raise LawNotApplicable("a table's numbers are not all the numbers")
    assume(subsumed := sample.find_subsumed(a) - {a})
    unordered = [
        b
        for b in subsumed - sample.find_below(a)
        if not any(language.covers(b, x) and not language.covers(a, x) for x in language.instances)
    ]
    sample.assert_empty(
        unordered, "b", "a covers every instance that b covers, but a ≥ b is false."
    )


@define_law("antisymmetric", domains.COMPARABLE_PAIRS, _CANONICAL_FORM_HINT, methods=(_ORDER,))
def check_antisymmetric(sample: HypothesisSample, a: Any, b: Any) -> None:
    """If a ≥ b and b ≥ a, then a = b: each concept has one canonical form."""
    if sample.language.capabilities.size_unit == "descriptions":
        raise LawNotApplicable("the language counts descriptions, not concepts")
    assume(a is not b)
    require(a not in sample.find_below(b), "a ≥ b and b ≥ a, but a set holds them as two values.")


@define_law("transitive", domains.COMPARABLE_PAIRS, _ORDER, methods=(_ORDER,))
def check_transitive(sample: HypothesisSample, a: Any, b: Any) -> None:
    """If a ≥ b and b ≥ c, then a ≥ c."""
    assume(a is not b and len(sample.find_below(b)) > 1)  # a strict chain
    if not sample.find_below(b) <= sample.find_below(a):
        unordered = sample.find_below(b) - sample.find_below(a)
        sample.assert_empty(unordered, "c", "a ≥ b and b ≥ c, but a ≥ c is false.")


@define_law("tops_extreme", domains.SINGLE_CASE, "most_general", methods=(_ORDER, "most_general"))
def check_tops_extreme(sample: HypothesisSample) -> None:
    """Every hypothesis is below one of `most_general()`, and none is above one."""
    _check_extremes(sample, sample.language.down, "top", "above", "below")


@define_law(
    "bottoms_extreme", domains.SINGLE_CASE, "most_specific", methods=(_ORDER, "most_specific")
)
def check_bottoms_extreme(sample: HypothesisSample) -> None:
    """Every hypothesis is above one of `most_specific()`, and none is below one."""
    _check_extremes(sample, sample.language.up, "bottom", "below", "above")


def _check_extremes(
    sample: HypothesisSample, direction: BoundaryDirection, noun: str, outward: str, inward: str
) -> None:
    extremes = list(direction.get_initial())
    require(extremes, f"There is no {noun}.")
    require(len(set(extremes)) == len(extremes), f"A {noun} is given twice.", returned=extremes)
    for h in sample.language.sort_hypotheses(extremes):
        exceeding = sample.find_predecessors(direction, h) - sample.find_successors(direction, h)
        sample.assert_empty(exceeding, "g", f"h is given as a {noun}, but g is {outward} it.", h=h)
    unbounded = sample.hypothesis_set.difference(
        *(sample.find_successors(direction, h) for h in extremes)
    )
    sample.assert_empty(unbounded, "h", f"h is not {inward} any {noun}.", returned=extremes)


@define_law(
    "repeatable",
    domains.HYPOTHESIS_INSTANCE_PAIRS,
    "randomness, or state that the language keeps, such as a stored iterator or a cache",
    methods=("covers",),
)
def check_repeatable(sample: HypothesisSample, h: Any, x: Instance) -> None:
    """The same call gives the same answer each time."""
    language = sample.language
    with suppress_language_errors():  # the sample has cached the first results
        is_equal = language.covers(h, x) == (h in sample.find_agreeing(x, True))
        require(is_equal, "covers gave two answers.")
        for g in Random(sample.seed).sample(sample.hypotheses, min(4, len(sample.hypotheses))):
            is_equal = language.more_general_or_equal(h, g) == (g in sample.find_below(h))
            require(is_equal, f"{_ORDER}(h, g) gave two answers.", g=g)
    for name, arguments in [
        ("most_general", ()),
        ("most_specific", ()),
        ("min_specializations" if language.covers(h, x) else "min_generalizations", (h, x)),
    ]:
        if not language.has_member(name):
            continue
        try:
            first = getattr(language, name)(*arguments)  # cached
        except LanguageMethodError:
            raise PreconditionNotMet from None  # the laws about that method report it
        second = language.call_method(name, *arguments, consume=take_hypotheses)
        require(
            set(first) == set(second),
            f"{name} gave two answers.",
            returned=list(first),
            then=list(second),
        )


LAWS = [
    check_reflexive,
    check_order_implies_covers,
    check_covers_implies_order,
    check_antisymmetric,
    check_transitive,
    check_tops_extreme,
    check_bottoms_extreme,
    check_repeatable,
]
