"""`vsframe ask`"""

import click

from vsframe.cli.explain import require_nonempty
from vsframe.cli.options import SpaceOptions, space_options
from vsframe.cli.output import json_option, print_json, print_result
from vsframe.data.instances import Instances
from vsframe.render.queries import format_queries, queries_to_json
from vsframe.reports.queries import find_queries
from vsframe.reports.summary import check_emptiness
from vsframe.space.version_space import VersionSpace

pool_option = click.option("--pool", metavar="TABLE", help="Ask only about the rows of this table.")


@click.command(short_help="Find the instance whose label would tell the most.")
@click.argument("table", required=False)
@pool_option
@click.option(
    "--count",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Give a batch of N queries that do not repeat each other.",
)
@space_options
@json_option
def ask(
    table: str | None, pool: str | None, count: int, spaces: SpaceOptions, as_json: bool
) -> None:
    """Find the instance that splits the version space of TABLE most evenly.

    Whatever its label turns out to be, about half of the hypotheses go. It is never one whose
    label is already forced. With --schema, TABLE may be left out.

    If no hypothesis fits TABLE, or with --slack, the rows of --pool are chosen by their margins.

    \b
    vsframe ask examples/data/enjoysport.csv
    vsframe ask examples/data/rectangles.csv --language interval --count 3
    """
    report = find_queries(*read_space_and_pool(spaces, table, pool), count)
    return print_json(queries_to_json(report)) if as_json else print_result(format_queries(report))


def read_space_and_pool(
    spaces: SpaceOptions, table: str | None, pool: str | None
) -> tuple[VersionSpace, Instances | None]:
    """Learn from `table`. Without a `pool`, an empty space has no query and is an error."""
    space = spaces.read_and_learn(table)
    if pool is None:
        require_nonempty(space)
        return space, None
    instances = spaces.tables.read_instances(pool, space.schema, space.data.origin)
    check_emptiness(space)  # so that it is decided within the timeout
    return space, instances
