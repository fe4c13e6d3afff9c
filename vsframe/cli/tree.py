"""vsframe tree: grow a decision tree."""

from functools import partial
from typing import Any

import click

from vsframe import trees
from vsframe.cli import optimal_tree
from vsframe.cli.options import (
    budget_option,
    check_output_name,
    option_option,
    penalty_option,
    seed_option,
)
from vsframe.cli.output import json_option, print_diagnostic, print_json, print_result
from vsframe.cli.provenance import collect_provenance
from vsframe.cli.report_options import ReportOptions, format_title, report_options
from vsframe.cli.table_options import TableOptions, table_options
from vsframe.data.dataset import Dataset
from vsframe.io.files import check_overwrite
from vsframe.render.tree import format_tree_report
from vsframe.render.tree_json import tree_report_to_json
from vsframe.render.tree_trace import format_trace
from vsframe.reports.tree import TreeReport, build_tree_report, iter_row_notes
from vsframe.trees.criteria import COST_BLIND_CRITERIA
from vsframe.trees.options import UNKNOWN_STRATEGIES
from vsframe.trees.serialization import KIND

_OPTIMAL_PARAMETERS = ("penalty", "options", "seconds")
_GREEDY_PARAMETERS = (
    "criterion", "prune", "unknown", "min_cases", "significance", "confidence", "raising",
    "validation", "costs", "cost_weight", "trace",
)  # fmt: skip


def _parse_costs(
    ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]
) -> dict[str, float]:
    costs = {}
    for argument in texts:
        name, _, cost = argument.rpartition("=")
        if not name or (number := _parse_number(cost)) is None:
            raise click.BadParameter(f"write {argument!r} as COLUMN=NUMBER, as in Wind=2.5.")
        costs[name.strip()] = number
    return costs


def _parse_number(argument: str) -> float | None:
    try:
        return float(argument)
    except ValueError:
        return None


def _format_presets(option: str) -> str:
    defaults = (f"{name}: {getattr(preset, option)}" for name, preset in trees.METHODS.items())
    return f"  [{'; '.join(defaults)}]"


