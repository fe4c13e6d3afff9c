"""The instance whose label would tell the most: the one that splits the space most evenly."""

import math
from collections.abc import Container, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from attrs import evolve, frozen

from vsframe.algorithms.verdict import Estimate
from vsframe.data.schema import Instance
from vsframe.errors import Unanswerable
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import Tier, limit_time
from vsframe.solvers.base import Solver
from vsframe.solvers.query_search import (
    IMBALANCE_TOLERANCE,
    QueryCandidate,
    QuerySearch,
    compute_imbalance,
)


@frozen
class Query:
    """An undecided instance, and the share of the space that calls it positive.

    `optimal` is false if the search was cut short, so that a more even split may exist. If the
    space could not even be counted, `vote` is an `Estimate`, or else `None`. A query chosen by its
    `margin` has that instead of a vote.
    """

    instance: Instance
    vote: Fraction | Estimate | None
    optimal: bool
    margin: float | None = None


def find_best_query(solver: Solver[Any], skip: Container[Instance] = ()) -> Query | None:
    """Return the best query outside `skip`, for a `solver` whose space is not empty."""
    for search in solver.get_query_searches(skip):
        if (query := run_query_search(search)) or search.is_exhaustive:
            convert = solver.language.schema.convert_numbers
            return query and evolve(query, instance=convert(query.instance))
    if skip:
        return None
    with suppress(Unanswerable), limit_time():
        if solver.has_converged:
            return None
    raise Unanswerable(
        "No undecided instance was found, and this language's instances are too many to try them"
        " all. Give a pool of instances to choose from."
    )


def run_query_search(search: QuerySearch) -> Query | None:
    """Return the most even split that `search` finds within the timeout."""
    best: QueryCandidate | None = None
    with track_task("Choosing a query"):
        try:
            with limit_time():
                for candidate in search.iter_candidates():
                    imbalance = compute_imbalance(candidate.vote)
                    if best is None or imbalance < compute_imbalance(best.vote):
                        best = candidate
                        if not imbalance or imbalance <= _get_min_imbalance(search.get_size()):
                            return Query(*best, True)
        except Unanswerable:
            search.is_exhaustive = False
            return _choose_by_estimates(search, best)
    return best and Query(*best, search.is_exhaustive)


def _get_min_imbalance(size: int | float | None) -> Fraction:
    """An odd number of members cannot be halved, and a real number is never exactly right."""
    return (
        IMBALANCE_TOLERANCE if size == math.inf else Fraction(1, int(size)) if size else Fraction(0)
    )


def _choose_by_estimates(search: QuerySearch, best: QueryCandidate | None) -> Query | None:
    """Choose a query after counting has failed or timed out."""
    queries = [Query(*best, False)] if best else []
    if best and compute_imbalance(best.vote) < Fraction(1, 10):
        return queries[0]
    try:
        with limit_time(Tier.FALLBACK):
            instances = search.find_undecided()
    except Unanswerable:
        if best:
            return queries[0]
        raise
    votes: Sequence[Estimate | None] = [None] * len(instances)
    with suppress(Unanswerable), limit_time():
        votes = search.estimate_votes(instances)
    queries += [Query(x, vote, False) for x, vote in zip(instances, votes, strict=True)]
    return min(queries, key=_estimate_imbalance, default=None)


def _estimate_imbalance(query: Query) -> Fraction:
    vote = query.vote.value if isinstance(query.vote, Estimate) else query.vote
    return compute_imbalance(vote or Fraction(0))
