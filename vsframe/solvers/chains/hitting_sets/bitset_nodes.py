"""Nodes with many live sets, which each node holds as bitsets over all the sets.

Choosing an element updates 64 sets per word, and a node reads few individual sets:

- An intersection of sets stops as soon as it is empty.
- An owner is retired once it has a critical set with no candidate, which it can never lose.
- The set to branch on is selected mainly among those that have just lost a candidate.
- All elements that are the last candidate of some set are chosen at once (unit propagation).
- A node is pruned if every critical set of some owner contains the candidates of an unhit set:
  a solution must leave one of those critical sets alone, and then cannot hit that unhit set.
"""

from vsframe.data.column import Array
from vsframe.runtime import jit
from vsframe.runtime.bitset import BIT
from vsframe.runtime.jit import count_trailing_zeros
from vsframe.solvers.chains.hitting_sets.state import (
    EXTRA_STEPS,
    LIST_DEPTH,
    OWNER_OFFSET,
    BitsetState,
    State,
    branch_on_set,
    count_bits,
    count_candidates,
    emit_solutions,
)

_STEPS_PER_NODE = 16
_WORDS_PER_STEP = 1 << 10
_BLOCK_WORDS = 64  # a search for one set stops at the first block that has one
_MAX_SUBSUMPTION_WORDS = 1 << 30  # keeps one node short enough for timeouts and Ctrl-C


@jit.helper
def select_branch(s: State, b: BitsetState, depth: int) -> int:
    """Return the rarest element of `branches`, or -1.

    Early branches exclude the later elements, and excluding a frequent one forces many others.
    """
    for element in b.elements_by_frequency[::-1]:
        if s.branches[depth, element >> 6] & BIT[element & 63]:
            return int(element)
    return -1


@jit.helper
def create_child(s: State, b: BitsetState, depth: int, element: int) -> None:
    """Write the bitsets of the child that chooses `element`."""
    for v in range(b.unhit.shape[1]):
        hit, unhit = b.occurrences[element, v], b.unhit[depth, v]
        b.critical[depth + 1, v] = b.critical[depth, v] & ~hit | unhit & hit
        b.unhit[depth + 1, v] = unhit & ~hit
    for w in range(s.chosen.shape[1]):
        b.owners[depth + 1, w] = b.owners[depth, w]
        b.scanned_candidates[depth + 1, w] = b.scanned_candidates[depth, w]
    b.owners[depth + 1, element >> 6] |= BIT[element & 63]


@jit.helper
def visit_node(s: State, b: BitsetState, depth: int, output: Array, count: int) -> int:
    """Append the node's solutions to `output`, select its branches, and return the row count.

    A node with few live sets is converted to a list node instead, which is still to be visited.
    """
    s.cursor[LIST_DEPTH], s.cursor[EXTRA_STEPS] = depth + 1, _STEPS_PER_NODE
    while True:
        unhit_count = count_bits(b.unhit, depth)
        live_count = unhit_count + count_bits(b.critical, depth)
        if unhit_count > 0 and live_count <= b.max_list_length:
            _convert_to_lists(s, b, depth)
            return count
        if not _drop_redundant(s, b, depth):
            return count
        if unhit_count == 0:
            for w in range(s.chosen.shape[1]):
                output[count, w] = s.chosen[depth, w]
            return count + 1
        _intersect_sets(s, b, depth, b.unhit[depth], b.unhit[depth])
        for w in range(s.chosen.shape[1]):
            s.candidates[depth, w] ^= b.element_mask[w]
            count = emit_solutions(s, depth, w, b.element_mask[w], output, count)
        _mark_reduced_sets(s, b, depth)
        best = _find_smallest_set(s, b, depth)
        min_size = count_candidates(s, depth, best)
        if min_size != 1:
            if min_size > 1 and not _has_subsumed_owner(s, b, depth, min_size):
                branch_on_set(s, depth, best)
            return count
        _choose_forced_elements(s, b, depth)


