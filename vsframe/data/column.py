"""A column of cells, held as its distinct values and one code for each row."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from vsframe.data.attributes import (
    Attribute,
    Integer,
    Real,
    add_placeholder,
    infer_attribute,
    to_python_scalar,
)

Array = NDArray[Any]


@frozen(eq=False)
class Column:
    """Row `i` holds `values[codes[i]]`, or is missing where its code is -1.

    `values` are distinct, in no promised order, and need not all occur. They are int64 or finite
    float64 where that loses nothing, and Python objects otherwise. `codes` are signed integers.
    """

    values: Array
    codes: Array

    @classmethod
    def from_cells(cls, cells: Sequence[Any], *, opaque: bool = False) -> "Column":
        """Encode `cells`. None, NaN and NaT are missing, unless the column is `opaque`."""
        distinct = dict.fromkeys(cells, -1)
        known = [v for v in distinct if opaque or not _is_missing(v)]
        may_promote = known and not opaque and len(distinct) < len(cells)
        if may_promote and isinstance(to_python_scalar(known[0]), int | float):
            known = _promote_equal_numbers(known, cells)
        distinct.update((value, code) for code, value in enumerate(known))
        codes = np.fromiter(map(distinct.__getitem__, cells), np.int32, len(cells))
        return cls(to_object_array(known) if opaque else to_narrowest_array(known), codes)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Array | slice) -> "Column":
        return Column(self.values, self.codes[rows])

    def encode(self) -> "Column":
        """Return `self`. This makes a `Column` a `RawColumn`."""
        return self

    def map_to_rows(self, per_value: Array, missing: Any = 0) -> Array:
        """Index `per_value` by each row's code. A missing cell gets `missing`."""
        return np.append(per_value, np.array(missing, per_value.dtype)).take(self.codes)

    def tolist(self) -> list[Any]:
        """The cells as Python values."""
        cells: list[Any] = self.map_to_rows(self.values.astype(object), None).tolist()
        return cells

    def get_present_values(self) -> Array:
        """The values that occur."""
        return self.values[self._get_usage_mask()]

    def drop_unused_values(self) -> "Column":
        """The same cells, without the values that do not occur."""
        occurs = self._get_usage_mask()
        if np.count_nonzero(occurs) == len(occurs):
            return self
        return Column(self.values[occurs], self.map_to_rows(occurs.cumsum(dtype=np.int32) - 1, -1))

    def recode(self, values: Sequence[Any], missing: Any = None) -> "Column":
        """Replace each value by its entry in `values`, and missing cells by `missing`."""
        lookup = Column.from_cells([*values, missing])
        if lookup.codes.tolist() == [*range(len(values)), -1]:
            return Column(lookup.values, self.codes)
        return Column(lookup.values, lookup.codes.take(self.codes))

    def match_value(self, value: Any) -> Array:
        """Return the mask of the rows that hold `value`."""
        return self.map_to_rows(np.array([own == value for own in self.values.tolist()], bool))

    def _get_usage_mask(self) -> Array:
        occurs = np.zeros(len(self.values) + 1, bool)
        occurs[self.codes[:1000]] = True
        if len(self.codes) > 1000:
            unseen = np.flatnonzero(~occurs[:-1])
            if len(unseen) > 8:
                occurs[self.codes.astype(np.intp)] = True  # faster than NumPy's buffered cast
            else:  # a few vectorized comparisons are much faster than the scatter
                occurs[unseen] = [(self.codes == code).any() for code in unseen.tolist()]
        return occurs[:-1]

    def concat(self, other: "Column") -> "Column":
        if self.values.dtype == other.values.dtype != object:
            values, codes = np.unique(np.append(self.values, other.values), return_inverse=True)
            first, second = np.split(codes.astype(np.int32), [len(self.values)])
            return Column(
                values, np.append(self.map_to_rows(first, -1), other.map_to_rows(second, -1))
            )
        combined = Column.from_cells([*self.values.tolist(), *other.values.tolist()], opaque=True)
        first, second = np.split(combined.codes, [len(self.values)])
        codes = np.concatenate([self.map_to_rows(first, -1), other.map_to_rows(second, -1)])
        untouched = self.values.dtype == object and other.values.dtype == object
        return Column(
            combined.values if untouched else to_narrowest_array(combined.values.tolist()), codes
        )

    def infer_attribute(self, name: str, *, categorical: bool = False) -> Attribute:
        """Infer attribute `name` from the cells; with `categorical`, numbers have no order."""
        present_values = self.get_present_values()
        if categorical or present_values.dtype == object or not len(present_values):
            return infer_attribute(name, present_values.tolist(), categorical=categorical)
        kind = Real if present_values.dtype.kind == "f" else Integer
        if (present_values[1:] < present_values[:-1]).any():
            present_values = np.sort(present_values)
        return kind(name, values=add_placeholder(present_values.tolist()), declared=False)


