"""The hypotheses of a Hasse diagram, and their order."""

from collections.abc import Callable, Iterable
from typing import Any

from attrs import field, frozen

from vsframe.algorithms.hasse import HasseDiagram, build_hasse_diagram
from vsframe.language.capabilities import get_capabilities
from vsframe.language.protocol import Language
from vsframe.reports.summary import Listing, Omissions, Summary, take_first
from vsframe.runtime.timeout import Tier
from vsframe.space.version_space import VersionSpace

MAX_MEMBERS = 40
MAX_BOUNDARY_MEMBERS = 8


@frozen
class HasseReport:
    """`order` is over all the members if `is_complete`, and otherwise over those of `S` and `G`.

    In a space without boundaries the `best` hypothesis is marked, and if the members
    are too many, `order` is over that and a few others.
    """

    language: Language = field(eq=False, repr=False)
    order: HasseDiagram
    is_complete: bool
    S: Listing | None
    G: Listing | None
    size: int | float | None
    emptied_at: int | None = None
    best: tuple[Any, ...] = ()


def build_space_diagram(
    space: VersionSpace, summary: Summary, limit: int = MAX_MEMBERS
) -> HasseReport:
    """Order the members of `space` if there are at most `limit`, or else its boundaries."""
    if summary.status == "unknown":
        raise summary.omitted["status"]
    if not summary.problem.has_boundaries and summary.status != "empty":
        return _build_bounded_diagram(space, summary.size, limit)
    members = list_few_members(space.members, summary.size, limit)
    if summary.status == "empty":
        members = Listing((), 0)
    return build_diagram(
        space.language, summary.S, summary.G, summary.size, members, summary.emptied_at
    )


def _build_bounded_diagram(
    space: VersionSpace, size: int | float | None, limit: int
) -> HasseReport:
    best = space.best.hypothesis
    members = list_few_members(space.members, size, limit) or Omissions().compute_part(
        "members", lambda: take_first(space, min(limit - 1, MAX_BOUNDARY_MEMBERS)), Tier.AUXILIARY
    )
    marked = (best,) if best in space else ()
    order = _order_hypotheses(space.language, [*marked, *(members.members if members else ())])
    return HasseReport(
        space.language, order, len(order.levels) == size, None, None, size, best=marked
    )


def _order_hypotheses(language: Language, hypotheses: Iterable[Any]) -> HasseDiagram:
    if get_capabilities(language).has_operators:
        return build_hasse_diagram(language, hypotheses)
    return HasseDiagram(dict.fromkeys(hypotheses, 0), ())


def list_few_members(
    iter_members: Callable[[], Iterable[Any]],
    size: int | float | None,
    limit: int = MAX_MEMBERS,
    tier: Tier = Tier.NORMAL,
) -> Listing | None:
    """List all `size` members, if that is at most `limit` and takes at most the time for `tier`."""
    if size is None or size > limit:
        return None
    return Omissions().compute_part("members", lambda: take_first(iter_members(), None), tier)


def build_diagram(
    language: Language,
    S: Listing | None,
    G: Listing | None,
    size: int | float | None,
    members: Listing | None,
    emptied_at: int | None = None,
) -> HasseReport:
    """Order `members` or, if that is `None`, the first members of `S` and `G`."""
    if S and S.total == 0:
        size, members = 0, S
    if members:
        order = _order_hypotheses(language, members.members)
        S, G = Listing.from_all(order.minimal), Listing.from_all(order.maximal)
    else:
        S, G = (listing and listing.take_first(MAX_BOUNDARY_MEMBERS) for listing in (S, G))
        drawn = [h for listing in (S, G) if listing for h in listing.members]
        order = _order_hypotheses(language, drawn)
    return HasseReport(language, order, members is not None, S, G, size, emptied_at)
