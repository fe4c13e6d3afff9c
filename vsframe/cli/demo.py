"""`vsframe demo`"""

from textwrap import indent
from typing import Any

import click
from attrs import asdict

from vsframe.cli.options import seed_option
from vsframe.cli.output import json_option, print_json, print_result
from vsframe.demos import DEMO_NAMES, Demo, Finding
from vsframe.language.notation import describe_instance
from vsframe.render.terminal import format_number, format_table


@click.command(short_help="Compute a classic result, under its explanation and its script.")
@click.argument("name", required=False)
@click.option("--script/--no-script", default=True, help="Show the script.  [default: show it]")
@seed_option
@json_option
def demo(name: str | None, script: bool, seed: int, as_json: bool) -> None:
    """Explain a classic result, show a short script for it, and run that script.

    NAME is no-bias, overfitting, halving, greedy, noise or explosion. Without it they are listed.
    """
    if name is None:
        _print_titles(as_json)
        return
    selected_demo = Demo.named(name)
    if as_json:
        findings = [{"title": title, "rows": rows} for title, rows in selected_demo.run(seed)]
        print_json({**asdict(selected_demo), "seed": seed, "findings": findings})
        return
    print_result(f"{selected_demo.title}\n\n{selected_demo.explanation}")
    if script:
        print_result("\n" + indent(selected_demo.script, "    "))
    print_result("\n" + "\n\n".join(map(_format_finding, selected_demo.run(seed))))


def _print_titles(as_json: bool) -> None:
    titles = {name: Demo.named(name).title for name in DEMO_NAMES}
    print_json({"demos": titles}) if as_json else print_result(format_table(titles.items()))


def _format_finding(finding: Finding) -> str:
    title, rows = finding
    numeric_columns = [
        n for n, cell in enumerate(rows[0].values()) if not isinstance(cell, str | tuple)
    ]
    digits = {key: 1 if any(_is_large(row[key]) for row in rows) else 3 for key in rows[0]}
    cells = [[_format_cell(cell, digits[key]) for key, cell in row.items()] for row in rows]
    return f"{title}\n{format_table([list(rows[0]), *cells], right=numeric_columns)}"


def _is_large(value: Any) -> bool:
    return isinstance(value, float) and value > 1


def _format_cell(value: Any, digits: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return format_number(value)
    if isinstance(value, tuple):
        return describe_instance(value)
    if isinstance(value, float):
        return f"{value:,.{digits}f}"
    return "-" if value is None else str(value)
