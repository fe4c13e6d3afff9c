"""The part of a page that says what was read, and with which options."""

from collections.abc import Iterator

from vsframe.render.html.blocks import Block, Heading, Table
from vsframe.render.terminal import format_count
from vsframe.reports.provenance import InputTable, Provenance


def build_provenance_blocks(provenance: Provenance) -> Iterator[Block]:
    rows = [(table.role, _format_table(table)) for table in provenance.tables]
    if provenance.target is not None:
        rows.append(("Target", provenance.target))
    if provenance.positive is not None:
        rows.append(("Positive label", str(provenance.positive)))
    rows += [("Rows", note) for note in provenance.row_notes]
    if provenance.options:
        rows.append(("Options", "\n".join(provenance.options)))
    yield from (Heading("Inputs"), Table((), rows))


def _format_table(table: InputTable) -> str:
    notes = "".join(f"\n{note[0].upper()}{note[1:]}." for note in table.notes)
    return f"{table.name}, {format_count(table.row_count, 'row')}{notes}"
