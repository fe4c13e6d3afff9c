"""Locating the table among a source's lines: its width, its title lines and its header."""

import re
from collections.abc import Collection, Sequence
from statistics import median_high

from attrs import evolve

from vsframe.data.attributes import Numeric
from vsframe.data.schema import Schema
from vsframe.data.source_metadata import SourceMetadata
from vsframe.errors import IS_COMMAND_LINE, BadInput, some_of
from vsframe.io.inference.first_row import FirstRow, is_ordered_value
from vsframe.io.inference.normalization import format_cell, get_name_key, normalize_text
from vsframe.io.raw_table import RawTable
from vsframe.io.row_source import HEAD_ROW_COUNT, Line, RowSource

_BRACKETS = {"<": ">", "⟨": "⟩", "(": ")", "[": "]"}
_TUPLE_START = re.compile(r"(?:\w+ *[=:] *)?(?P<bracket>[<⟨(\[])(?P<rest>[^=]*)")


def parse_training_table(
    source: RowSource,
    header: bool | None,
    target: str | None,
    excluded: Sequence[str],
    known_names: Sequence[str],
    default_header: bool | None = None,
) -> RawTable:
    """Return the labelled table in `source`.

    Args:
        source: The lines.
        header: Whether the first row is a header, if the user said so.
        target: The label column, if the user named it.
        excluded: Columns that cannot be the default target.
        known_names: Further column names. A row that has most of these is the header.
        default_header: What to assume otherwise; by default the cells decide.
    """
    width = _infer_width(source.head)
    start = _count_title_lines(source.head, width)
    first, *below = source.head[start:]
    label_index = _find_label_index(first, target, width, excluded)
    if header is None:
        has_names = _has_names(first, [*([target] if target else []), *excluded, *known_names])
        header = True if has_names else default_header
    if header is not None:
        return _build_table(source, start, width, header, label_index)
    first_row = FirstRow(first, below, label_index)
    header = _is_header(first_row, source.name)
    table = _build_table(source, start, width, header, label_index)
    if header or not first_row.only_label_recurs:
        return table
    return table.add_note(
        f"took line {first.number} for an example (if it names the columns, give --header)"
    )


def promote_header_row(table: RawTable, header: bool | None, target: str | None) -> RawTable:
    """Make the first row of an array or list the header, if it is one, as from `csv.reader`."""
    if table.has_header or header is False or not len(table.rows):
        return table
    head = (column.take(slice(HEAD_ROW_COUNT)).encode().tolist() for column in table.columns)
    rows = list(zip(*head, strict=True))
    if not header and not (rows[1:] and all(isinstance(cell, str) for cell in rows[0])):
        return table
    first, *below = [
        Line(number, ["" if cell is None else normalize_text(format_cell(cell)) for cell in row])
        for number, row in enumerate(rows, 1)
    ]
    label_index = _find_label_index(first, target, len(table.names), ())
    if not header and not _is_header(FirstRow(first, below, label_index), table.name):
        return table
    columns = [column.take(slice(1, None)) for column in table.columns]
    return RawTable.from_columns(table.name, first.cells, columns)


def _is_header(first_row: FirstRow, name: str) -> bool:
    if (is_header := first_row.is_header()) is None:
        options = "--header or --no-header" if IS_COMMAND_LINE.get() else "header=True or False"
        raise BadInput(
            f"In {name}, line {first_row.line.number} may be a header or an example, since only"
            f" some of its cells fit their columns: {' | '.join(first_row.line.cells):.100}."
            f" Give {options}."
        )
    return is_header


