"""Mapping instances to points on a language's chains, in time linear in the table."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from vsframe.data.column import Array, Column, group_equal_rows, to_narrowest_array
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.errors import TooLarge
from vsframe.language.chains import Chain
from vsframe.runtime.timeout import checkpoint

_MAX_COORDINATES = 10**9
_MAX_CACHED_HEIGHTS = 64  # for each chain
_MAX_CODE_COMPARISONS = 4  # so many vectorized comparisons are faster than one table lookup


def flag_unreachable_rows(schema: Schema, chains: Sequence[Chain], instances: Instances) -> Array:
    """Flag the `instances` that lack a value on an endless chain, which no bound can cover."""
    flags = np.zeros(len(instances), bool)
    for name in {c.attribute for c in chains if c.floor < c.top == math.inf}:
        flags |= instances.columns[schema.index(name)].codes < 0
    return flags


class ChainEmbedding:
    """Instances as points. A missing value is at the floor, its least restrictive completion.

    With `is_missing_at_top` it is at the top instead: a negative forbids only the hypotheses that
    cover all its completions. On an endless chain, it then shares the cell of the highest cut.

    `selected` is a mask of the `instances` to embed, by default all. The others must be at the
    floor, as positives are, so that they add no cut and need not be removed from each column.
    """

    def __init__(
        self,
        schema: Schema,
        chains: Sequence[Chain],
        instances: Instances,
        selected: Array | None = None,
        is_missing_at_top: bool = False,
    ) -> None:
        if selected is not None and np.count_nonzero(selected) < 0.75 * len(selected):
            instances, selected = instances.take(selected), None
        self._is_missing_at_top = is_missing_at_top
        self._selected = slice(None) if selected is None else selected
        self.chains, self.row_count = chains, len(instances)
        self._cached_heights: dict[int, Array] = {}
        columns = dict(zip(schema.names, instances.columns, strict=True))
        self.columns = {
            name: _narrow_codes(columns[name]).drop_unused_values()
            for name in {c.attribute for c in chains}
        }

    def iter_heights(self) -> Iterator[tuple[Chain, Column, Array]]:
        """Each chain, its column, and the height of each of that column's values."""
        for index, chain in enumerate(self.chains):
            checkpoint()
            column = self.columns[chain.attribute]
            if (heights := self._cached_heights.get(index)) is None:
                heights = np.asarray(chain.height(column.values))
                heights = heights.astype(np.int8) if heights.dtype == bool else heights
                heights = _make_comparable(heights, [chain.floor])
                if len(heights) <= _MAX_CACHED_HEIGHTS:
                    self._cached_heights[index] = heights
            yield chain, column, heights

    def is_at_floor(self) -> Array:
        """For each row, whether the hypothesis at the floor covers it, whatever is missing."""
        raised: dict[str, Array] = {}
        for chain, _, heights in self.iter_heights():
            if chain.floor < chain.top:
                raised[chain.attribute] = raised.get(chain.attribute, False) | (
                    heights > chain.floor
                )
        outside = np.zeros(self.row_count, bool)
        for name, values in raised.items():
            outside |= _map_to_flags(self.columns[name], values, missing=True)
        return ~outside[self._selected]

    @cached_property
    def cuts(self) -> list[Array]:
        """For each chain, the heights above its floor that these instances have, in order."""
        self._check_capacity()
        cuts = []
        for chain, column, heights in self.iter_heights():
            chain_cuts = heights[heights > chain.floor]
            chain_cuts = np.unique(chain_cuts) if len(chain_cuts) > 1 else chain_cuts
            if self._is_missing_at_top and chain.floor < chain.top < math.inf:
                is_top_cut = len(chain_cuts) and chain_cuts[-1] == chain.top
                if not is_top_cut and (column.codes[self._selected] < 0).any():
                    chain_cuts = to_narrowest_array([*chain_cuts.tolist(), chain.top])
            cuts.append(chain_cuts)
        return cuts

    def compute_points(self, cuts: Sequence[Array]) -> tuple[Array, Array]:
        """The distinct points, as the cuts reached on each chain, and each row's point."""
        self._check_capacity()
        dtype = np.uint8 if all(len(chain_cuts) < 255 for chain_cuts in cuts) else np.int32
        cells = [
            Column(
                chain_cuts.searchsorted(_make_comparable(heights, chain_cuts), "right").astype(
                    dtype
                ),
                column.codes,
            )
            for chain_cuts, (_, column, heights) in zip(cuts, self.iter_heights(), strict=True)
        ]
        missing = [len(chain_cuts) * self._is_missing_at_top for chain_cuts in cuts]
        if all(len(chain_cuts) <= 1 for chain_cuts in cuts):
            return self._group_binary_points(cells, missing)
        rows = np.arange(self.row_count)[self._selected]
        columns = (
            c.map_to_rows(c.values, m)[self._selected] for c, m in zip(cells, missing, strict=True)
        )
        first, group = group_equal_rows(columns, len(rows))
        first = rows[first]
        self._check_capacity(len(first))
        points = np.empty((len(cells), len(first)), dtype)
        for chain, cell in enumerate(cells):
            points[chain] = cell.take(first).map_to_rows(cell.values, missing[chain])
        return np.ascontiguousarray(points.T), group

    def _group_binary_points(
        self, cells: Sequence[Column], missing: Sequence[int]
    ) -> tuple[Array, Array]:
        """Pack eight chains into a byte, so that sorting and transposing read an eighth as much."""
        self._check_capacity(self.row_count // 8)
        packed = np.zeros((len(cells) // 8 + 1, self.row_count), np.uint8)
        for chain, cell in enumerate(cells):
            checkpoint()
            if not (missing[chain] or np.count_nonzero(cell.values)):
                continue
            flags = _map_to_flags(cell, cell.values > 0, missing[chain] > 0)
            packed[chain // 8] |= flags.view(np.uint8) * np.uint8(128 >> chain % 8)
        if 8 * len(packed) < self.row_count.bit_length():  # a table of all points avoids sorting
            packed = packed[:, self._selected]
            first, group = group_equal_rows(packed, packed.shape[1])
            return np.unpackbits(packed.T[first], axis=1, count=len(cells)), group
        is_selected = np.zeros(self.row_count, bool)
        is_selected[self._selected] = True
        order = np.lexsort(packed[::-1])
        order = order[is_selected[order]]
        packed = packed.take(order, axis=1)
        is_first, group = np.ones(len(order), bool), np.empty(self.row_count, np.intp)
        is_first[1:] = (packed[:, 1:] != packed[:, :-1]).any(axis=0)
        group[order] = is_first.cumsum() - 1
        distinct = np.ascontiguousarray(packed.T).compress(is_first, axis=0)
        self._check_capacity(len(distinct))
        return np.unpackbits(distinct, axis=1, count=len(cells)), group[self._selected]

    def _check_capacity(self, points: int = 0) -> None:
        """Each chain needs a cell for each value of its column, and then for each point."""
        values = sum(len(self.columns[chain.attribute].values) for chain in self.chains)
        if max(values, points * len(self.chains)) > _MAX_COORDINATES:
            raise TooLarge(
                f"{self.row_count:,} rows on {len(self.chains):,} chains would not fit in memory."
            )


def _narrow_codes(column: Column) -> Column:
    """Use one byte per code where possible, since the codes are read several times."""
    return (
        Column(column.values, column.codes.astype(np.int8)) if len(column.values) < 128 else column
    )


def _map_to_flags(column: Column, per_value: Array, missing: bool) -> Array:
    """`column.map_to_rows` for Booleans, by comparing codes where few have the rarer flag."""
    if len(column) < 1000 or len(per_value) > 64:
        return column.map_to_rows(per_value, missing)
    table = [missing, *per_value.tolist()]
    common = 2 * sum(table) > len(table)
    rare_codes = [code for code, flag in enumerate(table, -1) if flag != common]
    if len(rare_codes) > _MAX_CODE_COMPARISONS:
        return column.map_to_rows(per_value, missing)
    flags: Array = column.codes == rare_codes[0] if rare_codes else np.zeros(len(column), bool)
    for code in rare_codes[1:]:
        flags |= column.codes == code
    return ~flags if common else flags


def _make_comparable(heights: Array, references: Any) -> Array:
    """NumPy compares a whole number with a float as two floats, which rounds beyond 2^53."""
    references = np.asarray(references)
    rounds = heights.dtype.kind != references.dtype.kind and (abs(references) >= 2**53).any()
    return heights.astype(object) if rounds else heights
