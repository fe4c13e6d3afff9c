"""Random splits of a table, which every learner shares.

In a split, `labels.codes` are class indices, and both parts have the same `labels.values`.
"""

from collections.abc import Iterable
from itertools import count, takewhile
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve, frozen

from vsframe.data.dataset import Dataset
from vsframe.errors import BadInput, format_option

MAX_DEFAULT_HELD_OUT = 500
"""By default a third of the rows are held out, up to this many."""


class Split(NamedTuple):
    """The training set of size n is the first n rows of `train`."""

    train: Dataset
    test: Dataset


@frozen
class Task:
    """The splits of one learning problem, and how they depend on each other.

    `overlap_ratio` is held-out rows over other rows if the splits come from one table, and 0 if
    they are independent. It is `None` if they all hold out the same rows.
    """

    splits: tuple[Split, ...]
    overlap_ratio: float | None


def build_task(
    data: Dataset, test: Dataset | None, held_out: int | None, repeats: int, seed: int
) -> Task:
    """Split `data` at random `repeats` times, holding out `held_out` rows or else all of `test`."""
    rng = np.random.default_rng(validate_integer("seed", seed, 0))
    rngs = rng.spawn(validate_integer("repeats", repeats, 1))
    data = encode_classes(data)
    if test is None:
        held_out = resolve_held_out_count(len(data), held_out)
        splits = tuple(split_randomly(data, held_out, rng) for rng in rngs)
        return Task(splits, held_out / (len(data) - held_out))
    if held_out is not None:
        raise BadInput(
            f"A test table is held out whole. Leave out {format_option('held_out', held_out)},"
            f" or {format_option('test')}."
        )
    data, test = _align_tables(data, encode_classes(test, "test"))
    return Task(tuple(Split(split_randomly(data, 0, rng).train, test) for rng in rngs), None)


def encode_classes(data: Dataset, parameter: str = "data") -> Dataset:
    """Return `data` labelled False and True if it has a positive label, or else by class."""
    if not isinstance(data, Dataset):
        raise BadInput(
            f"{parameter} must be a Dataset, from read_table or Dataset.from_rows;"
            f" got {type(data).__name__}."
        )
    if not len(data):
        raise BadInput(f"{data.origin.name} has no rows. Give a table, or use synthetic targets.")
    if data.positive is None:
        return evolve(data, labels=data.labels.drop_unused_values())
    return data.relabelled(data.is_positive())


def _align_tables(data: Dataset, test: Dataset) -> tuple[Dataset, Dataset]:
    if data.positive != test.positive:
        raise BadInput("Only one of data and test has a positive label. Read both with the same.")
    schema, labels = data.schema.merge(test.schema), data.labels.concat(test.labels)
    return (
        evolve(data, schema=schema, labels=labels.take(slice(len(data)))),
        evolve(test, schema=schema, labels=labels.take(slice(len(data), None))),
    )


def split_randomly(data: Dataset, held_out: int, rng: np.random.Generator) -> Split:
    order = rng.permutation(len(data))
    return Split(data.take(order[held_out:]), data.take(order[:held_out]))


def resolve_held_out_count(row_count: int, requested: int | None) -> int:
    if row_count < 2:
        raise BadInput(f"A comparison needs a training row and a held-out row; got {row_count}.")
    if requested is None:
        return max(1, min(row_count // 3, MAX_DEFAULT_HELD_OUT))
    if validate_integer("held_out", requested, 1) >= row_count:
        raise BadInput(
            f"{format_option('held_out', requested)} leaves none of the {row_count:,} rows to train"
            f" on. Give {row_count - 1:,} at most."
        )
    return requested


def resolve_training_sizes(max_size: int, requested: Iterable[int] | None) -> tuple[int, ...]:
    """Return the `requested` sizes in order, or by default 1, 2, 5, 10, 20, ... and `max_size`."""
    if requested is None:
        steps = (step * 10**power for power in count() for step in (1, 2, 5))
        return (*takewhile(lambda size: size < max_size, steps), max_size)
    requested_sizes = requested if isinstance(requested, Iterable) else [requested]
    sizes = sorted({validate_integer("sizes", size, 1) for size in requested_sizes})
    if not sizes or sizes[-1] > max_size:
        raise BadInput(
            f"{format_option('sizes')} must be from 1 to {max_size:,}, the rows that are not held"
            f" out; got {sizes[-1] if sizes else 'none'}."
        )
    return tuple(sizes)


def validate_integer(name: str, value: Any, minimum: int) -> int:
    if not isinstance(value, Integral) or int(value) < minimum:
        raise BadInput(
            f"{format_option(name)} must be an integer, {minimum} or more; got {value!r}."
        )
    return int(value)
