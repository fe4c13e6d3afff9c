"""Connected components of chains that share negatives, and the choice of search for each."""

import math
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen

from vsframe.data.column import Array
from vsframe.runtime import bitset, resumable_search
from vsframe.solvers.chains import box_decomposition, dominance, hitting_sets, model_counter

Weights = Sequence[Any]
"""For each cell of a chain, the weight in or above it; then a 0."""

MAX_STORED_BYTES = 1 << 30
"""Maximal points are stored up to this size. Beyond it they are only counted."""

_MAX_CACHED_BLOCKS = 256
_UNION_SAMPLE_SIZE = 512


@frozen
class Block:
    """Stored result rows. Consecutive results differ little, so wide rows are compressed."""

    content: bytes
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    is_compressed: bool

    @classmethod
    def from_rows(cls, rows: Array) -> "Block":
        is_wide = rows.shape[1] * rows.itemsize > 32
        rows = np.ascontiguousarray(rows)
        content = zlib.compress(rows.data, 1) if is_wide else rows.tobytes()
        return cls(content, rows.shape, rows.dtype, is_wide)

    def to_rows(self) -> Array:
        content = zlib.decompress(self.content) if self.is_compressed else self.content
        return np.frombuffer(content, self.dtype).reshape(self.shape)


def split_components(points: Array) -> list["ConnectedComponent"]:
    """Split the minimal `points` into components. The region is the product of their regions."""
    components, supports = [], dominance.pack_supports(points)
    for union in sorted(_find_unions(supports)):
        chains = list(bitset.iter_elements(union))
        if len(chains) == points.shape[1]:
            return [ConnectedComponent(chains, points, supports)]
        rows = points.take(chains, axis=1)
        components.append(ConnectedComponent(chains, rows[rows.any(axis=1)]))
    return components


def _find_unions(supports: Array) -> list[int]:
    """Return the chains of each component as a mask.

    Python handles each support slowly, so those within a sample's largest component are dropped
    first, for as long as that is effective.
    """
    unions: list[int] = []
    while (count := len(supports)) > _UNION_SAMPLE_SIZE:
        sample = supports[np.random.default_rng(0).integers(count, size=_UNION_SAMPLE_SIZE)]
        unions = bitset.find_components([*unions, *bitset.to_integers(sample)])
        largest = bitset.to_words([max(unions, key=int.bit_count, default=0)], 64 * sample.shape[1])
        supports = supports.compress(bitset.count_elements(supports & ~largest) > 0, axis=0)
        if len(supports) > 0.9 * count:
            break
    return bitset.find_components([*unions, *bitset.to_integers(supports)])


