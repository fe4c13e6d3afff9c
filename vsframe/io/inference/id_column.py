"""Detecting a first column that only numbers the rows."""

import re
from collections.abc import Sequence

import numpy as np

from vsframe.data.column import Array, Column, group_equal_rows
from vsframe.data.source_cells import RawColumn
from vsframe.io.inference.column_types import clean_column, parse_plain_numbers
from vsframe.io.inference.normalization import format_cell, get_name_key
from vsframe.io.inference.numbers import parse_numbers
from vsframe.io.raw_table import RawTable

# Column names, by what the column must hold to be an id: any values, any numbers, or 1 to n.
_ID_NAMES = "id idx # № rowid rownames unnamed:0 serial serialno sno slno srno 编号 序号 番号"
_EXAMPLE_NAMES = (
    "example examples ex instance sample case record row obs observation index"
    " ejemplo exemple exemplo beispiel 样本"
)
_COUNTER_NAMES = "rid tid no nr num number n° nº item day days día dia jour tag hari nomor stt"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
    " fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_NUMBERED_CELL = re.compile(r"((?:#|[^\W\d])\D*)?([0-9]{1,15})(?:(st|nd|rd|th)|\.0*|\))?")
_ID_SUFFIX = re.compile(r".*(?:[ _-](?i:id)|[a-z]I[Dd])")


def has_id_column(table: RawTable) -> bool:
    """Return whether the first column of `table` has an id's name or form, and is unique.

    Rows that are exact duplicates count once.
    """
    name = table.names[0]
    key = get_name_key(name).replace(".", "")
    sample = clean_column(table.columns[0].take(slice(20)).encode())
    has_id_name = key in _ID_NAMES.split() or bool(_ID_SUFFIX.fullmatch(name))
    if has_id_name:  # with decimals, "pipe ID" is an inner diameter
        numbers = parse_numbers(list(map(format_cell, sample.values.tolist())), ".")
        if any(isinstance(number, float) for number in numbers):
            return False
    elif not len(sample.values) or _parse_counter(sample) is None:
        return False
    column = parse_plain_numbers(table, 0, []) or clean_column(table.columns[0].encode())
    id_count = len(column.get_present_values())
    if not id_count or (column.codes < 0).any():
        return False
    if id_count < len(column):
        columns = [column, *table.columns[1:]]
        if id_count < 3 or count_distinct_rows(columns, id_count + 1) > id_count:
            return False
    first_rows = np.sort(np.unique(column.codes, return_index=True)[1])
    return has_id_name or _is_counter(table, key, column.take(first_rows), table.rows[first_rows])


def count_distinct_rows(columns: Sequence[RawColumn], limit: int) -> int:
    """Count the distinct rows of `columns`, or return `limit` if there are at least that many."""
    # A corner of the table usually reaches the limit.
    for part in [column.take(slice(4 * limit + 100)) for column in columns[:50]], columns:
        codes = (column.encode().codes.astype(np.int64) + 1 for column in part)
        count = len(group_equal_rows(codes, len(part[0]))[0])
        if count >= min(limit, len(columns[0])):
            break
    return min(count, limit)


def _is_counter(table: RawTable, key: str, column: Column, rows: Array) -> bool:
    if (parsed := _parse_counter(column)) is None:
        return False
    prefix, counter = parsed
    is_unnamed = table.has_header and table.names[0] == "1" and table.names[1] != "2"
    if is_unnamed or re.sub(r"(no|nr|number|#)$", "", key) in _EXAMPLE_NAMES.split():
        return True
    is_row_number = set(np.unique(counter - rows).tolist()) in ({0}, {-1})
    is_dense = is_row_number or (counter.min() in (0, 1) and np.ptp(counter) == len(rows) - 1)
    if key in _COUNTER_NAMES.split():
        return bool(is_dense or prefix)
    if prefix:  # first, second and third may be classes of travel
        return bool(len(rows) > 7 or (is_dense and len(rows) > (3 if prefix == "th" else 2)))
    return not table.has_header and bool(len(rows) > (2 if is_row_number else 7) and is_dense)


def _parse_counter(column: Column) -> tuple[str, Array] | None:
    """Return the prefix that all cells share, such as the D of D14, and each row's number."""
    if column.values.dtype != object:
        is_whole = not (column.values % 1).any()
        return ("", column.map_to_rows(column.values)) if is_whole else None
    prefixes, counter = set(), []
    ordinals = {word: f"th{number}" for number, word in enumerate(_ORDINALS.split(), 1)}
    for cell in column.tolist():
        text = format_cell(cell).casefold()
        if not (match := _NUMBERED_CELL.fullmatch(ordinals.get(text, text))):
            return None
        prefixes.add("th" if match[3] else match[1] or "")
        counter.append(int(match[2]))
    return (prefixes.pop(), np.array(counter)) if len(prefixes) == 1 else None