@jit.helper
def _intersect_sets(s: State, b: BitsetState, depth: int, first: Array, second: Array) -> int:
    """Write to `element_mask` the candidates common to the sets in both `first` and `second`.

    Returns the index of the last set that was read, or -1 if there is no such set.
    """
    for w in range(len(b.element_mask)):
        b.element_mask[w] = s.candidates[depth, w]
    set_index = -1
    for v in range(len(first)):
        sets = first[v] & second[v]
        while sets != 0:
            set_index, remaining = 64 * v + count_trailing_zeros(sets), 0
            for w in range(len(b.element_mask)):
                b.element_mask[w] &= s.rows[set_index, w]
                remaining |= b.element_mask[w]
            if remaining == 0:
                return set_index
            sets &= sets - 1
    return set_index


@jit.helper
def _drop_redundant(s: State, b: BitsetState, depth: int) -> bool:
    """Drop the candidates in all the critical sets of an owner. False if an owner has none."""
    critical = b.critical[depth]
    for word in range(s.chosen.shape[1]):
        owners = b.owners[depth, word]
        while owners != 0:
            bit_index = count_trailing_zeros(owners)
            occurrences = b.occurrences[64 * word + bit_index]
            set_index = _intersect_sets(s, b, depth, occurrences, critical)
            if set_index < 0:
                return False
            for w in range(len(b.element_mask)):
                s.candidates[depth, w] ^= b.element_mask[w]
            if count_candidates(s, depth, set_index) == 0:
                b.owners[depth, word] ^= BIT[bit_index]
                for v in range(len(critical)):
                    critical[v] &= ~occurrences[v]
            owners &= owners - 1
    return True


@jit.helper
def _find_first_unhit_word(b: BitsetState, depth: int) -> int:
    """Sets are sorted by size, so all the small ones at the start may have been hit."""
    v = 0
    while b.unhit[depth, v] == 0:
        v += 1
    return v


@jit.helper
def _unite_occurrences(b: BitsetState, start: int, stop: int) -> None:
    """Write to words `start` to `stop` of `set_mask` the sets that meet `element_mask`."""
    union = b.set_mask[start:stop]
    for v in range(len(union)):
        union[v] = 0
    for w in range(len(b.element_mask)):
        elements = b.element_mask[w]
        while elements != 0:
            occurrences = b.occurrences[64 * w + count_trailing_zeros(elements)][start:stop]
            for v in range(len(union)):
                union[v] |= occurrences[v]
            elements &= elements - 1


@jit.helper
def _has_subsumed_owner(s: State, b: BitsetState, depth: int, min_size: int) -> bool:
    """Return whether all the critical sets of some owner contain an unhit set.

    It may miss such an owner. `min_size` estimates the fewest candidates in an unhit set.
    """
    words_per_test = count_bits(s.candidates, depth) * len(b.set_mask)
    if count_bits(b.critical, depth) * words_per_test > _MAX_SUBSUMPTION_WORDS:
        return False
    for w in range(len(b.element_mask)):
        owners = b.owners[depth, w]
        while owners != 0:
            owner, is_subsumed, v = 64 * w + count_trailing_zeros(owners), True, 0
            while is_subsumed and v < len(b.set_mask):
                sets = b.occurrences[owner, v] & b.critical[depth, v]
                while is_subsumed and sets != 0:
                    set_index = 64 * v + count_trailing_zeros(sets)
                    is_subsumed = count_candidates(s, depth, set_index) >= min_size
                    if is_subsumed:
                        s.cursor[EXTRA_STEPS] += words_per_test // _WORDS_PER_STEP
                        is_subsumed = _contains_unhit_set(s, b, depth, set_index)
                    sets &= sets - 1
                v += 1
            if is_subsumed:
                return True
            owners &= owners - 1
    return False


@jit.helper
def _contains_unhit_set(s: State, b: BitsetState, depth: int, set_index: int) -> bool:
    """Return whether all the candidates of some unhit set are in the set `set_index`."""
    for w in range(len(b.element_mask)):
        b.element_mask[w] = s.candidates[depth, w] & ~s.rows[set_index, w]
    for start in range(_find_first_unhit_word(b, depth), len(b.set_mask), _BLOCK_WORDS):
        stop = min(start + _BLOCK_WORDS, len(b.set_mask))
        _unite_occurrences(b, start, stop)
        unhit, outside, contained = b.unhit[depth][start:stop], b.set_mask[start:stop], 0
        for v in range(len(unhit)):
            contained |= unhit[v] & ~outside[v]
        if contained != 0:
            return True
    return False


