"""The results of `vsframe ask` and `vsframe teach`."""

from fractions import Fraction
from operator import indexOf

from attrs import frozen

from vsframe.active.queries import Query
from vsframe.data.instances import Instances
from vsframe.reports.best_fit import BestFitReport, score_best_fit
from vsframe.reports.summary import Omissions, Summary, summarize_space
from vsframe.runtime.timeout import Tier, get_timeout
from vsframe.space.session import QuerySession
from vsframe.space.version_space import VersionSpace


@frozen
class QueryItem:
    """`split_size` is the size of the space that the vote is a share of, if that was counted."""

    query: Query
    pool_row: int | None
    split_size: int | float | None


@frozen
class QueriesReport:
    names: tuple[str, ...]
    items: tuple[QueryItem, ...]
    requested_count: int
    has_pool: bool


@frozen
class Audit:
    """Answers about random rows that were already decided, and the 95% bound on the error rate."""

    count: int
    error_count: int
    error_bound: float


@frozen
class TeachReport:
    """The state of a session. `best` is for a space with a slack, which has no S."""

    summary: Summary
    best: BestFitReport | None
    audit: Audit | None


def find_queries(space: VersionSpace, pool: Instances | None, count: int) -> QueriesReport:
    """Choose up to `count` queries for `space`, from `pool` if there is one."""
    queries = space.best_queries(pool, count, seconds=get_timeout())
    items = tuple(describe_query(space, pool, query) for query in queries)
    return QueriesReport(space.schema.names, items, count, pool is not None)


def describe_query(space: VersionSpace, pool: Instances | None, query: Query) -> QueryItem:
    size = None
    if isinstance(query.vote, Fraction) and 0 < query.vote < 1:
        size = Omissions().compute_part("size", lambda: space.widened(query.instance).size)
    return QueryItem(query, None if pool is None else indexOf(pool, query.instance) + 1, size)


def summarize_session(session: QuerySession, limit: int, tier: Tier = Tier.NORMAL) -> TeachReport:
    """Summarize `session`, with `limit` members of each boundary and the time for `tier`."""
    space, bound = session.space, session.audit_error_bound
    return TeachReport(
        summarize_space(space, limit, tier=tier),
        score_best_fit(space.best) if space.has_slack else None,
        None if bound is None else Audit(session.audit_count, session.audit_error_count, bound),
    )
