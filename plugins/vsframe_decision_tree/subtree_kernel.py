"""The kernel that counts or lists the trees of depth 2 in a region, from its pair tables.

For each root test, each branch has a list of options: a leaf or a stump, with its labels. The
histogram of tree costs is the convolution of the two lists' histograms. Costs may be any integers,
so histograms are hash tables. An option's code is `4 * (test + 1) + 2 * true label + false label`,
or the label alone for a leaf. Its cost is relative to calling the whole branch negative.
"""

from typing import NamedTuple

import numpy as np

from vsframe import jit
from vsframe_decision_tree.hypothesis import Array
from vsframe_decision_tree.problem import define_kernel

COUNT_ALL, KEEP_BEST, LIST_OPTIONS = range(3)
OVERFLOW = -1
_COST, _COUNT, _SLOT, _WEIGHT = range(4)  # the columns of a histogram's entries
_TREES = 2  # the histogram of whole trees, after those of the two branches


class Rules(NamedTuple):
    """Which trees are valid, and what they cost. The arrays are those of `Encoding`."""

    test_attributes: Array
    test_starts: Array
    is_ordered: Array
    min_rows: int
    error: int
    leaf: int


class Workspace(NamedTuple):
    """Scratch arrays. `options` has the code and the histogram entry of each branch's options."""

    allowed: Array
    options: Array
    slots: Array
    entries: Array

    @classmethod
    def allocate(cls, test_count: int, capacity: int) -> "Workspace":
        """`capacity` is the most entries of a histogram, and at least a branch's options."""
        return cls(
            np.empty((2, test_count), bool),
            np.empty((2, 4 * test_count + 2, 2), np.int64),
            np.full((3, 2 << capacity.bit_length()), -1, np.int32),
            np.empty((3, capacity, 4), np.int64),
        )


@jit.helper
def _find_slot(slots: Array, entries: Array, cost: int) -> int:
    slot = (cost ^ cost >> 21 ^ cost >> 42) & (len(slots) - 1)
    while slots[slot] >= 0 and entries[slots[slot], _COST] != cost:
        slot = (slot + 1) & (len(slots) - 1)
    return int(slot)


@jit.helper
def _add_count(slots: Array, entries: Array, size: int, cost: int, count: int) -> int:
    """Add `count` trees of `cost` to a histogram of `size` entries. Returns the entry's index."""
    slot = _find_slot(slots, entries, cost)
    if slots[slot] < 0:
        slots[slot] = size
        entries[size, _COST], entries[size, _SLOT] = cost, slot
        entries[size, _COUNT] = entries[size, _WEIGHT] = 0
    entries[slots[slot], _COUNT] += count
    return int(slots[slot])


@jit.helper
def _restrict_tests(rules: Rules, source: Array, literal: int, target: Array) -> None:
    """Set `target` to the tests in `source` that `literal` leaves undecided."""
    test, is_negated = literal >> 1, literal & 1
    for other in range(len(source)):
        target[other] = source[other]
    if test < len(source):
        attribute = rules.test_attributes[test]
        start, stop = rules.test_starts[attribute], rules.test_starts[attribute + 1]
        value_count = 0
        for other in range(start, stop):
            value_count += int(source[other])
        for other in range(start, stop):
            if rules.is_ordered[attribute]:
                target[other] &= other > test if is_negated else other < test
            else:
                target[other] &= is_negated == 1 and other != test and value_count > 2


@jit.helper
def _get_entry(table: Array, last: int, literal: int, other: int) -> int:
    """Return the sum over the rows that pass `literal` and the test `other`."""
    both = np.int64(table[literal >> 1, other])
    return int(table[last, other] - both if literal & 1 else both)


@jit.helper
def _bound_branch(rules: Rules, table: Array, literal: int) -> int:
    """Return a lower bound on the cost of the options under `literal`."""
    narrow = table.dtype.type  # without these casts, arithmetic is widened to 64 bits
    last, test = len(rules.test_attributes), literal >> 1
    low = high = narrow(0)
    for other in range(len(table)):
        both = table[test, other]
        signed = narrow(table[last, other] - both) if literal & 1 else both
        low, high = min(low, signed), max(high, signed)
    total = _get_entry(table, last, literal, last)
    gain = int(max(np.int64(high), total - np.int64(low)))
    return int(rules.leaf + min(-max(total, 0) * rules.error, rules.leaf - gain * rules.error))


