"""Python data as columns. Rows, dicts, frames, arrays and datasets all enter by `encode_table`."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from vsframe.data.arrow_arrays import encode_arrow_text
from vsframe.data.attributes import Attribute, Numeric, Opaque, Temporal, to_python_scalar
from vsframe.data.column import Array, Column, encode_numbers, to_object_array
from vsframe.data.schema import Schema
from vsframe.data.temporal import Moment, convert_moments
from vsframe.errors import BadInput, some_of

Row = Sequence[Any] | Mapping[str, Any]
"""An instance as users give it: values in the schema's order, or by attribute name."""

_MIN_ROWS_FOR_ARROW = 20_000  # from here Arrow encodes text faster than a dict, with its import


class PythonTable(NamedTuple):
    """Unaltered columns. `description` is for messages; `header` is None if they have no names."""

    description: str
    header: Sequence[str] | None
    columns: Sequence[Column]

    def get_names(self) -> Sequence[str]:
        return self.header or [str(number) for number in range(1, len(self.columns) + 1)]

    def select_columns(self, names: tuple[str, ...]) -> Sequence[Column]:
        """Return the columns with these `names`, or all columns if they are only numbered."""
        if self.header == names:
            return self.columns
        columns = dict(zip(self.header or (), self.columns, strict=False))
        if not (absent_names := [name for name in names if name not in columns]):
            return [columns[name] for name in names]
        if len(self.columns) == len(names) and all(map(str.isdigit, columns)):
            return self.columns
        raise BadInput(
            f"{self.description.capitalize()} has no column {some_of(absent_names)}. Give these"
            f" {len(names)}: {some_of(names)}."
        )


def is_frame(source: Any) -> bool:
    # Reading `columns` on a lazy frame would execute its query.
    return hasattr(type(source), "columns")


def encode_table(source: Any, schema: Schema | None = None) -> PythonTable:
    """Encode `source`: rows, a dict of columns, a data frame, an array, instances or a dataset.

    If `schema` is given, each of a sequence of rows must have exactly its attributes.
    """
    if isinstance(source, list | tuple):
        return _encode_rows(source, schema)
    if hasattr(type(source), "labels") and hasattr(type(source), "instances"):
        return PythonTable(source.origin.name, source.schema.names, source.instances.columns)
    if hasattr(type(source), "is_complete"):
        return PythonTable("the instances", None, source.columns)
    if is_frame(source):
        return _encode_frame(source)
    if isinstance(source, Mapping):
        return _encode_mapping(source)
    if hasattr(source, "__array__"):
        array = np.asanyarray(source)
        if array.dtype != object or array.ndim != 1:
            return _encode_matrix(array)
    if not isinstance(source, Iterable):
        raise BadInput(
            f"A {type(source).__name__} is not a table. Give a data frame, an array or a list of"
            " rows."
        )
    return _encode_rows(list(source), schema)


def encode_column(cells: Any) -> Column:
    """Encode `cells`: a series, a flat array or any iterable."""
    if isinstance(cells, np.ndarray):
        return _encode_array(cells)
    if hasattr(cells, "to_frame"):
        return _encode_frame(cells.to_frame()).columns[0]
    return _encode_objects(list(cells))


def convert_values(column: Column, attribute: Attribute | None = None) -> Column:
    """Convert the decimals, dates and times in `column` to ordered values.

    With an `attribute`, they are converted only if it is `Numeric`, and a `Temporal` one also
    takes ISO text.
    """
    if isinstance(attribute, Temporal):
        values = [attribute.to_value(value) for value in column.values.tolist()]
        for value in values:
            if isinstance(value, str | Moment):
                raise BadInput(attribute.refusal(value))
        return column.recode(values)
    if column.values.dtype != object or not isinstance(attribute, Numeric | None):
        return column
    values = column.values.tolist()
    if any(isinstance(value, Decimal) for value in values):
        return column.recode([_convert_decimal(value) for value in values])
    if attribute is None and values and all(isinstance(value, Moment) for value in values):
        return column.recode(convert_moments(values) or values)
    return column


def _convert_decimal(value: Any) -> Any:
    if not isinstance(value, Decimal):
        return value
    return int(value) if value.is_finite() and value == int(value) else float(value)


def _encode_rows(rows: Sequence[Any], schema: Schema | None) -> PythonTable:
    names: Sequence[Any]
    if schema is not None:
        names = header = schema.names
    elif rows and all(isinstance(row, Mapping) for row in rows):
        keys = dict.fromkeys(key for row in rows for key in row)
        return _encode_mapping({key: [row.get(key) for row in rows] for key in keys})
    else:
        width = 0 if not rows else len(rows[0]) if hasattr(rows[0], "__len__") else 1
        names, header = [str(number) for number in range(1, width + 1)], None
    ordered_rows = [_order_cells(row, names, number) for number, row in enumerate(rows, 1)]
    cells = zip(*ordered_rows, strict=True) if rows else [()] * len(names)
    is_opaque = [isinstance(attribute, Opaque) for attribute in schema or names]
    return PythonTable("the data", header, list(map(_encode_objects, cells, names, is_opaque)))


