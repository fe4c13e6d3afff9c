"""Reading a column's cells as the values of a known attribute."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vsframe.data.attributes import (
    AnythingBut,
    Attribute,
    Categorical,
    Integer,
    Numeric,
    Opaque,
    Temporal,
    Text,
    is_number,
)
from vsframe.data.column import Column
from vsframe.data.python_input import convert_values
from vsframe.data.source_metadata import MISSING
from vsframe.io.inference.column_types import (
    SpellingKey,
    check_finite,
    clean_column,
    infer_column_decimal_mark,
    make_type_error,
    parse_cell_moment,
    parse_plain_numbers,
)
from vsframe.io.inference.normalization import (
    MISSING_TOKENS,
    format_cell,
    get_spelling_key,
    normalize_text,
)
from vsframe.io.inference.numbers import (
    Number,
    are_measurements,
    is_missing_number,
    narrow_to_integers,
    parse_amounts,
    parse_numbers,
)
from vsframe.io.raw_table import RawTable


def coerce_column(table: RawTable, index: int, attribute: Attribute) -> Column:
    """Return column `index` of `table` as values of `attribute`, or new ones if it is inferred."""
    if isinstance(attribute, Opaque | Text):
        column = table.columns[index].encode().drop_unused_values()
    elif isinstance(attribute, Temporal):
        column = _coerce_to_moments(table, index, attribute)
    elif isinstance(attribute, Numeric):
        column = _coerce_to_numbers(table, index, attribute)
    else:
        column = coerce_to_categories(table, index, attribute.values)
    for value in _select_values_to_validate(column, attribute) if attribute.declared else ():
        if not attribute.admits(value):
            raise table.make_cell_error(index, column.match_value(value), attribute.refusal(value))
    return column


def _select_values_to_validate(column: Column, attribute: Attribute) -> list[Any]:
    """Among numbers it is enough to check the extremes and one fraction."""
    values = column.values
    if isinstance(attribute, Numeric) and values.dtype != object and len(values):
        fractions = values[values % 1 != 0][:1] if isinstance(attribute, Integer) else []
        values = np.array([values.min(), values.max(), *fractions])
    selected: list[Any] = values.tolist()
    return selected


def _coerce_to_numbers(table: RawTable, index: int, attribute: Numeric) -> Column:
    if (numbers := parse_plain_numbers(table, index, [])) is not None:
        return numbers
    column = convert_values(clean_column(table.columns[index].encode()), attribute)
    if column.values.dtype != object:
        return check_finite(table, index, narrow_to_integers(column))
    texts = [format_cell(int(c) if isinstance(c, bool) else c) for c in column.values.tolist()]
    values: list[Any] = parse_amounts(texts, infer_column_decimal_mark(table, index, column, texts))
    # A few whole numbers, such as 2, 3 and 4 doors, may be joined by a word such as 5more.
    keeps_words = attribute.declared or (
        attribute.values and not are_measurements(attribute.values)
    )
    for code, text in enumerate(texts):
        if values[code] is None and not is_missing_number(text):
            if not keeps_words:
                raise make_type_error(table, index, column, code, "a number")
            values[code] = text
    return narrow_to_integers(column.recode(values))


def _coerce_to_moments(table: RawTable, index: int, attribute: Temporal) -> Column:
    column = clean_column(table.columns[index].encode())
    values = []
    for code, cell in enumerate(column.values.tolist()):
        value = attribute.to_value(parse_cell_moment(str(cell)))
        if not isinstance(value, attribute.value_type) and not is_missing_number(str(cell)):
            raise table.make_cell_error(index, column.codes == code, attribute.refusal(cell))
        values.append(value)
    return column.recode(values)


def coerce_to_categories(
    table: RawTable, index: int, categories: Sequence[Any], key: SpellingKey = get_spelling_key
) -> Column:
    """Map each cell of column `index` to the one of `categories` that has its spelling `key`.

    Any other cell is a new value, and is a number only if some of `categories` are.
    """
    column = table.columns[index].encode().drop_unused_values()
    known = {value: value for value in categories}
    cells = column.values.tolist()
    if all(cell in known for cell in cells):
        return column.recode([known[cell] for cell in cells])
    by_key = {key(normalize_text(format_cell(value))): value for value in categories}
    is_numeric = any(map(is_number, categories))
    is_text = all(isinstance(value, str | AnythingBut) for value in categories)
    texts = [normalize_text(format_cell(cell)) for cell in cells]
    numbers: Sequence[Number | None] = [None] * len(cells)
    if is_numeric:
        numbers = parse_numbers(texts, infer_column_decimal_mark(table, index, column, texts))

    def coerce_cell(cell: Any, text: str, number: Number | None) -> Any:
        if cell in known:
            return known[cell]
        if text in MISSING_TOKENS:
            return None
        if key(text) in by_key:
            return by_key[key(text)]
        if number is not None:
            return known.get(number, number)
        if is_numeric and is_missing_number(text):
            return None
        if isinstance(cell, str) or (is_text and is_number(cell)):
            return by_key.setdefault(key(text), text)
        return cell

    return column.recode(list(map(coerce_cell, cells, texts, numbers)))


def fill_missing(column: Column, attribute: Attribute) -> Column:
    """Make the missing cells of `column` the value `MISSING`, if `attribute` is categorical."""
    if not isinstance(attribute, Categorical) or (column.codes >= 0).all():
        return column
    return column.recode(column.values.tolist(), MISSING)
