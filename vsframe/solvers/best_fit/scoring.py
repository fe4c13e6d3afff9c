"""Evaluating one hypothesis on many rows."""

from functools import cached_property
from itertools import chain, repeat
from typing import Any

import numpy as np

from vsframe.data.column import Array, group_equal_rows
from vsframe.data.completions import count_completions, iter_completions
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.language.capabilities import get_capabilities
from vsframe.language.incomplete import fits_row
from vsframe.language.protocol import Language

_MAX_EXPANDED_COMPLETIONS = 16  # a row with more is tried lazily, up to the first that fits


class RowScorer:
    """Tells which of `instances`, with their `labels`, a hypothesis of `language` fits."""

    def __init__(self, language: Language, instances: Instances, labels: Array) -> None:
        self.language, self.instances, self.labels = language, instances, labels
        self.capabilities = get_capabilities(language)

    def compute_fits(self, h: Any) -> Array:
        """Return a Boolean for each row."""
        if fits_many := self.capabilities.fits_many:
            return np.asarray(fits_many(h, self.instances, self.labels), bool)
        return np.asarray(self.compute_distinct_fits(h)[self.groups[1]])

    @cached_property
    def groups(self) -> tuple[Array, Array]:
        """One row of each distinct labelled instance, and the index of each row among those."""
        columns = (column.codes + 1 for column in self.instances.columns)
        return group_equal_rows(chain(columns, [self.labels.astype(np.int8)]), len(self.labels))

    @cached_property
    def distinct_rows(self) -> list[tuple[Instance, bool]]:
        first = self.groups[0]
        return list(zip(self.instances.take(first), self.labels[first].tolist(), strict=True))

    def sum_by_distinct_row(self, weights: Array) -> Array:
        return np.bincount(self.groups[1], weights, len(self.groups[0]))

    def compute_distinct_fits(self, h: Any) -> Array:
        """Return a Boolean for each of `distinct_rows`."""
        language, rows = self.language, self.distinct_rows
        if self.capabilities.fits_many:
            return self.compute_fits(h)[self.groups[0]]
        if self.capabilities.fits_incomplete and not self.capabilities.covers_many:
            return np.array([fits_row(language, h, x, label) for x, label in rows], bool)
        completions, labels, owners, scalar_rows = self._expansion
        if (covers_many := self.capabilities.covers_many) and completions:
            is_covered = np.asarray(covers_many(h, self._completion_columns), bool)
        else:
            is_covered = np.fromiter(
                map(language.covers, repeat(h), completions), bool, len(owners)
            )
        fits = np.zeros(len(rows), bool)
        fits[owners[is_covered == labels]] = True
        for index in scalar_rows:
            fits[index] = fits_row(language, h, *rows[index])
        return fits

    @cached_property
    def _expansion(self) -> tuple[list[Instance], Array, Array, list[int]]:
        """The rows' completions, their labels and rows, and the rows that have too many."""
        schema, completions, owners, scalar_rows = self.language.schema, [], [], []
        for index, (x, _) in enumerate(self.distinct_rows):
            if None in x and count_completions(schema, x) > _MAX_EXPANDED_COMPLETIONS:
                scalar_rows.append(index)
                continue
            for y in iter_completions(schema, x) if None in x else [x]:
                completions.append(y)
                owners.append(index)
        owner_array = np.array(owners, np.intp)
        return completions, self.labels[self.groups[0]][owner_array], owner_array, scalar_rows

    @cached_property
    def _completion_columns(self) -> list[Array]:
        instances = Instances.of(self._expansion[0], self.language.schema)
        return [column.values[column.codes] for column in instances.columns]
