"""`vsframe compare`"""

import json
import warnings
from typing import Any

import click
from attrs import evolve

from vsframe import comparing
from vsframe.cli.options import (
    budget_option,
    option_option,
    parse_penalty,
    parse_slack,
    seed_option,
)
from vsframe.cli.output import json_option, print_json, print_result
from vsframe.cli.provenance import collect_provenance
from vsframe.cli.report_options import ReportOptions, report_options
from vsframe.cli.table_options import TableOptions, table_options
from vsframe.comparing.splits import MAX_DEFAULT_HELD_OUT
from vsframe.comparing.synthetic_targets import DEFAULT_INSTANCE_COUNT
from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput, Unanswerable
from vsframe.render.comparison import format_comparison, format_matrix
from vsframe.render.comparison_json import comparison_to_json, matrix_to_json
from vsframe.reports.comparison import build_comparison_report, build_matrix_report

_MIN_PARALLEL_CELLS = 200  # below this, starting workers takes longer than it saves
_MAX_DEFAULT_JOBS = 8
_POSITIVE_INTEGER = click.IntRange(min=1)
_OPEN_UNIT_INTERVAL = click.FloatRange(0, 1, min_open=True, max_open=True)


def _join_values(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> str | None:
    return ",".join(texts) if texts else None


def _format_option_value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _parse_sizes(ctx: click.Context, param: click.Parameter, text: str | None) -> list[int] | None:
    return (
        None if text is None else [_POSITIVE_INTEGER(part, param, ctx) for part in text.split(",")]
    )


@click.command(short_help="Compare inductive biases on a table, or on synthetic targets.")
@click.argument("table", required=False)
@click.option(
    "--learners",
    metavar="A,B",
    multiple=True,
    callback=_join_values,
    help="Languages (NAME or FILE.py:Class), majority, find-s, rote, id3 and c45. Options follow"
    " a colon, as in k-dnf:k=3.  [default: all]",
)
@click.option(
    "--language",
    "languages",
    metavar="NAME|FILE.py:Class",
    multiple=True,
    help="A language to set beside --learners, or else beside the baselines. May be repeated.",
)
@option_option
@click.option(
    "--sizes", metavar="N,N", callback=_parse_sizes, help="Training sizes.  [default: 1,2,5,10,...]"
)
@click.option(
    "--repeats", type=_POSITIVE_INTEGER, default=10, show_default=True, help="Random splits."
)
@click.option(
    "--held-out",
    metavar="ROWS",
    type=_POSITIVE_INTEGER,
    help=f"Rows to test on.  [default: a third, up to {MAX_DEFAULT_HELD_OUT}]",
)
@click.option("--test", metavar="TABLE", help="Test on all of this table instead.")
@click.option("--queries", is_flag=True, help="Add curves whose examples are best queries.")
@click.option(
    "--targets",
    metavar="A,B|all",
    multiple=True,
    callback=_join_values,
    help="Learn concepts drawn from these languages, over the table's attributes.",
)
@click.option(
    "--noise", type=click.FloatRange(0, 1), help="With --targets: the probability of a wrong label."
)
@click.option(
    "--instances",
    type=click.IntRange(min=2),
    help=f"With --targets: the most instances to draw.  [default: {DEFAULT_INSTANCE_COUNT}]",
)
@click.option(
    "--penalty",
    metavar="P|auto",
    default="auto",
    show_default=True,
    callback=parse_penalty,
    help="The errors that each test in a language's best hypothesis must save.",
)
@click.option(
    "--slack",
    metavar="K|P%",
    callback=parse_slack,
    help="Add the held-out rows on which all hypotheses within this much of the best agree.",
)
@click.option(
    "--epsilon", type=_OPEN_UNIT_INTERVAL, default=0.1, show_default=True, help="Haussler's error."
)
@click.option(
    "--delta", type=_OPEN_UNIT_INTERVAL, default=0.05, show_default=True, help="Haussler's risk."
)
@seed_option
@budget_option
@click.option(
    "--jobs",
    type=int,
    help="Processes to work in; -1 for every core.  [default: 1, or up to"
    f" {_MAX_DEFAULT_JOBS} for all the learners, except on a tiny table]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address.")
@report_options
@json_option
@table_options
def compare(
    table: str | None,
    tables: TableOptions,
    languages: tuple[str, ...],
    options: dict[str, Any],
    test: str | None,
    targets: str | None,
    noise: float | None,
    instances: int | None,
    reports: ReportOptions,
    as_json: bool,
    **settings: Any,
) -> None:
    """Which bias suits TABLE, and what does it cost?

    Every learner gets the same random splits. The output opens with the learners ranked by
    held-out accuracy, each language by its best hypothesis. Learning curves follow: at each
    training size, the held-out rows are right, wrong, abstained on, or lost to an empty space.

    With --targets the labels are synthetic, and the result is a matrix of which bias learns which.
    The attributes are then those of TABLE, or of --schema.
    """
    if targets is None and (noise is not None or instances is not None):
        raise BadInput("--noise and --instances are for synthetic targets. Add --targets all.")
    if targets is not None and test is not None:
        raise BadInput("Synthetic targets make their own test rows. Leave out --test.")
    if table is None and (targets is None or tables.schema is None):
        raise BadInput("Give a table, or else --schema FILE with --targets.")
    if options and len(languages) != 1:
        raise BadInput("--option is for one --language. In --learners, write it as in k-dnf:k=3.")
    if languages:
        suffix = "".join(f":{k}={_format_option_value(v)}" for k, v in options.items())
        other_learners = settings["learners"] or ",".join(comparing.BASELINES)
        settings["learners"] = f"{','.join(languages)}{suffix},{other_learners}"
    data = tables.read_dataset(table)
    is_large = len(data) * len(data.schema) >= _MIN_PARALLEL_CELLS
    if settings["jobs"] is settings["learners"] is None and is_large:
        from joblib import cpu_count

        settings["jobs"] = min(cpu_count(), _MAX_DEFAULT_JOBS)

    # The command reports an interruption as an error, after the partial result.
    warnings.simplefilter("ignore", comparing.InterruptedComparisonWarning)
    if targets is None:
        test_data = None
        if test is not None:
            test_data = tables.read_table_with_schema(test, data.schema, data.origin, data.positive)
        comparisons = [_compare_on_table(data, test_data, settings, reports, as_json)]
    else:
        settings |= {"noise": noise or 0.0, "instances": instances or DEFAULT_INSTANCE_COUNT}
        comparisons = _compare_on_targets(data, targets, settings, reports, as_json)
    if interruption := comparisons[0].interruption:
        raise comparing.WorkerFailure(interruption)
    if not any(map(_has_result, comparisons)):
        raise Unanswerable("None of the learners gave a result.")


def _has_result(comparison: comparing.Comparison) -> bool:
    return bool(comparison.ranking.entries or comparison.records())


def _compare_on_table(
    data: Dataset,
    test: Dataset | None,
    settings: dict[str, Any],
    reports: ReportOptions,
    as_json: bool,
) -> comparing.Comparison:
    comparison = comparing.compare(data, test=test, **settings)
    if test is None:
        row_note = f"Each split holds out {comparison.held_out:,} of the {len(data):,} rows."
        provenance = collect_provenance([("Table", data)], [row_note])
    else:
        provenance = collect_provenance([("Training", data), ("Test", test)])
    report = build_comparison_report(comparison, provenance)
    print_json(comparison_to_json(report)) if as_json else print_result(format_comparison(report))
    if reports and _has_result(comparison):
        from vsframe.render.figures.comparison import plot_curves
        from vsframe.render.figures.ranking import plot_accuracy
        from vsframe.render.html.comparison import build_comparison_blocks

        plot = plot_accuracy if report.entries else plot_curves
        title = f"Biases compared on {report.title}"
        reports.write_files(title, build_comparison_blocks(report), lambda: plot(report))
    return comparison


def _compare_on_targets(
    data: Dataset, targets: str, settings: dict[str, Any], reports: ReportOptions, as_json: bool
) -> list[comparing.Comparison]:
    matrix = comparing.compare_targets(data.schema, targets, **settings)
    row_note = "Only the attributes are used. The instances and their labels are synthetic."
    provenance = collect_provenance([("Attributes", data)], [row_note])
    report = build_matrix_report(matrix, evolve(provenance, target=None, positive=None))
    comparisons = list(matrix.comparisons.values())
    if as_json:
        print_json(matrix_to_json(report))
    else:
        with_curves = len(comparisons) == 1 or settings["queries"] or bool(settings["sizes"])
        print_result(format_matrix(report, with_curves=with_curves))
    if reports and any(map(_has_result, comparisons)):
        from vsframe.render.figures.comparison import plot_matrix
        from vsframe.render.html.comparison import build_matrix_blocks

        title = "Which bias learns which"
        reports.write_files(title, build_matrix_blocks(report), lambda: plot_matrix(report))
    return comparisons
