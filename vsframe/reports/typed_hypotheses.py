"""Exercises on hypotheses that the user typed, and the sizes of a schema."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Any

from attrs import frozen

from vsframe.active.teaching_set import teaching_set
from vsframe.data.dataset import Example
from vsframe.data.schema import Schema
from vsframe.errors import BadInput, Unanswerable, format_option
from vsframe.language.capabilities import get_capabilities
from vsframe.language.protocol import Language, Relation, relation
from vsframe.reports.summary import Omissions
from vsframe.runtime.timeout import Tier, attempt, limit_time
from vsframe.solvers.best_fit.scoring import RowScorer
from vsframe.space.version_space import VersionSpace


@frozen
class HypothesisCheck:
    """`is_in_S` and `is_in_G` are `None` where that boundary is unavailable."""

    hypothesis: Any
    false_positive_rows: tuple[int, ...]
    false_negative_rows: tuple[int, ...]
    is_member: bool
    is_in_S: bool | None
    is_in_G: bool | None
    teaching_set: tuple[Example, ...] | Unanswerable | None

    @property
    def is_consistent(self) -> bool:
        return not (self.false_positive_rows or self.false_negative_rows)


@frozen
class HypothesisChecks:
    """Each of `relations` is how the hypothesis at the first index stands to that at the second."""

    checks: tuple[HypothesisCheck, ...]
    relations: tuple[tuple[int, int, Relation], ...]


@frozen
class SchemaSizes:
    """`hypothesis_count` is of the whole language, and `None` if that was not counted."""

    value_counts: tuple[int | float, ...]
    instance_count: int | float
    hypothesis_count: int | float | None
    log2_hypothesis_count: float | None


def parse_hypothesis(space: VersionSpace, text: str) -> Any:
    """Read `text` in the notation of the language of `space`."""
    option = format_option("hypothesis")
    if not (parse := get_capabilities(space.language).parse):
        raise BadInput(
            f"{option} needs a parse method, which the {space.spec.title} language lacks."
        )
    try:
        return parse(text)
    except ValueError as error:
        raise BadInput(
            f"{option} {text!r} is not a {space.spec.title} hypothesis: {error}"
        ) from None


def check_hypotheses(
    space: VersionSpace, hypotheses: Sequence[Any], *, with_teaching_sets: bool
) -> HypothesisChecks:
    """Test each of `hypotheses` against `space`, and relate each pair."""
    pairs = combinations(enumerate(hypotheses), 2)
    has_order = get_capabilities(space.language).has_operators
    return HypothesisChecks(
        tuple(_check_hypothesis(space, h, with_teaching_sets) for h in hypotheses),
        tuple((i, j, relation(space.language, a, b)) for (i, a), (j, b) in pairs if has_order),
    )


def _check_hypothesis(space: VersionSpace, h: Any, with_teaching_set: bool) -> HypothesisCheck:
    data = space.solution.data
    is_positive = data.is_positive()
    with limit_time(Tier.REQUIRED):
        is_wrong = ~RowScorer(space.language, data.instances, is_positive).compute_fits(h)
    is_member, omitted = h in space, Omissions()
    return HypothesisCheck(
        h,
        tuple(data.rows[is_wrong & ~is_positive].tolist()),
        tuple(data.rows[is_wrong & is_positive].tolist()),
        is_member,
        is_member and omitted.compute_part("S", lambda: h in space.S),
        is_member and omitted.compute_part("G", lambda: h in space.G),
        attempt(partial(_list_teaching_set, space.language, h), Tier.REQUIRED)
        if with_teaching_set
        else None,
    )


def _list_teaching_set(language: Language, h: Any) -> tuple[Example, ...]:
    return tuple(teaching_set(language, h))


def count_schema_sizes(space: VersionSpace, omitted: Omissions) -> SchemaSizes:
    """Count the instances and hypotheses of `space`'s language. Failures go in `omitted`."""
    schema, unconstrained = space.language.schema, VersionSpace(space.spec, space.data.take([]))
    count = Omissions().compute_part("count", lambda: unconstrained.size)
    if count is None:
        log2_count = omitted.compute_part("hypothesis_count", lambda: unconstrained.log2_size)
    else:
        log2_count = math.log2(count) if count else None
    return SchemaSizes(
        tuple(Schema([attribute]).size for attribute in schema), schema.size, count, log2_count
    )
