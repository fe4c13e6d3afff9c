"""The inputs and options behind a result.

A page is passed on to other people, so nothing here holds a directory path.
"""

import re
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path

from attrs import frozen

from vsframe.data.dataset import Dataset

_LANGUAGE_DIRECTORY_PATTERN = re.compile(r"[^,(]*[/\\](?=[^,/\\]*\.py\b)")


@frozen
class InputTable:
    """A table that was read. `role` is its use, such as "Test"; `notes` are the reader's."""

    role: str
    name: str
    row_count: int
    notes: tuple[str, ...] = ()


@frozen
class Provenance:
    """`row_notes` say which rows were left out or held out. `options` are as on a command line."""

    tables: tuple[InputTable, ...] = ()
    target: str | None = None
    positive: Hashable = None
    row_notes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


def build_provenance(
    tables: Iterable[tuple[str, Dataset]],
    row_notes: Iterable[str | None] = (),
    options: Mapping[str, Iterable[object]] | None = None,
) -> Provenance:
    """Record a result's inputs.

    `tables` are (role, dataset) pairs, of which the first gives the target and the positive label.
    `row_notes` that are `None` are skipped. `options` maps each flag to its values, and a switch to
    `[True]`.
    """
    datasets = list(tables)
    first = datasets[0][1] if datasets else None
    return Provenance(
        tuple(
            InputTable(role, Path(data.origin.name).name, len(data), data.origin.notes)
            for role, data in datasets
        ),
        None if first is None else first.origin.target,
        None if first is None else first.positive,
        tuple(filter(None, row_notes)),
        tuple(
            flag if value is True else f"{flag} {value}"
            for flag, values in (options or {}).items()
            for value in values
        ),
    )


def strip_language_directories(text: str) -> str:
    """Remove the directory of each `DIRECTORY/FILE.py:Class` in `text`, a list of languages."""
    return _LANGUAGE_DIRECTORY_PATTERN.sub("", text)
