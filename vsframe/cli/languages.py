"""`vsframe languages`"""

import click

from vsframe.cli.output import json_option, print_diagnostic, print_json, print_result
from vsframe.language.protocol import get_bias_description
from vsframe.language.registry import get_registry
from vsframe.language.spec import get_option_defaults
from vsframe.render.terminal import format_table


@click.command(short_help="List the installed hypothesis languages.")
@json_option
def languages(as_json: bool) -> None:
    """List the installed languages, what each assumes, and any plugin that is at fault."""
    registry = get_registry()
    for problem in registry.problems:
        print_diagnostic(problem)
    factories = sorted(registry.factories.items())
    if as_json:
        records = [
            {
                "name": name,
                "bias": get_bias_description(f),
                "options": get_option_defaults(f),
                "plugin": registry.plugins[name],
            }
            for name, f in factories
        ]
        return print_json({"languages": records, "problems": registry.problems})
    rows = [
        (
            name,
            get_bias_description(f)
            + "".join(f" [--option {k}={v}]" for k, v in get_option_defaults(f).items()),
        )
        for name, f in factories
    ]
    return print_result(format_table([("Language", "Bias"), *rows]))
