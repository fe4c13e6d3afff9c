"""Laws of the optional capabilities: each agrees with the answer of the six methods."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, islice
from typing import Any

from vsframe.data.attributes import Attribute, Categorical
from vsframe.data.instances import Instances
from vsframe.errors import TooLarge, Unlistable
from vsframe.language.protocol import CORE_METHODS
from vsframe.laws import domains
from vsframe.laws.instrumented_language import (
    MAX_LISTED_HYPOTHESES,
    MAX_OPERATOR_RESULTS,
    take_hypotheses,
)
from vsframe.laws.law import (
    CallLimitExceeded,
    Examples,
    InstanceWitness,
    LawNotApplicable,
    LawViolation,
    assume,
    define_law,
    require,
)
from vsframe.laws.sample import HypothesisSample
from vsframe.laws.sampling import MAX_HYPOTHESES
from vsframe.laws.solvers import (
    VERDICT_NAMES,
    build_dataset,
    build_language_solver,
    build_reference_solver,
    list_boundaries,
)

_SOLVER = "solve, or else chains, rise, enclose and count"
_MAX_MEMBERS = 64  # of a space that is listed to obtain its size


@define_law(
    "hypotheses_lists_all", domains.SINGLE_CASE, "hypotheses", methods=(), needs=("hypotheses",)
)
def check_hypotheses_lists_all(sample: HypothesisSample) -> None:
    """`hypotheses()` gives every hypothesis, once."""
    listed = sample.language.listing
    if len(listed) < listed.total():
        sample.assert_empty(
            (h for h, n in listed.items() if n > 1), "h", "h is listed more than once."
        )
    if listed.total() > MAX_LISTED_HYPOTHESES:
        raise CallLimitExceeded
    sample.assert_empty(
        (h for h in sample.hypothesis_set if h not in listed),
        "h",
        "h is not listed, but another method gave it.",
    )


@define_law(
    "count_agrees",
    domains.SINGLE_CASE,
    "count, and whether both operators overlook a hypothesis",
    methods=(),
    needs=("count",),
)
def check_count_agrees(sample: HypothesisSample) -> None:
    """`count()` is the number of hypotheses."""
    count, known_count = sample.language.call_method("count"), len(sample.hypothesis_set)
    require(isinstance(count, int) or count == math.inf, f"{count!r} is not an int or math.inf.")
    require(
        count >= known_count, f"count() is {count:,}, but the other methods give {known_count:,}."
    )
    if not sample.is_exact:
        raise LawNotApplicable("the hypotheses cannot all be listed")
    require(
        count == known_count,
        f"count() is {count:,}, but the other methods give only {known_count:,}.",
    )


@define_law(
    "enclose_agrees",
    domains.NOISY_TRAINING_SETS,
    "enclose",
    methods=CORE_METHODS,
    needs=("enclose",),
)
def check_enclose_agrees(sample: HypothesisSample, examples: Examples) -> None:
    """`enclose(instances)` is the one member of S after those positive examples."""
    assume(positives := tuple(example for example in examples if example[1]))
    data = build_dataset(sample, examples)
    h = sample.language.call_method("enclose", data.instances.take(data.is_positive()))
    S = list(build_reference_solver(sample, positives, "S").S)
    require([h] == S, "The result differs from S of the positives.", result=h, S=S)


@define_law(
    "solve_boundaries",
    domains.NOISY_TRAINING_SETS,
    _SOLVER,
    methods=CORE_METHODS,
    needs=("solve", "chains"),
)
def check_solve_boundaries(sample: HypothesisSample, examples: Examples) -> None:
    """`solve` and `chains` give the S, G and emptiness that the six methods give."""
    boundaries, solver = list_boundaries(sample, examples), build_language_solver(sample, examples)
    test_hypotheses = _select_test_hypotheses(sample, examples)
    for name, expected in boundaries.items():
        boundary = getattr(solver, name)
        _require_same_hypotheses(
            name, list(islice(boundary, MAX_OPERATOR_RESULTS + len(expected))), expected
        )
        _require_equal(f"{name}.size", boundary.size, len(expected))
        for h in dict.fromkeys(
            [*_take_evenly(sample.language.sort_hypotheses(expected)), *test_hypotheses]
        ):
            _require_equal(f"`h in {name}`", h in boundary, h in expected, h=h)
    _require_equal("is_empty", solver.is_empty, not boundaries["S"])
    consistent = sample.find_consistent(examples)
    for h in test_hypotheses:
        _require_equal("`h in space`", h in solver, h in consistent, h=h)


@define_law(
    "solve_convergence",
    domains.NOISY_TRAINING_SETS,
    _SOLVER,
    methods=CORE_METHODS,
    needs=("solve", "chains"),
)
def check_solve_convergence(sample: HypothesisSample, examples: Examples) -> None:
    """They report convergence, and a size of 1, just when S and G are one hypothesis."""
    boundaries, solver = list_boundaries(sample, examples), build_language_solver(sample, examples)
    if "G" not in boundaries:
        raise LawNotApplicable("G cannot be listed")
    converged = len(boundaries["S"]) == 1 and boundaries["S"] == boundaries["G"]
    _require_equal("has_converged", solver.has_converged, converged)
    if not converged and sample.language.schema.is_finite:
        return  # counting may be intractable, and solve_members covers the small spaces
    try:
        log2_size = solver.log2_size
    except (TooLarge, Unlistable):
        return
    if log2_size < 64 or log2_size == math.inf:  # an infinite space has no other reference size
        _require_equal("`size == 1`", solver.size == 1, converged)
        min_size = len(sample.find_consistent(examples).union(*boundaries.values()))
        require(
            solver.size >= min_size,
            f"size is {solver.size}, but {min_size} hypotheses are known to fit.",
        )


@define_law(
    "solve_members",
    domains.NOISY_TRAINING_SETS,
    _SOLVER,
    methods=CORE_METHODS,
    needs=("solve", "chains"),
)
def check_solve_members(sample: HypothesisSample, examples: Examples) -> None:
    """They give the same members and size."""
    members, solver = _list_members(sample, examples), build_language_solver(sample, examples)
    _require_equal("size", solver.size, len(members))
    log2_size = math.log2(len(members)) if members else -math.inf
    if not math.isclose(solver.log2_size, log2_size, abs_tol=1e-9):
        _require_equal("log2_size", solver.log2_size, log2_size)
    _require_same_hypotheses(
        "members()", list(take_hypotheses(solver.members(), MAX_HYPOTHESES)), members
    )


@define_law(
    "solve_verdicts",
    domains.NOISY_TRAINING_SETS,
    _SOLVER,
    methods=CORE_METHODS,
    needs=("solve", "chains"),
)
def check_solve_verdicts(sample: HypothesisSample, examples: Examples) -> None:
    """They give the same verdicts, on instances with a missing value too."""
    reference, schema = build_reference_solver(sample, examples), sample.language.schema
    assume(not reference.is_empty)
    xs = sample.select_instances()
    for x, (i, attribute) in zip(xs.copy(), enumerate(schema), strict=False):
        if 0 < len(attribute.values) <= 8:
            xs.append((*x[:i], None, *x[i + 1 :]))
    instances = Instances.of(xs, schema)
    expected = reference.verdicts(instances)
    for x, actual, verdict in zip(
        xs, build_language_solver(sample, examples).verdicts(instances), expected, strict=True
    ):
        _require_equal(
            "The verdict on x",
            VERDICT_NAMES.get(actual, actual),
            VERDICT_NAMES[verdict],
            x=InstanceWitness(x),
        )


@define_law(
    "solve_votes",
    domains.NOISY_TRAINING_SETS,
    _SOLVER,
    methods=CORE_METHODS,
    needs=("solve", "chains"),
)
def check_solve_votes(sample: HypothesisSample, examples: Examples) -> None:
    """They give each instance the share of the members that cover it."""
    assume(members := _list_members(sample, examples))
    xs = sample.select_instances(8)
    votes = build_language_solver(sample, examples).votes(Instances.of(xs, sample.language.schema))
    for x, vote in zip(xs, votes, strict=True):
        covering = sum(bool(sample.language.call_method("covers", h, x)) for h in members)
        _require_equal(
            "The vote on x", vote, Fraction(covering, len(members)), x=InstanceWitness(x)
        )


@define_law(
    "keeps_agrees", domains.NOISY_TRAINING_SETS, "keeps", methods=CORE_METHODS, needs=("keeps",)
)
def check_keeps_agrees(sample: HypothesisSample, examples: Examples) -> None:
    """Which boundary is kept changes no answer."""
    keeps = sample.language.capabilities.keeps
    require(keeps in ("S", "G"), f'keeps is {keeps!r}. It can be "S" or "G".')
    reference, solver = (
        build_reference_solver(sample, examples, "S"),
        build_reference_solver(sample, examples),
    )
    expected = list_boundaries(sample, examples, "S")
    require(keeps in expected, "G is kept, but min_specializations cannot be listed.")
    for name, boundary in list_boundaries(sample, examples).items():
        _require_same_hypotheses(name, boundary, expected[name])
    for x in () if reference.is_empty else sample.select_instances(8):
        _require_equal(
            "The verdict on x",
            VERDICT_NAMES[solver.verdict(x)],
            VERDICT_NAMES[reference.verdict(x)],
            x=InstanceWitness(x),
        )


@define_law(
    "values_interchangeable",
    domains.NOISY_TRAINING_SETS,
    "interchangeable_values: leave it out",
    methods=CORE_METHODS,
    needs=("interchangeable_values",),
)
def check_values_interchangeable(sample: HypothesisSample, examples: Examples) -> None:
    """Instances that differ only in values that no example has get the same answers."""
    pairs = [
        ((*x[:i], u, *x[i + 1 :]), (*x[:i], v, *x[i + 1 :]))
        for i, attribute in enumerate(sample.language.schema)
        for u, v in _list_unseen_value_pairs(attribute, {x[i] for x, _ in examples})
        for x in sample.select_instances(4)
    ]
    space = build_reference_solver(sample, examples)
    assume(pairs and not space.is_empty)
    for x, y in pairs:
        verdicts = VERDICT_NAMES[space.verdict(x)], VERDICT_NAMES[space.verdict(y)]
        require(
            len(set(verdicts)) == 1,
            "x is {} and y is {}.".format(*verdicts),
            x=InstanceWitness(x),
            y=InstanceWitness(y),
        )
        if sample.is_exact:
            votes = [len(sample.find_consistent([*examples, (z, True)])) for z in (x, y)]
            require(
                len(set(votes)) == 1,
                "x has {} votes and y has {}.".format(*votes),
                x=InstanceWitness(x),
                y=InstanceWitness(y),
            )


def _list_unseen_value_pairs(attribute: Attribute, seen: set[Any]) -> list[tuple[Any, Any]]:
    """Return pairs of values that are neither in `seen` nor in a taxonomy."""
    if attribute.declared and not isinstance(attribute, Categorical):
        return []
    parents = attribute.parents if isinstance(attribute, Categorical) else {}
    unseen = [value for value in attribute.values if value not in seen and value not in parents]
    return list(combinations(unseen[:2] + unseen[2:][-1:], 2))


def _list_members(sample: HypothesisSample, examples: Examples) -> list[Any]:
    if sample.is_exact:
        return list(sample.find_consistent(examples))
    if sample.language.instances is None:
        raise LawNotApplicable("the six methods cannot list the members")
    try:
        members = list(islice(build_reference_solver(sample, examples).members(), _MAX_MEMBERS + 1))
    except (TooLarge, Unlistable):
        raise CallLimitExceeded from None
    if len(members) > _MAX_MEMBERS:
        raise CallLimitExceeded
    return members


def _select_test_hypotheses(sample: HypothesisSample, examples: Examples) -> list[Any]:
    """Return a few hypotheses that fit `examples` and a few that do not."""
    consistent = sample.find_consistent(examples)
    groups = ([h for h in sample.hypotheses if (h in consistent) == fits] for fits in (True, False))
    return [h for group in groups for h in _take_evenly(group)]


def _take_evenly(items: list[Any]) -> list[Any]:
    return items[:: 1 + len(items) // 4]


def _require_equal(subject: str, actual: Any, expected: Any, **witnesses: Any) -> None:
    if actual != expected:
        raise LawViolation(
            f"{subject} is {actual}, but by the six methods it is {expected}.", **witnesses
        )


def _require_same_hypotheses(subject: str, actual: list[Any], expected: list[Any]) -> None:
    is_equal = Counter(actual) == Counter(expected)
    require(
        is_equal, f"{subject} is not what the six methods give.", returned=actual, expected=expected
    )


LAWS = [
    check_hypotheses_lists_all,
    check_count_agrees,
    check_enclose_agrees,
    check_solve_boundaries,
    check_solve_convergence,
    check_solve_members,
    check_solve_verdicts,
    check_solve_votes,
    check_keeps_agrees,
    check_values_interchangeable,
]
