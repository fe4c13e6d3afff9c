"""Laws of learning: the guarantees of Candidate Elimination hold over this language."""

from random import Random
from typing import Any

from vsframe.language.protocol import CORE_METHODS
from vsframe.laws import domains
from vsframe.laws.law import (
    Examples,
    InstanceWitness,
    assume,
    define_law,
    require,
)
from vsframe.laws.sample import HypothesisSample
from vsframe.laws.solvers import (
    build_reference_solver,
    list_boundaries,
)

_LOOK_AT = "any earlier failure; if there is none, the operators on these examples"


@define_law("boundaries_exact", domains.NOISY_TRAINING_SETS, _LOOK_AT, methods=CORE_METHODS)
def check_boundaries_exact(sample: HypothesisSample, examples: Examples) -> None:
    """The hypotheses between S and G are all and only those that fit the examples."""
    assume(examples)
    boundaries = list_boundaries(sample, examples)
    consistent = sample.find_consistent(examples)
    between = frozenset().union(*map(sample.find_above, boundaries["S"]))
    if "G" in boundaries:
        between &= frozenset().union(*map(sample.find_below, boundaries["G"]))
        sample.assert_empty(
            between - consistent, "h", "h is between S and G, but does not fit.", **boundaries
        )
    sample.assert_empty(
        consistent - between, "h", "h fits, but is not between S and G.", **boundaries
    )


@define_law("example_order_irrelevant", domains.NOISY_TRAINING_SETS, _LOOK_AT, methods=CORE_METHODS)
def check_example_order_irrelevant(sample: HypothesisSample, examples: Examples) -> None:
    """The same examples in another order give the same S and G."""
    assume(len(set(examples)) > 1)
    first = list_boundaries(sample, examples)
    for order in (examples[::-1], tuple(Random(sample.seed).sample(examples, len(examples)))):
        for name, other in list_boundaries(sample, order).items():
            witnesses = {name: first.get(name, other), "reordered": other}
            is_equal = set(witnesses[name]) == set(other)
            require(is_equal, f"Another order of the examples gives another {name}.", **witnesses)


@define_law("target_survives", domains.LABELLED_TRAINING_SETS, _LOOK_AT, methods=CORE_METHODS)
def check_target_survives(sample: HypothesisSample, target: Any, examples: Examples) -> None:
    """A hypothesis that labelled the examples stays between S and G."""
    assume(examples)
    boundaries = list_boundaries(sample, examples)
    is_above = sample.language.more_general_or_equal
    require(
        any(is_above(target, s) for s in boundaries["S"]),
        "The target is above nothing in S.",
        **boundaries,
    )
    below_g = any(is_above(g, target) for g in boundaries.get("G", [target]))
    require(below_g, "The target is below nothing in G.", **boundaries)


@define_law("unanimous_is_right", domains.LABELLED_TRAINING_SETS, _LOOK_AT, methods=CORE_METHODS)
def check_unanimous_is_right(sample: HypothesisSample, target: Any, examples: Examples) -> None:
    """A unanimous label is the label that the target gives."""
    solver = build_reference_solver(sample, examples)
    assume(not solver.is_empty)
    decided = [(x, verdict) for x in sample.select_instances() if (verdict := solver.verdict(x))]
    assume(decided)
    for x, verdict in decided:
        is_correct = sample.language.covers(target, x) == (verdict > 0)
        require(
            is_correct,
            "The space is unanimous about x, and the target disagrees.",
            x=InstanceWitness(x),
        )


LAWS = [
    check_boundaries_exact,
    check_example_order_irrelevant,
    check_target_survives,
    check_unanimous_is_right,
]