def parse_with_schema(
    source: RowSource,
    schema: Schema,
    origin: SourceMetadata,
    header: bool | None,
    *,
    is_labelled: bool,
) -> RawTable:
    """Return the further table in `source`. The names and values of `schema` reveal its header."""
    if source.unsplit and len(schema) == 1 and not is_labelled:
        # The spaces are inside the one attribute's values, unless a label or a name follows them.
        labels = {format_cell(label).casefold() for label in (*origin.classes, "?")}
        has_labels = source.head[-1].cells[-1].casefold() in labels
        is_named = len(source.head[0].cells) > 1 and schema.names[0] in source.head[0].cells
        source = source if has_labels or is_named else source.unsplit
    head = source.head
    width = max(_infer_width(head), min(len(schema), *(len(line.cells) for line in head)))
    for start, line in enumerate(head[:20] if header is not False else ()):
        if line.filled_count >= min(2, width):
            is_header = _names_attributes(head[start:], schema, origin, width)
            if is_header is None and not header:
                raise BadInput(
                    f"In {source.name}, line {line.number} may be a header or an instance, since"
                    f" none of its cells is a known name or value: {' | '.join(line.cells):.100}."
                    f" Begin the file with a header that calls the attributes"
                    f" {some_of(schema.names)}, in place of that line or above it."
                )
            if is_header is not False:
                return _build_table(source, start, width, True, None, is_labelled)
        if line.extent == width:
            break
    start = _count_title_lines(head, width)
    if not header:  # a row that lacks most values is still an instance
        start = next(i for i, line in enumerate(head) if i == start or len(line.cells) >= width)
    return _build_table(source, start, width, bool(header), None, is_labelled)


def _names_attributes(
    lines: Sequence[Line], schema: Schema, origin: SourceMetadata, width: int
) -> bool | None:
    """Return whether the first line has more known names than values; None if undecidable."""
    line, first_row = lines[0], FirstRow(lines[0], lines[1:], width - 1)
    has_numeric = any(isinstance(attribute, Numeric) for attribute in schema)
    if tuple(line.cells[: len(schema)]) == schema.names and (len(schema) > 3 or not has_numeric):
        return True  # even names such as 1, 2, 3 and 4
    if tuple(line.cells) == origin.columns and origin.columns[0] != "1":
        return True
    names = {get_name_key(name) for name in (*schema.names, *origin.columns, origin.target)}
    categories = (attribute.values for attribute in schema if not isinstance(attribute, Numeric))
    known = {format_cell(v).casefold() for values in (*categories, origin.classes) for v in values}
    value_count = sum(c == "?" or c.casefold() in known or is_ordered_value(c) for c in line.cells)
    name_count = sum(get_name_key(cell) in names and not cell.isdigit() for cell in line.cells)
    if line.extent != width:
        return 2 * name_count > line.filled_count
    if name_count or value_count:
        return name_count > value_count
    if not lines[1:] or first_row.recurring_indices:
        return False
    if has_numeric or (width > len(schema) and _heads_boolean_labels(lines, width)):
        return True  # a word stands where a number, or yes or no, belongs
    return None if width > 2 else False


def _build_table(
    source: RowSource,
    start: int,
    width: int,
    has_header: bool,
    label_index: int | None,
    is_labelled: bool = True,
) -> RawTable:
    head, names = source.head, None
    notes = [f"left out {start} line{'s' * (start > 1)} above the table"] if start else []
    if has_header:
        names = _get_header_names(source, head[start], head[start + 1 :], width)
        start += 1
        if label_index is not None and _continues_header(names, head[start:], label_index):
            endings = _get_header_names(source, head[start], [], width)
            names = [f"{name} {end}".strip() for name, end in zip(names, endings, strict=True)]
            notes.append(f"took line {head[start].number} for the rest of the header")
            start += 1
    if head[start:] and all(map(_is_bracketed_tuple, head[start:])):
        raise BadInput(
            f"In {source.name}, line {head[start].number} and those below have their values in"
            f" brackets: {' | '.join(head[start].cells):.100}. Write only the values, with commas"
            " between them, as in: Sunny, Warm, yes"
        )
    table = source.to_table(start, width, names, is_labelled=is_labelled)
    return evolve(table, notes=(*notes, *table.notes))


