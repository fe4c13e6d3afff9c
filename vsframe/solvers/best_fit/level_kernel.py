"""Branch and bound for the best hypothesis of a product language.

A hypothesis is a level on each chain, and covers the rows whose heights it reaches on all of them.
A node holds a range of levels on each chain. A row is open if the range still allows both covering
and excluding it.

The lower bound is the weight of the settled errors, plus a greedy matching of open positives with
open negatives that covering them would force in: each pair costs one error whichever way it goes.
The gap to the cutoff then tightens each range, counting only the weight that is left unmatched.
"""

from typing import Any, NamedTuple

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime import jit
from vsframe.runtime.jit import popcount

LOW, HIGH = 0, 1
SETTLED, BOUND = 0, 1
# The modes. Only OPTIMIZE lowers the cutoff and drops dominated levels. TIGHTEN does not branch.
OPTIMIZE, ENUMERATE, TIGHTEN = range(3)
_POSITIVE, _NEGATIVE, _UNMATCHED_POSITIVE, _UNMATCHED_NEGATIVE = range(4)
_SIGNATURE_BITS = 62
_SCAN_BLOCK = 64
_MAX_MATCHING_COMPARISONS = 1 << 28  # in one node, so that a large table stays interruptible


class Problem(NamedTuple):
    """The chains of attribute g are those from `starts[g]` to `starts[g + 1]`."""

    heights: Array  # by row, then by chain
    tops: Array
    attributes: Array  # by chain
    starts: Array
    min_sums: Array  # these three are by attribute, as in `LevelEncoding`
    max_sums: Array
    is_one_test: Array


class Worker(NamedTuple):
    """A stack of nodes. The open rows of node d are among `rows[: row_counts[d]]`."""

    rows: Array
    levels: Array  # by node, then LOW or HIGH, then by chain
    row_counts: Array
    costs: Array  # by node: the weight of the settled errors, and a lower bound
    stack_size: Array
    best_levels: Array
    best_cost: Array
    cutoff: Array
    # The rest is scratch space.
    sums: Array  # by attribute: the sum of the LOW and of the HIGH levels, and the chains below top
    active: Array  # the chains with more than one level left
    layout: Array  # by active chain: its histogram offset, its first signature bit, its bit count
    origins: Array  # by active chain: the level at its histogram offset
    signatures: Array  # these three are by open row
    unmatched: Array
    sole_chains: Array  # the only active chain on which the row is above LOW, or -1
    order: Array
    ordered_signatures: Array
    buckets: Array
    histogram: Array


def create_worker(problem: Problem, capacity: int = 32) -> Worker:
    row_count, chain_count = problem.heights.shape
    return Worker(
        np.zeros(row_count, np.int32),
        np.zeros((capacity, 2, chain_count), np.int32),
        np.zeros(capacity, np.int64),
        np.zeros((capacity, 2)),
        np.zeros(1, np.int64),
        problem.tops.copy(),
        np.zeros(1),
        np.zeros(1),
        np.zeros((len(problem.min_sums), 3), np.int64),
        np.zeros(chain_count, np.int32),
        np.zeros((chain_count, 3), np.int64),
        np.zeros(chain_count, np.int32),
        np.zeros(row_count, np.int64),
        np.zeros(row_count),
        np.zeros(row_count, np.int32),
        np.zeros(row_count, np.int32),
        np.zeros(row_count, np.int64),
        np.zeros(2 * _SIGNATURE_BITS + 4, np.int64),
        np.zeros((int(problem.tops.sum()) + chain_count, 4)),
    )