@jit.helper
def _list_options(
    rules: Rules, table: Array, row_table: Array, literal: int, limit: int, workspace: Workspace
) -> tuple[int, int]:
    """Record the options within `limit`. Returns their number, and that of distinct costs."""
    last, branch, count, size = len(rules.test_attributes), literal & 1, 0, 0
    allowed, options = workspace.allowed[1], workspace.options[branch]
    slots, entries = workspace.slots[branch], workspace.entries[branch]
    _restrict_tests(rules, workspace.allowed[0], literal, allowed)
    total = _get_entry(table, last, literal, last) * rules.error
    total_rows = _get_entry(row_table, last, literal, last)
    for other in range(-1, last):
        cost, if_true, if_false = rules.leaf, 0, total
        if other >= 0:
            if_true = _get_entry(table, last, literal, other) * rules.error
            cost, if_false = 2 * rules.leaf, total - if_true
            if cost - max(if_true, 0) - max(if_false, 0) > limit or not allowed[other]:
                continue
            rows = _get_entry(row_table, last, literal, other)
            if rules.min_rows and min(rows, total_rows - rows) < rules.min_rows:
                continue
        for labels in range(2 if other < 0 else 4):
            option_cost = cost - (labels >> 1) * if_true - (labels & 1) * if_false
            if option_cost <= limit:
                index = _add_count(slots, entries, size, option_cost, 1)
                options[count, 0], options[count, 1] = 4 * (other + 1) + labels, index
                count, size = count + 1, max(size, index + 1)
    for index in range(size):
        slots[entries[index, _SLOT]] = -1
    return count, size


@jit.helper
def _convolve_branches(
    workspace: Workspace, true_size: int, false_size: int, size: int, budget: int, mode: int
) -> int:
    """Combine the branches into the `size` entries for whole trees. Returns the new size."""
    left, right = workspace.entries[0], workspace.entries[1]
    slots, trees = workspace.slots[_TREES], workspace.entries[_TREES]
    for a in range(true_size):
        for b in range(false_size):
            cost = left[a, _COST] + right[b, _COST]
            if cost > budget:
                continue
            if mode == COUNT_ALL:
                if size == len(trees):
                    return OVERFLOW
                index = _add_count(slots, trees, size, cost, left[a, _COUNT] * right[b, _COUNT])
                size = max(size, index + 1)
            elif mode == KEEP_BEST:
                trees[0, _COST], trees[0, _COUNT], trees[0, _SLOT] = cost, 1, 0
                size, budget = 1, cost - 1
            else:
                index = int(slots[_find_slot(slots, trees, cost)])
                if index >= 0:
                    left[a, _WEIGHT] += trees[index, _COUNT] * right[b, _COUNT]
                    right[b, _WEIGHT] += trees[index, _COUNT] * left[a, _COUNT]
    return size


@jit.helper
def _write_options(workspace: Workspace, literal: int, base: int, output: Array) -> None:
    options, entries = workspace.options[literal & 1], workspace.entries[literal & 1]
    for index in range(len(output)):
        entry = entries[options[index, 1]]
        output[index, 0], output[index, 1] = literal, options[index, 0]
        output[index, 2], output[index, 3] = base + entry[_COST], entry[_WEIGHT]


@define_kernel
def expand_children(
    rules: Rules,
    tables: Array,
    row_tables: Array,
    children: Array,
    is_undecided: Array,
    mode: int,
    weights: Array,
    workspace: Workspace,
    ends: Array,
    output: Array,
) -> int:
    """Write each child's histogram or options to `output`, or return `OVERFLOW` if it is full."""
    slots, trees = workspace.slots[_TREES], workspace.entries[_TREES]
    last, end = len(is_undecided), 0
    for child in range(len(children)):
        table, row_table, base = tables[child], row_tables[child], children[child, 1]
        budget, size = children[child, 2] - base, len(weights)
        _restrict_tests(rules, is_undecided, children[child, 0], workspace.allowed[0])
        for index in range(size):
            _add_count(slots, trees, index, weights[index, 0] - base, weights[index, 1])
        for test in range(last):
            rows = min(row_table[last, test], row_table[last, last] - row_table[last, test])
            if not workspace.allowed[0, test] or (rules.min_rows and rows < rules.min_rows):
                continue
            true_limit = budget - _bound_branch(rules, table, 2 * test + 1)
            true_bound = _bound_branch(rules, table, 2 * test)
            if true_bound > true_limit:
                continue
            true_count, true_size = _list_options(
                rules, table, row_table, 2 * test, true_limit, workspace
            )
            false_count, false_size = _list_options(
                rules, table, row_table, 2 * test + 1, budget - true_bound, workspace
            )
            if mode != LIST_OPTIONS or size:
                size = _convolve_branches(workspace, true_size, false_size, size, budget, mode)
            if size == OVERFLOW:
                return OVERFLOW
            if mode == KEEP_BEST and size:
                budget = trees[0, _COST] - 1
            if mode == LIST_OPTIONS and true_count and false_count:
                start, middle, end = end, end + true_count, end + true_count + false_count
                if end > len(output):
                    return OVERFLOW
                _write_options(workspace, 2 * test, base, output[start:middle])
                _write_options(workspace, 2 * test + 1, 0, output[middle:end])
        if mode != LIST_OPTIONS:
            if end + size > len(output):
                return OVERFLOW
            for index in range(size):
                output[end, 0], output[end, 1] = base + trees[index, _COST], trees[index, _COUNT]
                slots[trees[index, _SLOT]] = -1
                end += 1
        ends[child] = end
    return 0
