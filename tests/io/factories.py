"""One table, written in each of the ways in which people save it."""

import csv
import io

import openpyxl
import pandas as pd
import polars as pl

from vsframe.io.read_table import read_table


def read_text(text, /, **options):
    return read_table(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def get_rows(data):
    """The rows of a dataset, each with its label."""
    return [[*x, label] for x, label in zip(data.instances, data.labels.tolist(), strict=True)]


def write_delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def use_decimal_commas(rows):
    return [[str(c).replace(".", ",") if isinstance(c, float) else c for c in row] for row in rows]


def write_aligned(rows):
    cells = [["?" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) + 2 for column in zip(*cells, strict=True)]
    return "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def write_markdown(rows):
    lines = write_delimited(rows, delimiter="|", lineterminator="\n").splitlines()
    lines.insert(1, "|".join(["---"] * len(rows[0])))
    return "```\n" + "".join(f"|{line}|\n" for line in lines) + "```\n"


def write_workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Sheet{number}")
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def write_arff(rows):
    def format_token(value):
        if isinstance(value, str):
            return "'" + value.replace("\n", "\\n").replace("'", "\\'") + "'"
        return "?" if value is None else str(value)

    lines = ["% a comment", "@RELATION\ttable"]
    for name, *cells in zip(*rows, strict=True):
        words = sorted({format_token(value) for value in cells if isinstance(value, str)})
        lines.append(
            f"@attribute {format_token(name)} {'{' + ','.join(words) + '}' if words else 'real'}"
        )
    return "\n".join([*lines, "@data", *(",".join(map(format_token, row)) for row in rows[1:])])


def to_columns(rows):
    return {name: list(cells) for name, *cells in zip(*rows, strict=True)}


FILES = {
    "commas": write_delimited,
    "quoted": lambda rows: write_delimited(rows, quoting=csv.QUOTE_ALL),
    "semicolons": lambda rows: write_delimited(use_decimal_commas(rows), delimiter=";"),
    "quoted decimal commas": lambda rows: write_delimited(use_decimal_commas(rows)),
    "tabs": lambda rows: write_delimited(rows, delimiter="\t"),
    "bare CR": lambda rows: write_delimited(rows).replace("\r\n", "\r"),
    "BOM": lambda rows: write_delimited(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: write_delimited(rows, delimiter="\t").encode("utf-16"),
    "sep hint": lambda rows: "sep=;\r\n" + write_delimited(rows, delimiter=";"),
    "title": lambda rows: "My table, saved on Monday\n\n" + write_delimited(rows),
    "blank rows": lambda rows: write_delimited(
        r for row in rows for r in (row, [""] * len(row), [])
    ),
    "margins": lambda rows: write_delimited(["", *row, "", ""] for row in rows),
    "remarks": lambda rows: "# made up\n" + write_delimited(rows) + "# the end\n\nSource: a book\n",
    "workbook": write_workbook,
    "ARFF": write_arff,
}
"""Forms that can hold any text."""

TYPED = {
    "aligned": write_aligned,
    "single quotes": lambda rows: write_delimited(
        rows, quotechar="'", quoting=csv.QUOTE_NONNUMERIC
    ),
    "padded": lambda rows: write_delimited(rows).replace(",", " , "),
    "spaces": lambda rows: write_delimited(rows, delimiter=" "),
    "Markdown": write_markdown,
    "Windows-1252": lambda rows: write_delimited(rows).encode("cp1252"),
}
"""Forms for plain words."""

FRAMES = {
    "pandas": lambda rows: pd.DataFrame(to_columns(rows)),
    "pandas objects": lambda rows: pd.DataFrame(to_columns(rows), dtype=object),
    "pandas nullable": lambda rows: pd.DataFrame(to_columns(rows)).convert_dtypes(),
    "pandas categories": lambda rows: pd.DataFrame(to_columns(rows)).astype("category"),
    "polars": lambda rows: pl.DataFrame(to_columns(rows), strict=False),
    "polars lazy": lambda rows: pl.LazyFrame(to_columns(rows), strict=False),
    "records": lambda rows: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]],
}
