"""Incomplete rows as evidence: a hypothesis fits a row if it fits some completion of it.

That never eliminates the target. Fitting a positive row stays true above a hypothesis, and fitting
a negative row stays true below it, so Candidate Elimination applies unchanged.
"""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from vsframe.data.attributes import Opaque
from vsframe.data.completions import count_completions, iter_completions
from vsframe.data.dataset import Dataset
from vsframe.data.schema import Instance, Schema
from vsframe.errors import BadInput, format_option
from vsframe.language.capabilities import get_capabilities
from vsframe.language.protocol import Language
from vsframe.runtime.timeout import checkpoint

MAX_ROW_COMPLETIONS = 100_000
"""The most completions of one training row, in a language without `fits_incomplete`."""

_PROBE_COUNT = 32


def fits_row(language: Language, h: Any, x: Instance, label: bool) -> bool:
    """Return whether `h` gives `label` to `x` or, if `x` is incomplete, to some completion."""
    if None not in x:
        return bool(language.covers(h, x)) == label
    if fits_incomplete := get_capabilities(language).fits_incomplete:
        return bool(fits_incomplete(h, x, label))
    return any(bool(language.covers(h, y)) == label for y in _iter_probes(language.schema, x))


def get_operator(language: Language, label: bool) -> Callable[[Any, Instance], Iterable[Any]]:
    """Return the operator that makes a hypothesis fit a row with `label`, complete or not.

    For an incomplete row the results include all the minimal changes, and perhaps others.
    """
    return partial(_apply_operator, language, label)


def _apply_operator(language: Language, label: bool, h: Any, x: Instance) -> Iterable[Any]:
    operator = language.min_generalizations if label else language.min_specializations
    if None not in x:
        return operator(h, x)
    if adjust := get_capabilities(language).adjust_to_incomplete:
        return adjust(h, x, label)
    results: dict[Any, None] = {}
    for y in iter_completions(language.schema, x):
        checkpoint()
        results.update(dict.fromkeys(operator(h, y)))
    return results


def _iter_probes(schema: Schema, x: Instance) -> Iterator[Instance]:
    """Yield every completion, after a random few: in order, the first attribute varies last."""
    if _PROBE_COUNT < count_completions(schema, x) < math.inf:
        rng = random.Random(0)
        for _ in range(_PROBE_COUNT):
            yield tuple(
                rng.choice(attribute.values) if value is None and attribute.values else value
                for attribute, value in zip(schema, x, strict=True)
            )
    for index, y in enumerate(iter_completions(schema, x), 1):
        if index % 1024 == 0:
            checkpoint()
        yield y


def check_completion_counts(language: Language, data: Dataset) -> None:
    """Raise `BadInput` if `language` would have to list too many completions of a row of `data`."""
    if get_capabilities(language).fits_incomplete:
        return
    counts = np.ones(len(data))
    for attribute, column in zip(language.schema, data.instances.columns, strict=True):
        is_listed = attribute.values and not isinstance(attribute, Opaque)
        with np.errstate(over="ignore"):
            counts[column.codes < 0] *= len(attribute.values) if is_listed else math.inf
    if (counts > MAX_ROW_COMPLETIONS).any():
        row = data.rows[(counts > MAX_ROW_COMPLETIONS).argmax()]
        raise BadInput(
            f"Row {row} of {data.origin.name} has over {MAX_ROW_COMPLETIONS:,} completions of its"
            " missing values, and this language has to list them. Fill in the values, or give"
            f" {format_option('missing', 'drop')} to leave out incomplete rows."
        )
