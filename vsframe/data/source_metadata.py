"""Where a dataset came from, and how it was read."""

from collections.abc import Hashable

from attrs import frozen

MISSING = "(missing)"
"""The value that a missing cell becomes under `missing="value"`."""

MISSING_MODES = ("unknown", "drop", "value")


@frozen
class SourceMetadata:
    """What error messages, and the reading of further tables, need to know about a table.

    Attributes:
        name: The file's path, or a description of the source.
        target: The name of the label column.
        columns: The names of all columns in order, including the target and those left out.
        classes: The distinct labels.
        missing: One of `MISSING_MODES`. With "drop", version spaces ignore incomplete rows.
        decimal: The decimal mark, if the table shows one.
        notes: What the reader left out or changed.
        encoding: The file's encoding, unless it is Unicode.
        weight: The name of the weight column, if there is one.
    """

    name: str = "the data"
    target: str = "label"
    columns: tuple[str, ...] = ()
    classes: tuple[Hashable, ...] = ()
    missing: str = "unknown"
    decimal: str = ""
    notes: tuple[str, ...] = ()
    encoding: str = ""
    weight: str = ""
