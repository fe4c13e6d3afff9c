"""Dominance between points: which lie at or above which on every chain.

Only the minimal negatives matter, since the others forbid nothing more. A point's support is the
set of chains on which it is nonzero, and its signature is that set folded into one word. Two
points are compared by signature, then by support, and only then cell by cell. A block of points
is skipped if the intersection of its supports is not within the query's.
"""

from typing import Any, NamedTuple

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime import bitset, jit, resumable_search
from vsframe.runtime.timeout import checkpoint

_MAX_COMPARISONS = 5 * 10**8
_COMPARISONS_PER_STEP = 256
_COMPARISONS_PER_QUERY = 16  # the fixed cost of a query, in comparisons
_BLOCK_SIZE = 64


class _Points(NamedTuple):
    cells: Array
    supports: Array
    signatures: Array


class _Scan(NamedTuple):
    """Queries are compared in `order` with the points listed in `kept`."""

    order: Array
    ranks: Array  # by position in `order`: queries of equal rank cannot dominate each other
    is_dominated: Array  # likewise
    kept: Array
    kept_signatures: Array
    block_supports: Array  # for each block of `kept`, chains that all its points have in common
    cursor: Array  # the position, the number of points kept, and the number of a lower rank


def pack_supports(points: Array) -> Array:
    """Return the chains on which each of `points` is nonzero, as a row of words."""
    return bitset.pack_rows(points if points.dtype == np.uint8 else points > 0)


def find_minimal_points(
    points: Array, *, are_distinct: bool = False, supports: Array | None = None
) -> Array:
    """Return the `points` that lie above no other, in order of the sum of their cells.

    With `are_distinct`, points of equal sum are not compared. Among very many points only the
    lowest are compared with the rest, to keep the time linear. A redundant point that remains
    slows the searches a little, and changes no answer. `supports` may give `pack_supports(points)`.
    """
    indexed, count = _index_points(points, supports), len(points)
    is_binary = points.max(initial=0) <= 1
    sums = bitset.count_elements(indexed.supports) if is_binary else points.sum(1, np.int64)
    order = np.argsort(sums, kind="stable")
    ranks = sums[order] if are_distinct else np.arange(count)
    capacity = min(count, max(256, _MAX_COMPARISONS // max(1, count)))
    scan = _create_scan(indexed, order, ranks, capacity)
    return points.take(order[~_run_scan(indexed, indexed, scan)], axis=0)


def is_forbidden(points: Array, queries: Array) -> Array:
    """Return, for each of `queries`, whether it lies at or above one of `points`."""
    indexed, order = _index_points(points), np.arange(len(queries))
    scan = _create_scan(indexed, order, order, len(points))
    scan.kept[:], scan.kept_signatures[:] = np.arange(len(points)), indexed.signatures
    scan.block_supports[:], scan.cursor[1:] = 0, len(points)
    return _run_scan(indexed, _index_points(queries), scan)


def _index_points(points: Array, supports: Array | None = None) -> _Points:
    supports = pack_supports(points) if supports is None else supports
    signatures = np.bitwise_or.reduce(np.ascontiguousarray(supports.T), axis=0)
    return _Points(points, supports, signatures)


def _create_scan(points: _Points, order: Array, ranks: Array, capacity: int) -> _Scan:
    kept, kept_signatures = np.empty((2, capacity), np.int64)
    blocks = np.full((capacity // _BLOCK_SIZE + 1, points.supports.shape[1]), -1, np.int64)
    is_dominated, cursor = np.zeros(len(order), bool), np.zeros(3, np.int64)
    return _Scan(order, ranks, is_dominated, kept, kept_signatures, blocks, cursor)


def _run_scan(points: _Points, queries: _Points, scan: _Scan) -> Array:
    step_counts = resumable_search.iter_step_counts(KERNEL, 1, node_size=0)
    while scan.cursor[0] < len(scan.order):
        checkpoint(scan.cursor[0] / len(scan.order))
        limit = next(step_counts) * _COMPARISONS_PER_STEP
        KERNEL(tuple(points), tuple(queries), tuple(scan), limit)
    return scan.is_dominated


def _advance_scan(point_arrays: Any, query_arrays: Any, scan_arrays: Any, limit: int) -> None:
    """Make about `limit` comparisons. While `kept` has capacity, it takes undominated queries."""
    points, queries, s = _Points(*point_arrays), _Points(*query_arrays), _Scan(*scan_arrays)
    position, kept_count, lower_count = s.cursor[0], s.cursor[1], s.cursor[2]
    while position < len(s.order) and limit > 0:
        if position > 0 and s.ranks[position] != s.ranks[position - 1]:
            lower_count = kept_count
        query = s.order[position]
        s.is_dominated[position] = _is_dominated(s, points, lower_count, queries, query)
        if kept_count < len(s.kept) and not s.is_dominated[position]:
            s.kept[kept_count], s.kept_signatures[kept_count] = query, queries.signatures[query]
            for w in range(queries.supports.shape[1]):
                s.block_supports[kept_count // _BLOCK_SIZE, w] &= queries.supports[query, w]
            kept_count += 1
        position += 1
        limit -= lower_count + _COMPARISONS_PER_QUERY
    s.cursor[0], s.cursor[1], s.cursor[2] = position, kept_count, lower_count


KERNEL = jit.Kernel(_advance_scan, allocates=False)


@jit.helper
def _is_dominated(s: _Scan, points: _Points, count: int, queries: _Points, query: int) -> bool:
    """Compare `query` with the first `count` kept points."""
    outside = ~queries.signatures[query]
    for start in range(0, count, _BLOCK_SIZE):
        if _is_subset(s.block_supports, start // _BLOCK_SIZE, queries.supports, query):
            for i in range(start, min(start + _BLOCK_SIZE, count)):
                is_possible = s.kept_signatures[i] & outside == 0
                if is_possible and _is_at_or_below(points, s.kept[i], queries, query):
                    return True
    return False


@jit.helper
def _is_subset(subsets: Array, subset: int, supersets: Array, superset: int) -> bool:
    w = 0
    while w < subsets.shape[1] and subsets[subset, w] & ~supersets[superset, w] == 0:
        w += 1
    return bool(w == subsets.shape[1])


@jit.helper
def _is_at_or_below(points: _Points, point: int, queries: _Points, query: int) -> bool:
    if not _is_subset(points.supports, point, queries.supports, query):
        return False
    j = 0
    while j < points.cells.shape[1] and points.cells[point, j] <= queries.cells[query, j]:
        j += 1
    return bool(j == points.cells.shape[1])
