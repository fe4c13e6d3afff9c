"""Enumerating the unions that satisfy some constraints, each as the mask of all its base terms."""

from collections.abc import Iterator

import vsframe
from vsframe_normal_forms.constraints import Constraints, MemberSearch, select_covered_rows
from vsframe_normal_forms.regions import compute_closure, make_region
from vsframe_normal_forms.terms import MAX_MASK_BITS, Term, TermIndex, select_by_mask

MAX_LISTED = 1_000_000
_MAX_BOUND_SPLITS = 300


def get_enumeration_limit(index: TermIndex) -> int:
    """Return how many unions of the base terms of `index` may be held."""
    return min(MAX_LISTED, MAX_MASK_BITS // index.term_count)


def iter_unions(constraints: Constraints) -> Iterator[int]:
    """Yield each member of `constraints` once. There must be one."""
    stack = [constraints]
    while stack:
        constraints = stack.pop()
        if parts := _split_members(constraints):
            stack += parts
        else:
            yield constraints.allowed


def _split_members(constraints: Constraints) -> list[Constraints]:
    """Partition the members by one instance into nonempty parts. Return none for a single one."""
    vsframe.checkpoint()
    if not constraints.open_rows:
        instance = find_optional_instance(constraints)
        if instance is None:
            return []
        return [constraints.include(instance), constraints.exclude(instance)]
    member = MemberSearch(constraints).find_member()
    assert member is not None
    region = make_region(constraints.index, member)
    instance = region.find_uncovered_completion(constraints.open_rows[0])
    assert instance is not None
    including, excluding = constraints.include(instance), constraints.exclude(instance)
    return [excluding] if MemberSearch(including).find_member() is None else [including, excluding]


def find_optional_instance(constraints: Constraints) -> Term | None:
    """Return an instance that some members cover and others do not. No row may be open."""
    return constraints.make_forced_region().find_uncovered(constraints.allowed)


def iter_minimal_unions(constraints: Constraints, member: int) -> Iterator[int]:
    """Yield each minimal member of `constraints` once, starting with those inside `member`."""
    seen = set[int]()
    # A search among all the allowed terms may take long to avoid the open rows.
    searches = (
        [constraints.restrict(member), constraints] if constraints.open_rows else [constraints]
    )
    for search in searches:
        for cover in _iter_covers(search):
            subset = Constraints(constraints.index, cover, constraints.required)
            while (instance := find_optional_instance(subset)) is not None:
                vsframe.checkpoint()
                subset = subset.exclude(instance)
            if subset.allowed not in seen:
                seen.add(subset.allowed)
                yield subset.allowed


def _iter_covers(constraints: Constraints) -> Iterator[int]:
    """Yield some members, among which are all the minimal ones.

    A member has a term of each required mask. Each branch takes one of those terms and rejects the
    earlier ones, so that no union is reached twice.
    """
    index, forced_terms = constraints.index, constraints.list_forced_terms()
    stack = [(0, 0, constraints.required)]
    while stack:
        vsframe.checkpoint()
        taken, rejected, required = stack.pop()
        taken |= make_region(index, taken, forced_terms).select_implied(
            constraints.allowed & ~taken
        )
        if taken & rejected or select_covered_rows(index, taken, constraints.open_rows):
            continue
        if not (required := [mask for mask in required if not mask & taken]):
            yield compute_closure(index, taken)
            continue
        available = constraints.allowed & ~rejected
        choices = min((mask & available for mask in required), key=int.bit_count)
        while choices:
            term = 1 << choices.bit_length() - 1
            choices ^= term
            stack.append((taken | term, rejected | choices, required))


def exceeds_enumeration_limit(constraints: Constraints) -> bool:
    """Try to prove quickly that there are too many members to list. No row may be open."""
    limit = get_enumeration_limit(constraints.index)
    parts = [(_bound_member_count(constraints, limit), constraints)]
    for _ in range(_MAX_BOUND_SPLITS):
        if sum(count for count, _ in parts) > limit:
            return True
        parts.sort(key=lambda part: part[0])
        if not (halves := _split_members(parts.pop()[1])):
            break
        parts += [(_bound_member_count(half, limit), half) for half in halves]
    return False


def _bound_member_count(constraints: Constraints, limit: int) -> int:
    """Return a lower bound on the number of members, which is not refined beyond `limit`.

    Terms are added to a member so that each has an instance that no other covers. Every subset of
    them then gives a distinct member. Truth tables over a sample are enough to show this.
    """
    covered = constraints.index.compute_union_table(find_small_member(constraints))
    tables = select_by_mask(constraints.index.term_tables, constraints.allowed)
    private_tables: list[int] = []
    for table in sorted(tables, key=lambda table: (table & ~covered).bit_count()):
        remainders = [table & ~covered, *(private & ~table for private in private_tables)]
        if all(remainders):
            covered, private_tables = covered | table, remainders
            if 1 << len(private_tables) > limit:
                break
    return 1 << len(private_tables)


def find_small_member(constraints: Constraints) -> int:
    """Greedily choose allowed terms that intersect each required mask. No row may be open."""
    tables, member, covered = constraints.index.term_tables, 0, 0
    for mask in sorted(
        (mask & constraints.allowed for mask in constraints.required), key=int.bit_count
    ):
        if not mask & member:
            vsframe.checkpoint()
            choices = select_by_mask(range(len(tables)), mask)
            term_index = min(choices, key=lambda i: (tables[i] & ~covered).bit_count())
            member, covered = member | 1 << term_index, covered | tables[term_index]
    return member
