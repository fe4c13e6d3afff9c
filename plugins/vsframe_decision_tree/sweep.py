"""Trees of depth 2 with any number of thresholds, by sweeping each attribute over a histogram.

Rows move from the false branch to the true one as the threshold rises. The true branch's cost
cannot fall, and the false branch's falls by at most the weight that moved, so most thresholds are
skipped, as in ConTree.

A histogram has the signed weight of each slot, which is a run of bins. Then it has the signed and
the absolute weight that is missing on each attribute, and last those two totals over all rows.
"""

from itertools import pairwise

import numpy as np

from vsframe import jit, map_in_threads
from vsframe_decision_tree.encoding import MISSING
from vsframe_decision_tree.hypothesis import Array
from vsframe_decision_tree.problem import INFINITY, Problem, Region, define_kernel, report_work

_MIN_SLICE_STEPS = 2**22
_MIN_PARALLEL_CELLS = 2**16


def sweep_children(problem: Problem, region: Region, limit: int, minimizes: bool) -> Array:
    """Return lower bounds on the cost at depth 1 of each child of `region`, by test and branch.

    They are exact for each test whose two bounds sum to at most `limit`. If `minimizes`, they are
    exact only for the first test that has the least such sum.
    """
    encoding, rows = problem.encoding, region.rows
    attribute_count, test_count = len(problem.codes), encoding.test_count
    cell_count = len(rows) * attribute_count
    weights = problem.weights.take(rows)
    slots = np.empty((len(rows), attribute_count), np.int32)
    slot_starts = np.zeros(attribute_count + 1, np.int64)
    whole = np.zeros(test_count + 3 * attribute_count + 2, np.int64)
    problem.prepare_kernel(_assign_slots, 3 * cell_count + test_count)(
        problem.codes,
        weights,
        rows,
        encoding.test_starts,
        encoding.is_ordered,
        np.empty(test_count + 1, np.int64),
        slots,
        slot_starts,
        whole,
    )
    whole = whole[: slot_starts[-1] + 2 * attribute_count + 2]
    bounds, max_steps = np.empty((test_count, 2), np.int64), max(_MIN_SLICE_STEPS, 8 * cell_count)
    kernel = problem.prepare_kernel(
        _sweep_tests, cell_count * attribute_count + test_count * len(whole)
    )

    def sweep_range(tests: tuple[int, int]) -> None:
        (start, stop), current_limit = tests, limit
        histograms = np.empty((2, len(whole)), np.int64)
        links = np.empty(len(rows) + test_count + 2, np.int64)
        while start < stop:
            report_work(min(max_steps, cell_count * attribute_count * (stop - start) // test_count))
            start, current_limit = kernel(
                problem.codes,
                weights,
                rows,
                encoding.test_starts,
                encoding.is_ordered,
                slots,
                slot_starts,
                whole,
                *problem.ranking_costs,
                current_limit,
                minimizes,
                start,
                stop,
                max_steps,
                histograms,
                links,
                bounds,
            )

    if region is problem.root and cell_count > _MIN_PARALLEL_CELLS:
        map_in_threads(sweep_range, pairwise(encoding.test_starts.tolist()), reports_fraction=True)
    else:
        sweep_range((0, test_count))
    return bounds


@jit.helper
def _add_row(slots: Array, slot_count: int, weight: int, sign: int, histogram: Array) -> None:
    signed, absolute = sign * weight, sign * abs(weight)
    for attribute in range(len(slots)):
        slot = slots[attribute]
        if slot >= 0:
            histogram[slot] += signed
        else:
            histogram[slot_count + 2 * attribute] += signed
            histogram[slot_count + 2 * attribute + 1] += absolute
    histogram[slot_count + 2 * len(slots)] += signed
    histogram[slot_count + 2 * len(slots) + 1] += absolute


@define_kernel
def _assign_slots(
    codes: Array,
    weights: Array,
    rows: Array,
    test_starts: Array,
    is_ordered: Array,
    bins: Array,
    slots: Array,
    slot_starts: Array,
    whole: Array,
) -> None:
    """Merge adjacent bins of one label, between which no best stump cuts, and fill `whole`."""
    slot = -1
    for attribute in range(len(codes)):
        last = test_starts[attribute + 1] - test_starts[attribute]
        for code in range(last + 1):
            bins[code] = 0
        for index in range(len(rows)):
            code = codes[attribute, rows[index]]
            if code != MISSING:
                bins[code] |= 1 + (weights[index] > 0)
        previous_labels = 3  # a bit for each label
        for code in range(last + 1):
            labels = 3 if code == 0 or code == last or not is_ordered[attribute] else bins[code]
            if labels:
                slot += labels == 3 or labels != previous_labels
                previous_labels = labels
            bins[code] = slot
        slot_starts[attribute + 1] = slot + 1
        for index in range(len(rows)):
            code = codes[attribute, rows[index]]
            slots[index, attribute] = MISSING if code == MISSING else bins[code]
    for index in range(len(rows)):
        _add_row(slots[index], slot + 1, weights[index], 1, whole)


@jit.helper
def _count_stump_errors(
    left: Array, whole: Array, slot_starts: Array, is_ordered: Array
) -> tuple[int, int]:
    """Return the least errors of a stump with two labels, in `left` and in the rest of `whole`."""
    left_best = right_best = INFINITY
    for attribute in range(len(is_ordered)):
        start, stop = slot_starts[attribute], slot_starts[attribute + 1] - 1
        if start == stop:
            continue
        left_sum = right_sum = 0
        left_high = right_high = -INFINITY
        left_low = right_low = INFINITY
        carry = -1 if is_ordered[attribute] else 0
        for slot in range(np.uint64(start), np.uint64(stop)):
            left_sum = (left_sum & carry) + left[slot]
            right_sum = (right_sum & carry) + (whole[slot] - left[slot])
            left_high, left_low = max(left_high, left_sum), min(left_low, left_sum)
            right_high, right_low = max(right_high, right_sum), min(right_low, right_sum)
        missing = slot_starts[-1] + 2 * attribute
        left_signed, left_total = left[-2] - left[missing], left[-1] - left[missing + 1]
        right_signed = whole[-2] - whole[missing] - left_signed
        right_total = whole[-1] - whole[missing + 1] - left_total
        left_gain = max(2 * left_high - left_signed, left_signed - 2 * left_low)
        right_gain = max(2 * right_high - right_signed, right_signed - 2 * right_low)
        left_best = min(left_best, left_total - left_gain)
        right_best = min(right_best, right_total - right_gain)
    return left_best >> 1, right_best >> 1


@define_kernel
def _sweep_tests(
    codes: Array,
    weights: Array,
    rows: Array,
    test_starts: Array,
    is_ordered: Array,
    slots: Array,
    slot_starts: Array,
    whole: Array,
    error: int,
    leaf: int,
    limit: int,
    minimizes: bool,
    start: int,
    stop: int,
    max_steps: int,
    histograms: Array,
    links: Array,
    bounds: Array,
) -> tuple[int, int]:
    """Fill `bounds` from test `start` for about `max_steps`. Returns the next test and limit."""
    left, known, slot_count = histograms[0], histograms[1], slot_starts[-1]
    heads = links[len(rows) :]  # of one linked list of rows for each bin, after the missing ones
    for attribute in range(len(codes)):
        first, end = test_starts[attribute], test_starts[attribute + 1]
        if max(first, start) >= min(end, stop):
            continue
        for code in range(end - first + 2):
            heads[code] = -1
        first_bin_size = 0
        for index in range(len(rows)):
            code = codes[attribute, rows[index]] + 1
            links[index], heads[code] = heads[code], index
            first_bin_size += code == 1
        # With one test, it is quicker to subtract the false branch if that is the smaller.
        subtracts = end - first == 1 and 2 * first_bin_size > len(rows)
        for slot in range(len(whole)):
            known[slot] = whole[slot]
        index = heads[0]
        while index >= 0:
            _add_row(slots[index], slot_count, weights[index], -1, known)
            index = links[index]
        max_steps -= slots.size
        if_true = if_false = leaf
        is_exact = False
        for test in range(first if is_ordered[attribute] else max(first, start), end):
            if test == first or not is_ordered[attribute]:
                for slot in range(len(whole)):
                    left[slot] = known[slot] if subtracts else 0
                if_true, if_false, is_exact = leaf, leaf, False
            index = heads[test - first + 1 + subtracts]
            while index >= 0:
                _add_row(slots[index], slot_count, weights[index], -1 if subtracts else 1, left)
                if_false, is_exact = max(leaf, if_false - abs(weights[index]) * error), False
                index = links[index]
            if test < start:
                continue
            if not is_exact and if_true + if_false <= limit:
                true_errors, false_errors = _count_stump_errors(
                    left, known, slot_starts, is_ordered
                )
                true_minority = (left[-1] - abs(left[-2])) >> 1
                false_minority = (known[-1] - left[-1] - abs(known[-2] - left[-2])) >> 1
                if_true = leaf + min(true_minority * error, true_errors * error + leaf)
                if_false = leaf + min(false_minority * error, false_errors * error + leaf)
                is_exact = True
                max_steps -= len(whole)
                if minimizes:
                    limit = min(limit, if_true + if_false - 1)
            bounds[test, 0], bounds[test, 1] = if_true, if_false
            if max_steps < 0:
                return test + 1, limit
    return stop, limit
