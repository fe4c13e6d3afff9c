"""The input and the stack of the search for minimal hitting sets."""

from typing import NamedTuple

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime import bitset, jit

# Indices into `State.cursor`.
DEPTH = 0  # 0 before the root, and -1 after the last node
SUBTREE_COUNT = 1  # the subtrees that have been assigned to shards
LIST_DEPTH = 2  # the nodes from this depth down are list nodes
OWNER_OFFSET = 3  # a list node at depth d has d + offset owners
EXTRA_STEPS = 4  # the cost of the last node beyond one step

_MAX_LIST_ONLY_SETS = 1024
_MIN_LIST_LENGTH = 256
_MIN_LIST_WORDS = 512
_BITSET_SPEEDUP = 64  # a bitset node handles this many sets in the time that a list takes for one


class Hypergraph:
    """The sets to hit, each a row of words in `sets`, with the indexes that all shards share."""

    def __init__(self, sets: Array) -> None:
        set_count, word_count = sets.shape
        self.max_list_length = set_count  # a node with no more live sets than this is a list node
        if set_count > _MAX_LIST_ONLY_SETS:
            list_words = max(_MIN_LIST_WORDS, set_count // _BITSET_SPEEDUP)
            self.max_list_length = max(_MIN_LIST_LENGTH, list_words // word_count)
            # Small sets first. Ties are shuffled: an intersection of similar sets shrinks slowly.
            order = np.random.default_rng(0).permutation(set_count)
            sizes = bitset.count_elements(sets)[order]
            sets = sets.take(order[np.argsort(sizes, kind="stable")], axis=0)
        self.rows, self.columns = np.ascontiguousarray(sets), np.ascontiguousarray(sets.T)
        self.occurrences = (
            bitset.transpose_words(sets) if set_count > self.max_list_length else None
        )


class State(NamedTuple):
    """One shard's stack. An owner is a chosen element that may yet lose all its critical sets."""

    rows: Array  # the elements of each set: by set, then by word
    columns: Array  # the same by word, then by set
    chosen: Array  # this and the next two are masks of elements: by depth, then by word
    candidates: Array
    branches: Array  # those not yet tried
    fanouts: Array  # by depth: the product of the branch counts from the root, until it is large
    cursor: Array

    # The lists of the list node at depth d run from `ends[d - 1]` to `ends[d]`.
    unhit: Array  # set indices
    unhit_ends: Array
    critical: Array  # set indices
    owners: Array  # for each entry of `critical`, the index of its owner
    critical_ends: Array
    owner_intersections: Array  # scratch, by owner


class BitsetState(NamedTuple):
    """The part of one shard's stack that only bitset nodes use."""

    occurrences: Array  # for each element, the mask of the sets that contain it
    elements_by_frequency: Array  # the element in the most sets first
    max_list_length: int
    unhit: Array  # this and the next are masks of sets: by depth, then by word
    critical: Array
    owners: Array  # masks of elements: by depth, then by word
    scanned_candidates: Array  # likewise: the candidates when a set was last selected
    set_mask: Array  # scratch
    element_mask: Array  # scratch


def create_state(graph: Hypergraph) -> tuple[State, BitsetState | None]:
    """Allocate a stack whose root has every set unhit, and every element as a candidate."""
    set_count, word_count = graph.rows.shape
    max_depth = min(set_count, 64 * word_count) + 2
    capacity = graph.max_list_length * min(max_depth, graph.max_list_length + 2)
    s = State(
        rows=graph.rows,
        columns=graph.columns,
        chosen=np.zeros((max_depth, word_count), np.int64),
        candidates=np.zeros((max_depth, word_count), np.int64),
        branches=np.zeros((max_depth, word_count), np.int64),
        fanouts=np.ones(max_depth, np.int64),
        cursor=np.zeros(5, np.int64),
        unhit=np.empty(capacity, np.uint32),
        unhit_ends=np.zeros(max_depth, np.int64),
        critical=np.empty(capacity, np.uint32),
        owners=np.empty(capacity, np.uint32),
        critical_ends=np.zeros(max_depth, np.int64),
        owner_intersections=np.zeros(max_depth, np.int64),
    )
    s.candidates[1] = np.bitwise_or.reduce(graph.columns, axis=1)
    if graph.occurrences is None:
        s.unhit[:set_count], s.unhit_ends[1] = np.arange(set_count), set_count
        s.cursor[OWNER_OFFSET] = -1
        return s, None
    s.cursor[LIST_DEPTH] = max_depth
    set_word_count = graph.occurrences.shape[1]
    b = BitsetState(
        occurrences=graph.occurrences,
        elements_by_frequency=np.argsort(-bitset.count_elements(graph.occurrences), kind="stable"),
        max_list_length=graph.max_list_length,
        unhit=np.empty((max_depth, set_word_count), np.int64),
        critical=np.empty((max_depth, set_word_count), np.int64),
        owners=np.zeros_like(s.chosen),
        scanned_candidates=s.candidates.copy(),
        set_mask=np.empty(set_word_count, np.int64),
        element_mask=np.empty(word_count, np.int64),
    )
    b.unhit[1], b.critical[1] = bitset.pack_rows(np.ones(set_count, bool)), 0
    return s, b


@jit.helper
def count_bits(masks: Array, depth: int) -> int:
    count = 0
    for w in range(masks.shape[1]):
        count += jit.popcount(masks[depth, w])
    return count


@jit.helper
def count_candidates(s: State, depth: int, set_index: int) -> int:
    count = 0
    for w in range(s.chosen.shape[1]):
        count += jit.popcount(s.rows[set_index, w] & s.candidates[depth, w])
    return count


@jit.helper
def branch_on_set(s: State, depth: int, set_index: int) -> None:
    """Move the candidates in a set to `branches`. Each is restored after its own branch."""
    for w in range(s.chosen.shape[1]):
        s.branches[depth, w] = s.rows[set_index, w] & s.candidates[depth, w]
        s.candidates[depth, w] ^= s.branches[depth, w]


@jit.helper
def emit_solutions(s: State, depth: int, w: int, elements: int, output: Array, count: int) -> int:
    """Append `chosen` plus each of `elements` in word `w` to `output`, and return its row count."""
    while elements != 0:
        for v in range(s.chosen.shape[1]):
            output[count, v] = s.chosen[depth, v]
        output[count, w] |= bitset.BIT[jit.count_trailing_zeros(elements)]
        count += 1
        elements &= elements - 1
    return count
