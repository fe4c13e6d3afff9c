"""Reading a further table by the rules of the training table."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from attrs import evolve

from vsframe.data.attributes import Attribute
from vsframe.data.column import Column
from vsframe.data.dataset import Dataset, widen_schema
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.data.source_cells import SourceCells
from vsframe.data.source_metadata import MISSING, SourceMetadata
from vsframe.errors import BadInput, did_you_mean, some_of
from vsframe.io.columns import read_weights
from vsframe.io.inference.coercion import coerce_column, fill_missing
from vsframe.io.inference.header import parse_with_schema
from vsframe.io.inference.labels import drop_unlabelled_rows, get_label_key, match_labels
from vsframe.io.inference.normalization import format_cell, get_name_key, normalize_text
from vsframe.io.raw_table import RawTable
from vsframe.io.row_source import RowSource
from vsframe.io.sources import is_file, open_source, read_python_table
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint


class NewRows(NamedTuple):
    """New `instances`, with the `table` of all their input cells as written.

    Columns such as ids come first, then the attributes, then the label if there is one.
    """

    instances: Instances
    table: RawTable

    @property
    def names(self) -> tuple[str, ...]:
        return self.table.names

    @property
    def columns(self) -> list[Column]:
        return [column.encode() for column in self.table.columns]


def read_instances(
    source: Any, schema: Schema, origin: SourceMetadata | None = None, *, header: bool | None = None
) -> Instances:
    """Read new instances, with or without labels.

    Args:
        source: A file, a frame, an array, a list of rows or a `Dataset`. Its columns are matched
            by name, or by position if they have none.
        schema: The attributes to read.
        origin: The training table's `origin`, which says how that table was read.
        header: Whether a file's first row names the columns; by default it is inferred.
    """
    if isinstance(source, Instances):
        return source
    if isinstance(source, Dataset):
        return Instances.of(source, schema)
    return read_new_rows(source, schema, origin or SourceMetadata(), header).instances


def read_new_rows(
    source: Any, schema: Schema, origin: SourceMetadata, header: bool | None = None
) -> NewRows:
    """Read as `read_instances` does. Columns without a header get the training table's names."""
    with track_task("Reading the instances"):
        table = _open_table(source, schema, origin, header, is_labelled=False)
        indices, names = _match_columns(table, schema, origin, is_labelled=False)
        instances = _coerce_instances(table, indices, schema, origin)
    others = sorted(set(range(len(names))) - set(indices))
    labels = [i for i in others if get_name_key(names[i]) == get_name_key(origin.target)]
    order = [*(i for i in others if i not in labels), *indices, *labels]
    columns = tuple(table.columns[i] for i in order)
    return NewRows(instances, evolve(table, names=tuple(names[i] for i in order), columns=columns))


def read_table_with_schema(
    source: Any,
    schema: Schema,
    origin: SourceMetadata,
    positive: Hashable,
    *,
    header: bool | None = None,
) -> Dataset:
    """Read more labelled examples, as `read_instances` does, for the concept `positive`.

    The result's schema is `schema`, widened by their new values.
    """
    with track_task("Reading the table"):
        table = _open_table(source, schema, origin, header, is_labelled=True)
        indices, names = _match_columns(table, schema, origin, is_labelled=True)
        named_table = evolve(table, names=tuple(names))
        weight = origin.weight or table.declarations.weight
        weight_index = named_table.find_column(weight) if weight else None
        label_index = _find_label_index(named_table, {*indices, weight_index}, origin)
        table = drop_unlabelled_rows(table, label_index, origin.classes)
        if weight and weight_index is None:
            table = table.add_note(f"gave each row weight 1, since there is no column {weight}")
        instances = _coerce_instances(table, indices, schema, origin)
        labels = match_labels(table, label_index, origin.classes, positive)
        weights = read_weights(table, weight_index)
    target = origin.target if origin.columns else table.names[label_index]
    classes = tuple(labels.values.tolist())
    raw_columns = {name: table.columns[i] for name, i in zip(schema.names, indices, strict=True)}
    return Dataset(
        widen_schema(schema, instances),
        instances,
        labels,
        positive,
        table.rows,
        evolve(origin, name=table.name, target=target, classes=classes, notes=table.notes),
        weights,
        source_cells=SourceCells.from_columns(raw_columns, len(table.rows)),
    )


