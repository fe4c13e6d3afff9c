"""G where every chain has one step: the minimal sets of chains that hit every negative.

This is MMCS (Murakami and Uno, "Efficient algorithms for dualizing large-scale hypergraphs", 2014).
A node selects the unhit set with the fewest candidates, and branches on which of them hits it. Each
chosen element must remain the only one to hit some set, called critical. There are two additions:
a node drops every candidate that would hit all the critical sets of a chosen element, and it emits
at once a solution for each candidate that is in every unhit set.

Unhit and critical sets are live. A node stores them as bitsets while they are many
(`bitset_nodes`), and as lists in the subtree where they have become few (`list_nodes`).
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime import jit, resumable_search
from vsframe.runtime.bitset import BIT
from vsframe.solvers.chains.hitting_sets import bitset_nodes, list_nodes
from vsframe.solvers.chains.hitting_sets.state import (
    DEPTH,
    EXTRA_STEPS,
    LIST_DEPTH,
    SUBTREE_COUNT,
    BitsetState,
    Hypergraph,
    State,
    count_bits,
    create_state,
)

__all__ = ["KERNEL", "Hypergraph", "iter_minimal_hitting_sets"]

_MAX_OUTPUT_WORDS = 1 << 20
_MIN_SHARD_FANOUT = 128  # the children of the first node with this fanout are divided among shards


def iter_minimal_hitting_sets(
    graph: Hypergraph, shard_index: int, shard_count: int
) -> Iterator[Array]:
    """Yield one shard's minimal hitting sets of `graph` in blocks, each set as a row of words."""
    (state, bitsets), word_count = create_state(graph), graph.rows.shape[1]
    arrays = tuple(state), bitsets and tuple(bitsets)  # Numba is slow to accept named tuples
    step_counts = resumable_search.iter_step_counts(KERNEL, shard_count, graph.rows.size)
    while state.cursor[DEPTH] >= 0:
        step_count = min(next(step_counts), 1 + _MAX_OUTPUT_WORDS // word_count)
        output = np.empty((step_count + 64 * word_count, word_count), np.int64)
        yield output[: KERNEL(*arrays, output, step_count, shard_index, shard_count)]


def _advance_search(
    arrays: Any, bitsets: Any, output: Array, step_count: int, shard_index: int, shard_count: int
) -> int:
    """Visit up to `step_count` nodes, and return the number of solutions written to `output`.

    Where `bitsets` is `None`, Numba compiles no code for bitset nodes.
    """
    s = State(*arrays)
    depth, steps, solution_count = s.cursor[DEPTH], 0, 0
    while steps < step_count and solution_count < step_count:
        steps += 1
        uses_bitsets = depth < s.cursor[LIST_DEPTH]
        if depth > 0:
            element = list_nodes.select_branch(s, depth)
            if element < 0:
                depth = depth - 1 if depth > 1 else -1
                if depth < 0:
                    break
                continue
            if bitsets is not None and uses_bitsets:
                element = bitset_nodes.select_branch(s, BitsetState(*bitsets), depth)
            _choose_element(s, depth, element)
            if s.fanouts[depth - 1] < _MIN_SHARD_FANOUT <= s.fanouts[depth]:
                s.cursor[SUBTREE_COUNT] += 1
                if s.cursor[SUBTREE_COUNT] % shard_count != shard_index:
                    continue
            if bitsets is not None and uses_bitsets:
                bitset_nodes.create_child(s, BitsetState(*bitsets), depth, element)
            else:
                list_nodes.create_child(s, depth, element)
        depth += 1
        end = solution_count
        if bitsets is not None and uses_bitsets:
            end = bitset_nodes.visit_node(s, BitsetState(*bitsets), depth, output, end)
            steps += s.cursor[EXTRA_STEPS]
        if depth >= s.cursor[LIST_DEPTH]:
            end = list_nodes.visit_node(s, depth, output, end)
        s.fanouts[depth] = s.fanouts[depth - 1]
        is_in_every_shard = s.fanouts[depth] < _MIN_SHARD_FANOUT
        if is_in_every_shard:
            s.fanouts[depth] *= count_bits(s.branches, depth)
        if shard_index == 0 or not is_in_every_shard:
            solution_count = end
    s.cursor[DEPTH] = depth
    return solution_count


KERNEL = jit.Kernel(_advance_search, allocates=False)


@jit.helper
def _choose_element(s: State, depth: int, element: int) -> None:
    """Write the child's masks, and restore `element` as a candidate for the later branches."""
    for w in range(s.chosen.shape[1]):
        s.chosen[depth + 1, w] = s.chosen[depth, w]
        s.candidates[depth + 1, w] = s.candidates[depth, w]
    word, bit = element >> 6, BIT[element & 63]
    s.chosen[depth + 1, word] |= bit
    s.branches[depth, word] ^= bit
    s.candidates[depth, word] |= bit
