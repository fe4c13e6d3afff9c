"""Plausible completions of incomplete instances, from the most similar training rows."""

from collections.abc import Iterator

import numpy as np

from vsframe.data.column import Array, Column
from vsframe.data.instances import Instances
from vsframe.data.schema import Schema
from vsframe.space.schema_extension import is_number_line

_MAX_DONORS = 512
_BLOCK_SIZE = 2048
_UNKNOWN_DISTANCE = 0.4  # between two cells of which either is missing


def iter_imputations(
    schema: Schema, training: Instances, instances: Instances, count: int
) -> Iterator[Instances]:
    """Yield `count` completions of `instances`.

    In the k-th, a missing value is that of the k-th nearest `training` row that has one. It stays
    missing if no such row does.
    """
    if len(training) > _MAX_DONORS:
        training = training.take(np.linspace(0, len(training) - 1, _MAX_DONORS).astype(np.intp))
    compact = Instances(tuple(column.drop_unused_values() for column in training.columns))
    columns, donor_count = compact.concat(instances).columns, len(training)
    coordinates = [
        _get_coordinates(c, is_number_line(a), donor_count)
        for a, c in zip(schema, columns, strict=True)
    ]
    codes = np.array([[column.codes[donor_count:] for column in columns]] * count)
    for start in range(0, len(instances), _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        distances = sum(
            _compute_distances(values[donor_count:][block], values[:donor_count])
            for values in coordinates
        )
        for i, column in enumerate(columns):
            donors = np.flatnonzero(column.codes[:donor_count] >= 0)
            rows = np.flatnonzero(codes[0, i, block] < 0)
            if len(donors) and len(rows):
                order = np.asarray(distances)[np.ix_(rows, donors)].argsort(axis=1, kind="stable")
                nearest = donors[order[:, np.arange(count) % len(donors)]]
                codes[:, i, start + rows] = column.codes[nearest].T
    for completion in codes:
        yield Instances(
            tuple(Column(c.values, own) for c, own in zip(columns, completion, strict=True))
        )


def _get_coordinates(column: Column, is_ordered: bool, donor_count: int) -> Array:
    """Return numbers that differ by 1 or more for categories, and ranks from 0 to 1 for numbers.

    The ranks are among the donors, so that no row's completion depends on the rest of its batch.
    """
    values: Array = np.arange(len(column.values))
    if is_ordered:
        known = np.sort(column.take(slice(donor_count)).get_present_values())
        values = known.searchsorted(column.values) / max(1, len(known))
    return column.map_to_rows(values.astype(np.float32), np.nan)


def _compute_distances(a: Array, b: Array) -> Array:
    return np.asarray(np.nan_to_num(np.minimum(abs(a[:, None] - b), 1), nan=_UNKNOWN_DISTANCE))
