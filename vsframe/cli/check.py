"""`vsframe check`"""

import re
import sys
from contextlib import redirect_stdout
from typing import Any

import click
from attrs import evolve

from vsframe.cli.options import option_option, seed_option
from vsframe.cli.output import json_option, print_json, print_result
from vsframe.cli.table_options import TableOptions, table_options
from vsframe.data.schema import Schema
from vsframe.errors import BadInput
from vsframe.io.files import read_bytes
from vsframe.io.schema_file import read_schema
from vsframe.language.spec import resolve_language

_SCHEMA_HELP = (
    "A TOML file of attributes, or a table whose columns are the attributes."
    "  [default: the language's example_schema, or some small ones]"
)
_ATTRIBUTES_HEADER = re.compile(rb"^(\xef\xbb\xbf)?[ \t]*\[attributes[.\]]", re.MULTILINE)


@click.command(short_help="Test a hypothesis language against the laws.")
@click.argument("language")
@table_options
@option_option
@seed_option
@json_option
def check(
    language: str, tables: TableOptions, options: dict[str, Any], seed: int, as_json: bool
) -> None:
    """Test LANGUAGE, an installed name, an expression or FILE.py:Class, against the laws of order,
    operators, lattices, learning, capabilities, best fit and solvers. The exit status is 1 if a law
    fails. The options for reading a table apply to --schema."""
    from vsframe import laws
    from vsframe.render.laws import check_report_to_json, format_check_report
    from vsframe.reports.laws import build_check_report

    schema = _load_schema(tables)
    with redirect_stdout(sys.stderr):  # an author's print() is no part of the result
        survey = laws.check_all(resolve_language(language, options), schema, seed=seed)
    report = build_check_report(survey)
    if as_json:
        print_json({"language": language, "seed": seed, **check_report_to_json(report)})
    else:
        print_result(format_check_report(report))
    if not survey.ok:
        raise click.exceptions.Exit(1)


for _parameter in check.params:
    if isinstance(_parameter, click.Option) and _parameter.name == "schema":
        _parameter.help = _SCHEMA_HELP


def _load_schema(tables: TableOptions) -> Schema | None:
    path, reader = tables.schema, evolve(tables, schema=None)
    if path is not None and not _is_schema_file(path):
        return reader.read_dataset(path).schema
    if reader != TableOptions():
        raise BadInput(
            "Options for reading a table, such as --target and --ignore, need --schema TABLE."
        )
    return None if path is None else read_schema(path)


def _is_schema_file(path: str) -> bool:
    return path.lower().endswith(".toml") or bool(_ATTRIBUTES_HEADER.search(read_bytes(path)))
