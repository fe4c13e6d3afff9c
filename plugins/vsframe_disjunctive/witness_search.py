"""Choosing the instances to list for one connected group of weighted rows, by branch and bound."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import vsframe
from vsframe import Instance, bitset
from vsframe_disjunctive.rows import Domain, OverlapIndex

_MAX_LISTED_COMPLETIONS = 256
_SAMPLED_COMPLETIONS = 8
_TOLERANCE = 1e-9


class WeightedRow(NamedTuple):
    x: Instance
    weight: float


class _Node(NamedTuple):
    cost: float
    unhit: int
    chosen: int
    rejected: int


class WitnessSearch:
    """Minimizes the cost of the listed instances plus the weight of the rows that are errors.

    A row of `included` is an error unless a completion is listed, and a row of `excluded` is one if
    all its completions are. Listing an instance costs `penalty` plus its entry in `surcharges`.
    `listed` and `cost` are the best solution so far, and `lower_bound` is proven.
    """

    def __init__(
        self,
        domain: Domain,
        included: Sequence[WeightedRow],
        excluded: Sequence[WeightedRow],
        surcharges: Mapping[Instance, float],
        penalty: float,
    ) -> None:
        self._domain, self._included, self._surcharges = domain, included, surcharges
        index = OverlapIndex(domain, [row.x for row in included])
        self._neighbors = [index.find_overlapping(row.x) for row in included]
        is_listed = [domain.count_completions(row.x) <= _MAX_LISTED_COMPLETIONS for row in included]
        self._is_exhaustive = all(is_listed)

        # Of the instances that hit the same rows and are in no excluded row, the cheapest will do.
        constrained = {y for row in excluded for y in domain.iter_completions(row.x)}
        candidates: dict[object, tuple[Instance, int, float]] = {}
        for row_index, row in enumerate(included):
            if row_index % 16 == 15:
                vsframe.checkpoint()
            xs = domain.iter_completions(row.x) if is_listed[row_index] else self._sample(row_index)
            for y in xs:
                hits, cost = index.find_overlapping(y), penalty + surcharges.get(y, 0)
                key = y if y in constrained else hits
                if key not in candidates or cost < candidates[key][2]:
                    candidates[key] = y, hits, cost
        self._instances, self._hits, self._costs = zip(*candidates.values(), strict=True)
        self._choices = [0] * len(included)
        for candidate, hits in enumerate(self._hits):
            for row_index in bitset.iter_elements(hits):
                self._choices[row_index] |= 1 << candidate
        bits = {y: 1 << candidate for candidate, y in enumerate(self._instances)}
        self._excluded = [
            (sum(map(bits.__getitem__, completions)), row.weight)
            for row in excluded
            if (completions := set(domain.iter_completions(row.x))) <= bits.keys()
        ]
        self._min_costs = [
            min(
                row.weight,
                *(self._costs[c] if is_exact else penalty for c in bitset.iter_elements(mask)),
            )
            for row, mask, is_exact in zip(included, self._choices, is_listed, strict=True)
        ]

        self._stack = [_Node(0, (1 << len(included)) - 1, 0, 0)]
        self.listed: list[Instance] = []
        self.cost = sum(row.weight for row in included)
        self.lower_bound = self._compute_bound(self._stack[0])

    def _sample(self, row_index: int) -> Iterator[Instance]:
        """Yield a few completions of a row that has many, some of which hit other rows too."""
        merged = x = self._included[row_index].x
        for neighbor in bitset.iter_elements(self._neighbors[row_index]):
            pairs = list(zip(merged, self._included[neighbor].x, strict=True))
            if all(a is None or b is None or a == b for a, b in pairs):
                merged = tuple(b if a is None else a for a, b in pairs)
        yield from islice(self._domain.iter_completions(merged), _SAMPLED_COMPLETIONS)
        free_completions = (
            y for y in self._domain.iter_completions(x) if y not in self._surcharges
        )
        yield from islice(free_completions, _SAMPLED_COMPLETIONS)

    @property
    def is_finished(self) -> bool:
        return not self._stack or self.cost <= self.lower_bound + _TOLERANCE

    def run_steps(self, steps_per_row: int) -> None:
        """Continue the depth-first search. Two steps for each row reach the first solution."""
        for step in range(steps_per_row * len(self._included)):
            if self.is_finished:
                break
            if step % 8 == 7:
                vsframe.checkpoint()
            node = self._stack.pop()
            if self._compute_bound(node) >= self.cost - _TOLERANCE:
                continue
            if node.unhit:
                self._stack += self._branch(node)
            else:
                self.cost = node.cost
                self.listed = [self._instances[c] for c in bitset.iter_elements(node.chosen)]
        if not self._stack and self._is_exhaustive:
            self.lower_bound = self.cost

    def _compute_bound(self, node: _Node) -> float:
        """Add the minimum costs of some unhit rows of which no two share a completion."""
        bound, remaining = node.cost, node.unhit
        while remaining:
            row_index = (remaining & -remaining).bit_length() - 1
            bound += self._min_costs[row_index]
            remaining &= ~self._neighbors[row_index]
        return bound

    def _branch(self, node: _Node) -> list[_Node]:
        """Return a child for each witness of an unhit row and for none, the most promising last."""
        rows = bitset.iter_elements(node.unhit)
        row_index = min(rows, key=lambda i: (self._choices[i] & ~node.rejected).bit_count())
        choices, options = self._choices[row_index] & ~node.rejected, []
        for candidate in bitset.iter_elements(choices):
            bit, hits = 1 << candidate, self._hits[candidate] & node.unhit
            violated = (weight for mask, weight in self._excluded if mask & ~node.chosen == bit)
            cost = self._costs[candidate] + sum(violated)
            gain = sum(self._included[i].weight for i in bitset.iter_elements(hits))
            options.append((cost - gain, bit, hits, cost))
        children, rejected = [], node.rejected
        for loss, bit, hits, cost in sorted(options):
            if loss < 0:  # an instance that costs what it gains is never needed
                children.append(
                    _Node(node.cost + cost, node.unhit ^ hits, node.chosen | bit, rejected)
                )
                rejected |= bit
        error_cost = node.cost + self._included[row_index].weight
        unhit = node.unhit ^ 1 << row_index
        return [_Node(error_cost, unhit, node.chosen, node.rejected | choices), *reversed(children)]
