"""The lines of a text file or sheet, and their conversion to a `RawTable`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count, dropwhile, islice
from typing import NamedTuple

import numpy as np
from attrs import frozen

from vsframe.data.column import Array, Column, to_object_array
from vsframe.data.source_cells import RawColumn
from vsframe.errors import BadInput, format_option
from vsframe.io.inference.normalization import normalize_text, unescape_formula
from vsframe.io.inference.numbers import infer_decimal_mark
from vsframe.io.raw_table import RawTable
from vsframe.runtime.timeout import checkpoint

HEAD_ROW_COUNT = 500
"""The number of rows from which the layout of a table is inferred."""

MAX_COLUMNS = 100_000
_BATCH_CELL_COUNT = 100_000
_CHECKPOINT_INTERVAL_COLUMNS = 100
_MAX_SHARED_VALUES = 20

# A Markdown fence, a ruled line, or the short rule with which Markdown aligns a column.
RULE_PATTERN = re.compile(r"```\w*|[ :+|]*[-=_]{3}[-=_ :+|]*|(?=.*(?::-|-:))[- :|]+")


class Line(NamedTuple):
    """The cells that begin on one line of a file, which is numbered from 1."""

    number: int
    cells: list[str]

    @property
    def filled_count(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is not empty."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1]), 0)

    @property
    def is_rule(self) -> bool:
        return all(RULE_PATTERN.fullmatch(cell.strip()) for cell in self.cells if cell.strip())


@frozen(eq=False)
class RowSource:
    """`iter_lines` yields the rows, of any length.

    `split_columns`, if given, is a faster way to the columns of a sample of lines and of all that
    follow. It returns None unless they all have the same number of cells. If spaces separate
    the cells, `unsplit` is the same text read as one column.
    """

    name: str
    iter_lines: Callable[[], Iterator[Line]]
    split_columns: Callable[[Sequence[Line]], list[RawColumn] | None] | None = None
    delimiter: str = ""
    decimal: str = ""
    notes: tuple[str, ...] = ()
    encoding: str = ""
    unsplit: "RowSource | None" = None

    @cached_property
    def head(self) -> list[Line]:
        """The first lines that are neither blank nor ruled, with their cells normalized."""
        head: list[Line] = []
        for number, cells in self.iter_lines():
            if len(cells) > MAX_COLUMNS:
                raise BadInput(f"{self.name} has over {MAX_COLUMNS:,} columns, the limit.")
            normalized = {cell: unescape_formula(normalize_text(cell)) for cell in set(cells)}
            line = Line(number, list(map(normalized.__getitem__, cells)))
            head += [] if line.is_rule else [line]
            if len(head) >= min(HEAD_ROW_COUNT, 10 + _BATCH_CELL_COUNT // (len(cells) + 1)):
                break
        if not head:
            raise BadInput(f"{self.name} is empty. Give a table with a row for each example.")
        return head

    def to_table(
        self, start: int, width: int, header: Sequence[str] | None, *, is_labelled: bool
    ) -> RawTable:
        """Return the table of `width` columns that lies below the first `start` lines of `head`."""
        last_skipped = self.head[start - 1].number if start else 0
        lines = dropwhile(lambda line: line.number <= last_skipped, self.iter_lines())
        first = next((line for line in lines if line.filled_count), None)
        # With the table's number of cells, `---` is a value, except as the header's underline.
        if first and header and first.is_rule and width > 1:
            is_drawn = is_labelled or self.delimiter in "| " or set(first.cells) != {"---"}
            first = next(lines, None) if is_drawn else first
        notes = list(self.notes)
        columns = self._split(chain([first] if first else [], lines), start, width, notes)
        columns = _drop_non_data_rows(columns, header, notes, is_labelled)
        names = header or [""] * width
        used = [i for i in range(width) if names[i] or not _is_blank_column(columns[i])]
        used = used if header or not used else list(range(used[0], width))
        sample = {cell for line in self.head[start:] for cell in line.cells}
        return RawTable.from_columns(
            self.name,
            header and [header[i] for i in used],
            [columns[i] for i in used],
            decimal=self.decimal or infer_decimal_mark(sample),
            delimiter=self.delimiter,
            notes=tuple(notes),
            encoding=self.encoding,
        )

    def _split(
        self, lines: Iterator[Line], start: int, width: int, notes: list[str]
    ) -> list[RawColumn]:
        sample = list(islice(lines, len(self.head) - start))
        columns = self.split_columns(sample) if self.split_columns and sample else None
        if columns and len(columns) >= width and all(map(_is_blank_column, columns[width:])):
            return columns[:width]
        return list(encode_rows(self._iter_rows(chain(sample, lines), width, notes), width))

    def _iter_rows(
        self, lines: Iterable[Line], width: int, notes: list[str]
    ) -> Iterator[list[str]]:
        """Yield the lines that have `width` cells. Any other must be a rule or a comment."""
        footnotes: list[Line] = []
        follows_blank, comment_count = False, 0
        first_cells = {line.cells[0] for line in self.head if len(line.cells) >= width}
        for line in lines:
            cells = line.cells
            is_blank = not any(map(str.strip, cells))
            if len(cells) >= width and not any(map(str.strip, cells[width:])):
                if footnotes and not is_blank:
                    raise self.make_width_error(footnotes[0], width)
                follows_blank = is_blank
                yield cells[:width]
            elif line.is_rule:
                follows_blank = True
            elif cells[0][:1] == "#" and (line.filled_count == 1 or cells[0][1:2] == " "):
                comment_count += 1
            elif follows_blank and 2 * len(cells) <= width and cells[0].strip() not in first_cells:
                footnotes.append(line)
            else:
                raise self.make_width_error(footnotes[0] if footnotes else line, width)
        if skipped_count := comment_count + len(footnotes):
            notes.append(f"left out {skipped_count:,} line{'s' * (skipped_count > 1)} of remarks")

    def make_width_error(self, line: Line, width: int) -> BadInput:
        is_short = len(line.cells) < width
        cell_count = len(line.cells) if is_short else line.extent
        if is_short:
            remedy = "Add what it lacks, with ? for an unknown value."
        elif self.delimiter:
            remedy = (
                "Remove what is extra, or put quotes around a value that has a separator in it."
            )
        else:
            remedy = (
                "Clear the cells beside the table, or name their column and leave it out with"
                f" {format_option('ignore')}."
            )
        return BadInput(
            f"In {self.name}, line {line.number} has {cell_count} cell{'s' * (cell_count > 1)}"
            f" where the table has {width} columns: {' | '.join(line.cells):.100}. {remedy}"
        )


def read_cell(text: str) -> str | None:
    """Return the cell that a file writes as `text`: None if it is empty."""
    return unescape_formula(text) or None


def encode_rows(
    rows: Iterator[Sequence[str]], width: int, convert: Callable[[str], str | None] = read_cell
) -> list[Column]:
    """Encode `rows` of `width` strings, holding only the distinct ones. Apply `convert` to each."""
    codes_by_text: dict[str, int] = defaultdict(count().__next__)
    batches = [np.empty(0, np.int32)]
    while batch := list(islice(rows, 1 + _BATCH_CELL_COUNT // width)):
        checkpoint()
        batches.append(np.fromiter(map(codes_by_text.__getitem__, chain(*batch)), np.int32))
    cells = Column(to_object_array(list(codes_by_text)), np.concatenate(batches))
    cells = cells.recode(list(map(convert, codes_by_text)))
    return _split_code_matrix(cells.values, np.ascontiguousarray(cells.codes.reshape(-1, width).T))


def _split_code_matrix(values: Array, matrix: Array) -> list[Column]:
    """Give each row of `matrix` its own dictionary. Equal small dictionaries are one object."""
    lookup = np.full(len(values) + 1, -1, np.int32)
    local_codes = np.arange(len(values), dtype=np.int32)
    shared: dict[tuple[int, ...], Array] = {}
    columns = []
    for index, codes in enumerate(matrix):
        if index % _CHECKPOINT_INTERVAL_COLUMNS == 0:
            checkpoint()
        key = tuple(sorted(set(codes.tolist()) - {-1}))
        present = np.array(key, np.intp)
        lookup[present] = local_codes[: len(key)]
        own_values = values[present]
        if len(key) <= _MAX_SHARED_VALUES:
            own_values = shared.setdefault(key, own_values)
        columns.append(Column(own_values, lookup.take(codes)))
    return columns


def _drop_non_data_rows(
    columns: list[RawColumn], header: Sequence[str] | None, notes: list[str], is_labelled: bool
) -> list[RawColumn]:
    """Drop the rows that have the table's width but are blank, a comment, a rule or the header."""
    blank_tests = [_is_blank] * len(columns)
    indices_by_note = {"" if is_labelled else "empty rows": _match_rows(columns, blank_tests)}
    if len(columns) > 1:
        comment_tests = [lambda cell: cell.startswith("# "), *blank_tests[1:]]
        indices_by_note["comments"] = _match_rows(columns, comment_tests)
        indices_by_note["ruled lines"] = _match_rows(columns, [_is_long_rule] * len(columns))
    if header:
        indices_by_note["repeats of the header"] = _match_rows(columns, [n.__eq__ for n in header])
    is_kept = np.ones(len(columns[0]), bool)
    for note, indices in indices_by_note.items():
        notes += [f"left out {note}"] if note and is_kept[indices].any() else []
        is_kept[indices] = False
    if is_kept.all():
        return columns
    kept_indices = np.flatnonzero(is_kept)
    return [column.take(kept_indices) for column in columns]


def _match_rows(columns: Sequence[RawColumn], tests: Sequence[Callable[[str], bool]]) -> Array:
    """Return the indices of the rows in which each cell passes the test of its column."""
    indices = np.arange(len(columns[0]))
    encoded_first = sorted(range(len(columns)), key=lambda i: isinstance(columns[i], Column))
    for position in reversed(encoded_first):
        column, test = columns[position], tests[position]
        cells = (column if len(indices) == len(column) else column.take(indices)).encode()
        passes = np.array([test(normalize_text(text)) for text in cells.values.tolist()], bool)
        if not passes.any() and not (test("") and (cells.codes < 0).any()):
            return indices[:0]
        indices = indices[cells.map_to_rows(passes, test(""))]
    return indices


def _is_blank(cell: str) -> bool:
    return not cell


def _is_long_rule(cell: str) -> bool:
    return cell != "---" and bool(RULE_PATTERN.fullmatch(cell))


def _is_blank_column(column: RawColumn) -> bool:
    return isinstance(column, Column) and not any(map(normalize_text, column.get_present_values()))
