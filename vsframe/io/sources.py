"""Opening any source of a table, as a `RawTable` or as a `RowSource` whose layout is unknown."""

import codecs
import os
import re
import sys
from typing import Any

from attrs import evolve

from vsframe.data.python_input import encode_table, is_frame
from vsframe.data.schema import Schema
from vsframe.errors import BadInput, format_option
from vsframe.io.files import MAX_FILE_BYTES, check_size, detect_document_kind, read_bytes
from vsframe.io.formats.arff import is_arff, read_arff
from vsframe.io.formats.c45 import has_c45_comments, strip_c45_syntax
from vsframe.io.formats.delimited import open_delimited
from vsframe.io.formats.orange import find_orange_header, read_orange_table
from vsframe.io.raw_table import RawTable
from vsframe.io.row_source import RowSource

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_SIGNATURE = b"PAR1\x15"
_PATH_WITH_SHEET = re.compile(r"(?i)(.+\.(?:xls[xmb]?|ods)):([^:/\\]+)")
# What spreadsheets and editors save. Rarer encodings would only be mistaken for these.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251 cp1253 cp1254"
    " cp1255 cp1256 cp874 mac-roman koi8-r gb18030 big5 cp932 euc-jp cp949"
)
_MARKUP = re.compile(rb'(?i)\s*+(?:(?P<tag><(?:!doctype|html|\?xml))|\[?\s*+\{\s*+"[^"\n]*"\s*:)')


def is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) or (
        hasattr(source, "read") and not is_frame(source)
    )


def read_python_table(source: Any, schema: Schema | None = None) -> RawTable:
    """Return `source`, which is anything that `encode_table` takes with `schema`, as a table."""
    return RawTable.from_columns(*encode_table(source, schema), decimal=".")


def open_source(
    source: Any,
    encoding: str | None = None,
    sheet: str | None = None,
    *,
    legacy_encoding: str = "",
    is_c45: bool = False,
) -> RowSource | RawTable:
    """Open `source` in the format that its content shows.

    Args:
        source: A path, "-", an open file or Python data.
        encoding: The encoding of a text file; by default it is detected.
        sheet: The sheet of a workbook.
        legacy_encoding: The encoding to assume if the text is not Unicode.
        is_c45: Whether text has C4.5's comments and final periods.
    """
    if not is_file(source):
        return read_python_table(source)
    if isinstance(source, str) and (match := _PATH_WITH_SHEET.fullmatch(source)):
        source, sheet = match.groups()
    content, name = _read_content(source)
    if isinstance(content, bytes) and content.startswith(_WORKBOOK_SIGNATURES):
        from vsframe.io.formats.workbook import open_workbook

        return open_workbook(content, name, sheet)
    if isinstance(content, bytes) and content.startswith(_PARQUET_SIGNATURE):
        from vsframe.io.formats.parquet import read_parquet

        return read_parquet(content, name)
    utf8, used_encoding = convert_to_utf8(content, name, encoding, legacy_encoding)
    table = _open_text(utf8, name, is_c45)
    if used_encoding.lower().startswith("utf"):
        return table
    note = f"took the encoding to be {used_encoding} (--encoding names another)"
    notes = table.notes if encoding or legacy_encoding else (note, *table.notes)
    return evolve(table, notes=notes, encoding=used_encoding)


def _open_text(utf8: bytes, name: str, is_c45: bool) -> RowSource | RawTable:
    if kind := detect_document_kind(utf8):
        raise BadInput(f"{name} is a saved {kind.removeprefix('vsframe-')}. Give a table here.")
    if utf8.startswith(b"{\\rtf"):
        raise BadInput(f"{name} is rich text (RTF). Save it as plain text.")
    if markup := _MARKUP.match(utf8):
        kind = "a web page or XML" if markup["tag"] else "JSON"
        raise BadInput(f"{name} is {kind}, not a table. Save or download the table itself as CSV.")
    if is_arff(utf8):
        return read_arff(utf8.decode(), name)
    utf8 = strip_c45_syntax(utf8) if is_c45 or has_c45_comments(utf8) else utf8
    source = open_delimited(utf8, name)
    orange_header = find_orange_header(source)
    return read_orange_table(source, orange_header) if orange_header else source


def _read_content(source: Any) -> tuple[bytes | str, str]:
    if source == "-":
        source, name = getattr(sys.stdin, "buffer", sys.stdin), "standard input"
    elif isinstance(source, str | os.PathLike):
        return read_bytes(source), os.fspath(source)
    else:
        name = str(getattr(source, "name", "the table"))
    try:
        content = source.read(MAX_FILE_BYTES + 1)
    except UnicodeError as error:
        raise BadInput(f"{name} cannot be read ({error}). Open it in binary mode.") from None
    check_size(len(content), name)
    return content, name


def convert_to_utf8(
    content: bytes | str, name: str, encoding: str | None = None, legacy_encoding: str = ""
) -> tuple[bytes, str]:
    """Return `content`, of file `name`, as UTF-8 without a byte-order mark, and its encoding.

    `encoding` and `legacy_encoding` are as in `open_source`.
    """
    if isinstance(content, bytes) and (encoding or not content.isascii() or b"\0" in content):
        if not encoding:
            encoding = _detect_encoding(content, name)
            encoding = encoding if encoding.startswith("utf") else legacy_encoding or encoding
        content = _decode(content, name, encoding)
    if isinstance(content, str):
        content = content.lstrip("\ufeff").encode(errors="replace")
    if b"\0" in content:
        raise _make_binary_error(name)
    return content.removesuffix(b"\x1a"), encoding or "utf-8"  # DOS ends a file with that byte


def _detect_encoding(content: bytes, name: str) -> str:
    if content.startswith(codecs.BOM_UTF8):  # the file declares its encoding
        return "utf-8"
    import chardet

    result = chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS.split())
    if not result["encoding"]:
        raise _make_binary_error(name)
    return result["encoding"].lower()


def _decode(content: bytes, name: str, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        text_before = error.object[: error.start].decode(encoding, "replace")
        line_number = len(re.split(r"\r\n?|\n", text_before))
        raise BadInput(
            f"In {name}, line {line_number} is not valid {encoding}. Save the whole file as UTF-8,"
            f" or name its encoding, as in {format_option('encoding', 'cp1252')}."
        ) from None
    except (LookupError, ValueError):
        raise BadInput(
            f"{format_option('encoding', encoding)} is not a text encoding. Give one such as utf-8"
            " or cp1252."
        ) from None


def _make_binary_error(name: str) -> BadInput:
    return BadInput(
        f"{name} has bytes that text does not have, so it is binary or damaged. Save the table"
        " as CSV, ARFF, Parquet or an Excel workbook, and do not compress it."
    )
