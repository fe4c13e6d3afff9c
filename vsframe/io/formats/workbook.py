"""Excel and OpenDocument workbooks. Their cells become the text that a saved CSV would have."""

import io
import re
import zipfile
from datetime import datetime, time
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from vsframe.errors import BadInput, VsframeError, did_you_mean, some_of
from vsframe.io.files import check_size
from vsframe.io.inference.normalization import format_cell
from vsframe.io.row_source import Line, RowSource
from vsframe.runtime.native_stderr import suppress_native_stderr

MAX_CELLS = 50_000_000
_ODS_MIME_TYPE = b"application/vnd.oasis.opendocument"

_CellRange = tuple[tuple[int, int], tuple[int, int]]


def open_workbook(content: bytes, name: str, sheet_name: str | None) -> RowSource:
    """Open `sheet_name` in the `content` of file `name`, or else the first sheet with a table."""
    try:
        _check_extent(content, name)
        with suppress_native_stderr():  # a Rust panic prints its backtrace there
            sheets = _load_sheets(content, name, sheet_name)
            rows = sheets[0].to_python(skip_empty_area=False) if sheets else []
        if sheets and _ODS_MIME_TYPE not in content[:100]:  # Calamine has no merges for ODS
            _fill_merged_cells(rows, sheets[0].merged_cell_ranges)
    except (VsframeError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # zip, zlib and XML have their own errors, and Rust panics
        raise BadInput(
            f"{name} is not a workbook that can be read ({error}). Save it again as .xlsx or CSV."
        ) from None
    lines = [Line(n, list(map(_format_workbook_cell, row))) for n, row in enumerate(rows, 1)]
    notes = [f"took sheet {sheets[0].name} ({name}:SHEET takes another)"] if len(sheets) > 1 else []
    # Numeric cells were formatted with a point. If there are none, text may show another mark.
    decimal = "." if any(isinstance(c, float) and c % 1 for row in rows for c in row) else ""
    return RowSource(name, lambda: iter(lines), decimal=decimal, notes=tuple(notes))


def _load_sheets(content: bytes, name: str, sheet_name: str | None) -> list[CalamineSheet]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if sheet_name is not None and sheet_name not in book.sheet_names:
        raise BadInput(
            f"{name} has no sheet {sheet_name!r}.{did_you_mean(sheet_name, book.sheet_names)}"
            f" Its sheets are {some_of(book.sheet_names)}."
        )
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    has_merges = _ODS_MIME_TYPE not in content[:100]
    sheets = [
        book.get_sheet_by_name(title, load_merged_cells=has_merges)
        for title in ([sheet_name] if sheet_name else visible)
    ]
    return sorted((s for s in sheets if s.height), key=lambda s: min(s.width, s.height) < 2)


def _fill_merged_cells(rows: list[list[Any]], ranges: list[_CellRange]) -> None:
    """Copy each range's value to its other cells, except in a title or a grouped header."""
    filled_counts = [len(row) - row.count("") for row in rows]
    top = next((index for index, count in enumerate(filled_counts) if count > 1), 0)
    has_group_names = any(start[0] == top and start[1] < end[1] for start, end in ranges)
    for (first_row, first_column), (last_row, last_column) in ranges:
        if first_row >= len(rows) or first_column >= len(rows[0]):
            continue
        is_title = filled_counts[first_row] == 1 and first_row == last_row
        if is_title or first_row < top + has_group_names:
            continue
        width = min(last_column + 1, len(rows[0])) - first_column
        for row in rows[first_row : last_row + 1]:
            row[first_column : first_column + width] = [rows[first_row][first_column]] * width


def _check_extent(content: bytes, name: str) -> None:
    """Calamine holds a sheet as a full rectangle, so one far-off cell could use up memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), name)
        for member in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            xml = archive.read(member)
            letters = set(re.findall(rb'c r="([A-Z]{1,3})\d+"[^>/]*>', xml))
            width = max(map(_parse_column_letters, letters), default=0)
            height = max(map(int, re.findall(rb'c r="[A-Z]+(\d{1,9})"[^>/]*>', xml)), default=0)
            if width * height > MAX_CELLS:
                raise BadInput(
                    f"A sheet of {name} spans {height:,} rows and {width:,} columns, and the limit"
                    f" is {MAX_CELLS:,} cells. Delete far-off cells, or save the table as CSV."
                )


def _parse_column_letters(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(letters)))


def _format_workbook_cell(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return format_cell(cell)
