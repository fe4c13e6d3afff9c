"""Chains of any length: the allowed points, decomposed into disjoint boxes.

A box is split at the negative that forbids most of it. Child j is below that pivot on chain j, and
at or above it on the chains before j, as in QHV-II (Jaszkiewicz, "Improved quick hypervolume
algorithm", 2018). The weight of a box with few negatives is computed by inclusion-exclusion, if
that is exact in floats. Any other box is split until it has no negative, and returned so that the
caller can compute its weight in Python integers.

Each maximal point is the upper corner of one box. A corner is maximal if, on every chain where it
is below the top, some negative bounds it on that chain only. These are the defining points of
Klamroth, Lacour and Vanderpooten ("On the representation of the search region in multi-objective
optimization", 2015). They are stored as lists, so ties are no special case.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from vsframe.data.column import Array
from vsframe.errors import TooLarge
from vsframe.runtime import jit, resumable_search

_SHARD_DEPTH = 4
_MAX_LIST_ENTRIES = 1 << 26  # an error message below quotes this
_LOW, _HIGH = 0, 1
_MAX_INCLUSION_EXCLUSION_POINTS = 5


class State(NamedTuple):
    """The lists of the box at depth d run from `ends[d - 1]` to `ends[d]`."""

    points: Array
    inside: Array  # lists of the points that forbid part of the box
    inside_ends: Array
    defining: Array  # lists of defining points
    defining_chains: Array  # for each entry of `defining`, the chain that it bounds
    defining_ends: Array
    boxes: Array  # by depth: the inclusive lower corner and the exclusive upper corner
    pivots: Array  # by depth: the pivot, and the next chain to split on
    next_chain: Array
    defined: Array  # scratch, by chain
    terms: Array  # scratch, by subset of points: a width, and a product of widths
    cursor: Array  # the depth, and the number of subtrees assigned to shards


def iter_maximal_corners(
    points: Array, high: Array, shard_index: int, shard_count: int
) -> Iterator[Array]:
    """Yield one shard's maximal points in blocks, each as its exclusive upper cell on each chain.

    `points` are the negatives, and `high` is the exclusive upper corner of the grid.
    """
    slices = _run_search(points, 0 * high, high, np.empty((0, 0)), 0, 0.0, shard_index, shard_count)
    return (boxes[:, _HIGH] for boxes, _ in slices)


def iter_weighted_boxes(
    points: Array,
    low: Array,
    high: Array,
    tails: Array,
    is_integral: bool,
    shard_index: int,
    shard_count: int,
) -> Iterator[tuple[Array, Array]]:
    """Yield one shard's part of the box from `low` to `high` that `points` do not forbid.

    Each slice gives boxes whose weights are left to the caller, and the weights of the other boxes.
    `tails[chain, cell]` is the weight in or above a cell. With `is_integral` the weights are exact.
    """
    exact_limit = 2.0**53 / 2**_MAX_INCLUSION_EXCLUSION_POINTS if is_integral else np.inf
    max_points = _MAX_INCLUSION_EXCLUSION_POINTS if is_integral else 0  # inexact terms would cancel
    max_weight = exact_limit if tails.max() < exact_limit else 0.0
    return _run_search(points, low, high, tails, max_points, max_weight, shard_index, shard_count)


def _run_search(
    points: Array,
    low: Array,
    high: Array,
    tails: Array,
    max_points: int,
    max_weight: float,
    shard_index: int,
    shard_count: int,
) -> Iterator[tuple[Array, Array]]:
    count, chain_count = points.shape
    max_depth = min(count, int(high.sum())) + 3
    capacity = min(count * max_depth, _MAX_LIST_ENTRIES) + 2 * count
    s = State(
        points.astype(np.int32),
        np.empty(capacity, np.uint32),
        np.zeros(max_depth, np.int64),
        np.empty(capacity, np.uint32),
        np.empty(capacity, np.uint32),
        np.zeros(max_depth, np.int64),
        np.empty((max_depth, 2, chain_count), np.int32),
        np.zeros(max_depth, np.int64),
        np.zeros(max_depth, np.int64),
        np.empty(chain_count, np.bool_),
        np.empty((2, 1 << _MAX_INCLUSION_EXCLUSION_POINTS)),
        np.zeros(2, np.int64),
    )
    s.inside[:count], s.inside_ends[1], s.boxes[1] = np.arange(count), count, (low, high)
    step_counts = resumable_search.iter_step_counts(KERNEL, shard_count, points.size)
    while s.cursor[0] >= 0:
        step_count = max(16, next(step_counts) * 16 // max(16, chain_count))
        output, weights = np.empty((step_count, 2, chain_count), np.int32), np.empty(step_count)
        box_count, weight_count = KERNEL(
            tuple(s), output, weights, tails, max_points, max_weight, shard_index, shard_count
        )
        yield output[:box_count], weights[:weight_count]


def _advance_search(
    arrays: Any,
    output: Array,
    weights: Array,
    tails: Array,
    max_points: int,
    max_weight: float,
    shard_index: int,
    shard_count: int,
) -> tuple[int, int]:
    """Return the numbers of boxes written to `output` and of weights written to `weights`.

    If `tails` is empty, the boxes are those with maximal corners. Otherwise a weight is computed
    for each box that has at most `max_points` negatives and weighs less than `max_weight`.
    """
    s = State(*arrays)
    depth, box_count, weight_count = s.cursor[0], 0, 0
    for _ in range(len(output)):
        if depth > 0:
            chain = _find_next_split(s, depth)
            if chain < 0:
                depth = depth - 1 if depth > 1 else -1
                if depth < 0:
                    break
                continue
            _split_box(s, depth, chain)
            if depth == _SHARD_DEPTH:
                s.cursor[1] += 1
                if s.cursor[1] % shard_count != shard_index:
                    continue
            _filter_inside_points(s, depth, chain)
            if len(tails) == 0:
                _filter_defining_points(s, depth, chain)
                if not _can_be_maximal(s, depth + 1):
                    continue
        inside = s.inside_ends[depth + 1] - s.inside_ends[depth]
        is_own_shard = shard_index == 0 or depth >= _SHARD_DEPTH
        if (
            len(tails) > 0
            and inside <= max_points
            and _compute_box_weight(s, depth + 1, tails) < max_weight
        ):
            weights[weight_count] = _apply_inclusion_exclusion(s, depth + 1, tails)
            weight_count += is_own_shard
        elif inside > 0:
            depth += 1
            s.pivots[depth], s.next_chain[depth] = _select_pivot(s, depth), 0
        elif is_own_shard:
            for j in range(output.shape[2]):
                output[box_count, _LOW, j] = s.boxes[depth + 1, _LOW, j]
                output[box_count, _HIGH, j] = s.boxes[depth + 1, _HIGH, j]
            box_count += 1
        if depth == 0:  # the whole box needed no splitting
            depth = -1
            break
    s.cursor[0] = depth
    return box_count, weight_count


KERNEL = jit.Kernel(_advance_search, allocates=False)


@jit.helper
def _find_next_split(s: State, depth: int) -> int:
    """Return the next chain on which part of the box is below the pivot, or -1."""
    for chain in range(s.next_chain[depth], s.points.shape[1]):
        if s.points[s.pivots[depth], chain] > s.boxes[depth, _LOW, chain]:
            s.next_chain[depth] = chain + 1
            return chain
    return -1


@jit.helper
def _split_box(s: State, depth: int, chain: int) -> None:
    """Move the part of the box below the pivot on `chain` into the child."""
    for j in range(s.points.shape[1]):
        s.boxes[depth + 1, _LOW, j] = s.boxes[depth, _LOW, j]
        s.boxes[depth + 1, _HIGH, j] = s.boxes[depth, _HIGH, j]
    cut = s.points[s.pivots[depth], chain]
    s.boxes[depth + 1, _HIGH, chain] = s.boxes[depth, _LOW, chain] = cut


@jit.helper
def _filter_inside_points(s: State, depth: int, chain: int) -> None:
    cut, end = s.boxes[depth + 1, _HIGH, chain], s.inside_ends[depth]
    if max(end, s.defining_ends[depth]) + 2 * len(s.points) > len(s.inside):
        raise TooLarge("The space is too large to search: its stack exceeds 2^26 entries.")
    for i in range(s.inside_ends[depth - 1], s.inside_ends[depth]):
        s.inside[end] = s.inside[i]
        end += s.points[s.inside[i], chain] < cut
    s.inside_ends[depth + 1] = end


@jit.helper
def _filter_defining_points(s: State, depth: int, chain: int) -> None:
    """Keep the defining points below the cut, and add the inside points that are at the cut."""
    cut, end = s.boxes[depth + 1, _HIGH, chain], s.defining_ends[depth]
    for i in range(s.defining_ends[depth - 1], s.defining_ends[depth]):
        s.defining[end], s.defining_chains[end] = s.defining[i], s.defining_chains[i]
        end += s.points[s.defining[i], chain] < cut
    for i in range(s.inside_ends[depth - 1], s.inside_ends[depth]):
        s.defining[end], s.defining_chains[end] = s.inside[i], chain
        end += s.points[s.inside[i], chain] == cut
    s.defining_ends[depth + 1] = end


@jit.helper
def _can_be_maximal(s: State, depth: int) -> bool:
    """Return whether each chain is at its top, has a defining point, or can still get one."""
    for j in range(len(s.defined)):
        s.defined[j] = s.boxes[depth, _HIGH, j] == s.boxes[1, _HIGH, j]
    for i in range(s.defining_ends[depth - 1], s.defining_ends[depth]):
        s.defined[s.defining_chains[i]] = True
    for j in range(len(s.defined)):
        if not s.defined[j]:
            i, stop = s.inside_ends[depth - 1], s.inside_ends[depth]
            while i < stop and s.points[s.inside[i], j] <= s.boxes[depth, _LOW, j]:
                i += 1
            if i == stop:
                return False
    return True


@jit.helper
def _select_pivot(s: State, depth: int) -> int:
    """Return the index of the point that forbids the most cells of the box."""
    start, stop = s.inside_ends[depth - 1], s.inside_ends[depth]
    best, max_cell_count = start, -1.0
    for i in range(start, stop if stop - start > 1 else start):
        cells = 1.0
        for j in range(s.points.shape[1]):
            low, high = s.boxes[depth, _LOW, j], s.boxes[depth, _HIGH, j]
            cells *= high - max(low, s.points[s.inside[i], j])
        if cells > max_cell_count:
            best, max_cell_count = i, cells
    return int(s.inside[best])


@jit.helper
def _compute_box_weight(s: State, depth: int, tails: Array) -> float:
    weight = 1.0
    for j in range(len(tails)):
        weight *= tails[j, s.boxes[depth, _LOW, j]] - tails[j, s.boxes[depth, _HIGH, j]]
    return weight


@jit.helper
def _apply_inclusion_exclusion(s: State, depth: int, tails: Array) -> float:
    """Sum, over the subsets of the inside points, the signed weight that they all forbid."""
    start = s.inside_ends[depth - 1]
    count = s.inside_ends[depth] - start
    widths, products = s.terms[0], s.terms[1]
    for subset in range(1 << count):
        products[subset] = 1 - 2 * (jit.popcount(subset) & 1)
    for j in range(len(tails)):
        upper_tail = tails[j, s.boxes[depth, _HIGH, j]]
        widths[0] = tails[j, s.boxes[depth, _LOW, j]] - upper_tail
        for i in range(count):
            width = tails[j, s.points[s.inside[start + i], j]] - upper_tail
            for subset in range(1 << i):
                widths[(1 << i) + subset] = min(widths[subset], width)
        for subset in range(1 << count):
            products[subset] *= widths[subset]
    total = 0.0
    for subset in range(1 << count):
        total += products[subset]
    return total
