"""The provenance of the running command, with its options taken from click."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from vsframe.data.dataset import Dataset
from vsframe.reports.provenance import Provenance, build_provenance, strip_language_directories

_OUTPUT_FLAGS = {"--html", "--picture", "--json", "--csv", "--save", "--jobs", "--scheduler"}


def collect_provenance(
    tables: Iterable[tuple[str, Dataset]],
    row_notes: Iterable[str | None] = (),
    resolved: Mapping[str, Any] | None = None,
) -> Provenance:
    """Record `tables` and `row_notes`, as `build_provenance` takes them, and the options.

    Every option that has a value is included, defaults too, unless it only directs the output.
    `resolved` overrides values by parameter name, such as with those that a saved file supplied.
    """
    context = click.get_current_context()
    values = {**context.params, **(resolved or {})}
    options = dict(
        pair
        for option in context.command.params
        if isinstance(option, click.Option) and option.opts[0] not in _OUTPUT_FLAGS
        for pair in _format_option(option, values.get(option.name or ""))
    )
    return build_provenance(tables, row_notes, options)


def _format_option(option: click.Option, value: Any) -> Iterator[tuple[str, list[object]]]:
    flag = option.opts[0]
    if value is None:
        return
    if option.is_flag:
        if value or option.secondary_opts:
            yield flag if value else option.secondary_opts[0], [True]
    elif isinstance(value, Mapping):
        yield flag, [f"{name}={_format_value(option, item)}" for name, item in value.items()]
    elif isinstance(value, tuple):
        yield flag, [_format_value(option, item) for item in value]
    else:
        yield flag, [_format_value(option, value)]


def _format_value(option: click.Option, value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    if {"FILE", "TABLE"} & set((option.metavar or "").split("|")):
        return Path(text).name
    return strip_language_directories(text)
