"""Schema files: TOML, or C4.5's `.names`."""

import math
import os
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from typing import Any, NamedTuple

from attrs import evolve

from vsframe.data.attributes import (
    Attribute,
    Categorical,
    Date,
    DateTime,
    Integer,
    Real,
    Text,
    Time,
    is_number,
)
from vsframe.data.schema import Schema
from vsframe.errors import BadInput, did_you_mean, some_of
from vsframe.io.files import FilePath, read_bytes
from vsframe.io.formats.c45 import parse_names_file
from vsframe.io.inference.normalization import format_cell, normalize_text
from vsframe.io.raw_table import Declarations, RawTable
from vsframe.io.sources import convert_to_utf8

_KEYS = ("values", "parents", "min", "max", "cost", "kind")
_KINDS = {kind.__name__.lower(): kind for kind in (Text, Integer, Real, Date, DateTime, Time)}
_KINDS_BY_BOUND_TYPE = {datetime: DateTime, date: Date, time: Time, float: Real}
_FORMS = (
    'Write a list such as ["Sunny", "Rainy"], bounds such as { min = 0, max = 10 }, or a kind'
    ' such as "text".'
)


class NamesFile(NamedTuple):
    """A C4.5 `.names` file: the `names` of all the data's columns, and their `declarations`."""

    path: FilePath
    names: list[str]
    declarations: Declarations


def is_names_file(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith((".names", ".nam"))


def read_names_file(path: FilePath) -> NamesFile:
    return NamesFile(path, *parse_names_file(_read_text(path), str(path)))


def apply_names_file(table: RawTable, names_file: NamesFile) -> RawTable:
    """Return `table` with the column names and declarations of `names_file`."""
    names = names_file.names
    if len(table.names) != len(names):
        raise BadInput(
            f"{table.name} has {len(table.names)} columns, and {names_file.path} declares"
            f" {len(names)}: {some_of(names)}. Give the data that belongs to that file."
        )
    indices = list(map(table.find_column, names)) if table.has_header else []
    if indices and None not in indices[:-1]:
        last = min(set(range(len(names))) - set(indices[:-1]))
        order = [index for index in indices[:-1] if index is not None] + [last]
        table = evolve(table, columns=tuple(table.columns[index] for index in order))
    return evolve(table, names=tuple(names), has_header=True, declarations=names_file.declarations)


def _read_text(path: FilePath) -> str:
    return convert_to_utf8(read_bytes(path), str(path))[0].decode()


def read_schema(path: FilePath) -> Schema:
    """Read the attributes that the file at `path` declares in TOML, or as C4.5's `.names`."""
    if is_names_file(path):
        declarations = read_names_file(path).declarations
        return Schema(a for a in declarations.attributes.values() if a.name != declarations.target)

    import tomllib

    text = _read_text(path)
    try:
        document = tomllib.loads(text if "\n" in text else text.replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"{path} is not valid TOML: {error}. Correct that line; text, and a name with a space"
            " in it, need quotes."
        ) from None
    entries = document.pop("attributes", None)
    if not entries or not isinstance(entries, dict):
        raise BadInput(f"{path} declares no attributes. List them below a line [attributes].")
    if document:
        raise BadInput(f"In {path}, {some_of(document)} must go below [attributes], or be removed.")
    attributes = []
    for name, entry in entries.items():
        try:
            attributes.append(_parse_attribute(normalize_text(name), entry))
        except BadInput as error:
            raise BadInput(f"In {path}, attribute {name}: {error}") from None
    return Schema(attributes)


def _parse_attribute(name: str, entry: Any) -> Attribute:
    entry = {"values": entry} if isinstance(entry, list) else entry
    entry = {"kind": entry} if isinstance(entry, str) and entry in _KINDS else entry
    if not isinstance(entry, dict) or not entry.keys() & {"values", "min", "max", "kind"}:
        raise BadInput(f"{entry!r} gives neither values nor bounds. {_FORMS}")
    for key in entry:
        if key not in _KEYS:
            raise BadInput(f"{key!r} is not one of {some_of(_KEYS)}.{did_you_mean(key, _KEYS)}")
    cost = entry.get("cost", 1)
    if not is_number(cost) or not 0 < cost < math.inf:
        raise BadInput(f"the cost is {cost!r}. Give a number above 0.")
    bounds = [entry.get("min"), entry.get("max")]
    if not entry.keys() & {"values", "parents"}:
        kind = _get_attribute_type(entry.get("kind"), bounds)
        if kind is Text:
            return Text(name, cost=cost)
        low, high = (None if bound in (-math.inf, math.inf) else bound for bound in bounds)
        if bounds == [None, None]:  # the values are those of the table
            return kind(name, cost=cost, declared=False)
        return kind(name, low, high, cost=cost)
    if bounds != [None, None] or "kind" in entry or not isinstance(entry.get("values"), list):
        raise BadInput(f"it needs a list of values or bounds, and not both. {_FORMS}")
    values = list(map(_parse_value, entry["values"]))
    return Categorical(name, values, _parse_parents(entry.get("parents", {}), values), cost=cost)


def _get_attribute_type(kind: Any, bounds: list[Any]) -> Callable[..., Attribute]:
    if kind is None:
        bound_types = set(map(type, bounds))
        return next((k for t, k in _KINDS_BY_BOUND_TYPE.items() if t in bound_types), Integer)
    if not isinstance(kind, str) or kind not in _KINDS:
        raise BadInput(f"the kind is {kind!r}. Give one of {some_of(_KINDS)}.")
    if kind == "text" and bounds != [None, None]:
        raise BadInput("text has no order. Remove min and max.")
    return _KINDS[kind]


def _parse_value(value: Any) -> Any:
    if isinstance(value, list | dict) or value != value:
        raise BadInput(f"{value!r} is not a value. Give text, a number, true or false.")
    return value if isinstance(value, int | float) else normalize_text(str(value))


def _parse_parents(parents: Any, values: list[Any]) -> Mapping[Any, Any]:
    error = BadInput('write its parents as in { square = "polygon", cube = ["solid", "regular"] }.')
    if not isinstance(parents, dict):
        raise error
    values_by_text = {format_cell(value): value for value in values}  # TOML's keys are always text
    parsed = {}
    for key, entry in parents.items():
        groups, child = entry if isinstance(entry, list) else [entry], normalize_text(key)
        if not all(isinstance(group, str) for group in groups):
            raise error
        parsed[values_by_text.get(child, child)] = list(map(normalize_text, groups))
    return parsed
