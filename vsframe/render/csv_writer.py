"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from numbers import Number

import numpy as np

from vsframe.data.column import Column, to_object_array
from vsframe.data.instances import Instances
from vsframe.data.temporal import TemporalValue
from vsframe.io.inference.normalization import FORMULA_PATTERN
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint

# Unless it is quoted, a cell may be split at one of these, or taken to close single quotes.
_NEEDS_QUOTES = re.compile(r"[;\t\r|]|'$|^'.+'")
_SIGNED_NUMBER = re.compile(r"[-+][.,]?[0-9][0-9.,]*([eE][-+]?[0-9]+)?%?")  # copied as text
_CHECKPOINT_INTERVAL_ROWS = 4096


def format_csv(names: Sequence[str], columns: Sequence[Column]) -> str:
    """Format `columns` under the header `names`. A missing value is an empty cell.

    Text that looks like a formula gets a leading apostrophe, which the reader removes. If one cell
    needs quotes, all the text in its row gets them.
    """
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    quoted = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    with track_task("Writing the rows"):
        for part in [Column.from_cells([name]) for name in names], columns:
            for number, (row, needs_quotes) in enumerate(_iter_rows(part)):
                if number % _CHECKPOINT_INTERVAL_ROWS == 0:
                    checkpoint(number / len(part[0]))
                (quoted if needs_quotes else plain).writerow(row)
    return text.getvalue().removesuffix("\n")


def _iter_rows(columns: Sequence[Column]) -> Iterator[tuple[tuple[object, ...], bool]]:
    """Yield each row's escaped cells, and whether any of them needs quotes."""
    escaped, quote_mask = [], np.zeros(len(columns[0]), bool)
    for column in columns:
        cells = list(map(_escape_cell, column.values.tolist()))
        escaped.append(Column(to_object_array(cells), column.codes))
        quote_mask |= column.map_to_rows(np.array(list(map(_needs_quotes, cells)), bool))
    return zip(Instances(tuple(escaped)), quote_mask.tolist(), strict=True)


def _needs_quotes(cell: object) -> bool:
    return isinstance(cell, str) and bool(_NEEDS_QUOTES.search(cell))


def _escape_cell(value: object) -> object:
    if isinstance(value, Fraction):
        return float(value)  # a spreadsheet would take 1/2 for a date
    if isinstance(value, Number) and not isinstance(value, TemporalValue):
        return value
    text = str(value)
    is_formula = FORMULA_PATTERN.match(text.lstrip()) and not _SIGNED_NUMBER.fullmatch(text)
    return f"'{text.lstrip()}" if is_formula else text
