"""Nodes with few live sets, which each node copies as lists of set indices.

The loops have no data-dependent branch: each entry is written, and kept only if the end advances.
"""

from vsframe.data.column import Array
from vsframe.runtime import jit
from vsframe.runtime.bitset import BIT
from vsframe.solvers.chains.hitting_sets.state import (
    OWNER_OFFSET,
    State,
    branch_on_set,
    count_candidates,
    emit_solutions,
)


@jit.helper
def select_branch(s: State, depth: int) -> int:
    """Return the lowest element of `branches`, or -1."""
    for w in range(s.branches.shape[1]):
        if s.branches[depth, w] != 0:
            return 64 * w + jit.count_trailing_zeros(s.branches[depth, w])
    return -1


@jit.helper
def create_child(s: State, depth: int, element: int) -> None:
    """Write the lists of the child that chooses `element`."""
    word, bit = element >> 6, BIT[element & 63]
    critical_end, unhit_end = s.critical_ends[depth], s.unhit_ends[depth]
    owner = depth + s.cursor[OWNER_OFFSET]
    for i in range(s.critical_ends[depth - 1], s.critical_ends[depth]):
        s.critical[critical_end], s.owners[critical_end] = s.critical[i], s.owners[i]
        critical_end += s.columns[word, s.critical[i]] & bit == 0
    for i in range(s.unhit_ends[depth - 1], s.unhit_ends[depth]):
        set_index = s.unhit[i]
        is_hit = s.columns[word, set_index] & bit != 0
        s.critical[critical_end], s.owners[critical_end] = set_index, owner
        s.unhit[unhit_end] = set_index
        critical_end += is_hit
        unhit_end += not is_hit
    s.critical_ends[depth + 1], s.unhit_ends[depth + 1] = critical_end, unhit_end


@jit.helper
def visit_node(s: State, depth: int, output: Array, count: int) -> int:
    """Append the node's solutions to `output`, select its branches, and return the row count."""
    for w in range(s.chosen.shape[1]):
        _drop_redundant(s, depth, w)
        completing = s.candidates[depth, w]
        for i in range(s.unhit_ends[depth - 1], s.unhit_ends[depth]):
            completing &= s.columns[w, s.unhit[i]]
        s.candidates[depth, w] ^= completing
        count = emit_solutions(s, depth, w, completing, output, count)
    best, min_size = 0, 1 << 30
    for i in range(s.unhit_ends[depth - 1], s.unhit_ends[depth]):
        size = count_candidates(s, depth, s.unhit[i])
        if size < min_size:
            best, min_size = i, size
    branch_on_set(s, depth, s.unhit[best])
    return count


@jit.helper
def _drop_redundant(s: State, depth: int, w: int) -> None:
    """Drop the candidates in word `w` that are in all the critical sets of some owner."""
    owner_count = depth + s.cursor[OWNER_OFFSET]
    for owner in range(owner_count):
        s.owner_intersections[owner] = -1
    for i in range(s.critical_ends[depth - 1], s.critical_ends[depth]):
        s.owner_intersections[s.owners[i]] &= s.columns[w, s.critical[i]]
    redundant = 0
    for owner in range(owner_count):
        redundant |= s.owner_intersections[owner]
    s.candidates[depth, w] &= ~redundant
