"""Weka's ARFF files, dense or sparse, with instance weights.

As in Weka, commas and white space both separate tokens, and `%` starts a comment.
"""

import math
import re
from array import array
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from vsframe.data.attributes import Attribute, Categorical, Real, Text
from vsframe.data.column import Column
from vsframe.errors import BadInput, some_of
from vsframe.io.inference.normalization import normalize_name
from vsframe.io.raw_table import Declarations, RawTable
from vsframe.io.row_source import encode_rows

_START = re.compile(rb"(?:\s*%[^\r\n]*[\r\n])*+\s*@(?:relation|attribute)\s", re.IGNORECASE)
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%.*|[{}'"]|[^\0- ,{}%'"]+""")
_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_CONTROL_CHARACTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"
_DATE_FORMAT_TOKEN = re.compile(r"'[^']*'|([A-Za-z])\1*|%")
# Java's SimpleDateFormat letters, by increasing run length, as directives of `strptime`.
_DATE_DIRECTIVES = {
    "y": "YyY", "M": "mmbB", "d": "d", "D": "j", "E": "aaaA", "H": "H", "h": "I", "a": "p",
    "m": "M", "s": "S", "S": "f", "Z": "z", "X": "z", "z": "Z",
}  # fmt: skip
_MAX_CELLS = 500_000_000  # a small sparse file can describe a huge table


class _Declaration(NamedTuple):
    name: str
    type_name: str
    values: tuple[str, ...] = ()
    date_format: str = ""


def is_arff(utf8: bytes) -> bool:
    return bool(_START.match(utf8))


def read_arff(text: str, name: str) -> RawTable:
    """Read the `text` of file `name`."""
    text_lines = re.split(r"\r\n?|\n", text)
    lines = _iter_tokens(text_lines, name)
    declarations = _parse_header(lines, name)
    if len(declarations) * (len(text_lines) - len(declarations)) > _MAX_CELLS:
        raise BadInput(f"{name} has over {_MAX_CELLS:,} cells, the limit. Use a part of it.")
    line_numbers, weights = array("q"), array("d")
    extra_value_lines: list[int] = []
    defaults = [_get_sparse_default(declaration) for declaration in declarations]

    def iter_rows() -> Iterator[list[str]]:
        for number, tokens in lines:
            if len(tokens) == len(defaults) + 1 and "{" not in tokens:  # Weka ignores one as well
                extra_value_lines.append(number)
                tokens.pop()
            try:
                cells, weight = _parse_row(tokens, defaults)
            except ValueError as error:
                raise _make_error(name, number, str(error)) from None
            line_numbers.append(number)
            weights.append(weight)
            yield cells

    columns = encode_rows(iter_rows(), len(declarations), _read_token)
    for index, declaration in enumerate(declarations):
        columns[index] = _convert_column(columns[index], declaration, line_numbers, name)
    attributes = {d.name: attribute for d in declarations if (attribute := _to_attribute(d))}
    note = f"left out a value beyond the last attribute, on line {some_of(extra_value_lines, 5)}"
    return RawTable.from_columns(
        name,
        [declaration.name for declaration in declarations],
        columns,
        declarations=Declarations(attributes),
        weights=np.array(weights) if set(weights) - {1} else None,
        decimal=".",
        notes=(note,) if extra_value_lines else (),
    )


