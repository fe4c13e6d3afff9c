"""Laws of a language's own solver that need only `covers`, so they hold without operators."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.laws.domains import NOISY_TRAINING_SETS
from vsframe.laws.law import Examples, InstanceWitness, assume, define_law, require
from vsframe.laws.sample import HypothesisSample
from vsframe.laws.solvers import VERDICT_NAMES, build_language_solver

_define_solver_law = partial(
    define_law,
    over=NOISY_TRAINING_SETS,
    look_at="the solver: solve, solve_bounded, chains or minimize_errors",
    methods=("covers",),
    # A capability is offered if it differs from its default, so `has_operators` is when false.
    needs=("solve", "solve_bounded", "chains", "minimize_errors", "has_operators"),
    limits_steps=True,
)


@_define_solver_law("training_labels_kept")
def check_training_labels_kept(sample: HypothesisSample, examples: Examples) -> None:
    """Unless the space is empty, each training row gets its own label, unanimously."""
    solver = build_language_solver(sample, examples)
    assume(examples and not solver.is_empty)
    verdicts = _compute_verdicts(sample, solver, [x for x, _ in examples])
    for (x, label), verdict in zip(examples, verdicts, strict=True):
        expected = _format_label(label)
        message = f"x is a {expected} example, but its verdict is {verdict}."
        require(verdict == expected, message, x=InstanceWitness(x))


@_define_solver_law("consistent_are_members")
def check_consistent_are_members(sample: HypothesisSample, examples: Examples) -> None:
    """If h fits the examples, the space is not empty and no unanimous label contradicts h."""
    assume(consistent := sample.find_consistent(examples))
    solver = build_language_solver(sample, examples)
    if solver.is_empty:
        sample.assert_empty(consistent, "h", "h fits the examples, but is_empty is true.")
    xs = sample.select_instances(24 if sample.language.capabilities.has_operators else 6)
    for x, verdict in zip(xs, _compute_verdicts(sample, solver, xs), strict=True):
        if verdict != "undecided":
            dissenting = consistent - sample.find_agreeing(x, verdict == "positive")
            message = f"The verdict on x is {verdict}, but h fits the examples and disagrees."
            sample.assert_empty(dissenting, "h", message, x=InstanceWitness(x))


@_define_solver_law("verdicts_match_emptiness")
def check_verdicts_match_emptiness(sample: HypothesisSample, examples: Examples) -> None:
    """x has a unanimous label if and only if adding it with the other label empties the space."""
    solver = build_language_solver(sample, examples)
    assume(not solver.is_empty)
    x = Random(sample.seed + len(examples)).choice(sample.instances)
    (verdict,) = _compute_verdicts(sample, solver, [x])
    for label in (True, False):
        is_empty = bool(build_language_solver(sample, (*examples, (x, label))).is_empty)
        message = (
            f"The verdict on x is {verdict}, but with x as a {_format_label(label)} example"
            f" is_empty is {is_empty}."
        )
        require(is_empty == (verdict == _format_label(not label)), message, x=InstanceWitness(x))


def _compute_verdicts(sample: HypothesisSample, solver: Any, xs: Sequence[Instance]) -> list[str]:
    verdicts = solver.verdicts(Instances.of(xs, sample.language.schema))
    return [VERDICT_NAMES.get(verdict, str(verdict)) for verdict in verdicts]


def _format_label(label: bool) -> str:
    return VERDICT_NAMES[1 if label else -1]


LAWS = [check_training_labels_kept, check_consistent_are_members, check_verdicts_match_emptiness]
