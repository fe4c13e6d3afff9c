"""Sets of instances that answer implication queries: by truth table if they are few, or by SAT."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, reduce
from itertools import accumulate, pairwise
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

import vsframe
from vsframe import SatSolver, bitset
from vsframe_normal_forms.terms import Term, TermIndex, group_rows, list_rows, select_by_mask


class Region(ABC):
    """The union of the base terms in `mask` and of `extra_terms`. Build one with `make_region`."""

    def __init__(self, index: TermIndex, mask: int, extra_terms: Sequence[Term]) -> None:
        self.index, self.mask, self.extra_terms = index, mask, extra_terms

    @cached_property
    def terms(self) -> list[Term]:
        if self.mask == self.index.all_terms:
            return [()]
        return [*select_by_mask(self.index.terms, self.mask), *self.extra_terms]

    @abstractmethod
    def contains(self, term: Term) -> bool:
        """Return whether every instance of `term` is in the region."""

    @abstractmethod
    def find_uncovered(self, mask: int) -> Term | None:
        """Return an instance of a base term in `mask` that is outside the region, if any."""

    @abstractmethod
    def find_uncovered_completion(self, row: Term) -> Term | None:
        """Return a completion of `row` that is outside the region, if any."""

    @abstractmethod
    def select_implied(self, candidates: int) -> int:
        """Return the base terms in `candidates` that lie inside the region."""

    @abstractmethod
    def remove_redundant_terms(self) -> list[Term]:
        """Return `terms` without each one that the others cover, trying the last first."""

    def intersects_many(self, rows: NDArray[Any]) -> NDArray[Any]:
        """For each row of the literal matrix `rows`, return whether some completion is inside."""
        return self._match_rows(rows, matches_missing=True)

    def contains_many(self, rows: NDArray[Any]) -> NDArray[Any]:
        """For each row of the literal matrix `rows`, return whether every completion is inside."""
        is_inside = self._match_rows(rows, matches_missing=False)
        # Several terms together may cover the completions of a row.
        doubtful = np.flatnonzero(~is_inside & ~rows.all(axis=1))
        if len(doubtful) and len(doubtful := doubtful[self.intersects_many(rows[doubtful])]):
            distinct_rows, groups = group_rows(rows[doubtful])
            vsframe.checkpoint()
            is_inside[doubtful] = np.array(list(map(self.contains, list_rows(distinct_rows))))[
                groups
            ]
        return is_inside

    def _match_rows(self, rows: NDArray[Any], matches_missing: bool) -> NDArray[Any]:
        columns = np.ascontiguousarray(rows.T)

        @cache
        def get_matching_rows(literal: int) -> int:
            column = columns[self.index.attribute_of[abs(literal)]]
            matches = (column == abs(literal)) == (literal > 0)
            return bitset.flags_to_mask(np.where(column == 0, matches_missing, matches))

        matched = self._evaluate(get_matching_rows, (1 << len(rows)) - 1)
        return bitset.mask_to_flags(matched, len(rows))

    def _evaluate(self, get_bits: Callable[[int], int], selection: int) -> int:
        """Evaluate the union at the bits of `selection`, given the values of each literal."""
        uncovered = selection
        for term_number, term in enumerate(self.terms, 1):
            if term_number % 4096 == 0:
                vsframe.checkpoint()
            bits = uncovered
            for literal in term:
                if not (bits := bits & get_bits(literal)):
                    break
            else:
                uncovered ^= bits
        return selection ^ uncovered


def make_region(index: TermIndex, mask: int, extra_terms: Sequence[Term] = ()) -> Region:
    """Return the union of the base terms in `mask` and of `extra_terms`."""
    return (_TableRegion if index.has_truth_tables else SatRegion)(index, mask, extra_terms)


def compute_closure(index: TermIndex, mask: int) -> int:
    """Return all the base terms that lie inside the union of those in `mask`."""
    return mask and mask | make_region(index, mask).select_implied(index.all_terms ^ mask)


class _TableRegion(Region):
    def __init__(self, index: TermIndex, mask: int, extra_terms: Sequence[Term]) -> None:
        super().__init__(index, mask, extra_terms)
        table = index.compute_union_table(mask) if mask else 0
        self._outside = index.full_table ^ reduce(or_, map(index.get_table, extra_terms), table)

    def contains(self, term: Term) -> bool:
        return not self.index.get_table(term) & self._outside

    def find_uncovered(self, mask: int) -> Term | None:
        return self._find_instance(self.index.compute_union_table(mask))

    def find_uncovered_completion(self, row: Term) -> Term | None:
        return self._find_instance(self.index.get_table(row))

    def _find_instance(self, table: int) -> Term | None:
        table &= self._outside
        return self.index.get_sample_instance(table.bit_length() - 1) if table else None

    def select_implied(self, candidates: int) -> int:
        tables, outside = (
            select_by_mask(enumerate(self.index.term_tables), candidates),
            self._outside,
        )
        return sum(1 << term_index for term_index, table in tables if not table & outside)

    def remove_redundant_terms(self) -> list[Term]:
        tables = list(map(self.index.get_table, self.terms))
        prefixes, kept, kept_table = list(accumulate(tables, or_, initial=0)), [], 0
        for i in reversed(range(len(tables))):
            if tables[i] & ~(prefixes[i] | kept_table):
                kept.append(self.terms[i])
                kept_table |= tables[i]
        return kept

    def _match_rows(self, rows: NDArray[Any], matches_missing: bool) -> NDArray[Any]:
        is_complete, is_matched = rows.all(axis=1), np.zeros(len(rows), bool)
        numbers = (rows - [domain[0] for domain in self.index.literals]) @ self.index.strides
        is_matched[is_complete] = ~self._outside_flags[numbers[is_complete]]
        if not is_complete.all():
            is_matched[~is_complete] = super()._match_rows(rows[~is_complete], matches_missing)
        return is_matched

    @cached_property
    def _outside_flags(self) -> NDArray[Any]:
        return bitset.mask_to_flags(self._outside, self.index.instance_count)


class InstanceSolver(SatSolver):
    """A SAT solver whose models are the instances of `index`, with the literals of a `Term`."""

    def __init__(self, index: TermIndex) -> None:
        super().__init__(sum(index.sizes))
        self._value_count = sum(index.sizes)
        for domain in index.literals:
            self.add_clauses([domain, *self._encode_at_most_one(domain)])

    def _encode_at_most_one(self, domain: range) -> Iterator[list[int]]:
        """The sequential encoding: variable i of `seen` says that a value up to i is chosen."""
        seen = self.add_variables(len(domain) - 1)
        yield from ([-literal, flag] for literal, flag in zip(domain, seen, strict=False))
        yield from ([-literal, -flag] for literal, flag in zip(domain[1:], seen, strict=True))
        yield from ([-flag, next_flag] for flag, next_flag in pairwise(seen))

    def find_instance(self, assumptions: Sequence[int]) -> Term | None:
        """Return an instance that satisfies the clauses and `assumptions`, if any."""
        model = self.solve(assumptions)
        return None if model is None else tuple(sorted(v for v in model if v <= self._value_count))


class SatRegion(Region):
    @cached_property
    def solver(self) -> InstanceSolver:
        """A solver whose models are the instances outside the region."""
        solver = InstanceSolver(self.index)
        solver.add_clauses([-literal for literal in term] for term in self.terms)
        return solver

    def contains(self, term: Term) -> bool:
        return self.solver.solve(term) is None

    def find_uncovered(self, mask: int) -> Term | None:
        while mask:
            term_index = mask.bit_length() - 1
            if (instance := self.solver.find_instance(self.index.terms[term_index])) is not None:
                return instance
            mask ^= 1 << term_index
        return None

    def find_uncovered_completion(self, row: Term) -> Term | None:
        return self.solver.find_instance(row)

    def select_implied(self, candidates: int) -> int:
        implied = 0
        while candidates:
            term_index = candidates.bit_length() - 1
            if (instance := self.solver.find_instance(self.index.terms[term_index])) is None:
                implied |= 1 << term_index
                candidates ^= 1 << term_index
            else:
                candidates = self._filter_by_neighbors(instance, candidates)
        return implied

    def _filter_by_neighbors(self, instance: Term, candidates: int) -> int:
        """Keep the `candidates` whose values, written over those of `instance`, are covered."""
        index = self.index

        @cache
        def get_satisfying_terms(literal: int) -> int:
            holds = (instance[index.attribute_of[abs(literal)]] == abs(literal)) == (literal > 0)
            return index.all_terms ^ index.implying[-literal] if holds else index.implying[literal]

        return self._evaluate(get_satisfying_terms, candidates)

    def remove_redundant_terms(self) -> list[Term]:
        solver, kept = InstanceSolver(self.index), []
        selectors = solver.add_variables(len(self.terms) + 1)  # number i excludes the first i terms
        clauses = [[-literal for literal in term] for term in self.terms]
        solver.add_clauses([-s, *clause] for s, clause in zip(selectors[1:], clauses, strict=True))
        solver.add_clauses([selector, -following] for selector, following in pairwise(selectors))
        for i in reversed(range(len(clauses))):
            solver.add_clauses([[-selectors[i + 1]]])
            if solver.solve([selectors[i], *self.terms[i]]) is not None:
                kept.append(self.terms[i])
                solver.add_clauses([clauses[i]])
        return kept
