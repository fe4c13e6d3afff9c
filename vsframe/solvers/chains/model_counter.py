"""Counting where every chain has one step: the subsets that contain none of some given sets.

Each connected component goes to `dpll_counter` if it is small or dense, and to `component_caching`
if it is sparse enough to decompose during the search.
"""

from collections.abc import Collection
from functools import partial, reduce
from operator import or_

import numpy as np

from vsframe.data.column import Array
from vsframe.runtime import bitset, resumable_search
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.chains import component_caching, dpll_counter

_MAX_DENSE_ELEMENTS = 36  # a component with no more elements than this counts as dense
_MAX_CACHED_WIDTH = 22  # up to this treewidth, every component fits in the cache


def count_avoiding(sets: Collection[int], elements: int) -> int:
    """Count the subsets of the mask `elements` that contain none of the masks in `sets`."""
    if 0 in sets:
        return 0
    if excluded := reduce(or_, (s for s in sets if not s & (s - 1)), 0):
        sets = [s for s in sets if not s & excluded]
    unions = bitset.find_components(sets)
    total = 1 << (elements & ~excluded & ~sum(unions)).bit_count()
    for union in unions:
        total *= _count_component([s for s in sets if s & union], union)
    return total


def _count_component(sets: list[int], union: int) -> int:
    if len(sets) == 1:
        return (1 << union.bit_count()) - 1
    words = bitset.to_words([union, *sets], union.bit_length())
    if not _is_sparse(sets, union):
        dpll_search = partial(dpll_counter.count_avoiding, words[1:], words[0])
        return sum(resumable_search.run_to_completion(dpll_search, dpll_counter.KERNEL))
    chains = list(bitset.iter_elements(union))
    flags = bitset.unpack_rows(words[1:], union.bit_length())[:, chains] > 0
    caching_search = partial(
        component_caching.count_avoiding, flags, _compute_min_degree_scores(sets, union)
    )
    return sum(resumable_search.iter_results(caching_search, component_caching.KERNEL))


def _is_sparse(sets: Collection[int], union: int) -> bool:
    """Return whether `union` is large, and most pairs of its elements share no set."""
    size = union.bit_count()
    return size > _MAX_DENSE_ELEMENTS and 3 * sum(s.bit_count() ** 2 for s in sets) < size**2


def _compute_min_degree_scores(sets: list[int], union: int) -> Array:
    """Score each element by its position in a min-degree elimination order: separators are last."""
    neighbours = dict.fromkeys(bitset.iter_elements(union), 0)
    for s in sets:
        for element in bitset.iter_elements(s):
            neighbours[element] |= s
    removed, width = [], 0
    while neighbours:
        checkpoint()
        removed.append(element := min(neighbours, key=lambda e: neighbours[e].bit_count()))
        others = neighbours.pop(element) ^ (1 << element)
        width = max(width, others.bit_count())
        for other in bitset.iter_elements(others):
            neighbours[other] = (neighbours[other] | others) ^ (1 << element)
    order: Array = np.argsort(removed).astype(float)
    # At low treewidth, as in a grid, this order alone is far better than frequency.
    has_low_treewidth = width <= _MAX_CACHED_WIDTH and len(order) >= 6 * width
    order *= len(sets) if has_low_treewidth else 1.5 / len(order)
    return order
