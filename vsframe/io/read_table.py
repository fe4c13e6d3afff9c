"""Reading a table of labelled examples."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from attrs import evolve

from vsframe.data.attributes import Attribute, Text
from vsframe.data.dataset import Dataset, encode_labels, validate_weights
from vsframe.data.schema import Schema
from vsframe.data.source_metadata import SourceMetadata
from vsframe.errors import BadInput, some_of
from vsframe.io.columns import read_attribute_columns, read_weights
from vsframe.io.files import FilePath
from vsframe.io.inference.header import parse_training_table, promote_header_row
from vsframe.io.inference.hints import suggest_target, warn_about_unique_values
from vsframe.io.inference.id_column import has_id_column
from vsframe.io.inference.labels import (
    drop_unlabelled_rows,
    read_labels,
    resolve_positive_label,
    sort_classes,
)
from vsframe.io.inference.numbers import narrow_to_integers
from vsframe.io.raw_table import RawTable
from vsframe.io.row_source import RowSource
from vsframe.io.schema_file import apply_names_file, is_names_file, read_names_file, read_schema
from vsframe.io.sources import open_source, read_python_table
from vsframe.runtime.progress import track_task

ColumnNames = str | int | Iterable[str | int]
"""One column or several, by name or by number from 1."""


def read_table(
    source: Any,
    *,
    target: str | int | None = None,
    positive: Hashable = None,
    schema: Schema | FilePath | None = None,
    ignore: ColumnNames = (),
    categorical: ColumnNames = (),
    text: ColumnNames = (),
    weight: str | int | None = None,
    missing: str = "unknown",
    header: bool | None = None,
    keep_id: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read labelled examples from a file in any supported format, a data frame or an array.

    Args:
        source: A path, "-" for standard input, an open file, a frame, an array or a list of rows.
        target: The column of labels; by default the last.
        positive: The label of the concept. Yes and no, 1 and 0, and the like need none.
        schema: Declared attributes, or a TOML or C4.5 `.names` file. Other columns are inferred.
        ignore: Columns to leave out.
        categorical: Columns whose numbers are unordered categories, or "all".
        text: Columns whose cells are kept as written, or "all".
        weight: The column of row weights.
        missing: With "unknown", a missing cell is None. With "drop", version spaces also ignore
            its row. With "value", it is one more category, except in an ordered column.
        header: Whether the first row names the columns; by default it is inferred.
        keep_id: Keep a first column that only numbers the rows.
        encoding: The encoding of a text file; by default it is detected.
        sheet: The sheet of a workbook; by default the first that holds a table.
    """
    target, weight = (None if name is None else str(name) for name in (target, weight))
    ignore, categorical, text = map(_to_name_list, (ignore, categorical, text))
    with track_task("Reading the table"):
        excluded = [*ignore, *([weight] if weight else [])]
        table, schema = _open_table(source, schema, header, target, excluded, encoding, sheet)
        declarations = table.declarations
        target, weight = target or declarations.target, weight or declarations.weight
        ignored = _find_indices(table, [*ignore, *declarations.ignored], "ignore")
        weight_index = table.get_column_index(weight, "weight") if weight else None
        unused = ignored if weight_index is None else {*ignored, weight_index}
        label_index = _find_target_index(table, target, unused)
        indices = [i for i in range(len(table.names)) if i != label_index and i not in unused]
        if ignored := ignored - {label_index}:
            noun = "column" if len(ignored) == 1 else "columns"
            names = some_of(table.names[i] for i in sorted(ignored))
            table = table.add_note(f"ignored {noun} {names}")
        named_text_indices = _find_indices(table, [n for n in text if n != "all"], "text")
        table = _drop_unlabelled_rows(table, label_index, schema)
        if not keep_id and 0 not in named_text_indices and _starts_with_id(table, indices, schema):
            name = table.names[indices.pop(0)]
            table = table.add_note(
                f"left out column {name}, which numbers the rows (--keep-id keeps it)"
            )
        table, indices, declared = _match_schema(table, indices, label_index, schema)
        categorical_indices = _find_indices(table, categorical, "categorical", indices)
        text_indices = _find_indices(table, text, "text", indices)
        declared = _get_column_types(table, categorical_indices, text_indices) | declared
        categorical_indices |= _find_indices(table, declarations.categorical, "categorical")
        notes = list(table.notes)
        labels = read_labels(table, label_index, declared.get(label_index), positive, notes)
        classes, target_name = labels.values.tolist(), table.names[label_index]
        positive = resolve_positive_label(positive, classes, table.name, target_name)
        columns = read_attribute_columns(table, indices, declared, categorical_indices, missing)
        weights = read_weights(table, weight_index)
    origin = SourceMetadata(
        name=table.name,
        target=target_name,
        columns=table.names,
        classes=tuple(classes),
        missing=missing,
        decimal=table.decimal,
        encoding=table.encoding,
        weight="" if weight_index is None else table.names[weight_index],
    )
    data = Dataset(columns.schema, columns.instances, labels, positive, table.rows, origin, weights)
    notes += columns.notes + ([] if target else suggest_target(data))
    exempt_indices = {*text_indices, *([0] if keep_id else [])}
    notes += warn_about_unique_values(data, {table.names[index] for index in exempt_indices})
    return evolve(
        data, origin=evolve(origin, notes=tuple(notes)), source_cells=columns.source_cells
    )