def _order_cells(row: Any, names: Sequence[str], row_number: int) -> Sequence[Any]:
    if isinstance(row, tuple | list) and len(row) == len(names):
        return row
    if not isinstance(row, Mapping) and hasattr(row, "keys") and set(names) <= set(row.keys()):
        row = dict(row)  # a data frame's row
    if isinstance(row, Mapping):
        if absent_names := [name for name in names if name not in row]:
            raise BadInput(
                f"Row {row_number} has no {some_of(absent_names)}. Give None if it is unknown."
            )
        return [row[name] for name in names]
    if isinstance(row, str) or not hasattr(row, "__len__"):
        raise BadInput(f"Row {row_number} is {row!r}, not a tuple of values. Write ({row!r},).")
    if len(row) != len(names):
        raise BadInput(
            f"Row {row_number} has {len(row)} values. Give {len(names)}: {some_of(names)}."
        )
    return list(row)


def _encode_mapping(source: Mapping[Any, Any]) -> PythonTable:
    if any(isinstance(cells, str) or not hasattr(cells, "__len__") for cells in source.values()):
        raise BadInput("A dict is a table of columns, each a list. Give one row as [row].")
    if len({len(cells) for cells in source.values()}) > 1:
        raise BadInput("The columns differ in length. Give None for an unknown value.")
    return PythonTable("the data", [*map(str, source)], [*map(encode_column, source.values())])


def _encode_frame(source: Any) -> PythonTable:
    import narwhals as nw
    from narwhals.exceptions import DuplicateError

    try:
        frame = nw.from_native(source)
    except DuplicateError:
        raise BadInput("Two columns of the frame have the same name. Rename one.") from None
    except TypeError:
        raise BadInput(f"A {type(source).__name__} is not a data frame. Give one.") from None
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    columns = list(map(_encode_series, frame.iter_columns()))
    return PythonTable("the frame", list(map(str, frame.columns)), columns)


def _encode_series(series: Any) -> Column:
    import narwhals as nw

    dtype = series.dtype
    min_rows = _MIN_ROWS_FOR_ARROW // 40 if "pyarrow" in sys.modules else _MIN_ROWS_FOR_ARROW
    if dtype.is_integer() or dtype.is_float():
        cells = series.to_numpy()
        if cells.dtype.kind in "iuf" and (cells.dtype.kind == "f") == dtype.is_float():
            return _encode_array(cells)
    elif len(series) >= min_rows and dtype in (nw.String, nw.Categorical, nw.Enum, nw.Boolean):
        with suppress(TypeError, ValueError):  # pandas allows other objects among strings
            return encode_arrow_text(series.to_arrow())
    column = _encode_objects(series.drop_nulls().to_list(), series.name)
    codes = np.full(len(series), -1, np.int32)
    codes[~series.is_null().to_numpy()] = column.codes
    return Column(column.values, codes)


def _encode_matrix(array: Array) -> PythonTable:
    if array.dtype.names and array.ndim == 1:
        names = array.dtype.names
        return PythonTable("the array", names, [_encode_array(array[name]) for name in names])
    if array.ndim != 2:
        raise BadInput(f"The array has shape {array.shape}. Give one of rows and columns.")
    return PythonTable("the array", None, list(map(_encode_array, array.T)))


def _encode_array(cells: Array) -> Column:
    if isinstance(cells, np.ma.MaskedArray):
        return _encode_objects(cells.tolist())
    if cells.size != len(cells):
        raise BadInput(f"A column must have one dimension, got shape {cells.shape}.")
    cells = np.ascontiguousarray(cells).reshape(len(cells))
    if cells.dtype.kind in "iuf":
        return encode_numbers(cells)
    if cells.dtype.kind == "b":
        return Column(to_object_array([False, True]), cells.astype(np.int8))
    if cells.dtype.kind == "M":
        return _encode_objects(list(map(to_python_scalar, cells)))
    return _encode_objects((cells.astype(str) if cells.dtype.kind == "S" else cells).tolist())


def _encode_objects(cells: Sequence[Any], name: str = "a column", opaque: bool = False) -> Column:
    try:
        return Column.from_cells(cells, opaque=opaque)
    except TypeError as error:
        raise BadInput(
            f"A value of {name} is not hashable ({error})."
            " Use a tuple for a list, and a frozenset for a set."
        ) from None
