"""Notes about a table that was read, but perhaps not as its author intends."""

from collections.abc import Collection
from shlex import quote

from vsframe.data.attributes import Categorical
from vsframe.data.dataset import Dataset
from vsframe.io.inference.id_column import count_distinct_rows
from vsframe.io.inference.labels import infer_positive_label
from vsframe.io.inference.normalization import get_name_key

_LABEL_NAMES = {
    "class",
    "classes",
    "classlabel",
    "label",
    "labels",
    "target",
    "outcome",
    "decision",
}
_MAX_CLASS_COUNT = 20
_MIN_UNIQUE_FRACTION = 0.9


def suggest_target(data: Dataset) -> list[str]:
    """Name the one attribute of `data` that looks more like the label than its last column."""
    if get_name_key(data.origin.target) in {*_LABEL_NAMES, "y"}:
        return []
    discrete = [a for a in data.schema if 0 < len(a.values) <= _MAX_CLASS_COUNT]
    candidates = [a for a in discrete if get_name_key(a.name) in _LABEL_NAMES]
    if not candidates and data.positive is None:
        candidates = [a for a in discrete if len(a.values) == 2 and infer_positive_label(a.values)]
    is_continuous = len(data.labels.values) > _MAX_CLASS_COUNT or data.labels.values.dtype == float
    if not candidates and is_continuous:
        candidates = [a for a in discrete if isinstance(a, Categorical)] or discrete
    hint = "took the last column for the labels (if they are in {0}, give --target {1})"
    return [hint.format(a.name, quote(a.name)) for a in candidates if len(candidates) == 1]


def warn_about_unique_values(data: Dataset, exempt_names: Collection[str]) -> list[str]:
    """Name each category of `data` that differs in nearly every row, and so fits any labels."""
    attributes = [
        attribute
        for attribute in data.schema
        if isinstance(attribute, Categorical) and len(attribute.values) > 4
        if not attribute.declared and attribute.name not in exempt_names
    ]
    if not attributes or len(data.schema) == 1:
        return []
    limit = 2 * max(len(attribute.values) for attribute in attributes)
    row_count = count_distinct_rows([data.labels, *data.instances.columns], limit)
    hint = "column {0} differs in nearly every row (if it only names them, give --ignore {1})"
    return [
        hint.format(attribute.name, quote(attribute.name))
        for attribute in attributes
        if len(attribute.values) >= _MIN_UNIQUE_FRACTION * row_count
    ]
