"""Inferring a column's values from its cells: numbers, dates and times, or categories."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, Protocol, cast

import numpy as np

from vsframe.data.attributes import is_number
from vsframe.data.column import Array, Column, encode_numbers
from vsframe.data.python_input import convert_values
from vsframe.data.temporal import Moment, TemporalValue, convert_moments, parse_moment
from vsframe.errors import BadInput, format_option, some_of
from vsframe.io.inference.normalization import (
    MISSING_TOKENS,
    format_cell,
    get_spelling_key,
    normalize_text,
)
from vsframe.io.inference.numbers import (
    MIN_DISTINCT_FOR_NUMERIC,
    PLAIN_PATTERNS,
    Number,
    are_measurements,
    infer_decimal_mark,
    is_missing_number,
    is_numeral,
    narrow_to_integers,
    parse_amounts,
    parse_numbers,
)
from vsframe.io.raw_table import RawTable

SpellingKey = Callable[[str], str]

_ZERO_PADDED = re.compile(r"0\d+")
_THREE_DIGITS = re.compile(r"-?\d{3}")  # beside 950, 1.200 is likely to be over a thousand
_INFINITY = re.compile(r"(?i)[-+−]?(inf|infinity|∞)")
_YEAR_FIRST_DATE = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)(?= |$)", re.ASCII)
_ONE_DIGIT_HOUR = re.compile(r"(?:^|(?<= ))(?=\d:\d\d)", re.ASCII)
_LOCAL_DATE = re.compile(
    r"\d\d?([-/.])(\d\d?|[A-Za-z]{3})\1(\d\d){1,2}( .*)?|(\d\d?\.? \w+|\w+\.? \d\d?,?) \d{4}"
)


class _UnencodedText(Protocol):
    def extract_numbers(self, pattern: str, decimal: str) -> tuple[Array, Column]: ...


def clean_column(column: Column) -> Column:
    """Return `column` with its text normalized, and its blank cells missing."""
    if (column := column.drop_unused_values()).values.dtype != object:
        return column
    cells = column.values.tolist()
    cleaned = list(map(_clean_cell, cells))
    return column if cleaned == cells else column.recode(cleaned)


def _clean_cell(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    return None if (text := normalize_text(cell)) in MISSING_TOKENS else text


def infer_column(
    table: RawTable,
    index: int,
    notes: list[str],
    *,
    categorical: bool = False,
    key: SpellingKey = get_spelling_key,
) -> Column:
    """Return the values of column `index` of `table`, and add what was changed to `notes`.

    With `categorical`, no cell is an error, and numbers that would merge stay text. Spellings
    with the same `key` become one category.
    """
    if not categorical and (numbers := parse_plain_numbers(table, index, notes)) is not None:
        return numbers
    column, name = clean_column(table.columns[index].encode()), table.names[index]
    cells = column.values.tolist() if column.values.dtype == object else []
    if not all(isinstance(cell, str) for cell in cells):
        is_dated = any(isinstance(cell, Moment) for cell in cells)
        column = column if categorical and is_dated else convert_values(column)
        cells = column.values.tolist() if column.values.dtype == object else []
    if not cells or not all(map(_is_textual, cells)) or isinstance(cells[0], TemporalValue):
        return check_finite(table, index, narrow_to_integers(column))
    texts = list(map(format_cell, cells))
    if any(map(str.isdigit, "".join(texts))):
        values = _infer_numbers(table, index, column, texts, notes, categorical)
        if values is None and not categorical:
            values = _infer_moments(table, index, column, texts, notes)
        if values is not None:
            return narrow_to_integers(column.recode(values))
    return _merge_spellings(column if texts == cells else column.recode(texts), name, notes, key)


def _is_textual(cell: object) -> bool:
    return isinstance(cell, str) or is_number(cell) or isinstance(cell, Moment)


def parse_plain_numbers(table: RawTable, index: int, notes: list[str]) -> Column | None:
    """Vectorized `infer_column` for a column of plain numbers. Return None for any other."""
    raw = table.columns[index]
    sample = raw if isinstance(raw, Column) else raw.take(slice(200)).encode()
    if sample.values.dtype != object:
        return None
    sample = sample.drop_unused_values()
    if set(map(type, texts := sample.values.tolist())) != {str}:
        return None
    may_group_thousands = table.delimiter == ";" or table.decimal == ","
    if not isinstance(raw, Column):
        decimal = infer_decimal_mark(texts) or ("" if may_group_thousands else ".")
        numbers, other_cells = cast(_UnencodedText, raw).extract_numbers(
            PLAIN_PATTERNS[decimal], decimal
        )
        tokens = clean_column(other_cells).values.tolist()
        if not all(map(is_missing_number, tokens)):
            return None
        column = narrow_to_integers(encode_numbers(numbers + 0.0))  # -0.0 becomes 0.0
        if len(column.values) < 2:
            return None
        _note_missing_tokens(tokens, table.names[index], notes)
        return column
    pattern, lines = PLAIN_PATTERNS["" if may_group_thousands else "."], "\n".join([*texts, ""])
    if lines.count("\n") != len(texts) or not re.fullmatch(f"(?:{pattern}\n)++", lines):
        return None
    floats = list(map(float, texts))
    if len(set(floats)) < len(floats):  # such as 1.5 and 1.50
        return None
    return narrow_to_integers(Column(np.array(floats) + 0.0, sample.codes))


def _infer_numbers(
    table: RawTable,
    index: int,
    column: Column,
    texts: Sequence[str],
    notes: list[str],
    categorical: bool,
) -> list[Number | None] | None:
    """Return a number or None for each of `texts`, or None if the column is not numeric."""
    name = table.names[index]
    decimal = infer_column_decimal_mark(table, index, column, texts)
    numbers = parse_numbers(texts, decimal)
    if not categorical and None in numbers:  # a few amounts, such as $5 and $10, are categories
        amounts = parse_amounts(texts, decimal)
        if len(set(amounts) - {None}) >= MIN_DISTINCT_FOR_NUMERIC:
            numbers = amounts
        elif None not in amounts:
            notes.append(f"read the few amounts in {name} as names (drop the unit for numbers)")
    known = [number for number in numbers if number is not None]
    tokens = [text for text, number in zip(texts, numbers, strict=True) if number is None]
    has_signs = "-" in tokens and (categorical or len(known) == 1)  # as in +, - and 0
    words = [token for token in tokens if not is_missing_number(token)]
    if not known or has_signs or (categorical and words):
        return None
    if words:
        is_typo = len(known) > 2 * len(words) and are_measurements(known)
        if is_typo or all(map(_INFINITY.fullmatch, words)):
            raise make_type_error(table, index, column, texts.index(words[0]), "a number")
        if len(known) >= len(words):
            notes.append(f"read {name} as text because of {words[0]!r}")
        return None
    padded = next(filter(_ZERO_PADDED.fullmatch, texts), None)
    if _are_codes(texts, numbers, bool(padded), categorical):
        notes += [] if categorical else [f"read {name} as text because of the zero in {padded}"]
        return None
    if padded:
        notes.append(f"read {padded} as a number in {name} (--text keeps leading zeros)")
    _note_missing_tokens(tokens, name, notes)
    return numbers


def _are_codes(
    texts: Sequence[str], numbers: Sequence[Number | None], is_padded: bool, categorical: bool
) -> bool:
    """Return whether numbers would merge 01 with 1 or, as categories, alter 007 or 1.10."""
    if is_padded:
        parsed = [number for text, number in zip(texts, numbers, strict=True) if text.isdigit()]
    else:
        parsed = [number for number in numbers if isinstance(number, float)] if categorical else []
    return (is_padded and categorical) or len(set(parsed)) < len(parsed)


def _infer_moments(
    table: RawTable, index: int, column: Column, texts: Sequence[str], notes: list[str]
) -> list[Any] | None:
    """Return a date, a time or None for each of `texts`, or None if the column is not temporal."""
    name, moments = table.names[index], list(map(parse_cell_moment, texts))
    known = [moment for moment in moments if moment is not None]
    tokens = [text for text, moment in zip(texts, moments, strict=True) if moment is None]
    if words := [token for token in tokens if not is_missing_number(token)]:
        if len(known) > 2 * len(words) and hasattr(known[0], "year"):
            raise make_type_error(table, index, column, texts.index(words[0]), "a date")
        if len(known) >= len(words):
            notes.append(f"read {name} as text because of {words[0]!r}")
        elif all(map(_LOCAL_DATE.fullmatch, words)):
            notes.append(f"read the dates in {name} as names (write 2024-01-31 to order them)")
        return None
    if (converted := convert_moments(known)) is None:
        notes.append(f"read {name} as text because it has both dates and times of day")
        return None
    if any(getattr(moment, "tzinfo", None) for moment in known):
        notes.append(f"converted the times in {name} to UTC")
    _note_missing_tokens(tokens, name, notes)
    values = iter(converted)
    return [None if moment is None else next(values) for moment in moments]


def parse_cell_moment(text: str) -> Moment | None:
    """Parse `text` as ISO, or as a spreadsheet's unambiguous 2024/1/31 or 9:30."""
    if (moment := parse_moment(text)) is not None or not text[:1].isdigit():
        return moment
    text = _YEAR_FIRST_DATE.sub(lambda m: f"{m[1]}-{m[3]:0>2}-{m[4]:0>2}", text, count=1)
    return parse_moment(_ONE_DIGIT_HOUR.sub("0", text))


