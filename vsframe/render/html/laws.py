"""A `CheckReport` as HTML blocks."""

from collections.abc import Iterator

from vsframe.render import laws
from vsframe.render.html.blocks import Block, Section, Table, Text, make_note
from vsframe.reports.laws import CheckReport


def build_check_blocks(report: CheckReport) -> Iterator[Block]:
    """Yield the totals, warnings and failures of `report`, then its details in a folded section."""
    yield Text(laws.format_totals(report), "lead")
    yield from (Text(warning, "lead") for warning in laws.format_warnings(report))
    yield from map(Text, laws.format_advice(report))
    yield from (Text(failure, "fixed") for failure in laws.format_failures(report))
    header, *rows = laws.build_law_rows(report)
    details: list[Block] = [
        Text(laws.format_schemas(report), "fixed"),
        Table(header, rows, range(1, len(header))),
        *map(make_note, [laws.TABLE_LEGEND, *laws.format_untested(report)]),
    ]
    yield Section("Law by law", details)
