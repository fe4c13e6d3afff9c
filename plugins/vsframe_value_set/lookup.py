"""Labels by look-up, for attributes with so many values that a chain for each is too many."""

from functools import cached_property
from typing import Any

import numpy as np

import vsframe
from vsframe import ANY, Chained, Instances


class ValueSetSolver(Chained[Any]):
    """An instance is negative if it has every value by which some negative lies outside S."""

    @cached_property
    def _numbering(self) -> list[dict[Any, int]]:
        """For each attribute, the values outside S, numbered from 1."""
        return [
            {} if c is ANY else {v: n for n, v in enumerate(attribute.values, 1) if v not in c}
            for attribute, c in zip(self.language.schema, self.s, strict=True)
        ]

    def _encode_outside_values(self, instances: Instances) -> Any:
        """Each row's numbers: 0 within S, and -1 for a missing value that might not be."""
        columns = []
        for column, numbers in zip(instances.columns, self._numbering, strict=True):
            codes = np.array([numbers.get(v, 0) for v in column.values.tolist()], np.int32)
            columns.append(column.map_to_rows(codes, missing=-bool(numbers)))
        return np.column_stack(columns)

    @cached_property
    def _negatives_outside(self) -> Any:
        """A missing cell needs every value outside S. One instance has that only if it is one."""
        codes = self._encode_outside_values(self.data.instances.take(~self.data.is_positive()))
        sole_codes = [
            max(numbers.values()) if len(numbers) == 1 else -1 for numbers in self._numbering
        ]
        return np.where(codes < 0, sole_codes, codes).astype(codes.dtype)

    @cached_property
    def is_empty(self) -> bool:
        return not self._negatives_outside.any(axis=1).all()

    def verdicts(self, instances: Instances) -> Any:
        rows, negatives = self._encode_outside_values(instances), self._negatives_outside
        verdicts = (~rows.any(axis=1)).astype(np.int8)
        negatives = negatives[(negatives >= 0).all(axis=1)]
        patterns, pattern_of = np.unique(negatives > 0, axis=0, return_inverse=True)
        for number, attributes in enumerate(patterns):
            vsframe.checkpoint()
            ruled_out = _view_rows_as_scalars(negatives[pattern_of == number][:, attributes])
            verdicts[np.isin(_view_rows_as_scalars(rows[:, attributes]), ruled_out)] = -1
        return verdicts


def _view_rows_as_scalars(rows: Any) -> Any:
    """Each row as one value."""
    return np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