def _note_missing_tokens(tokens: Sequence[str], name: str, notes: list[str]) -> None:
    notes += [f"read {some_of(sorted(tokens))} as missing in {name}"] if tokens else []


def infer_column_decimal_mark(
    table: RawTable, index: int, column: Column, texts: Sequence[str]
) -> str:
    """Return the decimal mark of `texts`, as the column, the table or its delimiter shows it."""
    marked = [text for text in texts if ("," in text or "." in text) and is_numeral(text)]
    has_commas = any("," in text for text in marked)
    decimal = infer_decimal_mark(marked) or (
        "." if table.delimiter == "," and not has_commas else table.decimal
    )
    if not decimal and has_commas:
        decimal = {";": ",", ",": "."}.get(table.delimiter, "")
    elif not decimal and not (table.delimiter == ";" and any(map(_THREE_DIGITS.fullmatch, texts))):
        decimal = "."
    ambiguous = [] if decimal else [text for text in marked if not infer_decimal_mark([text])]
    if ambiguous and all(is_numeral(text) or is_missing_number(text) for text in texts):
        raise table.make_cell_error(
            index,
            column.codes == texts.index(ambiguous[0]),
            f"the mark in {ambiguous[0]} may separate decimals or thousands. Write thousands with"
            " no mark, and add a 0 to decimals.",
        )
    return decimal or "."


