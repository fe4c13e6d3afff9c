"""Values, schemas and datasets to and from plain JSON. Nothing read here is imported or run.

Call the `_from_json` functions within `files.translate_decode_errors`.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time
from fractions import Fraction
from typing import Any

import numpy as np

from vsframe.data.attributes import (
    AnythingBut,
    Attribute,
    Categorical,
    Date,
    DateTime,
    Integer,
    Numeric,
    Opaque,
    Real,
    Text,
    Time,
    to_python_scalar,
)
from vsframe.data.column import Column, to_object_array
from vsframe.data.dataset import Dataset, validate_weights, widen_schema
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.data.source_metadata import MISSING_MODES, SourceMetadata
from vsframe.data.temporal import DateTimeValue, DateValue, TimeValue
from vsframe.errors import BadInput

_ATTRIBUTE_TYPES: dict[str, Any] = {
    "categorical": Categorical,
    "integer": Integer,
    "real": Real,
    "opaque": Opaque,
    "text": Text,
    "date": Date,
    "datetime": DateTime,
    "time": Time,
}

# A value that JSON lacks is written {tag: parts}. For each tag: the type, to parts, from parts.
_TAGGED_TYPES: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "tuple": (tuple, list, tuple),
    "frozenset": (frozenset, lambda items: sorted(items, key=repr), frozenset),
    "set": (set, lambda items: sorted(items, key=repr), set),
    "dict": (dict, lambda mapping: list(map(list, mapping.items())), dict),
    "float": (float, repr, float),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "fraction": (Fraction, lambda f: [f.numerator, f.denominator], lambda two: Fraction(*two)),
    "complex": (complex, lambda z: [z.real, z.imag], lambda two: complex(*two)),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "ordered date": (DateValue, str, Date("date").parse_value),
    "ordered datetime": (DateTimeValue, str, DateTime("datetime").parse_value),
    "ordered time": (TimeValue, str, Time("time").parse_value),
    "anything but": (AnythingBut, lambda other: other.value, AnythingBut),
}
_TAGS = {kind: tag for tag, (kind, _, _) in _TAGGED_TYPES.items()}


def value_to_json(value: Any) -> Any:
    """Encode `value`. A subclass of a supported type is refused, as it would load as its base."""
    value = to_python_scalar(value)
    kind = type(value)
    if value is None or kind in (str, int, bool) or (kind is float and math.isfinite(value)):
        return value
    if kind is list:
        return list(map(value_to_json, value))
    if kind not in _TAGS:
        raise BadInput(
            f"Cannot save {value!r:.60}, which is a {kind.__name__}. Saved files hold no code:"
            " use text, numbers, and tuples or frozensets of them."
        )
    return {_TAGS[kind]: value_to_json(_TAGGED_TYPES[_TAGS[kind]][1](value))}


def value_from_json(saved: Any) -> Any:
    if isinstance(saved, list):
        return list(map(value_from_json, saved))
    if not isinstance(saved, dict):
        return saved
    if len(saved) != 1 or (tag := next(iter(saved))) not in _TAGGED_TYPES:
        raise BadInput(f"{saved!r:.60} is not a value")
    return _TAGGED_TYPES[tag][2](value_from_json(saved[tag]))


def schema_to_json(schema: Schema) -> list[dict[str, Any]]:
    return list(map(_attribute_to_json, schema))


def schema_from_json(saved: Sequence[Mapping[str, Any]]) -> Schema:
    return Schema(map(_attribute_from_json, saved))


def _attribute_to_json(attribute: Attribute) -> dict[str, Any]:
    kinds = [name for name, kind in _ATTRIBUTE_TYPES.items() if type(attribute) is kind]
    if not kinds:
        raise BadInput(f"Cannot save {attribute.name}. Use a built-in attribute type.")
    saved: dict[str, Any] = {"name": attribute.name, "kind": kinds[0]}
    saved |= {"declared": attribute.declared, "cost": attribute.cost}
    if isinstance(attribute, Numeric):
        saved |= {"min": attribute.min, "max": attribute.max}
    if isinstance(attribute, Categorical) and attribute.parents:
        saved["parents"] = list(map(list, attribute.parents.items()))
    is_range = isinstance(attribute, Integer) and None not in (attribute.min, attribute.max)
    if attribute.values and not is_range:
        saved["values"] = list(attribute.values)
    return {key: value_to_json(part) for key, part in saved.items() if part is not None}


def _attribute_from_json(saved: Mapping[str, Any]) -> Attribute:
    parts = {key: value_from_json(part) for key, part in saved.items()}
    if (kind := parts.pop("kind")) not in _ATTRIBUTE_TYPES or not isinstance(parts["name"], str):
        raise BadInput(f"{saved!r:.80} is not an attribute")
    attribute: Attribute = _ATTRIBUTE_TYPES[kind](
        **parts | {"values": tuple(parts.get("values", ()))}
    )
    return attribute


def origin_to_json(origin: SourceMetadata) -> dict[str, Any]:
    return {
        "name": origin.name,
        "target": origin.target,
        "columns": list(origin.columns),
        "classes": value_to_json(list(origin.classes)),
        "missing": origin.missing,
        "decimal": origin.decimal,
        "notes": list(origin.notes),
        "encoding": origin.encoding,
        "weight": origin.weight,
    }


def origin_from_json(saved: Mapping[str, Any]) -> SourceMetadata:
    default = SourceMetadata()
    if (missing := saved.get("missing", default.missing)) not in MISSING_MODES:
        raise BadInput(f"{missing!r:.60} is not a mode for missing cells")
    return SourceMetadata(
        name=str(saved.get("name", default.name)),
        target=str(saved.get("target", default.target)),
        columns=tuple(map(str, saved.get("columns", ()))),
        classes=tuple(value_from_json(saved.get("classes", ()))),
        missing=missing,
        decimal=str(saved.get("decimal", "")),
        notes=tuple(map(str, saved.get("notes", ()))),
        encoding=str(saved.get("encoding", "")),
        weight=str(saved.get("weight", "")),
    )


def dataset_to_json(data: Dataset) -> dict[str, Any]:
    """Encode `data`. Each example is a list of its row number, its values and its label."""
    columns = [*data.instances.columns, data.labels]
    cells = [
        Column(to_object_array(value_to_json(c.values.tolist())), c.codes).tolist() for c in columns
    ]
    return {
        "origin": origin_to_json(data.origin),
        "schema": schema_to_json(data.schema),
        "classes": value_to_json(data.labels.values.tolist()),
        "positive": value_to_json(data.positive),
        "examples": list(zip(data.rows.tolist(), *cells, strict=True)),
        "weights": None if data.weights is None else data.weights.tolist(),
    }


def dataset_from_json(saved: Mapping[str, Any]) -> Dataset:
    schema, examples = schema_from_json(saved["schema"]), saved["examples"]
    width = len(schema) + 2
    for number, example in enumerate(examples, 1):
        if len(example) != width or example[-1] is None:
            raise BadInput(f"example {number} is not a row number, {width - 2} values and a label")
    rows, *cells, labels = zip(*examples, strict=True) if examples else [()] * width
    instances = Instances(
        tuple(map(_column_from_json, cells, (isinstance(a, Opaque) for a in schema)))
    )
    # A column of no rows keeps the order of the classes, including unused ones.
    classes = _column_from_json(saved["classes"]).take(slice(0))
    data = Dataset(
        widen_schema(schema, instances),
        instances,
        classes.concat(_column_from_json(labels)),
        value_from_json(saved["positive"]),
        np.array(rows, np.int64),
        origin_from_json(saved["origin"]),
        validate_weights(saved.get("weights"), len(examples)),
    )
    hash((data.schema, data.positive, data.origin))  # fails if a list stands for a value
    return data


def _column_from_json(cells: Sequence[Any], opaque: bool = False) -> Column:
    if dict in set(map(type, cells)):
        cells = list(map(value_from_json, cells))
    return Column.from_cells(cells, opaque=opaque)
