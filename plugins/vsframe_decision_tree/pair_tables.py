"""Optimal trees of depth 2 to 4 on complete rows, from tables of pairs of tests.

`table[t, u]` is the signed weight of the rows of a region that pass both t and u. The errors of a
tree are (total weight - gain) / 2, where the gain is the sum over its leaves of |signed weight|, so
one table solves depth 2 (as in MurTree and STreeD). Tables are additive: of the
four regions under two tests, only the smallest is counted, and the others follow by subtraction.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np

from vsframe import jit, map_in_threads
from vsframe_decision_tree.hypothesis import Array
from vsframe_decision_tree.problem import (
    INFINITY,
    NEGATIVE,
    POSITIVE,
    Problem,
    Region,
    define_kernel,
    report_work,
)

T = TypeVar("T")
R = TypeVar("R")

MAX_TEST_COUNT = 2048
_MAX_OUTCOME_BYTES = 2**29
_MAX_STORED_ENTRIES = 2**25  # of the one table per test that depth 4 keeps
_BATCH_ENTRIES = 2**18  # of the tables that one kernel call fills
_MAX_SLICE_STEPS = 2**27
_MIN_PARALLEL_STEPS = 2**22


def can_use_tables(problem: Problem) -> bool:
    """Return whether `problem` has complete rows, and few enough tests to tabulate their pairs."""
    test_count = problem.encoding.test_count
    return (
        0 < test_count <= MAX_TEST_COUNT
        and test_count * len(problem.weights) <= _MAX_OUTCOME_BYTES
        and not len(problem.incomplete_rows)
    )


class PairTables:
    """The tables of `problem`. Index `test_count` is an extra test that every row passes."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.test_count = problem.encoding.test_count
        self.width = (self.test_count + 8) // 8 * 8  # a whole number of SIMD vectors
        self.true_literal = 2 * self.test_count
        self.can_solve_depth_four = self.width**3 <= _MAX_STORED_ENTRIES
        max_entry = max(problem.total_weight, len(problem.weights))
        self._dtype = np.int32 if max_entry < 2**29 else np.int64
        self._root_tables: dict[int, Array] = {}  # of the root's true branches, by test

    @cached_property
    def _outcomes(self) -> Array:
        encoding = self.problem.encoding
        outcomes = np.zeros((self.width, len(self.problem.weights)), np.uint8)
        for test, attribute in enumerate(encoding.test_attributes):
            outcomes[test] = encoding.match_literal(2 * test, self.problem.codes[attribute])
        outcomes[self.test_count] = 1
        return np.ascontiguousarray(outcomes.T)

    def count_steps(self, rows: Array) -> int:
        """Return about how many operations one table of `rows` takes."""
        return self.width * (len(rows) + self.width * (len(rows) // 64 + 4))

    def split_batches(self, literals: Array, rows: Array) -> list[Array]:
        """Split `literals` so that the tables of a batch fit in cache and take a short time."""
        size = min(_BATCH_ENTRIES // self.width**2, _MAX_SLICE_STEPS // self.count_steps(rows))
        size = max(2, size // 2 * 2)
        return [literals[start : start + size] for start in range(0, len(literals), size)]

    def compute_table(self, rows: Array, weights: Array) -> Array:
        """Return the table of `rows`, for the given weight of each row of the problem."""
        no_parent = np.empty((0, 0), self._dtype)
        literals = np.array([self.true_literal])
        return np.asarray(self.compute_children(rows, weights, no_parent, literals)[0])

    def compute_children(
        self, rows: Array, weights: Array, parent: Array, literals: Array
    ) -> Array:
        """Return a table for each of `literals`, under `rows` whose table is `parent`."""
        is_root = rows is self.problem.root.rows and weights is self.problem.weights and len(parent)
        if is_root and all(literal // 2 in self._root_tables for literal in literals.tolist()):
            tables = np.stack([self._root_tables[literal // 2] for literal in literals.tolist()])
            is_negated = literals % 2 == 1
            tables[is_negated] = parent - tables[is_negated]
            return tables
        tables = np.empty((len(literals), self.width, self.width), self._dtype)
        step_count = len(literals) * self.count_steps(rows)
        report_work(step_count // 8)  # most children are small, and the loops are vectorized
        kernel = self.problem.prepare_kernel(_fill_tables, step_count)
        words, selected = np.zeros(self.width, np.int64), np.empty((2, len(rows)), np.int64)
        kernel(self._outcomes, weights, rows, parent, literals, words, selected, tables)
        if is_root and self.can_solve_depth_four and not (literals % 2).any():
            self._root_tables.update(zip((literals // 2).tolist(), tables, strict=True))
        return tables

    def solve_depth_one(self, region: Region) -> Array:
        """Return the least cost at depth 1 of each child of `region`, by test and branch."""
        count, costs = self.test_count, self.problem.ranking_costs
        table = self.compute_table(region.rows, self.problem.weights).astype(np.int64)
        pairs = np.stack([table[:count], table[count] - table[:count]], axis=1)
        signed = pairs[..., count]
        gains = np.abs(2 * pairs - signed[..., None]).max(axis=2)
        totals = self._sum_child_weights(region)
        leaf = (totals - np.abs(signed)) // 2 * costs.error + costs.leaf
        return np.asarray(np.minimum(leaf, (totals - gains) // 2 * costs.error + 2 * costs.leaf))

    def solve_depth_two(self, region: Region) -> Array:
        """Return the least cost at depth 2 of each child of `region`, by test and branch."""
        rows, weights = region.rows, self.problem.weights
        whole = self.compute_table(rows, weights)

        def solve_batch(literals: Array) -> Array:
            children = self.compute_children(rows, weights, whole, literals)
            return self._solve_quadrants(whole, whole, children, children)[:, 0]

        batches = self.split_batches(2 * np.arange(self.test_count), rows)
        offsets = np.concatenate(self.map_jobs(solve_batch, batches, rows))
        totals = self._sum_child_weights(region) * self.problem.ranking_costs.error
        return np.asarray((totals + offsets) // 2)

    def solve_grandchildren(self, region: Region) -> Array:
        """Return the least cost at depth 2 under two literals: [test, branch, test, branch]."""
        count, rows, weights = self.test_count, region.rows, self.problem.weights
        whole, true_literals = self.compute_table(rows, weights), 2 * np.arange(count)
        singles = np.concatenate(
            self.map_jobs(
                lambda literals: self.compute_children(rows, weights, whole, literals),
                self.split_batches(true_literals, rows),
                rows,
            )
        )
        offsets = np.zeros((count, 2, count, 2), np.int64)
        child_totals = self._sum_child_weights(region)
        smaller_branches = child_totals.argmin(axis=1)

        def solve_pairs(test: int) -> None:
            branch = int(smaller_branches[test])
            first_rows = rows[self._outcomes[rows, test] != branch]
            first = whole - singles[test] if branch else singles[test]
            for literals in self.split_batches(true_literals[test + 1 :], first_rows):
                others = slice(literals[0] // 2, literals[-1] // 2 + 1)
                both = self.compute_children(first_rows, weights, first, literals)
                quadrants = self._solve_quadrants(whole, first, singles[others], both)
                quadrants = quadrants[:, ::-1] if branch else quadrants
                offsets[test, :, others] = quadrants.transpose(1, 0, 2)
                offsets[others, :, test] = quadrants.transpose(0, 2, 1)

        self.map_jobs(solve_pairs, list(range(count)), rows)
        both_true = self.compute_table(rows, np.abs(weights))[:count, :count]
        totals = np.empty_like(offsets)
        totals[:, 0, :, 0] = both_true
        totals[:, 1, :, 0] = child_totals[:, 0] - both_true
        totals[..., 1] = child_totals[..., None] - totals[..., 0]
        costs = (totals * self.problem.ranking_costs.error + offsets) // 2
        costs[np.arange(count), :, np.arange(count)] = INFINITY
        return costs

    def map_jobs(self, function: Callable[[T], R], jobs: list[T], rows: Array) -> list[R]:
        """Apply `function` to `jobs`, on threads unless the children of `rows` are quick."""
        if self.test_count * self.count_steps(rows) < _MIN_PARALLEL_STEPS:
            return list(map(function, jobs))
        return map_in_threads(function, jobs, reports_fraction=True)

    def _sum_child_weights(self, region: Region) -> Array:
        sums = self.problem.sum_branches(region)
        return np.asarray(sums[..., NEGATIVE] + sums[..., POSITIVE])

    def _solve_quadrants(self, whole: Array, first: Array, seconds: Array, both: Array) -> Array:
        offsets = np.empty((len(both), 1 if first is whole else 2, 2), np.int64)
        kernel = self.problem.prepare_kernel(_solve_quadrants, 8 * both.size)
        scratch = np.empty_like(whole)
        costs = self.problem.ranking_costs
        kernel(whole, first, seconds, both, self.test_count, *costs, scratch, offsets)
        return offsets


@jit.helper
def _add_word(words: Array, weight: int, table: Array) -> None:
    """Add up to 64 rows of one `weight` to the lower triangle, and clear their bitsets `words`."""
    for test in range(len(words)):
        word = words[test]
        if word:
            for other in range((test | 7) + 1):
                table[test, other] += weight * jit.popcount(word & words[other])
    for test in range(len(words)):
        words[test] = 0


@define_kernel
def _fill_tables(
    outcomes: Array,
    weights: Array,
    rows: Array,
    parent: Array,
    literals: Array,
    words: Array,
    selected: Array,
    tables: Array,
) -> None:
    width = len(words)
    for index in range(len(literals)):
        table, test, branch = tables[index], literals[index] >> 1, literals[index] & 1
        if index > 0 and literals[index - 1] == literals[index] ^ 1:
            for t in range(width):
                for u in range(width):
                    table[t, u] = parent[t, u] - tables[index - 1, t, u]
            continue
        true_count = false_count = 0
        for row in rows:
            selected[0, true_count] = selected[1, false_count] = row
            is_true = np.int64(outcomes[row, test])
            true_count += is_true * (weights[row] != 0)
            false_count += (1 - is_true) * (weights[row] != 0)
        counted = int(false_count < true_count) if len(parent) else branch
        count = false_count if counted else true_count
        is_complement = counted != branch
        for t in range(width):
            for u in range(width):
                table[t, u] = parent[t, u] if is_complement else 0
        bit = 0
        for position in range(count):
            row = selected[counted, position]
            for t in range(width):
                words[t] |= np.int64(outcomes[row, t]) << bit
            bit += 1
            weight = weights[row]
            if (
                bit == 64
                or position == count - 1
                or weights[selected[counted, position + 1]] != weight
            ):
                _add_word(words, -weight if is_complement else weight, table)
                bit = 0
        for t in range(width if count else 0):
            for u in range(t & ~7):
                table[u, t] = table[t, u]


@jit.helper
def _solve_table(table: Array, test_count: int, error: int, leaf: int) -> int:
    """Return twice the least cost at depth 2, less the cost of the total weight."""
    narrow = table.dtype.type  # without these casts, arithmetic is widened to 64 bits
    total = table[test_count, test_count]
    best = 2 * leaf - abs(np.int64(total)) * error
    for test in range(test_count):
        true_sum = table[test_count, test]
        false_sum = narrow(total - true_sum)
        true_gain = false_gain = narrow(0)
        for other in range(len(table)):
            doubled = narrow(2 * table[test, other])
            rest = narrow(2 * table[test_count, other] - doubled - false_sum)
            true_gain = max(true_gain, narrow(abs(narrow(doubled - true_sum))))
            false_gain = max(false_gain, narrow(abs(rest)))
        if_true = min(
            2 * leaf - abs(np.int64(true_sum)) * error, 4 * leaf - np.int64(true_gain) * error
        )
        if_false = min(
            2 * leaf - abs(np.int64(false_sum)) * error, 4 * leaf - np.int64(false_gain) * error
        )
        best = min(best, if_true + if_false)
    return int(best)


@define_kernel
def _solve_quadrants(
    whole: Array,
    first: Array,
    seconds: Array,
    both: Array,
    test_count: int,
    error: int,
    leaf: int,
    scratch: Array,
    offsets: Array,
) -> None:
    """Apply `_solve_table` to the regions under two tests, for the branches that `offsets` has."""
    for index in range(len(both)):
        for quadrant in range(2 * offsets.shape[1]):
            for t in range(len(whole)):
                if quadrant == 1:
                    for u in range(len(whole)):
                        scratch[t, u] = first[t, u] - both[index, t, u]
                elif quadrant == 2:
                    for u in range(len(whole)):
                        scratch[t, u] = whole[t, u] - seconds[index, t, u] - scratch[t, u]
                elif quadrant == 3:
                    for u in range(len(whole)):
                        scratch[t, u] = seconds[index, t, u] - both[index, t, u]
            offset = _solve_table(scratch if quadrant else both[index], test_count, error, leaf)
            # The quadrants are in Gray code order, so that each follows from the one before.
            offsets[index, quadrant >> 1, (quadrant ^ quadrant >> 1) & 1] = offset