def _is_missing(value: Any) -> bool:
    # Comparing pandas' NA gives NA, which has no truth value.
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _promote_equal_numbers(values: list[Any], cells: Sequence[Any]) -> list[Any]:
    """True, 1 and 1.0 are equal. Represent them by the widest type, whatever the row order."""
    if len(set(map(type, cells))) == 1:
        return values
    typed_values = [
        to_python_scalar(cell) for _, cell in set(zip(map(type, cells), cells, strict=True))
    ]
    widest = {v: v for kind in (int, float) for v in typed_values if type(v) is kind}
    return [widest.get(value, value) for value in values]


def group_equal_rows(columns: Iterable[Array], count: int) -> tuple[Array, Array]:
    """Group `count` rows by `columns` of non-negative integers.

    Returns one row index for each group, and each row's group.
    """
    keys, span = np.zeros(count, np.int64), 1
    for column in columns:
        radix = int(column.max(initial=0)) + 1
        if span * radix >= 2**63:
            keys, span = np.unique(keys, return_inverse=True)[1], count
        keys *= radix
        keys += column
        span *= radix
    if span > 4 * count:
        keys, span = _encode_distinct(keys, 0).codes.astype(np.int64), count
    rows = np.full(span, -1)
    rows[keys] = np.arange(count)
    is_used = rows >= 0
    return rows[is_used], keys if is_used.all() else (is_used.cumsum() - 1).take(keys)


def encode_numbers(cells: Array) -> Column:
    """Encode a numeric array `cells`, in which NaN is missing."""
    is_float = cells.dtype.kind == "f"
    if is_float and not (is_known := ~np.isnan(cells)).all():
        known = encode_numbers(cells[is_known])
        codes = np.full(len(cells), -1, np.int32)
        codes[is_known] = known.codes
        return Column(known.values, codes)
    low, high = (cells.min().item(), cells.max().item()) if len(cells) else (0, 0)
    dtype = np.float64 if is_float else np.int64
    if max(-low, high) >= (2**53 if is_float else 2**62):
        cells = cells.astype(np.float64 if is_float else object)
    elif high - low < len(cells) and (not is_float or np.array_equal(cells, np.floor(cells))):
        offsets = cells.astype(np.int64) - int(low)  # a narrow range needs no sorting
        return Column(np.arange(int(low), int(high) + 1, dtype=dtype), offsets.astype(np.int32))
    else:
        cells = cells.astype(dtype, copy=False)
        return _encode_distinct(cells, low)
    values, inverse = np.unique(cells, return_inverse=True)
    return Column(values, inverse.astype(np.int32))


def _encode_distinct(cells: Array, minimum: float) -> Column:
    """Encode finite `cells` as `np.unique` does, but with a sort in place of the slower argsort.

    Non-negative floats are ordered as their bits are. Each key has the high bits of a cell's
    offset from `minimum`, and its row index in the low bits.
    """
    index_mask = (1 << len(cells).bit_length()) - 1
    order = (cells - minimum).astype(np.float64, copy=False).view(np.int64)
    order &= ~index_mask
    order |= np.arange(len(cells))
    order.sort()
    order &= index_mask
    sorted_cells = cells.take(order)
    if (sorted_cells[1:] < sorted_cells[:-1]).any():  # some cells differ only in the low bits
        correction = sorted_cells.argsort(kind="stable")  # linear time on nearly sorted input
        order, sorted_cells = order.take(correction), sorted_cells.take(correction)
    is_first, codes = np.ones(len(cells), bool), np.empty(len(cells), np.int32)
    is_first[1:] = sorted_cells[1:] != sorted_cells[:-1]
    codes[order] = is_first.cumsum(dtype=np.int32) - 1
    return Column(sorted_cells.compress(is_first), codes)


def to_object_array(values: Sequence[Any]) -> Array:
    """Return `values` as a flat array of objects, even if they are tuples."""
    return np.fromiter(values, object, len(values))


def to_narrowest_array(values: Sequence[Any]) -> Array:
    """Return `values` in the narrowest array that holds them exactly."""
    values = list(map(to_python_scalar, values))
    kinds = set(map(type, values))
    if kinds and kinds <= {int, float}:
        limit = 2**62 if kinds == {int} else float("inf") if kinds == {float} else 2**53
        if -limit < min(values) and max(values) < limit:
            return np.array(values, np.int64 if kinds == {int} else np.float64)
    return to_object_array(values)
