"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5 and 1 234,5."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np

from vsframe.data.column import Column

Number = int | float

MIN_DISTINCT_FOR_NUMERIC = 10
"""From this many distinct numbers on, they are measurements and not categories."""

NOT_AVAILABLE_TOKENS = frozenset(
    {"na", "n/a", "n.a.", "n.a", "<na>", "nan", "nat", "null", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
"""What programs write for a missing cell, in lower case. In a column of text these are values."""

_MISSING_NUMBER_TOKENS = NOT_AVAILABLE_TOKENS | {"none", "-", "--", "–", "—", ".", "~"}

PLAIN_PATTERNS = {
    mark: r"-?(?:0|[1-9][0-9]{0,14})" + (rf"(?:[{mark}][0-9]+)?(?:[eE]-[0-9][0-9]?)?" * bool(mark))
    for mark in ("", ".", ",")
}
"""By decimal mark, the numbers that convert to a float with no loss and no ambiguity."""


def is_missing_number(text: str) -> bool:
    """Return whether `text` marks a missing cell in an ordered column."""
    return text.casefold() in _MISSING_NUMBER_TOKENS


def _compile_pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"\d{{1,300}}|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}}){{1,20}}"
    return re.compile(
        rf"[-+−]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?", re.ASCII
    )


_PATTERNS = {".": _compile_pattern(".", ","), ",": _compile_pattern(",", ".")}
_UNIT = re.compile(r"[$€£¥₹](?=\s?[-\d.])|[$€£%]$")
_TRANSLATIONS = {
    ".": str.maketrans("−", "-", ", '’"),
    ",": str.maketrans("−,", "-.", ". '’"),
}


def parse_number(text: str, decimal: str = ".") -> Number | None:
    """Parse `text` with this `decimal` mark. Return None unless it is a finite number."""
    if not _PATTERNS[decimal].fullmatch(text):
        return None
    plain = text.translate(_TRANSLATIONS[decimal])
    if plain.lstrip("+-").isdigit():
        return int(plain)
    value = float(plain)
    if value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value if math.isfinite(value) else None


def is_numeral(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _PATTERNS.values())


def infer_decimal_mark(texts: Iterable[str]) -> str:
    """Return the mark that the unambiguous numbers among `texts` agree on, or ""."""
    marked = [text for text in texts if "." in text or "," in text]
    readings = ([mark for mark in ".," if _PATTERNS[mark].fullmatch(text)] for text in marked)
    marks = {reading[0] for reading in readings if len(reading) == 1}
    return marks.pop() if len(marks) == 1 else ""


def parse_numbers(texts: Sequence[str], decimal: str) -> list[Number | None]:
    """Parse each of `texts` with the `decimal` mark or, if that fails, with the other mark."""
    other = "," if decimal == "." else "."
    return [parse_number(t, other) if (n := parse_number(t, decimal)) is None else n for t in texts]


def parse_amounts(texts: Sequence[str], decimal: str) -> list[Number | None]:
    """Like `parse_numbers`, allowing one unit throughout: $5 is 5, and 10% is 0.1."""
    units = {unit for text in texts for unit in _UNIT.findall(text)}
    if len(units) != 1:
        return parse_numbers(texts, decimal)
    bare = parse_numbers([_UNIT.sub("", text).strip() for text in texts], decimal)
    if units != {"%"}:
        return bare
    pairs = zip(bare, texts, strict=True)
    return [float(Decimal(str(n)) / 100) if n and "%" in text else n for n, text in pairs]


def are_measurements(values: Sequence[object]) -> bool:
    """Return whether `values` are so many or so precise that a word among them is a typo."""
    return len(values) >= MIN_DISTINCT_FOR_NUMERIC or any(
        isinstance(value, float) for value in values
    )


def narrow_to_integers(column: Column) -> Column:
    """Return `column` with integer values if its numbers are all whole."""
    values = column.values
    if values.dtype != np.float64 or (values != np.floor(values)).any():
        return column
    is_exact = np.abs(values).max(initial=0) < 2**53
    return Column(values.astype(np.int64), column.codes) if is_exact else column