def from_frame(
    X: Any,
    y: Any,
    *,
    positive: Hashable = None,
    schema: Schema | FilePath | None = None,
    categorical: ColumnNames = (),
    text: ColumnNames = (),
    missing: str = "unknown",
    weights: Any = None,
) -> Dataset:
    """Read instances `X` with labels `y` and row `weights`, using every row and column.

    Labels are not altered. The other parameters are those of `read_table`.
    """
    schema = schema if schema is None or isinstance(schema, Schema) else read_schema(schema)
    table = read_python_table(X)
    labels = sort_classes(narrow_to_integers(encode_labels(y, len(table.rows))))
    table, indices, declared = _match_schema(table, range(len(table.names)), None, schema)
    categorical_indices = _find_indices(table, _to_name_list(categorical), "categorical", indices)
    text_indices = _find_indices(table, _to_name_list(text), "text", indices)
    declared = _get_column_types(table, categorical_indices, text_indices) | declared
    columns = read_attribute_columns(
        table, indices, declared, categorical_indices, missing, keeps_empty=True
    )
    classes = tuple(labels.values.tolist())
    target = name if isinstance(name := getattr(y, "name", None), str) and name else "y"
    return Dataset(
        columns.schema,
        columns.instances,
        labels,
        resolve_positive_label(positive, classes, table.name, target),
        table.rows,
        SourceMetadata(table.name, target, table.names, classes, missing, ".", (*columns.notes,)),
        validate_weights(weights, len(table.rows)),
        source_cells=columns.source_cells,
    )


def _open_table(
    source: Any,
    schema: Schema | FilePath | None,
    header: bool | None,
    target: str | None,
    excluded: Sequence[str],
    encoding: str | None,
    sheet: str | None,
) -> tuple[RawTable, Schema | None]:
    """Return the table with its header resolved, and the schema that is still to be applied."""
    names_file = None
    if schema is not None and not isinstance(schema, Schema):
        names_file = read_names_file(schema) if is_names_file(schema) else None
        schema = None if names_file else read_schema(schema)
    table = open_source(source, encoding, sheet, is_c45=bool(names_file))
    if isinstance(table, RowSource):
        known_names = names_file.names if names_file else schema.names if schema else ()
        default = False if names_file else None
        table = parse_training_table(table, header, target, excluded, known_names, default)
    else:
        table = promote_header_row(table, header, target)
    return apply_names_file(table, names_file) if names_file else table, schema


def _to_name_list(names: ColumnNames) -> list[str]:
    return [str(names)] if isinstance(names, str | int) else list(map(str, names))


def _find_indices(
    table: RawTable, names: Sequence[str], parameter: str, all_indices: Sequence[int] | None = None
) -> set[int]:
    if all_indices is not None and "all" in names:
        return set(all_indices)
    return {table.get_column_index(name, parameter) for name in names}


def _find_target_index(table: RawTable, target: str | None, unused: set[int]) -> int:
    indices = [index for index in range(len(table.names)) if index not in unused]
    if len(indices) < 2:
        remedy = "Separate the columns with commas, semicolons, tabs or spaces."
        if any(mark in table.names[0] for mark in ",;\t"):
            remedy = "Each row is one cell: remove its quotes, or use Text to Columns on the sheet."
        raise BadInput(
            f"{table.name} needs a column of labels and at least one other, and has only"
            f" {some_of(table.names[index] for index in indices) or 'none'}. {remedy}"
        )
    return table.get_column_index(target, "target") if target else indices[-1]


def _drop_unlabelled_rows(table: RawTable, label_index: int, schema: Schema | None) -> RawTable:
    attributes = {**table.declarations.attributes, **{a.name: a for a in schema or ()}}
    if not len(table.rows) and not attributes:
        raise BadInput(
            f"{table.name} has a header and no rows. Add examples, or give --no-header (in Python,"
            " header=False) if that line is one."
        )
    declared = attributes.get(table.names[label_index])
    return drop_unlabelled_rows(table, label_index, declared.values if declared else ())


def _starts_with_id(table: RawTable, indices: Sequence[int], schema: Schema | None) -> bool:
    if len(indices) < 2 or indices[0] != 0:
        return False
    if schema and not table.has_header and len(schema) == len(indices):
        return False
    is_declared = schema is not None and any(table.find_column(name) == 0 for name in schema.names)
    return not is_declared and has_id_column(table)


def _match_schema(
    table: RawTable, indices: Sequence[int], label_index: int | None, schema: Schema | None
) -> tuple[RawTable, list[int], dict[int, Attribute]]:
    """Return `table` with the schema's names, the attributes' indices, and those it declares.

    A schema of all the attributes also gives their order.
    """
    if schema is None:
        return table, list(indices), {}
    if table.has_header or all(name.isdigit() for name in schema.names):
        matched = [table.get_column_index(name, "schema") for name in schema.names]
    elif len(schema) == len(indices):
        matched = list(indices)
    elif label_index is not None and len(schema) == len(indices) + 1:
        matched = sorted([*indices, label_index])
    else:
        raise BadInput(
            f"{table.name} has no header and {len(indices)} attributes, and the schema has"
            f" {len(schema)}. Add a header, or ignore the other columns."
        )
    names = dict(enumerate(table.names)) | dict(zip(matched, schema.names, strict=True))
    if (index_set := set(indices)) <= set(matched):
        indices = [index for index in matched if index in index_set]
    declared = dict(zip(matched, schema, strict=True))
    return evolve(table, names=tuple(names.values())), list(indices), declared


def _get_column_types(
    table: RawTable, categorical_indices: set[int], text_indices: set[int]
) -> dict[int, Attribute]:
    """Return the attributes that the file declares, unless an option overrides them."""
    attributes = {
        index: attribute
        for index, name in enumerate(table.names)
        if (attribute := table.declarations.attributes.get(name))
        if attribute.declared or index not in categorical_indices
    }
    return attributes | {index: Text(table.names[index]) for index in text_indices}
