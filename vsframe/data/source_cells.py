"""The cells of a dataset as they were written, for a language that inspects their text."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
from attrs import frozen

from vsframe.data.column import Array, Column


class RawColumn(Protocol):
    """Cells that have not been interpreted, and may not be dictionary-encoded yet."""

    def __len__(self) -> int: ...

    def take(self, rows: Array | slice) -> "RawColumn": ...

    def encode(self) -> Column: ...


@frozen(eq=False)
class SourceCells:
    """Row `i` of a dataset is row `row_indices[i]` of `tables[table_indices[i]]`.

    Each table has the raw columns by attribute name. A table index of -1 is a row with no source.
    """

    tables: tuple[Mapping[str, RawColumn], ...]
    table_indices: Array
    row_indices: Array

    @classmethod
    def from_columns(cls, columns: Mapping[str, RawColumn], row_count: int) -> "SourceCells":
        """Hold the raw `columns` of one table with `row_count` rows."""
        return cls((columns,), np.zeros(row_count, np.int32), np.arange(row_count, dtype=np.int32))

    @classmethod
    def concat(
        cls,
        first: "SourceCells | None",
        first_row_count: int,
        second: "SourceCells | None",
        second_row_count: int,
    ) -> "SourceCells | None":
        """Concatenate the sources of two datasets, either of which may have none."""
        if not (first or second):
            return None
        first = first or cls((), *np.full((2, first_row_count), -1, np.int32))
        second = second or cls((), *np.full((2, second_row_count), -1, np.int32))
        shifted = np.where(second.table_indices < 0, -1, second.table_indices + len(first.tables))
        return cls(
            first.tables + second.tables,
            np.append(first.table_indices, shifted),
            np.append(first.row_indices, second.row_indices),
        )

    def take(self, rows: Array | slice) -> "SourceCells":
        return SourceCells(self.tables, self.table_indices[rows], self.row_indices[rows])

    def restore_column(self, name: str, column: Column) -> Column:
        """Return `column`, of attribute `name`, with each cell that has a source as written."""
        indices = np.arange(len(column))
        for table_index, table in enumerate(self.tables):
            if name in table:
                is_from_table = self.table_indices == table_index
                indices[is_from_table] = len(column) + self.row_indices[is_from_table]
                column = column.concat(table[name].encode())
        return column.take(indices).drop_unused_values()
