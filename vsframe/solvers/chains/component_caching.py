"""Counting subsets that avoid some sets, where the sets are small and share few elements.

Deciding an element often splits such a problem into independent components, and the same component
recurs in many branches. Counting each once is component caching (Sang, Bacchus, Beame, Kautz and
Pitassi, 2004). Counts exceed a word, so they are stored as residues modulo coprime numbers, from
which the Chinese remainder theorem gives the exact count.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime import bitset, jit, resumable_search
from vsframe.runtime.bitset import BIT
from vsframe.runtime.jit import count_trailing_zeros, popcount

_CACHE_WORDS = 1 << 23
_HASH_MULTIPLIER = -0x61C8864680B583EB  # 2^64 over the golden ratio


class State(NamedTuple):
    """A component is a row of words: its undecided elements, and then its live sets."""

    sets: Array  # the elements of each set
    occurrences: Array  # the sets that contain each element
    scores: Array  # for each element, its static priority as a pivot
    moduli: Array
    powers_of_two: Array  # like every count, with a residue for each modulus
    component: Array  # by depth: the component being counted
    remaining: Array  # by depth: what the current branch has not yet counted
    pivots: Array
    branches_left: Array
    total: Array  # by depth: the sum over the finished branches
    product: Array  # by depth: the product over the current branch's components
    keys: Array  # a direct-mapped cache: a new component evicts the old one
    counts: Array
    frontier: Array  # scratch: reached, and not yet expanded
    cursor: Array  # the depth


def count_avoiding(
    flags: Array, scores: Array, shard_index: int, shard_count: int
) -> Iterator[int]:
    """Yield 0 for each slice, then the number of column subsets that contain no row of `flags`.

    Columns with high `scores` are decided first. The search is not sharded: `shard_count` is 1.
    """
    count, element_count = flags.shape
    sets, occurrences = bitset.pack_rows(flags), bitset.pack_rows(flags.T)
    moduli = _generate_coprime_moduli(2**element_count)
    word_count, max_depth = sets.shape[1] + occurrences.shape[1], element_count + 2
    slot_count = 1 << min(
        element_count // 4 + 4, (_CACHE_WORDS // (word_count + len(moduli))).bit_length() - 1
    )
    s = State(
        sets,
        occurrences,
        scores,
        np.array(moduli),
        np.array([[pow(2, n, modulus) for modulus in moduli] for n in range(element_count + 1)]),
        np.zeros((max_depth, word_count), np.int64),
        np.zeros((max_depth, word_count), np.int64),
        np.zeros(max_depth, np.int64),
        np.zeros(max_depth, np.int64),
        np.zeros((max_depth, len(moduli)), np.int64),
        np.ones((max_depth, len(moduli)), np.int64),
        np.zeros((slot_count, word_count), np.int64),
        np.empty((slot_count, len(moduli)), np.int64),
        np.zeros(word_count, np.int64),
        np.zeros(1, np.int64),
    )
    s.remaining[0] = np.hstack([bitset.pack_rows(np.ones(n, bool)) for n in (element_count, count)])
    step_counts = resumable_search.iter_step_counts(KERNEL, shard_count, sets.size)
    while s.cursor[0] >= 0:
        KERNEL(tuple(s), next(step_counts))
        yield 0
    modulus_product = math.prod(moduli)
    terms = zip(s.total[0].tolist(), moduli, strict=True)
    yield (
        sum(r * (modulus_product // m) * pow(modulus_product // m, -1, m) for r, m in terms)
        % modulus_product
    )


def _generate_coprime_moduli(lower_bound: int) -> list[int]:
    """Return moduli whose product exceeds `lower_bound`. Each is below 2^31, so products fit."""
    moduli, product, candidate = [], 1, 2**31 - 1
    while product <= lower_bound:
        if math.gcd(product, candidate) == 1:
            moduli.append(candidate)
            product *= candidate
        candidate -= 1
    return moduli


def _advance_search(arrays: Any, step_count: int) -> None:
    s = State(*arrays)
    depth = s.cursor[0]
    for _ in range(step_count):
        sets = _extract_component(s, depth)
        if sets > 0:
            if sets == 1:
                _multiply_product(
                    s, depth, s.powers_of_two, _count_elements(s, s.component, depth + 1), 1
                )
            elif _is_cached(s, depth + 1):
                _multiply_product(s, depth, s.counts, _hash_component(s, depth + 1), 0)
            else:
                depth += 1
                s.pivots[depth], s.branches_left[depth] = _select_pivot(s, depth), 2
                for m in range(len(s.moduli)):
                    s.total[depth, m] = 0
                _start_branch(s, depth)
            continue
        free_count = _count_elements(s, s.remaining, depth)  # the elements in no live set
        _multiply_product(s, depth, s.powers_of_two, free_count, 0)
        for m in range(len(s.moduli)):
            s.total[depth, m] = (s.total[depth, m] + s.product[depth, m]) % s.moduli[m]
        if s.branches_left[depth] > 0:
            _start_branch(s, depth)
            continue
        depth -= 1
        if depth < 0:
            break
        _store_count(s, depth + 1)
        _multiply_product(s, depth, s.total, depth + 1, 0)
    s.cursor[0] = depth


KERNEL = jit.Kernel(_advance_search, allocates=False)


@jit.helper
def _multiply_product(s: State, depth: int, counts: Array, row: int, subtrahend: int) -> None:
    for m in range(len(s.moduli)):
        s.product[depth, m] = s.product[depth, m] * (counts[row, m] - subtrahend) % s.moduli[m]


@jit.helper
def _count_elements(s: State, components: Array, depth: int) -> int:
    count = 0
    for w in range(s.sets.shape[1]):
        count += popcount(components[depth, w])
    return count


@jit.helper
def _extract_component(s: State, depth: int) -> int:
    """Move one connected component of `remaining` to the next depth, and return its set count."""
    for w in range(len(s.frontier)):
        s.component[depth + 1, w] = s.frontier[w] = 0
    for w in range(s.sets.shape[1], len(s.frontier)):
        if s.remaining[depth, w] != 0:
            _mark_reached(s, depth, w, s.remaining[depth, w] & -s.remaining[depth, w])
            break
    count = 0
    while True:
        sets = _expand_frontier(s, depth, s.sets, s.sets.shape[1], 0)
        if sets == 0:
            return count
        count += sets
        _expand_frontier(s, depth, s.occurrences, 0, s.sets.shape[1])


@jit.helper
def _expand_frontier(s: State, depth: int, links: Array, source: int, target: int) -> int:
    """Follow `links` from the frontier's sets to their elements, or from elements to sets.

    `source` and `target` are the word offsets of the two halves. Returns the number followed.
    """
    count = 0
    for w in range(len(s.frontier) - links.shape[1]):
        word, s.frontier[source + w] = s.frontier[source + w], 0
        count += popcount(word)
        while word != 0:
            for v in range(links.shape[1]):
                _mark_reached(s, depth, target + v, links[64 * w + count_trailing_zeros(word), v])
            word &= word - 1
    return count


@jit.helper
def _mark_reached(s: State, depth: int, w: int, word: Any) -> None:
    new = word & s.remaining[depth, w]
    s.remaining[depth, w] ^= new
    s.component[depth + 1, w] |= new
    s.frontier[w] |= new


@jit.helper
def _select_pivot(s: State, depth: int) -> int:
    """Return the element with the greatest sum of its score and its number of live sets."""
    word_count, best, best_score = s.sets.shape[1], 0, -1.0
    for w in range(word_count):
        word = s.component[depth, w]
        while word != 0:
            element = 64 * w + count_trailing_zeros(word)
            score = s.scores[element]
            for v in range(s.occurrences.shape[1]):
                score += popcount(s.occurrences[element, v] & s.component[depth, word_count + v])
            if score > best_score:
                best, best_score = element, score
            word &= word - 1
    return best


@jit.helper
def _start_branch(s: State, depth: int) -> None:
    """Begin the next branch: first with the pivot excluded, and then with it included."""
    word_count, pivot = s.sets.shape[1], s.pivots[depth]
    s.branches_left[depth] -= 1
    for m in range(len(s.moduli)):
        s.product[depth, m] = 1
    for w in range(len(s.frontier)):
        s.remaining[depth, w] = s.component[depth, w]
    s.remaining[depth, pivot >> 6] ^= BIT[pivot & 63]
    for v in range(s.occurrences.shape[1]):
        containing = s.occurrences[pivot, v]
        if s.branches_left[depth] == 1:
            s.remaining[depth, word_count + v] &= ~containing
        while containing & s.remaining[depth, word_count + v] != 0:
            containing &= s.remaining[depth, word_count + v]
            _drop_supersets(s, depth, 64 * v + count_trailing_zeros(containing))
            containing &= containing - 1


@jit.helper
def _drop_supersets(s: State, depth: int, set_index: int) -> None:
    """Remove the live sets that are subsumed by the set `set_index`, which has just shrunk."""
    word_count = s.sets.shape[1]
    for v in range(s.occurrences.shape[1]):
        supersets = -1
        for w in range(word_count):
            word = s.sets[set_index, w] & s.remaining[depth, w]
            while word != 0:
                supersets &= s.occurrences[64 * w + count_trailing_zeros(word), v]
                word &= word - 1
        s.remaining[depth, word_count + v] &= ~supersets
    s.remaining[depth, word_count + (set_index >> 6)] |= BIT[set_index & 63]


@jit.helper
def _hash_component(s: State, depth: int) -> int:
    hash_value = np.int64(0)
    for w in range(len(s.frontier)):
        hash_value = (hash_value ^ s.component[depth, w]) * _HASH_MULTIPLIER
        hash_value ^= hash_value >> 32
    return int((hash_value * _HASH_MULTIPLIER) >> 32 & (len(s.keys) - 1))


@jit.helper
def _is_cached(s: State, depth: int) -> bool:
    slot, w = _hash_component(s, depth), 0
    while w < len(s.frontier) and s.keys[slot, w] == s.component[depth, w]:
        w += 1
    return w == len(s.frontier)


@jit.helper
def _store_count(s: State, depth: int) -> None:
    slot = _hash_component(s, depth)
    for w in range(len(s.frontier)):
        s.keys[slot, w] = s.component[depth, w]
    for m in range(len(s.moduli)):
        s.counts[slot, m] = s.total[depth, m]
