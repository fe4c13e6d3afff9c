"""The command line: one module for each command, imported when it is asked for."""

import sys
import warnings
from importlib import import_module
from typing import Any

import click

from vsframe.cli.output import configure_streams, print_diagnostic, print_warning, show_progress
from vsframe.errors import IS_COMMAND_LINE, BudgetSpent, PluginError, Unanswerable, VsframeError
from vsframe.language.loader import describe_language_error
from vsframe.render.document import BUDGET_HINT
from vsframe.runtime.context import set_context

COMMANDS = (
    "learn",
    "classify",
    "explain",
    "ask",
    "teach",
    "tree",
    "compare",
    "demo",
    "languages",
    "check",
    "new-plugin",
)


class LazyCommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"vsframe.cli.{name}"), name)
        return command

    def main(self, *args: Any, **options: Any) -> Any:
        try:
            return super().main(*args, **options)
        except VsframeError as error:
            hint = f" {BUDGET_HINT}" if isinstance(error, BudgetSpent) else ""
            print_diagnostic(f"Error: {error}{hint}")
            sys.exit(1 if isinstance(error, Unanswerable) else 2)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with set_context(IS_COMMAND_LINE, True), show_progress(), warnings.catch_warnings():
                warnings.showwarning = print_warning
                return super().invoke(ctx)
        except KeyboardInterrupt:
            print_diagnostic("Stopped.")
            ctx.exit(130)
        except Exception as error:
            if isinstance(error, VsframeError) or not (message := describe_language_error(error)):
                raise
            raise PluginError(message) from None


@click.group(cls=LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vsframe")
def vsframe() -> None:
    """Learn concepts from tables with version spaces and decision trees.

    Start with: vsframe learn TABLE

    The exit status is 0 for any result, 1 for a failed check or a question that has no answer,
    and 2 for bad input.
    """


def main() -> None:
    configure_streams()
    vsframe()
