"""`vsframe explain`"""

import click

from vsframe.cli.options import SpaceOptions, space_options
from vsframe.cli.output import json_option, print_json, print_result
from vsframe.errors import EmptySpace
from vsframe.render.diagnosis import diagnosis_to_json, format_conflict, format_diagnosis
from vsframe.render.explanations import explanations_to_json, format_explanations
from vsframe.render.learn import format_next_steps
from vsframe.reports.diagnosis import diagnose_space
from vsframe.reports.explanations import explain_instances
from vsframe.reports.summary import Omissions, check_emptiness
from vsframe.space.version_space import VersionSpace

_TEXT_LIMIT, _JSON_LIMIT = 10, 1000


@click.command(short_help="Prove each label, or show why the space is empty.")
@click.argument("table")
@click.argument("new", required=False)
@space_options
@json_option
def explain(table: str, new: str | None, spaces: SpaceOptions, as_json: bool) -> None:
    """Say why each row of NEW gets its label or, without NEW, why no hypothesis fits TABLE.

    A unanimous label gets a proof from the bias and a minimal set of rows. An undecided one gets
    two hypotheses that disagree. With --slack or --tolerate, each gets its margin and the best
    hypothesis for each label. An empty space gets a conflict, a ranking of the languages, and the
    fewest rows whose removal repairs it.

    \b
    vsframe explain examples/data/enjoysport.csv examples/data/enjoysport-new.csv
    vsframe explain examples/data/playtennis.csv
    """
    space = spaces.read_and_learn(table)
    if new is None:
        strict = VersionSpace(space.spec, space.data, None, space.penalty, space.timeout)
        diagnosis = diagnose_space(strict, _JSON_LIMIT if as_json else _TEXT_LIMIT)
        if as_json:
            return print_json(diagnosis_to_json(diagnosis))
        return print_result(format_diagnosis(diagnosis))
    instances = spaces.tables.read_instances(new, space.schema, space.data.origin)
    require_nonempty(space)
    report = explain_instances(space, instances)
    if as_json:
        return print_json(explanations_to_json(report))
    return print_result(format_explanations(report))


def require_nonempty(space: VersionSpace) -> None:
    """Raise `EmptySpace`, with the conflict and the remedies, if `space` is empty."""
    if not check_emptiness(space):
        return
    if space.tolerance:
        raise space.why_empty()
    conflict = Omissions().compute_part("conflict", space.conflict)
    reason = f" {format_conflict(space.spec.title, conflict)}" if conflict else ""
    raise EmptySpace(f"The space is empty.{reason}\n{format_next_steps()}")
