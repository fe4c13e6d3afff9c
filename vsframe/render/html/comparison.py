"""A comparison report as the blocks of a page, or of a notebook's output."""

from collections.abc import Iterator, Sequence

from vsframe.render import comparison as text
from vsframe.render import ranking
from vsframe.render.figures.comparison import plot_curves, plot_matrix
from vsframe.render.figures.ranking import plot_accuracy, plot_complexity
from vsframe.render.html.blocks import Block, Heading, Section, Table, Text, make_figure, make_note
from vsframe.render.html.provenance import build_provenance_blocks
from vsframe.reports.comparison import ComparisonReport, MatrixReport


def build_comparison_blocks(report: ComparisonReport) -> Iterator[Block]:
    yield Text(ranking.format_conclusion(report), "lead")
    if rules := report.comparison.ranking.rules:
        yield Text("\n".join([ranking.format_rules_heading(report), *rules]))
    yield Heading("Ranking")
    yield Text(ranking.format_heading(report))
    yield _build_numeric_table(ranking.build_ranking_rows(report))
    yield make_note(ranking.format_ranking_legend(report))
    yield from map(make_note, ranking.iter_ranking_notes(report))
    yield make_figure(plot_accuracy, report)
    yield make_figure(plot_complexity, report)
    yield Heading("Unanimous answers and empty spaces")
    yield make_figure(plot_curves, report)
    yield from map(make_note, text.iter_omission_notes(report))
    yield from _build_closing_blocks(report, report, [report])


def build_matrix_blocks(report: MatrixReport) -> Iterator[Block]:
    yield make_figure(plot_matrix, report)
    for heading, rows in text.iter_matrix_tables(report):
        yield from (Text(heading), _build_numeric_table(rows))
    if len(report.targets) == 1:  # with more targets there would be too many charts
        yield make_figure(plot_accuracy, report.first)
        yield make_figure(plot_curves, report.first)
    yield from map(make_note, text.iter_matrix_notes(report, with_curves=True))
    yield from _build_closing_blocks(report, report.first, list(report.targets.values()))


def _build_numeric_table(rows: Sequence[Sequence[str]]) -> Table:
    return Table(rows[0], rows[1:], range(1, len(rows[0])))


def _build_closing_blocks(
    report: ComparisonReport | MatrixReport,
    first: ComparisonReport,
    parts: Sequence[ComparisonReport],
) -> Iterator[Block]:
    if interruption := first.comparison.interruption:
        yield Text(interruption, "lead")
    header, *rows = text.build_bias_rows(first)
    yield from (Heading("Biases"), Table(header, rows, (1, 2, 3)))
    yield make_note(text.format_bound_legend(first))
    tables = [Text(f"{part.title}\n{text.format_curves(part)}", "fixed") for part in parts]
    yield Section("All the figures", [*tables, make_note(text.CURVES_LEGEND)])
    if report.provenance.tables:
        yield from build_provenance_blocks(report.provenance)
