"""Long delimited text, which Arrow splits into strings. It gives no cell a type."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from attrs import frozen

from vsframe.data.arrow_arrays import encode_arrow_text, to_numpy_array
from vsframe.data.column import Array, Column
from vsframe.data.source_cells import RawColumn
from vsframe.io.inference.numbers import is_numeral
from vsframe.io.row_source import read_cell
from vsframe.runtime.threads import map_in_threads

_DICTIONARY_TYPE = pa.dictionary(pa.int32(), pa.string())


@frozen(eq=False)
class ArrowText:
    """A column of mostly distinct strings, which would be slow to convert to Python objects."""

    cells: Any

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Array | slice) -> "ArrowText":
        if isinstance(rows, slice):
            return ArrowText(self.cells[rows])
        indices = np.ascontiguousarray(rows, np.int64)
        buffers = [None, pa.py_buffer(indices)]  # `pa.array` would import pandas
        return ArrowText(self.cells.take(pa.Array.from_buffers(pa.int64(), len(rows), buffers)))

    def encode(self) -> Column:
        return self._column

    @cached_property
    def _column(self) -> Column:
        return _encode_cells(self.cells)

    def extract_numbers(self, pattern: str, decimal: str) -> tuple[Array, Column]:
        """Convert the cells that match `pattern`, which has the `decimal` mark, to floats.

        Returns an array with NaN for any other cell, and the column of those other cells.
        """
        import pyarrow.compute as pc

        is_padded = pc.any(pc.starts_with(self.cells, " ")).as_py()
        cells = pc.ascii_ltrim(self.cells, " ") if is_padded else self.cells
        is_match = pc.match_substring_regex(cells, f"^(?:{pattern})$")
        other_cells = _encode_cells(cells.filter(pc.invert(is_match)))
        matches = cells.filter(is_match) if len(other_cells) else cells
        matches = pc.replace_substring(matches, ",", ".") if decimal == "," else matches
        numbers = np.full(len(self), np.nan)
        if len(matches):
            mask = to_numpy_array(is_match.cast(pa.uint8()).combine_chunks(), np.bool_, 0)
            floats = matches.cast(pa.float64()).combine_chunks()
            numbers[mask] = to_numpy_array(floats, np.float64, np.nan)
        return numbers, other_cells


def split_csv(
    utf8: memoryview, sample: Sequence[Sequence[str]], **dialect: Any
) -> list[RawColumn] | None:
    """Split `utf8`, which starts with the rows `sample`. Return None if its rows are uneven."""
    types = {
        str(index): pa.string() if _has_distinct_numbers(cells) else _DICTIONARY_TYPE
        for index, cells in enumerate(zip(*sample, strict=True))
    }
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(utf8)),
            pyarrow.csv.ReadOptions(
                column_names=[*types], block_size=max(2**20, 2000 * len(types))
            ),
            pyarrow.csv.ParseOptions(**dialect),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=types),
        )
    except pa.ArrowInvalid:
        return None
    return map_in_threads(_to_raw_column, table.columns)


def _has_distinct_numbers(cells: Sequence[str]) -> bool:
    return 2 * sum(map(is_numeral, set(cells))) > len(cells)


def _to_raw_column(cells: Any) -> RawColumn:
    return _encode_cells(cells) if cells.type == _DICTIONARY_TYPE else ArrowText(cells)


def _encode_cells(cells: Any) -> Column:
    if not len(cells):
        return Column.from_cells([])
    column = encode_arrow_text(cells)
    return column.recode([read_cell(text.lstrip(" ")) for text in column.values.tolist()])
