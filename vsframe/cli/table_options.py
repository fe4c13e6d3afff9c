"""The options of every command that reads a table."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any

import click
from attrs import asdict, evolve, fields, frozen

from vsframe.cli.output import print_diagnostic
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.data.source_metadata import MISSING_MODES, SourceMetadata
from vsframe.errors import BadInput
from vsframe.io.files import FilePath, read_saved_kind
from vsframe.io.inference.labels import resolve_positive_label
from vsframe.io.read_instances import NewRows, read_new_rows, read_table_with_schema
from vsframe.io.read_table import read_table
from vsframe.io.schema_file import read_schema
from vsframe.render.dataset import format_read_summary, format_unseen_note
from vsframe.space import serialization

_OPTIONS = [
    click.option("--target", metavar="COLUMN", help="The column of labels.  [default: the last]"),
    click.option(
        "--positive", metavar="LABEL", help="The concept's label, unless it is yes, true, 1 or +."
    ),
    click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave a column out."),
    click.option(
        "--categorical",
        metavar="COLUMN|all",
        multiple=True,
        help="Take a column's numbers as names, with no order.",
    ),
    click.option(
        "--text", metavar="COLUMN|all", multiple=True, help="Keep a column's cells as written."
    ),
    click.option("--weight", metavar="COLUMN", help="The column of row weights."),
    click.option(
        "--missing",
        type=click.Choice(MISSING_MODES),
        default="unknown",
        help="An empty or ? cell is unknown (the default), drops its row from a version space,"
        " or is one more category.",
    ),
    click.option(
        "--schema", metavar="FILE", help="A TOML or C4.5 .names file that declares the attributes."
    ),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether the first row names the columns.  [default: inferred]",
    ),
    click.option("--keep-id", is_flag=True, help="Keep a first column that numbers the rows."),
    click.option("--encoding", metavar="NAME", help="The table's encoding.  [default: detected]"),
    click.option(
        "--sheet", metavar="NAME", help="The workbook's sheet.  [default: the first visible table]"
    ),
]


@frozen
class TableOptions:
    """Reads tables with the command's options, and reports what it read on standard error."""

    target: str | None = None
    positive: str | None = None
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    weight: str | None = None
    missing: str = "unknown"
    schema: str | None = None
    header: bool | None = None
    keep_id: bool = False
    encoding: str | None = None
    sheet: str | None = None

    def read_dataset(self, path: FilePath | None) -> Dataset:
        """Read the table or saved space at `path`. If it is None, `--schema` gives no examples."""
        if path is None:
            return self._create_empty_dataset()
        if read_saved_kind(path) == serialization.SPACE_FORMAT:
            data = self._load_saved_examples(path)
        else:
            data = read_table(path, **asdict(self))
        print_diagnostic(format_read_summary(data))
        return data

    def read_instances(self, path: FilePath, schema: Schema, origin: SourceMetadata) -> Instances:
        return self.read_new_rows(path, schema, origin).instances

    def read_new_rows(self, path: FilePath, schema: Schema, origin: SourceMetadata) -> NewRows:
        """Read the instances at `path` by the training table's `schema` and `origin`."""
        rows = read_new_rows(path, schema, origin)
        if rows.table.notes:
            print_diagnostic(f"In {rows.table.name}: {'; '.join(rows.table.notes)}.")
        if note := format_unseen_note(rows.instances, schema, path):
            print_diagnostic(note)
        return rows

    def read_table_with_schema(
        self, path: FilePath, schema: Schema, origin: SourceMetadata, positive: Hashable
    ) -> Dataset:
        data = read_table_with_schema(path, schema, origin, positive)
        print_diagnostic(format_read_summary(data))
        if note := format_unseen_note(data.instances, schema, path):
            print_diagnostic(note)
        return data

    def check_saved(self, path: FilePath, origin: SourceMetadata, kind: str) -> None:
        """Refuse the options that cannot apply to `path`, a saved file of this `kind`."""
        saved_values = {"target": origin.target, "missing": origin.missing, "weight": origin.weight}
        for field in fields(TableOptions):
            value = getattr(self, field.name)
            as_saved = field.name in saved_values and value == saved_values[field.name]
            if field.name != "positive" and value != field.default and not as_saved:
                raise BadInput(
                    f"{path} is a saved {kind}, whose table has been read already. Leave out"
                    f" --{field.name.replace('_', '-')}."
                )

    def _create_empty_dataset(self) -> Dataset:
        if self.schema is None:
            raise BadInput("Give a table, or --schema FILE to start from no examples.")
        declared = read_schema(self.schema)
        for name in self.ignore:
            declared.index(name)
        schema = Schema(a for a in declared if a.name not in (*self.ignore, self.target))
        origin = SourceMetadata(self.schema, self.target or "label", missing=self.missing)
        data = Dataset.from_rows([], [], schema, positive=self.positive)
        return evolve(data, origin=origin)

    def _load_saved_examples(self, path: FilePath) -> Dataset:
        data = serialization.load_space(path)[0]
        self.check_saved(path, data.origin, "space")
        origin = evolve(data.origin, name=str(path), notes=())
        if self.positive is not None:
            classes = data.labels.values.tolist()
            data = evolve(
                data,
                positive=resolve_positive_label(self.positive, classes, str(path), origin.target),
            )
        return evolve(data, origin=origin)


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the table options to `command`, which receives them as one argument, `tables`."""

    @wraps(command)
    def with_tables(*args: Any, **options: Any) -> Any:
        tables = TableOptions(
            **{field.name: options.pop(field.name) for field in fields(TableOptions)}
        )
        return command(*args, tables=tables, **options)

    for option in reversed(_OPTIONS):
        option(with_tables)
    return with_tables
