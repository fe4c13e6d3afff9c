"""A dataset encoded as the integer arrays that the kernels read."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen

from vsframe.data.attributes import (
    AnythingBut,
    Attribute,
    Categorical,
    Date,
    Numeric,
    Temporal,
    is_number,
)
from vsframe.data.column import Array, Column
from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput, format_option

MAX_CLASSES = 1000
JIT_THRESHOLD_CELLS = 20_000
"""The number of cells above which compiled kernels save more time than loading them takes."""


@frozen(eq=False)
class EncodedDataset:
    """The training rows.

    Attributes:
        cells: `cells[a, row]` is a category's index or a rank in `numbers[a]`; -1 is missing.
        arity: The number of categories of each attribute, and 0 for a numeric one.
        numbers: The distinct values of each numeric attribute, ascending.
        labels: Each row's index in `classes`.
        classes: The labels, in tie-breaking order.
        weights: Each row's weight, above 0.
    """

    cells: Array
    arity: Array
    numbers: dict[int, Array]
    labels: Array
    classes: tuple[Hashable, ...]
    weights: Array

    @classmethod
    def from_dataset(cls, data: Dataset) -> "EncodedDataset":
        schema, classes = data.schema, get_classes(data)
        cells = np.empty((len(schema), len(data)), np.int32)
        arity = np.zeros(len(schema), np.intp)
        numbers = {}
        for a, (attribute, column) in enumerate(zip(schema, data.instances.columns, strict=True)):
            if isinstance(attribute, Numeric):
                numbers[a], cells[a] = rank_values(column, attribute)
            else:
                categories = get_categories(attribute)
                arity[a], cells[a] = len(categories), encode_column(column, categories, -1)
        labels = encode_column(data.labels, classes, -1)
        return cls(cells, arity, numbers, labels, classes, data.get_weights())

    @property
    def is_large(self) -> bool:
        return self.cells.size > JIT_THRESHOLD_CELLS

    @cached_property
    def multiplicities(self) -> Array:
        """The number of rows that each row stands for, where C4.5 counts rows and not weight.

        J48 counts every row once. An integer weight counts in full here, so that it is
        equivalent to repeating the row.
        """
        return np.where(self.weights == np.floor(self.weights), self.weights, 1.0)

    def count_numbers_up_to(self, a: int, limits: Array) -> Array:
        """For each of `limits`, count the distinct values of attribute `a` at or below it."""
        return count_up_to(self._comparable_numbers[a], limits)

    @cached_property
    def _comparable_numbers(self) -> dict[int, Array]:
        return {a: to_comparable_arrays(numbers)[0] for a, numbers in self.numbers.items()}


def get_classes(data: Dataset) -> tuple[Hashable, ...]:
    """Return the classes of `data` in tie-breaking order: the reader's, or else sorted."""
    classes = data.labels.values.tolist()
    if len(classes) > MAX_CLASSES:
        raise BadInput(
            f"Column {data.origin.target} of {data.origin.name} has {len(classes):,} different"
            f" labels, and a tree takes at most {MAX_CLASSES:,} classes. Name the column of"
            f" classes with {format_option('target')}, or group the labels."
        )
    if not data.origin.classes:  # rows given in Python, whose order must not matter
        classes.sort(key=str if data.labels.values.dtype == object else None)
    return tuple(classes)


def get_categories(attribute: Attribute) -> list[Any]:
    """Return the values of `attribute` that get a branch each."""
    if not isinstance(attribute, Categorical):
        raise BadInput(
            f"A tree tests categories and numbers, and {attribute.name} is neither."
            " Declare it as Categorical, or leave it out."
        )
    return [value for value in attribute.values if not isinstance(value, AnythingBut)]


def encode_column(column: Column, values: Sequence[Any], default: int) -> Array:
    """Return each cell's index in `values`: `default` if it is not listed, and -1 if missing."""
    index_of = {value: i for i, value in enumerate(values)}
    indices = [index_of.get(value, default) for value in column.values.tolist()]
    return column.map_to_rows(np.array(indices, np.int32), -1)


def get_numbers(column: Column, attribute: Attribute) -> Array:
    """Return the values of `column` as plain numbers. A cell that is not one raises `BadInput`."""
    if column.values.dtype != object:
        return column.values
    is_numeric = np.fromiter(map(is_number, column.values), bool, len(column.values))
    if len(invalid_rows := np.flatnonzero(column.map_to_rows(~is_numeric))):
        row = invalid_rows[0]
        raise BadInput(
            f"Row {row + 1} has {column.values[column.codes[row]]!r} for {attribute.name},"
            " which is numeric. Give a number, or None if it is unknown."
        )
    numbers = np.where(is_numeric, column.values, 0)
    if isinstance(attribute, Temporal):
        return numbers.astype(np.int64 if isinstance(attribute, Date) else np.float64)
    return numbers


def rank_values(column: Column, attribute: Attribute) -> tuple[Array, Array]:
    """Return the numbers that occur in `column`, ascending, and each row's rank among them."""
    column = column.drop_unused_values()
    numbers, rank = get_numbers(column, attribute), np.arange(len(column.values), dtype=np.int32)
    if (numbers[1:] < numbers[:-1]).any():
        ascending = np.argsort(numbers)
        numbers, rank[ascending] = numbers[ascending], rank.copy()
    return numbers, column.map_to_rows(rank, -1)


def fits_float(numbers: Array) -> bool:
    """Return whether float64 represents all of `numbers` exactly."""
    if numbers.dtype == object:
        return all(isinstance(n, float) or (type(n) is int and abs(n) <= 2**53) for n in numbers)
    if numbers.dtype.kind == "f":
        return True
    return bool(numbers.min(initial=0) >= -(2**53) and numbers.max(initial=0) <= 2**53)


def to_comparable_arrays(*arrays: Array) -> list[Array]:
    """Convert numeric `arrays` to one dtype in which they compare exactly."""
    dtype = np.float64 if all(map(fits_float, arrays)) else object
    return [array.astype(dtype, copy=False) for array in arrays]


def count_up_to(ascending: Array, limits: Array) -> Array:
    """For each of `limits`, count the numbers in `ascending` at or below it."""
    ascending, limits = to_comparable_arrays(ascending, limits)
    return ascending.searchsorted(limits, "right")


def group_by_attribute(attribute: Array) -> Iterator[tuple[int, Array]]:
    """Yield each attribute index that occurs in `attribute`, with the nodes that test it."""
    for a in np.bincount(attribute + 1)[1:].nonzero()[0].tolist():
        yield a, (attribute == a).nonzero()[0]
