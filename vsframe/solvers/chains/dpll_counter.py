"""Counting subsets that avoid some sets, where the sets are few or share many elements.

A counting Davis-Putnam search (Birnbaum and Lozinskii, 1999) branches on the most frequent element,
together with its equivalent elements: those in exactly the same sets. Real tables have many of
these, and many sets that become subsumed by another and can be dropped.

A branch ends in one of two closed forms: inclusion-exclusion if few sets are left; and if few
elements are left, a truth table of 64 subsets per word, closed upwards by the zeta transform. A
branch adds a small integer times a power of two. Each power has its own accumulator, so the count
is exact at any size.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime import jit, resumable_search
from vsframe.runtime.bitset import BIT
from vsframe.runtime.jit import popcount

_SHARD_DEPTH = 9
_MAX_INCLUSION_EXCLUSION_SETS = 9
_MAX_TABULATED_ELEMENTS = 17
_MAX_SUBSUMPTION_CHECKS = 64  # the shrunken sets that are compared with each other set
_MAX_MULTIPLICITY = 1 << 32  # so that a slice's accumulators fit in a word

_SUPERSETS = np.array(
    [sum(1 << t for t in range(64) if t & s == s) for s in range(64)], np.uint64
).view(np.int64)
"""For each subset of six elements, a word that marks its supersets."""


class State(NamedTuple):
    """The list of the node at depth d runs from `ends[d - 1]` to `ends[d]`."""

    sets: Array  # by word, then by set
    live: Array  # lists of the sets that could still be contained
    ends: Array
    free: Array  # the undecided elements, by depth and then by word
    pivots: Array  # the equivalent elements to branch on, likewise
    branches_left: Array  # by depth
    multiplicity: Array  # by depth: the number of assignments that lead to this node
    involved: Array  # scratch, by word: the free elements in live sets
    excluded: Array  # scratch, by word: the elements that unit propagation excludes
    frequencies: Array
    table: Array
    cursor: Array  # the depth, and the number of subtrees assigned to shards


def count_avoiding(sets: Array, union: Array, shard_index: int, shard_count: int) -> Iterator[int]:
    """Yield one shard's terms of the number of subsets of `union` with no row of `sets` in them."""
    count, word_count = sets.shape
    max_depth = 64 * word_count + 3
    s = State(
        np.ascontiguousarray(sets.T),
        np.empty(count * max_depth, np.uint32),
        np.zeros(max_depth, np.int64),
        np.zeros((max_depth, word_count), np.int64),
        np.zeros((max_depth, word_count), np.int64),
        np.zeros(max_depth, np.int64),
        np.ones(max_depth, np.int64),
        np.zeros(word_count, np.int64),
        np.zeros(word_count, np.int64),
        np.zeros(64, np.int64),
        np.empty(1 << _MAX_TABULATED_ELEMENTS - 6, np.int64),
        np.zeros(2, np.int64),
    )
    s.live[:count], s.ends[1], s.free[1] = np.arange(count), count, union
    step_counts = resumable_search.iter_step_counts(KERNEL, shard_count, sets.size)
    while s.cursor[0] >= 0:
        powers = np.zeros(max_depth, np.int64)
        KERNEL(tuple(s), powers, next(step_counts) // 16, shard_index, shard_count)
        yield sum(n << power for power, n in enumerate(powers.tolist()) if n)


def _advance_search(
    arrays: Any, powers: Array, step_count: int, shard_index: int, shard_count: int
) -> None:
    s = State(*arrays)
    depth = s.cursor[0]
    for _ in range(step_count):
        if depth > 0:
            if s.branches_left[depth] == 0:
                depth = depth - 1 if depth > 1 else -1
                if depth < 0:
                    break
                continue
            s.branches_left[depth] -= 1
            if depth == _SHARD_DEPTH:
                s.cursor[1] += 1
                rotation = s.cursor[1] // shard_count  # so each shard gets both kinds of branch
                if (s.cursor[1] + rotation) % shard_count != shard_index:
                    continue
            for w in range(len(s.involved)):
                s.free[depth + 1, w] = s.free[depth, w] & ~s.pivots[depth, w]
            if s.branches_left[depth] == 1:
                _exclude_pivots(s, depth)
            elif not _include_pivots(s, depth):
                continue
        depth += 1
        _visit_node(s, depth, powers, shard_index == 0 or depth > _SHARD_DEPTH)
    s.cursor[0] = depth


KERNEL = jit.Kernel(_advance_search, allocates=False)


@jit.helper
def _count_undecided(s: State, i: int, depth: int) -> int:
    """Return the number of undecided elements in the set `live[i]`."""
    size = 0
    for w in range(len(s.involved)):
        size += popcount(s.sets[w, s.live[i]] & s.free[depth, w])
    return size


@jit.helper
def _intersects_set(s: State, i: int, elements: Array) -> bool:
    shared = 0
    for w in range(len(elements)):
        shared |= s.sets[w, s.live[i]] & elements[w]
    return shared != 0


@jit.helper
def _exclude_pivots(s: State, depth: int) -> None:
    """Create the child that excludes at least one pivot, so it contains none of their sets."""
    group_size, end = 0, s.ends[depth]
    for w in range(len(s.involved)):
        group_size += popcount(s.pivots[depth, w])
    for i in range(s.ends[depth - 1], s.ends[depth]):
        s.live[end] = s.live[i]
        end += not _intersects_set(s, i, s.pivots[depth])
    s.ends[depth + 1] = end
    s.multiplicity[depth + 1] = s.multiplicity[depth] * ((1 << group_size) - 1)


@jit.helper
def _include_pivots(s: State, depth: int) -> bool:
    """Create the child that includes all the pivots, or return False if they complete a set.

    An element that would now complete a set is excluded. The sets that shrank are listed first.
    """
    start, stop = s.ends[depth - 1], s.ends[depth]
    for w in range(len(s.excluded)):
        s.excluded[w] = 0
    for i in range(start, stop):
        size = _count_undecided(s, i, depth + 1)
        if size == 0:
            return False
        if size == 1:
            for w in range(len(s.excluded)):
                s.excluded[w] |= s.sets[w, s.live[i]] & s.free[depth + 1, w]
    for w in range(len(s.excluded)):
        s.free[depth + 1, w] &= ~s.excluded[w]
    shrunk = stop
    for i in range(start, stop):
        s.live[shrunk] = s.live[i]
        shrunk += _intersects_set(s, i, s.pivots[depth]) & (not _intersects_set(s, i, s.excluded))
    end = shrunk
    for i in range(start, stop):
        if not (_intersects_set(s, i, s.pivots[depth]) or _intersects_set(s, i, s.excluded)):
            s.live[end] = s.live[i]
            end += not _contains_any(
                s, i, depth + 1, stop, min(shrunk, stop + _MAX_SUBSUMPTION_CHECKS)
            )
    s.ends[depth + 1], s.multiplicity[depth + 1] = end, s.multiplicity[depth]
    return True


@jit.helper
def _contains_any(s: State, i: int, depth: int, start: int, stop: int) -> bool:
    for j in range(start, stop):
        outside = 0
        for w in range(len(s.involved)):
            outside |= s.sets[w, s.live[j]] & s.free[depth, w] & ~s.sets[w, s.live[i]]
        if outside == 0:
            return True
    return False


@jit.helper
def _visit_node(s: State, depth: int, powers: Array, is_own_shard: bool) -> None:
    start, stop = s.ends[depth - 1], s.ends[depth]
    free = involved = 0
    for w in range(len(s.involved)):
        union = 0
        for i in range(start, stop):
            union |= s.sets[w, s.live[i]]
        s.involved[w] = union & s.free[depth, w]
        free += popcount(s.free[depth, w])
        involved += popcount(s.involved[w])
    s.branches_left[depth] = 0
    if stop - start > _MAX_INCLUSION_EXCLUSION_SETS and involved > _MAX_TABULATED_ELEMENTS:
        _group_equivalent_elements(s, depth, _find_most_frequent_element(s, depth))
        s.branches_left[depth] = 2
    elif is_own_shard and stop - start <= _MAX_INCLUSION_EXCLUSION_SETS:
        _apply_inclusion_exclusion(s, depth, free, powers)
    elif is_own_shard:
        powers[free - involved] += s.multiplicity[depth] * _count_by_table(s, start, stop, involved)


@jit.helper
def _find_most_frequent_element(s: State, depth: int) -> int:
    """Return the element in the most live sets, with more weight for smaller sets."""
    best, best_frequency = 0, -1
    for w in range(len(s.involved)):
        for bit in range(64):
            s.frequencies[bit] = 0
        for i in range(s.ends[depth - 1], s.ends[depth]):
            word = s.sets[w, s.live[i]] & s.involved[w]
            weight = 1 + (256 >> min(_count_undecided(s, i, depth), 9))
            for bit in range(64):
                s.frequencies[bit] += weight if word & BIT[bit] else 0
        for bit in range(64):
            if s.frequencies[bit] > best_frequency:
                best, best_frequency = 64 * w + bit, s.frequencies[bit]
    return best


@jit.helper
def _group_equivalent_elements(s: State, depth: int, element: int) -> None:
    group_size = 0
    for w in range(len(s.involved)):
        equivalent = s.involved[w]
        for i in range(s.ends[depth - 1], s.ends[depth]):
            has_element = s.sets[element >> 6, s.live[i]] & BIT[element & 63]
            equivalent &= s.sets[w, s.live[i]] if has_element else ~s.sets[w, s.live[i]]
        s.pivots[depth, w] = equivalent
        group_size += popcount(equivalent)
    if s.multiplicity[depth] > _MAX_MULTIPLICITY >> min(group_size, 63):
        for w in range(len(s.involved)):
            s.pivots[depth, w] = BIT[element & 63] if w == element >> 6 else 0


@jit.helper
def _apply_inclusion_exclusion(s: State, depth: int, free: int, powers: Array) -> None:
    """Add, for each combination of live sets, the signed number of subsets containing them all."""
    start, stop = s.ends[depth - 1], s.ends[depth]
    term_count = 1 << stop - start
    for term in range(term_count):
        s.table[term_count + term] = free
    for w in range(len(s.involved)):
        s.table[0] = 0
        for i in range(stop - start):
            word = s.sets[w, s.live[start + i]] & s.involved[w]
            for term in range(1 << i):
                s.table[(1 << i) + term] = s.table[term] | word
        for term in range(term_count):
            s.table[term_count + term] -= popcount(s.table[term])
    for term in range(term_count):
        sign = 1 - 2 * (popcount(term) & 1)
        powers[s.table[term_count + term]] += s.multiplicity[depth] * sign


@jit.helper
def _count_by_table(s: State, start: int, stop: int, involved: int) -> int:
    """Mark each live set and its supersets in a truth table, and count the unmarked subsets."""
    size = 1 << max(involved - 6, 0)
    table = s.table[:size]
    table[:] = 0
    for i in range(start, stop):
        index = shift = 0
        for w in range(len(s.involved)):  # renumber the involved elements from zero
            word = s.sets[w, s.live[i]] & s.involved[w]
            while word != 0:
                index |= 1 << shift + popcount(s.involved[w] & ~word & (word - 1))
                word &= word - 1
            shift += popcount(s.involved[w])
        table[index >> 6] |= _SUPERSETS[index & 63]
    half = 1
    while half < size:
        for block in range(0, size, 2 * half):
            lower, upper = table[block : block + half], table[block + half : block + 2 * half]
            for i in range(half):
                upper[i] |= lower[i]
        half *= 2
    allowed = 0
    for i in range(size):
        allowed += popcount(~table[i])
    return allowed >> max(6 - involved, 0)
