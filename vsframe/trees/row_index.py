"""The rows that satisfy a condition, as a bitset, in memory linear in the rows.

A tree on real values has about as many distinct conditions as rows, so their bitsets cannot all
be kept. Instead each column is sorted once, and a condition selects a range of that order. A
range's bitset is a stored prefix, corrected for the few rows between that prefix and its bound.
"""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache, lru_cache, partial

import numpy as np

from vsframe.data.attributes import Attribute, Numeric
from vsframe.data.column import Array, Column
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.runtime.bitset import BIT, pack_rows, unpack_rows
from vsframe.trees.encoding import rank_values
from vsframe.trees.nodes import compute_offsets
from vsframe.trees.rules import Condition

_PREFIXES_PER_COLUMN = 128
_CACHED_CONDITIONS = 512


class RowIndex:
    """Bitsets over the rows of `instances`. The arrays that it returns must not be modified."""

    def __init__(self, instances: Instances, schema: Schema) -> None:
        self.all_rows = pack_rows(np.ones(len(instances), bool))

        @cache
        def sort_column(name: str) -> _SortedColumn:
            return _SortedColumn(instances.columns[schema.index(name)], schema[name])

        @lru_cache(_CACHED_CONDITIONS)
        def select_rows(condition: Condition) -> Array:
            return sort_column(condition.attribute).select_rows(condition)

        self.select_rows = select_rows

    def filter_rows(self, rows: Array, conditions: Iterable[Condition]) -> Array:
        """Return the subset of the bitset `rows` that satisfies all `conditions`."""
        for condition in conditions:
            rows = rows & self.select_rows(condition)
        return rows


def list_rows(rows: Array) -> Array:
    """Return the indices in the bitset `rows`, ascending."""
    word_indices = rows.nonzero()[0]
    words, bits = unpack_rows(rows[word_indices, None], 64).nonzero()
    indices: Array = word_indices[words] * 64 + bits
    return indices


class _SortedColumn:
    """The rows with a known value, sorted by it. Those of rank `r` begin at `offsets[r]`."""

    def __init__(self, column: Column, attribute: Attribute) -> None:
        if isinstance(attribute, Numeric):
            values, ranks = rank_values(column, attribute)
            # Python's numbers compare exactly, where NumPy would round an integer to a float.
            self.numbers = values.tolist()
        else:
            values, ranks = column.values, column.codes
            self.rank_of = {value: rank for rank, value in enumerate(values.tolist())}
        self.offsets = compute_offsets(np.bincount(ranks[ranks >= 0], minlength=len(values)))
        order = np.argsort(ranks)[len(ranks) - self.offsets[-1] :]
        self.word_indices, self.bits = order >> 6, BIT[order & 63]
        self.stride = len(order) // _PREFIXES_PER_COLUMN + 1
        self.get_stored_prefix = cache(partial(_pack_prefix, order, len(ranks)))

    def select_rows(self, condition: Condition) -> Array:
        if condition.operator in ("<=", ">"):
            rows = self._select_ranks_below(bisect_right(self.numbers, condition.value))
        else:
            rank = self.rank_of.get(condition.value, -1)
            rows = self._select_ranks_below(rank + 1) ^ self._select_ranks_below(max(rank, 0))
        if condition.operator in (">", "!="):
            rows ^= self.get_stored_prefix(len(self.bits))
        return rows

    def _select_ranks_below(self, rank: int) -> Array:
        length = int(self.offsets[rank])
        stored_length = round(length / self.stride) * self.stride
        rows = self.get_stored_prefix(stored_length).copy()
        between = slice(*sorted((length, stored_length)))
        np.bitwise_xor.at(rows, self.word_indices[between], self.bits[between])
        return rows


def _pack_prefix(order: Array, row_count: int, length: int) -> Array:
    flags = np.zeros(row_count, bool)
    flags[order[:length]] = True
    return pack_rows(flags)
