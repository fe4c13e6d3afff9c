"""Answering about an instance as if the schema had first been widened by it.

Otherwise a space learned from negatives alone would be unanimous, and wrong, about new values.
Each instance widens the schema by itself, so that no answer depends on the rest of a batch.

Above a positive example, though, a value that no example has is at most one more chain, which no
complete negative ties to the others. It changes no answer about other values, so one widening
serves the whole batch.
"""

import math
from collections.abc import Iterator

import numpy as np

from vsframe.data.attributes import AnythingBut, Attribute, Integer, Numeric
from vsframe.data.column import Array, Column, group_equal_rows
from vsframe.data.dataset import Dataset, widen_schema
from vsframe.data.instances import Instances, Row
from vsframe.data.schema import Schema
from vsframe.errors import BadInput
from vsframe.language.capabilities import get_capabilities
from vsframe.language.protocol import Language


def find_new_values(language: Language, schema: Schema, instances: Instances) -> dict[int, Array]:
    """Flag, by attribute index, the `instances` whose value `language` does not admit as it is.

    Raises `BadInput` for a value that no widening of `schema` could admit.
    """
    new_flags = {}
    for i, (attribute, viewed) in enumerate(zip(schema, language.schema, strict=True)):
        column = instances.columns[i]
        is_new = ~(attribute if attribute.declared else viewed).admits_each(column.values)
        if is_new.any() and (flags := column.map_to_rows(is_new)).any():
            if attribute.declared:
                widen_schema(schema, instances)  # names the row and the value
            check_usable(viewed, column)
            if is_number_line(viewed):
                row = int(flags.argmax())
                location = f"Row {row + 1} of the new instances: "
                _check_attribute_order(viewed, attribute.widened([instances[row][i]]), location)
            new_flags[i] = flags
    return new_flags


def group_by_schema(
    language: Language, data: Dataset, instances: Instances, is_anchored: bool
) -> Iterator[tuple[Array, Schema | None, Instances]]:
    """Yield the rows that need the same widening, the wider schema (if any) and their instances.

    `is_anchored` says that the answers depend only on hypotheses that cover a positive of `data`.
    No group is empty.
    """
    if not len(instances):
        return
    capabilities, schema = get_capabilities(language), data.schema
    is_shared = capabilities.interchangeable_values and is_anchored and capabilities.chains
    columns, shared_attributes, keys = list(instances.columns), {}, {}
    for i, is_new in find_new_values(language, schema, instances).items():
        column, is_listed = columns[i], bool(language.schema[i].values)
        if is_listed and capabilities.interchangeable_values:  # one new value represents all
            codes = np.where(is_new, column.codes[is_new.argmax()], column.codes)
            columns[i] = column = Column(column.values, codes)
        if is_listed and is_shared and (data.instances.columns[i].codes >= 0).all():
            shared_attributes[i] = schema[i].widened(column.get_present_values().tolist())
            keys[i] = column.codes >= 0  # a missing cell must not complete to another row's value
        else:
            keys[i] = np.where(is_new, column.codes + 1, 0) if is_listed else is_new
    instances = Instances(tuple(columns))
    if not keys:
        yield np.arange(len(instances)), None, instances
        return
    _, group = group_equal_rows(keys.values(), len(instances))
    order = np.argsort(group, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(group[order])) + 1):
        part, attributes = instances.take(rows), list(schema)
        for i in (i for i, key in keys.items() if key[rows[0]]):
            values = part.columns[i].get_present_values().tolist()
            attributes[i] = shared_attributes.get(i) or schema[i].widened(values)
        wider = Schema(attributes)
        yield rows, None if wider == schema else wider, replace_placeholders(wider, part)


def check_usable(viewed: Attribute, column: Column) -> None:
    """Refuse the values of `column` that no widening brings into an attribute as it is `viewed`."""
    for code, value in enumerate(column.values.tolist() if column.values.dtype == object else ()):
        if isinstance(value, AnythingBut) and not viewed.admits(value):
            message = f"{viewed.name} is given as {value!r}. Give an actual value instead."
        elif value in (math.inf, -math.inf) and is_number_line(viewed):
            message = f"{viewed.name} holds {value}. Give a finite number, or None."
        else:
            continue
        if (column.codes == code).any():
            raise BadInput(message)


def check_order_kept(language: Language, wider: Schema) -> None:
    """Refuse a `wider` schema in which a word has turned a number line into categories."""
    for viewed, attribute in zip(language.schema, wider, strict=True):
        _check_attribute_order(viewed, attribute)


def _check_attribute_order(viewed: Attribute, wider: Attribute, location: str = "") -> None:
    if is_number_line(viewed) and not isinstance(wider, Numeric):
        unexpected = next((v for v in wider.values if isinstance(v, str)), wider.values[0])
        raise BadInput(
            f"{location}{viewed.name} holds numbers, and {unexpected!r} is not one. Correct it."
        )


def is_number_line(attribute: Attribute) -> bool:
    return isinstance(attribute, Numeric) and not attribute.values


def is_plain_instance(x: Row, schema: Schema, language_schema: Schema) -> bool:
    """Return whether `x`, read by `schema`, has no placeholder and keeps every number line."""
    return all(map(_is_plain_value, language_schema, Instances.of([x], schema)[0]))


def _is_plain_value(viewed: Attribute, value: object) -> bool:
    if value is None or not is_number_line(viewed):
        return not isinstance(value, AnythingBut)
    widens_to_real = type(viewed) is Integer and type(value) is float and math.isfinite(value)
    return widens_to_real or viewed.admits(value)


def replace_placeholders(schema: Schema, instances: Instances) -> Instances:
    """Replace each `AnythingBut` in `instances` by the value that has replaced it in `schema`."""
    return Instances(tuple(map(_replace_in_column, schema, instances.columns)))


def _replace_in_column(attribute: Attribute, column: Column) -> Column:
    if attribute.declared or column.values.dtype != object:
        return column
    replacements = {
        placeholder: next(value for value in attribute.values if value != placeholder.value)
        for placeholder in column.values.tolist()
        if isinstance(placeholder, AnythingBut) and not attribute.admits(placeholder)
    }
    if not replacements:
        return column
    return Column.from_cells([replacements.get(cell, cell) for cell in column.tolist()])