def _iter_tokens(lines: Sequence[str], name: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each line's number and tokens. A quoted token keeps its quotes."""
    for number, line in enumerate(lines, 1):
        tokens = _TOKEN.findall(line)
        if tokens and tokens[-1][0] == "%":
            tokens.pop()
        if ("'" in tokens or '"' in tokens) and tokens[0].lower() != "@relation":
            raise _make_error(name, number, "a quote is never closed")
        if tokens[1:] and tokens[0].lower() == "@data":  # the first row may share that line
            yield number, [tokens.pop(0)]
        if tokens:
            yield number, tokens


def _read_token(token: str) -> str | None:
    return None if token == "?" else _unquote(token)


def _unquote(token: str) -> str:
    return _ESCAPE.sub(_unescape, token[1:-1]) if token[0] in "'\"" else token


def _unescape(match: re.Match[str]) -> str:
    is_octal = match[1][0] in "01234567"
    return chr(int(match[1], 8)) if is_octal else _CONTROL_CHARACTERS.get(match[1], match[1])


def _parse_header(lines: Iterator[tuple[int, list[str]]], name: str) -> list[_Declaration]:
    declarations: list[_Declaration] = []
    for number, (keyword, *tokens) in lines:
        if keyword.lower() == "@data" and declarations:
            return declarations
        if keyword.lower() == "@attribute" and len(tokens) > 1:
            try:
                declarations.append(_parse_declaration(*tokens))
            except ValueError as error:
                raise _make_error(name, number, str(error)) from None
        elif keyword.lower() != "@relation":
            raise _make_error(name, number, "expected @attribute NAME TYPE or @data")
    raise BadInput(f"{name} has no @data line. Add one below the last @attribute.")


def _parse_declaration(name_token: str, type_token: str, *tokens: str) -> _Declaration:
    name, type_name = normalize_name(_unquote(name_token)), _unquote(type_token).lower()
    if type_token == "{":
        if "}" not in tokens:
            raise ValueError(f"the values of attribute {name} have no closing brace")
        return _Declaration(name, "nominal", tuple(map(_unquote, tokens[: tokens.index("}")])))
    if type_name == "date":
        java_format = _unquote(tokens[0]) if tokens else _DEFAULT_DATE_FORMAT
        return _Declaration(name, "date", (), _DATE_FORMAT_TOKEN.sub(_to_directive, java_format))
    if type_name == "relational":
        raise ValueError(f"attribute {name} is relational, and vsframe reads only flat tables")
    if type_name not in ("numeric", "real", "integer", "string"):
        raise ValueError(f"attribute {name} has the unknown type {type_token}")
    return _Declaration(name, "string" if type_name == "string" else "numeric")


def _to_directive(match: re.Match[str]) -> str:
    if not match[1]:
        return (match[0].strip("'") or "'").replace("%", "%%")
    if not (directives := _DATE_DIRECTIVES.get(match[1])):
        raise ValueError(f"the date field {match[0]} is not supported")
    return "%" + directives[min(len(match[0]), len(directives)) - 1]


def _get_sparse_default(declaration: _Declaration) -> str:
    """Return the token for a value that a sparse row omits: 0, or the first nominal value."""
    if declaration.type_name == "numeric":
        return "0"
    if declaration.type_name == "date":
        return f"'{datetime(1970, 1, 1).strftime(declaration.date_format)}'"
    return "'" + declaration.values[0].replace("\\", "\\\\") + "'" if declaration.values else "?"


def _parse_row(tokens: list[str], defaults: list[str]) -> tuple[list[str], float]:
    weight = 1.0
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        weight = _parse_float(tokens[-2])
        if not 0 <= weight < math.inf:
            raise ValueError(f"the weight {tokens[-2]} must be finite and at least 0")
        tokens = tokens[:-3]
    if tokens[0] != "{":
        if len(tokens) != len(defaults):
            raise ValueError(f"there are {len(tokens)} values for {len(defaults)} attributes")
        return tokens, weight
    if tokens[-1] != "}" or len(tokens) % 2:
        raise ValueError("a sparse row must be {index value, index value, ...}")
    cells = defaults.copy()
    for index, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not index.isdecimal() or int(index) >= len(cells):
            raise ValueError(f"the sparse index {index} is not from 0 to {len(cells) - 1}")
        cells[int(index)] = token
    return cells, weight


def _parse_float(text: str) -> float:
    """Parse `text` as Java does, which allows hexadecimal and a type suffix."""
    try:
        return float.fromhex(text) if "x" in text else float(re.sub(r"(?<=[\d.])[dDfF]$", "", text))
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a number") from None


def _convert_column(
    column: Column, declaration: _Declaration, line_numbers: Sequence[int], name: str
) -> Column:
    """Check each value against the `declaration`, and standardize dates and numbers."""
    texts, nominal_values = column.values.tolist(), set(declaration.values)
    for code, text in enumerate(texts):
        try:
            if declaration.type_name == "numeric" and not _DECIMAL.fullmatch(text):
                texts[code] = str(_parse_float(text))
            elif declaration.type_name == "date":
                texts[code] = _convert_date(text, declaration.date_format)
            elif declaration.type_name == "nominal" and text not in nominal_values:
                raise ValueError(f"{text!r} is not a declared value")
        except (ValueError, re.error) as error:
            number = line_numbers[int((column.codes == code).argmax())]
            raise BadInput(
                f"In {name}, attribute {declaration.name}: {error}, on line {number}. Correct that"
                " line or its @attribute."
            ) from None
    return column if texts == column.values.tolist() else column.recode(texts)


def _convert_date(text: str, date_format: str) -> str:
    moment = datetime.strptime(text, date_format)
    if not re.search("%[YymbBdj]", date_format):
        return str(moment.time())
    return str(moment if re.search("%[HIMS]", date_format) else moment.date())


def _to_attribute(declaration: _Declaration) -> Attribute | None:
    if declaration.values:
        return Categorical(declaration.name, declaration.values)
    if declaration.type_name == "numeric":
        return Real(declaration.name, declared=False)
    return Text(declaration.name) if declaration.type_name == "string" else None


def _make_error(name: str, line_number: int, cause: str) -> BadInput:
    return BadInput(f"In {name}, line {line_number}: {cause}. Correct that line.")
