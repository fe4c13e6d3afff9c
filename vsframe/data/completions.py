"""The complete instances that an incomplete one might be."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from vsframe.data.attributes import Opaque
from vsframe.data.schema import Instance, Schema, iter_product


def count_completions(schema: Schema, x: Instance) -> int | float:
    return math.prod(map(len, _get_choices(schema, x))) or math.inf


def iter_completions(schema: Schema, x: Instance) -> Iterator[Instance]:
    """One at a time, since there may be 10^12. None if a missing value cannot be listed."""
    return iter_product(_get_choices(schema, x))


def _get_choices(schema: Schema, x: Instance) -> list[Sequence[Any]]:
    return [
        attribute.values if value is None and not isinstance(attribute, Opaque) else (value,)
        for attribute, value in zip(schema, x, strict=True)
    ]