def check_finite(table: RawTable, index: int, column: Column) -> Column:
    """Return `column`, which is column `index` of `table`, unless it has an infinite number."""
    for infinity in (np.inf, -np.inf) if column.values.dtype.kind in "fO" else ():
        if (column.values == infinity).any():
            message = f"{infinity} is not a finite number. Correct it, or make it missing."
            raise table.make_cell_error(index, column.match_value(infinity), message)
    return column


def make_type_error(
    table: RawTable, index: int, column: Column, code: int, expected: str
) -> BadInput:
    """Return the error for the value with this `code`, which is not of the `expected` type."""
    return table.make_cell_error(
        index,
        column.codes == code,
        f"{column.values[code]!r} is not {expected}, as the other values are. Correct it, write ?"
        " if it is unknown, or read the column as names with"
        f" {format_option('categorical', table.names[index])}.",
    )


def _merge_spellings(column: Column, name: str, notes: list[str], key: SpellingKey) -> Column:
    """Replace the spellings of each word by the most frequent one."""
    texts = column.values.tolist()
    codes_by_key = defaultdict(list)
    for code, text in enumerate(texts):
        codes_by_key[key(text)].append(code)
    if len(codes_by_key) == len(texts):
        return column
    counts = np.bincount(column.codes[column.codes >= 0], minlength=len(texts))
    changes = []
    for codes in codes_by_key.values():
        best = max(codes, key=lambda code: (counts[code], *_rank_spelling(texts[code])))
        for code in set(codes) - {best}:
            changes.append(f"{texts[code]} as {texts[best]}")
            texts[code] = texts[best]
    notes.append(f"read {some_of(sorted(changes), 3)} in {name}")
    return column.recode(texts)


def _rank_spelling(text: str) -> tuple[int, bool, str]:
    """Break a tie between spellings, whatever the order of the rows."""
    return -len(text), text.istitle(), text
