"""The searches against brute force: interpreted and compiled, unsharded and sharded."""

import itertools
import math
import random
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from tests import instances
from vsframe.runtime import bitset, jit, resumable_search
from vsframe.runtime.timeout import count_steps
from vsframe.solvers.chains import (
    box_decomposition,
    component,
    component_caching,
    dominance,
    dpll_counter,
    hitting_sets,
    model_counter,
)

KERNELS = [
    hitting_sets.KERNEL,
    dpll_counter.KERNEL,
    component_caching.KERNEL,
    box_decomposition.KERNEL,
    dominance.KERNEL,
]


@pytest.fixture(params=["interpreted", "compiled"])
def is_compiled(request, monkeypatch):
    for kernel in KERNELS:
        if request.param == "compiled":
            kernel.compile()
        else:
            monkeypatch.setattr(kernel, "compiled", None)
            monkeypatch.setattr(kernel, "compile", lambda: None)
    return request.param == "compiled"


def build_allowed_grid(points, tops):
    allowed = np.ones([top + 1 for top in tops], bool)
    for point in points:
        allowed[tuple(slice(cell, None) for cell in point)] = False
    return allowed


def find_maximal_points(allowed):
    maximal = allowed.copy()
    for axis in range(allowed.ndim):
        below, above = np.moveaxis(maximal, axis, 0), np.moveaxis(allowed, axis, 0)
        below[:-1] &= ~above[1:]
    return sorted(map(tuple, np.argwhere(maximal).tolist()))


def run_shards(search, shard_count):
    return [
        result for shard_index in range(shard_count) for result in search(shard_index, shard_count)
    ]


def sets_to_flags(sets, n):
    return np.array([[j in s for j in range(n)] for s in sets])


def assert_hitting_sets_match_enumeration(sets, n, shard_count, rng):
    flags = sets_to_flags(sets, n)
    indices = rng.sample([0, 1, 2, 30, 61, 62, 63, 64, 65, 100, 126, 127, 128, 191], n)
    wide = np.zeros((len(flags), 192), bool)
    wide[:, indices] = flags
    graph = hitting_sets.Hypergraph(bitset.pack_rows(wide))
    blocks = run_shards(partial(hitting_sets.iter_minimal_hitting_sets, graph), shard_count)
    actual = 1 - bitset.unpack_rows(np.concatenate(blocks), 192)[:, indices]
    expected = find_maximal_points(build_allowed_grid(flags.astype(int), [1] * n))
    assert sorted(map(tuple, actual.tolist())) == expected


@pytest.mark.parametrize("shard_count", [1, 3])
def test_list_nodes_find_every_minimal_hitting_set_once(is_compiled, shard_count):
    for seed in range(25 if is_compiled else 6):
        rng = random.Random(seed)
        n = rng.randint(3, 14)
        sets = instances.generate_random_sets(n, rng.randint(1, 25), 0.3, seed)
        assert_hitting_sets_match_enumeration(sets, n, shard_count, rng)


@pytest.mark.parametrize("max_list_length", [1, 12])
def test_bitset_nodes_find_every_minimal_hitting_set_once(
    is_compiled, max_list_length, monkeypatch
):
    """Small sets cause unit propagation. With 12, subtrees are converted to list nodes."""
    monkeypatch.setattr(hitting_sets.state, "_MAX_LIST_ONLY_SETS", max_list_length)
    monkeypatch.setattr(hitting_sets.state, "_MIN_LIST_LENGTH", max_list_length)
    monkeypatch.setattr(hitting_sets.state, "_MIN_LIST_WORDS", 0)
    if not is_compiled:
        monkeypatch.setattr(hitting_sets.bitset_nodes, "_BLOCK_WORDS", 1)
    for seed in range(150 if is_compiled else 5):
        rng = random.Random(seed)
        n, sizes = rng.randint(7, 14), rng.choice([[2], [1, 2, 3, 3], [2, 3, 5], [3], [4, 6]])
        sets = [rng.sample(range(n), rng.choice(sizes)) for _ in range(rng.choice([15, 30, 140]))]
        assert_hitting_sets_match_enumeration(sets, n, rng.choice([1, 3]), rng)


