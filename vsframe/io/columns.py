"""The attribute and weight columns of a table, read according to the options."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from vsframe.data.attributes import Attribute, Categorical, Numeric, Real, infer_attribute
from vsframe.data.column import Array, Column
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.data.source_cells import SourceCells
from vsframe.data.source_metadata import MISSING, MISSING_MODES
from vsframe.errors import BadInput, format_option, some_of
from vsframe.io.inference.coercion import coerce_column, fill_missing
from vsframe.io.inference.column_types import infer_column
from vsframe.io.raw_table import RawTable
from vsframe.runtime.threads import map_in_threads
from vsframe.runtime.timeout import checkpoint

_MAX_ROWS_FOR_CACHE = 1000  # in a longer column, inference is a small part of the work


class AttributeColumns(NamedTuple):
    schema: Schema
    instances: Instances
    source_cells: SourceCells
    notes: list[str]


class _TypedColumn(NamedTuple):
    attribute: Attribute | None  # None if the column has no values
    column: Column
    notes: list[str]


def read_attribute_columns(
    table: RawTable,
    indices: Sequence[int],
    declared: Mapping[int, Attribute],
    categorical_indices: Collection[int],
    missing: str,
    *,
    keeps_empty: bool = False,
) -> AttributeColumns:
    """Read the columns of `table` at `indices`.

    Args:
        table: The cells.
        indices: The attributes' columns, in order.
        declared: The attribute of each column that has one; the others are inferred.
        categorical_indices: The inferred columns whose numbers are categories.
        missing: One of `MISSING_MODES`.
        keeps_empty: Whether an inferred column with no values is kept.
    """
    if missing not in MISSING_MODES:
        raise BadInput(f"{format_option('missing', missing)} must be {' or '.join(MISSING_MODES)}.")

    cache: dict[tuple[int, bool], _TypedColumn] = {}

    def read_column(index: int) -> _TypedColumn | BadInput:
        categorical = index in categorical_indices
        try:
            if index in declared:
                return _read_column(table, index, declared[index], categorical)
            return _infer_with_cache(table, index, categorical, cache)
        except BadInput as error:  # returned, so that threads do not decide which error is first
            return error

    unencoded = [index for index in indices if not isinstance(table.columns[index], Column)]
    results = dict(zip(unencoded, map_in_threads(read_column, unencoded), strict=True))
    attributes, columns, notes, empty_names, changed = [], [], [], [], {}
    for index in indices:
        if isinstance(result := results.get(index) or read_column(index), BadInput):
            raise result
        name, attribute, column = table.names[index], result.attribute, result.column
        if attribute is None and not keeps_empty:
            empty_names.append(name)
            continue
        attribute = attribute or infer_attribute(name, [MISSING])
        if missing == "value" and (filled := fill_missing(column, attribute)) is not column:
            attribute, column = _add_missing_value(attribute), filled
        if column is not table.columns[index]:
            changed[name] = table.columns[index]
        attributes.append(attribute)
        columns.append(column)
        notes += result.notes
    notes += [f"left out {some_of(empty_names)}, with no values"] if empty_names else []
    try:
        schema = Schema(attributes)
    except BadInput as error:
        raise BadInput(f"In {table.name}: {error}") from None
    source_cells = SourceCells.from_columns(changed, len(table.rows))
    return AttributeColumns(schema, Instances(tuple(columns)), source_cells, notes)


def _infer_with_cache(
    table: RawTable, index: int, categorical: bool, cache: dict[tuple[int, bool], _TypedColumn]
) -> _TypedColumn:
    """Infer once for the columns of a wide table that share their array of distinct cells."""
    raw = table.columns[index]
    is_long = len(raw) > _MAX_ROWS_FOR_CACHE
    if is_long or not isinstance(raw, Column) or raw.drop_unused_values() is not raw:
        return _read_column(table, index, None, categorical)
    key = id(raw.values), categorical
    if (cached := cache.get(key)) and cached.attribute:
        column = (
            raw if cached.column.values is raw.values else Column(cached.column.values, raw.codes)
        )
        return _TypedColumn(evolve(cached.attribute, name=table.names[index]), column, [])
    result = _read_column(table, index, None, categorical)
    if result.column.codes is raw.codes and not result.notes:
        cache[key] = result
    return result


def _read_column(
    table: RawTable, index: int, attribute: Attribute | None, categorical: bool
) -> _TypedColumn:
    checkpoint(index / len(table.names))
    notes: list[str] = []
    if attribute is None:
        column = infer_column(table, index, notes, categorical=categorical)
    else:
        column = coerce_column(table, index, attribute)
        if attribute.declared or (not len(column) and not attribute.values):
            return _TypedColumn(attribute, column, notes)
        if attribute.values or not isinstance(attribute, Numeric):
            return _TypedColumn(attribute.widened(column.values.tolist()), column, notes)
    if not len(column.values):
        return _TypedColumn(None, column, notes)
    inferred = column.infer_attribute(table.names[index], categorical=categorical and not attribute)
    return _TypedColumn(
        evolve(inferred, cost=attribute.cost) if attribute else inferred, column, notes
    )


def _add_missing_value(attribute: Attribute) -> Attribute:
    if attribute.declared and isinstance(attribute, Categorical):
        return evolve(attribute, values=(*attribute.values, MISSING))
    return attribute.widened([MISSING])


def read_weights(table: RawTable, index: int | None) -> Array | None:
    """Return the weights in column `index` of `table`, if any, times those of the format itself."""
    if index is None:
        return table.weights
    column = coerce_column(table, index, Real(table.names[index], min=0))
    if (is_missing := column.codes < 0).any():
        message = "the weight is missing. Give a number of at least 0."
        raise table.make_cell_error(index, is_missing, message)
    weights = column.map_to_rows(column.values.astype(np.float64))
    return weights if table.weights is None else weights * table.weights
