"""The version space of the unbiased language, in which an unconstrained instance is free."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import vsframe
from vsframe import Boundary, Instance, Instances, Solution, bitset
from vsframe_disjunctive.boundaries import list_minimal_sets
from vsframe_disjunctive.counting import LabellingCounter
from vsframe_disjunctive.evidence import Evidence, OpenRow
from vsframe_disjunctive.subset import Subset

if TYPE_CHECKING:
    from vsframe_disjunctive import Disjunctive

_MAX_SIZE_BITS = 2**24
_NEGLIGIBLE_SURPLUS_COUNT = 128
"""A row with this many surplus completions excludes under 2^-128 of the members."""


class Memorized(Solution[Subset]):
    """With complete rows every answer has a closed form, since each unseen instance is free."""

    language: "Disjunctive"

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.language.domain, self.positives, self.negatives)

    @cached_property
    def inside(self) -> frozenset[Instance]:
        """The complete positive rows."""
        return frozenset(self._evidence.complete[True])

    @cached_property
    def outside(self) -> frozenset[Instance]:
        """The complete negative rows."""
        return frozenset(self._evidence.complete[False])

    @cached_property
    def is_empty(self) -> bool:
        return not self._evidence.is_consistent

    @cached_property
    def S(self) -> Boundary[Subset]:
        sets = [] if self.is_empty else list_minimal_sets(self._evidence, True)
        return Boundary(map(self.language.enclose, sets))

    @cached_property
    def G(self) -> Boundary[Subset]:
        sets = [] if self.is_empty else list_minimal_sets(self._evidence, False)
        return Boundary(~self.language.enclose(instances) for instances in sets)

    def find_member(self, x: Instance, label: bool) -> Subset:
        return self.language.enclose(self._evidence.find_positives(x, label))

    @cached_property
    def _unseen_count(self) -> int | float:
        return self.language.domain.instance_count - len(self.inside) - len(self.outside)

    @cached_property
    def has_converged(self) -> bool:
        constrained = self._evidence.variables
        return (
            not self.is_empty
            and self._unseen_count == len(constrained)
            and all(map(self.verdict, constrained))
        )

    @cached_property
    def _counters(self) -> dict[OpenRow, LabellingCounter]:
        return self._make_counters(self._evidence.open_rows)

    def _make_counters(self, rows: list[OpenRow]) -> dict[OpenRow, LabellingCounter]:
        """Map each of `rows` to the counter of its group. Almost every set fits an infinite row."""
        counters: dict[OpenRow, LabellingCounter] = {}
        for group in self._evidence.group_rows([row for row in rows if row.free_count < math.inf]):
            counters |= dict.fromkeys(group, LabellingCounter(self._evidence, group))
        return counters

    @cached_property
    def log2_size(self) -> float:
        if self.is_empty:
            return -math.inf
        if self._unseen_count == math.inf or not self._evidence.open_rows:
            return self._unseen_count
        count_surplus = self._evidence.count_surplus_completions
        rows = [
            row
            for row in self._evidence.open_rows
            if count_surplus(row) < _NEGLIGIBLE_SURPLUS_COUNT
        ]
        counters = self._counters if rows == self._evidence.open_rows else self._make_counters(rows)
        lost_bits = math.fsum(
            len(counter.bit_indices) - math.log2(counter.labelling_count)
            for counter in set(counters.values())
        )
        # An `int` has more precision than a `float` from 2^53 on, and cannot overflow.
        return self._unseen_count - (lost_bits if self._unseen_count < 2**53 else round(lost_bits))

    @cached_property
    def size(self) -> int | float:
        if self.is_empty or self._unseen_count == math.inf:
            return 0 if self.is_empty else math.inf
        if self._unseen_count > _MAX_SIZE_BITS:
            raise vsframe.TooLarge(
                f"The size is {'up to ' if self._evidence.open_rows else ''}"
                f"2^{self._unseen_count:,}, too large to write out. Use log2_size."
            )
        counters = set(self._counters.values())
        free_count = int(self._unseen_count) - sum(len(counter.bit_indices) for counter in counters)
        return math.prod(counter.labelling_count for counter in counters) << free_count

    def verdict(self, x: Instance) -> int:
        return self._evidence.allows_label(x, True) - self._evidence.allows_label(x, False)

    def verdicts(self, instances: Instances) -> NDArray[Any]:
        verdicts = np.zeros(len(instances), np.int8)
        for row, x in enumerate(instances):
            if row % 256 == 0:
                vsframe.checkpoint(row / len(instances))
            verdicts[row] = self.verdict(x)
        return verdicts

    def split_votes(self, instances: Instances) -> Sequence[Fraction]:
        if not self._evidence.open_rows:
            return [Fraction(1, 2)] * len(instances)
        return list(map(self._compute_vote, instances))

    def _compute_vote(self, x: Instance) -> Fraction:
        vsframe.checkpoint()
        for row_index in bitset.iter_elements(self._evidence.open_index.find_overlapping(x)):
            if counter := self._counters.get(self._evidence.open_rows[row_index]):
                return counter.compute_vote(x)
        return Fraction(1, 2)