def _is_bracketed_tuple(line: Line) -> bool:
    """Return whether `line` is a tuple such as x1 = <Sunny, Warm>, and not a row of cells."""
    if not (match := _TUPLE_START.fullmatch(line.cells[0])):
        return False
    closing, rest = _BRACKETS[match["bracket"]], match["rest"]
    if closing in rest:  # (0, 5] and <unknown> are values
        return closing in ">⟩" and " " in rest and len(line.cells) <= 2
    is_range = rest.endswith((")", "]"))
    return not is_range and any(f"{closing} " in f"{cell} " for cell in line.cells[1:])


def _infer_width(head: Sequence[Line]) -> int:
    """Return the extent of the first line that is as full as most. Trailing separators add none."""
    lines = [line for line in head if line.filled_count > 1] or head
    median_extent = median_high(line.extent for line in lines)
    first_extent = next(line.extent for line in lines if line.extent >= median_extent)
    return min(first_extent, median_high(len(line.cells) for line in lines))


def _count_title_lines(head: Sequence[Line], width: int) -> int:
    """Count the lines above the table: short ones that share no value with the rows below."""
    for start, line in enumerate(head[:-1]):
        below = head[start + 1 :]
        precedes_blank = below[0].number > line.number + 1
        if line.extent == width:
            is_title = precedes_blank and _heads_boolean_labels(below, width)
            if is_title and FirstRow(line, below[1:], width - 1).is_header() is not False:
                continue
            return start
        if len(line.cells) == 1 or re.match(r"#(\s|$)", line.cells[0]):
            continue
        is_sparse = 2 * line.filled_count <= width or precedes_blank
        precedes_header = (
            below[0].extent == width
            and below[1:]
            and FirstRow(below[0], below[1:], width - 1).is_header()
        )
        if not (precedes_header or (is_sparse and line.extent < width)):
            return start
        if FirstRow(line, below, width - 1).recurring_indices:
            return start
    return len(head) - 1


def _heads_boolean_labels(lines: Sequence[Line], width: int) -> bool:
    """Return whether the first of `lines` is a header directly above labels such as yes and no."""
    first, first_row = lines[0], FirstRow(lines[0], lines[1:], width - 1)
    return (
        first_row.is_above_boolean_pair(width - 1)
        and first.filled_count == width
        and lines[1].number == first.number + 1
        and not first_row.recurring_indices
        and not any(map(is_ordered_value, first.cells))
    )


def _find_label_index(
    first: Line, target: str | None, width: int, excluded: Collection[str]
) -> int:
    if target and target in map(str, range(1, width + 1)):
        return int(target) - 1
    if target and get_name_key(target) in (keys := list(map(get_name_key, first.cells[:width]))):
        return keys.index(get_name_key(target))
    return next((i for i in reversed(range(width)) if str(i + 1) not in excluded), 0)


def _has_names(line: Line, names: Collection[str]) -> bool:
    """Return whether `line` has most of `names`, or consists mostly of them."""
    keys = {get_name_key(name) for name in names if not name.isdigit()}
    match_count = len(keys & set(map(get_name_key, line.cells))) if keys else 0
    return 2 * match_count > min(len(keys), line.filled_count)


def _continues_header(names: Sequence[str], lines: Sequence[Line], label_index: int) -> bool:
    """Return whether the first of `lines` holds the endings of some of `names`."""
    if not lines or len((line := lines[0]).cells) < len(names):
        return False
    first_row = FirstRow(line, lines[1:], label_index)
    return (
        2 * min(line.filled_count, len(names) - names.count("")) <= len(names)
        and not any(cell == "?" or is_ordered_value(cell) for cell in line.cells)
        and not line.cells[0].startswith("#")
        and not first_row.recurring_indices
        and not (line.cells[label_index] and not first_row.is_header())
    )


def _get_header_names(
    source: RowSource, line: Line, below: Sequence[Line], width: int
) -> list[str]:
    names = line.cells
    if len(names) == width - 1 and below:  # R gives no name to the column of row numbers
        row_names = list(dict.fromkeys(row.cells[0] for row in below))
        if row_names == [str(number + 1) for number in range(len(row_names))] and row_names[1:]:
            names = ["", *names]
    if len(names) < width or any(names[width:]):
        raise source.make_width_error(line, width)
    return names[:width]
