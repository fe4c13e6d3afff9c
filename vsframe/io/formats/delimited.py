"""Delimited text. CleverCSV detects the dialect; `csv` or, for a long file, Arrow splits it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice

from attrs import evolve, frozen

from vsframe.data.source_cells import RawColumn
from vsframe.errors import BadInput
from vsframe.io.formats.fixed_width import convert_to_tabs, has_tab_padding
from vsframe.io.row_source import RULE_PATTERN, Line, RowSource

MIN_BYTES_FOR_ARROW = 100_000
"""From this size on, Arrow repays the time that it takes to import."""

_MAX_COLUMNS_FOR_ARROW = 2000  # Arrow's cost for each column dominates in a wider table
_DELIMITERS = ",;\t|"
_SAMPLE_BYTES, _SAMPLE_LINE_COUNT = 200_000, 60
_EXCEL_HINT = re.compile(rb'"?sep=([,;\t|])"?[,;\t]*(?=[\r\n])')
# The apostrophe that keeps a spreadsheet from running a cell is not a quote.
_FORMULA_ESCAPE = re.compile(r"(?<![^,;\t|\n])'(?='*[=+\-@][^,;\t|\n]*+(?<!'))")
_END_MARKER = "\0"  # an extra last line, which joins a cell only if a quote is left open


@frozen
class Dialect:
    delimiter: str
    quote: str = '"'
    escape: str | None = None


def open_delimited(utf8: bytes, name: str, dialect: Dialect | None = None) -> RowSource:
    """Open the text `utf8` of file `name`. By default its `dialect` is detected."""
    if hint := _EXCEL_HINT.match(utf8):
        utf8, dialect = utf8[hint.end() :], Dialect(hint[1].decode())
    if dialect is None:
        lines = _sample_lines(utf8)
        dialect = _detect_dialect(lines)
        if dialect.delimiter == " " or (dialect.delimiter == "\t" and has_tab_padding(lines)):
            tabbed = convert_to_tabs(utf8.decode(), dialect.quote).encode()
            source = open_delimited(tabbed, name, evolve(dialect, delimiter="\t"))
            unsplit = open_delimited(utf8, name, Dialect("\t"))
            return evolve(source, delimiter=" ", unsplit=unsplit)
    split = partial(_split_with_arrow, utf8, dialect) if len(utf8) >= MIN_BYTES_FOR_ARROW else None
    return RowSource(name, partial(_iter_lines, utf8, dialect, name), split, dialect.delimiter)


def _sample_lines(utf8: bytes) -> list[str]:
    """Return the first distinct lines that are not blank, ruled or a comment."""
    lines = re.split(r"[\r\n]+", utf8[:_SAMPLE_BYTES].decode(errors="ignore"))
    lines = lines[:-1] if len(utf8) > _SAMPLE_BYTES and lines[1:] else lines  # it is cut short
    filled = (line for line in dict.fromkeys(lines) if line.strip() and line[:2] != "# ")
    return list(islice((s for s in filled if not RULE_PATTERN.fullmatch(s)), _SAMPLE_LINE_COUNT))


def _detect_dialect(lines: Sequence[str]) -> Dialect:
    sample = "\n".join(re.sub(" +", " ", line.strip(" ")[:2000]) for line in lines)
    sample = _FORMULA_ESCAPE.sub("", sample)
    marks = [mark for mark in _DELIMITERS + "'\\" if mark in sample]
    if len(marks) == 1 and marks[0] in _DELIMITERS and all(marks[0] in line for line in lines):
        return Dialect(marks[0])  # there is one candidate, and CleverCSV is slow to import

    from clevercsv import Detector

    # A space is a candidate only if no other delimiter is in most lines, apart from in numbers.
    rows = re.sub(r"(?<=\d),(?=\d)", "", sample).split("\n") if " " in sample else lines
    candidates = [mark for mark in _DELIMITERS if 2 * sum(mark in row for row in rows) > len(rows)]
    detected = Detector().detect(sample, delimiters=candidates or [*_DELIMITERS, " "])
    if not detected or not detected.delimiter:
        return Dialect(next(iter(candidates), " "))
    plain = Dialect(detected.delimiter, detected.quotechar or '"')
    # An escape character is removed from every cell, so it is accepted only if the text needs it.
    if detected.escapechar and not _is_well_formed(sample, plain):
        return evolve(plain, escape=detected.escapechar)
    return plain


def _is_well_formed(sample: str, dialect: Dialect) -> bool:
    rows = csv.reader(
        io.StringIO(sample), delimiter=dialect.delimiter, quotechar=dialect.quote, strict=True
    )
    try:
        return len(set(map(len, rows))) == 1
    except csv.Error:
        return False


def _iter_lines(utf8: bytes, dialect: Dialect, name: str) -> Iterator[Line]:
    reader = csv.reader(
        chain(_open_text(utf8), [_END_MARKER]),
        delimiter=dialect.delimiter,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=True,
    )
    number = 1
    try:
        for cells in reader:
            if cells == [_END_MARKER]:
                return
            if cells and cells[-1].endswith(_END_MARKER):
                break
            yield Line(number, [] if len(cells) == 1 and cells[0].startswith("```") else cells)
            number = reader.line_num + 1
    except csv.Error:
        raise BadInput(
            f"In {name}, a cell on line {number} has over {csv.field_size_limit():,} characters,"
            " the limit. Look for a quote that is never closed."
        ) from None
    raise BadInput(f"In {name}, a quote on line {number} is never closed. Close it or remove it.")


def _open_text(utf8: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(utf8), "utf-8", newline="")


def _split_with_arrow(
    utf8: bytes, dialect: Dialect, sample: Sequence[Line]
) -> list[RawColumn] | None:
    """Return the columns, or None for text that Arrow would not split exactly as `csv` does."""
    rows = [line.cells for line in sample if line.cells]
    if len(set(map(len, rows))) != 1 or len(rows[0]) > _MAX_COLUMNS_FOR_ARROW:
        return None
    quote = dialect.quote.encode()
    has_quotes = quote in utf8
    # Arrow neither reports an open quote nor skips the spaces before an unquoted cell alone.
    if has_quotes and (utf8.count(quote) % 2 or b" " + quote in utf8 or quote + b" " in utf8):
        return None

    from vsframe.io.formats.arrow import split_csv

    offset = sum(len(line.encode()) for line in islice(_open_text(utf8), sample[0].number - 1))
    return split_csv(
        memoryview(utf8)[offset:],
        rows,
        delimiter=dialect.delimiter,
        quote_char=dialect.quote,
        escape_char=dialect.escape or False,
        newlines_in_values=has_quotes,
    )