@jit.helper
def _mark_reduced_sets(s: State, b: BitsetState, depth: int) -> None:
    """Write to `set_mask` the unhit sets that lost a candidate since the last selection."""
    for w in range(len(b.element_mask)):
        kept = s.candidates[depth, w] | s.chosen[depth, w]
        b.element_mask[w] = b.scanned_candidates[depth, w] & ~kept
        b.scanned_candidates[depth, w] = s.candidates[depth, w]
    _unite_occurrences(b, _find_first_unhit_word(b, depth), len(b.set_mask))


@jit.helper
def _find_frequent_set(s: State, b: BitsetState, depth: int) -> int:
    """Return the first unhit set of the most frequent candidate that has one, or -1."""
    for element in b.elements_by_frequency:
        if s.candidates[depth, element >> 6] & BIT[element & 63]:
            for v in range(b.unhit.shape[1]):
                sets = b.occurrences[element, v] & b.unhit[depth, v]
                if sets != 0:
                    return 64 * v + count_trailing_zeros(sets)
            s.candidates[depth, element >> 6] ^= BIT[element & 63]  # it can hit nothing
    return -1


@jit.helper
def _find_smallest_set(s: State, b: BitsetState, depth: int) -> int:
    """Return an unhit set with few candidates, and write the forced elements to `element_mask`.

    It compares the sets in `set_mask`, the first unhit set, and one of a frequent candidate.
    """
    for w in range(len(b.element_mask)):
        b.element_mask[w] = 0
    preferred = _find_frequent_set(s, b, depth)
    if preferred >= 0:
        b.set_mask[preferred >> 6] |= BIT[preferred & 63]
    best, min_size = -1, 1 << 30
    for v in range(b.unhit.shape[1]):
        unhit = b.unhit[depth, v]
        sets = unhit & b.set_mask[v]
        if best < 0:
            sets |= unhit & -unhit
        while sets != 0:
            set_index = 64 * v + count_trailing_zeros(sets)
            size = count_candidates(s, depth, set_index)
            if size == 0:
                return set_index
            if size == 1:
                for w in range(len(b.element_mask)):
                    b.element_mask[w] |= s.rows[set_index, w] & s.candidates[depth, w]
            if size < min_size + (set_index == preferred):
                best, min_size = set_index, size
            sets &= sets - 1
    return best


@jit.helper
def _choose_forced_elements(s: State, b: BitsetState, depth: int) -> None:
    """Choose `element_mask`. None becomes an owner: the set that forced it stays critical."""
    for w in range(len(b.element_mask)):
        s.chosen[depth, w] |= b.element_mask[w]
        s.candidates[depth, w] ^= b.element_mask[w]
    _unite_occurrences(b, 0, len(b.set_mask))
    for v in range(len(b.set_mask)):
        b.unhit[depth, v] &= ~b.set_mask[v]
        b.critical[depth, v] &= ~b.set_mask[v]


@jit.helper
def _convert_to_lists(s: State, b: BitsetState, depth: int) -> None:
    s.unhit_ends[depth - 1] = s.critical_ends[depth - 1] = 0
    s.unhit_ends[depth] = _append_sets(b.unhit[depth], b.unhit[depth], s.unhit, 0)
    owner_count = end = 0
    for w in range(s.chosen.shape[1]):
        owners = b.owners[depth, w]
        while owners != 0:
            start, occurrences = end, b.occurrences[64 * w + count_trailing_zeros(owners)]
            end = _append_sets(occurrences, b.critical[depth], s.critical, start)
            for i in range(start, end):
                s.owners[i] = owner_count
            owner_count += 1  # with no critical set, it makes every candidate redundant
            owners &= owners - 1
    s.critical_ends[depth] = end
    s.cursor[LIST_DEPTH], s.cursor[OWNER_OFFSET] = depth, owner_count - depth


@jit.helper
def _append_sets(first: Array, second: Array, indices: Array, end: int) -> int:
    """Write the sets in both `first` and `second` to `indices` from `end`. Returns the new end."""
    for v in range(len(first)):
        sets = first[v] & second[v]
        while sets != 0:
            indices[end] = 64 * v + count_trailing_zeros(sets)
            end += 1
            sets &= sets - 1
    return end
