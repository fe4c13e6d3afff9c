"""Conversion and validation of the rows given to a tree."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from vsframe.data.attributes import Integer, Real
from vsframe.data.column import Array, Column, to_object_array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.data.source_metadata import SourceMetadata
from vsframe.errors import BadInput, some_of
from vsframe.io.read_instances import read_instances


class SelectedColumns(NamedTuple):
    """Columns of new rows, by attribute index. An array holds numbers, with NaN if missing."""

    row_count: int
    columns: Mapping[int, Column | Array]

    @classmethod
    def from_instances(
        cls, instances: Instances, attribute_indices: Iterable[int]
    ) -> "SelectedColumns":
        return cls(len(instances), {a: instances.columns[a] for a in attribute_indices})


def to_instances(source: Any, schema: Schema, origin: SourceMetadata) -> Instances:
    instances = read_instances(source, schema, origin)
    if len(instances.columns) != len(schema):
        raise BadInput(f"The instances need {len(schema)} values each: {some_of(schema.names)}.")
    return instances


def select_columns(
    source: Any, schema: Schema, origin: SourceMetadata, attribute_indices: list[int]
) -> SelectedColumns:
    """Read only `attribute_indices`. Numeric arrays skip encoding, which is slower than routing."""
    if (cells := _get_source_columns(source, schema, attribute_indices)) is None:
        return SelectedColumns.from_instances(
            to_instances(source, schema, origin), attribute_indices
        )
    columns: dict[int, Column | Array] = {}
    for a, series in cells.items():
        attribute = schema[a]
        is_unbounded = type(attribute) in (Integer, Real) and not attribute.declared
        if is_unbounded and (numbers := _to_numeric_array(series)) is not None:
            columns[a] = numbers
        else:
            single_column = read_instances({attribute.name: series}, Schema([attribute]), origin)
            columns[a] = single_column.columns[0]
    return SelectedColumns(len(source), columns)


def _get_source_columns(
    source: Any, schema: Schema, attribute_indices: list[int]
) -> dict[int, Any] | None:
    """Return the columns at `attribute_indices`, or `None` if matching them needs the reader."""
    if type(source) is np.ndarray and source.shape[1:] == (len(schema),):
        return {a: source[:, a] for a in attribute_indices}
    if type(source).__name__ == "DataFrame":
        names = set(source.columns)
        if len(names) == len(source.columns) and names.issuperset(schema.names):
            return {a: source[schema[a].name] for a in attribute_indices}
    return None


def _to_numeric_array(series: Any) -> Array | None:
    # A nullable integer column with missing values converts to floats, which may round it.
    declared = str(series.dtype).lower()
    if declared.startswith(("float", "int", "uint")):
        numbers: Array = np.asarray(series)
        if numbers.dtype.kind == declared[0]:
            return numbers
    return None


def against_the_rest(data: Dataset) -> Dataset:
    """Return `data` with two classes: its positive label, and "not" that label."""
    classes = to_object_array([data.positive, f"not {data.positive}"])
    return evolve(data, labels=Column(classes, (~data.is_positive()).astype(np.int8)))


def check_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise BadInput(
            f"data must be a Dataset, not a {type(data).__name__}."
            " Make one with vsframe.read_table or Dataset.from_rows."
        )
    if not len(data):
        raise BadInput(f"There are no rows in {data.origin.name}. A tree needs at least one.")
    if not data.get_weights().any():
        raise BadInput(f"All weights in {data.origin.name} are zero. Give a row a positive weight.")


def drop_zero_weight_rows(data: Dataset) -> Dataset:
    is_kept = data.get_weights() > 0
    return data if is_kept.all() else data.take(is_kept)


def check_compatible(data: Dataset, schema: Schema) -> None:
    """Raise `BadInput` unless `data` can evaluate a tree with this `schema`."""
    check_dataset(data)
    if data.schema.names != schema.names:
        raise BadInput(
            f"The attributes of {data.origin.name} are {some_of(data.schema.names)}, and the tree's"
            f" are {some_of(schema.names)}. Give the same ones, in the same order."
        )