def _open_table(
    source: Any, schema: Schema, origin: SourceMetadata, header: bool | None, is_labelled: bool
) -> RawTable:
    if not is_file(source):
        return read_python_table(source, None if is_labelled else schema)
    table = open_source(source, legacy_encoding=origin.encoding)
    if isinstance(table, RowSource):
        table = parse_with_schema(table, schema, origin, header, is_labelled=is_labelled)
    return evolve(table, decimal=table.decimal or origin.decimal)


def _match_columns(
    table: RawTable, schema: Schema, origin: SourceMetadata, is_labelled: bool
) -> tuple[list[int], Sequence[str]]:
    """Return each attribute's column index, and the name of each column of `table`."""
    if table.names == schema.names:
        return list(range(len(schema))), table.names
    matches_by_name = table.has_header
    if all(name.isdigit() for name in schema.names):  # pandas counts from 0, and vsframe from 1
        has_same_base = ("0" in table.names) == ("0" in origin.columns)
        matches_by_name = matches_by_name and has_same_base and table.names[0].isdigit()
    if matches_by_name:
        indices = list(map(table.find_column, schema.names))
        if None not in indices:
            return [index for index in indices if index is not None], table.names
        if not all(name.isdigit() for name in table.names):
            absent = [name for name, i in zip(schema.names, indices, strict=True) if i is None]
            unmatched = [table.names[i] for i in sorted(set(range(len(table.names))) - {*indices})]
            hint = f" It has {some_of(unmatched)}." if unmatched else ""
            hint += did_you_mean(unmatched[0], absent) if unmatched else ""
            raise BadInput(
                f"{table.name} has no column {some_of(absent)}.{hint}"
                f" It needs the columns of {origin.name}: {some_of(schema.names)}."
            )
    layout = _infer_layout(table, schema, origin, is_labelled)
    positions = {name: index for index, name in reversed(list(enumerate(layout)))}
    return [positions[name] for name in schema.names], layout


def _infer_layout(
    table: RawTable, schema: Schema, origin: SourceMetadata, is_labelled: bool
) -> list[str]:
    """Name unnamed columns as in the training table, with or without those that it left out."""
    attribute_names = set(schema.names)
    all_names = list(origin.columns if attribute_names <= set(origin.columns) else schema.names)
    all_names += [] if origin.target in all_names else [origin.target]
    with_target = [name for name in all_names if name in attribute_names or name == origin.target]
    attributes_only = list(schema.names)
    if table.delimiter:  # a file follows the table's order, and an array the schema's
        attributes_only = [name for name in with_target if name != origin.target]
    without_target = [name for name in all_names if name != origin.target]
    layouts = [attributes_only, with_target, without_target, all_names]
    width = len(table.names)
    if not (fitting := [layout for layout in layouts if len(layout) == width]):
        raise BadInput(
            f"{table.name} has {width} column{'s' * (width > 1)}, and no header that names the"
            f" attributes. Give these {len(schema)}: {some_of(schema.names)}."
        )
    if not is_labelled and fitting[0] == with_target != fitting[-1]:
        # The extra column is either the label or an id.
        cells = table.columns[with_target.index(origin.target)].encode().get_present_values()
        keys = {get_label_key(normalize_text(format_cell(cell))) for cell in cells.tolist()}
        known_keys = {get_label_key(format_cell(label)) for label in origin.classes} | {"?"}
        return with_target if keys <= known_keys else fitting[-1]
    return fitting[0]


def _coerce_instances(
    table: RawTable, indices: Sequence[int], schema: Schema, origin: SourceMetadata
) -> Instances:
    def read_column(index: int, attribute: Attribute) -> Column:
        checkpoint()
        column = coerce_column(table, index, attribute)
        if origin.missing == "value" and (
            not attribute.declared or MISSING in attribute.values[-1:]
        ):
            return fill_missing(column, attribute)
        return column

    return Instances(tuple(map(read_column, indices, schema)))


def _find_label_index(table: RawTable, used: set[int | None], origin: SourceMetadata) -> int:
    """Find the target by name or, if either table gave it none, as the column that is left."""
    unmatched = [index for index in range(len(table.names)) if index not in used]
    if (index := table.find_column(origin.target)) is not None and index in unmatched:
        return index
    if not table.has_header or origin.target.isdigit() or origin.target not in origin.columns:
        if len(unmatched) == 1 or (unmatched and not origin.columns):
            return unmatched[-1]
        if len(table.names) == len(origin.columns) and origin.target in origin.columns:
            return origin.columns.index(origin.target)
    raise BadInput(f"{table.name} has no column {origin.target}. Give the labels under that name.")
