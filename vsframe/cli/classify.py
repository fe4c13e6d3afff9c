"""`vsframe classify`"""

import click

from vsframe.cli.explain import require_nonempty
from vsframe.cli.options import (
    SpaceOptions,
    seed_option,
    space_options,
)
from vsframe.cli.output import json_option, print_diagnostic, print_json, print_result
from vsframe.errors import BadInput, format_option
from vsframe.io.files import read_saved_kind
from vsframe.io.inference.labels import infer_positive_label, resolve_positive_label
from vsframe.io.read_instances import NewRows
from vsframe.render.csv_writer import format_csv
from vsframe.render.predictions import (
    Answers,
    classes_to_json,
    format_answers,
    format_prediction_notes,
    predictions_to_json,
    tabulate_classes,
    tabulate_for_csv,
    tabulate_for_text,
)
from vsframe.reports.predictions import ClassPredictions, compute_predictions


@click.command(short_help="Label new instances, with the vote behind each.")
@click.argument("files", metavar="[TABLE] NEW", nargs=-1)
@space_options
@seed_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the rows and their answers as CSV.")
def classify(
    files: tuple[str, ...],
    spaces: SpaceOptions,
    seed: int,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Label each row of NEW by the version space of TABLE, or by a saved space or tree.

    A row is positive or negative if every hypothesis in the space agrees, and otherwise undecided.
    Its vote is the share of the hypotheses that call it positive. With --slack, it also gets the
    label of the best hypothesis, and a margin: how many more errors the other label would cost.

    \b
    vsframe classify examples/data/enjoysport.csv examples/data/enjoysport-new.csv
    """
    if len(files) != 2 and not (len(files) == 1 and spaces.tables.schema):
        raise BadInput("Give two files: the table to learn from, and the new instances.")
    if as_json and as_csv:
        raise BadInput("Give --json or --csv, not both.")
    table, new = (None, *files)[-2], files[-1]
    if table and read_saved_kind(table) == "vsframe-tree":
        for name in ("language", "options", "tolerate", "slack", "penalty"):
            if getattr(spaces, name):
                flag = format_option(name.removesuffix("s"))
                raise BadInput(
                    f"{table} is a tree, and {flag} is for version spaces. Leave it out."
                )
        return _classify_by_tree(table, new, spaces, as_json, as_csv)
    space = spaces.read_and_learn(table)
    rows = spaces.tables.read_new_rows(new, space.schema, space.data.origin)
    require_nonempty(space)
    predictions = compute_predictions(space, rows.instances, seed)
    for note in format_prediction_notes(predictions):
        print_diagnostic(note)
    if as_json:
        return print_json(predictions_to_json(predictions))
    if as_csv:
        return _print_csv(rows, tabulate_for_csv(predictions))
    return print_result(
        format_answers(space.schema.names, rows.instances, tabulate_for_text(predictions))
    )


def _classify_by_tree(
    path: str, new: str, spaces: SpaceOptions, as_json: bool, as_csv: bool
) -> None:
    from vsframe import trees

    tree = trees.load(path)
    spaces.tables.check_saved(path, tree.origin, "tree")
    rows = spaces.tables.read_new_rows(new, tree.schema, tree.origin)
    if (requested := spaces.tables.positive) is not None:
        positive = resolve_positive_label(requested, tree.classes, path, tree.origin.target)
    else:
        positive = infer_positive_label(tree.classes) if tree.positive is None else tree.positive
    predictions = ClassPredictions(
        tree.classes, positive, tree.answers(rows.instances), tree.probabilities(rows.instances)
    )
    if as_json:
        return print_json(classes_to_json(predictions))
    if as_csv:
        return _print_csv(rows, tabulate_classes(predictions))
    return print_result(
        format_answers(tree.schema.names, rows.instances, tabulate_classes(predictions))
    )


def _print_csv(rows: NewRows, answers: Answers) -> None:
    print_result(format_csv([*rows.names, *answers.titles], [*rows.columns, *answers.to_columns()]))
