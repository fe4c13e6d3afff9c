"""Options that mean the same in every command that has them."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import click
from attrs import asdict, fields_dict, frozen

from vsframe.cli.output import print_diagnostic
from vsframe.cli.table_options import TableOptions, table_options
from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput
from vsframe.io.files import read_saved_kind
from vsframe.language.expression import parse_option_value
from vsframe.language.spec import LanguageSpec, resolve_language
from vsframe.render.dataset import format_incomplete_note
from vsframe.render.terminal import format_count
from vsframe.runtime.timeout import DEFAULT_TIMEOUT_SECONDS, get_timeout, use_timeout
from vsframe.space import api, serialization
from vsframe.space.error_bound import ErrorBound, Penalty, validate_penalty
from vsframe.space.version_space import VersionSpace

Command = Callable[..., None]
NamedTables = list[tuple[str, Dataset]]
"""Each dataset that was read, after its role."""


def _parse_option_pairs(
    ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]
) -> dict[str, Any]:
    options = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise click.BadParameter(f"write {text!r} as NAME=VALUE, as in k=2.")
        options[name] = parse_option_value(value)
    return options


def parse_slack(ctx: click.Context, param: click.Parameter, text: str | None) -> float | None:
    """Return a count as an `int`, and a percentage as a `float` from 0 to 1."""
    if text is None:
        return None
    try:
        slack = float(text[:-1]) / 100 if text.endswith("%") else int(text)
        if slack >= 0 and (isinstance(slack, int) or slack <= 1):
            return slack
    except ValueError:
        pass
    raise click.BadParameter(
        f"expected a whole number of errors, such as 5, or a percentage of the rows, such as 1%;"
        f" got {text!r}."
    )


def parse_penalty(ctx: click.Context, param: click.Parameter, text: str | None) -> Any:
    return None if text is None else validate_penalty(parse_option_value(text))


def _set_timeout(ctx: click.Context, param: click.Parameter, value: float) -> float | None:
    """Make --budget the ambient timeout until the command ends."""
    ctx.with_resource(use_timeout(value or None))
    return value or None


def check_output_name(ctx: click.Context, param: click.Parameter, path: str | None) -> str | None:
    """Refuse a `path` that is really the next option, as in `--html --trace`."""
    if path is not None and path.startswith("-"):
        raise click.BadParameter(
            f"expected a file name, got {path!r}. For that file, write ./{path}."
        )
    return path


language_option = click.option(
    "--language",
    metavar="NAME|FILE.py:Class",
    help=f"The hypothesis language; see `vsframe languages`.  [default: {api.DEFAULT_LANGUAGE}]",
)
option_option = click.option(
    "--option",
    "options",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_parse_option_pairs,
    help="An option of the language, such as k=2. May be repeated.",
)
budget_option = click.option(
    "--budget",
    "seconds",
    metavar="SECONDS",
    type=click.FloatRange(min=0),
    default=DEFAULT_TIMEOUT_SECONDS,
    show_default=True,
    callback=_set_timeout,
    help="The timeout for each part of the result; 0 for no limit.",
)
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="For random choices."
)
slack_option = click.option(
    "--slack",
    metavar="K|P%",
    callback=parse_slack,
    help="Keep every hypothesis within K errors, or P% of the rows, of the best one.",
)
tolerate_option = click.option(
    "--tolerate",
    metavar="K",
    type=click.IntRange(min=0),
    help="Keep every hypothesis that gets at most K rows wrong.  [default: 0, or as saved]",
)
penalty_option = click.option(
    "--penalty",
    metavar="P|auto",
    callback=parse_penalty,
    help="Count each test of a hypothesis as P errors, to prefer simple ones.  [default: 0]",
)


@frozen
class SpaceOptions:
    """Makes the version space that a command's options describe. `None` is an absent option."""

    tables: TableOptions
    language: str | None
    options: dict[str, Any]
    tolerate: int | None
    slack: float | None
    penalty: Penalty | None

    def resolve_spec(self) -> LanguageSpec:
        return resolve_language(self.language or api.DEFAULT_LANGUAGE, self.options)

    def read_and_learn(self, table: str | None) -> VersionSpace:
        return self.learn_space(table, self.tables.read_dataset(table))[0]

    def learn_space(
        self, table: str | None, data: Dataset, more: Iterable[str] = ()
    ) -> tuple[VersionSpace, NamedTables]:
        """Learn from `data`, which was read from `table` or --schema, and then from `more`."""
        has_bound = self.tolerate is not None or self.slack is not None
        settings: dict[str, Any] = {}
        if table and read_saved_kind(table) == serialization.SPACE_FORMAT:
            saved = api.load(table, self.language, **self.options)
            spec, settings = saved.spec, {"penalty": saved.penalty}
            if saved.error_bound and not has_bound:
                settings |= asdict(saved.error_bound)
                print_diagnostic(f"As saved, it {_format_saved_bound(saved.error_bound)}.")
        else:
            spec = self.resolve_spec()
        explicit = {"tolerate": self.tolerate, "slack": self.slack, "penalty": self.penalty}
        settings |= {name: value for name, value in explicit.items() if value is not None}
        space = api.learn(data, spec, timeout=get_timeout(), **settings)
        tables = [("Schema" if table is None else "Table", data)]
        for path in more:
            if read_saved_kind(path):
                rows = TableOptions().read_dataset(path)
                if not has_bound and serialization.load_space(path).settings.get("tolerate"):
                    raise BadInput(
                        f"{path} tolerates wrong rows. Say how many in all, with --tolerate K."
                    )
            else:
                rows = self.tables.read_table_with_schema(
                    path, space.schema, data.origin, data.positive
                )
            space = space.extend(rows)
            tables.append(("Then", rows))
        if note := format_incomplete_note(space.data):
            print_diagnostic(note)
        return space, tables


def _format_saved_bound(bound: ErrorBound) -> str:
    if bound.slack is None:
        return f"tolerates {format_count(bound.tolerate, 'wrong row')}"
    return f"has a slack of {format_slack(bound.slack)}"


def format_slack(slack: float) -> str:
    """The inverse of the parser of --slack."""
    return f"{slack * 100:g}%" if isinstance(slack, float) else str(slack)


def space_options(command: Command) -> Command:
    """Add the options of `SpaceOptions`, which `command` gets as `spaces`, and --budget."""

    @table_options
    @language_option
    @option_option
    @slack_option
    @tolerate_option
    @penalty_option
    @budget_option
    @wraps(command)
    def run_command(seconds: float | None, **arguments: Any) -> None:
        spaces = SpaceOptions(**{name: arguments.pop(name) for name in fields_dict(SpaceOptions)})
        command(spaces=spaces, **arguments)

    return run_command
