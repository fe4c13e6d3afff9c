"""What can be computed about a space within the timeout, and what had to be omitted."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any, Literal, TypeVar

from attrs import field, frozen

from vsframe.algorithms.boundary import Boundary
from vsframe.algorithms.verdict import Estimate
from vsframe.errors import BudgetSpent, Unanswerable
from vsframe.language.capabilities import SizeUnit, get_capabilities
from vsframe.language.protocol import Language
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import Tier, attempt, checkpoint, limit_time
from vsframe.space.tolerant import TolerantSpace
from vsframe.space.version_space import VersionSpace

T = TypeVar("T")

DEFAULT_LIMIT = 20


@frozen
class Listing:
    """The first members of a set, and the set's size if that is known."""

    members: tuple[Any, ...]
    total: int | float | None

    @classmethod
    def from_all(cls, members: Iterable[Any]) -> "Listing":
        listed = tuple(members)
        return cls(listed, len(listed))

    @property
    def is_complete(self) -> bool:
        return len(self.members) == self.total

    def take_first(self, limit: int | None) -> "Listing":
        return Listing(self.members[:limit], self.total)


class Omissions(dict[str, Unanswerable]):
    """The reason for omitting each part of a report, by the part's name."""

    def compute_part(
        self, name: str, compute: Callable[[], T], tier: Tier = Tier.NORMAL
    ) -> T | None:
        """Return the result of `compute`, or record under `name` why there is none."""
        result = attempt(compute, tier)
        if isinstance(result, Unanswerable):
            self[name] = result
            return None
        return result


@frozen
class Problem:
    """The language and the examples. The label counts are of the rows that were learned from."""

    language: Language = field(eq=False, repr=False)
    language_name: str
    language_title: str
    positive_count: int
    negative_count: int
    incomplete_count: int
    is_weighted: bool
    has_boundaries: bool
    size_unit: SizeUnit

    @property
    def example_count(self) -> int:
        return self.positive_count + self.negative_count


@frozen
class MemberBound:
    """The objective that the members of a space for noisy data stay within.

    `slack` is the distance of `max_objective` from the best found, or `None` for a tolerance.
    """

    max_objective: float
    penalty: float
    slack: float | None


@frozen
class Summary:
    """`omitted` has the reason for each part that was requested and is `None`."""

    problem: Problem
    bound: MemberBound | None
    status: Literal["partial", "converged", "empty", "unknown"]
    emptied_at: int | None = None
    S: Listing | None = None
    G: Listing | None = None
    size: int | float | None = None
    log2_size: float | None = None
    estimate: Estimate | None = None
    members: Listing | None = None
    omitted: Mapping[str, Unanswerable] = field(factory=dict)


def describe_problem(space: VersionSpace) -> Problem:
    used = space.solution.data
    positive_count = int(used.is_positive().sum())
    return Problem(
        space.language,
        space.spec.name,
        space.spec.title,
        positive_count,
        len(used) - positive_count,
        int((~space.data.instances.is_complete()).sum()),
        space.data.weights is not None,
        has_boundaries(space),
        space.size_unit,
    )


def check_emptiness(space: VersionSpace) -> bool:
    """Return whether `space` is empty, or raise `Unanswerable` if that is not decided in time."""
    if not _needs_search(space):
        with limit_time(Tier.REQUIRED):
            return space.is_empty
    is_empty = attempt(lambda: space.is_empty, Tier.AUXILIARY)
    if not isinstance(is_empty, Unanswerable):
        return is_empty
    best = space.best  # its search is anytime, and either of its bounds may decide
    if (best.objective if space.tolerance else best.error_count) <= space.tolerance:
        return False
    if best.lower_bound > space.tolerance and (space.tolerance or not best.penalty):
        return True
    if space.tolerance:
        raise is_empty
    with limit_time(Tier.FALLBACK):  # with no error allowed, a longer search often ends
        return space.is_empty


def _needs_search(space: VersionSpace) -> bool:
    """Is emptiness decided by a search for few errors, which may be hopeless?"""
    has_operators = get_capabilities(space.language).has_operators
    return not space.has_slack and (bool(space.tolerance) or not has_operators)


def has_boundaries(space: VersionSpace) -> bool:
    return space.error_bound is None and get_capabilities(space.language).has_operators


def get_conflict_tier(space: VersionSpace) -> Tier:
    """Return the tier for finding where `space` emptied, which repeats the test of emptiness."""
    return Tier.AUXILIARY if _needs_search(space) else Tier.FALLBACK


def _describe_bound(space: VersionSpace) -> MemberBound | None:
    if not isinstance(space, TolerantSpace):
        return None
    penalty = space.best.penalty if isinstance(space.penalty, str) else space.penalty
    slack = space.max_objective - space.best.objective if space.has_slack else None
    return MemberBound(space.max_objective, penalty, slack)


def summarize_space(
    space: VersionSpace,
    limit: int | None = DEFAULT_LIMIT,
    *,
    members: bool = False,
    seed: int = 0,
    tier: Tier = Tier.NORMAL,
) -> Summary:
    """Compute each part of `space` within the time for `tier`.

    `limit` truncates the listings and changes nothing else. `members` adds the list of members.
    `seed` is for the estimate that replaces a count which timed out.
    """
    problem, bound, omitted = describe_problem(space), _describe_bound(space), Omissions()
    is_empty = omitted.compute_part("status", lambda: check_emptiness(space), Tier.REQUIRED)
    if is_empty is None:
        return Summary(problem, bound, "unknown", omitted=omitted)
    if is_empty:
        row = omitted.compute_part("emptied_at", lambda: space.emptied_at, get_conflict_tier(space))
        nothing = Listing((), 0)
        listed = nothing if members else None
        return Summary(
            problem, bound, "empty", row, nothing, nothing, 0, -math.inf, None, listed, omitted
        )
    size = omitted.compute_part("size", lambda: space.size, tier)
    log2_size = estimate = None
    if has_timed_out := isinstance(omitted.get("size"), BudgetSpent):
        estimate = Omissions().compute_part("estimate", lambda: space.estimate_size(seed), tier)
    else:
        log2_size = omitted.compute_part("size", lambda: space.log2_size, tier)

    def list_boundary(name: str, get_boundary: Callable[[], Boundary[Any]]) -> Listing | None:
        first = omitted.compute_part(name, lambda: take_first(get_boundary(), limit), tier)
        if first is None or first.is_complete:
            return first
        count_tier = Tier.AUXILIARY if has_timed_out else tier  # probably as hard as the size
        total = omitted.compute_part(f"{name}_count", lambda: get_boundary().size, count_tier)
        return Listing(first.members, total)

    S, G = list_boundary("S", lambda: space.S), list_boundary("G", lambda: space.G)
    listed = None
    if members:
        listed = omitted.compute_part("members", lambda: take_first(space, limit, size), tier)
    has_converged = log2_size == 0 if log2_size is not None else S and S.total == 1 and S == G
    status: Any = "converged" if has_converged else "partial"
    return Summary(problem, bound, status, None, S, G, size, log2_size, estimate, listed, omitted)


def take_first(
    items: Iterable[Any], limit: int | None, total: int | float | None = None
) -> Listing:
    """List at most `limit` of `items`. `total` is their number, if the caller knows it."""
    first = []
    with track_task("Listing"):
        for item in islice(items, None if limit is None else limit + 1):
            checkpoint()
            first.append(item)
    if limit is None or len(first) <= limit:
        return Listing.from_all(first)
    return Listing(tuple(first[:limit]), total)