def _search(
    problem: Any,
    worker: Any,
    weights: Array,
    penalty: float,
    tolerance: float,
    max_effort: int,
    mode: int,
) -> int:
    """Process nodes until the stack is empty or full, or `max_effort` is spent. Return the effort.

    `weights` are positive for positives and negative for negatives. A hypothesis below the cutoff
    goes to `best_levels`, and its objective to `best_cost`.
    """
    p, s, effort = Problem(*problem), Worker(*worker), 0
    while effort < max_effort and 0 < s.stack_size[0] < len(s.row_counts):
        node = s.stack_size[0] - 1
        s.stack_size[0] = node
        low, high = s.levels[node, LOW], s.levels[node, HIGH]
        effort += 100 + len(low)
        if s.costs[node, BOUND] >= s.cutoff[0] - tolerance:
            continue
        test_count = _propagate_sums(p, s, low, high)
        if test_count < 0:
            continue
        active_count, level_count = _list_active_chains(s, low, high)
        effort += s.row_counts[node] * (active_count + 4) + level_count
        positive_weight, negative_weight = _settle_rows(p, s, weights, node, active_count)
        cost = s.costs[node, SETTLED] + penalty * test_count
        is_better = cost + negative_weight < s.cutoff[0] - tolerance
        if is_better and _is_valid_high(p, s):
            s.best_cost[0] = cost + negative_weight
            if mode == OPTIMIZE:
                s.cutoff[0] = cost + negative_weight
            for chain in range(len(high)):
                s.best_levels[chain] = high[chain]
        gap = s.cutoff[0] - tolerance - cost
        if gap <= 0:
            continue
        flow, comparisons = _match_rows(p, s, weights, node, active_count, gap)
        effort += comparisons // 8
        if flow >= gap:
            continue
        s.costs[node, BOUND] = max(s.costs[node, BOUND], cost + flow)
        _fill_histogram(p, s, weights, node, active_count, level_count)
        narrowing = _tighten(p, s, node, active_count, penalty, gap - flow, mode == OPTIMIZE)
        if narrowing < 0:
            continue
        s.stack_size[0] = node + 1
        if mode == TIGHTEN:
            if narrowing == 0:
                break
        elif narrowing <= negative_weight / 2:  # bounding again would gain too little
            balance = min(1.0, positive_weight / (negative_weight + tolerance))
            is_split = _branch(p, s, node, active_count, balance, mode == OPTIMIZE)
            if not is_split and narrowing == 0:
                s.stack_size[0] = node
    return effort


KERNEL = jit.Kernel(_search, allocates=False)


@jit.helper
def _propagate_sums(p: Problem, s: Worker, low: Array, high: Array) -> int:
    """Narrow each attribute to valid sums. Return the tests now certain, or -1 for no sum."""
    test_count = 0
    for g in range(len(p.min_sums)):
        start, stop = p.starts[g], p.starts[g + 1]
        is_changed = True
        while is_changed:
            low_sum = high_sum = below_top = 0
            for chain in range(start, stop):
                low_sum += low[chain]
                high_sum += high[chain]
                below_top += high[chain] < p.tops[chain]
            is_changed = False
            for chain in range(start, stop):
                least = max(low[chain], p.min_sums[g] - high_sum + high[chain])
                greatest = high[chain]
                if below_top > 0:
                    greatest = min(greatest, p.max_sums[g] - low_sum + low[chain])
                elif low_sum > p.max_sums[g]:  # only ANY is left
                    least = high[chain]
                if least > greatest:
                    return -1
                is_changed |= least != low[chain] or greatest != high[chain]
                low[chain], high[chain] = least, greatest
        s.sums[g, 0], s.sums[g, 1], s.sums[g, 2] = low_sum, high_sum, below_top
        test_count += min(below_top, 1) if p.is_one_test[g] else below_top
    return test_count


@jit.helper
def _is_valid_high(p: Problem, s: Worker) -> bool:
    for g in range(len(p.min_sums)):
        if s.sums[g, 2] > 0 and s.sums[g, 1] > p.max_sums[g]:
            return False
    return True


