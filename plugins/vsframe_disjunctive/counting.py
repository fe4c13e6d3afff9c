"""Counting the labellings that satisfy a connected group of open rows, by inclusion-exclusion."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property, reduce
from operator import or_

import vsframe
from vsframe import Instance, TooLarge, bitset
from vsframe_disjunctive.evidence import Evidence, OpenRow

_MAX_ROWS = 200
_MAX_COMPLETIONS = 2**17
_MAX_SUBPROBLEMS = 50_000
_MAX_CACHE_BITS = 2**31

_Clause = tuple[int, bool]
"""A mask of instances, at least one of which has this label."""


class LabellingCounter:
    """Counts the labellings of the free completions of `rows` in which each row has a witness."""

    def __init__(self, evidence: Evidence, rows: list[OpenRow]) -> None:
        self._evidence, self._rows = evidence, rows
        self._counts: dict[frozenset[_Clause], int] = {}
        self._cache_bits = 0

    @cached_property
    def _completions(self) -> list[list[Instance]]:
        completion_count = sum(min(row.free_count, _MAX_COMPLETIONS + 1) for row in self._rows)
        if len(self._rows) > _MAX_ROWS or completion_count > _MAX_COMPLETIONS:
            raise self._make_error()
        return [list(self._evidence.iter_free_completions(row)) for row in self._rows]

    @cached_property
    def bit_indices(self) -> dict[Instance, int]:
        """The free completions of the rows, numbered."""
        instances = dict.fromkeys(y for completions in self._completions for y in completions)
        return {y: bit_index for bit_index, y in enumerate(instances)}

    @cached_property
    def _clauses(self) -> list[_Clause]:
        return [
            (sum(1 << self.bit_indices[y] for y in completions), row.label)
            for row, completions in zip(self._rows, self._completions, strict=True)
        ]

    @cached_property
    def labelling_count(self) -> int:
        return self._count(self._clauses, len(self.bit_indices))

    def compute_vote(self, x: Instance) -> Fraction:
        """Return the share of the labellings in which `x`, a free completion, is positive."""
        clauses = _assign_label(self._clauses, 1 << self.bit_indices[x], True)
        return Fraction(self._count(clauses, len(self.bit_indices) - 1), self.labelling_count)

    def _count(self, clauses: list[_Clause], variable_count: int) -> int:
        """Count the models of `clauses` over `variable_count` variables, which include theirs."""
        masks = [mask for mask, _ in clauses]
        if not all(masks):
            return 0
        count = 1
        for component in bitset.find_components(masks):
            count *= self._count_connected(frozenset(c for c in clauses if c[0] & component))
            variable_count -= component.bit_count()
        return count << variable_count

    def _count_connected(self, clauses: frozenset[_Clause]) -> int:
        """Count the models without one clause, less those that violate it."""
        if clauses not in self._counts:
            vsframe.checkpoint()
            variables = reduce(or_, (mask for mask, _ in clauses))
            if len(self._counts) > _MAX_SUBPROBLEMS or self._cache_bits > _MAX_CACHE_BITS:
                raise self._make_error()
            self._cache_bits += len(clauses) * variables.bit_length()
            pivot = max(clauses, key=lambda c: (sum(1 for mask, _ in clauses if mask & c[0]), c))
            others, (mask, label) = list(clauses - {pivot}), pivot
            violating = _assign_label(others, mask, not label)
            total_count = self._count(others, variables.bit_count())
            self._counts[clauses] = total_count - self._count(
                violating, (variables ^ mask).bit_count()
            )
        return self._counts[clauses]

    def _make_error(self) -> TooLarge:
        return TooLarge(
            "The incomplete rows have too many completions, or share too many, for an exact count."
            " Emptiness and unanimous labels need none."
        )


def _assign_label(clauses: Iterable[_Clause], instances: int, label: bool) -> list[_Clause]:
    """Return what remains of `clauses` once all the `instances` have `label`."""
    return [
        (mask & ~instances, clause_label)
        for mask, clause_label in clauses
        if clause_label != label or not mask & instances
    ]
