"""What was read from a table, and what was left out."""

from vsframe.data.attributes import AnythingBut
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.data.source_metadata import MISSING
from vsframe.errors import did_you_mean, format_option, some_of
from vsframe.render.terminal import format_count


def format_read_summary(data: Dataset) -> str:
    """Return a line on the size and labels of `data`, and one on what the reader changed."""
    origin = data.origin
    parts = [format_count(len(data), "row"), format_count(len(data.schema), "attribute")]
    if data.weights is not None:
        parts.append(f"total weight {data.weights.sum():,.10g}")
    parts.append(f"target {_format_column_name(origin.target)}")
    if data.positive is None:
        parts.append(f"classes {some_of(data.labels.values.tolist(), 5)}")
    else:
        parts.append(f"positive {data.positive}")
    line = f"Read {origin.name}: {', '.join(parts)}."
    if not origin.notes:
        return line
    more = f"; and {len(origin.notes) - 8:,} more" if len(origin.notes) > 8 else ""
    notes = "; ".join(origin.notes[:8]) + more
    return f"{line}\n{notes[0].upper()}{notes[1:]}."


def format_incomplete_note(data: Dataset) -> str | None:
    """Say which rows of `data` have missing cells, and what a version space does with them."""
    rows = data.rows[~data.instances.is_complete()].tolist()
    if not rows:
        return None
    missing_counts = [int((column.codes < 0).sum()) for column in data.instances.columns]
    ranked = sorted(zip(data.schema.names, missing_counts, strict=True), key=lambda pair: -pair[1])
    columns = some_of((f"{_format_column_name(name)} ({n:,})" for name, n in ranked if n), 5)
    count = f"{len(rows):,} of {format_count(len(data), 'row')}"
    location = f"({'row' if len(rows) == 1 else 'rows'} {some_of(rows, 5)}), in {columns}"
    if data.origin.missing == "drop":
        return (
            f"Left out {count} for missing cells {location}. To keep them, use"
            f" {format_option('missing', 'unknown')}."
        )
    return (
        f"Cells are missing in {count} {location}. A hypothesis fits such a row if it fits some"
        " completion of it."
    )


def format_unseen_note(instances: Instances, schema: Schema, name: object) -> str | None:
    """List the words in the `instances` of table `name` that `schema` lacks, as possible typos."""
    descriptions = []
    for attribute, column in zip(schema, instances.columns, strict=True):
        if (values := column.get_present_values()).dtype != object:
            continue
        new_values = values[~attribute.admits_each(values)].tolist()
        words = [value for value in new_values if isinstance(value, str) and value != MISSING]
        if len(words) == 1 and any(isinstance(v, AnythingBut) for v in attribute.values[1:2]):
            # A second value is expected in a column that had one, so report only a near miss.
            words = words if did_you_mean(words[0], attribute.values[:1]) else []
        if words:
            descriptions.append(
                f"{some_of(map(repr, words), 3)} in {_format_column_name(attribute.name)}"
            )
    return f"New values in {name}: {some_of(descriptions, 5)}." if descriptions else None


def _format_column_name(name: str) -> str:
    return f"column {name}" if name.isdigit() else name