class ConnectedComponent:
    """`points` has a column for each of `chains`, with cells from 0 to `tops` inclusive."""

    def __init__(self, chains: list[int], points: Array, supports: Array | None = None) -> None:
        self.chains, self.points = chains, points
        self._words = dominance.pack_supports(points) if supports is None else supports
        self.tops = points.max(axis=0).astype(np.int32)
        self.is_binary = bool((self.tops == 1).all())
        self._kernel = hitting_sets.KERNEL if self.is_binary else box_decomposition.KERNEL
        self._blocks: list[Block] | None = None
        if len(points) == 1:  # bounding any one chain excludes it
            self._blocks = [Block.from_rows(bitset.pack_rows(np.eye(len(chains), dtype=bool)))]

    def iter_maximal_points(self) -> Iterator[list[int]]:
        """Yield each maximal point as its exclusive upper cells; `top + 1` means no bound."""
        streamed: list[Block] = []
        slices = resumable_search.iter_results(self._search_maximal_points, self._kernel)
        for rows in slices if self._blocks is None else map(Block.to_rows, self._blocks):
            for start in range(0, len(rows), 256):
                cells = rows[start : start + 256]
                yield from (
                    2 - bitset.unpack_rows(cells, len(self.chains)) if self.is_binary else cells
                ).tolist()
            if self._blocks is None and len(streamed) <= _MAX_CACHED_BLOCKS:
                streamed.append(Block.from_rows(rows))
        if self._blocks is None and len(streamed) <= _MAX_CACHED_BLOCKS:  # reused by a product
            self._blocks = streamed

    @cached_property
    def maximal_count(self) -> int:
        if self._blocks is not None:
            return sum(block.shape[0] for block in self._blocks)
        stored_bytes = 0

        def iter_counted_blocks(
            shard_index: int, shard_count: int
        ) -> Iterator[tuple[int, Block | None]]:
            nonlocal stored_bytes
            for rows in self._search_maximal_points(shard_index, shard_count):
                block = Block.from_rows(rows) if stored_bytes <= MAX_STORED_BYTES else None
                stored_bytes += len(block.content) if block else 0
                yield len(rows), block

        is_top_costly = self.is_binary and self._graph.occurrences is not None
        results = resumable_search.run_to_completion(
            iter_counted_blocks, self._kernel, is_top_costly=is_top_costly
        )
        blocks = [block for _, block in results if block]
        self._blocks = blocks if len(blocks) == len(results) else None
        return sum(count for count, _ in results)

    def _search_maximal_points(self, shard_index: int, shard_count: int) -> Iterator[Array]:
        if self.is_binary:
            return hitting_sets.iter_minimal_hitting_sets(self._graph, shard_index, shard_count)
        dtype = np.min_scalar_type(self.tops.max() + 1)
        corners = box_decomposition.iter_maximal_corners(
            self.points, self.tops + 1, shard_index, shard_count
        )
        return (block.astype(dtype) for block in corners)

    @cached_property
    def _graph(self) -> hitting_sets.Hypergraph:
        return hitting_sets.Hypergraph(self._words)

    @cached_property
    def _masks(self) -> list[int]:
        return bitset.to_integers(self._words)

    def count_above(self, cells: Sequence[int]) -> int:
        """Count the allowed points at or above `cells`. The component must be binary."""
        free = sum(1 << i for i, cell in enumerate(cells) if cell == 0)
        return model_counter.count_avoiding({mask & free for mask in self._masks}, free)

    def compute_weight_above(self, cells: Sequence[int], weights: Sequence[Weights]) -> Any:
        """Sum `weights` over the allowed points at or above `cells`. It is exact for integers."""
        is_integral = isinstance(weights[0][0], int)
        tails = np.zeros((len(weights), self.tops.max() + 2))
        for row, table in zip(tails, weights, strict=True):
            row[: len(table)] = table if table[0] < 2**63 else 2**63

        def iter_partial_sums(shard_index: int, shard_count: int) -> Iterator[Any]:
            low, high = np.array(cells), self.tops + 1
            for large_boxes, box_weights in box_decomposition.iter_weighted_boxes(
                self.points, low, high, tails, is_integral, shard_index, shard_count
            ):
                yield (
                    _sum_exactly(box_weights) + _sum_box_weights(large_boxes, weights)
                    if is_integral
                    else box_weights.sum()
                )

        terms = resumable_search.run_to_completion(iter_partial_sums, box_decomposition.KERNEL)
        return sum(terms) if is_integral else math.fsum(terms)


def _sum_exactly(weights: Array) -> int:
    high, low = np.divmod(weights.astype(np.int64), 1 << 32)
    return (int(high.sum()) << 32) + int(low.sum())


def _sum_box_weights(boxes: Array, weights: Sequence[Weights]) -> int:
    """Sum the weights of `boxes`. Products use int64 while they fit, then Python integers."""
    if not len(boxes):
        return 0
    total: Any = 1
    product, upper_bound = np.ones(len(boxes), np.int64), 1
    for (low, high), table in zip(boxes.transpose(2, 1, 0), weights, strict=True):
        if upper_bound * table[0] >= 2**63:
            total = total * product.astype(object)
            product, upper_bound = np.ones_like(product, np.int64), 1
        tails = np.array(table, np.int64 if table[0] < 2**63 else object)
        product, upper_bound = product * (tails[low] - tails[high]), upper_bound * table[0]
    return int((total * product.astype(object)).sum())