@jit.helper
def _list_active_chains(s: Worker, low: Array, high: Array) -> tuple[int, int]:
    """Give each active chain a slice of the histogram, and bits of the signature to count up in."""
    count = long_count = 0
    for chain in range(len(low)):
        if low[chain] < high[chain]:
            s.active[count] = chain
            count += 1
            long_count += high[chain] - low[chain] > 1
    long_bits = max(2, (_SIGNATURE_BITS - count + long_count) // max(1, long_count))
    offset = bit = 0
    for a in range(count):
        length = high[s.active[a]] - low[s.active[a]]
        bits = min(length, long_bits)
        if bit + bits > _SIGNATURE_BITS:
            bit = 0  # chains that share a bit weaken the filter, but keep it sound
        s.layout[a, 0], s.layout[a, 1], s.layout[a, 2] = offset, bit, bits
        s.origins[a] = low[s.active[a]]
        offset += length + 1
        bit += bits
    return count, offset


@jit.helper
def _settle_rows(
    p: Problem, s: Worker, weights: Array, node: int, active_count: int
) -> tuple[float, float]:
    """Move the open rows to the front and compute their signatures. Return their two weights."""
    low, high = s.levels[node, LOW], s.levels[node, HIGH]
    open_count, settled, positive_weight, negative_weight = 0, 0.0, 0.0, 0.0
    for i in range(s.row_counts[node]):
        row = s.rows[i]
        heights, weight = p.heights[row], weights[row]
        is_excluded = is_open = False
        for chain in range(len(high)):
            is_excluded |= heights[chain] > high[chain]
            is_open |= heights[chain] > low[chain]
        if is_excluded or not is_open:
            settled += max(0.0, weight if is_excluded else -weight)
            continue
        signature = raised_count = sole_chain = 0
        for a in range(active_count):
            chain = s.active[a]
            rise = heights[chain] - low[chain]
            if rise > 0:
                raised_count += 1
                sole_chain = a
                bits = 1 + int((rise - 1) * s.layout[a, 2] / (high[chain] - low[chain]))
                signature |= ((1 << bits) - 1) << s.layout[a, 1]
        s.rows[i], s.rows[open_count] = s.rows[open_count], row
        s.signatures[open_count], s.unmatched[open_count] = signature, abs(weight)
        s.sole_chains[open_count] = sole_chain if raised_count == 1 else -1
        negative_weight += max(0.0, -weight)
        positive_weight += max(0.0, weight)
        open_count += 1
    s.row_counts[node] = open_count
    s.costs[node, SETTLED] += settled
    return positive_weight, negative_weight


@jit.helper
def _sort_rows(s: Worker, weights: Array, count: int) -> int:
    """Order the negatives from highest to lowest, then the positives from lowest to highest.

    Bucket b then ends at `buckets[b]`. Return the number of negatives.
    """
    for b in range(len(s.buckets)):
        s.buckets[b] = 0
    for i in range(count):
        s.buckets[_get_bucket(s, weights, i) + 1] += 1
    for b in range(1, len(s.buckets)):
        s.buckets[b] += s.buckets[b - 1]
    for i in range(count):
        bucket = _get_bucket(s, weights, i)
        s.order[s.buckets[bucket]], s.ordered_signatures[s.buckets[bucket]] = i, s.signatures[i]
        s.buckets[bucket] += 1
    return int(s.buckets[_SIGNATURE_BITS + 1])


@jit.helper
def _get_bucket(s: Worker, weights: Array, i: int) -> int:
    size = popcount(s.signatures[i])
    return _SIGNATURE_BITS + 1 + (size if weights[s.rows[i]] > 0 else -size)


@jit.helper
def _match_rows(
    p: Problem, s: Worker, weights: Array, node: int, active_count: int, gap: float
) -> tuple[float, int]:
    """Match each positive with the highest negatives below it. Return the weight and the work."""
    low, count = s.levels[node, LOW], s.row_counts[node]
    negative_count = _sort_rows(s, weights, count)
    window = max(64, _MAX_MATCHING_COMPARISONS // max(1, count - negative_count))
    flow, comparisons = 0.0, 0
    for position in range(negative_count, count):
        i, outside = s.order[position], ~s.ordered_signatures[position]
        heights = p.heights[s.rows[i]]
        start = max(s.buckets[_SIGNATURE_BITS - popcount(~outside)], negative_count - window)
        other = start - 1
        while True:
            other = _find_subset(s.ordered_signatures, other + 1, negative_count, outside)
            if other >= negative_count:
                break
            j, is_below = s.order[other], True
            other_heights = p.heights[s.rows[j]]
            for chain in range(len(low)):
                is_below &= other_heights[chain] <= max(heights[chain], low[chain])
            comparisons += 64
            if is_below:
                matched = min(s.unmatched[i], s.unmatched[j])
                s.unmatched[i] -= matched
                s.unmatched[j] -= matched
                flow += matched
                if s.unmatched[j] <= 0:
                    s.ordered_signatures[other] = -1
                if s.unmatched[i] <= 0:
                    break
        comparisons += other - start
        if flow >= gap:
            break
    return flow, comparisons


@jit.helper
def _find_subset(signatures: Array, start: int, stop: int, outside: Any) -> int:
    """Return the first index from `start` whose signature has no bit of `outside`, or `stop`."""
    while start + _SCAN_BLOCK <= stop:
        hit_count = 0
        for offset in range(_SCAN_BLOCK):  # vectorized, since an unsigned index needs no check
            hit_count += signatures[np.uint64(start + offset)] & outside == 0
        if hit_count:
            break
        start += _SCAN_BLOCK
    while start < stop and signatures[start] & outside != 0:
        start += 1
    return start


@jit.helper
def _fill_histogram(
    p: Problem, s: Worker, weights: Array, node: int, active_count: int, level_count: int
) -> None:
    """Sum the weights of the open rows by their height above LOW on each active chain."""
    low = s.levels[node, LOW]
    for level in range(level_count):
        for field in range(4):
            s.histogram[level, field] = 0.0
    for i in range(s.row_counts[node]):
        heights, weight = p.heights[s.rows[i]], weights[s.rows[i]]
        field = _POSITIVE if weight > 0 else _NEGATIVE
        unmatched = s.unmatched[i] if weight > 0 or s.sole_chains[i] >= 0 else 0.0
        for a in range(active_count):
            rise = heights[s.active[a]] - low[s.active[a]]
            if rise > 0:
                s.histogram[s.layout[a, 0] + rise, field] += abs(weight)
                s.histogram[s.layout[a, 0] + rise, field + 2] += unmatched


@jit.helper
def _tighten(
    p: Problem,
    s: Worker,
    node: int,
    active_count: int,
    penalty: float,
    gap: float,
    drops_dominated: bool,
) -> float:
    """Drop the levels that cost `gap` or more.

    Return the weight of the rows that this affects, which is tiny but not 0 if only unused levels
    go, or -1 if a chain has no level left.
    """
    low, high, narrowed = s.levels[node, LOW], s.levels[node, HIGH], 0.0
    for a in range(active_count):
        chain = s.active[a]
        g, length = p.attributes[chain], high[chain] - low[chain]
        histogram = s.histogram[s.layout[a, 0] :]
        is_paid = s.sums[g, 2] > 0 if p.is_one_test[g] else high[chain] < p.tops[chain]
        test_cost = 0.0 if is_paid else penalty
        cost = test_cost
        for rise in range(1, length + 1):
            cost += histogram[rise, _UNMATCHED_POSITIVE]
        first = last = -1
        for rise in range(length + 1):
            cost += histogram[rise, _UNMATCHED_NEGATIVE] - histogram[rise, _UNMATCHED_POSITIVE]
            if cost - (test_cost if rise == length else 0.0) < gap:
                first, last = (rise if first < 0 else first), rise
        if first < 0:
            return -1.0
        if drops_dominated and s.sums[g, 1] <= p.max_sums[g]:
            # A level helps only by covering a positive, and hurts only by covering a negative.
            if s.sums[g, 0] >= p.min_sums[g] and (test_cost == 0 or last < length):
                while last > first and histogram[last, _POSITIVE] == 0:
                    last -= 1
            while first < last and histogram[first + 1, _NEGATIVE] == 0:
                first += 1
        narrowed += 1e-12 * (first > 0 or last < length)
        for rise in range(1, first + 1):
            narrowed += histogram[rise, _NEGATIVE]
        for rise in range(last + 1, length + 1):
            narrowed += histogram[rise, _POSITIVE] + histogram[rise, _NEGATIVE]
        low[chain], high[chain] = low[chain] + first, low[chain] + last
    return narrowed


@jit.helper
def _branch(
    p: Problem, s: Worker, node: int, active_count: int, balance: float, drops_dominated: bool
) -> bool:
    """Cut a range, if one is left, at the median of its positives. The better half goes on top.

    That is the lower one if it clearly favours the positives, with negatives scaled by `balance`.
    """
    low, high = s.levels[node, LOW], s.levels[node, HIGH]
    best_chain = best_cut = best_resume = 0
    best_score, prefers_lower = -1.0, False
    for a in range(active_count):
        chain = s.active[a]
        g, length = p.attributes[chain], high[chain] - low[chain]
        if length == 0:
            continue
        histogram = s.histogram[s.layout[a, 0] + low[chain] - s.origins[a] :]
        positive = negative = 0.0
        for rise in range(1, length + 1):
            positive += histogram[rise, _POSITIVE]
            negative += histogram[rise, _NEGATIVE]
        cut, lost, excluded = 0, positive, negative
        while cut < length - 1 and 2 * lost > positive:
            cut += 1
            lost -= histogram[cut, _POSITIVE]
            excluded -= histogram[cut, _NEGATIVE]
        score = (1 + max(0.0, lost)) * negative * negative  # chosen by trials on real tables
        if score > best_score:
            resume = cut + 1
            if drops_dominated and p.min_sums[g] <= s.sums[g, 0] and s.sums[g, 1] <= p.max_sums[g]:
                while resume < length and histogram[resume, _POSITIVE] == 0:
                    resume += 1  # such a level is no better than the cut
            best_chain, best_cut, best_resume = chain, cut, resume
            best_score, prefers_lower = score, excluded * balance > 1.2 * lost
    if best_score < 0:
        return False
    for chain in range(len(low)):
        s.levels[node + 1, LOW, chain], s.levels[node + 1, HIGH, chain] = low[chain], high[chain]
    s.row_counts[node + 1] = s.row_counts[node]
    s.costs[node + 1, SETTLED] = s.costs[node, SETTLED]
    s.costs[node + 1, BOUND] = s.costs[node, BOUND]
    lower, upper = (node + 1, node) if prefers_lower else (node, node + 1)
    start = low[best_chain]
    s.levels[lower, HIGH, best_chain] = start + best_cut
    s.levels[upper, LOW, best_chain] = start + best_resume
    s.stack_size[0] = node + 2
    return True