def test_subsumed_owners_are_pruned():
    """Without that rule the search visits over 100,000 nodes, 4,096 at most in a slice."""
    words = bitset.pack_rows(sets_to_flags(instances.build_self_dual_fano_sets(30), 30))
    hitting_sets.KERNEL.compile()
    blocks = list(hitting_sets.iter_minimal_hitting_sets(hitting_sets.Hypergraph(words), 0, 1))
    assert sum(map(len, blocks)) == len(words)
    assert len(blocks) < 15


def count_subsets_avoiding(sets, n):
    subsets, allowed = np.arange(1 << n, dtype=np.uint32), np.ones(1 << n, bool)
    for mask in (sum(1 << j for j in s) for s in sets):
        allowed &= subsets & mask != mask
    return int(allowed.sum())


@pytest.mark.parametrize("shard_count", [1, 3])
def test_dpll_count_matches_enumeration(is_compiled, shard_count, monkeypatch):
    if not is_compiled:  # so that the search reaches the depth at which it is sharded
        monkeypatch.setattr(dpll_counter, "_SHARD_DEPTH", 2)
    for seed in range(16 if is_compiled else 5):
        rng = random.Random(seed)
        n = rng.choice([3, 7, 19, 20, 21] if is_compiled else [4, 19])
        sets = instances.generate_random_sets(
            n, rng.choice([4, 12, 40]), rng.choice([0.2, 0.5]), seed
        )
        indices = rng.sample([*range(55, 72), *range(120, 135)], n)
        masks = [sum(1 << indices[j] for j in s) for s in [range(n), *sets]]
        words = bitset.to_words(masks, 135)
        partial_counts = run_shards(
            partial(dpll_counter.count_avoiding, words[1:], words[0]), shard_count
        )
        assert sum(partial_counts) == count_subsets_avoiding(sets, n)


@pytest.mark.parametrize("shard_count", [1, 3])
def test_dpll_count_is_exact_with_equivalent_elements(is_compiled, shard_count):
    """Each element becomes a group of k, which 1 subset contains and 2^k - 1 subsets do not."""
    for seed in range(6 if is_compiled else 3):
        rng = random.Random(seed)
        sizes = [rng.choice([1, 1, 2, 3, 5, 13, 40, 70]) for _ in range(13 if is_compiled else 9)]
        indices = iter(rng.sample(range(sum(sizes)), sum(sizes)))
        groups = [sum(1 << next(indices) for _ in range(size)) for size in sizes]
        sets = instances.generate_random_sets(len(sizes), rng.choice([15, 60]), 0.4, seed)
        expected = sum(
            math.prod(
                2**size - 1
                for size, is_contained in zip(sizes, contained, strict=True)
                if not is_contained
            )
            for contained in itertools.product([False, True], repeat=len(sizes))
            if not any(all(contained[j] for j in s) for s in sets)
        )
        masks = [sum(groups), *(sum(groups[j] for j in s) for s in sets)]
        words = bitset.to_words(masks, sum(sizes))
        partial_counts = run_shards(
            partial(dpll_counter.count_avoiding, words[1:], words[0]), shard_count
        )
        assert sum(partial_counts) == expected


def test_component_caching_count_matches_enumeration(is_compiled, monkeypatch):
    monkeypatch.setattr(model_counter, "_is_sparse", lambda sets, union: True)
    for seed in range(40 if is_compiled else 8):
        rng = random.Random(seed)
        sets = instances.generate_random_sets(
            17, rng.choice([10, 25, 90]), rng.choice([0.2, 0.4]), seed
        )
        masks = {sum(1 << j for j in s) for s in sets}
        assert model_counter.count_avoiding(masks, 2**17 - 1) == count_subsets_avoiding(sets, 17)


def test_the_two_counters_agree_beyond_one_word(monkeypatch):
    for seed in range(2):
        masks = {sum(1 << j for j in s) for s in instances.generate_random_sets(70, 70, 0.05, seed)}
        masks = {mask for mask in masks if mask.bit_count() > 1}
        counts = set()
        for is_sparse in True, False:
            monkeypatch.setattr(
                model_counter, "_is_sparse", lambda sets, union, is_sparse=is_sparse: is_sparse
            )
            counts.add(model_counter.count_avoiding(masks, 2**70 - 1))
        assert len(counts) == 1


