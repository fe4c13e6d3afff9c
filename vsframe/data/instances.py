"""Many instances, held by column."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from attrs import frozen

from vsframe.data.column import Array, Column
from vsframe.data.python_input import Row, convert_values, encode_table
from vsframe.data.schema import Instance, Schema

__all__ = ["Instances", "Row"]

_BATCH_SIZE = 4096  # rows converted to tuples at a time
_MISSING_CELL = np.array([None])  # appended to the values, so that code -1 selects it


@frozen(eq=False)
class Instances:
    """A read-only list of instances. Iterating gives tuples, with `None` for a missing value."""

    columns: tuple[Column, ...]

    @classmethod
    def of(cls, rows: Iterable[Row], schema: Schema) -> "Instances":
        """Encode `rows` that have the attributes of `schema`. Their values are not checked.

        `rows` may also be a data frame, an array, a dict of columns or a `Dataset`.
        """
        if isinstance(rows, Instances):
            return rows
        columns = encode_table(rows, schema).select_columns(schema.names)
        return cls(tuple(map(convert_values, columns, schema)))

    def __len__(self) -> int:
        return len(self.columns[0])

    def __iter__(self) -> Iterator[Instance]:
        values = [np.concatenate((column.values, _MISSING_CELL)) for column in self.columns]
        for start in range(0, len(self), _BATCH_SIZE):
            codes = (column.codes[start : start + _BATCH_SIZE] for column in self.columns)
            yield from zip(
                *(v[c].tolist() for v, c in zip(values, codes, strict=True)), strict=True
            )

    def __getitem__(self, row: int) -> Instance:
        return tuple(
            None if (code := column.codes.item(row)) < 0 else column.values.item(code)
            for column in self.columns
        )

    def take(self, rows: Array | Sequence[int] | slice) -> "Instances":
        """Return the instances at `rows`: indices from 0, a slice or a mask."""
        if not isinstance(rows, slice | np.ndarray):
            rows = np.array(rows, np.intp)
        elif isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = np.flatnonzero(rows)
        return Instances(tuple(column.take(rows) for column in self.columns))

    def concat(self, other: "Instances") -> "Instances":
        return Instances(tuple(map(Column.concat, self.columns, other.columns)))

    def is_complete(self) -> Array:
        """Return the mask of the rows that have no missing value."""
        complete = np.ones(len(self), bool)
        for column in self.columns:
            complete &= column.codes >= 0
        return complete
