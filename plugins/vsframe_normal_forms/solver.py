"""The version space of a k-DNF or k-CNF language, from the constraints on its union of terms."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from itertools import islice
from operator import or_
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import vsframe
from vsframe import Boundary, Dataset, Instance, Instances, Solution, TooLarge, bitset
from vsframe_normal_forms import unions
from vsframe_normal_forms.constraints import (
    Constraints,
    MemberSearch,
    find_allowed_terms,
    iter_with_checkpoints,
    select_covered_rows,
)
from vsframe_normal_forms.formula import Formula
from vsframe_normal_forms.regions import Region, make_region
from vsframe_normal_forms.terms import (
    MAX_MASK_BITS,
    Term,
    group_rows,
    list_distinct_rows,
    list_rows,
    select_by_mask,
)

if TYPE_CHECKING:
    from vsframe_normal_forms.language import NormalForm

_TRANSPOSE_BLOCK_BITS = 2**24


class NormalFormSolver(Solution[Formula]):
    language: "NormalForm"

    def __init__(self, language: "NormalForm", data: Dataset) -> None:
        super().__init__(language, data)
        self._index = language.index

    @cached_property
    def constraints(self) -> Constraints:
        index, rows = self._index, self._index.encode_many(self.data.instances)
        is_included = self.data.is_positive() != self.language.is_complemented
        excluded_rows = list_distinct_rows(rows[~is_included])
        allowed, required = find_allowed_terms(index, excluded_rows), set[int]()
        for row in iter_with_checkpoints(list_distinct_rows(rows[is_included])):
            if not (mask := index.get_intersecting(row) & allowed):
                return Constraints(index, allowed, [0])
            required.add(mask)
            if len(required) * index.term_count > MAX_MASK_BITS:
                raise TooLarge(
                    f"With {index.term_count:,} terms, this language holds at most"
                    f" {MAX_MASK_BITS // index.term_count:,} distinct rows of one label."
                    " Lower k, or leave some columns out."
                )
        incomplete_rows = [row for row in excluded_rows if len(row) < len(index.sizes)]
        open_rows = select_covered_rows(index, allowed, incomplete_rows)
        return Constraints(index, allowed, sorted(required), open_rows)

    @cached_property
    def member_search(self) -> MemberSearch:
        return MemberSearch(self.constraints)

    @cached_property
    def first_member(self) -> int | None:
        """The terms of one member, if there is any. Without open rows it is the maximal one."""
        return self.member_search.find_member()

    @cached_property
    def _subspace(self) -> Constraints:
        """The members inside `first_member`, for which no row is open."""
        assert self.first_member is not None
        return Constraints(self._index, self.first_member, self.constraints.required)

    @cached_property
    def is_empty(self) -> bool:
        return self.first_member is None

    @cached_property
    def has_converged(self) -> bool:
        if self.is_empty or unions.find_optional_instance(self._subspace) is not None:
            return False
        others = self.constraints.allowed & ~self._subspace.allowed  # none without open rows
        return self.member_search.find_intersecting(others) is None

    def __contains__(self, h: Formula) -> bool:
        return bool(self.language.fits_many(h, self.data.instances, self.data.is_positive()).all())

    # Boundaries and members.

    @cached_property
    def S(self) -> Boundary[Formula]:
        return self._make_boundary(is_maximal=self.language.is_complemented)

    @cached_property
    def G(self) -> Boundary[Formula]:
        return self._make_boundary(is_maximal=not self.language.is_complemented)

    def _make_boundary(self, is_maximal: bool) -> Boundary[Formula]:
        if self.is_empty:
            return Boundary([])
        if is_maximal and not self.constraints.open_rows:
            return Boundary([Formula(self.constraints.allowed, self.language)])
        return _LazyBoundary(self, is_maximal)

    def members(self) -> Iterator[Formula]:
        masks = () if self.is_empty else unions.iter_unions(self.constraints)
        return (Formula(mask, self.language) for mask in masks)

    def find_member(self, x: Instance, label: bool) -> Formula:
        row, member = self._index.encode(x), self.first_member
        terms, is_included = (
            self._index.get_intersecting(row),
            label != self.language.is_complemented,
        )
        if self.constraints.open_rows:
            search = self.member_search
            member = search.find_intersecting(terms) if is_included else search.find_excluding(row)
        assert member is not None
        return Formula(member if is_included else member & ~terms, self.language)

    @cached_property
    def size(self) -> int:
        return 0 if self.is_empty else len(self._member_masks)

    @cached_property
    def _member_masks(self) -> list[int]:
        limit, members = (
            unions.get_enumeration_limit(self._index),
            unions.iter_unions(self.constraints),
        )
        # Listing a small space is faster than bounding its size.
        masks = list(islice(members, head_count := min(2000, 2**20 // self._index.instance_count)))
        is_too_large = len(masks) == head_count and unions.exceeds_enumeration_limit(self._subspace)
        if not is_too_large:
            masks += islice(members, limit + 1)
        if is_too_large or len(masks) > limit:
            raise TooLarge(
                f"The space has over {limit:,} members, and this language counts and votes by"
                " listing them."
            )
        return masks

    # Predictions.

    @cached_property
    def _allowed_region(self) -> Region:
        return make_region(self._index, self.constraints.allowed)

    @cached_property
    def _forced_region(self) -> Region:
        return self.constraints.make_forced_region()

    def verdict(self, x: Instance) -> int:
        if self.constraints.open_rows:
            return int(self.verdicts(Instances.of([x], self.language.schema))[0])
        row, sign = self._index.encode(x), -1 if self.language.is_complemented else 1
        if not self._index.get_intersecting(row) & self.constraints.allowed:
            return -sign
        return sign if self._forced_region.contains(row) else 0

    def verdicts(self, instances: Instances) -> NDArray[Any]:
        rows = self._index.encode_many(instances)
        can_include = self._allowed_region.intersects_many(rows)
        can_exclude = ~self._forced_region.contains_many(rows)
        if self.constraints.open_rows:  # both are upper bounds so far
            can_include[can_include] = self._check_inclusion(rows[can_include])
            can_exclude[can_exclude] = self._check_exclusion(rows[can_exclude])
        verdicts: NDArray[Any] = can_include.astype(np.int8) - can_exclude
        return -verdicts if self.language.is_complemented else verdicts

    def _check_inclusion(self, rows: NDArray[Any]) -> NDArray[Any]:
        """For each of `rows`, return whether some member covers a completion of it."""
        distinct_rows, groups = group_rows(rows)
        used, unknown, answers = self._subspace.allowed, self.constraints.allowed, []
        for row in iter_with_checkpoints(list_rows(distinct_rows)):
            mask = self._index.get_intersecting(row)
            if not mask & used:
                if (member := self.member_search.find_intersecting(mask & unknown)) is None:
                    unknown &= ~mask
                else:
                    used |= member
            answers.append(bool(mask & used))
        return np.array(answers, bool).take(groups)

    def _check_exclusion(self, rows: NDArray[Any]) -> NDArray[Any]:
        """For each of `rows`, return whether some member leaves a completion of it uncovered."""
        distinct_rows, groups = group_rows(rows)
        answers = ~self._subspace_forced_region.contains_many(distinct_rows)
        doubtful_rows = list_rows(distinct_rows[~answers])
        members = map(self.member_search.find_excluding, doubtful_rows)
        answers[~answers] = [member is not None for member in members]
        return np.asarray(answers[groups])

    @cached_property
    def _subspace_forced_region(self) -> Region:
        return self._subspace.make_forced_region()

    def split_votes(self, instances: Instances) -> Sequence[Fraction]:
        distinct_rows, groups = group_rows(self._index.encode_many(instances))
        votes = list(map(self._compute_vote, iter_with_checkpoints(list_rows(distinct_rows))))
        return [votes[group] for group in groups.tolist()]

    def _compute_vote(self, row: Term) -> Fraction:
        members = select_by_mask(self._members_by_term, self._index.get_intersecting(row))
        count = reduce(or_, members, 0).bit_count()
        return Fraction(self.size - count if self.language.is_complemented else count, self.size)

    @cached_property
    def _members_by_term(self) -> list[int]:
        """For each base term, the members that have it, as a mask over `_member_masks`."""
        masks, term_count, blocks = self._member_masks, self._index.term_count, []
        block_size = 64 * bitset.count_words(_TRANSPOSE_BLOCK_BITS // term_count)
        for start in range(0, len(masks), block_size):
            vsframe.checkpoint()
            words = bitset.to_words(masks[start : start + block_size], term_count)
            blocks.append(bitset.pack_rows(bitset.unpack_rows(words, term_count).T))
        return bitset.to_integers(np.hstack(blocks))


class _LazyBoundary(Boundary[Formula]):
    """The maximal or the minimal unions of a nonempty space, found during iteration."""

    def __init__(self, solver: NormalFormSolver, is_maximal: bool) -> None:
        self._solver, self._is_maximal = solver, is_maximal
        self._all_members: list[Formula] | None = None

    def __iter__(self) -> Iterator[Formula]:
        return self._search_members() if self._all_members is None else iter(self._all_members)

    def _search_members(self) -> Iterator[Formula]:
        constraints, first_member = self._solver.constraints, self._solver.first_member
        assert first_member is not None
        limit, members = unions.get_enumeration_limit(constraints.index), list[Formula]()
        for mask in (
            MemberSearch(constraints).iter_maximal()
            if self._is_maximal
            else unions.iter_minimal_unions(constraints, first_member)
        ):
            if len(members) == limit:
                raise TooLarge(f"The boundary has over {limit:,} members, too many to list.")
            members.append(Formula(mask, self._solver.language))
            yield members[-1]
        self._all_members = members

    @property
    def size(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def __contains__(self, h: object) -> bool:
        if not isinstance(h, Formula) or h not in self._solver:
            return False
        if self._is_maximal:
            return self._solver.member_search.find_superset(h.mask) is None
        return unions.find_optional_instance(self._solver.constraints.restrict(h.mask)) is None