@click.command()
@click.argument("table")
@click.option(
    "--method",
    type=click.Choice([*trees.METHODS, optimal_tree.METHOD], case_sensitive=False),
    default="c45",
    help="A greedy preset, which the next options change, or optimal: the binary tree with the"
    " fewest errors within --max-depth.  [default: c45, which matches Weka's J48]",
)
@click.option(
    "--criterion",
    type=click.Choice(list(trees.CRITERIA)),
    help="How attributes are chosen; tan-schlimmer and nunez weigh costs."
    + _format_presets("criterion"),
)
@click.option(
    "--prune",
    type=click.Choice(list(trees.PRUNERS)),
    help="How the grown tree is pruned." + _format_presets("prune"),
)
@click.option(
    "--unknown",
    type=click.Choice(UNKNOWN_STRATEGIES),
    help="A row without the tested value is shared among the branches, or takes the most common"
    " value (or the mean) of its node, or of its class there." + _format_presets("unknown"),
)
@click.option(
    "--min-cases",
    type=float,
    metavar="N",
    help="Rows that two branches of a test must each have." + _format_presets("min_cases"),
)
@click.option("--max-depth", type=int, metavar="N", help="The most tests on a path.  [optimal: 3]")
@penalty_option
@option_option
@budget_option
@click.option(
    "--significance",
    type=float,
    metavar="P",
    help="Stop where a split fails the χ² test at this level, such as 0.05.",
)
@click.option(
    "--confidence",
    type=float,
    metavar="CF",
    help="For error and rule pruning; lower prunes more.  [default: 0.25]",
)
@click.option(
    "--raising/--no-raising", default=True, help="Let error pruning raise subtrees.  [default: on]"
)
@click.option(
    "--validation",
    metavar="SHARE|TABLE",
    help="Rows for reduced-error or rule pruning.  [default: a third, for reduced-error]",
)
@click.option(
    "--cost",
    "costs",
    metavar="COLUMN=N",
    multiple=True,
    callback=_parse_costs,
    help="The cost of measuring an attribute. May be repeated.  [default: the schema's, or 1]",
)
@click.option("--cost-weight", type=float, metavar="W", help="Núñez's w, 0 to 1.  [default: 1]")
@click.option("--test", metavar="TABLE", help="Score the tree on these labelled rows.")
@click.option("--cv", "folds", type=int, metavar="FOLDS", help="Score it by cross-validation.")
@seed_option
@click.option("--trace", is_flag=True, help="Show each node's table of gains.")
@click.option("--rules", is_flag=True, help="Show the tree as if-then rules too.")
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=1000,
    show_default=True,
    metavar="N",
    help="The most branches, and the most rules, to print as text; 0 for all.",
)
@click.option(
    "--save",
    metavar="FILE",
    callback=check_output_name,
    help="Save the tree, for `vsframe classify`.",
)
@report_options
@json_option
@table_options
def tree(
    table: str,
    tables: TableOptions,
    validation: str | None,
    test: str | None,
    folds: int | None,
    trace: bool,
    rules: bool,
    limit: int,
    save: str | None,
    reports: ReportOptions,
    as_json: bool,
    **options: Any,
) -> None:
    """Grow a decision tree by ID3 or C4.5, or search for the optimal one.

    A leaf reads "label (rows/wrong)", counting the training rows that reach it. --penalty (for each
    leaf), --option and --budget are for --method optimal.
    """
    is_optimal = options["method"] == optimal_tree.METHOD
    unused = _GREEDY_PARAMETERS if is_optimal else _OPTIMAL_PARAMETERS
    optimal_tree.reject_options(unused, options["method"])
    penalty, language_options, _ = (options.pop(name) for name in _OPTIMAL_PARAMETERS)
    if save is not None:
        check_overwrite(save, KIND)
    validation_fraction = _parse_number(validation) if validation else None
    validation_path = validation if validation_fraction is None else None
    inputs = _read_tables(tables, table, {"Validation": validation_path, "Test": test})
    data = inputs["Training"]
    if is_optimal:
        learner = optimal_tree.OptimalLearner.from_options(
            options["max_depth"], penalty, language_options
        )
        fitted, best_fit = learner.fit_tree(data)
        cross_validate = partial(learner.cross_validate, seed=options["seed"])
    else:
        options["validation"] = inputs.get("Validation", validation_fraction)
        fitted, best_fit = _grow_greedy_tree(data, trace, options), None
        cross_validate = partial(trees.cross_validate, **options)
    cross_validation = None if folds is None else (folds, cross_validate(data, folds=folds))
    report = build_tree_report(
        fitted,
        data,
        inputs.get("Test"),
        cross_validation=cross_validation,
        best_fit=best_fit,
        provenance=collect_provenance(inputs.items(), iter_row_notes(fitted, data)),
        include_rules=rules or as_json or bool(reports.html),
        include_size_curve=bool(reports.html),
    )
    if save:
        fitted.save(save)
        print_diagnostic(f"Saved the tree in {save}.")
    if reports:
        _write_report_files(report, reports)
    if as_json:
        print_json(tree_report_to_json(report))
        return
    gains = f"{format_trace(fitted, fitted.trace)}\n\n" if fitted.trace else ""
    print_result(gains + format_tree_report(report, show_rules=rules, limit=limit or None))


def _read_tables(
    tables: TableOptions, training_path: str, other_paths: dict[str, str | None]
) -> dict[str, Dataset]:
    """Return the tables by role. With --positive, several classes become it against the rest."""
    data = tables.read_dataset(training_path)
    is_merged = data.positive is not None and len(data.labels.values) > 2
    inputs = {"Training": data}
    for role, path in other_paths.items():
        if path:
            inputs[role] = tables.read_table_with_schema(
                path, data.schema, data.origin, data.positive
            )
    if is_merged:
        return {role: trees.against_the_rest(rows) for role, rows in inputs.items()}
    return inputs


def _grow_greedy_tree(data: Dataset, trace: bool, options: dict[str, Any]) -> trees.Tree:
    fitted = trees.grow(data, trace=trace, **options)
    if options["costs"] and fitted.settings["criterion"] in COST_BLIND_CRITERIA:
        print_diagnostic(
            "Costs did not steer this tree: --criterion tan-schlimmer or nunez weighs them."
        )
    # Give the options that --method sets their values, so that the provenance lists them.
    presets = trees.Options.of(**options)
    names = ("criterion", "prune", "unknown", "min_cases", "confidence")
    click.get_current_context().params.update({name: getattr(presets, name) for name in names})
    return fitted


def _write_report_files(report: TreeReport, reports: ReportOptions) -> None:
    from vsframe.render.figures.tree import plot_tree  # the drawing libraries are slow to import
    from vsframe.render.html.tree import build_tree_page

    title = format_title("A decision tree for", report.tree.origin.name)
    reports.write_files(title, build_tree_page(report), lambda: plot_tree(report.tree))