def generate_component(rng, chains, top, count):
    points = rng.integers(1, top + 1, (count, chains)) * (rng.random((count, chains)) < 0.7)
    points = np.vstack([points[points.any(axis=1)], np.full(chains, top)])
    return points.astype(np.uint8), np.full(chains, top)


@pytest.mark.parametrize("shard_count", [1, 3])
def test_maximal_corners_match_enumeration_with_ties(is_compiled, shard_count):
    for seed in range(40 if is_compiled else 8):
        rng = np.random.default_rng(seed)
        points, tops = generate_component(
            rng, rng.integers(1, 7), rng.integers(2, 6), rng.integers(40)
        )
        search = partial(box_decomposition.iter_maximal_corners, points, tops + 1)
        actual = np.concatenate(run_shards(search, shard_count)) - 1
        assert sorted(map(tuple, actual.tolist())) == find_maximal_points(
            build_allowed_grid(points, tops)
        )


@pytest.mark.parametrize("scale", [1, 10**4, 10**17, 10**30, 0.01])
def test_weights_are_exact_at_any_size(is_compiled, scale):
    for seed in range(12 if is_compiled else 3):
        rng = np.random.default_rng(seed)
        points, tops = generate_component(rng, rng.integers(1, 6), 4, rng.integers(50))
        cells = rng.integers(0, 2, len(tops)).tolist()
        widths = [[int(w) * scale + 1 for w in rng.integers(0, 9, 5)] for _ in tops]
        tails = [[sum(row[i:]) for i in range(5)] + [0] for row in widths]
        expected = sum(
            math.prod(map(list.__getitem__, widths, point))
            for point in np.argwhere(build_allowed_grid(points, tops)).tolist()
            if all(map(int.__ge__, point, cells))
        )
        weight = component.ConnectedComponent(list(range(len(tops))), points).compute_weight_above(
            cells, tails
        )
        assert weight == (pytest.approx(expected, rel=1e-12) if scale < 1 else expected)


def test_dominance_matches_pairwise_comparison(is_compiled):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        points, queries = rng.integers(0, 3, (2, 60, 70), np.uint8) * (
            rng.random((2, 60, 70)) < [[[0.04]], [[0.7]]]
        )
        rows = set(map(tuple, points.tolist()))
        expected = [p for p in rows if not any(q != p and all(map(int.__le__, q, p)) for q in rows)]
        assert sorted(map(tuple, dominance.find_minimal_points(points).tolist())) == sorted(
            expected
        )
        minimal = dominance.find_minimal_points(np.unique(points, axis=0), are_distinct=True)
        assert sorted(map(tuple, minimal.tolist())) == sorted(expected)
        points = points[points.sum(axis=1) > 3]
        above = [(points <= query).all(axis=1).any() for query in queries]
        assert dominance.is_forbidden(points, queries).tolist() == above


def test_compiled_code_resumes_an_interpreted_search(monkeypatch):
    monkeypatch.setattr(hitting_sets.KERNEL, "compiled", None)
    monkeypatch.setattr(jit, "get_compile_threshold", lambda: math.inf)
    monkeypatch.setattr(hitting_sets.KERNEL, "_interpreted_seconds", 0)
    words = bitset.pack_rows(sets_to_flags(instances.generate_random_sets(20, 100, 0.3), 20))
    blocks = hitting_sets.iter_minimal_hitting_sets(hitting_sets.Hypergraph(words), 0, 1)
    first = list(itertools.islice(blocks, 3))
    assert hitting_sets.KERNEL.compiled is None
    hitting_sets.KERNEL.compile()
    actual = np.concatenate([*first, *blocks])
    assert len(actual) == len(np.unique(actual)) == 620


@pytest.mark.parametrize("is_precompiled", [False, True])
def test_slice_sizes_under_a_step_limit_do_not_depend_on_earlier_compiles(is_precompiled):
    kernel = SimpleNamespace(compiled=object() if is_precompiled else None)
    kernel.compile = partial(setattr, kernel, "compiled", object())
    with count_steps():
        step_counts = list(itertools.islice(resumable_search.iter_step_counts(kernel, 1, 100), 40))
    assert step_counts == [64] * 32 + [4096] * 8
