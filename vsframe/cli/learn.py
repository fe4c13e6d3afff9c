"""`vsframe learn`"""

import click

from vsframe.cli.options import (
    SpaceOptions,
    check_output_name,
    format_slack,
    seed_option,
    space_options,
)
from vsframe.cli.output import json_option, print_diagnostic, print_json, print_result
from vsframe.cli.provenance import collect_provenance
from vsframe.cli.report_options import ReportOptions, format_title, report_options
from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput
from vsframe.io.locking import ChangeGuard
from vsframe.render.best_fit import format_label_fits
from vsframe.render.dataset import format_incomplete_note
from vsframe.render.learn import format_learn_report, learn_report_to_json
from vsframe.reports.best_fit import fit_each_label
from vsframe.reports.learn import FigureName, LearnReport, LearnRequest, Method, build_learn_report
from vsframe.reports.plane import is_planar
from vsframe.reports.summary import DEFAULT_LIMIT
from vsframe.reports.typed_hypotheses import parse_hypothesis
from vsframe.space.version_space import VersionSpace

_JSON_LIMIT = 10_000
_MAX_LABELS = 30


@click.command(short_help="Show the version space of a table.")
@click.argument("table", required=False)
@click.argument("more", nargs=-1)
@click.option(
    "--method",
    type=click.Choice(["candidate-elimination", "find-s", "list-then-eliminate"]),
    default="candidate-elimination",
    help="How to learn.  [default: candidate-elimination]",
)
@click.option("--trace", is_flag=True, help="Show S and G, or Find-S's hypothesis, after each row.")
@click.option("--members", is_flag=True, help="List the hypotheses between S and G too.")
@click.option(
    "--hypothesis",
    "hypotheses",
    metavar="TEXT",
    multiple=True,
    help="Check a hypothesis, such as '<Sunny, ?, ?>', against the table. May be repeated.",
)
@click.option("--teaching-set", is_flag=True, help="Find examples that teach each --hypothesis.")
@click.option(
    "--sizes", is_flag=True, help="Count all instances and hypotheses.  [default: without a table]"
)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"List at most N of each set; 0 for all."
    f"  [default: {DEFAULT_LIMIT}; {_JSON_LIMIT} in JSON]",
)
@click.option(
    "--save",
    metavar="FILE",
    callback=check_output_name,
    help="Save the space, to use in place of a table later.",
)
@report_options
@space_options
@seed_option
@json_option
def learn(
    table: str | None,
    more: tuple[str, ...],
    method: Method,
    trace: bool,
    members: bool,
    hypotheses: tuple[str, ...],
    teaching_set: bool,
    sizes: bool,
    limit: int | None,
    save: str | None,
    reports: ReportOptions,
    spaces: SpaceOptions,
    seed: int,
    as_json: bool,
) -> None:
    """Find every hypothesis that fits TABLE, and show the most specific (S) and general (G).

    If none fits, show the hypothesis with the fewest errors. If no label is known to be the
    positive one, show that for each label.

    TABLE is a text table, workbook, ARFF file or saved space, or - for standard input. Learning
    goes on with the rows of any MORE tables. With --schema, TABLE may be left out.

    \b
    vsframe learn examples/data/enjoysport.csv --trace
    vsframe learn examples/data/rectangles.csv --language interval
    """
    is_elimination = method == "candidate-elimination"
    if trace and method == "list-then-eliminate":
        raise BadInput(f"--method {method} has no trace. Leave out --trace or --method.")
    if reports and not is_elimination:
        raise BadInput(f"--html and --picture show S and G. Leave out --method {method}.")
    if teaching_set and not hypotheses:
        raise BadInput("--teaching-set needs the hypothesis to teach. Add --hypothesis TEXT.")
    guard = None if save is None else ChangeGuard(save)
    data = spaces.tables.read_dataset(table)
    needs_concept = more or trace or members or hypotheses or sizes or save or reports or as_json
    if (
        data.positive is None
        and is_elimination
        and not needs_concept
        and _can_fit_each_label(data, spaces)
    ):
        can_change = spaces.language is None
        fits = fit_each_label(
            data, spaces.resolve_spec(), spaces.penalty or 0, can_change_language=can_change
        )
        return print_result(format_label_fits(fits))
    space, tables = spaces.learn_space(table, data, more)
    if space.error_bound and (trace or not is_elimination):
        raise BadInput("--trace and --method take every row to be right. Give --tolerate 0.")
    request = LearnRequest(
        method=method,
        limit=(_JSON_LIMIT if as_json else DEFAULT_LIMIT) if limit is None else limit or None,
        members=members,
        trace=trace,
        hypotheses=tuple(parse_hypothesis(space, text) for text in hypotheses),
        teaching_sets=teaching_set,
        sizes=sizes or table is None,
        seed=seed,
        figures=_choose_figures(reports, space),
    )
    if guard:
        with guard.lock_unchanged():
            space.save(guard.path)
        print_diagnostic(f"Saved {save}.")
    provenance = collect_provenance(
        tables, [format_incomplete_note(space.data)], _get_settings(space)
    )
    report = build_learn_report(space, request, provenance)
    if reports:
        _write_files(reports, report, space.data.origin.name)
    if as_json:
        return print_json(learn_report_to_json(report))
    return print_result(format_learn_report(report))


def _can_fit_each_label(data: Dataset, spaces: SpaceOptions) -> bool:
    has_bound = spaces.tolerate or spaces.slack is not None
    return not has_bound and 2 <= len(data.labels.values) <= _MAX_LABELS


def _get_settings(space: VersionSpace) -> dict[str, object]:
    """Return the options in effect, by parameter name. A saved space may have supplied them."""
    slack = space.error_bound.slack if space.error_bound else None
    return {
        "language": space.spec.name,
        "options": space.spec.options,
        "tolerate": space.tolerance or None,
        "slack": None if slack is None else format_slack(slack),
        "penalty": space.penalty or None,
    }


def _choose_figures(reports: ReportOptions, space: VersionSpace) -> frozenset[FigureName]:
    if reports.html:
        return frozenset(["diagram", "plane", "steps"])
    if reports.picture:
        return frozenset(["plane" if is_planar(space) else "diagram"])
    return frozenset()


def _write_files(reports: ReportOptions, report: LearnReport, table_name: str) -> None:
    from vsframe.render.figures.learn import plot_learn_report
    from vsframe.render.html.learn import build_learn_blocks

    title = format_title("The version space of", table_name)
    reports.write_files(title, build_learn_blocks(report), lambda: plot_learn_report(report))
