"""Learning by asking: put the best query to an oracle, learn the answer, and ask again.

Convergence holds only if the bias does. So with a pool, once no row is undecided, the session
audits: it asks about random rows whose label the space already gives, and counts the wrong ones.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from vsframe.active.queries import Query
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.runtime.timeout import DEFAULT_TIMEOUT_SECONDS, get_timeout, use_timeout
from vsframe.space.error_bound import ErrorBound, validate_count
from vsframe.space.problem import Rows
from vsframe.space.tolerant import TolerantSpace
from vsframe.space.version_space import VersionSpace

Oracle = Callable[[Instance], bool | None]
"""Returns an instance's label, or `None` to skip it."""

DEFAULT_AUDIT_COUNT = 30  # with no error, the error rate is below 10% at 95% confidence
RECOVERY_SLACK = 2
"""The slack with which a session continues once an answer has emptied its space."""


@frozen(eq=False)
class QuerySession:
    """One state of the loop. `previous` is the state before the last answer, which undoes it.

    `audit_count` and `audit_error_count` are those of the latest unbroken run of audits, which ends
    the session at `max_audits`. `is_contradicted` says that the last answer failed an audit.
    """

    space: VersionSpace
    pool: Instances | None = None
    max_audits: int = DEFAULT_AUDIT_COUNT
    skipped: frozenset[Instance] = frozenset()
    previous: "QuerySession | None" = None
    audit_count: int = 0
    audit_error_count: int = 0
    is_contradicted: bool = False

    @cached_property
    def _undecided_query(self) -> Query | None:
        return self.space.best_query(self.pool, skip=self.skipped, seconds=get_timeout())

    @cached_property
    def query(self) -> Query | None:
        if self._undecided_query or self.pool is None or self.audit_count >= self.max_audits:
            return self._undecided_query
        if self.space.is_empty:
            return None
        asked = {*self.space.data.instances, *self.skipped}
        rows = np.flatnonzero(self.pool.is_complete())
        for row in np.random.default_rng(len(asked)).permutation(rows).tolist():
            if (x := self.pool[row]) not in asked:
                return Query(x, Fraction(self._predict_label(x)), optimal=False)
        return None

    def _predict_label(self, x: Instance) -> bool:
        if self.space.has_slack:
            return self.space.best.predict([x])[0]
        return bool(self.space.classify(x).label)

    @property
    def is_audit(self) -> bool:
        """Whether the query is a random row that is already decided. Its vote is then 0 or 1."""
        return bool(self.query) and not self._undecided_query

    @property
    def audit_error_bound(self) -> float | None:
        """The 95% upper confidence bound on the error rate in the pool's complete, unasked rows."""
        return (
            _bound_error_rate(self.audit_error_count, self.audit_count)
            if self.audit_count
            else None
        )

    def apply_answer(self, label: bool | None) -> "QuerySession":
        """Return the state after answering `label`. `None` skips the query for good."""
        assert self.query
        x = self.query.instance
        if label is None:
            return evolve(self, skipped=self.skipped | {x}, previous=self, is_contradicted=False)
        space = self.space.update(x, label)
        if not self.is_audit:
            return QuerySession(space, self.pool, self.max_audits, self.skipped, self)
        is_wrong = bool(label) != bool(self.query.vote)
        return evolve(
            self,
            space=allow_errors(space) if is_wrong else space,
            previous=self,
            audit_count=self.audit_count + 1,
            audit_error_count=self.audit_error_count + is_wrong,
            is_contradicted=is_wrong,
        )


def allow_errors(space: VersionSpace) -> VersionSpace:
    """Return `space` or, if it is empty, the space of its examples within `RECOVERY_SLACK`."""
    if not space.is_empty:
        return space
    bound = ErrorBound(slack=RECOVERY_SLACK)
    return TolerantSpace(space.spec, space.data, bound, space.penalty, space.timeout)


def _bound_error_rate(error_count: int, trial_count: int) -> float:
    """Return the Clopper-Pearson bound: the rate at which so few errors have probability 5%."""
    counts = np.arange(error_count + 1)
    # In logarithms, since a binomial coefficient overflows a float from about 1,030 trials.
    log_binomials = np.array([math.log(math.comb(trial_count, k)) for k in counts.tolist()])
    low, high = error_count / trial_count, 1.0
    while high - low > 1e-12:
        rate = (low + high) / 2
        log_terms = counts * math.log(rate) + (trial_count - counts) * math.log1p(-rate)
        low, high = (rate, high) if np.exp(log_binomials + log_terms).sum() > 0.05 else (low, rate)
    return high


def teach(
    space: VersionSpace,
    oracle: Oracle,
    pool: Rows | None = None,
    *,
    most: int = 1000,
    seconds: float | None = DEFAULT_TIMEOUT_SECONDS,
    audits: int = DEFAULT_AUDIT_COUNT,
) -> VersionSpace:
    """Return `space` after asking `oracle` until nothing is left to ask, or `most` times.

    With a `pool`, the queries are its rows, and they end with up to `audits` random rows that are
    already decided. If an answer then empties the space, the result is a space with a slack. A
    space over real numbers never converges. `seconds` is the timeout for choosing each query.
    """
    validate_count("most", most)
    validate_count("audits", audits)
    session = QuerySession(space, None if pool is None else space.instances(pool), audits)
    with use_timeout(seconds):
        for _ in range(most):
            if not session.query:
                break
            session = evolve(session.apply_answer(oracle(session.query.instance)), previous=None)
    return session.space
