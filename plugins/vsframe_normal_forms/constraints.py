"""What the examples require of a union of base terms.

A row with one label is *included*: some term must cover a completion of it. A row with the other
is *excluded*: some completion must stay uncovered. An excluded row forbids each term that covers
all its completions. If all rows are complete, the union of the terms that are still allowed is the
one maximal member (Valiant, 1984). An excluded row that the allowed terms cover only jointly is
*open*. Open rows make consistency NP-complete, and go to a SAT solver.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import frozen

import vsframe
from vsframe import SatSolver, bitset
from vsframe_normal_forms.regions import Region, make_region
from vsframe_normal_forms.terms import Term, TermIndex


@frozen
class Constraints:
    """The unions of `allowed` terms with a term of each `required` mask and no open row inside."""

    index: TermIndex
    allowed: int
    required: Sequence[int]
    open_rows: Sequence[Term] = ()

    def include(self, instance: Term) -> "Constraints":
        """Return the constraints for the members that cover `instance`."""
        required = [*self.required, self.index.get_intersecting(instance)]
        return Constraints(self.index, self.allowed, required, self.open_rows)

    def exclude(self, instance: Term) -> "Constraints":
        """Return the constraints for the members that do not cover `instance`."""
        return self.restrict(self.allowed & ~self.index.get_intersecting(instance))

    def restrict(self, allowed: int) -> "Constraints":
        """Return the constraints for the members inside `allowed`, a subset of `self.allowed`."""
        open_rows = select_covered_rows(self.index, allowed, self.open_rows)
        return Constraints(self.index, allowed, self.required, open_rows)

    def list_forced_terms(self) -> list[Term]:
        """Return terms that every member covers. Without open rows, they are all that it must.

        One of the allowed terms of each required mask is in the union, so their conjunction is.
        """
        allowed = self.allowed
        terms = map(self.index.get_intersection, {mask & allowed for mask in self.required})
        return [term for term in terms if term is not None]

    def make_forced_region(self) -> Region:
        return make_region(self.index, 0, self.list_forced_terms())


def find_allowed_terms(index: TermIndex, excluded_rows: Iterable[Term]) -> int:
    """Return the base terms that cover all the completions of none of `excluded_rows`."""
    forbidden = 0
    for row in iter_with_checkpoints(excluded_rows):
        forbidden |= index.find_containing(row)
    return index.all_terms ^ forbidden


def select_covered_rows(index: TermIndex, mask: int, rows: Sequence[Term]) -> list[Term]:
    """Return the `rows` all of whose completions are in the union of the terms in `mask`."""
    if not rows:
        return []
    region = make_region(index, mask)
    return [row for row in iter_with_checkpoints(rows) if region.contains(row)]


def iter_with_checkpoints(rows: Iterable[Term]) -> Iterator[Term]:
    for row_number, row in enumerate(rows, 1):
        if row_number % 256 == 0:
            vsframe.checkpoint()
        yield row


class _Encoding(NamedTuple):
    solver: SatSolver
    choices: list[list[dict[int, int]]]
    """For each open row and each of its missing attributes, the variable of each literal."""


class MemberSearch:
    """Finds members of `constraints`.

    The SAT encoding has a variable for each allowed term, and for each value of each missing cell
    of an open row. The values chosen are a completion that no chosen term covers.
    """

    def __init__(self, constraints: Constraints) -> None:
        self._constraints, self._index = constraints, constraints.index

    def find_member(self) -> int | None:
        """Return a member, if there is one."""
        constraints = self._constraints
        if not all(mask & constraints.allowed for mask in constraints.required):
            return None
        return self._solve([]) if constraints.open_rows else constraints.allowed

    def find_intersecting(self, mask: int) -> int | None:
        """Return a member that has one of the terms in `mask`, if there is one."""
        return self._solve_with([self._list_variables(mask)]) if mask else None

    def find_excluding(self, row: Term) -> int | None:
        """Return a member with a subset that is one too and excludes a completion of `row`."""
        return self._solve_with(self._encode_exclusion(self._encoding.solver, row)[1])

    def find_superset(self, mask: int) -> int | None:
        """Return a member that has the terms of `mask` and others, if there is one."""
        return self._solve_with([self._list_variables(~mask)], self._list_variables(mask))

    def iter_maximal(self) -> Iterator[int]:
        """Yield each maximal member once. This search then answers no other query."""
        member = self.find_member()
        while member is not None:
            maximal = member
            if self._constraints.open_rows:
                # This clause asks for a proper superset now, and for an incomparable set later.
                self._encoding.solver.add_clauses([self._list_variables(~maximal)])
                if (member := self._solve(self._list_variables(maximal))) is not None:
                    continue
            yield maximal
            member = self._solve([]) if self._constraints.open_rows else None

    @cached_property
    def _encoding(self) -> _Encoding:
        encoding, allowed = (
            _Encoding(SatSolver(self._index.term_count), []),
            self._constraints.allowed,
        )
        required = {mask & allowed for mask in self._constraints.required}
        encoding.solver.add_clauses(map(self._list_variables, required))
        for row in self._constraints.open_rows:
            vsframe.checkpoint()
            choices, clauses = self._encode_exclusion(encoding.solver, row)
            encoding.choices.append(choices)
            encoding.solver.add_clauses(clauses)
        return encoding

    def _list_variables(self, mask: int) -> list[int]:
        flags = bitset.mask_to_flags(mask & self._constraints.allowed, self._index.term_count)
        variables: list[int] = (flags.nonzero()[0] + 1).tolist()
        return variables

    def _encode_exclusion(
        self, solver: SatSolver, row: Term
    ) -> tuple[list[dict[int, int]], list[list[int]]]:
        """Return the variables for the missing values of `row`, and the clauses that exclude it."""
        index = self._index
        domains = [index.literals[a] for a in index.list_missing_attributes(row)]
        choices = [dict(zip(d, solver.add_variables(len(d)), strict=True)) for d in domains]
        variables = {
            literal: variable for choice in choices for literal, variable in choice.items()
        }
        clauses = [list(choice.values()) for choice in choices]
        for variable in self._list_variables(index.get_intersecting(row)):
            term = index.terms[variable - 1]
            clauses.append([-variable, *[-variables[v] for v in term if v in variables]])
        return choices, clauses

    def _solve_with(self, clauses: list[list[int]], assumptions: Sequence[int] = ()) -> int | None:
        """Solve with `clauses` added for this call only."""
        solver = self._encoding.solver
        (selector,) = solver.add_variables(1)
        solver.add_clauses([-selector, *clause] for clause in clauses)
        member = self._solve([selector, *assumptions])
        solver.add_clauses([[-selector]])
        return member

    def _solve(self, assumptions: Sequence[int]) -> int | None:
        """Return all the allowed terms that avoid the completions that a model chooses."""
        if (model := self._encoding.solver.solve(assumptions)) is None:
            return None
        member = self._constraints.allowed
        for row, choices in zip(self._constraints.open_rows, self._encoding.choices, strict=True):
            chosen = [next(v for v in choice if choice[v] in model) for choice in choices]
            member &= ~self._index.get_intersecting((*row, *chosen))
        return member
